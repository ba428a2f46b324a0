//! Reading the bytes that a command is to pass on.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use okami_core::ErrorCode;

use crate::failure::{Failure, Result};

const MOST_BYTES: usize = 1 << 30;

/// All of the file at `path`, or of standard input for `-`.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let failed = |error| Failure::new(ErrorCode::Io, format_args!("cannot read {path:?}: {error}"));
    let source: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(failed)?),
    };
    let mut bytes = Vec::new();
    if source.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(failed)? > MOST_BYTES {
        return Err(Failure::new(ErrorCode::LimitExceeded, "the input is over the limit of 1 GiB"));
    }
    Ok(bytes)
}
