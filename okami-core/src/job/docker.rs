//! Running a job in a container. Our child is then only docker's client.

use std::fs::File;
use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::runner::Runner;
use crate::isolation::{Container, ContainerOptions, Covers, Entrypoint, await_start, unavailable};
use crate::model::{Exit, Signal, State};
use crate::os::signal::OsSignal;
use crate::os::tree::{KILL_TIMEOUT, MARKER, Tree};
use crate::os::{self, Identity, MaskedPaths, log_failure, poll};
use crate::policy::Backend;
use crate::{Error, Result};

pub(super) struct Docker {
    pub container: Container,
    pub options: ContainerOptions,
    pub masked: MaskedPaths,
    /// Until the container has started.
    pub covers: Mutex<Option<Covers>>,
    pub marker: String,
    pub on_pipes: bool,
    /// The signal that asks it to end. An interactive shell ignores TERM.
    pub request_to_end: Signal,
    /// The signals that we have sent. The engine tells only an exit code.
    pub sent: Mutex<Vec<Signal>>,
}

impl Docker {
    fn note(&self, signal: Signal) -> OsSignal {
        let mut sent = self.sent.lock();
        sent.retain(|&earlier| earlier != signal);
        sent.push(signal);
        signal.to_os()
    }

    /// Signals it, and returns whether its client has gone within `timeout`.
    fn ends_on(&self, signal: Signal, paused: bool, tree: &Tree, timeout: Duration) -> bool {
        log_failure("signal the container", patiently(|| self.container.kill(self.note(signal))));
        if paused {
            log_failure("unpause the container", patiently(|| self.container.pause(false)));
        }
        let until = poll::deadline(timeout);
        matches!(patiently(|| tree.count_at(until)), Ok(0))
    }
}

impl Runner for Docker {
    fn command(&self, entry: Entrypoint) -> Result<Command> {
        let (mut client, covers) = self.options.command(&self.container, &self.masked, entry)?;
        *self.covers.lock() = Some(covers);
        client.env(MARKER, &self.marker);
        Ok(client)
    }

    fn blame(&self, error: &io::Error) -> Option<Error> {
        Some(unavailable(Backend::Docker, error))
    }

    fn await_start(&self, output: &File, client: &Identity) -> Result<Option<String>> {
        let _covers = self.covers.lock().take();
        await_start(output, client).map(Some).inspect_err(|_| {
            os::signal::send(client, OsSignal::SIGKILL);
            log_failure("remove the container", self.container.end(Duration::ZERO));
        })
    }

    fn signal(&self, signal: Signal, paused: bool) -> io::Result<()> {
        match signal {
            Signal::Stop if paused => Ok(()),
            Signal::Stop => self.container.pause(true),
            Signal::Cont if paused => self.container.pause(false),
            // Nothing can be started in a paused container.
            _ if paused || (signal == Signal::Kill && self.on_pipes) => {
                self.container.kill(self.note(signal))
            }
            _ => self.container.signal(self.note(signal)),
        }
    }

    fn kill_foreground(&self) -> io::Result<()> {
        self.container.kill_foreground_job()
    }

    /// Whatever fails before it, the client's end has the container removed.
    fn end(&self, tree: &Tree, grace: Duration, paused: bool) -> io::Result<()> {
        if grace.is_zero() || !self.ends_on(self.request_to_end, paused, tree, grace) {
            self.ends_on(Signal::Kill, false, tree, KILL_TIMEOUT);
        }
        tree.end(Duration::ZERO)
    }

    /// The client has the job's code only if it saw the container to its removal, and did not lose
    /// the engine or get killed itself.
    fn conclude(&self, client: State) -> State {
        if let State::Exited(Exit { code, signal: None }) = client
            && matches!(patiently(|| self.container.exists()), Ok(false))
        {
            let sent = self.sent.lock();
            let ours = sent
                .iter()
                .map(|it| it.to_os())
                .find(|&it| 128 + os::container::number(it) == code);
            return State::Exited(Exit {
                code,
                signal: ours.map(|it| os::signal::name(it as i32)),
            });
        }
        log_failure("remove the container", self.container.end(Duration::ZERO));
        State::Lost
    }
}

/// Asking the engine takes descriptors, and without its answer the job's end is lost. So this waits
/// for a shortage to pass, for a while.
fn patiently<T>(ask: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let until = poll::deadline(KILL_TIMEOUT);
    loop {
        match ask() {
            Err(error) if os::is_shortage(&error) && Instant::now() < until => {
                std::thread::sleep(Duration::from_millis(50));
            }
            answer => return answer,
        }
    }
}
