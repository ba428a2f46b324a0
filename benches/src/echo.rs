//! From a key at the person's terminal to its echo there, through `okami attach` and through tmux.

use std::io::Write;
use std::time::Duration;

use okami_core::OpenTerminal;

use crate::measure::{Trial, in_turns, percentile};
use crate::peers::{Bare, Tmux};
use crate::scratch::{Scratch, okami};
use crate::{Result, report};

const KEYS: usize = 1000;
/// Between one key and the next, so that each finds everything asleep, as a person's does.
const PAUSE: Duration = Duration::from_millis(3);
const PROMPT: &str = "ready>";

pub(crate) fn run() -> Result {
    let scratch = Scratch::new()?;
    let (root, home) = (scratch.root(), scratch.root().to_string_lossy());
    std::fs::write(root.join(".bashrc"), format!("PS1='{PROMPT} '; unset HISTFILE\n"))?;
    scratch.workspace.open_terminal(OpenTerminal::new("t").shell("bash").env("HOME", &*home))?;
    let server = Tmux::start("HOME=$PWD exec bash", root)?;
    let (okami, socket) = (okami()?, server.socket.to_string_lossy());
    let typists = [
        typist(Bare::spawn(&[&okami.to_string_lossy(), "-w", &home, "attach", "t"], root)?)?,
        typist(Bare::spawn(&["tmux", "-S", &socket, "attach"], root)?)?,
        typist(Bare::spawn(&["bash"], root)?)?,
    ];
    let times = in_turns(typists, KEYS, 1, || {
        std::thread::sleep(PAUSE);
        Ok(())
    })?;
    report::table("A key's echo from bash, in µs", ["", "Okami", "tmux", "bare", "of tmux"]);
    for (name, percent) in [("median", 50), ("99th percentile", 99)] {
        let micros = times.each_ref().map(|times| percentile(times, percent) * 1e6);
        report::row(name, &micros, &[micros[0] / micros[1]]);
    }
    Ok(())
}

/// Types the next key at each call, and reads until that shows.
fn typist(mut terminal: Bare) -> Result<Trial<'static>> {
    terminal.read_until(|seen| seen.windows(PROMPT.len()).any(|part| part == PROMPT.as_bytes()))?;
    // No escape sequence has these, and one that a repaint draws again is not the one that is due.
    let mut keys = b"jvwyzNOQUVWY".iter().cycle();
    Ok(Box::new(move || {
        let key = *keys.next().ok_or("no key")?;
        terminal.keys.write_all(&[key])?;
        terminal.read_until(|seen| seen.contains(&key)).map(drop)
    }))
}
