//! The examples, each as its own keeper.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use okami_core::{KilledBy, State, Wait, Workspace};
use serde_json::{Value, json};

fn host(program: &str, folder: &tempfile::TempDir) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_remove("OKAMI_KEEPER");
    command
}

#[test]
fn the_dev_server_serves_and_is_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let done = host(env!("CARGO_BIN_EXE_dev_server"), &folder).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&done.stdout),
        "HTTP/1.0 200 OK\nexited 143 (TERM)\n",
        "{done:?}"
    );
}

#[test]
fn a_killed_host_takes_its_ephemeral_tree_along_and_leaves_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = host(env!("CARGO_BIN_EXE_tool_loop"), &folder);
    let mut host = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut results = BufReader::new(host.stdout.take().unwrap()).lines();
    let mut call = |tool: &str, arguments: Value| -> Value {
        writeln!(host.stdin.as_ref().unwrap(), "{}", json!({"tool": tool, "arguments": arguments}))
            .unwrap();
        serde_json::from_str(&results.next().unwrap().unwrap()).unwrap()
    };
    let stubborn = "trap '' TERM; setsid sleep 300 & echo up; sleep 300";
    call("process_start", json!({"cmd": stubborn, "name": "brief", "ephemeral": true}));
    let lasting = call("process_start", json!({"cmd": "sleep 300", "name": "lasting"}));
    assert_eq!(call("process_wait", json!({"id": "brief", "pattern": "up"}))["reason"], "matched");
    let keeper = std::fs::read_link(format!("/proc/{}/exe", lasting["keeper_pid"])).unwrap();
    host.kill().unwrap();
    host.wait().unwrap();

    let workspace = Workspace::open(&folder).unwrap();
    let (brief, lasting) =
        (workspace.process("brief").unwrap(), workspace.process("lasting").unwrap());
    let ended = brief.wait(Wait::new()).unwrap().polled.process;
    let outlived = lasting.info().unwrap().state;
    // Following ends only once the survivors have gone too.
    let steps = brief.follow(9).unwrap().count();
    lasting.kill(Duration::ZERO).unwrap();
    assert_eq!(
        (ended.killed_by, ended.state.exit_code(), steps),
        (Some(KilledBy::HostGone), Some(137), 1)
    );
    assert_eq!(outlived, State::Running);
    assert!(keeper.ends_with("tool_loop"));
}

#[test]
fn the_reviewer_reads_the_maintainers_check_and_cannot_change_the_data() {
    let folder = tempfile::tempdir().unwrap();
    let done = host(env!("CARGO_BIN_EXE_review"), &folder).env_remove("ENV").output().unwrap();
    let db = Workspace::open(&folder).unwrap().terminal("db").unwrap();
    let orders = db.run("sqlite3 shop.db 'select count(*) from orders'");
    db.close().unwrap();
    let printed = String::from_utf8_lossy(&done.stdout);
    let parts = [
        "check found: negative: order 2\n",
        "[maintainer] sqlite3 shop.db < \"$CHECK_SQL\"\nnegative: order 2\n",
        "is refused: \"reviewer\" has the guardrail terminal_read_only",
    ];
    assert!(parts.iter().all(|part| printed.contains(part)), "{done:?}");
    assert_eq!(orders.unwrap().command.output, "3");
}
