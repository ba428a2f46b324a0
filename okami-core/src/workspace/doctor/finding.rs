//! What a check has found.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One result of [`Workspace::diagnose`](crate::Workspace::diagnose).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// What it is about: `kernel`, `keeper`, `settings`, `store`, `records`, `shell`, or the name
    /// of a shell or a backend. A subject can have several findings.
    pub subject: String,
    /// How it stands.
    pub health: Health,
    /// What was found.
    pub detail: String,
    /// How to fix it, or how to get what is missing.
    pub remedy: Option<String>,
}

/// How the subject of a [`Finding`] stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Health {
    /// It works.
    Ok,
    /// It is missing and nothing asks for it, or it could not be tried.
    Skipped,
    /// Okami works, but the person should know.
    Warning,
    /// Something that the workspace needs does not work.
    Broken,
}

impl Health {
    pub(crate) fn of(self, subject: impl Display, detail: impl Display) -> Finding {
        let (subject, detail) = (subject.to_string(), detail.to_string());
        Finding { subject, health: self, detail, remedy: None }
    }
}

impl Finding {
    pub(super) fn with_remedy(self, remedy: impl Display) -> Finding {
        Finding { remedy: Some(remedy.to_string()), ..self }
    }
}
