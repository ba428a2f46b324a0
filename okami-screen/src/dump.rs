//! Writes the sequences that bring another terminal to the same state.
//!
//! It sets each thing by itself and sends no RIS, which wipes the scrollback of many terminals.

use std::fmt::{self, Write};

use super::cell::Cell;
use super::emulator::{Charsets, Emulator, Page, SavedCursor};
use super::link::{LinkedCell, Url};
use super::modes::{Modes, MouseEncoding, MouseTracking};
use super::storage::{Grid, Position};
use super::style::{Attribute, Style};

pub(crate) fn dump(emulator: &Emulator) -> String {
    let mut painter = Painter::new(emulator);
    painter.everything().expect("a String takes any write");
    painter.out
}

/// The sequences that undo whatever would change or hide the next output, bring the modes of input
/// back to `before`, and put the cursor in the last row that is used. Empty if all is so already.
pub(crate) fn restore(emulator: &Emulator, before: Modes) -> String {
    let Modes { application_cursor, application_keypad, bracketed_paste, .. } = before;
    let modes = Modes {
        application_cursor,
        application_keypad,
        bracketed_paste,
        focus_reports: before.focus_reports,
        cursor_style: before.cursor_style,
        ..Modes::default()
    };
    let Position { x, y } = emulator.cursor_state().position;
    let last = emulator.shown.grid.used().saturating_sub(1);
    let has_usual_tabs = emulator.tabs.stops().eq((8..emulator.cols).step_by(8));
    if emulator.modes == modes
        && emulator.region == (0..emulator.rows)
        && (emulator.pen, emulator.charsets) == (Style::PLAIN, Charsets::default())
        && emulator.link.is_none()
        && has_usual_tabs
        && y >= last
    {
        return String::new();
    }
    let mut painter = Painter::new(emulator);
    painter.out += "\x1b[r";
    if emulator.modes.side_margins {
        painter.out += "\x1b[?69l";
    }
    if emulator.modes.graphemes {
        painter.out += "\x1b[?2027l";
    }
    painter.neutral();
    if !has_usual_tabs {
        painter.out += "\x1b[3g";
        painter.out.extend((8..emulator.cols).step_by(8).map(|x| format!("\x1b[{}G\x1bH", x + 1)));
    }
    let painted = painter.modes(modes).and_then(|()| painter.go_to(Position { x, y: y.max(last) }));
    painted.expect("a String takes any write");
    painter.out
}

struct Painter<'a> {
    emulator: &'a Emulator,
    out: String,
    /// The pen that the other terminal has now.
    pen: Style,
    link: Option<Url>,
}

