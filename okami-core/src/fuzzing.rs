//! The private parsers, for the targets in `fuzz/`. No ordinary build has this module.

pub use crate::keeper::fuzzing::{RELAYS, Relay};
use crate::shell::Mark;
use crate::transcript::{EscapeFilter, Piece, Transcript};
use crate::{Redactor, Screen};

/// A child's output on its way to the log, as a session takes it.
pub struct Output {
    escape_filter: EscapeFilter,
    transcript: Transcript,
    /// What has come out so far.
    pub sorted: Sorted,
}

/// Where the parts of some output went.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Sorted {
    /// The final lines, with their numbers.
    pub lines: Vec<(u64, String)>,
    /// What a viewer would get.
    pub shown: Vec<u8>,
    /// The marks that end in [`NONCE`], in their debug form.
    pub marks: Vec<String>,
}

/// What the shell's marks end in.
pub const NONCE: &str = "7";

impl Sorted {
    fn add(&mut self, first: u64, text: &str) {
        assert!(text.ends_with('\n'), "an unfinished line was handed on");
        self.lines.extend((first..).zip(text.split_terminator('\n').map(String::from)));
    }
}

impl Output {
    /// From a terminal with this `screen`, or from a pipe.
    pub fn new(screen: Option<Screen>, line_bytes: usize, redactor: Option<Redactor>) -> Output {
        let mut transcript = Transcript::new(screen, line_bytes);
        if let Some(redactor) = redactor {
            transcript = transcript.redacting(redactor);
        }
        Output { escape_filter: EscapeFilter::default(), transcript, sorted: Sorted::default() }
    }

    /// Takes a chunk.
    pub fn feed(&mut self, bytes: &[u8]) {
        let Output { escape_filter, transcript, sorted } = self;
        if transcript.screen().is_none() {
            return transcript.feed(bytes, &mut |first, text: &str| sorted.add(first, text));
        }
        escape_filter.sift(bytes, |piece| match piece {
            Piece::Shown(bytes) | Piece::Query(bytes) => {
                sorted.shown.extend(if matches!(piece, Piece::Shown(_)) { bytes } else { &[] });
                transcript.feed(bytes, &mut |first, text: &str| sorted.add(first, text));
            }
            Piece::Mark(payload) => {
                sorted.marks.extend(Mark::parse(payload, NONCE).map(|mark| format!("{mark:?}")));
            }
        });
    }

    /// The lines that are not final yet, with their numbers.
    pub fn live(&self) -> Vec<(u64, String)> {
        self.transcript.live().numbered().map(|(number, line)| (number, line.into())).collect()
    }

    /// What an agent sees of its screen.
    pub fn screen_text(&self) -> Option<String> {
        self.transcript.screen_text()
    }

    /// Ends the output. A program that was `cut_short` may have been halfway through a secret.
    pub fn finish(mut self, cut_short: bool) -> Sorted {
        self.transcript.finish(cut_short, &mut |first, text: &str| self.sorted.add(first, text));
        self.sorted
    }
}

/// A redactor that knows the secrets in this `.env` file, and those that it assigns as a command.
pub fn redactor_of(text: &str) -> Redactor {
    let mut redactor = Redactor::default();
    redactor.learn([crate::redact::listed_in(text), crate::redact::assigned_in(text)].concat());
    redactor
}

/// Whether a shell would ask for more lines after these.
pub fn is_unfinished(cmd: &str) -> bool {
    crate::policy::is_unfinished(cmd)
}

/// What a schedule that was resumed in this workspace knows it by.
pub fn fingerprint(workspace: &std::path::Path) -> String {
    let store = crate::store::Store::open(workspace);
    store.and_then(|store| store.prepare().map(|()| store.fingerprint())).unwrap_or_default()
}
