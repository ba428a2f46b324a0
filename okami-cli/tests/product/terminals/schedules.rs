//! Commands that fall due.

use std::time::Duration;

use nix::sys::signal::Signal;
use okami_core::Outcome::{self, *};
use okami_core::{ScheduleRun, Timing};

use super::*;

impl Desk {
    /// Adds the schedule `s`, for each second.
    pub(super) fn schedule(&self, cmd: &str) {
        self.s
            .human
            .add_schedule("s", "t", Timing::every(Duration::from_secs(1)).unwrap(), cmd)
            .unwrap();
    }

    fn history(&self) -> Vec<ScheduleRun> {
        self.s.human.schedule_history("s").unwrap()
    }

    fn count(&self, outcome: Outcome) -> u64 {
        self.history().iter().filter(|run| run.outcome == outcome).map(|run| run.count).sum()
    }

    #[track_caller]
    pub(super) fn until_runs(&self, outcome: Outcome, count: u64) {
        until(&format!("{count} are {outcome}"), || self.count(outcome) >= count);
    }

    /// Runs `okami schedule VERB s`.
    #[track_caller]
    fn verb(&self, verb: &str) -> Value {
        self.s.okami(&["schedule", verb, "s", "--json"]).json()
    }

    /// Pauses it, and returns how many lines its runs have added to the file `ran`.
    fn stop(&self) -> u64 {
        self.verb("pause");
        until("nothing is under way", || self.count(Pending) + self.count(Running) == 0);
        std::fs::read_to_string(self.s.root().join("ran")).unwrap_or_default().lines().count()
            as u64
    }
}

on_shells!([bash, zsh, fish, dash]: a_schedule_starts_paused_runs_once_by_hand_and_then_by_itself);

fn a_schedule_starts_paused_runs_once_by_hand_and_then_by_itself(shell: &'static str) {
    let d = Desk::open(shell);
    let add = [
        "schedule",
        "add",
        "s",
        "--terminal",
        "t",
        "--cron",
        "* * * * * *",
        "--tz",
        "Asia/Tokyo",
        "--json",
        "--",
        "echo x >>ran; ls ok",
    ];
    assert_eq!(
        fields(&d.s.okami(&add).json(), "paused next_due tz"),
        json!([true, null, "Asia/Tokyo"])
    );
    assert_eq!(fields(&d.verb("run"), "run manual"), json!([1, true]));
    d.until_runs(Failed, 1);
    let first = &d.verb("history")["runs"][0];
    let command = d.call("wait", json!({"command": first["command"]}));
    assert_eq!(fields(&command, "owner exit_code"), json!(["schedule:s", 2]));
    assert_eq!((&first["exit_code"], d.stop(), d.history().len()), (&json!(2), 1, 1));
    assert!(d.screen().contains("[schedule:s] echo x"));

    d.s.write("ok", "");
    assert_eq!(d.verb("resume")["paused"], false);
    d.until_runs(Completed, 2);
    assert_eq!(d.stop(), 1 + d.count(Completed));
    let events = Vec::from_iter(d.s.events().iter().map(|event| fields(event, "kind exit_code")));
    assert_eq!(events, [json!(["schedule", 2])]);
}

#[test]
fn a_run_waits_for_the_persons_line_and_further_ones_are_coalesced() {
    let d = Desk::open("bash");
    let person = d.person();
    person.types("echo mine >>orde");
    d.until_input("human_typing");
    d.schedule("echo due >>order");
    d.verb("resume");
    d.until_runs(Coalesced, 2);
    assert_eq!((d.count(Pending), d.count(Running)), (1, 0));
    person.sees_last("P> echo mine >>orde");
    person.types("r\r");
    d.until_runs(Completed, 1);
    assert!(std::fs::read_to_string(d.s.root().join("order")).unwrap().starts_with("mine\ndue\n"));
}

