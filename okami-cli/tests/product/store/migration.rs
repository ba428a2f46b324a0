//! The stores that releases have written, from `scripts/write-fixture`. Every later one opens them.

use std::path::{Path, PathBuf};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::skip;
use crate::support::*;

fn with_fixture(name: &str) -> Scratch {
    let s = Scratch::new();
    let store = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores").join(name);
    assert_eq!(run(s.command("cp").arg("-r").arg(store).arg(".okami")).code, 0);
    s
}

/// A state folder on the workspace's file system, and one on another, to which nothing can be renamed.
fn state_folders() -> [tempfile::TempDir; 2] {
    [tempfile::tempdir().unwrap(), tempfile::tempdir_in("/dev/shm").unwrap()]
}

#[track_caller]
fn assert_whole(s: &Scratch) {
    let builder = s.human.agent("builder").unwrap();
    let call = |tool, arguments| builder.call(tool, arguments).unwrap();

    let listed = s.okami(&["ps", "--json"]).json();
    assert_eq!(listed.get("unreadable"), None);
    let rows = listed["processes"].as_array().unwrap().iter();
    assert_eq!(
        json!(Vec::from_iter(
            rows.map(|one| fields(one, "name kind owner state exit_code survivors"))
        )),
        json!([
            ["main", "terminal", "human", "exited", 129, 0],
            ["main", "terminal", "human", "exited", 129, 0],
            ["lost", "process", "human", "lost", null, 0],
            ["killed", "process", "human", "exited", 143, 0],
            ["long", "process", "human", "exited", 0, 0],
            ["build", "process", "builder", "exited", 3, 0],
        ])
    );
    assert_eq!(
        fields(&s.poll("killed"), "signal killed_by output"),
        json!(["TERM", "request", "ready"])
    );
    assert_eq!(s.log("build"), "compiling\nerror: né");
    assert_eq!(s.log("lost"), "whole\nhalf");

    let long = s.call("process_log", json!({"id": "long", "grep": ".", "limit": 10_000}));
    let numbers = long["line_numbers"].as_array().unwrap().iter().map(number);
    let lines: Vec<u64> = text(&long["text"]).lines().map(|line| line.parse().unwrap()).collect();
    assert!(numbers.map(|number| number + 1).eq(lines.iter().copied()));
    assert_eq!((lines[0], lines[lines.len() - 1]), (1, 10_000));
    assert_eq!(lines.len() as u64 + number(&long["dropped_lines"]), 10_000);

    let events = call("events_wait", json!({"timeout": 0}))["events"].clone();
    assert_eq!(fields(&events[0], "kind line offset"), json!(["watch", "error: né", 1]));
    assert_eq!(fields(&events[1], "kind exit_code"), json!(["exit", 3]));
    let owed = s.human.call("events_wait", json!({"timeout": 0})).unwrap();
    assert_eq!(fields(&owed["events"][0], "kind state"), json!(["exit", "lost"]));

    let command = |id| {
        let waited = call("terminal_wait", json!({"terminal": "main", "command": id}));
        fields(&waited, "owner exit_code output")
    };
    assert_eq!(command("c1"), json!(["builder", 5, "first"]));
    assert_eq!(command("c2"), json!(["schedule:nightly", 0, "/srv/shop/check.sql"]));
    let history = s.okami(&["schedule", "history", "nightly", "--json"]).json();
    assert_eq!(fields(&history["runs"][0], "outcome command"), json!(["completed", "c2"]));
    let graph = s.okami(&["graph"]).out;
    for part in ["reviewer  [terminal_read_only]", "[$CHECK_SQL]", "30 2 * * * in Europe/Paris"] {
        assert!(graph.contains(part), "{graph}");
    }
}

/// And it can be used: the terminal goes on with its history and its numbers.
fn opens_whole(s: &Scratch) {
    assert_whole(s);
    let builder = s.human.agent("builder").unwrap();
    let home = s.root().to_str().unwrap();
    let open = okami_core::OpenTerminal::new("main").shell("bash").env("HOME", home);
    let ran = builder.open_terminal(open).unwrap().run("echo third").unwrap().command;
    assert_eq!((&*ran.command.to_string(), &*ran.output), ("c3", "third"));
    let first = builder.call("terminal_wait", json!({"terminal": "main", "command": "c1"}));
    assert_eq!(first.unwrap()["output"], "first");
}

#[test]
fn format_1_opens_whole() {
    opens_whole(&with_fixture("format-1"));
}

#[test]
fn format_1_with_the_spare_files_of_a_killed_keeper_opens_whole() {
    opens_whole(&with_fixture("format-1-spares"));
}

