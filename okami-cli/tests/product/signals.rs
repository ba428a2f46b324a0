//! Signals, kills and limits on a job's life.

use okami_core::{ErrorCode, Start, Workspace};
use serde_json::json;

use crate::support::*;

#[test]
fn a_background_child_is_a_survivor_and_holds_up_no_exit() {
    let s = Scratch::new();
    let done = s.call("run_shell", json!({"cmd": "sleep 300 & echo $!"}));
    assert_eq!(
        fields(&done, "reason state exit_code survivors"),
        json!(["exited", "exited", 0, 1])
    );
    let killed = s.call("process_kill", json!({"id": done["id"]}));
    assert_eq!(fields(&killed, "exit_code survivors killed_by"), json!([0, 0, null]));
    assert!(!is_alive(text(&done["output"]).parse().unwrap()));
    assert!(!is_alive(number(&done["keeper_pid"])));
}

#[test]
fn what_a_survivor_prints_is_logged() {
    let s = Scratch::new();
    let done =
        s.call("run_shell", json!({"cmd": format!("({}; echo late) & echo early", gate("go"))}));
    s.write("go", "");
    until("the survivor has gone", || s.poll(text(&done["id"]))["survivors"] == 0);
    assert_eq!(s.log(text(&done["id"])), "early\nlate");
}

#[test]
fn a_kill_ends_every_descendant_and_nothing_else() {
    let s = Scratch::new();
    let bystander = s.start(json!({"cmd": "sleep 300"}));
    let cmd = r#"
        setsid sh -c 'echo $$; exec sleep 300' &
        (setsid env -i sh -c 'echo $$; exec sleep 300' &)
        setsid sh -c 'trap "" TERM HUP; echo $$; exec sleep 300' &
        setsid sh -c 'echo $$; kill -STOP $$' &
        wait"#;
    for interactive in [false, true] {
        let id = s.start(json!({"cmd": cmd, "interactive": interactive}));
        until("all four run", || s.poll(&id)["next_offset"] == 4);
        s.call("process_signal", json!({"id": id, "signal": "STOP"}));
        let killed = s.call("process_kill", json!({"id": id, "grace": 0.3}));
        assert_eq!(fields(&killed, "state survivors killed_by"), json!(["exited", 0, "request"]));
        assert!(s.log(&id).lines().take(4).all(|pid| !is_alive(pid.parse().unwrap())));
    }
    assert_eq!(s.poll(&bystander)["state"], "running");
}

#[test]
fn a_kill_lets_a_job_clean_up_and_then_insists() {
    let s = Scratch::new();
    let tidy = s.start(json!({"cmd": "trap 'sleep 0.1 && echo tidied; exit 3' TERM; echo up; while :; do :; done"}));
    s.matched(&tidy, "up");
    assert_eq!(s.call("process_kill", json!({"id": tidy, "grace": 60}))["exit_code"], 3);
    assert_eq!(s.log(&tidy), "up\ntidied");

    let deaf = s.start(json!({"cmd": "trap '' TERM; echo up; while :; do sleep 300 & kill -9 $!; done 2>/dev/null"}));
    s.matched(&deaf, "up");
    let killed = s.call("process_kill", json!({"id": deaf, "grace": 0.1}));
    assert_eq!(fields(&killed, "signal exit_code survivors"), json!(["KILL", 137, 0]));
}

#[test]
fn a_job_started_from_a_job_is_its_own() {
    let s = Scratch::new();
    let outer = s.start(
        json!({"cmd": format!("{OKAMI} -w . process start --name inner -- sleep 300; sleep 300")}),
    );
    s.matched(&outer, "^[0-9a-f]{8}$");
    assert_eq!(s.call("process_kill", json!({"id": outer}))["survivors"], 0);
    assert_eq!(fields(&s.poll("inner"), "state owner"), json!(["running", "agent"]));
}

#[test]
fn a_user_signal_reaches_the_program_and_kills_no_shell_around_it() {
    let s = Scratch::new();
    s.write(
        "sub/prog.py",
        "import signal\nboth = {signal.SIGUSR1, signal.SIGUSR2}\nsignal.pthread_sigmask(signal.SIG_BLOCK, both)\n\
         print('up', flush=True)\nfor _ in both: print(signal.sigwait(both).name, flush=True)\n",
    );
    for cmd in [
        "cd sub && python3 prog.py; echo after",
        "(cd sub && sh -c 'python3 prog.py; :' && :) && echo after",
    ] {
        let id = s.start(json!({"cmd": cmd}));
        s.matched(&id, "up");
        s.call("process_signal", json!({"id": id, "signal": "usr1"}));
        s.matched(&id, "SIGUSR1");
        s.call("process_signal", json!({"id": id, "signal": "SIGUSR2"}));
        assert_eq!(
            fields(&s.exited(&id), "exit_code output"),
            json!([0, "up\nSIGUSR1\nSIGUSR2\nafter"])
        );
    }
}

