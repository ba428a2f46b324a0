//! The backend `docker`, on the engine that `scripts/test` starts.

use std::io::Write;

use okami_core::Attach;

use super::masked::reading;
use super::*;

/// Ends the test, and says so past the capture of its output, if there is no engine.
macro_rules! contained {
    ($folder:expr, $tag:expr) => {{
        let Ok(image) = std::env::var("OKAMI_TEST_IMAGE") else {
            let test = std::thread::current().name().unwrap_or_default().to_owned();
            return writeln!(
                std::io::stderr(),
                "*** SKIPPED {test}: no docker engine; scripts/test starts one ***"
            )
            .unwrap();
        };
        Host::within($folder, &format!("sandbox: {{backend: docker, image: '{image}:{}'}}", $tag))
    }};
    ($tag:expr) => {
        contained!("w", $tag)
    };
}

impl Host {
    /// The state that the engine gives for a process's container; empty if it has none.
    fn container(&self, id: &str) -> String {
        let record = std::fs::read(self.s.folder_of(id).join("record.json")).unwrap();
        let marker = &serde_json::from_slice::<Value>(&record).unwrap()["marker"];
        let ask = "docker ps -aq -f name=okami-$0 | xargs -r docker inspect -f {{.State.Status}}";
        let ran = run(self.command("bash").args(["-o", "pipefail", "-c", ask, text(marker)]));
        assert_eq!(ran.code, 0);
        ran.out.trim().to_owned()
    }

    fn signal(&self, id: &str, signal: &str) -> Value {
        self.call("process_signal", json!({"id": id, "signal": signal}))
    }
}

#[test]
fn a_command_gives_the_same_results_as_on_this_machine() {
    let host = contained!("a, \"b\" $c=é", "bash").with("INHERITED", "no");
    host.s.write("sub/none", "");
    let cmd = "echo out; echo err >&2; echo out; cat; basename \"$PWD\"; echo \"${INHERITED-} $DOCKER_HOST\" 'a\\b'; echo made >new; exit 125";
    let arguments =
        json!({"cmd": cmd, "cwd": "sub", "env": {"DOCKER_HOST": "'$x\n\"y"}, "timeout": 60});
    let ran = host.call("run_shell", arguments);
    assert_eq!(
        fields(&ran, "exit_code output backend"),
        json!([125, "out\nerr\nout\nsub\n '$x\n\"y a\\b", "docker"])
    );
    assert_eq!(std::fs::read(host.s.root().join("sub/new")).unwrap(), b"made\n");
    assert_eq!(host.container(text(&ran["id"])), "");

    let long = host.s.start(
        json!({"cmd": format!("wc -c <<'E'\n{}\nE\nseq 20000; nothing", "'".repeat(300_000))}),
    );
    assert_eq!(host.s.exited(&long)["exit_code"], 127);
    let log = host.s.log(&long);
    assert!(log.starts_with("300001\n1\n") && log.lines().count() == 20_002);
    assert_eq!(
        host.ask("run_shell", json!({"cmd": "true", "cwd": ".."}))["error"]["code"],
        "invalid_argument"
    );
}

#[test]
fn a_container_shows_no_command_and_has_a_locale_and_a_guarded_editor() {
    for tag in ["latest", "bash"] {
        let host = contained!(tag);
        assert_eq!(
            host.shell(": absent; cat /proc/[0-9]*/cmdline | grep -c 'absen[t]'; echo $LANG; env | grep -c absent"),
            json!([1, "0\nC.UTF-8\n0"])
        );
        assert_eq!(
            host.shell("echo $$ >pid; A=1 sh -c 'test $$ = $(cat pid) && echo $A'"),
            json!([0, "1"])
        );
        let edited = host.shell("sh -c \"$EDITOR notes\"");
        assert!(edited[0] == 1 && text(&edited[1]).contains("needs a terminal"), "{edited}");
    }
}

