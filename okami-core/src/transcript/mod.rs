//! A child's bytes as numbered lines of plain text. Values in, values out.
//!
//! A line is *live* while the program can still change it: on a pipe until its newline, on a
//! terminal until it leaves the screen. Then it is *final* and handed on, once, in order.

mod escape_filter;
mod filter;
mod fired;
mod live;
mod search;
mod split;
mod watch;

pub(crate) use escape_filter::{EscapeFilter, Piece};
pub(crate) use live::{Bookmark, Live, Tail};
pub(crate) use search::{QUIET, Search, compile};
pub(crate) use split::pieces;
pub(crate) use watch::Watches;

use std::borrow::Cow;

use crate::Screen;
use crate::redact::{Redactor, Row, Stream};
use filter::Filter;
use split::Splitter;

/// Takes final lines: the number of the first, and their text, each with its newline.
pub(crate) trait Emit: FnMut(u64, &str) {}
impl<F: FnMut(u64, &str)> Emit for F {}

/// A screen is fed in slices this long, since a few bytes can make it produce much text.
const SLICE: usize = 4096;
/// How far above a full screen to look for the start of a secret that ends on it.
const CELLS_ABOVE: usize = 8192;

#[derive(Debug)]
enum Source {
    Pipe(Filter),
    Terminal(Box<Screen>),
}

#[derive(Debug)]
pub(crate) struct Transcript {
    source: Source,
    outlet: Outlet,
    finished: bool,
}

/// Where text goes once the program can no longer change it.
#[derive(Debug)]
struct Outlet {
    /// Before the splitter, which could cut a secret in two.
    redaction: Option<Stream>,
    splitter: Splitter,
}

impl Outlet {
    fn push(&mut self, text: &str, emit: &mut impl Emit) {
        match &mut self.redaction {
            Some(stream) => stream.push(text, |text| self.splitter.push(text, emit)),
            None => self.splitter.push(text, emit),
        }
    }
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
        let outlet = Outlet { redaction: None, splitter: Splitter::new(line_bytes) };
        Transcript { source, outlet, finished: false }
    }

    /// Numbers its lines from `first`, to go on where an earlier transcript ended.
    pub(crate) fn starting_at(mut self, first: u64) -> Transcript {
        self.outlet.splitter.skip_to(first);
        self
    }

    /// Hides secrets in all that it gives out, but for [`Transcript::screen`] and
    /// [`Transcript::as_drawn`].
    pub(crate) fn redacting(mut self, redactor: Redactor) -> Transcript {
        self.outlet.redaction = Some(Stream::new(redactor, self.outlet.splitter.line_bytes()));
        self
    }

    /// Hides these values wherever they are, in every line that is not final yet.
    pub(crate) fn register(&mut self, secrets: Vec<String>) {
        if let Some(stream) = &mut self.outlet.redaction {
            stream.redactor.register(secrets);
        }
    }

    /// The same for the values of variables, of which a plain word is hidden only beside a name.
    pub(crate) fn learn(&mut self, secrets: Vec<String>) {
        if let Some(stream) = &mut self.outlet.redaction {
            stream.redactor.learn(secrets);
        }
    }

    /// Other text, with the same secrets hidden.
    pub(crate) fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.outlet.redaction.as_ref().map_or(text.into(), |stream| stream.redactor.redact(text))
    }

    pub(crate) fn feed(&mut self, bytes: &[u8], emit: &mut impl Emit) {
        let mut pass = |text: &str| self.outlet.push(text, emit);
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

    /// Makes every line final. Nothing may be fed afterwards. A program that was `cut_short` may
    /// have been halfway through a secret.
    pub(crate) fn finish(&mut self, cut_short: bool, emit: &mut impl Emit) {
        let pass = |text: &str| self.outlet.push(text, emit);
        match &mut self.source {
            Source::Pipe(filter) => filter.finish(pass),
            Source::Terminal(screen) => {
                // A full-screen program that died never gave its screen back, and it may say why.
                screen.abandon_alternate();
                screen.drain_spool(pass);
            }
        }
        let (text, _) = self.live_text();
        let Outlet { redaction, splitter } = &mut self.outlet;
        let last =
            redaction.as_mut().map_or((&text).into(), |stream| stream.last(&text, cut_short));
        splitter.push(&last, emit);
        if !splitter.head().is_empty() {
            splitter.push("\n", emit);
        }
        self.finished = true;
    }

    /// Makes final what a full-screen program that died has left, and returns to the primary screen.
    pub(crate) fn abandon_alternate(&mut self, emit: &mut impl Emit) {
        if let Source::Terminal(screen) = &mut self.source {
            screen.abandon_alternate();
            screen.drain_spool(|text| self.outlet.push(text, emit));
        }
    }

    /// The text that the splitter has not had, and the cursor's offset in it.
    fn live_text(&self) -> (String, usize) {
        let mut text = self.outlet.redaction.as_ref().map_or("", Stream::begun).to_owned();
        let cursor = text.len()
            + match &self.source {
                _ if self.finished => 0,
                Source::Pipe(filter) => filter.live_text(&mut text),
                Source::Terminal(screen) => screen.live_text(&mut text),
            };
        (text, cursor)
    }

    fn lines_of(&self, text: &str, cursor: usize) -> Live {
        let (splitter, head) = (&self.outlet.splitter, self.outlet.splitter.head());
        let text = [head, text].concat();
        Live::new(splitter.count(), &text, head.len() + cursor, splitter.line_bytes())
    }

    /// The lines that are not final yet.
    pub(crate) fn live(&self) -> Live {
        let (text, mut cursor) = self.live_text();
        let redacted = self.outlet.redaction.as_ref().map(|stream| stream.live(&text, &mut cursor));
        self.lines_of(redacted.as_deref().unwrap_or(&text), cursor)
    }

    /// The same with nothing hidden or held back, to tell what is on a line and not to show it.
    pub(crate) fn as_drawn(&self) -> Live {
        let (text, cursor) = self.live_text();
        self.lines_of(&text, cursor)
    }

    /// What its screen shows, one line a row.
    pub(crate) fn screen_text(&self) -> Option<String> {
        let screen = self.screen()?;
        let Some(stream) = &self.outlet.redaction else { return Some(screen.text()) };
        let shown = screen.shown(CELLS_ABOVE);
        let rows: Vec<Row> = shown
            .rows
            .into_iter()
            .map(|(text, wrapped, full)| Row { text, wrapped, full })
            .collect();
        Some(stream.rows(&rows, shown.cursor, shown.follows_spool)[shown.above..].join("\n"))
    }

    /// What a full-screen program shows, while one does.
    pub(crate) fn full_screen(&self) -> Option<String> {
        self.screen().filter(|screen| screen.modes().alternate_screen && !self.finished)?;
        Some(self.screen_text()?.trim_end().to_owned())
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
            screen.drain_spool(|text| self.outlet.push(text, emit));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