#[test]
fn a_shell_that_traps_a_user_signal_gets_it() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "trap 'exit 9' USR1; sleep 300 & echo up; wait"}));
    s.matched(&id, "up");
    s.call("process_signal", json!({"id": id, "signal": "USR1"}));
    assert_eq!(s.exited(&id)["exit_code"], 9);
}

#[test]
fn stop_and_cont_show_in_the_state() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "sleep 300"}));
    assert_eq!(s.call("process_signal", json!({"id": id, "signal": "STOP"}))["state"], "stopped");
    assert_eq!(s.call("process_list", json!({"state": "stopped"}))["processes"][0]["id"], id);
    assert_eq!(s.call("process_signal", json!({"id": id, "signal": "CONT"}))["state"], "running");
    s.call("process_signal", json!({"id": id}));
    assert_eq!(fields(&s.exited(&id), "signal exit_code"), json!(["TERM", 143]));
    assert_eq!(s.refusal("process_signal", json!({"id": id})).code(), ErrorCode::NotRunning);
}

#[test]
fn on_a_terminal_a_signal_goes_to_the_foreground_group() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "set -m; sh -c 'echo up; exec sleep 300'; echo status $?", "interactive": true}));
    s.matched(&id, "up");
    s.call("process_signal", json!({"id": id, "signal": "TERM"}));
    assert_eq!(s.matched(&id, "status"), "status 143");
}

#[test]
fn an_end_by_a_real_time_signal_is_recorded() {
    let done = Scratch::new().call("run_shell", json!({"cmd": "kill -40 $$"}));
    assert_eq!(fields(&done, "state signal exit_code"), json!(["exited", "40", 168]));
}

#[test]
fn max_runtime_ends_the_whole_tree() {
    let s = Scratch::new();
    let id =
        s.start(json!({"cmd": "trap '' TERM; setsid sleep 300 & sleep 300", "max_runtime": 0.3}));
    assert_eq!(s.exited(&id)["killed_by"], "max_runtime");
    until("no survivor is left", || s.poll(&id)["survivors"] == 0);
}

#[test]
fn an_ephemeral_job_ends_with_the_last_handle() {
    let s = Scratch::new();
    let host = Workspace::open(s.root()).unwrap().with_keeper(OKAMI);
    let lasting = host.start(Start::new("sleep 300")).unwrap().id().clone();
    let ephemeral =
        host.agent("helper").unwrap().start(Start::new("sleep 300").ephemeral(true)).unwrap();
    let id = ephemeral.id().clone();
    drop(host);
    assert_eq!(s.call("process_wait", json!({"id": id, "timeout": 0.2}))["reason"], "timeout");
    drop(ephemeral);
    assert_eq!(s.exited(&id)["killed_by"], "host_gone");
    assert_eq!(s.poll(&lasting)["state"], "running");

    let id = s.start(json!({"cmd": "sleep 300", "ephemeral": true}));
    s.human.end_ephemeral();
    assert_eq!(s.exited(&id)["killed_by"], "host_gone");
}

#[test]
fn a_signal_that_a_program_asked_for_spares_the_shells_and_filters_around_it() {
    let s = Scratch::new();
    let start = "import signal, sys, time\nwanted = signal.Signals['SIG' + sys.argv[1]]\n";
    s.write(
        "catch.py",
        format!("{start}signal.signal(wanted, lambda *_: sys.exit(print('got')))\nprint('up', flush=True)\ntime.sleep(300)"),
    );
    s.write(
        "block.py",
        format!("{start}signal.pthread_sigmask(signal.SIG_BLOCK, [wanted])\nprint('up', flush=True)\nsignal.sigwait([wanted])\nprint('got')"),
    );
    for (signal, script) in
        [("HUP", "catch"), ("HUP", "block"), ("USR1", "catch"), ("USR2", "block")]
    {
        let program = format!("python3 {script}.py {signal}");
        for (cmd, last) in [
            (format!("cd . && {program}; echo after"), "after"),
            (format!("{program} | tee log"), "got"),
            (format!("trap 'echo bye' EXIT; {program}; :"), "bye"),
            (format!("trap 'echo trapped' {signal}; {program}; :"), "trapped"),
        ] {
            let id = s.start(json!({"cmd": cmd}));
            s.matched(&id, "up");
            s.call("process_signal", json!({"id": id, "signal": signal}));
            let done = s.exited(&id);
            let output = text(&done["output"]);
            assert!(output.starts_with("up\ngot") && output.ends_with(last), "{done}");
            assert_eq!(done["exit_code"], 0, "{done}");
        }
    }
}

#[test]
fn a_hangup_that_no_program_asked_for_ends_the_whole_group() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "sh -c 'echo up; exec sleep 300'; echo after"}));
    s.matched(&id, "up");
    s.call("process_signal", json!({"id": id, "signal": "HUP"}));
    assert_eq!(fields(&s.exited(&id), "signal output"), json!(["HUP", "up"]));
    until("no survivor is left", || s.poll(&id)["survivors"] == 0);
}
