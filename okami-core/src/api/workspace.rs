//! The handle on a workspace.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::process::Process;
use super::streams::ExecStream;
use super::terminal::Terminal;
use crate::graph::{Connected, Connection, Graph, Placement};
use crate::model::{Actor, Approval, Decision, EventCursor};
use crate::operations::toolbox::Toolbox;
use crate::operations::tools::{self, ToolSet};
use crate::operations::{Handle, remote_handle, served};
use crate::pending::Pending;
use crate::policy::SandboxPolicy;
use crate::redact::Redactor;
use crate::remote::message::{Item, not_understood};
use crate::remote::{self, Remote, Side};
use crate::schedule::{ScheduleInfo, ScheduleRun, ScheduledCommand, Timing};
use crate::settings::Settings;
use crate::workspace::clean::{self, Clean, Cleaned};
use crate::workspace::context::Context;
use crate::workspace::doctor::{self, finding::Finding, finding::Health};
use crate::workspace::door::{self, Door};
use crate::workspace::events::{self, EventPage, Events, Subscription};
use crate::workspace::exec::{self, Exec, Executed};
use crate::workspace::files::{self, ReadFile, WriteFile};
use crate::workspace::graph::permissions::{self, Permissions};
use crate::workspace::graph::{canvas, nodes, schedules};
use crate::workspace::history::{self, History, HistoryPage};
use crate::workspace::list::{self, List, Listing};
use crate::workspace::start::{self, Start};
use crate::workspace::terminal::open::{self, OpenTerminal};
use crate::workspace::terminal::{find, info::TerminalInfo};
use crate::workspace::wait::{Wait, Waited};
use crate::workspace::{approvals, locate, lookup, sandbox};
use crate::{Error, Result, interrupt};

/// A folder whose processes are supervised, as one [`Actor`] sees it.
///
/// It is cheap to clone and can be used from any thread. Nothing is written to the folder until a
/// process starts or someone waits for events.
#[derive(Debug, Clone)]
pub struct Workspace(Side<Arc<Context>>);

impl Workspace {
    fn local(context: Context) -> Workspace {
        Workspace(Side::Local(Arc::new(context)))
    }

    fn over(remote: Remote) -> Workspace {
        Workspace(Side::Remote(remote))
    }

