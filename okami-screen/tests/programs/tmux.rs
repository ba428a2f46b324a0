//! A tmux pane that is given output and asked what it shows.

use std::fs::File;
use std::io::Write;
use std::process::Command;
use std::time::Instant;

use okami_screen::Screen;
use tempfile::TempDir;

use crate::recording::{COLS, DEADLINE, ROWS};

pub(crate) struct Tmux {
    folder: TempDir,
    pieces: usize,
}

impl Tmux {
    pub(crate) fn start() -> Tmux {
        let tmux = Tmux { folder: TempDir::new().unwrap(), pieces: 0 };
        let (cols, rows) = (COLS.to_string(), ROWS.to_string());
        let line = r"stty raw -echo; printf '\033]2;piece 0\007'; exec cat >/dev/null";
        tmux.run(&["new-session", "-d", "-x", &cols, "-y", &rows, "sh", "-c", line]);
        tmux.until_shown();
        tmux
    }

    /// Adds `output`, and returns the pane's cells, and its cursor's row and column.
    pub(crate) fn show(&mut self, output: &[u8]) -> (Screen, (u16, u16)) {
        self.pieces += 1;
        let mut tty = File::options().write(true).open(self.ask("#{pane_tty}")).unwrap();
        tty.write_all(output).unwrap();
        write!(tty, "\x1b]2;piece {}\x07", self.pieces).unwrap();
        self.until_shown();
        let mut screen = Screen::new(COLS, ROWS).unwrap();
        // It marks line drawing with SO and SI.
        screen.feed(b"\x1b)0");
        let cells = self.run(&["capture-pane", "-p", "-e", "-N"]);
        screen.feed(cells.replace('\n', "\r\n").as_bytes());
        let [row, col] =
            ["#{cursor_y}", "#{cursor_x}"].map(|it| self.ask(it).parse::<u16>().unwrap());
        (screen, (row, col.min(COLS - 1)))
    }

    fn until_shown(&self) {
        let deadline = Instant::now() + DEADLINE;
        while self.ask("#{pane_title}") != format!("piece {}", self.pieces) {
            assert!(Instant::now() < deadline, "tmux did not take the output");
        }
    }

    fn ask(&self, format: &str) -> String {
        self.run(&["display-message", "-p", format])
    }

    /// What the command prints, less its last newline.
    fn run(&self, words: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.folder.path().join("socket"));
        let mut printed = tmux.args(words).env("LC_ALL", "C.UTF-8").output().unwrap().stdout;
        printed.pop();
        String::from_utf8(printed).unwrap()
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}
