//! One turn of the loop: sleep, take in what has happened, and let the session act on it.

use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::child::Child;
use super::ending::see_out;
use super::mailbox::{Mailbox, Sender};
use super::peer::Peer;
use crate::job::Runner;
use crate::model::{Exit, State};
use crate::os::child::{self, Change};
use crate::os::poll::{PollSet, Readiness};
use crate::os::signal::{self, spawn_without_signals};
use crate::os::tree::Tree;
use crate::os::{log_failure, pipe};
use crate::panic::catching;
use crate::policy::PolicyContext;
use crate::protocol::{Frame, FrameKind, FrameReader, Message};
use crate::session::{
    Caller, ChildChange, Effect, Kernel, Machine, PIPE_READ_BYTES, Request, Shell, Task,
};
use crate::transcript::Decoder;
use crate::{Error, Result};

/// A read of this much has found a pipe of the usual size full. A wider one then spares the writer
/// most of its wake-ups, until there has been no such read for [`EBB`].
const FLOOD_BYTES: usize = 60 << 10;
const EBB: Duration = Duration::from_millis(200);
/// With this many keys that the terminal has had no room for, viewers wait.
const MOST_KEYS: usize = 1 << 20;

/// Turns a message that begins a request into one for the session, unless it sees to that itself.
pub(crate) type Router<'a> = &'a dyn Fn(&Arc<Peer>, &Caller, Message) -> Result<Option<Request>>;

pub(crate) struct Supervisor {
    pub machine: Machine,
    /// Set if the output comes by way of another thread. That is told of an end first, and whether
    /// Okami is killing the job. Once it has caught up, it calls [`Supervisor::caught_up`].
    pub relay: Option<Box<dyn Fn(ChildChange, bool) + Send>>,
    child: Child,
    mailbox: Mailbox<Supervisor>,
    connections: Vec<Connection>,
    /// When the session next has something to do by itself.
    due: Option<Instant>,
    /// During a flood: when it counts as over, and what the pipe held before.
    flood: Option<(Instant, Option<usize>)>,
}

struct Connection {
    peer: Arc<Peer>,
    frames: FrameReader,
    viewer: Option<Caller>,
}

/// What a supervisor waits for. It borrows nothing, so no lock need be held meanwhile.
pub(crate) struct Sleep {
    /// Each with whether it is to be read and written: the waker, the connections and the output.
    sources: Vec<(Arc<dyn AsFd + Send + Sync>, bool, bool)>,
    connections: usize,
    until: Option<Instant>,
}

pub(crate) struct Woken(Sleep, Readiness);

impl Sleep {
    /// Also ends when one of `others` can be read, and at `until`.
    pub(crate) fn wait(self, others: &[BorrowedFd], until: Option<Instant>) -> Woken {
        let mut set = PollSet::default();
        self.sources
            .iter()
            .for_each(|(source, read, write)| _ = set.add(source.as_fd(), *read, *write));
        others.iter().for_each(|&other| _ = set.add(other, true, false));
        let ready = set.wait(until.into_iter().chain(self.until).min());
        Woken(self, ready)
    }
}

impl Woken {
    /// Whether this one of the others can be read.
    pub(crate) fn by(&self, other: usize) -> bool {
        self.1.is_readable(self.0.sources.len() + other)
    }
}

impl Supervisor {
    /// Follows `child` from now on. If that fails, the child is killed.
    pub(crate) fn new(
        child: Child,
        decoder: Decoder,
        shell: Option<Shell>,
        mailbox: Mailbox<Supervisor>,
    ) -> Result<Supervisor> {
        let (leader, contained) = (child.leader.clone(), child.container_shell.is_some());
        let machine = Machine::new(leader, decoder, shell, contained, Instant::now());
        let supervisor = Supervisor {
            machine,
            relay: None,
            child,
            mailbox,
            connections: Vec::new(),
            due: None,
            flood: None,
        };
        supervisor.follow_leader().map_err(|error| supervisor.abandon(error))?;
        Ok(supervisor)
    }

