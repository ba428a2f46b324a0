//! The pixels of one cell's text.

use std::io::Cursor;

use ab_glyph::{Font, FontArc, GlyphId, GlyphImageFormat, OutlineCurve, OutlinedGlyph};
use ab_glyph::{PxScaleFactor, point};
use png::{ColorType, Decoder, Transformations};

use crate::fonts::Fonts;
use crate::layout::{Rgb, Tile};
use crate::shape::{BASELINE, FONT_SIZE, HEIGHT, Shape, WIDTH};

/// How far to the right an italic leans, for each pixel up.
const SLANT: f32 = 0.2;
/// How far a glyph may reach into the cells beside it.
const OVERHANG: i32 = 2;

/// From the top left of its cell.
pub(crate) struct Pixel {
    pub x: i32,
    pub y: i32,
    pub opacity: f32,
    /// That of an emoji. Otherwise it is the text's.
    pub color: Option<Rgb>,
}

/// The characters of a cell that are drawn. Of emoji that are joined into one, that is the first.
pub(crate) fn characters(text: &str) -> impl Iterator<Item = char> {
    let is_drawn = |c: &char| !matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}');
    text.chars().take_while(|&c| c != '\u{200d}').filter(|c| !c.is_whitespace()).filter(is_drawn)
}

/// A character that the built-in fonts have, for a common one that they lack.
pub(crate) fn look_alike(c: char) -> Option<char> {
    match c {
        '✓' => Some('✔'),
        '✕' | '✗' | '✘' => Some('✖'),
        '⏵' => Some('▶'),
        '⏹' => Some('■'),
        '⏺' => Some('●'),
        _ => None,
    }
}

pub(crate) fn of_shapes(shapes: &[Shape], width: i32) -> Vec<Pixel> {
    let all = (0..HEIGHT).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| {
        let opacity = shapes.iter().map(|shape| shape.coverage(x, y)).fold(0.0, f32::max);
        Pixel { x, y, opacity, color: None }
    });
    all.filter(|pixel| pixel.opacity > 0.0).collect()
}

pub(crate) fn of_text(tile: &Tile, fonts: &Fonts) -> Vec<Pixel> {
    let find = |c| fonts.get(c).map(|font| (font, font.glyph_id(c)));
    let mut characters = characters(&tile.text);
    let Some(base) = characters.next() else { return Vec::new() };
    let Some((font, id)) = find(base).or_else(|| find(look_alike(base)?)) else {
        return of_shapes(&code_point(base, tile.width), tile.width);
    };
    if let Some(pixels) = picture(font, id, tile.width) {
        return pixels;
    }
    let mut pixels = outline(font, id, tile, false);
    // A skin tone or the other half of a flag would be drawn over the first.
    for (font, id) in characters.filter(|&c| c < '\u{1f000}').filter_map(find) {
        pixels.extend(outline(font, id, tile, true));
    }
    if tile.bold {
        let again = pixels.iter().map(|it| Pixel { x: it.x + 1, opacity: it.opacity * 0.7, ..*it });
        pixels.extend(Vec::from_iter(again));
    }
    pixels.retain(|pixel| (-OVERHANG..tile.width + OVERHANG).contains(&pixel.x));
    pixels
}

/// What stands for a character that no font has: its code point in small hex digits.
fn code_point(c: char, width: i32) -> Vec<Shape> {
    /// Each digit's five rows of three pixels, one row to an octal place.
    const DIGITS: [u16; 16] = [
        0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717,
        0o25755, 0o65656, 0o34443, 0o65556, 0o74747, 0o74744,
    ];
    let count = if c > '\u{ffff}' { 6 } else { 4 };
    let across = if width > WIDTH { count / 2 } else { 2 };
    let (left, top) = ((width + 1 - across * 4) / 2, (HEIGHT + 1 - count / across * 6) / 2);
    let pixels = (0..count).flat_map(|place| {
        let digit = DIGITS[c as usize >> (4 * (count - 1 - place)) & 15];
        (0..15).filter(move |bit| digit >> (14 - bit) & 1 != 0).map(move |bit| {
            let (x, y) = (left + place % across * 4 + bit % 3, top + place / across * 6 + bit / 3);
            Shape::Rect([x, y, x + 1, y + 1])
        })
    });
    pixels.collect()
}

