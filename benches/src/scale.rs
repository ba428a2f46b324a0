//! How the cost of a read grows with the log, and that of a call with the records.

use std::process::Command;
use std::time::Duration;

use okami_core::{EventCursor, Events, Log, OpenTerminal, Poll, Process, Start};

use crate::measure::{Trial, in_turns, percentile};
use crate::scratch::{Scratch, okami};
use crate::{Result, report};

const LINES: [i64; 2] = [1000, 10_000_000];
const RECORDS: [usize; 2] = [500, 5000];

pub(crate) fn pages() -> Result {
    let scratch = Scratch::new()?;
    let log = |lines: i64| -> Result<Process> {
        let id = scratch.finish(Start::new(format!("seq 10000001 {}", 10_000_000 + lines)))?;
        Ok(scratch.workspace.process(&id)?)
    };
    let logs = [log(LINES[0])?, log(LINES[1])?];
    let page = |process: &Process, offset: i64| -> Result {
        let page = process.log(Log::new().offset(offset))?;
        if page.text.len() == 200 * 9 - 1 { Ok(()) } else { Err("a page is short".into()) }
    };
    type Read<'a> = &'a dyn Fn(&Process, i64) -> Result;
    let reads: [(&str, Read); 4] = [
        ("the last 20 lines", &|process, _| Ok(process.poll(Poll::new()).map(drop)?)),
        ("the first page", &|process, _| page(process, 0)),
        ("the last page", &|process, _| page(process, -200)),
        ("a page at random", &|process, lines| page(process, fastrand::i64(0..lines - 200))),
    ];
    report::table("A read, in µs", ["", "1,000 lines", "10 million", "ratio"]);
    for (name, read) in reads {
        let trials = [0, 1].map(|index| -> Trial {
            let log = &logs[index];
            Box::new(move || read(log, LINES[index]))
        });
        let [small, large] =
            in_turns(trials, 20, 100, || Ok(()))?.map(|times| percentile(&times, 50) * 1e6);
        report::row(name, &[small, large], &[large / small]);
    }
    Ok(())
}

/// Both workspaces have ten jobs that run and a terminal. Every other record has a name and an event.
pub(crate) fn records() -> Result {
    let workspaces = [Scratch::new()?, Scratch::new()?];
    for (scratch, count) in workspaces.iter().zip(RECORDS) {
        let home = scratch.root().to_string_lossy();
        scratch.workspace.open_terminal(OpenTerminal::new("t").shell("bash").env("HOME", home))?;
        for number in 1..count {
            let job = |cmd| Start::new(cmd).name(format!("job-{number}")).notify(true);
            match number {
                ..=10 => drop(scratch.workspace.start(job("sleep 600"))?),
                _ => drop(scratch.finish(job("echo done"))?),
            }
        }
    }
    let command = |line: &'static str| {
        move |scratch: &Scratch| -> Result {
            let mut okami = Command::new(okami()?);
            let ran = okami.arg("-w").arg(scratch.root()).args(line.split(' ')).output()?;
            if ran.status.success() { Ok(()) } else { Err(format!("okami {line} failed").into()) }
        }
    };
    type Call<'a> = &'a dyn Fn(&Scratch) -> Result;
    let calls: [(&str, Call); 7] = [
        ("`okami ps`", &command("ps")),
        ("`okami terminal run`", &command("terminal run t -- true")),
        ("`okami call process_poll`, by name", &command(r#"call process_poll {"id":"job-1"}"#)),
        ("a poll by name, from Rust", &|scratch| {
            Ok(scratch.workspace.process("job-1")?.poll(Poll::new()).map(drop)?)
        }),
        ("`okami ps --json`, which lists all", &command("ps --json")),
        ("all events, 100 a page", &page_through_events),
        ("a named job, from Rust", &|scratch| {
            scratch.finish(Start::new("true").name("j")).map(drop)
        }),
    ];
    report::table("A call, in ms", ["", "500 records", "5,000", "ratio"]);
    for (name, call) in calls {
        let trials = workspaces.each_ref().map(|scratch| -> Trial { Box::new(|| call(scratch)) });
        let [few, many] =
            in_turns(trials, 51, 1, || Ok(()))?.map(|times| percentile(&times, 50) * 1e3);
        report::row(name, &[few, many], &[many / few]);
    }
    Ok(())
}

fn page_through_events(scratch: &Scratch) -> Result {
    let mut cursor = EventCursor::OLDEST;
    loop {
        let page =
            scratch.workspace.events(Events::new().cursor(cursor).timeout(Duration::ZERO))?;
        if page.events.is_empty() {
            return Ok(());
        }
        cursor = page.cursor;
    }
}
