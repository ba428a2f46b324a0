//! The host's handle on its session.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::recent::Recent;
use super::shared::{Inner, Shared, wait_in};
use crate::client::{KeeperAttachment, Viewer};
use crate::job::{DEFAULT_SIZE, Job, Program};
use crate::model::{Actor, KilledBy, Signal, State};
use crate::os::{self, Host, log_failure, poll};
use crate::pending::Pending;
use crate::session::{Attach, Input, Request, check_running};
use crate::supervisor::{Child, Mailbox, Supervisor};
use crate::transcript::{Decoder, QUIET, Search, Transcript, compile};
use crate::{Error, Result, Screen, limits};

/// The rows that its screen keeps after they have scrolled away, and the most lines in a tail.
const HISTORY: usize = 10_000;

/// One child on a terminal or pipes, inside this process.
///
/// A session writes no files and needs no keeper. It keeps the last 16 MiB of output.
/// Dropping it kills the child and its descendants. For a job that outlives the host, use
/// [`Workspace::start`](crate::Workspace::start).
///
/// It is the host's own, so no policy judges it and nothing in it is redacted. For those, see
/// [`SandboxPolicy::check`](crate::SandboxPolicy::check) and [`Redactor`](crate::Redactor).
///
/// ```
/// use std::time::Duration;
/// use okami_core::{Input, Session};
///
/// let patience = Duration::from_secs(30);
/// let session = Session::builder("printf 'Name? '; read name; echo Hello, $name").spawn()?;
/// session.wait_for("Name", patience)?;
/// session.write(Input::line("Ada"))?;
/// assert_eq!(session.wait(patience).exit_code(), Some(0));
/// assert_eq!(session.tail(1), "Hello, Ada");
/// # Ok::<(), okami_core::Error>(())
/// ```
pub struct Session {
    shared: Arc<Shared>,
    /// A fork of the host that drops its copy must not end the child.
    host: Host,
}

/// How to start a [`Session`].
#[derive(Debug, Clone)]
#[must_use]
pub struct SessionBuilder {
    program: Program,
    cwd: PathBuf,
    env: Vec<(String, String)>,
    size: Option<(u16, u16)>,
}

impl SessionBuilder {
    /// The folder to run in, instead of the current one.
    pub fn cwd(self, cwd: impl Into<PathBuf>) -> SessionBuilder {
        SessionBuilder { cwd: cwd.into(), ..self }
    }

    /// Sets a variable, over this process's environment.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> SessionBuilder {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Runs it on a terminal of this size, instead of 120 by 40.
    pub fn size(self, cols: u16, rows: u16) -> SessionBuilder {
        SessionBuilder { size: Some((cols, rows)), ..self }
    }

    /// Runs it with no terminal: its input is empty, and its output and errors share a pipe.
    pub fn pipes(self) -> SessionBuilder {
        SessionBuilder { size: None, ..self }
    }

    /// Starts the command.
    ///
    /// # Errors
    ///
    /// `invalid_argument` or `limit_exceeded` for a bad command, folder, variable or size. A
    /// program that is not found is no error: its shell exits with 127.
    pub fn spawn(self) -> Result<Session> {
        let job = Job::new(self.program, &self.cwd, &self.env, self.size)?;
        let decoder = Decoder::new(job.screen(HISTORY)?, limits::LINE_BYTES);
        let mailbox = Mailbox::new().map_err(|error| Error::io("start the process", error))?;
        let supervisor = Supervisor::new(Child::spawn(&job, None, None)?, decoder, None, mailbox)?;
        let transcript = Transcript::new(0, limits::LINE_BYTES, None);
        let inner = Mutex::new(Inner {
            supervisor,
            transcript,
            recent: Recent::default(),
            until_change: Vec::new(),
            until_end: Vec::new(),
        });
        let shared = Arc::new(Shared { inner, ended: Condvar::new() });
        let own = Arc::clone(&shared);
        let started = os::signal::spawn_without_signals("okami-session", move || own.run());
        started.map_err(|error| shared.inner.lock().supervisor.abandon(error))?;
        Ok(Session { shared, host: Host::current() })
    }
}

