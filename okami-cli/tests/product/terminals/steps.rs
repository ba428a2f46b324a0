//! Answering a command, naming none, and running one in another folder.

use okami_core::ErrorCode;
use serde_json::json;

use super::Desk;
use crate::support::*;

#[test]
fn a_write_waits_for_the_command_and_returns_only_its_answer() {
    let d = Desk::open("bash");
    let early = json!({"data": "echo no", "wait": 1});
    assert_eq!(d.refusal("write", early.clone()), ErrorCode::NotRunning);
    let asked = d.run("echo first; read -p 'a? ' a; read -p 'b? ' b; echo $a$b; false");
    assert_eq!(asked["reason"], "input");
    let answer = d.call("write", json!({"data": "x", "wait": 60}));
    assert_eq!(fields(&answer, "reason command output"), json!(["input", "c1", "a? x\nb? "]));
    let last = d.call("write", json!({"data": "y", "pattern": r"\? "}));
    assert_eq!(fields(&last, "reason exit_code output"), json!(["exited", 1, "b? y\nxy"]));
    assert_eq!(d.refusal("write", early), ErrorCode::NotRunning);
    // A write to a later command hides nothing of an earlier one's.
    d.run("read");
    d.call("write", json!({"data": "", "wait": 60}));
    assert_eq!(d.call("wait", json!({"command": "c1", "pattern": "first"}))["line"], "first");
}

#[test]
fn a_wait_and_a_cancel_need_no_id() {
    let d = Desk::open("bash");
    assert_eq!(d.refusal("wait", json!({})), ErrorCode::NotRunning);
    d.result("echo PASS");
    assert_eq!(d.refusal("cancel", json!({})), ErrorCode::NotRunning);
    let id = d.start("echo up; echo PASS; sleep 300");
    let wait = |mut more: serde_json::Value| {
        more["pattern"] = "PASS".into();
        fields(&d.call("wait", more), "reason command")
    };
    assert_eq!(wait(json!({"timeout": 60})), json!(["matched", id]));
    assert_eq!(wait(json!({"quiet": 0.1})), json!(["quiet", id]));
    assert_eq!(wait(json!({"command": "c1"})), json!(["matched", "c1"]));

    assert_eq!(fields(&d.call("cancel", json!({})), "command state"), json!([id, "cancelled"]));
    assert_eq!(d.s.events().last().unwrap()["name"], "t");
    d.s.human.terminal("t").unwrap().restart().unwrap();
    assert_eq!(fields(&d.call("wait", json!({})), "command state"), json!([id, "cancelled"]));
}

#[test]
fn the_command_line_takes_the_same_steps() {
    let d = Desk::open("bash");
    let okami = |line: &str| {
        let ran = d.s.bash(&format!("$OKAMI terminal {line}"));
        (ran.code, ran.out)
    };
    d.run("read -p 'a? '; read -p 'b? '; echo up; sleep 300");
    assert_eq!(okami("write t x --wait 60"), (0, "a? x\nb? \n".into()));
    assert_eq!(okami("write t y --pattern ^up"), (0, "b? y\nup\n".into()));
    assert_eq!(okami("wait t --since now --quiet 0.05"), (124, "".into()));
    assert_eq!(okami("cancel t"), (0, "c1 in t: cancelled\n".into()));
    assert_eq!(okami("wait t c1").0, 130);
    assert_eq!(okami("read t --grep '^b' -C 1"), (0, "1: a? x\n2: b? y\n3: up\n".into()));
}
