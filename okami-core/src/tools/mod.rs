//! The table of JSON tools, which every binding serves.

mod arguments;
mod formats;
mod processes;
mod terminals;

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use formats::ToolFormat;

use crate::{Error, ErrorCode, Result, Workspace};

static TOOLS: LazyLock<Vec<Tool>> =
    LazyLock::new(|| [processes::tools(), terminals::tools()].concat());

/// What a tool can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Effect {
    Reads,
    Ends,
    /// Whatever a command can.
    Runs,
}

/// A tool's arguments. The type's doc comment is the tool's description, and its fields the schema.
trait Call: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const EFFECT: Effect;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize>;
}

/// One of the tools that [`Workspace::call`] runs, described for a model.
#[derive(Debug, Clone)]
pub struct Tool {
    name: &'static str,
    description: String,
    schema: Value,
    effect: Effect,
    run: fn(&Workspace, Value) -> Result<Value>,
}

impl Tool {
    /// How the tools go together, for a model's instructions.
    pub const GUIDE: &str = "Use run_shell for a command that ends soon, process_start for a server, \
        a long build or a REPL, and a terminal for a shell whose state lasts or that the person \
        should see. All of them go on after you do. Only exit_code tells of success: silence, a \
        timeout and cheerful output do not. Wait with process_wait or terminal_wait instead of \
        polling. The person comes first: on human_typing or busy nothing ran, so retry with \
        wait_for_prompt or open another terminal. On policy_denied, unreachable or read_only, take \
        the way out that the message gives or ask the person. [redacted] stands for a secret: never \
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
        self.effect == Effect::Reads
    }

    /// Whether it can destroy something: it runs a command, types, or ends what runs.
    pub fn is_destructive(&self) -> bool {
        matches!(self.effect, Effect::Ends | Effect::Runs)
    }

    fn of<C: Call>() -> Tool {
        let (description, mut schema) = arguments::describe::<C>();
        if schema.get("properties").is_none() {
            schema["properties"] = Value::Object(Default::default());
        }
        let run = |workspace: &Workspace, arguments| {
            let call: C = serde_json::from_value(arguments)
                .map_err(|error| Error::invalid(format!("{}: {error}", C::NAME)))?;
            serde_json::to_value(call.run(workspace)?)
                .map_err(|error| Error::io("write the result", error))
        };
        Tool { name: C::NAME, description, schema, effect: C::EFFECT, run }
    }
}

pub(crate) fn call(context: &Workspace, tool: &str, arguments: Value) -> Result<Value> {
    let Some(tool) = TOOLS.iter().find(|known| known.name == tool) else {
        let known: Vec<&str> = TOOLS.iter().map(Tool::name).collect();
        let message = format!("there is no tool {tool:?}; the tools are {}", known.join(", "));
        return Err(Error::new(ErrorCode::NotFound, message));
    };
    (tool.run)(context, arguments::conform(tool.name, &tool.schema, arguments)?)
}
