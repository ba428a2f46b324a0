//! Throughput and memory of the screen buffer.

mod emulators;
mod programs;
mod streams;

use std::path::Path;
use std::{fs, io};

use emulators::{CONTENDERS, Emulator};
use streams::Stream;

use crate::measure::{cpu_time, heap_size};
use crate::{Result, report};

const COLS: usize = 120;
const ROWS: usize = 40;
const HISTORY: usize = 10_000;
const STREAM_BYTES: usize = 32 << 20;
/// What one read from a PTY gives at most.
const CHUNK: usize = 4096;
const ROUNDS: usize = 5;
const MEMORY_LINES: usize = 100_000;

pub(crate) fn generated() -> Result {
    compare(&streams::generate(STREAM_BYTES))
}

pub(crate) fn recorded() -> Result {
    compare(&programs::record()?)
}

pub(crate) fn from_files(folder: &Path) -> Result {
    let failed = |error| format!("cannot read {}: {error}", folder.display());
    compare(&read_folder(folder).map_err(failed)?)
}

fn compare(streams: &[Stream]) -> Result {
    print_header("The screen's throughput, in MB/s of CPU time", "of the fastest");
    let ratios: Vec<f64> = streams.iter().map(throughput).collect();
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("| geometric mean |{} {}× |", " |".repeat(CONTENDERS.len()), report::rounded(mean));

    for (index, (name, sizes)) in streams.iter().filter_map(memory).enumerate() {
        if index == 0 {
            print_header("The heap that holds the first 100,000 lines, in MB", "of the smallest");
        }
        let smallest = sizes[1..].iter().copied().fold(f64::INFINITY, f64::min);
        report::row(name, &sizes, &[sizes[0] / smallest]);
    }
    Ok(())
}

fn read_folder(folder: &Path) -> io::Result<Vec<Stream>> {
    let mut streams = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_file() && path.metadata()?.len() > 0 {
            // avt takes only strings, so all get valid UTF-8 and none is timed for making it so.
            let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            streams.push(Stream { name, text });
        }
    }
    if streams.is_empty() {
        return Err(io::Error::other("it has no file with anything in it"));
    }
    streams.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(streams)
}

fn feed(emulator: &mut dyn Emulator, mut text: &str) {
    while !text.is_empty() {
        let (chunk, rest) = text.split_at(text.floor_char_boundary(CHUNK));
        emulator.feed(chunk);
        text = rest;
    }
}

/// Prints one stream's speeds, and returns Okami's over the fastest peer's.
fn throughput(stream: &Stream) -> f64 {
    // A short recording is played over and over, so that start-up is not what is measured.
    let plays = (STREAM_BYTES / stream.text.len()).max(1);
    let megabytes = (plays * stream.text.len()) as f64 / 1e6;
    let mut speeds = [0.0f64; CONTENDERS.len()];
    let mut screens = CONTENDERS.map(|_| String::new());
    for _ in 0..ROUNDS {
        for (index, contender) in CONTENDERS.iter().enumerate() {
            let mut emulator = (contender.new)(HISTORY);
            let time = cpu_time(|| (0..plays).for_each(|_| feed(&mut *emulator, &stream.text)));
            speeds[index] = speeds[index].max(megabytes / time.as_secs_f64());
            screens[index] = emulator.visible().replace(|c: char| !c.is_ascii_graphic(), "");
        }
    }
    let ratio = speeds[0] / speeds[1..].iter().copied().fold(0.0, f64::max);
    report::row(&stream.name, &speeds, &[ratio]);
    for (peer, _) in CONTENDERS.iter().zip(&screens).filter(|(_, screen)| **screen != screens[0]) {
        eprintln!("({} ends on a screen that differs from Okami's)", peer.name);
    }
    ratio
}

/// A stream's name and the MB that each contender takes for it, if it is a log of enough lines.
fn memory(stream: &Stream) -> Option<(&str, [f64; CONTENDERS.len()])> {
    let (end, _) = stream.text.match_indices('\n').nth(MEMORY_LINES - 1)?;
    let text = &stream.text[..=end];
    // Some allocate for their limit, so it is just the rows that the lines take.
    let history = emulators::rows_scrolled(text);
    if history < MEMORY_LINES - ROWS {
        return None;
    }
    let sizes = CONTENDERS.map(|contender| {
        let bytes = heap_size(|| {
            let mut emulator = (contender.new)(history);
            feed(&mut *emulator, text);
            emulator
        });
        bytes as f64 / 1e6
    });
    Some((&stream.name, sizes))
}

fn print_header(title: &str, comparison: &str) {
    let names = CONTENDERS.map(|contender| contender.name);
    report::table(title, ["stream"].into_iter().chain(names).chain([comparison]));
}

/// The stream of log lines, of about this size.
pub(crate) fn plain_stream(bytes: usize) -> String {
    streams::generate(bytes).swap_remove(0).text
}
