//! Opening, reading, restarting and closing.

use nix::sys::signal::Signal;
use okami_core::Workspace;

use super::*;

on_shells!([bash, zsh, fish, dash]: a_killed_shell_or_keeper_leaves_its_history_and_can_be_restarted);

fn restart(d: &Desk) {
    let restarted = d.s.bash("HOME=$PWD ZDOTDIR=$PWD XDG_CONFIG_HOME=$PWD/.config XDG_DATA_HOME=$PWD/.local/share $OKAMI terminal restart t --json");
    assert_eq!(fields(&restarted.json(), "state owner input"), json!(["running", "agent", "free"]));
}

fn a_killed_shell_or_keeper_leaves_its_history_and_can_be_restarted(shell: &'static str) {
    let d = Desk::open(shell);
    let first = d.run("seq 100");
    for victim in ["pid", "keeper_pid"] {
        let id = d.start("sh -c 'echo up; exec sleep 60'");
        let info = d.info();
        let tail = d.s.folder_of(text(&info["id"])).join("tail.json");
        until("the screen is on disk", || {
            std::fs::read_to_string(&tail).is_ok_and(|saved| saved.contains("\"up\"]"))
        });
        signal(number(&info[victim]), Signal::SIGKILL);
        assert_eq!(fields(&d.ended(&id), "state exit_code output"), json!(["lost", null, "up"]));
        assert_eq!(d.refusal("run", json!({"cmd": "true"})), ErrorCode::NotRunning);
        assert!(d.screen().ends_with("\nup") && d.info()["input"] == "unknown");
        restart(&d);
        assert_eq!(fields(&d.ended(&id), "state output"), json!(["lost", "up"]));
        assert_eq!(d.ended(&first["command"]), first);
        let next = d.run("echo again");
        assert!(next["output"] == "again" && next["command"] != id);
    }
    assert_eq!(d.s.call("terminal_list", json!({}))["terminals"].as_array().unwrap().len(), 1);
}

#[test]
fn a_shell_that_the_person_starts_is_busy_until_it_is_shared() {
    let d = Desk::open("bash");
    let person = d.person();
    person.types("bash\r");
    person.sees_last("bash\nP>");
    assert_eq!(d.refusal("run", json!({"cmd": "true"})), ErrorCode::Busy);
    assert_eq!(d.s.okami(&["terminal", "share", "t"]).code, 0);
    let id = d.start(&format!("sh -c 'echo up; {}'; echo back", gate("go")));
    assert_eq!(fields(&d.info(), "input shared"), json!(["busy", true]));
    d.s.write("go", "");
    assert_eq!(fields(&d.ended(&id), "state output"), json!(["finished", "up\nback"]));
    restart(&d);
    assert_eq!(d.run("true")["remote"], false);
}

#[test]
fn finding_an_open_terminal_again_reads_no_other_record() {
    let d = Desk::open("bash");
    let reads_so_far = || {
        let counts = std::fs::read_to_string("/proc/thread-self/io").unwrap();
        counts.lines().find_map(|line| line.strip_prefix("syscr: ")?.parse::<u64>().ok()).unwrap()
    };
    let reads_to_find = || {
        d.s.agent.terminal("t").unwrap();
        let before = reads_so_far();
        d.s.agent.terminal("t").unwrap();
        reads_so_far() - before
    };
    let alone = reads_to_find();
    for _ in 0..10 {
        d.s.exited(&d.s.start(json!({"cmd": "true"})));
    }
    assert!(reads_to_find() < alone + 10);
}

#[test]
fn each_view_gives_what_was_asked_and_no_more() {
    let d = Desk::open("bash");
    d.run("seq 300");
    let read = |asked, names| fields(&d.call("read", asked), names);
    let screen = d.info();
    assert_eq!(text(&screen["text"]).lines().count(), 24);
    assert_eq!(
        fields(&screen, "kind cursor cols rows attached restart_pending"),
        json!(["terminal", {"row": 23, "col": 3}, 80, 24, 0, false])
    );
    assert_eq!(read(json!({"max_chars": 7}), "text omitted_lines"), json!(["278\n279", 22]));
    assert_eq!(read(json!({"view": "tail", "lines": 2}), "text"), json!(["300\nP> "]));
    assert_eq!(text(&read(json!({"view": "Tail"}), "text")[0]).lines().count(), 50);
    assert_eq!(
        read(json!({"view": "buffer", "limit": 2}), "text next_offset total_lines"),
        json!(["P> [agent] seq 300\n1", 2, 302])
    );
    assert_eq!(d.refusal("read", json!({"view": "all"})), ErrorCode::InvalidArgument);
    assert_eq!(d.refusal("wait", json!({"command": "c99"})), ErrorCode::NotFound);
    assert_eq!(d.result("echo $TERM $COLORTERM"), json!([0, "xterm-256color truecolor"]));
}

