//! Showing the person an agent's command in place of the line that really runs it.

use crate::model::Actor;
use crate::{Redactor, Screen};

/// A longer command is shown in part.
const BANNER_LINES: usize = 20;
const BANNER_LINE_CHARS: usize = 1000;

/// A line of ours that is about to be echoed: by the shell, the kernel, or both.
#[derive(Debug)]
pub(in crate::session) struct Echo {
    pub line: String,
    /// What to show in its place, until that has been shown.
    pub banner: Option<String>,
}

/// Such as `[builder] make test`, with a newline. Nothing in it can act on a terminal.
pub(in crate::session) fn banner(who: &Actor, cmd: &str, redactor: &Redactor) -> String {
    // Cut in two, a secret would no longer be known for one when the screen is read.
    let is_cut = cmd.lines().any(|line| line.len() > BANNER_LINE_CHARS);
    let cmd = if is_cut { redactor.redact(cmd) } else { cmd.into() };
    let mut text = format!("\x1b[0;1;36m[{who}]\x1b[m ");
    let mut lines = cmd.trim().lines();
    for line in lines.by_ref().take(BANNER_LINES) {
        let mut chars = line.chars();
        for c in chars.by_ref().take(BANNER_LINE_CHARS) {
            if c.is_control() && c != '\t' { text.extend(c.escape_default()) } else { text.push(c) }
        }
        text += if chars.next().is_some() { "…\r\n" } else { "\r\n" };
    }
    match lines.count() {
        0 => text,
        more => format!("{text}… and {more} more lines\r\n"),
    }
}

impl Echo {
    /// Just after a newline: if our line is what ended there, the bytes that replace it.
    ///
    /// It is erased once it is seen, and not held back, so that no other output can go with it.
    pub(in crate::session) fn replacement(&mut self, screen: &Screen) -> Option<String> {
        let line = self.line.trim_start();
        let (cols, below) = (usize::from(screen.cols()), screen.cursor().row);
        // It may begin at a row's end, and an editor may add a row after one that it fills.
        let top = below.saturating_sub(u16::try_from(line.len() / cols + 3).ok()?);
        // One byte a cell: our lines are ASCII.
        let mut cells = Vec::new();
        for cell in (top..below).flat_map(|row| screen.row_cells(row).unwrap_or_default()) {
            cells.extend(std::iter::repeat_n(
                cell.text().bytes().next().unwrap_or(b' '),
                cell.width().into(),
            ));
        }
        let start = memchr::memmem::rfind(&cells, line.as_bytes())?;
        let end = start + line.len();
        let (rest_of_row, later_rows) =
            cells[end..].split_at_checked(end.next_multiple_of(cols) - end)?;
        // Text further along the row is a right-hand prompt.
        if !rest_of_row.iter().take(2).chain(later_rows).all(|&byte| byte == b' ') {
            return None;
        }
        let (up, banner) = (usize::from(below - top) - start / cols, self.banner.take());
        // The banner goes where the line's leading space is. Later lines go with their prompts.
        let column = if banner.is_some() { (start % cols).max(1) } else { 1 };

        Some(format!("\x1b[{up}A\x1b[{column}G\x1b[m\x1b[J{}", banner.unwrap_or_default()))
    }
}
