//! The operations of a workspace, but for its graph.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::handle::{New, Object};
use super::operation::operations;
use super::process::ProcessRef;
use super::stream::StreamOf;
use crate::model::{Actor, Approval, Decision, Event, EventCursor};
use crate::pending::blocking;
use crate::policy::SandboxPolicy;
use crate::settings::Settings;
use crate::workspace::clean::{self, Clean, Cleaned};
use crate::workspace::context::Context;
use crate::workspace::events::{self, EventPage, Events};
use crate::workspace::history::{self, History, HistoryPage};
use crate::workspace::list::{self, List, Listing};
use crate::workspace::start::{self, Start};
use crate::workspace::terminal::info::TerminalInfo;
use crate::workspace::terminal::open::{self, OpenTerminal};
use crate::workspace::terminal::reference::TerminalRef;
use crate::workspace::terminal::{control, find};
use crate::workspace::wait::{Wait, Waited};
use crate::workspace::{approvals, lookup, sandbox};
use crate::{ErrorCode, Result};

impl Object for Context {
    const KIND: &str = "workspace";
}

operations! {
    OPERATIONS on context: Context;

    /// Its folder, with links resolved.
    Computes fn root() -> String { Ok(context.root().to_string_lossy().into_owned()) }

    /// Its address, if it is remote.
    Computes fn address() -> Option<String> { Ok(None) }

    /// The agent's name, or "human".
    Computes fn actor() -> Actor { Ok(context.actor.clone()) }

    /// Get the same workspace, acting as that agent.
    Computes fn agent(name: String) -> New<Context> { context.agent(&name).map(New) }

    /// Get the same workspace, with its jobs kept by that program.
    Computes fn with_keeper(keeper: PathBuf) -> New<Context> {
        Ok(New(Context { keeper: Some(keeper), ..Context::clone(&context) }))
    }

    /// Get the same workspace with a pinned policy, which the settings cannot loosen.
    Reads fn with_policy() with(policy: SandboxPolicy) -> New<Context> {
        sandbox::pin(Context::clone(&context), policy).map(New)
    }

    /// Get the policy that holds now.
    Reads fn policy() -> SandboxPolicy { context.policy() }

    /// Judge a command as a start would, and run nothing. A relative cwd is in the workspace.
    Reads fn check(cmd: String, cwd: PathBuf = PathBuf::from(".")) -> () {
        sandbox::check(&context, &cmd, cwd)
    }

    /// Get the settings as the files have them now.
    Reads fn settings() -> Settings { context.settings() }

    /// Accept the settings as the files have them now, and get what that has loosened.
    Changes fn trust_settings() -> Vec<String> { sandbox::trust(&context) }

    /// List the calls that wait for the person's approval, oldest first. An agent sees its own.
    Reads fn approvals() -> Vec<Approval> { approvals::waiting(&context) }

    /// Let an agent repeat the call that gave this id, once and within ten minutes.
    Changes fn approve(id: String) -> Approval { approvals::decide(&context, &id, Decision::Approved) }

    /// Refuse the call that gave this id.
    Changes fn deny(id: String) -> Approval { approvals::decide(&context, &id, Decision::Denied) }

    /// Hide a value of 8 characters or more in all output from now on. It is kept only in memory.
    Changes fn register_secret(value: String) -> () {
        blocking(move || context.secrets.register(&context.store, &value))
    }

    /// Get text of the host's own with [redacted] in place of each of the workspace's secrets.
    Reads fn redact(text: String) -> String { Ok(context.redactor().redact(&text).into_owned()) }

    /// Start a command in the background and return at once: a server, a long build or a REPL. It
    /// goes on after you do.
    Runs fn start() with(job: Start) bytes(stdin) -> New<ProcessRef> {
        start::start(&context, with_stdin(job, stdin)).map(|id| New(ProcessRef { context, id }))
    }

    /// Run a command and return its output and exit_code. Past the timeout it goes on as a process.
    Runs fn run() with(job: Start, wait: Wait) without(since) bytes(stdin) -> Waited {
        start::run(&context, with_stdin(job, stdin), wait)
    }

    /// Find a process by its id, the start of its id, or its name.
    Reads fn process(reference: String) -> New<ProcessRef> {
        lookup::process(&context, &reference).map(|id| New(ProcessRef { context, id }))
    }

    /// List the workspace's processes: those that run first, then the newest.
    Reads fn list() with(list: List) -> Listing { blocking(move || list::list(&context, list)) }

    /// Get what has run, was refused or was decided, as far as you reach it.
    Reads fn history() with(asked: History) -> HistoryPage {
        blocking(move || history::history(&context, asked))
    }

    /// Open a long-lived shell that you share with the person, or get the one of that name. Its
    /// folder and variables last from one command to the next.
    // Its shell can be any program, and reads start-up files.
    Runs fn open_terminal() with(open: OpenTerminal) -> New<TerminalRef> {
        blocking(move || open::open_terminal(&context, open).map(New))
    }

    /// Get the terminal of that name. Unless it is open, open it and wait for its prompt.
    ///
    /// The other arguments apply only then. One who may only read gets a terminal that is open.
    Runs fn terminal() with(open: OpenTerminal) -> New<TerminalRef> {
        blocking(move || open_or_read(&context, open).map(New))
    }

    /// Find a terminal, open or closed, by its name or its shell's id. It opens nothing.
    Reads fn find_terminal(reference: String) -> New<TerminalRef> {
        find::terminal(&context, &reference).map(New)
    }

    /// List the terminals that you reach, open and closed. One takes a command when its input is
    /// "free".
    Reads fn terminals() -> Vec<TerminalInfo> { blocking(move || find::terminals(&context)) }

    /// Get the events of your processes, from notify and watch, waiting if there is none yet. Pass
    /// the cursor that it returns to the next call.
    Reads fn wait_events() with(asked: Events) -> EventPage { events::events(&context, asked) }

    /// Get this actor's events as they come.
    Reads fn events(
        /// Where to go on from. "now" skips the past; by default it starts at the oldest event.
        cursor: EventCursor = EventCursor::OLDEST,
        /// It ends once none has come for this many seconds, and by default never.
        timeout: Duration = Duration::MAX,
    ) -> StreamOf<Event> {
        event_stream(context, cursor, timeout)
    }

    /// Remove old processes and leftovers. An agent removes only its own processes.
    Ends fn clean() with(clean: Clean) -> Cleaned { clean::clean(&context, clean) }

    /// End the ephemeral work of every handle from the same opened workspace, without waiting.
    Ends fn end_ephemeral() -> () {
        context.end_ephemeral();
        Ok(())
    }
}

