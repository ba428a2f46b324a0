//! The output of an exact job on its way to the caller: parts, each after a header.
//!
//! The caller's only word is [`CANCEL`]. If it just hangs up, the job goes on.

use crate::model::OutputStream;

pub(crate) const CANCEL: &[u8] = b"!";
pub(crate) const HEADER_BYTES: usize = 9;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Header {
    /// This many bytes follow.
    Part(OutputStream, u64),
    /// The command has ended, and this many secrets have been hidden. Nothing follows.
    End(u64),
}

impl Header {
    pub(crate) fn encode(self) -> [u8; HEADER_BYTES] {
        let (kind, number) = match self {
            Header::End(secrets) => (0, secrets),
            Header::Part(OutputStream::Stdout, length) => (1, length),
            Header::Part(OutputStream::Stderr, length) => (2, length),
        };
        let mut header = [kind; HEADER_BYTES];
        header[1..].copy_from_slice(&number.to_le_bytes());
        header
    }

    pub(crate) fn decode([kind, number @ ..]: [u8; HEADER_BYTES]) -> Header {
        match (kind, u64::from_le_bytes(number)) {
            (1, length) => Header::Part(OutputStream::Stdout, length),
            (2, length) => Header::Part(OutputStream::Stderr, length),
            (_, secrets) => Header::End(secrets),
        }
    }
}
