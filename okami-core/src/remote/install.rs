//! Copying the program to the far side.

use std::path::Path;

use super::address::Address;
use super::scripts;
use super::transport::Transport;
use crate::{Error, Result, interrupt};

/// Copies `program`, an `okami` of this release, to the machine or container at `address`, and
/// returns its path there. That is all that a [remote](crate::Workspace::remote) workspace needs.
///
/// # Errors
///
/// `invalid_argument` for a bad address, and `io` if the program cannot be read. `disconnected` if
/// the far side cannot be reached or written, or the program does not run there. An earlier one
/// then stays.
pub fn install(address: &str, program: impl AsRef<Path>) -> Result<String> {
    let (address, program): (Address, _) = (address.parse()?, program.as_ref());
    let bytes = std::fs::read(program)
        .map_err(|error| Error::io(format_args!("read {program:?}"), error))?;
    let script = scripts::install(&address.engine);
    let mut transport = Transport::start(&address, &script, &[&bytes.len().to_string()])?;
    let installed =
        transport.exchange(&bytes, scripts::INSTALLED, None, &|| interrupt::check().map(drop));
    let reword = |text: &str| text.replacen("cannot reach", "cannot install at", 1);
    installed.map(|(_, path)| path).map_err(|failure| failure.error.with_text(reword))
}
