//! A session whose child is a shell that a person and agents share.
//!
//! This file has the state. `launch` starts the shell and `follow` finds its successor, `marks`
//! and `pause` keep up with it, `gate` judges the prompt, `submit` lets commands in, and `control`
//! acts on one that runs.

mod chores;
mod control;
mod echo;
mod follow;
mod gate;
mod launch;
mod marks;
mod pause;
mod refusal;
mod restore;
mod share;
mod submit;

use std::collections::{HashSet, VecDeque};
use std::time::Instant;

pub(crate) use gate::Desk;
pub(crate) use submit::Submission;

use super::Job;
use super::inner::{Inner, Sink};
use crate::arbiter::{Method, ShellPhase};
use crate::model::{Actor, Command, CommandId, CommandState, random_token};
use crate::os::Identity;
use crate::os::pty::{Pty, Termios};
use crate::policy::Backend;
use crate::shell::{Dialect, Startup};
use crate::transcript::Bookmark;
use crate::{Error, Modes, Result};
use echo::Echo;
use launch::{Launcher, Listing};
use pause::Pause;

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
    /// A command has brought it the functions that scripts call.
    has_functions: bool,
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
    /// An interrupt, for a line that has nothing of the person's and may not be empty.
    Reset,
}

/// How many turns there have been, whether one is under way, and the last command with its state.
pub(super) type Stage = (u64, bool, Option<(CommandId, CommandState)>);

#[derive(Debug)]
pub(crate) struct Shell {
    owner: Actor,
    launcher: Launcher,
    /// The shell on this machine: the terminal's child, or one that its rc files have started.
    process: Option<Identity>,
    dialect: Option<Dialect>,
    local: Voice,
    pager_is_fixed: bool,
    /// The image of the process that has loaded the hooks, and of the last one that was given them late.
    image: Option<Vec<u8>>,
    tried: Option<Vec<u8>>,
    listing: Listing,
    /// The exports of a shell that a command has ended, for the next one.
    inheritance: Option<(Dialect, String)>,
    grant: Option<Grant>,
    /// The shell is in a container. It is then reached as a shared one is, under a grant for life.
    contained: bool,
    /// In a container, an agent has written to its command, and the person has pressed no key since.
    owes_blank_line: bool,
    /// Grows when a grant begins or ends, and so changes where a command would run.
    epoch: u64,
    /// The agents whose last command was remote, and who may not know that the grant has ended.
    were_remote: HashSet<Actor>,

    pause: Option<Pause>,
    /// The processes that have outlasted a pause, and so have work of their own.
    no_relays: Vec<i32>,
    /// The last usable settings of the terminal, and its modes when the last command started.
    settings: Option<Termios>,
    modes: Modes,
    /// The settings have been repaired since that start. The shell may have kept a copy of the bad ones.
    was_repaired: bool,
    /// The screen's answers to queries, until something is there to read them.
    replies: Vec<u8>,
    /// Some have been sent since the last command, and may have ended up at the prompt.
    has_replied: bool,
    chore_at: Option<Instant>,
    new_chore: bool,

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
    is_brief: bool,
    /// The command whose caller still waits for it, so that it needs no event.
    awaited: Option<CommandId>,
    /// The input queue may hold what an agent wrote. It then holds nothing of the person's.
    agent_wrote: bool,
    /// When the last command was sent.
    sent: Instant,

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
    /// Makes `job`, whose command is the path of a shell, start that shell with our hooks. With
    /// `rc`, it runs the user's own files.
    pub(crate) fn prepare(
        job: &mut Job,
        owner: Actor,
        rc: bool,
        next_command: u64,
    ) -> Result<Shell> {
        let failed = |error| Error::io("write the shell's hooks", error);
        let local = Voice::new()?;
        let mut launcher = Launcher::new(job, &local.nonce, rc).map_err(failed)?;
        let (dialect, contained) = (launcher.dialect(), job.backend() == Backend::Docker);
        let grant = if !contained {
            *job = launcher.prepare().map_err(failed)?;
            None
        } else if matches!(dialect, None | Some(Dialect::Fish)) {
            return Err(Error::invalid(format!(
                "a container's terminal takes bash, zsh or sh, not {:?}",
                job.cmd
            )));
        } else {
            let voice = Voice::new()?;
            job.run_directly(Startup::in_container(&voice.nonce).arguments, None);
            Some(Grant { voice, group: 0, has_functions: false })
        };
        Ok(Shell {
            owner,
            launcher,
            process: None,
            dialect,
            local,
            pager_is_fixed: false,
            image: None,
            tried: None,
            listing: Listing::default(),
            inheritance: None,
            grant,
            contained,
            owes_blank_line: false,
            epoch: 0,
            were_remote: HashSet::new(),
            pause: None,
            no_relays: Vec::new(),
            settings: None,
            modes: Modes::default(),
            was_repaired: false,
            replies: Vec::new(),
            has_replied: false,
            chore_at: None,
            new_chore: false,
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
            is_brief: false,
            awaited: None,
            agent_wrote: false,
            sent: Instant::now(),
            prompt_end: None,
            marks_seen: 0,
            last_mark_or_key: Instant::now(),
        })
    }

    pub(super) fn started(&mut self, leader: &Identity) {
        (self.process, self.image, self.tried) = (Some(leader.clone()), None, None);
        self.grant.iter_mut().for_each(|grant| grant.group = leader.pid);
    }

    /// That of the shell on this machine, which has a group of the same number.
    fn pid(&self) -> i32 {
        self.process.as_ref().map_or(i32::MAX, |process| process.pid)
    }

    /// That of the shell which commands go to.
    fn voice(&self) -> &Voice {
        self.grant.as_ref().map_or(&self.local, |grant| &grant.voice)
    }

    /// Whether commands go to a shell that the person has handed over.
    fn is_shared(&self) -> bool {
        self.grant.is_some() && !self.contained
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
        if self.prompt_end.is_none() && inner.arbiter.place() == ShellPhase::Prompt {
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
