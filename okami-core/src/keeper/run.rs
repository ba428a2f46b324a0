//! A keeper's start: take the request, make the record, and start the job.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::diagnostics::{self, KeeperLog};
use super::end::end_job;
use super::home::Home;
use super::listener::Listener;
use super::lookout::Lookout;
use super::queue::Queue;
use super::recorder::Recorder;
use super::relay::{Relay, RelayHandle};
use super::scheduler::Scheduler;
use super::serve::Keeper;
use super::ticker::Ticker;
use crate::job::Pipes;
use crate::model::{KilledBy, Kind, ProcessId};
use crate::os::signal::SignalReceiver;
use crate::os::{self, Identity, ProcessHandle, log_failure, poll};
use crate::protocol::{SpawnRequest, spawn_request};
use crate::redact::{Redactor, SearchScope, SecretFiles};
use crate::session::Shell;
use crate::store::{DeletionWatch, FORMAT, LogLimits, Record, Store};
use crate::supervisor::{Child, Mailbox, ShellFiles, Supervisor};
use crate::transcript::{Decoder, Transcript, Watches};
use crate::{Error, Result, limits};

/// How much output may wait for the disk before the job has to. A person may be at a terminal.
const PIPE_BACKLOG: usize = 1 << 20;
const TERMINAL_BACKLOG: usize = 4 << 20;

pub(super) fn keep() -> io::Result<()> {
    os::become_subreaper(os::KEEPER_NAME)?;
    let signals = SignalReceiver::open()?;
    let host = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut reader = BufReader::new(&host);
    let request = spawn_request::receive::<SpawnRequest>(&mut reader)?;
    let started = request.and_then(|request| {
        // All of it first, or a host that died would leave the job with a part for the whole.
        let stdin = read_stdin(reader, request.stdin_bytes);
        start(&request, stdin.map_err(|error| Error::io("take the job's stdin", error))?, &host)
    });
    // If the host has died meanwhile, the job goes on all the same.
    let id = started.as_ref().map(|keeper| &keeper.home.record.id);
    log_failure("answer the host", spawn_request::send(&host, &id));
    started.iter().flat_map(|keeper| &keeper.relay).for_each(RelayHandle::begin);
    drop(host);
    started.map(|keeper| keeper.serve(signals)).map_err(io::Error::other)
}

fn read_stdin(host: impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut stdin = Vec::new();
    stdin.try_reserve_exact(length)?;
    host.take(length as u64).read_to_end(&mut stdin)?;
    if stdin.len() < length { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(stdin) }
}

/// A job need not read its input, so a write that fails is no fault.
fn feed(mut pipe: File, stdin: Vec<u8>) -> io::Result<()> {
    if stdin.len() <= libc::PIPE_BUF {
        _ = pipe.write_all(&stdin);
        return Ok(());
    }
    os::signal::spawn_without_signals("okami-stdin", move || _ = pipe.write_all(&stdin))
}

