//! The mode `normal`: walks a command as a shell would, without running it, and judges each path.
//!
//! Each step gives what it would print, where that is plain, so that names can be followed through
//! pipes and substitutions.

mod access;
mod builtins;
mod code;
mod command;
mod conditions;
mod creation;
mod expand;
mod files;
mod find;
mod git;
mod git_clean;
mod glob;
mod keys;
mod literals;
mod loading;
mod options;
mod own_files;
mod programs;
mod runners;
mod sweep;
mod variables;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use access::Role;
use conditions::Absent;
use expand::Arg;
use variables::ShellVariables;

use super::budget::Budget;
use super::git_index::Index;
use super::names::Claim;
use super::paths::{ResolvedPath, UNKNOWN};
use super::syntax::{self, Redirect, Statement, Word};
use super::{Protection, Surroundings};
use crate::{Error, Result};

/// In bytes of text that are expanded or read again.
const WORK: usize = 8 << 20;
/// In calls to the file system.
const DISK: usize = 100_000;
/// A tree's own depth is bounded. This stops functions, `eval` and wrappers from adding to it.
const DEEPEST: usize = 64;
const MOST_TURNS: usize = 64;

/// The verdict of the mode `normal`: `Error::denied` or `Ok`.
pub(super) fn judge(cmd: &str, around: &Surroundings, protection: &Protection) -> Result<()> {
    let tree = syntax::parse(cmd);
    let mut judge = Judge::new(around, protection);
    judge.node(&tree)?;
    judge.left_in_variable.map_or(Ok(()), Err)?;
    if judge.doubted.is_none() {
        return Ok(());
    }
    // What is not known to hold something may hold nothing, and `rm -rf ~/$X` is then `rm -rf ~/`.
    let mut judge = Judge { assumes_empty: true, ..Judge::new(around, protection) };
    judge.node(&tree).map(drop).map_err(|error| match judge.doubted.as_deref() {
        None | Some("") => error.about(
            "a substitution may print nothing, so put it in a variable and write that as ${NAME:?}; as it is",
        ),
        Some(name) => error.about(format_args!(
            "${name} may be empty, so write `${{{name}:?}}`, or in fish begin with `test -n \"${name}\" &&`; as it is"
        )),
    })
}

/// What a command would print, with [`UNKNOWN`] for what cannot be told.
type Printed = Result<String>;

struct Judge<'a> {
    around: &'a Surroundings<'a>,
    protection: &'a Protection,
    cwd: Rc<ResolvedPath>,
    /// The last folder in which a program was allowed to run.
    cleared_cwd: Option<Rc<ResolvedPath>>,
    /// Where `cd -` and `popd` go.
    previous: Option<Rc<ResolvedPath>>,
    pushed: Vec<Rc<ResolvedPath>>,
    workspace: OnceCell<ResolvedPath>,
    variables: ShellVariables,
    functions: HashMap<String, Rc<Statement>>,
    is_in_branch: bool,
    /// The first command that reads it takes it.
    stdin: Option<String>,
    /// The refusal of a path that was put in a variable, while no program has run since.
    left_in_variable: Option<Error>,
    /// The `.pem` files that need not be read again.
    cleared: HashSet<(PathBuf, Claim)>,
    /// In this reading of the command, a value that may be empty is.
    assumes_empty: bool,
    /// The last variable whose value may be empty, or `""` for a substitution.
    doubted: Option<String>,
    /// What the last command's status tells.
    tested: Absent,
    /// The files that a condition has shown not to be there, wherever this part runs.
    absent: Vec<PathBuf>,
    /// The files and folders that the command itself makes.
    made: HashSet<PathBuf>,
    /// Where the shell still is if a `cd` to a missing folder has failed.
    stayed: Option<Rc<ResolvedPath>>,
    /// The files are another machine's, so nothing is known of which are there.
    is_remote: bool,
    /// The role of what is read here, in a substitution whose output only sets variables.
    loading: Option<Role>,
    /// By repository.
    indexes: HashMap<PathBuf, Rc<Index>>,
    work: Budget,
    disk: Budget,
    depth: usize,
}

fn unknown() -> Printed {
    Ok(format!("{UNKNOWN}\n"))
}

