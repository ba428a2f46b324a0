//! Patterns to the files that they match.

use std::path::Path;

use super::arg::Arg;
use super::state::Judge;
use crate::policy::names::{self, STORE};
use crate::policy::paths::MAX_PATH_LEN;
use crate::policy::wildcard;

/// One pattern may not use up the budget of the words after it.
const MAX_ENTRIES: usize = 10_000;

/// The matches, or as in a shell the pattern itself if there are none.
pub(super) fn glob(judge: &Judge, pattern: &str) -> Vec<Arg> {
    if pattern.len() > MAX_PATH_LEN || !wildcard::is_pattern(pattern) {
        return vec![Arg::plain(&wildcard::unquote(pattern))];
    }
    let (mut found, mut entries) = (vec![String::new()], MAX_ENTRIES);
    let (mut is_from_star, mut is_listed) = (false, false);
    for part in pattern.split_inclusive('/') {
        let name = part.trim_end_matches('/');
        let slash = &part[name.len()..];
        is_listed = wildcard::is_pattern(name);
        is_from_star = matches!(name, "*" | "**" | ".*" | "*.*" | ".[!.]*" | ".[^.]*" | ".??*");
        if part == "**/" {
            add_folders_below(judge, &mut found, &mut entries);
        } else if is_listed {
            let matches = found.iter().map(|at| matches(judge, at, name, slash, &mut entries));
            found = matches.flatten().collect();
        } else if judge.work.spend(found.len() * part.len()) {
            let part = wildcard::unquote(part);
            found.iter_mut().for_each(|path| path.push_str(&part));
        } else {
            found.clear();
        }
    }
    let exists = |path: &str| judge.cwd.real.join(path).symlink_metadata().is_ok();
    found.retain(|path| is_listed || judge.disk.spend(1) && exists(path));
    found.sort();
    let mut args: Vec<Arg> =
        found.iter().map(|path| Arg { is_from_star, ..Arg::plain(path) }).collect();
    let (folder, last) = pattern.split_at(pattern.rfind('/').map_or(0, |at| at + 1));
    if let Some(name) = names::spelled_by(last) {
        let spelled = wildcard::unquote(folder) + name;
        args.extend((!found.contains(&spelled)).then(|| Arg::plain(&spelled)));
    } else if args.is_empty() {
        let parts = pattern.split('/').map(|part| names::spelled_by(part).unwrap_or(part));
        args.push(Arg::plain(&wildcard::unquote(&parts.collect::<Vec<_>>().join("/"))));
    }
    args
}

fn matches(
    judge: &Judge,
    folder: &str,
    pattern: &str,
    slash: &str,
    entries: &mut usize,
) -> Vec<String> {
    let path = judge.cwd.real.join(folder);
    let mut names = list(judge, &path, entries);
    // The store is made before the command runs, if it is not there yet.
    if pattern.starts_with('.')
        && !names.iter().any(|(name, _)| name == STORE)
        && judge.cwd.join(Path::new(folder), &judge.disk).real == judge.workspace().real
    {
        names.push((STORE.into(), true));
    }
    names.retain(|(name, is_folder)| {
        judge.work.spend(pattern.len() + folder.len())
            && wildcard::matches_in_shell(pattern, name)
            && (slash.is_empty() || *is_folder || path.join(name).is_dir())
    });
    names.iter().map(|(name, _)| format!("{folder}{name}{slash}")).collect()
}

fn add_folders_below(judge: &Judge, folders: &mut Vec<String>, entries: &mut usize) {
    let mut next = 0;
    while let Some(folder) = folders.get(next).cloned() {
        let names = list(judge, &judge.cwd.real.join(&folder), entries).into_iter();
        let below = names.filter(|(name, is_folder)| *is_folder && !name.starts_with('.'));
        folders.extend(below.map(|(name, _)| format!("{folder}{name}/")));
        next += 1;
    }
}

/// The names in a folder, each with whether it is a folder itself, as far as `entries` lasts.
fn list(judge: &Judge, folder: &Path, entries: &mut usize) -> Vec<(String, bool)> {
    if *entries == 0 || !judge.disk.spend(2) {
        return Vec::new();
    }
    let names: Vec<_> = (folder.read_dir().into_iter().flatten().flatten().take(*entries))
        .map(|entry| {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            (entry.file_name().to_string_lossy().into_owned(), is_folder)
        })
        .collect();
    *entries = entries.saturating_sub(names.len() + 1);
    judge.disk.spend(names.len() / 2);
    names
}
