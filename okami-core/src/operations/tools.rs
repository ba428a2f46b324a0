//! The operations that a model gets, as JSON tools.

use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value, json};

use super::arguments::Arguments;
use super::handle::{Handle, Reply};
use super::operation::{Effect, Operation};
use super::parameter::{Parameter, Type};
use super::process::ProcessRef;
use super::{graph, process, terminal, workspace};
use crate::pending::Pending;
use crate::workspace::context::Context;
use crate::workspace::{lookup, terminal::find};
use crate::{Error, ErrorCode, Result};

/// Each tool's name, its operation, what only a model is told, and the parameters that it lacks.
#[rustfmt::skip]
const TABLE: &[(&str, &str, &str, &[&str])] = &[
    ("process_start", "workspace.start", "Use process_wait to learn how it ends or when it is ready.", &[]),
    ("process_write", "process.write", "Pass wait to get its answer.", &[]),
    ("process_poll", "process.poll", "", &[]),
    ("process_wait", "process.wait", "", &["ends_on_input"]),
    ("process_log", "process.log", "", &[]),
    ("process_list", "workspace.list", "", &[]),
    ("process_signal", "process.signal", "To be sure that it ends, use process_kill.", &[]),
    ("process_kill", "process.kill", "", &[]),
    ("run_shell", "workspace.run", "Then use its id with process_wait or process_kill. It gets no input.", &[
        "notify", "watch", "interactive", "name", "ephemeral", "max_runtime", "cols", "rows",
        "pattern", "quiet", "ends_on_input",
    ]),
    ("events_wait", "workspace.wait_events", "", &[]),
    ("terminal_open", "workspace.open_terminal", "", &["env", "unisolated"]),
    ("terminal_list", "workspace.terminals", "", &[]),
    ("terminal_read", "terminal.read", "", &[]),
    ("terminal_run", "terminal.run", "", &["pattern", "ends_on_input"]),
    ("terminal_wait", "terminal.wait", "", &["ends_on_input"]),
    ("terminal_cancel", "terminal.cancel", "", &[]),
    ("terminal_write", "terminal.write", "To run a command, use terminal_run.", &[]),
    ("terminal_close", "terminal.close", "", &[]),
    ("graph_read", "workspace.read_graph", "", &[]),
];

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| TABLE.iter().filter_map(Tool::new).collect());

/// One of the tools that [`Workspace::call`](crate::Workspace::call) runs, described for a model.
#[derive(Debug, Clone)]
pub struct Tool {
    name: &'static str,
    operation: &'static Operation,
    parameters: Vec<Parameter>,
    description: String,
    schema: Value,
}

/// A form of tool definition. It parses from its name in any letter case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToolFormat {
    /// An entry of `tools/list` in the Model Context Protocol.
    Mcp,
    /// An entry of `tools` in OpenAI's Chat Completions API.
    OpenAi,
    /// An entry of `tools` in OpenAI's Responses API.
    OpenAiResponses,
    /// An entry of `tools` in Anthropic's Messages API.
    Anthropic,
}

