//! Who runs on a terminal, and what the kernel knows of what they are doing.

use std::io;

use nix::sys::termios;
use nix::unistd;

use super::activity::Activity;
use super::native::{table, waiting};
use super::process::ProcessEntry;
use super::pty::Pty;

/// A process on a terminal.
#[derive(Debug)]
pub(crate) struct Program {
    pub pid: i32,
    /// What it calls itself, its file's name and, for busybox, the program that it stands for.
    pub names: Vec<String>,
    pub in_foreground: bool,
    /// It is in the foreground, and watches the terminal.
    pub reads: bool,
}

impl Pty {
    /// The foreground group, if anyone is in it. The kernel goes on naming a group that has
    /// emptied, and its number can by then be a stranger's.
    pub(crate) fn foreground_group(&self) -> Option<i32> {
        let group = unistd::tcgetpgrp(&self.master).ok().filter(|group| group.as_raw() > 1)?;
        let session = termios::tcgetsid(&self.master).ok()?;
        let is_member = |e: &ProcessEntry| e.session == session.as_raw();
        let led =
            unistd::getsid(Some(group)) == Ok(session) && unistd::getpgid(Some(group)) == Ok(group);
        (led || table::group(group.as_raw()).ok()?.iter().any(is_member)).then_some(group.as_raw())
    }

    /// Whether `shell` has a job that was started with none of `assignments`.
    pub(crate) fn has_job_without(&self, shell: i32, assignments: &[String]) -> bool {
        let Ok(members) = self.session() else { return true };
        let mut jobs =
            members.iter().filter(|entry| ![entry.session, shell].contains(&entry.group));
        jobs.any(|job| !assignments.iter().any(|assignment| job.started_with(assignment)))
    }

    /// The processes of its session, oldest first.
    pub(crate) fn programs(&self) -> Vec<Program> {
        let (mut table, group) = (self.session().unwrap_or_default(), self.foreground_group());
        table.sort_by_key(|entry| (entry.start, entry.pid));
        let program = |entry: ProcessEntry| Program {
            pid: entry.pid,
            in_foreground: Some(entry.group) == group,
            reads: Some(entry.group) == group && self.activity_of(entry.pid).watches(),
            names: entry
                .identity()
                .program()
                .into_iter()
                .chain(entry.applet())
                .chain([entry.name])
                .collect(),
        };
        table.into_iter().map(program).collect()
    }

    /// The living members of its session.
    fn session(&self) -> io::Result<Vec<ProcessEntry>> {
        let members = table::session(termios::tcgetsid(&self.master)?.as_raw())?;
        Ok(members.into_iter().filter(|entry| !entry.zombie).collect())
    }

    fn activity_of(&self, pid: i32) -> Activity {
        self.device().map_or(Activity::Unknown, |device| waiting::activity(pid, device))
    }

    /// Whether the shell `pid`, which leads the foreground group, is blocked on the terminal.
    ///
    /// Where the kernel says only that it is blocked, it must have no child in its group. That is
    /// what else a shell waits for at its prompt: a substitution in it, or a widget's program.
    pub(crate) fn shell_is_reading(&self, pid: i32) -> bool {
        let is_helper = |e: &ProcessEntry| e.parent == pid && !e.zombie;
        match self.activity_of(pid) {
            Activity::Asleep => {
                table::group(pid).is_ok_and(|all| !all.iter().any(is_helper))
                    // A helper may have ended since the first look, and woken it.
                    && self.activity_of(pid) == Activity::Asleep
            }
            known => known.watches(),
        }
    }

    /// What the foreground group is doing.
    pub(crate) fn activity(&self) -> Activity {
        let look = || self.inspect().unwrap_or(Activity::Unknown);
        match look() {
            // Processes are seen one by one, so a reader may have woken another that we had passed.
            Activity::Reading => look(),
            other => other,
        }
    }

    fn inspect(&self) -> io::Result<Activity> {
        if self.relayed {
            return Ok(Activity::Unknown);
        }
        // First, because a reader that has input on its way still looks blocked.
        if self.has_unread_input()? {
            return Ok(Activity::Running);
        }
        let Some(group) = self.foreground_group() else { return Ok(Activity::Unknown) };
        let device = self.device()?;
        let members = table::group(group)?.into_iter().filter(|e| !e.zombie);
        let look = |e: ProcessEntry| match e.stopped {
            true => Activity::Elsewhere,
            false => waiting::activity(e.pid, device),
        };
        let all: Vec<Activity> = members.map(look).collect();
        Ok(Activity::of_group(&all, self.discipline()?.timed))
    }
}
