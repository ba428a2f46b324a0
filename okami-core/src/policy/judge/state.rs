//! What the walk knows of the shell at one place in a command.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::arg::{Arg, joined};
use super::role::Role;
use super::variables::ShellVariables;
use crate::policy::budget::Budget;
use crate::policy::git_index::Index;
use crate::policy::names::{PathUse, STORE};
use crate::policy::paths::{MAX_PATH_LEN, ResolvedPath, UNKNOWN};
use crate::policy::refusal::RefusedPath;
use crate::policy::syntax::Statement;
use crate::policy::{CommandEnv, Protection, wildcard};
use crate::{Error, Result};

/// In bytes of text that are expanded or read again.
const WORK_BUDGET: usize = 8 << 20;
/// In calls to the file system.
const DISK_BUDGET: usize = 100_000;
/// A tree's own depth is bounded. This stops functions, `eval` and wrappers from adding to it.
pub(super) const MAX_DEPTH: usize = 64;

/// What a command would print, with [`UNKNOWN`] for what cannot be told.
pub(super) type Printed = Result<String>;

/// The ways back to the top of the walk, for a substitution, a script or a command in an argument.
#[derive(Clone, Copy)]
pub(super) struct Recursion {
    pub statement: fn(&mut Judge, &Statement) -> Printed,
    pub command: fn(&mut Judge, &[Arg]) -> Printed,
}

pub(super) struct Judge<'a> {
    pub recurse: Recursion,
    pub around: &'a CommandEnv<'a>,
    pub protection: &'a Protection,
    pub cwd: Rc<ResolvedPath>,
    /// The last folder in which a program was allowed to run.
    pub cleared_cwd: Option<Rc<ResolvedPath>>,
    /// Where `cd -` and `popd` go.
    pub previous: Option<Rc<ResolvedPath>>,
    pub pushed: Vec<Rc<ResolvedPath>>,
    workspace: OnceCell<ResolvedPath>,
    pub variables: ShellVariables,
    pub functions: HashMap<String, Rc<Statement>>,
    pub is_in_branch: bool,
    /// The first command that reads it takes it.
    pub stdin: Option<String>,
    /// The refusal of a path that was put in a variable, while no program has run since.
    pub left_in_variable: Option<Error>,
    /// The first thing that the command would destroy.
    pub damage: Option<String>,
    /// The `.pem` files that need not be read again.
    pub cleared: HashSet<(PathBuf, PathUse)>,
    /// In this reading of the command, a value that may be empty is.
    pub assumes_empty: bool,
    /// The last variable whose value may be empty, or `""` for a substitution.
    pub maybe_empty: Option<String>,
    /// What the last command's status tells.
    pub tested: MissingFiles,
    /// The files that a condition has shown not to be there, wherever this part runs.
    pub absent: Vec<PathBuf>,
    /// The files and folders that the command itself makes.
    pub made: HashSet<PathBuf>,
    /// Where the shell still is if a `cd` to a missing folder has failed.
    pub stayed: Option<Rc<ResolvedPath>>,
    /// The files are another machine's, so nothing is known of which are there.
    pub is_remote: bool,
    /// The role of what is read here, in a substitution whose output only sets variables.
    pub loading: Option<Role>,
    /// By repository.
    pub indexes: HashMap<PathBuf, Rc<Index>>,
    pub work: Budget,
    pub disk: Budget,
    pub depth: usize,
}

