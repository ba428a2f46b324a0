//! The sandbox holds for `exec`, a job's input, and a host's reads and writes of files.

use okami_core::{Exec, ReadFile, SandboxMode, SandboxPolicy, Streamed, WriteFile};

use super::user::User;
use super::*;

#[test]
fn exec_hides_secrets_in_both_streams_and_in_its_record() {
    let (token, known, fresh) = (format!("ghp_{}", made_up(36)), made_up(20), made_up(20));
    let host = Host::new("").with("DB_PASSWORD", &known);
    host.s.write(
        "script",
        format!(
            "printf '\\377{token}\\0'; echo $DB_PASSWORD >&2; echo {token} | grep --color=always {}
        echo KEY_TOKEN={fresh} >.env; echo {fresh}",
            &token[10..14]
        ),
    );
    let ran =
        host.command(OKAMI).args(["exec", "--as=agent", "--", "sh", "script"]).output().unwrap();
    let colours = "\x1b[01;31m\x1b[K\x1b[m\x1b[K";
    assert_eq!(
        ran.stdout,
        [b"\xff", format!("{MASK}\0{MASK}{colours}\n{MASK}\n").as_bytes()].concat()
    );
    assert_eq!(ran.stderr, format!("{MASK}\n").as_bytes());
    host.assert_not_stored(&[&token, &known, &fresh]);
}

#[test]
fn a_secret_that_is_registered_meanwhile_is_hidden_in_a_stream() {
    let (s, secret) = (Scratch::new(), made_up(20));
    let exec = Exec::new(format!("{}; cat", gate("go"))).stdin(secret.clone());
    let mut stream = s.agent.exec_stream(exec).unwrap().map(Result::unwrap);
    s.human.register_secret(&secret).unwrap();
    s.write("go", "");
    assert!(matches!(stream.next(), Some(Streamed::Chunk(it)) if it.data == MASK.as_bytes()));
    assert!(matches!(stream.next(), Some(Streamed::Ended(it)) if it.redactions == 1));
}

#[test]
fn the_policy_judges_a_list_and_a_script_on_stdin() {
    let s = Scratch::new();
    s.write(".env", "A=1");
    let refused = [
        Exec::args(["cat", ".env"]),
        Exec::args(["bash", "--login", "-c", "cat .env"]),
        Exec::args(["sh", "-c", "cat \"$1\"", "sh", ".env"]),
        Exec::args(["bash"]).stdin("echo one\ncat .env\n"),
        Exec::new("python3 -").stdin("print(open('.env').read())"),
        Exec::new("xargs cat").stdin(".env\n"),
    ];
    for exec in refused {
        assert_eq!(s.agent.exec(exec.clone()).unwrap_err().rule(), Some("env_file"), "{exec:?}");
    }
    assert_eq!(
        s.refusal("run_shell", json!({"cmd": "sh", "stdin": "cat .env"})).rule(),
        Some("env_file")
    );
    assert_eq!(s.agent.exec(Exec::new("cat").stdin("cat .env")).unwrap().stdout, b"cat .env");
}

#[test]
fn an_approval_shows_the_input_and_holds_for_no_other() {
    let s = Scratch::new();
    let exec = |input: &[u8]| s.agent.exec(Exec::args(["sh"]).stdin(input).escalate(true));
    let id = exec(b"echo one").unwrap_err().approval().unwrap().to_owned();
    assert!(s.human.approve(&id).unwrap().cmd.contains("echo one"));
    assert!(exec(b"echo two").unwrap_err().approval().is_some());
    assert!(exec(b"\xff").unwrap_err().message().contains("not text"));
    assert_eq!(exec(b"echo one").unwrap().stdout, b"one\n");
}

#[test]
fn exec_and_files_are_confined_also_from_inside_a_job() {
    let user = User::new();
    let denied = user.okami(&["exec", "--as=agent", "--", "echo >~/sibling/notes"]);
    assert!(
        denied.code == 1 && denied.err.contains("Confinement may be the cause"),
        "{}",
        denied.err
    );
    user.sh("ln -s ~/sibling out; ln -s ~/sibling/new dangling; echo x >locked; chmod 400 locked");
    for path in
        ["../sibling/notes", "out/notes", "dangling", "out/a/b", "locked", "/proc/self/comm"]
    {
        let write = format!("okami file write --as=agent --json {path} <<<other || :");
        let error = &serde_json::from_str::<Value>(&user.sh(&write)).unwrap()["error"];
        assert!(error["rule"] == "confined" || error["errno"] == 13 && path == "locked", "{error}");
    }
    assert_eq!(user.sh("ls ~/sibling; okami file read --as=agent out/notes"), "notes\nmine");
    user.sh("okami file write ../sibling/own <<<mine");

    let inside = "seq 100000 | okami exec --stdin - -- 'tail -1; echo >~/sibling/notes' 2>/dev/null || echo $?";
    assert_eq!(user.works(inside), "100000\n1");
    assert_eq!(user.read("sibling/notes"), "mine\n");
}

#[test]
fn a_file_that_no_command_may_touch_is_refused_by_any_name() {
    let s = Scratch::new();
    s.write(".env", "A=1");
    s.bash("ln -s .env link");
    for path in [".env", "link", "./sub/../.env"] {
        assert_eq!(s.agent.read_file(path).unwrap_err().rule(), Some("env_file"), "{path}");
        assert_eq!(s.agent.write_file(path, "").unwrap_err().rule(), Some("env_file"), "{path}");
    }
    assert!(s.agent.write_file("okami.yaml", "").unwrap_err().rule().is_some());
    assert!(!s.root().join("okami.yaml").exists());

    let under = |policy| s.agent.clone().with_policy(policy).unwrap();
    let read_only = under(SandboxPolicy::new(SandboxMode::ReadOnly));
    s.write("plain", "text");
    assert_eq!(read_only.read_file("plain").unwrap(), b"text");
    assert_eq!(read_only.read_file(".env").unwrap_err().rule(), Some("env_file"));
    assert_eq!(read_only.write_file("plain", "").unwrap_err().rule(), Some("read_only"));

    let yolo = SandboxPolicy::new(SandboxMode::Yolo);
    assert_eq!(under(yolo.clone()).read_file(".env").unwrap(), b"A=1");
    for backend in [okami_core::Backend::Masked, okami_core::Backend::Docker] {
        let isolated = under(yolo.clone().with_backend(backend));
        assert_eq!(isolated.read_file("link").unwrap_err().rule(), Some("confined"));
        assert_eq!(isolated.read_file("/proc/self/environ").unwrap_err().rule(), Some("confined"));
        assert_eq!(isolated.read_file("plain").unwrap(), b"text");
    }
}

#[test]
fn a_model_edits_a_file_and_neither_sees_nor_loses_its_secret() {
    let (s, token) = (Scratch::new(), format!("ghp_{}", made_up(36)));
    let file = |token: &str, port| format!("token = \"{token}\"\r\nport = {port}\r\n");
    s.write("app.toml", file(&token, 1));
    assert_eq!(s.agent.read_file("app.toml").unwrap(), file(&token, 1).as_bytes());
    let shown = s.agent.read_file(ReadFile::new("app.toml").redacted(true)).unwrap();
    assert_eq!(shown, file(MASK, 1).as_bytes());

    let write = |text| s.agent.write_file(WriteFile::new("app.toml").redacted(true), text);
    write(file(MASK, 2)).unwrap();
    assert_eq!(write(file(MASK, 3).replace("token", "key")).unwrap_err().rule(), Some("redacted"));
    assert_eq!(s.agent.read_file("app.toml").unwrap(), file(&token, 2).as_bytes());
}
