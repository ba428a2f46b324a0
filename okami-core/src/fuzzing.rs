//! The private parsers, for the targets in `fuzz/`. No ordinary build has this module.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::protocol::{FrameReader, GREETING, Message, SpawnRequest};
use crate::session::Snapshot;
use crate::shell::Mark;
use crate::transcript::{Decoder, Entry, EscapeFilter, Piece, Transcript};
use crate::{Redactor, Result, Screen};

/// Reads a message and gives the bytes that sending it makes, or `None` if it is not understood.
pub type Relay = fn(&[u8]) -> Option<Vec<u8>>;

/// One for each type of message, to a keeper and from it. None is acted on.
pub const RELAYS: [Relay; 3] = [relay::<SpawnRequest>, relay::<Message>, relay::<Result<Snapshot>>];

fn relay<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Option<Vec<u8>> {
    let message: T = serde_json::from_slice(bytes).ok()?;
    Some(serde_json::to_vec(&message).expect("what was received can be sent"))
}

/// The frames in what follows a greeting, in their debug form, when it comes in chunks of `size`.
pub fn frames(bytes: &[u8], size: usize) -> String {
    let (mut reader, mut frames) = (FrameReader::default(), Vec::new());
    let mut chunks = [GREETING].into_iter().chain(bytes.chunks(size));
    let is_whole = chunks.all(|chunk| reader.read(chunk, &mut frames).is_ok());
    format!("{is_whole} {frames:?}")
}

/// A child's output on its way to the log, as a session takes it.
pub struct Output {
    escape_filter: EscapeFilter,
    decoder: Decoder,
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
        let (decoder, transcript) =
            (Decoder::new(screen, line_bytes), Transcript::new(0, line_bytes, redactor));
        Output {
            escape_filter: EscapeFilter::default(),
            decoder,
            transcript,
            sorted: Sorted::default(),
        }
    }

    /// Takes a chunk.
    pub fn feed(&mut self, bytes: &[u8]) {
        let Output { escape_filter, decoder, sorted, .. } = self;
        match decoder.screen() {
            None => decoder.feed(bytes),
            Some(_) => escape_filter.sift(bytes, |piece| match piece {
                Piece::Shown(bytes) | Piece::Query(bytes) => {
                    sorted.shown.extend(if matches!(piece, Piece::Shown(_)) { bytes } else { &[] });
                    decoder.feed(bytes);
                }
                Piece::Mark(payload) => {
                    sorted
                        .marks
                        .extend(Mark::parse(payload, NONCE).map(|mark| format!("{mark:?}")));
                }
            }),
        }
        let text = self.decoder.take_text();
        self.add(Entry::Text(text));
    }

    fn add(&mut self, entry: Entry) {
        self.transcript.add(entry, &mut |first, text: &str| self.sorted.add(first, text));
    }

    /// The lines that are not final yet, with their numbers.
    pub fn live(&self) -> Vec<(u64, String)> {
        let live = self.transcript.tail(&self.decoder.live_text(false)).live;
        live.numbered().map(|(number, line)| (number, line.into())).collect()
    }

    /// What an agent sees of its screen.
    pub fn screen_text(&self) -> Option<String> {
        self.decoder.screen().map(|_| self.transcript.screen_text(&self.decoder.live_text(true)))
    }

    /// Ends the output. A program that was `cut_short` may have been halfway through a secret.
    pub fn finish(mut self, cut_short: bool) -> Sorted {
        let (text, before) = (self.decoder.finish(), self.decoder.take_text());
        self.add(Entry::Text(before));
        self.add(Entry::Last { text, cut_short });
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
