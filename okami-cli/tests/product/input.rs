//! Writing to a job.

use okami_core::ErrorCode;
use serde_json::json;

use crate::support::*;

#[test]
fn a_job_on_pipes_reads_end_of_file_and_cannot_be_written_to() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "cat; echo past; sleep 300"}));
    s.matched(&id, "past");
    assert_eq!(
        s.refusal("process_write", json!({"id": id, "data": "x"})).code(),
        ErrorCode::NotInteractive
    );
}

#[test]
fn a_repl_takes_a_sum_a_long_line_and_end_of_file() {
    let s = Scratch::new();
    let repl = json!({"cmd": "python3 -q", "interactive": true, "env": {"HOME": s.root(), "PYTHON_BASIC_REPL": 1}});
    let long = format!("len('{}')", "x".repeat(20_000));
    let id = s.start(repl.clone());
    s.wait(&id, "input", json!({}));
    let written = s.call("process_write", json!({"id": id, "data": "6*7"}));
    assert_eq!(
        s.wait(&id, "input", json!({"since": written["next_offset"]}))["output"],
        ">>> 6*7\n42\n>>> "
    );
    s.call("process_write", json!({"id": id, "data": long}));
    s.matched(&id, "^20000$");
    s.call("process_write", json!({"id": id, "eof": true}));
    assert_eq!(s.exited(&id)["exit_code"], 0);
    assert_eq!(
        s.refusal("process_write", json!({"id": id, "data": "x"})).code(),
        ErrorCode::NotRunning
    );

    // With no wait between them, the writes meet the REPL as it starts and changes modes.
    let id = s.start(repl);
    for write in [
        json!({"id": id, "data": "6*7"}),
        json!({"id": id, "data": long}),
        json!({"id": id, "eof": true}),
    ] {
        s.call("process_write", write);
    }
    s.exited(&id);
    let log = s.log(&id);
    assert!(log.contains("\n42\n") && log.contains("\n20000\n"), "{log}");
}

#[test]
fn a_line_that_the_kernel_would_cut_arrives_whole() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "stty -echo; cat > got", "interactive": true}));
    let (a, b) = ("a".repeat(3000), "é".repeat(10_000));
    s.call("process_write", json!({"id": id, "data": a, "submit": false}));
    s.call("process_write", json!({"id": id, "data": format!("{a}\nshort\n{b}")}));
    s.call("process_write", json!({"id": id, "data": "no newline", "submit": false, "eof": true}));
    s.exited(&id);
    assert_eq!(
        std::fs::read_to_string(s.root().join("got")).unwrap(),
        format!("{a}{a}\nshort\n{b}\nno newline")
    );
}

#[test]
fn such_a_line_is_refused_whole_while_nothing_reads() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "sleep 300", "interactive": true}));
    let error = s.refusal(
        "process_write",
        json!({"id": id, "data": format!("short\n{}", "x".repeat(5000))}),
    );
    assert_eq!(error.code(), ErrorCode::LimitExceeded);
    assert_eq!(s.log(&id), "");
}

#[test]
fn a_stalled_write_says_how_much_arrived_and_blocks_nothing_else() {
    let s = Scratch::new();
    let cmd = format!("stty raw -echo; echo up; {}; stty min 0 time 5; wc -c", gate("go"));
    let id = s.start(json!({"cmd": cmd, "interactive": true}));
    s.matched(&id, "up");
    let error = std::thread::scope(|scope| {
        let writer = scope
            .spawn(|| s.refusal("process_write", json!({"id": id, "data": "x".repeat(512 << 10)})));
        assert_eq!(s.call("run_shell", json!({"cmd": "echo other"}))["output"], "other");
        assert_eq!(s.log(&id).trim(), "up");
        writer.join().unwrap()
    });
    assert_eq!(error.code(), ErrorCode::Io);
    s.write("go", "");
    assert_eq!(s.matched(&id, r"\d").trim(), error.written().unwrap().to_string());
}

#[test]
fn keys_are_sent_as_the_program_asked_for_them() {
    let s = Scratch::new();
    let cmd = r"stty raw -echo; printf '\033[?1hup\r\n'; head -c 10 | od -An -tx1";
    let id = s.start(json!({"cmd": cmd, "interactive": true}));
    s.matched(&id, "up");
    assert_eq!(
        s.refusal("process_write", json!({"id": id, "data": "x", "keys": "Sideways"})).code(),
        ErrorCode::InvalidArgument
    );
    s.call("process_write", json!({"id": id, "data": "a", "keys": ["Up", "text:bc", "C-c"]}));
    s.call("process_write", json!({"id": id, "data": "d", "submit": true, "keys": "Escape"}));
    assert_eq!(s.matched(&id, "61").trim(), "61 1b 4f 41 62 63 03 64 0d 1b");
}

#[test]
fn ctrl_c_interrupts() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "echo up; exec sleep 300", "interactive": true}));
    s.matched(&id, "up");
    s.call("process_write", json!({"id": id, "keys": "C-c"}));
    assert_eq!(s.exited(&id)["signal"], "INT");
}

