//! The tools' definitions, as each kind of client wants them.

use std::str::FromStr;

use serde_json::{Value, json};

use super::Tool;
use crate::{Error, Result};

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
                    "openWorldHint": self.effect == super::Effect::Runs,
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
