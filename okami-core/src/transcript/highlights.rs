//! Finding the runs of a screen that stand out from its background.

use std::collections::HashMap;

use super::grid::{Cell, Grid};
use crate::Color;
use crate::model::Highlight;

/// Past this many, those on the rarest backgrounds are kept, since a selection is among them.
const MOST: usize = 100;

/// What is behind a cell. Inverse text is one run, whatever its colours.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Background {
    Inverse,
    Color(Color),
}

fn background(cell: &Cell) -> Background {
    match cell.style.inverse() {
        true => Background::Inverse,
        false => Background::Color(cell.style.background()),
    }
}

/// From the top left. A run with no text is none.
pub(super) fn find(grid: &Grid) -> Vec<Highlight> {
    let (mut runs, mut areas) = (Vec::new(), HashMap::new());
    let rows = Vec::from_iter(grid.rows.iter().map(|row| Vec::from_iter(row.cells())));
    for (row, cells) in (0..).zip(&rows) {
        for run in cells.chunk_by(|a, b| background(a) == background(b)) {
            let behind = background(&run[0]);
            *areas.entry(behind).or_insert(0) +=
                run.iter().map(|cell| u32::from(cell.width)).sum::<u32>();
            runs.push((row, behind, run));
        }
    }
    // A large selection is likelier than a theme in inverse video. A tie goes to the default.
    let claim = |behind: &Background| match behind {
        Background::Inverse => (areas[behind] / 3, false),
        Background::Color(color) => (areas[behind], *color == Color::Default),
    };
    let usual = runs.iter().map(|run| run.1).max_by_key(claim);
    let mut found = Vec::from_iter(runs.into_iter().filter_map(|(row, behind, run)| {
        let first = run.iter().position(|cell| Some(behind) != usual && !cell.is_blank())?;
        let text = String::from_iter(run[first..].iter().map(|cell| cell.text));
        Some((areas[&behind], Highlight { row, col: run[first].col, text: text.trim().into() }))
    }));
    if found.len() > MOST {
        found.sort_by_key(|(area, _)| *area);
        found.truncate(MOST);
        found.sort_by_key(|(_, it)| (it.row, it.col));
    }
    found.into_iter().map(|(_, highlight)| highlight).collect()
}

#[cfg(test)]
mod tests {
    use crate::transcript::{Decoder, Transcript};
    use crate::{Redactor, Screen};

    fn found(rows: u16, output: &str) -> Vec<String> {
        let mut decoder = Decoder::new(Screen::new(20, rows).ok(), 1000);
        decoder.feed(format!("\x1b[?1049h{}", output.replace('<', "\x1b[")).as_bytes());
        let transcript = Transcript::new(0, 1000, Some(Redactor::default()));
        let all = transcript.tail(&decoder.live_text(false)).highlights.into_iter();
        all.map(|it| format!("{},{} {}", it.row, it.col, it.text)).collect()
    }

    #[test]
    fn a_highlight_is_a_run_with_text_on_one_unusual_background() {
        let cases: [(&str, &[&str]); 11] = [
            ("<1;4;31mplain", &[]),
            ("a\r\n<7m two  words <m b", &["1,1 two  words"]),
            ("<44ma<31mb<1mc<m <7ma<32mb", &["0,0 abc", "0,4 ab"]),
            ("<42mPID <46mCPU<42m MEM", &["0,0 PID", "0,4 CPU", "0,8 MEM"]),
            ("日本<7m語e\u{301}<mx<7my", &["0,4 語e\u{301}", "0,8 y"]),
            ("<7m   <m\r\n<41m<K", &[]),
            ("<44m<2Jtheme\r\n<46mchosen\r\n<mbare", &["1,0 chosen", "2,0 bare"]),
            ("<?5hreversed <7mchosen", &["0,9 chosen"]),
            ("<7ma<8msecret<28mb", &["0,0 a      b"]),
            (
                "<7mx<49b<mrest",
                &["0,0 xxxxxxxxxxxxxxxxxxxx", "1,0 xxxxxxxxxxxxxxxxxxxx", "2,0 xxxxxxxxxx"],
            ),
            ("<7mx<69b<mchosen", &["3,10 chosen"]),
        ];
        for (output, expected) in cases {
            assert_eq!(found(4, output), expected, "{output}");
        }
    }

    #[test]
    fn of_too_many_those_on_the_rarest_background_stay() {
        let all = found(100, &("<44mab<m ".repeat(300) + "<41mchosen"));
        assert_eq!((all.len(), &*all[0], &*all[99]), (super::MOST, "0,0 ab", "45,0 chosen"));
    }
}
