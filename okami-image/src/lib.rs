//! Draws a [`Screen`](okami_screen::Screen) as PNG or SVG, at 10 by 20 pixels a cell.
//!
//! ```
//! use okami_screen::Screen;
//!
//! let mut screen = Screen::new(20, 2)?;
//! screen.feed("┌─ \x1b[7m日本\x1b[m ─┐".as_bytes());
//!
//! assert!(okami_image::png(&screen)?.starts_with(b"\x89PNG"));
//! assert!(okami_image::svg(&screen).contains(">日本<"));
//! # Ok::<(), okami_screen::Error>(())
//! ```
//!
//! It draws what it is given. For a screen with secrets hidden, take that of a process or a terminal
//! from `okami-core`.

mod fonts;
mod glyph;
mod layout;
mod lines;
mod raster;
mod shape;
mod symbols;
mod vector;

pub use raster::png;
pub use vector::svg;
