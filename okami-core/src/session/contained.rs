//! Signalling and ending a job that runs in a container. Our child is then only docker's client.

use std::io;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::engine::Engine;
use super::inner::Sink;
use crate::isolation::Container;
use crate::model::{Exit, Signal, State};
use crate::os::{self, poll};
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct Contained {
    pub container: Container,
    /// The shell that the image has, by its path there.
    pub shell: String,
    /// The job's command is itself a shell, so lines that are written to it are commands.
    pub runs_shell: bool,
    /// The signals that we have sent. The engine tells only an exit code.
    sent: Mutex<Vec<Signal>>,
}

impl Contained {
    pub(super) fn new(container: Container, shell: String, runs_shell: bool) -> Contained {
        Contained { container, shell, runs_shell, sent: Mutex::default() }
    }

    fn note(&self, signal: Signal) -> os::signal::OsSignal {
        let mut sent = self.sent.lock();
        sent.retain(|&earlier| earlier != signal);
        sent.push(signal);
        signal.to_os()
    }

    /// How the job ended, given how the client did. That has the job's code only if it saw the
    /// container to its removal, and did not lose the engine or get killed itself.
    pub(super) fn conclude(&self, client: State) -> State {
        match client {
            State::Exited(Exit { code, signal: None })
                if matches!(patiently(|| self.container.exists()), Ok(false)) =>
            {
                let ours = self
                    .sent
                    .lock()
                    .iter()
                    .map(|sent| sent.to_os())
                    .find(|&sent| 128 + os::container::number(sent) == code);
                State::Exited(Exit { code, signal: ours.map(|sent| os::signal::name(sent as i32)) })
            }
            _ => {
                let _ = self.container.end(Duration::ZERO);
                State::Lost
            }
        }
    }
}

impl<S: Sink> Engine<S> {
    pub(super) fn signal_container(&self, contained: &Contained, signal: Signal) -> Result<()> {
        let state = self.lock().status.state.clone();
        super::check_running(&state)?;
        let (container, paused) = (&contained.container, state == State::Stopped);
        let become_ = |new: State| {
            self.update(|status| {
                status.state = if status.state.has_ended() { status.state.clone() } else { new }
            })
        };
        match signal {
            Signal::Stop if paused => Ok(()),
            Signal::Stop => container.pause(true).map(|()| become_(State::Stopped)),
            Signal::Cont if paused => container.pause(false).map(|()| become_(State::Running)),
            // Nothing can be started in a paused container.
            _ if paused || (signal == Signal::Kill && self.channel.pty().is_none()) => {
                container.kill(contained.note(signal))
            }
            _ => container.signal(contained.note(signal)),
        }
        .map_err(|error| Error::io("signal the container", error))?;
        if signal == Signal::Kill {
            self.wait_over(poll::deadline(Duration::from_secs(2)));
        }
        Ok(())
    }

    /// Whatever fails here, ending the client afterwards removes the container.
    pub(super) fn end_container(&self, contained: &Contained, grace: Duration) {
        let (is_terminal, paused) = {
            let inner = self.lock();
            (inner.shell.is_some(), inner.status.state == State::Stopped)
        };
        let container = &contained.container;
        if !grace.is_zero() {
            // An interactive shell ignores TERM.
            let request = contained.note(if is_terminal { Signal::Hup } else { Signal::Term });
            let _ = patiently(|| container.kill(request));
            let _ = paused.then(|| patiently(|| container.pause(false)));
        }
        if !self.wait_over(poll::deadline(grace)) {
            let _ = patiently(|| container.kill(contained.note(Signal::Kill)));
            self.wait_over(poll::deadline(os::tree::KILL_TIMEOUT));
        }
    }
}

/// Asking the engine takes descriptors, and without its answer the job's end is lost. So this waits
/// for a shortage to pass, for a while.
fn patiently<T>(ask: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let until = poll::deadline(os::tree::KILL_TIMEOUT);
    loop {
        match ask() {
            Err(error) if os::is_shortage(&error) && Instant::now() < until => {
                std::thread::sleep(Duration::from_millis(50));
            }
            answer => return answer,
        }
    }
}
