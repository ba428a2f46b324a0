//! The control sequences that are most of what programs send: those with one or two small numbers,
//! and those that set colours.
//!
//! How many digits a number has is hard to predict, so no branch depends on that.

use crate::emulator::{self, Emulator, Params};
use crate::style::{Color, Style};

/// Room for the longest colour, `38;2;255;255;255`, and for reading eight bytes at a time.
type Window = [u8; 24];

/// Carries out the sequence whose parameters `bytes` start with, and returns the bytes used.
/// Gives `None`, with nothing done, for any other sequence.
#[inline(always)]
pub(super) fn control_sequence(emulator: &mut Emulator, bytes: &[u8]) -> Option<usize> {
    let window = bytes.first_chunk()?;
    if starts_color(window) {
        return colors(emulator, bytes);
    }
    let [(first, first_end), (second, second_end)] = two_numbers(window, 0);
    let is_pair = window[first_end] == b';';
    let end = if is_pair { second_end } else { first_end };
    match window[end] {
        b'H' if is_pair => emulator::address(emulator, first, second),
        b'm' if !is_pair => emulator::set_pen(emulator, emulator::apply_code(emulator.pen, first)),
        b'm' if !emulator::takes_color(first) => {
            let pen = emulator::apply_code(emulator.pen, first);
            emulator::set_pen(emulator, emulator::apply_code(pen, second));
        }
        action @ 0x40..=0x7e => {
            other(emulator, &[first, second][..1 + usize::from(is_pair)], action)
        }
        _ => return None,
    }
    Some(end + 1)
}

#[inline(never)]
fn other(emulator: &mut Emulator, values: &[u16], action: u8) {
    emulator::csi(emulator, b"", &Params::from(values), action);
}

/// Whether it looks like `38;5;`.
#[inline(always)]
fn starts_color(window: &Window) -> bool {
    const MASK: u64 = u64::from_le_bytes([0, 0xff, 0xff, 0, 0xff, 0, 0, 0]);
    word(window, 0) & MASK == u64::from_le_bytes(*b"\08;\0;\0\0\0")
}

/// An SGR of one colour or two.
#[inline(always)]
fn colors(emulator: &mut Emulator, bytes: &[u8]) -> Option<usize> {
    let (mut pen, mut end) = color(emulator.pen, bytes.first_chunk()?)?;
    if bytes[end] == b';' {
        let window = bytes[end + 1..].first_chunk().filter(|window| starts_color(window))?;
        let (both, len) = color(pen, window)?;
        (pen, end) = (both, end + 1 + len);
    }
    (bytes[end] == b'm').then(|| {
        emulator::set_pen(emulator, pen);
        end + 1
    })
}

/// `pen` with the colour that `window` starts with, and where that ends.
#[inline(always)]
fn color(mut pen: Style, window: &Window) -> Option<(Style, usize)> {
    let (color, end) = if window[3] == b'5' {
        let [(index, end), _] = two_numbers(window, 5);
        (Color::Indexed(index.try_into().ok()?), end)
    } else {
        let [(red, red_end), (green, green_end)] = two_numbers(window, 5);
        let [(blue, end), _] = two_numbers(window, green_end + 1);
        if (window[3], window[red_end], window[green_end]) != (b'2', b';', b';')
            || red | green | blue > 255
        {
            return None;
        }
        (Color::Rgb(red as u8, green as u8, blue as u8), end)
    };
    match window[0] {
        b'3' => pen.set_foreground(color),
        b'4' => pen.set_background(color),
        _ => return None,
    }
    Some((pen, end))
}

/// The number at `start` and the one a byte after it, each with its end. Each has up to three digits.
#[inline(always)]
fn two_numbers(window: &Window, start: usize) -> [(u16, usize); 2] {
    const ONES: u64 = u64::MAX / 0xff;
    let values = word(window, start) ^ (ONES * 0x30);
    // The top bit of each byte that is above 9, as far as the first that is not ASCII.
    let others = (values.wrapping_add(ONES * 0x76) | values) & (ONES * 0x80);
    let number = |values: u64, others: u64| {
        let bits = (others as u32 | 1 << 31).trailing_zeros() & 24;
        // Moved to the top of four bytes, the digits are summed in pairs.
        let pairs = ((values << (32 - bits)) as u32).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff;
        ((pairs.wrapping_mul(100 << 16 | 1) >> 16) as u16, bits as usize)
    };
    let (first, first_bits) = number(values, others);
    let (second, second_bits) = number(values >> (first_bits + 8), others >> (first_bits + 8));
    let first_end = start + first_bits / 8;
    [(first, first_end), (second, first_end + 1 + second_bits / 8)]
}

#[inline(always)]
fn word(window: &Window, start: usize) -> u64 {
    u64::from_le_bytes(*window[start..].first_chunk().expect("a colour leaves room"))
}
