//! What `top` knows, and what each key does to it. It has no I/O.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use okami_core::{Actor, Approval, ProcessId, ProcessInfo, Workspace};

use super::keys::Key;
use super::preview::{Preview, PreviewRequest};
use super::refresh::{ListSnapshot, ProcessRow};
use crate::describe::{SIGNALS, is_live, label};

const NOTICE_STAYS: Duration = Duration::from_secs(6);

/// What a key asks of the world.
pub(super) enum Action {
    Quit,
    Suspend,
    Repaint,
    On(ProcessId, ProcessAction),
    /// Approve the call with this id, or deny it.
    Decide(String, bool),
}

pub(super) enum ProcessAction {
    Attach { label: String, read_only: bool },
    Signal(&'static str),
    Kill,
}

/// What the keys are about. A question holds its process, so no change in the list can redirect it.
#[derive(Default)]
pub(super) enum Mode {
    #[default]
    Browsing,
    Filtering,
    Picking {
        target: Arc<ProcessInfo>,
        choice: usize,
    },
    Confirming(Arc<ProcessInfo>),
    /// It can be approved only once its end has been in view.
    Deciding {
        approval: Box<Approval>,
        first_row: usize,
        is_read: bool,
    },
    /// What is typed meanwhile is meant for that process, and must not act here.
    Attaching(Arc<ProcessInfo>),
}

/// A line that shows for a while, or until the next key.
pub(super) struct Notice {
    pub text: String,
    pub is_bad: bool,
    ends: Instant,
}

impl Notice {
    pub(super) fn plain(text: impl Display) -> Notice {
        Notice { text: text.to_string(), is_bad: false, ends: Instant::now() + NOTICE_STAYS }
    }

    pub(super) fn bad(text: impl Display) -> Notice {
        Notice { is_bad: true, ..Notice::plain(text) }
    }
}

/// What the last frame had room for.
#[derive(Default)]
pub(super) struct Viewport {
    /// The place of the first row in view, and how many rows there are.
    pub first: usize,
    pub rows: usize,
    /// The preview's columns and rows.
    pub preview: (usize, usize),
}

pub(super) struct Model {
    pub root: PathBuf,
    pub actor: Actor,
    /// `None` until the first has come.
    pub snapshot: Option<okami_core::Result<ListSnapshot>>,
    /// The rows that the filter lets through, and the place of the selected one among them.
    pub rows: Vec<ProcessRow>,
    pub place: usize,
    pub filter: String,
    pub mode: Mode,
    pub is_zoomed: bool,
    pub killing: HashSet<ProcessId>,
    pub viewport: Viewport,
    notice: Option<Notice>,
    preview: Option<Preview>,
}

impl Model {
    pub(super) fn new(workspace: &Workspace) -> Model {
        Model {
            root: crate::describe::place(workspace).into(),
            actor: workspace.actor().clone(),
            snapshot: None,
            rows: Vec::new(),
            place: 0,
            filter: String::new(),
            mode: Mode::default(),
            is_zoomed: false,
            killing: HashSet::new(),
            notice: None,
            viewport: Viewport::default(),
            preview: None,
        }
    }

    pub(super) fn selected(&self) -> Option<&Arc<ProcessInfo>> {
        self.rows.get(self.place).map(|row| &row.process)
    }

    /// The calls that wait for the person, oldest first.
    pub(super) fn approvals(&self) -> &[Approval] {
        self.snapshot.iter().flatten().next().map_or(&[], |snapshot| &snapshot.approvals)
    }

    pub(super) fn show(&mut self, notice: Notice) {
        self.notice = Some(notice);
    }

    /// The preview of the selected process, once it has come.
    pub(super) fn preview(&self) -> Option<&Preview> {
        let selected = self.selected()?;
        self.preview.as_ref().filter(|preview| preview.id == selected.id)
    }

    pub(super) fn wanted_preview(&self) -> Option<PreviewRequest> {
        let (id, (cols, rows)) = (self.selected()?.id.clone(), self.viewport.preview);
        (rows > 0).then_some(PreviewRequest { id, cols, rows })
    }

    /// The notice, unless it has had its time.
    pub(super) fn notice(&self) -> Option<&Notice> {
        self.notice.as_ref().filter(|notice| Instant::now() < notice.ends)
    }

    pub(super) fn take_preview(&mut self, preview: Preview) {
        self.preview = Some(preview);
    }

    pub(super) fn take_snapshot(&mut self, snapshot: okami_core::Result<ListSnapshot>) {
        self.snapshot = Some(snapshot);
        self.sift();
    }

    /// An action on `id` is over.
    pub(super) fn done(&mut self, id: &ProcessId, notice: Notice) {
        self.killing.remove(id);
        if self.is_attaching(id) {
            self.mode = Mode::Browsing;
        }
        self.notice = Some(notice);
    }

    pub(super) fn is_attaching(&self, id: &ProcessId) -> bool {
        matches!(&self.mode, Mode::Attaching(target) if target.id == *id)
    }

    /// Applies the filter. The selection stays with its process or, if that has gone, in its place.
    fn sift(&mut self) {
        let (selected, sought) = (self.selected().cloned(), self.filter.to_lowercase());
        let passes = |ProcessRow { process, .. }: &&ProcessRow| {
            let state = || process.state.to_string();
            let has = |text: &str| text.to_lowercase().contains(&sought);
            sought.is_empty()
                || [label(process), &process.id, process.owner.name(), &state(), &process.cmd]
                    .into_iter()
                    .any(has)
        };
        let all = self.snapshot.iter().flatten().flat_map(|snapshot| &snapshot.rows);
        self.rows = all.filter(passes).cloned().collect();
        let place =
            selected.and_then(|one| self.rows.iter().position(|row| row.process.id == one.id));
        self.place = place.unwrap_or(self.place.min(self.rows.len().saturating_sub(1)));
    }

