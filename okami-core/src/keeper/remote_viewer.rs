//! Both ends of a viewer's connection: output one way as it is, gestures the other way as messages.

use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::protocol;
use super::reader::Reader;
use super::recorder::Recorder;
use crate::os::poll;
use crate::session::{Engine, Line, SeatId};
use crate::{Error, ErrorCode, Result};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Gesture {
    Keys(Vec<u8>),
    Size(u16, u16),
}

/// The keeper's end. It returns when either side has finished.
pub(super) fn serve(
    engine: &Engine<Recorder>,
    seat: SeatId,
    stream: &Arc<UnixStream>,
    gestures: &mut BufReader<&UnixStream>,
) -> io::Result<()> {
    // A viewer that is stopped only falls behind.
    stream.set_write_timeout(None)?;
    std::thread::scope(|scope| {
        std::thread::Builder::new().name("okami-keys".into()).spawn_scoped(scope, || {
            while let Some(gesture) = next_gesture(gestures) {
                let _ = match gesture {
                    Gesture::Keys(keys) => engine.press(seat, &keys),
                    Gesture::Size(cols, rows) => engine.reseat(seat, (cols, rows)),
                };
            }
            engine.detach(seat);
        })?;
        let never = poll::deadline(Duration::MAX);
        let deliver = |bytes: Vec<u8>| (&**stream).write_all(&bytes).is_ok();
        while engine.next_output(seat, never, Some(stream)).is_some_and(deliver) {}
        // Only our half: keys that came just before the viewer left are still to be read.
        let _ = stream.shutdown(if engine.lock().status.state.has_ended() {
            Shutdown::Both
        } else {
            Shutdown::Write
        });
        Ok(())
    })
}

fn next_gesture(gestures: &mut BufReader<&UnixStream>) -> Option<Gesture> {
    // A thread that blocks in `read` is also woken each time that the viewer takes output.
    if gestures.buffer().is_empty() {
        poll::readable(&[gestures.get_ref().as_fd()], None).ok()?;
    }
    protocol::receive(gestures).ok()?.ok()
}

/// The viewer's end.
#[derive(Debug)]
pub(super) struct RemoteLine {
    output: Mutex<BufReader<UnixStream>>,
    stream: UnixStream,
    /// Keeps two threads' messages apart.
    sending: Mutex<()>,
    read_only: bool,
    reader: Option<Reader>,
}

impl RemoteLine {
    pub(super) fn new(
        connection: BufReader<UnixStream>,
        read_only: bool,
        reader: Option<Reader>,
    ) -> io::Result<RemoteLine> {
        let stream = connection.get_ref().try_clone()?;
        stream.set_read_timeout(None)?;
        stream.set_write_timeout(None)?;
        Ok(RemoteLine {
            output: Mutex::new(connection),
            stream,
            sending: Mutex::new(()),
            read_only,
            reader,
        })
    }

    fn send(&self, gesture: &Gesture) -> Result<()> {
        let _alone = self.sending.lock();
        protocol::send(&self.stream, gesture).map_err(|_| {
            Error::new(ErrorCode::NotRunning, "the process has ended, or the viewer has detached")
        })
    }
}

impl Line for RemoteLine {
    fn read(&self, until: Instant) -> Option<Vec<u8>> {
        let has_bytes = |output: &BufReader<UnixStream>| {
            !output.buffer().is_empty()
                || !matches!(poll::readable(&[self.stream.as_fd()], Some(until)), Ok(None))
        };
        let Some(mut output) = self.output.try_lock_until(until).filter(|output| has_bytes(output))
        else {
            return Some(Vec::new());
        };
        let bytes = loop {
            match output.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                filled => break filled.ok()?.to_vec(),
            }
        };
        output.consume(bytes.len());
        Some(bytes)
            .filter(|bytes| !bytes.is_empty() && self.reader.iter().all(|one| one.check().is_ok()))
    }

    fn press(&self, keys: &[u8]) -> Result<()> {
        if self.read_only {
            return Err(Error::invalid("this viewer is read-only, so it cannot send keys"));
        }
        keys.chunks(16 << 10).try_for_each(|part| self.send(&Gesture::Keys(part.to_vec())))
    }

    fn reseat(&self, (cols, rows): (u16, u16)) -> Result<()> {
        self.send(&Gesture::Size(cols, rows))
    }

    fn detach(&self) {
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}
