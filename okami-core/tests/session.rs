//! A session inside the host, against real programs.

use std::time::Duration;

use okami_core::{ErrorCode, Input, Session, Signal, State};

const DEADLINE: Duration = Duration::from_secs(60);

fn line(session: &Session, pattern: &str) -> String {
    session
        .wait_for(pattern, DEADLINE)
        .unwrap()
        .unwrap_or_else(|| panic!("no {pattern} in {:?}", session.tail(20)))
}

fn is_alive(pid: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn it_runs_on_pipes_and_writes_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let builder = Session::builder("cat; echo $A >&2; test -t 1 || exit 3").env("A", "b");
    let session = builder.cwd(folder.path()).pipes().spawn().unwrap();
    assert_eq!(session.wait(DEADLINE).exit_code(), Some(3));
    assert_eq!(session.tail(5), "b");
    assert_eq!(session.write(Input::line("x")).unwrap_err().code(), ErrorCode::NotInteractive);
    assert!(session.with_screen(|_| ()).is_none());
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn its_child_is_the_hosts_own_and_sees_a_resize() {
    let session =
        Session::builder("echo $PPID; stty size; read; stty size").size(80, 24).spawn().unwrap();
    assert_eq!(line(&session, r"^\d+$"), std::process::id().to_string());
    line(&session, "^24 80$");
    session.resize(50, 10).unwrap();
    session.write(Input::line("")).unwrap();
    assert_eq!(line(&session, r"\d \d"), "10 50");
    assert_eq!(session.with_screen(|screen| (screen.cols(), screen.rows())), Some((50, 10)));
}

#[test]
fn a_search_ends_with_the_child_and_a_wait_with_its_time() {
    let session = Session::builder("read").spawn().unwrap();
    assert_eq!(session.wait(Duration::from_millis(20)), State::Running);
    session.signal(Signal::Kill).unwrap();
    assert_eq!(session.wait_for("never", Duration::MAX).unwrap(), None);
    assert_eq!(session.state().to_string(), "exited 137 (KILL)");
    assert_eq!(session.waiting_for_input(), Some(false));
}

#[test]
fn a_search_can_be_interrupted() {
    let session = Session::builder("read").spawn().unwrap();
    let found = okami_core::interruptible(|| true, || session.wait_for("never", DEADLINE));
    assert_eq!(found.unwrap_err().code(), ErrorCode::Interrupted);
    assert_eq!(session.state(), State::Running);
}

#[test]
fn it_keeps_only_the_newest_lines() {
    for builder in [Session::builder("seq 50000"), Session::builder("seq 50000").pipes()] {
        let session = builder.spawn().unwrap();
        session.wait(DEADLINE);
        assert_eq!(session.tail(2), "49999\n50000");
        assert_eq!(session.tail(usize::MAX).lines().count(), 10_000);
    }
}

#[test]
fn dropping_it_ends_even_the_orphans() {
    let session =
        Session::builder("(setsid sh -c 'echo $$; exec sleep 300' &); sleep 300").spawn().unwrap();
    let (orphan, child) = (line(&session, r"^\d+$"), session.pid().to_string());
    assert!(is_alive(&orphan));
    drop(session);
    assert!(!is_alive(&orphan) && !is_alive(&child));
}

#[test]
fn dropping_it_ends_a_survivor_that_shows_no_marker() {
    let script = "env -i sh -c 'echo $$; exec sleep 300' & until [ -e go ]; do sleep 0.01; done";
    let folder = tempfile::tempdir().unwrap();
    let session = Session::builder(script).cwd(folder.path()).pipes().spawn().unwrap();
    let survivor = line(&session, r"^\d+$");
    std::fs::write(folder.path().join("go"), "").unwrap();
    assert_eq!(session.wait(DEADLINE).exit_code(), Some(0));
    assert!(is_alive(&survivor));
    drop(session);
    assert!(!is_alive(&survivor));
}

#[test]
fn a_sessions_threads_take_none_of_the_hosts_signals() {
    let session = Session::builder("echo up; sleep 300").spawn().unwrap();
    session.wait_for("up", std::time::Duration::from_secs(60)).unwrap();
    let statuses = || {
        let threads = std::fs::read_dir("/proc/self/task").unwrap().flatten();
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("status")).ok())
    };
    let blocks_term = |status: String| {
        let blocked = status.lines().find_map(|line| line.strip_prefix("SigBlk:\t")).unwrap();
        u64::from_str_radix(blocked, 16).unwrap() & (1 << 14) != 0
    };
    // One that is ending shows no mask any more.
    let is_living =
        |status: &String| status.starts_with("Name:\tokami-") && status.contains("State:\tS");
    let found = (0..100_000)
        .map(|_| statuses().filter(is_living).collect::<Vec<_>>())
        .find(|all| all.len() >= 2);
    assert!(found.unwrap().into_iter().all(blocks_term));
}

#[test]
fn a_line_is_matched_however_much_follows_it_at_once() {
    let earlier = Session::builder("echo needle; seq 10000").pipes().spawn().unwrap();
    assert_eq!(earlier.wait(DEADLINE).exit_code(), Some(0));
    assert_eq!(earlier.wait_for("^needle", DEADLINE).unwrap().as_deref(), Some("needle"));

    // More than is kept comes on either side of it.
    let flood = "seq 3000000; echo needle; seq 3000000";
    let later = Session::builder(flood).pipes().spawn().unwrap();
    assert_eq!(later.wait_for("^needle", DEADLINE).unwrap().as_deref(), Some("needle"));
}
