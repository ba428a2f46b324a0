//! One timeline of jobs, commands, runs, refusals and approvals.

use std::time::Duration;

use okami_core::{Connection, Exec, History, Timing, Workspace};

use super::*;

on_shells!([bash, bash44, bash50, bash51, bash53, zsh, fish, fish4]:
    the_persons_commands_are_there_unless_their_shell_leaves_them_out,
    a_listing_names_the_command_that_runs_and_only_the_program_of_a_private_one,
);
on_shells!([bash, bash51, bash53, zsh, fish, fish4]: a_line_of_any_length_or_shape_leaves_no_mark_on_the_screen);

/// The owner, place, command, outcome and exit code of each entry.
fn timeline(workspace: &Workspace, arguments: Value) -> Vec<Value> {
    let page = workspace.call("history", arguments).unwrap();
    let entries = page["entries"].as_array().unwrap().iter();
    entries.map(|entry| fields(entry, "owner where cmd outcome exit_code")).collect()
}

fn commands(workspace: &Workspace, arguments: Value) -> Vec<Value> {
    timeline(workspace, arguments).iter().map(|entry| entry[2].clone()).collect()
}

fn made_up_token() -> String {
    format!("ghp_{}", String::from_iter(std::iter::repeat_with(fastrand::alphanumeric).take(36)))
}

/// Its shell leaves out a line with a blank before it, and one with `unsaid` in it.
fn discreet(shell: &'static str) -> (Desk, Person) {
    let rc = match shell {
        "bash" => "HISTCONTROL=ignoreboth HISTIGNORE='*unsaid*'",
        "zsh" => {
            "setopt hist_ignore_space hist_ignore_dups; HISTORY_IGNORE='*unsaid 1*'
                  zshaddhistory() { [[ $1 != *'unsaid 2'* ]] }"
        }
        _ => "",
    };
    let d = Desk::with_rc(shell, rc);
    let person = d.person();
    (d, person)
}

/// Enters a line, and waits until the prompt is back.
fn enter(d: &Desk, person: &Person, line: &str) {
    person.types(line);
    d.until_input("human_typing");
    person.types("\r");
    d.until_input("free");
}

fn the_persons_commands_are_there_unless_their_shell_leaves_them_out(shell: &'static str) {
    let ((d, person), token) = (discreet(shell), made_up_token());
    let unsaid = if shell == "fish" { " " } else { "" };
    for line in ["echo é; sh -c 'exit 3'", " echo private", "true", "true", " echo private; true"]
    {
        enter(&d, &person, line);
    }
    d.run("echo mine");
    for line in [
        format!("{unsaid}echo unsaid 1"),
        format!("{unsaid}echo unsaid 2"),
        format!("echo {token}"),
    ] {
        enter(&d, &person, &line);
    }
    let expected = [
        json!(["human", "t", "echo é; sh -c 'exit 3'", "failed", 3]),
        json!(["human", "t", "true", "completed", 0]),
        json!(["human", "t", "true", "completed", 0]),
        json!(["agent", "t", "echo mine", "completed", 0]),
        json!(["human", "t", "echo [redacted]", "completed", 0]),
    ];
    assert_eq!(timeline(&d.s.human, json!({})), expected);
    let found =
        d.s.bash(&format!("grep -rlE 'private|unsaid|{token}' {:?}/jobs/history", d.s.store()));
    assert_eq!((found.code, &*found.out), (1, ""));
}

fn a_listing_names_the_command_that_runs_and_only_the_program_of_a_private_one(
    shell: &'static str,
) {
    let (d, person) = discreet(shell);
    let is_listed =
        |ending: &str| until(ending, || d.s.okami(&["ps"]).out.trim_end().ends_with(ending));
    for (typed, listed) in [("sleep 300\r", "  sleep 300"), (" sleep 301\r", "  sleep")] {
        person.types(typed);
        is_listed(listed);
        until("it runs", || d.info()["foreground"] == "sleep");
        let running = timeline(&d.s.human, json!({})).iter().any(|entry| entry[3] == "running");
        assert_eq!(running, !typed.starts_with(' '));
        person.types("\x03");
        d.until_input("free");
    }
    d.start("echo up; sleep 302");
    is_listed("  [agent] echo up; sleep 302");
    let outcomes = Vec::from_iter(timeline(&d.s.human, json!({})).iter().map(|it| it[3].clone()));
    assert_eq!(outcomes, ["interrupted", "running"]);
}

