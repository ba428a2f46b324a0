//! Every operation, by name and in JSON, for a binding to another language.
//!
//! Each is defined once, with its parameters, result, docs and effect. The JSON tools, the Python
//! package and the C library all derive from that. A Rust host needs none of it.
//!
//! ```
//! use okami_core::operations::{Arguments, Handle, Reply, find};
//! use serde_json::json;
//!
//! let call = |on: &Handle, name: &str, arguments| {
//!     find(on, name)?.begin(on, Arguments::new(arguments)).wait()
//! };
//! let Reply::Handle(screen) = call(&Handle::library(), "screen", json!({"cols": 80}))? else {
//!     unreachable!()
//! };
//! assert!(matches!(call(&screen, "cols", json!({}))?, Reply::Json(text) if text == "80"));
//! # Ok::<(), okami_core::Error>(())
//! ```

mod arguments;
mod catalog;
mod exec;
mod forward;
mod graph;
mod handle;
mod image;
mod operation;
mod parameter;
mod process;
mod screen;
pub(crate) mod served;
mod session;
mod stream;
mod terminal;
pub(crate) mod tool_format;
pub(crate) mod toolbox;
pub(crate) mod tools;
mod wording;
mod workspace;

pub use crate::panic::catching;
pub use arguments::Arguments;
pub use catalog::{all, describe, find};
pub(crate) use forward::remote_handle;
pub use handle::{Handle, Reply};
pub use image::set_renderer;
pub use operation::{Effect, Operation};
pub use parameter::{Parameter, Type};
