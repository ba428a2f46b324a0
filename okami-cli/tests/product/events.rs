//! Events: who gets them, in what order, and how often.

use okami_core::{EventCursor, EventKind, Start};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_flood_of_matches_is_folded_exactly_and_the_watch_stays_on() {
    let s = Scratch::new();
    for interactive in [false, true] {
        let go = interactive.to_string();
        let cmd = format!("seq -f 'ERROR %g' 30000; {}; echo ERROR again; sleep 300", gate(&go));
        let id = s.start(json!({"cmd": cmd, "watch": "ERROR", "interactive": interactive}));
        let events =
            || s.events().into_iter().filter(|event| event["id"] == id).collect::<Vec<_>>();
        let matches = || events().iter().map(|event| 1 + number(&event["suppressed"])).sum::<u64>();
        until("all are accounted for", || matches() == 30_000);
        assert_eq!(fields(&events()[0], "line offset suppressed"), json!(["ERROR 1", 0, 0]));
        assert!(events().len() < 100);
        s.write(&go, "");
        until("the late one comes", || matches() == 30_001);
        assert_eq!(events().last().unwrap()["line"], "ERROR again");
    }
}

#[test]
fn folded_matches_come_before_the_exit_and_that_before_exited_shows() {
    let s = Scratch::new();
    s.exited(&s.start(json!({"cmd": "seq 500", "watch": ["^1", "0$"], "notify": true})));
    let events = s.events();
    let count = |pattern| {
        events
            .iter()
            .filter(|e| e["pattern"] == pattern)
            .map(|e| 1 + number(&e["suppressed"]))
            .sum::<u64>()
    };
    assert_eq!((count("^1"), count("0$")), (111, 50));
    assert_eq!(events.last().unwrap()["kind"], "exit");
}

#[test]
fn a_damaged_exit_event_is_made_anew_once() {
    let s = Scratch::new();
    let id = s.start(json!({"cmd": "exit 3", "notify": true}));
    let keeper = number(&s.exited(&id)["keeper_pid"]);
    until("its keeper has gone", || !is_alive(keeper));
    std::fs::write(s.folder_of(&id).join("exit-event.json"), "x".repeat(5000)).unwrap();
    let events = s.events();
    assert_eq!((events.len(), fields(&events[0], "kind exit_code")), (1, json!(["exit", 3])));
    assert_eq!(s.events(), events);
}

#[test]
fn a_cursor_gets_each_event_once_across_many_jobs() {
    let s = Scratch::new();
    let mut seen: Vec<Value> = Vec::new();
    std::thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| s.start(json!({"cmd": "seq 4", "watch": ".", "notify": true})));
        }
        let mut cursor = Value::Null;
        while seen.len() < 60 {
            let page = s.call("events_wait", json!({"cursor": cursor, "limit": 7, "timeout": 60}));
            assert!((1..=7).contains(&page["events"].as_array().unwrap().len()));
            seen.extend(page["events"].as_array().unwrap().clone());
            cursor = page["cursor"].clone();
        }
    });
    assert_eq!(seen, s.events());
}

#[test]
fn now_skips_the_past_and_only_the_owner_hears() {
    let s = Scratch::new();
    s.exited(&s.start(json!({"cmd": "true", "notify": true})));
    let now = s.call("events_wait", json!({"cursor": "now", "timeout": 0}));
    assert_eq!(now["events"], json!([]));
    s.exited(&s.start(json!({"cmd": "true"})));
    let id = s.start(json!({"cmd": "exit 2", "notify": true}));
    let next = s.call("events_wait", json!({"cursor": now["cursor"]}));
    assert_eq!(fields(&next["events"][0], "id exit_code"), json!([id, 2]));
    for other in [s.human.clone(), s.human.agent("other").unwrap()] {
        assert_eq!(other.call("events_wait", json!({"timeout": 0})).unwrap()["events"], json!([]));
    }
}

#[test]
fn a_rust_host_takes_events_from_a_channel() {
    let s = Scratch::new();
    let subscription = s.agent.subscribe(EventCursor::NOW).unwrap();
    let job = s.agent.start(Start::new("echo ready; exit 5").watch("ready").notify(true)).unwrap();
    let receiver = subscription.receiver().clone();
    let next = || receiver.recv_timeout(DEADLINE).unwrap().unwrap();
    assert!(matches!(next().kind, EventKind::Watch { line, .. } if line == "ready"));
    let exit = next();
    assert_eq!(&exit.id, job.id());
    assert!(matches!(exit.kind, EventKind::Exit { state, .. } if state.exit_code() == Some(5)));
    drop(subscription);
    assert!(receiver.recv_timeout(DEADLINE).unwrap_err().is_disconnected());
}
