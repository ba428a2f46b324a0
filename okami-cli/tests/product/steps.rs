//! Interactive steps: writes that wait, what is new to a wait, and silence.

use okami_core::{ErrorCode, Input, Reason, Since, Wait};
use serde_json::{Value, json};

use crate::support::*;

/// Writes, and demands that its wait ends for this `reason`.
#[track_caller]
fn step(s: &Scratch, id: &str, reason: &str, mut more: Value) -> Value {
    (more["id"], more["wait"]) = (id.into(), DEADLINE.as_secs().into());
    let result = s.call("process_write", more);
    assert_eq!(result["reason"], reason, "{result}");
    result
}

/// Demands that nothing which is there now ends a wait for `pattern`.
#[track_caller]
fn is_used_up(s: &Scratch, id: &str, pattern: &str) {
    let asked = s.call("process_wait", json!({"id": id, "pattern": pattern, "timeout": 0.15}));
    assert_ne!(asked["reason"], "matched", "{asked}");
}

/// Until the person can read `text` at the end of the log, which moves no agent's place.
#[track_caller]
fn until_shown(s: &Scratch, id: &str, text: &str) {
    let process = s.human.process(id).unwrap();
    until(text, || {
        let polled = process.poll(okami_core::Poll::new()).unwrap();
        polled.screen.unwrap_or(polled.output).ends_with(text)
    });
}

#[test]
fn a_write_that_waits_returns_only_its_answer() {
    let s = Scratch::new();
    let env = json!({"HOME": s.root(), "PYTHON_BASIC_REPL": 1});
    let id = s.start(json!({"cmd": "python3 -q", "interactive": true, "env": env}));
    s.wait(&id, "input", json!({}));
    for n in 0..50 {
        let answer = step(&s, &id, "input", json!({"data": format!("{n} * 2")}));
        assert_eq!(answer["output"], format!(">>> {n} * 2\n{}\n>>> ", n * 2));
        assert_eq!(fields(&answer, "offset omitted_lines"), json!([n * 2, 0]));
    }
    let slow = json!({"id": id, "data": "__import__('time').sleep(0.3) or 7", "pattern": ">>> "});
    assert!(text(&s.call("process_write", slow)["output"]).ends_with("\n7\n>>> "));

    let bad = s.refusal("process_write", json!({"id": id, "data": "exit(1)", "pattern": "("}));
    assert_eq!(bad.code(), ErrorCode::InvalidArgument);
    let plain = s.call("process_write", json!({"id": id, "data": "x = 3"}));
    assert!(plain.get("reason").is_none() && plain.get("output").is_none(), "{plain}");
    let last = s.agent.process(&id).unwrap().write_and_wait(Input::line("exit(x)"), Wait::new());
    let last = last.unwrap();
    assert_eq!((last.reason, last.polled.process.state.exit_code()), (Reason::Exited, Some(3)));
}

#[test]
fn a_prompt_from_before_a_write_is_neither_matched_nor_returned() {
    let s = Scratch::new();
    let cmd = format!("echo old; read -sp 'Key: '; {}; echo; read -p 'Key: '", gate("go"));
    let id = s.start(json!({"cmd": cmd, "interactive": true}));
    s.wait(&id, "input", json!({}));
    let write = json!({"id": id, "data": "x", "pattern": "Key|old", "wait": 0.2});
    assert_eq!(fields(&s.call("process_write", write), "reason output"), json!(["timeout", ""]));
    s.write("go", "");
    assert_eq!(s.matched(&id, "Key|old"), "Key: ");
}

