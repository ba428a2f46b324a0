//! What to run: a line for a shell, or a list of arguments.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, limits};

#[derive(Debug, Clone, Deserialize, JsonSchema, Serialize)]
#[serde(untagged, expecting = "a command is a string or a list of strings")]
pub(crate) enum Program {
    Line(String),
    Words(Vec<String>),
}

impl Default for Program {
    fn default() -> Program {
        Program::Line(String::new())
    }
}

impl Program {
    pub(crate) fn of_words(words: impl IntoIterator<Item = impl Into<String>>) -> Program {
        Program::Words(words.into_iter().map(Into::into).collect())
    }

    /// As a shell line, which is what is judged and recorded. Refuses what could never run.
    pub(crate) fn line(&self) -> Result<String> {
        match self {
            Program::Line(line) => check_command(line).map(|()| line.clone()),
            Program::Words(words) if words.is_empty() => {
                Err(Error::invalid("the list of arguments is empty; give a program to run"))
            }
            Program::Words(words) => {
                let size = words.iter().map(|word| word.len() + 1).sum();
                limits::check("the list of arguments", size, limits::ARGUMENT_BYTES, "bytes")?;
                shell_line(words.iter().map(String::as_str))
            }
        }
    }

    pub(crate) fn is_blank(&self) -> bool {
        matches!(self, Program::Line(line) if line.is_empty())
    }

    pub(super) fn into_words(self) -> Option<Vec<String>> {
        if let Program::Words(words) = self { Some(words) } else { None }
    }
}

/// Refuses what no shell could run.
pub(crate) fn check_command(cmd: &str) -> Result<()> {
    limits::check("the command", cmd.len(), limits::INPUT_BYTES, "bytes")?;
    if cmd.trim().is_empty() {
        return Err(Error::invalid("the command is empty; give a command line to run"));
    }
    if cmd.contains('\0') {
        return Err(Error::invalid("the command holds a NUL byte, which no shell can take"));
    }
    Ok(())
}

/// Joins an argument list into a command line that the shell splits into the same words.
///
/// ```
/// assert_eq!(okami_core::shell_line(["echo", "$HOME is mine"])?, "echo '$HOME is mine'");
/// # Ok::<(), okami_core::Error>(())
/// ```
///
/// # Errors
///
/// `invalid_argument` if a word holds a NUL byte.
pub fn shell_line<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    shlex::try_join(words).map_err(|error| Error::invalid(error.to_string()))
}
