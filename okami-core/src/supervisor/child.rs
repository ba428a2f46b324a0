//! A real child, as the kernel of a session.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::shell_files::ShellFiles;
use crate::Result;
use crate::job::{self, Channel, Job, Pipes, Runner, Started};
use crate::model::State;
use crate::os::pty::{Activity, Discipline, Program, Pty, Termios};
use crate::os::signal::OsSignal;
use crate::os::tree::Tree;
use crate::os::{self, Identity, log_failure};
use crate::session::{Kernel, not_interactive};

pub(crate) struct Child {
    pub leader: Identity,
    pub shell_files: Option<ShellFiles>,
    /// If the job is in a container, the shell that the image has, by its path there.
    pub container_shell: Option<String>,
    /// For a keeper to take.
    pub pipes: Pipes,
    pub(super) channel: Arc<Channel>,
    pub(super) tree: Tree,
    pub(super) runner: Arc<dyn Runner>,
    /// The leader's pid may be someone else's by now.
    pub(super) has_exited: bool,
    runs_shell: bool,
}

impl Child {
    /// Starts `job`, under this process as its `keeper` or as a host. A terminal has `shell_files`.
    pub(crate) fn spawn(
        job: &Job,
        mut shell_files: Option<ShellFiles>,
        keeper: Option<&Identity>,
    ) -> Result<Child> {
        let Started { leader, channel, pipes, runner, container_shell } = match &mut shell_files {
            Some(files) => job::spawn(&files.prepare()?, &files.all())?,
            None => job::spawn(job, &[])?,
        };
        // The docker commands that a keeper runs are its children too, and no part of the job.
        let tree = match keeper.filter(|_| container_shell.is_none()) {
            Some(keeper) => Tree::kept(keeper, &leader, &job.marker),
            None => Tree::Marked { leader: leader.clone(), marker: job.marker.clone() },
        };
        let (channel, runs_shell) = (Arc::new(channel), shell_files.is_none() && job.runs_shell());
        Ok(Child {
            leader,
            shell_files,
            container_shell,
            pipes,
            channel,
            tree,
            runner,
            has_exited: false,
            runs_shell,
        })
    }

    /// Starts another shell on the terminal, in `folder` if that is still there. Returns the folder
    /// of its hooks.
    pub(super) fn replace_shell(&mut self, folder: Option<PathBuf>) -> Result<Option<PathBuf>> {
        let (files, pty) =
            self.shell_files.as_mut().zip(self.channel.pty()).ok_or_else(not_interactive)?;
        let mut job = files.prepare()?;
        job.cwd = folder.filter(|folder| folder.is_dir()).map_or(job.cwd, Into::into);
        let old = std::mem::replace(&mut self.leader, job::spawn_on(&job, &files.all(), pty)?);
        os::child::reap(old.pid);
        if let Tree::Marked { leader, .. } = &mut self.tree {
            leader.clone_from(&self.leader);
        }
        Ok(files.folder.clone())
    }

    /// Ends a job that cannot be supervised.
    pub(crate) fn abandon(&self) {
        log_failure("end the process", self.tree.end(Duration::ZERO));
        os::child::reap(self.leader.pid);
        self.runner.conclude(State::Lost);
    }

    /// Asks the terminal, or gives the default on pipes.
    fn ask<T: Default>(&self, question: impl FnOnce(&Pty) -> T) -> T {
        self.channel.pty().map(question).unwrap_or_default()
    }
}