#[test]
fn format_2_opens_whole() {
    let (s, fixture) =
        (Scratch::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores/format-2/."));
    // A store names its workspace's inode, so the fixture is laid over a new one.
    s.okami(&["graph", "add", "agent", "builder"]);
    std::fs::remove_dir_all(s.store().join("jobs")).unwrap();
    assert_eq!(run(s.command("cp").arg("-r").arg(fixture).arg(s.store())).code, 0);
    let entries = s.okami(&["history", "--json"]).json()["entries"].clone();
    let entries = entries.as_array().unwrap().iter().map(|one| fields(one, "owner where outcome"));
    assert_eq!(
        json!(Vec::from_iter(entries)),
        json!([
            ["builder", "build", "failed"],
            ["human", "long", "completed"],
            ["human", "killed", "interrupted"],
            ["human", "lost", "interrupted"],
            ["builder", "main", "failed"],
            ["schedule:nightly", "main", "completed"],
            ["builder", null, "blocked"],
            ["schedule:triage", "reviewer", "completed"],
        ])
    );
    let told = s.human.agent("reviewer").unwrap().call("events_wait", json!({"timeout": 0}));
    assert_eq!(fields(&told.unwrap()["events"][0], "kind text"), json!(["prompt", "Read the log"]));
    assert_eq!(s.okami(&["schedule", "--json"]).json()["schedules"][0]["timeout"], 600.0);
    opens_whole(&s);
}

#[test]
fn format_1_in_a_workspace_that_cannot_be_written_opens_whole() {
    let s = with_fixture("format-1");
    let list = "unshare --map-user=1000 --map-group=1000 $OKAMI ps --json";
    let listed = s.bash(&format!("chmod -R a-w .; {list}; chmod -R u+w .")).json();
    assert_eq!(listed["processes"].as_array().unwrap().len(), 6);
    opens_whole(&s);
}

/// Kills the migration before each of its calls that change the disk, in turn.
fn survives_a_kill_at_any_step(state: &Path) {
    let list = |s: &Scratch, prefix: &str| {
        s.bash(&format!("XDG_STATE_HOME={state:?} {prefix} $OKAMI ps --json >/dev/null; exit")).code
    };
    let (whole, calls) = (
        with_fixture("format-1"),
        "/^(mkdir|rename|symlink|link|unlink|rmdir|setxattr|write|copy_file|sendfile)",
    );
    assert_eq!(list(&whole, &format!("strace -qq -o ../trace -e 'trace={calls}'")), 0);
    assert_whole(&whole);
    assert!(whole.store().starts_with(state.canonicalize().unwrap()));
    let trace = std::fs::read_to_string(whole.root().join("../trace")).unwrap();
    let steps = Vec::from_iter(trace.lines().filter_map(|line| Some(line.split_once('(')?.0)));
    let mut kills = 0;
    for (index, call) in steps.iter().enumerate() {
        let (s, nth) =
            (with_fixture("format-1"), steps[..=index].iter().filter(|one| *one == call).count());
        println!("killed at {call} number {nth}");
        let kill = format!(
            "strace -qq -o /dev/null -e trace={call} -e inject={call}:signal=KILL:when={nth}"
        );
        kills += usize::from(list(&s, &kill) == 137);
        assert_eq!(list(&s, ""), 0);
        assert_whole(&s);
        assert_eq!(s.bash("find .okami -name record.json").out, "");
    }
    assert!(kills > 30 && kills + 10 > steps.len(), "{kills} of {}", steps.len());
}

#[test]
fn a_migration_by_renaming_survives_a_kill_at_any_step() {
    survives_a_kill_at_any_step(state_folders()[0].path());
}

#[test]
fn a_migration_by_copying_survives_a_kill_at_any_step() {
    survives_a_kill_at_any_step(state_folders()[1].path());
}

#[test]
fn hosts_that_migrate_at_once_all_see_every_record() {
    for state in state_folders() {
        let s = with_fixture("format-1");
        let list =
            || run(s.command(OKAMI).args(["ps", "--json"]).env("XDG_STATE_HOME", state.path()));
        std::thread::scope(|scope| {
            for host in [(); 8].map(|()| scope.spawn(list)) {
                let listed = host.join().unwrap().json();
                assert_eq!(listed["processes"].as_array().map(Vec::len), Some(6), "{listed}");
            }
        });
        opens_whole(&s);
    }
}

/// The last release that wrote format 1, if `scripts/build-format-1` has built it.
fn format_1_program() -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/format-1/okami");
    Some(path).filter(|path| path.exists())
}

