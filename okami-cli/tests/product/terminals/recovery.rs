//! Nothing that a command prints, sets or signals spoils the next one.

use super::*;

on_shells!([bash, bash44, bash53, zsh, fish, fish4, dash]:
    replies_reach_a_program_that_asks_and_never_the_prompt,
    what_a_command_leaves_set_is_undone,
    a_shell_that_was_stopped_goes_on,
    random_bytes_modes_queries_and_signals_leave_no_dead_end,
);
on_shells!([bash, bash44, bash53, zsh]: output_through_a_tee_belongs_to_its_own_command);
on_shells!([bash, zsh, dash]: any_other_redirection_of_the_shell_does_not_last);
on_shells!([bash, bash44, zsh, dash]: a_sourced_file_leaves_no_trap_or_option_that_would_close_the_shell);

const QUERIES: [&str; 8] = [
    "\x1b[c",
    "\x1b[>c",
    "\x1b[6n",
    "\x1b[>q",
    "\x1b]11;?\x07",
    "\x1b]4;1;?\x1b\\",
    "\x1b[?25$p",
    "\x1b[18t",
];
const MODES: [&str; 18] = [
    "\x1b[5;10r",
    "\x1b[3;9r\x1b[?6h",
    "\x1b[?7l",
    "\x1b[4h",
    "\x1b[20h",
    "\x1b(0",
    "\x1b)0\x0e",
    "\x1b[8m",
    "\x1b[3g",
    "\x1b[H",
    "\x1b[40G",
    "\x1b[?1049h",
    "\x1b[?47h\x1b[2;5r",
    "\x1b[?1003;1006;1004h\x1b[?25l",
    "\x1b]0;unfinished",
    "\x1bP",
    "\x1b[1;",
    "\x1b#8",
];
const SETTINGS: [&str; 10] = [
    "raw",
    "raw -echo",
    "-opost",
    "-onlcr",
    "olcuc",
    "-icanon -echo",
    "igncr",
    "cols 9 rows 3",
    "intr undef",
    "intr 2",
];

/// Runs a command with no wait for the prompt, and demands all its output.
#[track_caller]
fn assert_next_is_right(d: &Desk, after: &str) {
    let cmd = "sh -c 'seq 30; printf \"a\\tq%0100d\\n\" 7; stty size; exit 3'";
    let lines: String = (1..=30).map(|n| format!("{n}\n")).collect();
    assert_eq!(
        fields(&d.call("run", json!({"cmd": cmd, "timeout": 60})), "state exit_code output"),
        json!(["finished", 3, format!("{lines}a\tq{:0100}\n24 80", 7)]),
        "after {after:?}"
    );
}

fn replies_reach_a_program_that_asks_and_never_the_prompt(shell: &'static str) {
    let d = Desk::open(shell);
    d.s.write("queries", QUERIES.concat());
    assert_eq!(d.result("cat queries"), json!([0, ""]));
    assert_next_is_right(&d, "queries");
    d.result("sh -c 'stty -icanon -echo; cat queries; sleep 0.1; stty sane'");
    assert_next_is_right(&d, "replies that were left unread");
    d.result(&format!("sh -c '({}; cat queries; touch sent) &'", gate("go")));
    d.until_input("free");
    d.s.write("go", "");
    d.until_file("sent", "");
    assert_next_is_right(&d, "queries at the prompt");
    let asks = "bash -c 'printf \"\\033[>c\"; sleep 0.05; read -sdc reply; echo ${reply:2}'";
    let id = d.run(asks)["command"].clone();
    assert_eq!(d.ended(&id)["output"], ">1;10;0");
    d.call("close", json!({}));
}