#[test]
fn old_commands_are_read_from_the_disk() {
    let d = Desk::open("bash");
    let first = d.run("echo first; false");
    for _ in 0..40 {
        d.run("true");
    }
    assert_eq!(d.ended(&first["command"]), first);
    assert_eq!(d.s.events(), [Value::Null; 0]);
}

#[test]
fn a_name_is_one_terminal_with_one_owner() {
    let s = Scratch::new();
    let open = |who: &Workspace| {
        who.open_terminal(OpenTerminal::new("t").shell("dash")).unwrap().info().unwrap().process
    };
    let opened = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| open(&s.agent))).map(|one| one.join().unwrap().id)
    });
    assert!(opened.iter().all(|id| *id == opened[0]));
    let other = s.human.agent("other").unwrap();
    assert_eq!(other.terminal("t").unwrap().close().unwrap_err().code(), ErrorCode::NotOwner);
    assert_eq!(s.call("terminal_close", json!({"terminal": "t"}))["state"], "exited");
    assert_eq!(open(&other).owner.name(), "agent");
    assert_eq!(
        s.refusal("terminal_open", json!({"name": "u", "shell": "no-such-shell"})).code(),
        ErrorCode::InvalidArgument
    );
    assert_eq!(
        s.refusal("terminal_open", json!({"name": "u", "shell": "false"})).code(),
        ErrorCode::NotRunning
    );
    assert_eq!(s.refusal("terminal_read", json!({"terminal": "v"})).code(), ErrorCode::NotFound);
}

#[test]
fn an_ephemeral_terminal_ends_with_its_host_unless_the_person_has_typed() {
    let s = Scratch::new();
    let open = |name| {
        s.agent.open_terminal(OpenTerminal::new(name).shell("dash").ephemeral(true)).unwrap()
    };
    let (left, adopted) = (open("left"), open("adopted"));
    let job: u64 = left.run("sleep 300 & echo $!").unwrap().command.output.parse().unwrap();
    let viewer = s.human.terminal("adopted").unwrap().attach(Attach::new(80, 24)).unwrap();
    viewer.send_keys(b"touch typed\r").unwrap();
    until("the person has typed", || s.root().join("typed").exists());
    s.human.end_ephemeral();
    until("the one has gone", || !is_alive(job) && left.info().unwrap().process.state.has_ended());
    assert_eq!(
        adopted
            .run(okami_core::Run::new("echo kept").wait_for_prompt(DEADLINE))
            .unwrap()
            .command
            .output,
        "kept"
    );
}

#[test]
fn a_command_whose_host_dies_before_it_reads_the_end_gives_an_event() {
    for ends_first in [false, true] {
        let d = Desk::open("bash");
        let cmd = format!("touch started; {}; false", gate("go"));
        let host = Owned(
            d.s.command(OKAMI)
                .args(["--as", "builder", "terminal", "run", "t", &cmd])
                .spawn()
                .unwrap(),
        );
        until("it has started", || d.s.root().join("started").exists());
        if ends_first {
            signal(host.0.id().into(), Signal::SIGSTOP);
            d.s.write("go", "");
            assert_eq!(d.ended(&json!("c1"))["exit_code"], 1);
        }
        drop(host);
        d.s.write("go", "");
        let events =
            d.s.human
                .agent("builder")
                .unwrap()
                .call("events_wait", json!({"timeout": 60}))
                .unwrap();
        assert_eq!(
            fields(&events["events"][0], "kind command exit_code"),
            json!(["command", "c1", 1])
        );
        assert_eq!(d.s.events(), [Value::Null; 0]);
    }
}

#[test]
fn the_command_line_exits_with_the_commands_code_and_knows_who_it_is() {
    let d = Desk::closed("bash", "");
    d.s.human.open_terminal(d.opening()).unwrap();
    let ran = d.s.okami(&["terminal", "run", "t", "--", "sh", "-c", "echo $0; exit 3", "a b"]);
    assert_eq!((ran.code, ran.out.as_str()), (3, "a b\n"));
    let start = format!("{OKAMI} -w . process start --json true > started");
    let owner = || d.s.bash("cat started").json()["owner"].clone();
    d.run(&start);
    assert_eq!(owner(), "agent");
    let person = d.person();
    person.types(&format!("{start}; touch typed\r"));
    until("it has run", || d.s.root().join("typed").exists());
    assert_eq!(owner(), "human");
    d.until_input("free");
    assert_eq!(d.s.okami(&["terminal", "run", "t", "-t", "0.1", "sleep 60"]).code, 124);
    assert_eq!(d.s.okami(&["terminal", "run", "t", "true"]).code, 125);
    assert!(
        d.s.okami(&["terminal"]).out.contains("busy")
            && d.s.okami(&["ps"]).out.contains("terminal")
    );
}
