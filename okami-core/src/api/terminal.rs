//! The handle on one terminal.

use serde_json::json;

use crate::client::Viewer;
use crate::model::CommandId;
use crate::remote::message::{Item, not_understood};
use crate::remote::{self, Remote, Side};
use crate::session::{Attach, Input};
use crate::workspace::terminal::command::{self, CommandInfo, CommandWaited, Run};
use crate::workspace::terminal::info::TerminalInfo;
use crate::workspace::terminal::read::{self, TerminalText, View};
use crate::workspace::terminal::reference::TerminalRef;
use crate::workspace::terminal::{control, open};
use crate::workspace::wait::Wait;
use crate::{Result, Screen};

/// A named shell that a person and agents share, for one actor. Dropping it leaves the shell be.
///
/// It follows its name: after a restart it is the new shell.
#[derive(Debug, Clone)]
pub struct Terminal {
    side: Side<TerminalRef>,
    name: String,
}

impl Terminal {
    pub(super) fn local(terminal: TerminalRef) -> Terminal {
        Terminal { name: terminal.name.clone(), side: Side::Local(terminal) }
    }

    pub(super) fn remote((item, remote): (Item, Remote)) -> Result<Terminal> {
        let Item::Terminal { name, .. } = item else { return Err(not_understood()) };
        Ok(Terminal { side: Side::Remote(remote), name })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The terminal as it is now.
    pub fn info(&self) -> Result<TerminalInfo> {
        match &self.side {
            Side::Local(terminal) => control::info(terminal).wait(),
            Side::Remote(remote) => remote.ask("info", ()),
        }
    }

    /// One view of it, open or closed.
    ///
    /// # Errors
    ///
    /// As [`Process::log`](crate::Process::log).
    pub fn read(&self, view: View) -> Result<TerminalText> {
        match &self.side {
            Side::Local(terminal) => read::read(terminal, view).wait(),
            Side::Remote(remote) => remote.ask("read", view),
        }
    }

    /// A copy of what its screen shows, in colour and with secrets hidden. `okami-image` draws it.
    ///
    /// It has no history, title or links. After the end, it has the last lines as plain text.
    pub fn screen(&self) -> Result<Screen> {
        let picture = match &self.side {
            Side::Local(terminal) => read::picture(terminal).wait(),
            Side::Remote(remote) => remote.ask("picture", ()),
        };
        picture?.into_screen()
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
        match &self.side {
            Side::Local(terminal) => command::run(terminal, run.into()).wait(),
            Side::Remote(remote) => remote.ask("run", run.into()),
        }
    }

    /// Waits for anyone's command, as [`Process::wait`](crate::Process::wait) does for a process. A
    /// pattern is sought only in that command's output.
    ///
    /// # Errors
    ///
    /// `not_found` if the terminal has no such command.
    pub fn wait(&self, command: CommandId, wait: Wait) -> Result<CommandWaited> {
        match &self.side {
            Side::Local(terminal) => command::wait(terminal, Some(command), wait).wait(),
            Side::Remote(remote) => {
                remote.ask("wait", Remote::both(json!({"command": command}), wait))
            }
        }
    }

    /// The same for the command that runs, or else the last one.
    ///
    /// # Errors
    ///
    /// `not_running` if the terminal has had no command.
    pub fn wait_last(&self, wait: Wait) -> Result<CommandWaited> {
        match &self.side {
            Side::Local(terminal) => command::wait(terminal, None, wait).wait(),
            Side::Remote(remote) => remote.ask("wait", wait),
        }
    }

    /// Interrupts a command, kills it if that does not do, and returns once it has ended. The shell
    /// and its other jobs live on. If the command has ended already, nothing is touched.
    ///
    /// # Errors
    ///
    /// `not_owner`, `not_found`, `human_typing` while the person is answering it, or `busy` if it
    /// cannot be ended without its shell.
    pub fn cancel(&self, command: CommandId) -> Result<CommandInfo> {
        match &self.side {
            Side::Local(terminal) => command::cancel(terminal, Some(command)).wait(),
            Side::Remote(remote) => remote.ask_with("cancel", "command", command),
        }
    }

    /// The same for the command that runs.
    ///
    /// # Errors
    ///
    /// Also `not_running` if none does.
    pub fn cancel_running(&self) -> Result<CommandInfo> {
        match &self.side {
            Side::Local(terminal) => command::cancel(terminal, None).wait(),
            Side::Remote(remote) => remote.ask("cancel", ()),
        }
    }

    /// Types at this actor's running command or, for the owner, at a question of the rc files. What
    /// is left unread is discarded. An [`Input::resize`] alone also works at a free prompt.
    ///
    /// # Errors
    ///
    /// `not_running` if no command runs, `busy` or `not_owner` if someone else's does,
    /// `human_typing` while the person's answer is half typed, and those of [`Process::write`](crate::Process::write).
    pub fn write(&self, input: Input) -> Result<TerminalInfo> {
        match &self.side {
            Side::Local(terminal) => control::write(terminal, input).wait(),
            Side::Remote(remote) => remote.ask("write", json!({"input": input})),
        }
    }

    /// Types at this actor's running command, and then waits for that as [`Terminal::wait`] does.
    /// Only what is new since the write is searched and returned, unless `wait` has a `since`.
    ///
    /// # Errors
    ///
    /// Those of both. With a bad pattern nothing is typed.
    pub fn write_and_wait(&self, input: Input, wait: Wait) -> Result<CommandWaited> {
        match &self.side {
            Side::Local(terminal) => command::write_and_wait(terminal, input, wait).wait(),
            Side::Remote(remote) => remote.ask("write", json!({"input": input, "then": wait})),
        }
    }

    /// Attaches the person's side. See [`Process::attach`](crate::Process::attach).
    pub fn attach(&self, attach: Attach) -> Result<Viewer> {
        match &self.side {
            Side::Local(terminal) => control::attach(terminal, attach),
            Side::Remote(remote) => remote::attach(remote, attach).wait(),
        }
    }

    /// Lets agents run commands in the shell that the person has opened in it, such as one over
    /// `ssh`, until that ends. It types one line there, so that shell must be at an empty prompt.
    ///
    /// # Errors
    ///
    /// `not_owner` for any agent, `invalid_argument` at the terminal's own prompt, and `busy` if no
    /// shell answers.
    pub fn share(&self) -> Result<TerminalInfo> {
        match &self.side {
            Side::Local(terminal) => control::share(terminal).wait(),
            Side::Remote(remote) => remote.ask("share", ()),
        }
    }

    /// Closes it if it is open, and starts the same shell anew, in its first folder with this
    /// process's environment, and on the policy's backend. The history goes on, and viewers must
    /// attach again.
    ///
    /// # Errors
    ///
    /// As [`Terminal::close`] and [`Workspace::open_terminal`](crate::Workspace::open_terminal).
    pub fn restart(&self) -> Result<TerminalInfo> {
        match &self.side {
            Side::Local(terminal) => open::restart(terminal),
            Side::Remote(remote) => remote.ask("restart", ()),
        }
    }

    /// Ends its shell and all that runs in it. Its history stays readable.
    ///
    /// # Errors
    ///
    /// For an agent: `not_owner`, or `busy` or `human_typing` while the person or another agent has
    /// a job or an unfinished line in it.
    pub fn close(&self) -> Result<TerminalInfo> {
        match &self.side {
            Side::Local(terminal) => control::close(terminal).wait(),
            Side::Remote(remote) => remote.ask("close", ()),
        }
    }
}
