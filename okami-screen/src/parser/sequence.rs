//! Takes one escape sequence through `vte`, and knows when it has ended.
//!
//! `vte` does not tell its state, leaves a malformed sequence with no callback, and buffers an OSC
//! string without bound. So the outline of its state is followed here, and it is given the start
//! and the end of a string but not the contents.

use crate::emulator::{self, Emulator};

const BEL: u8 = 0x07;
pub(super) const ESC: u8 = 0x1b;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;

/// An OSC string that is longer is dropped.
const MAX_LEN: usize = 8 << 10;

const OSC: &[u8] = b"\x1b]";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum ParseState {
    #[default]
    Ground,
    Escape,
    Intermediate,
    Csi,
    Osc,
    /// DCS, SOS, PM or APC, none of which the terminal acts on.
    IgnoredString,
}

#[derive(Default)]
pub(super) struct Sequence {
    vte: vte::Parser,
    state: ParseState,
    /// The sequence from its ESC on, less the control characters within it, up to `MAX_LEN`.
    bytes: Vec<u8>,
}

impl Sequence {
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.state != ParseState::Ground
    }

    pub(super) fn so_far(&self) -> &[u8] {
        &self.bytes
    }

    /// Feeds `bytes`, which start a sequence or go on with one, until it ends. Returns the number
    /// used.
    pub(super) fn advance(&mut self, emulator: &mut Emulator, bytes: &[u8]) -> usize {
        let (mut at, spools) = (0, emulator.scrollback.spools());
        loop {
            at += self.take_string(&bytes[at..], spools);
            let Some(&byte) = bytes.get(at) else { return at };
            at += 1;
            if byte == b'\n' && spools {
                // In a log no sequence outlives its line, so a broken one cannot swallow the rest.
                // The CR before this may have gone into a string.
                self.step(emulator, CAN);
                emulator::next_line(emulator);
            } else {
                self.step(emulator, byte);
            }
            if !self.is_open() {
                return at;
            }
        }
    }

    /// Takes the contents of a string up to what may end it, and returns their length.
    fn take_string(&mut self, bytes: &[u8], spools: bool) -> usize {
        match self.state {
            ParseState::Osc => {
                let len = bytes.iter().position(|&byte| byte < b' ').unwrap_or(bytes.len());
                self.keep(&bytes[..len]);
                len
            }
            ParseState::IgnoredString => {
                let len = memchr::memchr3(ESC, CAN, SUB, bytes).unwrap_or(bytes.len());
                if spools { memchr::memchr(b'\n', &bytes[..len]).unwrap_or(len) } else { len }
            }
            _ => 0,
        }
    }

    fn step(&mut self, emulator: &mut Emulator, byte: u8) {
        self.vte.advance(emulator, &[byte]);
        if self.state == ParseState::Osc && matches!(byte, BEL | ESC) && self.bytes.len() < MAX_LEN
        {
            let terminator = if byte == BEL { "\x07" } else { "\x1b\\" };
            emulator::operating_system_command(emulator, &self.bytes[OSC.len()..], terminator);
        }
        if byte == ESC {
            self.bytes.clear();
        }
        if byte == ESC || byte >= b' ' {
            self.keep(&[byte]);
        }
        use ParseState::*;
        self.state = match (self.state, byte) {
            (_, ESC) => Escape,
            (_, CAN | SUB) | (Osc, BEL) | (Csi, 0x40..=0x7e) => Ground,
            (Escape, b'[') => Csi,
            (Escape, b']') => Osc,
            (Escape, b'P' | b'X' | b'^' | b'_') => IgnoredString,
            (Escape, 0x20..=0x2f) => Intermediate,
            (Escape | Intermediate, 0x30..=0x7e) => Ground,
            (state, _) => state,
        };
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(&bytes[..bytes.len().min(MAX_LEN - self.bytes.len())]);
    }
}
