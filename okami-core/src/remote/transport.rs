//! One run of `ssh`, `docker exec` or `kubectl exec`, and what its failure means.

use std::fmt::Display;
use std::io::{self, PipeReader, Read};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::address::Address;
use super::channel::GOODBYE;
use super::message::{self, GREETING, Hello, VERSION, Welcome};
use super::scripts;
use crate::os::poll::{self, PollSet};
use crate::os::{self, log_failure};
use crate::{Error, ErrorCode, Result};

/// How long the far side may be silent while it is being reached.
const SILENCE: Duration = Duration::from_secs(30);
const SILENT: &str = "nothing has come for";
/// The most bytes that are kept of the command's stderr, and taken before a greeting.
const TEXT_BYTES: usize = 64 << 10;
/// What the engines say where another try would change nothing, or could lock an account.
const FINAL: [&str; 10] = [
    "Permission denied (",
    "Too many authentication failures",
    "Host key verification failed",
    "No such container",
    "is not running",
    "(NotFound)",
    "(Forbidden)",
    "Unauthorized",
    "must be logged in",
    "completed pod",
];

/// Why the far side was not reached.
pub(super) struct Failure {
    pub error: Error,
    pub may_pass: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure { error, may_pass: false }
    }
}

pub(super) struct Transport {
    address: Address,
    /// The command's stdin and stdout. It never blocks.
    pub socket: Arc<UnixStream>,
    stderr: Option<PipeReader>,
    said: Vec<u8>,
    command: Child,
    /// Says goodbye for the host once its stdin closes, and so also if the host is killed.
    watchdog: Option<Child>,
}