#[test]
fn a_container_has_no_network_or_capability_and_sees_no_protected_file() {
    let host = contained!("latest");
    let paths = [".env", "a/server.key", "a/.ssh/id", "../home/.netrc", "../beside", ".okami/lock"];
    paths[..5].iter().for_each(|path| host.s.write(path, "x"));
    assert_eq!(host.shell(&reading(&host, &paths)), json!([0, "end"]));
    host.s.write("look", "ls /sys/class/net; grep CapEff /proc/self/status; id -u; ls -A .okami; cp .env copy 2>/dev/null || echo refused");
    let uid = run(host.command("id").arg("-u")).out;
    assert_eq!(
        host.shell("sh look"),
        json!([0, format!("lo\nCapEff:\t{:016}\n{uid}.gitignore\nrefused", 0)])
    );
    assert_eq!(host.s.bash("find .okami -perm 000; ls copy").out, "");
}

#[test]
fn a_proxy_of_the_clients_stays_out_of_the_container() {
    let (host, password) = (contained!("latest"), made_up(16));
    let proxy = format!("http://user:{password}@proxy.invalid");
    host.s.write(
        "../home/.docker/config.json",
        json!({"proxies": {"default": {"httpProxy": proxy, "allProxy": proxy}}}).to_string(),
    );
    let host = host.with("https_proxy", &proxy);
    let cmd = "env | grep -ci _proxy; cat /proc/1/environ | grep -c proxy[.]invalid; true";
    assert_eq!(host.shell(cmd), json!([0, "0\n0"]));
    assert_eq!(
        host.call("run_shell", json!({"cmd": "echo $no_proxy", "env": {"no_proxy": "given"}}))["output"],
        "given"
    );
}

#[test]
fn a_container_can_be_written_to_stopped_continued_and_killed() {
    let host = contained!("latest");
    let cmd = "stty size; read a; echo got $a; cat; echo up; sleep 300";
    let id = host.start(json!({"cmd": cmd, "interactive": true, "cols": 90, "rows": 20}));
    host.s.matched(&id, "20 90");
    host.call("process_write", json!({"id": id, "data": "\x10\x11x\x15it"}));
    host.s.matched(&id, "^got it");
    assert_eq!(host.s.poll(&id)["waiting_for_input"], Value::Null);
    assert_eq!(
        host.ask("process_write", json!({"id": id, "data": "x".repeat(5000)}))["error"]["code"],
        "limit_exceeded"
    );
    host.call("process_write", json!({"id": id, "eof": true}));
    host.s.matched(&id, "^up");

    assert_eq!(
        (&host.signal(&id, "STOP")["state"], &*host.container(&id)),
        (&json!("stopped"), "paused")
    );
    assert_eq!(
        (&host.signal(&id, "CONT")["state"], &*host.container(&id)),
        (&json!("running"), "running")
    );
    host.signal(&id, "STOP");
    let killed = host.call("process_kill", json!({"id": id, "grace": 60}));
    assert_eq!(
        fields(&killed, "state exit_code signal survivors"),
        json!(["exited", 143, "TERM", 0])
    );
    assert_eq!(host.container(&id), "");
}

#[test]
fn signals_reach_the_program_and_spare_its_shell() {
    let host = contained!("bash");
    host.s.write(
        "program",
        "#!/bin/bash\ntrap 'echo caught' USR1; trap '' TERM; echo up; while :; do sleep 0.05; done",
    );
    let id = host.start(json!({"cmd": "trap '' TERM; chmod +x program; ./program; echo after"}));
    host.s.matched(&id, "up");
    host.signal(&id, "USR1");
    host.s.matched(&id, "caught");
    let killed = host.call("process_kill", json!({"id": id, "grace": 0.2}));
    assert_eq!(fields(&killed, "exit_code signal"), json!([137, "KILL"]));
    assert_eq!((&*host.s.log(&id), &*host.container(&id)), ("up\ncaught", ""));

    for (signal, code) in [("INT", 130), ("KILL", 137)] {
        let id = host.start(json!({"cmd": "sleep 300"}));
        host.signal(&id, signal);
        assert_eq!(fields(&host.s.exited(&id), "exit_code signal"), json!([code, signal]));
    }
    let id = host.start(json!({"cmd": "sleep 300", "max_runtime": 0.1}));
    assert_eq!(
        (&host.s.exited(&id)["killed_by"], &*host.container(&id)),
        (&json!("max_runtime"), "")
    );
}

