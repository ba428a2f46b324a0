//! `okami top`, on a real terminal.

use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use okami_core::{Attach, Color, Connection, OpenTerminal, Screen, Session, Start, Viewer};
use regex::Regex;
use serde_json::json;

use crate::support::*;

/// Someone who runs `top` at 80 by 24, from a shell that then says how it found its terminal.
struct Watcher<'a> {
    s: &'a Scratch,
    session: Session,
    keyboard: Viewer,
}

impl Watcher<'_> {
    fn new(s: &Scratch) -> Watcher<'_> {
        Watcher::with(s, "$OKAMI top")
    }

    fn with<'a>(s: &'a Scratch, command: &str) -> Watcher<'a> {
        let watcher = Watcher::of(
            s,
            &format!(
                "before=$(stty -g); sh -c 'echo $$ > pid; exec env {command}'; status=$?
                 [ $before = $(stty -g) ] && echo restored $status; read"
            ),
        );
        watcher.sees("q quit");
        watcher
    }

    fn of<'a>(s: &'a Scratch, script: &str) -> Watcher<'a> {
        let session = s.terminal(script);
        Watcher { s, keyboard: session.attach(Attach::new(80, 24)).unwrap(), session }
    }

    fn pid(&self) -> u64 {
        std::fs::read_to_string(self.s.root().join("pid")).unwrap().trim().parse().unwrap()
    }

    fn types(&self, keys: &str) {
        self.keyboard.send_keys(keys.as_bytes()).unwrap();
    }

    fn screen(&self) -> String {
        self.session.with_screen(Screen::text).unwrap()
    }

    #[track_caller]
    fn until(&self, what: &str, holds: impl Fn(&str) -> bool) {
        let started = Instant::now();
        until(what, || {
            assert!(started.elapsed() < DEADLINE / 2, "not {what:?}:\n{}", self.screen());
            holds(&self.screen())
        });
    }

    #[track_caller]
    fn sees(&self, pattern: &str) {
        let regex = Regex::new(&format!("(?m){pattern}")).unwrap();
        self.until(pattern, |screen| regex.is_match(screen));
    }

    #[track_caller]
    fn sees_no(&self, text: &str) {
        self.until(&format!("no {text}"), |screen| !screen.contains(text));
    }

    #[track_caller]
    fn attaches(&self) {
        self.types("\r");
        self.until("it is attached", |screen| screen.starts_with("P>"));
    }

    #[track_caller]
    fn is_restored(&self, status: i32) {
        self.sees(&format!("^restored {status}$"));
        let state = |screen: &Screen| (screen.modes(), screen.cursor().visible);
        assert_eq!(self.session.with_screen(state).unwrap(), state(&Screen::new(1, 1).unwrap()));
    }

    fn has_colour(&self) -> bool {
        let look = |screen: &Screen| {
            let mut cells = (0..screen.rows()).flat_map(|row| screen.row_cells(row).unwrap());
            cells.any(|cell| cell.style().foreground() != Color::Default)
        };
        self.session.with_screen(look).unwrap()
    }
}

fn start(s: &Scratch, name: &str, cmd: &str) -> String {
    s.start(json!({"cmd": cmd, "name": name}))
}

fn open_main(s: &Scratch) {
    s.write(".bashrc", "PS1='P> '");
    let open = OpenTerminal::new("main").shell("bash").env("HOME", s.root().to_str().unwrap());
    s.human.open_terminal(open).unwrap();
}

#[test]
fn an_empty_workspace_says_how_to_begin_and_a_new_job_shows_with_its_use_and_output() {
    let s = Scratch::new();
    let top = Watcher::new(&s);
    top.sees("okami process start");
    assert!(!s.root().join(".okami").exists());
    start(&s, "hog", &format!("echo one; {}; echo two; (while :; do :; done) & wait", gate("go")));
    top.sees("^one$");
    s.write("go", "");
    top.sees("^one\ntwo$");
    top.sees(r"^› hog +agent +running +\d+s +([5-9]|\d\d+)(\.\d)?% +[\d.]+ MB  echo one;");
    assert!(top.has_colour());
    top.types("q");
    top.is_restored(0);
}

