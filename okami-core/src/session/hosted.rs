//! A session inside the host: no files, no second process.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::viewer::Seated;
use super::{Attach, DEFAULT_SIZE, Engine, Input, Job, Sink, Viewer};
use crate::model::{KilledBy, Signal, State};
use crate::os::poll;
use crate::os::tree::Tree;
use crate::transcript::{QUIET, Search, Transcript, compile};
use crate::{Result, Screen, interrupt, limits};

const KEPT_LINES: usize = 10_000;
const KEPT_BYTES: usize = 16 << 20;

/// One child on a terminal or pipes, inside this process.
///
/// A session writes no files and needs no keeper. It keeps the last 10,000 lines of output, up to
/// 16 MiB. Dropping it kills the child and its descendants. For a job that outlives the host, use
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
#[derive(Debug)]
pub struct Session {
    engine: Arc<Engine<Recent>>,
    /// A fork of the host that drops its copy must not end the child.
    host: u32,
}

/// How to start a [`Session`].
#[derive(Debug, Clone)]
#[must_use]
pub struct SessionBuilder {
    cmd: String,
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
        let job = Job::new(&self.cmd, &self.cwd, &self.env, self.size)?;
        let transcript = Transcript::new(job.screen(KEPT_LINES)?, limits::LINE_BYTES);
        let child = job.spawn(None)?;
        let tree = Tree::Marked { leader: child.leader.clone(), marker: job.marker };
        Ok(Session {
            engine: Engine::run(child, tree, transcript, Recent::default())?,
            host: std::process::id(),
        })
    }
}

impl Session {
    /// Prepares to run a shell line, on a terminal unless told otherwise.
    pub fn builder(cmd: impl Into<String>) -> SessionBuilder {
        SessionBuilder {
            cmd: cmd.into(),
            cwd: ".".into(),
            env: Vec::new(),
            size: Some(DEFAULT_SIZE),
        }
    }

    /// The child's pid, which is also that of its process group.
    pub fn pid(&self) -> u32 {
        self.engine.lock().status.leader.pid.cast_unsigned()
    }

    /// Its state now. It is [`State::Lost`] if the host ignores SIGCHLD or reaped the child itself.
    pub fn state(&self) -> State {
        self.engine.lock().status.state.clone()
    }

    /// Whether it is blocked on its terminal, if the kernel gives evidence either way.
    pub fn waiting_for_input(&self) -> Option<bool> {
        self.engine.snapshot(true, None).waiting_for_input
    }

    /// Types at it.
    ///
    /// # Errors
    ///
    /// As [`Process::write`](crate::Process::write).
    pub fn write(&self, input: Input) -> Result<()> {
        self.engine.write(&input, None)
    }

    /// Attaches the person's side of its terminal.
    ///
    /// # Errors
    ///
    /// `not_interactive` on pipes, `not_running`, or a size that a [`Screen`] refuses.
    pub fn attach(&self, attach: Attach) -> Result<Viewer> {
        let seat = self.engine.attach(attach)?;
        Viewer::new(Seated(Arc::clone(&self.engine), seat), attach)
    }

    /// Changes the size of its terminal.
    ///
    /// # Errors
    ///
    /// `not_interactive` on pipes, `not_running`, or a size that a [`Screen`] refuses.
    pub fn resize(&self, cols: u16, rows: u16) -> Result<()> {
        self.engine.resize(cols, rows)
    }

    /// Signals its process group, or on a terminal the foreground group.
    ///
    /// # Errors
    ///
    /// `not_running` once it has ended.
    pub fn signal(&self, signal: Signal) -> Result<()> {
        self.engine.signal(signal)
    }

    /// Sends it and its descendants TERM, then KILL after `grace`, and returns once all are gone.
    ///
    /// # Errors
    ///
    /// `io` if one of them cannot be killed.
    pub fn kill(&self, grace: Duration) -> Result<State> {
        self.engine.kill(grace, KilledBy::Request).map(|()| self.state())
    }