#[test]
fn each_line_ends_one_wait_of_each_agent_in_any_host() {
    for interactive in [false, true] {
        let s = Scratch::new();
        let cmd = format!("echo FAIL; echo PASS 1; echo PASS 2; {}; echo PASS 3", gate("go"));
        let id = s.start(json!({"cmd": cmd, "interactive": interactive}));
        until_shown(&s, &id, "PASS 2");
        let wait = |agent: &str| {
            let arguments = json!({"id": id, "pattern": "PASS", "timeout": 0}).to_string();
            s.okami(&["call", "--as", agent, "process_wait", &arguments]).json()["line"].clone()
        };
        assert_eq!(json!(["agent"; 3].map(wait)), json!(["PASS 1", "PASS 2", null]));
        is_used_up(&s, &id, "FAIL");
        assert_eq!(wait("other"), "PASS 1");
        for _ in 0..2 {
            assert_eq!(s.okami(&["process", "wait", &id, "--pattern", "PASS"]).out, "PASS 1\n");
            assert_eq!(
                s.wait(&id, "matched", json!({"pattern": "PASS", "since": 0}))["line"],
                "PASS 1"
            );
        }
        is_used_up(&s, &id, "PASS");

        s.write("go", "");
        let keeper = number(&s.exited(&id)["keeper_pid"]);
        until("the keeper has gone", || !is_alive(keeper));
        assert_eq!(s.matched(&id, "PASS"), "PASS 3");
        s.wait(&id, "exited", json!({"pattern": "PASS"}));
        assert_eq!(wait("other"), "PASS 2");
    }
}

#[test]
fn a_confined_caller_has_its_matches_remembered_too() {
    let s = Scratch::new();
    s.start(json!({"cmd": "echo PASS; sleep 300", "name": "w"}));
    let wait = |timeout| {
        format!(
            r#"{OKAMI} call process_wait '{{"id": "w", "pattern": "PASS", "timeout": {timeout}}}'"#
        )
    };
    let cmd = format!("{{ {}; {}; }} | cut -d'\"' -f4", wait(60), wait(0));
    assert_eq!(
        s.call("run_shell", json!({"cmd": cmd, "timeout": 60}))["output"],
        "matched\ntimeout"
    );
}

#[test]
fn a_matched_line_counts_again_only_for_what_it_gains_or_becomes() {
    let s = Scratch::new();
    let cmd = format!(
        r"printf 'test a'; {}; printf ' ok'; {}; printf '\r\033[Ktest b'; sleep 300",
        gate("1"),
        gate("2")
    );
    let id = s.start(json!({"cmd": cmd, "interactive": true}));
    assert_eq!(s.matched(&id, "test"), "test a");
    s.write("1", "");
    until_shown(&s, &id, "ok");
    is_used_up(&s, &id, "test");
    assert_eq!(s.matched(&id, "ok"), "test a ok");
    s.write("2", "");
    assert_eq!(s.matched(&id, "test"), "test b");
}

#[test]
fn a_watcher_that_prints_the_same_in_the_same_place_is_matched_once_a_run() {
    // Each is what comes first, what starts a run, and what ends one.
    let styles = [
        ("", r"\033[2J\033[3J\033[Hrunning\n", r"\033[2J\033[HPASS\n"),
        ("", r"\033crunning\n", r"\033cPASS\n"),
        (r"\n", r"\033[A\033[Krunning\n", r"\033[A\033[KPASS\n"),
        ("", r"\r\033[Krunning", r"\r\033[KPASS"),
        (r"\033[?1049h", r"\033[H\033[Jrunning", r"\033[H\033[JPASS"),
    ];
    for (first, start, end) in styles {
        let s = Scratch::new();
        let cmd = format!(
            "printf '{first}{end}'; {}; printf '{start}'; {}; printf '{end}'; sleep 300",
            gate("edit"),
            gate("done")
        );
        let id = s.start(json!({"cmd": cmd, "interactive": true}));
        s.matched(&id, "PASS");
        is_used_up(&s, &id, "PASS");
        s.write("edit", "");
        // Nobody asks the keeper meanwhile.
        let tail = s.folder_of(&id).join("tail.json");
        until("it runs", || std::fs::read_to_string(&tail).is_ok_and(|it| it.contains("running")));
        s.write("done", "");
        until_shown(&s, &id, "PASS");
        s.matched(&id, "PASS");
        is_used_up(&s, &id, "PASS");
    }
}