#[test]
fn the_selection_and_a_question_stay_with_their_job_as_the_list_changes() {
    let s = Scratch::new();
    start(&s, "old", "sleep 300");
    start(&s, "chosen", &format!("echo mine; sleep 300 & {}", gate("go")));
    let top = Watcher::new(&s);
    top.sees("^› chosen");
    top.types("x");
    top.sees(r"Kill chosen and all it started\?");
    start(&s, "new", "sleep 300");
    s.write("go", "");
    top.sees("^  new .*\n› chosen .*exited 0, 1 left");
    top.types("y");
    top.sees("^  new .* running .*\n  old .* running .*\n› chosen +agent +exited 0 +\\d+s");
    top.sees("^mine$");
    s.okami(&["process", "clean", "--ttl-hours", "0"]);
    top.sees("^› old");
}

#[test]
fn only_a_typed_y_kills_and_keys_work_during_the_grace() {
    let s = Scratch::new();
    start(&s, "other", "echo from-other; sleep 300");
    let id = start(&s, "deaf", "trap 'echo asked' TERM; echo up; while :; do sleep 0.1; done");
    let top = Watcher::new(&s);
    top.sees("^up$");
    top.types("x\rxn\x1b[200~xy\x1b[201~j");
    top.sees("^from-other$");
    assert_eq!(s.log(&id), "up");
    top.types("kxyj");
    top.sees("(?s)deaf +agent +killing….*^from-other$");
    assert_eq!(s.poll(&id)["state"], "running");
    top.sees(r"deaf \(\w+\): exited 137 \(KILL\)");
}

#[test]
fn a_picked_signal_reaches_the_job() {
    let s = Scratch::new();
    start(&s, "job", "trap 'echo reloaded' HUP; echo up; while :; do sleep 0.1; done");
    let top = Watcher::new(&s);
    top.sees("^up$");
    top.types("s\x1b[B\x1b[B");
    top.sees("HUP to job");
    top.types("\r");
    top.sees("^reloaded$");
    top.types("s4\r");
    top.sees("^› job +agent +stopped");
    top.types("s5\r");
    top.sees("^› job +agent +running");
}

#[test]
fn attaching_comes_back_to_top_at_a_detach_or_an_end_and_loses_no_key() {
    let s = Scratch::new();
    open_main(&s);
    let top = Watcher::new(&s);
    for round in 1..=2 {
        top.sees("enter attach");
        top.attaches();
        top.types(&format!("echo $((100 + {round}))\r"));
        top.sees(&format!("^10{round}$"));
        top.types("\x1c");
        top.sees(&format!("(?s)^› main.*^10{round}$"));
    }
    top.sees("enter attach");
    top.attaches();
    top.types("exit 3\r");
    top.sees("(?s)^› main +human +exited 3.*q quit");
    top.types("q");
    top.is_restored(0);
}

#[test]
fn a_full_screen_program_is_previewed_as_its_screen_with_secrets_hidden() {
    let s = Scratch::new();
    let secret: String = std::iter::repeat_with(fastrand::alphanumeric).take(24).collect();
    s.human.register_secret(&secret).unwrap();
    let cmd = format!(r"echo before; printf '\033[?1049h\033[2;5Hkey {secret}'; sleep 300");
    s.human.start(Start::new(cmd).interactive(true)).unwrap();
    let top = Watcher::new(&s);
    top.sees(r"─\n\n    key \[redacted\]$");
    top.keyboard.resize(200, 24).unwrap();
    top.sees("; sleep 300$");
    assert!(!top.screen().contains(&secret[..8]));
}

#[test]
fn the_terminal_is_restored_after_each_way_to_end_attached_or_not() {
    let s = Scratch::new();
    open_main(&s);
    for attached in [false, true] {
        for one in [Signal::SIGTERM, Signal::SIGHUP, Signal::SIGINT] {
            let top = Watcher::new(&s);
            top.sees("enter attach");
            if attached {
                top.attaches();
            }
            signal(top.pid(), one);
            top.is_restored(128 + one as i32);
        }
    }
    let top = Watcher::new(&s);
    top.types("\x03");
    top.is_restored(0);
}

