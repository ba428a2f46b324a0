//! What holds for any input.

use proptest::collection::vec;
use proptest::prelude::*;
use vte::Perform;

use super::Recorded;
use super::input::{framed_stream, lines, size, stream};
use crate::emulator::{self, Emulator, Page};
use crate::{Cell, Screen, view};

const ALL: usize = usize::MAX;

/// All that a dump promises to carry over.
fn appearance(screen: &Screen) -> impl PartialEq + std::fmt::Debug + use<> {
    let t = &screen.emulator;
    let page = |page: &Page| {
        let rows = page.grid.iter().map(|row| (row.cells(t.cols), row.wrapped));
        (rows.collect::<Vec<_>>(), page.saved)
    };
    let settings = (
        t.region.clone(),
        t.margins.clone(),
        t.link.clone(),
        t.tabs.clone(),
        t.modes,
        t.title.clone(),
    );
    (page(&t.shown), page(&t.hidden), t.cursor_state(), settings)
}

fn everything(recorded: &mut Recorded) -> impl PartialEq + std::fmt::Debug + use<> {
    let (transcript, screen) = (recorded.transcript(), &mut recorded.screen);
    let page = screen.buffer(0, ALL);
    let cells: Vec<_> =
        (0..page.total_lines.min(200)).map(|n| view::line_cells(&screen.emulator, n)).collect();
    (appearance(screen), transcript, page, cells, screen.take_replies())
}

/// The terminal as `vte` alone drives it: a callback for each character.
struct Plain<'a> {
    emulator: &'a mut Emulator,
    byte: u8,
}

impl Perform for Plain<'_> {
    fn print(&mut self, c: char) {
        emulator::print(self.emulator, c);
    }

    fn execute(&mut self, byte: u8) {
        self.emulator.execute(byte);
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], overflowed: bool, action: u8) {
        self.emulator.esc_dispatch(intermediates, overflowed, action);
    }

    fn csi_dispatch(&mut self, params: &vte::Params, marks: &[u8], overflowed: bool, action: char) {
        self.emulator.csi_dispatch(params, marks, overflowed, action);
    }

    fn osc_dispatch(&mut self, fields: &[&[u8]], bell: bool) {
        // `vte` also reports a string that CAN or SUB cancelled.
        if bell || self.byte == 0x1b {
            let terminator = if bell { "\x07" } else { "\x1b\\" };
            emulator::operating_system_command(self.emulator, &fields.join(&b';'), terminator);
        }
    }
}

