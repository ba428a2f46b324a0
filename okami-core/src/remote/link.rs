//! The connection behind a remote workspace, and the thread that keeps it up.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::mem::take;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::address::Address;
use super::channel::Channel;
use super::message::{
    Hello, Item, Progress, Request, Response, VERSION, Welcome, in_doubt, session_ended,
};
use super::transport::{Failure, Transport, cannot_reach};
use crate::os::Host;
use crate::os::poll::{self, Waker};
use crate::os::signal::spawn_without_signals;
use crate::pending::{Pending, oneshot};
use crate::{Error, ErrorCode, Result};

/// The seconds for which a connection that has dropped is tried again.
const VARIABLE: &str = "OKAMI_RECONNECT";
const USUAL_TIMEOUT: Duration = Duration::from_secs(60);
/// A connection counts as dropped after this many pings with no answer.
const MOST_PINGS: u32 = 3;

type Done = Box<dyn FnOnce(Result<Vec<Item>>) + Send>;

/// Dropping it ends the far side's session, as the end of a host does.
pub(super) struct Link {
    shared: Arc<Shared>,
    pub host: Host,
}

/// A fork of the host must leave the connection be, and take no lock: it lacks the link's thread,
/// which may have held one.
pub(super) fn refuse_fork(host: Host) -> Result<()> {
    let cause = "this process is a fork of the one that connected; open the workspace anew";
    if host.is_current() { Ok(()) } else { Err(Error::new(ErrorCode::Disconnected, cause)) }
}

struct Shared {
    address: Address,
    timeout: Duration,
    waker: Waker,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    channel: Channel,
    /// That of the session, until it has been given up.
    token: Option<String>,
    socket: Option<Arc<UnixStream>>,
    last_number: u64,
    waiting: BTreeMap<u64, Waiting>,
    /// What was asked with no connection: the request's number if it has one, and its two parts.
    unsent: Vec<(Option<u64>, Vec<u8>, Vec<u8>)>,
    /// What every new session is told first.
    preamble: BTreeSet<Vec<u8>>,
    /// The thread will wake by itself to look for silence.
    is_timing: bool,
    /// A connection has gone silent.
    was_silent: bool,
    is_closed: bool,
}

struct Waiting {
    done: Done,
    /// What to ask of a new session in its place.
    repeat: Option<Request>,
}

/// A request, or the object that it has made. Dropping it has the far side forget that.
pub(super) struct Ticket {
    link: Arc<Link>,
    pub number: u64,
    /// The far side has nothing left of it.
    pub is_spent: bool,
}

impl Link {
    /// Finishes once the far side has opened the workspace.
    pub(super) fn open(address: Address) -> Result<Pending<(Arc<Link>, Welcome)>> {
        let (failed, timeout) = (|error| Error::io("connect", error), timeout()?);
        let waker = Waker::new().map_err(failed)?;
        let shared = Arc::new(Shared { address, timeout, waker, state: Mutex::default() });
        let link = Arc::new(Link { shared: Arc::clone(&shared), host: Host::current() });
        let (opened, welcome) = oneshot(poll::deadline(Duration::MAX))?;
        let run = move || match shared.connect() {
            Ok((transport, welcome)) => {
                opened.send(Ok(welcome));
                drop(opened);
                shared.keep_up(transport);
            }
            Err(failure) => opened.send(Err(failure.error)),
        };
        spawn_without_signals("okami-remote", run).map_err(failed)?;
        Ok(welcome.map(|welcome| Ok((link, welcome.ok_or_else(Error::interrupted)??))))
    }

    pub(super) fn address(&self) -> &str {
        self.shared.address.as_str()
    }

    /// A number that no request has had.
    pub(super) fn ticket(self: &Arc<Self>) -> Result<Ticket> {
        refuse_fork(self.host)?;
        let mut state = self.shared.state.lock();
        state.last_number += 1;
        Ok(Ticket { link: Arc::clone(self), number: state.last_number, is_spent: false })
    }

    /// Sends the request of a ticket. `done` gets its answer, on the link's thread.
    pub(super) fn ask(
        &self,
        ticket: &Ticket,
        request: Request,
        bytes: &[u8],
        done: Done,
    ) -> Result<()> {
        let header = encode(&request)?;
        let repeat = match request {
            Request::Call(number, call) if bytes.is_empty() => Some(Request::Repeat(number, call)),
            _ => None,
        };
        let mut state = self.shared.state.lock();
        state.waiting.insert(ticket.number, Waiting { done, repeat });
        self.shared.send(&mut state, Some(ticket.number), header, bytes);
        Ok(())
    }

