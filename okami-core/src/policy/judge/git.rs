//! Git: its subcommands, and the two that remove ignored files such as the store.

use std::path::Path;

use super::access::Role;
use super::expand::Arg;
use super::options::{Options, Sorted};
use super::programs::{self, Kind};
use super::{Judge, Printed, unknown};
use crate::Result;
use crate::policy::names::STORE;
use crate::policy::paths::UNKNOWN;
use crate::policy::refusal::{Subject, refuse_change};
use crate::policy::wildcard;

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
        let global = Sorted::leading(args, GLOBAL);
        self.touch_values(&global)?;
        let Some((subcommand, args)) = global.rest.split_first() else { return unknown() };
        let name = &*subcommand.text;
        let mut program = programs::named(&format!("git:{name}")).unwrap_or(programs::UNLISTED);
        let sorted = Sorted::new(args, program.options);
        match name {
            "clean" => return self.git_clean(args).and_then(|()| unknown()),
            "stash" if sorted.has("-a --all") => self.git_stash_all(&sorted)?,
            "rev-parse" if sorted.has("--show-toplevel") => {
                return Ok(self.repository().to_string_lossy().into_owned());
            }
            _ => {}
        }
        let hides_content = name == "log" && !sorted.has("-p -u --patch -L")
            || NAMES_ONLY.iter().any(|&(one, flags)| one == name && sorted.has(flags));
        if hides_content && !sorted.has("-p -W --worktree") {
            program.kind = Kind::Plain(Role::Look);
        } else if name == "stash" && sorted.operands.first().is_some_and(|arg| arg.is("save")) {
            program.kind = Kind::Plain(Role::Text);
        }
        self.listed(
            if name == "ls-files" && !sorted.operands.is_empty() { "ls" } else { "git" },
            program,
            args,
        )
    }

    /// The store ignores itself, so only `-x` and `-X` see it, and only with `-d` or a pathspec.
    fn git_clean(&mut self, args: &[Arg]) -> Result<()> {
        let sorted = Sorted::new(args, &[("-e --exclude", Role::Text)]);
        if sorted.has("-n --dry-run") {
            return Ok(());
        }
        let pathspecs = &sorted.operands[..];
        self.touch_all(
            pathspecs.iter().copied().filter(|arg| excluded(arg).is_none()),
            Role::Change,
        )?;
        // With `-X`, `-e` adds to what is removed.
        let is_spared =
            !sorted.has("-X") && sorted.values_of("e exclude").any(|arg| names_store(&arg.text));
        let sees_store = sorted.has("-x -X") && (sorted.has("-d") || !pathspecs.is_empty());
        if !sees_store || is_spared || !self.reaches_store(pathspecs, &self.cwd.real) {
            return Ok(());
        }
        self.refuse_store(if sorted.has("-X") {
            "add `-- ':!.okami'`, since -e spares nothing with -X"
        } else {
            "add `-e .okami`"
        })
    }

    fn git_stash_all(&mut self, sorted: &Sorted) -> Result<()> {
        let pathspecs = match &sorted.operands[..] {
            [first, ..] if first.is("save") => &[],
            [first, rest @ ..] if first.is("push") => rest,
            all => all,
        };
        if self.reaches_store(pathspecs, self.repository()) {
            return self.refuse_store("use --include-untracked, or add `-- ':!.okami'`");
        }
        Ok(())
    }

    /// `whole` is what git takes when no pathspec includes anything.
    fn reaches_store(&self, pathspecs: &[&Arg], whole: &Path) -> bool {
        let store = self.store();
        let reaches = |arg: &Arg| match &*arg.text {
            ":/" => store.starts_with(self.repository()),
            "*" | ".*" => store.starts_with(&self.cwd.real),
            _ => store.starts_with(self.place(arg).real),
        };
        let mut included = pathspecs.iter().filter(|arg| excluded(arg).is_none()).peekable();
        !pathspecs.iter().filter_map(|arg| excluded(arg)).any(names_store)
            && if included.peek().is_none() {
                store.starts_with(whole)
            } else {
                included.any(|arg| reaches(arg))
            }
    }

    fn repository(&self) -> &Path {
        let mut above = self.cwd.real.ancestors().take_while(|folder| !folder.ends_with(UNKNOWN));
        above
            .find(|folder| self.disk.spend(1) && folder.join(".git").exists())
            .unwrap_or(&self.cwd.real)
    }

    fn refuse_store(&self, way_out: &str) -> Result<()> {
        let subject = Subject { written: STORE, path: &self.store(), cwd: &self.cwd.real };
        Err(refuse_change(&subject, way_out))
    }
}

fn excluded(pathspec: &Arg) -> Option<&str> {
    [":!", ":^", ":(exclude)"].iter().find_map(|magic| pathspec.text.strip_prefix(magic))
}

fn names_store(pattern: &str) -> bool {
    let pattern = pattern.trim_end_matches("/**").trim_end_matches("/*").trim_end_matches('/');
    wildcard::matches(pattern.rsplit('/').next().unwrap_or_default(), STORE)
}
