//! What a model has been told, and how to take back a result that never reached it.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use crate::model::{CommandId, EventCursor, ProcessId};
use crate::workspace::unseen::{Origin, Seen};

// Past these the oldest is forgotten. That can repeat something, and skips nothing.
const MOST_OUTPUTS: usize = 2048;
const MOST_FACTS: usize = 16_384;
const MOST_RECEIPTS: usize = 256;

/// Something that a model is told once.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    Event(EventCursor),
    Ended(Origin),
    /// The id of a job that it started.
    Started(ProcessId),
}

/// What it has been shown of one output.
#[derive(Debug, Clone, Default)]
pub(super) struct Shown {
    pub seen: Arc<Seen>,
    /// When the look that it has been shown all of began.
    pub asked_at: u64,
    pub changed_at: u64,
}

/// A job that it started, and whose end it has not been told.
#[derive(Debug, Clone)]
pub(super) struct Job {
    /// Its name, or else its id and the start of its command.
    pub label: String,
    /// The call that started it is still to answer.
    pub is_awaited: bool,
}

/// Where to read events from. Those before are told, or not wanted.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cursors {
    /// For `events_wait`, which also gives those from before the conversation.
    pub asked: EventCursor,
    /// For those that are added to other results.
    pub unasked: EventCursor,
}

/// What one result has changed, as it was before.
#[derive(Debug, Default)]
pub(super) struct Receipt {
    outputs: Vec<(Origin, Shown)>,
    facts: Vec<Fact>,
    jobs: Vec<(ProcessId, Job)>,
    terminals: Vec<String>,
    cursors: Option<Cursors>,
}

#[derive(Debug)]
pub(super) struct Memory {
    /// It counts steps, only to put them in order.
    clock: u64,
    outputs: HashMap<Origin, Shown>,
    told: HashSet<Fact>,
    told_in_order: VecDeque<Fact>,
    pub jobs: BTreeMap<ProcessId, Job>,
    /// The folder that it takes each terminal to be in. It is empty where that is in doubt.
    folders: HashMap<String, String>,
    pub cursors: Cursors,
    /// By the call's id. `None` for one that has been retracted.
    receipts: VecDeque<(String, Option<Receipt>)>,
}

impl Memory {
    pub(super) fn new(now: EventCursor) -> Memory {
        Memory {
            clock: 0,
            outputs: HashMap::new(),
            told: HashSet::new(),
            told_in_order: VecDeque::new(),
            jobs: BTreeMap::new(),
            folders: HashMap::new(),
            cursors: Cursors { asked: EventCursor::OLDEST, unasked: now },
            receipts: VecDeque::new(),
        }
    }

    pub(super) fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    pub(super) fn shown(&self, origin: &Origin) -> Option<&Shown> {
        self.outputs.get(origin)
    }

    /// The model has been there from the first line of this output.
    pub(super) fn begin_output(&mut self, origin: Origin) {
        let seen = Arc::new(Seen::from_start());
        let shown = Shown { seen, asked_at: 0, changed_at: self.tick() };
        self.outputs.entry(origin).or_insert(shown);
    }

    /// `asked_at` is when the look began, if the model is shown all of one.
    pub(super) fn show(
        &mut self,
        origin: &Origin,
        seen: Seen,
        asked_at: Option<u64>,
        receipt: &mut Receipt,
    ) {
        let changed_at = self.tick();
        let shown = self.outputs.entry(origin.clone()).or_default();
        if *shown.seen != seen {
            let asked_at = asked_at.unwrap_or(shown.asked_at);
            let new = Shown { seen: Arc::new(seen), asked_at, changed_at };
            receipt.outputs.push((origin.clone(), std::mem::replace(shown, new)));
        }
        while self.outputs.len() > MOST_OUTPUTS {
            let oldest = self.outputs.iter().min_by_key(|(_, shown)| shown.changed_at);
            let Some(oldest) = oldest.map(|(origin, _)| origin.clone()) else { break };
            self.outputs.remove(&oldest);
        }
    }

