//! One process as a caller sees it: its record, and the requests to its keeper.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::attachment::KeeperAttachment;
use super::connection::{Call, Connection, LATE, first_answer};
use super::pool::Pool;
use super::reader::Reader;
use super::viewer::Viewer;
use crate::model::{Actor, CommandId, KilledBy, Kind, ProcessId, Signal, State};
use crate::os::signal::OsSignal;
use crate::os::tree::{KILL_TIMEOUT, ProcessTable};
use crate::os::{self, ProcessHandle, log_failure};
use crate::pending::{Pending, Source};
use crate::protocol::Message;
use crate::session::{Attach, Request, Snapshot, check_running};
use crate::store::{FORMAT, SOCKET, Store, Stored};
use crate::{Error, ErrorCode, Result};

/// How often the disk is read again while a living keeper does not answer.
pub(super) const RETRY: Duration = Duration::from_millis(100);

/// Steps that wait take it, and give it back with its record as it is then.
#[derive(Debug, Clone)]
pub(crate) struct Link {
    store: Store,
    pub stored: Stored,
    /// The command that snapshots are about.
    pub command: Option<CommandId>,
    /// Set for an agent in a terminal, which it reads only for as long as it reaches it.
    pub reader: Option<Reader>,
    pub pool: Option<Pool>,
}

/// Becomes ready when a keeper has gone.
struct KeeperExit(ProcessHandle, AtomicBool);

impl AsFd for KeeperExit {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Source for KeeperExit {
    fn take_in(&self) {
        self.1.store(true, Ordering::SeqCst);
    }
}

/// Rings the workspace's viewers once for this `cause`: an approval, or a line of a process, whose
/// own keeper rings its own.
pub(crate) fn ring(store: &Store, cause: (&ProcessId, u64)) {
    let ring =
        Message::Request(Request::Ring(BuildHasherDefault::<DefaultHasher>::new().hash_one(cause)));
    let running = log_failure("find whom to ring", store.index().and_then(|mut it| it.running()));
    let others = running.into_iter().flatten().filter(|id| id != cause.0);
    for link in others.filter_map(|id| Some(Link::new(store, store.load(&id).ok()?))) {
        if link.stored.record.size.is_some() && link.has_keeper() && link.check_listens().is_ok() {
            link.leave_word(&ring);
        }
    }
}

impl Link {
    pub(crate) fn new(store: &Store, stored: Stored) -> Link {
        Link { store: store.clone(), stored, command: None, reader: None, pool: None }
    }

    /// Whether there is a keeper that speaks our protocol and has more to say.
    pub(super) fn has_keeper(&self) -> bool {
        self.stored.kept && !self.stored.status.is_over() && self.stored.record.format == FORMAT
    }

    fn check_listens(&self) -> io::Result<()> {
        match &self.stored.record {
            record if record.format != FORMAT => Err(io::Error::other(
                "an older release of Okami started this process, so restart it",
            )),
            record if record.keeper.is_stopped() => Err(io::Error::other("it is stopped")),
            _ => Ok(()),
        }
    }

    /// The outer error is the connection's; the inner one is the keeper's refusal.
    pub(super) fn ask(
        &self,
        message: &Message,
        timeout: Duration,
    ) -> Pending<io::Result<(Call, Result<Snapshot>)>> {
        let call = || {
            self.check_listens()?;
            Connection::to(self.stored.folder.path(), self.pool.as_ref())?.call(message)
        };
        first_answer(call, timeout, Some(self.stored.record.keeper.clone()))
    }

    /// As [`Link::look`] with a probe, for one of many whose records were read before `table` was made.
    pub(crate) fn look_among(mut self, table: &ProcessTable) -> Result<(Link, Snapshot)> {
        if self.stored.kept {
            self.look(true).wait()
        } else {
            self.read_disk(table).map(|it| (self, it))
        }
    }

    /// The process as it is now. With `probe`, that includes whether it waits for input.
    pub(crate) fn look(self, probe: bool) -> Pending<(Link, Snapshot)> {
        let command = self.command;
        self.look_by(Request::Look { probe, command })
    }

    /// The same with a picture of its screen, if a keeper answers.
    pub(crate) fn look_with_picture(self) -> Pending<(Link, Snapshot)> {
        self.look_by(Request::Picture)
    }

    fn look_by(self, request: Request) -> Pending<(Link, Snapshot)> {
        if !self.has_keeper() {
            return Pending::ready(self.with_disk());
        }
        self.ask(&Message::Request(request), LATE).then(|answer| {
            Ok(match answer {
                Ok((_, snapshot)) => Pending::ready(Ok((self, snapshot?))),
                Err(error) => self.fall_back(&error),
            })
        })
    }

