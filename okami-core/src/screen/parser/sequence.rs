//! Takes one escape sequence through `vte`, and knows when it has ended.
//!
//! `vte` does not tell its state, leaves a malformed sequence with no callback, and buffers an OSC
//! string without bound. So the outline of its state is followed here, and it is given the start
//! and the end of a string but not the contents.

use super::ESC;
use crate::screen::terminal::Terminal;

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;

/// An OSC string that is longer is dropped.
const MAX_LEN: usize = 8 << 10;

const OSC: &[u8] = b"\x1b]";
const MARK: &[u8] = b"\x1b]133;";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Ground,
    Escape,
    /// After the ESC that ends a shell mark if a backslash follows.
    MarkEscape,
    Intermediate,
    Csi,
    Osc,
    /// DCS, SOS, PM or APC, none of which the terminal acts on.
    IgnoredString,
}

#[derive(Default)]
pub(super) struct Sequence {
    vte: vte::Parser,
    state: State,
    /// The sequence from its ESC on, less the control characters within it, up to `MAX_LEN`.
    bytes: Vec<u8>,
}

impl Sequence {
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.state != State::Ground
    }

    pub(super) fn so_far(&self) -> &[u8] {
        if self.state == State::MarkEscape { &[ESC] } else { &self.bytes }
    }

    /// The payload of the shell mark that has just ended.
    pub(super) fn mark(&self) -> &[u8] {
        &self.bytes[MARK.len()..]
    }

    /// Feeds `bytes`, which start a sequence or go on with one, until it ends. Returns the number
    /// used, and whether the sequence was a shell mark.
    pub(super) fn advance(&mut self, terminal: &mut Terminal, bytes: &[u8]) -> (usize, bool) {
        let mut at = 0;
        loop {
            at += self.take_string(&bytes[at..]);
            let Some(&byte) = bytes.get(at) else { return (at, false) };
            at += 1;
            let marked = self.step(terminal, byte);
            if !self.is_open() {
                return (at, marked);
            }
        }
    }

    /// Takes the contents of a string up to what may end it, and returns their length.
    fn take_string(&mut self, bytes: &[u8]) -> usize {
        match self.state {
            State::Osc => {
                let len = bytes.iter().position(|&byte| byte < b' ').unwrap_or(bytes.len());
                self.keep(&bytes[..len]);
                len
            }
            State::IgnoredString => memchr::memchr3(ESC, CAN, SUB, bytes).unwrap_or(bytes.len()),
            _ => 0,
        }
    }

    /// Returns whether `byte` completes a shell mark.
    fn step(&mut self, terminal: &mut Terminal, byte: u8) -> bool {
        self.vte.advance(terminal, &[byte]);
        match (self.state, byte) {
            (State::Osc, BEL | ESC) if self.bytes.len() < MAX_LEN => {
                let terminator = if byte == BEL { "\x07" } else { "\x1b\\" };
                terminal.operating_system_command(&self.bytes[OSC.len()..], terminator);
                if self.bytes.starts_with(MARK) {
                    self.state = if byte == BEL { State::Ground } else { State::MarkEscape };
                    return byte == BEL;
                }
            }
            (State::MarkEscape, b'\\') => {
                self.state = State::Ground;
                return true;
            }
            (State::MarkEscape, _) => {
                self.bytes.truncate(1);
                self.state = State::Escape;
            }
            _ => {}
        }
        if byte == ESC {
            self.bytes.clear();
        }
        if byte == ESC || byte >= b' ' {
            self.keep(&[byte]);
        }
        self.state = match (self.state, byte) {
            (_, ESC) => State::Escape,
            (_, CAN | SUB) | (State::Osc, BEL) | (State::Csi, 0x40..=0x7e) => State::Ground,
            (State::Escape, b'[') => State::Csi,
            (State::Escape, b']') => State::Osc,
            (State::Escape, b'P' | b'X' | b'^' | b'_') => State::IgnoredString,
            (State::Escape, 0x20..=0x2f) => State::Intermediate,
            (State::Escape | State::Intermediate, 0x30..=0x7e) => State::Ground,
            (state, _) => state,
        };
        false
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(&bytes[..bytes.len().min(MAX_LEN - self.bytes.len())]);
    }
}
