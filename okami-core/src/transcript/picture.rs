//! A redacted screen, in the form in which it leaves a keeper: the output that draws it.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

use super::grid::{Cell, Grid};
use crate::redact::MASK;
use crate::{Cursor, Modes, MouseEncoding, Result, Screen, Style};

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub(crate) struct Picture {
    cols: u16,
    rows: u16,
    output: String,
}

impl Picture {
    pub(super) fn of(grid: &Grid) -> Picture {
        let mut output = String::new();
        _ = draw(grid, &mut output);
        Picture { cols: grid.cols, rows: grid.rows.len() as u16, output }
    }

    /// Plain lines, of which the last that fit show, with no cursor.
    pub(crate) fn of_text((cols, rows): (u16, u16), text: &str) -> Picture {
        let text = text.replace(|it: char| it.is_control() && !"\t\n".contains(it), "");
        Picture { cols, rows, output: format!("\x1b[?25l{}", text.replace('\n', "\r\n")) }
    }

    pub(crate) fn into_screen(self) -> Result<Screen> {
        let mut screen = Screen::with_history(self.cols, self.rows, 0)?;
        screen.feed(self.output.as_bytes());
        Ok(screen)
    }
}

fn draw(grid: &Grid, out: &mut String) -> fmt::Result {
    set_modes(grid.modes, out)?;
    *out += "\x1b[?2027l";
    let mut pen = Style::default();
    for (row, cells) in (1..).zip(&grid.rows) {
        // Clusters go first and from the right, so that none can join the cell before it.
        let (clusters, others): (Vec<_>, Vec<_>) = cells.cells().partition(is_cluster);
        let mut next = None;
        for cell @ Cell { text, col, width, style } in clusters.into_iter().rev().chain(others) {
            if next != Some(col) {
                write!(out, "\x1b[{row};{}H", col + 1)?;
            }
            if std::mem::replace(&mut pen, style) != style {
                style.write_sgr(out)?;
            }
            next = Some(col + width).filter(|_| text.chars().count() == 1);
            let width = usize::from(width);
            match text {
                MASK if width < MASK.len() => *out += &"*".repeat(width),
                MASK | "" | " " => write!(out, "{text:width$}")?,
                _ if is_cluster(&cell) => write!(out, "\x1b[?2027h{text}\x1b[?2027l")?,
                _ => *out += text,
            }
        }
    }
    let Cursor { row, col, visible, style, .. } = grid.cursor;
    let visible = if visible { 'h' } else { 'l' };
    write!(out, "\x1b[m\x1b[{};{}H\x1b[{} q\x1b[?25{visible}", row + 1, col + 1, style as u8)
}

/// Such as an emoji of several characters, which only mode 2027 keeps in one cell.
fn is_cluster(cell: &Cell) -> bool {
    cell.width == 2 && cell.text.chars().count() > 1
}

fn set_modes(modes: Modes, out: &mut String) -> fmt::Result {
    let switches = [
        (modes.alternate_screen, 1049),
        (modes.application_cursor, 1),
        (modes.application_keypad, 66),
        (modes.bracketed_paste, 2004),
        (modes.focus_reports, 1004),
        (modes.reverse_video, 5),
        (modes.mouse_encoding != MouseEncoding::Bytes, modes.mouse_encoding as u16),
    ];
    let set = switches.into_iter().filter_map(|(is_set, number)| is_set.then_some(number));
    for number in set.chain(modes.mouse_tracking.map(|tracking| tracking as u16)) {
        write!(out, "\x1b[?{number}h")?;
    }
    write!(out, "\x1b[>4;{}m", modes.modify_other_keys)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::transcript::{Decoder, Transcript};
    use crate::{Redactor, Screen};

    /// The screen itself, and its redacted copy.
    fn both(cols: u16, output: &str, redactor: Redactor) -> (Decoder, Screen) {
        let mut decoder = Decoder::new(Screen::new(cols, 4).ok(), 1000);
        decoder.feed(output.replace('<', "\x1b[").as_bytes());
        let picture = Transcript::new(0, 1000, Some(redactor)).picture(&decoder.live_text(true));
        (decoder, picture.unwrap().into_screen().unwrap())
    }

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "a", " ", "日", "e\u{301}", "─", "😀", "❤\u{fe0f}", "👨\u{200d}👩\u{200d}👧", "👍🏽", "🇯🇵",
        "\t", "\r\n", "<H", "<2;7H", "<K", "<P",
        "<m", "<1;3;7m", "<2;5;9;53m", "<4:3m", "<31;104m", "<38;2;1;2;3;48;5;200m",
        "<?5h", "<?25l", "<5 q", "<?1049h", "<?1002;1006h", "<?1;2004h", "<?2027h", "<?2027l",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn with_no_secret_the_copy_has_the_same_cells_and_cursor(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40),
        ) {
            let (decoder, copy) = both(8, &pieces.concat(), Redactor::default());
            let view = |it: &Screen| {
                let cells = Vec::from_iter((0..4).map(|row| it.row_cells(row)));
                (cells, it.cursor(), it.modes().mouse_tracking, it.modes().reverse_video)
            };
            prop_assert_eq!(view(&copy), view(decoder.screen().unwrap()));
        }
    }

    #[test]
    fn a_secret_gives_way_to_a_mask_of_its_width_and_one_style() {
        let mut redactor = Redactor::default();
        redactor.register(["made-up-value-17".to_owned()]);
        let (_, copy) = both(20, "日 <31mmade<7m-up-val<mue-17 |", redactor.clone());
        assert_eq!(copy.text().trim_end(), "日 [redacted]\n|");
        assert!(copy.row_cells(0).unwrap().iter().all(|cell| !cell.style().inverse()));

        let (_, copy) = both(20, "<?1049h<1;17Hmade-up-value-17 | <8mhush", redactor);
        assert_eq!(copy.text().trim_end(), format!("{:16}****\n{:13}|", "", ""));
    }
}
