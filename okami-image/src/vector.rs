//! A screen as SVG, whose text stays text.

use std::fmt::{self, Write};

use okami_screen::Screen;

use crate::layout::{self, Rgb, Tile};
use crate::shape::{BASELINE, FONT_SIZE, HEIGHT, Point, Shape, WIDTH};
use crate::symbols;

const FONTS: &str = "Hack, 'DejaVu Sans Mono', Menlo, Consolas, monospace";

/// The screen as an SVG document. Its text can be searched and copied, and takes the viewer's fonts.
///
/// It has no script, and refers to no other file.
pub fn svg(screen: &Screen) -> String {
    let mut out = String::new();
    // Nothing fails on a string.
    _ = document(screen, &mut out);
    out
}

fn document(screen: &Screen, out: &mut String) -> fmt::Result {
    let (width, height) = (i32::from(screen.cols()) * WIDTH, i32::from(screen.rows()) * HEIGHT);
    let paper = layout::default_colors(screen).1;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="{FONT_SIZE}" shape-rendering="crispEdges" xml:space="preserve">"#
    )?;
    *out += "<style>text{white-space:pre;unicode-bidi:bidi-override;font-variant-ligatures:none}</style>\n";
    writeln!(out, r#"<rect width="{width}" height="{height}" fill="{}"/>"#, hex(paper))?;
    for row in 0..screen.rows() {
        let (tiles, y) = (layout::row(screen, row), i32::from(row) * HEIGHT);
        let runs = tiles.chunk_by(|a, b| a.background == b.background);
        for run in runs.filter(|run| run[0].background != paper) {
            let (x, width, fill) = (run[0].x, width_of(run), hex(run[0].background));
            writeln!(
                out,
                r#"<rect x="{x}" y="{y}" width="{width}" height="{HEIGHT}" fill="{fill}"/>"#
            )?;
        }
        for run in tiles.chunk_by(|a, b| a.foreground == b.foreground) {
            shapes(run, y, out)?;
        }
        let look = |it: &Tile| (it.foreground, it.bold, it.italic, it.width, is_symbol(it));
        for run in tiles.chunk_by(|a, b| look(a) == look(b)) {
            text(run, y, out)?;
        }
    }
    out.write_str("</svg>\n")
}

fn text(run: &[Tile], y: i32, out: &mut String) -> fmt::Result {
    let has_text = |tile: &Tile| tile.text != " ";
    let (Some(first), Some(last)) = (run.iter().position(has_text), run.iter().rposition(has_text))
    else {
        return Ok(());
    };
    let (run, tile) = (&run[first..=last], &run[first]);
    // A symbol is drawn as shapes, and its text is there only to be found and copied.
    let fill = if is_symbol(tile) { "none".to_owned() } else { hex(tile.foreground) };
    let (x, y, width) = (tile.x, y + BASELINE, width_of(run));
    write!(out, r#"<text x="{x}" y="{y}" textLength="{width}" fill="{fill}""#)?;
    out.extend(tile.bold.then_some(r#" font-weight="bold""#));
    out.extend(tile.italic.then_some(r#" font-style="italic""#));
    out.push('>');
    for c in run.iter().flat_map(|tile| tile.text.chars()) {
        match c {
            '&' => *out += "&amp;",
            '<' => *out += "&lt;",
            '>' => *out += "&gt;",
            // XML has no way to write these.
            ..' ' | '\u{fffe}' | '\u{ffff}' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(c),
        }
    }
    out.write_str("</text>\n")
}

/// Those of tiles of one colour.
fn shapes(run: &[Tile], y: i32, out: &mut String) -> fmt::Result {
    let (color, mut rects) = (hex(run[0].foreground), String::new());
    for tile in run {
        let x = tile.x;
        let points = |points: &[Point]| {
            let each =
                points.iter().map(|at| format!("{:.1},{:.1}", at.0 + x as f32, at.1 + y as f32));
            Vec::from_iter(each).join(" ")
        };
        for shape in symbols::shapes(&tile.text).iter().flatten().chain(&tile.marks) {
            match shape {
                Shape::Rect([left, top, right, bottom]) => {
                    let (width, height) = (right - left, bottom - top);
                    write!(rects, "M{} {}h{width}v{height}h-{width}z", x + left, y + top)
                }
                Shape::Shade(opacity) => writeln!(
                    out,
                    r#"<rect x="{x}" y="{y}" width="{WIDTH}" height="{HEIGHT}" fill="{color}" opacity="{opacity}"/>"#
                ),
                Shape::Line(through) => writeln!(
                    out,
                    r#"<polyline points="{}" fill="none" stroke="{color}" shape-rendering="auto"/>"#,
                    points(through)
                ),
                Shape::Triangle(corners) => writeln!(
                    out,
                    r#"<polygon points="{}" fill="{color}" shape-rendering="auto"/>"#,
                    points(corners)
                ),
            }?;
        }
    }
    if rects.is_empty() { Ok(()) } else { writeln!(out, r#"<path d="{rects}" fill="{color}"/>"#) }
}

fn is_symbol(tile: &Tile) -> bool {
    symbols::shapes(&tile.text).is_some()
}

fn width_of(run: &[Tile]) -> i32 {
    run.iter().map(|tile| tile.width).sum()
}

fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
