//! The secret values that a host has registered or has in its environment.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::client::{Link, register_unrecorded};
use crate::redact::{
    MIN_SECRET_CHARS, Redactor, SearchScope, SecretFiles, held_by, is_hidden_anywhere,
};
use crate::session::Request;
use crate::store::{LoadError, Store};
use crate::{Error, ErrorCode, Result, interrupt, limits};

/// While it waits for a start, a host is asked this often whether to give up.
const INTERRUPT_CHECK: Duration = Duration::from_millis(20);

/// The values that a host has registered, shared by every handle that came from one `open`.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Arc<Shared>);

type Environment = Vec<(OsString, OsString)>;

#[derive(Default)]
struct Shared {
    values: Mutex<BTreeSet<String>>,
    /// This process's environment when it was last searched, and what that gave.
    environment: Mutex<(Environment, Vec<String>)>,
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

impl Secrets {
    pub(crate) fn register(&self, store: &Store, value: &str) -> Result<()> {
        self.add(value)?;
        self.wait_for_starts()?;
        tell_keepers(store, &[value.to_owned()])
    }

    /// Keeps a value, and tells nobody.
    pub(crate) fn add(&self, value: &str) -> Result<()> {
        if value.split(char::is_control).all(|line| line.trim().chars().count() < MIN_SECRET_CHARS)
        {
            return Err(Error::invalid(format!(
                "a secret needs {MIN_SECRET_CHARS} characters in a row to be told from ordinary text"
            )));
        }
        let mut registered = self.0.values.lock();
        let others = registered.iter().filter(|known| *known != value).map(String::len);
        limits::check(
            "the set of secrets",
            others.sum::<usize>() + value.len(),
            limits::INPUT_BYTES,
            "bytes",
        )?;
        registered.insert(value.to_owned());
        Ok(())
    }

    pub(crate) fn redactor(&self, root: &Path, cwd: &Path) -> Redactor {
        let mut files = SecretFiles::new(root, cwd, |name| std::env::var_os(name));
        let mut redactor = self.redactor_without_files();
        redactor.learn(files.news(SearchScope::Thorough));
        redactor
    }

    pub(crate) fn redactor_without_files(&self) -> Redactor {
        let mut redactor = Redactor::default();
        redactor.learn(self.in_environment());
        redactor.register(self.0.values.lock().clone());
        redactor
    }

    /// The values to hide wherever they are: those that are registered, and those in this process's
    /// environment that are no plain word. A keeper finds the rest itself.
    pub(super) fn values(&self) -> Vec<String> {
        let mut all = self.in_environment();
        all.retain(|value| is_hidden_anywhere(value));
        all.extend(self.0.values.lock().iter().cloned());
        all
    }

    fn in_environment(&self) -> Vec<String> {
        let now = Vec::from_iter(std::env::vars_os());
        let search = || {
            held_by(
                now.iter().map(|(name, value)| (name.to_string_lossy(), value.to_string_lossy())),
            )
        };
        // In a fork, the lock may be held for good.
        let Some(mut last) = self.0.environment.try_lock() else { return search() };
        if last.0 != now {
            *last = (now.clone(), search());
        }
        last.1.clone()
    }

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

impl fmt::Debug for Secrets {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} secrets", self.0.values.lock().len())
    }
}

fn tell_keepers(store: &Store, secrets: &[String]) -> Result<()> {
    let unreadable = |cause| store.error(cause);
    let mut failures = Vec::new();
    for id in store.index().and_then(|mut index| index.running()).map_err(unreadable)? {
        let told = match store.try_load(&id).map_err(unreadable)? {
            Ok(stored) if stored.kept => {
                Link::new(store, stored).tell(Request::Register(secrets.to_vec()))
            }
            Ok(_) | Err(LoadError::Gone) => Ok(()),
            // A damaged record can have a keeper that goes on writing.
            Err(_) => register_unrecorded(&store.folder(&id), secrets),
        };
        match told {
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
