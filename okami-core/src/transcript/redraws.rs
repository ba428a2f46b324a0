//! Noting which lines a program has replaced in place.
//!
//! A watcher may turn `PASS` into `running` and back into `PASS` on one row. Whoever looks only
//! before and after sees no change, so the session, which looks in between, keeps count.

use serde::{Deserialize, Serialize};

/// So many replaced lines are remembered, and as many rows.
const REMEMBERED: usize = 64;

/// When lines, and the rows of a full screen, last lost the text that they had.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Redraws {
    /// It grows with each write and each replacement, and so puts those in order.
    pub clock: u64,
    /// Each number with the clock at that moment, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<(u64, u64)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rows: Vec<(u64, u64)>,
}

impl Redraws {
    pub(super) fn line_since(&self, number: u64, clock: u64) -> bool {
        self.lines.iter().any(|&(line, at)| line == number && at > clock)
    }

    pub(super) fn row_since(&self, index: u64, clock: u64) -> bool {
        self.rows.iter().any(|&(row, at)| row == index && at > clock)
    }

    /// Leaves out the lines before number `first`.
    pub(crate) fn drop_before(&mut self, first: u64) {
        self.lines.retain(|&(line, _)| line >= first);
    }
}

/// Compares each look at the output with the one before.
#[derive(Debug, Default)]
pub(super) struct RedrawTracker {
    pub redraws: Redraws,
    /// The number of the first of `lines`.
    first: u64,
    lines: Vec<String>,
    rows: Vec<String>,
}

impl RedrawTracker {
    /// Takes the live lines from number `first` on, and the number of the `cursor`'s. Unless the
    /// output `is_quiet`, a frame may be half drawn.
    pub(super) fn see(
        &mut self,
        (first, lines, cursor): (u64, &[String], u64),
        screen: Option<&str>,
        is_quiet: bool,
    ) {
        let gone = first.saturating_sub(self.first).min(self.lines.len() as u64);
        self.lines.drain(..gone as usize);
        self.first = first;
        let finished = if is_quiet { u64::MAX } else { cursor.saturating_sub(first) };
        let lines = compare(&mut self.lines, lines.iter().map(String::as_str), finished);
        let rows = match screen {
            Some(screen) => {
                compare(&mut self.rows, screen.lines(), if is_quiet { u64::MAX } else { 0 })
            }
            None => {
                (self.rows, self.redraws.rows) = Default::default();
                Vec::new()
            }
        };
        self.redraws.clock += u64::from(!lines.is_empty() || !rows.is_empty());
        let clock = self.redraws.clock;
        note(&mut self.redraws.lines, lines.into_iter().map(|index| first + index), clock);
        note(&mut self.redraws.rows, rows.into_iter(), clock);
    }
}

/// Brings `known` up to date, and returns the indexes whose text has gone. From index `finished` on,
/// a line that has only been erased may be about to get the same text again, and is left as it was.
fn compare<'a>(
    known: &mut Vec<String>,
    mut now: impl Iterator<Item = &'a str>,
    finished: u64,
) -> Vec<u64> {
    let mut replaced = Vec::new();
    for (index, old) in (0..).zip(known.iter_mut()) {
        let new = now.next().unwrap_or_default();
        if let Some(added) = new.strip_prefix(&**old) {
            old.push_str(added);
        } else if index < finished || !old.starts_with(new) {
            new.clone_into(old);
            replaced.push(index);
        }
    }
    known.extend(now.map(str::to_owned));
    replaced
}

fn note(all: &mut Vec<(u64, u64)>, numbers: impl Iterator<Item = u64>, clock: u64) {
    for number in numbers {
        all.retain(|&(one, _)| one != number);
        all.drain(..all.len().saturating_sub(REMEMBERED - 1));
        all.push((number, clock));
    }
}
