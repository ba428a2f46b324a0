//! The operations of a terminal.

use parking_lot::Mutex;

use super::handle::{Bytes, Either, New, Object};
use super::image::Screenshot;
use super::operation::operations;
use super::screen::new_screen;
use super::session::{Attached, Attaching, Typing};
use crate::Screen;
use crate::model::CommandId;
use crate::pending::{Pending, blocking};
use crate::workspace::terminal::command::{self, CommandInfo, CommandWaited, Run};
use crate::workspace::terminal::info::TerminalInfo;
use crate::workspace::terminal::read::{self, TerminalText, View};
use crate::workspace::terminal::reference::TerminalRef;
use crate::workspace::terminal::{control, open};
use crate::workspace::wait::{Wait, WriteWait};

impl Object for TerminalRef {
    const KIND: &str = "terminal";
}

operations! {
    OPERATIONS on terminal: TerminalRef;

    /// Its name.
    Computes fn name() -> String { Ok(terminal.name.clone()) }

    /// Get the terminal as it is now.
    Reads fn info() -> TerminalInfo { control::info(&terminal) }

    /// Read a terminal. Use screen for what the person sees now, tail for recent output, and buffer
    /// to page through all of it.
    Reads fn read() with(view: View) -> TerminalText { read::read(&terminal, view) }

    /// Get a copy of what its screen shows, in colour and with secrets hidden.
    ///
    /// It has no history, title or links. After the end, it has the last lines as plain text.
    Reads fn screen() -> New<Mutex<Screen>> { read::picture(&terminal).map(new_screen) }

    /// Get an image of its screen, with secrets hidden.
    Reads fn screenshot() with(screenshot: Screenshot) -> Bytes {
        screenshot.of(read::picture(&terminal))
    }

    /// Run a command in a terminal and get its output and exit_code. The person comes first: on
    /// human_typing or busy nothing ran, so retry with wait_for_prompt or open another terminal.
    /// While state is running it has not ended, whatever it printed. Past the timeout it goes on.
    Runs fn run() with(run: Run) without(since) -> CommandWaited {
        command::run(&terminal, run)
    }

    /// Wait until a terminal's command ends, prints a line that matches pattern, or waits for input.
    Reads fn wait(
        /// Its id, such as "c7"; the latest by default.
        command: Option<CommandId>,
    ) with(wait: Wait) -> CommandWaited {
        command::wait(&terminal, command, wait)
    }

    /// Interrupt a command of yours, and return once it has ended. The shell lives on.
    ///
    /// It is killed if the interrupt does not end it.
    Ends fn cancel(
        /// Its id; the running one by default.
        command: Option<CommandId>,
    ) -> CommandInfo {
        command::cancel(&terminal, command)
    }

    /// Type at your own running command: data, Enter and keys, in that order.
    Runs fn write() with(typing: Typing, then: WriteWait) without(eof) -> Either<TerminalInfo, CommandWaited> {
        Pending::begin(|| Ok(match (typing.input()?, then.wait()) {
            (input, None) => control::write(&terminal, input).map(|it| Ok(Either::Written(it))),
            (input, Some(wait)) => {
                command::write_and_wait(&terminal, input, wait).map(|it| Ok(Either::Waited(it)))
            }
        }))
    }

    /// Attach a viewer, the person's side of the terminal.
    Changes fn attach() with(attaching: Attaching) -> New<Attached> {
        attaching.by(|attach| control::attach(&terminal, attach))
    }

    /// As the person, let agents run commands in the shell that is open inside it, such as one
    /// over ssh.
    Runs fn share() -> TerminalInfo { control::share(&terminal) }

    /// Start its shell anew. The history goes on, and viewers must attach again.
    Runs fn restart() -> TerminalInfo { blocking(move || open::restart(&terminal)) }

    /// Close a terminal that you opened, unless the person is using it. Its history stays readable.
    Ends fn close() -> TerminalInfo { control::close(&terminal) }
}
