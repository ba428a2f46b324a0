//! No secret in any result, or in any file of the store.

use okami_core::{Attach, ErrorCode, Screen, Start};

use super::*;

fn token() -> (String, String) {
    let body = made_up(36);
    (format!("ghp_{body}"), body)
}

impl Host {
    /// Asks for a process's output in every way there is.
    #[track_caller]
    pub(super) fn assert_hidden(&self, id: &str, secrets: &[&str]) {
        let asks = [
            ("process_poll", json!({"id": id, "since": 0, "max_chars": 1 << 30})),
            ("process_poll", json!({"id": id, "max_chars": 90})),
            ("process_log", json!({"id": id, "limit": 1 << 20, "max_chars": 1 << 30})),
            ("process_log", json!({"id": id, "column": 7, "max_chars": 25})),
            ("process_list", json!({})),
            ("events_wait", json!({"timeout": 0})),
        ];
        for (tool, arguments) in asks {
            assert_clean(tool, &self.s.call(tool, arguments).to_string(), secrets);
        }
        self.assert_not_stored(secrets);
    }

    #[track_caller]
    pub(super) fn assert_hidden_in_terminal(&self, secrets: &[&str]) {
        for view in ["screen", "tail", "buffer"] {
            assert_clean(
                view,
                &self.s.call("terminal_read", json!({"terminal": "t", "view": view})).to_string(),
                secrets,
            );
        }
        self.assert_not_stored(secrets);
    }
}

#[test]
fn every_kind_of_secret_is_hidden_on_every_surface_in_every_mode() {
    for (mode, interactive) in [("normal", false), ("yolo", true)] {
        let secrets: Vec<String> = (0..9).map(|_| made_up(40)).collect();
        let [shaped, in_url, in_header, key, from_host, given, from_file, nested, assigned] =
            &secrets[..]
        else {
            panic!()
        };
        let host = Host::new(&format!("sandbox: {{mode: {mode}}}")).with("HOST_TOKEN", from_host);
        host.s.write(".env", format!("DB_PASSWORD={from_file}\n"));
        host.s.write("apps/web/.env.local", format!("SESSION_SECRET={nested}\n"));
        host.s.write(
            "out",
            format!("{}x {from_file} {nested}\n", private_key(std::slice::from_ref(key))),
        );
        let cmd = format!(
            "export MY_KEY={assigned}; echo x ghp_{shaped} https://me:{in_url}@host 'Authorization: Bearer {in_header}' $HOST_TOKEN $GIVEN_SECRET $MY_KEY; cat out"
        );
        let watch = ["^x", &format!("ghp_{shaped}")];
        let started = host.call("process_start", json!({"cmd": cmd, "interactive": interactive, "env": {"GIVEN_SECRET": given}, "watch": watch}));
        let (id, secrets) =
            (text(&started["id"]), &secrets.iter().map(String::as_str).collect::<Vec<_>>());
        let followed = host.okami(&["process", "log", id, "-f"]).out;
        assert!(followed.starts_with(&format!("x {MASK} https://me:{MASK}@host Authorization: Bearer {MASK} {MASK} {MASK} {MASK}\n")), "{followed}");
        assert_clean(
            "the start, ps and log -f",
            &format!("{started}{}{followed}", host.okami(&["ps"]).out),
            secrets,
        );
        assert_eq!(host.s.exited(id)["redactions"], 9);
        assert_eq!(host.s.call("process_log", json!({"id": id, "limit": 1}))["redactions"], 6);
        // A watch or a pattern that could match a secret would give it away letter by letter.
        assert_eq!(
            host.s.events().iter().map(|event| &event["pattern"]).collect::<Vec<_>>(),
            ["^x", "^x"]
        );
        assert_eq!(
            host.s.call("process_log", json!({"id": id, "grep": &from_host[..12]}))["text"],
            ""
        );
        host.assert_hidden(id, secrets);
    }
}

#[test]
fn errors_repeat_no_secret() {
    let ((token, body), value) = (token(), made_up(30));
    let host = Host::new("").with("MY_TOKEN", &value);
    for secret in [&token, &value] {
        let padded = format!("{} {secret}", "x".repeat(55));
        let calls = [
            ("process_start", json!({"cmd": format!("cat {secret}/.env")})),
            ("process_start", json!({"cmd": "true", "cwd": secret})),
            ("process_start", json!({"cmd": "true", "name": secret})),
            ("process_start", json!({"cmd": "true", "watch": format!("{secret}(")})),
            ("process_start", json!({"cmd": "true", "notify": padded})),
            ("process_poll", json!({"id": padded})),
            ("terminal_read", json!({"terminal": padded})),
            (secret, json!({})),
        ];
        for (tool, arguments) in calls {
            let result = host.ask(tool, arguments);
            assert!(result["error"]["message"].is_string(), "{result}");
            assert_clean(tool, &result.to_string(), &[&body, &value]);
        }
        assert_clean(
            "the command line",
            &host.okami(&["process", "log", secret]).err,
            &[&body, &value],
        );
    }
    host.assert_not_stored(&[&body, &value]);
}

