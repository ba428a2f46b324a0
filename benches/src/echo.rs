//! From a key at the person's terminal to its echo there, through `okami attach` and through tmux.

use std::io::Write;
use std::time::{Duration, Instant};

use okami_core::OpenTerminal;

use crate::measure::{Trial, in_turns, percentile};
use crate::peers::{Bare, Tmux};
use crate::scratch::{Scratch, okami};
use crate::slow_disk::{STALL_SECONDS, SlowDisk};
use crate::{Result, report};

const KEYS: usize = 1000;
/// Between one key and the next, so that each finds everything asleep, as a person's does.
const PAUSE: Duration = Duration::from_millis(3);
const PROMPT: &str = "ready>";

pub(crate) fn run() -> Result {
    let scratch = Scratch::new()?;
    let (_server, terminals) = attach(&scratch)?;
    print("A key's echo from bash, in µs", &type_keys(terminals)?);
    Ok(())
}

/// The same while each of the keeper's writes to the disk blocks. tmux writes nothing there.
pub(crate) fn stalled() -> Result {
    let disk = SlowDisk::build()?;
    let scratch = Scratch::with_keeper(disk.keeper())?;
    let (_server, terminals) = attach(&scratch)?;
    let started = Instant::now();
    let (times, writes) = disk.stalled(|| type_keys(terminals))?;
    if writes == 0 {
        return Err("the keeper wrote nothing to the disk, so nothing stalled".into());
    }
    print("A key's echo from bash while the disk stalls, in µs", &times);
    let seconds = started.elapsed().as_secs();
    println!("\nIn those {seconds} s, {writes} writes blocked for {STALL_SECONDS} s each.");
    Ok(())
}

/// A bash at its prompt behind Okami, one behind tmux, and a bare one.
fn attach(scratch: &Scratch) -> Result<(Tmux, [Bare; 3])> {
    let (root, home) = (scratch.root(), scratch.root().to_string_lossy());
    // On a full screen, each row that the keys fill sends a line to the log.
    std::fs::write(root.join(".bashrc"), format!("seq 100; PS1='{PROMPT} '; unset HISTFILE\n"))?;
    scratch.workspace.open_terminal(OpenTerminal::new("t").shell("bash").env("HOME", &*home))?;
    let server = Tmux::start("HOME=$PWD exec bash", root)?;
    let (okami, socket) = (okami()?, server.socket.to_string_lossy());
    let mut terminals = [
        Bare::spawn(&[&okami.to_string_lossy(), "-w", &home, "attach", "t"], root)?,
        Bare::spawn(&["tmux", "-S", &socket, "attach"], root)?,
        Bare::spawn(&["bash"], root)?,
    ];
    for terminal in &mut terminals {
        terminal.read_until(|seen| String::from_utf8_lossy(seen).contains(PROMPT))?;
    }
    Ok((server, terminals))
}

fn type_keys(terminals: [Bare; 3]) -> Result<[Vec<f64>; 3]> {
    in_turns(terminals.map(next_key), KEYS, 1, || {
        std::thread::sleep(PAUSE);
        Ok(())
    })
}

/// Types the next key at each call, and reads until that shows.
fn next_key(mut terminal: Bare) -> Trial<'static> {
    // No escape sequence has these, and one that a repaint draws again is not the one that is due.
    let mut keys = b"jvwyzNOQUVWY".iter().cycle();
    Box::new(move || {
        let key = *keys.next().ok_or("no key")?;
        terminal.keys.write_all(&[key])?;
        terminal.read_until(|seen| seen.contains(&key)).map(drop)
    })
}

fn print(title: &str, times: &[Vec<f64>; 3]) {
    report::table(title, ["", "Okami", "tmux", "bare", "of tmux"]);
    for (name, percent) in [("median", 50), ("99th percentile", 99), ("slowest", 100)] {
        let micros = times.each_ref().map(|times| percentile(times, percent) * 1e6);
        report::row(name, &micros, &[micros[0] / micros[1]]);
    }
}