#[test]
fn after_its_keeper_is_killed_a_container_is_lost_and_the_next_call_removes_it() {
    for interactive in [false, true] {
        let host = contained!("latest");
        let id = host
            .start(json!({"cmd": "trap '' HUP; echo up; sleep 300", "interactive": interactive}));
        host.s.matched(&id, "up");
        host.s.kill_keeper(&id);
        assert_eq!(host.container(&id), "running");
        let mut next = host.command(OKAMI);
        let listed = run(next.args(["ps", "--json"]).env("DOCKER_HOST", "unix:///nowhere")).json();
        assert_eq!(fields(&listed["processes"][0], "state survivors"), json!(["lost", 0]));
        assert_eq!(host.container(&id), "");
    }
}

#[test]
fn the_death_of_dockers_client_is_not_taken_for_the_jobs() {
    let host = contained!("latest");
    let id = host.start(json!({"cmd": "sleep 300"}));
    signal(number(&host.s.poll(&id)["pid"]), nix::sys::signal::Signal::SIGKILL);
    assert_eq!(fields(&host.s.exited(&id), "state exit_code"), json!(["lost", null]));
    assert_eq!(host.container(&id), "");
}

#[test]
fn a_container_that_ends_while_its_keeper_has_no_descriptors_keeps_its_code() {
    let host = contained!("latest");
    let id = host.start(json!({"cmd": "until [ -e go ]; do sleep 0.05; done; exit 7"}));
    let job = host.s.poll(&id);
    starve(&host.s, number(&job["keeper_pid"]), true);
    host.s.write("go", "");
    until("docker's client has gone", || !is_alive(number(&job["pid"])));
    starve(&host.s, number(&job["keeper_pid"]), false);
    assert_eq!(fields(&host.s.exited(&id), "state exit_code"), json!(["exited", 7]));
}

fn a_terminal_works_in(host: Host, shell: &str) {
    host.s.write(".env", "x");
    host.s.write("sub/none", "");
    let opened = host.call("terminal_open", json!({"name": "t"}));
    // Some builds of busybox give no folder for a program that they have built in.
    assert_eq!(text(&opened["cmd"]).trim_start_matches("/bin/"), shell);
    assert_eq!(fields(&opened, "input backend shared"), json!(["free", "docker", false]));
    assert_eq!(host.in_terminal(&reading(&host, &[".env"])), json!([0, "end"]));
    assert_eq!(
        host.denied("terminal_run", json!({"terminal": "t", "cmd": "cat .env"})),
        "env_file"
    );
    assert_eq!(host.in_terminal("cd sub; A=\"it's é\""), json!([0, ""]));
    assert_eq!(host.in_terminal("ls; echo $A $OKAMI_AGENT; exit 3")[0], 3);
    assert_eq!(host.in_terminal("cat <<E\n$A\nE"), json!([0, "it's é"]));

    let wait = json!({"terminal": "t", "command": host.up_in_terminal("echo up; read a; echo got $a"), "timeout": 60});
    host.call("terminal_write", json!({"terminal": "t", "data": "it"}));
    assert_eq!(
        fields(&host.call("terminal_wait", wait), "output remote"),
        json!(["up\nit\ngot it", false])
    );
    assert_eq!(host.call("terminal_run", json!({"terminal": "t", "cmd": "true"}))["exit_code"], 0);
    for cmd in [
        "sh -c 'echo up; exec sleep 300'; echo after",
        "sh -c 'trap \"\" INT; echo up; sleep 300'; echo after",
    ] {
        let cancelled = host
            .call("terminal_cancel", json!({"terminal": "t", "command": host.up_in_terminal(cmd)}));
        assert!(
            cancelled["state"] == "cancelled" && !text(&cancelled["output"]).contains("after"),
            "{cancelled}"
        );
    }

    let person = host.s.human.terminal("t").unwrap().attach(Attach::new(100, 30)).unwrap();
    person.send_keys(b"touch min").unwrap();
    until("the person types", || {
        host.call("terminal_read", json!({"terminal": "t"}))["input"] == "human_typing"
    });
    assert_eq!(
        host.ask("terminal_run", json!({"terminal": "t", "cmd": "true"}))["error"]["code"],
        "human_typing"
    );
    person.send_keys(b"e\r").unwrap();
    assert_eq!(host.in_terminal("echo m*"), json!([0, "mine"]));
    until("it has the person's size", || host.in_terminal("stty size")[1] == "30 100");

    assert_eq!(host.okami(&["terminal", "restart", "t"]).code, 0);
    assert_eq!(host.container(text(&opened["id"])), "");
    assert_eq!(host.in_terminal("echo \"<$A>\""), json!([0, "<>"]));
    let closed = host.call("terminal_close", json!({"terminal": "t"}));
    assert_eq!(host.container(text(&closed["id"])), "");
}

