//! Commands over the person's own `ssh`, against an sshd on loopback.

use super::*;

on_shells!([bash, zsh, dash]: agents_work_in_a_shared_shell_until_it_ends);

/// Without root, sshd fails where it cannot give a terminal to the group `tty`, so it sees no such group.
const SSHD: &str = r#"
    set -- /usr/sbin/sshd -D -f "$0" -E "$1"
    [ $EUID != 0 ] || exec "$@"
    grep -v ^tty: /etc/group > group
    exec unshare -Urm sh -c 'mount --bind group /etc/group && exec "$@"' sh \
        unshare --map-user=$EUID --map-group=$(id -g) "$@"
"#;

pub(crate) struct Server {
    _sshd: Owned,
    pub(crate) port: u16,
}

impl Server {
    pub(crate) fn start(s: &Scratch) -> Server {
        let made = s.bash("mkdir remote; for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done; [ $EUID != 0 ] || mkdir -p /run/sshd");
        assert_eq!(made.code, 0, "{}", made.err);
        let root = s.root().display();
        // Another test can take the port first, and then sshd ends.
        loop {
            let port =
                std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            let config = format!(
                "ListenAddress 127.0.0.1:{port}\nHostKey {root}/host\nAuthorizedKeysFile {root}/user.pub\nPidFile none\n\
                 StrictModes no\nUsePAM no\nPasswordAuthentication no\nSetEnv HOME={root}/remote\n"
            );
            s.write("sshd_config", config);
            let log = s.root().join(format!("sshd-{port}.log"));
            let sshd = Owned(
                s.command("bash")
                    .args(["-c", SSHD, &format!("{root}/sshd_config")])
                    .arg(&log)
                    .spawn()
                    .unwrap(),
            );
            let said = || std::fs::read_to_string(&log).unwrap_or_default();
            until("sshd has spoken", || !said().is_empty());
            if said().contains("listening") {
                return Server { _sshd: sshd, port };
            }
            assert!(said().contains("in use"), "{}", said());
        }
    }

    fn log_in(&self, person: &Person, shell: &str) {
        let options = "-F none -q -t -i user -o IdentityAgent=none -o StrictHostKeyChecking=no -o UserKnownHostsFile=known";
        person.types(&format!(
            "clear; ssh {options} -p {} 127.0.0.1 'cd; ENV=~/.shrc exec {shell} -i'\r",
            self.port
        ));
        person.sees_last("R>");
    }
}

fn desk_and_server() -> (Desk, Server) {
    let d = Desk::open("bash");
    let server = Server::start(&d.s);
    for rc in [".bashrc", ".zshrc", ".shrc"] {
        d.s.write(&format!("remote/{rc}"), "PS1='R> '");
    }
    d.s.write("remote/.zshenv", "skip_global_compinit=1");
    (d, server)
}

fn agents_work_in_a_shared_shell_until_it_ends(shell: &'static str) {
    let (d, server) = desk_and_server();
    let person = d.person();
    assert!(d.s.okami(&["terminal", "share", "t"]).err.contains("its own prompt"));
    server.log_in(&person, shell);
    assert_eq!(d.refusal("run", json!({"cmd": "true"})), ErrorCode::Busy);
    assert_eq!(
        d.s.okami(&["terminal", "share", "t", "--as", "agent", "--json"]).json()["error"]["code"],
        "not_owner"
    );
    if shell == "zsh" {
        person.types("\x1d")
    } else {
        assert_eq!(d.s.okami(&["terminal", "share", "t"]).err, "")
    }
    d.until_input("free");

    let ran =
        d.run("echo \"${SSH_CONNECTION%% *} $OKAMI_AGENT é!\"; cat <<E\nx\nE\nsh -c 'exit 9'");
    assert_eq!(fields(&ran, "exit_code output remote"), json!([9, "127.0.0.1 agent é!\nx", true]));
    assert_eq!(d.result(&format!("printf {} | wc -c", "x".repeat(20_000))), json!([0, "20000"]));
    assert_eq!(d.result("cd /usr || exit 1; exit 3; echo no"), json!([3, ""]));
    assert_eq!(d.result("pwd; cd; printf '\\033[c\\033[5;10r'")[0], 0);
    assert_eq!(d.result("echo $OLDPWD"), json!([0, "/usr"]));
    assert_ne!(d.result("echo \"unclosed")[0], 0);
    let id = d.start("sh -c 'echo up; exec sleep 99'; echo after");
    let cancelled = d.call("cancel", json!({"command": id}));
    assert!(
        cancelled["state"] == "cancelled" && !text(&cancelled["output"]).contains("after"),
        "{cancelled}"
    );
    d.run("echo once >> ran");
    let buffer = d.call("read", json!({"view": "buffer", "grep": "__okami|\\\\[01]\\d\\d\\\\"}));
    assert_eq!(buffer["text"], "");

    d.until_input("free");
    person.types("echo half");
    person.sees_last("echo half");
    assert_eq!(d.refusal("run", json!({"cmd": "true"})), ErrorCode::HumanTyping);
    std::thread::scope(|scope| {
        let waiting = scope
            .spawn(|| d.attempt("run", json!({"cmd": "touch misplaced", "wait_for_prompt": 60})));
        person.types("; exit\r");
        assert!(waiting.join().unwrap().unwrap_err().message().contains("shared shell has ended"));
    });
    assert_eq!(fields(&d.run("echo $SSH_CONNECTION$PWD"), "output remote")[1], false);
    let left = d.s.bash("find . -name misplaced; ls -A remote | grep -v 'rc$\\|env$\\|history$'; cat remote/ran; grep -s okami remote/.*history");
    assert_eq!(left.out, "ran\nonce\n");
}

