//! A connection that drops loses nothing, and has nothing done twice.

use nix::sys::signal::Signal;
use okami_core::{Attach, EventCursor, Followed, Input, OpenTerminal, Run, Streamed, ToolSet};

use super::*;

/// Works in each way for as many rounds as `goes_on` says, and checks all that came of it.
pub(super) fn work_through_cuts(person: &Workspace, mut goes_on: impl FnMut(usize) -> bool) {
    let agent = person.agent("agent").unwrap();
    let events = agent.subscribe(EventCursor::OLDEST).unwrap();
    let typed = agent.start(Start::new("stty -echo; echo up; cat").interactive(true)).unwrap();
    let keyed = person.start(Start::new("cat >keys").interactive(true)).unwrap();
    let viewer = keyed.attach(Attach::new(80, 24)).unwrap();
    typed.wait(patient().pattern("up").ends_on_input(false)).unwrap();
    let follow = typed.follow(10).unwrap();
    let follower = std::thread::spawn(move || {
        let lines = follow.filter_map(|step| match step.unwrap() {
            Followed::Lines { text, .. } => Some(text),
            _ => None,
        });
        lines.collect::<String>()
    });
    let terminal = agent.open_terminal(OpenTerminal::new("t").shell("bash").rc(false)).unwrap();
    let (toolbox, mut random) = (agent.toolbox(ToolSet::Shell), fastrand::Rng::with_seed(1));

    let mut jobs = Vec::new();
    while goes_on(jobs.len()) {
        let round = jobs.len();
        let job = agent.start(Start::new(format!("echo {round} >>starts")).notify(true)).unwrap();
        assert_eq!(job.wait(patient()).unwrap().polled.process.state.exit_code(), Some(0));
        jobs.push(job.id().clone());
        typed.write(Input::line(round.to_string())).unwrap();
        viewer.send_keys(format!("{round}\r").as_bytes()).unwrap();
        let run = Run::new(format!("echo {round} | tee -a commands")).wait_for_prompt(DEADLINE);
        assert_eq!(terminal.run(run.wait(patient())).unwrap().command.output, round.to_string());
        let told =
            toolbox.call("run_shell", json!({"cmd": format!("echo {round} | tee -a tools")}));
        assert!(told.as_ref().unwrap().ends_with(&format!("\n\n{round}")), "{told:?}");

        let data = Vec::from_iter(
            (0..random.choice([10, 2_000, 150_000]).unwrap()).map(|_| random.u8(128..)),
        );
        agent.write_file("data", &data).unwrap();
        assert!(agent.read_file("data").unwrap() == data);
        let exec = Exec::new(format!("echo {round} >>execs; cat")).stdin(&data[..]);
        assert!(agent.exec(exec).unwrap().stdout == data);
        let chunks = agent.exec_stream(Exec::new("cat data")).unwrap().flat_map(|item| match item
            .unwrap()
        {
            Streamed::Chunk(chunk) => chunk.data,
            Streamed::Ended(_) => b"end".to_vec(),
        });
        assert!(chunks.eq(data.into_iter().chain(*b"end")));
    }

    typed.write(Input::eof()).unwrap();
    viewer.send_keys(b"\x04").unwrap();
    keyed.wait(patient().ends_on_input(false)).unwrap();
    let each_once = String::from_iter((0..jobs.len()).map(|round| format!("{round}\n")));
    assert_eq!(follower.join().unwrap(), format!("up\n{each_once}"));
    for file in ["starts", "keys", "commands", "tools", "execs"] {
        assert_eq!(
            String::from_utf8(person.read_file(file).unwrap()).unwrap(),
            each_once,
            "{file}"
        );
    }
    for id in jobs {
        let event = events.receiver().recv_timeout(DEADLINE).unwrap().unwrap();
        assert_eq!(json!(event)["id"], json!(id));
    }
    terminal.close().unwrap();
}

#[test]
fn all_is_done_once_though_ssh_is_cut_at_random_bytes() {
    let far = OverSsh::new(&needs!("OKAMI_TEST_SSH"));
    let (person, cuts) = (far.open(), rounds(40));
    far.network.set(Weather::Stormy);
    work_through_cuts(&person, |round| round < 3 || far.network.connections() <= cuts);
    assert_eq!(far.sessions().len(), 1);
}