    /// Kills a child that has just started, since `error` keeps it from being supervised.
    pub(crate) fn abandon(&self, error: io::Error) -> Error {
        self.child.abandon();
        Error::io("supervise the process", error)
    }

    pub(crate) fn sender(&self) -> &Sender<Supervisor> {
        &self.mailbox.sender
    }

    /// Serves a client from now on.
    pub(crate) fn accept(&mut self, socket: UnixStream) -> io::Result<()> {
        socket.set_nonblocking(true)?;
        let peer = Arc::new(Peer::new(socket, Arc::clone(&self.sender().waker)));
        self.connections.push(Connection { peer, frames: FrameReader::default(), viewer: None });
        Ok(())
    }

    /// Closes every connection, and cancels all that is under way.
    pub(crate) fn hang_up(&mut self) {
        self.connections.drain(..).for_each(|one| _ = one.peer.socket.shutdown(Shutdown::Both));
        self.machine.cancel(&self.child, Instant::now(), |_| true);
    }

    pub(crate) fn request(&mut self, caller: Caller, request: Request) {
        self.machine.request(&self.child, Instant::now(), caller, request);
    }

    /// Takes in all that the child has written so far.
    pub(crate) fn drain(&mut self) {
        self.machine.drain(&self.child, Instant::now());
    }

    /// Whether the job is over and every answer has gone out.
    pub(crate) fn is_done(&self) -> bool {
        let has_unsent = || self.connections.iter().any(|one| one.peer.has_unsent());
        self.machine.status().is_over() && !self.machine.has_requests() && !has_unsent()
    }

    /// Without room for its effects, the child waits once the kernel's buffer is full.
    pub(crate) fn sleep(&self, has_room: bool) -> Sleep {
        let mut sources: Vec<(Arc<dyn AsFd + Send + Sync>, _, _)> =
            vec![(self.sender().waker.clone(), true, false)];
        for Connection { peer, viewer, .. } in &self.connections {
            let is_read = viewer.is_none() || self.machine.keys_waiting() < MOST_KEYS;
            sources.push((peer.clone(), is_read, peer.has_unsent()));
        }
        let (read, write) = (has_room && self.machine.is_reading(), self.machine.needs_room());
        if read || write {
            sources.push((self.child.channel.clone(), read, write));
        }
        let until = self.due.into_iter().chain(self.flood.map(|(ends, _)| ends)).min();
        Sleep { sources, connections: self.connections.len(), until }
    }

    /// Takes in what has ended a sleep.
    pub(crate) fn wake(&mut self, Woken(sleep, ready): &Woken, router: Router) {
        let (output, now) = (1 + sleep.connections, Instant::now());
        let has_output = output < sleep.sources.len() && ready.is_readable(output);
        let count = if has_output { self.machine.read(&self.child, now) } else { 0 };
        self.follow_flood(count, now);
        // From the last, so that removing one moves none that is still to come.
        for index in (0..sleep.connections).rev().filter(|index| ready.is_readable(1 + index)) {
            self.receive(index, router);
        }
        if ready.is_readable(0) {
            self.mailbox.take().into_iter().for_each(|work| work(self));
        }
    }

    fn follow_flood(&mut self, bytes_read: usize, now: Instant) {
        let pipe = self.child.channel.as_fd();
        if bytes_read >= FLOOD_BYTES {
            let before = self
                .flood
                .map_or_else(|| pipe::resize(pipe, PIPE_READ_BYTES), |(_, before)| before);
            self.flood = Some((now + EBB, before));
        } else if let Some((_, Some(before))) = self.flood.take_if(|(ends, _)| *ends <= now) {
            pipe::resize(pipe, before);
        }
    }

