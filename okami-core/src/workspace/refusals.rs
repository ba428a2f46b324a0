//! Adding what has been refused to the history.

use std::time::Duration;

use super::context::Context;
use crate::client::ask_own_keeper;
use crate::model::{EntryKind, HistoryEntry, Outcome, abridge};
use crate::os::log_failure;
use crate::protocol::Message;
use crate::store::HistoryLine;
use crate::{Error, ErrorCode};

/// What a call would do.
pub(super) struct Attempt<'a> {
    pub kind: EntryKind,
    pub place: Option<&'a str>,
    pub cmd: &'a str,
    /// The variables that it was given, whose secrets `cmd` may repeat.
    pub env: &'a [(String, String)],
}

impl Attempt<'_> {
    /// Stores it, if `error` is the word of the policy or the graph, or about an owner.
    pub(super) fn note(&self, context: &Context, error: &Error) {
        use ErrorCode::{NotOwner, PolicyDenied, ReadOnly, Unreachable};
        if !matches!(error.code(), PolicyDenied | ReadOnly | Unreachable | NotOwner) {
            return;
        }
        let redactor = context.redactor_for(self.cmd, self.env);
        let redact = |text: &str| abridge(&redactor.redact(text));
        // The way out, which follows, is for the caller.
        let message = error.message();
        let cause = message.split_once("); ").map_or(message, |it| &message[..=it.0.len()]);
        let entry = HistoryEntry {
            place: self.place.map(redact),
            reason: Some(redact(cause)),
            ..HistoryEntry::new(self.kind, &context.actor, &redact(self.cmd), Outcome::Blocked)
        };
        let stored = match &context.enclosing {
            Some(own) => {
                let refused = Message::Refused(Box::new(entry));
                ask_own_keeper::<()>(own, &refused, Duration::from_secs(5)).map(drop)
            }
            None => context.store.add_history(&HistoryLine::new(entry)),
        };
        log_failure("add a refusal to the history", stored);
    }
}
