//! A keeper's life: take the order, start the job, stay until all of it has gone.

use std::fs;
use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::home::Home;
use super::protocol::{self, Order};
use super::recorder::{self, Recorder};
use super::scheduler::Scheduler;
use super::serve::{Served, Server};
use crate::model::{KilledBy, Kind};
use crate::os::signal::{Inbox, OsSignal};
use crate::os::tree::Tree;
use crate::os::{self, Identity, ProcessHandle, poll};
use crate::redact::{Look, Redactor, SecretFiles};
use crate::session::{Engine, Shell};
use crate::store::{DeletionWatch, Draft, FORMAT, LogLimits, Record, SOCKET, Store};
use crate::transcript::{Transcript, Watches};
use crate::{Error, Result};

/// The time between TERM and KILL when a keeper ends a job of its own accord.
const GRACE: Duration = Duration::from_secs(1);

struct Keeper {
    home: Arc<Home>,
    engine: Arc<Engine<Recorder>>,
    listener: Arc<UnixListener>,
    /// The host, if the job is to end with it and it has not gone already.
    host: Option<ProcessHandle>,
}

pub(super) fn keep() -> io::Result<()> {
    os::become_keeper()?;
    let signals = Inbox::open()?;
    let host = Arc::new(UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?));
    let order = protocol::receive::<Order>(&mut BufReader::new(&*host))?;
    let started = order.and_then(|order| {
        let store = Store::for_keeper(Path::new(&order.workspace))?;
        let mut keeper = start(&store, store.draft(order.name.as_deref())?, &order)?;
        let supervised = supervise(&mut keeper, &order, signals, &host);
        supervised.map(|server| (keeper, server))
    });
    // If the host has died meanwhile, the job goes on all the same.
    let _ = protocol::send(&*host, &started.as_ref().map(|(keeper, _)| &keeper.home.record.id));
    let (keeper, server) = started.map_err(io::Error::other)?;
    recorder::keep_up(&keeper.engine);
    let _ = fs::remove_file(keeper.home.folder().path().join(SOCKET));
    server.finish();
    // Released any earlier, the lock would tell of a death while the socket still answered.
    std::mem::forget(keeper);
    Ok(())
}

fn start(store: &Store, draft: Draft, order: &Order) -> Result<Keeper> {
    let failed = |error| store.error(error);
    let mut job = order.job.clone();
    let earlier = order.earlier.as_ref().map(|id| store.try_load(id)).transpose();
    let earlier = earlier.map_err(failed)?.and_then(|loaded| loaded.ok());
    let host = order.host.as_ref().map_or(Ok(None), ProcessHandle::open).map_err(failed)?;
    let as_ordered = job.clone();
    let variable = move |name: &str| as_ordered.variable(name).map(Into::into);
    let mut files = SecretFiles::new(order.workspace.as_ref(), job.cwd.as_ref(), variable);
    let mut redactor = Redactor::default();
    redactor.learn([job.secrets(), files.news(Look::Start)].concat());
    redactor.register(order.secrets.clone());
    let redact = |text: &str| redactor.redact(text).into_owned();
    if order.name.as_deref().is_some_and(|name| redact(name) != name) {
        return Err(Error::invalid("the name holds a secret, and would be stored; pick another"));
    }
    let mut record = Record {
        format: FORMAT,
        id: draft.id.clone(),
        kind: order.kind,
        name: order.name.clone(),
        cmd: redact(&job.cmd),
        cwd: redact(&job.cwd.to_string_lossy()),
        owner: order.owner.clone(),
        size: job.size,
        notify: order.notify,
        watch: order.watch.iter().map(|pattern| redact(pattern)).collect(),
        started_at: Timestamp::now(),
        keeper: Identity::of(std::process::id()).map_err(failed)?,
        marker: job.marker.clone(),
        backend: job.backend(),
        container: job.container(),
        variables: (order.kind == Kind::Terminal).then(|| {
            order.variables.iter().map(|(name, path)| (name.clone(), redact(path))).collect()
        }),
        warnings: order.warnings.iter().map(|warning| redact(warning)).collect(),
        no_rc: order.no_rc,
        max_runtime: order.max_runtime,
        host: order.host.clone(),
    };
    let limits = LogLimits::for_cap(order.max_log_bytes);
    let mut writer = draft.create(&record, limits, earlier.as_ref())?;
    let listener = os::socket::listen(writer.folder().path(), SOCKET).map_err(failed)?;
    let (first_line, first_command) = (writer.first_line, writer.first_command);
    let transcript = Transcript::new(job.screen(0)?, limits.line_bytes)
        .starting_at(first_line)
        .redacting(redactor);
    let shell = (order.kind == Kind::Terminal)
        .then(|| Shell::prepare(&mut job, order.owner.clone(), !order.no_rc, first_command))
        .transpose()?;
    let watches = Watches::new(&order.watch, Instant::now())?.shown_as(&record.watch);

    let child = job.spawn(shell)?;
    let tree = match &child.contained {
        // The docker commands that we run are our children too, and no part of the job.
        Some(_) => Tree::Marked { leader: child.leader.clone(), marker: job.marker.clone() },
        None => Tree::kept(&record.keeper, &child.leader, &job.marker),
    };
    if let Some(contained) = child.contained.as_ref().filter(|_| child.shell.is_some()) {
        record.cmd.clone_from(&contained.shell);
        let _ = writer.describe(&record);
    }
    writer.started(&record, &child.leader).map_err(|error| {
        let _ = tree.end(Duration::ZERO);
        let _ = record.container.as_ref().map(|container| container.end(Duration::ZERO));
        failed(error)
    })?;
    let recorder = Recorder::new(order.name.clone().unwrap_or_default(), writer, watches, files);
    let engine = Engine::run(child, tree, transcript, recorder)?;
    let home = Arc::new(Home::new(record, store.clone()));
    Ok(Keeper { home, engine, listener: Arc::new(listener), host })
}

