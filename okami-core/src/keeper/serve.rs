//! Answering requests on a keeper's socket.

use std::io::{self, BufReader};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::RwLock;

use super::protocol::{self, Request, Wake};
use super::recorder::Recorder;
use crate::Result;
use crate::model::KilledBy;
use crate::os::{self, poll};
use crate::session::{Engine, Snapshot};

/// A client that does not take its answer holds a thread for no longer.
const WRITE_PATIENCE: Duration = Duration::from_secs(5);
/// Output comes in bursts. An observer waits this long for the rest of one.
const GATHER: Duration = Duration::from_millis(2);

/// Serves each connection on a thread of its own, so that no client can hold up another.
pub(super) struct Server {
    /// Shared by the requests under way.
    answering: Arc<RwLock<()>>,
}

impl Server {
    pub(super) fn start(
        engine: &Arc<Engine<Recorder>>,
        listener: UnixListener,
    ) -> io::Result<Server> {
        let server = Server { answering: Arc::default() };
        let (shared, answering) = (Arc::clone(engine), Arc::clone(&server.answering));
        engine.spawn_thread("okami-socket", move |engine| {
            for connection in listener.incoming() {
                let answering = Arc::clone(&answering);
                let served = connection.and_then(|stream| {
                    shared.spawn_thread("okami-client", move |engine| {
                        drop(serve(engine, &stream, &answering))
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

fn serve(engine: &Engine<Recorder>, stream: &UnixStream, answering: &RwLock<()>) -> io::Result<()> {
    if !os::socket::is_trusted(stream) {
        return Ok(());
    }
    stream.set_write_timeout(Some(WRITE_PATIENCE))?;
    let mut reader = BufReader::new(stream);
    loop {
        let request = protocol::receive(&mut reader)?;
        let _under_way = answering.read();
        protocol::send(stream, &request.and_then(|request| answer(engine, request)))?;
    }
}

fn answer(engine: &Engine<Recorder>, request: Request) -> Result<Snapshot> {
    match request {
        Request::Observe { wake, patience, probe } => {
            let until = poll::deadline(patience);
            drop(engine.wait_until(until, |inner| match wake {
                Wake::After(version) => inner.version != version || inner.status.is_over(),
                Wake::Ended => inner.status.state.has_ended(),
            }));
            if let Wake::After(_) = wake {
                engine.wait_over(until.min(Instant::now() + GATHER));
            }
            return Ok(engine.snapshot(probe));
        }
        Request::Write(input) => engine.write(&input)?,
        Request::Signal(signal) => engine.signal(signal)?,
        Request::Kill { grace } => engine.kill(grace, KilledBy::Request)?,
    }
    Ok(engine.snapshot(true))
}
