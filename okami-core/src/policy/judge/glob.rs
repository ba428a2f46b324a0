//! Patterns to the files that they match.

use std::path::Path;

use super::Judge;
use super::expand::Arg;
use crate::policy::names::{self, STORE};
use crate::policy::paths::LONGEST;
use crate::policy::wildcard;

/// One pattern may not use up the budget of the words after it.
const MOST_ENTRIES: usize = 10_000;

impl Judge<'_> {
    /// The matches, or as in a shell the pattern itself if there are none.
    pub(super) fn glob(&self, pattern: &str) -> Vec<Arg> {
        if pattern.len() > LONGEST || !wildcard::is_pattern(pattern) {
            return vec![Arg::plain(&wildcard::unquote(pattern))];
        }
        let (mut found, mut entries) = (vec![String::new()], MOST_ENTRIES);
        let (mut is_swept, mut is_listed) = (false, false);
        for part in pattern.split_inclusive('/') {
            let name = part.trim_end_matches('/');
            let slash = &part[name.len()..];
            is_listed = wildcard::is_pattern(name);
            is_swept = matches!(name, "*" | "**" | ".*" | "*.*" | ".[!.]*" | ".[^.]*" | ".??*");
            if part == "**/" {
                self.add_folders_below(&mut found, &mut entries);
            } else if is_listed {
                let matches = found.iter().map(|at| self.matches(at, name, slash, &mut entries));
                found = matches.flatten().collect();
            } else if self.work.spend(found.len() * part.len()) {
                let part = wildcard::unquote(part);
                found.iter_mut().for_each(|path| path.push_str(&part));
            } else {
                found.clear();
            }
        }
        let exists = |path: &str| self.cwd.real.join(path).symlink_metadata().is_ok();
        found.retain(|path| is_listed || self.disk.spend(1) && exists(path));
        found.sort();
        let mut args: Vec<Arg> =
            found.iter().map(|path| Arg { is_swept, ..Arg::plain(path) }).collect();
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
        &self,
        folder: &str,
        pattern: &str,
        slash: &str,
        entries: &mut usize,
    ) -> Vec<String> {
        let path = self.cwd.real.join(folder);
        let mut names = self.list(&path, entries);
        // The store is made before the command runs, if it is not there yet.
        if pattern.starts_with('.')
            && !names.iter().any(|(name, _)| name == STORE)
            && self.cwd.join(Path::new(folder), &self.disk).real == self.workspace().real
        {
            names.push((STORE.into(), true));
        }
        names.retain(|(name, is_folder)| {
            self.work.spend(pattern.len() + folder.len())
                && wildcard::matches_in_shell(pattern, name)
                && (slash.is_empty() || *is_folder || path.join(name).is_dir())
        });
        names.iter().map(|(name, _)| format!("{folder}{name}{slash}")).collect()
    }

    fn add_folders_below(&self, folders: &mut Vec<String>, entries: &mut usize) {
        let mut next = 0;
        while let Some(folder) = folders.get(next).cloned() {
            let names = self.list(&self.cwd.real.join(&folder), entries).into_iter();
            let below = names.filter(|(name, is_folder)| *is_folder && !name.starts_with('.'));
            folders.extend(below.map(|(name, _)| format!("{folder}{name}/")));
            next += 1;
        }
    }

    /// The names in a folder, each with whether it is a folder itself, as far as `entries` lasts.
    fn list(&self, folder: &Path, entries: &mut usize) -> Vec<(String, bool)> {
        if *entries == 0 || !self.disk.spend(2) {
            return Vec::new();
        }
        let names: Vec<_> = (folder.read_dir().into_iter().flatten().flatten().take(*entries))
            .map(|entry| {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                (entry.file_name().to_string_lossy().into_owned(), is_folder)
            })
            .collect();
        *entries = entries.saturating_sub(names.len() + 1);
        self.disk.spend(names.len() / 2);
        names
    }
}
