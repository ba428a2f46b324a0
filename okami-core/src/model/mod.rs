//! The plain values that every layer shares.

mod actor;
mod approval;
mod command;
mod event;
mod highlight;
mod history;
mod id;
mod json;
mod outcome;
mod output_stream;
mod signal;
mod state;
mod status;

pub use actor::Actor;
pub(crate) use actor::check_name;
pub use approval::{Approval, Decision};
pub(crate) use command::Command;
pub use command::{CommandId, CommandState, InputState, RunningCommand};
pub use event::{Event, EventCursor, EventKind};
pub use highlight::Highlight;
pub(crate) use history::abridge;
pub use history::{EntryKind, HistoryEntry};
pub use id::ProcessId;
pub(crate) use id::random_token;
pub(crate) use json::{Base64, DateTime, OptionalSeconds, Seconds, from_name, from_optional_name};
pub use outcome::Outcome;
pub use output_stream::OutputStream;
pub use signal::Signal;
pub use state::{Exit, KilledBy, Kind, Phase, State};
pub(crate) use status::Status;
