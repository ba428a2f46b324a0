//! Tables that fit the terminal.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::failure::Result;
use crate::output::{self, one_line, paint};
use crate::short::fit;

/// The width of a table that goes to a pipe or a file.
const USUAL_WIDTH: usize = 80;
const GAP: &str = "  ";

/// A column: its heading, its widest, and a cell for each row.
pub(crate) struct Column {
    heading: &'static str,
    widest: usize,
    cells: Vec<(String, Style)>,
}

impl Column {
    pub(crate) fn plain(heading: &'static str, cells: impl Iterator<Item: AsRef<str>>) -> Column {
        Column::styled(heading, cells.map(|text| (text, Style::new())))
    }

    pub(crate) fn styled(
        heading: &'static str,
        cells: impl Iterator<Item = (impl AsRef<str>, Style)>,
    ) -> Column {
        let cells =
            cells.map(|(text, style)| (one_line(text.as_ref()).into_owned(), style)).collect();
        Column { heading, widest: usize::MAX, cells }
    }

    pub(crate) fn at_most(self, widest: usize) -> Column {
        Column { widest, ..self }
    }
}

/// Prints the columns that have any text. The last gets the width that is left.
pub(crate) fn print(mut columns: Vec<Column>) -> Result<()> {
    columns.retain(|column| column.cells.iter().any(|(text, _)| !text.is_empty()));
    let mut left = output::terminal_width().unwrap_or(USUAL_WIDTH);
    let mut lines = vec![String::new(); columns.first().map_or(0, |column| column.cells.len() + 1)];
    for (index, column) in columns.iter().enumerate() {
        let is_last = index + 1 == columns.len();
        let needed = column.cells.iter().map(|(text, _)| text.width()).max().unwrap_or(0);
        let width =
            needed.min(if is_last { left } else { column.widest }).max(column.heading.len());
        left = left.saturating_sub(width + GAP.len());
        let cells = column.cells.iter().map(|(text, style)| (text.as_str(), *style));
        for (line, (text, style)) in
            lines.iter_mut().zip([(column.heading, Style::new().bold())].into_iter().chain(cells))
        {
            let text = fit(text, width);
            *line += &paint(&text, style);
            *line += &if is_last {
                "\n".to_owned()
            } else {
                " ".repeat(width.saturating_sub(text.width())) + GAP
            };
        }
    }
    output::print(&lines.concat())
}
