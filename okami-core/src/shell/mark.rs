//! The marks that the hooks print.

use super::Dialect;

/// An event that a shell's hooks report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    /// A primary prompt is coming. `serial` grows each time, so that a replay can be told.
    Prompt {
        serial: u64,
        status: Option<i32>,
        has_widget: bool,
        marks_commands: bool,
    },
    /// A prompt for the rest of a command. Where it may be delayed, it has its primary prompt's serial.
    Continuation {
        serial: Option<u64>,
    },
    /// A line has been accepted and runs. The serial is as for a continuation.
    Command {
        serial: Option<u64>,
    },
    /// A shell has loaded the hooks, and waits for the keeper.
    Loaded {
        dialect: Dialect,
        /// The variables that name a pager are read-only.
        pager_is_fixed: bool,
    },
    /// The script waits for the keeper, before or after its command.
    Waiting {
        command: u64,
    },
    /// The widget found the line empty and had nothing to run, or found it in use.
    Answer {
        empty: bool,
    },
    /// The widget is about to run the script.
    Accepted,
    Start {
        command: u64,
    },
    /// A shell that has the private files now waits for the keeper.
    End {
        command: u64,
        status: i32,
    },
    /// As `Start`, for a command that starts no program. It must be sent no input, since the shell
    /// may be back at its prompt at any moment.
    BriefStart {
        command: u64,
    },
    /// Such a command has ended, and the shell does not wait. An interrupted one ends in `End`.
    BriefEnd {
        command: u64,
        status: i32,
    },
}

impl Mark {
    /// Reads what follows `133;`, if it ends in `nonce`.
    pub(crate) fn parse(payload: &[u8], nonce: &str) -> Option<Mark> {
        // A terminal can be set to print capitals only.
        let payload = str::from_utf8(payload).ok()?.to_ascii_lowercase();
        let fields = payload.strip_suffix(nonce)?.strip_suffix(";okami=")?;
        Some(match *fields.split(';').collect::<Vec<_>>() {
            ["a", serial, status, has] => Mark::Prompt {
                serial: serial.parse().ok()?,
                status: status.parse().ok(),
                has_widget: has == "w",
                marks_commands: !has.is_empty(),
            },
            ["p"] => Mark::Continuation { serial: None },
            ["p", serial] => Mark::Continuation { serial: serial.parse().ok() },
            ["c"] => Mark::Command { serial: None },
            ["c", serial] => Mark::Command { serial: serial.parse().ok() },
            ["h", shell, ref fixed @ ..] => Mark::Loaded {
                dialect: Dialect::of(shell.as_ref())?,
                pager_is_fixed: !fixed.is_empty(),
            },
            ["w", command] => Mark::Waiting { command: command.parse().ok()? },
            [answer @ ("f" | "n")] => Mark::Answer { empty: answer == "f" },
            ["k"] => Mark::Accepted,
            ["s", command] => Mark::Start { command: command.parse().ok()? },
            ["e", command, status] => {
                Mark::End { command: command.parse().ok()?, status: status.parse().ok()? }
            }
            ["b", command] => Mark::BriefStart { command: command.parse().ok()? },
            ["z", command, status] => {
                Mark::BriefEnd { command: command.parse().ok()?, status: status.parse().ok()? }
            }
            _ => return None,
        })
    }
}