impl<'a> Judge<'a> {
    fn new(around: &'a Surroundings<'a>, protection: &'a Protection) -> Judge<'a> {
        let disk = Budget::new(DISK);
        Judge {
            around,
            protection,
            cwd: Rc::new(ResolvedPath::at(around.cwd, &disk)),
            cleared_cwd: None,
            previous: None,
            pushed: Vec::new(),
            workspace: OnceCell::new(),
            variables: ShellVariables::default(),
            functions: HashMap::new(),
            is_in_branch: false,
            stdin: None,
            left_in_variable: None,
            cleared: HashSet::new(),
            assumes_empty: false,
            doubted: None,
            tested: Absent::default(),
            absent: Vec::new(),
            made: HashSet::new(),
            stayed: None,
            is_remote: around.is_remote,
            loading: None,
            indexes: HashMap::new(),
            work: Budget::new(WORK),
            disk,
            depth: 0,
        }
    }

    fn node(&mut self, node: &Statement) -> Printed {
        self.work.spend(16);
        self.deeper(|judge| match node {
            Statement::Simple(words) => judge.simple(words),
            Statement::Text(words) => judge.expand_all(words).map(|_| String::new()),
            Statement::Redirected(node, redirects) => judge.redirected(node, redirects),
            Statement::Sequence(nodes) => nodes.iter().map(|node| judge.node(node)).collect(),
            Statement::AndOr(first, rest) => judge.and_or(first, rest),
            Statement::If(parts) => judge.if_else(parts),
            Statement::Branches(node) => {
                let outer = std::mem::replace(&mut judge.is_in_branch, true);
                let printed = judge.node(node);
                judge.is_in_branch = outer;
                printed
            }
            Statement::Pipeline(nodes) => judge.pipeline(nodes),
            Statement::Subshell(node) => judge.subshell(|judge| judge.node(node)),
            Statement::For { name, values, body } => judge.repeat(name, values, body),
            Statement::Function(name, body) => {
                judge.functions.insert(name.clone(), body.clone());
                if judge.assumes_empty {
                    return Ok(String::new());
                }
                // A long-lived shell can call it from a later command, which would not show this.
                judge.subshell(|judge| judge.node(body)).map(|_| String::new())
            }
        })
    }

    fn redirected(&mut self, node: &Statement, redirects: &[Redirect]) -> Printed {
        let mut fed = None;
        for redirect in redirects {
            match redirect {
                Redirect::Feed(word) => fed = Some(self.text(&word.pieces)?),
                Redirect::Read(word) => {
                    let args = self.expand(word)?;
                    self.touch_all(&args, loading::role_of_input(node))?;
                    fed = args.first().and_then(|arg| arg.content.as_deref()).map(String::from);
                }
                Redirect::Write(word) => {
                    let args = self.expand(word)?;
                    self.touch_all(&args, Role::Write)?;
                }
                Redirect::Append(word) => {
                    let args = self.expand(word)?;
                    // A later line overrides an earlier one, but not in a list of hosts.
                    let is_hosts = args.iter().all(|arg| arg.text.ends_with("/known_hosts"));
                    self.touch_all(&args, if is_hosts { Role::Adjust } else { Role::Write })?;
                }
            }
        }
        let Some(fed) = fed else { return self.node(node) };
        let outer = self.stdin.replace(fed);
        let printed = self.node(node);
        self.stdin = outer;
        printed
    }

    fn pipeline(&mut self, nodes: &[Statement]) -> Printed {
        let (outer, is_discreet) = (self.loading, loading::ends_discreetly(nodes));
        for (at, node) in nodes.iter().enumerate() {
            let is_used = is_discreet && at + 1 < nodes.len();
            self.loading = if is_used { Some(Role::Use) } else { outer };
            self.stdin = Some(self.subshell(|judge| judge.node(node))?);
        }
        Ok(self.stdin.take().unwrap_or_default())
    }

    fn repeat(&mut self, name: &str, values: &[Word], body: &Statement) -> Printed {
        let values = self.expand_all(values)?;
        let (mut rest, mut printed) = (&values[..], String::new());
        for turn in 1.. {
            // The last turn takes all the values that are left.
            let is_last = rest.len() <= 1 || turn == MOST_TURNS;
            let now;
            (now, rest) = rest.split_at(if is_last { rest.len() } else { 1 });
            self.variables
                .set(name, if now.is_empty() { vec![Arg::unknown()] } else { now.into() });
            printed += &self.node(body)?;
            // Past the budget no variable is known, so a further turn would show nothing new.
            if is_last || !self.work.spend(1) {
                break;
            }
        }
        Ok(printed)
    }

    /// Judges text that a shell is given to run, in the present shell.
    fn script(&mut self, text: &str) -> Printed {
        if self.can_recurse(text.len()) {
            return self.node(&syntax::parse(text));
        }
        let words = text.split(|one: char| one.is_whitespace() || "\"'`;&|<>()\\".contains(one));
        for word in words.filter(|word| !word.is_empty()) {
            self.touch(&Arg::plain(word), Role::Mention)?;
        }
        unknown()
    }

    fn take_stdin(&mut self) -> Option<String> {
        self.stdin.take().filter(|text| self.work.spend(text.len() * 2))
    }

    fn can_recurse(&self, cost: usize) -> bool {
        self.depth < DEEPEST && self.work.spend(cost)
    }

    fn deeper<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }

    /// Undoes whatever `inside` does to the folder and the variables.
    fn subshell<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (cwd, previous) = (self.cwd.clone(), self.previous.clone());
        let (pushed, mark) = (std::mem::take(&mut self.pushed), self.variables.mark());
        let (stayed, is_remote) = (self.stayed.clone(), self.is_remote);
        let result = inside(self);
        (self.cwd, self.previous, self.pushed) = (cwd, previous, pushed);
        (self.stayed, self.is_remote) = (stayed, is_remote);
        self.variables.undo(mark);
        result
    }
}
