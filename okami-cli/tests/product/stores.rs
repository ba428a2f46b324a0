//! The stores that releases have written, from `scripts/write-fixture`. Every later one opens them.

use std::path::Path;

use serde_json::json;

use crate::support::*;

fn opens_whole(name: &str) {
    let s = Scratch::new();
    let store = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores").join(name);
    assert_eq!(run(s.command("cp").arg("-r").arg(store).arg(".okami")).code, 0);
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

    // And it can be used: the terminal goes on with its history and its numbers.
    let home = s.root().to_str().unwrap();
    let open = okami_core::OpenTerminal::new("main").shell("bash").env("HOME", home);
    let ran = builder.open_terminal(open).unwrap().run("echo third").unwrap().command;
    assert_eq!((&*ran.command.to_string(), &*ran.output), ("c3", "third"));
    assert_eq!(command("c1"), json!(["builder", 5, "first"]));
}

#[test]
fn format_1_opens_whole() {
    opens_whole("format-1");
}

#[test]
fn format_1_with_the_spare_files_of_a_killed_keeper_opens_whole() {
    opens_whole("format-1-spares");
}