/// In the middle of the tile, and smaller if it would not fit.
fn outline(font: &FontArc, id: GlyphId, tile: &Tile, is_mark: bool) -> Vec<Pixel> {
    let (Some(mut outline), Some(em)) = (font.outline(id), font.units_per_em()) else {
        return Vec::new();
    };
    let (width, bounds) = (tile.width as f32, outline.bounds);
    let scale = (FONT_SIZE / em).min((width + 1.0) / bounds.width());
    // A font from anywhere can claim any size.
    if !(scale > 0.0 && bounds.height().abs() * scale < 4.0 * FONT_SIZE) {
        return Vec::new();
    }
    let advance = font.h_advance_unscaled(id);
    let is_by_ink = is_mark || advance * scale > width + 1.0;
    let middle = if is_by_ink { (bounds.min.x + bounds.max.x) / 2.0 } else { advance / 2.0 };
    if tile.italic {
        let lean = |at: &mut ab_glyph::Point| at.x += (at.y - em / 4.0) * SLANT;
        for curve in &mut outline.curves {
            match curve {
                OutlineCurve::Line(a, b) => [a, b].into_iter().for_each(lean),
                OutlineCurve::Quad(a, b, c) => [a, b, c].into_iter().for_each(lean),
                OutlineCurve::Cubic(a, b, c, d) => [a, b, c, d].into_iter().for_each(lean),
            }
        }
        outline.bounds.min.x -= em;
        outline.bounds.max.x += em;
    }
    let glyph =
        id.with_scale_and_position(1.0, point(width / 2.0 - middle * scale, BASELINE as f32));
    let glyph =
        OutlinedGlyph::new(glyph, outline, PxScaleFactor { horizontal: scale, vertical: scale });
    let (corner, mut pixels) = (glyph.px_bounds().min, Vec::new());
    glyph.draw(|x, y, coverage| {
        let (x, y) = (corner.x as i32 + x as i32, corner.y as i32 + y as i32);
        // Thin strokes would look faint if light were mixed in proportion.
        let opacity = coverage.clamp(0.0, 1.0).powf(0.8);
        pixels.extend((coverage > 0.01).then_some(Pixel { x, y, opacity, color: None }));
    });
    pixels
}

/// An emoji that its font has as a picture, shrunk to fit.
fn picture(font: &FontArc, id: GlyphId, width: i32) -> Option<Vec<Pixel>> {
    let image = font.glyph_raster_image2(id, 64)?;
    let GlyphImageFormat::Png = image.format else { return None };
    let mut decoder = Decoder::new(Cursor::new(image.data));
    decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
    let mut reader = decoder.read_info().ok()?;
    let mut data = vec![0; reader.output_buffer_size().filter(|&size| size < 1 << 24)?];
    let info = reader.next_frame(&mut data).ok().filter(|it| it.color_type == ColorType::Rgba)?;
    let (side, across, down) = (width.min(HEIGHT), info.width as i32, info.height as i32);
    let longest = across.max(down);
    // For each pixel: the levels, each weighted by opacity; the opacity; and how many make it up.
    let mut sums = vec![[0.0f32; 5]; (side * side) as usize];
    for (index, rgba) in (0..across * down).zip(data.as_chunks::<4>().0) {
        let (x, y) =
            (index % across + (longest - across) / 2, index / across + (longest - down) / 2);
        let [red, green, blue, alpha] = rgba.map(f32::from);
        let sum = &mut sums[(y * side / longest * side + x * side / longest) as usize];
        let parts = [red * alpha, green * alpha, blue * alpha, alpha, 255.0];
        sum.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
    }
    let pixels = (0..).zip(sums).filter(|(_, sum)| sum[3] > 0.0).map(|(index, sum)| Pixel {
        x: index % side + (width - side) / 2,
        y: index / side + (HEIGHT - side) / 2,
        opacity: sum[3] / sum[4],
        color: Some([0, 1, 2].map(|at| (sum[at] / sum[3]) as u8)),
    });
    Some(pixels.collect())
}
