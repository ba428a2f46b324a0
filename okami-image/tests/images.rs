//! What the two formats show, read back from their pixels and their text.

use std::collections::HashSet;
use std::io::Cursor;

use okami_screen::{ErrorCode, Screen, palette};

const BLACK: [u8; 3] = [0; 3];
const GREY: [u8; 3] = [0xe5; 3];

/// With no cursor, unless `output` shows it. In that, `^` starts a control sequence.
fn screen(cols: u16, rows: u16, output: &str) -> Screen {
    let mut screen = Screen::new(cols, rows).unwrap();
    screen.feed(format!("^?25l{output}").replace('^', "\x1b[").as_bytes());
    screen
}

struct Image {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Image {
    fn of(cols: u16, rows: u16, output: &str) -> Image {
        let file = okami_image::png(&screen(cols, rows, output)).unwrap();
        let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
        let mut data = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut data).unwrap();
        assert_eq!((info.width, info.height), (u32::from(cols) * 10, u32::from(rows) * 20));
        Image { width: info.width as usize, pixels: data.as_chunks().0.to_vec() }
    }

    fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    /// The pixels of a cell of the first row.
    fn cell(&self, col: usize) -> Vec<[u8; 3]> {
        (0..200).map(|at| self.at(col * 10 + at % 10, at / 10)).collect()
    }

    /// How many separate shapes there are on black.
    fn shapes(&self) -> usize {
        let lit = (0..self.pixels.len()).filter(|&at| self.pixels[at] != BLACK);
        let (mut left, mut count) = (HashSet::<usize>::from_iter(lit), 0);
        while let Some(&start) = left.iter().next() {
            let mut edge = vec![start];
            while let Some(at) = edge.pop() {
                if left.remove(&at) {
                    edge.extend([1, self.width].map(|by| [at + by, at.wrapping_sub(by)]).concat());
                }
            }
            count += 1;
        }
        count
    }
}

#[test]
fn cells_have_their_colours() {
    let image = Image::of(8, 1, "^41m ^48;5;200m ^48;2;1;2;3m ^0;7m ^0;32m█^1m█^0;2m█");
    let expected =
        [palette(1), palette(200), [1, 2, 3], GREY, palette(2), palette(10), [137; 3], BLACK];
    for (col, color) in expected.into_iter().enumerate() {
        assert_eq!(image.cell(col), [color; 200], "column {col}");
    }
    assert_eq!(Image::of(1, 1, "^?5h").cell(0), [GREY; 200]);
}

#[test]
fn each_attribute_and_cursor_looks_different_and_hidden_text_like_none() {
    let styles = ["0", "1", "2", "3", "4", "4:2", "4:3", "4:4", "4:5", "7", "9", "53"];
    let outputs = styles.map(|style| format!("^{style}mx")).into_iter();
    let others = ["x^H^?25h^4 q", "x^H^?25h^6 q", "x\u{301}", "é", "ж", "λ", ""].map(String::from);
    let looks =
        HashSet::<_>::from_iter(outputs.chain(others).map(|it| Image::of(2, 1, &it).pixels));
    assert_eq!(looks.len(), 19);
    assert_eq!(Image::of(2, 1, "x^H^?25h").pixels, Image::of(2, 1, "^7mx").pixels);
    assert_eq!(Image::of(2, 1, "^4;8mx").pixels, Image::of(2, 1, "").pixels);
}

#[test]
fn the_lines_of_a_box_join() {
    let boxes = [
        ("┌─┬┐ ├─┼┤ └─┴┘", 1),
        ("┏━┳┓ ┣━╋┫ ┗━┻┛", 1),
        ("╭──╮ │..│ ╰──╯", 1),
        ("┍━┯┑ ┝━┿┥ ┕━┷┙", 1),
        // The outline, and a line around each of the four panes.
        ("╔═╦╗ ╠═╬╣ ╚═╩╝", 5),
        ("╔═╤╗ ╟─┼╢ ╚═╧╝", 2),
    ];
    for (rows, shapes) in boxes {
        let image = Image::of(5, 3, &rows.replace(' ', "\r\n").replace('.', " "));
        assert_eq!(image.shapes(), shapes, "{rows}");
        // With a gap anywhere, a side would not be lit from corner to corner.
        let is_lit = |(x, y)| image.at(x, y) != BLACK;
        assert!((0..20).any(|y| (10..30).all(|x| is_lit((x, y)))), "{rows}");
        assert!((0..10).any(|x| (15..45).all(|y| is_lit((x, y)))), "{rows}");
    }
}

#[test]
fn blocks_fill_their_share_and_braille_has_its_dots() {
    let image = Image::of(6, 1, "▀▌▂▚▙█");
    let lit = |col| image.cell(col).into_iter().filter(|&pixel| pixel == GREY).count();
    assert_eq!([0, 1, 2, 3, 4, 5].map(lit), [100, 100, 50, 100, 150, 200]);
    assert_eq!(["⠀", "⠋", "⣿"].map(|dots| Image::of(1, 1, dots).shapes()), [0, 3, 8]);
}

#[test]
fn a_wide_character_takes_two_cells_and_has_its_own_glyph() {
    let glyphs = ["日", "本", "한", "😀", "🚀"].map(|wide| {
        let image = Image::of(4, 1, &format!("{wide}^41m "));
        assert!([0, 1].iter().all(|&col| image.cell(col) != [BLACK; 200]), "{wide}");
        assert_eq!(image.cell(2), [palette(1); 200], "{wide}");
        image.pixels
    });
    let is_smooth = |pixels: &Vec<_>| HashSet::<_>::from_iter(pixels).len() > 10;
    assert!(glyphs.iter().all(is_smooth), "is a font for Chinese and Korean installed?");
    let is_yellow = |&[red, green, blue]: &[u8; 3]| red > 200 && green > 150 && blue < 100;
    assert!(glyphs[3].iter().any(is_yellow), "is a font of emoji in colour installed?");
    assert_eq!(HashSet::from(glyphs).len(), 5);
}

#[test]
fn a_character_that_no_font_has_shows_its_code_point() {
    let [first, second] = ["\u{10fff0}", "\u{10fff1}"].map(|c| Image::of(1, 1, c));
    assert_eq!(first.shapes(), 6);
    assert_ne!(first.pixels, second.pixels);
}

#[test]
fn text_stays_text_in_an_svg() {
    let svg =
        okami_image::svg(&screen(40, 2, "<script>&]]> \u{ffff}\r\n日本^1;31mred^m ┌┐^8mhush"));
    assert!(svg.contains(">&lt;script&gt;&amp;]]&gt; "), "{svg}");
    assert!(svg.contains(r##"<text x="0" y="35" textLength="40" fill="#e5e5e5">日本<"##), "{svg}");
    assert!(
        svg.contains(r##"x="40" y="35" textLength="30" fill="#ff0000" font-weight="bold">red<"##)
    );
    assert!(
        svg.contains(r#"fill="none">┌┐<"#) && svg.contains("<path d=\"M84 29h6v1h-6z"),
        "{svg}"
    );
    assert!(!svg.contains("hush") && !svg.contains('\u{ffff}'), "{svg}");
}

#[test]
fn any_character_can_be_drawn_and_too_large_a_png_is_refused() {
    let sample = ('\u{a0}'..='\u{1faff}').step_by(97).chain('\u{2500}'..='\u{259f}');
    let image = Image::of(80, 40, &format!("^1;3m{}", String::from_iter(sample)));
    assert!(image.shapes() > 100);
    assert_eq!(okami_image::png(&screen(801, 1, "")).unwrap_err().code(), ErrorCode::LimitExceeded);
}
