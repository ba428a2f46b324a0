//! Terminal and process supervision that an agent framework can embed.

mod error;

pub use error::{Error, ErrorCode, Result};
