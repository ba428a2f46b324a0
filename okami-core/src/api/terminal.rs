//! The handle on one terminal.

use crate::Result;
use crate::client::Viewer;
use crate::model::CommandId;
use crate::session::{Attach, Input};
use crate::workspace::terminal::command::{self, CommandInfo, CommandWaited, Run};
use crate::workspace::terminal::info::TerminalInfo;
use crate::workspace::terminal::read::{self, TerminalText, View};
use crate::workspace::terminal::reference::TerminalRef;
use crate::workspace::terminal::{control, open};
use crate::workspace::wait::Wait;

/// A named shell that a person and agents share, for one actor. Dropping it leaves the shell be.
///
/// It follows its name: after a restart it is the new shell.
#[derive(Debug, Clone)]
pub struct Terminal(pub(super) TerminalRef);

impl Terminal {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The terminal as it is now.
    pub fn info(&self) -> Result<TerminalInfo> {
        control::info(&self.0).wait()
    }

    /// One view of it, open or closed.
    ///
    /// # Errors
    ///
    /// As [`Process::log`](crate::Process::log).
    pub fn read(&self, view: View) -> Result<TerminalText> {
        read::read(&self.0, view).wait()
    }

    /// Runs a command, if the prompt is provably free, and waits for it.
    ///
    /// If the wait ends first, the command goes on, and its end gives this actor an event.
    ///
    /// # Errors
    ///
    /// `human_typing`, `busy` or `secret_input` if the prompt is not free, `not_running` if the
    /// terminal is closed, and `policy_denied`. Nothing has run then.
    pub fn run(&self, run: impl Into<Run>) -> Result<CommandWaited> {
        command::run(&self.0, run.into()).wait()
    }

    /// Waits for anyone's command, as [`Process::wait`](crate::Process::wait) does for a process. A
    /// pattern is sought only in that command's output.
    ///
    /// # Errors
    ///
    /// `not_found` if the terminal has no such command.
    pub fn wait(&self, command: CommandId, wait: Wait) -> Result<CommandWaited> {
        command::wait(&self.0, Some(command), wait).wait()
    }

    /// The same for the command that runs, or else the last one.
    ///
    /// # Errors
    ///
    /// `not_running` if the terminal has had no command.
    pub fn wait_last(&self, wait: Wait) -> Result<CommandWaited> {
        command::wait(&self.0, None, wait).wait()
    }

    /// Interrupts a command, kills it if that does not do, and returns once it has ended. The shell
    /// and its other jobs live on. If the command has ended already, nothing is touched.
    ///
    /// # Errors
    ///
    /// `not_owner`, `not_found`, `human_typing` while the person is answering it, or `busy` if it
    /// cannot be ended without its shell.
    pub fn cancel(&self, command: CommandId) -> Result<CommandInfo> {
        command::cancel(&self.0, Some(command)).wait()
    }

    /// The same for the command that runs.
    ///
    /// # Errors
    ///
    /// Also `not_running` if none does.
    pub fn cancel_running(&self) -> Result<CommandInfo> {
        command::cancel(&self.0, None).wait()
    }

    /// Types at this actor's running command or, for the owner, at a question of the rc files. What
    /// is left unread is discarded.
    ///
    /// # Errors
    ///
    /// `not_running` if no command runs, `busy` or `not_owner` if someone else's does,
    /// `human_typing` while the person's answer is half typed, and those of [`Process::write`](crate::Process::write).
    pub fn write(&self, input: Input) -> Result<TerminalInfo> {
        control::write(&self.0, input).wait()
    }

    /// Types at this actor's running command, and then waits for that as [`Terminal::wait`] does.
    /// Only what is new since the write is searched and returned, unless `wait` has a `since`.
    ///
    /// # Errors
    ///
    /// Those of both. With a bad pattern nothing is typed.
    pub fn write_and_wait(&self, input: Input, wait: Wait) -> Result<CommandWaited> {
        command::write_and_wait(&self.0, input, wait).wait()
    }

    /// Attaches the person's side. See [`Process::attach`](crate::Process::attach).
    pub fn attach(&self, attach: Attach) -> Result<Viewer> {
        control::attach(&self.0, attach)
    }

    /// Lets agents run commands in the shell that the person has opened in it, such as one over
    /// `ssh`, until that ends. It types one line there, so that shell must be at an empty prompt.
    ///
    /// # Errors
    ///
    /// `not_owner` for any agent, `invalid_argument` at the terminal's own prompt, and `busy` if no
    /// shell answers.
    pub fn share(&self) -> Result<TerminalInfo> {
        control::share(&self.0).wait()
    }

    /// Closes it if it is open, and starts the same shell anew, in its first folder with this
    /// process's environment, and on the policy's backend. The history goes on, and viewers must
    /// attach again.
    ///
    /// # Errors
    ///
    /// As [`Terminal::close`] and [`Workspace::open_terminal`](crate::Workspace::open_terminal).
    pub fn restart(&self) -> Result<TerminalInfo> {
        open::restart(&self.0)
    }

    /// Ends its shell and all that runs in it. Its history stays readable.
    ///
    /// # Errors
    ///
    /// For an agent: `not_owner`, or `busy` or `human_typing` while the person or another agent has
    /// a job or an unfinished line in it.
    pub fn close(&self) -> Result<TerminalInfo> {
        control::close(&self.0).wait()
    }
}
