//! The JSON tools: their arguments, results and refusals.

use okami_core::{ErrorCode, Tool};
use serde_json::json;

use crate::support::*;

#[test]
fn a_process_result_has_its_documented_fields() {
    let s = Scratch::new();
    let started = s.call("process_start", json!({"cmd": "sleep 300"}));
    let names = "kind name cmd owner state exit_code signal survivors waiting_for_input ended_at";
    assert_eq!(
        fields(&started, names),
        json!(["process", null, "sleep 300", "agent", "running", null, null, 0, false, null])
    );
    let id = text(&started["id"]);
    assert!(id.len() == 8 && u32::from_str_radix(id, 16).is_ok());
    assert_eq!(
        status_field(format!("/proc/{}", started["pid"]), "NSpgid"),
        started["pid"].as_u64()
    );
    assert_eq!(
        status_field(format!("/proc/{}", started["pid"]), "PPid"),
        started["keeper_pid"].as_u64()
    );
    let at = |value| text(value).parse::<jiff::Timestamp>().unwrap();
    assert!(
        at(&s.call("process_kill", json!({"id": &id[..5]}))["ended_at"])
            > at(&started["started_at"])
    );
}

#[test]
fn arguments_are_taken_as_models_send_them() {
    let s = Scratch::new();
    s.write("sub/file", "");
    let start = json!({"cmd": "echo $N $B; ls", "notify": "True", "watch": "file", "name": null, "cwd": "sub", "env": {"N": 3, "B": true, "X": null}, "max_runtime": "60"});
    let id = s.start(start);
    let waited =
        s.call("process_wait", json!({"id": id.to_uppercase(), "timeout": "59.5", "since": 0.0}));
    assert_eq!(waited["output"], "3 true\nfile");
    assert_eq!(s.events().len(), 2);
    assert_eq!(
        s.call("process_wait", json!({"id": id, "timeout": 1e300, "max_chars": 1e300}))["reason"],
        "exited"
    );
}

#[test]
fn bad_arguments_are_named_and_start_nothing() {
    let s = Scratch::new();
    s.write("file", "");
    let invalid = [
        (json!({"cmd": "true", "cwd": "missing"}), "missing"),
        (json!({"cmd": "true", "cwd": "file"}), "Not a directory"),
        (json!({"cmd": "true", "watch": ["fine", "(open"]}), "(open"),
        (json!({"cmd": "true", "command": "x"}), "it takes cmd, stdin, notify, watch"),
        (json!({"cmd": "true", "notify": "perhaps"}), "notify"),
        (json!({"cmd": "true", "max_runtime": -1}), "max_runtime"),
        (json!({"cmd": "true", "env": {"A=B": "c"}}), "A=B"),
        (json!({"cmd": "true", "name": "a\nb"}), "name"),
        (json!({"cmd": " "}), "empty"),
        (json!({"cmd": "a\0b"}), "NUL"),
        (json!({"cmd": null}), "cmd"),
        (json!([]), "object"),
    ];
    for (arguments, named) in invalid {
        let error = s.refusal("process_start", arguments);
        assert!(
            error.code() == ErrorCode::InvalidArgument && error.message().contains(named),
            "{error}"
        );
    }
    let too_much = [
        json!({"cmd": "#".repeat((1 << 20) + 1)}),
        json!({"cmd": "true", "watch": vec!["x"; 65]}),
        json!({"cmd": "true", "interactive": true, "cols": 100_000}),
    ];
    for arguments in too_much {
        assert_eq!(s.refusal("process_start", arguments).code(), ErrorCode::LimitExceeded);
    }
    assert_eq!(s.refusal("process_stop", json!({})).code(), ErrorCode::NotFound);
    for id in ["", "nobody", "../..", "ffffffff"] {
        assert_eq!(s.refusal("process_poll", json!({"id": id})).code(), ErrorCode::NotFound);
    }
    assert_eq!(s.call("process_list", json!({})), json!({"processes": [], "omitted": 0}));
}

#[test]
fn a_missing_program_exits_127() {
    let s = Scratch::new();
    for cmd in ["no-such-program-here", "--version"] {
        let done = s.call("run_shell", json!({"cmd": cmd}));
        assert!(done["exit_code"] == 127 && text(&done["output"]).contains("not found"), "{done}");
    }
}

