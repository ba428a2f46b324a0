//! The thread that redacts an exact job's two streams, and passes them to its caller and its log.
//!
//! A caller that is slow holds up the job, as any reader of a pipe does, and never the keeper's loop.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Instant;

use crossbeam_channel::Receiver;
use parking_lot::Mutex;

use super::end::end_job;
use super::log_feed::LogFeed;
use super::lookout::Lookout;
use super::queue::Queue;
use crate::job::Streams;
use crate::model::{KilledBy, OutputStream};
use crate::os::poll::PollSet;
use crate::os::{self, log_failure, pipe};
use crate::protocol::streams::{HEADER_BYTES, Header};
use crate::redact::{ExactStream, Redactor};
use crate::session::{ChildChange, Effect, PIPE_READ_BYTES};
use crate::supervisor::{Mailbox, Sender, Supervisor};
use crate::transcript::{Entry, QUIET};

/// With this much that the caller has not taken, the job waits.
const MOST_UNSENT: usize = 256 << 10;
/// A read of this much has found a pipe of the usual size full.
const FULL_PIPE: usize = 60 << 10;
/// No pipe holds more, so whatever comes beyond this was written after a drain began.
const DRAIN_BYTES: usize = 1 << 20;

pub(super) struct Relay {
    sources: [Source; 2],
    buffer: Vec<u8>,
    caller: Caller,
    /// Until the job is over.
    log: Option<LogFeed>,
    lookout: Arc<Mutex<Lookout>>,
    queue: Arc<Queue>,
    supervisor: Sender<Supervisor>,
    /// The caller has had the keeper's answer, which comes before any output.
    has_begun: bool,
    /// The job has been killed, perhaps in the middle of a secret.
    is_cut_short: bool,
}

struct Source {
    name: OutputStream,
    /// Until its end.
    pipe: Option<File>,
    stream: ExactStream,
    /// When an unfinished line has waited long enough.
    pause_at: Option<Instant>,
    is_wide: bool,
}

struct Caller {
    /// Until it hangs up.
    socket: Option<UnixStream>,
    unsent: Vec<u8>,
    /// The end of the streams is among that, or has been sent.
    has_end: bool,
}

pub(super) struct RelayHandle {
    sender: Sender<Relay>,
    /// It is closed when the thread ends.
    ended: Receiver<()>,
}

impl RelayHandle {
    pub(super) fn begin(&self) {
        self.sender.post(|relay| relay.has_begun = true);
    }

    /// Blocks until the caller has taken all the output of a job that is over, or has gone.
    pub(super) fn await_delivery(self) {
        _ = self.ended.recv();
    }
}

impl Relay {
    pub(super) fn start(
        Streams { stdout, stderr, log }: Streams,
        caller: &UnixStream,
        lookout: &Arc<Mutex<Lookout>>,
        queue: &Arc<Queue>,
        supervisor: &mut Supervisor,
    ) -> io::Result<RelayHandle> {
        let source = |name, pipe| {
            let stream = ExactStream::default();
            Source { name, pipe: Some(pipe), stream, pause_at: None, is_wide: false }
        };
        caller.set_nonblocking(true)?;
        let relay = Relay {
            sources: [source(OutputStream::Stdout, stdout), source(OutputStream::Stderr, stderr)],
            buffer: vec![0; PIPE_READ_BYTES],
            caller: Caller {
                socket: Some(caller.try_clone()?),
                unsent: Vec::new(),
                has_end: false,
            },
            log: Some(LogFeed::new(log)),
            lookout: Arc::clone(lookout),
            queue: Arc::clone(queue),
            supervisor: supervisor.sender().clone(),
            has_begun: false,
            is_cut_short: false,
        };
        let (mailbox, (running, ended)) = (Mailbox::new()?, crossbeam_channel::bounded(0));
        let (sender, own) = (mailbox.sender.clone(), mailbox.sender.clone());
        os::signal::spawn_without_signals("okami-relay", move || {
            relay.run(&mailbox);
            drop(running);
        })?;
        supervisor.relay = Some(Box::new(move |change, is_killed| {
            own.post(move |relay: &mut Relay| relay.catch_up(change, is_killed));
        }));
        Ok(RelayHandle { sender, ended })
    }

    fn run(mut self, mailbox: &Mailbox<Relay>) {
        while self.log.is_some() || self.caller.has_unsent() {
            let mut set = PollSet::default();
            let waker = set.add(mailbox.sender.waker.as_fd(), true, false);
            let caller = self.caller.socket.as_ref().filter(|_| self.has_begun);
            let caller = caller.map(|it| set.add(it.as_fd(), true, self.caller.has_unsent()));
            let has_room = self.caller.has_end || self.caller.unsent.len() < MOST_UNSENT;
            let pipes = self.sources.each_ref().map(|source| {
                source.pipe.as_ref().filter(|_| has_room).map(|it| set.add(it.as_fd(), true, false))
            });
            let pauses = self.sources.iter().filter_map(|it| it.pause_at.filter(|_| has_room));
            let ready = set.wait(pauses.chain(self.log.as_ref().and_then(LogFeed::next_due)).min());

            if caller.is_some_and(|caller| ready.is_readable(caller)) && self.caller.cancels() {
                self.supervisor.post(|supervisor| end_job(supervisor, KilledBy::Request));
            }
            for (index, pipe) in pipes.into_iter().enumerate() {
                if pipe.is_some_and(|pipe| ready.is_readable(pipe)) {
                    self.read(index);
                }
                if self.sources[index]
                    .pause_at
                    .take_if(|at| has_room && *at <= Instant::now())
                    .is_some()
                {
                    self.pass_on(index, |stream, _, redactor, out| stream.pause(redactor, out));
                }
            }
            let is_due = |log: &&mut LogFeed| log.next_due().is_some_and(|at| at <= Instant::now());
            self.log.iter_mut().filter(is_due).for_each(LogFeed::flush);
            if ready.is_readable(waker) {
                mailbox.take().into_iter().for_each(|work| work(&mut self));
            }
            if self.has_begun {
                self.caller.send();
            }
        }
    }

