//! The cap on text in a result.

use crate::model::Highlight;

/// The cap on text in a result, in characters, unless the caller gives another.
pub(crate) const MAX_CHARS: usize = 16_000;

/// The first `most` characters of `text`, and how many more it has.
pub(crate) fn clip(text: &str, most: usize) -> (&str, u64) {
    match text.char_indices().nth(most).filter(|_| text.len() > most) {
        Some((at, _)) => (&text[..at], text[at..].chars().count() as u64),
        None => (text, 0),
    }
}

/// The first of `highlights`, with `max_chars` of text among them.
pub(super) fn clip_highlights(highlights: &[Highlight], max_chars: usize) -> Vec<Highlight> {
    let clipped = highlights.iter().scan(max_chars, |room, one| {
        let text = clip(&one.text, *room).0.to_owned();
        *room -= text.chars().count();
        (!text.is_empty()).then_some(Highlight { text, ..*one })
    });
    clipped.collect()
}
