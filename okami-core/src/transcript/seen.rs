//! What the output held at one moment, to tell later what is new.

use serde::{Deserialize, Serialize};

use super::live::{Bookmark, Tail, fingerprint};
use super::redraws::Redraws;
use crate::model::Highlight;

/// The lines up to some place, and what a full-screen program showed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seen {
    pub at: Bookmark,
    /// A fingerprint of each row, from the top.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rows: Vec<u32>,
    /// And of each highlight on them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    highlights: Vec<u32>,
    /// If those were a menu's, the screen's size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    menu: Option<(u16, u16)>,
}

fn rows(screen: &Option<String>, count: usize) -> Vec<u32> {
    screen.iter().flat_map(|screen| screen.lines()).take(count).map(fingerprint).collect()
}

/// The index of each highlight's row, and a fingerprint that stays the same if that row scrolls.
fn highlights(screen: &Option<String>, all: &[Highlight]) -> impl Iterator<Item = (usize, u32)> {
    let rows = Vec::from_iter(screen.iter().flat_map(|screen| screen.lines()));
    all.iter().map(move |Highlight { row, col, text }| {
        let line = rows.get(usize::from(*row)).copied().unwrap_or_default();
        (usize::from(*row), fingerprint(&format!("{col} {text}\n{line}")))
    })
}

impl Seen {
    /// All that there is.
    pub(crate) fn all(tail: &Tail) -> Seen {
        Seen::through_rows(tail, usize::MAX)
    }

    /// What there was at the last write.
    pub(crate) fn at_write(tail: &Tail) -> Option<Seen> {
        let highlights = highlights(&tail.screen_at_write, &tail.highlights_at_write);
        Some(Seen {
            at: tail.last_write.clone()?,
            rows: rows(&tail.screen_at_write, usize::MAX),
            highlights: highlights.map(|(_, hash)| hash).collect(),
            menu: tail.menu_at_write,
        })
    }

    /// The lines up to and with this one.
    pub(super) fn through_line(tail: &Tail, number: u64) -> Seen {
        let among_lines = highlights(&None, &tail.highlights).filter(|_| tail.menu.is_some());
        Seen {
            at: tail.live.bookmark_after(number).at(tail.clock()),
            rows: Vec::new(),
            highlights: among_lines.map(|(_, hash)| hash).collect(),
            menu: tail.menu,
        }
    }

    /// All the lines, and the first `count` rows.
    pub(super) fn through_rows(tail: &Tail, count: usize) -> Seen {
        let highlights = highlights(&tail.screen, &tail.highlights).filter(|&(row, _)| row < count);
        Seen {
            at: tail.live.bookmark().at(tail.clock()),
            rows: rows(&tail.screen, count),
            highlights: highlights.map(|(_, hash)| hash).collect(),
            menu: tail.menu,
        }
    }

    /// Whether it was taken after this write.
    pub(crate) fn follows(&self, write: &Seen) -> bool {
        self.at.clock >= write.at.clock
    }

    /// Whether it has all that an `earlier` one has.
    pub(crate) fn covers(&self, earlier: &Seen) -> bool {
        self.at.reaches(&earlier.at) && self.rows.len() >= earlier.rows.len()
    }

    /// The part of line `number` that is new.
    pub(crate) fn new_in<'a>(
        &self,
        number: u64,
        text: &'a str,
        redraws: &Redraws,
    ) -> Option<&'a str> {
        self.at.after(number, text, redraws.line_since(number, self.at.clock))
    }

    /// Whether a menu among the lines has moved its selection to `highlight`. Unless a menu showed
    /// then at the same size, that may be old output, and only the lines can tell.
    pub(super) fn lacks_highlight(&self, highlight: &Highlight, tail: &Tail) -> bool {
        let mut hashes = highlights(&None, std::slice::from_ref(highlight));
        self.menu == tail.menu && hashes.all(|(_, hash)| !self.highlights.contains(&hash))
    }

    /// Whether `row`, at this index of the full screen, is new. One that has only moved is not, and
    /// one that has gained a highlight is.
    pub(super) fn lacks_row(&self, index: usize, row: &str, tail: &Tail) -> bool {
        let (hash, redraws) = (fingerprint(row), &tail.redraws);
        let has_returned =
            self.rows.get(index) == Some(&hash) && redraws.row_since(index as u64, self.at.clock);
        let is_gained = |(on, hash)| on == index && !self.highlights.contains(&hash);
        has_returned
            || !self.rows.contains(&hash)
            || highlights(&tail.screen, &tail.highlights).any(is_gained)
    }
}
