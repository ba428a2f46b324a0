//! A child's bytes as numbered lines of plain text. Values in, values out.
//!
//! A line is *live* while the program can still change it: on a pipe until its newline, on a
//! terminal until it leaves the screen. Then it is *final* and handed on, once, in order. A
//! [`Decoder`] turns the bytes into text, and a [`Transcript`] redacts and numbers that.

mod decoder;
mod escape_filter;
mod filter;
mod fired;
mod grid;
mod highlights;
mod live;
mod numbered;
mod picture;
mod redraws;
mod search;
mod seen;
mod split;
#[cfg(test)]
mod tests;
mod watch;

pub(crate) use decoder::{Decoder, LiveText};
pub(crate) use escape_filter::{EscapeFilter, Piece};
pub(crate) use live::{Bookmark, Live, Tail};
pub(crate) use numbered::{Entry, Transcript};
pub(crate) use picture::Picture;
pub(crate) use redraws::Redraws;
pub(crate) use search::{Found, QUIET, Search, compile};
pub(crate) use seen::Seen;
pub(crate) use split::pieces;
pub(crate) use watch::Watches;