    fn receive(&mut self, index: usize, router: Router) {
        let (connection, mut frames) = (&mut self.connections[index], Vec::new());
        let (read, peer) = (
            connection.frames.read(&connection.peer.socket, &mut frames),
            Arc::clone(&connection.peer),
        );
        for frame in frames {
            let caller = Caller { recipient: peer.clone(), request: frame.request };
            if let Err(error) = self.obey(index, &caller, &frame, router) {
                caller.reply(Err(error));
            }
        }
        if let Err(error) = read {
            if !matches!(
                error.kind(),
                io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset
            ) {
                log::warn!("hung up on a client: {error}");
            }
            self.connections.remove(index);
            self.machine.cancel(&self.child, Instant::now(), |caller| caller.is_from(&peer));
        }
    }

    fn obey(&mut self, index: usize, caller: &Caller, frame: &Frame, router: Router) -> Result<()> {
        let (machine, child, now) = (&mut self.machine, &self.child, Instant::now());
        if frame.kind == FrameKind::Data {
            machine.keys(child, now, caller, &frame.body);
            return Ok(());
        }
        match frame.parse()? {
            Message::More => machine.resume(caller),
            Message::Confirm => machine.confirm(caller),
            Message::Cancel => machine.cancel(child, now, |one| one == caller),
            Message::Resize(cols, rows) => machine.resize_viewer(child, now, caller, (cols, rows)),
            message => {
                let connection = &mut self.connections[index];
                let Some(request) = router(&connection.peer, caller, message)? else {
                    return Ok(());
                };
                if let Request::Attach(_) = request {
                    connection.viewer = Some(caller.clone());
                }
                machine.request(child, now, caller.clone(), request);
            }
        }
        Ok(())
    }

    /// Lets the session act, and returns the effects that are for its transcript, in order.
    pub(crate) fn advance(&mut self, has_room: bool) -> Vec<Effect> {
        for connection in self.connections.iter().filter(|one| one.peer.flush()) {
            connection.viewer.iter().for_each(|viewer| self.machine.resume(viewer));
        }
        self.due = self.machine.advance(&self.child, Instant::now(), has_room);
        let effects = self.machine.take_effects();
        let for_transcript = |effect| {
            match effect {
                Effect::Draw(viewer, bytes) => viewer.draw(&bytes),
                Effect::Task(caller, task) => self.start_task(caller, task),
                other => return Some(other),
            }
            None
        };
        effects.into_iter().filter_map(for_transcript).collect()
    }

    fn start_task(&self, caller: Caller, task: Task) {
        let (sender, runner, tree) =
            (self.sender().clone(), Arc::clone(&self.child.runner), self.child.tree.clone());
        let finish = move |result| {
            sender.post(move |it: &mut Supervisor| it.machine.task_finished(&caller, result))
        };
        let on_thread = finish.clone();
        if let Err(error) = spawn_without_signals("okami-task", move || {
            on_thread(catching(|| run_task(task, &*runner, &tree)))
        }) {
            finish(Err(Error::io("start a thread", error)));
        }
    }

    /// Where SIGCHLD is not ours to use, or would tell of other children too, a thread waits.
    fn follow_leader(&self) -> io::Result<()> {
        if let Tree::Below(_) = self.child.tree {
            return Ok(());
        }
        let (sender, leader) = (self.sender().clone(), self.child.leader.pid);
        spawn_without_signals("okami-reaper", move || {
            loop {
                let change = child::next_change(leader);
                sender.post(move |it| it.leader_changed(change));
                if !matches!(change, Some(Change::Stopped | Change::Continued)) {
                    return;
                }
            }
        })
    }

