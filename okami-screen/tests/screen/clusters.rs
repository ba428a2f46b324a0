use okami_screen::Screen;

use crate::{cursor, drawn, fed};

const ON: &str = "\x1b[?2027h";
const FAMILY: &str = "👨\u{200d}👩\u{200d}👧";
const KISS: &str = "👩🏽\u{200d}❤\u{fe0f}\u{200d}💋\u{200d}👨🏿";
const HEART: &str = "❤\u{fe0f}";

fn cells(screen: &Screen) -> Vec<(String, u16)> {
    screen.line_cells(0).unwrap().iter().map(|cell| (cell.text().into(), cell.width())).collect()
}

#[test]
fn cluster_is_one_cell_on_the_screen_in_history_and_in_a_dump() {
    let expected =
        [(FAMILY, 2), (KISS, 2), (HEART, 2), ("🇳🇴", 2), ("🇸🇪", 2), ("e\u{301}", 1), ("─", 1)];
    let text = expected.map(|(text, _)| text).concat();
    let expected = expected.map(|(text, width)| (text.to_owned(), width));
    let mut screen = fed(20, 1, &format!("{ON}{text}"));
    assert_eq!((cells(&screen), cursor(&screen)), (expected.to_vec(), (0, 12)));

    let mut copy = fed(20, 1, "");
    copy.feed(&screen.dump());
    assert_eq!(copy.row_cells(0), screen.row_cells(0));

    screen.resize(3, 1).unwrap();
    screen.feed(b"\r\n");
    assert_eq!((cells(&screen), screen.buffer(0, 1).text), (expected.to_vec(), text));
}

#[test]
fn without_the_mode_each_character_has_its_own_width() {
    assert_eq!(cursor(&fed(20, 1, &format!("{FAMILY}{HEART}"))), (0, 7));
    assert_eq!(cursor(&fed(20, 1, &format!("{ON}\x1b[?2027l{FAMILY}"))), (0, 6));
}

#[test]
fn cluster_that_grows_in_the_last_column_wraps() {
    assert_eq!(drawn(3, 2, &format!("{ON}ab{HEART}c")), format!("ab|{HEART}c"));
}

#[test]
fn cluster_is_overwritten_whole_and_inserted_whole() {
    assert_eq!(drawn(5, 1, &format!("{ON}{FAMILY}b\x1b[2Ga")), " ab");
    assert_eq!(drawn(6, 1, &format!("{ON}ab\r\x1b[4h{HEART}")), format!("{HEART}ab"));
}

#[test]
fn cluster_that_is_too_long_loses_only_marks() {
    let full = "👨\u{200d}".repeat(5) + "👨";
    let screen = fed(9, 1, &format!("{ON}{full}{}👩🎉x", "\u{200d}".repeat(999)));
    assert_eq!(screen.text(), full + "👩🎉x");
    let full = format!("👨🏽{}\u{200d}", "\u{200d}👨".repeat(4));
    assert_eq!(drawn(9, 1, &format!("{ON}{full}👩👩🎉")), full + "👩👩🎉");
}

#[test]
fn two_steps_back_reach_a_wide_character_at_the_margin_too() {
    assert_eq!(drawn(4, 1, "ab日\x08\x08xy"), "abxy");
    assert_eq!(drawn(9, 1, "ab日\x08\x08xy"), "abxy");
}

#[test]
fn blanks_inserted_within_a_wide_character_go_after_it() {
    assert_eq!(drawn(9, 1, "日x\x1b[2G\x1b[2@"), "日  x");
}
