//! The secrets that a host knows of, and hiding them in errors.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::Workspace;
use crate::keeper::{Link, teach_unrecorded};
use crate::redact::{LEAST_CHARS, Look, Redactor, SecretFiles, held_by, is_hidden_anywhere};
use crate::{Error, ErrorCode, Result, interrupt, limits};

/// While it waits for a start, a host is asked this often whether to give up.
const INTERRUPT_CHECK: Duration = Duration::from_millis(20);

/// The values that a host has registered, shared by every handle that came from one `open`.
#[derive(Clone, Default)]
pub(super) struct Registered(Arc<Shared>);

#[derive(Default)]
struct Shared {
    values: Mutex<BTreeSet<String>>,
    starts: Mutex<Starts>,
    start_ended: Condvar,
}

/// The starts whose keepers may have an older set of values, and cannot be found in the store yet.
#[derive(Default)]
struct Starts {
    count: u64,
    /// Each with the pid of its host, since a fork has a copy and none of the threads.
    under_way: BTreeSet<(u32, u64)>,
}

/// A start counts as under way until this is dropped.
pub(super) struct Starting<'a>(&'a Shared, (u32, u64));

impl Drop for Starting<'_> {
    fn drop(&mut self) {
        self.0.starts.lock().under_way.remove(&self.1);
        self.0.start_ended.notify_all();
    }
}

impl Registered {
    /// To be called before a start reads the values.
    pub(super) fn starting(&self) -> Starting<'_> {
        let mut starts = self.0.starts.lock();
        starts.count += 1;
        let start = (std::process::id(), starts.count);
        starts.under_way.insert(start);
        Starting(&self.0, start)
    }

    /// Waits for the starts that are under way now. Later ones do not hold it up.
    fn wait_for_starts(&self) -> Result<()> {
        let pid = std::process::id();
        let so_far = (pid, 0)..=(pid, self.0.starts.lock().count);
        loop {
            let mut starts = self.0.starts.lock();
            if starts.under_way.range(so_far.clone()).next().is_none() {
                return Ok(());
            }
            self.0.start_ended.wait_for(&mut starts, INTERRUPT_CHECK);
            drop(starts);
            interrupt::check()?;
        }
    }
}

impl fmt::Debug for Registered {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} secrets", self.0.values.lock().len())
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
    /// and `limit_exceeded` once the values come to 1 MiB. `io` names each running process whose
    /// keeper did not answer, and so may still show the value. It is registered for all the others.
    pub fn register_secret(&self, value: &str) -> Result<()> {
        if value.split(char::is_control).all(|line| line.trim().chars().count() < LEAST_CHARS) {
            return Err(Error::invalid(format!(
                "a secret needs {LEAST_CHARS} characters in a row to be told from ordinary text"
            )));
        }
        let mut registered = self.secrets.0.values.lock();
        let others = registered.iter().filter(|known| *known != value).map(String::len);
        limits::check(
            "the set of secrets",
            others.sum::<usize>() + value.len(),
            limits::INPUT_BYTES,
            "bytes",
        )?;
        registered.insert(value.to_owned());
        drop(registered);
        self.secrets.wait_for_starts()?;
        self.teach_keepers(&[value.to_owned()])
    }

    fn teach_keepers(&self, secrets: &[String]) -> Result<()> {
        let mut failures = Vec::new();
        for id in self.store.ids().map_err(|error| self.store_error(error))? {
            let taught = match self.store.try_load(&id).map_err(|error| self.store_error(error))? {
                Ok(stored) if stored.kept => Link::new(&self.store, stored).teach(secrets),
                Ok(_) => Ok(()),
                // A damaged record can have a keeper that goes on writing.
                Err(_) => teach_unrecorded(&self.store.folder(&id), secrets),
            };
            match taught {
                Err(error) if error.code() == ErrorCode::Interrupted => return Err(error),
                Err(error) => failures.push(format!("process {id}: {error}")),
                Ok(()) => {}
            }
        }
        if failures.is_empty() {
            return Ok(());
        }
        let failures = failures.join("; ");
        Err(Error::io(
            "hide the secret everywhere",
            format_args!("{failures}; register it again, or kill what is named here"),
        ))
    }

    /// What hides this workspace's secrets as they are now, for text of the host's own.
    pub fn redactor(&self) -> Redactor {
        let mut files = SecretFiles::new(&self.root, &self.root, |name| std::env::var_os(name));
        let mut redactor = Redactor::default();
        redactor.learn([in_environment(), files.news(Look::Thorough)].concat());
        redactor.register(self.secrets.0.values.lock().clone());
        redactor
    }

    /// The values to hide wherever they are: those that are registered, and those in this process's
    /// environment that are no plain word. A keeper finds the rest itself.
    pub(super) fn known_secrets(&self) -> Vec<String> {
        let mut all = in_environment();
        all.retain(|value| is_hidden_anywhere(value));
        all.extend(self.secrets.0.values.lock().iter().cloned());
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

fn in_environment() -> Vec<String> {
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    held_by(std::env::vars_os().map(|(name, value)| (text(name), text(value))))
}
