use crate::{cursor, drawn, fed};

const FULL: &str = "abcd\r\nefgh\r\nijkl\r\nmnop\x1b[2;2H";

fn after(sequence: &str) -> String {
    drawn(4, 4, &format!("{FULL}{sequence}"))
}

#[test]
fn erases_take_the_cursor_cell_with_them() {
    assert_eq!(after("\x1b[K"), "abcd|e|ijkl|mnop");
    assert_eq!(after("\x1b[1K"), "abcd|  gh|ijkl|mnop");
    assert_eq!(after("\x1b[2K"), "abcd||ijkl|mnop");
    assert_eq!(after("\x1b[J"), "abcd|e||");
    assert_eq!(after("\x1b[1J"), "|  gh|ijkl|mnop");
    assert_eq!(after("\x1b[2X"), "abcd|e  h|ijkl|mnop");
}

#[test]
fn erase_after_the_last_column_loses_no_character() {
    assert_eq!(fed(3, 2, "abc\x1b[m\x1b[Kd").tail(1), "abcd");
}

#[test]
fn selective_erase_spares_protected_text() {
    assert_eq!(drawn(4, 1, "a\x1b[1\"qb\x1b[0\"qc\x1b[?2K"), " b");
}

#[test]
fn characters_lines_and_columns_are_inserted_and_deleted() {
    assert_eq!(after("\x1b[@"), "abcd|e fg|ijkl|mnop");
    assert_eq!(after("\x1b[2P"), "abcd|eh|ijkl|mnop");
    assert_eq!(after("\x1b[L"), "abcd||efgh|ijkl");
    assert_eq!(after("\x1b[M"), "abcd|ijkl|mnop|");
    assert_eq!(after("\x1b['~"), "acd|egh|ikl|mop");
    assert_eq!(after("\x1b[ A"), " abc| efg| ijk| mno");
}

#[test]
fn only_the_region_scrolls() {
    assert_eq!(after("\x1b[2;3r\x1b[3H\n"), "abcd|ijkl||mnop");
    assert_eq!(after("\x1b[2;3r\x1b[2H\x1bM"), "abcd||efgh|mnop");
    assert_eq!(after("\x1b[2;3r\x1b[4H\n"), "abcd|efgh|ijkl|mnop");
}

#[test]
fn cursor_stops_at_the_edges_and_the_margins() {
    assert_eq!(cursor(&fed(5, 5, "\x1b[99;99H")), (4, 4));
    assert_eq!(cursor(&fed(5, 5, "\x1b[2;4r\x1b[3;3H\x1b[9A\x1b[9D")), (1, 0));
    assert_eq!(cursor(&fed(5, 5, "\x1b[2;4r\x1b[9B\x1b[2C")), (3, 2));
}

#[test]
fn origin_mode_counts_from_the_region() {
    assert_eq!(drawn(2, 4, "\x1b[2;3r\x1b[?6ha\x1b[9;2Hb"), "|a| b|");
}

#[test]
fn reverse_wrap_goes_to_the_row_above_and_from_the_top_to_the_bottom() {
    assert_eq!(drawn(3, 2, "\x1b[?45habcd\x08\x08x"), "abx|d");
    assert_eq!(drawn(3, 2, "\x1b[?45habc\r\nd\x08\x08x"), "abx|d");
    assert_eq!(drawn(3, 2, "\x1b[?1045h\x1b[2Dx"), "| x");
    assert_eq!(drawn(3, 2, "abcd\x08\x08x"), "abc|x");
}

#[test]
fn saved_cursor_brings_back_place_pen_and_character_set() {
    let screen = fed(4, 2, "a\x1b[1m\x1b(0\x1b7\x1b[m\x1b(B\r\nq\x1b8q");
    assert_eq!(screen.text(), "a─\nq");
    assert!(screen.row_cells(0).unwrap()[1].style().bold());
}
