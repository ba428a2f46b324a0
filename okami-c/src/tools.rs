//! The JSON tools.

use serde_json::Value;

use crate::args::Text;
use crate::call::{call, library};
use crate::cancel::Cancel;
use crate::error::Error;
use crate::result::Json;
use crate::workspace::Workspace;

/// Runs any tool as this handle's actor. `arguments` is the text of a JSON object, and is optional.
#[unsafe(no_mangle)]
pub extern "C" fn okami_call(
    workspace: Option<&Workspace>,
    tool: Text,
    arguments: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    let arguments = arguments.optional("arguments").and_then(|text| {
        serde_json::from_str::<Value>(text.unwrap_or("{}"))
            .map_err(|error| Error::invalid(format!("arguments is not JSON: {error}")))
    });
    let tool = call(workspace, "call").text("tool", &tool);
    tool.checked("arguments", arguments).under(cancel).answer(out)
}

/// An array of every tool's definition, for a model. `format` is "mcp", "openai",
/// "openai-responses" or "anthropic".
#[unsafe(no_mangle)]
pub extern "C" fn okami_tools(format: Text, out: Option<&mut *mut Json>) -> Option<Box<Error>> {
    library("tools").text("format", &format).answer(out)
}