    /// Waits for it to end, and returns its state then or at the timeout.
    pub fn wait(&self, timeout: Duration) -> State {
        self.engine
            .wait_until(poll::deadline(timeout), |inner| inner.status.state.has_ended())
            .status
            .state
            .clone()
    }

    /// Waits for a line that matches `pattern`, in what came after the last write or, with none,
    /// in all the output. `None` if the child ends or the time runs out first.
    ///
    /// # Errors
    ///
    /// `invalid_argument` if `pattern` is no regular expression, and `interrupted`.
    pub fn wait_for(&self, pattern: &str, timeout: Duration) -> Result<Option<String>> {
        let until = poll::deadline(timeout);
        let regex = compile("pattern", pattern)?;
        let mut inner = self.engine.drained();
        let search = Search::new(regex, None, &inner.tail());
        let mut next = search.first_line();
        loop {
            let (tail, ended) = (inner.tail(), inner.status.state.has_ended());
            let quiet_at = inner.last_output + QUIET;
            let quiet = ended || Instant::now() >= quiet_at;
            let found = inner.sink.since(next).find(|&(number, line)| search.matches(number, line));
            let found = found.map(|(_, line)| line).or_else(|| search.find_in(&tail, quiet));
            if found.is_some() || ended || Instant::now() >= until {
                return Ok(found.map(str::to_owned));
            }
            next = tail.live.first;
            let (seen, wake) = (inner.version, if quiet { until } else { until.min(quiet_at) });
            drop(inner);
            let wake = interrupt::check()?.map_or(wake, |ask_again| ask_again.min(wake));
            inner = self.engine.wait_until(wake, |inner| inner.version != seen);
        }
    }

    /// The last `lines` lines of output as plain text, an unfinished one included.
    pub fn tail(&self, lines: usize) -> String {
        let inner = self.engine.drained();
        let live = inner.transcript.live();
        let from = live.end().saturating_sub(lines as u64);
        let all =
            inner.sink.since(from).chain(live.numbered().filter(|&(number, _)| number >= from));
        all.map(|(_, line)| line).collect::<Vec<_>>().join("\n")
    }

    /// A copy of its screen, less the history; `None` on pipes.
    pub fn screen(&self) -> Option<Screen> {
        let (cols, rows, dump) = self.with_screen(|it| (it.cols(), it.rows(), it.dump()))?;
        let mut copy = Screen::new(cols, rows).ok()?;
        copy.feed(&dump);
        Some(copy)
    }

    /// Calls `look` with its screen; `None` on pipes. The session is locked meanwhile, so `look`
    /// must not use it.
    pub fn with_screen<T>(&self, look: impl FnOnce(&Screen) -> T) -> Option<T> {
        self.engine.drained().transcript.screen().map(look)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.host == std::process::id() {
            let _ = self.engine.kill(Duration::ZERO, KilledBy::HostGone);
        }
    }
}

/// The newest final lines.
#[derive(Debug, Default)]
struct Recent {
    lines: VecDeque<Box<str>>,
    first: u64,
    bytes: usize,
}

impl Recent {
    fn since(&self, from: u64) -> impl Iterator<Item = (u64, &str)> {
        let skip = from.saturating_sub(self.first).min(self.lines.len() as u64);
        (self.first + skip..).zip(self.lines.range(skip as usize..).map(|line| &**line))
    }
}

impl Sink for Recent {
    fn lines(&mut self, _first: u64, text: &str) {
        for line in text.split_terminator('\n') {
            self.bytes += line.len();
            self.lines.push_back(line.into());
            while self.lines.len() > KEPT_LINES || self.bytes > KEPT_BYTES {
                self.bytes -= self.lines.pop_front().map_or(0, |oldest| oldest.len());
                self.first += 1;
            }
        }
    }
}
