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

on_shells!([bash, zsh, fish, dash, bash44, fish4]: cwd_is_for_one_command, results_say_when_the_folder_has_changed);

fn cwd_is_for_one_command(shell: &'static str) {
    let d = Desk::open(shell);
    let root = d.s.root().to_str().unwrap().to_owned();
    let odd = "-a b'\"\\$(touch x);`touch x`*é!\n~";
    [odd, "home", "before"].iter().for_each(|name| d.s.write(&format!("{name}/here"), name));
    d.result("cd before; cd ../home");
    let home = format!("{root}/home");
    let run = |cmd: &str, timeout: u64| {
        d.call("run", json!({"cmd": cmd, "cwd": odd, "timeout": timeout, "wait_for_prompt": 60}))
    };
    let place = "exit_code cwd cwd_changed";
    let ran = run("cat here; export KEPT=yes", 60);
    assert_eq!(fields(&ran, "output cwd cwd_changed"), json!([odd, home, false]));
    assert_eq!(d.result("echo $KEPT $PWD; ls"), json!([0, format!("yes {home}\nhere")]));
    if shell != "fish" {
        assert_eq!(d.result("echo $OLDPWD")[1], format!("{root}/before"));
    }
    assert_eq!(fields(&run("cd /; false", 60), place), json!([1, home, false]));
    assert_eq!(fields(&run("exit 3", 60), place), json!([3, home, false]));
    let replaced = run("exec cat here", 60);
    assert_eq!(fields(&replaced, "output cwd subshell"), json!([odd, home, true]));

    assert_eq!(run("sh -c 'echo up; exec sleep 300'; true", 0)["cwd"], home);
    d.call("wait", json!({"pattern": "^up", "timeout": 60}));
    assert_eq!(fields(&d.call("cancel", json!({})), "state cwd"), json!(["cancelled", home]));
    let person = d.person();
    run("sh -c 'echo up; exec sleep 300'; true", 0);
    d.call("wait", json!({"pattern": "^up", "timeout": 60}));
    person.sees("[agent] (in /");
    person.types("\x03");
    assert_eq!(fields(&d.ended(&json!(null)), "state cwd"), json!(["finished", home]));
    assert_eq!(d.result("pwd"), json!([0, home]));
    assert!(!d.s.root().join("x").exists());
}

fn results_say_when_the_folder_has_changed(shell: &'static str) {
    let d = Desk::open(shell);
    let place = |cmd| fields(&d.run(cmd), "cwd cwd_changed");
    assert_eq!(place("true"), json!([d.s.root(), false]));
    assert_eq!(place("cd /usr"), json!(["/usr", true]));
    assert_eq!(place("true"), json!(["/usr", false]));
    let person = d.person();
    person.types("cd /\r");
    until("the person has moved", || d.info()["cwd"] == "/");
    assert_eq!(place("true"), json!(["/", true]));
    d.call("close", json!({"terminal": "t"}));
    assert_eq!(
        fields(&d.call("wait", json!({"command": "c2"})), "cwd cwd_changed"),
        json!(["/usr", true])
    );
}

#[test]
fn a_command_is_judged_in_its_own_folder() {
    let d = Desk::open("bash");
    d.s.write("private/key", "made up");
    d.s.write("open/key", "plain");
    d.s.settle_on("sandbox:\n  protect: [private/key]\n");
    std::os::unix::fs::symlink("private", d.s.root().join("link")).unwrap();
    for cwd in ["private", "link", "open/../private"] {
        assert_eq!(
            d.refusal("run", json!({"cmd": "cat key", "cwd": cwd})),
            ErrorCode::PolicyDenied
        );
    }
    for cwd in ["missing", "open/key", "a\0b"] {
        assert_eq!(
            d.refusal("run", json!({"cmd": "true", "cwd": cwd})),
            ErrorCode::InvalidArgument
        );
    }
    d.result("cd private");
    // One that has queued is judged anew, and in that folder again.
    d.start(&format!("echo up; {}", gate("../go")));
    let read = json!({"cmd": "cat key", "cwd": "open", "wait_for_prompt": 60});
    std::thread::scope(|scope| {
        let waiter = scope.spawn(|| d.call("run", read));
        until("it has queued", || queued(&d.s) == 1);
        d.s.write("go", "");
        assert_eq!(waiter.join().unwrap()["output"], "plain");
    });
    let ran = d.s.bash("cd open; $OKAMI -w .. terminal run t --cwd . -- cat key");
    assert_eq!(ran.out, "plain\n");
}

on_shells!([bash, zsh, fish, fish4]: a_cd_in_a_command_with_its_own_folder_leaves_the_way_back);

fn a_cd_in_a_command_with_its_own_folder_leaves_the_way_back(shell: &'static str) {
    let d = Desk::open(shell);
    d.run("cd /usr; cd /etc");
    d.call("run", json!({"cmd": "cd /tmp", "cwd": "/var", "timeout": 60, "wait_for_prompt": 60}));
    assert_eq!(d.run("cd -")["cwd"], "/usr");
}
