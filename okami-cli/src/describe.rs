//! Words and colours for processes and their signals.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
use okami_core::{Actor, KilledBy, Kind, ProcessInfo, State, Workspace};

use crate::short::count;

/// The signals that can be sent, and what each usually does.
pub(crate) const SIGNALS: [(&str, &str); 9] = [
    ("TERM", "ask it to end"),
    ("INT", "interrupt it, as Ctrl-C does"),
    ("HUP", "hang up; many servers reload"),
    ("STOP", "pause it"),
    ("CONT", "let it go on"),
    ("USR1", "whatever the program says"),
    ("USR2", "whatever the program says"),
    ("QUIT", "end it, with a core dump"),
    ("KILL", "end it at once"),
];

/// Whether it, or anything that it started, still runs.
pub(crate) fn is_live(process: &ProcessInfo) -> bool {
    !process.state.has_ended() || process.survivors > 0
}

/// Its name, or else its id.
pub(crate) fn label(process: &ProcessInfo) -> &str {
    process.name.as_deref().unwrap_or(&process.id)
}

/// Such as `web (a1b2c3d4): exited 0, with 1 survivor`.
pub(crate) fn summary(process: &ProcessInfo) -> String {
    let id = &process.id;
    let who = process.name.as_ref().map_or(id.to_string(), |name| format!("{name} ({id})"));
    let details = [
        Some(format!("{who}: {}", process.state)),
        (process.waiting_for_input == Some(true)).then(|| "waiting for input".to_owned()),
        (process.killed_by == Some(KilledBy::MaxRuntime)).then(|| "past its time limit".to_owned()),
        (process.survivors > 0)
            .then(|| format!("with {}", count(process.survivors as u64, "survivor"))),
    ];
    details.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Its command or, for a terminal, the one that runs in it, after its agent's name.
pub(crate) fn command(process: &ProcessInfo) -> Cow<'_, str> {
    match &process.running {
        Some(running) if running.owner == Actor::Human => running.cmd.as_str().into(),
        Some(running) => format!("[{}] {}", running.owner, running.cmd).into(),
        None => process.cmd.as_str().into(),
    }
}

/// The state of a password prompt, and of an approval.
pub(crate) fn needs_you() -> (String, Style) {
    ("needs you".into(), AnsiColor::Magenta.on_default().bold())
}

/// The cell of a table's column `STATE`.
pub(crate) fn state(process: &ProcessInfo) -> (String, Style) {
    let (plain, colour) = (process.state.to_string(), AnsiColor::on_default);
    match &process.state {
        _ if process.needs_person => needs_you(),
        _ if process.survivors > 0 => {
            (format!("{plain}, {} left", process.survivors), colour(AnsiColor::Yellow))
        }
        State::Running if process.kind == Kind::Terminal => {
            ("terminal".into(), colour(AnsiColor::Green))
        }
        State::Running if process.waiting_for_input == Some(true) => {
            ("running (input)".into(), colour(AnsiColor::Cyan))
        }
        State::Running => (plain, colour(AnsiColor::Green)),
        State::Exited(exit) if exit.code == 0 => (plain, Style::new().dimmed()),
        State::Exited(_) => (plain, colour(AnsiColor::Red)),
        _ => (plain, colour(AnsiColor::Yellow)),
    }
}

/// A workspace as the person would name it to `-w`.
pub(crate) fn place(workspace: &Workspace) -> String {
    workspace.address().map_or_else(|| workspace.root().display().to_string(), str::to_owned)
}
