//! A full disk, no descriptors, and keepers that are stopped or killed at a bad moment.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use nix::sys::signal::Signal::{SIGCONT, SIGKILL, SIGSTOP};
use okami_core::{ErrorCode, OpenTerminal, Run, Terminal};
use serde_json::{Value, json};

use crate::support::*;

/// A workspace on a disk of 1 MiB, in the namespaces of `holder`.
struct SmallDisk {
    holder: Owned,
    s: Scratch,
}

impl SmallDisk {
    fn new() -> SmallDisk {
        let s = Scratch::new();
        let mount =
            "mkdir small && mount -t tmpfs -o size=1m none small && echo mounted && exec sleep 300";
        let mut unshare = s.command("unshare");
        let mut holder = Owned(
            unshare.args(["-Urm", "sh", "-c", mount]).stdout(Stdio::piped()).spawn().unwrap(),
        );
        let mounted = BufReader::new(holder.0.stdout.take().unwrap()).lines().next();
        assert!(mounted.is_some(), "this test needs user namespaces, to make a small disk");
        SmallDisk { holder, s }
    }

    fn okami(&self, args: &[&str]) -> Ran {
        let (pid, small) = (self.holder.0.id().to_string(), self.s.root().join("small"));
        let enter = ["-t", &pid, "-U", "-m", "--preserve-credentials", OKAMI, "-w"];
        let mut okami = self.s.command("nsenter");
        run(okami.env("XDG_STATE_HOME", small.join("state")).args(enter).arg(small).args(args))
    }

    fn call(&self, tool: &str, arguments: Value) -> Value {
        self.okami(&["call", tool, &arguments.to_string()]).json()
    }

    /// Runs a script there.
    fn bash(&self, script: &str) -> Ran {
        let small = format!("/proc/{}/root{}/small", self.holder.0.id(), self.s.root().display());
        self.s.bash(&format!("cd '{small}' && {script}"))
    }

    fn fill(&self) {
        assert!(self.bash("cat /dev/zero >>filler").err.contains("No space left"));
    }
}

fn bash_terminal(s: &Scratch) -> Terminal {
    let open = OpenTerminal::new("t").shell("bash").env("HOME", s.root().to_str().unwrap());
    s.agent.open_terminal(open).unwrap()
}

#[test]
fn a_full_disk_costs_counted_lines_and_never_the_job_or_its_exit() {
    let disk = SmallDisk::new();
    // A keeper answers `ps` once it has caught up with the output.
    let cmd = "flood() { echo $1; until grep -qs ^$1 .okami/processes/*/log/*.txt; do sleep 0.01; done; \
               cat /dev/zero > filler 2>/dev/null; seq 200000; \"$OKAMI\" ps >/dev/null; }; \
               flood first; rm filler; flood resumed; exit 7";
    let start = json!({"cmd": cmd, "notify": true, "env": {"OKAMI": OKAMI}});
    let id = disk.call("process_start", start)["id"].clone();
    assert_eq!(disk.okami(&["process", "wait", text(&id)]).code, 7);
    assert_eq!(disk.call("events_wait", json!({}))["events"][0]["exit_code"], 7);
    let page = disk.call("process_log", json!({"id": id}));
    let kept = disk.okami(&["process", "log", text(&id), "-n", "999999"]).out;
    assert!(kept.starts_with("first\n") && kept.contains("\nresumed\n"));
    assert_eq!(
        fields(&page, "total_lines dropped_lines"),
        json!([400_002, 400_002 - kept.lines().count()])
    );
    assert!(number(&page["dropped_lines"]) > 100_000);

    // The keeper gives some room back as it goes, so fill that too.
    disk.call("process_kill", json!({"id": id}));
    disk.fill();
    let marker = disk.s.root().join("ran");
    let refused = disk.call("process_start", json!({"cmd": format!("touch {}", marker.display())}));
    assert!(text(&refused["error"]["message"]).contains("No space left"), "{refused}");
    assert!(!marker.exists());
}

