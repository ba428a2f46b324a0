//! Where text is kept: the rows of a screen, and those that have left it.
//!
//! Most rows are printed from left to right and then scroll away. Such a row stays in the packed
//! form that history uses, so that both printing and scrolling are plain copies. Only a row that
//! is edited, or has a grapheme cluster or a link, is spread out into columns.

mod bytes;
mod columns;
mod extras;
mod grid;
mod history;
mod packed;
mod reflow;
mod row;
mod scrollback;
mod slots;

pub(super) use grid::{Grid, Position};
pub(super) use packed::{Packed, Text};
pub(super) use reflow::reflow;
pub(super) use row::Row;
pub(super) use scrollback::Scrollback;
