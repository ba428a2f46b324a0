//! Settings, and what cleaning removes.

use std::time::Duration;

use okami_core::{Clean, ErrorCode};
use serde_json::json;

use crate::support::*;

#[test]
fn only_finished_processes_past_the_ttl_are_removed() {
    let s = Scratch::new();
    let running = s.start(json!({"cmd": "sleep 300"}));
    let with_survivor = s.call("run_shell", json!({"cmd": "sleep 300 &"}));
    let finished = text(&s.call("run_shell", json!({"cmd": "seq 10000"}))["id"]).to_owned();
    assert_eq!(s.okami(&["process", "clean"]).out, "Nothing to remove.\n");

    s.write("okami.yaml", "retention:\n  processes:\n    ttl_hours: 0\n");
    assert_eq!(s.okami(&["clean"]).out, "Nothing to remove.\n");
    assert!(s.human.agent("other").unwrap().clean(Clean::deep()).unwrap().removed.is_empty());
    let dry = s.okami(&["process", "clean", "--dry-run"]).out;
    assert!(dry.contains(&finished) && dry.contains("Would remove 1 item, "), "{dry}");
    assert_eq!(s.poll(&finished)["state"], "exited");

    assert_eq!(s.okami(&["clean", "--deep", "--json"]).json()["removed"][0]["id"], finished);
    assert_eq!(s.refusal("process_poll", json!({"id": finished})).code(), ErrorCode::NotFound);
    assert_eq!(s.poll(&running)["state"], "running");
    assert_eq!(s.poll(text(&with_survivor["id"]))["survivors"], 1);
}

#[test]
fn clean_removes_dead_sockets_and_half_made_records_and_keeps_the_log() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "echo kept; sleep 300"}));
    s.matched(&id, "kept");
    s.kill_keeper(&id);
    for name in
        [".new-aaaaaaaa/record.json", ".old-bbbbbbbb/lock", "cccccccc/lock", "someone-elses/file"]
    {
        s.write(&format!(".okami/processes/{name}"), "x");
    }
    let kinds = |args: &[&str]| {
        let mut kinds: Vec<_> = s.okami(args).json()["removed"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| text(&one["kind"]).to_owned())
            .collect();
        kinds.sort();
        kinds
    };
    let all = ["dead_socket", "half_made_record", "half_made_record", "half_made_record"];
    assert_eq!(kinds(&["clean", "--dry-run", "--json"]), all);
    assert_eq!(kinds(&["clean", "--json"]), all);
    assert_eq!(kinds(&["clean", "--json"]), [""; 0]);
    assert_eq!(s.log(&id), "kept");
    assert!(s.folder_of("someone-elses").exists());
}

#[test]
fn settings_are_found_above_and_laid_over_by_local_ones() {
    let s = Scratch::within("project/workspaces/default");
    let defaults = s.human.settings().unwrap();
    assert_eq!((defaults.ttl, defaults.max_log_bytes), (Duration::from_secs(86_400), 256_000_000));
    s.write(
        "../../okami.yaml",
        "models: {1: !ref x}\nretention:\n  processes: {ttl_hours: 2, max_log_mb: 5}\n",
    );
    s.write("../../okami.local.yaml", "retention:\n  processes: {max_log_mb: 0.5}\n");
    let settings = s.human.settings().unwrap();
    assert_eq!((settings.ttl, settings.max_log_bytes), (Duration::from_secs(7200), 500_000));
    assert_eq!(settings.warnings, [""; 0]);
}

#[test]
fn settings_as_people_save_them_read_the_same() {
    let s = Scratch::new();
    let saved = [
        "\u{feff}retention:\r\n\r\n  processes:\r\n    ttl_hours: 3 # a comment\r\n",
        "---\nRetention:\n  Processes:\n    TTL_Hours: '3'",
        "retention: {processes: {ttl_hours: 3.0, max_log_mb: }}\n\n\n",
    ];
    for text in saved {
        s.write("okami.yaml", text);
        assert_eq!(s.human.settings().unwrap().ttl, Duration::from_secs(3 * 3600), "{text:?}");
    }
    for empty in ["", "# nothing yet\n", "retention:\n"] {
        s.write("okami.yaml", empty);
        assert_eq!(s.human.settings().unwrap().ttl, Duration::from_secs(86_400), "{empty:?}");
    }
}

#[test]
fn a_bad_setting_starts_nothing_and_an_unknown_one_warns() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "sleep 300"}));
    let bad = [
        ("retention: {processes: {ttl_hours: soon}}", "retention.processes.ttl_hours"),
        ("retention: {processes: {max_log_mb: 0}}", "retention.processes.max_log_mb"),
        ("retention: 7", "retention"),
        ("retention:\nretention:", "retention is given twice"),
        ("retention: {processes: {ttl_hours: 1, ttl_hours: 2}}", "ttl_hours is given twice"),
        ("made-up-password", "plain text"),
        ("other: made-up-password\nretention: [", "line 2"),
    ];
    for (text, named) in bad {
        s.write("okami.yaml", text);
        let error = s.refusal("run_shell", json!({"cmd": "touch ran"}));
        assert_eq!(error.code(), ErrorCode::InvalidConfig);
        assert!(
            error.message().contains("okami.yaml") && error.message().contains(named),
            "{error}"
        );
        assert!(!error.message().contains("made-up-password"));
    }
    assert!(!s.root().join("ran").exists());
    assert_eq!(s.call("process_kill", json!({"id": id}))["state"], "exited");

    s.write("okami.yaml", "retention: {processes: {ttl_hour: 1}}");
    let started = s.okami(&["process", "start", "true"]);
    assert!(started.code == 0 && started.err.contains("retention.processes.ttl_hour is unknown"));
}

#[test]
fn duplicate_keys_and_documents_of_other_programs_are_ignored() {
    let s = Scratch::new();
    let ours = "retention: {processes: {ttl_hours: 3}}\n";
    for theirs in
        ["a: {b: 1, b: 2}\n", "a: 1\na: 2\n7: .inf\n", "---\na: 1\n---\n", "---\n- a\n---\n---\n"]
    {
        for text in [format!("{theirs}{ours}"), format!("{ours}{theirs}")] {
            s.write("okami.yaml", &text);
            assert_eq!(s.human.settings().unwrap().ttl, Duration::from_secs(3 * 3600), "{text:?}");
        }
    }
}
