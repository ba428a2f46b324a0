use std::ops::ControlFlow;

use super::segments::{LOG, index_path, text_path};
use super::*;
use crate::store::folder::Folder;

fn written(cap: u64, lines: u64) -> (tempfile::TempDir, Folder) {
    let dir = tempfile::tempdir().unwrap();
    let folder = Folder::at(dir.path().to_owned());
    let mut writer = LogWriter::create(&folder, LogLimits::for_cap(cap)).unwrap();
    for first in (0..lines).step_by(1000) {
        writer.append(
            first,
            &(first..first + 1000).map(|n| format!("line {n}\n")).collect::<String>(),
        );
        let files = folder.join(LOG).read_dir().unwrap().flatten();
        assert!(files.map(|file| file.metadata().unwrap().len()).sum::<u64>() <= cap);
    }
    (dir, folder)
}

/// The numbers of up to `most` lines from `from` on, each checked against its text.
fn numbers(folder: &Folder, from: u64, most: usize) -> Vec<u64> {
    let mut found = Vec::new();
    let mut visit = |number, line: &str| {
        assert_eq!(line, format!("line {number}"));
        found.push(number);
        if found.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let _ = LogReader::open(folder).unwrap().scan(from, &mut visit).unwrap();
    found
}

#[test]
fn any_line_is_found_by_its_number() {
    let (_dir, folder) = written(8_000_000, 200_000);
    for from in (0..199_990).step_by(7919) {
        assert_eq!(numbers(&folder, from, 2), [from, from + 1]);
    }
    assert_eq!(numbers(&folder, 199_999, 5), [199_999]);
}

#[test]
fn past_the_cap_the_start_and_the_end_are_kept() {
    let (_dir, folder) = written(300_000, 100_000);
    let all = numbers(&folder, 0, usize::MAX);
    assert_eq!((all[0], all[all.len() - 1]), (0, 99_999));
    assert_eq!(all.windows(2).filter(|pair| pair[0] + 1 != pair[1]).count(), 1);
    let reader = LogReader::open(&folder).unwrap();
    assert_eq!((reader.kept().unwrap(), reader.end()), (all.len() as u64, 100_000));
}

#[test]
fn a_damaged_index_costs_no_line_and_a_torn_line_is_not_shown() {
    let (_dir, folder) = written(100_000_000, 20_000);
    let log = folder.join(LOG);
    std::fs::write(index_path(&log, 0), [0xff; 41]).unwrap();
    let text = std::fs::read(text_path(&log, 0)).unwrap();
    std::fs::write(text_path(&log, 0), &text[..text.len() - 3]).unwrap();
    assert_eq!(numbers(&folder, 19_997, 9), [19_997, 19_998]);
}
