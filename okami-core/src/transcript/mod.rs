//! A child's bytes as numbered lines of plain text. Values in, values out.
//!
//! A line is *live* while the program can still change it: on a pipe until its newline, on a
//! terminal until it leaves the screen. Then it is *final* and handed on, once, in order.

mod filter;
mod fired;
mod live;
mod search;
mod sieve;
mod split;
mod watch;

pub(crate) use live::{Bookmark, Live, Tail};
pub(crate) use search::{QUIET, Search, compile};
pub(crate) use sieve::{Piece, Sieve};
pub(crate) use split::pieces;
pub(crate) use watch::Watches;

use crate::Screen;
use filter::Filter;
use split::Splitter;

/// Takes final lines: the number of the first, and their text, each with its newline.
pub(crate) trait Emit: FnMut(u64, &str) {}
impl<F: FnMut(u64, &str)> Emit for F {}

/// A screen is fed in slices this long, since a few bytes can make it produce much text.
const SLICE: usize = 4096;

#[derive(Debug)]
enum Source {
    Pipe(Filter),
    Terminal(Box<Screen>),
}

#[derive(Debug)]
pub(crate) struct Transcript {
    source: Source,
    splitter: Splitter,
    finished: bool,
}

impl Transcript {
    /// For a terminal with this `screen`, or a pipe. Lines over `line_bytes` are split.
    pub(crate) fn new(screen: Option<Screen>, line_bytes: usize) -> Transcript {
        let source = match screen {
            Some(mut screen) => {
                screen.start_spool();
                Source::Terminal(Box::new(screen))
            }
            None => Source::Pipe(Filter::new(line_bytes)),
        };
        Transcript { source, splitter: Splitter::new(line_bytes), finished: false }
    }

    /// Numbers its lines from `first`, to go on where an earlier transcript ended.
    pub(crate) fn starting_at(mut self, first: u64) -> Transcript {
        self.splitter.skip_to(first);
        self
    }

    pub(crate) fn feed(&mut self, bytes: &[u8], emit: &mut impl Emit) {
        let mut pass = |text: &str| self.splitter.push(text, emit);
        match &mut self.source {
            Source::Pipe(filter) => filter.feed(bytes, pass),
            Source::Terminal(screen) => {
                for slice in bytes.chunks(SLICE) {
                    screen.feed(slice);
                    screen.drain_spool(&mut pass);
                }
            }
        }
    }

    /// Makes every line final. Nothing may be fed afterwards.
    pub(crate) fn finish(&mut self, emit: &mut impl Emit) {
        let pass = |text: &str| self.splitter.push(text, emit);
        match &mut self.source {
            Source::Pipe(filter) => filter.finish(pass),
            Source::Terminal(screen) => {
                // A full-screen program that died never gave its screen back, and it may say why.
                screen.abandon_alternate();
                screen.drain_spool(pass);
            }
        }
        let lines = self.live().lines;
        self.splitter.forget_head();
        self.splitter.push(&lines.iter().flat_map(|line| [line, "\n"]).collect::<String>(), emit);
        self.finished = true;
    }

    /// The lines that are not final yet.
    pub(crate) fn live(&self) -> Live {
        let mut text = self.splitter.head().to_owned();
        let cursor = text.len()
            + match &self.source {
                _ if self.finished => 0,
                Source::Pipe(filter) => filter.live_text(&mut text),
                Source::Terminal(screen) => screen.live_text(&mut text),
            };
        Live::new(self.splitter.count(), &text, cursor, self.splitter.line_bytes())
    }

    /// What a full-screen program shows, while one does.
    pub(crate) fn full_screen(&self) -> Option<String> {
        let screen = self.screen().filter(|s| s.modes().alternate_screen && !self.finished)?;
        Some(screen.text().trim_end().to_owned())
    }

    pub(crate) fn screen(&self) -> Option<&Screen> {
        match &self.source {
            Source::Terminal(screen) => Some(screen),
            Source::Pipe(_) => None,
        }
    }

    /// The screen's answers to the queries fed so far.
    pub(crate) fn take_replies(&mut self) -> Vec<u8> {
        match &mut self.source {
            Source::Terminal(screen) => screen.take_replies(),
            Source::Pipe(_) => Vec::new(),
        }
    }

    pub(crate) fn resize(
        &mut self,
        cols: u16,
        rows: u16,
        emit: &mut impl Emit,
    ) -> crate::Result<()> {
        if let Source::Terminal(screen) = &mut self.source {
            screen.resize(cols, rows)?;
            screen.drain_spool(|text| self.splitter.push(text, emit));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
