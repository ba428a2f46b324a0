//! A session whose child is a shell that a person and agents share.
//!
//! This file has the state, `marks` follows the shell, `gate` judges the prompt, `submit` lets
//! commands in, and `control` acts on one that runs.

mod control;
mod echo;
mod gate;
mod marks;
mod share;
mod submit;

use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub(crate) use gate::Desk;
pub(crate) use submit::Submission;

use super::Job;
use super::inner::{Inner, Sink};
use crate::arbiter::{Method, Place};
use crate::model::{Actor, Command, CommandId, CommandState, random_token};
use crate::os::pty::{Pty, Settings};
use crate::os::{Identity, PrivateFile};
use crate::policy::Backend;
use crate::redact::listed_in;
use crate::shell::{Dialect, Startup};
use crate::transcript::Bookmark;
use crate::{Error, Result};
use echo::Echo;

/// This many commands are remembered here. The store has the older ones.
const RECENT: usize = 16;

/// A shell that prints marks.
#[derive(Debug)]
struct Voice {
    nonce: String,
    /// That of its last prompt; 0 before the first.
    serial: u64,
    method: Method,
    marks_commands: bool,
}

/// A shell that we did not start and that the person has handed over.
#[derive(Debug)]
struct Grant {
    voice: Voice,
    /// The foreground group that leads to it, such as that of `ssh`.
    group: i32,
}

/// What of ours is on its way into the shell. The person's keys are held meanwhile.
#[derive(Debug)]
enum Turn {
    /// The private key, with no script.
    Question,
    /// A command, and the lines of it that are still to be typed.
    Command(Command, VecDeque<String>),
    /// The line that adds marks.
    Hooks,
}

/// How many turns there have been, whether one is under way, and the last command with its state.
pub(super) type Stage = (u64, bool, Option<(CommandId, CommandState)>);

#[derive(Debug)]
pub(crate) struct Shell {
    dialect: Option<Dialect>,
    local: Voice,
    grant: Option<Grant>,
    /// The shell is in a container. It is then reached as a shared one is, under a grant for life.
    contained: bool,
    /// In a container, an agent has written to its command, and the person has pressed no key since.
    owes_blank_line: bool,
    /// Grows when a grant begins or ends, and so changes where a command would run.
    epoch: u64,
    /// The agents whose last command was remote, and who may not know that the grant has ended.
    were_remote: HashSet<Actor>,
    /// Holds the script while it is on its way, and then a flag; see `Script`.
    file: PrivateFile,
    /// The shell lists its exported variables here before each prompt; and the last list that was read.
    exported: (PrivateFile, Vec<u8>),
    /// The folder of hooks, until the shell has read them.
    hooks: Option<PathBuf>,

    turn: Option<Turn>,
    turns: u64,
    echo: Option<Echo>,
    /// The widget did not answer, and there has been no prompt or key since.
    deaf: bool,
    /// The tickets of the commands that wait, in order of arrival.
    queue: VecDeque<u64>,
    tickets: u64,

    /// Oldest first. Only the last can be running.
    commands: VecDeque<Command>,
    next_command: u64,
    owners: HashSet<Actor>,
    cancelling: bool,
    /// The command whose caller still waits for it, so that it needs no event.
    awaited: Option<CommandId>,
    /// The input queue may hold what an agent wrote. It then holds nothing of the person's.
    agent_wrote: bool,
    /// When the last command was sent, and how a shell with no editor had the terminal then.
    sent: (Instant, Option<Settings>),

    /// Where the prompt ended, taken at the first key.
    prompt_end: Option<Bookmark>,
    marks_seen: u64,
    last_mark_or_key: Instant,
}

impl Voice {
    fn new() -> Result<Voice> {
        Ok(Voice {
            nonce: random_token()?[..10].to_owned(),
            serial: 0,
            method: Method::Typed,
            marks_commands: false,
        })
    }
}

