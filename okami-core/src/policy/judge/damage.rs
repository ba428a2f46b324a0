//! Noting what a command would destroy, beyond what confinement lets it.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use super::arg::Arg;
use super::options::ParsedArgs;
use super::role::Role;
use super::state::Judge;
use crate::policy::paths::{ResolvedPath, UNKNOWN, is_unknown};

/// What a command would do that cannot be undone, to follow "it would".
pub(crate) type Damage = String;

/// For an argument whose file is written, changed or removed.
pub(super) fn note_change(judge: &mut Judge, arg: &Arg, place: &ResolvedPath, role: Role) {
    if judge.damage.is_some() || !matches!(role, Role::Write | Role::Change | Role::Remove) {
        return;
    }
    // Removing a link leaves what it points to.
    let named = judge.cwd.real.join(&*arg.text);
    let is_link = role != Role::Write && !arg.text.ends_with('/') && named.is_symlink();
    let link =
        || Some(ResolvedPath::at(named.parent()?, &judge.disk).real.join(named.file_name()?));
    let path = is_link.then(link).flatten().unwrap_or_else(|| place.real.clone());
    if path.starts_with(&judge.workspace().real)
        || path.starts_with(Path::new("/").join(UNKNOWN))
        || judge.made.contains(&path)
        || is_scratch(judge, &path)
    {
        return;
    }
    let holds_data = match path.symlink_metadata().map(|file| file.file_type()) {
        Ok(kind) => !(kind.is_char_device() || kind.is_fifo() || path.starts_with("/proc")),
        Err(_) => (judge.is_remote || is_unknown(&path)) && !path.starts_with("/dev"),
    };
    if holds_data {
        let verb = if role == Role::Write { "write to" } else { "change or delete" };
        let path = path.to_string_lossy().replace(UNKNOWN, "*");
        judge.damage = Some(format!("{verb} {path:?}, which is outside the workspace"));
    }
}

/// Whether `path` is in a temporary folder. The home is not, nor what the workspace is kept with.
fn is_scratch(judge: &Judge, path: &Path) -> bool {
    let variable = |name| (judge.around.variable)(name).map(PathBuf::from);
    let kept = [Some(judge.workspace().real.clone()), variable("HOME")];
    let all = ["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from).into_iter();
    all.chain(variable("TMPDIR").filter(|folder| folder.parent().is_some())).any(|folder| {
        let entry = path.strip_prefix(&folder).ok().and_then(|below| below.iter().next());
        entry.is_some_and(|entry| {
            !kept.iter().flatten().any(|it| it.starts_with(folder.join(entry)))
        })
    })
}

fn note_path(judge: &mut Judge, arg: &Arg, role: Role) {
    let place = judge.place(arg);
    note_change(judge, arg, &place, role);
}

/// For a program that changes a whole folder, and names none of its files.
pub(super) fn note_program(judge: &mut Judge, name: &str, parsed: &ParsedArgs) {
    // As in `tar xf`.
    let has_bare_x = || {
        let letters = parsed.operands.first().map_or("", |first| &first.text);
        letters.contains('x') && letters.chars().all(|one| one.is_ascii_alphabetic())
    };
    let here = Arg::plain(".");
    match name {
        "chmod" | "chown" | "chgrp" if parsed.has("-R --recursive") => {
            parsed.operands.iter().for_each(|arg| note_path(judge, arg, Role::Change));
        }
        "tar" | "bsdtar" if parsed.has("-x --extract") || has_bare_x() => {
            note_path(judge, parsed.values_of("C directory").last().unwrap_or(&here), Role::Write);
        }
        "unzip" if parsed.has("-o") => {
            note_path(judge, parsed.values_of("d").last().unwrap_or(&here), Role::Write);
        }
        _ => {}
    }
}

/// For a subcommand of git.
pub(super) fn note_git(judge: &mut Judge, name: &str, args: &[Arg], parsed: &ParsedArgs) {
    let has_refspec = |mark| parsed.operands.iter().any(|it| it.text.starts_with(mark));
    let discards = "discard the changes that are not committed";
    let damage = match name {
        "reset" if parsed.has("--hard") => discards,
        "checkout" | "switch" if parsed.has("-f --force --discard-changes") => discards,
        "checkout" if args.iter().any(|arg| arg.is("--") || arg.is(".")) => {
            return note_path(judge, &Arg::plain("."), Role::Change);
        }
        "restore" if !parsed.has("-S --staged") || parsed.has("-W --worktree") => {
            return note_path(judge, &Arg::plain("."), Role::Change);
        }
        "config" if parsed.has("--global") && sets_config(parsed) => {
            let file = judge.home_in_text("~/.gitconfig");
            return note_path(judge, &Arg::plain(&file), Role::Change);
        }
        _ if parsed.has("-n --dry-run") => return,
        "clean" if parsed.has("-f --force") => "delete the files that git does not track",
        "push" if parsed.has("-f --force --force-with-lease --mirror") || has_refspec('+') => {
            "overwrite the history of a remote branch"
        }
        "push" if parsed.has("-d --delete --prune") || has_refspec(':') => "delete a remote branch",
        _ => return,
    };
    judge.damage.get_or_insert(damage.into());
}

fn sets_config(parsed: &ParsedArgs) -> bool {
    let reads = parsed.has("--get --get-all --get-regexp --get-urlmatch")
        || parsed.operands.first().is_some_and(|first| first.is("get"));
    !reads && (parsed.operands.len() > 1 || parsed.has("--unset --unset-all --remove-section"))
}
