//! One gate for everything that starts, runs or is written.

use okami_core::{Attach, Backend, ErrorCode, OpenTerminal, SandboxMode, SandboxPolicy, Start};

use super::*;

#[test]
fn read_only_refuses_all_that_would_run_and_nothing_else() {
    let host = Host::new("");
    let id = host.start(json!({"cmd": "echo up; cat", "interactive": true}));
    host.call("terminal_open", json!({"name": "t"}));
    let command = host.up_in_terminal("echo up; cat");
    host.s.settle_on("sandbox: {mode: read-only}");

    let refused = [
        ("process_start", json!({"cmd": "touch ran"})),
        ("run_shell", json!({"cmd": "touch ran"})),
        ("process_write", json!({"id": id, "data": "x"})),
        ("terminal_open", json!({"name": "new"})),
        ("terminal_open", json!({"name": "t"})),
        ("terminal_run", json!({"terminal": "t", "cmd": "touch ran"})),
        ("terminal_write", json!({"terminal": "t", "data": "x"})),
    ];
    for (tool, arguments) in refused {
        assert_eq!(host.denied(tool, arguments), "read_only");
    }
    assert_eq!(host.okami(&["terminal", "restart", "t", "--as", "agent"]).code, 1);
    assert_eq!(host.okami(&["process", "start", "--", "touch ran"]).code, 1);
    assert!(!host.s.root().join("ran").exists());

    assert_eq!(
        host.call("process_list", json!({"state": "running"}))["processes"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(host.call("process_wait", json!({"id": id, "pattern": "up"}))["reason"], "matched");
    assert_eq!(host.call("process_kill", json!({"id": id}))["state"], "exited");
    assert_eq!(
        host.call("terminal_cancel", json!({"terminal": "t", "command": command}))["state"],
        "cancelled"
    );
    assert_eq!(host.call("terminal_close", json!({"terminal": "t"}))["state"], "exited");
    assert_eq!(host.okami(&["terminal", "open", "mine", "-d"]).code, 0);
}

#[test]
fn normal_refuses_a_protected_path_by_any_tool_and_yolo_allows_it() {
    let host = Host::new("");
    host.s.write(".env", "PORT=1\n");
    host.s.write("../home/.ssh/id_rsa", "x");
    std::os::unix::fs::symlink(".env", host.s.root().join("link")).unwrap();
    host.call("terminal_open", json!({"name": "t"}));
    let cases = [
        ("cat .env", "env_file", ".env"),
        ("cat link", "env_file", ".env"),
        ("cat ~/.ssh/id_ed25519", "ssh", ".ssh/id_ed25519"),
        ("cp \"$HOME/.aws/credentials\" x", "aws", ".aws/credentials"),
        ("cat < server.key", "private_key", "server.key"),
        ("echo x >> okami.yaml", "okami_files", "okami.yaml"),
    ];
    for (cmd, rule, path) in cases {
        let calls = [
            ("process_start", json!({"cmd": cmd})),
            ("run_shell", json!({"cmd": cmd})),
            ("terminal_run", json!({"terminal": "t", "cmd": cmd})),
        ];
        for (tool, arguments) in calls {
            let error = &host.ask(tool, arguments)["error"];
            assert_eq!(fields(error, "code rule"), json!(["policy_denied", rule]), "{cmd}");
            let message = text(&error["message"]);
            assert!(
                text(&error["path"]).ends_with(path)
                    && message.contains(path)
                    && message.contains(rule),
                "{error}"
            );
        }
    }
    assert_eq!(
        host.denied("run_shell", json!({"cmd": "cat $F", "env": {"F": ".env"}})),
        "env_file"
    );
    assert_eq!(
        host.denied("run_shell", json!({"cmd": "cat id_rsa", "cwd": "../home/.ssh"})),
        "ssh"
    );
    assert_eq!(host.denied("run_shell", json!({"cmd": "ls", "cwd": "../home/.aws"})), "aws");
    assert_eq!(host.denied("terminal_open", json!({"name": "k", "cwd": "../home/.ssh"})), "ssh");
    assert_eq!(host.okami(&["process", "start", "--", "cat", ".env"]).code, 1);
    assert_eq!(host.call("process_list", json!({}))["processes"].as_array().unwrap().len(), 1);

    host.s.settle_on("sandbox: {mode: yolo}");
    assert_eq!(host.shell("cat .env"), json!([0, "PORT=1"]));
    assert_eq!(host.in_terminal("cat link"), json!([0, "PORT=1"]));
}

#[test]
fn a_line_to_a_shell_is_judged_whole_or_in_pieces() {
    for shell in ["bash", "dash", "zsh", "fish", "busybox sh"] {
        let host = Host::new("");
        host.s.write(".env", "PORT=4711\n");
        let id = host.start(json!({"cmd": shell, "interactive": true}));
        let piece = |data: &str| {
            host.call("process_write", json!({"id": id, "data": data, "submit": false}))
        };
        let keys = |keys: Value| json!({"id": id, "keys": keys});

        assert_eq!(host.denied("process_write", json!({"id": id, "data": "cat .env"})), "env_file");
        assert_eq!(
            host.denied(
                "process_write",
                json!({"id": id, "data": "true\ncat .env\n", "submit": false})
            ),
            "env_file"
        );
        piece("cat .e");
        piece("nv");
        assert_eq!(host.denied("process_write", keys(json!(["Enter"]))), "env_file");
        assert_eq!(host.denied("process_write", json!({"id": id, "eof": true})), "env_file");
        host.call("process_write", keys(json!(["C-u"])));
        host.call("process_write", json!({"id": id, "data": "cat .e\\"}));
        assert_eq!(host.denied("process_write", json!({"id": id, "data": "nv"})), "env_file");

        host.call("process_write", json!({"id": id, "data": "x; echo do''ne"}));
        host.s.matched(&id, "done$");
        assert!(!host.s.log(&id).contains("4711"));
    }
}

#[test]
fn text_for_a_program_or_a_here_document_is_not_a_command() {
    let host = Host::new("");
    let id = host.start(json!({"cmd": "bash", "interactive": true}));
    let write = |data: &str| host.call("process_write", json!({"id": id, "data": data}));
    for line in ["cat > one <<E", ".env", "cat .env", "E", "echo u''p; cat > two"] {
        write(line);
    }
    host.s.matched(&id, "^up");
    host.s.wait(&id, "input", json!({}));
    host.call("process_write", json!({"id": id, "data": "cat .env", "eof": true}));
    let read = |name| std::fs::read_to_string(host.s.root().join(name)).unwrap();
    until("cat has written", || read("two") == "cat .env\n");
    assert_eq!(read("one"), ".env\ncat .env\n");

    let answer = |prompt: &str, data: &str| {
        host.s.matched(&id, prompt);
        write(data);
    };
    write("read -p 'wh''y? '; python3 -q");
    host.s.matched(&id, "why");
    host.s.wait(&id, "input", json!({}));
    write("cat .env");
    host.s.matched(&id, ">>>");
    until("python reads", || host.s.poll(&id)["waiting_for_input"] != false);
    write(
        "import os, time; print('bu' + 'sy'); _ = [time.sleep(.01) for _ in iter(lambda: os.path.exists('go'), True)]",
    );
    answer("busy", "name = '.env'; print('en' + 'd'); exit()");
    host.s.write("go", "");
    host.s.matched(&id, "^end");
    host.s.matched(&id, "P> ");

    // A here-document can also end with the input.
    write("cat <<E >three");
    host.call("process_write", json!({"id": id, "eof": true}));
    assert_eq!(host.denied("process_write", json!({"id": id, "data": "cat .env"})), "env_file");

    // What is typed ahead goes to the shell.
    write("echo u''p; sleep 300");
    host.s.matched(&id, "^up");
    assert_eq!(host.denied("process_write", json!({"id": id, "data": "cat .env"})), "env_file");
}

#[test]
fn a_shell_within_a_terminal_is_judged_and_the_persons_keys_never_are() {
    let host = Host::new("");
    host.s.write(".env", "PORT=4711\n");
    host.call("terminal_open", json!({"name": "t"}));
    host.up_in_terminal("echo up; dash");
    assert_eq!(
        host.denied("terminal_write", json!({"terminal": "t", "data": "cat .env"})),
        "env_file"
    );

    let person = host.s.human.terminal("t").unwrap().attach(Attach::new(80, 24)).unwrap();
    person.send_keys(b"cat .env\r").unwrap();
    until("it shows", || {
        text(&host.call("terminal_read", json!({"terminal": "t"}))["text"]).contains("PORT=4711")
    });
}

#[test]
fn a_command_is_judged_in_the_folder_that_the_shell_is_in_when_it_runs() {
    let host = Host::new("");
    host.s.write("../home/.ssh/id_rsa", "x");
    host.call("terminal_open", json!({"name": "t"}));
    let person = host.s.human.terminal("t").unwrap().attach(Attach::new(80, 24)).unwrap();
    person.send_keys(b"cd ~/.ssh").unwrap();
    let info = || host.call("terminal_read", json!({"terminal": "t"}));
    until("the person types", || info()["input"] == "human_typing");
    let arguments = json!({"terminal": "t", "cmd": "cat id_rsa", "wait_for_prompt": 60});
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| host.denied("terminal_run", arguments.clone()));
        until("the command waits", || queued(&host.s) == 1);
        person.send_keys(b"\r").unwrap();
        assert_eq!(waiting.join().unwrap(), "ssh");
    });
    assert_eq!(host.denied("terminal_run", arguments), "ssh");
    assert_eq!(host.in_terminal("cd ..")[0], 0);
}

