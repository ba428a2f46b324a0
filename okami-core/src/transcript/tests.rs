use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::filter::Filter;
use super::split::Emit;
use super::*;
use crate::Screen;
use crate::model::EventKind;

/// A decoder that feeds a transcript.
struct Pipeline(Decoder, Transcript);

impl Pipeline {
    fn new(screen: Option<Screen>, line_bytes: usize) -> Pipeline {
        Pipeline(Decoder::new(screen, line_bytes), Transcript::new(0, line_bytes, None))
    }

    fn feed(&mut self, bytes: &[u8], emit: &mut impl Emit) {
        self.0.feed(bytes);
        self.1.add(Entry::Text(self.0.take_text()), emit);
    }

    fn finish(&mut self, cut_short: bool, emit: &mut impl Emit) {
        let text = self.0.finish();
        self.1.add(Entry::Text(self.0.take_text()), emit);
        self.1.add(Entry::Last { text, cut_short }, emit);
    }

    fn live(&self) -> Live {
        self.1.tail(&self.0.live_text(false)).live
    }
}

fn run(screen: Option<Screen>, line_bytes: usize, chunks: &[&[u8]]) -> Vec<String> {
    let mut transcript = Pipeline::new(screen, line_bytes);
    let mut lines = Vec::new();
    let mut emit = |first: u64, text: &str| {
        assert_eq!(first, lines.len() as u64);
        assert!(text.ends_with('\n'));
        lines.extend(text.split_terminator('\n').map(str::to_owned));
    };
    for chunk in chunks {
        transcript.feed(chunk, &mut emit);
    }
    transcript.finish(false, &mut emit);
    assert_eq!(transcript.live(), Live::after(lines.len() as u64));
    lines
}

fn piped(bytes: &[u8]) -> Vec<String> {
    run(None, 1 << 20, &[bytes])
}

fn screen(cols: u16) -> Option<Screen> {
    Some(Screen::with_history(cols, 3, 0).unwrap())
}

#[test]
fn a_pipe_obeys_what_edits_a_line() {
    assert_eq!(piped(b"10%\r20%\r100%\r\nnext"), ["100%", "next"]);
    assert_eq!(piped(b"downloading\r\x1b[Kdone\n"), ["done"]);
    assert_eq!(piped(b"downloading\x1b[2K\x1b[1Gdone\n"), ["done"]);
    assert_eq!(piped(b"abcdef\rXY\n"), ["XYcdef"]);
    assert_eq!(piped("é|\x08/\x08-\n".as_bytes()), ["é-"]);
    assert_eq!(piped(b"a\x1b[2Cb\x1b[3DX\n"), ["aX b"]);
}

#[test]
fn a_pipe_drops_other_sequences_and_keeps_tabs() {
    assert_eq!(piped(b"\x1b[1;31ma\x1b(B\x1b[m\tb\x1b]0;title\x07c\x1bP1$r\x1b\\d\n"), ["a\tbcd"]);
    assert_eq!(piped("a\0b\u{9b}c\x7f£\n".as_bytes()), ["abc£"]);
}

#[test]
fn broken_input_swallows_nothing_past_its_line() {
    assert_eq!(
        piped(b"a\x1b]never ends\nb\x1b[1;\nc\xff\xe2\x82d\xe2"),
        ["a", "b", "c\u{fffd}\u{fffd}d\u{fffd}"]
    );
}

#[test]
fn only_a_line_over_the_limit_is_split() {
    for screen in [|| None, || screen(3)] {
        assert_eq!(
            run(screen(), 5, &["12345\r\n123456\r\n1234é".as_bytes()]),
            ["12345", "12345", "6", "1234", "é"]
        );
    }
}

#[test]
fn a_line_that_is_half_scrolled_away_is_still_one_live_line() {
    let mut transcript = Pipeline::new(screen(4), 100);
    transcript.feed(b"x\r\n0123456789abcdefgh", &mut |first, text: &str| {
        assert_eq!((first, text), (0, "x\n"))
    });
    let live = transcript.live();
    assert_eq!((live.first, live.cursor.line), (1, 1));
    assert_eq!(live.lines, ["0123456789abcdefgh"]);
}

