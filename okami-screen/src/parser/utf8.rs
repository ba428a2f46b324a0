//! Checks text that is not ASCII, and joins a character that two chunks share.
//!
//! `vte` is not given text, as it can drop the character after one that is split.

use crate::emulator::{self, Emulator};

/// How far ahead to validate. A feed that stops at a mark wastes no more than this.
const WINDOW: usize = 2048;

#[derive(Default)]
pub(super) struct Utf8 {
    /// The start of a character that the last chunk ended in.
    partial: Vec<u8>,
    /// The offset in this chunk up to which it is known to be valid.
    valid_until: usize,
}

impl Utf8 {
    pub(super) fn so_far(&self) -> &[u8] {
        &self.partial
    }

    /// Begins a chunk, and returns how many of its bytes belong to the last one's character.
    pub(super) fn resume(&mut self, emulator: &mut Emulator, bytes: &[u8]) -> usize {
        self.valid_until = 0;
        let mut used = 0;
        while !self.partial.is_empty() && used < bytes.len() {
            self.partial.push(bytes[used]);
            used += 1;
            match str::from_utf8(&self.partial) {
                Ok(text) => text.chars().for_each(|c| emulator::print(emulator, c)),
                Err(error) if error.error_len().is_none() => continue,
                Err(_) => {
                    emulator::print(emulator, char::REPLACEMENT_CHARACTER);
                    used -= 1;
                }
            }
            self.partial.clear();
        }
        used
    }

    /// Prints from `bytes[at]`, which is no control of ASCII, and returns the bytes used: at least one.
    #[inline]
    pub(super) fn print(&mut self, emulator: &mut Emulator, bytes: &[u8], at: usize) -> usize {
        if at >= self.valid_until {
            let window = &bytes[at..bytes.len().min(at + WINDOW)];
            self.valid_until = at
                + match simdutf8::compat::from_utf8(window) {
                    Ok(text) => text.len(),
                    Err(error) if error.valid_up_to() > 0 => error.valid_up_to(),
                    Err(error) => return self.reject(emulator, window, error.error_len()),
                };
        }
        emulator::print_utf8(emulator, &bytes[at..self.valid_until])
    }

    /// Deals with `bytes` that start with `invalid` bad ones, or else with part of a character.
    #[cold]
    fn reject(&mut self, emulator: &mut Emulator, bytes: &[u8], invalid: Option<usize>) -> usize {
        match invalid {
            None => self.partial.extend_from_slice(bytes),
            Some(_) if bytes[0] < 0xa0 => emulator::control(emulator, bytes[0]),
            Some(_) => emulator::print(emulator, char::REPLACEMENT_CHARACTER),
        }
        invalid.unwrap_or(bytes.len())
    }
}
