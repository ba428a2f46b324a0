//! Splits a byte stream into text and control functions.
//!
//! Text, and a simple control sequence that is whole in the chunk, go straight to the terminal.
//! Every other sequence goes through `vte`.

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
    fn ground(&mut self, emulator: &mut Emulator, bytes: &[u8], at: usize) -> usize {
        let mut rest = &bytes[at..];
        while let Some(&byte) = rest.first() {
            if let 0x20..=0x7e = byte {
                let len = scan::ascii_len(rest);
                emulator::print_ascii(emulator, rest, len);
                rest = &rest[len..];
            } else if byte == ESC {
                let Some(len) = self.simple_sequence(emulator, rest) else { break };
                rest = &rest[len..];
                if emulator.in_frame {
                    break;
                }
            } else if let Some(after) = rest.strip_prefix(b"\r\n") {
                emulator::next_line(emulator);
                rest = after;
            } else if byte < 0x80 {
                emulator::control(emulator, byte);
                rest = &rest[1..];
            } else {
                rest = &rest[self.utf8.print(emulator, bytes, bytes.len() - rest.len())..];
            }
        }
        bytes.len() - rest.len()
    }

    /// Carries out `CSI params action`, `CSI ? params action` or `ESC ( set`, and returns its length.
    #[inline(always)]
    fn simple_sequence(&mut self, emulator: &mut Emulator, bytes: &[u8]) -> Option<usize> {
        let first = match *bytes {
            [_, b'[', first, ..] => first,
            // It is half of how terminfo turns attributes off.
            [_, b'(', set @ 0x30..=0x7e, ..] => {
                emulator::escape(emulator, b"(", set);
                return Some(3);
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