    /// The last command of a terminal that it has had to do with.
    pub(super) fn last_command(&self, terminal: &str) -> Option<CommandId> {
        let own = self.outputs.keys().filter_map(|origin| match origin {
            Origin::Command(name, id) if name == terminal => Some(*id),
            _ => None,
        });
        own.max()
    }

    pub(super) fn has_told(&self, fact: &Fact) -> bool {
        self.told.contains(fact)
    }

    pub(super) fn tell(&mut self, fact: Fact, receipt: &mut Receipt) {
        if let Fact::Ended(Origin::Process(id)) = &fact {
            receipt.jobs.extend(self.jobs.remove_entry(id));
        }
        if self.told.insert(fact.clone()) {
            self.told_in_order.push_back(fact.clone());
            receipt.facts.push(fact);
        }
        if self.told_in_order.len() > MOST_FACTS {
            self.told_in_order.pop_front().map(|oldest| self.told.remove(&oldest));
        }
    }

    pub(super) fn move_cursors(&mut self, to: Cursors, receipt: &mut Receipt) {
        receipt.cursors.get_or_insert(self.cursors);
        self.cursors = to;
    }

    /// Returns whether the model took the terminal to be elsewhere: at first, in `usual`.
    pub(super) fn move_terminal(
        &mut self,
        terminal: &str,
        (folder, usual): (&str, &str),
        receipt: &mut Receipt,
    ) -> bool {
        let old = self.folders.insert(terminal.to_owned(), folder.to_owned());
        let has_moved = old.as_deref().unwrap_or(usual) != folder;
        receipt.terminals.extend(has_moved.then(|| terminal.to_owned()));
        has_moved
    }

    /// Keeps what a call has changed, or undoes it if the call has been retracted already.
    pub(super) fn file(&mut self, call_id: Option<&str>, receipt: Receipt) {
        let Some(call_id) = call_id else { return };
        if self.receipts.iter().any(|(id, kept)| id == call_id && kept.is_none()) {
            self.undo(receipt);
        } else {
            self.keep(call_id, Some(receipt));
        }
    }

    pub(super) fn retract(&mut self, call_id: &str) {
        let own = self.receipts.iter_mut().filter(|(id, _)| id == call_id);
        for receipt in Vec::from_iter(own.filter_map(|(_, receipt)| receipt.take())) {
            self.undo(receipt);
        }
        // It may be finishing just now.
        self.keep(call_id, None);
    }

    fn keep(&mut self, call_id: &str, receipt: Option<Receipt>) {
        self.receipts.push_back((call_id.to_owned(), receipt));
        // Many cancellations at once must not push out what they are to undo.
        let is_like = |(_, other): &(String, Option<Receipt>), kept| other.is_some() == kept;
        let kept = self.receipts.back().is_some_and(|(_, receipt)| receipt.is_some());
        if self.receipts.iter().filter(|one| is_like(one, kept)).count() > MOST_RECEIPTS {
            let oldest = self.receipts.iter().position(|one| is_like(one, kept));
            oldest.and_then(|at| self.receipts.remove(at));
        }
    }

    /// What later results have shown of the same output is shown again too.
    fn undo(&mut self, receipt: Receipt) {
        for (origin, before) in receipt.outputs.into_iter().rev() {
            let shown = self.outputs.entry(origin).or_insert_with(|| before.clone());
            if before.changed_at < shown.changed_at {
                *shown = Shown { asked_at: 0, ..before };
            }
        }
        self.told.retain(|fact| !receipt.facts.contains(fact));
        self.told_in_order.retain(|fact| !receipt.facts.contains(fact));
        self.jobs.extend(receipt.jobs);
        self.folders.extend(receipt.terminals.into_iter().map(|name| (name, String::new())));
        if let Some(Cursors { asked, unasked }) = receipt.cursors {
            self.cursors.asked = self.cursors.asked.min(asked);
            self.cursors.unasked = self.cursors.unasked.min(unasked);
        }
    }
}
