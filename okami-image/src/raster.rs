//! A screen as PNG.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;

use okami_screen::{Error, Result, Screen};
use png::{BitDepth, ColorType, Compression, Encoder, EncodingError, Filter};

use crate::fonts::Fonts;
use crate::glyph::{self, Pixel};
use crate::layout::{self, Rgb, Tile, blend};
use crate::shape::{HEIGHT, WIDTH};
use crate::symbols;

/// Models take no image with a longer side.
const MOST_PIXELS: i32 = 8000;

/// The screen as a PNG file.
///
/// It needs no installed font for Latin, Greek, Cyrillic, lines, blocks, braille or the older emoji.
/// For the rest it reads the system's fonts, and draws a character's code point where none has it.
///
/// # Errors
///
/// `limit_exceeded` for more than 800 columns or 400 rows.
pub fn png(screen: &Screen) -> Result<Vec<u8>> {
    let (cols, rows) = (screen.cols(), screen.rows());
    let (width, height) = (i32::from(cols) * WIDTH, i32::from(rows) * HEIGHT);
    if width.max(height) > MOST_PIXELS {
        let (most_cols, most_rows) = (MOST_PIXELS / WIDTH, MOST_PIXELS / HEIGHT);
        return Err(Error::limit(format!(
            "a screen of {cols} by {rows} is too large for a PNG, whose limit is {most_cols} by {most_rows}; use SVG"
        )));
    }
    let mut file = Vec::new();
    encode(screen, Encoder::new(&mut file, width as u32, height as u32))
        .map_err(|error| Error::io("write the image", error))?;
    Ok(file)
}

fn encode(screen: &Screen, mut encoder: Encoder<&mut Vec<u8>>) -> Result<(), EncodingError> {
    encoder.set_color(ColorType::Rgb);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_compression(Compression::Balanced);
    // The same glyphs come again and again, which a filter would only disguise.
    encoder.set_filter(Filter::NoFilter);
    let (fonts, mut glyphs) = (Fonts::find(characters(screen)), HashMap::new());
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer()?;
    for row in 0..screen.rows() {
        let tiles = layout::row(screen, row);
        let mut strip = Strip::new(&tiles);
        for tile in &tiles {
            let key = (tile.text.clone(), tile.width, tile.bold, tile.italic);
            let pixels = glyphs.entry(key).or_insert_with(|| match symbols::shapes(&tile.text) {
                Some(shapes) => glyph::of_shapes(&shapes, tile.width),
                None => glyph::of_text(tile, &fonts),
            });
            strip.draw(tile, pixels);
            if !tile.marks.is_empty() {
                strip.draw(tile, &glyph::of_shapes(&tile.marks, tile.width));
            }
        }
        stream.write_all(strip.pixels.as_flattened())?;
    }
    stream.finish()?;
    writer.finish()
}

/// Those that need a font.
fn characters(screen: &Screen) -> BTreeSet<char> {
    let mut all = BTreeSet::new();
    for tile in (0..screen.rows()).flat_map(|row| layout::row(screen, row)) {
        if symbols::shapes(&tile.text).is_none() {
            let each = glyph::characters(&tile.text);
            all.extend(each.flat_map(|c| [Some(c), glyph::look_alike(c)]).flatten());
        }
    }
    all
}

/// The pixels of one row of cells.
struct Strip {
    width: i32,
    pixels: Vec<Rgb>,
}

impl Strip {
    /// With the backgrounds drawn.
    fn new(tiles: &[Tile]) -> Strip {
        let line = tiles.iter().flat_map(|tile| (0..tile.width).map(|_| tile.background));
        let line = Vec::from_iter(line);
        Strip { width: line.len() as i32, pixels: line.repeat(HEIGHT as usize) }
    }

    fn draw(&mut self, tile: &Tile, pixels: &[Pixel]) {
        for &Pixel { x, y, opacity, color } in pixels {
            if (0..self.width).contains(&(tile.x + x)) && (0..HEIGHT).contains(&y) {
                let under = &mut self.pixels[(y * self.width + tile.x + x) as usize];
                *under = blend(*under, color.unwrap_or(tile.foreground), opacity);
            }
        }
    }
}
