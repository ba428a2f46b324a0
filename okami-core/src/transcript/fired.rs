//! Which watches each live line has fired.
//!
//! A number does not name a live line: on a terminal another line can take its place, and it can
//! move to another. So a line is recognised by its number and its text together.

use std::cmp::Ordering;

use super::Live;

/// The live lines that have fired a watch.
#[derive(Debug, Default)]
pub(super) struct Fired(Vec<FiredLine>);

#[derive(Debug)]
struct FiredLine {
    number: u64,
    text: String,
    place: CursorRelation,
    /// A bit for each watch.
    watches: u64,
}

/// Where a line is, seen from the cursor. It only ever advances in this order, since a cursor that
/// comes back to a line is there to replace it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CursorRelation {
    AtCursor,
    Below,
    Finished,
}

/// A reason to take two lines for the same one, the strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Grown,
    Moved,
    Updated,
    MovedAndUpdated,
    DrawnOver,
}

impl FiredLine {
    fn likeness(&self, number: u64, text: &str) -> Option<Likeness> {
        let (stayed, at_cursor) = (number == self.number, self.place == CursorRelation::AtCursor);
        let same_words = || words(text).eq(words(&self.text));
        match stayed {
            true if text.starts_with(&self.text) && (at_cursor || !self.text.is_empty()) => {
                Some(Likeness::Grown)
            }
            true if same_words() => Some(Likeness::Updated),
            true => at_cursor.then_some(Likeness::DrawnOver),
            false if !at_cursor && text == self.text => Some(Likeness::Moved),
            false => (self.place != CursorRelation::Finished && !text.is_empty() && same_words())
                .then_some(Likeness::MovedAndUpdated),
        }
    }
}

/// What stays of a progress bar from one frame to the next.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let all = text.split(|c: char| !c.is_alphanumeric());
    all.filter(|word| !word.is_empty() && !word.contains(char::is_numeric))
}

impl Fired {
    /// The watches that a line had fired before it became final.
    pub(super) fn take(&mut self, number: u64, text: &str) -> u64 {
        // One with a higher number may well be still in its place.
        let passed = self.0.iter().enumerate().filter(|(_, line)| line.number <= number);
        let best = passed.filter_map(|(at, line)| Some((line.likeness(number, text)?, at))).min();
        best.map_or(0, |(_, at)| self.0.remove(at).watches)
    }

    /// Calls `see` with each line that can be matched and the watches that it has fired, and
    /// remembers the watches that `see` returns.
    pub(super) fn update(
        &mut self,
        live: &Live,
        quiet: bool,
        mut see: impl FnMut(u64, &str, u64) -> u64,
    ) {
        let known = self.recognise(live);
        // A line that is missing from the cursor on may be erased only until the next frame.
        self.0.retain(|line| {
            line.number >= live.cursor.line && (!quiet || line.place == CursorRelation::AtCursor)
        });
        for ((number, text), known) in live.numbered().zip(known) {
            let place = match number.cmp(&live.cursor.line) {
                Ordering::Less => CursorRelation::Finished,
                Ordering::Equal => CursorRelation::AtCursor,
                Ordering::Greater => CursorRelation::Below,
            };
            if !quiet && place != CursorRelation::Finished {
                self.0.extend(known.map(|line| FiredLine { number, ..line }));
                continue;
            }
            let watches = see(number, text, known.as_ref().map_or(0, |line| line.watches));
            if watches != 0 {
                let place = known.map_or(place, |line| line.place.max(place));
                self.0.push(FiredLine { number, text: text.to_owned(), place, watches });
            }
        }
    }

    /// Takes out, for each live line, the remembered one that it is.
    fn recognise(&mut self, live: &Live) -> Vec<Option<FiredLine>> {
        let mut known: Vec<Option<FiredLine>> = live.lines.iter().map(|_| None).collect();
        use Likeness::{DrawnOver, Grown, Moved, MovedAndUpdated, Updated};
        for likeness in [Grown, Moved, Updated, MovedAndUpdated, DrawnOver] {
            let moved = matches!(likeness, Moved | MovedAndUpdated);
            for ((number, text), slot) in live.numbered().zip(&mut known) {
                let is_it = |line: &FiredLine| {
                    (line.number != number) == moved
                        && line.likeness(number, text) == Some(likeness)
                };
                if slot.is_none() {
                    *slot = self.0.iter().position(is_it).map(|at| self.0.remove(at));
                }
            }
        }
        known
    }
}
