//! Splits a byte stream into text and control functions.
//!
//! Text, and a simple control sequence that is whole in the chunk, go straight to the terminal.
//! Every other sequence goes through `vte`.

mod common;
mod frame;
mod sequence;
mod utf8;

use frame::Frame;
use sequence::{ESC, Sequence};
use utf8::Utf8;

use super::emulator::{self, Emulator, Params};
use super::scan;

#[derive(Default)]
pub(super) struct Parser {
    sequence: Sequence,
    utf8: Utf8,
    params: Params,
    frame: Frame,
    line_ends: Vec<u16>,
}

impl Parser {
    pub(super) fn advance(&mut self, emulator: &mut Emulator, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let used = if emulator.in_frame {
                let Some(len) = self.frame.rest(bytes) else { return };
                self.end_frame(emulator, &bytes[..len]);
                len
            } else {
                self.run(emulator, bytes)
            };
            bytes = &bytes[used..];
        }
    }

    pub(super) fn open_frame(&self, emulator: &Emulator) -> Option<u64> {
        emulator.in_frame.then_some(self.frame.ended)
    }

    /// Carries out what is held of the open frame, and then `rest`.
    pub(super) fn end_frame(&mut self, emulator: &mut Emulator, rest: &[u8]) {
        self.frame.ended += u64::from(std::mem::take(&mut emulator.in_frame));
        for mut bytes in [&std::mem::take(&mut self.frame.held), rest] {
            while !bytes.is_empty() {
                bytes = &bytes[self.run(emulator, bytes)..];
                emulator.in_frame = false;
            }
        }
    }

    /// The start of a frame, a sequence or a character whose end has not yet come.
    pub(super) fn unfinished(&self, emulator: &Emulator) -> Vec<u8> {
        if emulator.in_frame {
            [frame::START, &self.frame.held].concat()
        } else if self.sequence.is_open() {
            self.sequence.so_far().into()
        } else {
            self.utf8.so_far().into()
        }
    }

    /// Carries out `bytes` up to their end or the start of a frame, and returns how many that is.
    fn run(&mut self, emulator: &mut Emulator, bytes: &[u8]) -> usize {
        let mut at = self.utf8.resume(emulator, bytes);
        while at < bytes.len() && !emulator.in_frame {
            if !self.sequence.is_open() {
                at = self.ground(emulator, bytes, at);
            }
            if !emulator.in_frame {
                at += self.sequence.advance(emulator, &bytes[at..]);
            }
        }
        at
    }

    /// Goes on from `at` to the end, a frame or an ESC that needs `vte`, and returns where that is.
    #[inline(never)]
    fn ground(&mut self, emulator: &mut Emulator, bytes: &[u8], at: usize) -> usize {
        let mut rest = &bytes[at..];
        while let Some(&byte) = rest.first() {
            let used = if byte == ESC {
                if let [_, b'[', b'0'..=b'9', ..] = rest
                    && let Some(len) = common::control_sequence(emulator, &rest[2..])
                {
                    2 + len
                } else if let [_, b'[', action @ (b'K' | b'm'), ..] = *rest {
                    emulator::csi(emulator, b"", &Params::NONE, action);
                    3
                } else {
                    let Some(len) = self.simple_sequence(emulator, rest) else { break };
                    if emulator.in_frame {
                        return bytes.len() - rest.len() + len;
                    }
                    len
                }
            } else if let 0x20..=0x7e = byte {
                let len = scan::ascii_len(rest);
                // Mixed text is taken whole, since it may then replace its row and not edit it.
                if rest.get(len).is_some_and(|&next| next >= 0x80) && len < emulator.cols {
                    self.utf8.print(emulator, bytes, bytes.len() - rest.len())
                } else {
                    emulator::print_ascii(emulator, rest, len);
                    len
                }
            } else if let Some(after) = rest.strip_prefix(b"\r\n") {
                2 + self.new_line(emulator, after)
            } else if byte < 0x80 {
                emulator::control(emulator, byte);
                1
            } else {
                self.utf8.print(emulator, bytes, bytes.len() - rest.len())
            };
            rest = &rest[used..];
        }
        bytes.len() - rest.len()
    }

    /// Carries out CR LF, and prints any plain lines that `after` starts with. Returns their length.
    #[inline(never)]
    fn new_line(&mut self, emulator: &mut Emulator, after: &[u8]) -> usize {
        emulator::next_line(emulator);
        if !(matches!(after, [0x20..=0x7e, ..]) && emulator::takes_lines(emulator)) {
            return 0;
        }
        scan::line_ends(after, &mut self.line_ends);
        emulator::print_lines(emulator, after, &self.line_ends)
    }

    /// Carries out `CSI params action`, `CSI ? params action` or a common escape, and returns its length.
    #[inline(never)]
    fn simple_sequence(&mut self, emulator: &mut Emulator, bytes: &[u8]) -> Option<usize> {
        let first = match *bytes {
            [_, b'[', first, ..] => first,
            // It is half of how terminfo turns attributes off.
            [_, b'(', set @ 0x30..=0x7e, ..] => {
                emulator::escape(emulator, b"(", set);
                return Some(3);
            }
            [_, action @ (b'7' | b'8' | b'D' | b'E' | b'M'), ..] => {
                emulator::escape(emulator, b"", action);
                return Some(2);
            }
            _ => return None,
        };
        let private = usize::from(first == b'?');
        let end = self.params.parse(bytes, 2 + private)?;
        let action @ 0x40..=0x7e = bytes[end] else { return None };
        emulator::csi(emulator, &b"?"[..private], &self.params, action);
        Some(end + 1)
    }
}
