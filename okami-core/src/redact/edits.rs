//! Replacing parts of a text.

use std::borrow::Cow;
use std::ops::Range;

pub(crate) const MASK: &str = "[redacted]";

/// A part of a text, and what shows in its place.
pub(crate) type Edit = (Range<usize>, &'static str);

/// In order, with those that touch made one.
pub(super) fn merged(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.retain(|(range, _)| !range.is_empty());
    edits.sort_by_key(|(range, _)| range.start);
    edits.dedup_by(|(next, shown), (kept, kept_shown)| {
        let touches = next.start <= kept.end;
        if touches {
            (kept.end, *kept_shown) = (kept.end.max(next.end), (*kept_shown).max(*shown));
        }
        touches
    });
    edits
}

pub(super) fn apply(text: &str, edits: Vec<Edit>) -> Cow<'_, str> {
    let edits = merged(edits);
    if edits.is_empty() {
        return text.into();
    }
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for (range, shown) in edits {
        out.extend([&text[done..text.floor_char_boundary(range.start).max(done)], shown]);
        done = text.ceil_char_boundary(range.end);
    }
    (out + &text[done..]).into()
}

/// How many secrets have been hidden in `text`.
pub(crate) fn count(text: &str) -> u64 {
    text.matches(MASK).count() as u64
}
