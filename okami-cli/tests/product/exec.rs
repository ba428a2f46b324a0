//! Exact execution, and input for a job on pipes.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use nix::sys::signal::Signal;
use okami_core::{
    Cancel, ErrorCode, Exec, Executed, KilledBy, OutputStream, Session, Start, State, Streamed,
};
use serde_json::json;

use crate::support::*;

/// Leaves a daemon that ignores TERM, and writes its pid and the shell's.
const TREE: &str = "(setsid sh -c 'trap \"\" TERM; echo $$ >d; mv d daemon; exec sleep 300' &)
    until [ -e daemon ]; do sleep 0.01; done; echo $$ >s; mv s shell; printf part; sleep 300; :";

impl Scratch {
    #[track_caller]
    fn exec(&self, exec: Exec) -> Executed {
        self.agent.exec(exec).unwrap()
    }

    /// Those of [`TREE`], once it has written them.
    fn tree(&self) -> [u64; 2] {
        until("the tree is up", || self.root().join("shell").exists());
        let read = |name| std::fs::read_to_string(self.root().join(name)).unwrap();
        ["daemon", "shell"].map(|name| read(name).trim().parse().unwrap())
    }
}

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(7).fill(&mut bytes);
    bytes
}

#[test]
fn stdout_and_stderr_come_back_apart_and_byte_for_byte() {
    let (s, bytes) = (Scratch::new(), b"a\r\n\x1b[31m\0\xff\xc3 \n\n  ");
    let ran = s.exec(Exec::new("cat; printf 'no\\rline' >&2; exit 3").stdin(&bytes[..]));
    assert_eq!((&ran.stdout[..], &ran.stderr[..]), (&bytes[..], &b"no\rline"[..]));
    assert_eq!((ran.exit_code(), ran.timed_out, ran.truncated), (Some(3), false, false));
    assert_eq!(s.exec(Exec::new("cat")).stdout, b"");
    assert_eq!(s.exec(Exec::new("kill -TERM $$")).exit_code(), Some(143));
}

#[test]
fn both_streams_and_the_input_flow_at_once() {
    let (s, bytes) = (Scratch::new(), noise(20 << 20));
    let ran = s.exec(Exec::args(["tee", "/dev/stderr"]).stdin(bytes.clone()));
    assert!(ran.stdout == bytes && ran.stderr == bytes && ran.exit_code() == Some(0));
    assert_eq!(s.exec(Exec::new("head -c 1").stdin(bytes.clone())).stdout, bytes[..1]);
}

#[test]
fn it_has_a_record_whose_log_says_what_it_left_out_of_a_flood() {
    let s = Scratch::new();
    let ran = s.exec(Exec::new("echo out; printf err >&2").name("quick"));
    assert_eq!(
        fields(&s.poll("quick"), "state owner output"),
        json!(["exited", "agent", "out\nerr"])
    );
    assert_eq!(s.poll("quick")["id"], *ran.process.id);

    let flood = s.exec(Exec::new("seq 4000000"));
    let log = s.log(&flood.process.id);
    assert!(log.starts_with("1\n2\n") && log.ends_with("\n3999999\n4000000"));
    let note = regex::Regex::new(r"\n\[okami: (\d+) bytes went only to the caller\]\n").unwrap();
    let left_out: usize = note.captures_iter(&log).map(|it| it[1].parse::<usize>().unwrap()).sum();
    assert_eq!(note.replace_all(&log, "").len() + 1 + left_out, flood.stdout.len());
}

#[test]
fn a_list_meets_no_shell_and_may_be_as_long_as_the_kernel_takes() {
    let s = Scratch::new();
    let ran = s.exec(Exec::args(["printf", "%s|", "$HOME", "a b", "", "*", "'"]));
    assert_eq!(ran.stdout, b"$HOME|a b||*|'|");
    assert_eq!(s.exec(Exec::args(["printenv", "odd-name"]).env("odd-name", "x")).stdout, b"x\n");

    let with = |count| {
        let words = std::iter::repeat_n("'é".repeat(20_000), count);
        Exec::args(["printf".to_owned(), "%s".to_owned()].into_iter().chain(words))
    };
    assert_eq!(s.exec(with(30)).stdout.len(), 1_800_000);
    for too_many in [120, 200] {
        assert_eq!(s.agent.exec(with(too_many)).unwrap_err().code(), ErrorCode::LimitExceeded);
    }
    for bad in [&[][..], &["a\0"]] {
        let error = s.agent.exec(Exec::args(bad.iter().copied())).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidArgument);
    }
}

