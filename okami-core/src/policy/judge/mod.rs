//! The mode `normal`: walks a command as a shell would, without running it, and judges each path.
//!
//! Each step gives what it would print, where that is plain, so that names can be followed through
//! pipes and substitutions. From the top: `walk` takes statements, `expand` makes arguments of words,
//! `command` gives each argument a role, and `access` rules on an argument in its role.

mod access;
mod arg;
mod builtins;
mod code;
mod command;
mod creation;
mod damage;
mod expand;
mod files;
mod find;
mod git;
mod git_clean;
mod glob;
mod keys;
mod listed;
mod literals;
mod loading;
mod options;
mod own_files;
mod programs;
mod repository;
mod role;
mod runners;
mod state;
mod sweep;
mod variables;
mod walk;

pub(super) use damage::Damage;
use state::{Judge, Recursion};

use super::{CommandEnv, Protection, syntax};
use crate::Result;

/// The verdict of the mode `normal`: `Error::denied`, or whatever damage it saw.
pub(super) fn judge(
    cmd: &str,
    around: &CommandEnv,
    protection: &Protection,
) -> Result<Option<Damage>> {
    let tree = syntax::parse(cmd);
    let recurse = Recursion { statement: walk::statement, command: command::run };
    let mut judge = Judge::new(around, protection, recurse);
    walk::statement(&mut judge, &tree)?;
    judge.left_in_variable.map_or(Ok(()), Err)?;
    if judge.maybe_empty.is_none() {
        return Ok(judge.damage);
    }
    let damage = judge.damage;
    // What is not known to hold something may hold nothing, and `rm -rf ~/$X` is then `rm -rf ~/`.
    let mut judge = Judge::new(around, protection, recurse);
    judge.assumes_empty = true;
    walk::statement(&mut judge, &tree).map(|_| damage.or(judge.damage.take())).map_err(|error| match judge.maybe_empty.as_deref() {
        None | Some("") => error.about(
            "a substitution may print nothing, so put it in a variable and write that as ${NAME:?}; as it is",
        ),
        Some(name) => error.about(format_args!(
            "${name} may be empty, so write `${{{name}:?}}`, or in fish begin with `test -n \"${name}\" &&`; as it is"
        )),
    })
}