#[test]
fn a_frame_that_is_only_painted_again_is_not_new() {
    let s = Scratch::new();
    let cmd = r"printf 'PASS\n0\n'; for ((i = 1; ; i++)); do printf '\033[2A\033[JPASS\n%s\n' $i; sleep 0.01; done";
    let id = s.start(json!({"cmd": cmd, "interactive": true}));
    s.matched(&id, "PASS");
    for _ in 0..3 {
        is_used_up(&s, &id, "PASS");
    }
}

#[test]
fn since_now_passes_over_all_that_is_there() {
    for interactive in [false, true] {
        let s = Scratch::new();
        let cmd = format!(
            "printf 'PASS 1\nPASS 2'; {}; while sleep 0.05; do printf '\nPASS 3'; done",
            gate("go")
        );
        let id = s.start(json!({"cmd": cmd, "interactive": interactive}));
        until_shown(&s, &id, "PASS 2");
        let now = json!({"id": id, "pattern": "PASS", "since": "now", "timeout": 0.15});
        let waited = s.call("process_wait", now.clone());
        assert_eq!(fields(&waited, "reason output omitted_lines"), json!(["timeout", "", 0]));
        s.write("go", "");
        assert_eq!(s.wait(&id, "matched", now)["line"], "PASS 3");
        s.call("process_kill", json!({"id": id}));
        let ended = s.agent.process(&id).unwrap().wait(Wait::new().since(Since::Now).pattern("P"));
        assert_eq!(
            ended.map(|it| (it.reason, it.polled.output)).unwrap(),
            (Reason::Exited, "".into())
        );
        for bad in [json!(-1), json!("soon"), json!(1.5)] {
            let error = s.refusal("process_wait", json!({"id": id, "since": bad}));
            assert!(error.to_string().contains("since must be"), "{error}");
        }
    }
}

/// Menus as a scaffolder draws them: each frame goes up over the last, and the second is shorter.
const MENUS: &str = r#"import os, sys, tty
tty.setcbreak(0)
print("intro")
for title, items in [("framework", ["Vanilla", "Vue", "React", "Lit", "Solid"]), ("variant", ["TS", "JS"])]:
    at, up = 0, ""
    while True:
        rows = [f"? {title}"] + [f"{'>' if i == at else ' '} {it}" for i, it in enumerate(items)]
        os.write(1, (up + "\n".join(rows) + "\n").encode())
        up, key = f"\033[{len(rows)}A\033[J", os.read(0, 3)
        if key == b"\n":
            os.write(1, f"{up}{title}: {items[at]}\n".encode())
            break
        at += 1 if key == b"\033[B" else -1
"#;

#[test]
fn a_menu_that_redraws_upward_is_seen_from_next_offset_and_by_a_write() {
    let s = Scratch::new();
    s.write("menus.py", MENUS);
    let id = s.start(json!({"cmd": "python3 menus.py", "interactive": true}));
    let shown = s.wait(&id, "input", json!({}));
    let old = json!({"id": id, "since": shown["next_offset"], "pattern": "Vue", "timeout": 0});
    assert_eq!(fields(&s.call("process_wait", old), "reason output"), json!(["input", ""]));

    let written = s.call("process_write", json!({"id": id, "keys": "Down"}));
    until_shown(&s, &id, "> Vue\n  React\n  Lit\n  Solid");
    let since = &written["next_offset"];
    let polled = s.call("process_poll", json!({"id": id, "since": since}));
    assert_eq!(
        fields(&polled, "offset output"),
        json!([2, "  Vanilla\n> Vue\n  React\n  Lit\n  Solid"])
    );
    let moved = s.wait(&id, "matched", json!({"since": since, "pattern": "^> "}));
    assert_eq!(fields(&moved, "line offset"), json!(["> Vue", 3]));
    s.wait(&id, "input", json!({"since": since, "pattern": "^> "}));
    assert_eq!(
        step(&s, &id, "matched", json!({"keys": "Up", "pattern": "^> "}))["line"],
        "> Vanilla"
    );
    assert_eq!(
        step(&s, &id, "matched", json!({"keys": "Down", "pattern": "^> "}))["line"],
        "> Vue"
    );

    let next = step(&s, &id, "input", json!({"keys": "Enter"}));
    assert_eq!(next["output"], "framework: Vue\n? variant\n> TS\n  JS");
    // Someone else moves it, so this agent has no write to go by.
    let person = s.human.process(&id).unwrap().attach(okami_core::Attach::new(120, 40)).unwrap();
    person.send_keys(b"\x1b[B").unwrap();
    until_shown(&s, &id, "> JS");
    let moved = s.wait(&id, "matched", json!({"since": next["next_offset"], "pattern": "^> "}));
    assert_eq!(fields(&moved, "line output"), json!(["> JS", "  TS\n> JS"]));
}

