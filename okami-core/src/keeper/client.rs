//! Reaching a process: through its keeper while that answers, and else through the disk.

use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use super::protocol::{self, Request, Wake};
use super::reader::Reader;
use super::remote_viewer::RemoteLine;
use crate::model::{Actor, CommandId, Kind, Signal, State};
use crate::os::tree::{KILL_TIMEOUT, ProcessTable};
use crate::os::{self, Identity, ProcessHandle, poll};
use crate::session::{Attach, Input, Snapshot, Terms, Viewer, check_running};
use crate::store::{Folder, LoadError, SOCKET, Store, Stored};
use crate::{Error, ErrorCode, Result, interrupt};

/// A keeper that is this late with an answer is taken to be stuck.
const LATE: Duration = Duration::from_secs(5);
/// The longest that a keeper is asked to wait, which bounds what a dead client costs it.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// How often the disk is read again while a living keeper does not answer.
const RETRY: Duration = Duration::from_millis(100);

/// While an agent waits on a terminal, its reach is checked this often.
const RECHECK: Duration = Duration::from_millis(200);

#[derive(Debug)]
pub(crate) struct Link {
    store: Store,
    pub stored: Stored,
    /// The command that observations are about.
    pub command: Option<CommandId>,
    /// Set for an agent in a terminal, which it reads only for as long as it reaches it.
    pub reader: Option<Reader>,
    connection: Option<BufReader<UnixStream>>,
}

impl Link {
    pub(crate) fn new(store: &Store, stored: Stored) -> Link {
        Link { store: store.clone(), stored, command: None, reader: None, connection: None }
    }

    /// The process as it is now. With `probe`, that includes whether it waits for input.
    pub(crate) fn look(&mut self, probe: bool) -> Result<Snapshot> {
        self.observe(Wake::Ended, Duration::ZERO, probe)
    }

    /// The same with a probe, for one of many whose records were read before `table` was made.
    pub(crate) fn look_among(&mut self, table: &ProcessTable) -> Result<Snapshot> {
        if self.stored.kept { self.look(true) } else { self.snapshot_with(table) }
    }

    /// The process once `wake` has happened or `patience` has passed. It may return sooner.
    pub(crate) fn observe(
        &mut self,
        wake: Wake,
        patience: Duration,
        probe: bool,
    ) -> Result<Snapshot> {
        if self.stored.kept && !self.stored.status.is_over() {
            let patience = patience.min(if self.reader.is_some() { RECHECK } else { LONGEST_WAIT });
            match self.ask(
                &Request::Observe { wake, patience, probe, command: self.command },
                Some(patience + LATE),
            ) {
                Ok(answer) if patience.is_zero() => return answer,
                Ok(answer) => return self.reader.iter().try_for_each(Reader::check).and(answer),
                Err(_) => self.reload_after_keeper(RETRY)?,
            }
            self.reader.iter().try_for_each(Reader::check)?;
        }
        self.snapshot_from_disk()
    }

    pub(crate) fn write(&mut self, input: Input, terms: Terms) -> Result<Snapshot> {
        // A write may take any time, as long as the program goes on reading.
        self.order(&Request::Write { input, terms: Some(terms) }, None)
    }

    /// Has its keeper hide `secrets`, unless it is over. One that is stopped fails, and hears later.
    pub(crate) fn teach(&mut self, secrets: &[String]) -> Result<()> {
        let request = Request::Learn(secrets.to_vec());
        let error = match self.ask(&request, Some(LATE)) {
            Ok(answer) => return answer.map(drop),
            Err(error) => error,
        };
        self.leave_if_stopped(&request);
        self.reload_after_keeper(RETRY)?;
        let is_over = !self.stored.kept || self.stored.status.is_over();
        if is_over { Ok(()) } else { Err(Error::io("reach its keeper", error)) }
    }

    /// Tells its keeper something, if it has one that will listen. One that is stopped hears later.
    pub(crate) fn tell(&mut self, request: &Request) {
        if self.ask(request, Some(LATE)).is_err() {
            self.leave_if_stopped(request);
        }
    }

    fn leave_if_stopped(&self, request: &Request) {
        if self.stored.record.keeper.is_stopped() {
            let _ = os::socket::connect(self.stored.folder.path(), SOCKET).and_then(|stream| {
                os::poll::set_nonblocking(stream.as_fd())?;
                protocol::send(stream, request)
            });
        }
    }

