//! The JSON tools.

use okami_core::{Tool, ToolFormat};

use crate::args::Text;
use crate::boundary::answer;
use crate::cancel::{self, Cancel};
use crate::error::Error;
use crate::result::Json;
use crate::workspace::{Workspace, opened};

/// Runs any tool as this handle's actor. `arguments` is the text of a JSON object, and is optional.
#[unsafe(no_mangle)]
pub extern "C" fn okami_call(
    workspace: Option<&Workspace>,
    tool: Text,
    arguments: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let (workspace, tool) = (opened(workspace)?, tool.required("tool")?);
        // Nulls stay, for the tool to judge as it does in every other binding.
        let arguments = serde_json::from_str(arguments.optional("arguments")?.unwrap_or("{}"))
            .map_err(|error| Error::invalid(format!("arguments is not JSON: {error}")))?;
        cancel::under(cancel, || workspace.call(tool, arguments))
    })
}

/// An array of every tool's definition, for a model. `format` is "mcp", "openai",
/// "openai-responses" or "anthropic".
#[unsafe(no_mangle)]
pub extern "C" fn okami_tools(format: Text, out: Option<&mut *mut Json>) -> Option<Box<Error>> {
    answer(out, || {
        let format: ToolFormat = format.required("format")?.parse()?;
        Ok(Tool::all().iter().map(|tool| tool.definition(format)).collect::<Vec<_>>())
    })
}
