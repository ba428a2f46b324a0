//! Answering requests on a keeper's socket.

use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::RwLock;

use super::home::Home;
use super::protocol::{self, Request, Wake};
use super::recorder::Recorder;
use super::remote_viewer;
use super::scheduler::Scheduler;
use crate::model::{CommandId, KilledBy, Signal};
use crate::os::{self, poll};
use crate::session::{Attach, Engine, Inner, Snapshot};
use crate::store::BLANK;
use crate::{Error, Result};

/// A client that does not take its answer holds a thread for no longer.
const WRITE_PATIENCE: Duration = Duration::from_secs(5);
/// Output comes in bursts. An observer waits this long for the rest of one.
const GATHER: Duration = Duration::from_millis(2);

/// What requests are about.
pub(super) struct Served {
    pub engine: Arc<Engine<Recorder>>,
    pub home: Arc<Home>,
    pub scheduler: Arc<Scheduler>,
}

/// Serves each connection on a thread of its own, so that no client can hold up another.
pub(super) struct Server {
    /// Shared by the requests under way.
    answering: Arc<RwLock<()>>,
}

impl Server {
    pub(super) fn start(served: Served, listener: Arc<UnixListener>) -> io::Result<Server> {
        let server = Server { answering: Arc::default() };
        let (shared, answering) = (Arc::new(served), Arc::clone(&server.answering));
        Arc::clone(&shared.engine).spawn_thread("okami-socket", move |engine| {
            let mut spare = None;
            loop {
                let (ours, answering) = (Arc::clone(&shared), Arc::clone(&answering));
                let served = accept(&listener, &mut spare).and_then(|stream| {
                    shared.engine.spawn_thread("okami-client", move |_| {
                        drop(serve(&ours, &Arc::new(stream), &answering))
                    })
                });
                // Out of descriptors or threads: trying again at once would only spin.
                if served.is_err() && engine.wait_over(Instant::now() + Duration::from_millis(100))
                {
                    return;
                }
            }
        })?;
        Ok(server)
    }

    /// Lets the requests under way have their answers, and begins no other.
    pub(super) fn finish(self) {
        std::mem::forget(self.answering.try_write_for(Duration::from_secs(1)));
    }
}

/// Hangs up on those for whom there is no descriptor, by way of a `spare` one. They then read the
/// disk, where else they would wait in vain.
fn accept(listener: &UnixListener, spare: &mut Option<UnixListener>) -> io::Result<UnixStream> {
    loop {
        *spare = spare.take().or_else(|| listener.try_clone().ok());
        match listener.accept() {
            Err(error) if os::is_shortage(&error) && spare.take().is_some() => {
                let (stream, _) = listener.accept()?;
                // That may have taken long enough for the shortage to pass.
                if listener.try_clone().is_ok() {
                    return Ok(stream);
                }
            }
            accepted => return accepted.map(|(stream, _)| stream),
        }
    }
}

fn serve(served: &Served, shared: &Arc<UnixStream>, answering: &RwLock<()>) -> io::Result<()> {
    let (engine, stream) = (&*served.engine, &**shared);
    if !os::socket::is_trusted(stream) {
        return Ok(());
    }
    // macOS refuses this once the client has closed, which may have left a request.
    let _ = stream.set_write_timeout(Some(WRITE_PATIENCE));
    let (mut reader, mut awaited) = (BufReader::new(stream), None);
    let mut converse = || loop {
        let request = protocol::receive(&mut reader)?
            .and_then(|request| admit(&served.home, stream, request));
        let _under_way = answering.read();
        if let Ok(Request::Attach { size, read_only, redacted }) = request {
            let seat = engine.attach(Attach { size, read_only, redacted });
            let answered =
                protocol::send(stream, &seat.clone().map(|_| engine.snapshot(false, None)));
            let Ok(seat) = seat else { return answered };
            let served =
                answered.and_then(|()| remote_viewer::serve(engine, seat, shared, &mut reader));
            engine.detach(seat);
            return served;
        }
        protocol::send(
            stream,
            &request.and_then(|request| answer(served, request, stream, &mut awaited)),
        )?;
    };
    let ended = converse();
    awaited.into_iter().for_each(|command| engine.release(command));
    ended
}

