//! Running all the searches over a text.

use std::borrow::Cow;

use super::edits::{Edit, MASK, apply};
use super::key_block::{self, KeyBlock};
use super::pairs::PendingName;
use super::scan::{Hit, Scan};
use super::values::{MIN_SECRET_CHARS, Values};
use super::{key_tail, shapes, tokens};

/// Hides secrets in text: vendors' tokens, private keys, passwords in URLs, random values beside
/// a secret's name, and the values that it has been told of.
///
/// Okami does this to all that it stores and returns. A host can do the same to text of its own,
/// and gets one that knows a workspace's secrets from
/// [`Workspace::redactor`](crate::Workspace::redactor).
///
/// ```
/// let redactor = okami_core::Redactor::default();
/// assert_eq!(redactor.redact("redis://app:opensesame@db"), "redis://app:[redacted]@db");
/// ```
#[derive(Debug, Clone, Default)]
pub struct Redactor {
    pub(super) values: Values,
}

/// What earlier lines have left open.
#[derive(Debug, Clone, Default)]
pub(super) struct OpenState {
    key: KeyBlock,
    value: Option<PendingName>,
}

impl OpenState {
    pub(super) fn is_closed(&self) -> bool {
        !self.key.is_open() && self.value.is_none()
    }
}

impl Redactor {
    /// `text` with `[redacted]` in place of each secret.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        apply(text, self.edits(text.as_bytes(), &mut OpenState::default()))
    }

    /// Hides these values of variables from now on: a plain word beside a secret's name, and any
    /// other wherever it is.
    pub(crate) fn learn(&mut self, values: impl IntoIterator<Item = String>) {
        values.into_iter().for_each(|value| self.values.learn(&value));
    }

    /// Hides these values wherever they are, words too.
    pub(crate) fn register(&mut self, values: impl IntoIterator<Item = String>) {
        values.into_iter().for_each(|value| self.values.register(&value));
    }

    /// The same error, with its text redacted.
    pub(crate) fn error(&self, error: crate::Error) -> crate::Error {
        error.with_text(|text| self.redact(text).into_owned())
    }

    /// `carried` is the state at the start of `text`, and is left at its end.
    pub(super) fn hits(&self, text: &[u8], carried: &mut OpenState) -> Vec<Hit> {
        let mut scan = Scan { text, words: self.values.words(), hits: Vec::new() };
        let (markers, mut hits) = (shapes::find(&mut scan, &mut carried.value), scan.hits);
        let starts = Vec::from_iter(markers.iter().filter_map(|&at| key_block::start(text, at)));
        carried.key.walk(text, &starts, &mut hits);
        markers.iter().for_each(|&at| key_tail::find(text, at, &mut hits));
        tokens::find(text, &mut hits);
        self.values.find(text, &mut hits);
        hits
    }

    pub(super) fn edits(&self, text: &[u8], carried: &mut OpenState) -> Vec<Edit> {
        let sure = self.hits(text, carried).into_iter().filter(|hit| hit.sure);
        sure.map(|hit| (hit.secret, MASK)).collect()
    }

    /// The edits for a text that may go on at each of `stops`, which are in order. What could
    /// become a secret there is held back or, where the stop is `true`, hidden as one cut short.
    pub(super) fn open_edits(
        &self,
        text: &[u8],
        mut carried: OpenState,
        stops: &[(usize, bool)],
    ) -> Vec<Edit> {
        let mut edits = self.edits(text, &mut carried.clone());
        let mut line_start = 0;
        for &(stop, is_cut) in stops {
            let start = memchr::memrchr(b'\n', &text[line_start..stop])
                .map_or(line_start, |at| line_start + at + 1);
            self.hits(&text[line_start..start], &mut carried);
            line_start = start;
            let line = &text[start..stop];
            let mut hits = self.hits(line, &mut carried.clone());
            hits.extend(self.values.begun(line));
            // What is sure up to the cursor need not be with the old text that lies past it.
            for Hit { secret, sure, .. } in hits {
                let shown =
                    if sure || (is_cut && secret.len() >= MIN_SECRET_CHARS) { MASK } else { "" };
                if !is_cut || shown == MASK {
                    edits.push((start + secret.start..start + secret.end, shown));
                }
            }
        }
        edits
    }
}
