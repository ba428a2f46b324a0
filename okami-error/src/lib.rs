//! The one error type of `okami-screen` and `okami-core`, which both re-export it.

use std::fmt::{self, Display};
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The result of any Okami operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was refused or failed: a code for programs and a message for people.
///
/// It serializes as the `error` object of the JSON tools.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    code: ErrorCode,
    message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    written: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule: Option<Box<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    path: Option<Box<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    approval: Option<Box<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    errno: Option<i32>,
}

/// The kind of an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// An argument is missing, unknown or has a bad value.
    InvalidArgument,
    /// A settings file cannot be read or holds a bad value.
    InvalidConfig,
    /// There is no such process, workspace, tool or file.
    NotFound,
    /// The request is past a stated limit.
    LimitExceeded,
    /// The process has ended.
    NotRunning,
    /// The process has no terminal to write to.
    NotInteractive,
    /// An agent tried to change something that it did not start.
    NotOwner,
    /// The person has, or may have, unfinished input in the terminal.
    HumanTyping,
    /// Something else is using the terminal.
    Busy,
    /// The terminal is asking for a password.
    SecretInput,
    /// The `SandboxPolicy` refuses. See [`Error::rule`].
    PolicyDenied,
    /// The call waits for the person to approve it. See [`Error::approval`].
    ApprovalRequired,
    /// The policy's backend cannot start. Nothing has run.
    IsolationUnavailable,
    /// The workspace's graph has no path from this agent to the terminal.
    Unreachable,
    /// The agent has `Guardrail::TerminalReadOnly` on the terminal.
    ReadOnly,
    /// A remote workspace cannot be reached. The message says whether the call may have been done.
    Disconnected,
    /// The host ended the wait; see `interruptible`.
    Interrupted,
    /// Okami has a bug, such as a panic.
    Internal,
    /// The operating system refused, or a record is damaged.
    #[serde(other)]
    Io,
}

impl ErrorCode {
    /// Its name in JSON, such as `not_found`.
    pub fn as_str(self) -> &'static str {
        match self {
            ErrorCode::InvalidArgument => "invalid_argument",
            ErrorCode::InvalidConfig => "invalid_config",
            ErrorCode::NotFound => "not_found",
            ErrorCode::LimitExceeded => "limit_exceeded",
            ErrorCode::NotRunning => "not_running",
            ErrorCode::NotInteractive => "not_interactive",
            ErrorCode::NotOwner => "not_owner",
            ErrorCode::HumanTyping => "human_typing",
            ErrorCode::Busy => "busy",
            ErrorCode::SecretInput => "secret_input",
            ErrorCode::PolicyDenied => "policy_denied",
            ErrorCode::ApprovalRequired => "approval_required",
            ErrorCode::IsolationUnavailable => "isolation_unavailable",
            ErrorCode::Unreachable => "unreachable",
            ErrorCode::ReadOnly => "read_only",
            ErrorCode::Disconnected => "disconnected",
            ErrorCode::Interrupted => "interrupted",
            ErrorCode::Internal => "internal",
            ErrorCode::Io => "io",
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// For Okami's own crates. These are no part of the stable API.
#[doc(hidden)]
impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Error {
        Error {
            code,
            message: message.into(),
            written: None,
            rule: None,
            path: None,
            approval: None,
            errno: None,
        }
    }

    pub fn denied(rule: &str, path: Option<&Path>, message: impl Into<String>) -> Error {
        let path = path.map(|path| path.to_string_lossy().into());
        Error { rule: Some(rule.into()), path, ..Error::new(ErrorCode::PolicyDenied, message) }
    }

    pub fn approval_required(id: &str, message: impl Into<String>) -> Error {
        Error { approval: Some(id.into()), ..Error::new(ErrorCode::ApprovalRequired, message) }
    }

    pub fn invalid(message: impl Into<String>) -> Error {
        Error::new(ErrorCode::InvalidArgument, message)
    }

    pub fn limit(message: impl Into<String>) -> Error {
        Error::new(ErrorCode::LimitExceeded, message)
    }

    pub fn interrupted() -> Error {
        Error::new(ErrorCode::Interrupted, "the wait was interrupted; what has started goes on")
    }

    /// An `io` error that reads "cannot `action`: `cause`".
    pub fn io(action: impl Display, cause: impl Display) -> Error {
        Error::new(ErrorCode::Io, format!("cannot {action}: {cause}"))
    }

    /// Says what the message is about, before it.
    pub fn about(self, subject: impl Display) -> Error {
        Error { message: format!("{subject}: {}", self.message), ..self }
    }

    /// Adds a sentence to the message, unless it has that already.
    pub fn with_note(self, note: &str) -> Error {
        if self.message.contains(note) {
            return self;
        }
        Error { message: format!("{}. {note}", self.message), ..self }
    }

    /// The same error, with `change` made to all its free text.
    pub fn with_text(self, change: impl Fn(&str) -> String) -> Error {
        let path = self.path.as_deref().map(|path| change(path).into());
        Error { message: change(&self.message), path, ..self }
    }

    pub fn caused_by(self, cause: &std::io::Error) -> Error {
        Error { errno: cause.raw_os_error(), ..self }
    }

    pub fn after_writing(self, written: usize) -> Error {
        Error { written: Some(written), ..self }
    }
}

impl Error {
    /// The kind of error.
    pub fn code(&self) -> ErrorCode {
        self.code
    }

    /// The cause and the way out.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// For a write that failed part of the way, the bytes that were delivered.
    pub fn written(&self) -> Option<usize> {
        self.written
    }

    /// For a file or a `cwd` that the system has refused, its number for the cause, such as `EISDIR`.
    pub fn errno(&self) -> Option<i32> {
        self.errno
    }

    /// For `policy_denied`, the rule that refused, such as `env_file`.
    pub fn rule(&self) -> Option<&str> {
        self.rule.as_deref()
    }

    /// For `policy_denied`, the path that the rule is about, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref().map(Path::new)
    }

    /// For `approval_required`, the id by which the person approves or denies the call.
    pub fn approval(&self) -> Option<&str> {
        self.approval.as_deref()
    }
}