#[test]
fn half_a_secret_is_held_back_through_a_pause_and_hidden_if_the_job_is_killed() {
    let ((token, body), value) = (token(), made_up(40));
    for (secret, interactive) in [(&token, false), (&token, true), (&value, false), (&value, true)]
    {
        let host = Host::new("").with("MY_TOKEN", &value);
        host.s.write("first", format!("once: {}", &secret[..20]));
        host.s.write(
            "second",
            format!("\x1b[31m{}\x1b[m ok\nagain: {}", &secret[20..], &secret[..20]),
        );
        let cmd = format!("cat first; {}; cat second; sleep 300", gate("go"));
        let id = host.start(json!({"cmd": cmd, "interactive": interactive, "watch": "once"}));
        assert_eq!(host.s.matched(&id, "once"), "once: ");
        until("the line is saved", || {
            host.s.folder_of(&id).join("tail.json").exists() && !host.s.events().is_empty()
        });
        host.assert_hidden(&id, &[&body, &value]);

        host.s.write("go", "");
        host.s.matched(&id, "again");
        host.s.call("process_kill", json!({"id": id}));
        assert_eq!(host.s.log(&id), format!("once: {MASK} ok\nagain: {MASK}"));
        host.assert_hidden(&id, &[&body, &value]);
    }
}

#[test]
fn a_secret_is_hidden_where_a_long_line_is_split() {
    let (token, body) = token();
    for interactive in [false, true] {
        let host = Host::new("retention: {processes: {max_log_mb: 0.06}}");
        let line: String =
            (0..400).map(|gap| format!("{} {token} ", "-".repeat(gap % 37))).collect();
        host.s.write("out", &line);
        let id = host.start(json!({"cmd": "cat out", "interactive": interactive}));
        host.s.exited(&id);
        let log = host.s.log(&id);
        assert!(log.contains('\n'));
        assert_eq!(log.replace('\n', ""), line.replace(&token, MASK));
        host.assert_hidden(&id, &[&body]);
    }
}

#[test]
fn planted_secrets_survive_no_chunking_colour_or_width() {
    for seed in 0..40 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let secrets: Vec<String> =
            (0..8).map(|_| (0..40).map(|_| random.alphanumeric()).collect()).collect();
        let forms = [
            format!("ghp_{}", secrets[0]),
            format!("sk-ant-api03-{}", secrets[1]),
            format!("eyJhbGciOiJIUzI1NiJ9.e30.{}", secrets[2]),
            format!("mysql://root:{}@db", secrets[3]),
            format!("Authorization: Bearer {}", secrets[4]),
            format!("\n{}", private_key(&[secrets[5].clone(), secrets[5].clone()])),
            secrets[6].clone(),
            secrets[7].clone(),
        ];
        let host = Host::new("").with("HOST_TOKEN", &secrets[6]);
        host.s.write(".env", format!("API_KEY={}", secrets[7]));
        let (interactive, full_screen) = (seed % 4 > 0, seed % 4 == 3);
        let mut plain = String::new();
        for index in 0..16 {
            let filler =
                random.choice(["", "\n", "word ", "é漢 ", "\t"]).unwrap().repeat(random.usize(..9));
            plain += &format!("{filler} {} ", forms[index % 8]);
        }
        let mut bytes = String::from(if full_screen { "\x1b[?1049h" } else { "" });
        for c in plain.chars() {
            bytes.push(c);
            bytes.extend((random.u8(..12) == 0).then(|| format!("\x1b[{}m", random.u8(30..38))));
        }
        // It writes in small chunks, and stops at four places until it is looked at.
        let mut stops: Vec<usize> =
            (0..4).map(|_| random.usize(..bytes.len())).chain([bytes.len()]).collect();
        stops.sort_unstable();
        let mut script = String::new();
        for (step, (&from, &to)) in [0].iter().chain(&stops).zip(&stops).enumerate() {
            host.s.write(&format!("part{step}"), &bytes.as_bytes()[from..to]);
            let size = random.choice([1, 1, 3, 17, 4096]).unwrap();
            script += &format!(
                "dd if=part{step} bs={size} status=none; : >at{step}; {}\n",
                gate(&format!("go{step}"))
            );
        }
        let (cols, rows) = (random.u16(4..100), random.u16(2..30));
        let id = host.start(json!({"cmd": script, "interactive": interactive, "cols": cols, "rows": rows, "watch": "."}));
        let secrets: Vec<&str> = secrets.iter().map(String::as_str).collect();
        for step in 0..stops.len() {
            until("it has stopped", || host.s.root().join(format!("at{step}")).exists());
            host.assert_hidden(&id, &secrets);
            host.s.write(&format!("go{step}"), "");
        }
        host.s.exited(&id);
        host.assert_hidden(&id, &secrets);
        assert_eq!(host.s.log(&id).matches(MASK).count(), 18, "seed {seed}");
    }
}

