//! What is new to one actor in a process's output, given its earlier waits and results.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use regex::Regex;

use super::context::Context;
use super::lines::OutputLines;
use super::since::Since;
use crate::client::ask_own_keeper;
use crate::model::{Actor, CommandState};
use crate::os::log_failure;
use crate::protocol::Message;
use crate::session::Snapshot;
use crate::store::{Folder, Progress, Stored};
use crate::transcript::{Found, Search, Seen};
use crate::{Error, Result};

/// How long a confined caller gives its keeper to store its progress.
const SAVE_TIMEOUT: Duration = Duration::from_secs(5);

/// One call's reading of the output: that of the process or, if its snapshots have one, the command.
pub(super) struct Reading {
    pub actor: Actor,
    /// The record of the confined job that the caller is in.
    enclosing: Option<Folder>,
    /// The output to return starts at this line, or at the first that is new to `after`, whichever
    /// comes first. With neither, it is the usual.
    from: Option<u64>,
    after: Option<Seen>,
}

fn first_line(snapshot: &Snapshot) -> u64 {
    snapshot.command.as_ref().map_or(0, |command| command.first_line)
}

/// What there was at the last write, unless that went to another command.
fn last_write(snapshot: &Snapshot) -> Option<Seen> {
    let end = snapshot.command.as_ref().and_then(|command| command.end_line).unwrap_or(u64::MAX);
    Seen::at_write(&snapshot.tail).filter(|it| (first_line(snapshot)..=end).contains(&it.at.line))
}

impl Reading {
    pub(super) fn new(context: &Context) -> Reading {
        let (actor, enclosing) = (context.actor.clone(), context.enclosing.clone());
        Reading { actor, enclosing, from: None, after: None }
    }

    /// For what answers the write after which `written` was taken.
    pub(super) fn after_write(self, written: &Snapshot) -> Reading {
        let after = Seen::at_write(&written.tail).unwrap_or_else(|| Seen::all(&written.tail));
        Reading { after: Some(after), ..self }
    }

    /// Settles where it begins, at the call's first snapshot. Returns the search for `regex`.
    pub(super) fn begin(
        &mut self,
        stored: &Stored,
        snapshot: &Snapshot,
        since: Option<Since>,
        regex: Option<Regex>,
    ) -> Result<Option<Search>> {
        let (mut write, first) = (last_write(snapshot), first_line(snapshot));
        let may_be_redrawn = |line| stored.record.size.is_some() && line > first;
        let needs_progress = match since {
            Some(Since::Line(line)) => may_be_redrawn(line),
            Some(Since::Now) => false,
            None => regex.is_some(),
        };
        let progress = if needs_progress { self.load(stored)? } else { Progress::default() };
        let command = snapshot.command.as_ref().map(|command| command.id);
        let matched = progress.matched(command).filter(|it| write.iter().all(|w| it.follows(w)));
        let matched = Vec::from_iter(matched.cloned());
        let seen = match since {
            None => self.after.clone().or(write).into_iter().chain(matched).collect(),
            Some(Since::Now) => vec![self.after.insert(Seen::all(&snapshot.tail)).clone()],
            Some(Since::Line(line)) => {
                // The number alone does not say what the lines above it held when it was given.
                write.take_if(|write| write.at.line < line || !may_be_redrawn(line));
                let result = progress.result(line).cloned();
                (self.from, self.after) = (Some(line), result.clone().or(write.clone()));
                // A write has given this number too, and a poll since must not hide its answer.
                let start = write.take_if(|write| write.at.line == line).or(result).or(write);
                start.map(|start| [vec![start], matched].concat()).unwrap_or_default()
            }
        };
        Ok(regex.map(|regex| Search::new(regex, first, self.from, seen)))
    }

    /// The line from which to return output, unless that is the last few. It has what was `found`.
    pub(super) fn start(
        &self,
        snapshot: &Snapshot,
        lines: &OutputLines,
        found: Option<&Found>,
    ) -> Result<Option<u64>> {
        let first = first_line(snapshot);
        let new = self.after.as_ref().map(|seen| first_new(lines, seen, first)).transpose()?;
        let Some(start) = new.into_iter().chain(self.from).min() else {
            return Ok(snapshot.command.as_ref().map(|_| first));
        };
        Ok(Some(found.and_then(|found| found.line).map_or(start, |it| it.min(start)).max(first)))
    }

    /// Notes that the caller gets this snapshot, and what it `found`. A failure costs only the note.
    pub(super) fn finish(
        &self,
        stored: &Stored,
        snapshot: &Snapshot,
        lines: &OutputLines,
        found: Option<Found>,
    ) {
        // The person's scripts ask whether a server is up, as often as they like.
        let found = found.filter(|_| self.actor != Actor::Human);
        let can_redraw = stored.record.size.is_some()
            && !snapshot.status.is_over()
            && snapshot.command.as_ref().is_none_or(|it| it.state == CommandState::Running);
        if found.is_none() && !can_redraw {
            return;
        }
        let update = || {
            let before = self.load(stored)?;
            let mut progress = before.clone();
            if let Some(found) = found {
                progress.add_match(snapshot.command.as_ref().map(|it| it.id), found.seen);
            }
            if can_redraw {
                progress.add_result(lines.finished, Seen::all(&snapshot.tail));
            }
            if progress == before { Ok(()) } else { self.save(stored, progress) }
        };
        log_failure("note how far the output has been read", update());
    }

    fn load(&self, stored: &Stored) -> Result<Progress> {
        Progress::load(&stored.folder, &self.actor)
            .map_err(|error| Error::io("read how far earlier waits have got", error))
    }

    fn save(&self, stored: &Stored, progress: Progress) -> Result<()> {
        let Some(own) = &self.enclosing else {
            return progress.save(&stored.folder, &self.actor).map_err(|it| Error::io("write", it));
        };
        let message = Message::SaveProgress(stored.record.id.clone(), self.actor.clone(), progress);
        ask_own_keeper(own, &message, SAVE_TIMEOUT).map(|((), _)| ())
    }
}

/// The first line from number `first` on that has changed or come since `seen`, or else the end.
fn first_new(lines: &OutputLines, seen: &Seen, first: u64) -> Result<u64> {
    let mut next = seen.at.first_line().max(first);
    lines.scan(next, |number, line| {
        if number > next.max(seen.at.line) {
            // New lines were dropped here, and must be counted among those left out.
            next = next.max(seen.at.line);
            return Break(());
        }
        let is_new = seen.new_in(number, line, &lines.tail.redraws).is_some();
        next = number + u64::from(!is_new);
        if is_new { Break(()) } else { Continue(()) }
    })?;
    Ok(next)
}
