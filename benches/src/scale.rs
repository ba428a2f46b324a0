//! How the cost of a read grows with the log, and that of a listing with the records.

use std::process::Command;

use okami_core::{Log, Poll, Process, Start};

use crate::measure::{Trial, in_turns, percentile};
use crate::scratch::{Scratch, okami};
use crate::{Result, report};

const LINES: [i64; 2] = [1000, 10_000_000];
const RECORDS: [usize; 2] = [200, 2000];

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

pub(crate) fn records() -> Result {
    let workspaces = [Scratch::new()?, Scratch::new()?];
    for (scratch, count) in workspaces.iter().zip(RECORDS) {
        for number in 0..count {
            match number % 20 {
                0 => drop(scratch.workspace.start(Start::new("sleep 600"))?),
                _ => drop(scratch.finish(Start::new(format!("echo {number}")))?),
            }
        }
    }
    report::table("A listing, in ms", ["", "200 records", "2,000", "ratio"]);
    for arguments in [&["ps"][..], &["ps", "--json"]] {
        let trials = workspaces.each_ref().map(|scratch| -> Trial {
            Box::new(|| {
                let mut ps = Command::new(okami()?);
                let listed = ps.arg("-w").arg(scratch.root()).args(arguments).output()?;
                if listed.status.success() { Ok(()) } else { Err("okami ps failed".into()) }
            })
        });
        let [few, many] =
            in_turns(trials, 21, 1, || Ok(()))?.map(|times| percentile(&times, 50) * 1e3);
        report::row(&format!("`okami {}`", arguments.join(" ")), &[few, many], &[many / few]);
    }
    Ok(())
}
