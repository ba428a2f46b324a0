//! The mode `normal`: walks a command as a shell would, without running it, and judges each path.
//!
//! Each step gives what it would print, where that is plain, so that names can be followed through
//! pipes and substitutions.

mod access;
mod builtins;
mod code;
mod command;
mod expand;
mod files;
mod find;
mod git;
mod glob;
mod literals;
mod options;
mod own_files;
mod programs;
mod runners;
mod variables;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use access::Role;
use expand::Arg;
use variables::Variables;

use super::budget::Budget;
use super::names::Claim;
use super::paths::{Place, UNKNOWN};
use super::syntax::{self, Node, Redirect, Word};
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
    let disk = Budget::new(DISK);
    let mut judge = Judge {
        around,
        protection,
        cwd: Rc::new(Place::at(around.cwd, &disk)),
        cleared_cwd: None,
        previous: None,
        pushed: Vec::new(),
        workspace: OnceCell::new(),
        variables: Variables::default(),
        functions: HashMap::new(),
        is_in_branch: false,
        stdin: None,
        left_in_variable: None,
        cleared: HashSet::new(),
        work: Budget::new(WORK),
        disk,
        depth: 0,
    };
    judge.node(&syntax::parse(cmd))?;
    judge.left_in_variable.map_or(Ok(()), Err)
}

/// What a command would print, with [`UNKNOWN`] for what cannot be told.
type Printed = Result<String>;

struct Judge<'a> {
    around: &'a Surroundings<'a>,
    protection: &'a Protection,
    cwd: Rc<Place>,
    /// The last folder in which a program was allowed to run.
    cleared_cwd: Option<Rc<Place>>,
    /// Where `cd -` and `popd` go.
    previous: Option<Rc<Place>>,
    pushed: Vec<Rc<Place>>,
    workspace: OnceCell<Place>,
    variables: Variables,
    functions: HashMap<String, Rc<Node>>,
    is_in_branch: bool,
    /// The first command that reads it takes it.
    stdin: Option<String>,
    /// The refusal of a path that was put in a variable, while no program has run since.
    left_in_variable: Option<Error>,
    /// The `.pem` files that need not be read again.
    cleared: HashSet<(PathBuf, Claim)>,
    work: Budget,
    disk: Budget,
    depth: usize,
}

fn unknown() -> Printed {
    Ok(format!("{UNKNOWN}\n"))
}

impl Judge<'_> {
    fn node(&mut self, node: &Node) -> Printed {
        self.work.spend(16);
        self.deeper(|judge| match node {
            Node::Simple(words) => judge.simple(words),
            Node::Text(words) => judge.expand_all(words).map(|_| String::new()),
            Node::Redirected(node, redirects) => judge.redirected(node, redirects),
            Node::Sequence(nodes) => nodes.iter().map(|node| judge.node(node)).collect(),
            Node::Branches(node) => {
                let outer = std::mem::replace(&mut judge.is_in_branch, true);
                let printed = judge.node(node);
                judge.is_in_branch = outer;
                printed
            }
            Node::Pipeline(nodes) => judge.pipeline(nodes),
            Node::Subshell(node) => judge.subshell(|judge| judge.node(node)),
            Node::For { name, values, body } => judge.repeat(name, values, body),
            Node::Function(name, body) => {
                judge.functions.insert(name.clone(), body.clone());
                // A long-lived shell can call it from a later command, which would not show this.
                judge.subshell(|judge| judge.node(body)).map(|_| String::new())
            }
        })
    }

    fn redirected(&mut self, node: &Node, redirects: &[Redirect]) -> Printed {
        let mut fed = None;
        for redirect in redirects {
            match redirect {
                Redirect::Feed(word) => fed = Some(self.text(&word.pieces)?),
                Redirect::Read(word) => {
                    let args = self.expand(word)?;
                    self.touch_all(&args, Role::Show)?;
                    fed = args.first().and_then(|arg| arg.content.as_deref()).map(String::from);
                }
                Redirect::Write(word) => {
                    let args = self.expand(word)?;
                    self.touch_all(&args, Role::Change)?;
                }
            }
        }
        let Some(fed) = fed else { return self.node(node) };
        let outer = self.stdin.replace(fed);
        let printed = self.node(node);
        self.stdin = outer;
        printed
    }

    fn pipeline(&mut self, nodes: &[Node]) -> Printed {
        for node in nodes {
            self.stdin = Some(self.subshell(|judge| judge.node(node))?);
        }
        Ok(self.stdin.take().unwrap_or_default())
    }

    fn repeat(&mut self, name: &str, values: &[Word], body: &Node) -> Printed {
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
        let result = inside(self);
        (self.cwd, self.previous, self.pushed) = (cwd, previous, pushed);
        self.variables.undo(mark);
        result
    }
}
