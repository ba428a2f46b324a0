use crate::{cursor, drawn, fed, picture};

#[test]
fn wrap_waits_for_the_next_character() {
    assert_eq!(cursor(&fed(3, 2, "abc")), (0, 2));
    assert_eq!(drawn(3, 3, "abc\r\nd"), "abc|d|");
    assert_eq!(drawn(3, 3, "abcd"), "abc|d|");
}

#[test]
fn without_autowrap_the_last_column_is_overwritten() {
    assert_eq!(drawn(3, 2, "\x1b[?7labcdef"), "abf|");
    assert_eq!(drawn(3, 2, "\x1b[?7labc日"), "a日|");
}

#[test]
fn wide_character_wraps_whole_and_is_overwritten_whole() {
    assert_eq!(drawn(3, 2, "ab日"), "ab|日");
    assert_eq!(drawn(6, 1, "日本語\x1b[2Gxy"), " xy 語");
    let widths: Vec<u16> =
        fed(4, 1, "a日").row_cells(0).unwrap().iter().map(|c| c.width()).collect();
    assert_eq!(widths, [1, 2, 1]);
}

#[test]
fn combining_mark_joins_the_character_before_the_cursor() {
    assert_eq!(drawn(2, 2, "ae\u{301}"), "ae\u{301}|");
    assert_eq!(drawn(5, 1, "日x\x08\u{301}"), "日\u{301}x");
    assert_eq!(drawn(5, 1, "e\u{301}x\ra"), "ax");
    assert_eq!(drawn(5, 1, "e\u{301}x\r\x1b[2@"), "  e\u{301}x");
}

#[test]
fn character_split_between_chunks_loses_nothing() {
    let mut screen = fed(5, 1, "");
    let (first, second) = "é é".as_bytes().split_at(1);
    screen.feed(first);
    screen.feed(second);
    assert_eq!(picture(&screen), "é é");
}

#[test]
fn invalid_utf8_shows_as_replacement_characters() {
    let mut screen = fed(9, 1, "");
    screen.feed(b"a\xffb\xe6\x97c");
    assert_eq!(picture(&screen), "a\u{fffd}b\u{fffd}c");
}

#[test]
fn insert_mode_pushes_the_row_right() {
    assert_eq!(drawn(5, 1, "abcde\r\x1b[4hxy"), "xyabc");
}

#[test]
fn character_sets_draw_lines() {
    assert_eq!(drawn(9, 1, "\x1b(0lqk\x1b(Bq"), "┌─┐q");
    assert_eq!(drawn(9, 1, "\x1b)0x\x0ex\x0fx"), "x│x");
    assert_eq!(drawn(9, 1, "\x1b*A\x1bN##"), "£#");
}

#[test]
fn tabs_go_to_the_stops_that_are_set() {
    assert_eq!(drawn(12, 1, "a\tb\tc"), "a       b  c");
    assert_eq!(drawn(12, 1, "\x1b[3g\x1b[4G\x1bH\ra\tb\x1b[Zc"), "a  c");
}

#[test]
fn repeat_prints_the_last_character_again() {
    assert_eq!(drawn(4, 2, "ab\x1b[4b"), "abbb|bb");
    assert_eq!(drawn(4, 2, "abcde\x1b[b"), "abcd|ee");
}

#[test]
fn unknown_and_malformed_sequences_leave_no_trace() {
    assert_eq!(drawn(9, 1, "a\x1b[1?2mb\x1bPq#1\x1b\\c\x1b_Gé\x1b\\d\x1b[5\x18e"), "abcde");
}