    /// Reads the disk, since the keeper has not answered.
    pub(super) fn fall_back(self, error: &io::Error) -> Pending<(Link, Snapshot)> {
        log::debug!("cannot reach the keeper of process {}: {error}", self.stored.record.id);
        self.reload(RETRY).map(Link::with_disk)
    }

    /// A request that only a keeper can carry out.
    pub(crate) fn order(self, message: &Message, timeout: Duration) -> Pending<(Link, Snapshot)> {
        self.begin(message, timeout).map(|(link, _, snapshot)| Ok((link, snapshot)))
    }

    /// The same, for one that may go on after its first answer.
    pub(super) fn begin(
        self,
        message: &Message,
        timeout: Duration,
    ) -> Pending<(Link, Call, Snapshot)> {
        if let Err(error) = check_running(&self.stored.status.state) {
            return Pending::ready(Err(self.refusal(error)));
        }
        self.ask(message, timeout).then(|answer| match answer {
            Ok((call, Ok(snapshot))) => Ok(Pending::ready(Ok((self, call, snapshot)))),
            Ok((_, Err(error))) => Err(self.refusal(error)),
            Err(error) => Ok(self.unreachable(error)),
        })
    }

    fn unreachable<T: Send + 'static>(self, error: io::Error) -> Pending<T> {
        self.reload(RETRY).map(move |link| {
            let action = format!("reach the keeper (pid {})", link.stored.record.keeper.pid);
            let unreached = Error::io(action, format_args!("{error}; a kill works without it"));
            Err(link.refusal(check_running(&link.stored.status.state).err().unwrap_or(unreached)))
        })
    }

    /// Says which terminal `error` is about.
    fn refusal(&self, error: Error) -> Error {
        let (Stored { record, status, .. }, code) = (&self.stored, error.code());
        let Some(name) = record.name.as_ref().filter(|_| record.kind == Kind::Terminal) else {
            return error;
        };
        match code {
            ErrorCode::NotRunning if status.state.has_ended() => Error::new(
                code,
                format!("terminal {name:?} is closed ({}); open it again", status.state),
            ),
            ErrorCode::Unreachable | ErrorCode::ReadOnly => error,
            _ => error.about(format_args!("terminal {name:?}")),
        }
    }

    /// Tells its keeper something. One that is stopped fails, and hears it when it goes on.
    pub(crate) fn tell(&self, request: Request) -> Result<()> {
        let message = Message::Request(request);
        let error = match self.ask(&message, LATE).wait()? {
            Ok((_, answer)) => return answer.map(drop),
            Err(error) => error,
        };
        if self.stored.record.keeper.is_stopped() {
            self.leave_word(&message);
        }
        let Stored { kept, status, .. } = self.clone().reload(RETRY).wait()?.stored;
        if kept && !status.is_over() { Err(Error::io("reach its keeper", error)) } else { Ok(()) }
    }

    /// Sends it, and waits for no answer.
    fn leave_word(&self, message: &Message) {
        let call = Connection::to(self.stored.folder.path(), None).and_then(|it| it.call(message));
        log_failure("leave word for a keeper", call.map(|call| call.finish(None)));
    }

    /// Rings the viewers of every other process, for the prompt on this `line`.
    pub(crate) fn ring_elsewhere(&self, line: u64) {
        ring(&self.store, (&self.stored.record.id, line));
    }

    pub(crate) fn signal(self, actor: Actor, signal: Signal) -> Pending<(Link, Snapshot)> {
        let steps = if self.stored.record.container.is_some() { 8 } else { 2 };
        self.order(&Message::Request(Request::Signal { actor, signal }), LATE * steps)
    }

    /// A terminal as it stands, waiting up to `timeout` for a prompt that is on its way.
    pub(crate) fn inspect(self, actor: &Actor, timeout: Duration) -> Pending<(Link, Snapshot)> {
        if !self.has_keeper() {
            return Pending::ready(self.with_disk());
        }
        let message = Message::Request(Request::Inspect { actor: actor.clone(), timeout });
        self.ask(&message, timeout + LATE * 2).then(|answer| {
            Ok(match answer {
                Ok((_, Ok(snapshot))) => Pending::ready(Ok((self, snapshot))),
                Ok((_, Err(_))) => self.look(false),
                Err(error) => self.fall_back(&error),
            })
        })
    }

