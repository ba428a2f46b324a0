use okami_screen::{CursorStyle, Modes, MouseEncoding, MouseTracking, Screen};

use crate::{drawn, fed, picture};

const EDITOR: &str = "\x1b[?1049;1;1002;1006;1004;2004h\x1b=\x1b[>4;2m\x1b[?25l\x1b[6 q";

#[test]
fn modes_that_a_viewer_needs_are_tracked() {
    let screen = fed(2, 2, EDITOR);
    let modes = screen.modes();
    assert!(modes.alternate_screen && modes.application_cursor && modes.application_keypad);
    assert!(modes.bracketed_paste && modes.focus_reports);
    assert_eq!(modes.mouse_tracking, Some(MouseTracking::Drag));
    assert_eq!((modes.mouse_encoding, modes.modify_other_keys), (MouseEncoding::Sgr, 2));
    assert_eq!((screen.cursor().visible, screen.cursor().style), (false, CursorStyle::Bar));
}

#[test]
fn reset_ends_every_mode() {
    assert_eq!(fed(2, 2, &format!("{EDITOR}\x1bc")).modes(), Modes::default());
}

#[test]
fn soft_reset_keeps_the_text_and_the_screen_in_use() {
    let screen = fed(3, 1, &format!("{EDITOR}ab\x1b[4h\x1b(0\x1b[!p\rq"));
    assert_eq!(picture(&screen), "qb");
    assert!(screen.modes().alternate_screen && !screen.modes().application_cursor);
}

#[test]
fn each_way_to_the_alternate_screen_clears_at_its_own_time() {
    assert_eq!(drawn(4, 1, "a\x1b[?1049hxy\x1b[?1049lb"), "ab");
    assert_eq!(drawn(4, 1, "\x1b[?47hx\x1b[?47l\x1b[?47h"), "x");
    assert_eq!(drawn(4, 1, "\x1b[?47hx\x1b[?1047l\x1b[?47h"), "");
    assert_eq!(drawn(4, 1, "\x1b[?47hx\x1b[?47l\x1b[?1049h"), "");
}

#[test]
fn title_is_set_saved_and_restored() {
    assert_eq!(fed(2, 1, "\x1b]0;a;é\u{9b}\x07").title(), "a;é");
    assert_eq!(fed(2, 1, "\x1b]2;sh\x1b\\\x1b[22t\x1b]2;vim\x07\x1b[23t").title(), "sh");
}

#[test]
fn output_can_follow_a_dump_from_any_byte() {
    let input = format!("$ vi{EDITOR}\x1b]2;é\x1b\\\x1b[31m日本\x1b[?1049l\x1b[1mé");
    let whole = fed(4, 2, &input);
    let look = |screen: &Screen| {
        let rows = [screen.row_cells(0), screen.row_cells(1)];
        (rows, screen.cursor(), screen.modes(), screen.title().to_owned())
    };
    for cut in 0..input.len() {
        let (before, after) = input.as_bytes().split_at(cut);
        let (mut original, mut viewer) = (fed(4, 2, ""), fed(4, 2, "old\x1b[?6h\x1b]0;"));
        original.feed(before);
        viewer.feed(&original.dump());
        viewer.feed(after);
        assert_eq!(look(&viewer), look(&whole), "cut at {cut}");
    }
}
