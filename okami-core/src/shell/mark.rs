//! The marks that the hooks print.

/// What a shell says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    /// A primary prompt is coming. `serial` grows each time, so that a replay can be told.
    Prompt {
        serial: u64,
        status: Option<i32>,
        has_widget: bool,
        marks_commands: bool,
    },
    /// A prompt for the rest of a command.
    Continuation,
    /// A line has been accepted and runs.
    Command,
    /// The widget found the line empty and had nothing to run, or found it in use.
    Answer {
        empty: bool,
    },
    /// The widget is about to run the script.
    Accepted,
    Start {
        command: u64,
    },
    End {
        command: u64,
        status: i32,
    },
}

impl Mark {
    /// Reads what follows `133;`, if it ends in `nonce`.
    pub(crate) fn parse(payload: &[u8], nonce: &str) -> Option<Mark> {
        let fields = str::from_utf8(payload).ok()?.strip_suffix(nonce)?.strip_suffix(";okami=")?;
        Some(match *fields.split(';').collect::<Vec<_>>() {
            ["A", serial, status, has] => Mark::Prompt {
                serial: serial.parse().ok()?,
                status: status.parse().ok(),
                has_widget: has == "w",
                marks_commands: !has.is_empty(),
            },
            ["P"] => Mark::Continuation,
            ["C"] => Mark::Command,
            [answer @ ("F" | "N")] => Mark::Answer { empty: answer == "F" },
            ["K"] => Mark::Accepted,
            ["S", command] => Mark::Start { command: command.parse().ok()? },
            ["E", command, status] => {
                Mark::End { command: command.parse().ok()?, status: status.parse().ok()? }
            }
            _ => return None,
        })
    }
}