pub(super) fn unknown() -> Printed {
    Ok(format!("{UNKNOWN}\n"))
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        around: &'a CommandEnv<'a>,
        protection: &'a Protection,
        recurse: Recursion,
    ) -> Judge<'a> {
        let disk = Budget::new(DISK_BUDGET);
        Judge {
            recurse,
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
            stdin: around.stdin.map(String::from),
            left_in_variable: None,
            damage: None,
            cleared: HashSet::new(),
            assumes_empty: false,
            maybe_empty: None,
            tested: MissingFiles::default(),
            absent: Vec::new(),
            made: HashSet::new(),
            stayed: None,
            is_remote: around.is_remote,
            loading: None,
            indexes: HashMap::new(),
            work: Budget::new(WORK_BUDGET),
            disk,
            depth: 0,
        }
    }

    pub(super) fn take_stdin(&mut self) -> Option<String> {
        self.stdin.take().filter(|text| self.work.spend(text.len() * 2))
    }

    pub(super) fn can_recurse(&self, cost: usize) -> bool {
        self.depth < MAX_DEPTH && self.work.spend(cost)
    }

    pub(super) fn deeper<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }

    /// Undoes whatever `inside` does to the folder and the variables.
    pub(super) fn subshell<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (cwd, previous) = (self.cwd.clone(), self.previous.clone());
        let (pushed, mark) = (std::mem::take(&mut self.pushed), self.variables.mark());
        let (stayed, is_remote) = (self.stayed.clone(), self.is_remote);
        let result = inside(self);
        (self.cwd, self.previous, self.pushed) = (cwd, previous, pushed);
        (self.stayed, self.is_remote) = (stayed, is_remote);
        self.variables.undo(mark);
        result
    }

    /// Judges a part that runs only if these files are not there.
    pub(super) fn without<T>(
        &mut self,
        files: &[PathBuf],
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let before = self.absent.len();
        self.absent.extend_from_slice(files);
        let result = inside(self);
        self.absent.truncate(before);
        result
    }

    pub(super) fn place(&self, arg: &Arg) -> ResolvedPath {
        if arg.text.len() > MAX_PATH_LEN {
            return ResolvedPath::unknown();
        }
        self.cwd.join(Path::new(&*arg.text), &self.disk)
    }

    pub(super) fn subject<'s>(&'s self, arg: &'s Arg, path: &'s Path) -> RefusedPath<'s> {
        RefusedPath {
            written: &arg.written,
            path,
            cwd: &self.cwd.spelled,
            is_at_start: self.cwd.spelled == self.around.cwd,
        }
    }

    pub(super) fn workspace(&self) -> &ResolvedPath {
        self.workspace.get_or_init(|| ResolvedPath::at(self.around.workspace, &self.disk))
    }

    pub(super) fn store(&self) -> PathBuf {
        self.workspace().real.join(STORE)
    }

    /// Replaces a leading `~` or `~user` in a pattern.
    pub(super) fn with_home(&self, pattern: String) -> String {
        let Some(rest) = pattern.strip_prefix('~') else { return pattern };
        let (user, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let variable = |name| self.variable(name).map(|value| joined(&value, " "));
        let home = match user {
            "" => variable("HOME"),
            "+" => variable("PWD"),
            // The user database can be far slower than a file.
            _ if self.disk.spend(1000) => (nix::unistd::User::from_name(user).ok().flatten())
                .map(|user| user.dir.to_string_lossy().into_owned()),
            _ => None,
        };
        let mut whole = String::new();
        wildcard::push_quoted(&mut whole, home.as_deref().unwrap_or(UNKNOWN), "");
        whole + rest
    }

    /// `None` also past the budget. A long-lived shell may have set what is not known here.
    pub(super) fn variable(&self, name: &str) -> Option<Vec<Arg>> {
        if !self.work.spend(1) {
            return None;
        }
        let value = match (name, self.variables.get(name)) {
            ("PWD", _) => vec![Arg::plain(&self.cwd.spelled.to_string_lossy())],
            (_, Some(value)) => value.to_vec(),
            (_, None) => vec![Arg::plain(&(self.around.variable)(name)?)],
        };
        self.work.spend(value.iter().map(|arg| arg.text.len() + 16).sum()).then_some(value)
    }

    pub(super) fn home_in_text(&self, text: &str) -> String {
        let mut pattern = String::new();
        wildcard::push_quoted(&mut pattern, text, "~");
        wildcard::unquote(&self.with_home(pattern))
    }
}

/// The files that are missing or empty if a command has failed, and if it has succeeded.
#[derive(Default)]
pub(super) struct MissingFiles(pub [Vec<PathBuf>; 2]);

impl MissingFiles {
    pub(super) fn after(&self, has_succeeded: bool) -> &[PathBuf] {
        &self.0[usize::from(has_succeeded)]
    }

    pub(super) fn negate(&mut self) {
        self.0.reverse();
    }
}
