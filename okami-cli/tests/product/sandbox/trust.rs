//! Settings get tighter at once, and looser only when the person says so.

use super::user::User;
use super::*;

impl User {
    fn policy(&self) -> Value {
        self.okami(&["policy", "--json"]).json()
    }
}

#[test]
fn a_clone_or_a_job_loosens_nothing_until_the_person_trusts_it() {
    let user = User::new();
    user.sh(
        "echo PORT=1 >.env; echo 'sandbox: {allow: [.env], writable: [~/sibling]}' >okami.yaml",
    );
    user.works("echo 'sandbox: {mode: yolo, backend: local}' >okami.local.yaml");
    assert_eq!(user.script("touch ~/sibling/new")["exit_code"], 1);
    let refusal = &user.ask("run_shell", json!({"cmd": "cat .env"}))["error"];
    assert!(text(&refusal["message"]).contains("okami policy trust"), "{refusal}");
    let shown = user.okami(&["policy"]);
    assert!(
        shown.out.contains("untrusted  mode: normal → yolo")
            && shown.err.contains("okami policy trust")
    );
    assert!(user.okami(&["doctor", "--json"]).out.contains("not trusted yet: allow: + .env"));

    for attempt in ["okami policy trust", "env -u OKAMI_AGENT okami policy trust"] {
        assert_eq!(user.script(attempt)["exit_code"], 1);
    }
    assert_eq!(user.okami(&["--as", "agent", "policy", "trust"]).code, 1);
    assert_eq!(
        user.okami(&["policy", "trust", "--json"]).json()["trusted"],
        json!([
            "mode: normal → yolo",
            "backend: unset → local",
            "allow: + .env",
            "writable: + ~/sibling"
        ])
    );
    assert_eq!(user.ask("run_shell", json!({"cmd": "cat .env"}))["backend"], "local");
    assert_eq!(user.policy()["untrusted"], json!([]));
}

#[test]
fn what_a_file_has_tightened_holds_at_once_and_outlasts_the_file() {
    for (settings, key, value) in [
        ("{mode: read-only}", "mode", json!("read-only")),
        ("{backend: masked}", "backend", json!("masked")),
        ("{network: false}", "network", json!(false)),
        ("{protect: [vault]}", "protect", json!(["vault"])),
    ] {
        let user = User::new();
        user.sh(&format!("echo 'sandbox: {settings}' >okami.local.yaml"));
        user.script("true");
        user.sh("rm -r okami.local.yaml .okami");
        assert_eq!(user.policy()[key], value);
        user.sh("okami policy trust");
        assert_ne!(user.policy()[key], value);
    }
}

#[test]
fn a_stash_of_the_local_settings_is_whole_and_loosens_nothing() {
    let user = User::new();
    user.sh("git init -q; git commit -q --allow-empty -m one; mkdir vault; touch vault/a new; echo vault >.git/info/exclude
        echo 'sandbox: {backend: masked, protect: [vault]}' >okami.local.yaml");
    assert_eq!(user.works("git stash -qu; ls"), "vault");
    assert_eq!(user.ask("run_shell", json!({"cmd": "cat vault/a"}))["error"]["rule"], "protected");
    assert_eq!(user.works("git stash pop -q >/dev/null; ls | xargs"), "new okami.local.yaml vault");
    assert_eq!(user.policy()["untrusted"], json!([]));
}

#[test]
fn trust_moves_with_the_workspace_and_not_to_a_copy() {
    let user = User::new();
    user.settle_on("{allow: [test/a.key], protect: [data/prod], writable: [out]}");
    let untrusted = |folder| {
        user.sh(&format!("okami -w ~/{folder} policy 2>/dev/null | grep -c ^untrusted || :"))
    };
    user.sh("cp -a ~/project ~/copy; mv ~/project ~/moved");
    assert_eq!([untrusted("moved"), untrusted("copy")], ["0", "2"]);
}

#[test]
fn a_damaged_record_of_trust_stops_everything_until_the_person_trusts_anew() {
    let user = User::new();
    user.settle_on("{backend: masked}");
    user.sh("echo { >$(readlink .okami/processes)/../../policy.json");
    assert!(user.script("true")["error"]["message"].to_string().contains("policy.json"));
    user.sh("okami policy trust");
    assert_eq!(user.script("true")["backend"], "masked");
}