    /// Sends a request that has no answer.
    pub(super) fn tell(&self, request: &Request, bytes: &[u8]) -> Result<()> {
        if self.host.is_current() {
            self.shared.send(&mut self.shared.state.lock(), None, encode(request)?, bytes);
        }
        Ok(())
    }

    /// Has any later session get this request before all others.
    pub(super) fn tell_new_sessions(&self, request: &Request) -> Result<()> {
        refuse_fork(self.host)?;
        self.shared.state.lock().preamble.insert(encode(request)?);
        Ok(())
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if self.host.is_current() {
            self.shared.state.lock().is_closed = true;
            self.shared.waker.wake();
        }
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.address())
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        if self.is_spent || !self.link.host.is_current() {
            return;
        }
        let mut state = self.link.shared.state.lock();
        let waiting = state.waiting.remove(&self.number);
        state.unsent.retain(|request| request.0 != Some(self.number));
        // What waited may hold tickets too.
        drop(state);
        drop(waiting);
        let _ = self.link.tell(&Request::Forget(self.number), b"");
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "request {}", self.number)
    }
}

impl Shared {
    /// Writes on the caller's thread, as far as there is room.
    fn send(&self, state: &mut State, number: Option<u64>, header: Vec<u8>, bytes: &[u8]) {
        let Some(socket) = &state.socket else {
            if number.is_some() || state.token.is_some() {
                state.unsent.push((number, header, bytes.to_vec()));
                self.waker.wake();
            }
            return;
        };
        state.channel.push(&[&header, bytes]);
        // The thread hears of a failure by itself.
        let _ = state.channel.write(&**socket);
        if state.channel.has_output() || !std::mem::replace(&mut state.is_timing, true) {
            self.waker.wake();
        }
    }

    fn go_on(&self) -> Result<()> {
        self.waker.clear();
        if self.state.lock().is_closed { Err(Error::interrupted()) } else { Ok(()) }
    }

    /// Tries once, and goes on with the session or else with a new one.
    fn connect(&self) -> Result<(Transport, Welcome), Failure> {
        let state = self.state.lock();
        let hello = Hello {
            version: VERSION.to_owned(),
            folder: self.address.folder.clone(),
            linger: self.timeout.saturating_mul(2),
            resume: state
                .token
                .clone()
                .map(|token| Progress { token, received: state.channel.received() }),
        };
        let address = if state.was_silent { self.address.unshared() } else { self.address.clone() };
        drop(state);
        let (transport, welcome) =
            Transport::connect(&address, &hello, self.waker.as_fd(), &|| self.go_on())?;
        let (Progress { token, received }, mut state) = (&welcome.progress, self.state.lock());
        let mut lost = Vec::new();
        if state.token.replace(token.clone()).as_ref() == Some(token) {
            state.channel.resume(*received).map_err(|error| cannot_reach(&self.address, error))?;
        } else {
            lost = state.begin_session();
        }
        for (_, header, bytes) in take(&mut state.unsent) {
            state.channel.push(&[&header, &bytes]);
        }
        state.socket = Some(Arc::clone(&transport.socket));
        drop(state);
        lost.into_iter().for_each(|one| (one.done)(Err(session_ended())));
        Ok((transport, welcome))
    }

    /// Until the link is dropped.
    fn keep_up(&self, mut transport: Transport) {
        let (mut give_up_at, mut carried) = (poll::deadline(self.timeout), 0);
        loop {
            let began = Instant::now();
            let Err(cause) = self.carry(&mut transport) else { return transport.close() };
            log::info!("the connection to {} has dropped: {cause}", self.address);
            let mut state = self.state.lock();
            state.socket = None;
            state.was_silent |= cause.kind() == std::io::ErrorKind::TimedOut;
            // One that only ever drops again is no better than none.
            let before = std::mem::replace(&mut carried, state.channel.carried());
            if carried != before || began.elapsed() > self.ping_interval() {
                give_up_at = poll::deadline(self.timeout);
            }
            drop(state);
            drop(transport);
            let mut connected = self.reconnect(give_up_at, cannot_reach(&self.address, cause));
            transport = loop {
                match connected {
                    Ok(transport) => break transport,
                    Err(error) => self.give_up(&error),
                }
                if self.await_call().is_err() {
                    return;
                }
                connected = self.connect().map(|it| it.0).map_err(|failure| failure.error);
                give_up_at = poll::deadline(self.timeout);
            };
        }
    }

    fn ping_interval(&self) -> Duration {
        (self.timeout / 12).clamp(Duration::from_millis(500), Duration::from_secs(5))
    }

