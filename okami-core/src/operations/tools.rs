//! The operations that a model gets, as JSON tools.

use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

use super::arguments::{Arguments, Checked};
use super::handle::{Handle, Reply};
use super::operation::{Effect, Operation};
use super::parameter::Parameter;
use super::process::ProcessRef;
use super::tool_format::ToolFormat;
use super::{graph, process, terminal, wording, workspace};
use crate::pending::Pending;
use crate::workspace::context::Context;
use crate::workspace::{lookup, terminal::find};
use crate::{Error, ErrorCode, Result};

/// Each tool's name, its operation, what a model is told, and the parameters that it lacks.
#[rustfmt::skip]
const TABLE: &[(&str, &str, &str, &[&str])] = &[
    ("process_start", "workspace.start", "Start a server, long build or REPL.", &[]),
    ("process_write", "process.write", "Type, click or resize in a PTY process.", &[]),
    ("process_poll", "process.poll", "Get state and last output now.", &[]),
    ("process_wait", "process.wait", "Wait for a process to exit, match or prompt.", &["ends_on_input"]),
    ("process_log", "process.log", "Page or search a process's whole output.", &[]),
    ("process_list", "workspace.list", "List processes, running ones first.", &[]),
    ("process_signal", "process.signal", "Signal a process of yours.", &[]),
    ("process_kill", "process.kill", "End your process and descendants.", &[]),
    ("run_shell", "workspace.run", "Run a bash command. Past timeout it goes on: use process_wait.", &[
        "notify", "watch", "interactive", "name", "ephemeral", "max_runtime", "cols", "rows",
        "pattern", "quiet", "until", "ends_on_input",
    ]),
    ("events_wait", "workspace.wait_events", "Wait for an exit, watch, approval or schedule.", &[]),
    ("terminal_open", "workspace.open_terminal", "Open a lasting shell that the person shares.", &["env", "unisolated"]),
    ("terminal_list", "workspace.terminals", "List the terminals you reach.", &[]),
    ("terminal_read", "terminal.read", "Read a terminal's screen, or page and grep its buffer.", &[]),
    ("terminal_run", "terminal.run", "Run a command in a terminal. Past timeout it goes on.", &["pattern", "ends_on_input"]),
    ("terminal_wait", "terminal.wait", "Wait for a command to end, match or prompt.", &["ends_on_input"]),
    ("terminal_cancel", "terminal.cancel", "Interrupt your command. The shell lives on.", &[]),
    ("terminal_write", "terminal.write", "Type, click or resize in your running command.", &[]),
    ("terminal_close", "terminal.close", "Close a terminal of yours.", &[]),
    ("graph_read", "workspace.read_graph", "See your terminals, files and schedules.", &[]),
    ("history", "workspace.history", "See what has run or was refused.", &[]),
];

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| TABLE.iter().filter_map(Tool::new).collect());

/// One of the tools that [`Workspace::call`](crate::Workspace::call) runs, described for a model.
#[derive(Debug, Clone)]
pub struct Tool {
    name: &'static str,
    operation: &'static Operation,
    parameters: Vec<Parameter>,
    description: &'static str,
    schema: Value,
}

/// The tools that a model gets. Each set can wait for, read and end all that it starts.
///
/// It parses from its name in any letter case.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToolSet {
    /// `run_shell`, with `process_wait`, `process_log` and `process_kill`.
    Shell,
    /// `run_shell`, `events_wait`, `history` and each `process_` tool.
    Processes,
    /// `events_wait`, `graph_read`, `history` and each `terminal_` tool.
    Terminals,
    /// Every tool.
    #[default]
    All,
}

const SETS: [(&str, ToolSet); 4] = [
    ("shell", ToolSet::Shell),
    ("processes", ToolSet::Processes),
    ("terminals", ToolSet::Terminals),
    ("all", ToolSet::All),
];