fn a_line_of_any_length_or_shape_leaves_no_mark_on_the_screen(shell: &'static str) {
    let ((d, person), token) = (discreet(shell), made_up_token());
    enter(&d, &person, "echo 'one\rtwo; %s \\a'");
    enter(&d, &person, &format!("true {} {token} {}", "a".repeat(875), "b".repeat(200)));
    let long = format!("true {} …", "a".repeat(875));
    assert_eq!(commands(&d.s.human, json!({})), ["echo 'one\ntwo; %s \\a'", &long]);
    assert!(!d.screen().contains("okami="), "{}", d.screen());
}

#[test]
fn jobs_refusals_approvals_and_runs_are_in_order_and_outlast_their_records() {
    let (d, token) = (Desk::open("bash"), made_up_token());
    let (s, hourly) = (&d.s, Timing::every(Duration::from_secs(3600)).unwrap());
    s.write(".env", "A=1");
    s.exited(&s.start(json!({"cmd": "sleep 0.2; exit 2", "name": "build"})));
    s.refusal("process_start", json!({"cmd": format!("cat .env; echo {token}")}));
    d.refusal("run", json!({"cmd": "cat .env"}));
    s.agent.read_file(".env").unwrap_err();
    let ask = |cmd| s.refusal("run_shell", json!({"cmd": cmd, "escalate": true}));
    s.human.approve(ask("id").approval().unwrap()).unwrap();
    s.human.deny(ask("who").approval().unwrap()).unwrap();
    ask("date");
    for (name, cmd) in [("good", "true"), ("bad", "cat .env")] {
        s.human.add_schedule(name, "t", hourly.clone(), cmd).unwrap();
        d.until_input("free");
        _ = s.human.run_schedule(name);
    }
    let lost = s.start(json!({"cmd": "sleep 300", "name": "lost"}));
    s.kill_keeper(&lost);
    s.human.process(&lost).unwrap().kill(Duration::ZERO).unwrap();
    s.start(json!({"cmd": "sleep 300", "name": "web"}));
    let expected = [
        json!(["agent", "build", "sleep 0.2; exit 2", "failed", 2]),
        json!(["agent", null, "cat .env; echo [redacted]", "blocked", null]),
        json!(["agent", "t", "cat .env", "blocked", null]),
        json!(["agent", null, "read .env", "blocked", null]),
        json!(["agent", null, "id", "approved", null]),
        json!(["agent", null, "who", "denied", null]),
        json!(["agent", null, "date", "pending", null]),
        json!(["schedule:good", "t", "true", "completed", 0]),
        json!(["schedule:bad", "t", "cat .env", "blocked", null]),
        json!(["agent", "lost", "sleep 300", "interrupted", null]),
        json!(["agent", "web", "sleep 300", "running", null]),
    ];
    assert_eq!(s.okami(&["process", "clean", "--ttl-hours", "0"]).code, 0);
    assert_eq!(timeline(&s.human, json!({"since": "12h"})), expected);
    assert_eq!(timeline(&s.human, json!({"owner": "schedule:good"})), expected[7..8]);
    assert_eq!(timeline(&s.human, json!({"failed": true})).len(), 7);
    assert_eq!(commands(&s.human, json!({"since": 0})), ["date", "sleep 300"]);

    let entries = s.okami(&["history", "--json"]).json()["entries"].clone();
    assert!(entries[0]["duration"].as_f64() >= Some(0.2), "{entries}");
    assert!(text(&entries[1]["reason"]).ends_with("(rule env_file)"), "{entries}");
    let table = s.okami(&["history", "--failed", "--owner", "agent", "--since", "1h"]).out;
    assert!(table.contains("failed 2") && table.lines().count() == 7, "{table}");
    let told = s.agent.toolbox(Default::default()).call("history", json!({"limit": 1})).unwrap();
    assert!(told.ends_with("Z agent web \"sleep 300\": running"), "{told}");
}

