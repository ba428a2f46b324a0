//! The round trip of `true` in a shared terminal, beside the same typed at a bare bash.

use std::error::Error;
use std::io::{Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use okami_core::{OpenTerminal, Workspace};
use portable_pty::{CommandBuilder, PtySize, native_pty_system};

const PROMPT: &str = "ready> ";
const ROUNDS: usize = 10;
const TRIPS: usize = 200;

type Trip = Box<dyn FnMut() -> Result<(), Box<dyn Error>>>;

pub(crate) fn run() -> Result<(), Box<dyn Error>> {
    let home = tempfile::tempdir()?;
    std::fs::write(home.path().join(".bashrc"), format!("PS1='{PROMPT}'; unset HISTFILE\n"))?;
    let agent = Workspace::open(home.path())?.agent("bench")?;
    let open = OpenTerminal::new("bench")
        .shell("bash")
        .env("HOME", home.path().to_string_lossy())
        .ephemeral(true);
    let terminal = agent.open_terminal(open)?;
    let shared = terminal.clone();
    let okami: Trip = Box::new(move || match shared.run("true")?.command.exit_code {
        Some(0) => Ok(()),
        other => Err(format!("true gave {other:?}").into()),
    });

    let mut contenders = [(bare(home.path())?, Vec::new()), (okami, Vec::new())];
    for _ in 0..ROUNDS {
        for (trip, times) in &mut contenders {
            for _ in 0..TRIPS {
                let started = Instant::now();
                trip()?;
                times.push(started.elapsed());
            }
        }
    }
    terminal.close()?;

    let [bare, okami] = contenders.map(|(_, mut times)| {
        times.sort();
        [50, 99].map(|percent| Duration::as_secs_f64(&times[times.len() * percent / 100]) * 1e3)
    });
    println!(
        "\nRound trip of `true`, in ms; {} back to back, in {ROUNDS} turns each",
        ROUNDS * TRIPS
    );
    println!("{:<14}{:>8}{:>8}", "", "median", "99%");
    for (name, [median, slow]) in [("bare bash", bare), ("Terminal::run", okami)] {
        println!("{name:<14}{median:>8.3}{slow:>8.3}");
    }
    println!("{:<14}{:>7.1}x", "ratio", okami[0] / bare[0]);
    Ok(())
}

/// Types `true` and Enter, and reads up to the next prompt. Dropping it hangs bash up.
fn bare(home: &Path) -> Result<Trip, Box<dyn Error>> {
    let pty = native_pty_system().openpty(PtySize { cols: 120, rows: 40, ..PtySize::default() })?;
    let mut bash = CommandBuilder::new("bash");
    bash.env("HOME", home);
    bash.env("TERM", "xterm-256color");
    pty.slave.spawn_command(bash)?;
    let (mut reader, mut writer) = (pty.master.try_clone_reader()?, pty.master.take_writer()?);
    let mut await_prompt = move || -> Result<(), Box<dyn Error>> {
        let (mut seen, mut buffer) = (Vec::new(), [0; 4096]);
        while !seen.ends_with(PROMPT.as_bytes()) {
            match reader.read(&mut buffer)? {
                0 => return Err("bash has ended".into()),
                count => seen.extend_from_slice(&buffer[..count]),
            }
        }
        Ok(())
    };
    await_prompt()?;
    Ok(Box::new(move || {
        writer.write_all(b"true\r")?;
        await_prompt()
    }))
}
