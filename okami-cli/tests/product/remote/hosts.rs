//! Who a remote host is to the far side, and what its end does there.

use std::io::Write;
use std::process::Stdio;

use okami_core::{SandboxMode, SandboxPolicy};

use super::*;

fn is_running(s: &Scratch, name: &str) -> bool {
    !s.human.process(name).unwrap().info().unwrap().state.has_ended()
}

#[test]
fn a_killed_host_ends_its_session_and_its_ephemeral_jobs_and_no_other() {
    let far = OverSsh::new(&needs!("OKAMI_TEST_SSH"));
    let mut mcp = far.s.command(OKAMI);
    // So long that only a goodbye can end the session in time.
    mcp.env("OKAMI_RECONNECT", "3600").args(["-w", &far.address, "mcp", "--full"]);
    let mut host = Owned(mcp.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let mut call = mcp_client(&mut host);
    call("process_start", json!({"cmd": "sleep 600", "name": "tied", "ephemeral": true}));
    far.network.cut();
    call("process_start", json!({"cmd": "sleep 600", "name": "lasting"}));
    drop(call);
    assert!(is_running(&far.s, "tied"));

    drop(host);
    until("the ephemeral job has ended", || !is_running(&far.s, "tied"));
    until("the session has ended", || far.sessions().is_empty());
    assert!(is_running(&far.s, "lasting"));
}

#[test]
fn the_last_handle_takes_the_connection_with_it() {
    let far = OverSsh::new(&needs!("OKAMI_TEST_SSH"));
    let job = far.open().start(Start::new("sleep 600").name("tied").ephemeral(true)).unwrap();
    assert!(!job.info().unwrap().state.has_ended());
    drop(job);
    until("the ephemeral job has ended", || !is_running(&far.s, "tied"));
    let port = format!("\0{}\0", far.network.port);
    until("ssh has ended", || !pids().any(|pid| proc_file(pid, "cmdline").contains(&port)));
    assert!(far.sessions().is_empty());
}

#[test]
fn the_far_sides_policy_and_secrets_hold_and_an_agents_process_stays_that_agent() {
    let far = OverSsh::new(&needs!("OKAMI_TEST_SSH"));
    let secret = format!("Zq7{:x}", fastrand::u128(..));
    far.s.write(".env", format!("DB_PASSWORD={secret}\n"));
    far.s.write("note", &secret);
    let agent = far.open().agent("agent").unwrap();
    assert_eq!(agent.start(Start::new("cat .env")).unwrap_err().rule(), Some("env_file"));
    assert_eq!(stdout(&agent, "cat note"), "[redacted]");
    assert_eq!(agent.trust_settings().unwrap_err().code(), ErrorCode::NotOwner);
    assert_eq!(agent.door().unwrap_err().code(), ErrorCode::NotOwner);
    let pinned = agent.with_policy(SandboxPolicy::new(SandboxMode::ReadOnly)).unwrap();
    assert_eq!(pinned.start(Start::new("true")).unwrap_err().code(), ErrorCode::PolicyDenied);

    let inside = |args: &[&str]| {
        let mut okami = far.s.command(OKAMI);
        run(okami
            .env("OKAMI_AGENT", "inner")
            .env("OKAMI_WORKSPACE", &far.address)
            .arg("--json")
            .args(args))
        .json()
    };
    assert_eq!(inside(&["process", "start", "--", "true"])["owner"], "inner");
    assert_eq!(inside(&["--sandbox", "yolo", "ps"])["error"]["rule"], "inherited");
}

#[test]
fn a_session_takes_nobody_without_its_token_and_no_confined_job_with_it() {
    let s = Scratch::local("w");
    let serve = |resume: serde_json::Value| {
        let version = format!("{} (protocol 1)", env!("CARGO_PKG_VERSION"));
        let linger = json!({"secs": 60, "nanos": 0});
        format!(
            "{}\n",
            json!({"version": version, "folder": ".", "linger": linger, "resume": resume})
        )
    };
    let connect = |hello: &str| {
        let mut command = s.command(OKAMI);
        let mut relay = Owned(
            command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(),
        );
        relay.0.stdin.as_ref().unwrap().write_all(hello.as_bytes()).unwrap();
        let lines =
            std::io::BufRead::lines(std::io::BufReader::new(relay.0.stdout.as_mut().unwrap()));
        let welcome: serde_json::Value =
            serde_json::from_str(&{ lines }.nth(1).unwrap().unwrap()).unwrap();
        (relay, welcome["Ok"]["progress"].clone())
    };
    let (_first, progress) = connect(&serve(json!(null)));

    let confined =
        s.agent.exec(Exec::args([OKAMI, "serve"]).stdin(serve(progress.clone()))).unwrap();
    assert_eq!(json!(confined.process.backend), "confined");
    assert!(!String::from_utf8_lossy(&confined.stdout).contains(text(&progress["token"])));

    let (other, new) = connect(&serve(json!({"token": "0", "received": 0})));
    let (again, same) = connect(&serve(progress.clone()));
    assert!(new != progress && same == progress);
    for mut relay in [other, again] {
        relay.0.stdin.as_ref().unwrap().write_all(b"okami-goodbye").unwrap();
        assert!(relay.0.wait().unwrap().success());
    }
    let by_hand = s.okami(&["serve"]);
    assert!(by_hand.code == 1 && by_hand.err.contains("give that an address"), "{}", by_hand.err);
}

#[test]
fn the_person_attaches_and_keeps_their_half_typed_line_through_a_cut() {
    let far = OverSsh::new(&needs!("OKAMI_TEST_SSH"));
    let address = okami_core::shell_line([&*far.address]).unwrap();
    let window =
        far.s.terminal(&format!("$OKAMI -w {address} terminal open t --shell bash --no-rc"));
    let shows = |text: &str| until(text, || window.screen().unwrap().text().contains(text));
    let types = |text: &str| window.write(okami_core::Input::text(text)).unwrap();
    shows("detaches");
    types("echo $((6 * ");
    shows("echo $((6 *");
    far.network.cut();
    let refused = far.okami(&["terminal", "run", "t", "--as", "agent", "--json", "--", "true"]);
    assert_eq!(refused.json()["error"]["code"], "human_typing");
    types("7))\r");
    shows("\n42\n");
    types("\x1c");
    shows("detached");
}

#[test]
fn a_login_that_is_an_agent_picks_neither_its_folder_nor_its_keeper() {
    let far = OverSsh::bare(&needs!("OKAMI_TEST_SSH"));
    let force = |variables: &str| {
        far.s.write("forced", format!("#!/bin/sh\n{variables} exec {OKAMI} \"$@\""));
        assert_eq!(run(far.s.command("install").arg("forced").arg(far.program())).code, 0);
    };
    force("OKAMI_AGENT=guest");
    assert_eq!(Workspace::remote(&far.address).unwrap_err().code(), ErrorCode::NotOwner);

    let root = okami_core::shell_line([far.s.root().to_str().unwrap()]).unwrap();
    force(&format!("OKAMI_AGENT=guest OKAMI_WORKSPACE={root}"));
    let above = Workspace::remote(&format!("{}/..", far.address));
    assert_eq!(above.unwrap_err().code(), ErrorCode::NotOwner);
    let guest = far.open().with_keeper("/bin/false");
    let done = guest.exec(Exec::new("true")).unwrap();
    assert_eq!(fields(&json!(done), "owner backend exit_code"), json!(["guest", "confined", 0]));
    let asks = guest.exec(Exec::new("true").escalate(true)).unwrap_err();
    assert!(asks.message().ends_with(&format!("needs -w {}", far.address)), "{asks}");
}