#[test]
fn a_program_that_asks_its_terminal_gets_an_answer() {
    let s = Scratch::new();
    let cmd =
        r#"stty -echo; printf 'ab\033[6n'; read -d R at; echo " ${at#*[} $(stty size) $TERM""#;
    let id = s.start(json!({"cmd": cmd, "interactive": true, "cols": 90, "rows": 10}));
    assert_eq!(s.exited(&id)["output"], "ab 1;3 10 90 xterm-256color");
}

#[test]
fn a_full_screen_program_is_read_from_its_screen() {
    let s = Scratch::new();
    s.write("notes", "first line\n");
    let id =
        s.start(json!({"cmd": "vim -u NONE -N -n -i NONE notes; echo back", "interactive": true}));
    s.matched(&id, "first line");
    s.call(
        "process_write",
        json!({"id": id, "data": "osecond line", "submit": false, "keys": "Escape"}),
    );
    assert_eq!(s.matched(&id, "^[a-z]+ line$"), "second line");
    assert!(text(&s.poll(&id)["screen"]).starts_with("first line\nsecond line\n~"));
    s.call("process_write", json!({"id": id, "data": ":wq"}));
    until("vim has gone", || s.poll(&id)["state"] == "exited");
    assert!(s.poll(&id).get("screen").is_none());
    assert_eq!(s.log(&id).trim(), "back");
}

#[test]
fn keys_that_were_read_or_erased_cause_no_false_end_of_file() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "read -n1; echo next; cat > got; read; echo last $REPLY", "interactive": true}));
    let long = "x".repeat(5000);
    s.wait(&id, "input", json!({}));
    s.call("process_write", json!({"id": id, "data": "y", "submit": false}));
    s.matched(&id, "next");
    s.call("process_write", json!({"id": id, "data": long}));
    s.call("process_write", json!({"id": id, "data": "ab", "submit": false, "keys": "C-w"}));
    s.call("process_write", json!({"id": id, "data": long}));
    s.call(
        "process_write",
        json!({"id": id, "data": "ab", "submit": false, "keys": "C-w", "eof": true}),
    );
    s.call("process_write", json!({"id": id, "data": "word"}));
    assert_eq!(s.matched(&id, "last"), "last word");
    assert_eq!(std::fs::read_to_string(s.root().join("got")).unwrap(), format!("{long}\n{long}\n"));
}

#[test]
fn a_foreground_group_that_has_emptied_is_not_signalled() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "bash --norc -ic 'kill -9 $$; :'; echo up; sleep 300; :", "interactive": true}));
    s.matched(&id, "^up");
    s.call("process_signal", json!({"id": id}));
    assert_eq!(s.exited(&id)["signal"], "TERM");
}

#[test]
fn one_write_edits_a_file_in_vim_with_text_and_keys_in_turn() {
    let s = Scratch::new();
    s.write("notes", "old\n");
    let id =
        s.start(json!({"cmd": "vim -u NONE -N -n -i NONE -c 'set ai' notes", "interactive": true}));
    s.matched(&id, "^old");
    // Typed, the second line would get the indent of the first as well.
    let keys = ["Escape", "o", "text:  a\n  b", "Escape", "text::wq", "Enter"];
    let written = s.call("process_write", json!({"id": id, "data": "ccnew", "keys": keys}));
    assert_eq!(s.exited(&id)["exit_code"], 0, "{written}");
    assert_eq!(std::fs::read_to_string(s.root().join("notes")).unwrap(), "new\n  a\n  b\n");
}

#[test]
fn several_lines_are_pasted_at_a_shell_and_still_judged() {
    let s = Scratch::new();
    s.write(".env", "made up");
    // The last has no editor, and is under a mode that another program has left set.
    for cmd in ["bash --norc", "zsh -f", r"printf '\033[?2004h'; dash"] {
        let env = json!({"HOME": s.root(), "PS1": "P> "});
        let id = s.start(json!({"cmd": cmd, "interactive": true, "env": env}));
        s.wait(&id, "input", json!({}));
        for (data, submit) in [("true\ncat .env\ntrue", true), ("true\ncat\t.env\ntrue", false)] {
            let write = json!({"id": id, "data": data, "submit": submit});
            assert_eq!(s.refusal("process_write", write).code(), ErrorCode::PolicyDenied, "{cmd}");
        }
        if cmd.ends_with("dash") {
            continue;
        }
        // Typed, the tab would complete, and the end marker would have the first line run.
        let data = "echo 'a\tb' >got\x1b[201~\necho c >>got";
        s.call(
            "process_write",
            json!({"id": id, "data": data, "submit": false, "pattern": ">>got"}),
        );
        assert!(!s.root().join("got").exists());
        s.call("process_write", json!({"id": id, "keys": "Enter", "wait": 60}));
        assert_eq!(std::fs::read_to_string(s.root().join("got")).unwrap(), "a\tb\nc\n");
        std::fs::remove_file(s.root().join("got")).unwrap();

        let control = s.refusal("process_write", json!({"id": id, "data": "a\x03\nb"}));
        assert_eq!(control.code(), ErrorCode::InvalidArgument);
        let keys =
            json!({"id": id, "keys": ["text:true\ncat .e\n", "Backspace", "text:nv", "Enter"]});
        assert_eq!(s.refusal("process_write", keys).code(), ErrorCode::PolicyDenied);
    }
}
