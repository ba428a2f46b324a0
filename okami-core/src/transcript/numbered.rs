//! Redacting and numbering text, and noting where writes and commands fall in it.

use std::borrow::Cow;
use std::collections::VecDeque;

use jiff::Timestamp;

use super::decoder::LiveText;
use super::grid::Grid;
use super::highlights;
use super::live::{Bookmark, Live, Tail};
use super::picture::Picture;
use super::redraws::RedrawTracker;
use super::split::{Emit, Splitter};
use crate::model::{Actor, Command, CommandId, CommandState, Highlight, RunningCommand, abridge};
use crate::redact::{Redactor, Row, Stream};

/// This many commands are remembered here. The store has the older ones.
const RECENT_COMMANDS: usize = 16;
/// This much of a command's text is kept.
const COMMAND_CHARS: usize = 16_000;
/// Redaction makes no text more than this many times as long.
const MOST_GROWTH: usize = 10;

/// What a transcript is told, in the order in which it happened.
pub(crate) enum Entry {
    /// Text that has become final.
    Text(String),
    /// Values of variables to hide from now on. A plain word is hidden only beside a name.
    Learn(Vec<String>),
    /// Values to hide wherever they are.
    Register(Vec<String>),
    /// What comes after this answers a write.
    Write(LiveText),
    /// A full screen is about to be cropped or logged, after which the pieces of a secret on it could
    /// no longer be told for one.
    Screen(LiveText),
    /// A command has started or ended, with the cursor at the start of a line.
    Command(Command, LiveText),
    /// The last text of all. A program that was `cut_short` may have been halfway through a secret.
    Last { text: LiveText, cut_short: bool },
}

#[derive(Debug)]
pub(crate) struct Transcript {
    /// Before the splitter, which could cut a secret in two.
    redaction: Option<Stream>,
    splitter: Splitter,
    last_write: Option<Bookmark>,
    screen_at_write: Option<String>,
    highlights_at_write: Vec<Highlight>,
    menu_at_write: Option<(u16, u16)>,
    tracker: RedrawTracker,
    /// Oldest first.
    commands: VecDeque<Command>,
    /// The person's own command, while it runs.
    entered: Option<RunningCommand>,
}

impl Transcript {
    /// Its lines are numbered from `first`, and those over `line_bytes` are split.
    pub(crate) fn new(first: u64, line_bytes: usize, redactor: Option<Redactor>) -> Transcript {
        Transcript {
            redaction: redactor.map(|redactor| Stream::new(redactor, line_bytes)),
            splitter: Splitter::new(first, line_bytes),
            last_write: None,
            screen_at_write: None,
            highlights_at_write: Vec::new(),
            menu_at_write: None,
            tracker: RedrawTracker::default(),
            commands: VecDeque::new(),
            entered: None,
        }
    }

    /// Takes in an entry. If that is a command, returns it as it is to be stored.
    pub(crate) fn add(&mut self, entry: Entry, emit: &mut impl Emit) -> Option<&Command> {
        match (entry, &mut self.redaction) {
            (Entry::Text(text), Some(stream)) => {
                stream.push(&text, |text| self.splitter.push(text, emit))
            }
            (Entry::Text(text), None) => self.splitter.push(&text, emit),
            (Entry::Learn(values), Some(stream)) => stream.redactor.learn(values),
            (Entry::Register(values), Some(stream)) => stream.redactor.register(values),
            (Entry::Screen(live), Some(stream)) => {
                let (rows, mut pieces) = (rows_of(&live), Vec::new());
                for (row, edits) in rows.iter().zip(stream.rows(&rows, (usize::MAX, 0), false)) {
                    pieces
                        .extend(edits.iter().filter_map(|(range, _)| row.text.get(range.clone())));
                }
                stream.redactor.register(pieces.into_iter().map(str::to_owned));
            }
            (Entry::Learn(_) | Entry::Register(_) | Entry::Screen(_), None) => {}
            (Entry::Write(live), _) => {
                let Tail { live, screen, highlights, menu, .. } = self.observe(&live, true);
                self.tracker.redraws.clock += 1;
                self.last_write = Some(live.bookmark().at(self.tracker.redraws.clock));
                (self.screen_at_write, self.highlights_at_write) = (screen, highlights);
                self.menu_at_write = menu;
            }
            (Entry::Command(command, live), _) => return self.add_command(command, &live),
            (Entry::Last { text, cut_short }, redaction) => {
                let text = [redaction.as_ref().map_or("", Stream::begun), &text.text].concat();
                let last = redaction.as_mut().map(|stream| stream.last(&text, cut_short));
                self.splitter.push(last.as_deref().unwrap_or(&text), emit);
                if !self.splitter.head().is_empty() {
                    self.splitter.push("\n", emit);
                }
            }
        }
        None
    }

    fn add_command(&mut self, mut command: Command, live: &LiveText) -> Option<&Command> {
        let line = self.cursor_line(live);
        command.cwd = command.cwd.map(|cwd| self.redact(&cwd).into_owned());
        match self.commands.pop_back_if(|started| started.id == command.id) {
            Some(Command { cmd, first_line, started_at, .. }) => {
                (command.cmd, command.first_line, command.started_at) =
                    (cmd, first_line, started_at);
                command.end_line = Some(line.max(first_line));
            }
            None => {
                command.cmd = self.redact(&command.cmd).chars().take(COMMAND_CHARS).collect();
                (command.first_line, command.started_at) = (line, Some(Timestamp::now()));
            }
        }
        self.commands.drain(..self.commands.len().saturating_sub(RECENT_COMMANDS - 1));
        self.commands.push_back(command);
        self.commands.back()
    }