    pub(crate) fn signal(&mut self, actor: &Actor, signal: Signal) -> Result<Snapshot> {
        let steps = if self.stored.record.container.is_some() { 8 } else { 2 };
        self.order(&Request::Signal { actor: actor.clone(), signal }, Some(LATE * steps))
    }

    /// A terminal as it stands, waiting up to `patience` for a prompt that is on its way.
    pub(crate) fn inspect(&mut self, actor: &Actor, patience: Duration) -> Result<Snapshot> {
        let request = Request::Inspect { actor: actor.clone(), patience };
        let answer = self.order(&request, Some(patience + LATE * 2));
        if answer.is_ok() || is_interrupted(&answer) { answer } else { self.look(false) }
    }

    pub(crate) fn attach(&mut self, attach: Attach) -> Result<Viewer> {
        let Attach { size, read_only, redacted } = attach;
        self.order(&Request::Attach { size, read_only, redacted }, Some(LATE))?;
        let connection = self.connection.take().ok_or_else(|| io::ErrorKind::NotConnected.into());
        let line = connection.and_then(|connection| {
            RemoteLine::new(connection, attach.read_only, self.reader.clone())
        });
        Viewer::new(line.map_err(|error| Error::io("attach", error))?, attach)
    }

    /// Returns once every process of the job has gone, with a keeper's help or without.
    pub(crate) fn kill(&mut self, actor: &Actor, grace: Duration) -> Result<Snapshot> {
        if self.stored.kept {
            if self.stored.record.keeper.is_stopped() {
                // Only a running keeper can reap the job and record its end.
                os::signal::send(&self.stored.record.keeper, os::signal::OsSignal::SIGCONT);
            }
            let steps = if self.stored.record.container.is_some() { 4 } else { 1 };
            let patience = grace.saturating_add(KILL_TIMEOUT * steps + LATE);
            let answered = self
                .ask(&Request::Kill { actor: actor.clone(), grace }, Some(patience))
                .ok()
                .transpose()?
                .is_some();
            self.reload_after_keeper(if answered { LATE } else { RETRY })?;
        }
        if self.stored.record.kind == Kind::Terminal
            && !self.stored.status.state.has_ended()
            && *actor != Actor::Human
        {
            return Err(Error::new(
                ErrorCode::Busy,
                "the terminal's keeper does not say whether the person is using it; ask them to close it",
            ));
        }
        self.end_container(grace)?;
        if !self.stored.status.is_over() {
            self.stored.tree().end(grace).map_err(|error| Error::io("end the process", error))?;
            // Until now, docker's client may have been making the container.
            self.end_container(Duration::ZERO)?;
            self.reload_after_keeper(LATE)?;
        }
        self.snapshot_from_disk()
    }

    fn end_container(&self, grace: Duration) -> Result<()> {
        let ended =
            self.stored.container().and_then(|left| left.map_or(Ok(()), |one| one.end(grace)));
        ended.map_err(|error| Error::io("remove the container", error))
    }

    /// A request that only a keeper can carry out. With no `patience`, it may take any time.
    pub(crate) fn order(
        &mut self,
        request: &Request,
        patience: Option<Duration>,
    ) -> Result<Snapshot> {
        check_running(&self.stored.status.state)?;
        self.ask(request, patience).or_else(|error| {
            self.reload_after_keeper(RETRY)?;
            check_running(&self.stored.status.state)?;
            let keeper = self.stored.record.keeper.pid;
            Err(Error::io(
                format_args!("reach the keeper (pid {keeper})"),
                format_args!("{error}; a kill works without it"),
            ))
        })?
    }

    /// The outer error is the connection's; the inner one is the keeper's refusal.
    fn ask(
        &mut self,
        request: &Request,
        patience: Option<Duration>,
    ) -> io::Result<Result<Snapshot>> {
        let mut connection = match self.connection.take() {
            Some(open) => open,
            None if self.stored.record.keeper.is_stopped() => {
                return Err(io::Error::other("it is stopped"));
            }
            None => BufReader::new(os::socket::connect(self.stored.folder.path(), SOCKET)?),
        };
        let answer =
            exchange(&mut connection, request, patience, Some(&self.stored.record.keeper))?;
        // The answer is still to come, and closing tells the keeper that nobody waits for it.
        self.connection = Some(connection).filter(|_| !is_interrupted(&answer));
        Ok(answer)
    }

