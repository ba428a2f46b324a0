//! What a long history, or many jobs at once, costs.

use std::process::Stdio;

use nix::sys::signal::Signal;
use okami_core::{OpenTerminal, Start};
use serde_json::{Value, json};

use crate::support::*;

/// Adds `count` finished records, each with an exit event, by copying that of a real job.
fn add_history(s: &Scratch, count: usize) {
    let job = s.exited(&s.start(json!({"cmd": "echo done", "notify": true})));
    until("its keeper has gone", || !is_alive(number(&job["keeper_pid"])));
    let (id, log) = (text(&job["id"]), "log/0000000000000000.txt");
    for _ in 1..count {
        let copy = format!("{:08x}", fastrand::u32(..));
        std::fs::create_dir_all(s.folder_of(&copy).join("log")).unwrap();
        for name in ["lock", "record.json", "status.json", "exit-event.json", log] {
            let saved = std::fs::read_to_string(s.folder_of(id).join(name)).unwrap();
            std::fs::write(s.folder_of(&copy).join(name), saved.replace(id, &copy)).unwrap();
        }
    }
    // It is made again from the records.
    std::fs::remove_file(s.store().join("jobs/index/journal")).unwrap();
}

/// How many calls about files and folders the command makes.
fn file_calls(s: &Scratch, arguments: &str) -> usize {
    let trace = "strace -f -qq -o ../trace -e trace=%file,getdents64";
    let ran = s.bash(&format!("$OKAMI {arguments} >/dev/null && {trace} $OKAMI {arguments}"));
    assert_eq!(ran.code, 0, "{}", ran.err);
    std::fs::read_to_string(s.root().join("../trace")).unwrap().lines().count()
}

#[test]
fn a_listing_a_run_and_a_poll_read_no_more_with_more_records() {
    let s = Scratch::new();
    let home = s.root().to_str().unwrap();
    s.agent.open_terminal(OpenTerminal::new("t").shell("bash").env("HOME", home)).unwrap();
    s.start(json!({"cmd": "sleep 300", "name": "web"}));
    let calls = [
        "ps",
        "terminal run t -- true",
        r#"call process_poll '{"id": "web"}'"#,
        "call process_list",
        r#"call events_wait '{"limit": 10}'"#,
    ];
    let [few, many] = [50, 450].map(|more| {
        add_history(&s, more);
        calls.map(|call| file_calls(&s, call))
    });
    // A call that is quick may look for dead keepers once more.
    assert!(few.iter().zip(many).all(|(few, many)| many < few + 50), "{few:?} {many:?}");
    assert_eq!(s.call("process_list", json!({}))["omitted"], 482);
    assert_eq!(s.events().len(), 500);
}

#[test]
fn a_finished_record_gives_back_its_reserve_and_clean_says_what_it_frees() {
    let s = Scratch::new();
    for interactive in [false, true] {
        let start = json!({"cmd": "echo up; sleep 300", "interactive": interactive, "notify": true, "watch": "up"});
        for is_lost in [false, true] {
            let id = s.start(start.clone());
            let keeper = number(&s.wait(&id, "matched", json!({"pattern": "up"}))["keeper_pid"]);
            if is_lost {
                s.kill_keeper(&id);
            }
            s.call("process_kill", json!({"id": id}));
            until("its keeper has gone", || !is_alive(keeper));
        }
    }
    let said = number(
        &s.okami(&["process", "clean", "--ttl-hours", "0", "--dry-run", "--json"]).json()["bytes"],
    );
    let used = s.bash("du -scB1 .okami/processes/* | tail -n 1 | cut -f 1").out;
    assert_eq!(said.to_string(), used.trim());
    assert!(said <= 4 * 40_960, "{said}");
}

#[test]
fn two_hundred_named_starts_at_once_all_succeed() {
    let s = Scratch::new();
    add_history(&s, 1000);
    std::thread::scope(|scope| {
        for number in 0..200 {
            let agent = &s.agent;
            scope.spawn(move || {
                agent.start(Start::new("true").name(format!("job-{number}"))).unwrap()
            });
        }
    });
    assert!((0..200).all(|number| s.exited(&format!("job-{number}"))["exit_code"] == 0));
}