/// Starts the threads that serve the socket and watch for reasons to end the job.
fn supervise(
    keeper: &mut Keeper,
    order: &Order,
    signals: Inbox,
    tie: &Arc<UnixStream>,
) -> Result<Server> {
    let (host, engine) = (keeper.host.take(), &keeper.engine);
    let start_threads = || {
        let watch = DeletionWatch::new(keeper.home.store(), &keeper.home.folder());
        engine.spawn_thread("okami-signals", move |engine| obey(engine, &signals, watch))?;
        if let Some(limit) = order.max_runtime {
            let until = poll::deadline(limit);
            engine.spawn_thread("okami-runtime", move |engine| {
                end_at(engine, until, KilledBy::MaxRuntime)
            })?;
        }
        if order.host.is_some() {
            // The socket alone would stay open in any child that the host has forked.
            let tie = Arc::clone(tie);
            engine.spawn_thread("okami-host", move |engine| {
                if let Some(host) = host {
                    let _ = poll::readable(&[tie.as_fd(), host.as_fd()], None);
                }
                if !engine.person_has_used_terminal() {
                    end_at(engine, Instant::now(), KilledBy::HostGone);
                }
            })?;
        }
        let scheduler = Scheduler::new(engine, &keeper.home, order.pinned.clone());
        if order.kind == Kind::Terminal {
            // With a damaged graph, the person's terminal works all the same.
            let _ = scheduler.plan();
        }
        let served =
            Served { engine: Arc::clone(engine), home: Arc::clone(&keeper.home), scheduler };
        Server::start(served, Arc::clone(&keeper.listener))
    };
    start_threads().map_err(|error| {
        end_at(engine, Instant::now(), KilledBy::Shutdown);
        Error::io("supervise the process", error)
    })
}

fn end_at(engine: &Engine<Recorder>, until: Instant, by: KilledBy) {
    if !engine.wait_over(until) {
        let _ = engine.kill(GRACE, by);
    }
}

fn obey(engine: &Engine<Recorder>, signals: &Inbox, mut watch: DeletionWatch) {
    // Without its record or its workspace nobody could ever find the job, let alone end it.
    let mut stays_deleted = || {
        watch.is_deleted()
            && !engine.wait_over(Instant::now() + DeletionWatch::GRACE)
            && watch.is_deleted()
    };
    while let Ok(signal) = signals.next() {
        if signal != OsSignal::SIGIO || stays_deleted() {
            end_at(engine, Instant::now(), KilledBy::Shutdown);
        }
    }
}
