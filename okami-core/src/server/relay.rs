//! `okami serve`: carrying one connection's bytes to its session.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::meeting;
use super::session::SESSION;
use crate::os::signal::spawn_without_signals;
use crate::os::{self, poll};
use crate::remote::message::{self, GREETING, Hello, VERSION};
use crate::{Error, Result};

/// Serves a [remote](crate::Workspace::remote) workspace on stdin and stdout, as `okami serve` does,
/// until that connection ends. The program must have called [`init`](crate::init).
///
/// # Errors
///
/// `invalid_argument` if the other side is no Okami of this release, and `io`.
pub fn serve() -> Result<()> {
    let failed = |error| Error::io("serve", error);
    // The standard library would hold back what has no newline.
    let unbuffered =
        |fd: std::os::fd::BorrowedFd| fd.try_clone_to_owned().map(File::from).map_err(failed);
    let (input, mut output) = (unbuffered(io::stdin().as_fd())?, unbuffered(io::stdout().as_fd())?);
    output.write_all(format!("{GREETING}{VERSION}\n").as_bytes()).map_err(failed)?;
    relay(&message::read_hello(&input)?, input, output).map_err(failed)
}

fn relay(hello: &Hello, input: File, output: File) -> io::Result<()> {
    let (session, child) = match hello.resume.as_ref().and_then(|it| meeting::find(&it.token)) {
        Some(session) => (session, None),
        None => start_session().map(|(session, child)| (session, Some(child)))?,
    };
    message::write_line(&session, hello)?;
    let inward = session.try_clone()?;
    spawn_without_signals("okami-relay", move || {
        copy(input, &inward);
        let _ = inward.shutdown(Shutdown::Write);
    })?;
    copy(&session, output);
    // A container's first process may reap nobody, so a session that is ending is waited for.
    let until = poll::deadline(Duration::from_millis(200));
    if let Some(mut child) = child {
        while matches!(child.try_wait(), Ok(None)) && Instant::now() < until {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
    Ok(())
}

/// Until either end fails. `io::copy` would splice, which locks a pipe while it waits for bytes.
fn copy(mut from: impl Read, mut to: impl Write) {
    let mut buffer = vec![0; 64 << 10];
    while let Ok(count @ 1..) = from.read(&mut buffer)
        && to.write_all(&buffer[..count]).is_ok()
    {}
}

fn start_session() -> io::Result<(UnixStream, Child)> {
    let (ours, theirs) = os::socket::pair()?;
    let mut command = Command::new(os::own_executable());
    command.arg0("okami").arg(SESSION).stdin(OwnedFd::from(theirs));
    os::child::isolate(command.stdout(Stdio::null()).stderr(Stdio::null()), false);
    Ok((ours, command.spawn()?))
}
