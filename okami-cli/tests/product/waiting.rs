//! What ends a wait, and what must not.

use serde_json::json;

use crate::support::*;

#[test]
fn an_unfinished_line_is_shown_and_matched_but_not_passed() {
    let s = Scratch::new();
    for interactive in [false, true] {
        let cmd =
            format!("echo one; printf 'Continue? '; {}; echo yes", gate(&interactive.to_string()));
        let id = s.start(json!({"cmd": cmd, "watch": "Continue", "interactive": interactive}));
        assert_eq!(s.matched(&id, r"\? $"), "Continue? ");
        assert_eq!(fields(&s.poll(&id), "output next_offset"), json!(["one\nContinue? ", 1]));
        assert_eq!(
            fields(&s.call("process_log", json!({"id": id})), "next_offset total_lines"),
            json!([1, 2])
        );
        let lines = || {
            s.events()
                .iter()
                .filter(|e| e["id"] == id)
                .map(|e| e["line"].clone())
                .collect::<Vec<_>>()
        };
        until("the watch has fired", || !lines().is_empty());
        s.write(&interactive.to_string(), "");
        assert_eq!(s.wait(&id, "exited", json!({"since": 1}))["output"], "Continue? yes");
        assert_eq!(lines(), ["Continue? "]);
    }
}

#[test]
fn a_pattern_finds_old_output_unless_since_is_past_it() {
    let s = Scratch::new();
    let id =
        s.start(json!({"cmd": format!("echo ready 1; {}; echo ready 2; sleep 300", gate("go"))}));
    until("the first line is there", || s.log(&id) == "ready 1");
    let first = s.wait(&id, "matched", json!({"pattern": "ready"}));
    assert_eq!(first["line"], "ready 1");
    let again =
        json!({"id": id, "pattern": "ready", "since": first["next_offset"], "timeout": 0.2});
    assert_eq!(s.call("process_wait", again.clone())["reason"], "timeout");
    s.write("go", "");
    assert_eq!(s.wait(&id, "matched", again)["line"], "ready 2");
}

#[test]
fn after_a_write_the_old_prompt_does_not_match() {
    let s = Scratch::new();
    let cmd = format!("read -p 'ask> '; {}; echo $REPLY done; read -p 'ask> '", gate("go"));
    let id = s.start(json!({"cmd": cmd, "interactive": true}));
    s.matched(&id, "ask> ");
    s.call("process_write", json!({"id": id, "data": "one"}));
    assert_eq!(
        s.call("process_wait", json!({"id": id, "pattern": "ask> ", "timeout": 0.3}))["reason"],
        "timeout"
    );
    s.write("go", "");
    assert_eq!(
        s.wait(&id, "matched", json!({"pattern": "ask> "}))["output"],
        "ask> one\none done\nask> "
    );
    s.call("process_write", json!({"id": id, "data": "two"}));
    until("the keeper has gone", || !is_alive(number(&s.poll(&id)["keeper_pid"])));
    s.wait(&id, "exited", json!({"pattern": "ask> "}));
}

#[test]
fn a_timeout_leaves_the_job_alone_whatever_it_printed() {
    let s = Scratch::new();
    let cmd = format!("echo 'Build succeeded, exit code 0'; printf '$ '; {}; exit 4", gate("go"));
    let timed_out = s.call("run_shell", json!({"cmd": cmd, "timeout": 0.3}));
    assert_eq!(fields(&timed_out, "reason state exit_code"), json!(["timeout", "running", null]));
    let id = text(&timed_out["id"]);
    assert_eq!(s.okami(&["process", "wait", id, "-t", "0.1"]).code, 124);
    s.write("go", "");
    assert_eq!(s.okami(&["process", "wait", id]).code, 4);
}

#[test]
fn a_program_blocked_on_its_terminal_is_waiting_for_input() {
    let s = Scratch::new();
    let readers = [
        "read -p 'Name: '",
        "python3 -c 'input()'",
        "python3 -c 'import getpass; getpass.getpass()'",
        "python3 -c 'import select; select.select([0], [], [])'",
        "python3 -c 'import select; p = select.poll(); p.register(0, select.POLLIN); p.poll()'",
        "python3 -c 'import select; p = select.epoll(); p.register(0, select.EPOLLIN); p.poll()'",
        "sleep 0.2; cat | sort",
    ];
    for cmd in readers {
        let id = s.start(json!({"cmd": cmd, "interactive": true}));
        assert_eq!(s.wait(&id, "input", json!({}))["waiting_for_input"], true, "{cmd}");
        assert_eq!(s.okami(&["process", "wait", &id, "-t", "0.05"]).code, 124);
    }
}

