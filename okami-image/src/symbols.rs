//! The characters that must fill their cells exactly, which no font can promise.

use crate::lines;
use crate::shape::{HEIGHT, Shape, WIDTH};

/// For each character from U+2596, a bit for each quarter: upper left and right, then the lower.
const QUARTERS: [u8; 10] = [4, 8, 1, 13, 9, 7, 11, 2, 6, 14];
/// The column and the row of each dot of braille, from the lowest bit.
const DOTS: [(i32, i32); 8] = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)];

/// The shapes of a line, a block, braille or a Powerline arrow. Any other text needs a font.
pub(crate) fn shapes(text: &str) -> Option<Vec<Shape>> {
    let c: char = text.parse().ok()?;
    let after = |first: char| c as i32 - first as i32;
    let eighths = |count: i32, whole: i32| (count * whole + 4) / 8;
    let (width, height) = (WIDTH as f32, HEIGHT as f32);
    let shape = match c {
        '▀' => Shape::Rect([0, 0, WIDTH, HEIGHT / 2]),
        '▁'..='█' => Shape::Rect([0, HEIGHT - eighths(after('▀'), HEIGHT), WIDTH, HEIGHT]),
        '▉'..='▏' => Shape::Rect([0, 0, eighths(8 - after('█'), WIDTH), HEIGHT]),
        '▐' => Shape::Rect([WIDTH / 2, 0, WIDTH, HEIGHT]),
        '░'..='▓' => Shape::Shade(after('▐') as f32 / 4.0),
        '▔' => Shape::Rect([0, 0, WIDTH, eighths(1, HEIGHT)]),
        '▕' => Shape::Rect([WIDTH - eighths(1, WIDTH), 0, WIDTH, HEIGHT]),
        '▖'..='▟' => {
            let quarters = bits(QUARTERS[after('▖') as usize]).map(|bit| {
                let (x, y) = (bit as i32 % 2 * WIDTH / 2, bit as i32 / 2 * HEIGHT / 2);
                Shape::Rect([x, y, x + WIDTH / 2, y + HEIGHT / 2])
            });
            return Some(quarters.collect());
        }
        '\u{2800}'..='\u{28ff}' => {
            let dots = bits(after('\u{2800}') as u8).map(|bit| {
                let (x, y) = (1 + DOTS[bit].0 * WIDTH / 2, 1 + DOTS[bit].1 * HEIGHT / 4);
                Shape::Rect([x, y, x + 3, y + 3])
            });
            return Some(dots.collect());
        }
        '\u{e0b0}' => Shape::Triangle([(0.0, 0.0), (width, height / 2.0), (0.0, height)]),
        '\u{e0b2}' => Shape::Triangle([(width, 0.0), (width, height), (0.0, height / 2.0)]),
        _ => return lines::shapes(c),
    };
    Some(vec![shape])
}

fn bits(byte: u8) -> impl Iterator<Item = usize> {
    (0..8).filter(move |bit| byte >> bit & 1 != 0)
}
