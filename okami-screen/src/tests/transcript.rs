//! The spool and the live text.

use super::Recorded;
use crate::{Modes, Screen};

fn fed(cols: u16, rows: u16, input: &str) -> Recorded {
    let mut recorded = Recorded::new(cols, rows, 0);
    recorded.screen.feed(input.as_bytes());
    recorded
}

fn live(cols: u16, rows: u16, input: &str) -> (String, usize) {
    let mut text = String::from("earlier");
    let cursor = fed(cols, rows, input).screen.live_text(&mut text);
    (text.split_off("earlier".len()), cursor)
}

#[test]
fn spool_has_rows_as_they_were_printed() {
    assert_eq!(fed(20, 1, "a\tb  \r\n\x1b[31mc\x1b[2Cd\r\n").spool(), "a\tb  \nc  d\n");
    assert_eq!(fed(20, 1, "abcdef\x1b[4G\x1b[44m\x1b[K\r\n").spool(), "abc\n");
    assert_eq!(fed(3, 1, "ab日本\r\n").spool(), "ab日本\n");
}

#[test]
fn spool_is_off_until_started() {
    let mut screen = Screen::new(5, 1).unwrap();
    screen.feed(b"a\r\n");
    screen.start_spool();
    screen.feed(b"b\r\n");
    for expected in ["b\n", ""] {
        let mut spooled = None;
        screen.drain_spool(|text| spooled = Some(text.to_owned()));
        assert_eq!(spooled.as_deref(), Some(expected));
    }
}

#[test]
fn wrapped_row_gets_its_newline_when_the_rest_is_cleared_away() {
    assert_eq!(fed(3, 1, "abcd").spool(), "abc");
    for clear in ["\x1b[2K", "\r\x1b[K\x1b[2J", "\x1bM", "\x1b[L", "\r\x1b[K\n"] {
        assert_eq!(fed(3, 1, &format!("abcd{clear}")).spool(), "abc\n", "{clear:?}");
    }
}

#[test]
fn clearing_the_screen_spools_it_first() {
    for clear in [
        "\x1b[2J",
        "\x1b[H\x1b[J",
        "\x1b[1;1f\x1b[m\x1b[0J",
        "\x1bc",
        "\x1b[?3h",
        "\x1b[?1049h\x1bc",
    ] {
        assert_eq!(fed(5, 5, &format!("a\r\n\r\nb\r\n{clear}")).spool(), "a\n\nb\n", "{clear:?}");
    }
}

#[test]
fn only_a_region_at_the_top_of_the_primary_screen_spools() {
    assert_eq!(fed(5, 3, "\x1b[1;2ra\r\nb\r\nc").spool(), "a\n");
    assert_eq!(fed(5, 3, "\x1b[2;3ra\r\nb\r\nc\r\nd").spool(), "");
    assert_eq!(fed(5, 2, "\x1b[?1049ha\r\nb\r\nc\x1b[2J\x1b[?1049l").spool(), "");
}

#[test]
fn live_text_runs_through_the_cursor_or_the_last_text() {
    assert_eq!(live(20, 4, "a\r\nb"), ("a\nb".into(), 3));
    assert_eq!(live(20, 4, "a\r\n"), ("a\n".into(), 2));
    assert_eq!(live(20, 4, "Continue? "), ("Continue? ".into(), 10));
    assert_eq!(live(20, 4, "é\tb\r\nc\x1b[1;9H"), ("é\tb\nc".into(), 3));
    assert_eq!(live(20, 4, "ab\r\nc\x1b[1;9H"), ("ab\nc".into(), 2));
    assert_eq!(live(20, 4, "ab\x1b[?1049h\r\nvim"), ("ab".into(), 2));
}

#[test]
fn line_that_an_editor_forces_to_wrap_stays_one_line() {
    assert_eq!(live(4, 4, "$ ab \rcd"), ("$ abcd".into(), 6));
    assert_eq!(live(4, 4, "$ ab \r\x1b[Kcd"), ("$ abcd".into(), 6));
}

#[test]
fn newline_ends_a_string_only_on_a_screen_that_spools() {
    let input = "a\x1b_b\r\nc\x1b\\d";
    assert_eq!(live(20, 4, input).0, "a\ncd");
    let mut screen = Screen::new(20, 1).unwrap();
    screen.feed(input.as_bytes());
    assert_eq!(screen.text(), "ad");
}

#[test]
fn stranded_output_is_spooled_when_the_screen_is_taken_again_or_reset() {
    for next in ["\x1b[?1049hmenu\x1b[?1049l", "\x1bc"] {
        let input = format!("a\r\n\x1b[?1049h\x1b[Hb\r\nwrapped\r\nc{next}z");
        assert_eq!(fed(5, 2, &input).transcript().0, "a\nb\nwrapped\nc\nz", "{next:?}");
    }
}

#[test]
fn scrolling_a_region_of_the_alternate_screen_spools_nothing() {
    let input = format!("\x1b[?1049h\x1b[1;2r{}", "a\r\n".repeat(5000));
    assert_eq!(fed(5, 3, &input).spool(), "");
}

#[test]
fn screen_that_spools_does_not_offer_side_margins() {
    assert_eq!(fed(5, 1, "\x1b[?69$p").screen.take_replies(), b"\x1b[?69;0$y");
}

#[test]
fn restoration_undoes_margins_clusters_and_an_open_link() {
    let mut screen = fed(9, 2, "\x1b[?1049;69;2027h\x1b[2;3s\x1b]8;;x:\x07").screen;
    screen.feed(&screen.restoration(Modes::default()));
    screen.feed("👍🏽abcd".as_bytes());
    assert_eq!((screen.cursor().col, screen.row_links(0)), (8, Some(vec![])));
    assert_eq!(screen.modes(), Modes { alternate_screen: true, ..Modes::default() });
}

#[test]
fn cursor_stays_in_the_region_in_origin_mode_when_a_screen_is_abandoned() {
    let mut screen = fed(5, 3, "\x1b[?6h\x1b[2r\x1b[?47h\x1b[?1049h\x1b[6n").screen;
    assert_eq!(screen.take_replies(), b"\x1b[1;1R");
}

#[test]
fn side_margins_neither_cut_nor_drop_the_lines_of_a_log() {
    for margins in ["\x1b[?69h\x1b[2;5s", "\x1b[?1049;69h\x1b[2;5s\x1b[?1049l"] {
        let input = format!("{margins}one-long-word\r\ntwo\r\nthree");
        assert_eq!(fed(9, 2, &input).transcript().0, "one-long-word\ntwo\nthree");
    }
    assert_eq!(fed(9, 2, "\x1b[?1049;69h\x1b[1;2sabc").screen.text(), "ab\nc");
}
