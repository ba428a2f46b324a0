//! The screen. An input is a byte for its history and one for the chunking, then steps with `0xff`
//! between them. A step is a width, a height, and output.

#![no_main]

use libfuzzer_sys::fuzz_target;
use okami_core::{Cell, Screen};
use okami_fuzz::chunks;

const ALL: usize = usize::MAX;

fuzz_target!(|input: &[u8]| {
    let [history, chunking, steps @ ..] = input else { return };
    let history = [0, 1, 7, ALL][usize::from(history % 4)];
    let [mut whole, mut cut, mut copy] =
        [(); 3].map(|()| Screen::with_history(5, 3, history).unwrap());
    for step in steps.split(|&byte| byte == 0xff).take(6) {
        let [cols, rows, output @ ..] = step else { continue };
        let (cols, rows) = (1 + u16::from(cols % 96), 1 + u16::from(rows % 8));
        // A resize would show what is held of it.
        whole.end_frame();
        let before = whole.buffer(0, ALL);
        for screen in [&mut whole, &mut cut, &mut copy] {
            screen.resize(cols, rows).unwrap();
        }
        if history == ALL {
            assert_eq!(whole.buffer(0, ALL), before, "a resize changed a line or its number");
        }
        check(&whole);

        whole.feed(output);
        chunks(output, *chunking).for_each(|chunk| cut.feed(chunk));
        check(&whole);
        assert_eq!(appearance(&whole), appearance(&cut), "chunking changed the screen");
        assert_eq!(whole.buffer(0, ALL), cut.buffer(0, ALL), "chunking changed the history");
        assert_eq!(whole.take_replies(), cut.take_replies(), "chunking changed the replies");

        // A dump leaves that mode alone unless it is in use.
        copy.feed(b"\x18\x1b[?2027l");
        copy.feed(&whole.dump());
        assert_eq!(appearance(&whole), appearance(&copy), "the dump does not replay");
    }
});

fn appearance(screen: &Screen) -> impl PartialEq + std::fmt::Debug + use<> {
    let cells: Vec<_> = (0..screen.rows()).map(|row| screen.row_cells(row)).collect();
    (screen.text(), screen.cursor(), screen.modes(), screen.title().to_owned(), cells)
}

/// What holds for every screen.
fn check(screen: &Screen) {
    let (cols, rows, cursor) = (screen.cols(), screen.rows(), screen.cursor());
    assert!(cursor.col < cols && cursor.row < rows);
    assert_eq!(screen.text().split('\n').count(), usize::from(rows));
    assert!(!screen.title().contains(char::is_control));
    for cells in (0..rows).map(|row| screen.row_cells(row).unwrap()) {
        assert_eq!(cells.iter().map(|cell| cell.width().min(cols)).sum::<u16>(), cols);
        assert!(!cells.iter().map(Cell::text).any(|text| text.contains(char::is_control)));
    }

    let page = screen.buffer(0, ALL);
    assert!(!page.text.contains(|one: char| one.is_control() && one != '\n' && one != '\t'));
    if page.dropped_lines < page.total_lines {
        let lines: Vec<&str> = page.text.split('\n').collect();
        assert_eq!(lines.len() as u64, page.total_lines - page.dropped_lines);
        assert_eq!(screen.tail(1), lines[lines.len() - 1]);
        let middle = page.offset + lines.len() as u64 / 2;
        assert_eq!(screen.buffer(middle, 1).text, lines[lines.len() / 2]);
        assert!(screen.line_cells(middle).is_some());
    }
}
