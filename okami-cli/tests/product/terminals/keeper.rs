//! A keeper's loop, beside a disk that stalls and clients that misbehave.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

use super::*;

fn record(d: &Desk) -> PathBuf {
    d.s.folder_of(text(&d.info()["id"]))
}

/// Sends `bytes` to the keeper of the record in `folder`, and returns all that it says.
fn say(folder: &Path, bytes: &[u8]) -> String {
    let folder = File::open(folder).unwrap();
    let mut socket =
        UnixStream::connect(format!("/proc/self/fd/{}/keeper.sock", folder.as_raw_fd())).unwrap();
    socket.write_all(bytes).unwrap();
    let mut said = String::new();
    socket.read_to_string(&mut said).unwrap();
    said
}

#[test]
fn a_client_of_another_release_is_turned_away_and_the_doctor_points_to_the_log() {
    let d = Desk::open("bash");
    let (record, log) = (record(&d), record(&d).join("keeper.log"));
    assert_eq!(d.result("echo before")[1], "before");
    assert!(!log.exists());

    assert!(say(&record, b"{\"protocol\":1,\"body\":\"share\"}\n").starts_with("okami protocol "));
    assert_eq!(d.result("echo after")[1], "after");
    assert!(std::fs::read_to_string(&log).unwrap().contains("different releases"));
    assert!(d.s.okami(&["doctor"]).out.contains("keeper.log"));
}

#[test]
fn the_persons_keys_are_echoed_and_run_while_the_disk_stalls() {
    let d = Desk::open("bash");
    let (person, record, keeper) = (d.person(), record(&d), number(&d.info()["keeper_pid"]));
    // The keeper blocks on opening this, as it would on a disk that hangs.
    let log = record.join("keeper.log");
    nix::unistd::mkfifo(&log, nix::sys::stat::Mode::S_IRWXU).unwrap();
    say(&record, b"something to log\n");

    person.types("seq 3000 | sed s/^/line-/\r");
    person.sees("line-3000");
    Person::running(&d.s, "exec $OKAMI attach t").sees("line-3000");
    assert_eq!(d.s.bash("cat .okami/processes/*/log/*.txt | grep -c line-1").out.trim(), "0");

    let mut logged = String::new();
    BufReader::new(File::open(&log).unwrap()).read_line(&mut logged).unwrap();
    assert!(logged.contains("hung up on a client") && is_alive(keeper));
    let page = d.call(
        "read",
        json!({"view": "buffer", "grep": "^line-", "limit": 9999, "max_chars": 99999}),
    );
    assert_eq!(text(&page["text"]).lines().count(), 3000);
}

#[test]
fn a_workspace_keeps_one_connection_for_its_calls() {
    let d = Desk::open("bash");
    let keeper = number(&d.info()["keeper_pid"]);
    let before = clients_of(keeper);
    (0..20).for_each(|_| assert_eq!(d.result("echo again")[1], "again"));
    assert_eq!((before, clients_of(keeper)), (1, 1));
}