#[test]
fn what_a_screen_shows_outlasts_a_full_disk_and_then_its_keeper() {
    let disk = SmallDisk::new();
    let cmd = "stty -echo; seq 30; read; seq 31 100; read";
    let job = disk.call("process_start", json!({"cmd": cmd, "interactive": true}));
    let wait_for = |pattern| {
        let arguments = json!({"id": job["id"], "pattern": pattern, "timeout": 60});
        assert_eq!(disk.call("process_wait", arguments)["reason"], "matched");
    };
    wait_for("^30$");
    disk.fill();
    disk.call("process_write", json!({"id": job["id"], "data": ""}));
    wait_for("^100$");
    until("it is saved", || {
        disk.bash(r#"grep -q '"100"' state/okami/*/jobs/processes/*/tail.json"#).code == 0
    });
    signal(number(&job["keeper_pid"]), SIGKILL);
    until("the keeper has gone", || !is_alive(number(&job["keeper_pid"])));
    let page = disk.call("process_log", json!({"id": job["id"]}));
    assert!(text(&page["text"]).lines().eq((1..=100).map(|line| line.to_string())), "{page}");
    disk.call("process_kill", json!({"id": job["id"]}));
}

#[test]
fn a_keeper_with_no_descriptors_stores_the_output_the_exit_and_the_events() {
    let s = Scratch::new();
    let cmd = format!("{}; echo done; exit 7", gate("go"));
    let job = s.call("process_start", json!({"cmd": cmd, "notify": true, "watch": "done"}));
    starve(&s, number(&job["keeper_pid"]), true);
    s.write("go", "");
    assert_eq!(fields(&s.exited(text(&job["id"])), "exit_code output"), json!([7, "done"]));
    let events = s.events();
    assert_eq!((&events[0]["line"], &events[1]["exit_code"]), (&json!("done"), &json!(7)));
}

#[test]
fn a_command_that_ends_while_its_keeper_has_no_descriptors_keeps_its_code() {
    let s = Scratch::new();
    let keeper = bash_terminal(&s).info().unwrap().process.keeper_pid.into();
    let cmd = format!("{}; (exit 7)", gate("go"));
    s.call("terminal_run", json!({"terminal": "t", "cmd": cmd, "timeout": 0}));
    starve(&s, keeper, true);
    s.write("go", "");
    until("its end is told", || !s.events().is_empty());
    signal(keeper, SIGKILL);
    let waited = s.call("terminal_wait", json!({"terminal": "t", "command": "c1"}));
    assert_eq!(fields(&waited, "state exit_code"), json!(["finished", 7]));
}

#[test]
fn an_env_file_that_could_not_be_opened_is_read_later() {
    let s = Scratch::new();
    let cmd = format!("{}; echo starved; {}; cat copy", gate("go"), gate("again"));
    let job = s.call("process_start", json!({"cmd": cmd, "watch": "starved"}));
    let secret = format!("made-up-{}", fastrand::u128(..));
    starve(&s, number(&job["keeper_pid"]), true);
    s.write(".env", format!("API_TOKEN={secret}"));
    s.write("copy", &secret);
    s.write("go", "");
    until("the keeper has looked", || !s.events().is_empty());
    starve(&s, number(&job["keeper_pid"]), false);
    s.write("again", "");
    assert_eq!(s.exited(text(&job["id"]))["output"], "starved\n[redacted]");
}

#[test]
fn a_job_whose_keeper_is_killed_before_its_record_shows_is_lost_and_can_be_killed() {
    let s = Scratch::new();
    let job = s.call("process_start", json!({"cmd": "sleep 300"}));
    let id = text(&job["id"]);
    s.kill_keeper(id);
    // As it is just before the keeper's last step of a start, when the keeper stands for the job.
    let read = |name| std::fs::read(s.folder_of(id).join(name)).unwrap();
    let [record, mut status] = ["record.json", "status.json"]
        .map(|name| serde_json::from_slice::<Value>(&read(name)).unwrap());
    status["leader"] = record["keeper"].clone();
    std::fs::write(s.folder_of(id).join("status.json"), status.to_string()).unwrap();
    assert_eq!(s.okami(&["clean"]).code, 0);
    assert_eq!(fields(&s.poll(id), "state survivors"), json!(["lost", 1]));
    s.call("process_kill", json!({"id": id}));
    assert!(!is_alive(number(&job["pid"])));
}

#[test]
fn a_call_returns_though_its_keeper_is_stopped_meanwhile() {
    let s = Scratch::new();
    let terminal = bash_terminal(&s);
    let keeper = terminal.info().unwrap().process.keeper_pid.into();
    s.call("terminal_run", json!({"terminal": "t", "cmd": gate("go"), "timeout": 0}));
    let error = std::thread::scope(|scope| {
        let waiting = scope.spawn(|| terminal.run(Run::new("true").wait_for_prompt(DEADLINE * 10)));
        until("it is queued", || queued(&s) == 1);
        signal(keeper, SIGSTOP);
        waiting.join().unwrap().unwrap_err()
    });
    signal(keeper, SIGCONT);
    assert!(error.code() == ErrorCode::Io && error.message().contains("stopped"), "{error}");
    s.write("go", "");
}
