//! The process that stands for one host on the far side, from one connection to the next.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use parking_lot::Mutex;

use super::dispatch::Dispatcher;
use super::meeting;
use crate::os::poll::{self, PollSet, Waker};
use crate::os::signal::spawn_without_signals;
use crate::os::{self, log_failure};
use crate::remote::channel::{Channel, Parts};
use crate::remote::message::{self, Hello, Progress, Welcome};
use crate::workspace::context::Context;
use crate::workspace::{door, locate};
use crate::{Error, ErrorCode, Result};

/// The argument that makes a program a session.
pub(crate) const SESSION: &str = "--okami-session";
const NAME: &str = "okami-session";
/// A connection counts as dropped after this many pings with no answer, each after as long as the
/// session lingers. That is long, since its host may only have been suspended.
const MOST_PINGS: u32 = 4;

/// The way back to the host, which calls answer on from their own threads.
struct Outbox {
    state: Mutex<(Channel, Option<Arc<UnixStream>>)>,
    waker: Waker,
}

impl Outbox {
    fn send(&self, parts: &Parts) {
        let (channel, socket) = &mut *self.state.lock();
        channel.push(&Vec::from_iter(parts.iter().map(Vec::as_slice)));
        // The loop hears of a failure by itself.
        socket.iter().for_each(|socket| _ = channel.write(&**socket));
        if channel.has_output() {
            self.waker.wake();
        }
    }
}

struct Session {
    context: Context,
    token: String,
    outbox: Arc<Outbox>,
    dispatcher: Dispatcher,
    /// When the host was last heard or pinged, and how many pings it has not answered.
    silence: (Instant, u32),
}

/// Its stdin is the first connection. Its end is to jobs what the end of a host is.
pub(crate) fn run() -> io::Result<()> {
    log_failure("leave the login's control group", os::take_own_scope(NAME));
    os::child::go_on_under_reaper(NAME)?;
    let first = UnixStream::from(os::child::take_stdin()?);
    let hello = message::read_hello(&first).map_err(io::Error::other)?;
    let (arrival, arrivals) = crossbeam_channel::unbounded();
    let mut session = match Session::open(&hello.folder, arrival) {
        Ok(session) => session,
        Err(error) => return message::write_line(first, &Err::<Welcome, _>(error)),
    };
    session.welcome(first, 0)?;
    let mut ends_at = None;
    while ends_at.is_none_or(|end| Instant::now() < end) {
        for (socket, received) in arrivals.try_iter() {
            log_failure("welcome the host", session.welcome(socket, received));
        }
        let is_connected = session.turn(ends_at, hello.linger.max(Duration::from_secs(1)));
        if session.outbox.state.lock().0.heard_goodbye() {
            break;
        }
        ends_at = (!is_connected).then(|| ends_at.unwrap_or(poll::deadline(hello.linger)));
    }
    session.dispatcher.finish();
    Ok(())
}

/// A session that is an agent's from its start has only the workspace that it was started for.
/// Another folder would have other settings, and be another place to write.
fn workspace(folder: &str) -> Result<Context> {
    let path = match (Path::new(folder).strip_prefix("~"), std::env::home_dir()) {
        (Ok(within), Some(home)) => home.join(within),
        _ => PathBuf::from(folder),
    };
    let Some((agent, _)) = locate::inherited(None)? else { return locate::discover(Some(&path)) };
    let own = locate::named(None).map(|own| locate::discover(Some(&own))).transpose()?;
    own.filter(|own| folder == "." || path.canonicalize().is_ok_and(|path| path == own.root())).ok_or_else(|| {
        let message = format!("this login is the agent {agent:?}, which reaches only the folder in its OKAMI_WORKSPACE");
        Error::new(ErrorCode::NotOwner, message)
    })
}

