//! The terminal's state, and what each control function does to it.
//!
//! `state` has the data. Each other file has the functions of one kind, and `dispatch` picks one.

mod charset;
mod cursor;
mod dispatch;
mod erase;
mod osc;
mod params;
mod print;
mod reply;
mod resize;
mod scroll;
mod sgr;
mod state;
mod stranded;
mod switch;
mod tabs;

pub(crate) use charset::Charsets;
pub(crate) use cursor::address;
pub(crate) use dispatch::{control, csi, escape};
pub(crate) use osc::operating_system_command;
pub(crate) use params::Params;
pub(crate) use print::{print, print_ascii, print_lines, print_utf8, takes_lines};
pub(crate) use resize::resize;
pub(crate) use scroll::next_line;
pub(crate) use sgr::{apply_code, set_pen, takes_color};
pub(crate) use state::{Emulator, Page, SavedCursor};
pub(crate) use switch::abandon_alternate;