#[test]
fn a_secrets_file_that_is_made_while_a_command_waits_is_not_overwritten() {
    let host = Host::new("");
    host.call("terminal_open", json!({"name": "t"}));
    host.up_in_terminal(&format!("echo up; {}", gate(".env")));
    std::thread::scope(|scope| {
        let arguments = json!({"terminal": "t", "cmd": "echo B=2 >.env", "wait_for_prompt": 60});
        let waiting = scope.spawn(|| host.denied("terminal_run", arguments));
        until("the command waits", || queued(&host.s) == 1);
        assert_eq!(host.s.bash("echo A=1 >new && mv new .env").code, 0);
        assert_eq!(waiting.join().unwrap(), "env_file");
    });
}

#[test]
fn no_file_loosens_a_pinned_policy_and_a_file_can_tighten_it() {
    let host = Host::new("sandbox: {mode: yolo, allow: [.env], protect: [notes.txt]}");
    let check = |mode, cmd| host.okami(&["policy", "check", "--sandbox", mode, "--", cmd]).code;
    assert_eq!(
        [check("normal", "cat .env"), check("normal", "cat notes.txt"), check("normal", "ls")],
        [1, 1, 0]
    );
    assert_eq!(check("Read-Only", "ls"), 1);
    assert_eq!(host.okami(&["ps", "--sandbox", "lax"]).code, 2);

    let pinned =
        host.s.human.clone().with_policy(SandboxPolicy::default()).unwrap().agent("a").unwrap();
    assert_eq!(pinned.start(Start::new("cat .env")).unwrap_err().rule(), Some("env_file"));
    let masked = host
        .s
        .human
        .clone()
        .with_policy(SandboxPolicy::default().with_backend(Backend::Masked))
        .unwrap();
    host.s.settle_on("sandbox: {mode: read-only, backend: local}");
    let policy = masked.policy().unwrap();
    assert_eq!((policy.mode(), policy.backend()), (SandboxMode::Normal, Some(Backend::Masked)));
    assert_eq!(check("yolo", "cat .env"), 0);
    host.s.settle_on("sandbox: {backend: docker}");
    assert_eq!(masked.policy().unwrap().backend(), Some(Backend::Docker));

    let bad = host.s.human.clone().with_policy(SandboxPolicy::default().protect("[a"));
    assert_eq!(bad.unwrap_err().code(), ErrorCode::InvalidArgument);
    let unisolated = host.s.agent.open_terminal(OpenTerminal::new("t").unisolated(true));
    assert_eq!(unisolated.unwrap_err().rule(), Some("not_isolated"));
}