fn what_a_command_leaves_set_is_undone(shell: &'static str) {
    let d = Desk::open(shell);
    let person = d.person();
    for mode in MODES {
        d.s.write("mode", mode);
        d.result("cat mode");
        assert_next_is_right(&d, mode);
    }
    for setting in SETTINGS {
        d.result(&format!("stty {setting}"));
        assert_next_is_right(&d, setting);
    }
    let left = d.result("printf '\\033[?1049h'; seq 100");
    assert_eq!(text(&left[1]).lines().count(), 100, "{left}");

    person.types("printf '\\033[?1049h\\033[5;10r\\033(0'; stty -opost; touch done\r");
    d.until_file("done", "");
    d.until_input("free");
    assert_next_is_right(&d, "the person's own command");
    person.types("cat\r");
    until("cat runs", || d.info()["foreground"] == "cat");
    person.types("echoed\r");
    person.sees("echoed\nechoed");
    let modes = person.session.with_screen(Screen::modes).unwrap();
    assert!(modes.mouse_tracking.is_none() && !modes.alternate_screen);
}

fn a_shell_that_was_stopped_goes_on(shell: &'static str) {
    let d = Desk::open(shell);
    let id = d.info()["id"].clone();
    d.s.call("process_signal", json!({"id": id, "signal": "STOP"}));
    let error = d.attempt("run", json!({"cmd": "true"})).unwrap_err();
    assert!(error.message().contains("CONT"), "{error}");
    d.s.call("process_signal", json!({"id": id, "signal": "CONT"}));
    d.until_input("free");
    assert_next_is_right(&d, "a stop");
}

fn output_through_a_tee_belongs_to_its_own_command(shell: &'static str) {
    let d = Desk::open(shell);
    assert_eq!(d.result("echo one > >(cat | cat)"), json!([0, "one"]));
    d.s.write("logged", "exec > >(tee -a log) 2>&1\necho sourced\n");
    assert_eq!(d.result(". ./logged"), json!([0, "sourced"]));
    let person = d.person();
    for n in 0..30 {
        if n % 10 == 5 {
            person.types(&format!("echo {n} > mine\r"));
            d.until_file("mine", &format!("{n}\n"));
        }
        assert_eq!(d.result(&format!("echo line {n}")), json!([0, format!("line {n}")]));
    }
    d.until_input("free");
    until("the log has the last line", || d.read("log").contains("line 29\n"));
}

#[test]
fn a_busy_process_that_reads_a_pipe_is_not_waited_for_for_ever() {
    let d = Desk::open("bash");
    assert_eq!(d.result("echo >(while :; do :; done) >/dev/null"), json!([0, ""]));
    assert_next_is_right(&d, "a busy process");
}

fn any_other_redirection_of_the_shell_does_not_last(shell: &'static str) {
    let d = Desk::open(shell);
    let pid = d.info()["pid"].clone();
    let mut cases = vec![("</dev/null >log", "")];
    if shell != "dash" {
        cases.extend([("> >(sed 's/^/> /')", "> sourced"), ("> >(tee log >/dev/null)", "")]);
    }
    for (redirection, output) in cases {
        d.s.write("quiet", format!("exec {redirection} 2>&1\necho sourced\n"));
        assert_eq!(d.result(". ./quiet"), json!([0, output]));
        assert_next_is_right(&d, redirection);
        assert_eq!((d.read("log"), d.info()["pid"].clone()), ("sourced\n".into(), pid.clone()));
    }
}

