//! The JSON tools.

use okami_core::operations::Handle;
use serde_json::Value;

use crate::args::Text;
use crate::boundary::free;
use crate::bytes::Bytes;
use crate::call::{call, library, object};
use crate::cancel::Cancel;
use crate::error::{Error, Fallible};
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
    let tool = call(workspace, "call").text("tool", &tool);
    tool.checked("arguments", parse(&arguments)).under(cancel).answer(out)
}

/// An array of every tool's definition, for a model. `format` is "mcp", "openai",
/// "openai-strict", "openai-responses", "anthropic" or "gemini".
#[unsafe(no_mangle)]
pub extern "C" fn okami_tools(format: Text, out: Option<&mut *mut Json>) -> Option<Box<Error>> {
    library("tools").text("format", &format).answer(out)
}

/// One model's conversation with the tools. It remembers what that model has been shown.
pub struct Toolbox(Handle);

object!(Toolbox, "toolbox");

/// Begins one, as this handle's actor. `tools` is optional: "shell", "processes", "terminals" or
/// "all".
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_toolbox(
    workspace: Option<&Workspace>,
    tools: Text,
    out: Option<&mut *mut Toolbox>,
) -> Option<Box<Error>> {
    call(workspace, "toolbox").optional("tools", &tools).give(out)
}

/// As `okami_call`, but it gives the short text for the model. `call_id` is optional; no other call
/// of this toolbox may have it.
#[unsafe(no_mangle)]
pub extern "C" fn okami_toolbox_call(
    toolbox: Option<&Toolbox>,
    name: Text,
    arguments: Text,
    call_id: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    let tool = call(toolbox, "call").text("name", &name).optional("call_id", &call_id);
    tool.checked("arguments", parse(&arguments)).under(cancel).give(out)
}

/// Says that the model did not get that call's text, so that later results show it again.
#[unsafe(no_mangle)]
pub extern "C" fn okami_toolbox_retract(
    toolbox: Option<&Toolbox>,
    call_id: Text,
) -> Option<Box<Error>> {
    call(toolbox, "retract").text("call_id", &call_id).run()
}

/// As `okami_tools`, for its own tools.
#[unsafe(no_mangle)]
pub extern "C" fn okami_toolbox_definitions(
    toolbox: Option<&Toolbox>,
    format: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(toolbox, "definitions").text("format", &format).answer(out)
}

/// A few sentences for the model's instructions, on its tools and their results.
#[unsafe(no_mangle)]
pub extern "C" fn okami_toolbox_guide(
    toolbox: Option<&Toolbox>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    call(toolbox, "guide").give(out)
}

/// Frees it. What the model has started goes on.
#[unsafe(no_mangle)]
pub extern "C" fn okami_toolbox_free(toolbox: Option<Box<Toolbox>>) {
    free(toolbox);
}

fn parse(arguments: &Text) -> Fallible<Value> {
    serde_json::from_str(arguments.optional("arguments")?.unwrap_or("{}"))
        .map_err(|error| Error::invalid(format!("arguments is not JSON: {error}")))
}
