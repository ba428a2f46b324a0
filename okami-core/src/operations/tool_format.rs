//! The forms of tool definition that models' APIs take.

use std::str::FromStr;

use serde_json::{Map, Value, json};

use super::parameter::{Parameter, Type};
use crate::{Error, Result};

/// A form of tool definition. It parses from its name in any letter case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToolFormat {
    /// An entry of `tools/list` in the Model Context Protocol.
    Mcp,
    /// An entry of `tools` in OpenAI's Chat Completions API.
    OpenAi,
    /// The same in strict mode. Every argument is required, and `null` leaves one out.
    OpenAiStrict,
    /// An entry of `tools` in OpenAI's Responses API.
    OpenAiResponses,
    /// An entry of `tools` in Anthropic's Messages API.
    Anthropic,
    /// An entry of `functionDeclarations` in Google's Gemini API.
    Gemini,
}

const NAMES: [(&str, ToolFormat); 6] = [
    ("mcp", ToolFormat::Mcp),
    ("openai", ToolFormat::OpenAi),
    ("openai-strict", ToolFormat::OpenAiStrict),
    ("openai-responses", ToolFormat::OpenAiResponses),
    ("anthropic", ToolFormat::Anthropic),
    ("gemini", ToolFormat::Gemini),
];

impl ToolFormat {
    /// The name of each.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().map(|(name, _)| name)
    }

    /// The schema of a tool's arguments. Each has one plain type, since not every API takes more.
    pub(super) fn schema(self, parameters: &[Parameter]) -> Value {
        let is_strict = self == ToolFormat::OpenAiStrict;
        let properties = parameters.iter().map(|one| (one.name.clone(), self.property(one)));
        let mut schema = json!({"type": "object", "properties": Map::from_iter(properties)});
        let required = parameters.iter().filter(|one| one.required || is_strict);
        let required = Vec::from_iter(required.map(|one| &one.name));
        if is_strict || !required.is_empty() {
            schema["required"] = json!(required);
        }
        if is_strict {
            schema["additionalProperties"] = false.into();
        }
        schema
    }

    fn property(self, parameter: &Parameter) -> Value {
        let (mut text, string) = (parameter.description.clone(), json!({"type": "string"}));
        let mut schema = match parameter.takes {
            Type::Text { .. } => string,
            Type::Boolean => json!({"type": "boolean"}),
            Type::Integer { .. } => json!({"type": "integer"}),
            Type::Seconds => json!({"type": "number"}),
            Type::List => json!({"type": "array", "items": string}),
            // Neither takes an object whose keys are not listed.
            Type::Map if matches!(self, ToolFormat::OpenAiStrict | ToolFormat::Gemini) => {
                text.push_str(", as NAME=value");
                json!({"type": "array", "items": string})
            }
            Type::Map => json!({"type": "object", "additionalProperties": string}),
            Type::Position => {
                let integer = json!({"type": "integer"});
                let mut cell =
                    json!({"type": "object", "properties": {"row": integer, "col": integer}});
                if self == ToolFormat::OpenAiStrict {
                    (cell["required"], cell["additionalProperties"]) =
                        (json!(["row", "col"]), false.into());
                }
                cell
            }
            Type::Any => json!({"type": "object"}),
        };
        if self == ToolFormat::OpenAiStrict && !parameter.required {
            schema["type"] = json!([schema["type"], "null"]);
        }
        schema["description"] = text.into();
        schema
    }
}

impl FromStr for ToolFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<ToolFormat> {
        let name = text.trim().to_ascii_lowercase().replace('_', "-");
        let found = NAMES.into_iter().find(|&(known, _)| known == name);
        found.map(|(_, format)| format).ok_or_else(|| {
            let known = Vec::from_iter(ToolFormat::names()).join(", ");
            Error::invalid(format!("there is no format {text:?}; use one of {known}"))
        })
    }
}