    /// Moves messages both ways until the link is dropped, or with an error until the connection is.
    fn carry(&self, transport: &mut Transport) -> std::io::Result<()> {
        let (socket, mut is_readable) = (Arc::clone(&transport.socket), false);
        let (mut look_at, mut silent_looks) = (poll::deadline(self.ping_interval()), 0);
        loop {
            self.waker.clear();
            let (mut state, mut messages) = (self.state.lock(), Vec::new());
            let mut moved = Ok(());
            if is_readable {
                (moved, silent_looks) = (state.channel.read(&*socket, &mut messages), 0);
            }
            if Instant::now() >= look_at {
                look_at = poll::deadline(self.ping_interval());
                state.is_timing = !state.waiting.is_empty() || state.channel.has_output();
                silent_looks = if state.is_timing { silent_looks + 1 } else { 0 };
                if silent_looks > MOST_PINGS + 1 {
                    moved = Err(std::io::ErrorKind::TimedOut.into());
                } else if silent_looks > 1 {
                    state.channel.ping();
                }
            }
            let moved = moved.and_then(|()| state.channel.write(&*socket));
            let (writes, is_closed) = (state.channel.has_output(), state.is_closed);
            state.is_timing |= writes || !state.waiting.is_empty();
            let until = state.is_timing.then_some(look_at);
            drop(state);
            messages.into_iter().map(Response::from_parts).for_each(|response| match response {
                Ok(Response { number, items }) => {
                    let waiting = self.state.lock().waiting.remove(&number);
                    waiting.into_iter().zip([items]).for_each(|(one, items)| (one.done)(items));
                }
                Err(error) => self.fail_calls(&error),
            });
            moved?;
            if is_closed && !writes {
                return Ok(());
            }
            is_readable = transport.wait(writes, Some(self.waker.as_fd()), until);
        }
    }

    fn reconnect(&self, until: Instant, mut error: Error) -> Result<Transport> {
        let mut pause = Duration::from_millis(50);
        while Instant::now() < until {
            self.go_on()?;
            match self.connect() {
                Ok((transport, _)) => return Ok(transport),
                Err(failure) if failure.may_pass => error = failure.error,
                Err(failure) => return Err(failure.error),
            }
            let next_try = poll::deadline(pause).min(until);
            while let Ok(Some(_)) = poll::readable(&[self.waker.as_fd()], Some(next_try)) {
                self.go_on()?;
            }
            pause = (pause * 2).min(Duration::from_secs(3));
        }
        Err(error)
    }

    /// Drops the session, so that no call is made after its caller has been told of a failure.
    fn give_up(&self, error: &Error) {
        let mut state = self.state.lock();
        let (waiting, unsent) = (take(&mut state.waiting), take(&mut state.unsent));
        (state.token, state.channel) = (None, Channel::default());
        drop(state);
        let unsent = BTreeSet::from_iter(unsent.into_iter().filter_map(|request| request.0));
        let doubt = in_doubt(error.clone());
        for (number, one) in waiting {
            (one.done)(Err(if unsent.contains(&number) { error.clone() } else { doubt.clone() }));
        }
    }

    fn fail_calls(&self, error: &Error) {
        let waiting = take(&mut self.state.lock().waiting);
        waiting.into_values().for_each(|one| (one.done)(Err(error.clone())));
    }

    fn await_call(&self) -> Result<()> {
        self.go_on()?;
        while self.state.lock().waiting.is_empty() {
            let mut set = poll::PollSet::default();
            set.add(self.waker.as_fd(), true, false);
            set.wait(None);
            self.go_on()?;
        }
        Ok(())
    }
}

impl State {
    /// Starts afresh, and returns the calls that went with the last session.
    fn begin_session(&mut self) -> Vec<Waiting> {
        self.channel = Channel::default();
        self.preamble.iter().for_each(|header| self.channel.push(&[header]));
        let unsent = BTreeSet::from_iter(self.unsent.iter().filter_map(|request| request.0));
        let is_lost = |number: &u64, one: &mut Waiting| {
            let mut repeat = || one.repeat.take().and_then(|request| encode(&request).ok());
            !unsent.contains(number)
                && repeat().map(|header| self.channel.push(&[&header])).is_none()
        };
        self.waiting.extract_if(.., is_lost).map(|(_, one)| one).collect()
    }
}

fn encode(request: &Request) -> Result<Vec<u8>> {
    serde_json::to_vec(request).map_err(|error| Error::invalid(error.to_string()))
}

fn timeout() -> Result<Duration> {
    let Some(given) = std::env::var_os(VARIABLE).filter(|it| !it.is_empty()) else {
        return Ok(USUAL_TIMEOUT);
    };
    let seconds = given.to_str().and_then(|text| text.trim().parse().ok());
    seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()).ok_or_else(|| {
        Error::invalid(format!("{VARIABLE} is {given:?}; it takes a number of seconds"))
    })
}
