//! All that is read from a workspace's files. An input is files, each as `@NAME CONTENT`.
//!
//! A fuzzed record holds any pid and any path. So this target only lists and reads: it must never
//! signal, kill, clean or start. Its root has no `/proc`, so no record is taken for one of this boot.

#![no_main]

use std::fs;
use std::time::Duration;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use okami_core::{Events, Followed, List, Log, Poll, Process, View, Wait, Workspace};
use okami_fuzz::set_a_number;

const ID: &str = "0000000a";
const IN_PROCESS: [&str; 6] = [
    "record.json",
    "status.json",
    "tail.json",
    "events.jsonl",
    "exit-event.json",
    "commands.jsonl",
];
const JOBS: &str = "/w/.okami/processes/..";

/// Where a file of this name goes. There is no `lock`, so no record seems to have a keeper.
fn place(name: &str) -> Option<String> {
    Some(match name.split_once('.') {
        _ if name == "okami.yaml" || name == "okami.local.yaml" => format!("/w/{name}"),
        _ if name == "graph.json" => format!("{JOBS}/../{name}"),
        _ if name == "journal" => format!("{JOBS}/index/{name}"),
        _ if name == "schedules/1.json" => format!("{JOBS}/{name}"),
        _ if IN_PROCESS.contains(&name) => format!("/w/.okami/processes/{ID}/{name}"),
        Some((first, kind @ ("txt" | "idx"))) => {
            format!("/w/.okami/processes/{ID}/log/{:016}.{kind}", first.parse::<u64>().ok()?)
        }
        _ => return None,
    })
}

fn furnish() {
    okami_fuzz::confine();
    fs::create_dir("/w").unwrap();
    okami_core::fuzzing::fingerprint("/w".as_ref());
    for folder in [&format!("processes/{ID}/log"), "schedules"] {
        fs::create_dir_all(format!("{JOBS}/{folder}")).unwrap();
    }
}

fuzz_target!(init: furnish(), |input: &[u8]| {
    // Reading events can make this.
    let mut written = Vec::from_iter(place("exit-event.json"));
    // A schedule counts as resumed only in the store that it names.
    let store = okami_core::fuzzing::fingerprint("/w".as_ref());
    fs::remove_dir_all(format!("{JOBS}/index")).unwrap();
    fs::create_dir(format!("{JOBS}/index")).unwrap();
    for file in input.split(|&byte| byte == b'@').take(16) {
        let mut parts = file.splitn(2, |&byte| byte == b' ');
        if let Some(path) = parts.next().and_then(|name| place(str::from_utf8(name).ok()?)) {
            let content = parts.next().unwrap_or_default();
            match str::from_utf8(content) {
                Ok(text) => fs::write(&path, text.replace("STORE", &store)).unwrap(),
                Err(_) => fs::write(&path, content).unwrap(),
            }
            written.push(path);
        }
    }
    let person = Workspace::open("/w").unwrap();
    let _ = person.settings().and_then(|_| person.policy());
    let listing = person.list(List::new()).unwrap();
    assert_eq!(listing.processes.len() + listing.unreadable.len(), 1, "the record went unnamed");
    read_process(&person.process(ID).unwrap());
    read_terminals(&person);
    for actor in [&person, &person.agent("a").unwrap()] {
        read_graph(actor);
        read_events(actor);
    }
    written.into_iter().for_each(|path| drop(fs::remove_file(path)));
});

fn read_process(process: &Process) {
    let _ = process.poll(Poll::new());
    let _ = process.poll(Poll::new().since(1).max_chars(20));
    let _ = process.wait(Wait::new().timeout(Duration::ZERO));
    let _ = process.log(Log::new().offset(-2).column(1).max_chars(3));
    let Ok(page) = process.log(Log::new()) else { return };
    assert!(page.offset <= page.total_lines && page.next_offset <= page.total_lines, "{page:?}");

    // Following accounts for every line once, in order, as kept or as dropped.
    let (mut next, mut steps) = (0, 0);
    for step in process.follow(u64::MAX).unwrap().so_far() {
        let (offset, count) = match step.unwrap() {
            Followed::Lines { offset, text, .. } => (offset, text.matches('\n').count() as u64),
            Followed::Dropped { offset, count, .. } => (offset, count),
            other => panic!("{other:?} with no keeper"),
        };
        assert_eq!(offset, next);
        (next, steps) = (offset + count, steps + 1);
        assert!(count > 0 && steps < 100);
    }
    assert_eq!(next, page.total_lines);
}

fn read_terminals(workspace: &Workspace) {
    let _ = workspace.terminals();
    let Ok(terminal) = workspace.terminal(ID) else { return };
    for view in [View::screen(), View::tail(2), View::buffer(Log::new())] {
        let _ = terminal.read(view);
    }
    let _ = terminal.wait("c1".parse().unwrap(), Wait::new().timeout(Duration::ZERO).pattern("b"));
}

fn read_graph(workspace: &Workspace) {
    let Ok(graph) = workspace.graph() else { return };
    for drawing in [graph.to_string(), graph.to_mermaid()] {
        assert!(!drawing.contains(|one: char| one.is_control() && one != '\n'), "{drawing:?}");
    }
    let _ = workspace.schedule_history("s");
}

fn read_events(workspace: &Workspace) {
    let Ok(page) = workspace.events(Events::new().timeout(Duration::ZERO)) else { return };
    assert!(page.events.is_sorted_by_key(|event| event.cursor));
    assert!(page.events.iter().all(|event| event.cursor <= page.cursor));
}

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    set_a_number(&mut data[..most], size, seed).unwrap_or_else(|| fuzzer_mutate(data, size, most))
});