#[test]
fn a_secrets_file_over_there_is_not_taken_for_missing_because_it_is_missing_here() {
    let (d, server) = desk_and_server();
    d.s.write("remote/.env", "A=1");
    let person = d.person();
    server.log_in(&person, "bash");
    d.s.human.terminal("t").unwrap().share().unwrap();
    let overwrite = json!({"cmd": "echo B=2 >.env", "wait_for_prompt": 60});
    assert_eq!(d.refusal("run", overwrite), ErrorCode::PolicyDenied);
    assert_eq!(d.result(". ./.env; echo $A"), json!([0, "1"]));

    let options = "-F none -q -i user -o IdentityAgent=none -o UserKnownHostsFile=known";
    let cmd = format!("ssh {options} -t -p {} 127.0.0.1 'cd; exec bash -i'", server.port);
    let id = d.s.start(json!({"cmd": cmd, "interactive": true}));
    d.s.matched(&id, "R>");
    let refusal = d.s.refusal("process_write", json!({"id": id, "data": "echo B=2 >.env"}));
    assert_eq!(refusal.rule(), Some("env_file"));
}

#[test]
fn a_command_under_way_is_lost_with_the_connection_and_the_next_is_not_run_here() {
    let (d, server) = desk_and_server();
    let person = d.person();
    server.log_in(&person, "bash");
    d.s.human.terminal("t").unwrap().share().unwrap();
    assert_eq!(fields(&d.run("kill -9 $$"), "state exit_code"), json!(["lost", null]));
    assert_eq!(
        d.refusal("run", json!({"cmd": "touch misplaced", "wait_for_prompt": 60})),
        ErrorCode::Busy
    );
    assert_eq!(d.result("ls misplaced 2>/dev/null")[0], 2);
}

#[test]
fn a_password_that_the_person_answers_does_not_block_the_next_command() {
    let (d, server) = desk_and_server();
    let person = d.person();
    server.log_in(&person, "bash");
    d.s.human.terminal("t").unwrap().share().unwrap();
    let id = d.start("read -sp up; echo ${#REPLY}");
    person.types("word\r");
    assert_eq!(d.ended(&id)["output"], "up4");
    assert_eq!(d.result("echo next"), json!([0, "next"]));
}

#[test]
fn a_schedule_waits_until_the_shared_shell_has_ended_and_holds_up_no_agent() {
    let (d, server) = desk_and_server();
    let person = d.person();
    server.log_in(&person, "bash");
    d.s.human.terminal("t").unwrap().share().unwrap();
    d.schedule("echo ${SSH_CONNECTION:+remote}here >where");
    assert_eq!(d.s.human.run_schedule("s").unwrap().outcome, okami_core::Outcome::Pending);
    assert_eq!(d.run("true")["remote"], true);
    person.types("exit\r");
    d.until_runs(okami_core::Outcome::Completed, 1);
    d.until_file("where", "here\n");
}

#[test]
fn a_shell_that_is_still_on_its_way_to_read_can_be_shared() {
    let d = Desk::open("bash");
    let person = d.person();
    let keeper = number(&d.info()["keeper_pid"]);
    person.types("PROMPT_COMMAND='echo at$((1+1))work; until [ -e go ]; do :; done' bash --norc\r");
    person.sees("at2work");
    // A workspace that is new has no connection yet.
    let (before, terminal) = (
        clients_of(keeper),
        okami_core::Workspace::open(d.s.root()).unwrap().terminal("t").unwrap(),
    );
    let sharing = std::thread::spawn(move || terminal.share());
    until("the keeper is asked", || clients_of(keeper) > before || sharing.is_finished());
    d.s.write("go", "");
    assert!(sharing.join().unwrap().unwrap().shared);
}
