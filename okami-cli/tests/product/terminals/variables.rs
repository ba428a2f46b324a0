//! The path variables that files give a terminal.

use std::os::unix::fs::symlink;

use super::*;

impl Desk {
    fn restart(&self) -> Ran {
        self.s.bash("HOME=$PWD ZDOTDIR=$PWD XDG_CONFIG_HOME=$PWD/.config XDG_DATA_HOME=$PWD/.local/share GONE=inherited $OKAMI terminal restart t")
    }
}

on_shells!([bash, zsh, fish, dash]: a_variable_is_the_canonical_path_and_changes_with_a_restart);

fn a_variable_is_the_canonical_path_and_changes_with_a_restart(shell: &'static str) {
    let d = Desk::open(shell);
    let (first, second) = (d.s.root().join("real $HOME/it's a.sql"), d.s.root().join("other.sql"));
    d.s.write("real $HOME/it's a.sql", "select 1;");
    d.s.write("other.sql", "");
    d.s.write("sub/none", "");
    symlink(&first, d.s.root().join("a $link")).unwrap();
    assert_eq!(d.s.bash("cd sub; $OKAMI -w .. graph add file check '../a $link'").code, 0);
    let connected = d.s.okami(&["graph", "connect", "t", "check", "--env", "CHECK_SQL"]);
    assert!(connected.err.contains("restarted"), "{}", connected.err);

    let state = || json!([d.result("echo \"<$CHECK_SQL>\"")[1], d.info()["restart_pending"]]);
    let shown = |path: &std::path::Path| format!("<{}>", path.display());
    assert_eq!(state(), json!(["<>", true]));
    assert_eq!(d.restart().code, 0);
    assert_eq!(state(), json!([shown(&first), false]));

    std::fs::remove_file(d.s.root().join("a $link")).unwrap();
    symlink(&second, d.s.root().join("a $link")).unwrap();
    assert_eq!(state(), json!([shown(&first), true]));
    d.restart();
    assert_eq!(state(), json!([shown(&second), false]));
    assert!(text(&d.call("read", json!({"view": "buffer"}))["text"]).contains(&shown(&first)));

    d.graph(&["connect check t --env OTHER"]);
    assert_eq!(state(), json!([shown(&second), true]));
    d.graph(&["connect check t --env CHECK_SQL"]);
    assert_eq!(state(), json!([shown(&second), false]));
}

#[test]
fn a_connection_that_cannot_work_is_refused_with_its_cause() {
    let d = Desk::open("dash");
    d.s.write("f", "");
    d.graph(&[
        "add file f f",
        "add spec 1g f",
        "add agent a",
        "add agent b",
        "add terminal u",
        "connect t f",
    ]);
    let before = d.s.human.graph().unwrap();
    let cases = [
        ("connect t 1g --env TERM", "reserved"),
        ("connect t 1g --env COLORTERM", "reserved"),
        ("connect t 1g --env OKAMI_AGENT", "reserved"),
        ("connect t 1g --env 1X", "no variable's name"),
        ("connect t 1g --env 'A B'", "no variable's name"),
        ("connect t 1g --env ''", "no variable's name"),
        ("connect t 1g", "no variable's name"),
        ("connect t 1g --env F", "in use"),
        ("connect t u", "cannot be connected"),
        ("connect f 1g", "cannot be connected"),
        ("connect a a", "itself"),
        ("connect a b --guardrail terminal_read_only", "only for an agent and a terminal"),
        ("connect t f --guardrail terminal_read_only", "only for an agent and a terminal"),
        ("connect a t --guardrail none", "no guardrail"),
        ("connect a f --env F", "only for a terminal and a file"),
        ("connect a nobody", "no node"),
        ("disconnect a t", "no connection"),
        ("add agent t", "a terminal already"),
        ("add agent human", "cannot be named"),
        ("add file g missing", "exists"),
    ];
    for (line, cause) in cases {
        let ran = d.s.bash(&format!("$OKAMI graph {line}"));
        assert!(ran.code == 1 && ran.err.contains(cause), "{line}: {}", ran.err);
    }
    assert_eq!(d.s.human.graph().unwrap(), before);
}

#[test]
fn a_file_that_is_gone_gives_a_warning_and_no_variable() {
    let d = Desk::open("bash");
    d.s.write("gone", "");
    d.graph(&["add file gone gone", "connect t gone"]);
    std::fs::remove_file(d.s.root().join("gone")).unwrap();
    let restarted = d.restart();
    assert!(
        restarted.code == 0 && restarted.err.contains("warning: GONE is not set"),
        "{}",
        restarted.err
    );
    assert_eq!(
        (d.result("echo ${GONE-none}"), &d.info()["restart_pending"]),
        (json!([0, "none"]), &json!(false))
    );
    assert!(text(&d.info()["warnings"][0]).contains("GONE"));
    d.s.write("gone", "");
    assert_eq!(d.info()["restart_pending"], true);
}

#[test]
fn a_variable_is_no_way_round_the_policy() {
    let d = Desk::open("bash");
    d.s.write(".env", "");
    d.graph(&["add file settings .env", "connect t settings"]);
    d.restart();
    assert_eq!(d.refusal("run", json!({"cmd": "cat \"$SETTINGS\""})), ErrorCode::PolicyDenied);
}