/// A tool gives it as text among the arguments, and a binding as bytes beside them.
fn with_stdin(job: Start, bytes: &[u8]) -> Start {
    if bytes.is_empty() { job } else { job.stdin(bytes) }
}

fn open_or_read(context: &Arc<Context>, open: OpenTerminal) -> Result<TerminalRef> {
    let name = open.name.clone();
    open::open_terminal(context, open).or_else(|error| {
        let reads_only = error.code() == ErrorCode::ReadOnly || error.rule() == Some("read_only");
        let is_open =
            |one: &_| control::info(one).wait().is_ok_and(|it| !it.process.state.has_ended());
        let found = reads_only.then(|| find::terminal(context, &name).ok()).flatten();
        found.filter(is_open).ok_or(error)
    })
}

fn event_stream(
    context: Arc<Context>,
    mut cursor: EventCursor,
    timeout: Duration,
) -> Result<StreamOf<Event>> {
    // Asked at once, so that "now" is the time of this call and not of the first step.
    if cursor == EventCursor::NOW {
        cursor = events::events(&context, Events::new().cursor(cursor).timeout(Duration::ZERO))
            .wait()?
            .cursor;
    }
    let cursor = Arc::new(Mutex::new(cursor));
    Ok(StreamOf::new(move |queue, _| {
        let (context, cursor, from) = (Arc::clone(&context), Arc::clone(&cursor), *cursor.lock());
        let asked = Events::new().cursor(from).timeout(timeout);
        events::events(&context, asked).map(move |page| {
            let (mut cursor, mut queue) = (cursor.lock(), queue.lock());
            // Else another reader has queued them meanwhile.
            if *cursor == from {
                (*cursor, queue.has_ended) = (page.cursor, page.events.is_empty());
                page.events.into_iter().try_for_each(|event| queue.push(Some(event)))?;
            }
            Ok(())
        })
    }))
}