pub(super) fn rounds(usual: usize) -> usize {
    std::env::var("OKAMI_TEST_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

/// `okami exec`, which has begun and ends once the test makes the file `go`.
fn waiting_exec(far: &OverSsh, reconnect: &str) -> std::thread::JoinHandle<Ran> {
    let cmd = format!("echo once >>began; echo before; {}; echo after; exit 7", gate("go"));
    let mut exec = far.s.command(OKAMI);
    exec.env("OKAMI_RECONNECT", reconnect).args(["-w", &far.address, "exec", "--", &cmd]);
    let ran = std::thread::spawn(move || run(&mut exec));
    until("it has begun", || far.s.root().join("began").exists());
    ran
}

#[test]
fn a_connection_that_goes_silent_is_replaced() {
    let far = OverSsh::new(&needs!("OKAMI_TEST_SSH"));
    let exec = waiting_exec(&far, "12");
    far.network.silence();
    far.s.write("go", "");
    let ran = exec.join().unwrap();
    assert_eq!((ran.code, &*ran.out, &*ran.err), (7, "before\nafter\n", ""));
    assert_eq!(far.s.human.read_file("began").unwrap(), b"once\n");
}

#[test]
fn a_long_outage_is_an_error_that_claims_nothing_and_the_job_goes_on() {
    let far = OverSsh::new(&needs!("OKAMI_TEST_SSH"));
    let exec = waiting_exec(&far, "1");
    far.network.set(Weather::Down);
    far.network.cut();
    let ran = exec.join().unwrap();
    assert!(ran.code == 125 && ran.err.contains("may or may not have been done"), "{}", ran.err);
    until("the session has given up too", || far.sessions().is_empty());

    far.s.write("go", "");
    let id = far.s.human.list(okami_core::List::new()).unwrap().processes.remove(0).id;
    assert_eq!(fields(&far.s.exited(&id), "exit_code output"), json!([7, "before\nafter"]));
}

#[test]
fn handles_outlive_their_session_and_so_does_a_registered_secret() {
    let far = OverSsh::new(&needs!("OKAMI_TEST_SSH"));
    let (agent, secret) =
        (far.open().agent("agent").unwrap(), format!("plain{}", fastrand::u64(..)));
    agent.register_secret(&secret).unwrap();
    let job = agent.start(Start::new(format!("{}; exit 3", gate("go")))).unwrap();
    let toolbox = agent.toolbox(ToolSet::Shell);
    std::thread::scope(|scope| {
        let waited = scope.spawn(|| job.wait(patient()));
        let exec =
            scope.spawn(|| agent.exec(Exec::new(format!("echo once >>began; {}", gate("go")))));
        until("it has begun", || far.s.root().join("began").exists());
        signal(far.sessions()[0], Signal::SIGKILL);

        // A wait is simply made again. What changes things is not.
        let doubt = exec.join().unwrap().unwrap_err();
        assert!(
            doubt.code() == ErrorCode::Disconnected && doubt.message().contains("may or may not"),
            "{doubt}"
        );
        far.s.write("go", "");
        assert_eq!(waited.join().unwrap().unwrap().polled.process.state.exit_code(), Some(3));
    });
    far.s.write("note", &secret);
    assert_eq!(
        toolbox.call("run_shell", json!({"cmd": "cat began note"})).unwrap().rsplit("\n\n").next(),
        Some("once\n[redacted]")
    );
}

#[test]
fn in_a_silence_a_second_ctrl_c_leaves_and_the_session_ends_by_itself() {
    let far = OverSsh::new(&needs!("OKAMI_TEST_SSH"));
    let address = okami_core::shell_line([&*far.address]).unwrap();
    let window = far.s.terminal(&format!(
        "OKAMI_RECONNECT=0.5 exec $OKAMI -w {address} exec -- 'echo up; sleep 600'"
    ));
    until("it has begun", || window.tail(5).contains("up"));
    far.network.set(Weather::Down);
    far.network.silence();
    until("it has left", || {
        let _ = window.signal(okami_core::Signal::Int);
        window.state().has_ended()
    });
    assert!(window.tail(9).replace('\n', "").contains("may still run"), "{}", window.tail(9));
    until("the session has given up", || far.sessions().is_empty());
}