#[test]
fn a_program_that_cannot_run_has_the_exit_code_that_a_shell_gives() {
    let s = Scratch::new();
    s.write("plain", "");
    let missing = s.exec(Exec::args(["no-such-program", "x"]));
    assert!(
        missing.exit_code() == Some(127)
            && missing.stderr.starts_with(b"okami: cannot run no-such")
    );
    assert_eq!(s.exec(Exec::args(["./plain"])).exit_code(), Some(126));
    for (cwd, errno) in [("none", nix::libc::ENOENT), ("plain", nix::libc::ENOTDIR)] {
        let error = s.agent.exec(Exec::new("true").cwd(cwd)).unwrap_err();
        assert_eq!((error.code(), error.errno()), (ErrorCode::InvalidArgument, Some(errno)));
    }
}

#[test]
fn past_its_size_a_stream_keeps_both_ends_and_says_so() {
    let (s, bytes) = (Scratch::new(), noise(3 << 20));
    let ran = s.exec(Exec::new("cat; echo whole >&2").stdin(bytes.clone()).max_bytes(101));
    assert_eq!(ran.stdout, [&bytes[..50], &bytes[bytes.len() - 51..]].concat());
    assert_eq!((ran.truncated, ran.stdout_omitted, ran.stderr_omitted), (true, (3 << 20) - 101, 0));
    assert_eq!(ran.stderr, b"whole\n");
}

#[test]
fn a_timeout_keeps_the_output_and_returns_once_the_whole_tree_has_gone() {
    // On a busy machine the time can run out before the tree is up.
    for seconds in [1, 5, 30] {
        let s = Scratch::new();
        let ran = s.exec(Exec::new(TREE).timeout(Duration::from_secs(seconds)));
        assert!(ran.timed_out && ran.process.survivors == 0);
        if ran.stdout == b"part" {
            return assert_eq!(s.tree().map(is_alive), [false; 2]);
        }
    }
    panic!("the output was lost");
}

#[test]
fn a_cancel_kills_the_whole_tree() {
    let (s, cancel) = (Scratch::new(), Cancel::default());
    std::thread::scope(|scope| {
        let running = scope.spawn(|| cancel.run(|| s.agent.exec(Exec::new(TREE).name("job"))));
        let tree = s.tree();
        cancel.fire();
        assert_eq!(running.join().unwrap().unwrap_err().code(), ErrorCode::Interrupted);
        until("all have gone", || tree.map(is_alive) == [false; 2]);
    });
    assert_eq!(s.exited("job")["killed_by"], "request");
}

#[test]
fn a_background_child_neither_holds_it_up_nor_meets_its_timeout() {
    let s = Scratch::new();
    let cmd = format!("({}; echo late; sleep 300) & printf done", gate("go"));
    let started = std::time::Instant::now();
    let ran = s.exec(Exec::new(cmd).timeout(Duration::from_secs(4)));
    assert_eq!((&ran.stdout[..], ran.exit_code(), ran.timed_out), (&b"done"[..], Some(0), false));
    // What is tested is that nothing happens at that time.
    std::thread::sleep(Duration::from_millis(4500).saturating_sub(started.elapsed()));
    s.write("go", "");
    until("the log has the late line", || s.log(&ran.process.id) == "donelate");
    assert!(number(&s.poll(&ran.process.id)["survivors"]) > 0);
}

#[test]
fn a_stream_gives_an_unfinished_line_while_the_command_runs() {
    let s = Scratch::new();
    let cmd = format!("printf 'Name? '; {}; echo done >&2; exit 2", gate("go"));
    let mut stream = s.agent.exec_stream(Exec::new(cmd)).unwrap().map(Result::unwrap);
    let mut chunk = || match stream.next() {
        Some(Streamed::Chunk(chunk)) => (chunk.stream, String::from_utf8(chunk.data).unwrap()),
        other => panic!("{other:?}"),
    };
    assert_eq!(chunk(), (OutputStream::Stdout, "Name? ".into()));
    s.write("go", "");
    assert_eq!(chunk(), (OutputStream::Stderr, "done\n".into()));
    assert!(matches!(stream.next(), Some(Streamed::Ended(end)) if end.exit_code() == Some(2)));
    assert!(stream.next().is_none());
}

#[test]
fn a_stream_that_is_not_read_holds_up_only_its_command_and_loses_nothing() {
    let s = Scratch::new();
    let stream = s.agent.exec_stream(Exec::args(["seq", "100000000"])).unwrap();
    let (id, process) = (stream.id().clone(), s.agent.process(stream.id()).unwrap());
    s.matched(&id, "^50000$");
    process.kill(Duration::ZERO).unwrap();
    let mut all = Vec::new();
    for item in stream {
        match item.unwrap() {
            Streamed::Chunk(chunk) => all.extend(chunk.data),
            Streamed::Ended(end) => assert_eq!(end.process.killed_by, Some(KilledBy::Request)),
        }
    }
    assert!(all.len() < 4 << 20, "{} bytes were held for the caller", all.len());
    assert_eq!(String::from_utf8(all).unwrap().trim_end(), s.log(&id));
}

