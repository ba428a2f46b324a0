//! Picking out of a terminal's output what must not reach a viewer: marks and queries.
//!
//! Our screen answers a query. If a viewer's terminal saw it too, the program would get two answers.

const ESC: u8 = 0x1b;
/// A sequence that is still unfinished at this length is no mark or query, and is let through.
const LONGEST: usize = 4096;

/// A stretch of output.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Piece<'a> {
    /// For the screen and for viewers.
    Shown(&'a [u8]),
    /// For the screen alone.
    Query(&'a [u8]),
    /// What follows `133;` in one of our marks. For nobody's screen, so that none can record it.
    Mark(&'a [u8]),
}

#[derive(Debug, Default)]
pub(crate) struct EscapeFilter {
    /// The start of a sequence whose end has not come.
    held: Vec<u8>,
}

impl EscapeFilter {
    pub(crate) fn sift(&mut self, bytes: &[u8], mut take: impl FnMut(Piece)) {
        let mut joined = std::mem::take(&mut self.held);
        let bytes = if joined.is_empty() {
            bytes
        } else {
            joined.extend_from_slice(bytes);
            &joined
        };
        let (mut shown, mut at, mut end) = (0, 0, bytes.len());
        while let Some(start) = memchr::memchr(ESC, &bytes[at..]).map(|found| at + found) {
            let window = &bytes[start..bytes.len().min(start + LONGEST)];
            let Some(length) = sequence_length(window).or((window.len() == LONGEST).then_some(1))
            else {
                self.held.extend_from_slice(window);
                end = start;
                break;
            };
            at = start + length;
            if let Some(piece) = private(&bytes[start..at]) {
                if shown < start {
                    take(Piece::Shown(&bytes[shown..start]));
                }
                take(piece);
                shown = at;
            }
        }
        if shown < end {
            take(Piece::Shown(&bytes[shown..end]));
        }
    }
}

/// The length of the sequence at the start of `bytes`, or of as much as is well formed.
fn sequence_length(bytes: &[u8]) -> Option<usize> {
    match *bytes.get(1)? {
        b'[' => {
            let end = 2 + bytes[2..].iter().position(|byte| !(0x20..0x40).contains(byte))?;
            Some(end + usize::from((0x40..0x7f).contains(&bytes[end])))
        }
        b']' | b'P' | b'_' => {
            let end = 2 + bytes[2..].iter().position(|&byte| byte < 0x20)?;
            Some(match bytes[end] {
                0x07 => end + 1,
                ESC if *bytes.get(end + 1)? == b'\\' => end + 2,
                _ => end,
            })
        }
        b'Z' => Some(2),
        _ => Some(1),
    }
}

fn private(sequence: &[u8]) -> Option<Piece<'_>> {
    let body = sequence.strip_suffix(b"\x07").or_else(|| sequence.strip_suffix(b"\x1b\\"));
    let is_query = match (&sequence[1..], body.map(|body| &body[1..])) {
        (_, Some([b']', b'1', b'3', b'3', b';', mark @ ..]))
            if mark.windows(7).any(|part| part.eq_ignore_ascii_case(b";okami=")) =>
        {
            return Some(Piece::Mark(mark));
        }
        (_, Some([b']', .., b';', b'?'] | [b'P', b'$' | b'+', b'q', ..] | [b'_', ..])) => true,
        // A list of colours may ask for any of them.
        (_, Some([b']', b'4' | b'5', b';', list @ ..] | [b']', b'1', b'0'..=b'9', list @ ..])) => {
            list.windows(3).any(|part| part == b";?;")
        }
        (
            [b'Z']
            | [b'[', .., b'c']
            | [b'[', .., b'$', b'p']
            | [b'[', b'>', .., b'q']
            | [b'[', b'?', .., b'm' | b'S'],
            _,
        ) => true,
        ([b'[', first, ..], _) if sequence.ends_with(b"n") => *first != b'>',
        // Reports of the window's size and title.
        ([b'[', b'1', b'0'..=b'9', .., b't'] | [b'[', b'2', b'0' | b'1', b't'], _) => true,
        // The kitty keyboard protocol would change what the person's keys send.
        ([b'[', b'<'..=b'?', .., b'u'], _) => true,
        _ => false,
    };
    is_query.then_some(Piece::Query(sequence))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_queries_are_picked_out_at_any_chunking() {
        let shown =
            "a\x1b[1;31mb\x1b]0;why?\x07\x1b]133;A\x07\x1b[22;0t\x1b[>4;2m\x1b7\x1b[u\x1b[1\n";
        let queries = "\x1b[6n\x1b[c\x1b[>0c\x1b[?2026$p\x1b]11;?\x1b\\\x1bP+q544e\x1b\\\x1b[18t\x1b[?u\x1b]4;1;?;2;red\x07";
        let all = format!("{shown}{queries}\x1b]133;C;okami=1\x07z\x1b]0;{}", "x".repeat(LONGEST));
        for size in [1, 2, 3, 7, 9999] {
            let (mut escape_filter, mut got) =
                (EscapeFilter::default(), [Vec::new(), Vec::new(), Vec::new()]);
            for chunk in all.as_bytes().chunks(size) {
                escape_filter.sift(chunk, |piece| match piece {
                    Piece::Shown(bytes) => got[0].extend(bytes),
                    Piece::Query(bytes) => got[1].extend(bytes),
                    Piece::Mark(bytes) => got[2].extend(bytes),
                });
            }
            let expected = [
                format!("{shown}z\x1b]0;{}", "x".repeat(LONGEST)),
                queries.into(),
                "C;okami=1".into(),
            ];
            assert_eq!(got.map(|bytes| String::from_utf8(bytes).unwrap()), expected);
        }
    }
}
