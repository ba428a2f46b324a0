use crate::{cursor, drawn, fed};

/// A full screen, with margins around all but its first and last columns.
fn within(input: &str) -> String {
    drawn(5, 3, &format!("abcdefghijklmno\x1b[?69h\x1b[2;4s{input}"))
}

#[test]
fn only_the_text_between_the_margins_scrolls() {
    assert_eq!(within("\x1b[S"), "aghie|flmnj|k   o");
    assert_eq!(within("\x1b[2T"), "a   e|f   j|kbcdo");
    assert_eq!(within("\x1b[3;2H\n"), within("\x1b[S"));
    assert_eq!(within("\x1b[1;4H\x1bM"), within("\x1b[T"));
    assert_eq!(within("\x1b[2;3H\x1b[LX"), "abcde|fX  j|kghio");
    assert_eq!(within("\x1b[2;3H\x1b[M"), "abcde|flmnj|k   o");
}

#[test]
fn outside_the_margins_nothing_moves() {
    for input in
        ["\x1b[3;5H\n", "\x1b[3;5H\x1bE", "\x1bM", "\x1b[L", "\x1b[M", "\x1b[@", "\x1b[1;5H\x1b[P"]
    {
        assert_eq!(within(input), "abcde|fghij|klmno", "{input:?}");
    }
}

#[test]
fn columns_move_as_far_as_the_right_margin() {
    assert_eq!(within("\x1b[1;2H\x1b[@"), "a bce|fghij|klmno");
    assert_eq!(within("\x1b[1;2H\x1b[2P"), "ad  e|fghij|klmno");
    assert_eq!(within("\x1b[1;2H\x1b[4hXY"), "aXYbe|fghij|klmno");
    assert_eq!(within("\x1b[1;2H\x1b6"), "a bce|f ghj|k lmo");
    assert_eq!(within("\x1b[1;3H\x1b9\x1b9"), "acd e|fhi j|kmn o");
}

#[test]
fn text_wraps_from_the_right_margin_to_the_left() {
    assert_eq!(within("123456"), "1234e|f56ij|klmno");
    assert_eq!(within("\x1b[1;2H123\rX"), "aX23e|fghij|klmno");
    assert_eq!(within("\x1b[1;3H1日"), "ab1de|f日ij|klmno");
    assert_eq!(within("\x1b[?7l123456"), "1236e|fghij|klmno");
}

#[test]
fn margins_stop_the_cursor_and_origin_mode_counts_from_them() {
    let after = |input: &str| fed(20, 3, &format!("\x1b[?69h\x1b[3;6s{input}"));
    assert_eq!(cursor(&after("\x1b[99C")), (0, 5));
    assert_eq!(cursor(&after("\t")), (0, 5));
    assert_eq!(cursor(&after("\x1b[9G\x1b[99D")), (0, 2));
    assert_eq!(cursor(&after("\x1b[?6h\x1b[2;2H")), (1, 3));
    assert_eq!(after("\x1b[?6h\x1b[99G\x1b[6n").take_replies(), b"\x1b[1;4R");
}

#[test]
fn scrolling_keeps_styles_marks_and_wide_characters_and_blanks_those_it_cuts() {
    let screen = fed(8, 2, "\r\n日\x1b[1me\u{301}本語\x1b[?69h\x1b[2;6s\x1b[S");
    assert_eq!(screen.text(), "  e\u{301}本\n");
    assert!(screen.row_cells(0).unwrap()[2].style().bold());
    assert_eq!(screen.buffer(0, 9).total_lines, 1);
}

#[test]
fn margins_end_with_their_mode_a_reset_or_a_new_size() {
    assert_eq!(within("\x1b[?69l\x1b[S"), "fghij|klmno|");
    assert_eq!(within("\x1b[!p\x1b[S"), "fghij|klmno|");
    let mut screen = fed(5, 1, "\x1b[?69h\x1b[1;2s");
    screen.resize(6, 1).unwrap();
    screen.feed(b"abcdef");
    assert_eq!(screen.text(), "abcdef");
}

#[test]
fn back_tab_keeps_a_pending_wrap() {
    assert_eq!(drawn(10, 2, "0123456789\x1b[Zx"), "0123456789|x");
    assert_eq!(drawn(10, 2, "0123456789\x1b[Z\x1b[Ax"), "01234567x9|");
}
