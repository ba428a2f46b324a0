//! The round trip of `true` in a shared terminal and as a job, each beside a bare bash.

use std::io::Write;
use std::process::Command;

use okami_core::{Backend, OpenTerminal, Start, Wait};

use crate::measure::{Trial, in_turns, percentile};
use crate::peers::Bare;
use crate::scratch::Scratch;
use crate::{Result, report};

const PROMPT: &str = "ready> ";

pub(crate) fn run() -> Result {
    let scratch = Scratch::new()?;
    let home = scratch.root();
    std::fs::write(home.join(".bashrc"), format!("PS1='{PROMPT}'; unset HISTFILE\n"))?;
    let open = OpenTerminal::new("bench").shell("bash").env("HOME", home.to_string_lossy());
    let terminal = scratch.workspace.agent("bench")?.open_terminal(open)?;
    let okami: Trial = Box::new(|| match terminal.run("true")?.command.exit_code {
        Some(0) => Ok(()),
        other => Err(format!("true gave {other:?}").into()),
    });

    let at_prompt = |seen: &[u8]| seen.ends_with(PROMPT.as_bytes());
    let mut bash = Bare::spawn(&["bash"], home)?;
    bash.read_until(at_prompt)?;
    let bare: Trial = Box::new(|| {
        bash.keys.write_all(b"true\r")?;
        bash.read_until(at_prompt).map(drop)
    });

    let times = in_turns([okami, bare], 10, 200, || Ok(()))?;
    report::table("`true` from Rust, in ms", ["", "Okami", "bare bash", "ratio"]);
    for (name, percent) in [("median", 50), ("99th percentile", 99)] {
        let [ours, bare] = times.each_ref().map(|times| percentile(times, percent) * 1e3);
        report::row(name, &[ours, bare], &[ours / bare]);
    }
    Ok(())
}

pub(crate) fn job() -> Result {
    let scratch = Scratch::new()?;
    let okami: Trial = Box::new(|| scratch.finish(Start::new("true")).map(drop));
    let bare: Trial =
        Box::new(|| Ok(Command::new("bash").args(["-c", "true"]).output().map(drop)?));
    let agent = scratch.workspace.agent("bench")?;
    let confined: Trial =
        Box::new(|| match agent.run(Start::new("true"), Wait::new())?.polled.process {
            ran if ran.backend == Backend::Confined && ran.state.exit_code() == Some(0) => Ok(()),
            ran => Err(format!("true has {} on {}", ran.state, ran.backend).into()),
        });
    let times = in_turns([okami, confined, bare], 50, 10, || Ok(()))?;
    report::table("`true` as a job from Rust, median ms", ["", "Okami", "`bash -c`", "ratio"]);
    let [local, confined, bare] = times.each_ref().map(|times| percentile(times, 50) * 1e3);
    for (name, ours) in [("local", local), ("confined", confined)] {
        report::row(name, &[ours, bare], &[ours / bare]);
    }
    Ok(())
}