#[test]
fn the_person_sees_their_terminal_unchanged_and_an_agent_sees_no_secret() {
    let ((token, body), typed, agents) = (token(), made_up(30), made_up(30));
    let host = Host::new("");
    host.call("terminal_open", json!({"name": "t"}));
    let host = host.with("LATER_TOKEN", &agents);
    let attach = |workspace: &okami_core::Workspace, read_only| {
        workspace.terminal("t").unwrap().attach(Attach::new(30, 24).read_only(read_only)).unwrap()
    };
    let (person, onlooker) = (attach(&host.s.human, false), attach(&host.s.agent, true));
    person.send_keys(format!("export MY_TOKEN={typed}\r").as_bytes()).unwrap();
    until("the person has entered it", || {
        host.s.call("terminal_read", json!({"terminal": "t"}))["text"].to_string().contains(MASK)
    });

    let ran = host.call("terminal_run", json!({"terminal": "t", "cmd": format!("echo {token} {agents} $MY_TOKEN; echo en''d"), "wait_for_prompt": 60}));
    let expected = json!([
        format!("echo {MASK} {MASK} $MY_TOKEN; echo en''d"),
        format!("{MASK} {MASK} {MASK}\nend"),
        3
    ]);
    assert_eq!(fields(&ran, "cmd output redactions"), expected);
    let [raw, redacted] = [person, onlooker].map(|viewer| {
        let mut screen = Screen::new(30, 24).unwrap();
        while !screen.text().contains("\nend") {
            screen.feed(&viewer.read().unwrap());
        }
        screen.tail(99)
    });
    assert!(raw.contains(&format!("\n{token} {agents} {typed}\n")), "{raw}");
    assert!(redacted.contains(MASK));
    assert_clean("an agent's viewer", &redacted, &[&body, &typed, &agents]);
    host.call("terminal_close", json!({"terminal": "t"}));
    host.assert_hidden_in_terminal(&[&body, &typed, &agents]);
}

#[test]
fn a_secret_that_an_editor_or_a_pager_breaks_or_cuts_is_hidden() {
    let value = made_up(50);
    for cmd in ["vim -u NONE -n out", "less out", "vim -u NONE -n -c 'set nowrap' out"] {
        let host = Host::new("").with("MY_TOKEN", &value);
        host.s.write("out", format!("the value is {value}\nend\n"));
        let id = host.start(json!({"cmd": cmd, "interactive": true, "cols": 40, "rows": 10}));
        host.s.matched(&id, "^end");
        assert!(text(&host.s.poll(&id)["screen"]).contains(&format!("the value is {MASK}")));
        host.assert_hidden(&id, &[&value]);
    }
}

#[test]
fn a_value_that_comes_later_is_hidden_from_then_on() {
    let (registered, written) = (made_up(20), made_up(20));
    let host = Host::new("");
    let id = host.start(json!({"cmd": format!("echo up; {}; cat out", gate("go"))}));
    host.s.matched(&id, "up");
    host.s.human.register_secret(&registered).unwrap();
    host.s.write(".env.local", format!("NEW_TOKEN={written}"));
    host.s.write("out", format!("{registered} {written}\n"));
    host.s.write("go", "");
    assert_eq!(host.s.exited(&id)["output"], format!("up\n{MASK} {MASK}"));

    let later = host.s.agent.start(Start::new(format!("echo {registered}"))).unwrap();
    assert_eq!(
        fields(&host.s.exited(later.id()), "cmd output"),
        json!([format!("echo {MASK}"), MASK])
    );
    // The far side's secrets do not leave it.
    let of_file = if host.s.agent.address().is_some() { &written } else { MASK };
    assert_eq!(
        host.s.agent.redactor().redact(&format!("{registered}/{written}")),
        format!("{MASK}/{of_file}")
    );
    assert!(!format!("{:?}{:?}", host.s.agent, host.s.agent.redactor()).contains(&registered));
    assert_eq!(
        host.s.human.register_secret("short").unwrap_err().code(),
        ErrorCode::InvalidArgument
    );
    host.assert_not_stored(&[&registered, &written]);
}