impl ToolSet {
    /// The name of each.
    pub fn names() -> impl Iterator<Item = &'static str> {
        SETS.into_iter().map(|(name, _)| name)
    }

    pub(super) fn name(self) -> &'static str {
        SETS.into_iter().find(|(_, set)| *set == self).map_or("all", |(name, _)| name)
    }

    /// Its tools.
    pub fn tools(self) -> impl Iterator<Item = &'static Tool> {
        TOOLS.iter().filter(move |tool| self.has(tool.name))
    }

    /// Its tool of that name.
    ///
    /// # Errors
    ///
    /// `not_found`, with the names of those that it has.
    pub fn tool(self, name: &str) -> Result<&'static Tool> {
        self.tools().find(|tool| tool.name == name).ok_or_else(|| {
            let known = Vec::from_iter(self.tools().map(Tool::name)).join(", ");
            let message = format!("there is no tool {name:?}; the tools are {known}");
            Error::new(ErrorCode::NotFound, message)
        })
    }

    /// The definition of each of its tools.
    pub fn definitions(self, format: ToolFormat) -> Vec<Value> {
        self.tools().map(|tool| tool.definition(format)).collect()
    }

    /// How its tools go together, for a model's instructions.
    pub fn guide(self) -> String {
        let lacked = Vec::from_iter(TOOLS.iter().map(Tool::name).filter(|name| !self.has(name)));
        let applies = |sentence: &&str| !lacked.iter().any(|name| sentence.contains(name));
        Vec::from_iter(wording::GUIDE.lines().filter(applies)).join(" ")
    }

    fn has(self, tool: &str) -> bool {
        let is_of_processes = tool == "run_shell" || tool.starts_with("process_");
        match self {
            ToolSet::Shell => {
                matches!(tool, "run_shell" | "process_wait" | "process_log" | "process_kill")
            }
            ToolSet::Processes => is_of_processes || matches!(tool, "events_wait" | "history"),
            ToolSet::Terminals => !is_of_processes,
            ToolSet::All => true,
        }
    }
}

impl FromStr for ToolSet {
    type Err = Error;

    fn from_str(text: &str) -> Result<ToolSet> {
        let found = SETS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        found.map(|(_, set)| set).ok_or_else(|| {
            let known = Vec::from_iter(ToolSet::names()).join(", ");
            Error::invalid(format!("there is no set of tools {text:?}; use one of {known}"))
        })
    }
}

impl Tool {
    /// How all the tools go together, for a model's instructions. See also [`ToolSet::guide`].
    pub const GUIDE: &str = wording::GUIDE;

