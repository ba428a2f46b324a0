//! The mark by which a shell tells of a line that the person has entered.

/// The hooks cut a line to this many characters, which keeps its mark below the filter's limit.
const LONGEST: usize = 900;

/// A line that is about to run.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Entered {
    /// The status of the command before it, which may have had no prompt after it.
    pub last_status: Option<i32>,
    /// Else it is only the last line of the shell's history, which this one may or may not repeat.
    pub is_certain: bool,
    /// It is empty if the shell keeps it out of its history.
    pub line: String,
}

impl Entered {
    /// Reads what follows `133;`, if it ends in `nonce`.
    pub(crate) fn parse(payload: &[u8], nonce: &str) -> Option<Entered> {
        let payload = String::from_utf8_lossy(payload.strip_prefix(b"L;")?);
        let fields = payload.strip_suffix(nonce)?.strip_suffix(";okami=")?;
        let (status, rest) = fields.split_once(';')?;
        let (certain, mut line) = rest.split_once(';')?;
        // Cut in two, a secret would no longer be known for one.
        let is_cut = line.len() >= LONGEST;
        if is_cut {
            line = line.rsplit_once([' ', '␤']).unwrap_or_default().0;
        }
        let line = line.trim().replace('␤', "\n") + if is_cut { " …" } else { "" };
        Some(Entered { last_status: status.parse().ok(), is_certain: certain == "1", line })
    }
}
