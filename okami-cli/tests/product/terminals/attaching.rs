//! `okami attach` feels like no layer is there.

use nix::sys::signal::Signal;
use okami_core::Color;

use super::*;

/// Attaches from a shell that then reports how it found its terminal.
fn person_with_a_shell(d: &Desk, flags: &str) -> Person {
    let script = format!(
        "before=$(stty -g); sh -c 'echo $$ > pid; exec $OKAMI attach t {flags}'; [ $before = $(stty -g) ] && echo restored; read"
    );
    Person::running(&d.s, &script)
}

fn pid_of_attach(d: &Desk) -> u64 {
    std::fs::read_to_string(d.s.root().join("pid")).unwrap().trim().parse().unwrap()
}

#[test]
fn a_query_gets_one_answer_however_many_are_attached() {
    let d = Desk::open("bash");
    d.s.write(
        "ask.py",
        "import os, select, termios, tty\nsaved = termios.tcgetattr(0); tty.setraw(0)\nos.write(1, b'\\x1b[6n\\x1b[c'); got = b''\n\
         while select.select([0], [], [], 0.3 if b'c' in got else 60)[0]: got += os.read(0, 99)\n\
         termios.tcsetattr(0, termios.TCSANOW, saved); print(got.count(b'R'), got.count(b'c'))",
    );
    let mut people = Vec::new();
    for _ in 0..3 {
        assert_eq!(fields(&d.run("python3 ask.py"), "output human_input"), json!(["1 1", false]));
        assert_eq!(d.info()["input"], "free");
        people.push(d.person());
    }
}

#[test]
fn attaching_in_the_middle_of_vim_repaints_it_and_leaving_restores_the_terminal() {
    let d = Desk::open("bash");
    d.s.write("notes", "one\ntwo\n");
    d.result("stty size");
    let vim = "vim -u NONE -N -n -i NONE -c 'set mouse=a | highlight Hot ctermfg=1 | match Hot /two/' +2 notes";
    d.call("run", json!({"cmd": vim, "timeout": 0}));
    until("vim shows", || d.screen().starts_with("one\ntwo"));
    for leave in [None, Some(Signal::SIGTERM), Some(Signal::SIGHUP), Some(Signal::SIGINT)] {
        let person = person_with_a_shell(&d, "");
        person.sees("two");
        person.keyboard.resize(60, 12).unwrap();
        until("vim has the new size", || fields(&d.info(), "cols rows") == json!([60, 12]));
        until("it is drawn as it is", || {
            let drawn = |screen: &Screen| {
                let (modes, cursor) = (screen.modes(), screen.cursor());
                let red = screen.row_cells(1).unwrap()[0].style().foreground() == Color::Indexed(1);
                red && modes.alternate_screen
                    && modes.mouse_tracking.is_some()
                    && (cursor.row, cursor.col) == (1, 0)
            };
            person.session.with_screen(drawn).unwrap() && person.screen() == d.screen()
        });
        leave.map_or_else(|| person.types("\x1c"), |one| signal(pid_of_attach(&d), one));
        person.sees_last("restored");
        assert_eq!(
            person.session.with_screen(Screen::modes).unwrap(),
            Screen::new(1, 1).unwrap().modes()
        );
        until("it has detached", || d.info()["attached"] == 0);
    }
}

#[test]
fn the_terminal_is_restored_when_the_keeper_is_killed() {
    let d = Desk::open("bash");
    let person = person_with_a_shell(&d, "");
    person.sees("t: Ctrl-\\ detaches");
    d.s.kill_keeper("t");
    person.sees("lost");
    person.sees_last("restored");
}

#[test]
fn a_stopped_or_killed_viewer_slows_nobody() {
    let d = Desk::open("bash");
    let stuck = person_with_a_shell(&d, "");
    stuck.sees("P>");
    signal(pid_of_attach(&d), Signal::SIGSTOP);
    let awake = d.person();
    assert!(text(&d.result("seq 1500000")[1]).ends_with("\n1500000"));
    awake.sees_last("1500000\nP>");
    signal(pid_of_attach(&d), Signal::SIGCONT);
    stuck.sees_last("1500000\nP>");
    signal(pid_of_attach(&d), Signal::SIGKILL);
    until("it has gone", || d.info()["attached"] == 1);
    assert_eq!(d.result("echo on"), json!([0, "on"]));
}

#[test]
fn a_read_only_viewer_sees_all_and_changes_nothing() {
    let d = Desk::open("bash");
    let watcher = person_with_a_shell(&d, "--read-only");
    watcher.sees("P>");
    watcher.keyboard.resize(30, 10).unwrap();
    watcher.types("touch typed\r");
    assert_eq!(
        fields(&d.run("stty size; printf '%050d' 1"), "output human_input"),
        json!([format!("24 80\n{:050}", 1), false])
    );
    watcher.sees_last(&format!("{:030}\n{:020}\nP>", 0, 1));
    watcher.types("\x1c");
    watcher.sees_last("restored");
    assert!(!d.s.root().join("typed").exists());

    let agents = d.s.agent.terminal("t").unwrap();
    assert_eq!(agents.attach(Attach::new(80, 24)).unwrap_err().code(), ErrorCode::NotOwner);
    assert!(agents.attach(Attach::new(80, 24).read_only(true)).unwrap().send_keys(b"x").is_err());
}

#[test]
fn an_interactive_process_gets_mouse_and_paste_and_the_person_comes_first() {
    let s = Scratch::new();
    let keys = format!("\x1b[<0;3;4M\x1b[200~{}\x1b[201~", "pasted\r".repeat(20_000));
    let cmd = format!(
        "stty raw -echo; printf 'up\\033[?1000;1006;2004h'; head -c {} > got; stty sane; echo next; read",
        keys.len()
    );
    let id = s.start(json!({"cmd": cmd, "interactive": true}));
    let person = Person::running(&s, &format!("$OKAMI attach {id}"));
    person.sees("up");
    assert!(person.session.with_screen(|screen| screen.modes().bracketed_paste).unwrap());
    person.types(&keys);
    person.sees("next");
    assert_eq!(std::fs::read_to_string(s.root().join("got")).unwrap(), keys);
    assert_eq!(
        s.refusal("process_write", json!({"id": id, "data": "x"})).code(),
        ErrorCode::HumanTyping
    );
    person.types("\r");
    person.sees("exited 0");
}

#[test]
fn attaching_is_refused_without_a_terminal_and_from_inside() {
    let d = Desk::open("bash");
    assert!(d.s.okami(&["attach", "t"]).err.contains("needs a terminal"));
    let person = d.person();
    person.types(&format!("clear; {OKAMI} -w . attach t\r"));
    person.sees("inside that terminal");
}

#[test]
fn the_key_for_sharing_is_only_a_key_to_a_program_that_is_no_shell() {
    let d = Desk::open("bash");
    let person = d.person();
    person.types("cat > notes\r");
    until("cat runs", || d.info()["foreground"] == "cat");
    assert_eq!(d.s.okami(&["terminal", "share", "t"]).code, 1);
    person.types("\x1d");
    person.sees("^]");
    person.types("\r");
    d.until_file("notes", "\x1d\n");
}
