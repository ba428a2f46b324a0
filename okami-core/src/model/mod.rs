//! The plain values that every layer shares.

mod actor;
mod approval;
mod command;
mod event;
mod id;
mod json;
mod output_stream;
mod signal;
mod state;
mod status;

pub use actor::Actor;
pub(crate) use actor::check_name;
pub use approval::{Approval, Decision};
pub(crate) use command::Command;
pub use command::{CommandId, CommandState, InputState};
pub use event::{Event, EventCursor, EventKind};
pub use id::ProcessId;
pub(crate) use id::random_token;
pub(crate) use json::{Base64, DateTime, Seconds, from_name, from_optional_name};
pub use output_stream::OutputStream;
pub use signal::Signal;
pub use state::{Exit, KilledBy, Kind, Phase, State};
pub(crate) use status::Status;
