//! Git: its subcommands, and the files that it tracks.

use std::path::Path;
use std::rc::Rc;

use super::access::Role;
use super::expand::Arg;
use super::options::{Options, ParsedArgs};
use super::programs::{self, ProgramKind};
use super::{Judge, Printed, unknown};
use crate::policy::git_index::Index;
use crate::policy::paths::UNKNOWN;

const GLOBAL: Options =
    &[("-C", Role::Folder), ("-c", Role::Text), ("--git-dir --work-tree", Role::Look)];

/// With one of its flags, a subcommand touches only the index or prints only names.
const NAMES_ONLY: &[(&str, &str)] = &[
    ("rm", "--cached"),
    ("restore", "--staged -S"),
    ("update-index", "--assume-unchanged --no-assume-unchanged --skip-worktree --no-skip-worktree"),
    ("diff", "--name-only --name-status --quiet --stat"),
    ("show", "--name-only --name-status --stat"),
];

impl Judge<'_> {
    pub(super) fn git(&mut self, args: &[Arg]) -> Printed {
        let global = ParsedArgs::leading(args, GLOBAL);
        self.touch_values(&global)?;
        let Some((subcommand, args)) = global.rest.split_first() else { return unknown() };
        let name = &*subcommand.text;
        let mut program = programs::named(&format!("git:{name}")).unwrap_or(programs::UNLISTED);
        let sorted = ParsedArgs::new(args, program.options);
        match name {
            "clean" => return self.git_clean(args).and_then(|()| unknown()),
            "stash" if sorted.has("-a --all") => self.git_stash_all(args, &sorted)?,
            "rev-parse" if sorted.has("--show-toplevel") => {
                return Ok(self.repository().to_string_lossy().into_owned());
            }
            _ => {}
        }
        let hides_content = name == "log" && !sorted.has("-p -u --patch -L")
            || NAMES_ONLY.iter().any(|&(one, flags)| one == name && sorted.has(flags));
        if hides_content && !sorted.has("-p -W --worktree") {
            program.kind = ProgramKind::Plain(Role::Look);
        } else if name == "add" && sorted.has("-e -i -p --edit --interactive --patch") {
            program.kind = ProgramKind::Plain(Role::Open);
        } else if name == "stash" && sorted.operands.first().is_some_and(|arg| arg.is("save")) {
            program.kind = ProgramKind::Plain(Role::Text);
        }
        self.listed(
            if name == "ls-files" && !sorted.operands.is_empty() { "ls" } else { "git" },
            program,
            args,
        )
    }

    /// The top of the work tree that the shell is in, or else its folder.
    pub(super) fn repository(&self) -> &Path {
        self.repository_of(&self.cwd.real).unwrap_or(&self.cwd.real)
    }

    fn repository_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let mut above = path.ancestors().take_while(|folder| !folder.ends_with(UNKNOWN));
        above.find(|folder| self.disk.spend(1) && folder.join(".git").exists())
    }

    pub(super) fn index(&mut self, repository: &Path) -> Rc<Index> {
        let index = self.indexes.entry(repository.into()).or_insert_with(|| {
            let index = if self.disk.spend(10) { Index::of(repository) } else { Index::default() };
            self.disk.spend(index.len() / 20);
            Rc::new(index)
        });
        index.clone()
    }

    pub(super) fn is_tracked(&mut self, file: &Path) -> bool {
        let repository = self.repository_of(file).filter(|_| !self.is_remote);
        repository
            .is_some_and(|top| file.strip_prefix(top).is_ok_and(|below| self.index(top).has(below)))
    }
}