fn start(request: &SpawnRequest, stdin: Vec<u8>, lease: &UnixStream) -> Result<Keeper> {
    let mailbox = Mailbox::new().map_err(|error| Error::io("start the keeper", error))?;
    let backlog = if request.job.size.is_some() { TERMINAL_BACKLOG } else { PIPE_BACKLOG };
    let queue = Arc::new(Queue::new(backlog, Arc::clone(&mailbox.sender.waker)));
    diagnostics::capture(Arc::clone(&queue));
    let store = Store::for_keeper(Path::new(&request.workspace))?;
    let (failed, job) = (|error| store.error(error), &request.job);
    let draft = store.draft(request.name.as_deref())?;
    let earlier = request.earlier.as_ref().map(|id| store.try_load(id)).transpose();
    let earlier = earlier.map_err(failed)?.and_then(|loaded| loaded.ok());
    let host = request.host.as_ref().map_or(Ok(None), ProcessHandle::open).map_err(failed)?;
    let host = host.map(|host| Ok((lease.try_clone()?, host))).transpose().map_err(failed)?;
    let as_requested = job.clone();
    let variable = move |name: &str| as_requested.variable(name).map(Into::into);
    let mut secret_files = SecretFiles::new(request.workspace.as_ref(), job.cwd.as_ref(), variable);
    let mut redactor = Redactor::default();
    redactor.learn([job.secrets(), secret_files.news(SearchScope::Start)].concat());
    redactor.register(request.secrets.clone());

    let mut record = record(request, draft.id.clone(), &redactor)?;
    let limits = LogLimits::for_cap(request.max_log_bytes);
    let mut writer = draft.create(&record, limits, earlier.as_ref())?;
    let listener = Listener::new(writer.folder().path()).map_err(failed)?;
    let decoder = Decoder::new(job.screen(0)?, limits.line_bytes);
    let watches = Watches::new(&request.watch, Instant::now())?.shown_as(&record.watch);
    let shell_files = (request.kind == Kind::Terminal)
        .then(|| ShellFiles::new(job, !request.no_rc))
        .transpose()?;

    let mut child = Child::spawn(job, shell_files, Some(&record.keeper))?;
    let Pipes { stdin: input, streams } = std::mem::take(&mut child.pipes);
    let shell = child.shell_files.as_ref().map(|files| {
        let setup = files.setup(request.owner.clone(), writer.first_command, redactor.clone());
        Shell::new(setup, child.leader.clone(), Instant::now())
    });
    if let Some(path) = child.container_shell.as_ref().filter(|_| shell.is_some()) {
        record.cmd.clone_from(path);
        log_failure("note the container's shell", writer.describe(&record));
    }
    writer.started(&record, &child.leader).map_err(failed).inspect_err(|_| child.abandon())?;
    let mut supervisor = Supervisor::new(child, decoder, shell, mailbox)?;
    input.map_or(Ok(()), |pipe| feed(pipe, stdin)).map_err(|error| supervisor.abandon(error))?;
    let lookout = Arc::new(Mutex::new(Lookout::new(secret_files, redactor.clone())));
    let relay = streams.map(|it| Relay::start(it, lease, &lookout, &queue, &mut supervisor));
    let relay = relay.transpose().map_err(|error| supervisor.abandon(error))?;

    let home = Arc::new(Home::new(record, store.clone(), request));
    let recorder = Recorder {
        home: Arc::clone(&home),
        is_in_history: request.kind == Kind::Terminal,
        transcript: Transcript::new(writer.first_line, limits.line_bytes, Some(redactor)),
        log: KeeperLog::new(writer.folder().keeper_log()),
        deletion: DeletionWatch::new(&store, writer.folder()),
        supervisor: supervisor.sender().clone(),
        deleted_at: None,
        writer,
        watches,
        lookout,
    };
    recorder.start(Arc::clone(&queue)).map_err(|error| supervisor.abandon(error))?;
    if request.host.is_some() && host.is_none() {
        end_job(&mut supervisor, KilledBy::HostGone);
    }
    let scheduler = Scheduler::new(supervisor.sender().clone(), &home);
    if request.kind == Kind::Terminal {
        // With a damaged graph, the person's terminal works all the same.
        log_failure("read the schedules", scheduler.plan());
    }
    let (ticker, deadline) =
        (Ticker::new(!request.watch.is_empty()), request.max_runtime.map(poll::deadline));
    Ok(Keeper { home, supervisor, queue, ticker, listener, scheduler, deadline, host, relay })
}

fn record(request: &SpawnRequest, id: ProcessId, redactor: &Redactor) -> Result<Record> {
    let (redact, job) = (|text: &str| redactor.redact(text).into_owned(), &request.job);
    if request.name.as_deref().is_some_and(|name| redact(name) != name) {
        return Err(Error::invalid("the name holds a secret, and would be stored; pick another"));
    }
    let mut cmd = redact(&job.cmd);
    if cmd.len() > limits::INPUT_BYTES {
        cmd.replace_range(cmd.floor_char_boundary(limits::INPUT_BYTES).., "…");
    }
    let variables =
        || request.variables.iter().map(|(name, path)| (name.clone(), redact(path))).collect();
    Ok(Record {
        format: FORMAT,
        id,
        kind: request.kind,
        name: request.name.clone(),
        cmd,
        cwd: redact(&job.cwd.to_string_lossy()),
        owner: request.owner.clone(),
        size: job.size,
        notify: request.notify,
        watch: request.watch.iter().map(|pattern| redact(pattern)).collect(),
        started_at: Timestamp::now(),
        keeper: Identity::of(std::process::id())
            .map_err(|error| Error::io("identify the keeper", error))?,
        marker: job.marker.clone(),
        backend: job.backend(),
        grants: job.isolation.as_ref().map(|it| it.grants()),
        container: job.container(),
        variables: (request.kind == Kind::Terminal).then(variables),
        warnings: request.warnings.iter().map(|warning| redact(warning)).collect(),
        no_rc: request.no_rc,
        max_runtime: request.max_runtime,
        host: request.host.clone(),
        approved: request.approved,
        one_shot: request.one_shot,
    })
}
