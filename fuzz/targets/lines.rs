//! Output to log lines: the line filter for a pipe, and the escape filter, marks and spool for a terminal.
//! An input is a byte each for the width (even is a pipe), the longest line and the chunking, and
//! then output.

#![no_main]

use libfuzzer_sys::fuzz_target;
use okami_core::Screen;
use okami_core::fuzzing::{NONCE, Output};
use okami_fuzz::chunks;

fuzz_target!(|input: &[u8]| {
    let [width, longest, chunking, bytes @ ..] = input else { return };
    let is_terminal = width % 2 == 1;
    let longest = [8, 33, 1 << 20][usize::from(longest % 3)];
    let [mut whole, mut cut] = [(); 2].map(|()| {
        let screen = is_terminal.then(|| Screen::new(1 + u16::from(width / 2 % 40), 3).unwrap());
        Output::new(screen, longest, None)
    });
    whole.feed(bytes);
    chunks(bytes, *chunking).for_each(|chunk| cut.feed(chunk));
    assert_eq!(whole.live(), cut.live(), "chunking changed the live lines");
    assert_eq!(whole.screen_text(), cut.screen_text(), "chunking changed the screen");

    // Whatever state that left, it can swallow neither a mark nor the lines that follow.
    let after = format!("\x1b]133;S;42;okami={NONCE}\x07\n");
    whole.feed(after.as_bytes());
    cut.feed(after.as_bytes());
    if is_terminal {
        assert_eq!(whole.sorted.marks.last().unwrap(), "Start { command: 42 }");
    } else {
        whole.feed(b"next\n");
        cut.feed(b"next\n");
        assert_eq!(whole.sorted.lines.last().unwrap().1, "next");
    }

    let (live, count) = (whole.live(), whole.sorted.lines.len());
    let sorted = whole.finish(false);
    assert_eq!(sorted, cut.finish(false), "chunking changed the result");
    assert!(live.first().is_none_or(|(number, _)| *number == count as u64));
    for (expected, (number, line)) in (0..).zip(&sorted.lines) {
        assert_eq!(*number, expected);
        assert!(line.len() <= longest);
        assert!(!line.contains(|one: char| one.is_control() && one != '\t'), "{line:?}");
    }
});