#[test]
fn a_command_of_any_size_up_to_the_limit_runs() {
    let s = Scratch::new();
    for lines in [30_000, 104_000] {
        let cmd = format!("echo $#; wc -c <<'END'\n{}END", "é $1 \"'\\\n".repeat(lines));
        let done = s.call("run_shell", json!({"cmd": cmd}));
        assert_eq!(done["output"], format!("0\n{}", lines * 10));
        assert_eq!(text(&done["cmd"]).chars().count(), 16_000);
    }
}

#[test]
fn an_agent_reads_any_process_and_changes_only_its_own() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "cat", "interactive": true}));
    let other = s.human.agent("other").unwrap();
    assert_eq!(other.call("process_poll", json!({"id": id})).unwrap()["owner"], "agent");
    for (tool, arguments) in [
        ("process_write", json!({"id": id, "data": "x"})),
        ("process_signal", json!({"id": id})),
        ("process_kill", json!({"id": id})),
    ] {
        assert_eq!(other.call(tool, arguments).unwrap_err().code(), ErrorCode::NotOwner);
    }
    assert_eq!(fields(&s.poll(&id), "state output"), json!(["running", ""]));
    assert!(other.agent("agent").is_err() && s.human.agent("Human").is_err());
    assert_eq!(s.human.call("process_kill", json!({"id": id})).unwrap()["state"], "exited");
}

#[test]
fn a_list_has_what_runs_first_and_then_the_newest() {
    let s = Scratch::new();
    let running = s.start(json!({"cmd": "sleep 300"}));
    let finished = [(); 7].map(|()| s.call("run_shell", json!({"cmd": "true"}))["id"].clone());
    let listed = s.call("process_list", json!({"limit": 2}));
    assert_eq!(
        json!([listed["processes"][0]["id"], listed["processes"][1]["id"], listed["omitted"]]),
        json!([running, finished[6], 6])
    );
    assert_eq!(s.call("process_list", json!({"state": "Exited", "limit": 1}))["omitted"], 6);
    // Eight ids, and six letters that one can start with.
    let refusals = ["a", "b", "c", "d", "e", "f"]
        .map(|id| s.agent.call("process_poll", json!({"id": id})).err());
    assert!(
        refusals.into_iter().flatten().any(|error| error.message().contains("give more digits"))
    );
}

#[test]
fn every_tool_and_argument_is_described_with_one_plain_type() {
    assert_eq!(Tool::all().len(), 20);
    for tool in Tool::all() {
        assert!(!tool.description().is_empty() && tool.schema()["type"] == "object");
        for (name, property) in tool.schema()["properties"].as_object().unwrap() {
            assert!(
                property["type"].is_string() && !text(&property["description"]).is_empty(),
                "{} {name}",
                tool.name()
            );
        }
    }
}

#[test]
fn a_list_sent_as_json_text_is_that_list_and_a_character_class_is_not() {
    for (watch, lines) in [(r#"["ab","cd"]"#, json!(["ab", "cd"])), ("[1]", json!(["1"]))] {
        let s = Scratch::new();
        s.exited(&s.start(json!({"cmd": r"printf '%s\n' a ab cd 1", "watch": watch})));
        assert_eq!(
            s.events().iter().map(|e| e["line"].clone()).collect::<serde_json::Value>(),
            lines
        );
    }
}

#[test]
fn an_optional_argument_left_blank_is_not_given_but_blank_data_is_enter() {
    let s = Scratch::new();
    let cmd = "read; echo entered; sleep 300";
    let id = s.start(json!({"cmd": cmd, "interactive": true, "name": "", "watch": "", "cols": ""}));
    s.call("process_write", json!({"id": id, "data": "", "keys": ""}));
    s.matched(&id, "entered");
    assert_eq!(s.call("process_list", json!({"state": ""}))["processes"][0]["id"], id);
    assert!(s.call("process_log", json!({"id": id, "grep": ""})).get("line_numbers").is_none());
    s.call("process_signal", json!({"id": id, "signal": ""}));
    assert_eq!(s.wait(&id, "exited", json!({"pattern": ""}))["signal"], "TERM");
    assert_eq!(s.call("events_wait", json!({"cursor": "", "timeout": 0}))["events"], json!([]));
}
