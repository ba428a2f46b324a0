//! Jobs and what is known of them survive hosts and keepers.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use nix::sys::signal::Signal;
use okami_core::ErrorCode;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_server_outlives_its_killed_host_and_answers_to_another() {
    let s = Scratch::new();
    s.write("page.txt", "still here");
    let start = json!({"cmd": "python3 -u -m http.server 0 --bind 127.0.0.1", "watch": "Serving", "name": "web"});
    let host = s.terminal(&format!("$OKAMI call process_start '{start}'; echo started; read"));
    assert!(host.wait_for("started$", DEADLINE).unwrap().is_some());
    host.signal(okami_core::Signal::Kill).unwrap();
    drop(host);

    let event = s.okami(&["call", "events_wait"]).json()["events"][0].clone();
    assert_eq!(fields(&event, "kind pattern suppressed"), json!(["watch", "Serving", 0]));
    let port: u16 = text(&event["line"]).split(' ').nth(5).unwrap().parse().unwrap();
    let mut follower = Owned(
        s.command(OKAMI)
            .args(["process", "log", "web", "-f"])
            .stderr(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut followed =
        BufReader::new(follower.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(followed.any(|line| line.starts_with("Serving")));

    let mut connection = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
    connection.write_all(b"GET /page.txt HTTP/1.0\r\n\r\n").unwrap();
    let mut page = String::new();
    connection.read_to_string(&mut page).unwrap();
    assert!(page.ends_with("still here"));
    assert!(followed.any(|line| line.contains("GET /page.txt")));

    assert!(s.okami(&["ps"]).out.contains("running"));
    assert_eq!(s.okami(&["process", "signal", "web", "stop", "--json"]).json()["state"], "stopped");
    assert_eq!(s.okami(&["process", "kill", "web", "--json"]).json()["signal"], "TERM");
    assert!(follower.0.wait().unwrap().success());
}

#[test]
fn an_exit_with_no_host_alive_is_recorded_with_its_output_and_one_event() {
    let s = Scratch::new();
    let cmd = format!("{}; seq 3; echo oops >&2; exit 7", gate("go"));
    let started = s
        .okami(&["call", "process_start", &json!({"cmd": cmd, "notify": true}).to_string()])
        .json();
    s.write("go", "");
    until("the keeper has gone", || !is_alive(number(&started["keeper_pid"])));
    let polled = s.poll(text(&started["id"]));
    assert_eq!(
        fields(&polled, "state exit_code signal output"),
        json!(["exited", 7, null, "1\n2\n3\noops"])
    );
    let events: Vec<Value> =
        s.events().iter().map(|event| fields(event, "kind id exit_code")).collect();
    assert_eq!(events, [json!(["exit", started["id"], 7])]);
}

#[test]
fn exited_never_shows_before_the_last_line_is_readable() {
    let s = Scratch::new();
    for round in 0..100 {
        let id = s.start(json!({"cmd": "seq 20000", "interactive": round % 2 == 0}));
        let mut polled = Value::Null;
        until("it has exited", || {
            polled = s.poll(&id);
            polled["state"] == "exited"
        });
        assert!(text(&polled["output"]).ends_with("\n20000"), "{polled}");
        assert_eq!(polled["next_offset"], 20000);
    }
}

#[test]
fn a_job_whose_keeper_is_killed_is_lost_and_its_survivors_can_be_killed() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "setsid sleep 300 & echo $!; printf partial; exec env -i sleep 300", "notify": true}));
    let daemon: u64 = s.matched(&id, r"^\d+$").parse().unwrap();
    until("the unfinished line is on disk", || s.folder_of(&id).join("tail.json").exists());
    s.kill_keeper(&id);

    let polled = s.poll(&id);
    assert_eq!(
        fields(&polled, "state exit_code ended_at survivors"),
        json!(["lost", null, null, 2])
    );
    assert_eq!(polled["output"], format!("{daemon}\npartial"));
    assert_eq!(s.okami(&["process", "wait", &id]).code, 125);
    assert_eq!(s.refusal("process_signal", json!({"id": id})).code(), ErrorCode::NotRunning);
    assert_eq!(
        s.okami(&["process", "clean", "--ttl-hours", "0", "--json"]).json()["removed"],
        json!([])
    );

    assert_eq!(
        fields(&s.call("process_kill", json!({"id": id})), "state survivors"),
        json!(["lost", 0])
    );
    assert!(!is_alive(daemon) && !is_alive(number(&polled["pid"])));
    for _ in 0..2 {
        let events: Vec<Value> =
            s.events().iter().map(|event| fields(event, "kind state exit_code")).collect();
        assert_eq!(events, [json!(["exit", "lost", null])]);
    }
}

#[test]
fn what_a_terminal_showed_survives_its_keeper() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "seq 60; read -p 'Sure? '", "interactive": true}));
    let tail = s.folder_of(&id).join("tail.json");
    until("the prompt is on disk", || {
        std::fs::read_to_string(&tail).is_ok_and(|saved| saved.contains("Sure?"))
    });
    s.kill_keeper(&id);
    assert_eq!(s.log(&id), (1..=60).map(|n| format!("{n}\n")).collect::<String>() + "Sure? ");
}

