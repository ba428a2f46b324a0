//! Redacting a screen, whose rows cut lines wherever its edge is.

use super::{Carried, Edit, MASK, Stream, apply, merged};

/// One row of a screen.
#[derive(Debug)]
pub(crate) struct Row {
    pub text: String,
    /// The terminal went on in the next row.
    pub wrapped: bool,
    /// Its text reaches the edge. An editor or a pager breaks or cuts a line there by itself.
    pub full: bool,
}

impl Stream {
    /// The rows as lines. The `cursor` is a row and a byte in it. If the screen `follows` the text
    /// that has been pushed, a secret can have begun above it.
    pub(crate) fn rows(&self, rows: &[Row], cursor: (usize, usize), follows: bool) -> Vec<String> {
        let (above, carried) =
            if follows { (&*self.begun, self.carried.clone()) } else { ("", Carried::default()) };
        let mut edits: Vec<Vec<Edit>> = vec![Vec::new(); rows.len()];
        for joins_full in [false, true] {
            let (mut text, mut starts, mut stops) = (above.to_owned(), Vec::new(), Vec::new());
            for (index, row) in rows.iter().enumerate() {
                starts.push(text.len());
                if index == cursor.0 {
                    stops.push((text.len() + row.text.floor_char_boundary(cursor.1), false));
                }
                text += &row.text;
                if !(row.wrapped || (row.full && joins_full)) {
                    stops.extend(row.full.then_some((text.len(), true)));
                    text.push('\n');
                }
            }
            let mut found = self.redactor.open_edits(&text, carried.clone(), &stops);
            if follows {
                found = self.with_spilled(&text, found);
            }
            // A pager can begin a page in the middle of a line.
            found.extend(
                self.redactor
                    .values
                    .ending(text.as_bytes())
                    .filter(|_| !follows)
                    .map(|end| (0..end, MASK)),
            );
            for (range, shown) in merged(found) {
                let first = starts.partition_point(|&start| start <= range.start).saturating_sub(1);
                for index in (first..rows.len()).take_while(|&index| starts[index] < range.end) {
                    let within =
                        |at: usize| at.saturating_sub(starts[index]).min(rows[index].text.len());
                    let shown = if index == first { shown } else { "" };
                    edits[index].push((within(range.start)..within(range.end), shown));
                }
            }
        }
        let lines = rows
            .iter()
            .zip(edits)
            .map(|(row, edits)| apply(&row.text, edits).trim_end_matches(' ').to_owned());
        lines.collect()
    }
}