#[test]
fn quiet_ends_a_wait_at_a_prompt_that_the_kernel_cannot_vouch_for() {
    let s = Scratch::new();
    let repl = "import select, sys
while True:
    print('> ', end='', flush=True)
    select.select([0], [], [], 300)
    print(eval(input()))";
    s.write("repl.py", repl);
    let id = s.start(json!({"cmd": "python3 repl.py", "interactive": true}));
    s.matched(&id, "^> ");
    let unasked = s.call("process_wait", json!({"id": id, "timeout": 0.3, "quiet": 0}));
    assert_eq!(fields(&unasked, "reason waiting_for_input"), json!(["timeout", null]));
    // The silence before the write does not count.
    let answer = s.call("process_write", json!({"id": id, "data": "6*7", "quiet": 0.3}));
    assert_eq!(fields(&answer, "reason state exit_code"), json!(["quiet", "running", null]));
    until_shown(&s, &id, "42\n> ");
    let long = s.call("process_wait", json!({"id": id, "quiet": 0.3, "timeout": 0.1}));
    assert_eq!(long["reason"], "timeout");
    assert_eq!(s.okami(&["process", "wait", &id, "--quiet", "0.05"]).code, 124);
    assert_eq!(
        step(&s, &id, "exited", json!({"data": "sys.exit(4)", "quiet": 50}))["exit_code"],
        4
    );
    assert_eq!(s.wait(&id, "exited", json!({"quiet": 0.001}))["exit_code"], 4);
}

#[test]
fn output_that_goes_on_is_not_quiet() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "while :; do printf .; sleep 0.01; done"}));
    let waited = s.call("process_wait", json!({"id": id, "quiet": 1, "timeout": 1.5}));
    assert_eq!(waited["reason"], "timeout");
}

#[test]
fn grep_has_context_and_its_pages_add_up() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "seq 0 29", "name": "count", "notify": true}));
    s.exited(&id);
    assert_eq!(fields(&s.events()[0], "kind name"), json!(["exit", "count"]));
    let expected = [0, 1, 2, 8, 9, 10, 11, 12, 13, 14, 15, 27, 28, 29];
    for limit in [1, 2, 3, 5, 200] {
        let (mut offset, mut numbers) = (0, Vec::new());
        while offset < 30 {
            let grep = "^(0|10|13|29)$";
            let page =
                json!({"id": id, "grep": grep, "context": 2, "limit": limit, "offset": offset});
            let page = s.call("process_log", page);
            let lines = text(&page["text"]).lines().map(|line| line.parse::<u64>().unwrap());
            let lines = Vec::from_iter(lines);
            assert_eq!(page["line_numbers"], json!(lines));
            numbers.extend(lines);
            offset = number(&page["next_offset"]);
        }
        assert_eq!(numbers, expected, "{limit}");
    }
    let printed = s.okami(&["process", "log", "count", "--grep", "^7", "-C", "1"]);
    assert_eq!(printed.out, "6: 6\n7: 7\n8: 8\n");
}

#[test]
fn blank_rows_below_a_prompt_do_not_crowd_it_out() {
    let s = Scratch::new();
    let cmd = r"printf 'hello\n\033[40H \033[2HIn: '; read";
    let id = s.start(json!({"cmd": cmd, "interactive": true}));
    assert_eq!(s.wait(&id, "input", json!({}))["output"], "hello\nIn: ");
}