fn a_sourced_file_leaves_no_trap_or_option_that_would_close_the_shell(shell: &'static str) {
    let d = Desk::open(shell);
    let (person, pid) = (d.person(), d.info()["pid"].clone());
    d.s.write("traps", "trap 'exit 130' INT TERM");
    d.result(". ./traps");
    d.s.write(
        "strict",
        format!(
            "{}; sh -c 'echo up; exec sleep 60'; echo no",
            d.or_dash("set -euo pipefail", "set -eu")
        ),
    );
    for by_person in [false, true] {
        let id = d.start(". ./strict");
        match by_person {
            true => person.types("\x03"),
            false => drop(d.call("cancel", json!({"command": id}))),
        }
        let ended = d.ended(&id);
        assert!(ended["exit_code"] == 130 && !text(&ended["output"]).contains("no"), "{ended}");
        d.until_input("free");
        person.types("x");
        person.sees_last("P> x");
        // zsh overlooks a SIGINT that comes just before it reads.
        until("the shell reads", || d.info()["waiting_for_input"] == true);
        person.types("\x03");
        person.sees_last("P>");
        person.types(&format!("false; false | true; echo $? {by_person} > mine\r"));
        d.until_file("mine", &format!("0 {by_person}\n"));
    }
    let id = d.start("touch lock; trap 'rm lock' EXIT; sh -c 'echo up; exec sleep 60'");
    assert_eq!(d.call("cancel", json!({"command": id}))["exit_code"], 130);
    assert!(!d.s.root().join("lock").exists());
    assert_eq!(d.result("trap 'echo last' EXIT; cd /usr"), json!([0, "last"]));
    assert_eq!(fields(&d.info(), "pid cwd"), json!([pid, "/usr"]));
}

fn random_bytes_modes_queries_and_signals_leave_no_dead_end(shell: &'static str) {
    let variable = |name| std::env::var(name).ok().map(|value| value.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(variable("OKAMI_TEST_SEED").unwrap_or(1));
    let d = Desk::open(shell);
    let process = d.info()["id"].clone();
    let send =
        |signal: &str| drop(d.s.call("process_signal", json!({"id": process, "signal": signal})));
    for round in 0..variable("OKAMI_TEST_ROUNDS").unwrap_or(30) {
        let mut bytes = Vec::new();
        for _ in 0..random.usize(1..30) {
            match random.u8(..4) {
                0 => bytes.extend(random.choice(QUERIES).unwrap().bytes()),
                1 => bytes.extend(random.choice(MODES).unwrap().bytes()),
                2 => bytes
                    .extend(format!("\x1b[{}{}", random.u8(..30), random.char('@'..='~')).bytes()),
                _ => bytes.extend((0..random.usize(..300)).map(|_| random.u8(..))),
            }
        }
        d.s.write("noise", &bytes);
        let setting =
            if random.bool() { random.choice(SETTINGS).unwrap() } else { "-g >/dev/null" };
        let (noise, done) = (format!("stty {setting}; cat noise"), format!("done{round}"));
        let what = match random.u8(..5) {
            0 => {
                d.result(&noise);
                "a command".to_owned()
            }
            1 => {
                let go = gate(&format!("go{round}"));
                d.result(&format!("sh -c '({go}; cat noise; touch {done}) &'"));
                d.until_input("free");
                d.s.write(&format!("go{round}"), "");
                d.until_file(&done, "");
                "a background job".into()
            }
            2 => {
                let signal = random.choice(["INT", "QUIT", "STOP"]).unwrap();
                d.until_input("free");
                send(signal);
                send("CONT");
                format!("{signal} at the prompt")
            }
            _ => {
                let cmd = format!("sh -c '{noise}; touch {done}; exec sleep 60'");
                let id = d.call("run", json!({"cmd": cmd, "timeout": 0}))["command"].clone();
                d.until_file(&done, "");
                let how =
                    random.choice(["cancel", "C-s", "INT", "TERM", "KILL", "HUP", "STOP"]).unwrap();
                match how {
                    "cancel" => drop(d.call("cancel", json!({"command": id}))),
                    "C-s" => {
                        d.call("write", json!({"keys": "C-s"}));
                        d.call("cancel", json!({"command": id}));
                    }
                    signal => send(signal),
                }
                d.ended(&id);
                format!("{how} of a command")
            }
        };
        assert_next_is_right(&d, &format!("round {round}: {what}, with stty {setting}"));
    }
    d.s.write("noise", QUERIES.concat());
    d.result("cat noise");
    assert_ne!(d.call("close", json!({}))["state"], "running");
}
