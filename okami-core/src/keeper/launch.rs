//! Starting a keeper that owes nothing to its host.

use std::fmt::Display;
use std::io::{self, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use nix::errno::Errno;

use crate::client::ask_own_keeper;
use crate::model::{Actor, ProcessId};
use crate::os::{self, Host, poll};
use crate::policy::SandboxPolicy;
use crate::protocol::{Message, SpawnRequest, spawn_request};
use crate::store::Folder;
use crate::{Error, Result};

/// The argument that makes a program a keeper.
pub(crate) const KEEP: &str = "--okami-keeper-detach";
/// Whether this program has called `init`, and so can be its own keeper.
pub(super) static HOST_CAN_KEEP: AtomicBool = AtomicBool::new(false);

const VARIABLE: &str = "OKAMI_KEEPER";
/// Longer than a keeper waits for the store's lock and then for a container.
const TIMEOUT: Duration = Duration::from_secs(100);

/// The host's end of the connection that started a keeper. An ephemeral job ends when it closes.
#[derive(Debug)]
pub(crate) struct HostLease(UnixStream, Host);

/// Closing is not enough while a fork of the host has a copy. Nor may that fork end the host's jobs.
impl Drop for HostLease {
    fn drop(&mut self) {
        if self.1.is_current() {
            let _ = self.0.shutdown(Shutdown::Both);
        }
    }
}

impl HostLease {
    pub(crate) fn new(socket: UnixStream) -> HostLease {
        HostLease(socket, Host::current())
    }

    pub(crate) fn keeper_has_gone(&self) -> bool {
        matches!(poll::readable(&[self.0.as_fd()], Some(Instant::now())), Ok(Some(_)))
    }
}

/// Returns once the job runs and its record is in the store, with the connection to its keeper.
pub(crate) fn launch(
    explicit: Option<&Path>,
    request: &SpawnRequest,
    stdin: &[u8],
) -> Result<(ProcessId, UnixStream)> {
    let program = find_program(explicit)?;
    let (socket, mut middle) = spawn(&program, request)?;
    let answer = spawn_request::send(&socket, request).and_then(|()| await_answer(&socket, stdin));
    if answer.is_err() && matches!(middle.try_wait(), Ok(None)) {
        let _ = middle.kill();
    }
    // This fails only in a host that ignores SIGCHLD, which gets no zombie anyway.
    let _ = middle.wait();
    let id = answer.map_err(|error| {
        let cause = format!(
            "it did not answer ({error}); is it okami, or a program that calls okami_core::init? If it was killed, its job may be listed as lost"
        );
        cannot_start(&program, cause)
    })?;
    Ok((id?, socket))
}

/// The same from inside the confined job of the record in `own`, whose keeper begins it for us.
pub(crate) fn launch_through(
    own: &Folder,
    request: SpawnRequest,
    stdin: &[u8],
) -> Result<(ProcessId, UnixStream)> {
    let failed = |cause| Error::io("start a keeper", cause);
    let ((), socket) = ask_own_keeper(own, &Message::Start(Box::new(request)), TIMEOUT)?;
    let socket = UnixStream::from(socket.ok_or_else(|| failed(Errno::EMFILE.into()))?);
    let id = await_answer(&socket, stdin).map_err(failed)??;
    Ok((id, socket))
}

/// A keeper's part of that. The rest is for whoever gets the connection.
pub(super) fn launch_for_another(request: &SpawnRequest) -> Result<UnixStream> {
    let program = os::own_executable();
    let (socket, mut middle) = spawn(&program, request)?;
    let sent = spawn_request::send(&socket, request);
    // Our loop may have reaped it.
    let _ = middle.wait();
    sent.map(|()| socket).map_err(|error| cannot_start(&program, error))
}

fn cannot_start(program: &Path, cause: impl Display) -> Error {
    Error::io(format_args!("start the keeper {}", program.display()), cause)
}

fn await_answer(mut socket: &UnixStream, stdin: &[u8]) -> io::Result<Result<ProcessId>> {
    // A keeper that refuses takes no more, and its answer says why.
    let sent = socket.write_all(stdin);
    // One byte at a time, as the job's output may follow.
    let answer = spawn_request::receive(&mut BufReader::with_capacity(1, socket));
    answer.map(Result::flatten).or_else(|error| sent.and(Err(error)))
}

/// Gives our end of the connection, and the process that forks the keeper and exits.
fn spawn(program: &Path, request: &SpawnRequest) -> Result<(UnixStream, Child)> {
    let failed = |error| cannot_start(program, error);
    let (ours, theirs) = os::socket::pair().map_err(failed)?;
    ours.set_read_timeout(Some(TIMEOUT))
        .and_then(|()| ours.set_write_timeout(Some(TIMEOUT)))
        .map_err(failed)?;
    let middle = Command::new(program)
        .arg0(os::KEEPER_NAME)
        // Other keepers read the actor there, where no job can change it.
        .args([KEEP, request.actor.name()])
        .current_dir("/")
        .env_remove(os::tree::MARKER)
        .env_remove(Actor::VARIABLE)
        .env_remove(SandboxPolicy::VARIABLE)
        .process_group(0)
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map_err(failed)?;
    Ok((ours, middle))
}

/// A keeper's first step. After it the host is not its parent and never has to reap it, and
/// stopping the host's service does not end it.
pub(super) fn detach() -> io::Result<()> {
    os::child::detach()?;
    os::log_failure("leave the host's control group", os::take_own_scope(os::KEEPER_NAME));
    Ok(())
}

pub(crate) fn find_program(explicit: Option<&Path>) -> Result<PathBuf> {
    let named = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
    if let Some(path) = explicit.map(Path::to_owned).or(named) {
        return std::path::absolute(path).map_err(|error| Error::io("find the keeper", error));
    }
    if HOST_CAN_KEEP.load(Ordering::Relaxed) {
        return Ok(os::own_executable());
    }
    let beside = std::env::current_exe().ok().map(|host| host.with_file_name("okami"));
    beside.filter(|path| os::is_executable(path)).or_else(|| os::find_on_path("okami")).ok_or_else(|| {
        Error::io(
            "find a program to keep the job",
            format_args!("call okami_core::init() first in main, put okami on PATH, or set {VARIABLE} to its path"),
        )
    })
}
