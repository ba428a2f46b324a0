//! Messages that arrive once and in order, over one connection after another.
//!
//! A message is cut into chunks. Each side counts those that it has received and tells the other,
//! which keeps the rest. A new connection goes on from the two counts.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::mem::take;

/// A message: some runs of bytes, at least one.
pub(crate) type Parts = Vec<Vec<u8>>;

/// In place of a frame: the host has gone for good. It is text, so that a shell can say it.
pub(crate) const GOODBYE: &str = "okami-goodbye";

const CHUNK_BYTES: usize = 64 << 10;
/// The kind, the length, and the count of chunks that the sender has received.
const HEADER: usize = 13;
/// Ends each frame, so that bytes which something else has put in are not taken for ours.
const TRAILER: [u8; 4] = [0xf0, 0x0c, 0xa3, 0x1e];
/// The count is told by itself once this many bytes have come with nothing going back.
const UNTOLD_BYTES: usize = 32 << 10;

/// A chunk that its part goes on after, that ends its part, and that ends its message.
const MORE: u8 = 1;
const PART: u8 = 2;
const LAST: u8 = 3;
/// Frames with no chunk. A ping asks for a count.
const COUNT: u8 = 4;
const PING: u8 = 5;

#[derive(Default)]
pub(crate) struct Channel {
    /// The chunks that the other side may lack, each with its kind.
    kept: VecDeque<(u8, Vec<u8>)>,
    /// How many came before those.
    confirmed: u64,
    received: u64,
    /// The whole parts of the message that is arriving, and the start of the next.
    parts: Parts,
    part: Vec<u8>,
    connection: Connection,
}

/// What is lost with a connection.
#[derive(Default)]
struct Connection {
    /// How many of the kept chunks have been framed.
    framed: usize,
    outgoing: VecDeque<u8>,
    incoming: Vec<u8>,
    untold_bytes: usize,
    /// A frame with no chunk that is to go next.
    owed: Option<u8>,
    /// The last bytes that have come, since a host that dies may be in the middle of a frame.
    tail: Vec<u8>,
    heard_goodbye: bool,
}

impl Channel {
    /// How many chunks have come.
    pub(crate) fn received(&self) -> u64 {
        self.received
    }

    /// How many chunks are known to have got through, either way.
    pub(crate) fn carried(&self) -> u64 {
        self.received + self.confirmed
    }

    pub(crate) fn heard_goodbye(&self) -> bool {
        self.connection.heard_goodbye
    }

    /// Goes on over a new connection, whose other side has `received` that many chunks.
    pub(crate) fn resume(&mut self, received: u64) -> io::Result<()> {
        self.connection = Connection { framed: self.kept.len(), ..Connection::default() };
        let confirmed = self.confirm(received);
        self.connection.framed = 0;
        confirmed
    }

    pub(crate) fn push(&mut self, parts: &[&[u8]]) {
        for (index, part) in parts.iter().enumerate() {
            let (most, end) =
                part.split_at(part.len().saturating_sub(1) / CHUNK_BYTES * CHUNK_BYTES);
            self.kept.extend(most.chunks(CHUNK_BYTES).map(|chunk| (MORE, chunk.to_vec())));
            self.kept.push_back((if index + 1 < parts.len() { PART } else { LAST }, end.to_vec()));
        }
    }

    /// Asks the other side for a sign of life.
    pub(crate) fn ping(&mut self) {
        self.connection.owed = Some(PING);
    }

    pub(crate) fn has_output(&self) -> bool {
        let Connection { outgoing, owed, framed, .. } = &self.connection;
        !outgoing.is_empty() || owed.is_some() || *framed < self.kept.len()
    }