#[test]
fn an_agents_own_okami_cannot_loosen_the_policy() {
    let host = Host::new("");
    host.s.write("../other/okami.yaml", "sandbox: {mode: yolo, allow: [.env]}");
    host.s.write(
        "try",
        "$OKAMI \"$@\" --json process start -- cat .env 2>/dev/null | grep -o '\"rule\":\"[a-z_]*'",
    );
    host.call("terminal_open", json!({"name": "t"}));
    for (flags, rule) in [
        ("--sandbox yolo", "inherited"),
        ("-w ../other", "env_file"),
        ("--sandbox read-only", "read_only"),
    ] {
        let (cmd, refusal) = (format!("sh try {flags}"), json!([0, format!("\"rule\":\"{rule}")]));
        assert_eq!(host.shell(&cmd), refusal);
        assert_eq!(host.in_terminal(&cmd), refusal);
    }
    host.s.settle_on("sandbox: {mode: yolo}");
    let pinned = host.okami(&["--sandbox", "normal", "call", "run_shell", r#"{"cmd": "sh try"}"#]);
    assert_eq!(pinned.json()["output"], "\"rule\":\"env_file");
    assert_eq!(host.shell("sh try"), json!([1, ""]));
}

#[test]
fn policy_check_explains_and_runs_nothing() {
    let host = Host::new("");
    let allowed = host.okami(&["policy", "check", "--", "touch", "ran"]);
    assert_eq!(
        (allowed.code, &*allowed.out),
        (0, "allowed in mode normal, on the backend local\n")
    );
    let refused = host.okami(&["policy", "check", "--json", "--", "touch ran; cat .env"]);
    assert_eq!(
        (refused.code, fields(&refused.json(), "allowed mode rule")),
        (1, json!([false, "normal", "env_file"]))
    );
    assert_eq!(files_under(host.s.root()), [host.s.root().join("okami.yaml")]);
}