#[test]
fn a_reader_that_a_signal_has_woken_is_not_waiting_though_it_has_yet_to_end() {
    let s = Scratch::new();
    // A tracer holds it on its way out, as a lock in the kernel can for a moment.
    s.write(
        "hold.py",
        "import ctypes, os, signal
reader = os.fork()
if reader == 0:
    assert ctypes.CDLL(None).ptrace(0, 0, 0, 0) == 0
    print('reader', os.getpid())
    os.read(0, 1)
else:
    os.wait()
    print('held')
    signal.pause()
",
    );
    let id = s.start(json!({"cmd": "exec python3 hold.py", "interactive": true}));
    let reader = s.matched(&id, r"^reader \d+$")["reader ".len()..].parse().unwrap();
    s.wait(&id, "input", json!({}));
    signal(reader, nix::sys::signal::Signal::SIGTERM);
    s.matched(&id, "^held$");
    until("it is not waiting", || s.poll(&id)["waiting_for_input"] == false);
}

#[test]
fn a_quiet_program_is_not_and_a_doubtful_one_is_unknown() {
    let s = Scratch::new();
    let python = |code| {
        format!(
            "exec python3 -uc 'import select, socket, threading, time; s = socket.socket(); s.bind((\"127.0.0.1\", 0)); s.listen(); {code}'"
        )
    };
    let cases = [
        ("echo up; sleep 300".to_owned(), json!(false)),
        ("echo up; sleep 300 | cat".to_owned(), json!(false)),
        ("echo up; while :; do :; done".to_owned(), json!(false)),
        (python("print(\"up\"); s.accept()"), json!(false)),
        (python("print(\"up\"); select.select([0, s], [], [])"), json!(null)),
        (python("print(\"up\"); select.select([0], [], [], 300)"), json!(null)),
        (python("threading.Thread(target=input).start(); print(\"up\"); s.accept()"), json!(null)),
    ];
    for (cmd, expected) in cases {
        let id = s.start(json!({"cmd": cmd, "interactive": true}));
        until(&cmd, || fields(&s.poll(&id), "output waiting_for_input") == json!(["up", expected]));
        assert_eq!(
            s.call("process_wait", json!({"id": id, "timeout": 0.1}))["reason"],
            "timeout",
            "{cmd}"
        );
        s.call("process_kill", json!({"id": id}));
    }
}

#[test]
fn a_wait_after_a_write_never_returns_before_the_answer() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "stty -echo; cat | sed -u 's/^/got /'", "interactive": true}));
    s.wait(&id, "input", json!({}));
    for round in 0..200 {
        let since =
            s.call("process_write", json!({"id": id, "data": round}))["next_offset"].clone();
        assert_eq!(s.wait(&id, "input", json!({"since": since}))["output"], format!("got {round}"));
    }
}

#[test]
fn an_idle_keeper_never_wakes() {
    let s = Scratch::new();
    let id = s.start(
        json!({"cmd": "echo up; read -p '> '", "interactive": true, "watch": "up", "notify": true}),
    );
    let keeper = s.wait(&id, "input", json!({}))["keeper_pid"].clone();
    let switches = || -> u64 {
        let threads = std::fs::read_dir(format!("/proc/{keeper}/task")).unwrap().flatten();
        threads.filter_map(|thread| status_field(thread.path(), "voluntary_ctxt_switches")).sum()
    };
    until("a second and a half passes with no wake-up", || {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_millis(1500));
        switches() == before
    });
}

#[test]
fn a_pattern_finds_what_a_menu_draws_above_the_place_of_the_write() {
    for rest in ["", "seq 100;"] {
        let s = Scratch::new();
        let cmd = format!(
            r"printf 'header\n? Pick\n> a\n  b\n'; read -s; printf '\033[3A\033[JPicked a\nDone\n'; {rest} sleep 300"
        );
        let id = s.start(json!({"cmd": cmd, "interactive": true}));
        s.wait(&id, "input", json!({}));
        s.call("process_write", json!({"id": id, "data": ""}));
        assert_eq!(s.matched(&id, "header|Done"), "Done");
    }
}

#[test]
fn every_kind_of_wait_can_be_interrupted_and_the_job_goes_on() {
    let s = Scratch::new();
    let cmd = format!("trap '' TERM; echo up; {}; echo more", gate("go"));
    let (quiet, flood) =
        (s.start(json!({"cmd": cmd})), s.start(json!({"cmd": "yes", "interactive": true})));
    s.matched(&quiet, "up");
    let calls = [
        ("process_wait", json!({"id": quiet, "timeout": 600})),
        ("process_wait", json!({"id": flood, "pattern": "no", "timeout": 600})),
        ("events_wait", json!({"timeout": 600})),
        ("run_shell", json!({"cmd": "sleep 600", "timeout": 600})),
        ("process_kill", json!({"id": quiet, "grace": 600})),
    ];
    let interrupted = |work: &mut dyn FnMut() -> okami_core::Error| {
        assert_eq!(
            okami_core::interruptible(|| true, work).code(),
            okami_core::ErrorCode::Interrupted
        );
    };
    for (tool, arguments) in calls {
        interrupted(&mut || s.refusal(tool, arguments.clone()));
    }
    let mut follow = s.agent.process(&quiet).unwrap().follow(0).unwrap();
    interrupted(&mut || follow.find_map(Result::err).unwrap());
    assert_eq!(
        s.call("process_list", json!({"state": "running"}))["processes"].as_array().unwrap().len(),
        3
    );
    s.write("go", "");
    assert!(follow.any(|step| json!(step.unwrap()).to_string().contains("more")));
}