impl Painter<'_> {
    fn new(emulator: &Emulator) -> Painter<'_> {
        Painter { emulator, out: String::new(), pen: Style::PLAIN, link: None }
    }

    fn everything(&mut self) -> fmt::Result {
        let emulator = self.emulator;
        // CAN ends any sequence that the other terminal is in the middle of, and 2026 any frame.
        self.out += "\x18\x1b[?2026l\x1b[?1049l\x1b[r\x1b[?69l\x1b[4l\x1b[?7h";
        // Some terminals have mode 2027 on by default, so it is left alone unless it is in use.
        if emulator.modes.graphemes {
            self.out += "\x1b[?2027l";
        }
        // Mode 1049 saves the cursor, so it is set just as the primary screen's is in place.
        if emulator.modes.alternate_screen {
            self.page(&emulator.hidden)?;
            self.out += "\x1b[?1049h";
        } else {
            self.out += "\x1b[?1049h";
            self.page(&emulator.hidden)?;
            self.out += "\x1b[?1049l";
        }
        self.page(&emulator.shown)?;
        self.neutral();
        self.out += "\x1b[3g";
        for x in emulator.tabs.stops() {
            write!(self.out, "\x1b[{}G\x1bH", x + 1)?;
        }
        write!(self.out, "\x1b[{};{}r", emulator.region.start + 1, emulator.region.end)?;
        let corner = Position { x: emulator.margins.start, y: emulator.region.start };
        if emulator.modes.side_margins {
            write!(self.out, "\x1b[?69h\x1b[{};{}s", corner.x + 1, emulator.margins.end)?;
        }
        self.cursor(&emulator.shown.grid, emulator.cursor_state(), corner)?;
        self.set_link(&emulator.link)?;
        self.modes(emulator.modes)?;
        if emulator.modes.graphemes {
            self.out += "\x1b[?2027h";
        }
        write!(self.out, "\x1b]2;{}\x07", emulator.title)
    }

    /// Undoes whatever would change how text is painted.
    fn neutral(&mut self) {
        self.out += "\x1b[?6l\x1b[0m\x1b[0\"q\x1b]8;;\x1b\\";
        self.out += &Charsets::default().sequences();
        (self.pen, self.link) = (Style::PLAIN, None);
    }

    fn page(&mut self, page: &Page) -> fmt::Result {
        let cols = self.emulator.cols;
        self.neutral();
        self.out += "\x1b[H\x1b[2J";
        // Only printing across the margin marks a row as wrapped.
        for (y, _) in page.grid.iter().enumerate().filter(|(_, row)| row.wrapped) {
            write!(self.out, "\x1b[{0};{cols}H  \r\x1b[X\x1b[{0};{cols}H\x1b[X", y + 1)?;
        }
        for (y, row) in page.grid.iter().enumerate() {
            self.row(y, &row.cells(cols))?;
        }
        self.cursor(&page.grid, page.saved, Position::default())?;
        self.out += "\x1b7";
        Ok(())
    }

    fn row(&mut self, y: usize, cells: &[LinkedCell]) -> fmt::Result {
        // Clusters go first and from the right, so that none can join the cell before it.
        let mut x = self.emulator.cols;
        for cell in cells.iter().rev() {
            x = x.saturating_sub(cell.0.columns());
            if cell.0.is_cluster() {
                self.go_to(Position { x, y })?;
                self.print(cell)?;
            }
        }
        let mut in_place = false;
        let look = |cell: &Cell| (cell.style(), cell.is_gap());
        for run in cells.chunk_by(|a, b| a.0.is_gap() && look(&a.0) == look(&b.0)) {
            let (style, is_gap) = look(&run[0].0);
            let prints = !is_gap && !run[0].0.is_cluster();
            let erases = is_gap && style != Style::PLAIN;
            if (prints || erases) && !in_place {
                self.go_to(Position { x, y })?;
            }
            if prints {
                self.print(&run[0])?;
            } else if erases {
                self.set_pen(style)?;
                write!(self.out, "\x1b[{}X", run.len())?;
            }
            in_place = prints;
            x += run.len() * run[0].0.columns();
        }
        Ok(())
    }

    fn print(&mut self, (cell, link): &LinkedCell) -> fmt::Result {
        self.set_pen(cell.style())?;
        self.set_link(link)?;
        match cell.is_cluster() {
            true => write!(self.out, "\x1b[?2027h{}\x1b[?2027l", cell.text()),
            false => self.out.write_str(cell.text()),
        }
    }

    /// Puts the cursor in `state`, while the margins have their top left at `corner`.
    fn cursor(&mut self, grid: &Grid, state: SavedCursor, corner: Position) -> fmt::Result {
        let (cols, Position { x, y }) = (self.emulator.cols, state.position);
        let corner = if state.origin { corner } else { Position::default() };
        let relative = |x: usize| Position { x: x.saturating_sub(corner.x), y: y - corner.y };
        if state.origin {
            self.out += "\x1b[?6h";
        }
        match grid[y].cells(cols).last() {
            // Only printing in the last column leaves a wrap pending.
            Some(last) if x == cols => {
                self.go_to(relative(cols.saturating_sub(last.0.columns())))?;
                self.print(last)?;
            }
            _ => self.go_to(relative(x))?,
        }
        self.out += &state.charsets.sequences();
        self.set_pen(state.pen)
    }

    fn go_to(&mut self, place: Position) -> fmt::Result {
        write!(self.out, "\x1b[{};{}H", place.y + 1, place.x + 1)
    }

    fn set_link(&mut self, link: &Option<Url>) -> fmt::Result {
        if self.link == *link {
            return Ok(());
        }
        self.link.clone_from(link);
        write!(self.out, "\x1b]8;;{}\x1b\\", link.as_deref().unwrap_or_default())
    }

    fn set_pen(&mut self, pen: Style) -> fmt::Result {
        let old = std::mem::replace(&mut self.pen, pen);
        if pen == old {
            return Ok(());
        }
        if pen.has(Attribute::Protected) != old.has(Attribute::Protected) {
            write!(self.out, "\x1b[{}\"q", u8::from(pen.has(Attribute::Protected)))?;
        }
        pen.write_sgr(&mut self.out)
    }

    fn modes(&mut self, modes: Modes) -> fmt::Result {
        let letter = |on| if on { 'h' } else { 'l' };
        let tracking = MouseTracking::ALL.map(|tracking| tracking as u16);
        let encodings = MouseEncoding::EXTENDED.map(|encoding| encoding as u16);
        let numbers = [&Modes::SWITCHES[..], &tracking, &encodings].concat();
        // Resets come first, as resetting one mouse mode ends the others.
        for on in [false, true] {
            for number in numbers.iter().filter(|&&number| modes.private(number) == Some(on)) {
                write!(self.out, "\x1b[?{number}{}", letter(on))?;
            }
        }
        // More terminals know this form than mode 66.
        self.out += if modes.application_keypad { "\x1b=" } else { "\x1b>" };
        write!(self.out, "\x1b[4{}\x1b[20{}", letter(modes.insert), letter(modes.newline))?;
        write!(self.out, "\x1b[{} q", modes.cursor_style as u8)?;
        write!(self.out, "\x1b[>4;{}m", modes.modify_other_keys)
    }
}