impl Tool {
    /// How the tools go together, for a model's instructions.
    pub const GUIDE: &str = "Use run_shell for a command that ends soon, process_start for a server, \
        a long build or a REPL, and a terminal for a shell whose state lasts or that the person \
        should see. All of them go on after you do. Only exit_code tells of success: silence, a \
        timeout and cheerful output do not. Wait with process_wait or terminal_wait instead of \
        polling. The person comes first: on human_typing or busy nothing ran, so retry with \
        wait_for_prompt or open another terminal. On policy_denied, unreachable or read_only, take \
        the way out that the message gives or ask the person. Your commands write only in the \
        workspace, temporary folders and caches; if one must do more, pass escalate and a reason. \
        [redacted] stands for a secret: never \
        write it back to a file.";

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
        &self.description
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
        let Tool { name, description, schema, .. } = self;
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
            // Strict mode, the default there, would have every argument required, and no `env`.
            ToolFormat::OpenAiResponses => {
                json!({"type": "function", "name": name, "description": description, "parameters": schema, "strict": false})
            }
            ToolFormat::Anthropic => {
                json!({"name": name, "description": description, "input_schema": schema})
            }
        }
    }

    fn new(&(name, path, advice, lacks): &(&'static str, &str, &str, &[&str])) -> Option<Tool> {
        let operation = operation(path.split_once('.')?)?;
        let reference = match operation.on {
            "process" => Some(Parameter::of::<String>("id", "The process's id or name.", None)),
            "terminal" => Some(Parameter::of::<String>("terminal", "The terminal's name.", None)),
            _ => None,
        };
        let own = operation.parameters().iter().filter(|one| !lacks.contains(&&*one.name));
        let parameters = Vec::from_iter(reference.into_iter().chain(own.cloned()));
        let description = format!("{} {advice}", first_paragraph(&operation.description()));
        let (description, schema) = (description.trim_end().to_owned(), schema(&parameters));
        Some(Tool { name, operation, parameters, description, schema })
    }

    fn begin(&self, context: Arc<Context>, arguments: Value) -> Result<Pending<String>> {
        let mut arguments =
            Arguments::new(arguments).lenient().check(self.name, &self.parameters, true)?;
        let on = match self.operation.on {
            "process" => {
                let id = lookup::process(&context, &arguments.one::<String>("id", None)?)?;
                Handle::of(Arc::new(ProcessRef { context, id }))
            }
            "terminal" => {
                let name = arguments.one::<String>("terminal", None)?;
                Handle::of(Arc::new(find::terminal(&context, &name)?))
            }
            _ => Handle::of(context),
        };
        let name = self.operation.name;
        Ok((self.operation.run)(&on, arguments, &[])?.then(move |reply| as_object(name, reply)))
    }
}

impl FromStr for ToolFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<ToolFormat> {
        match text.trim().to_ascii_lowercase().replace('_', "-").as_str() {
            "mcp" => Ok(ToolFormat::Mcp),
            "openai" => Ok(ToolFormat::OpenAi),
            "openai-responses" => Ok(ToolFormat::OpenAiResponses),
            "anthropic" => Ok(ToolFormat::Anthropic),
            _ => Err(Error::invalid(format!(
                "there is no format {text:?}; use mcp, openai, openai-responses or anthropic"
            ))),
        }
    }
}

/// Begins a call of the tool `name`. Its result is the text of a JSON object.
pub(crate) fn begin(context: Arc<Context>, name: &str, arguments: Value) -> Pending<String> {
    let call = Pending::begin(|| match TOOLS.iter().find(|tool| tool.name == name) {
        Some(tool) => tool.begin(Arc::clone(&context), arguments),
        None => {
            let known = Vec::from_iter(TOOLS.iter().map(Tool::name)).join(", ");
            let message = format!("there is no tool {name:?}; the tools are {known}");
            Err(Error::new(ErrorCode::NotFound, message))
        }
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
        Reply::Bytes(_) | Reply::Cells(_) => return Err(no_object()),
    })
}

fn first_paragraph(description: &str) -> &str {
    description.lines().next().unwrap_or_default()
}

/// Each argument has one plain type, since not every model's API takes more.
fn schema(parameters: &[Parameter]) -> Value {
    let property = |one: &Parameter| {
        let (text, string) = (first_paragraph(&one.description), json!({"type": "string"}));
        let schema = match one.takes {
            Type::Text { .. } => json!({"type": "string", "description": text}),
            Type::Boolean => json!({"type": "boolean", "description": text}),
            Type::Integer { minimum: None, .. } => json!({"type": "integer", "description": text}),
            Type::Integer { minimum, .. } => {
                json!({"type": "integer", "description": text, "minimum": minimum})
            }
            Type::Seconds => json!({"type": "number", "description": text, "minimum": 0}),
            Type::List => json!({"type": "array", "items": string, "description": text}),
            Type::Map => {
                json!({"type": "object", "additionalProperties": string, "description": text})
            }
            Type::Any => json!({"type": "object", "description": text}),
        };
        (one.name.clone(), schema)
    };
    let mut schema =
        json!({"type": "object", "properties": Map::from_iter(parameters.iter().map(property))});
    let required =
        Vec::from_iter(parameters.iter().filter(|one| one.required).map(|one| &one.name));
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    schema["additionalProperties"] = false.into();
    schema
}