#[test]
fn the_last_screen_of_a_program_that_died_on_it_is_kept() {
    assert_eq!(run(screen(20), 100, &[b"a\r\n\x1b[?1049h\x1b[Hfatal"]), ["a", "fatal"]);
    assert_eq!(run(screen(20), 100, &[b"a\r\n\x1b[?1049h\x1b[Hmenu\x1b[?1049l"]), ["a"]);
}

#[test]
fn a_search_skips_the_old_prompt_but_not_a_line_drawn_over_it() {
    let mut transcript = Pipeline::new(None, 100);
    transcript.feed(b"old\n>>> ", &mut |_, _: &str| {});
    let tail = Tail { last_write: Some(transcript.live().cursor), ..Tail::default() };
    let search = Search::after_write(compile("pattern", ">>>|old|ok").unwrap(), &tail);
    assert!(!search.matches(0, "old", &tail.redraws));
    assert!(!search.matches(1, ">>> 6*7", &tail.redraws));
    assert!(search.matches(1, "ok, done", &tail.redraws));
    assert!(search.matches(2, ">>> ", &tail.redraws));
}

#[test]
fn a_search_takes_only_the_changed_lines_above_and_below_the_cursor() {
    let live = Live::new(7, "above\n> here\nbelow", 6, 100);
    let tail = Tail { last_write: Some(live.bookmark()), ..Tail::default() };
    let search = Search::after_write(compile("pattern", ".").unwrap(), &tail);
    assert_eq!(search.first_line(), 7);
    assert!(!search.matches(6, "final by then", &tail.redraws));
    for (number, line) in live.numbered() {
        assert!(
            !search.matches(number, line, &tail.redraws)
                && search.matches(number, "new", &tail.redraws),
            "{line}"
        );
    }
}

#[test]
fn a_bookmark_on_the_tallest_screen_is_small() {
    let text = format!("{}\n", "\"".repeat(99)).repeat(1000);
    let bookmark = Live::new(1 << 60, &text, text.len() - 1, 1000).bookmark();
    assert!(serde_json::to_string(&bookmark).unwrap().len() < 1024);
}

fn suppressed(events: Vec<EventKind>) -> Vec<u64> {
    let count = |event| match event {
        EventKind::Watch { suppressed, .. } => suppressed,
        other => panic!("{other:?}"),
    };
    events.into_iter().map(count).collect()
}

#[test]
fn a_flood_of_matches_is_folded_and_counted() {
    let now = Instant::now();
    let mut watches = Watches::new(&["E".into()], now).unwrap();
    watches.see_final(0, &"E\n".repeat(1000), now);
    assert_eq!(suppressed(watches.take_due(now)), [0; 10]);
    let due = watches.next_due(now).unwrap();
    assert_eq!(due - now, Duration::from_secs(1));
    assert_eq!(suppressed(watches.take_due(due)), [989]);
    assert_eq!(watches.next_due(due), None);
}

#[test]
fn a_line_fires_once_on_its_way_from_unfinished_to_final() {
    let now = Instant::now();
    let mut watches = Watches::new(&["Go".into()], now).unwrap();
    let live = Live::new(4, "Go? ", 4, 100);
    watches.see_live(&live, false, now);
    assert_eq!(watches.take_due(now), []);
    watches.see_live(&live, true, now);
    watches.see_live(&live, true, now);
    watches.see_final(4, "Go? yes\n", now);
    assert_eq!(suppressed(watches.take_all(now)), [0]);
}

/// The lines that fire a watch for `ERROR` on a terminal of 5 rows, with a pause after each step.
fn fired_by(steps: &[&str]) -> Vec<String> {
    let now = Instant::now();
    let mut watches = Watches::new(&["ERROR".into()], now).unwrap();
    let mut transcript = Pipeline::new(Screen::with_history(40, 5, 0).ok(), 100);
    for step in steps {
        let bytes = step.replace('\n', "\r\n").into_bytes();
        transcript.feed(&bytes, &mut |first, text: &str| watches.see_final(first, text, now));
        for quiet in [false, true] {
            watches.see_live(&transcript.live(), quiet, now);
        }
    }
    transcript.finish(false, &mut |first, text: &str| watches.see_final(first, text, now));
    let line = |event| match event {
        EventKind::Watch { line, .. } => line,
        other => panic!("{other:?}"),
    };
    watches.take_all(now).into_iter().map(line).collect()
}

