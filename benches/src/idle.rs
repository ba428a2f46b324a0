//! What a keeper costs while nothing happens, beside a tmux server. It fails if a keeper wakes up.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use okami_core::{OpenTerminal, Start};

use crate::peers::Tmux;
use crate::scratch::Scratch;
use crate::{Result, report};

/// Time for the work that a start leaves for later.
const SETTLE: Duration = Duration::from_secs(3);
const WATCH: Duration = Duration::from_secs(20);

pub(crate) fn run() -> Result {
    let scratch = Scratch::new()?;
    let (workspace, home) = (&scratch.workspace, scratch.root().to_string_lossy());
    let job = workspace.start(Start::new("seq 1000; sleep 600").watch("error").notify(true))?;
    let terminal =
        workspace.open_terminal(OpenTerminal::new("t").shell("bash").env("HOME", home))?;
    terminal.run("seq 1000")?;
    let server = Tmux::start("seq 1000; HOME=$PWD exec bash", scratch.root())?;
    let pids = [
        terminal.info()?.process.keeper_pid,
        job.info()?.keeper_pid,
        server.ask(&["display", "-p", "#{pid}"])?.parse()?,
    ];
    sleep(SETTLE);
    let before = pids.map(switches);
    sleep(WATCH);
    report::table("Idle, after 1,000 lines", ["", "a terminal's keeper", "a job's", "tmux"]);
    let (mut memory, mut wakeups) = (Vec::new(), Vec::new());
    for (pid, before) in pids.into_iter().zip(before) {
        let rollup = fs::read_to_string(format!("/proc/{pid}/smaps_rollup"))?;
        memory.push(sum(&rollup, "Anonymous:") * 1024.0 / 1e6);
        wakeups.push(switches(pid)? - before?);
    }
    report::row("private memory, MB", &memory, &[]);
    report::row(&format!("wake-ups in {} s", WATCH.as_secs()), &wakeups, &[]);
    if wakeups[..2] == [0.0; 2] { Ok(()) } else { Err("an idle keeper woke up".into()) }
}

/// How often the threads of `pid` have left a processor.
fn switches(pid: u32) -> Result<f64> {
    let threads = fs::read_dir(format!("/proc/{pid}/task"))?;
    let statuses = threads.map(|thread| fs::read_to_string(thread?.path().join("status")));
    Ok(sum(&statuses.collect::<std::io::Result<String>>()?, "ctxt_switches:"))
}

/// The sum of the numbers that follow `label` on the lines that have it.
fn sum(text: &str, label: &str) -> f64 {
    let number = |line: &str| line.split_once(label)?.1.split_whitespace().next()?.parse().ok();
    text.lines().filter_map(number).fold(0.0, |sum, one: f64| sum + one)
}
