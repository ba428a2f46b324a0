//! The backend `masked`.

use super::*;

const MASKED: &str = "sandbox: {backend: masked}";
/// Prints the files whose names it is given in octal, which no policy sees through.
const READ: &str = "for name; do cat \"$(printf \"$name\")\" 2>/dev/null; done; echo end";

/// A command that reads these paths, which it builds only when it runs.
pub(super) fn reading(host: &Host, paths: &[&str]) -> String {
    host.s.write("read", READ);
    let octal = |path: &&str| path.bytes().map(|byte| format!("\\{byte:03o}")).collect::<String>();
    format!("sh read '{}'", paths.iter().map(octal).collect::<Vec<_>>().join("' '"))
}

#[test]
fn a_script_cannot_read_a_protected_file_by_any_name() {
    let host = Host::new("");
    let plain = [
        ".env",
        "a/b/c/d/.env.local",
        "server.key",
        "credentials.json",
        "vault/prod",
        "../.env",
        "../home/.ssh/id",
        "../home/.aws/config",
        "../home/.netrc",
        "../home/.config/gcloud/credentials.db",
        "../linked",
    ];
    plain.iter().for_each(|path| host.s.write(path, "x"));
    std::os::unix::fs::symlink("../linked", host.s.root().join(".env.prod")).unwrap();
    let cmd = reading(&host, &[&plain[..], &[".env.prod"]].concat());
    assert_eq!(host.shell(&cmd), json!([0, "x".repeat(12) + "end"]));

    for mode in ["normal", "yolo"] {
        host.s.settle_on(format!("sandbox: {{backend: masked, mode: {mode}, protect: vault}}"));
        assert_eq!(host.shell(&cmd), json!([0, "end"]));
    }
    let ways_round = "umount .env; mv .env e; ln .env e; cat e /proc/$PPID/root$PWD/.env; unshare -rm sh -c 'umount .env; cat .env'; \
                      echo y >.env; echo y >../home/.ssh/id; chmod 600 .env; cat .env";
    assert_eq!(host.shell(&format!("exec 2>/dev/null; {ways_round}; echo end")), json!([0, "end"]));
    assert!(plain.iter().all(|path| std::fs::read(host.s.root().join(path)).unwrap() == b"x"));
    assert_eq!(host.call("run_shell", json!({"cmd": "true"}))["backend"], "masked");
}

#[test]
fn what_is_allowed_or_committed_shows_and_adding_a_file_to_git_does_not_uncover_it() {
    let host = Host::new("sandbox: {backend: masked, mode: yolo, allow: [~/.ssh/known_hosts]}");
    for (path, text) in [
        ("test.key", "committed "),
        (".env", "x"),
        (".env.example", "example "),
        ("../home/.ssh/known_hosts", "known "),
        ("../home/.ssh/id", "x"),
    ] {
        host.s.write(path, text);
    }
    let git = "git init -q && git add test.key && git -c user.name=a -c user.email=a@b commit -qm one && git status --short";
    let outside = run(host.command("sh").args(["-c", git])).out;
    assert_eq!(host.shell("git status --short"), json!([0, outside.trim_end()]));
    assert_eq!(host.shell("git add -N .env")[0], 0);
    assert_eq!(
        host.shell("cat test.key .env .env.example ~/.ssh/* 2>/dev/null"),
        json!([1, "committed example known "])
    );

    host.s.write("test.key", "changed");
    assert_eq!(
        host.shell("exec 2>/dev/null; cat test.key; git commit -qam two; git show :test.key"),
        json!([0, "committed "])
    );
}

#[test]
fn a_hidden_file_is_never_committed_copied_or_stashed_as_empty() {
    let host = Host::new("sandbox: {backend: masked, protect: [vault]}");
    let git = "git init -q; git config user.name a; git config user.email a@b; echo 1 >a; git add a; git commit -qm one";
    assert_eq!(run(host.command("sh").args(["-ec", git])).code, 0);
    ["a", "new"].iter().for_each(|name| host.s.write(name, "changed"));
    let state = || {
        run(host.command("sh").args(["-c", "git status --short; git stash list; cat a new"])).out
    };
    for hidden in ["server.key", "vault/prod"] {
        host.s.write(hidden, "x");
        let before = state();
        for cmd in ["git add -A", "git stash -u", "cp -a . ../copy"] {
            assert_ne!(host.shell(cmd)[0], 0, "{cmd}");
            assert_eq!(state(), before, "{cmd}");
        }
        assert!(!host.s.root().join("../copy").join(hidden).exists());
        std::fs::remove_file(host.s.root().join(hidden)).unwrap();
    }
}