impl Transport {
    /// Has the far side run `script`.
    pub(super) fn start(address: &Address, script: &str, arguments: &[&str]) -> Result<Transport> {
        let mut command = address.engine.command(script, arguments)?;
        let mut spawn = || {
            let ((ours, theirs), (stderr, its_stderr)) = (os::socket::pair()?, io::pipe()?);
            ours.set_nonblocking(true)?;
            poll::set_nonblocking(stderr.as_fd())?;
            command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs));
            // Ctrl-C is for the host, and the person's terminal is not for its questions.
            os::child::isolate(command.stderr(its_stderr), false);
            io::Result::Ok((ours, stderr, command.spawn()?))
        };
        let (socket, stderr, command) = spawn().map_err(|error| {
            let program = address.engine.program();
            cannot_reach(address, format_args!("cannot run {program}: {error}; is it on PATH?"))
        })?;
        let (address, socket, stderr) = (address.clone(), Arc::new(socket), Some(stderr));
        Ok(Transport { address, socket, stderr, said: Vec::new(), command, watchdog: None })
    }

    /// Reaches `okami serve`. It gives up once `wake` is readable and `go_on` fails.
    pub(super) fn connect(
        address: &Address,
        hello: &Hello,
        wake: BorrowedFd,
        go_on: &dyn Fn() -> Result<()>,
    ) -> Result<(Transport, Welcome), Failure> {
        let mut transport = Transport::start(address, &scripts::serve(&address.engine), &[])?;
        let mut line = Vec::new();
        message::write_line(&mut line, hello).map_err(|error| cannot_reach(address, error))?;
        let (before, version) = transport.exchange(&line, GREETING, Some(wake), go_on)?;
        if version != VERSION {
            let version = brief(version.as_bytes());
            let cause = format!(
                "it has okami {version}, and this is {VERSION}; run okami install {address}"
            );
            return Err(cannot_reach(address, cause).into());
        }
        if !before.is_empty() {
            let cause = format!(
                "something there prints {:?} before Okami starts; have the shell's start-up files print only when it is interactive",
                brief(&before)
            );
            return Err(cannot_reach(address, cause).into());
        }
        let (_, welcome) = transport.exchange(b"", "", Some(wake), go_on)?;
        let welcome: Result<Welcome> = message::parse(welcome.as_bytes())?;
        let welcome = welcome.map_err(|error| error.about(address))?;
        transport.watchdog = log_failure("watch for this program's end", transport.watch_host());
        Ok((transport, welcome))
    }

    fn watch_host(&self) -> io::Result<Child> {
        let mut command = Command::new("/bin/sh");
        // The socket may be full, and does not block.
        let script =
            format!("read line; for try in 1 2 3 4 5; do printf {GOODBYE} && break; sleep 1; done");
        command.args(["-c", &script, "okami-watchdog"]);
        command.stdin(Stdio::piped()).stdout(OwnedFd::from(self.socket.try_clone()?));
        os::child::isolate(command.stderr(Stdio::null()).env_clear().current_dir("/"), false);
        command.spawn()
    }

    /// Sends `input`, and reads to the end of the first line that has `mark`, and no further. Gives
    /// what came before and after the mark.
    pub(super) fn exchange(
        &mut self,
        mut input: &[u8],
        mark: &str,
        wake: Option<BorrowedFd>,
        go_on: &dyn Fn() -> Result<()>,
    ) -> Result<(Vec<u8>, String), Failure> {
        let (mut output, mut byte, mut until) = (Vec::new(), [0], poll::deadline(SILENCE));
        while output.len() < TEXT_BYTES {
            match (&*self.socket).read(&mut byte) {
                Ok(1) if byte != *b"\n" => output.extend(byte),
                Ok(1) => match memchr::memmem::find(&output, mark.as_bytes()) {
                    Some(at) => {
                        let after = String::from_utf8_lossy(&output[at + mark.len()..]).into();
                        return Ok((output[..at].to_vec(), after));
                    }
                    None => output.extend(byte),
                },
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    // If it takes no more, its output says why.
                    let sent = os::socket::send(&self.socket, input).unwrap_or(input.len());
                    if sent > 0 {
                        (input, until) = (&input[sent..], poll::deadline(SILENCE));
                    }
                    if Instant::now() >= until {
                        output.extend(format!(" {SILENT} {SILENCE:?}").bytes());
                        break;
                    }
                    let look_at =
                        if wake.is_some() { until } else { poll::deadline(SILENCE / 300) };
                    self.wait(!input.is_empty(), wake, Some(look_at));
                    go_on()?;
                }
                _ => break,
            }
        }
        Err(self.failure(&output))
    }

    /// Blocks until the socket or `wake` is ready, or `until`. Returns whether the socket can be read.
    pub(super) fn wait(
        &mut self,
        writes: bool,
        wake: Option<BorrowedFd>,
        until: Option<Instant>,
    ) -> bool {
        let mut set = PollSet::default();
        let socket = set.add(self.socket.as_fd(), true, writes);
        let stderr = self.stderr.as_ref().map(|it| set.add(it.as_fd(), true, false));
        wake.map(|wake| set.add(wake, true, false));
        let ready = set.wait(until);
        if stderr.is_some_and(|stderr| ready.is_readable(stderr)) {
            self.read_stderr();
        }
        ready.is_readable(socket)
    }

    fn read_stderr(&mut self) {
        let Some(stderr) = &self.stderr else { return };
        if stderr.take(TEXT_BYTES as u64).read_to_end(&mut self.said).is_ok_and(|n| n < TEXT_BYTES)
        {
            self.stderr = None;
        }
        self.said.drain(..self.said.len().saturating_sub(TEXT_BYTES));
    }

    /// Why it has ended, having printed `output`.
    fn failure(&mut self, output: &[u8]) -> Failure {
        self.await_exit(Duration::from_secs(1));
        let (address, program) = (&self.address, self.address.engine.program());
        let all = [output, b"\n", &self.said].concat();
        let has = |text: &str| memchr::memmem::find(&all, text.as_bytes()).is_some();
        let (said, install) = (brief(&all), format!("run okami install {address}"));
        let (cause, may_pass) = if has(scripts::MISSING) {
            (format!("{}; {install}", scripts::MISSING), false)
        } else if has(scripts::CANNOT_RUN) {
            (
                format!(
                    "{said}; {install}, with --program and a static okami that is built for that system"
                ),
                false,
            )
        } else if has(scripts::CANNOT_WRITE) {
            (
                format!(
                    "{said}; give it a folder there that it can write, or put okami in its image"
                ),
                false,
            )
        } else if has("unrecognized subcommand 'serve'") {
            (format!("its okami is older than this one, and cannot serve; {install}"), false)
        } else if program == "ssh" && FINAL[..3].iter().any(|text| has(text)) {
            (
                format!(
                    "{said}; ssh must log in there with no question, as by a key or a ControlMaster"
                ),
                false,
            )
        } else if program == "ssh" && has(SILENT) {
            (
                format!(
                    "{said}; if it shares a connection that has died, end that with ssh -O exit"
                ),
                true,
            )
        } else if said.is_empty() {
            (format!("{program} has ended without a word"), true)
        } else {
            (format!("{program} says: {said}"), !FINAL.iter().any(|text| has(text)))
        };
        Failure { error: cannot_reach(address, cause), may_pass }
    }

    fn await_exit(&mut self, timeout: Duration) {
        let until = poll::deadline(timeout);
        while matches!(self.command.try_wait(), Ok(None)) && Instant::now() < until {
            self.read_stderr();
            std::thread::sleep(Duration::from_millis(5));
        }
        self.read_stderr();
    }

    /// Ends the far side's session too, which dropping it does not.
    pub(super) fn close(mut self) {
        log_failure("say goodbye", os::socket::send(&self.socket, GOODBYE.as_bytes()));
        let _ = self.socket.shutdown(Shutdown::Write);
        self.await_exit(SILENCE);
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        // First, so that the watchdog's goodbye goes nowhere.
        let _ = self.socket.shutdown(Shutdown::Both);
        for child in [&mut self.command].into_iter().chain(&mut self.watchdog) {
            if matches!(child.try_wait(), Ok(None)) {
                // With a proxy or a wrapper that it has started.
                let _ = os::signal::send_to_group(
                    child.id().cast_signed(),
                    os::signal::OsSignal::SIGKILL,
                );
            }
            // This fails only in a host that ignores SIGCHLD, which gets no zombie anyway.
            let _ = child.wait();
        }
    }
}

pub(super) fn cannot_reach(address: &Address, cause: impl Display) -> Error {
    Error::new(ErrorCode::Disconnected, format!("cannot reach {address}: {cause}"))
}

/// The end of the far side's words, on one line that does nothing to a terminal.
fn brief(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    // kubectl logs each of its tries, and repeats the exit code.
    let is_noise =
        |line: &str| line.contains("memcache.go:") || line.contains("terminated with exit code");
    let lines = text.lines().filter(|line| !is_noise(line));
    let words = lines.flat_map(|line| line.split(|it: char| it.is_control() || it == ' '));
    let mut room = 400_usize;
    let last = words.filter(|word| !word.is_empty()).rev().map_while(|word| {
        room = room.checked_sub(word.len() + 1)?;
        Some(word)
    });
    let mut words = Vec::from_iter(last);
    words.reverse();
    words.join(" ").trim_end_matches('.').to_owned()
}