fn start_with(program: &Path, s: &Scratch, arguments: Value) -> Value {
    run(s.command(program.to_str().unwrap()).args([
        "call",
        "process_start",
        &arguments.to_string(),
    ]))
    .json()
}

#[test]
fn jobs_of_format_1_run_on_and_can_be_read_and_killed() {
    let Some(old) = format_1_program() else { return skip("run scripts/build-format-1") };
    for state in state_folders() {
        let s = Scratch::new();
        let cmd = format!("echo before; {}; echo after; exit 7", gate("go"));
        let ending = start_with(
            &old,
            &s,
            json!({"cmd": cmd, "name": "ending", "notify": true, "watch": "."}),
        );
        let [killed, doomed] = [(); 2].map(|()| start_with(&old, &s, json!({"cmd": "sleep 300"})));
        let before = run(s.command(old.to_str().unwrap()).args(["call", "events_wait"])).json();
        assert_eq!(before["events"][0]["line"], "before");

        let listed =
            run(s.command(OKAMI).args(["ps", "--json"]).env("XDG_STATE_HOME", state.path()));
        assert_eq!(listed.out.matches(r#""running""#).count(), 3, "{}", listed.out);
        assert_eq!(s.log("ending"), "before");
        assert!(
            s.refusal("process_start", json!({"cmd": "true", "name": "ending"}))
                .message()
                .contains("is running")
        );
        // A keeper ends its job some seconds after the record goes, so this shows that they have passed.
        std::fs::remove_file(s.folder_of(text(&doomed["id"])).join("record.json")).unwrap();
        until("the doomed job has ended", || !is_alive(number(&doomed["keeper_pid"])));
        assert!(is_alive(number(&ending["pid"])) && is_alive(number(&killed["pid"])));

        s.call("process_kill", json!({"id": killed["id"]}));
        assert!(!is_alive(number(&killed["pid"])));
        s.write("go", "");
        let next = s.call("events_wait", json!({"cursor": before["cursor"], "timeout": 60}));
        assert_eq!(next["events"][0]["line"], "after");
        assert_eq!(fields(&s.exited("ending"), "exit_code output"), json!([7, "before\nafter"]));
        assert_eq!(
            Vec::from_iter(s.events().iter().map(|event| text(&event["kind"]))),
            ["watch", "watch", "exit"]
        );
        until("no record is left in the workspace", || {
            s.bash("$OKAMI ps >/dev/null; find .okami -name log").out.is_empty()
        });
    }
}

#[test]
fn a_copy_of_a_workspace_of_format_1_cannot_touch_the_originals_job() {
    let Some(old) = format_1_program() else { return skip("run scripts/build-format-1") };
    let (s, copy) = (Scratch::new(), Scratch::new());
    let job = start_with(&old, &s, json!({"cmd": "sleep 300", "name": "job"}));
    assert_eq!(run(s.command("cp").args(["-a", ".okami"]).arg(copy.root())).code, 0);
    assert_eq!(
        fields(&copy.call("process_kill", json!({"id": "job"})), "state survivors"),
        json!(["lost", 0])
    );
    assert!(is_alive(number(&job["pid"])));
    signal(number(&job["keeper_pid"]), Signal::SIGTERM);
    assert_eq!(s.exited("job")["signal"], "TERM");
}

#[test]
fn a_terminal_of_format_1_is_read_and_takes_commands_after_a_restart() {
    let Some(old) = format_1_program() else { return skip("run scripts/build-format-1") };
    let s = Scratch::new();
    let open = "terminal open t -d --shell dash";
    let run_in =
        |program: &Path, words: &str| s.bash(&format!("export HOME=$PWD; {program:?} {words}"));
    assert_eq!(run_in(&old, open).code, 0);
    assert_eq!(run_in(&old, "terminal run t -- 'echo $((6 * 7))'").out, "42\n");
    let new = Path::new(OKAMI);
    until("the screen is on disk", || run_in(new, "process log t").out.contains("42\n"));
    let refused = run_in(new, "terminal run t -- true");
    assert!(refused.code != 0 && refused.err.contains("restart"), "{}", refused.err);

    let restarted = run_in(new, "terminal restart t");
    assert_eq!(restarted.code, 0, "{}", restarted.err);
    let ran =
        s.call("terminal_run", json!({"terminal": "t", "cmd": "echo new", "wait_for_prompt": 60}));
    assert_eq!(fields(&ran, "command output"), json!(["c2", "new"]));
    assert!(s.log("t").contains("42\n"));
}
