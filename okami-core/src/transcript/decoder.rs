//! Turning a child's bytes into text, by way of a screen or of a filter for pipes.

use std::cell::OnceCell;

use okami_screen::Shown;

use super::filter::Filter;
use super::grid::Grid;
use super::live::Live;
use crate::redact::{Redactor, Stream};
use crate::{Result, Screen, limits};

/// How far above a full screen to look for the start of a secret that ends on it.
const CELLS_ABOVE: usize = 8192;

#[derive(Debug)]
enum Source {
    Pipe(Filter),
    Terminal(Box<Screen>),
}

/// Nothing that it gives out is redacted.
#[derive(Debug)]
pub(crate) struct Decoder {
    source: Source,
    /// Final text that has not been taken.
    done: String,
    /// On a terminal: how many lines are final, and whether the start of the next one is too.
    final_lines: u64,
    is_midline: bool,
    finished: bool,
    /// The live text and the cursor's offset in it, until the next change.
    live: OnceCell<(String, usize)>,
}

/// What a program can still change, at one moment and unredacted.
#[derive(Default)]
pub(crate) struct LiveText {
    pub(super) text: String,
    /// The cursor's byte offset in it.
    pub(super) cursor: usize,
    /// The screen's rows, if they were asked for or one of the next two holds.
    pub(super) rows: Option<(Shown, Grid)>,
    pub(super) is_full_screen: bool,
    /// The screen's size, while a program takes the mouse with no full screen, as a menu does.
    pub(super) menu: Option<(u16, u16)>,
}

impl LiveText {
    pub(crate) fn bytes(&self) -> usize {
        let rows = self.rows.iter().map(|(shown, grid)| {
            grid.bytes() + shown.rows.iter().map(|(row, ..)| row.len()).sum::<usize>()
        });
        self.text.len() + rows.sum::<usize>()
    }
}

impl Decoder {
    /// For a terminal with this `screen`, or a pipe that holds `line_bytes` of a line at most.
    pub(crate) fn new(screen: Option<Screen>, line_bytes: usize) -> Decoder {
        let source = match screen {
            Some(mut screen) => {
                screen.start_spool();
                Source::Terminal(Box::new(screen))
            }
            None => Source::Pipe(Filter::new(line_bytes)),
        };
        Decoder {
            source,
            done: String::new(),
            final_lines: 0,
            is_midline: false,
            finished: false,
            live: OnceCell::new(),
        }
    }

    pub(crate) fn feed(&mut self, bytes: &[u8]) {
        self.live.take();
        match &mut self.source {
            Source::Pipe(filter) => filter.feed(bytes, &mut self.done),
            Source::Terminal(_) => _ = self.change_screen(|screen| screen.feed(bytes)),
        }
    }

    /// The text that has become final since the last call.
    pub(crate) fn take_text(&mut self) -> String {
        std::mem::take(&mut self.done)
    }

    /// Makes final what a full-screen program that died has left, and returns to the primary screen.
    pub(crate) fn abandon_alternate(&mut self) {
        self.change_screen(Screen::abandon_alternate);
    }

    /// The number of the frame that the program has begun and not ended, whose output is held back.
    pub(crate) fn frame(&self) -> Option<u64> {
        self.screen()?.frame()
    }

    pub(crate) fn end_frame(&mut self) {
        self.change_screen(Screen::end_frame);
    }

    pub(crate) fn take_changed_rows(&mut self) -> Vec<u16> {
        let Source::Terminal(screen) = &mut self.source else { return Vec::new() };
        screen.take_changed_rows()
    }

    pub(crate) fn resize(&mut self, cols: u16, rows: u16) -> Result<()> {
        self.change_screen(|screen| screen.resize(cols, rows)).unwrap_or(Ok(()))
    }

    /// The screen's answers to the queries fed so far.
    pub(crate) fn take_replies(&mut self) -> Vec<u8> {
        let Source::Terminal(screen) = &mut self.source else { return Vec::new() };
        screen.take_replies()
    }

    fn change_screen<T>(&mut self, change: impl FnOnce(&mut Screen) -> T) -> Option<T> {
        let Source::Terminal(screen) = &mut self.source else { return None };
        self.live.take();
        let result = change(screen);
        screen.drain_spool(|text| {
            if !text.is_empty() {
                self.done.push_str(text);
                self.final_lines += memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
                self.is_midline = !text.ends_with('\n');
            }
        });
        Some(result)
    }

    /// Ends the output, and returns the text that was still live. Nothing may be fed afterwards.
    pub(crate) fn finish(&mut self) -> LiveText {
        if let Source::Pipe(filter) = &mut self.source {
            self.live.take();
            filter.finish(&mut self.done);
        }
        // A full-screen program that died never gave its screen back, and it may say why.
        self.abandon_alternate();
        let last = self.live_text(false);
        (self.finished, self.live) = (true, OnceCell::new());
        last
    }

    fn live(&self) -> &(String, usize) {
        self.live.get_or_init(|| {
            let mut text = String::new();
            let cursor = match &self.source {
                _ if self.finished => 0,
                Source::Pipe(filter) => filter.live_text(&mut text),
                Source::Terminal(screen) => screen.live_text(&mut text),
            };
            (text, cursor)
        })
    }

    pub(crate) fn live_text(&self, with_rows: bool) -> LiveText {
        let (text, cursor) = self.live().clone();
        let is_full_screen = self.is_full_screen();
        let menu = self.screen().filter(|it| it.modes().mouse_tracking.is_some());
        let menu =
            menu.filter(|_| !is_full_screen && !self.finished).map(|it| (it.cols(), it.rows()));
        let rows = self.screen().filter(|_| with_rows || is_full_screen || menu.is_some());
        let rows = rows.map(|screen| (screen.shown(CELLS_ABOVE), Grid::of(screen)));
        LiveText { text, cursor, rows, is_full_screen, menu }
    }

    /// The live lines, to tell what is on them and not to show it. Their numbers are not the log's.
    pub(crate) fn as_drawn(&self) -> Live {
        let (text, cursor) = self.live();
        let start = if self.is_midline { "…" } else { "" };
        let text = [start, text].concat();
        Live::new(self.final_lines, &text, start.len() + cursor, limits::LINE_BYTES)
    }

    /// The live text with secrets hidden, as far as that can be done without the lines before it.
    pub(crate) fn redacted(&self, redactor: Redactor) -> String {
        let LiveText { text, mut cursor, .. } = self.live_text(false);
        Stream::new(redactor, limits::LINE_BYTES).live(&text, &mut cursor).into_owned()
    }

    pub(crate) fn cursor_line_has_text(&self) -> bool {
        let (text, cursor) = self.live();
        let (before, after) = text.as_bytes().split_at((*cursor).min(text.len()));
        before.last().map_or(self.is_midline, |&last| last != b'\n')
            || after.first().is_some_and(|&first| first != b'\n')
    }

    pub(crate) fn screen(&self) -> Option<&Screen> {
        match &self.source {
            Source::Terminal(screen) => Some(screen),
            Source::Pipe(_) => None,
        }
    }

    /// Whether a full-screen program has the screen.
    pub(crate) fn is_full_screen(&self) -> bool {
        self.screen().is_some_and(|screen| screen.modes().alternate_screen)
    }
}
