//! All the operations, with those that need no object or that run the tools.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::forward::remote_handle;
use super::handle::{Handle, IntoReply, Library, New, Reply};
use super::operation::{Operation, operations};
use super::toolbox::Toolbox;
use super::tools::{self, ToolSet};
use super::{exec, graph, process, screen, session, stream, terminal, workspace};
use crate::hosted::Session;
use crate::job::{DEFAULT_SIZE, Program};
use crate::keeper::find_program;
use crate::pending::{Pending, blocking};
use crate::policy::SandboxPolicy;
use crate::remote::{self, Remote};
use crate::workspace::context::Context;
use crate::workspace::locate;
use crate::{Error, ErrorCode, Result, Screen};

/// Every operation.
pub fn all() -> impl Iterator<Item = &'static Operation> {
    let on_workspaces =
        [workspace::OPERATIONS, exec::OPERATIONS, graph::OPERATIONS, TOOL_CALLS, TOOLBOX];
    let on_jobs = [terminal::OPERATIONS, process::OPERATIONS, stream::OPERATIONS];
    let in_the_host = [screen::OPERATIONS, session::VIEWER, session::SESSION, LIBRARY];
    on_jobs.into_iter().chain(in_the_host).chain(on_workspaces).flatten()
}

/// The operation `name` of a handle.
///
/// # Errors
///
/// `not_found` if its kind has none.
pub fn find(on: &Handle, name: &str) -> Result<&'static Operation> {
    all().find(|one| one.name == name && one.on == on.kind()).ok_or_else(|| {
        Error::new(ErrorCode::NotFound, format!("a {} has no operation {name:?}", on.kind()))
    })
}

/// The `operations`, and the JSON Schemas of the `types` of their results, to generate code from.
pub fn describe() -> Value {
    let mut types = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let operations = Vec::from_iter(all().map(|one| {
        json!({
            "on": one.on,
            "name": one.name,
            "description": one.description(),
            "effect": one.effect,
            "parameters": one.parameters(),
            "bytes": one.bytes,
            "result": (one.result)(&mut types),
        })
    }));
    json!({"operations": operations, "types": types.definitions()})
}

operations! {
    TOOL_CALLS on context: Context;

    /// Run one of the JSON tools as this actor, with arguments as models send them.
    Runs fn call(tool: String, arguments: Value) -> Reply {
        tools::begin(context, &tool, arguments).map(|result| Ok(Reply::Json(result)))
    }

    /// Begin a model's conversation with the tools.
    Reads fn toolbox(
        /// "shell", "processes", "terminals" or "all".
        tools: String = "all".to_owned(),
    ) -> New<Toolbox> {
        Ok(New(Toolbox::local(context, tools.parse()?)))
    }
}

operations! {
    TOOLBOX on toolbox: Toolbox;

    /// Run a tool with the arguments that the model gave, and get the text for the model.
    Runs fn call(
        name: String,
        arguments: Value,
        /// An id that no other call of this toolbox has, for retract.
        call_id: Option<String>,
    ) -> String {
        toolbox.begin_call(&name, arguments, Duration::MAX, call_id)
    }

    /// Say that the model did not get a call's text, so that later results show it again.
    Changes fn retract(call_id: String) -> () {
        toolbox.retract(&call_id);
        Ok(())
    }

    /// Get the definition of each of its tools, in the form that a model's API takes.
    Computes fn definitions(
        /// "mcp", "openai", "openai-strict", "openai-responses", "anthropic" or "gemini".
        format: String,
    ) -> Vec<Value> {
        Ok(toolbox.definitions(format.parse()?))
    }

    /// Get a few sentences for the model's instructions, on its tools and their results.
    Computes fn guide() -> String { Ok(toolbox.guide()) }
}

/// A workspace, here or elsewhere.
struct Opened(Handle);

impl IntoReply for Opened {
    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::Handle(self.0))
    }

    fn describe(types: &mut SchemaGenerator) -> Value {
        New::<Context>::describe(types)
    }
}

operations! {
    LIBRARY on library: Library;

    /// Open the workspace in a folder, as the human.
    Reads fn open(folder: PathBuf = PathBuf::from("."), keeper: Option<PathBuf>) -> New<Context> {
        Ok(New(Context { keeper, ..Context::open(&folder)? }))
    }

    /// Open the workspace that the okami command would. The folder can be an address.
    ///
    /// Inside an agent's process it acts as that agent, under a policy that is no looser.
    Reads fn discover(folder: Option<PathBuf>, keeper: Option<PathBuf>) -> Opened {
        match remote::address_in(folder.as_deref()) {
            Some(address) => Remote::discover(&address).map(|remote| Ok(Opened(remote_handle(remote)))),
            None => Pending::ready(locate::discover(folder.as_deref()).map(|context| {
                Opened(Handle::of(Arc::new(Context { keeper, ..context })))
            })),
        }
    }

    /// Open a workspace on another machine, as the human. It needs the okami program there.
    ///
    /// The address is ssh://HOST/PATH, docker://CONTAINER/PATH or kubernetes://NAMESPACE/POD/PATH.
    Reads fn remote(address: String) -> Opened {
        Remote::open(&address).map(|remote| Ok(Opened(remote_handle(remote))))
    }

    /// Copy the okami program to the machine or container at an address, and get its path there.
    Changes fn install(
        address: String,
        /// The program to copy; by default the one that keeps jobs here.
        keeper: Option<PathBuf>,
    ) -> String {
        blocking(move || remote::install(&address, find_program(keeper.as_deref())?))
    }

    /// Start a command as a child of this host, with no files, keeper, policy or redaction.
    Runs fn session(
        cmd: Program,
        /// The folder to run in; the current one by default.
        cwd: Option<PathBuf>,
        /// Variables to add to its environment.
        env: Option<BTreeMap<String, String>>,
        cols: u16 = DEFAULT_SIZE.0,
        rows: u16 = DEFAULT_SIZE.1,
        /// Run it with no terminal. Its input is then empty.
        pipes: bool = false,
    ) -> New<Session> {
        let builder = Session::of(cmd).cwd(cwd.unwrap_or(".".into())).size(cols, rows);
        let builder = env.into_iter().flatten().fold(builder, |all, (name, value)| all.env(name, value));
        if pipes { builder.pipes() } else { builder }.spawn().map(New)
    }

    /// Make a blank screen.
    Computes fn screen(
        cols: u16 = DEFAULT_SIZE.0,
        rows: u16 = DEFAULT_SIZE.1,
        /// How many lines it keeps above what shows.
        history: usize = 10_000,
    ) -> New<Mutex<Screen>> {
        Screen::with_history(cols, rows, history).map(|screen| New(Mutex::new(screen)))
    }

    /// Judge a command in cwd by a policy, and run nothing.
    Reads fn check(cmd: String, cwd: PathBuf = PathBuf::from(".")) with(policy: SandboxPolicy) -> () {
        policy.check(&cmd, cwd)
    }

    /// Get the definition of each tool, in the form that a model's API takes.
    Computes fn tools(
        /// "mcp", "openai", "openai-strict", "openai-responses", "anthropic" or "gemini".
        format: String,
    ) -> Vec<Value> {
        Ok(ToolSet::All.definitions(format.parse()?))
    }
}