#[test]
fn ctrl_z_gives_the_shell_its_terminal_and_fg_takes_it_back() {
    let s = Scratch::new();
    let top = Watcher::of(&s, "HISTFILE= PS1='P> ' exec bash --norc -i");
    top.types("$OKAMI top\r");
    top.sees("q quit");
    top.types("\x1a");
    top.sees("(?s)Stopped.*^P>");
    top.types("fg\r");
    top.sees("Nothing has run");
    top.types("q");
    top.sees("(?s)^P> fg.*^P>");
}

#[test]
fn a_stopped_keeper_holds_up_nothing() {
    let s = Scratch::new();
    start(&s, "ticking", "for ((n = 0; ; n++)); do echo tick $n; sleep 0.1; done");
    let stuck = s.start(json!({"cmd": "echo up; sleep 300", "name": "stuck", "interactive": true}));
    let top = Watcher::new(&s);
    top.sees("^up$");
    signal(number(&s.poll(&stuck)["keeper_pid"]), Signal::SIGSTOP);
    top.types("\r");
    top.sees("cannot reach the keeper");
    start(&s, "later", "sleep 300");
    top.sees("^  later");
    top.types("j");
    top.sees(r"^tick \d+$");
    top.types("kxy");
    top.sees("^› stuck +agent +exited 143");
}

#[test]
fn escapes_in_a_command_or_its_output_are_only_text() {
    let s = Scratch::new();
    let id = start(&s, "evil", ": '\x1b]0;owned\x07'; echo 123456789012345678901234");
    s.exited(&id);
    s.write(
        &format!(".okami/processes/{id}/log/0000000000000000.txt"),
        "\x1b]0;owned\x07\x1b[?1049l\u{9b}2J日\n",
    );
    let top = Watcher::new(&s);
    top.sees(r": '\\u\{1b\}\]0;owned");
    top.sees(r"^\\u\{1b\}\]0;owned\\u\{7\}\\u\{1b\}\[\?1049l\\u\{9b\}2J日");
    let state = |screen: &Screen| (screen.title().to_owned(), screen.modes().alternate_screen);
    assert_eq!(top.session.with_screen(state).unwrap(), (String::new(), true));
}

#[test]
fn every_size_is_drawn_and_wide_characters_keep_their_columns() {
    let s = Scratch::new();
    start(&s, "wide", &format!("seq 70; echo {}終; sleep 300", "日本語".repeat(20)));
    let top = Watcher::with(&s, "NO_COLOR=1 $OKAMI top");
    top.sees("^(日本語){13}日\n本語(日本語){6}終$");
    assert!(!top.has_colour());
    for (open, close) in [("", ""), ("s", "q"), ("x", "n"), ("/none", "\x03"), ("\t", "\t")] {
        top.types(open);
        for (cols, rows) in [(1, 1), (2, 2), (3, 30), (100, 1), (7, 5), (37, 9), (61, 11)] {
            let drawn = top.session.attach(Attach::new(cols, rows)).unwrap();
            drawn.resize(cols, rows).unwrap();
            let mut seen = Vec::new();
            until("a whole frame is drawn", || {
                seen.extend(drawn.read_timeout(Duration::from_millis(50)).unwrap());
                signal(top.pid(), Signal::SIGWINCH);
                String::from_utf8_lossy(&seen).contains("\x1b[?2026h\x1b[2J")
            });
        }
        top.types(close);
    }
    top.keyboard.resize(24, 4).unwrap();
    top.sees("^› wide +running$");
    top.keyboard.resize(300, 90).unwrap();
    top.sees(r"(?s)^› [0-9a-f]{8}  wide .*^20$.*^(日本語){20}終$");
}

