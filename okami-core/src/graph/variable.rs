//! The names that a path variable may have.

use crate::{Error, Result, limits};

/// Okami sets the first two. A shell sets the rest itself, or would not work with a path in them.
const RESERVED: &str = "TERM COLORTERM PATH HOME SHELL USER PWD OLDPWD IFS ENV ZDOTDIR PS0 PS1 PS2 \
    PROMPT PROMPT_COMMAND HISTFILE RANDOM SECONDS LINENO LINES COLUMNS SHLVL SHELLOPTS PPID UID EUID \
    OPTIND _ argv path status";
const RESERVED_STARTS: [&str; 4] = ["BASH", "OKAMI_", "__okami", "LD_"];

/// Refuses what cannot be the name of a path variable.
pub(crate) fn check_variable(name: &str) -> Result<()> {
    limits::check("a variable's name", name.len(), limits::NAME_CHARS, "characters")?;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let cause = if !is_plain || !name.starts_with(|c: char| !c.is_ascii_digit()) {
        "is no variable's name: one has only letters, digits and _, and no digit first"
    } else if RESERVED.split(' ').any(|one| one == name)
        || RESERVED_STARTS.iter().any(|start| name.starts_with(start))
    {
        "is reserved"
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("{name:?} {cause}; give the connection another variable")))
}
