//! Schedules that prompt an agent.

use std::process::Stdio;
use std::time::Duration;

use okami_core::{ErrorCode, Events, Outcome};
use serde_json::{Value, json};

use crate::support::*;

/// Adds the schedule `s`, which prompts `agent` each second once it is resumed.
fn add(s: &Scratch) {
    let added = s.bash("$OKAMI schedule add s --agent agent --every 1s --json -- 'See $HOME;' now");
    assert_eq!(
        fields(&added.json(), "agent terminal cmd"),
        json!(["agent", null, "See $HOME; now"])
    );
}

fn count(s: &Scratch, outcome: Outcome) -> u64 {
    let runs = s.human.schedule_history("s").unwrap();
    runs.iter().filter(|run| run.outcome == outcome).map(|run| run.count).sum()
}

fn prompts(s: &Scratch) -> Vec<Value> {
    s.events().iter().map(|event| fields(event, "kind name text")).collect()
}

#[test]
fn a_wait_that_is_under_way_fires_it_and_no_other_agent_gets_it() {
    let s = Scratch::new();
    let mut command = s.command(OKAMI);
    let command = command.args(["call", "events_wait", r#"{"timeout": 60}"#]);
    let mut waiter = Owned(command.stdout(Stdio::null()).spawn().unwrap());
    until("it waits", || is_watching(waiter.0.id()));
    add(&s);
    s.human.resume_schedule("s").unwrap();
    assert!(waiter.0.wait().unwrap().success());
    s.human.pause_schedule("s").unwrap();
    assert_eq!(prompts(&s), [json!(["prompt", "s", "See $HOME; now"])]);
    assert_eq!(count(&s, Outcome::Completed), 1);
    for other in [s.human.agent("other").unwrap(), s.human.clone()] {
        assert_eq!(other.events(Events::new().timeout(Duration::ZERO)).unwrap().events, []);
    }
    // The journal is made anew, or loses what has been cleaned, and the event stays.
    s.call("run_shell", json!({"cmd": "true", "timeout": 60}));
    s.okami(&["process", "clean", "--ttl-hours", "0"]);
    assert_eq!(prompts(&s).len(), 1);
    std::fs::remove_file(s.store().join("jobs/index/journal")).unwrap();
    assert_eq!(prompts(&s).len(), 1);
}

#[test]
fn with_nobody_there_it_is_missed_and_never_caught_up() {
    let s = Scratch::new();
    add(&s);
    assert_eq!(s.human.run_schedule("s").unwrap_err().code(), ErrorCode::NotRunning);
    s.human.resume_schedule("s").unwrap();
    until("three are missed", || count(&s, Outcome::Missed) >= 4);
    let first = s.call("events_wait", json!({"timeout": 60}));
    s.human.pause_schedule("s").unwrap();
    assert_eq!(first["events"].as_array().unwrap().len(), 1);
    assert!(count(&s, Outcome::Completed) == 1 && count(&s, Outcome::Missed) >= 3);
    let entries = s.call("history", json!({}))["entries"].clone();
    let missed = json!(["schedule:s", "agent", "missed", "the agent was not waiting"]);
    assert_eq!(fields(&entries[0], "owner where outcome reason"), missed);
}

#[test]
fn an_mcp_server_fires_it_with_no_call_and_two_listeners_fire_it_once() {
    let s = Scratch::new();
    add(&s);
    let _servers = [(); 2].map(|()| {
        let mut server = s.command(OKAMI);
        Owned(server.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap())
    });
    let toolbox = s.agent.toolbox(Default::default());
    until("it can be run by hand", || s.human.run_schedule("s").is_ok());
    let told = toolbox.call("process_list", json!({})).unwrap();
    assert!(told.ends_with("schedule s prompts you: \"See $HOME; now\""), "{told}");
    s.human.resume_schedule("s").unwrap();
    until("it has fired", || count(&s, Outcome::Completed) >= 4);
    s.human.pause_schedule("s").unwrap();
    until("each has its event", || prompts(&s).len() as u64 == count(&s, Outcome::Completed));
    let runs = s.human.schedule_history("s").unwrap();
    assert!(runs.windows(2).all(|pair| pair[0].due < pair[1].due), "{runs:?}");
}

#[test]
fn it_declares_no_agent_takes_no_terminal_and_is_the_persons_to_add() {
    let s = Scratch::new();
    add(&s);
    s.human.add_terminal("t").unwrap();
    assert_eq!(s.human.agent("other").unwrap().graph().unwrap().nodes.len(), 2);
    assert!(s.okami(&["graph", "connect", "s", "t"]).err.contains("takes no connection"));
    s.human.add_agent("other").unwrap();
    assert_eq!(s.agent.schedules().unwrap().len(), 1);
    assert_eq!(s.human.agent("other").unwrap().schedules().unwrap(), []);
    assert_eq!(s.bash("$OKAMI schedule add x --as agent --agent other --every 1s -- hi").code, 1);
    assert_eq!(s.bash("$OKAMI schedule add x --agent human --every 1s -- hi").code, 1);
}