#[test]
fn what_only_looks_secret_is_unchanged_and_the_environment_is_not_stored() {
    let plain = made_up(20);
    let host = Host::new("")
        .with("DB_PASSWORD", "postgres")
        .with("PIN_TOKEN", "1234567")
        .with("SSH_AUTH_SOCK", "/tmp/ssh-XXXXk3Zq/agent.71")
        .with("UNPRINTED", &plain);
    host.s.write(".env.example", "API_KEY=your-key-goes-here\n");
    let ran = host.call("run_shell", json!({"cmd": "echo $DB_PASSWORD $PIN_TOKEN $SSH_AUTH_SOCK password: required; cat .env.example"}));
    let shown = "postgres 1234567 /tmp/ssh-XXXXk3Zq/agent.71 password: required\nAPI_KEY=your-key-goes-here";
    assert_eq!(fields(&ran, "output redactions"), json!([shown, 0]));
    host.assert_not_stored(&[&plain]);
}

#[test]
fn a_password_for_a_prompt_with_no_echo_arrives_and_is_recorded_nowhere() {
    let (host, password) = (Host::new(""), made_up(20) + "<a.key");
    let cmd = "echo up; read -rs -p 'Password: ' word; printf %s \"$word\" >>got";
    let id = host.start(json!({"cmd": cmd, "interactive": true}));
    host.s.wait(&id, "input", json!({}));
    host.call("process_write", json!({"id": id, "data": password}));
    host.s.exited(&id);

    host.call("terminal_open", json!({"name": "t"}));
    let wait = json!({"terminal": "t", "command": host.up_in_terminal(cmd), "timeout": 60});
    assert_eq!(host.call("terminal_wait", wait.clone())["reason"], "input");
    host.call("terminal_write", json!({"terminal": "t", "data": password}));
    assert_eq!(host.call("terminal_wait", wait)["exit_code"], 0);
    assert_eq!(std::fs::read_to_string(host.s.root().join("got")).unwrap(), password.repeat(2));
    host.assert_hidden(&id, &[&password]);
    host.assert_hidden_in_terminal(&[&password]);
}

#[test]
fn what_a_shell_exports_or_a_new_folder_holds_is_hidden() {
    for (shell, rc) in [
        ("bash", ".bashrc"),
        ("zsh", ".zshrc"),
        ("fish", ".config/fish/config.fish"),
        ("dash", ".shrc"),
    ] {
        let [from_rc, computed, in_folder] = [(); 3].map(|()| made_up(20));
        let host = Host::new(if shell == "zsh" { "sandbox: {backend: masked}" } else { "" });
        let env = format!("{}/../home/.shrc", host.s.root().display());
        let host = host.with("ENV", &env);
        host.s.write(&format!("../home/{rc}"), format!("export RC_TOKEN='{from_rc} $x'\n"));
        host.s.write("made", &computed);
        host.call("terminal_open", json!({"name": "t", "shell": shell}));
        assert_eq!(host.in_terminal("export NEW_TOKEN=\"$(cat made)\"")[0], 0);
        host.s.write("apps/api/.env", format!("API_SECRET={in_folder}"));
        host.s.write("out", &in_folder);
        let shown = host.in_terminal("echo \"$RC_TOKEN\" $NEW_TOKEN; cat out");
        assert_eq!(shown, json!([0, format!("{MASK} {MASK}\n{MASK}")]), "{shell}");
        host.assert_hidden_in_terminal(&[&from_rc, &computed, &in_folder]);
    }
}

#[test]
fn a_terminal_restarts_in_its_folder_though_the_path_is_redacted() {
    let host = Host::within("shop24front", "").with("DB_PASSWORD", "shop24front");
    host.s.write("sub/here", "");
    host.call("terminal_open", json!({"name": "t", "cwd": "sub"}));
    assert_eq!(host.okami(&["terminal", "restart", "t"]).code, 0);
    assert_eq!(host.in_terminal("echo *"), json!([0, "here"]));
}

#[test]
fn a_token_that_is_longer_than_a_line_is_kept_is_hidden_to_its_end() {
    let body = made_up(150_000);
    for interactive in [false, true] {
        let host = Host::new("");
        host.s.write("out", format!("first ghp_{body} last\n"));
        let id = host.start(json!({"cmd": "cat out", "interactive": interactive}));
        host.s.exited(&id);
        assert_eq!(host.s.log(&id).replace(MASK, "").replace('\n', ""), "first  last");
    }
}