    /// Reads the record again, once the keeper has ended or `patience` has passed.
    fn reload_after_keeper(&mut self, patience: Duration) -> Result<()> {
        self.connection = None;
        match ProcessHandle::open(&self.stored.record.keeper) {
            Ok(Some(keeper)) => {
                drop(interrupt::readable(&[keeper.as_fd()], Some(Instant::now() + patience))?)
            }
            // A keeper in another pid namespace holds its lock, and is not to be seen.
            _ if self.stored.folder.is_kept().unwrap_or(false) => std::thread::sleep(RETRY),
            _ => {}
        }
        interrupt::check()?;
        let id = &self.stored.record.id;
        self.stored = self.store.load(id).map_err(|error: LoadError| error.about(id))?;
        Ok(())
    }

    fn snapshot_from_disk(&mut self) -> Result<Snapshot> {
        self.snapshot_with(&ProcessTable::default())
    }

    fn snapshot_with(&mut self, table: &ProcessTable) -> Result<Snapshot> {
        self.stored
            .count_survivors(table)
            .map_err(|error| Error::io("read the process table", error))?;
        let status = self.stored.status.clone();
        let might_wait = self.stored.record.size.is_some() && status.state == State::Running;
        let waiting_for_input = (!might_wait).then_some(false);
        Ok(Snapshot {
            version: Snapshot::FROM_DISK,
            status,
            tail: self.stored.tail().map_err(|error| Error::io("read the log", error))?,
            quiet_for: Duration::MAX,
            waiting_for_input,
            size: self.stored.record.size,
            attached: 0,
            command: None,
            desk: None,
        })
    }
}

/// Asks the keeper in `folder` to end its job, for when there is no record to make a [`Link`] of.
pub(crate) fn kill_unrecorded(folder: &Folder, grace: Duration) -> io::Result<Result<Snapshot>> {
    let mut connection = BufReader::new(os::socket::connect(folder.path(), SOCKET)?);
    exchange(
        &mut connection,
        &Request::Kill { actor: Actor::Human, grace },
        Some(grace.saturating_add(KILL_TIMEOUT + LATE)),
        None,
    )
}

/// The same for [`Link::teach`].
pub(crate) fn teach_unrecorded(folder: &Folder, secrets: &[String]) -> Result<()> {
    let answer = os::socket::connect(folder.path(), SOCKET).and_then(|stream| {
        exchange(&mut BufReader::new(stream), &Request::Learn(secrets.to_vec()), Some(LATE), None)
    });
    match answer {
        Ok(answer) => answer.map(drop),
        Err(_) if !folder.is_kept().unwrap_or(false) => Ok(()),
        Err(error) => Err(Error::io("reach its keeper", error)),
    }
}

fn is_interrupted(answer: &Result<Snapshot>) -> bool {
    answer.as_ref().is_err_and(|error| error.code() == ErrorCode::Interrupted)
}

fn exchange(
    connection: &mut BufReader<UnixStream>,
    request: &Request,
    patience: Option<Duration>,
    keeper: Option<&Identity>,
) -> io::Result<Result<Snapshot>> {
    if let Err(interrupted) = interrupt::check() {
        return Ok(Err(interrupted));
    }
    let stream = connection.get_ref();
    stream.set_write_timeout(Some(LATE))?;
    stream.set_read_timeout(Some(LATE))?;
    protocol::send(stream, request)?;
    let until = poll::deadline(patience.unwrap_or(Duration::MAX));
    loop {
        match interrupt::readable(&[stream.as_fd()], Some(until.min(Instant::now() + LATE))) {
            Err(interrupted) => return Ok(Err(interrupted)),
            Ok(Err(error)) => return Err(error),
            Ok(Ok(Some(_))) => break,
            _ if Instant::now() >= until => return Err(io::ErrorKind::TimedOut.into()),
            _ if keeper.is_some_and(Identity::is_stopped) => {
                return Err(io::Error::other("it was stopped, and may yet do what it was asked"));
            }
            _ => {}
        }
    }
    Ok(protocol::receive::<Result<Snapshot>>(connection)?.flatten())
}