impl Shell {
    /// Makes `job`, whose command is the path of a shell, start that shell with our hooks.
    pub(crate) fn prepare(job: &mut Job, next_command: u64) -> Result<Shell> {
        let failed = |error| Error::io("write the shell's hooks", error);
        let mut shell = Shell {
            dialect: Dialect::of(Path::new(&job.cmd)),
            local: Voice::new()?,
            grant: None,
            contained: job.backend() == Backend::Docker,
            owes_blank_line: false,
            epoch: 0,
            were_remote: HashSet::new(),
            file: PrivateFile::new().map_err(failed)?,
            exported: (PrivateFile::new().map_err(failed)?, Vec::new()),
            hooks: None,
            turn: None,
            turns: 0,
            echo: None,
            deaf: false,
            queue: VecDeque::new(),
            tickets: 0,
            commands: VecDeque::new(),
            next_command,
            owners: HashSet::new(),
            cancelling: false,
            awaited: None,
            agent_wrote: false,
            sent: (Instant::now(), None),
            prompt_end: None,
            marks_seen: 0,
            last_mark_or_key: Instant::now(),
        };
        let startup = if shell.contained {
            if matches!(shell.dialect, None | Some(Dialect::Fish)) {
                return Err(Error::invalid(format!(
                    "a container's terminal takes bash, zsh or sh, not {:?}",
                    job.cmd
                )));
            }
            let voice = Voice::new()?;
            let startup = Startup::in_container(&voice.nonce);
            shell.grant = Some(Grant { voice, group: 0 });
            startup
        } else {
            let folder = std::env::temp_dir().join(format!("okami-{}", random_token()?));
            let files = match job.backend() {
                Backend::Masked => [0, 1].map(PrivateFile::lent_path),
                _ => [&shell.file, &shell.exported.0].map(PrivateFile::path),
            };
            let startup = shell.dialect.map_or_else(Startup::default, |dialect| {
                Startup::new(dialect, &shell.local.nonce, &folder, &files, |name| {
                    job.variable(name)
                })
            });
            shell.write_hooks(folder, &startup).map_err(failed)?;
            startup
        };
        job.run_directly(startup.arguments, startup.variable);
        Ok(shell)
    }

    pub(super) fn lend_files(&self, command: &mut std::process::Command) {
        self.file.lend(0, command);
        self.exported.0.lend(1, command);
    }

    /// The secrets that the shell exports, as an rc file or direnv has it do, if they have changed.
    fn exported_secrets(&mut self) -> Vec<String> {
        let (file, last) = &mut self.exported;
        let Some(list) = file.get().ok().filter(|list| list != last) else { return Vec::new() };
        *last = list;
        listed_in(&String::from_utf8_lossy(last))
    }

    pub(super) fn started(&mut self, leader: &Identity) {
        self.grant.iter_mut().for_each(|grant| grant.group = leader.pid);
    }

    /// Whether commands go to a shell that the person has handed over.
    fn is_shared(&self) -> bool {
        self.grant.is_some() && !self.contained
    }

    fn write_hooks(&mut self, folder: PathBuf, startup: &Startup) -> io::Result<()> {
        use std::os::unix::fs::DirBuilderExt;
        std::fs::DirBuilder::new().mode(0o700).create(&folder)?;
        let folder = self.hooks.insert(folder);
        startup.files.iter().try_for_each(|(name, text)| std::fs::write(folder.join(name), text))
    }

    fn remove_hooks(&mut self) {
        let _ = self.hooks.take().map(std::fs::remove_dir_all);
    }

    pub(super) fn stage(&self) -> Stage {
        (self.turns, self.turn.is_some(), self.commands.back().map(|last| (last.id, last.state)))
    }

    fn running(&mut self) -> Option<&mut Command> {
        self.commands.back_mut().filter(|command| command.state == CommandState::Running)
    }

    pub(super) fn command(&self, id: CommandId) -> Option<&Command> {
        self.commands.iter().rfind(|command| command.id == id)
    }

    /// The person's keys are about to go to the terminal.
    pub(super) fn before_keys<S: Sink>(&mut self, inner: &Inner<S>, pty: &Pty) {
        self.take_back_input(pty);
        if self.prompt_end.is_none() && inner.arbiter.place() == Place::Prompt {
            self.prompt_end = Some(inner.transcript.as_drawn().cursor);
        }
    }

    /// The person's bytes have gone to the terminal, with `any_key` among them or only reports.
    pub(super) fn after_keys(&mut self, any_key: bool) {
        if any_key {
            (self.last_mark_or_key, self.deaf, self.owes_blank_line) =
                (Instant::now(), false, false);

            self.running().into_iter().for_each(|command| command.human_input = true);
        }
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.remove_hooks();
    }
}

impl<S: Sink> Inner<S> {
    /// Lends out the shell, if there is one, beside the rest of the session.
    pub(super) fn with_shell<T>(
        &mut self,
        act: impl FnOnce(&mut Shell, &mut Inner<S>) -> T,
    ) -> Option<T> {
        let mut shell = self.shell.take()?;
        let result = act(&mut shell, self);
        self.shell = Some(shell);
        Some(result)
    }

    fn on_shell<T>(
        &mut self,
        act: impl FnOnce(&mut Shell, &mut Inner<S>) -> Result<T>,
    ) -> Result<T> {
        self.with_shell(act)
            .unwrap_or_else(|| Err(Error::invalid("this is a plain process, not a terminal")))
    }

    /// This command, if it is among the recent ones.
    pub(crate) fn command(&self, id: CommandId) -> Option<Command> {
        self.shell.as_ref()?.command(id).cloned()
    }

    /// Whether this command is running.
    pub(crate) fn is_running(&self, id: CommandId) -> bool {
        let command = self.shell.as_ref().and_then(|shell| shell.command(id));
        command.is_some_and(|command| command.state == CommandState::Running)
    }
}
