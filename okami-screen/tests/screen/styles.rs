use okami_screen::{Color, Style, Underline};

use crate::fed;

fn pen(codes: &str) -> Style {
    fed(2, 1, &format!("\x1b[{codes}mx")).row_cells(0).unwrap()[0].style()
}

#[test]
fn colours_come_in_every_notation() {
    for (codes, color) in [
        ("31", Color::Indexed(1)),
        ("97", Color::Indexed(15)),
        ("38;5;200", Color::Indexed(200)),
        ("38:5:200", Color::Indexed(200)),
        ("38;2;1;2;3", Color::Rgb(1, 2, 3)),
        ("38:2:1:2:3", Color::Rgb(1, 2, 3)),
        ("38:2::1:2:3", Color::Rgb(1, 2, 3)),
        ("31;39", Color::Default),
        ("31;38;5;256", Color::Indexed(1)),
    ] {
        assert_eq!(pen(codes).foreground(), color, "{codes}");
    }
    assert_eq!(pen("102").background(), Color::Indexed(10));
    assert_eq!(pen("48;2;9;8;7;31").background(), Color::Rgb(9, 8, 7));
}

#[test]
fn attributes_go_on_and_off_one_by_one() {
    type IsSet = fn(Style) -> bool;
    let attributes: [(u8, u8, IsSet); 8] = [
        (1, 22, Style::bold),
        (2, 22, Style::dim),
        (3, 23, Style::italic),
        (5, 25, Style::blink),
        (7, 27, Style::inverse),
        (8, 28, Style::hidden),
        (9, 29, Style::strikethrough),
        (53, 55, Style::overline),
    ];
    for (on, off, _) in attributes {
        let style = pen(&on.to_string());
        assert!(attributes.iter().all(|(code, _, is_set)| is_set(style) == (*code == on)), "{on}");
        assert_eq!(pen(&format!("{on};{off}")), Style::default());
    }
}

#[test]
fn underline_has_shapes_and_its_colour_sets_nothing_else() {
    assert_eq!(pen("4").underline(), Some(Underline::Single));
    assert_eq!(pen("4:3").underline(), Some(Underline::Curly));
    assert_eq!(pen("4;4:0;58;2;1;3;7"), Style::default());
}

#[test]
fn erasing_and_scrolling_leave_the_background_only() {
    for erase in ["\x1b[K", "\x1b[2J", "\x1b[9X", "\x1b[9P", "\x1b[9@", "\n"] {
        let screen = fed(3, 1, &format!("abc\r\x1b[1;4;31;44m{erase}"));
        assert_eq!(screen.row_cells(0).unwrap()[2].style(), pen("44"), "{erase:?}");
    }
}

#[test]
fn history_keeps_styles_across_a_wrap() {
    let screen = fed(2, 1, "a\x1b[31m日\x1b[mb\r\n");
    let cells = screen.line_cells(0).unwrap();
    let seen: Vec<_> = cells.iter().map(|cell| (cell.text(), cell.style())).collect();
    assert_eq!(seen, [("a", pen("")), ("日", pen("31")), ("b", pen(""))]);
    assert_eq!(screen.line_cells(2), None);
}
