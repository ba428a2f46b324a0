use crate::{cursor, fed, picture};

#[test]
fn lines_wrap_again_and_the_cursor_stays_on_its_character() {
    let mut screen = fed(6, 4, "abcdefgh\r\nij\x1b[2;1H");
    screen.resize(4, 4).unwrap();
    assert_eq!((picture(&screen).as_str(), cursor(&screen)), ("abcd|efgh|ij|", (1, 2)));
    screen.resize(9, 4).unwrap();
    assert_eq!((picture(&screen).as_str(), cursor(&screen)), ("abcdefgh|ij||", (0, 6)));
}

#[test]
fn text_goes_on_after_a_line_that_now_fills_its_row() {
    let mut screen = fed(9, 2, "abc");
    screen.resize(3, 2).unwrap();
    screen.feed(b"d");
    assert_eq!(picture(&screen), "abc|d");
}

#[test]
fn wide_characters_and_styles_survive_a_single_column() {
    let mut screen = fed(6, 4, "a\x1b[31m日\u{301}\x1b[mb");
    let before = screen.row_cells(0);
    screen.resize(1, 4).unwrap();
    assert_eq!(picture(&screen), "a|日\u{301}|b|");
    screen.resize(6, 4).unwrap();
    assert_eq!(screen.row_cells(0), before);
}

#[test]
fn shrinking_drops_empty_rows_first_and_growing_brings_nothing_back() {
    let mut screen = fed(3, 5, "a\r\nb\r\nc");
    screen.resize(3, 3).unwrap();
    assert_eq!(picture(&screen), "a|b|c");
    screen.resize(3, 2).unwrap();
    screen.resize(3, 4).unwrap();
    assert_eq!((picture(&screen).as_str(), cursor(&screen)), ("b|c||", (1, 1)));
    assert_eq!(screen.tail(9), "a\nb\nc");
}

#[test]
fn primary_screen_reflows_behind_the_alternate_one() {
    let mut screen = fed(6, 3, "abcde\x1b[?1049h\x1b[Hxy日z");
    screen.resize(3, 3).unwrap();
    assert_eq!(picture(&screen), "xy||");
    screen.feed(b"\x1b[?1049lf");
    assert_eq!(picture(&screen), "abc|def|");
}