#[test]
fn during_a_long_command_one_run_stays_pending_and_a_pause_withdraws_it() {
    let d = Desk::open("bash");
    d.schedule(&format!("echo x >>ran; {}", gate("go")));
    d.verb("resume");
    d.until_runs(Coalesced, 2);
    assert_eq!(
        (d.count(Running), d.count(Pending), &d.verb("run")["outcome"]),
        (1, 1, &json!("coalesced"))
    );
    d.verb("pause");
    until("it is withdrawn", || d.count(Pending) == 0);
    d.s.write("go", "");
    assert_eq!((d.stop(), d.count(Completed)), (1, 1));
}

#[test]
fn what_falls_due_in_a_closed_terminal_is_missed_and_never_caught_up() {
    let d = Desk::open("dash");
    d.schedule("echo x >>ran");
    d.call("close", json!({}));
    assert_eq!(d.verb("run")["error"]["code"], "not_running");
    d.verb("resume");
    d.until_runs(Missed, 4);
    let opened: jiff::Timestamp =
        text(&d.s.call("terminal_open", json!({"name": "t", "shell": "dash"}))["started_at"])
            .parse()
            .unwrap();
    d.until_runs(Completed, 1);
    assert!(d.stop() == d.count(Completed) && d.count(Missed) >= 4);
    assert!(d.history().iter().all(|run| run.due >= opened || run.outcome == Missed));
}

#[test]
fn what_falls_due_while_the_keeper_sleeps_is_missed() {
    let d = Desk::open("dash");
    d.schedule("echo x >>ran");
    let keeper = number(&d.info()["keeper_pid"]);
    signal(keeper, Signal::SIGSTOP);
    until("it has stopped", || {
        std::fs::read_to_string(format!("/proc/{keeper}/stat")).unwrap().contains(") T ")
    });
    let first = d.s.human.resume_schedule("s").unwrap().next_due.unwrap();
    until("three have fallen due", || jiff::Timestamp::now().duration_since(first).as_secs() >= 2);
    signal(keeper, Signal::SIGCONT);
    d.until_runs(Completed, 1);
    assert_eq!(d.history()[..2].iter().map(|run| run.outcome).collect::<Vec<_>>(), [Missed; 2]);
    assert_eq!(d.stop(), d.count(Completed));
}

#[test]
fn a_run_is_interrupted_by_ctrl_c_by_a_close_and_by_its_keepers_death() {
    let d = Desk::open("bash");
    d.schedule("sh -c 'echo up; exec sleep 300'");
    let person = d.person();
    assert_eq!(d.verb("run")["outcome"], "running");
    assert_eq!(d.refusal("cancel", json!({"command": "c1"})), ErrorCode::NotOwner);
    person.sees_last("up");
    person.types("\x03");
    d.until_runs(Interrupted, 1);

    for (round, kills_keeper) in [(1, false), (2, true)] {
        let id = text(&d.s.call("terminal_open", json!({"name": "t", "shell": "dash"}))["id"])
            .to_owned();
        d.verb("run");
        until("it runs", || d.count(Running) == 1);
        assert_eq!(d.verb("run")["outcome"], "pending");
        match kills_keeper {
            true => d.s.kill_keeper(&id),
            false => drop(d.s.human.terminal("t").unwrap().close().unwrap()),
        }
        until("both have ended", || (d.count(Interrupted), d.count(Missed)) == (round + 1, round));
    }
    assert!(d.history()[1..].iter().all(|run| run.exit_code.is_none()));
}

