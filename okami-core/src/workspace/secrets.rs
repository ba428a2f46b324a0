//! The secrets that a host knows of, and hiding them in errors.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Workspace;
use crate::keeper::{Link, Request};
use crate::redact::{EnvFiles, LEAST_CHARS, Redactor, held_by};
use crate::{Error, ErrorCode, Result, limits};

/// The values that a host has registered, shared by every handle that came from one `open`.
#[derive(Clone, Default)]
pub(super) struct Registered(Arc<Mutex<BTreeSet<String>>>);

impl fmt::Debug for Registered {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} secrets", self.0.lock().len())
    }
}

impl Workspace {
    /// Hides `value` from now on: in what runs in the workspace already, and in all that is started
    /// through any handle from the same [`Workspace::open`]. What is stored stays as it is, and the
    /// value itself is kept only in memory.
    ///
    /// # Errors
    ///
    /// `invalid_argument` for one of under 8 characters, which ordinary text would match too often,
    /// and `limit_exceeded` once the values come to 1 MiB.
    pub fn register_secret(&self, value: &str) -> Result<()> {
        if value.split(char::is_control).all(|line| line.trim().chars().count() < LEAST_CHARS) {
            return Err(Error::invalid(format!(
                "a secret needs {LEAST_CHARS} characters in a row to be told from ordinary text"
            )));
        }
        let mut registered = self.secrets.0.lock();
        let others = registered.iter().filter(|known| *known != value).map(String::len);
        limits::check(
            "the set of secrets",
            others.sum::<usize>() + value.len(),
            limits::INPUT_BYTES,
            "bytes",
        )?;
        registered.insert(value.to_owned());
        drop(registered);
        let all = self.store.readable().map_err(|error| self.store_error(error))?;
        all.filter(|stored| stored.kept).for_each(|stored| {
            Link::new(&self.store, stored).tell(&Request::Learn(vec![value.to_owned()]))
        });
        Ok(())
    }

    /// What hides this workspace's secrets as they are now, for text of the host's own.
    pub fn redactor(&self) -> Redactor {
        let mut redactor = Redactor::default();
        redactor.learn(
            [self.known_secrets(), EnvFiles::new(&self.root, &self.root).news(true)].concat(),
        );
        redactor
    }

    /// Those that are registered or in this process's environment. A keeper finds the rest itself.
    pub(super) fn known_secrets(&self) -> Vec<String> {
        let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        let mut all = held_by(std::env::vars_os().map(|(name, value)| (text(name), text(value))));
        all.extend(self.secrets.0.lock().iter().cloned());
        all
    }

    /// Runs `act`, whose error may repeat what the caller gave.
    pub(crate) fn redacting<T>(&self, act: impl FnOnce() -> Result<T>) -> Result<T> {
        act().map_err(|error| match error.code() {
            // These repeat nothing, and an interruption must be quick.
            ErrorCode::Interrupted | ErrorCode::Busy | ErrorCode::HumanTyping => error,
            _ => self.redactor().error(error),
        })
    }
}