#[test]
fn a_line_that_replaces_a_fired_one_fires() {
    let both = ["ERROR a", "ERROR b"];
    assert_eq!(fired_by(&["ok\nERROR a\n", "\x1b[A\x1b[2KERROR b\n"]), both);
    assert_eq!(fired_by(&["ERROR a\n", "\x1b[A", "\x1b[2K", "ERROR b\n"]), both);
    assert_eq!(fired_by(&["ERROR a\n", "\x1b[A\x1b[2KERROR b\n\n\n\n\n\n\n"]), both);
}

#[test]
fn a_line_that_moves_does_not_fire_again() {
    let status = |count| format!("\x1b7\x1b[5;1HERROR count {count}\x1b8");
    let (first, later) = (format!("\x1b[1;4r{}", status(1)), format!("x\n{}", status(2)));
    let steps = [&first, "a\nb\nc\nd\n", "ERROR e\n", &later, &"f\n".repeat(20)];
    assert_eq!(fired_by(&steps), ["ERROR count 1", "ERROR e"]);
    let steps = ["ERROR 1\n", "\x1b[H\x1b[Lnew\n\n", "\x1b[2H\x1b[LERROR 2\n\n"];
    assert_eq!(fired_by(&steps), ["ERROR 1", "ERROR 2"]);
}

#[test]
fn a_line_that_grows_or_is_redrawn_fires_once() {
    assert_eq!(fired_by(&["ERROR, retry? ", "y", "es\n"]).len(), 1);
    assert_eq!(fired_by(&["ERROR in a", "\r\x1b[K", "ERROR in b", "\rERROR in c\n"]).len(), 1);
    assert_eq!(fired_by(&["ERROR [#  ] 9%\nx\n", "\x1b[2A\x1b[JERROR [## ] 60%\nx\n"]).len(), 1);
}

#[test]
fn each_of_several_equal_lines_fires() {
    assert_eq!(fired_by(&["ERROR\n"; 8]).len(), 8);
    assert_eq!(fired_by(&["ERROR? ", "y\nERROR? ", "\nERROR? "]), ["ERROR? "; 3]);
}

fn output() -> impl Strategy<Value = Vec<u8>> {
    let known = [
        "\n",
        "\r",
        "\r\n",
        "\t",
        "\x08",
        "\x1b[K",
        "\x1b[31m",
        "\x1b[3G",
        "\x1b]0;t\x07",
        "é",
        "日",
        "£",
        "word ",
        "a long run of plain text, over a block in length",
    ];
    let piece = prop_oneof![
        4 => prop::sample::select(known.to_vec()).prop_map(|text| text.as_bytes().to_vec()),
        1 => prop::collection::vec(any::<u8>(), 1..4),
    ];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_filters_fast_paths_equal_a_character_at_a_time(bytes in output()) {
        let (bytes, mut fast) = ([&bytes[..], b"\n"].concat(), String::new());
        Filter::new(1 << 20).feed(&bytes, &mut fast);
        prop_assert_eq!(fast, Filter::new(1 << 20).feed_plainly(&bytes));
    }

    #[test]
    fn chunking_changes_nothing_and_no_control_gets_through(bytes in output(), size in 1..9usize, limit in 8..80usize) {
        let chunks: Vec<&[u8]> = bytes.chunks(size).collect();
        for screen in [|| None, || screen(10)] {
            let whole = run(screen(), limit, &[&bytes]);
            prop_assert_eq!(&run(screen(), limit, &chunks), &whole);
            for line in whole {
                prop_assert!(line.len() <= limit && !line.contains(|c: char| c.is_control() && c != '\t'));
            }
        }
    }
}
