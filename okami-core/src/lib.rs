//! Terminal and process supervision that an agent framework can embed.

mod error;
mod screen;

pub use error::{Error, ErrorCode, Result};
pub use screen::{
    BufferPage, Cell, Color, Cursor, CursorStyle, Modes, MouseEncoding, MouseTracking, Screen,
    Style, Underline,
};