#[test]
fn an_agent_sees_its_own_and_what_it_reaches() {
    let d = Desk::open("bash");
    let (s, other) = (&d.s, d.s.human.agent("other").unwrap());
    d.run("echo in t");
    s.call("run_shell", json!({"cmd": "echo job"}));
    s.refusal("run_shell", json!({"cmd": "cat .env"}));
    s.refusal("run_shell", json!({"cmd": "id", "escalate": true}));
    assert_eq!(commands(&other, json!({})), ["echo in t", "echo job"]);
    s.human.add_agent("other").unwrap();
    assert_eq!(commands(&other, json!({})), ["echo job"]);
    s.human.connect(Connection::new("other", "t")).unwrap();
    assert_eq!(commands(&other, json!({})), ["echo in t", "echo job"]);
    assert_eq!(commands(&s.agent, json!({})).len(), 4);
}

#[test]
fn pages_have_each_entry_once_and_a_confined_jobs_refusal_is_among_them() {
    let d = Desk::open("bash");
    let mut expected = Vec::from_iter((0..25).map(|number| format!("echo {number}")));
    expected.iter().for_each(|cmd| drop(d.run(cmd)));
    d.s.write("ask", "$OKAMI process start -- cat .env");
    d.s.call("run_shell", json!({"cmd": "sh ask", "env": {"OKAMI": OKAMI}, "timeout": 60}));
    let (mut found, mut asked) = (Vec::new(), Some(History::new().limit(7)));
    while let Some(page) = asked.map(|asked| d.s.human.history(asked).unwrap()) {
        found.splice(..0, page.entries.into_iter().map(|entry| entry.cmd));
        asked = page.before.map(|before| History::new().limit(7).before(before));
    }
    expected.extend(["sh ask".into(), "cat .env".into()]);
    assert_eq!(found, expected);
}

#[test]
fn commands_that_ran_once_and_are_over_do_not_crowd_the_list() {
    let s = Scratch::new();
    s.exited(&s.start(json!({"cmd": "exit 1"})));
    let toolbox = s.agent.toolbox(Default::default());
    for _ in 0..4 {
        s.call("run_shell", json!({"cmd": "echo once", "timeout": 60}));
        toolbox.call("run_shell", json!({"cmd": "echo once", "timeout": 60})).unwrap();
        s.agent.exec(Exec::new("echo once")).unwrap();
    }
    s.call("run_shell", json!({"cmd": "sleep 300", "timeout": 0}));
    let listed = s.okami(&["ps"]).out;
    assert!(listed.contains("exit 1") && listed.contains("sleep 300"), "{listed}");
    assert!(!listed.contains("once") && listed.contains("12 more"), "{listed}");
    assert_eq!(s.okami(&["ps", "--all"]).out.matches("echo once").count(), 12);
}

on_shells!([bash, bash51, bash53]: a_line_that_is_left_out_never_passes_for_the_one_before);

fn a_line_that_is_left_out_never_passes_for_the_one_before(shell: &'static str) {
    let (d, person) = discreet(shell);
    for line in ["\x1b[200~echo a\n false\necho b\x1b[201~", "set +o history", "false", "false x"] {
        enter(&d, &person, line);
    }
    let expected = ["echo a", "echo b", "set +o history"];
    assert_eq!(
        timeline(&d.s.human, json!({})),
        expected.map(|cmd| json!(["human", "t", cmd, "completed", 0]))
    );
}

#[test]
fn each_refusal_by_the_graph_is_there_once() {
    let d = Desk::open("bash");
    d.s.human.add_agent("other").unwrap();
    let other = d.s.human.agent("other").unwrap();
    other.call("terminal_run", json!({"terminal": "t", "cmd": "echo far"})).unwrap_err();
    other.terminal("t").unwrap_err();
    d.s.okami(&["graph", "connect", "other", "t", "--guardrail", "terminal_read_only"]);
    other.call("terminal_read", json!({"terminal": "t"})).unwrap();
    other.call("terminal_run", json!({"terminal": "t", "cmd": "echo near"})).unwrap_err();
    other.call("terminal_close", json!({"terminal": "t"})).unwrap_err();
    let expected = ["echo far", "(use it)", "echo near", "(end it)"];
    assert_eq!(
        timeline(&d.s.human, json!({})),
        expected.map(|cmd| json!(["other", "t", cmd, "blocked", null]))
    );
}