fn check_invariants(screen: &Screen) {
    let (cols, rows, cursor) = (screen.cols(), screen.rows(), screen.cursor());
    assert!(cursor.col < cols && cursor.row < rows);
    assert_eq!(screen.text().split('\n').count(), usize::from(rows));
    for row in 0..rows {
        let cells = screen.row_cells(row).unwrap();
        assert_eq!(cells.iter().map(|cell| cell.width().min(cols)).sum::<u16>(), cols);
        assert!(cells.iter().all(|cell| cell.width() > 0));
        assert!(!cells.iter().map(Cell::text).any(|text| text.contains(char::is_control)));
    }
    let page = screen.buffer(0, ALL);
    assert!(page.dropped_lines <= page.total_lines);
    if page.dropped_lines < page.total_lines {
        assert_eq!(page.text.split('\n').count() as u64, page.total_lines - page.dropped_lines);
    }
    assert!(!page.text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn chunking_never_changes_the_result(
        (cols, rows) in size(),
        bytes in framed_stream(),
        lengths in vec(prop_oneof![1..4usize, 1..80usize], 1..6),
    ) {
        let (mut whole, mut cut) = (Recorded::new(cols, rows, 50), Recorded::new(cols, rows, 50));
        whole.screen.feed(&bytes);
        let (mut rest, mut lengths) = (&bytes[..], lengths.iter().cycle());
        while !rest.is_empty() {
            let chunk = rest.split_off(..rest.len().min(*lengths.next().unwrap())).unwrap();
            cut.screen.feed(chunk);
        }
        prop_assert_eq!(everything(&mut whole), everything(&mut cut));
    }

    #[test]
    fn fast_paths_equal_plain_vte((cols, rows) in size(), bytes in stream()) {
        // With no spool, since that ends a sequence at a newline and `vte` does not.
        let [mut fast, mut plain] = [(); 2].map(|()| Recorded {
            screen: Screen::with_history(cols, rows, 50).unwrap(),
            spooled: String::new(),
        });
        fast.screen.feed(&bytes);
        let mut parser = vte::Parser::new();
        for byte in bytes {
            parser.advance(&mut Plain { emulator: &mut plain.screen.emulator, byte }, &[byte]);
        }
        prop_assert_eq!(everything(&mut fast), everything(&mut plain));
    }

    #[test]
    fn frames_change_only_when_output_shows((cols, rows) in size(), frames in vec(stream(), 1..4)) {
        let [mut framed, mut bare] = [(); 2].map(|()| Recorded::new(cols, rows, 50));
        for frame in frames {
            framed.screen.feed(&[b"\x1b[?2026h", &*frame, b"\x1b[?2026l"].concat());
            bare.screen.feed(&[b"\x1b[?0h", &*frame, b"\x1b[?0l"].concat());
        }
        prop_assert_eq!(everything(&mut framed), everything(&mut bare));
    }

    #[test]
    fn host_that_draws_only_changed_rows_has_the_screen(
        (cols, rows) in size(),
        streams in vec(stream(), 1..5),
    ) {
        let mut screen = Screen::new(cols, rows).unwrap();
        let mut drawn = vec![None; rows.into()];
        for bytes in streams {
            screen.feed(&bytes);
            for row in screen.take_changed_rows() {
                drawn[usize::from(row)] = view::row_cells(&screen.emulator, row);
            }
            prop_assert!((0..rows).map(|row| view::row_cells(&screen.emulator, row)).eq(drawn.clone()));
        }
    }

    #[test]
    fn packed_rows_equal_rows_spread_into_columns((cols, rows) in size(), bytes in stream()) {
        let mut packed = Recorded::new(cols, rows, 50);
        let mut spread = Recorded::new(cols, rows, 50);
        packed.screen.feed(&bytes);
        for byte in bytes {
            let emulator = &mut spread.screen.emulator;
            // An edit of no columns, which changes only the form.
            emulator.shown.grid[emulator.cursor.y].erase(0..0, emulator.pen);
            spread.screen.feed(&[byte]);
        }
        prop_assert_eq!(appearance(&packed.screen), appearance(&spread.screen));
        prop_assert_eq!(packed.transcript(), spread.transcript());
    }

    #[test]
    fn dump_replays_onto_any_state((cols, rows) in size(), bytes in stream(), other in stream()) {
        let mut original = Screen::new(cols, rows).unwrap();
        let mut copy = Screen::new(cols, rows).unwrap();
        original.feed(&bytes);
        copy.feed(&other);
        // A dump leaves that mode alone unless it is in use.
        copy.feed(b"\x18\x1b[?2027l");
        copy.feed(&original.dump());
        prop_assert_eq!(appearance(&original), appearance(&copy));
        let unfinished = |screen: &Screen| screen.parser.unfinished(&screen.emulator);
        prop_assert_eq!(unfinished(&original), unfinished(&copy));
    }

    #[test]
    fn any_input_and_resize_keep_the_invariants(
        history in 0..8usize,
        steps in vec((size(), stream()), 1..4),
    ) {
        let mut screen = Screen::with_history(5, 3, history).unwrap();
        for ((cols, rows), bytes) in steps {
            screen.resize(cols, rows).unwrap();
            check_invariants(&screen);
            let mut copy = Screen::new(cols, rows).unwrap();
            copy.feed(&screen.dump());
            prop_assert_eq!(appearance(&screen), appearance(&copy));
            screen.feed(&bytes);
            check_invariants(&screen);
        }
    }

    #[test]
    fn spool_and_live_text_agree_with_the_buffer(steps in vec((size(), stream()), 1..4)) {
        let (mut kept, mut unkept) = (Recorded::new(5, 3, ALL), Recorded::new(5, 3, 0));
        for ((cols, rows), bytes) in steps {
            for recorded in [&mut kept, &mut unkept] {
                recorded.screen.resize(cols, rows).unwrap();
                recorded.screen.feed(&bytes);
            }
            let (text, cursor) = kept.transcript();
            prop_assert!(text.is_char_boundary(cursor));
            prop_assert_eq!(&unkept.transcript().0, &text);
            let lines: Vec<&str> = text.trim_end_matches('\n').split('\n').collect();
            let page = kept.screen.buffer(0, ALL);
            for (number, line) in (page.offset..page.next_offset).zip(page.text.split('\n')) {
                let whole = lines.get(number as usize).copied().unwrap_or("");
                // ED 3 may have dropped the start of the oldest line.
                prop_assert!(line == whole || number == page.offset && whole.ends_with(line));
            }
            prop_assert!(text.trim_end_matches('\n').is_empty() || lines.len() as u64 <= page.total_lines);
        }
    }

    #[test]
    fn reflow_keeps_lines_and_their_numbers(sizes in vec(size(), 1..4), bytes in stream()) {
        let mut screen = Screen::with_history(9, 5, ALL).unwrap();
        screen.feed(&bytes);
        let before = screen.buffer(0, ALL);
        for (cols, rows) in sizes {
            screen.resize(cols, rows).unwrap();
            prop_assert_eq!(&screen.buffer(0, ALL), &before);
        }
    }

    #[test]
    fn reflow_keeps_the_cursor_in_its_place(
        sizes in vec(size(), 1..4),
        text in lines(),
        back in 0..4usize,
    ) {
        let mut recorded = Recorded::new(9, 5, 0);
        recorded.screen.feed(format!("{text}\r\n日 abc{}", "\x08".repeat(back)).as_bytes());
        let before = recorded.transcript();
        for (cols, rows) in sizes {
            // Enough rows that the text after the cursor cannot push it off the screen.
            recorded.screen.resize(cols, rows + 3).unwrap();
            prop_assert_eq!(&recorded.transcript(), &before);
        }
    }
}
