//! Cutting a byte stream into frames: a length, a request's number, a kind, and that many bytes.

use std::io::{self, Read};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Keepers outlive an upgrade, so the number changes whenever one would misread a message.
pub(crate) const GREETING: &[u8] = b"okami protocol 3\n";
/// More than the largest command, write or screen comes to.
const LONGEST: usize = 64 << 20;
const HEADER: usize = 13;
const READ_BYTES: usize = 16 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FrameKind {
    /// JSON.
    Message,
    /// A viewer's keys, or the bytes for it to draw.
    Data,
}

#[derive(Debug)]
pub(crate) struct Frame {
    pub request: u64,
    pub kind: FrameKind,
    pub body: Vec<u8>,
}

impl Frame {
    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        // The parser's own words could repeat a secret.
        serde_json::from_slice(&self.body).map_err(|_| {
            Error::io("understand a message between Okami and a keeper", OTHER_RELEASE)
        })
    }
}

const OTHER_RELEASE: &str =
    "they are of different releases; restart the process, or use the Okami that started it";

/// Appends a frame to `out`.
pub(crate) fn encode(out: &mut Vec<u8>, request: u64, kind: FrameKind, body: &[u8]) {
    out.extend(u32::try_from(body.len()).unwrap_or(u32::MAX).to_le_bytes());
    out.extend(request.to_le_bytes());
    out.push(kind as u8);
    out.extend_from_slice(body);
}

/// The frame for a message. One that JSON cannot hold arrives as one that is not understood.
pub(crate) fn encode_message(request: u64, message: &impl Serialize) -> Vec<u8> {
    let mut frame = Vec::new();
    encode(
        &mut frame,
        request,
        FrameKind::Message,
        &serde_json::to_vec(message).unwrap_or_default(),
    );
    frame
}

/// The receiving side of a connection.
#[derive(Debug, Default)]
pub(crate) struct FrameReader {
    /// The start of a frame whose end has not come.
    partial: Vec<u8>,
    is_greeted: bool,
}

impl FrameReader {
    /// Reads once, and adds the frames that this completes. An error ends the connection.
    pub(crate) fn read(&mut self, mut from: impl Read, frames: &mut Vec<Frame>) -> io::Result<()> {
        let mut buffer = [0; READ_BYTES];
        match from.read(&mut buffer) {
            Ok(0) => return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it has hung up")),
            Ok(count) => self.partial.extend_from_slice(&buffer[..count]),
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                ) => {}
            Err(error) => return Err(error),
        }
        let (mut rest, other_release) = (&self.partial[..], || io::Error::other(OTHER_RELEASE));
        if !self.is_greeted {
            let Some(after) = rest.strip_prefix(GREETING) else {
                return if GREETING.starts_with(rest) { Ok(()) } else { Err(other_release()) };
            };
            (rest, self.is_greeted) = (after, true);
        }
        while let Some((&[a, b, c, d, ref request @ .., kind], after)) =
            rest.split_first_chunk::<HEADER>()
        {
            let length = u32::from_le_bytes([a, b, c, d]) as usize;
            let kind = [FrameKind::Message, FrameKind::Data].get(usize::from(kind));
            let &kind = kind.filter(|_| length <= LONGEST).ok_or_else(other_release)?;
            let Some((body, after)) = after.split_at_checked(length) else { break };
            frames.push(Frame { request: u64::from_le_bytes(*request), kind, body: body.to_vec() });
            rest = after;
        }
        if rest.len() < self.partial.len() {
            self.partial = rest.to_vec();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_arrive_whole_at_any_chunking_and_another_version_is_refused() {
        let mut bytes = [GREETING, &encode_message(7, &"hello")].concat();
        encode(&mut bytes, u64::MAX, FrameKind::Data, b"\x00\n");
        for size in 1..bytes.len() {
            let (mut reader, mut frames) = (FrameReader::default(), Vec::new());
            bytes.chunks(size).for_each(|chunk| reader.read(chunk, &mut frames).unwrap());
            let [message, data] = &frames[..] else { panic!("{frames:?}") };
            assert_eq!((message.request, message.parse()), (7, Ok("hello".to_owned())));
            assert_eq!(
                (data.request, data.kind, &data.body[..]),
                (u64::MAX, FrameKind::Data, &b"\x00\n"[..])
            );
        }
        let refused = FrameReader::default().read(&b"okami protocol 9\n"[..], &mut Vec::new());
        assert!(refused.unwrap_err().to_string().contains("different releases"));
    }
}