    pub(super) fn press(&mut self, key: Key) -> Option<Action> {
        self.notice = None;
        match key {
            Key::Ctrl('z') => return Some(Action::Suspend),
            Key::Ctrl('l') => return Some(Action::Repaint),
            _ => {}
        }
        match std::mem::take(&mut self.mode) {
            Mode::Browsing => self.browse(key),
            Mode::Filtering => {
                self.edit_filter(key);
                None
            }
            Mode::Picking { target, choice } => self.pick(key, target, choice),
            Mode::Deciding { approval, first_row, is_read } => match key {
                Key::Char('y') if is_read => Some(Action::Decide(approval.id, true)),
                Key::Char('n') => Some(Action::Decide(approval.id, false)),
                Key::Tab => {
                    let place = self.approvals().iter().position(|one| one.id == approval.id);
                    self.show_approval(place.map_or(0, |place| place + 1))
                }
                Key::Escape | Key::Char('q') | Key::Ctrl('c') => None,
                _ => {
                    let first_row = moved(first_row, key, usize::MAX / 2, self.viewport.rows);
                    self.mode = Mode::Deciding { approval, first_row, is_read };
                    None
                }
            },
            Mode::Attaching(target) => {
                if !matches!(key, Key::Escape | Key::Ctrl('c')) {
                    self.mode = Mode::Attaching(target);
                }
                None
            }
            Mode::Confirming(target) => matches!(key, Key::Char('y' | 'Y')).then(|| {
                self.killing.insert(target.id.clone());
                Action::On(target.id.clone(), ProcessAction::Kill)
            }),
        }
    }

    /// Past the last, it shows the first.
    fn show_approval(&mut self, place: usize) -> Option<Action> {
        let approval = Box::new(self.approvals().get(place).or(self.approvals().first())?.clone());
        self.mode = Mode::Deciding { approval, first_row: 0, is_read: false };
        None
    }

    fn browse(&mut self, key: Key) -> Option<Action> {
        match key {
            Key::Char('q') | Key::Ctrl('c') => return Some(Action::Quit),
            Key::Enter if self.selected().is_some_and(|one| can_attach(one)) => {
                return self.attach(false);
            }
            Key::Enter | Key::Tab => self.is_zoomed = !self.is_zoomed && self.selected().is_some(),
            Key::Char('a') => return self.show_approval(0),
            Key::Char('r') => return self.attach(true),
            Key::Char('s') => {
                let target = self.target(|one| !one.state.has_ended(), "has ended")?;
                self.mode = Mode::Picking { target, choice: 0 };
            }
            Key::Char('x') => self.mode = Mode::Confirming(self.target(is_live, "has ended")?),
            Key::Char('/') => (self.mode, self.is_zoomed) = (Mode::Filtering, false),
            Key::Escape if self.is_zoomed => self.is_zoomed = false,
            Key::Escape => self.edit_filter(key),
            _ => self.place = moved(self.place, key, self.rows.len(), self.viewport.rows),
        }
        None
    }

    /// The selected process if it `suits`, and else a notice of what it `lacks`.
    fn target(&mut self, suits: fn(&ProcessInfo) -> bool, lacks: &str) -> Option<Arc<ProcessInfo>> {
        let selected = Arc::clone(self.selected()?);
        if !suits(&selected) {
            self.notice = Some(Notice::plain(format_args!("{} {lacks}", label(&selected))));
            return None;
        }
        Some(selected)
    }

    fn attach(&mut self, read_only: bool) -> Option<Action> {
        let target = self.target(can_attach, "has no live terminal to attach to")?;
        self.mode = Mode::Attaching(Arc::clone(&target));
        let action = ProcessAction::Attach { label: label(&target).to_owned(), read_only };
        Some(Action::On(target.id.clone(), action))
    }

    fn pick(&mut self, key: Key, target: Arc<ProcessInfo>, choice: usize) -> Option<Action> {
        let choice = match key {
            Key::Enter => {
                return Some(Action::On(
                    target.id.clone(),
                    ProcessAction::Signal(SIGNALS[choice].0),
                ));
            }
            Key::Escape | Key::Char('q') | Key::Ctrl('c') => return None,
            Key::Char(digit @ '1'..='9') => (digit as usize - '1' as usize).min(SIGNALS.len() - 1),
            _ => moved(choice, key, SIGNALS.len(), SIGNALS.len()),
        };
        self.mode = Mode::Picking { target, choice };
        None
    }

    fn edit_filter(&mut self, key: Key) {
        match key {
            Key::Char(c) => self.filter.push(c),
            Key::Backspace => drop(self.filter.pop()),
            Key::Escape | Key::Ctrl('c' | 'u') => self.filter.clear(),
            _ => self.place = moved(self.place, key, self.rows.len(), self.viewport.rows),
        }
        if !matches!(key, Key::Enter | Key::Escape | Key::Ctrl('c')) {
            self.mode = Mode::Filtering;
        }
        self.sift();
    }
}

pub(super) fn can_attach(process: &ProcessInfo) -> bool {
    process.interactive && !process.state.has_ended()
}

/// Where `key` leads from `place`, in a list of `count` with `page` in view.
fn moved(place: usize, key: Key, count: usize, page: usize) -> usize {
    let to = match key {
        Key::Up | Key::Char('k') | Key::Ctrl('p') => place.saturating_sub(1),
        Key::Down | Key::Char('j') | Key::Ctrl('n') => place + 1,
        Key::PageUp => place.saturating_sub(page),
        Key::PageDown => place + page,
        Key::Home | Key::Char('g') => 0,
        Key::End | Key::Char('G') => count,
        _ => place,
    };
    to.min(count.saturating_sub(1))
}
