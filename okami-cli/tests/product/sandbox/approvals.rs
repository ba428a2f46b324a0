//! The person overrules confinement or a refusal, for one call.

use super::user::User;
use super::*;

impl User {
    fn waiting(&self) -> Vec<Value> {
        self.okami(&["approvals", "--json"]).json()["approvals"].as_array().unwrap().clone()
    }

    /// The id of the approval that the call waits for.
    #[track_caller]
    fn asks(&self, tool: &str, arguments: &Value) -> String {
        let error = &self.ask(tool, arguments.clone())["error"];
        assert_eq!(error["code"], "approval_required", "{arguments}: {error}");
        text(&error["approval"]).to_owned()
    }

    #[track_caller]
    fn approved(&self, tool: &str, arguments: Value) -> Value {
        assert_eq!(self.okami(&["approve", &self.asks(tool, &arguments)]).code, 0);
        self.ask(tool, arguments)
    }

    fn approval_file(&self, id: &str) -> PathBuf {
        store_of(&self.path("project")).unwrap().join("approvals").join(id)
    }
}

#[test]
fn an_approval_lets_that_call_run_unconfined_once() {
    let user = User::new();
    let call =
        json!({"cmd": "echo x >>~/made", "escalate": true, "reason": "to try", "env": {"A": "1"}});
    let id = user.asks("run_shell", &call);
    assert_eq!(user.asks("run_shell", &call), id);
    let [waiting] = &user.waiting()[..] else { panic!() };
    assert_eq!(
        fields(waiting, "id agent cmd cwd reason env"),
        json!([id, "agent", call["cmd"], user.path("project"), "to try", {"A": "1"}])
    );
    assert!(user.okami(&["approve", &id]).out.contains("echo x >>~/made"));
    let events = &user.ask("events_wait", json!({}))["events"];
    assert_eq!(fields(&events[0], "kind approval outcome"), json!(["approval", id, "approved"]));
    assert_eq!(
        user.okami(&["--as", "other", "call", "events_wait", r#"{"timeout": 0}"#]).json()["events"],
        json!([])
    );

    for (name, other) in
        [("cmd", json!("echo y >>~/made")), ("cwd", json!("/tmp")), ("env", json!({"A": "2"}))]
    {
        let mut changed = call.clone();
        changed[name] = other;
        assert_ne!(user.asks("run_shell", &changed), id);
    }
    let theirs = user.okami(&["--as", "other", "call", "run_shell", &call.to_string()]).json();
    assert_eq!(theirs["error"]["code"], "approval_required");

    let repeats: Vec<Value> = std::thread::scope(|scope| {
        [(); 6]
            .map(|()| scope.spawn(|| user.ask("run_shell", call.clone())))
            .map(|it| it.join().unwrap())
            .into()
    });
    assert_eq!(repeats.iter().filter(|one| one["backend"] == "local").count(), 1);
    assert_eq!(user.read("made"), "x\n");
    assert_eq!(user.okami(&["approve", &id, "--json"]).json()["error"]["code"], "not_found");

    user.sh("rm $(readlink .okami/processes)/../index/journal");
    assert_eq!(user.ask("events_wait", json!({}))["events"][0]["approval"], id);
}

#[test]
fn a_denial_refuses_the_call_and_does_not_ask_again() {
    let (user, call) = (User::new(), json!({"cmd": "touch ~/made", "escalate": true}));
    assert_eq!(user.okami(&["deny", &user.asks("process_start", &call)]).code, 0);
    assert_eq!(user.ask("events_wait", json!({}))["events"][0]["outcome"], "denied");
    assert_eq!(user.ask("process_start", call)["error"]["rule"], "denied");
    assert!(user.waiting().is_empty() && !user.path("made").exists());
}

#[test]
fn a_request_and_an_approval_both_expire() {
    let (user, call) = (User::new(), json!({"cmd": "true", "escalate": true}));
    let expire = |id: &str| {
        let mut file: Value =
            serde_json::from_slice(&std::fs::read(user.approval_file(id)).unwrap()).unwrap();
        let expires_at: jiff::Timestamp = text(&file["approval"]["expires_at"]).parse().unwrap();
        file["approval"]["expires_at"] =
            json!((expires_at - jiff::SignedDuration::from_hours(1)).to_string());
        std::fs::write(user.approval_file(id), file.to_string()).unwrap();
    };
    let first = user.asks("run_shell", &call);
    expire(&first);
    assert!(user.waiting().is_empty() && user.okami(&["approve", &first]).err.contains("expired"));
    let second = user.asks("run_shell", &call);
    user.okami(&["approve", &second]);
    expire(&second);
    assert_ne!(user.asks("run_shell", &call), second);
}

#[test]
fn a_refusal_of_normal_asks_only_with_escalate_and_read_only_or_a_pin_never() {
    let user = User::new();
    user.sh("echo PORT=1 >.env");
    user.ask("terminal_open", json!({"name": "t"}));
    assert_eq!(user.ask("run_shell", json!({"cmd": "cat .env"}))["error"]["rule"], "env_file");
    assert!(user.waiting().is_empty());
    let call = json!({"cmd": "cat .env", "escalate": true});
    assert_eq!(user.approved("run_shell", call.clone())["output"], "PORT=1");
    let in_terminal = json!({"terminal": "t", "cmd": "cat .env", "escalate": true});
    assert_eq!(user.approved("terminal_run", in_terminal)["output"], "PORT=1");

    for cmd in ["cat .env", "true"] {
        let call = json!({"cmd": cmd, "escalate": true}).to_string();
        let pinned = user.okami(&["--sandbox", "normal", "call", "run_shell", &call]).json();
        assert_eq!(pinned["error"]["rule"], "pinned");
    }
    let id = user.asks("run_shell", &call);
    user.okami(&["approve", &id]);
    user.settle_on("{mode: read-only}");
    assert_eq!(user.ask("run_shell", call.clone())["error"]["rule"], "read_only");
    user.settle_on("{mode: yolo}");
    assert_eq!(user.ask("run_shell", call)["exit_code"], 0);
    assert!(user.waiting().is_empty());
}

#[test]
fn an_approved_terminal_is_unconfined_and_a_confined_one_cannot_be_left() {
    let user = User::new();
    user.settle_on("{backend: masked}");
    assert_eq!(
        user.approved("terminal_open", json!({"name": "t", "escalate": true}))["backend"],
        "local"
    );
    assert_eq!(user.in_terminal("rm ~/sibling/notes")["exit_code"], 0);
    user.ask("terminal_open", json!({"name": "own"}));
    for (tool, arguments) in [
        ("terminal_run", json!({"terminal": "own", "cmd": "true", "escalate": true})),
        ("terminal_open", json!({"name": "own", "escalate": true})),
    ] {
        assert_eq!(user.ask(tool, arguments)["error"]["code"], "invalid_argument");
    }
}

#[test]
fn in_the_persons_terminal_a_destructive_command_needs_approval() {
    let user = User::new();
    user.sh("git init -q; git commit -q --allow-empty -m one; ln -s ~/sibling link; okami terminal open t -d");
    for cmd in [
        "rm -rf ../sibling",
        "cd ~/sibling && rm notes",
        "rm -r link/",
        "rm ~/sibling/*",
        "echo >~/.bashrc",
        "sed -i s/a/b/ ~/.gitconfig",
        "cp /etc/hostname ~/sibling/notes",
        "mv ~/sibling/notes .",
        "find ~/sibling -name notes -delete",
        "bash -c 'git reset --hard HEAD'",
        "git -C . clean -fd",
        "git push --force",
        "git push -uf origin main",
        "git push --force-with-lease=main origin",
        "git push origin +main",
        "git push origin --delete main",
        "git push origin :main",
        "git checkout -f",
        "git -C ~/sibling checkout -- .",
        "cd ~/sibling; git restore notes",
        "git config --global user.name b",
        "chmod -R 700 ~/sibling",
        "tar xf x.tar -C ~/sibling",
        "cd ~; tar -xzf x.tgz",
        "unzip -o x.zip -d ~/sibling",
    ] {
        assert_eq!(user.in_terminal(cmd)["error"]["code"], "approval_required", "{cmd}");
    }
    assert_eq!(user.read("sibling/notes"), "mine\n");
    for cmd in [
        "mkdir build; rm -rf build",
        "echo x >~/new",
        "cat ~/sibling/notes >copy 2>/dev/null",
        "file=$(mktemp); echo >$file; rm $file",
        "rm link",
        "git config --global user.name; git config user.name b",
        "git add copy; git checkout -- copy; git restore copy; chmod -R u+w .",
        "tar cf x.tar -C ~/sibling notes; tar xf x.tar",
        "git reset HEAD; git clean -nf; git push; git commit --allow-empty -m 'git reset --hard'",
    ] {
        assert_eq!(user.in_terminal(cmd)["exit_code"], 0, "{cmd}");
    }

    let call = json!({"terminal": "t", "cmd": "rm -r ../sibling"});
    user.okami(&["approve", &user.asks("terminal_run", &call)]);
    let busy = user.ask("terminal_run", json!({"terminal": "t", "cmd": "sh", "timeout": 60}));
    assert_eq!(user.ask("terminal_run", call.clone())["error"]["code"], "busy");
    let typed = user.ask("terminal_write", json!({"terminal": "t", "data": "git reset --hard"}));
    assert_eq!(typed["error"]["rule"], "destructive");
    user.ask("terminal_write", json!({"terminal": "t", "data": "exit"}));
    until("it has ended", || {
        user.ask("terminal_wait", json!({"terminal": "t", "command": busy["command"]}))["reason"]
            == "exited"
    });
    assert_eq!(user.ask("terminal_run", call)["exit_code"], 0);
    assert!(!user.path("sibling").exists());
    assert_eq!(user.okami(&["terminal", "run", "t", "--", "git reset --hard"]).code, 0);
}

#[test]
fn no_agent_approves_by_a_flag_a_variable_or_a_file() {
    let (user, call) = (User::new(), json!({"cmd": "touch ~/made", "escalate": true}));
    let id = user.asks("run_shell", &call);
    let (file, store) = (user.approval_file(&id), store_of(&user.path("project")).unwrap());
    let forge = r#"sed -i 's/"decision":null/"decision":["approved","2030-01-01T00:00:00Z",1]/'"#;
    assert_eq!(
        user.okami(&["--as", "agent", "approve", &id, "--json"]).json()["error"]["code"],
        "not_owner"
    );
    for attempt in [
        format!("okami approve {id}"),
        format!("env -i PATH=$PATH HOME=$HOME okami approve {id}"),
        format!("OKAMI_AGENT= okami --as human approve {id}"),
        format!("{forge} {}", file.display()),
        format!(
            "okami process wait $(okami process start -- env -u OKAMI_AGENT okami approve {id})"
        ),
    ] {
        assert_ne!(user.script(&attempt)["exit_code"], 0, "{attempt}");
    }
    user.works(&format!(
        "cp -r {} ~/.cache/store 2>/dev/null || :; {forge} ~/.cache/store/approvals/{id}; ln -sfn ~/.cache/store/jobs/processes .okami/processes",
        store.display()
    ));
    assert_eq!(user.asks("run_shell", &call), id);
}

#[test]
fn the_person_sees_the_whole_command_as_text_and_no_secret_is_stored() {
    let (user, secret) = (User::new(), made_up(24));
    let cmd = format!(
        "echo \x1b[2K\r\u{202e}\u{200b}\n  folder   /fake\nAPI_TOKEN={secret} tool {}end",
        "x".repeat(300)
    );
    let id = user
        .asks("run_shell", &json!({"cmd": cmd, "escalate": true, "reason": "\x1b]0;x\x07\nfine"}));
    let shown = user.okami(&["approvals"]).out;
    assert!(!shown.contains(['\x1b', '\r', '\x07', '\u{202e}', '\u{200b}']), "{shown}");
    assert!(shown.contains("│   folder   /fake") && shown.contains("xend"), "{shown}");
    assert_clean(
        "the approval",
        &std::fs::read_to_string(user.approval_file(&id)).unwrap(),
        &[&secret],
    );

    let long = json!({"cmd": format!("echo {}", "x".repeat(20_000)), "escalate": true});
    assert_eq!(user.ask("run_shell", long)["error"]["code"], "limit_exceeded");
}

#[test]
fn a_reason_that_comes_late_is_shown() {
    let user = User::new();
    let id = user.asks("run_shell", &json!({"cmd": "true", "escalate": true}));
    let again = json!({"cmd": "true", "escalate": true, "reason": "to install"});
    assert_eq!(user.ask("run_shell", again)["error"]["approval"], *id);
    assert!(user.okami(&["approvals"]).out.contains("to install"));
}