impl Kernel for Child {
    fn read(&self, buffer: &mut [u8]) -> Option<usize> {
        match self.channel.file().read(buffer) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                ) =>
            {
                Some(0)
            }
            read => log_failure("read the output", read).filter(|&count| count > 0),
        }
    }

    fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        self.channel.file().write(bytes)
    }

    fn resize(&self, cols: u16, rows: u16) {
        self.ask(|pty| log_failure("resize the terminal", pty.resize(cols, rows)));
    }

    fn discipline(&self) -> Discipline {
        self.ask(|pty| log_failure("read the terminal's mode", pty.discipline()))
            .unwrap_or(Discipline::LINES)
    }

    fn settings(&self) -> Option<Termios> {
        self.ask(Pty::settings)
    }

    fn restore(&self, settings: Termios) {
        self.ask(|pty| pty.restore(settings));
    }

    fn has_unread_input(&self) -> bool {
        self.ask(|pty| pty.has_unread_input().unwrap_or(true))
    }

    fn discard_input(&self) {
        self.ask(Pty::discard_input);
    }

    fn resume_output(&self) {
        self.ask(Pty::resume_output);
    }

    fn foreground_group(&self) -> Option<i32> {
        self.ask(Pty::foreground_group)
    }

    fn activity(&self) -> Activity {
        self.channel.pty().map_or(Activity::Unknown, Pty::activity)
    }

    fn programs(&self) -> Vec<Program> {
        if self.container_shell.is_none() {
            return self.ask(Pty::programs);
        }
        // The kernel shows only docker's client, which stands for whatever the job's command is.
        let shell = || Program {
            pid: self.leader.pid,
            names: vec!["sh".into()],
            in_foreground: true,
            reads: false,
        };
        Vec::from_iter(self.runs_shell.then(shell))
    }

    fn shell_is_reading(&self, shell: i32) -> bool {
        self.ask(|pty| pty.shell_is_reading(shell))
    }

    fn is_reading_script(&self, shell: i32) -> bool {
        os::is_reading_script(shell)
    }

    fn has_job_without(&self, shell: i32, assignments: &[String]) -> bool {
        self.ask(|pty| pty.has_job_without(shell, assignments))
    }

    fn relays_at_work(&self, shell: i32) -> Option<Vec<i32>> {
        os::relays_at_work(shell)
    }

    fn count_processes(&self) -> Option<usize> {
        log_failure("count the job's processes", self.tree.count())
    }

    fn identity(&self, pid: i32) -> Option<Identity> {
        Identity::of(pid.cast_unsigned()).ok()
    }

    fn program(&self, process: &Identity) -> Option<String> {
        process.program()
    }

    fn image(&self, process: &Identity) -> Vec<u8> {
        process.image()
    }

    fn arguments(&self, process: &Identity) -> Vec<String> {
        process.arguments()
    }

    fn environment(&self, process: &Identity) -> HashMap<String, String> {
        os::environment(process.pid)
    }

    fn working_folder(&self, pid: i32) -> Option<PathBuf> {
        os::working_folder(pid)
    }

    fn is_stopped(&self, process: &Identity) -> bool {
        process.is_stopped()
    }

    fn recent_in_group(&self, group: i32, since: Instant) -> Vec<Identity> {
        Identity::recent_in_group(group, since.elapsed())
    }

    fn signal(&self, process: &Identity, signal: OsSignal) {
        os::signal::send(process, signal);
    }

    fn signal_group(&self, group: i32, signal: OsSignal) -> io::Result<()> {
        if self.has_exited { Ok(()) } else { os::signal::send_to_group(group, signal) }
    }

    fn set_script(&self, script: &str) -> io::Result<()> {
        self.shell_files.as_ref().map_or(Ok(()), |files| files.script.set(script.as_bytes()))
    }

    fn exports(&self) -> Vec<u8> {
        // It fails while the shell writes the list, which a later mark then announces.
        self.shell_files.as_ref().and_then(|files| files.exports.get().ok()).unwrap_or_default()
    }

    fn set_exports(&self, script: &str) {
        log_failure(
            "hand the exports on",
            self.shell_files.iter().try_for_each(|files| files.exports.set(script.as_bytes())),
        );
    }

    fn answer_shell(&self, line: &str) {
        self.shell_files.iter().for_each(|files| files.answers.send(line));
    }
}
