//! What each cell looks like, in either format: its real colours, its lines and the cursor.

use okami_screen::{Color, CursorStyle, Screen, Style, Underline, palette};

use crate::shape::{BASELINE, HEIGHT, Shape, WIDTH};

pub(crate) type Rgb = [u8; 3];

pub(crate) struct Tile {
    /// Its left edge and its width, in pixels.
    pub x: i32,
    pub width: i32,
    /// A space if it is hidden.
    pub text: String,
    pub foreground: Rgb,
    pub background: Rgb,
    pub bold: bool,
    pub italic: bool,
    /// Lines under, through and over it, and a cursor that is no block.
    pub marks: Vec<Shape>,
}

/// The default foreground and background.
pub(crate) fn default_colors(screen: &Screen) -> (Rgb, Rgb) {
    if screen.modes().reverse_video { (palette(0), palette(7)) } else { (palette(7), palette(0)) }
}

pub(crate) fn row(screen: &Screen, row: u16) -> Vec<Tile> {
    let (cursor, defaults, mut x) = (screen.cursor(), default_colors(screen), 0);
    let cursor_x = (cursor.visible && cursor.row == row).then(|| i32::from(cursor.col) * WIDTH);
    let tiles = screen.row_cells(row).into_iter().flatten().map(|cell| {
        let (style, width) = (cell.style(), i32::from(cell.width()) * WIDTH);
        let (mut foreground, mut background) = colors(style, defaults);
        let (text, mut marks) =
            if style.hidden() { (" ", Vec::new()) } else { (cell.text(), marks(style, width)) };
        match cursor.style {
            _ if !cursor_x.is_some_and(|at| (x..x + width).contains(&at)) => {}
            CursorStyle::Bar | CursorStyle::BlinkingBar => {
                marks.push(Shape::Rect([0, 0, 2, HEIGHT]))
            }
            CursorStyle::Underline | CursorStyle::BlinkingUnderline => {
                marks.push(Shape::Rect([0, HEIGHT - 2, width, HEIGHT]))
            }
            _ => (foreground, background) = (background, foreground),
        }
        x += width;
        let (text, bold, italic) = (text.to_owned(), style.bold(), style.italic());
        Tile { x: x - width, width, text, foreground, background, bold, italic, marks }
    });
    tiles.collect()
}

fn colors(style: Style, defaults: (Rgb, Rgb)) -> (Rgb, Rgb) {
    let rgb = |color, default| match color {
        Color::Indexed(index) => palette(index),
        Color::Rgb(red, green, blue) => [red, green, blue],
        _ => default,
    };
    let foreground = match style.foreground() {
        // As in xterm. Programs count on bold black being grey.
        Color::Indexed(index @ ..8) if style.bold() => palette(index + 8),
        color => rgb(color, defaults.0),
    };
    let background = rgb(style.background(), defaults.1);
    let (foreground, background) =
        if style.inverse() { (background, foreground) } else { (foreground, background) };
    (if style.dim() { blend(background, foreground, 0.6) } else { foreground }, background)
}

pub(crate) fn blend(under: Rgb, over: Rgb, opacity: f32) -> Rgb {
    let level = |at: usize| f32::from(under[at]) * (1.0 - opacity) + f32::from(over[at]) * opacity;
    [0, 1, 2].map(|at| level(at).round() as u8)
}

fn marks(style: Style, width: i32) -> Vec<Shape> {
    let (under, line) = (BASELINE + 2, |y| Shape::Rect([0, y, width, y + 1]));
    let broken = |length: i32, period: usize| {
        let starts = (0..width).step_by(period);
        starts.map(|x| Shape::Rect([x, under, x + length, under + 1])).collect()
    };
    let mut marks = match style.underline() {
        None => Vec::new(),
        Some(Underline::Double) => vec![line(under - 1), line(under + 1)],
        Some(Underline::Dotted) => broken(1, 2),
        Some(Underline::Dashed) => broken(3, 5),
        Some(Underline::Curly) => {
            let turn = |at: i32| (at as f32 * 2.5, (under + at % 2 * 2) as f32 - 0.5);
            vec![Shape::Line((0..=width * 2 / 5).map(turn).collect())]
        }
        Some(_) => vec![line(under)],
    };
    marks.extend(style.strikethrough().then(|| line(HEIGHT / 2)));
    marks.extend(style.overline().then(|| line(0)));
    marks
}
