//! Following a line that a full-screen program has broken by itself: at the edge of a pane, or to go
//! on after a margin of line numbers.

use std::collections::BTreeMap;
use std::ops::Range;

use super::edits::{Edit, apply};

/// One row of a screen.
#[derive(Debug)]
pub(crate) struct Row {
    pub text: String,
    /// The terminal went on in the next row.
    pub wrapped: bool,
    /// Its text reaches the edge. An editor or a pager breaks or cuts a line there by itself.
    pub full: bool,
    /// That, or it leaves only the column that a program may keep for a scroll bar.
    pub is_near_edge: bool,
    /// The column and the bytes of each of its [upright lines](is_bar), in order.
    pub bars: Vec<(u16, Range<usize>)>,
}

impl Row {
    /// Its text with `edits` made, and no blanks at its end.
    pub(crate) fn edited(&self, edits: &[Edit]) -> String {
        apply(&self.text, edits.to_vec()).trim_end_matches(' ').to_owned()
    }
}

/// Whether a cell with this text may be part of a pane's border.
pub(crate) fn is_bar(text: &str) -> bool {
    matches!(text, "|" | "│" | "┃" | "║" | "┆" | "┊" | "▏" | "▎" | "▌" | "▐" | "▕" | "▊" | "█")
}

/// The index of a row, and some of its bytes.
pub(super) type Piece = (usize, Range<usize>);

/// Each run of rows within one pane that may be one line, since all but the last reach its edge.
/// With it comes whether the last does too.
pub(super) fn broken_lines(rows: &[Row]) -> Vec<(Vec<Piece>, bool)> {
    let (mut lines, mut open) = (Vec::new(), BTreeMap::<u16, Vec<Piece>>::new());
    for index in 0..rows.len() {
        let mut above = std::mem::take(&mut open);
        for (edge, range, reaches) in panes(rows, index) {
            let mut line = above.remove(&edge).unwrap_or_default();
            line.push((index, range));
            if reaches {
                open.insert(edge, line);
            } else if line.len() > 1 {
                lines.push((line, false));
            }
        }
        lines.extend(above.into_values().map(|line| (line, true)));
    }
    lines.extend(open.into_values().map(|line| (line, true)));
    lines
}

/// The panes of a row: the column of each one's right edge, its text less the blanks around that,
/// and whether the text ends at most one blank before that.
fn panes(rows: &[Row], index: usize) -> impl Iterator<Item = (u16, Range<usize>, bool)> {
    let row = &rows[index];
    let beside = [index.wrapping_sub(1), index + 1].map(|index| rows.get(index));
    let borders = row.bars.iter().filter(move |(col, _)| {
        beside.iter().flatten().any(|row| row.bars.binary_search_by_key(col, |bar| bar.0).is_ok())
    });
    let (mut next, end) = (0, row.text.len());
    borders.cloned().chain([(u16::MAX, end..end)]).map(move |(edge, bar)| {
        let text = &row.text[std::mem::replace(&mut next, bar.end)..bar.start];
        let end = bar.start - (text.len() - text.trim_end().len());
        let range = end - text.trim().len()..end;
        let is_near = if edge == u16::MAX { row.is_near_edge } else { bar.start - end <= 1 };
        (edge, range.clone(), is_near && !range.is_empty())
    })
}

/// `piece` without the number or the mark that some programs put before the rest of a line.
pub(super) fn after_margin(rows: &[Row], (index, range): &Piece) -> Piece {
    let text = &rows[*index].text[range.clone()];
    let number =
        text.split_once(' ').filter(|(word, _)| word.bytes().all(|it| it.is_ascii_digit()));
    let is_mark = |it: char| it == ' ' || it == '>' || !it.is_ascii();
    let rest = number.map_or(text, |(_, rest)| rest).trim_start_matches(is_mark);
    (*index, range.end - rest.len()..range.end)
}