#[test]
fn a_start_that_hangs_holds_up_no_other() {
    let s = Scratch::new();
    s.call("run_shell", json!({"cmd": "true"}));
    // It stops the keeper at the call that would show its record.
    let stop = "-e trace=/^rename -e inject=/^rename:signal=STOP:when=1";
    let script =
        format!("exec strace -f -qq -o ../trace {stop} $OKAMI process start --name slow true");
    let mut slow =
        Owned(s.command("bash").args(["-c", &script]).stdout(Stdio::null()).spawn().unwrap());
    let mut keeper = None;
    until("its keeper has stopped", || {
        let trace = std::fs::read_to_string(s.root().join("../trace")).unwrap_or_default();
        let stopped = trace.lines().find(|line| line.contains("stopped by SIGSTOP"));
        keeper = stopped.and_then(|line| line.split(' ').next()?.parse().ok());
        keeper.is_some()
    });
    let other = s.agent.call("process_start", json!({"cmd": "exit 3", "name": "quick"}));
    let listed = s.okami(&["ps"]);
    signal(keeper.unwrap(), Signal::SIGCONT);
    assert!(other.is_ok() && listed.out.contains("quick"), "{other:?} {}", listed.err);
    assert!(slow.0.wait().unwrap().success());
    assert_eq!(
        (&s.exited("slow")["exit_code"], &s.exited("quick")["exit_code"]),
        (&json!(0), &json!(3))
    );
}

#[test]
fn a_wait_for_the_events_of_many_jobs_needs_few_descriptors_and_never_wakes() {
    let s = Scratch::new();
    let ids =
        Vec::from_iter((0..200).map(|_| s.start(json!({"cmd": "exec sleep 300", "notify": true}))));
    let wait = r#"ulimit -n 32; exec $OKAMI call events_wait '{"timeout": 600}'"#;
    let mut waiter =
        Owned(s.command("bash").args(["-c", wait]).stdout(Stdio::piped()).spawn().unwrap());
    let (pid, mut last, mut same) = (waiter.0.id(), None, 0);
    until("it has slept for a while", || {
        let now = status_field(format!("/proc/{pid}"), "voluntary_ctxt_switches");
        same =
            if is_watching(pid) && std::mem::replace(&mut last, now) == now { same + 1 } else { 0 };
        same > 100
    });
    s.kill_keeper(&ids[150]);
    let page: Value = serde_json::from_reader(waiter.0.stdout.take().unwrap()).unwrap();
    assert_eq!(fields(&page["events"][0], "id state"), json!([ids[150], "lost"]));
}

#[test]
fn a_terminal_that_is_restarted_often_drops_no_line() {
    let s = Scratch::new();
    let open = OpenTerminal::new("t").shell("dash").env("HOME", s.root().to_str().unwrap());
    let terminal = s.human.open_terminal(open).unwrap();
    for round in 0..80 {
        terminal.run(&*format!("echo round-$((0 + {round}))")).unwrap();
        terminal.restart().unwrap();
    }
    let page = s.call("process_log", json!({"id": "t", "grep": "^round-"}));
    assert_eq!(page["dropped_lines"], 0);
    assert!(
        text(&page["text"]).lines().eq((0..80).map(|round| format!("round-{round}"))),
        "{page}"
    );
}

#[test]
fn an_index_that_is_damaged_or_gone_is_made_anew() {
    let s = Scratch::new();
    let old = s.start(json!({"cmd": "exit 3", "name": "web", "notify": true}));
    s.exited(&old);
    let new = s.start(json!({"cmd": "sleep 300", "name": "web", "notify": true}));
    let index = s.store().join("jobs/index");
    let spoil = |name| std::fs::write(index.join(name), "spoilt").unwrap();
    let damages: [&dyn Fn(); 3] =
        [&|| spoil("catalog"), &|| spoil("journal"), &|| std::fs::remove_dir_all(&index).unwrap()];
    for damage in damages {
        damage();
        assert_eq!(s.poll("web")["id"], new);
        let twin = s.refusal("process_start", json!({"cmd": "true", "name": "web"}));
        assert!(twin.message().contains(&new), "{twin}");
        assert_eq!(s.call("process_list", json!({}))["processes"].as_array().unwrap().len(), 2);
        assert_eq!(Vec::from_iter(s.events().iter().map(|event| text(&event["id"]))), [&old]);
    }
    s.call("process_kill", json!({"id": "web"}));
    assert_eq!(s.events()[1]["id"], new);
}