    /// This command, if it is among the recent ones.
    pub(crate) fn command(&self, id: CommandId) -> Option<&Command> {
        self.commands.iter().rfind(|command| command.id == id)
    }

    /// The person has entered `line` at the prompt.
    pub(crate) fn enter(&mut self, line: &str) {
        let (cmd, started_at) = (self.redact(line).into_owned(), Some(Timestamp::now()));
        self.entered = Some(RunningCommand { owner: Actor::Human, cmd, command: None, started_at });
    }

    pub(crate) fn take_entered(&mut self) -> Option<RunningCommand> {
        self.entered.take()
    }

    /// The command that runs, if its text is known.
    pub(crate) fn running(&self) -> Option<RunningCommand> {
        let command = self.commands.back().filter(|it| it.state == CommandState::Running);
        let brief = |it: RunningCommand| RunningCommand { cmd: abridge(&it.cmd), ..it };
        command.map(RunningCommand::from).or_else(|| self.entered.clone()).map(brief)
    }

    /// Other text, with the same secrets hidden.
    pub(crate) fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.redaction.as_ref().map_or(text.into(), |stream| stream.redactor.redact(text))
    }

    /// What redaction has not handed on yet.
    fn begun(&self) -> &str {
        self.redaction.as_ref().map_or("", Stream::begun)
    }

    fn cursor_line(&self, live: &LiveText) -> u64 {
        let before = [self.splitter.head(), self.begun(), &live.text[..live.cursor]];
        // Redaction keeps every newline, so only a line that will be split has to wait for it.
        if before.iter().map(|text| text.len()).sum::<usize>() * MOST_GROWTH
            > self.splitter.line_bytes()
        {
            return self.live(live).cursor.line;
        }
        let newlines = |text: &&str| memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
        self.splitter.count() + before.iter().map(newlines).sum::<u64>()
    }

    fn live(&self, live: &LiveText) -> Live {
        let (text, mut cursor) = ([self.begun(), &live.text].concat(), self.begun().len());
        cursor += live.cursor;
        let redacted = self.redaction.as_ref().map(|stream| stream.live(&text, &mut cursor));
        let (splitter, head) = (&self.splitter, self.splitter.head());
        let text = [head, redacted.as_deref().unwrap_or(&text)].concat();
        Live::new(splitter.count(), &text, head.len() + cursor, splitter.line_bytes())
    }

    /// `live`, which follows all the entries so far, as a reader may see it.
    pub(crate) fn tail(&self, live: &LiveText) -> Tail {
        let (screen, highlights) =
            (live.is_full_screen || live.menu.is_some()).then(|| self.screen(live)).unzip();
        Tail {
            live: self.live(live),
            screen: screen.filter(|_| live.is_full_screen).map(|text| text.trim_end().to_owned()),
            highlights: highlights.unwrap_or_default(),
            menu: live.menu,
            last_write: self.last_write.clone(),
            screen_at_write: self.screen_at_write.clone(),
            highlights_at_write: self.highlights_at_write.clone(),
            menu_at_write: self.menu_at_write,
            redraws: self.tracker.redraws.clone(),
        }
    }

    /// The same, after noting what has been drawn over since the last time.
    pub(crate) fn observe(&mut self, live: &LiveText, is_quiet: bool) -> Tail {
        let mut tail = self.tail(live);
        let Live { first, lines, cursor } = &tail.live;
        self.tracker.see((*first, lines, cursor.line), tail.screen.as_deref(), is_quiet);
        tail.redraws.clone_from(&self.tracker.redraws);
        tail
    }

    /// What the screen shows, one line a row, if `live` has its rows.
    pub(crate) fn screen_text(&self, live: &LiveText) -> String {
        self.redact_screen(live).map(|(text, _)| text).unwrap_or_default()
    }

    /// The same, with its highlights.
    pub(crate) fn screen(&self, live: &LiveText) -> (String, Vec<Highlight>) {
        let screen = self.redact_screen(live);
        screen.map(|(text, grid)| (text, highlights::find(&grid))).unwrap_or_default()
    }

    /// The same in colour.
    pub(crate) fn picture(&self, live: &LiveText) -> Option<Picture> {
        self.redact_screen(live).map(|(_, grid)| Picture::of(&grid))
    }

    /// The text and the cells get the same edits, so neither has what the other hides.
    fn redact_screen(&self, live: &LiveText) -> Option<(String, Grid)> {
        let (shown, grid) = live.rows.as_ref()?;
        let rows = rows_of(live);
        let edits = match &self.redaction {
            Some(stream) => stream.rows(&rows, shown.cursor, shown.follows_spool),
            None => vec![Vec::new(); rows.len()],
        };
        let (rows, edits) = (&rows[shown.above..], &edits[shown.above..]);
        let lines = Vec::from_iter(rows.iter().zip(edits).map(|(row, edits)| row.edited(edits)));
        Some((lines.join("\n"), grid.redacted(edits)))
    }
}

/// The rows that show, after those that have scrolled off a full screen.
fn rows_of(live: &LiveText) -> Vec<Row> {
    let Some((shown, grid)) = &live.rows else { return Vec::new() };
    let cells = std::iter::repeat_n(None, shown.above).chain(grid.rows.iter().map(Some));
    let rows = shown.rows.iter().cloned().zip(cells).map(|((text, wrapped, full), cells)| {
        let is_near_edge = full || cells.is_some_and(|row| row.end() + 1 >= grid.cols);
        Row {
            text,
            wrapped,
            full,
            is_near_edge,
            bars: cells.map(|row| row.bars()).unwrap_or_default(),
        }
    });
    rows.collect()
}