#[test]
fn the_policy_that_holds_at_delivery_blocks_a_run() {
    let d = Desk::open("bash");
    d.schedule("echo x >>ran");
    assert_eq!(
        d.s.okami(&["schedule", "run", "s", "--sandbox", "read-only", "--json"]).json()["error"]["rule"],
        "read_only"
    );
    for (settings, code) in [
        ("{mode: lax}", "invalid_config"),
        ("{backend: masked}", "policy_denied"),
        ("{protect: ran}", "policy_denied"),
    ] {
        d.s.settle_on(format!("sandbox: {settings}"));
        assert_eq!(d.verb("run")["error"]["code"], code);
    }
    d.s.settle_on("");
    let command = d.start(&format!("echo up; {}", gate("go")));
    d.verb("resume");
    d.until_runs(Pending, 1);
    d.s.settle_on("sandbox: {mode: read-only}");
    d.s.write("go", "");
    d.ended(&command);
    d.until_runs(Blocked, 6);
    assert_eq!((d.stop(), d.history()[4].rule.as_deref()), (0, Some("read_only")));
}

#[test]
fn a_schedule_moves_with_its_workspace_and_is_paused_in_a_copy() {
    let d = Desk::open("dash");
    d.schedule("echo x >>ran");
    d.verb("resume");
    let script = "cp -a . ../copy; $OKAMI -w ../copy schedule --json; mv ../w ../moved; $OKAMI -w ../moved schedule --json; \
                  rm -f ran; until [ -e ran ] || ((SECONDS > 50)); do sleep 0.01; done; ls ran; mv ../moved ../w";
    let ran = d.s.bash(script).out;
    let paused =
        |line: &str| serde_json::from_str::<Value>(line).unwrap()["schedules"][0]["paused"].clone();
    let [copy, moved, "ran"] = ran.lines().collect::<Vec<_>>()[..] else { panic!("{ran}") };
    assert_eq!([paused(copy), paused(moved)], [true, false]);
}

#[test]
fn only_the_person_changes_a_schedule_and_none_stores_a_secret() {
    let d = Desk::open("dash");
    d.schedule("true");
    for verb in ["resume", "pause", "run", "remove"] {
        assert_eq!(
            d.s.okami(&["schedule", verb, "s", "--as", "agent", "--json"]).json()["error"]["code"],
            "not_owner"
        );
    }
    let value: String = std::iter::repeat_with(fastrand::alphanumeric).take(36).collect();
    for cmd in [format!("curl -u ghp_{value} x"), format!("API_TOKEN=abc{} make", "d".repeat(9))] {
        let refused =
            d.s.okami(&["schedule", "add", "x", "--terminal", "t", "--every", "1h30m", "--", &cmd]);
        assert!(refused.code == 1 && refused.err.contains("holds a secret"), "{}", refused.err);
    }
    let add = |flags: &str| d.s.bash(&format!("$OKAMI schedule add x {flags} -- true")).code;
    let flags = [
        "--terminal t --every 0.5s",
        "--terminal nowhere --every 1s",
        "--terminal t",
        "--terminal t --every soon",
        "--terminal t --every 1s --tz UTC",
    ];
    assert_eq!(flags.map(add), [1, 1, 2, 2, 2]);

    d.verb("run");
    d.verb("resume");
    d.graph(&["add agent outsider", "disconnect s t"]);
    assert_eq!(
        fields(&d.s.okami(&["schedule", "--json"]).json()["schedules"][0], "terminal paused"),
        json!([null, true])
    );
    assert_eq!(d.verb("resume")["error"]["code"], "invalid_argument");
    assert_eq!(
        d.s.human.agent("outsider").unwrap().schedule_history("s").unwrap_err().code(),
        ErrorCode::Unreachable
    );
    d.verb("remove");
    d.schedule("true");
    assert_eq!(d.history(), []);
}

