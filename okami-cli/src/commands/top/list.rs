//! Drawing the table of processes.

use anstyle::{Ansi256Color, Effects};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use unicode_width::UnicodeWidthStr;

use super::model::Model;
use super::refresh::ProcessRow;
use crate::describe::{self, is_live};
use crate::output::one_line;
use crate::short::{self, fit};

const GAP: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum ListColumn {
    Id,
    Name,
    Owner,
    State,
    Age,
    Cpu,
    Memory,
    Command,
}

use ListColumn::{Age, Command, Cpu, Id, Memory, Name, Owner, State};

/// Each column's heading, its narrowest and widest, and the least window that has it.
const COLUMNS: [(ListColumn, &str, (usize, usize), usize); 8] = [
    (Id, "ID", (8, 8), 110),
    (Name, "NAME", (8, 28), 0),
    (Owner, "OWNER", (5, 16), 66),
    (State, "STATE", (8, 24), 0),
    (Age, "AGE", (3, 5), 52),
    (Cpu, "CPU", (5, 6), 36),
    (Memory, "MEM", (8, 8), 46),
    (Command, "COMMAND", (0, usize::MAX), 60),
];

/// Draws a heading, if there is room, and the rows around the selected one.
pub(super) fn draw(model: &mut Model, area: Rect, buffer: &mut Buffer) {
    let (width, has_heading) = (usize::from(area.width), area.height > 1);
    let count = usize::from(area.height) - usize::from(has_heading);
    let first = model.viewport.first.min(model.rows.len().saturating_sub(count));
    let first = first.min(model.place).max((model.place + 1).saturating_sub(count));
    (model.viewport.first, model.viewport.rows) = (first, count);
    let rows: Vec<&ProcessRow> = model.rows.iter().skip(first).take(count).collect();

    let margin = |place| Line::raw(if place == model.place { "›" } else { " " });
    let mut lines: Vec<Line> = (first..).take(rows.len()).map(margin).collect();
    let (mut heading, mut left) = (Line::raw(" ").bold(), width.saturating_sub(2));
    for (column, title, (least, most), _) in COLUMNS.into_iter().filter(|one| width >= one.3) {
        let cells: Vec<_> = rows.iter().map(|row| cell(model, row, column, width)).collect();
        let needed = cells.iter().map(|(text, _)| text.width()).max().unwrap_or(0);
        let share = match column {
            Name => width / 6,
            Owner => width / 8,
            State => width * 2 / 9,
            _ => most,
        };
        let size = needed.max(title.len()).min(share).clamp(least, most).min(left);
        let gap = if heading.spans.len() == 1 { 1 } else { GAP };
        left = left.saturating_sub(size + GAP);
        let padded = |text: &str| {
            let text = fit(text, size);
            let (gap, rest) = (" ".repeat(gap), " ".repeat(size.saturating_sub(text.width())));
            if matches!(column, Age | Cpu | Memory) {
                gap + &rest + &text
            } else {
                gap + &text + &rest
            }
        };
        heading.push_span(padded(title));
        for (line, (text, style)) in lines.iter_mut().zip(cells) {
            line.push_span(Span::styled(padded(&text), style));
        }
    }
    if let Some(selected) = lines.get_mut(model.place.saturating_sub(first)) {
        // One even bar, which reads on any background and without colour.
        selected.spans.iter_mut().for_each(|span| span.style = Style::new());
        selected.style = Style::new().reversed();
    }
    for (line, row) in has_heading.then_some(heading).into_iter().chain(lines).zip(area.rows()) {
        line.render(row, buffer);
    }
}

fn cell(model: &Model, row: &ProcessRow, column: ListColumn, window: usize) -> (String, Style) {
    let process = &row.process;
    let usual = if is_live(process) { Style::new() } else { Style::new().dim() };
    let unknown = || if process.state.has_ended() { String::new() } else { "-".into() };
    match column {
        Id => (process.id.to_string(), Style::new().dim()),
        Name if window >= COLUMNS[0].3 => {
            (one_line(process.name.as_deref().unwrap_or_default()).into(), usual)
        }
        Name => (one_line(describe::label(process)).into(), usual),
        Owner => (one_line(process.owner.name()).into(), usual),
        State if model.killing.contains(&process.id) => ("killing…".into(), Style::new().yellow()),
        State => state(process),
        Age => (short::age(process.started_at), usual),
        Cpu => match row.cpu {
            None => (unknown(), Style::new().dim()),
            Some(share @ ..0.05) => (format!("{share:.1}%"), Style::new().dim()),
            Some(share @ ..80.0) => (format!("{share:.1}%"), usual),
            Some(share) => (format!("{share:.0}%"), Style::new().yellow()),
        },
        Memory => (row.memory.map_or_else(unknown, short::size), usual),
        Command => {
            // It can be a megabyte long.
            let start: String = describe::command(process).chars().take(window * 4).collect();
            (one_line(&start).into(), usual)
        }
    }
}

/// The state as `okami ps` shows it.
pub(super) fn state(process: &okami_core::ProcessInfo) -> (String, Style) {
    let (text, style) = describe::state(process);
    let colour = match style.get_fg_color() {
        Some(anstyle::Color::Ansi(colour)) => Color::Indexed(Ansi256Color::from(colour).index()),
        _ => Color::Reset,
    };
    let is_dim = style.get_effects().contains(Effects::DIMMED);
    (one_line(&text).into(), if is_dim { Style::new().dim() } else { Style::new().fg(colour) })
}