    /// Opens the workspace in `folder`, acting as the human. Inside a confined job of that
    /// workspace, it acts as the job's agent.
    ///
    /// # Errors
    ///
    /// `not_found` if there is no such folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Workspace> {
        Context::open(folder.as_ref()).map(Workspace::local)
    }

    /// Opens a workspace on another machine, acting as the human.
    ///
    /// The address is `ssh://HOST/PATH`, `docker://CONTAINER/PATH` or
    /// `kubernetes://NAMESPACE/POD/PATH`, and the far side needs [`install`](crate::install) once.
    /// Everything then runs there, under the policy and the redaction that hold there. A
    /// connection that drops is made anew, and nothing is lost or done twice. If that fails for a
    /// minute, the calls under way give `disconnected`.
    ///
    /// # Errors
    ///
    /// `invalid_argument` for a bad address, `disconnected` with the cause if the far side cannot
    /// be reached, and `not_found` if it has no such folder.
    pub fn remote(address: &str) -> Result<Workspace> {
        Remote::open(address).wait().map(Workspace::over)
    }

    /// Opens the workspace as the `okami` command does.
    ///
    /// It is `folder`; else `$OKAMI_WORKSPACE`; else `workspaces/default` where that exists; else
    /// the nearest folder upward, within the git repository, that has a store; else
    /// the current folder. Inside an agent's process it acts as that agent, under a policy no
    /// looser than that process's; and else as the human. `folder` and the variable can be
    /// the address of a [remote](Workspace::remote) workspace.
    ///
    /// # Errors
    ///
    /// As [`Workspace::open`].
    pub fn discover(folder: Option<&Path>) -> Result<Workspace> {
        match remote::address_in(folder) {
            Some(address) => Remote::discover(&address).wait().map(Workspace::over),
            None => locate::discover(folder).map(Workspace::local),
        }
    }

    /// The same workspace, acting as the agent `name`.
    ///
    /// # Errors
    ///
    /// `invalid_argument` for a bad name, or if this handle is already another agent's.
    pub fn agent(&self, name: &str) -> Result<Workspace> {
        match &self.0 {
            Side::Local(context) => context.agent(name).map(Workspace::local),
            Side::Remote(remote) => remote.agent(name).map(Workspace::over),
        }
    }

    /// Names the program that keeps jobs: `okami`, or one that calls [`init`](crate::init).
    #[must_use]
    pub fn with_keeper(self, program: impl Into<PathBuf>) -> Workspace {
        match &self.0 {
            Side::Local(context) => Workspace::local(Context {
                keeper: Some(program.into()),
                ..Context::clone(context)
            }),
            Side::Remote(remote) => Workspace::over(remote.with_keeper(program.into())),
        }
    }

    /// Makes this handle refuse ephemeral processes, for a host that is about to exit.
    #[must_use]
    pub fn without_ephemeral(self) -> Workspace {
        match &self.0 {
            Side::Local(context) => {
                Workspace::local(Context { leases: None, ..Context::clone(context) })
            }
            Side::Remote(remote) => Workspace::over(remote.without_ephemeral()),
        }
    }

    /// Pins the policy for this handle and those made from it.
    ///
    /// Its mode and what it allows hold whatever the settings say. They can still protect more
    /// paths, or ask for a stricter backend.
    ///
    /// # Errors
    ///
    /// `invalid_argument` for a bad glob. `policy_denied` inside an agent's process, if the mode is
    /// looser than the one that holds there.
    pub fn with_policy(self, policy: SandboxPolicy) -> Result<Workspace> {
        match &self.0 {
            Side::Local(context) => {
                sandbox::pin(Context::clone(context), policy).map(Workspace::local)
            }
            Side::Remote(remote) => remote.with_policy(policy).map(Workspace::over),
        }
    }

    /// Ends the ephemeral processes started through this workspace or any handle made from it, as
    /// dropping the last of those handles does. It does not wait for them.
    pub fn end_ephemeral(&self) {
        match &self.0 {
            Side::Local(context) => context.end_ephemeral(),
            Side::Remote(remote) => remote.notify("end_ephemeral", (), b""),
        }
    }

    /// The workspace's folder, with links resolved.
    pub fn root(&self) -> &Path {
        match &self.0 {
            Side::Local(context) => context.root(),
            Side::Remote(remote) => remote.root(),
        }
    }

    /// Its address, if it is [remote](Workspace::remote).
    pub fn address(&self) -> Option<&str> {
        match &self.0 {
            Side::Local(_) => None,
            Side::Remote(remote) => Some(remote.address()),
        }
    }

    /// Who this handle acts as.
    pub fn actor(&self) -> &Actor {
        match &self.0 {
            Side::Local(context) => &context.actor,
            Side::Remote(remote) => remote.actor(),
        }
    }

    /// The settings as the files have them now, less what is [not trusted](Settings::untrusted). Each start, command and write reads them anew.
    ///
    /// # Errors
    ///
    /// `invalid_config`, naming the file and the key.
    pub fn settings(&self) -> Result<Settings> {
        match &self.0 {
            Side::Local(context) => context.settings(),
            Side::Remote(remote) => remote.ask("settings", ()),
        }
    }

    /// The policy that holds now: that of the settings, or the pinned one. Inside an agent's
    /// process it is never looser than the one which that process started under.
    ///
    /// # Errors
    ///
    /// As [`Workspace::settings`].
    pub fn policy(&self) -> Result<SandboxPolicy> {
        match &self.0 {
            Side::Local(context) => context.policy(),
            Side::Remote(remote) => remote.ask("policy", ()),
        }
    }

    /// Accepts the settings as the files have them now, and returns a line for each thing that this
    /// has loosened. Tighter settings hold without it.
    ///
    /// # Errors
    ///
    /// `not_owner` for an agent, and those of [`Workspace::settings`].
    pub fn trust_settings(&self) -> Result<Vec<String>> {
        match &self.0 {
            Side::Local(context) => sandbox::trust(context),
            Side::Remote(remote) => remote.ask("trust_settings", ()),
        }
    }

    /// The calls that wait for the person, oldest first. An agent sees its own.
    ///
    /// # Errors
    ///
    /// `io` if the store cannot be used.
    pub fn approvals(&self) -> Result<Vec<Approval>> {
        match &self.0 {
            Side::Local(context) => approvals::waiting(context),
            Side::Remote(remote) => remote.ask("approvals", ()),
        }
    }

    /// What has run, was refused or was decided, as far as this actor reaches it.
    ///
    /// # Errors
    ///
    /// `invalid_argument` for a limit of 0 or an unknown `before`, and `io` if the store cannot be read.
    pub fn history(&self, asked: History) -> Result<HistoryPage> {
        match &self.0 {
            Side::Local(context) => history::history(context, asked),
            Side::Remote(remote) => remote.ask("history", asked),
        }
    }

    /// Lets an agent repeat the call that gave this [id](Error::approval), once and within ten
    /// minutes. The agent gets an event.
    ///
    /// # Errors
    ///
    /// `not_owner` for an agent, and `not_found` if no such call waits.
    pub fn approve(&self, id: &str) -> Result<Approval> {
        match &self.0 {
            Side::Local(context) => approvals::decide(context, id, Decision::Approved),
            Side::Remote(remote) => remote.ask_with("approve", "id", id),
        }
    }

    /// Refuses that call, and for ten minutes any repeat of it. The agent gets an event.
    ///
    /// # Errors
    ///
    /// As [`Workspace::approve`].
    pub fn deny(&self, id: &str) -> Result<Approval> {
        match &self.0 {
            Side::Local(context) => approvals::decide(context, id, Decision::Denied),
            Side::Remote(remote) => remote.ask_with("deny", "id", id),
        }
    }

    /// Judges a shell line as a start would, and runs nothing. A relative `cwd` is in the workspace.
    ///
    /// # Errors
    ///
    /// As [`SandboxPolicy::check`] and [`Workspace::settings`].
    pub fn check(&self, cmd: &str, cwd: impl AsRef<Path>) -> Result<()> {
        match &self.0 {
            Side::Local(context) => sandbox::check(context, cmd, cwd),
            Side::Remote(remote) => {
                remote.ask("check", json!({"cmd": cmd, "cwd": text(cwd.as_ref())?}))
            }
        }
    }

    /// Hides `value` from now on: in what runs in the workspace already, and in all that is started
    /// through any handle from the same [`Workspace::open`]. What is stored stays as it is, and the
    /// value itself is kept only in memory.
    ///
    /// # Errors
    ///
    /// `invalid_argument` for one of under 8 characters, which ordinary text would match too often,
    /// and `limit_exceeded` once the values come to 1 MiB. `io` names each running process whose
    /// keeper did not answer, and so may still show the value. It is registered for all the others.
    pub fn register_secret(&self, value: &str) -> Result<()> {
        match &self.0 {
            Side::Local(context) => context.secrets.register(&context.store, value),
            Side::Remote(remote) => remote.register_secret(value).wait(),
        }
    }

    /// What hides this workspace's secrets as they are now, for text of the host's own. For a
    /// remote workspace it knows only the host's, since the far side's do not leave it.
    pub fn redactor(&self) -> Redactor {
        match &self.0 {
            Side::Local(context) => context.redactor(),
            Side::Remote(remote) => remote.redactor(),
        }
    }

    /// Starts a process under a keeper of its own, and returns once it runs.
    ///
    /// # Errors
    ///
    /// `invalid_argument` or `limit_exceeded` for a bad [`Start`], `invalid_config` for bad
    /// settings, `policy_denied`, `approval_required` or `isolation_unavailable` from the [policy](Workspace::policy),
    /// and `io` if no keeper or record can be made. Nothing has run then. A program that is not
    /// found is no error: its shell exits with 127.
    pub fn start(&self, start: Start) -> Result<Process> {
        match &self.0 {
            Side::Local(context) => {
                start::start(context, start).map(|id| Process::local(context, id))
            }
            Side::Remote(remote) => {
                Process::remote(remote.call("start", &start, &start.stdin).wait()?)
            }
        }
    }

    /// Starts a process and waits for it, with the output from its first line. If the wait ends
    /// first, the process goes on.
    ///
    /// # Errors
    ///
    /// As [`Workspace::start`] and [`Process::wait`]. A bad `wait` starts nothing.
    pub fn run(&self, start: Start, wait: Wait) -> Result<Waited> {
        match &self.0 {
            Side::Local(context) => start::run(context, start, wait).wait(),
            Side::Remote(remote) => {
                remote.call("run", Remote::both(&start, wait), &start.stdin).wait()?.0.parse()
            }
        }
    }

    /// Runs a command to its end, and returns its stdout and stderr apart, byte for byte but for
    /// secrets. What it leaves in the background does not hold it up, and goes on.
    ///
    /// Its timeout kills it and all its descendants, and so does an [interruption](crate::Cancel).
    /// If the host dies, it goes on as any process does.
    ///
    /// # Errors
    ///
    /// As [`Workspace::start`], and `interrupted`. A program that is not found exits with 127.
    pub fn exec(&self, mut exec: Exec) -> Result<Executed> {
        let stdin = std::mem::take(&mut exec.stdin);
        match &self.0 {
            Side::Local(context) => exec::exec(context, exec, &stdin).wait(),
            Side::Remote(remote) => {
                let (mut item, _) = remote.call("exec", exec, &stdin).wait()?;
                let [stdout, stderr] =
                    ["stdout", "stderr"].map(|name| item.take(name).unwrap_or_default());
                Ok(Executed { stdout, stderr, ..item.parse()? })
            }
        }
    }

    /// Runs a command as [`Workspace::exec`] does, and gives all its output as that comes.
    ///
    /// # Errors
    ///
    /// As [`Workspace::start`].
    pub fn exec_stream(&self, mut exec: Exec) -> Result<ExecStream> {
        let stdin = std::mem::take(&mut exec.stdin);
        match &self.0 {
            Side::Local(context) => exec::stream(context, exec, &stdin).map(ExecStream::local),
            Side::Remote(remote) => {
                ExecStream::remote(remote.call("exec_stream", exec, &stdin).wait()?)
            }
        }
    }

    /// The bytes of a file that this actor's commands could read.
    ///
    /// # Errors
    ///
    /// `policy_denied` from the policy or the backend, `limit_exceeded` for a file that is too
    /// large, and `not_found` or `io` with the system's [`errno`](Error::errno).
    pub fn read_file(&self, file: impl Into<ReadFile>) -> Result<Vec<u8>> {
        match &self.0 {
            Side::Local(context) => files::read(context, file.into()),
            Side::Remote(remote) => match remote.call("read_file", file.into(), b"").wait()?.0 {
                Item::Bytes(blob) => Ok(blob.bytes),
                _ => Err(not_understood()),
            },
        }
    }

    /// Replaces or makes a file that this actor's commands could write, with any folders above it.
    ///
    /// # Errors
    ///
    /// As [`Workspace::read_file`].
    pub fn write_file(&self, file: impl Into<WriteFile>, data: impl AsRef<[u8]>) -> Result<()> {
        match &self.0 {
            Side::Local(context) => files::write(context, file.into(), data.as_ref()),
            Side::Remote(remote) => {
                remote.call("write_file", file.into(), data.as_ref()).wait().map(drop)
            }
        }
    }

    /// Finds a process by its id, by its name (the newest of that name), or by the start of its id.
    ///
    /// # Errors
    ///
    /// `not_found` if there is none, and `invalid_argument` if several ids start that way.
    pub fn process(&self, reference: &str) -> Result<Process> {
        match &self.0 {
            Side::Local(context) => {
                lookup::process(context, reference).map(|id| Process::local(context, id))
            }
            Side::Remote(remote) => Process::remote(
                remote.call("process", json!({"reference": reference}), b"").wait()?,
            ),
        }
    }

    /// The workspace's processes, whoever owns them, and the terminals that this actor reaches. A
    /// bad record is named and hides no other.
    ///
    /// # Errors
    ///
    /// `io` if the folder of records cannot be read.
    pub fn list(&self, list: List) -> Result<Listing> {
        match &self.0 {
            Side::Local(context) => list::list(context, list),
            Side::Remote(remote) => remote.ask("list", list),
        }
    }

    /// Removes what `clean` names. It never removes a process that runs or has survivors, nor one
    /// that a newer Okami wrote. An agent removes only processes of its own.
    ///
    /// # Errors
    ///
    /// `invalid_config` if the time to live has to come from bad settings, and `io`.
    pub fn clean(&self, clean: Clean) -> Result<Cleaned> {
        match &self.0 {
            Side::Local(context) => clean::clean(context, clean),
            Side::Remote(remote) => remote.ask("clean", clean),
        }
    }

    /// The events of the processes that this actor owns. It waits only if there is none.
    ///
    /// # Errors
    ///
    /// `invalid_argument` for a limit of 0, and `io` if the store cannot be used.
    pub fn events(&self, events: Events) -> Result<EventPage> {
        match &self.0 {
            Side::Local(context) => events::events(context, events).wait(),
            Side::Remote(remote) => remote.ask("wait_events", events),
        }
    }

    /// Sends this actor's events after `cursor` to a channel, from a thread of its own.
    ///
    /// # Errors
    ///
    /// `io` if the store cannot be used.
    pub fn subscribe(&self, cursor: EventCursor) -> Result<Subscription> {
        match &self.0 {
            Side::Local(context) => events::subscribe(context, cursor),
            Side::Remote(remote) => {
                let (remote, asked) = (remote.clone(), Events::new());
                let first =
                    remote.ask("wait_events", asked.cursor(cursor).timeout(Duration::ZERO))?;
                Subscription::start(first, move |cursor| {
                    remote.ask("wait_events", asked.cursor(cursor).timeout(Duration::MAX))
                })
            }
        }
    }

    /// Opens a terminal, and returns once its prompt is up.
    ///
    /// If it is open already, this is that one as it is. If it is closed, a new shell goes on with
    /// its history and its owner.
    ///
    /// # Errors
    ///
    /// As [`Workspace::start`]; `invalid_argument` also if there is no such shell, and
    /// `unreachable` or `read_only` if the terminal is known and the graph says so.
    pub fn open_terminal(&self, open: OpenTerminal) -> Result<Terminal> {
        match &self.0 {
            Side::Local(context) => open::open_terminal(context, open).map(Terminal::local),
            Side::Remote(remote) => {
                Terminal::remote(remote.call("open_terminal", open, b"").wait()?)
            }
        }
    }

    /// Finds a terminal, open or closed, by its name or its shell's id.
    ///
    /// # Errors
    ///
    /// `not_found` if there is none, and `unreachable`. Every method asks the graph again, and
    /// one that would change the terminal can also fail with `read_only`.
    pub fn terminal(&self, reference: &str) -> Result<Terminal> {
        match &self.0 {
            Side::Local(context) => find::terminal(context, reference).map(Terminal::local),
            Side::Remote(remote) => Terminal::remote(
                remote.call("find_terminal", json!({"reference": reference}), b"").wait()?,
            ),
        }
    }

    /// Every terminal that this actor reaches, open or closed, by name.
    ///
    /// # Errors
    ///
    /// `io` if the records cannot be read, or for an agent the graph.
    pub fn terminals(&self) -> Result<Vec<TerminalInfo>> {
        match &self.0 {
            Side::Local(context) => find::terminals(context),
            Side::Remote(remote) => remote.ask("terminals", ()),
        }
    }

    /// The nodes that this actor reaches, and the connections among them.
    ///
    /// The person reaches all. So does every agent while none is declared. After that, an agent
    /// reaches its connected component and the terminals that it opened.
    ///
    /// # Errors
    ///
    /// `io` if the graph's file is damaged, or is from a newer Okami.
    pub fn graph(&self) -> Result<Graph> {
        match &self.0 {
            Side::Local(context) => nodes::graph(context),
            Side::Remote(remote) => remote.ask("read_graph", ()),
        }
    }

    /// Declares an agent. From the first one on, agents reach only what they are connected to.
    ///
    /// # Errors
    ///
    /// As for every change to the graph: `not_owner` for any agent, `invalid_argument` for a name
    /// that is bad or in use, `limit_exceeded`, and those of [`Workspace::graph`].
    pub fn add_agent(&self, name: &str) -> Result<()> {
        match &self.0 {
            Side::Local(context) => nodes::add_agent(context, name),
            Side::Remote(remote) => remote.ask_with("add_agent", "name", name),
        }
    }

    /// Adds a closed terminal, so that its connections hold from its first shell on. One that has
    /// been opened is a node already.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`].
    pub fn add_terminal(&self, name: &str) -> Result<()> {
        match &self.0 {
            Side::Local(context) => nodes::add_terminal(context, name),
            Side::Remote(remote) => remote.ask_with("add_terminal", "name", name),
        }
    }

    /// Adds a file or a folder. A relative `path` is in the workspace.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`], and `not_found` if nothing is there.
    pub fn add_file(&self, name: &str, path: impl AsRef<Path>) -> Result<()> {
        match &self.0 {
            Side::Local(context) => nodes::add_file(context, name, path),
            Side::Remote(remote) => {
                remote.ask("add_file", json!({"name": name, "path": text(path.as_ref())?}))
            }
        }
    }

    /// Adds a specification, which connects as a file does.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_file`].
    pub fn add_spec(&self, name: &str, path: impl AsRef<Path>) -> Result<()> {
        match &self.0 {
            Side::Local(context) => nodes::add_spec(context, name, path),
            Side::Remote(remote) => {
                remote.ask("add_spec", json!({"name": name, "path": text(path.as_ref())?}))
            }
        }
    }

    /// Removes a node and its connections. A terminal must be closed, and its history stays.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`], `not_found`, and `busy` for an open terminal.
    pub fn remove_node(&self, name: &str) -> Result<()> {
        match &self.0 {
            Side::Local(context) => nodes::remove_node(context, name),
            Side::Remote(remote) => remote.ask_with("remove_node", "name", name),
        }
    }

    /// Connects two nodes. If they are connected already, it changes only what `connection` gives.
    ///
    /// Reach and guardrails hold from the next call, and also end a wait that is under way. A
    /// variable holds from the terminal's next shell. An agent reaches its whole component, so the
    /// result names each terminal that one gains besides.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`]; `not_found` for an unknown node; and `invalid_argument` for a
    /// pair that cannot be connected, or a variable or guardrail that it cannot have.
    pub fn connect(&self, connection: Connection) -> Result<Connected> {
        match &self.0 {
            Side::Local(context) => nodes::connect(context, connection),
            Side::Remote(remote) => remote.ask("connect", connection),
        }
    }

    /// What [`Workspace::connect`] would give. It changes nothing.
    ///
    /// # Errors
    ///
    /// As [`Workspace::connect`].
    pub fn check_connection(&self, connection: Connection) -> Result<Connected> {
        match &self.0 {
            Side::Local(context) => nodes::check_connection(context, connection),
            Side::Remote(remote) => remote.ask("check_connection", connection),
        }
    }

    /// What the agent of that name can reach, and where it can write. It need not be declared.
    ///
    /// # Errors
    ///
    /// Those of [`Workspace::agent`], [`Workspace::graph`] and [`Workspace::policy`].
    pub fn permissions(&self, agent: &str) -> Result<Permissions> {
        match &self.0 {
            Side::Local(context) => permissions::permissions(context, agent),
            Side::Remote(remote) => remote.ask_with("permissions", "agent", agent),
        }
    }

    /// The place on the canvas of each node that has one, and that this actor reaches.
    ///
    /// # Errors
    ///
    /// As [`Workspace::graph`].
    pub fn layout(&self) -> Result<BTreeMap<String, Placement>> {
        match &self.0 {
            Side::Local(context) => canvas::layout(context),
            Side::Remote(remote) => remote.ask("layout", ()),
        }
    }

    /// Moves and sizes a node on the canvas.
    ///
    /// # Errors
    ///
    /// `not_owner` for an agent, `not_found` for an unknown node, and `invalid_argument` for a
    /// placement that is out of bounds.
    pub fn place(&self, name: &str, placement: Placement) -> Result<()> {
        match &self.0 {
            Side::Local(context) => canvas::place(context, name, placement),
            Side::Remote(remote) => {
                remote.ask("place", Remote::both(json!({"name": name}), placement))
            }
        }
    }

    /// Removes the connection between two nodes, with its variable or guardrail. A schedule that
    /// loses its terminal is paused.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`], and `not_found` if there is none.
    pub fn disconnect(&self, a: &str, b: &str) -> Result<()> {
        match &self.0 {
            Side::Local(context) => nodes::disconnect(context, a, b),
            Side::Remote(remote) => remote.ask("disconnect", json!({"a": a, "b": b})),
        }
    }

    /// Adds a schedule that delivers `cmd` to a terminal, paused until
    /// [`Workspace::resume_schedule`]. A policy that this handle has pinned holds for it too.
    ///
    /// # Errors
    ///
    /// As [`Workspace::connect`], and `invalid_argument` for a command that is empty or holds a secret.
    pub fn add_schedule(
        &self,
        name: &str,
        terminal: &str,
        timing: Timing,
        cmd: impl Into<ScheduledCommand>,
    ) -> Result<ScheduleInfo> {
        match &self.0 {
            Side::Local(context) => {
                schedules::add_schedule(context, name, terminal, timing, cmd.into())
            }
            Side::Remote(remote) => {
                let ScheduledCommand { cmd, timeout } = cmd.into();
                let asked =
                    json!({"name": name, "terminal": terminal, "cmd": cmd, "timeout": timeout});
                remote.ask("add_schedule", Remote::both(asked, due(timing)))
            }
        }
    }

    /// Adds a paused schedule that gives `agent` this `text` as an event, if it waits for one then.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_schedule`].
    pub fn add_prompt(
        &self,
        name: &str,
        agent: &str,
        timing: Timing,
        text: &str,
    ) -> Result<ScheduleInfo> {
        match &self.0 {
            Side::Local(context) => schedules::add_prompt(context, name, agent, timing, text),
            Side::Remote(remote) => {
                let asked = json!({"name": name, "agent": agent, "text": text});
                remote.ask("add_prompt", Remote::both(asked, due(timing)))
            }
        }
    }

    /// The schedules that this actor reaches.
    ///
    /// # Errors
    ///
    /// As [`Workspace::graph`].
    pub fn schedules(&self) -> Result<Vec<ScheduleInfo>> {
        match &self.0 {
            Side::Local(context) => schedules::schedules(context),
            Side::Remote(remote) => remote.ask("schedules", ()),
        }
    }

    /// Lets a schedule fall due from now on. One that is not paused keeps its times.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`]; `not_found`; and `invalid_argument` if it has no terminal.
    pub fn resume_schedule(&self, name: &str) -> Result<ScheduleInfo> {
        match &self.0 {
            Side::Local(context) => schedules::resume_schedule(context, name),
            Side::Remote(remote) => remote.ask_with("resume_schedule", "name", name),
        }
    }

    /// Pauses a schedule. A run that waits is withdrawn, and one that has started goes on.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`], and `not_found`.
    pub fn pause_schedule(&self, name: &str) -> Result<ScheduleInfo> {
        match &self.0 {
            Side::Local(context) => schedules::pause_schedule(context, name),
            Side::Remote(remote) => remote.ask_with("pause_schedule", "name", name),
        }
    }

    /// Removes a schedule and its history.
    ///
    /// # Errors
    ///
    /// As [`Workspace::pause_schedule`].
    pub fn remove_schedule(&self, name: &str) -> Result<()> {
        match &self.0 {
            Side::Local(context) => schedules::remove_schedule(context, name),
            Side::Remote(remote) => remote.ask_with("remove_schedule", "name", name),
        }
    }

    /// Fires a schedule once, now, paused or not. It returns once the command has started, or after
    /// 2 s with the run still [`Outcome::Pending`](crate::Outcome::Pending).
    ///
    /// # Errors
    ///
    /// As [`Workspace::resume_schedule`]. Also `not_running` if the terminal is closed, and
    /// `policy_denied` or `invalid_config`; the history then has a missed or a blocked run.
    pub fn run_schedule(&self, name: &str) -> Result<ScheduleRun> {
        match &self.0 {
            Side::Local(context) => schedules::run_schedule(context, name),
            Side::Remote(remote) => remote.ask_with("run_schedule", "name", name),
        }
    }

    /// The last 100 entries of a schedule's history, oldest first.
    ///
    /// # Errors
    ///
    /// `not_found`, `unreachable`, and those of [`Workspace::graph`].
    pub fn schedule_history(&self, name: &str) -> Result<Vec<ScheduleRun>> {
        match &self.0 {
            Side::Local(context) => schedules::schedule_history(context, name),
            Side::Remote(remote) => remote.ask_with("schedule_history", "name", name),
        }
    }

    /// Runs a [`Tool`](crate::Tool) as this workspace's actor. Arguments and result are JSON objects.
    ///
    /// Arguments are taken as models send them: `null` is "not given", `"30"` is a number, `"true"`
    /// is a boolean, and one string is a list of one.
    ///
    /// # Errors
    ///
    /// `not_found` for an unknown tool, `invalid_argument` for an unknown, missing or bad argument,
    /// and those of the tool.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        self.call_within(tool, arguments, Duration::MAX)
    }

    /// As [`Workspace::call`], for a client that gives up on a slow call. No wait in it goes on past
    /// `limit`, whatever its arguments ask: it ends as if its own timeout had run out.
    ///
    /// # Errors
    ///
    /// As [`Workspace::call`].
    pub fn call_within(&self, tool: &str, arguments: Value, limit: Duration) -> Result<Value> {
        self.begin_call(tool, arguments, limit).wait()
    }

    /// As [`Workspace::call_within`], in the form that [`Calls`](crate::Calls) runs.
    pub fn begin_call(&self, tool: &str, arguments: Value, limit: Duration) -> Pending<Value> {
        let parse =
            |json: String| serde_json::from_str(&json).map_err(|e| Error::io("read the result", e));
        interrupt::within(limit, || match &self.0 {
            Side::Local(context) => tools::begin(Arc::clone(context), tool, arguments).map(parse),
            Side::Remote(remote) => {
                remote.begin("call", json!({"tool": tool, "arguments": arguments}))
            }
        })
    }

    /// Begins a model's conversation with these tools, as this workspace's actor.
    pub fn toolbox(&self, tools: ToolSet) -> Toolbox {
        match &self.0 {
            Side::Local(context) => Toolbox::local(Arc::clone(context), tools),
            Side::Remote(remote) => Toolbox::remote(remote, tools),
        }
    }

    /// The same workspace, for [`operations`](crate::operations) to be called on.
    pub fn handle(&self) -> Handle {
        match &self.0 {
            Side::Local(context) => served::workspace(Arc::clone(context)),
            Side::Remote(remote) => remote_handle(remote.clone()),
        }
    }

    /// Makes the guard for a server on the loopback interface that acts as the person.
    ///
    /// # Errors
    ///
    /// `not_owner` for an agent, and inside any confined job.
    pub fn door(&self) -> Result<Door> {
        match &self.0 {
            Side::Local(context) => door::door(context),
            Side::Remote(remote) => door::door_for(remote.actor()),
        }
    }

    /// Checks the kernel, the keeper, the settings, the store, the shells and the backends.
    ///
    /// It really starts a job, and a terminal of each shell with the user's rc files, in a scratch
    /// folder that it then removes. It changes nothing in the workspace. It usually takes about a
    /// second, and never much over 40.
    pub fn diagnose(&self) -> Vec<Finding> {
        match &self.0 {
            Side::Local(context) => doctor::diagnose(context),
            Side::Remote(remote) => remote
                .ask("diagnose", ())
                .unwrap_or_else(|error| vec![Health::Broken.of("connection", error)]),
        }
    }
}

/// A path for the far side.
fn text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| Error::invalid(format!("the path {path:?} is not UTF-8")))
}

/// The arguments that say when a schedule is due.
fn due(timing: Timing) -> Value {
    match timing {
        Timing::Cron { expression, zone } => json!({"cron": expression, "tz": zone}),
        Timing::Every { interval } => json!({"every": interval}),
    }
}
