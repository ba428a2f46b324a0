//! Records real programs afresh, and checks the screen against tmux's at many points of each.

#![cfg(target_os = "linux")]

mod recording;
mod tmux;

use std::path::{Path, PathBuf};

use okami_screen::{Cell, Color, Screen};
use recording::{COLS, ROWS, Recording};
use tmux::Tmux;

/// Where `scripts/install-shells` puts the programs.
fn installed() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/shells/programs");
    if !folder.exists() {
        eprintln!("SKIPPED: scripts/install-shells has not installed the programs");
    }
    folder.canonicalize().ok()
}

/// A screen that offers programs no more than tmux can do.
fn without_margins() -> Screen {
    let mut screen = Screen::new(COLS, ROWS).unwrap();
    screen.start_spool();
    screen
}

/// What can be seen of each cell of a row.
fn look(screen: &Screen, row: u16) -> Vec<String> {
    let look = |cell: &Cell| match (cell.text(), cell.style()) {
        (" ", style) if !style.inverse() && style.underline().is_none() => {
            format!("{:?}", style.background())
        }
        _ => format!("{cell:?}"),
    };
    screen.row_cells(row).unwrap().iter().map(look).collect()
}

fn agrees_with_tmux(recording: &Recording) {
    let (bytes, mut tmux) = (recording.bytes(), Tmux::start());
    let mut screen = Screen::new(COLS, ROWS).unwrap();
    let sequences: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at] == 0x1b).collect();
    let (mut start, mut has_style) = (0, false);
    for &end in sequences.iter().rev().step_by(sequences.len() / 25 + 1).rev() {
        // Not between a string and its terminator.
        let end = if bytes.get(end + 1) == Some(&b'\\') { end + 2 } else { end };
        screen.feed(&bytes[start..end]);
        screen.end_frame();
        let (theirs, cursor) = tmux.show(&bytes[start..end]);
        assert_eq!(screen.text(), theirs.text(), "after {end} bytes");
        assert_eq!((screen.cursor().row, screen.cursor().col), cursor, "after {end} bytes");
        for row in 0..ROWS {
            // tmux leaves out the end of a row that was only erased, whatever its colour.
            let cells = theirs.row_cells(row).unwrap();
            let len = cells.iter().rposition(|cell| cell.text() != " ").map_or(0, |x| x + 1);
            assert_eq!(look(&screen, row)[..len], look(&theirs, row)[..len], "row {row}, {end}");
            has_style |= cells.iter().any(|cell| cell.style().background() != Color::Default);
        }
        start = end;
    }
    assert!(has_style, "the program never drew");
}

fn edit_in_neovim(programs: &Path, screen: Screen) -> Recording {
    let line =
        "for n in $(seq 200); do printf 'let x%s = \"日本語 é\";\\t// %s\\n' $n $n; done >a.rs
        exec nvim --clean -n -c 'set number cursorline termguicolors' a.rs";
    let mut nvim = Recording::start(programs, line, screen);
    nvim.until("x20 ");
    let steps = [":vsplit\r", "3\x05", "\x04", "\x17l5\x05", "2\x19", "/x7\r", "onew\x1b", "2dd"];
    for (step, keys) in steps.into_iter().enumerate() {
        nvim.press(keys);
        nvim.press(&format!("\x1b[27u:echo 'step' {step}\r"));
        nvim.until(&format!("step {step}"));
    }
    nvim
}

#[test]
fn neovim() {
    let Some(programs) = installed() else { return };
    let nvim = edit_in_neovim(&programs, without_margins());
    assert!(nvim.has_sent("\x1b[?2026h") && nvim.has_sent("\x1b[?2027h"));
    agrees_with_tmux(&nvim);
}

#[test]
fn neovim_draws_the_same_with_side_margins_as_without() {
    let Some(programs) = installed() else { return };
    let with = edit_in_neovim(&programs, Screen::new(COLS, ROWS).unwrap());
    let without = edit_in_neovim(&programs, without_margins());
    assert!(with.has_sent("\x1b[?69h") && !without.has_sent("\x1b[?69h"));
    for row in 0..ROWS {
        assert_eq!(look(&with.screen, row), look(&without.screen, row), "row {row}");
    }
}

#[test]
fn htop() {
    let Some(programs) = installed() else { return };
    let mut htop = Recording::start(&programs, "exec htop --readonly -d 1", without_margins());
    for (keys, text) in [("", "PID"), (">", "Sort by"), ("\x1bOB\r", "F1Help"), ("S", "Meters")] {
        htop.press(keys);
        htop.until(text);
    }
    agrees_with_tmux(&htop);
}

#[test]
fn fzf() {
    let Some(programs) = installed() else { return };
    let line = "seq -f 'ファイル %g' 500 | fzf --border --preview 'echo of {}'";
    let mut fzf = Recording::start(&programs, line, without_margins());
    for (keys, text) in [("", "500/500"), ("\x10\x10", "of ファイル 3"), ("499", "of ファイル 499")]
    {
        fzf.press(keys);
        fzf.until(text);
    }
    agrees_with_tmux(&fzf);
}

#[test]
fn textual() {
    const APP: &str = "
from textual.app import App
from textual.widgets import DataTable, Footer, Header, Input

class Demo(App):
    def compose(self):
        yield from (Header(), Input(placeholder='name'), DataTable(zebra_stripes=True), Footer())

    def on_mount(self):
        table = self.query_one(DataTable)
        table.add_columns('row', 'word')
        table.add_rows((f'row {n}', '語' * (n % 9)) for n in range(200))

Demo().run()
";
    let Some(programs) = installed() else { return };
    let line = format!("exec {}/python/bin/python -c \"{APP}\"", programs.display());
    let mut app = Recording::start(&programs, &line, without_margins());
    for (keys, text) in
        [("", "row 9"), ("añb", "añb"), ("\t\x1b[6~\x1b[6~", "row 60"), ("\x10", "Search")]
    {
        app.press(keys);
        app.until(text);
    }
    assert!(app.has_sent("\x1b[?2026h"));
    agrees_with_tmux(&app);
}