#[test]
fn a_terminal_works_in_a_container_with_bash() {
    a_terminal_works_in(contained!("bash"), "bash");
}

#[test]
fn a_terminal_works_in_a_container_with_only_sh() {
    a_terminal_works_in(contained!("latest"), "sh");
}

fn assert_unavailable(host: &Host, cause: &str) {
    let calls = [
        ("run_shell", json!({"cmd": "touch ran"})),
        ("process_start", json!({"cmd": "touch ran", "interactive": true})),
        ("terminal_open", json!({"name": "t"})),
    ];
    for (tool, arguments) in calls {
        let error = &host.ask(tool, arguments)["error"];
        assert!(
            error["code"] == "isolation_unavailable" && text(&error["message"]).contains(cause),
            "{error}"
        );
    }
    assert!(!host.s.root().join("ran").exists());
    assert_eq!(host.call("process_list", json!({}))["processes"], json!([]));
}

#[test]
fn without_the_image_nothing_runs() {
    assert_unavailable(&contained!("missing"), "docker pull");
}

#[test]
fn without_an_engine_nothing_runs() {
    let host = Host::new("sandbox: {backend: docker}");
    let nowhere = format!("unix://{}/no.sock", host.s.root().display());
    assert_unavailable(
        &host.with("DOCKER_HOST", &nowhere).with("CONTAINER_HOST", &nowhere),
        "nothing ran",
    );
}

#[test]
fn exec_keeps_the_streams_apart_and_takes_input_in_a_container() {
    let host = contained!("bash");
    let exec = okami_core::Exec::args(["sh", "-c", "cat; printf '%s' \"$0\" >&2; exit 3", "$e\r"]);
    let ran = host.s.agent.exec(exec.stdin(&b"\0\xff\r\n"[..])).unwrap();
    assert_eq!((&ran.stdout[..], &ran.stderr[..]), (&b"\0\xff\r\n"[..], &b"$e\r"[..]));
    assert_eq!((ran.exit_code(), ran.process.backend), (Some(3), okami_core::Backend::Docker));
    assert_eq!(
        host.call("run_shell", json!({"cmd": "cat", "stdin": "in", "timeout": 60}))["output"],
        "in"
    );
    let late = okami_core::Exec::new("sleep 300").timeout(std::time::Duration::ZERO);
    let late = host.s.agent.exec(late).unwrap();
    assert!(late.timed_out && host.container(&late.process.id).is_empty());
}
