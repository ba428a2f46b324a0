//! A job's output on its way into the redacted log, through a terminal and through a pipe.

use std::io::Read;
use std::process::Command;

use okami_core::Start;

use crate::measure::{Trial, in_turns};
use crate::peers::{Bare, Tmux};
use crate::scratch::Scratch;
use crate::screen::plain_stream;
use crate::{Result, report};

const ROUNDS: usize = 21;
const BYTES: usize = 32 << 20;

pub(crate) fn run() -> Result {
    let scratch = Scratch::new()?;
    let (text, root) = (plain_stream(BYTES).replace('\r', ""), scratch.root());
    std::fs::write(root.join("plain"), &text)?;
    let speed = |times: &[f64]| text.len() as f64 / 1e6 / times[ROUNDS / 2];
    let okami = |interactive: bool| -> Trial {
        let scratch = &scratch;
        Box::new(move || scratch.finish(Start::new("cat plain").interactive(interactive)).map(drop))
    };
    // Freeing the last round's file is no part of any round's time.
    let tidy = || {
        let _ = std::fs::remove_file(root.join("copy"));
        scratch.clean()
    };

    let bare: Trial = Box::new(|| {
        let (mut cat, mut buffer) = (Bare::spawn(&["cat", "plain"], root)?, vec![0; 64 << 10]);
        while cat.output.read(&mut buffer)? > 0 {}
        Ok(())
    });
    let server = Tmux::start("cat", root)?;
    let tmux: Trial = Box::new(|| {
        let (folder, cmd) = (root.to_string_lossy(), "cat plain; tmux wait-for -S done");
        server.ask(&["new-window", "-c", &folder, cmd, ";", "wait-for", "done"]).map(drop)
    });
    let [ours, bare, tmux] =
        in_turns([okami(true), bare, tmux], ROUNDS, 1, tidy)?.map(|times| speed(&times));
    let columns = ["through", "Okami", "bare `read`", "tmux", "of bare", "of tmux"];
    report::table("32 MiB into the log, in MB/s", columns);
    report::row("a terminal", &[ours, bare, tmux], &[ours / bare, ours / tmux]);

    let copy: Trial = Box::new(|| {
        let mut bash = Command::new("bash");
        let copied = bash.args(["-c", "cat plain | cat >copy"]).current_dir(root).status()?;
        if copied.success() { Ok(()) } else { Err("cat failed".into()) }
    });
    let [ours, copy] = in_turns([okami(false), copy], ROUNDS, 1, tidy)?.map(|times| speed(&times));
    report::table("The same", ["through", "Okami", "`cat`", "of `cat`"]);
    report::row("a pipe", &[ours, copy], &[ours / copy]);
    Ok(())
}
