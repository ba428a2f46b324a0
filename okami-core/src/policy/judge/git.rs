//! Git and its subcommands.

use super::access::touch_values;
use super::arg::Arg;
use super::damage::note_git;
use super::git_clean::{git_clean, git_stash_all};
use super::listed::listed;
use super::options::{Options, ParsedArgs};
use super::programs::{self, ProgramKind};
use super::repository::repository;
use super::role::Role;
use super::state::{Judge, Printed, unknown};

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

pub(super) fn git(judge: &mut Judge, args: &[Arg]) -> Printed {
    let global = ParsedArgs::leading(args, GLOBAL);
    touch_values(judge, &global)?;
    let Some((subcommand, args)) = global.rest.split_first() else { return unknown() };
    let name = &*subcommand.text;
    let mut program = programs::named(&format!("git:{name}")).unwrap_or(programs::UNLISTED);
    let parsed = ParsedArgs::new(args, program.options);
    note_git(judge, name, args, &parsed);
    match name {
        "clean" => return git_clean(judge, args).and_then(|()| unknown()),
        "stash" if parsed.has("-a --all") => git_stash_all(judge, args, &parsed)?,
        "rev-parse" if parsed.has("--show-toplevel") => {
            return Ok(repository(judge).to_string_lossy().into_owned());
        }
        _ => {}
    }
    let hides_content = name == "log" && !parsed.has("-p -u --patch -L")
        || NAMES_ONLY.iter().any(|&(one, flags)| one == name && parsed.has(flags));
    if hides_content && !parsed.has("-p -W --worktree") {
        program.kind = ProgramKind::Plain(Role::Look);
    } else if name == "add" && parsed.has("-e -i -p --edit --interactive --patch") {
        program.kind = ProgramKind::Plain(Role::Open);
    } else if name == "stash" && parsed.operands.first().is_some_and(|arg| arg.is("save")) {
        program.kind = ProgramKind::Plain(Role::Text);
    }
    listed(
        judge,
        if name == "ls-files" && !parsed.operands.is_empty() { "ls" } else { "git" },
        program,
        args,
    )
}