impl Session {
    /// Prepares to run a shell line, on a terminal unless told otherwise.
    pub fn builder(cmd: impl Into<String>) -> SessionBuilder {
        Session::of(Program::Line(cmd.into()))
    }

    /// The same for a program and its arguments, which no shell reads.
    pub fn args(words: impl IntoIterator<Item = impl Into<String>>) -> SessionBuilder {
        Session::of(Program::of_words(words))
    }

    pub(crate) fn of(program: Program) -> SessionBuilder {
        SessionBuilder { program, cwd: ".".into(), env: Vec::new(), size: Some(DEFAULT_SIZE) }
    }

    /// The child's pid, which is also that of its process group.
    pub fn pid(&self) -> u32 {
        self.shared.inner.lock().supervisor.machine.status().leader.pid.cast_unsigned()
    }

    /// Its state now. It is [`State::Lost`] if the host ignores SIGCHLD or reaped the child itself.
    pub fn state(&self) -> State {
        self.shared.inner.lock().supervisor.machine.status().state.clone()
    }

    /// Whether it is blocked on its terminal, if the kernel gives evidence either way.
    pub fn waiting_for_input(&self) -> Option<bool> {
        self.shared.request(Request::Look { probe: true, command: None }).ok()?.waiting_for_input
    }

    /// Types at it.
    ///
    /// # Errors
    ///
    /// As [`Process::write`](crate::Process::write).
    pub fn write(&self, input: Input) -> Result<()> {
        self.shared.request(Request::Write { input, context: None, actor: None }).map(drop)
    }

    pub(crate) fn begin_write(&self, input: Input) -> Pending<()> {
        self.shared.begin(Request::Write { input, context: None, actor: None }).map(|_| Ok(()))
    }

    /// Attaches the person's side of its terminal.
    ///
    /// # Errors
    ///
    /// `not_interactive` on pipes, `not_running`, or a size that a [`Screen`] refuses.
    pub fn attach(&self, attach: Attach) -> Result<Viewer> {
        let failed = |error| Error::io("attach", error);
        let (ours, theirs) = os::socket::pair().map_err(failed)?;
        let mut inner = self.shared.drained();
        inner.supervisor.machine.check_interactive()?;
        inner.supervisor.accept(theirs).map_err(failed)?;
        drop(inner);
        KeeperAttachment::attach(ours, attach, None)
            .or_else(|error| check_running(&self.state()).and(Err(failed(error))))?
    }

    /// Changes the size of its terminal.
    ///
    /// # Errors
    ///
    /// `not_interactive` on pipes, `not_running`, or a size that a [`Screen`] refuses.
    pub fn resize(&self, cols: u16, rows: u16) -> Result<()> {
        self.shared.request(Request::Resize { cols, rows }).map(drop)
    }

    /// Signals its process group, or on a terminal the foreground group.
    ///
    /// # Errors
    ///
    /// `not_running` once it has ended.
    pub fn signal(&self, signal: Signal) -> Result<()> {
        self.shared.request(Request::Signal { actor: Actor::Human, signal }).map(drop)
    }

    /// Sends it and its descendants TERM, then KILL after `grace`, and returns once all are gone.
    ///
    /// # Errors
    ///
    /// `io` if one of them cannot be killed.
    pub fn kill(&self, grace: Duration) -> Result<State> {
        Ok(self.shared.request(kill(grace, KilledBy::Request))?.status.state)
    }

    pub(crate) fn begin_kill(&self, grace: Duration) -> Pending<State> {
        self.shared.begin(kill(grace, KilledBy::Request)).map(|killed| Ok(killed.status.state))
    }

    /// Waits for it to end, and returns its state then or at the timeout.
    pub fn wait(&self, timeout: Duration) -> State {
        let (mut inner, until) = (self.shared.inner.lock(), poll::deadline(timeout));
        let runs = |inner: &mut Inner| !inner.supervisor.machine.status().state.has_ended();
        self.shared.ended.wait_while_until(&mut inner, runs, until);
        inner.supervisor.machine.status().state.clone()
    }

