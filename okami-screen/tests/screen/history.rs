use okami_screen::Screen;

use crate::fed;

fn numbered(history: usize, lines: usize) -> Screen {
    let mut screen = Screen::with_history(10, 3, history).unwrap();
    (0..lines).for_each(|line| screen.feed(format!("{line}\r\n").as_bytes()));
    screen
}

#[test]
fn lines_come_back_as_they_were_printed() {
    let text = "a\tb and a tail that wraps\n\n日本語日本語x \nend";
    assert_eq!(fed(11, 2, &text.replace('\n', "\r\n")).tail(9), text);
}

#[test]
fn tab_that_is_written_over_becomes_spaces() {
    assert_eq!(fed(12, 1, "a\tb\x1b[4Gx").tail(1), "a  x    b");
    assert_eq!(fed(12, 1, "abc\r\tx").tail(1), "abc     x");
}

#[test]
fn empty_lines_at_the_end_are_left_out() {
    let screen = fed(5, 2, "a\r\nb\r\n\r\n\r\n\r\n");
    assert_eq!((screen.tail(1), screen.buffer(0, 9).total_lines), ("b".into(), 2));
    assert_eq!(fed(5, 2, "").buffer(0, 9).total_lines, 0);
}

#[test]
fn every_page_starts_at_the_line_with_its_number() {
    let screen = numbered(700, 2000);
    for line in 1298..1999 {
        let page = screen.buffer(line, 2);
        assert_eq!(page.text, format!("{line}\n{}", line + 1));
        assert_eq!((page.offset, page.next_offset, page.total_lines), (line, line + 2, 2000));
    }
}

#[test]
fn history_keeps_exactly_its_limit() {
    for history in [0, 1, 255, 256, 257, 700] {
        let page = numbered(history, 2000).buffer(0, 1);
        let oldest = 1998 - history as u64;
        assert_eq!((page.offset, page.dropped_lines), (oldest, oldest));
        assert_eq!(page.text, oldest.to_string());
    }
}

#[test]
fn page_past_the_end_is_empty() {
    let page = numbered(9, 5).buffer(u64::MAX, usize::MAX);
    assert_eq!((page.text.as_str(), page.offset, page.next_offset), ("", 5, 5));
}

#[test]
fn clearing_and_resetting_keep_text_and_numbers() {
    for clear in ["\x1b[H\x1b[2J", "\x1b[H\x1b[J", "\x1bc"] {
        let screen = fed(5, 4, &format!("a\r\nb\r\n{clear}c"));
        assert_eq!(screen.text(), "c\n\n\n");
        assert_eq!(screen.buffer(0, 9).text, "a\nb\nc");
    }
}

#[test]
fn erasing_history_drops_lines_but_not_their_numbers() {
    let mut screen = numbered(99, 9);
    screen.feed(b"\x1b[3J");
    let page = screen.buffer(0, 9);
    assert_eq!((page.text.as_str(), page.offset, page.dropped_lines), ("7\n8", 7, 7));
}

#[test]
fn alternate_screen_is_no_part_of_the_buffer() {
    assert_eq!(fed(5, 2, "a\x1b[?1049hx\r\ny\r\nz").tail(9), "a");
}
