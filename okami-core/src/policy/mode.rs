//! How much a policy lets through.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Which commands a [`SandboxPolicy`](crate::SandboxPolicy) lets through. It parses from its name
/// in any letter case.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SandboxMode {
    /// None. Listing, reading, waiting and ending still work.
    ReadOnly,
    /// All but those that show, copy out or overwrite a secret's file, or change Okami's own files.
    #[default]
    Normal,
    /// All.
    Yolo,
}

impl SandboxMode {
    /// Whether it refuses all that `other` refuses.
    pub(crate) fn is_at_least(self, other: SandboxMode) -> bool {
        self as u8 <= other as u8
    }
}

impl FromStr for SandboxMode {
    type Err = Error;

    fn from_str(text: &str) -> Result<SandboxMode> {
        match text.trim().to_ascii_lowercase().replace(['_', '-', ' '], "").as_str() {
            "readonly" => Ok(SandboxMode::ReadOnly),
            "normal" | "workspacewrite" => Ok(SandboxMode::Normal),
            "yolo" => Ok(SandboxMode::Yolo),
            _ => Err(Error::invalid(format!(
                "there is no mode {text:?}; use read-only, normal or yolo"
            ))),
        }
    }
}

impl fmt::Display for SandboxMode {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            SandboxMode::ReadOnly => "read-only",
            SandboxMode::Normal => "normal",
            SandboxMode::Yolo => "yolo",
        })
    }
}