#[test]
fn dropping_a_stream_kills_the_whole_tree() {
    let s = Scratch::new();
    let stream = s.agent.exec_stream(Exec::new(TREE)).unwrap();
    let tree = s.tree();
    drop(stream);
    until("all have gone", || tree.map(is_alive) == [false; 2]);
}

#[test]
fn it_outlives_a_killed_host_and_the_log_then_gets_everything() {
    let s = Scratch::new();
    let cmd = format!("echo up; {}; seq 1000000; exit 7", gate("go"));
    let mut command = s.command(OKAMI);
    command.args(["exec", "--name", "job", "--", &cmd]).stdout(Stdio::piped());
    let mut host = Owned(command.spawn().unwrap());
    assert_eq!(
        BufReader::new(host.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap(),
        "up"
    );
    drop(host);
    s.write("go", "");
    assert_eq!(s.exited("job")["exit_code"], 7);
    assert_eq!(s.log("job").lines().count(), 1_000_001);
}

#[test]
fn with_its_keeper_killed_it_is_lost_and_has_no_exit_code() {
    let s = Scratch::new();
    let mut stream = s.agent.exec_stream(Exec::new("echo up; sleep 300")).unwrap();
    stream.next().unwrap().unwrap();
    s.kill_keeper(stream.id());
    let Some(Ok(Streamed::Ended(end))) = stream.next() else { panic!() };
    assert_eq!((end.exit_code(), end.process.state), (None, State::Lost));
}

#[test]
fn the_command_passes_on_the_streams_and_the_code_and_ctrl_c_kills() {
    let s = Scratch::new();
    let ran = s.bash(r#"printf 'a\r\n' | "$OKAMI" exec --stdin - -- 'cat; printf e >&2; exit 9'"#);
    assert_eq!((ran.code, &*ran.out, &*ran.err), (9, "a\r\n", "e"));
    assert_eq!(s.okami(&["exec", "--json", "--", "printf", "hi"]).json()["stdout"], "aGk=");
    assert_eq!(s.okami(&["exec", "-t", "0", "--", "sleep", "300"]).code, 124);
    assert_eq!(s.okami(&["exec", "--", "cat", ".env"]).code, 125);
    assert_eq!(s.bash(r#""$OKAMI" exec --name yes -- yes | head -1"#).out, "y\n");
    assert_eq!(s.poll("yes")["state"], "exited");

    let mut command = s.command(OKAMI);
    let mut host = Owned(command.args(["exec", "--", TREE]).stdout(Stdio::null()).spawn().unwrap());
    let tree = s.tree();
    signal(host.0.id().into(), Signal::SIGINT);
    assert_eq!((host.0.wait().unwrap().code(), tree.map(is_alive)), (Some(130), [false; 2]));
}

#[test]
fn a_job_on_pipes_reads_its_input_after_its_host_has_gone() {
    let s = Scratch::new();
    s.write("input", noise(1 << 20));
    let cmd = format!("{}; cmp - input && echo same", gate("go"));
    assert_eq!(s.okami(&["process", "start", "--name=job", "--stdin=input", "--", &cmd]).code, 0);
    s.write("go", "");
    assert_eq!(s.exited("job")["output"], "same");

    assert_eq!(s.call("run_shell", json!({"cmd": "sort", "stdin": "b\na"}))["output"], "a\nb");
    let both = Start::new("cat").stdin("x").interactive(true);
    assert_eq!(s.agent.start(both).unwrap_err().code(), ErrorCode::InvalidArgument);
}

#[test]
fn a_session_takes_a_list_of_arguments() {
    let session = Session::args(["printf", "%s|", "$HOME", "a b"]).spawn().unwrap();
    assert_eq!(
        (session.wait(DEADLINE).exit_code(), session.tail(1)),
        (Some(0), "$HOME|a b|".into())
    );
}

#[test]
fn a_command_whose_reader_has_gone_is_no_success_and_a_missing_x_bit_no_confinement() {
    let s = Scratch::new();
    assert_eq!(s.bash("set -o pipefail; $OKAMI exec -- yes | head -1").code, 141);
    let ran = s.agent.exec(Exec::new("echo true >script; ./script")).unwrap();
    assert_eq!((ran.exit_code(), ran.hint), (Some(126), None));
}