    /// For a keeper that has had SIGCHLD. It also reaps the orphans that it has adopted.
    pub(crate) fn reap(&mut self) {
        let Tree::Below(_) = self.child.tree else { return };
        while let Some((pid, change)) = child::any_change() {
            match change {
                _ if pid == self.child.leader.pid && !self.child.has_exited => {
                    self.leader_changed(Some(change))
                }
                Change::Exited(_) | Change::Killed(_) => child::reap(pid),
                Change::Stopped | Change::Continued => {}
            }
        }
        // The last survivor is always a child by then. Other jobs' keepers may be children too.
        let has_gone = || !child::has_children() || self.child.count_processes() == Some(0);
        if self.machine.status().survivors > 0 && has_gone() {
            self.changed(ChildChange::SurvivorsGone);
        }
    }

    fn changed(&mut self, change: ChildChange) {
        match (&self.relay, &change) {
            (Some(relay), ChildChange::Ended { .. } | ChildChange::SurvivorsGone) => {
                relay(change, self.machine.status().killed_by.is_some())
            }
            _ => self.machine.child_changed(&self.child, Instant::now(), change),
        }
    }

    /// The relay has passed on all the output that came before `change`.
    pub(crate) fn caught_up(&mut self, change: ChildChange) {
        self.machine.child_changed(&self.child, Instant::now(), change);
        self.reap();
    }

    /// `None` if the host ignores SIGCHLD or reaps for itself, so that the status is gone.
    fn leader_changed(&mut self, change: Option<Change>) {
        let exit = match change {
            Some(Change::Stopped) => return self.changed(ChildChange::Stopped),
            Some(Change::Continued) => return self.changed(ChildChange::Continued),
            Some(Change::Exited(code)) => Exit { code, signal: None },
            Some(Change::Killed(number)) => {
                Exit { code: 128 + number, signal: Some(signal::name(number)) }
            }
            None => return self.leader_ended(State::Lost),
        };
        let folder = self.machine.child_exited(&self.child, Instant::now(), &exit);
        match folder.and_then(|folder| {
            log_failure("start the shell again", self.child.replace_shell(folder))
        }) {
            Some(hooks) => {
                self.changed(ChildChange::Replaced(self.child.leader.clone(), hooks));
                if let Err(error) = self.follow_leader() {
                    log::error!("{}", self.abandon(error));
                    self.leader_ended(State::Lost);
                }
            }
            None => self.leader_ended(State::Exited(exit)),
        }
    }

    fn leader_ended(&mut self, state: State) {
        let (at, tree, runner) =
            (Timestamp::now(), self.child.tree.clone(), Arc::clone(&self.child.runner));
        let adopts = matches!(tree, Tree::Below(_));
        self.child.has_exited = true;
        if adopts {
            child::reap(self.child.leader.pid);
            if !child::has_children() {
                return self.changed(ChildChange::Ended { state, at, survivors: 0 });
            }
        }
        let (sender, leader) = (self.sender().clone(), state.clone());
        let tell = move |change| {
            sender.post(|it| {
                it.changed(change);
                it.reap();
            })
        };
        if let Err(error) =
            spawn_without_signals("okami-reaper", move || see_out(leader, at, tree, runner, tell))
        {
            log::warn!("cannot start a thread to see the job out: {error}");
            let state = if self.child.container_shell.is_some() { State::Lost } else { state };
            self.changed(ChildChange::Ended { state, at, survivors: adopts.into() });
        }
    }
}

fn run_task(task: Task, runner: &dyn Runner, tree: &Tree) -> Result<Option<PolicyContext>> {
    let (action, done) = match task {
        Task::Judge { policy, commands, shell, folder, remote } => {
            let policy = policy()?;
            let folder = policy.folder(folder);
            commands.iter().try_for_each(|cmd| policy.judge(cmd, shell, &folder, remote))?;
            return Ok(Some(policy));
        }
        Task::Signal { signal, paused } => ("signal the container", runner.signal(signal, paused)),
        Task::KillForeground => ("kill the container's command", runner.kill_foreground()),
        Task::End { grace, paused } => ("end the process", runner.end(tree, grace, paused)),
    };
    done.map(|()| None).map_err(|error| Error::io(action, error))
}