impl Session {
    fn open(folder: &str, arrival: Sender<(UnixStream, u64)>) -> Result<Session> {
        let failed = |error| Error::io("start a session", error);
        let (context, token) = (workspace(folder)?, door::secret()?);
        let outbox =
            Arc::new(Outbox { state: Mutex::default(), waker: Waker::new().map_err(failed)? });
        let (listener, known, woken) =
            (meeting::listen(&token).map_err(failed)?, token.clone(), Arc::clone(&outbox));
        spawn_without_signals("okami-accept", move || {
            accept(&listener, &known, &arrival, &woken.waker)
        })
        .map_err(failed)?;
        let answers = Arc::clone(&outbox);
        let dispatcher =
            Dispatcher::new(context.clone(), move |response| answers.send(&response.into_parts()))?;
        Ok(Session { context, token, outbox, dispatcher, silence: (Instant::now(), 0) })
    }

    /// Goes on over `socket`, in place of any connection that the host has lost unseen.
    fn welcome(&mut self, socket: UnixStream, received: u64) -> io::Result<()> {
        let (channel, current) = &mut *self.outbox.state.lock();
        (*current, self.silence) = (None, (Instant::now(), 0));
        channel.resume(received)?;
        let welcome = Welcome {
            progress: Progress { token: self.token.clone(), received: channel.received() },
            root: self.context.root().to_string_lossy().into_owned(),
            actor: self.context.actor.clone(),
        };
        message::write_line(&socket, &Ok::<_, Error>(welcome))?;
        socket.set_nonblocking(true)?;
        *current = Some(Arc::new(socket));
        Ok(())
    }

    /// Waits once, and moves what can be moved. Returns whether there is a connection.
    fn turn(&mut self, ends_at: Option<Instant>, ping_interval: Duration) -> bool {
        let Outbox { state, waker } = &*self.outbox;
        let (writes, socket) = {
            let (channel, socket) = &*state.lock();
            (channel.has_output(), socket.clone())
        };
        let mut set = PollSet::default();
        let woken = set.add(waker.as_fd(), true, false);
        let heard = socket.as_ref().map(|socket| set.add(socket.as_fd(), true, writes));
        let ping_at = poll::deadline(ping_interval.saturating_sub(self.silence.0.elapsed()));
        let ready = set.wait(if socket.is_some() {
            Some(ping_at)
        } else {
            ends_at.or(Some(Instant::now()))
        });
        if ready.is_readable(woken) {
            waker.clear();
        }
        let Some((socket, heard)) = socket.as_ref().zip(heard) else { return false };
        let (mut locked, mut messages) = (state.lock(), Vec::new());
        if ready.is_readable(heard) {
            self.silence = (Instant::now(), 0);
        } else if Instant::now() >= ping_at {
            self.silence = (Instant::now(), self.silence.1 + 1);
            locked.0.ping();
        }
        let is_connected =
            locked.0.read(&**socket, &mut messages).is_ok() && self.silence.1 <= MOST_PINGS;
        // After a failure to write, there may still be a goodbye to read.
        let _ = locked.0.write(&**socket);
        locked.1.take_if(|_| !is_connected);
        drop(locked);
        messages.into_iter().for_each(|parts| self.dispatcher.take(parts));
        is_connected
    }
}

/// Passes on each connection that has the token, with how much its host has received.
fn accept(
    listener: &UnixListener,
    token: &str,
    arrival: &Sender<(UnixStream, u64)>,
    waker: &Waker,
) {
    for socket in listener.incoming() {
        let Some(socket) = log_failure("accept a connection", socket) else {
            // With no file descriptor left, it would fail again at once.
            std::thread::sleep(Duration::from_millis(100));
            continue;
        };
        if meeting::is_ours(&socket)
            && socket.set_read_timeout(Some(Duration::from_secs(5))).is_ok()
            && let Ok(Hello { resume: Some(host), .. }) = message::read_hello(&socket)
            && meeting::is_same(&host.token, token)
            && arrival.send((socket, host.received)).is_ok()
        {
            waker.wake();
        }
    }
}
