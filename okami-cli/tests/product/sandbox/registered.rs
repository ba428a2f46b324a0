//! A registered value reaches every keeper, or the host hears that it has not.

use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::Signal;
use okami_core::{ErrorCode, Start};

use super::*;

#[test]
fn a_value_that_is_registered_during_a_start_reaches_that_job() {
    let (s, value) = (Scratch::new(), made_up(20));
    let root = s.root().display();
    // Its order has been written by the time that it goes on.
    let held = gate(&format!("{root}/go"));
    s.write("keeper", format!("#!/bin/bash\n: >{root}/begun; {held}; exec {OKAMI} \"$@\"\n"));
    std::fs::set_permissions(s.root().join("keeper"), PermissionsExt::from_mode(0o755)).unwrap();
    s.write("out", &value);
    let slow = s.agent.clone().with_keeper(s.root().join("keeper"));
    let id = std::thread::scope(|scope| {
        let start = scope.spawn(|| slow.start(Start::new(format!("{}; cat out", gate("print")))));
        until("the start has begun", || s.root().join("begun").exists());
        let register = scope.spawn(|| s.human.register_secret(&value));
        until("the host has the value", || s.human.redactor().redact(&value) == MASK);
        s.write("go", "");
        register.join().unwrap().unwrap();
        s.write("print", "");
        start.join().unwrap().unwrap().id().to_string()
    });
    assert_eq!(s.exited(&id)["output"], MASK);
}

#[test]
fn a_keeper_that_cannot_be_reached_is_named_and_the_others_are_told() {
    let (s, value) = (Scratch::new(), made_up(20));
    s.write("out", &value);
    let ids = [(); 4].map(|()| s.start(json!({"cmd": format!("{}; cat out", gate("go"))})));
    let [cut_off, stopped, damaged, well] = &ids;
    let record = |id| s.folder_of(id).join("record.json");
    let intact = std::fs::read(record(damaged)).unwrap();
    let keeper = number(&s.poll(stopped)["keeper_pid"]);
    std::fs::remove_file(s.folder_of(cut_off).join("keeper.sock")).unwrap();
    std::fs::write(record(damaged), "{").unwrap();
    signal(keeper, Signal::SIGSTOP);

    let error = s.human.register_secret(&value).unwrap_err();
    signal(keeper, Signal::SIGCONT);
    std::fs::write(record(damaged), intact).unwrap();
    assert_eq!(error.code(), ErrorCode::Io);
    assert_eq!(ids.each_ref().map(|id| error.to_string().contains(id)), [true, true, false, false]);
    s.write("go", "");
    for id in [damaged, well] {
        assert_eq!(s.exited(id)["output"], MASK);
    }
}

#[test]
fn a_registered_word_is_hidden_anywhere_in_jobs_and_terminals() {
    let s = Scratch::new();
    s.call("terminal_open", json!({"name": "t", "shell": "dash"}));
    s.human.register_secret("bookstore").unwrap();
    let cmd = "printf 'import book%s' store";
    let in_terminal = json!({"terminal": "t", "cmd": cmd, "wait_for_prompt": 60});
    for ran in [s.call("run_shell", json!({"cmd": cmd})), s.call("terminal_run", in_terminal)] {
        assert_eq!(ran["output"], format!("import {MASK}"));
    }
}