#[test]
fn a_stranger_with_a_recorded_pid_gets_no_signal() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "sleep 300"}));
    let job = s.poll(&id);
    s.kill_keeper(&id);
    s.call("process_kill", json!({"id": id}));

    let mut stranger = Owned(s.command("setsid").args(["sleep", "300"]).spawn().unwrap());
    for (file, field) in [("status.json", "pid"), ("record.json", "keeper_pid")] {
        let path = s.folder_of(&id).join(file);
        let saved = std::fs::read_to_string(&path).unwrap();
        let planted = saved.replace(
            &format!("\"pid\":{},\"start\":", job[field]),
            &format!("\"pid\":{},\"start\":1", stranger.0.id()),
        );
        assert_ne!(saved, planted);
        std::fs::write(path, planted).unwrap();
    }
    assert_eq!(s.refusal("process_signal", json!({"id": id})).code(), ErrorCode::NotRunning);
    let killed = s.call("process_kill", json!({"id": id, "grace": 0}));
    assert_eq!(fields(&killed, "state pid survivors"), json!(["lost", stranger.0.id(), 0]));
    assert_eq!(stranger.0.try_wait().unwrap(), None);
}

#[test]
fn a_wait_under_way_ends_when_the_keeper_is_killed() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "sleep 300", "notify": true}));
    let keeper = number(&s.poll(&id)["keeper_pid"]);
    // A workspace that is new has no connection yet.
    let (before, other) = (clients_of(keeper), okami_core::Workspace::open(s.root()).unwrap());
    std::thread::scope(|scope| {
        let waiter =
            scope.spawn(|| other.call("process_wait", json!({"id": id, "timeout": 60})).unwrap());
        let listener = scope.spawn(|| s.call("events_wait", json!({"timeout": 60})));
        until("the keeper serves the wait", || clients_of(keeper) > before);
        s.kill_keeper(&id);
        assert_eq!(waiter.join().unwrap()["state"], "lost");
        assert_eq!(listener.join().unwrap()["events"][0]["state"], "lost");
    });
}

#[test]
fn a_stopped_keeper_blocks_no_reader_and_no_kill() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "echo up; exec sleep 300"}));
    s.matched(&id, "up");
    let keeper = number(&s.poll(&id)["keeper_pid"]);
    signal(keeper, Signal::SIGSTOP);
    until("the keeper has stopped", || {
        std::fs::read_to_string(format!("/proc/{keeper}/stat")).unwrap().contains(") T ")
    });
    assert_eq!(fields(&s.poll(&id), "state output"), json!(["running", "up"]));
    assert_eq!(
        fields(&s.call("process_kill", json!({"id": id})), "state signal"),
        json!(["exited", "TERM"])
    );
}

#[test]
fn a_keeper_that_is_told_to_end_records_its_job_first() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "sleep 300"}));
    signal(number(&s.poll(&id)["keeper_pid"]), Signal::SIGTERM);
    assert_eq!(
        fields(&s.exited(&id), "state signal killed_by"),
        json!(["exited", "TERM", "shutdown"])
    );
}

#[test]
fn a_job_inherits_no_signal_state_or_descriptor_of_its_host() {
    let s = Scratch::new();
    s.write(
        "host.py",
        r#"
import os, signal, socket, sys
for ignored in (signal.SIGINT, signal.SIGPIPE, signal.SIGCHLD, signal.SIGHUP):
    signal.signal(ignored, signal.SIG_IGN)
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGUSR1})
listener = socket.create_server(("127.0.0.1", 0))
listener.set_inheritable(True)
os.dup2(1, 77)
os.execv(sys.argv[1], sys.argv[1:])
"#,
    );
    for mode in ["--notify", "-i"] {
        // The pipe to `cat` closes only if nothing that stays behind holds it.
        let started =
            s.bash(&format!("python3 host.py $OKAMI process start {mode} -- sleep 300 2>&1 | cat"));
        let job = s.poll(started.out.trim());
        let proc = format!("/proc/{}", job["pid"]);
        until("sleep runs", || std::fs::read(format!("{proc}/comm")).unwrap() == b"sleep\n");
        let status = std::fs::read_to_string(format!("{proc}/status")).unwrap();
        assert!(
            status.contains("SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n"),
            "{status}"
        );
        until("it has only the standard three", || {
            std::fs::read_dir(format!("{proc}/fd")).unwrap().count() == 3
        });
        assert!(!std::path::Path::new(&format!("/proc/{}/fd/77", job["keeper_pid"])).exists());
    }
}

#[test]
fn a_keeper_is_no_child_of_its_host_and_shows_no_command_line() {
    let s = Scratch::new();
    let keeper =
        format!("/proc/{}", s.call("process_start", json!({"cmd": "sleep 300"}))["keeper_pid"]);
    assert_ne!(status_field(&keeper, "PPid").unwrap(), u64::from(std::process::id()));
    assert!(!std::fs::read_to_string(format!("{keeper}/cmdline")).unwrap().contains("sleep"));
}

#[test]
fn a_keeper_that_is_missing_or_no_keeper_is_named() {
    let s = Scratch::new();
    for program in ["/no/such/okami", "/bin/true"] {
        let error = s
            .human
            .clone()
            .with_keeper(program)
            .start(okami_core::Start::new("touch ran"))
            .unwrap_err();
        assert!(error.code() == ErrorCode::Io && error.message().contains(program), "{error}");
    }
    assert!(!s.root().join("ran").exists());
}