#[test]
fn an_agent_sees_what_it_reaches_and_is_refused_what_it_does_not_own() {
    let s = Scratch::within("agents/ada");
    open_main(&s);
    s.human.add_agent("reviewer").unwrap();
    let id = start(&s, "theirs", "sleep 300");
    let top = Watcher::with(&s, "-C ../.. $OKAMI top -a ada --as reviewer");
    top.sees("(?s)as reviewer in .*agents/ada.*^› theirs");
    top.sees_no("main");
    top.types("xy");
    top.sees(r#""reviewer" cannot end process"#);
    assert_eq!(s.poll(&id)["state"], "running");
    s.human.connect(Connection::new("reviewer", "main")).unwrap();
    top.sees("^  main +human +terminal");
    top.types("j\r");
    top.sees(r"main \(read-only\)");
}

#[test]
fn it_ends_when_its_terminal_goes_away() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": format!("exec {OKAMI} top"), "interactive": true}));
    until("top shows", || s.poll(&id)["screen"].as_str().is_some_and(|all| all.contains("q quit")));
    let pid = number(&s.poll(&id)["pid"]);
    s.kill_keeper(&id);
    until("top has ended", || !is_alive(pid));
}

#[test]
fn two_thousand_records_can_be_searched_and_are_not_read_again_and_again() {
    let s = Scratch::new();
    let id = start(&s, "done", "true");
    s.exited(&id);
    for copy in (0..2000).map(|number| s.folder_of(&format!("{number:08}"))) {
        std::fs::create_dir(&copy).unwrap();
        for name in ["record.json", "status.json"] {
            std::fs::copy(s.folder_of(&id).join(name), copy.join(name)).unwrap();
        }
    }
    start(&s, "live", "sleep 300");
    let top = Watcher::new(&s);
    top.sees("1 running  2001 exited");
    let opened = || std::fs::read_to_string(format!("/proc/{}/io", top.pid())).unwrap();
    let reads = || -> u64 {
        opened().lines().find_map(|line| line.strip_prefix("syscr: ")?.parse().ok()).unwrap()
    };
    // One reading of all records is 8,000 calls.
    until("three changes of age cost less than that", || {
        let before = reads();
        for _ in 0..3 {
            let shown = top.screen();
            top.until("it changes", |screen| screen != shown);
        }
        reads() - before < 8000
    });
    top.types("G");
    top.sees("2002/2002");
    top.types("/0000123\r");
    top.sees(r"(?s)\d+/11 ─.* /0000123 ");
}

#[test]
fn without_a_terminal_it_says_what_to_use_instead() {
    let s = Scratch::new();
    let ran = s.okami(&["top"]);
    assert!(ran.code == 1 && ran.out.is_empty() && ran.err.contains("use okami ps"));
    let piped = s.terminal("$OKAMI top | cat");
    assert!(piped.wait_for("needs a terminal", DEADLINE).unwrap().is_some());
}

#[test]
fn a_call_that_waits_is_read_to_its_end_and_then_approved_or_denied() {
    let s = Scratch::new();
    let calls = [format!("{}echo last", ": line\n".repeat(40)), "echo other".into()]
        .map(|cmd| json!({"cmd": cmd, "escalate": true}));
    calls.iter().for_each(|call| drop(s.refusal("run_shell", call.clone())));
    let watcher = Watcher::new(&s);
    watcher.sees("2 to approve");
    watcher.types("a");
    watcher.sees("(?s)agent asks to run a command.*There is more");
    watcher.types("\t");
    watcher.sees("echo other");
    watcher.types("\t");
    watcher.sees("There is more");
    watcher.types("yG");
    watcher.sees("(?s)echo last.*y approve");
    assert_eq!(s.human.approvals().unwrap().len(), 2);
    watcher.types("y");
    watcher.sees("1 to approve");
    watcher.types("a");
    watcher.sees("echo other");
    watcher.types("n");
    watcher.sees_no("to approve");
    assert_eq!(s.call("run_shell", calls[0].clone())["output"], "last");
    assert_eq!(s.refusal("run_shell", calls[1].clone()).rule(), Some("denied"));
}