#[test]
fn a_schedule_that_is_resumed_while_its_terminal_opens_fires() {
    let s = Scratch::new();
    let names = (0..12).map(|index| (format!("t{index}"), format!("s{index}")));
    for (terminal, schedule) in names.clone() {
        s.human.add_terminal(&terminal).unwrap();
        s.human
            .add_schedule(
                &schedule,
                &terminal,
                Timing::every(Duration::from_secs(1)).unwrap(),
                "true",
            )
            .unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                s.human
                    .open_terminal(OpenTerminal::new(&terminal).shell("dash").env("ENV", ""))
                    .unwrap()
            });
            let is_made = |entry: std::fs::DirEntry| {
                std::fs::read_to_string(entry.path().join("record.json"))
                    .is_ok_and(|record| record.contains(&format!("\"{terminal}\"")))
            };
            until("its keeper is starting", || {
                s.folder_of("").read_dir().unwrap().flatten().any(is_made)
            });
            s.human.resume_schedule(&schedule).unwrap();
        });
    }
    for (_, schedule) in names {
        until("it has run", || {
            s.human.schedule_history(&schedule).unwrap().iter().any(|run| run.outcome == Completed)
        });
    }
}

#[test]
fn a_run_goes_on_when_its_schedule_moves_and_a_pause_withdraws_one_by_hand() {
    let d = Desk::open("dash");
    d.s.human
        .add_schedule("s", "t", Timing::every(Duration::from_secs(3600)).unwrap(), &gate("go"))
        .unwrap();
    d.s.call("terminal_open", json!({"name": "u", "shell": "dash"}));
    d.verb("run");
    d.until_runs(Running, 1);
    d.graph(&["disconnect s t", "connect s u"]);
    d.verb("resume");
    d.verb("run");
    d.until_runs(Running, 2);
    assert_eq!(d.verb("run")["outcome"], "pending");
    d.verb("pause");
    d.until_runs(Missed, 1);
    d.s.write("go", "");
    d.until_runs(Completed, 2);
}

on_shells!([bash, zsh, fish, dash]: a_run_that_is_stuck_at_a_prompt_is_cancelled_at_its_timeout);

fn a_run_that_is_stuck_at_a_prompt_is_cancelled_at_its_timeout(shell: &'static str) {
    let d = Desk::open(shell);
    let added =
        d.s.bash("$OKAMI schedule add s --terminal t --every 1h --timeout 1s --json -- head -1");
    assert_eq!(added.json()["timeout"], 1.0);
    d.verb("run");
    d.until_runs(Interrupted, 1);
    assert_eq!(d.history()[0].reason.as_deref(), Some("it ran past its timeout"));
    assert_eq!(d.result("echo free"), json!([0, "free"]));
    let event = &d.s.call("events_wait", json!({"timeout": 60}))["events"][0];
    assert_eq!(fields(event, "kind name outcome"), json!(["schedule", "s", "interrupted"]));
}

#[test]
fn a_failed_run_gives_an_event_to_the_agents_that_reach_it() {
    let d = Desk::open("bash");
    let [near, far] = ["near", "far"].map(|name| {
        d.s.human.add_agent(name).unwrap();
        d.s.human.agent(name).unwrap()
    });
    d.s.human.connect(okami_core::Connection::new("near", "t")).unwrap();
    d.schedule("test ! -e broken");
    d.verb("run");
    d.until_runs(Completed, 1);
    d.s.write("broken", "");
    let toolbox = near.toolbox(Default::default());
    d.verb("run");
    let told = toolbox.call("events_wait", json!({"timeout": 60})).unwrap();
    assert_eq!(told, "1 event\nschedule s, c2 in terminal t: failed, exit 1");
    assert_eq!(far.call("events_wait", json!({"timeout": 0})).unwrap()["events"], json!([]));
    assert_eq!(d.s.human.schedules().unwrap()[0].last_run.as_ref().unwrap().outcome, Failed);
}

#[test]
fn an_answer_that_the_person_has_left_does_not_hold_off_the_timeout() {
    let d = Desk::open("bash");
    let person = d.person();
    d.s.bash("$OKAMI schedule add s --terminal t --every 1h --timeout 3s -- 'read -sp Password:'");
    d.verb("run");
    person.sees_last("Password:");
    person.types("a\x1c");
    d.until_runs(Interrupted, 1);
}