    pub(crate) fn begin_wait(&self, timeout: Duration) -> Pending<State> {
        Pending::begin(|| {
            let (mut inner, shared) = (self.shared.inner.lock(), Arc::clone(&self.shared));
            let state = inner.supervisor.machine.status().state.clone();
            if state.has_ended() {
                return Ok(Pending::ready(Ok(state)));
            }
            let woken = wait_in(&mut inner.until_end, poll::deadline(timeout))?;
            Ok(woken
                .map(move |_| Ok(shared.inner.lock().supervisor.machine.status().state.clone())))
        })
    }

    /// Waits for a line that matches `pattern`, in what came after the last write or, with none,
    /// in all the output. `None` if the child ends or the time runs out first.
    ///
    /// # Errors
    ///
    /// `invalid_argument` if `pattern` is no regular expression, and `interrupted`.
    pub fn wait_for(&self, pattern: &str, timeout: Duration) -> Result<Option<String>> {
        self.begin_wait_for(pattern, timeout).wait()
    }

    pub(crate) fn begin_wait_for(
        &self,
        pattern: &str,
        timeout: Duration,
    ) -> Pending<Option<String>> {
        Pending::begin(|| {
            let (until, regex) = (poll::deadline(timeout), compile("pattern", pattern)?);
            let mut inner = self.shared.drained();
            let search = Search::after_write(regex, &inner.tail());
            let key = inner.recent.search(search);
            drop(inner);
            Searching { shared: Arc::clone(&self.shared), key, until }.step()
        })
    }

    /// The last `lines` lines of output as plain text, an unfinished one included.
    pub fn tail(&self, lines: usize) -> String {
        let inner = self.shared.drained();
        let live = inner.tail().live;
        let from = live.end().saturating_sub(lines.min(HISTORY) as u64);
        let all =
            inner.recent.since(from).chain(live.numbered().filter(|&(number, _)| number >= from));
        all.map(|(_, line)| line).collect::<Vec<_>>().join("\n")
    }

    /// A copy of its screen, less the history; `None` on pipes.
    pub fn screen(&self) -> Option<Screen> {
        let (cols, rows, dump) = self.with_screen(|it| (it.cols(), it.rows(), it.dump()))?;
        let mut copy = Screen::new(cols, rows).ok()?;
        copy.feed(&dump);
        Some(copy)
    }

    /// The rows of its screen that look different than at the last call, as from
    /// [`Screen::take_changed_rows`]. Read their cells afterwards, and no change is missed.
    pub fn take_changed_rows(&self) -> Vec<u16> {
        self.shared.drained().supervisor.machine.take_changed_rows()
    }

    /// Calls `look` with its screen; `None` on pipes. The session is locked meanwhile, so `look`
    /// must not use it.
    pub fn with_screen<T>(&self, look: impl FnOnce(&Screen) -> T) -> Option<T> {
        self.shared.drained().supervisor.machine.decoder().screen().map(look)
    }
}

fn kill(grace: Duration, by: KilledBy) -> Request {
    Request::Kill { actor: Actor::Human, grace, by }
}

/// A search under way. Dropping it, which locks the session, ends it.
struct Searching {
    shared: Arc<Shared>,
    key: u64,
    until: Instant,
}

impl Searching {
    fn step(self) -> Result<Pending<Option<String>>> {
        let mut inner = self.shared.inner.lock();
        let (machine, tail) = (&inner.supervisor.machine, inner.tail());
        let (ended, quiet_at) = (machine.status().state.has_ended(), machine.last_output() + QUIET);
        let quiet = ended || Instant::now() >= quiet_at;
        let search = inner.recent.searches.get(&self.key);
        let found = search.and_then(|(search, found)| {
            found.clone().or_else(|| Some(search.find_in(&tail, quiet)?.text))
        });
        if found.is_some() || ended || Instant::now() >= self.until {
            return Ok(Pending::ready(Ok(found)));
        }
        let wake = if quiet { self.until } else { self.until.min(quiet_at) };
        let woken = wait_in(&mut inner.until_change, wake)?;
        drop(inner);
        Ok(woken.then(move |_| self.step()))
    }
}

impl Drop for Searching {
    fn drop(&mut self) {
        self.shared.inner.lock().recent.searches.remove(&self.key);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.host.is_current() {
            let request = kill(Duration::ZERO, KilledBy::HostGone);
            log_failure("end a session", self.shared.request(request));
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Session").finish_non_exhaustive()
    }
}
