use std::time::Duration;

use nix::sys::signal::Signal;
use okami_core::{OpenTerminal, Process, Usage};
use serde_json::json;

use crate::support::{Scratch, number, signal, until};

fn usage(process: &Process) -> Usage {
    process.usage().unwrap().unwrap()
}

#[test]
fn memory_includes_an_orphan_and_needs_no_answer_from_the_keeper() {
    let scratch = Scratch::new();
    let hog = "import time; held = b'x' * (64 << 20); print('full', flush=True); time.sleep(300)";
    let id = scratch.start(json!({"cmd": format!("(setsid python3 -c \"{hog}\" &); sleep 300")}));
    let idle = scratch.start(json!({"cmd": "sleep 300"}));
    scratch.matched(&id, "full");
    let keeper = number(&scratch.poll(&id)["keeper_pid"]);
    let process = scratch.human.process(&id).unwrap();
    signal(keeper, Signal::SIGSTOP);
    until("the orphan counts", || usage(&process).resident_bytes > 64 << 20);
    signal(keeper, Signal::SIGCONT);
    assert!(usage(&process).resident_bytes < 128 << 20);
    assert!(usage(&scratch.human.process(&idle).unwrap()).resident_bytes < 32 << 20);
}

#[test]
fn time_never_falls_while_children_come_and_go() {
    let scratch = Scratch::new();
    let id = scratch.start(json!({"cmd": "while :; do seq 3000000 >/dev/null; done"}));
    let process = scratch.human.process(&id).unwrap();
    let mut most = Duration::ZERO;
    until("it has used a second", || {
        let now = usage(&process).cpu_time;
        assert!(now >= most, "{now:?} after {most:?}");
        most = now;
        now > Duration::from_secs(1)
    });
}

#[test]
fn a_terminal_has_usage_and_what_has_ended_or_is_lost_has_none() {
    let scratch = Scratch::new();
    let terminal = scratch.human.open_terminal(OpenTerminal::new("main").shell("bash")).unwrap();
    let shell = scratch.human.process(&terminal.info().unwrap().process.id).unwrap();
    assert!(usage(&shell).resident_bytes > 0);
    terminal.close().unwrap();
    assert_eq!(shell.usage().unwrap(), None);

    let lost = scratch.start(json!({"cmd": "sleep 300"}));
    scratch.kill_keeper(&lost);
    assert_eq!(scratch.human.process(&lost).unwrap().usage().unwrap(), None);
}
