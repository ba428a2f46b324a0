use crate::{cursor, fed, picture};

const START: &str = "\x1b[?2026h";
const END: &str = "\x1b[?2026l";

#[test]
fn no_view_has_half_a_frame_wherever_the_output_is_cut() {
    let frame = format!("{START}\x1b[2J\x1b[Hnew\r\n{START}one\r\ntwo{END}");
    for cut in 0..frame.len() {
        let mut screen = fed(5, 2, "old");
        screen.feed(&frame.as_bytes()[..cut]);
        assert_eq!((picture(&screen).as_str(), cursor(&screen)), ("old|", (0, 3)), "cut at {cut}");
        assert_eq!(screen.tail(9), "old");
        assert_eq!(screen.frame(), (cut >= START.len()).then_some(0));

        let mut viewer = fed(5, 2, START);
        viewer.feed(&screen.dump());
        for screen in [&mut screen, &mut viewer] {
            screen.feed(&frame.as_bytes()[cut..]);
            assert_eq!((picture(screen).as_str(), screen.frame()), ("one|two", None));
        }
    }
}

#[test]
fn host_can_end_a_frame_and_tell_it_from_the_next() {
    let mut screen = fed(5, 1, &format!("{START}a{END}{START}b\x1b[6n"));
    assert_eq!((picture(&screen).as_str(), screen.frame()), ("a", Some(1)));
    screen.end_frame();
    screen.feed(b"c");
    assert_eq!((picture(&screen).as_str(), screen.frame()), ("abc", None));
    assert_eq!(screen.take_replies(), b"\x1b[1;3R");
}

#[test]
fn resize_ends_a_frame_at_the_size_that_it_was_drawn_for() {
    let mut screen = fed(5, 1, &format!("{START}\x1b[9Gx"));
    screen.resize(9, 1).unwrap();
    assert_eq!(picture(&screen), "    x");
}

#[test]
fn frame_of_a_mebibyte_is_shown_as_it_comes() {
    let mut screen = fed(5, 1, &format!("{START}{}", "\r".repeat((1 << 20) - 2)));
    screen.feed(b"a");
    assert_eq!(picture(&screen), "");
    screen.feed(b"bc");
    assert_eq!((picture(&screen).as_str(), screen.frame()), ("abc", None));
}

#[test]
fn changed_rows_are_those_that_look_different() {
    let mut screen = fed(5, 3, "a\r\nb\r\nc");
    let mut after = |input: &str| {
        screen.feed(input.as_bytes());
        screen.take_changed_rows()
    };
    assert_eq!(after(""), [0, 1, 2]);
    assert_eq!(after("\x1b[H\x1b[Ka  "), [0; 0]);
    assert_eq!(after("\x1b[2H\x1b[7mb\x1b[m"), [1]);
    assert_eq!(after("\x1b[2H\x1b[M"), [1, 2]);
    assert_eq!(after("\x1b[?1049h"), [0, 1]);
    assert_eq!(after("\x1b[?5h"), [0, 1, 2]);
    screen.resize(6, 2).unwrap();
    assert_eq!(screen.take_changed_rows(), [0, 1]);
}