    pub(crate) fn attach(self, attach: Attach) -> Result<Viewer> {
        check_running(&self.stored.status.state)?;
        let socket = self
            .check_listens()
            .and_then(|()| os::socket::connect(self.stored.folder.path(), SOCKET));
        let attached =
            socket.and_then(|socket| KeeperAttachment::attach(socket, attach, self.reader.clone()));
        attached.unwrap_or_else(|error| self.unreachable(error).wait())
    }

    /// Finishes once every process of the job has gone, with a keeper's help or without.
    pub(crate) fn kill(self, actor: Actor, grace: Duration) -> Pending<(Link, Snapshot)> {
        if !self.stored.kept {
            return self.kill_directly(&actor, grace);
        }
        if self.stored.record.keeper.is_stopped() {
            // Only a running keeper can reap the job and record its end.
            os::signal::send(&self.stored.record.keeper, OsSignal::SIGCONT);
        }
        let steps = if self.stored.record.container.is_some() { 4 } else { 1 };
        let request = Request::Kill { actor: actor.clone(), grace, by: KilledBy::Request };
        let asked =
            self.ask(&Message::Request(request), grace.saturating_add(KILL_TIMEOUT * steps + LATE));
        asked.then(move |answer| {
            let answered = answer.ok().map(|(_, answer)| answer).transpose()?.is_some();
            let reloaded = self.reload(if answered { LATE } else { RETRY });
            Ok(reloaded.then(move |link| Ok(link.kill_directly(&actor, grace))))
        })
    }

    /// Ends whatever no keeper has.
    fn kill_directly(self, actor: &Actor, grace: Duration) -> Pending<(Link, Snapshot)> {
        let Stored { record, status, .. } = &self.stored;
        if record.kind == Kind::Terminal && !status.state.has_ended() && *actor != Actor::Human {
            let message = "the terminal's keeper does not say whether the person is using it; ask them to close it";
            return Pending::ready(Err(Error::new(ErrorCode::Busy, message)));
        }
        if status.is_over() {
            return Pending::ready(self.with_disk());
        }
        let end_container = |stored: &Stored, grace| {
            let ended =
                stored.container().and_then(|left| left.map_or(Ok(()), |one| one.end(grace)));
            ended.map_err(|error| Error::io("remove the container", error))
        };
        let ended = crate::pending::blocking(move || {
            end_container(&self.stored, grace)?;
            self.stored.tree().end(grace).map_err(|error| Error::io("end the process", error))?;
            // Until now, docker's client may have been making the container.
            end_container(&self.stored, Duration::ZERO).map(|()| self)
        });
        ended.then(|link| Ok(link.reload(LATE).map(Link::with_disk)))
    }

    /// Reads the record again, once the keeper has ended or `timeout` has passed.
    pub(super) fn reload(mut self, timeout: Duration) -> Pending<Link> {
        let waited = match ProcessHandle::open(&self.stored.record.keeper) {
            Ok(Some(keeper)) => {
                let exit = Arc::new(KeeperExit(keeper, false.into()));
                Pending::blocked(Some(exit.clone()), Instant::now() + timeout, move || {
                    exit.1.load(Ordering::SeqCst)
                })
            }
            // A keeper in another pid namespace holds its lock, and is not to be seen.
            _ if self.stored.folder.is_kept().unwrap_or(false) => {
                Pending::blocked(None, Instant::now() + RETRY, || false)
            }
            _ => Pending::ready(Ok(())),
        };
        waited.map(|()| {
            let id = &self.stored.record.id;
            self.stored = self.store.load(id).map_err(|error| error.about(id))?;
            Ok(self)
        })
    }

    pub(super) fn with_disk(mut self) -> Result<(Link, Snapshot)> {
        self.read_disk(&ProcessTable::default()).map(|snapshot| (self, snapshot))
    }

    fn read_disk(&mut self, table: &ProcessTable) -> Result<Snapshot> {
        self.stored
            .count_survivors(table)
            .map_err(|error| Error::io("read the process table", error))?;
        let (status, size) = (self.stored.status.clone(), self.stored.record.size);
        let might_wait = size.is_some() && status.state == State::Running;
        Ok(Snapshot {
            status,
            tail: self.stored.tail().map_err(|error| Error::io("read the log", error))?,
            quiet_for: Duration::MAX,
            waiting_for_input: (!might_wait).then_some(false),
            size,
            attached: 0,
            queued: Vec::new(),
            command: None,
            last_command: None,
            running: None,
            needs_person: false,
            terminal: None,
            picture: None,
            is_from_disk: true,
        })
    }
}