#[test]
fn files_signals_and_input_work_as_usual_and_secret_variables_are_dropped() {
    let host = Host::new(MASKED).with("MY_TOKEN", &made_up(20)).with("PLAIN", "kept");
    host.s.write(".env", "x");
    let cmd = "echo ${MY_TOKEN-none} $PLAIN ${#GIVEN_TOKEN} $(id -u); mkdir d; echo made >d/new; mv d/new new; read a; echo got $a; sleep 300";
    let id =
        host.start(json!({"cmd": cmd, "interactive": true, "env": {"GIVEN_TOKEN": made_up(20)}}));
    let uid = run(host.command("id").arg("-u")).out;
    assert_eq!(
        host.s.wait(&id, "input", json!({}))["output"],
        format!("none kept 20 {}", uid.trim())
    );
    assert_eq!(std::fs::read(host.s.root().join("new")).unwrap(), b"made\n");
    host.call("process_write", json!({"id": id, "data": "it"}));
    host.s.matched(&id, "got it");
    assert_eq!(
        host.call("process_signal", json!({"id": id, "signal": "STOP"}))["state"],
        "stopped"
    );
    assert_eq!(
        host.call("process_signal", json!({"id": id, "signal": "CONT"}))["state"],
        "running"
    );
    assert_eq!(
        fields(&host.call("process_kill", json!({"id": id})), "signal survivors"),
        json!(["TERM", 0])
    );
}

#[test]
fn a_terminal_is_masked_too() {
    for shell in ["bash", "zsh", "fish", "dash"] {
        let host = Host::new(MASKED);
        host.s.write(".env", "x");
        assert_eq!(host.okami(&["terminal", "open", "t", "-d", "--shell", shell]).code, 0);
        assert_eq!(host.in_terminal(&reading(&host, &[".env"])), json!([0, "end"]), "{shell}");
        let wait = json!({"terminal": "t", "command": host.up_in_terminal("echo up; head -n 1"), "timeout": 60});
        host.call("terminal_write", json!({"terminal": "t", "data": "x"}));
        assert_eq!(host.call("terminal_wait", wait)["exit_code"], 0, "{shell}");
    }
}

#[test]
fn what_is_not_isolated_is_no_way_round() {
    let host = Host::new("");
    host.s.write(".env", "x");
    let repl = host.start(json!({"cmd": "sh", "interactive": true}));
    host.s.write("okami.yaml", MASKED);
    assert_eq!(host.okami(&["terminal", "open", "t", "-d", "--unisolated"]).code, 0);
    let cmd = reading(&host, &[".env"]);
    assert_eq!(host.denied("terminal_run", json!({"terminal": "t", "cmd": cmd})), "not_isolated");
    assert_eq!(host.denied("process_write", json!({"id": repl, "data": cmd})), "not_isolated");
    assert_eq!(host.call("terminal_read", json!({"terminal": "t"}))["backend"], "local");

    host.s.write("pose", "unset OKAMI_AGENT OKAMI_SANDBOX; $OKAMI --json terminal run t -- true");
    let posing = host.shell("sh pose");
    assert!(posing[0] == 125 && text(&posing[1]).contains("not_isolated"), "{posing}");
    assert_eq!(host.okami(&["terminal", "run", "t", "--", &cmd]).out, "xend\n");

    assert_eq!(host.okami(&["terminal", "restart", "t"]).code, 0);
    assert_eq!(host.in_terminal(&cmd), json!([0, "end"]));
}

#[test]
fn without_user_namespaces_nothing_runs() {
    let host = Host::new(MASKED);
    let script = "echo 0 >/proc/sys/user/max_user_namespaces; $OKAMI call run_shell '{\"cmd\": \"touch ran\"}'";
    let result = run(host.command("unshare").args(["-r", "sh", "-c", script])).json();
    assert_eq!(result["error"]["code"], "isolation_unavailable", "{result}");
    assert!(!host.s.root().join("ran").exists());
    assert_eq!(host.call("process_list", json!({}))["processes"], json!([]));
}

#[test]
fn a_masked_job_can_start_another() {
    let host = Host::new(MASKED);
    host.s.write(".env", "x");
    host.s.write("inner", reading(&host, &[".env"]));
    assert_eq!(
        host.shell("$OKAMI process wait $($OKAMI process start -- sh inner) 2>/dev/null"),
        json!([0, "end"])
    );
}
