//! How far one actor has got in a process's output. It is on disk, so that it holds across hosts.

use std::io;

use serde::{Deserialize, Serialize};

use super::files;
use super::folder::Folder;
use crate::model::{Actor, CommandId};
use crate::transcript::Seen;

/// So many entries of each kind are kept.
const KEPT: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    /// The output up to each line that has ended a wait, for the process or for that command.
    matched: Vec<(Option<CommandId>, Seen)>,
    /// All the output at the last result that had each `next_offset`.
    results: Vec<(u64, Seen)>,
}

fn file_name(actor: &Actor) -> String {
    format!("progress-{:016x}.json", files::hash(actor.name().as_bytes()))
}

fn push<T>(all: &mut Vec<T>, newest: T) {
    all.drain(..all.len().saturating_sub(KEPT - 1));
    all.push(newest);
}

impl Progress {
    /// A file that is missing or damaged counts as none made.
    pub(crate) fn load(folder: &Folder, actor: &Actor) -> io::Result<Progress> {
        let bytes = files::read_or_empty(&folder.join(&file_name(actor)))?;
        Ok(serde_json::from_slice(&bytes).unwrap_or_default())
    }

    pub(crate) fn save(&self, folder: &Folder, actor: &Actor) -> io::Result<()> {
        files::replace(&folder.join(&file_name(actor)), &serde_json::to_vec(self)?)
    }

    /// What waits for the process, or for this command, have used up.
    pub(crate) fn matched(&self, command: Option<CommandId>) -> impl Iterator<Item = &Seen> {
        self.matched.iter().filter(move |(of, _)| *of == command).map(|(_, seen)| seen)
    }

    /// An earlier match further down stays, since this one may be on a line that was redrawn.
    pub(crate) fn add_match(&mut self, command: Option<CommandId>, seen: Seen) {
        self.matched.retain(|(of, earlier)| *of != command || !seen.covers(earlier));
        // The first that is left of this command's reaches furthest, and must not be the one to go.
        let mut own = (0..self.matched.len()).filter(|&index| self.matched[index].0 == command);
        if let Some(second) = own.nth(1).filter(|_| self.matched.len() >= KEPT) {
            self.matched.remove(second);
        }
        push(&mut self.matched, (command, seen));
    }

    /// What there was when the actor was last given this `next_offset`.
    pub(crate) fn result(&self, next_offset: u64) -> Option<&Seen> {
        self.results.iter().find(|(offset, _)| *offset == next_offset).map(|(_, seen)| seen)
    }

    pub(crate) fn add_result(&mut self, next_offset: u64, seen: Seen) {
        self.results.retain(|(offset, _)| *offset != next_offset);
        push(&mut self.results, (next_offset, seen));
    }
}