/// A masked job can reach this socket, and could claim to be the person.
fn admit(home: &Home, stream: &UnixStream, request: Request) -> Result<Request> {
    if request.reaches_in() && home.record.backend.is_local() && os::peer_is_masked(stream, BLANK) {
        let message = "a masked job cannot use a process that is not isolated (rule not_isolated); open another";
        return Err(Error::denied("not_isolated", None, message));
    }
    Ok(request)
}

fn answer(
    Served { engine, home, scheduler }: &Served,
    request: Request,
    stream: &UnixStream,
    awaited: &mut Option<CommandId>,
) -> Result<Snapshot> {
    let command = match request {
        Request::Observe { wake, patience, probe, command } => {
            return Ok(observe(engine, wake, patience, probe, command));
        }
        Request::Run { submission, patience, pins } => {
            // A caller sends nothing while it waits, so anything to read is the end of its connection.
            let caller_waits = || {
                home.check_reach(&submission.owner)?;
                Ok(matches!(poll::readable(&[stream.as_fd()], Some(Instant::now())), Ok(None)))
            };
            let policy = || home.policy(&submission.owner, &pins);
            *awaited = Some(engine.submit(&submission, caller_waits, policy)?);
            return Ok(observe(engine, Wake::Ended, patience, false, *awaited));
        }
        Request::Inspect { actor, patience } => {
            // That the shell has ended is in the snapshot.
            let desk = engine.inspect(&actor, patience).ok();
            return Ok(Snapshot { desk, ..engine.snapshot(true, None) });
        }
        Request::Release(command) => {
            engine.release(command);
            Some(command)
        }
        Request::Cancel { actor, command } => {
            engine.cancel(&actor, command).map(|()| Some(command))?
        }
        Request::Write { input, terms } => engine.write(&input, terms.as_ref()).map(|()| None)?,
        Request::Learn(secrets) => {
            engine.learn(secrets);
            None
        }
        Request::WriteToCommand { actor, input, terms } => {
            engine.write_to_command(&actor, &input, terms.as_ref()).map(|()| None)?
        }
        Request::Plan => scheduler.plan().map(|()| None)?,
        Request::Fire { schedule, pinned } => scheduler.fire(&schedule, pinned).map(|()| None)?,
        Request::Share => engine.share().map(|()| None)?,
        // It takes nothing away from anyone.
        Request::Signal { signal: Signal::Cont, .. } => {
            engine.signal(Signal::Cont).map(|()| None)?
        }
        Request::Signal { actor, signal } => {
            engine.check_may_end(&actor).and_then(|()| engine.signal(signal)).map(|()| None)?
        }
        Request::Kill { actor, grace } => engine
            .check_may_end(&actor)
            .and_then(|()| engine.kill(grace, KilledBy::Request))
            .map(|()| None)?,
        Request::Attach { .. } => None,
    };
    Ok(engine.snapshot(true, command))
}

fn observe(
    engine: &Engine<Recorder>,
    wake: Wake,
    patience: Duration,
    probe: bool,
    command: Option<CommandId>,
) -> Snapshot {
    let until = poll::deadline(patience);
    let command_has_ended = |inner: &Inner<_>| command.is_some_and(|id| !inner.is_running(id));
    let inner = match wake {
        Wake::After(version) => engine.wait_until(until, |inner| {
            command_has_ended(inner) || inner.version != version || inner.status.is_over()
        }),
        Wake::Ended => engine.wait_for_milestone(until, |inner| {
            command_has_ended(inner) || inner.status.state.has_ended()
        }),
    };
    let is_pending = command.is_none_or(|id| inner.is_running(id));
    drop(inner);
    if is_pending && let Wake::After(_) = wake {
        engine.wait_over(until.min(Instant::now() + GATHER));
    }
    engine.snapshot(probe && is_pending, command)
}