    /// Reads once, and returns how many bytes that gave.
    fn read(&mut self, index: usize) -> usize {
        let source = &mut self.sources[index];
        let Some(mut pipe) = source.pipe.as_ref() else { return 0 };
        let count = match pipe.read(&mut self.buffer) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return 0,
            read => log_failure("read the output", read).unwrap_or(0),
        };
        if count == 0 {
            source.pipe = None;
            return 0;
        }
        if count >= FULL_PIPE && !std::mem::replace(&mut source.is_wide, true) {
            pipe::resize(pipe.as_fd(), PIPE_READ_BYTES);
        }
        let secrets = self.lookout.lock().news(Some(count), true);
        if !secrets.is_empty() {
            self.queue.push_effects(vec![Effect::Transcribe(Entry::Learn(secrets))], false, false);
        }
        let has_moved = self.pass_on(index, |stream, buffer, redactor, out| {
            stream.push(redactor, &buffer[..count], out);
        });
        let source = &mut self.sources[index];
        let pause_at = source.pause_at.filter(|_| !has_moved).unwrap_or(Instant::now() + QUIET);
        source.pause_at = source.stream.is_holding().then_some(pause_at);
        count
    }

    /// Gives the caller and the log what `step` takes from a stream. Returns whether that was any.
    fn pass_on(
        &mut self,
        index: usize,
        step: impl FnOnce(&mut ExactStream, &[u8], &Redactor, &mut Vec<u8>),
    ) -> bool {
        let (Source { name, stream, .. }, is_delivered) =
            (&mut self.sources[index], self.caller.is_listening());
        let before = self.caller.unsent.len();
        let part = self.caller.add(*name, |out| {
            step(stream, &self.buffer, &self.lookout.lock().redactor, out);
        });
        let has_moved = !part.is_empty();
        self.log.iter_mut().for_each(|log| log.push(part, is_delivered));
        if !is_delivered {
            self.caller.unsent.truncate(before);
        }
        has_moved
    }

    /// Takes in all that was written before `change`, and hands that back to the loop.
    fn catch_up(&mut self, change: ChildChange, is_killed: bool) {
        if self.log.is_none() {
            return;
        }
        let is_over = !matches!(change, ChildChange::Ended { survivors: 1.., .. });
        if let ChildChange::Ended { state, .. } = &change {
            self.is_cut_short = state.own_exit_code().is_none();
        }
        let cut_short = self.is_cut_short || is_killed;
        for index in 0..self.sources.len() {
            let mut taken = 0;
            while taken < DRAIN_BYTES
                && let count @ 1.. = self.read(index)
            {
                taken += count;
            }
            if is_over {
                self.pass_on(index, |stream, _, redactor, out| {
                    stream.finish(redactor, cut_short, out)
                });
                (self.sources[index].pipe, self.sources[index].pause_at) = (None, None);
            }
        }
        // A kill ends every process, and what they write until then belongs to the result.
        if self.caller.is_listening() && (is_over || !is_killed) {
            self.end_streams(cut_short);
        }
        self.log.iter_mut().for_each(LogFeed::flush);
        self.log.take_if(|_| is_over);
        self.supervisor.post(|supervisor| supervisor.caught_up(change));
    }

    /// For the caller alone. What the job has left running may finish a line for the log.
    fn end_streams(&mut self, cut_short: bool) {
        let mut secrets = 0;
        for source in &self.sources {
            let (mut stream, lookout) = (source.stream.clone(), self.lookout.lock());
            self.caller.add(source.name, |out| stream.finish(&lookout.redactor, cut_short, out));
            secrets += stream.secrets();
        }
        self.caller.unsent.extend(Header::End(secrets).encode());
        self.caller.has_end = true;
    }
}

impl Caller {
    fn is_listening(&self) -> bool {
        self.socket.is_some() && !self.has_end
    }

    fn has_unsent(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// Adds a part with whatever `write` appends, and returns that.
    fn add(&mut self, stream: OutputStream, write: impl FnOnce(&mut Vec<u8>)) -> &[u8] {
        let (header, start) = (self.unsent.len(), self.unsent.len() + HEADER_BYTES);
        self.unsent.resize(start, 0);
        write(&mut self.unsent);
        let length = self.unsent.len() - start;
        self.unsent[header..start].copy_from_slice(&Header::Part(stream, length as u64).encode());
        if length == 0 {
            self.unsent.truncate(header);
        }
        self.unsent.get(start..).unwrap_or_default()
    }

    /// Sends what there is room for. A caller that has gone is noticed by reading.
    fn send(&mut self) {
        if let Some(socket) = self.socket.as_ref().filter(|_| self.has_unsent()) {
            self.unsent.drain(..os::socket::send(socket, &self.unsent).unwrap_or(0));
        }
    }

    /// Reads from it, and returns whether it has cancelled the job. Else it may have hung up.
    fn cancels(&mut self) -> bool {
        match self.socket.as_ref().map(|mut socket| socket.read(&mut [0])) {
            Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => false,
            read => {
                (self.socket, self.unsent) = (None, Vec::new());
                matches!(read, Some(Ok(1)))
            }
        }
    }
}