    /// Writes all that `to` has room for.
    pub(crate) fn write(&mut self, mut to: impl Write) -> io::Result<()> {
        while self.has_output() {
            if self.connection.outgoing.is_empty() {
                self.frame_next();
            }
            match to.write(self.connection.outgoing.as_slices().0) {
                Ok(count) => _ = self.connection.outgoing.drain(..count),
                Err(error) if must_retry(&error) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn frame_next(&mut self) {
        let Connection { outgoing, owed, framed, untold_bytes, .. } = &mut self.connection;
        outgoing.clear();
        while outgoing.len() < CHUNK_BYTES {
            let (kind, chunk) = match (owed.take(), self.kept.get(*framed)) {
                (Some(kind), _) => (kind, &[][..]),
                (None, Some((kind, chunk))) => {
                    *framed += 1;
                    (*kind, &chunk[..])
                }
                (None, None) => break,
            };
            let (length, count) = ((chunk.len() as u32).to_le_bytes(), self.received.to_le_bytes());
            [&[kind][..], &length, &count, chunk, &TRAILER]
                .iter()
                .for_each(|it| outgoing.extend(*it));
        }
        *untold_bytes = 0;
    }

    /// Reads once, and adds the messages that this completes. An error ends the connection.
    pub(crate) fn read(&mut self, from: impl Read, messages: &mut Vec<Parts>) -> io::Result<()> {
        let read = self.read_frames(from, messages);
        self.connection.heard_goodbye |=
            read.is_err() && self.connection.tail == GOODBYE.as_bytes();
        read
    }

    fn read_frames(&mut self, mut from: impl Read, messages: &mut Vec<Parts>) -> io::Result<()> {
        let mut buffer = [0; CHUNK_BYTES];
        let count = match from.read(&mut buffer) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Err(error) if must_retry(&error) => return Ok(()),
            read => read?,
        };
        let tail = &mut self.connection.tail;
        tail.extend_from_slice(&buffer[count.saturating_sub(GOODBYE.len())..count]);
        tail.drain(..tail.len().saturating_sub(GOODBYE.len()));
        let mut incoming = take(&mut self.connection.incoming);
        incoming.extend_from_slice(&buffer[..count]);
        let mut rest = &incoming[..];
        while let Some((header, after)) = rest.split_first_chunk::<HEADER>() {
            if header == GOODBYE.as_bytes() {
                self.connection.heard_goodbye = true;
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            let [kind, a, b, c, d, count @ ..] = *header;
            let length = u32::from_le_bytes([a, b, c, d]) as usize;
            if !(MORE..=PING).contains(&kind) || length > CHUNK_BYTES {
                return Err(garbled());
            }
            let Some((frame, after)) = after.split_at_checked(length + TRAILER.len()) else {
                break;
            };
            let chunk = frame.strip_suffix(&TRAILER).ok_or_else(garbled)?;
            self.confirm(u64::from_le_bytes(count))?;
            messages.extend(self.take_in(kind, chunk));
            rest = after;
        }
        incoming.drain(..incoming.len() - rest.len());
        self.connection.incoming = incoming;
        Ok(())
    }

    fn take_in(&mut self, kind: u8, chunk: &[u8]) -> Option<Parts> {
        self.connection.untold_bytes += HEADER + chunk.len();
        if kind == PING || self.connection.untold_bytes >= UNTOLD_BYTES {
            self.connection.owed.get_or_insert(COUNT);
        }
        if matches!(kind, COUNT | PING) {
            return None;
        }
        self.received += 1;
        self.part.extend_from_slice(chunk);
        if kind != MORE {
            self.parts.push(take(&mut self.part));
        }
        (kind == LAST).then(|| take(&mut self.parts))
    }

    fn confirm(&mut self, count: u64) -> io::Result<()> {
        let new = count.checked_sub(self.confirmed).and_then(|new| usize::try_from(new).ok());
        let new = new.filter(|&new| new <= self.connection.framed).ok_or_else(garbled)?;
        self.kept.drain(..new);
        self.connection.framed -= new;
        self.confirmed = count;
        Ok(())
    }
}

fn must_retry(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted)
}

fn garbled() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "something else has written to the connection")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct End {
        channel: Channel,
        pushed: Vec<Parts>,
        got: Vec<Parts>,
        /// What is on its way to this end.
        wire: VecDeque<u8>,
    }

    fn reconnect(ends: &mut [End; 2]) {
        let counts = [ends[1].channel.received(), ends[0].channel.received()];
        for (end, count) in ends.iter_mut().zip(counts) {
            end.wire.clear();
            end.channel.resume(count).unwrap();
        }
    }

    /// Moves up to `most` bytes to the end `to`.
    fn carry(ends: &mut [End; 2], to: usize, most: usize) -> io::Result<()> {
        let [from, to] = ends.get_disjoint_mut([1 - to, to]).unwrap();
        from.channel.write(&mut to.wire).unwrap();
        match to.wire.is_empty() {
            true => Ok(()),
            false => to.channel.read((&mut to.wire).take(most as u64), &mut to.got),
        }
    }

    #[test]
    fn a_goodbye_is_heard_wherever_the_host_has_died() {
        let (mut host, mut sent) = (Channel::default(), Vec::new());
        host.push(&[b"header", &[7; 40]]);
        host.write(&mut sent).unwrap();
        for (end, last) in (0..=sent.len()).flat_map(|end| [(end, GOODBYE), (end, "")]) {
            let (mut far, bytes) = (Channel::default(), [&sent[..end], last.as_bytes()].concat());
            let mut wire = &bytes[..];
            while far.read(&mut wire, &mut Vec::new()).is_ok() {}
            assert_eq!(far.heard_goodbye(), !last.is_empty(), "{end}");
        }
    }

    #[test]
    fn every_message_arrives_once_and_in_order_through_cuts_and_noise() {
        for seed in 0..60 {
            let (mut random, mut ends) =
                (fastrand::Rng::with_seed(seed), [End::default(), End::default()]);
            for _ in 0..200 {
                let end = random.usize(..2);
                match random.u8(..12) {
                    0 | 1 => {
                        let sizes = [0, 1, 300, 300, CHUNK_BYTES, CHUNK_BYTES + 1, 2 * CHUNK_BYTES];
                        let count = random.usize(1..4);
                        let parts = Vec::from_iter(
                            (0..count).map(|_| vec![random.u8(..); random.choice(sizes).unwrap()]),
                        );
                        ends[end].channel.push(&Vec::from_iter(parts.iter().map(Vec::as_slice)));
                        ends[end].pushed.push(parts);
                    }
                    2 => reconnect(&mut ends),
                    3 => ends[end].channel.ping(),
                    4 => {
                        let at = random.usize(..=ends[end].wire.len().min(2 * CHUNK_BYTES));
                        b"noise\n".iter().rev().for_each(|&byte| ends[end].wire.insert(at, byte));
                    }
                    _ => {
                        let most = 1 << random.u32(..17);
                        carry(&mut ends, end, most).unwrap_or_else(|_| reconnect(&mut ends));
                    }
                }
            }
            reconnect(&mut ends);
            while ends.iter().any(|end| end.channel.has_output() || !end.wire.is_empty()) {
                (0..2).for_each(|to| carry(&mut ends, to, CHUNK_BYTES).unwrap());
            }
            assert!(ends[0].got == ends[1].pushed && ends[1].got == ends[0].pushed, "seed {seed}");
            let kept = ends.iter().flat_map(|end| &end.channel.kept).map(|(_, chunk)| chunk.len());
            assert!(kept.sum::<usize>() < 2 * UNTOLD_BYTES, "seed {seed}");
        }
    }
}
