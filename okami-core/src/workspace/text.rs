//! The cap on text in a result.

/// The cap on text in a result, in characters, unless the caller gives another.
pub(crate) const MAX_CHARS: usize = 16_000;

/// The first `most` characters of `text`, and how many more it has.
pub(crate) fn clip(text: &str, most: usize) -> (&str, u64) {
    match text.char_indices().nth(most).filter(|_| text.len() > most) {
        Some((at, _)) => (&text[..at], text[at..].chars().count() as u64),
        None => (text, 0),
    }
}
