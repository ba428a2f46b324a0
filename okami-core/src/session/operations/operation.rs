//! What all requests have in common.

use std::time::Instant;

use crate::model::{Actor, CommandId};
use crate::policy::PolicyContext;
use crate::session::caller::Caller;
use crate::session::console::Console;
use crate::session::effect::{Answer, Effect, Task};
use crate::session::output;
use crate::session::shell::Shell;
use crate::session::step::{Step, wait};
use crate::transcript::Entry;
use crate::{Error, ErrorCode, Result};

/// A request that is under way. It is stepped after every change, so a step must do no harm when
/// nothing has changed.
pub(in crate::session) trait Operation: Send {
    fn step(&mut self, context: &mut Context) -> Step<Progress>;

    /// Whether it goes on after its caller has gone.
    fn outlives_caller(&self) -> bool {
        true
    }

    /// Whether it goes on while the disk is behind.
    fn is_urgent(&self) -> bool {
        false
    }

    /// The queue in which it waits for those that came before it.
    fn lane(&self, _shell: Option<&Shell>) -> Option<Lane> {
        None
    }

    /// Since when it has wanted to hear if the job waits for input.
    fn awaits_reader_since(&self) -> Option<Instant> {
        None
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::session) enum Lane {
    /// With the command's owner.
    Commands(Actor),
    Writes,
}

pub(in crate::session) enum Progress {
    Done(Answer),
    /// It goes on after this answer.
    Push(Answer),
    /// This goes on in its place.
    Become(Box<dyn Operation>),
}

/// What has come for one request since its last step.
#[derive(Default)]
pub(in crate::session) struct Mailbox {
    /// It is not stepped until its task has finished.
    pub awaits_task: bool,
    pub task_result: Option<Result<Option<PolicyContext>>>,
    /// Its caller has yet to take what it last pushed.
    pub is_behind: bool,
    pub graph_changed: bool,
}

/// What a step works with.
pub(in crate::session) struct Context<'a, 'b> {
    pub console: &'a mut Console<'b>,
    pub shell: Option<&'a mut Shell>,
    pub caller: &'a Caller,
    pub mailbox: &'a mut Mailbox,
    /// The lanes of the requests that came before this one, in order.
    pub ahead: &'a [Lane],
    /// The kernel has just shown the job to be waiting for input.
    pub reader_waits: bool,
    /// How many requests are under way.
    pub load: u32,
}

impl<'b> Context<'_, 'b> {
    /// Refuses a session that is no terminal.
    pub(super) fn terminal(&mut self) -> Result<(&mut Shell, &mut Console<'b>)> {
        let plain = || Error::invalid("this is a plain process, not a terminal");
        Ok((self.shell.as_deref_mut().ok_or_else(plain)?, self.console))
    }

    pub(super) fn drain(&mut self) {
        output::drain(self.shell.as_deref_mut(), self.console);
    }

    pub(super) fn is_running(&self, id: CommandId) -> bool {
        self.shell.as_ref().is_some_and(|shell| shell.is_running(id))
    }

    /// Has the driver do slow work, and waits for it.
    pub(super) fn start_task<T>(&mut self, task: Task) -> Step<T> {
        self.console.display.effects.push(Effect::Task(self.caller.clone(), task));
        self.mailbox.awaits_task = true;
        wait()
    }

    /// Hides these values of variables from now on.
    pub(super) fn learn(&mut self, values: Vec<String>) {
        match &mut self.shell {
            Some(shell) => shell.learn(self.console, values),
            None => self.console.display.effects.push(Effect::Transcribe(Entry::Learn(values))),
        }
    }

    /// Hides these values wherever they are.
    pub(in crate::session) fn register(&mut self, values: Vec<String>) {
        if !values.is_empty() {
            self.shell.iter_mut().for_each(|shell| shell.setup.redactor.register(values.clone()));
            self.console.display.effects.push(Effect::Transcribe(Entry::Register(values)));
        }
    }
}

/// The answer of a request that has nothing to say but the session's state.
pub(super) fn done() -> Step<Progress> {
    Ok(Progress::Done(Answer { probe: true, ..Answer::default() }))
}

pub(super) fn person_is_typing() -> Error {
    Error::new(
        ErrorCode::HumanTyping,
        "the person has typed something that is unfinished or unread; wait for them, and try again",
    )
}

/// Refuses an `actor` who may not act on the command that runs.
pub(super) fn check_owns_command(shell: &Shell, actor: &Actor) -> Result<()> {
    let foreign = shell.commands.running.as_ref().filter(|one| !actor.may_change(&one.owner));
    foreign.map_or(Ok(()), |command| {
        let (id, owner) = (command.id, command.owner.name());
        let message = format!("command {id} belongs to {owner:?}; ask its owner or the person");
        Err(Error::new(ErrorCode::NotOwner, message))
    })
}
