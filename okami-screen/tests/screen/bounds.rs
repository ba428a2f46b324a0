use okami_screen::{ErrorCode, Screen};

use crate::{drawn, fed, picture};

#[test]
fn size_is_from_one_to_a_thousand() {
    assert_eq!(Screen::new(0, 5).unwrap_err().code(), ErrorCode::InvalidArgument);
    assert_eq!(Screen::new(5, 1001).unwrap_err().code(), ErrorCode::LimitExceeded);
    let mut screen = Screen::new(1000, 1000).unwrap();
    assert_eq!(screen.resize(5, 0).unwrap_err().code(), ErrorCode::InvalidArgument);
    assert_eq!((screen.cols(), screen.rows()), (1000, 1000));
}

#[test]
fn screen_can_move_to_another_thread() {
    let screen = fed(2, 1, "hi");
    assert_eq!(std::thread::spawn(move || screen.text()).join().unwrap(), "hi");
}

#[test]
fn one_cell_holds_a_wide_character() {
    let screen = fed(1, 1, "日本\u{301}");
    assert_eq!((screen.text(), screen.tail(1)), ("本\u{301}".into(), "日本\u{301}".into()));
}

#[test]
fn cell_keeps_eight_marks() {
    let (marks, kept) = ("\u{e0067}".repeat(5000), "\u{e0067}".repeat(8));
    assert_eq!(drawn(3, 1, &format!("é{marks}b")), format!("é{kept}b"));
    assert_eq!(drawn(3, 1, &format!("ab\x08{marks}")), format!("a{kept}b"));
}

#[test]
fn widest_row_full_of_marks_keeps_its_styles() {
    let cell = format!("𝐀{}", "\u{e0067}".repeat(8));
    let screen = fed(1000, 1, &format!("{}\x1b[1mx\r\n", cell.repeat(999)));
    let cells = screen.line_cells(0).unwrap();
    assert_eq!(cells.iter().position(|cell| cell.style().bold()), Some(999));
}

#[test]
fn endless_strings_are_not_kept() {
    for start in ["\x1b]2;", "\x1bPq", "\x1b_", "\x1b["] {
        let mut screen = fed(5, 1, start);
        (0..100).for_each(|_| screen.feed(&[b'1'; 10_000]));
        // A dump ends with all that is held of an unfinished sequence.
        assert!(screen.dump().len() < 10_000, "{start:?}");
        screen.feed(b"\x1b\\ok");
        assert_eq!((picture(&screen).as_str(), screen.title()), ("ok", ""));
    }
}

#[test]
fn endless_line_keeps_its_end_and_its_number() {
    let mut screen = Screen::with_history(10, 2, 300).unwrap();
    screen.feed(format!("first\r\n{}end", "x".repeat(100_000)).as_bytes());
    let page = screen.buffer(0, 9);
    assert_eq!((page.offset, page.total_lines), (1, 2));
    assert_eq!(page.text, format!("{}end", "x".repeat(3010)));
}

#[test]
fn huge_counts_do_no_more_than_fill_the_screen() {
    let screen = fed(7, 2, "x\x1b[65535b");
    assert_eq!(picture(&screen), drawn(7, 2, &"x".repeat(65536)));
    assert!(screen.tail(1).len() < 2000);
    assert_eq!(fed(7, 2, "a\x1b[99999999Sb").buffer(0, 9).text, "a\n\n b");
}