    /// Every tool.
    pub fn all() -> &'static [Tool] {
        &TOOLS
    }

    /// Its name, such as `process_start`.
    pub fn name(&self) -> &str {
        self.name
    }

    /// What it does and when to use it.
    pub fn description(&self) -> &str {
        self.description
    }

    /// The JSON Schema of its arguments.
    pub fn schema(&self) -> &Value {
        &self.schema
    }

    /// Whether it only reads or waits.
    pub fn is_read_only(&self) -> bool {
        self.operation.effect == Effect::Reads
    }

    /// Whether it can destroy something: it runs a command, types, or ends what runs.
    pub fn is_destructive(&self) -> bool {
        matches!(self.operation.effect, Effect::Ends | Effect::Runs)
    }

    /// Its definition, to give to a model.
    ///
    /// ```
    /// use okami_core::{Tool, ToolFormat};
    ///
    /// let tools: Vec<_> = Tool::all().iter().map(|tool| tool.definition(ToolFormat::Anthropic)).collect();
    /// assert_eq!(tools[0]["input_schema"]["required"][0], "cmd");
    /// ```
    pub fn definition(&self, format: ToolFormat) -> Value {
        let (Tool { name, description, .. }, schema) = (self, format.schema(&self.parameters));
        match format {
            ToolFormat::Mcp => {
                let hints = json!({
                    "readOnlyHint": self.is_read_only(),
                    "destructiveHint": self.is_destructive(),
                    "openWorldHint": self.operation.effect == Effect::Runs,
                });
                json!({"name": name, "description": description, "inputSchema": schema, "annotations": hints})
            }
            ToolFormat::OpenAi => {
                json!({"type": "function", "function": {"name": name, "description": description, "parameters": schema}})
            }
            ToolFormat::OpenAiStrict => {
                json!({"type": "function", "function": {"name": name, "description": description, "parameters": schema, "strict": true}})
            }
            // Strict mode is the default there.
            ToolFormat::OpenAiResponses => {
                json!({"type": "function", "name": name, "description": description, "parameters": schema, "strict": false})
            }
            ToolFormat::Anthropic => {
                json!({"name": name, "description": description, "input_schema": schema})
            }
            // It refuses an object with no properties.
            ToolFormat::Gemini if self.parameters.is_empty() => {
                json!({"name": name, "description": description})
            }
            ToolFormat::Gemini => {
                json!({"name": name, "description": description, "parameters": schema})
            }
        }
    }

    fn new(
        &(name, path, description, lacks): &(&'static str, &str, &'static str, &[&str]),
    ) -> Option<Tool> {
        let operation = operation(path.split_once('.')?)?;
        let reference = match operation.on {
            "process" => Some(Parameter::of::<String>("id", "", None)),
            "terminal" => Some(Parameter::of::<String>("terminal", "", None)),
            _ => None,
        };
        let own = operation.parameters().iter().filter(|one| !lacks.contains(&&*one.name));
        let mut parameters = Vec::from_iter(reference.into_iter().chain(own.cloned()));
        if name == "process_poll" {
            parameters.push(Parameter::of::<Option<String>>("view", "", None));
        }
        for one in &mut parameters {
            let text = wording::argument(name, &one.name).or(one.description.lines().next());
            one.description = text.unwrap_or_default().to_owned();
        }
        let schema = ToolFormat::Mcp.schema(&parameters);
        Some(Tool { name, operation, parameters, description, schema })
    }

    pub(super) fn check(&self, arguments: Value) -> Result<Checked> {
        Arguments::new(arguments).lenient().check(self.name, &self.parameters, true)
    }

    /// Its result is the text of a JSON object.
    pub(super) fn run(&self, context: Arc<Context>, arguments: Checked) -> Result<Pending<String>> {
        let name = self.operation.name;
        Ok(self.begin(context, arguments)?.then(move |reply| as_object(name, reply)))
    }

    /// Its result is that of its operation.
    pub(super) fn begin(
        &self,
        context: Arc<Context>,
        mut arguments: Checked,
    ) -> Result<Pending<Reply>> {
        match arguments.get::<String>("view").map(|view| view.trim().to_lowercase()).as_deref() {
            Some("image") => {
                return Err(Error::invalid(
                    "only the MCP server gives an image; leave out view, or run `okami screenshot`",
                ));
            }
            Some(view) if self.name == "process_poll" && view != "screen" => {
                return Err(Error::invalid("the only view of a process is image, over MCP"));
            }
            _ => {}
        }
        let on = match self.operation.on {
            "process" => {
                let id = lookup::process(&context, &arguments.one::<String>("id", None)?)?;
                Handle::of(Arc::new(ProcessRef { context, id }))
            }
            "terminal" => {
                let name = arguments.one::<String>("terminal", None)?;
                let cmd =
                    arguments.get::<String>("cmd").unwrap_or_else(|| format!("({})", self.name));
                Handle::of(Arc::new(find::terminal_for(&context, &name, &cmd)?))
            }
            _ => Handle::of(context),
        };
        (self.operation.run)(&on, arguments, &[])
    }
}

/// Begins a call of the tool `name`. Its result is the text of a JSON object.
pub(crate) fn begin(context: Arc<Context>, name: &str, arguments: Value) -> Pending<String> {
    let call = Pending::begin(|| {
        let tool = ToolSet::All.tool(name)?;
        tool.run(Arc::clone(&context), tool.check(arguments)?)
    });
    call.map_err(move |error| context.redact_error(error))
}

fn operation((on, name): (&str, &str)) -> Option<&'static Operation> {
    let tables =
        [workspace::OPERATIONS, graph::OPERATIONS, process::OPERATIONS, terminal::OPERATIONS];
    tables.into_iter().flatten().find(|one| (one.on, one.name) == (on, name))
}

/// A list goes under the name of its operation, and a handle is described.
fn as_object(name: &'static str, reply: Reply) -> Result<Pending<String>> {
    let no_object = || Error::new(ErrorCode::Internal, format!("{name} gives no JSON object"));
    Ok(match reply {
        Reply::Json(list) if list.starts_with('[') => {
            Pending::ready(Ok(format!("{{\"{name}\":{list}}}")))
        }
        Reply::Json(object) => Pending::ready(Ok(object)),
        Reply::Handle(made) => {
            let info = operation((made.kind(), "info")).ok_or_else(no_object)?;
            info.begin(&made, Arguments::default()).then(move |reply| as_object(name, reply))
        }
        _ => return Err(no_object()),
    })
}
