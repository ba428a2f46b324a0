//! The mark by which a shell tells of a line that the person has entered.

/// The hooks cut a line to this many characters, which keeps its mark below the filter's limit.
const LONGEST: usize = 900;

/// A line that is about to run.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Entered {
    /// The status of the command before it, which may have had no prompt after it.
    pub last_status: Option<i32>,
    pub source: Source,
    pub line: String,
}

/// Where a shell has taken the text of a line from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// The line itself.
    Line,
    /// The end of its history, which lacks a line that is left out or that repeats the last. It has
    /// its number there, if it has come since the prompt.
    History(Option<u64>),
}

impl Entered {
    /// Reads what follows `133;`, if it ends in `nonce`.
    pub(crate) fn parse(payload: &[u8], nonce: &str) -> Option<Entered> {
        let payload = String::from_utf8_lossy(payload.strip_prefix(b"L;")?);
        let fields = payload.strip_suffix(nonce)?.strip_suffix(";okami=")?;
        let (status, rest) = fields.split_once(';')?;
        let (number, mut line) = rest.split_once(';')?;
        // Cut in two, a secret would no longer be known for one.
        let is_cut = line.len() >= LONGEST;
        if is_cut {
            line = line.rsplit_once([' ', '␤']).unwrap_or_default().0;
        }
        let line = line.trim().replace('␤', "\n") + if is_cut { " …" } else { "" };
        let source =
            if number == "+" { Source::Line } else { Source::History(number.parse().ok()) };
        Some(Entered { last_status: status.parse().ok(), source, line })
    }
}
