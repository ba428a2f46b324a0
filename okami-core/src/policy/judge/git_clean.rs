//! `git clean -x` and `git stash --all`, which take ignored files: the store, settings and secrets.

use std::path::{Path, PathBuf};

use super::Judge;
use super::access::Role;
use super::expand::Arg;
use super::options::Sorted;
use crate::Result;
use crate::policy::names::{SETTINGS, STORE};
use crate::policy::refusal::{Rule, quoted, refuse_change};
use crate::policy::wildcard;

/// With more than this many to spare, a message does not list them.
const MOST_LISTED: usize = 24;
const ALL_SECRETS: &str = "-e .env -e '.env.*' -e '*.key' -e '*.pem' -e credentials \
    -e 'credentials.*' -e .netrc -e .git-credentials -e .ssh -e .aws";
const NARROW: &str = "name only the folders that should go";

/// An untracked file or folder that must not be taken.
struct Endangered {
    path: PathBuf,
    /// Okami's own files have none.
    rule: Option<Rule>,
    /// The outermost untracked folder that it is in, or else itself. `git clean` takes that whole.
    outermost: PathBuf,
}

impl Judge<'_> {
    pub(super) fn git_clean(&mut self, args: &[Arg]) -> Result<()> {
        let sorted = Sorted::new(args, &[("-e --exclude", Role::Text)]);
        if sorted.has("-n --dry-run") {
            return Ok(());
        }
        let pathspecs = &sorted.operands[..];
        let included = pathspecs.iter().copied().filter(|arg| excluded(arg).is_none());
        self.touch_all(included, Role::Change)?;
        if !sorted.has("-x -X") {
            return Ok(());
        }
        let (repository, cwd) = (self.repository().to_owned(), self.cwd.real.clone());
        let enters_folders = sorted.has("-d") || !pathspecs.is_empty();
        let (mut files, is_cut) = self.endangered(pathspecs, &cwd);
        files.retain(|file| {
            let ignores = |pattern: &str| ignores(pattern, &file.path, &repository);
            let is_alone =
                file.path == file.outermost && !file.path.is_dir() && !file.path.ends_with(STORE);
            // With `-X`, `-e` adds to what is removed, and only `!` takes a file out of that.
            let is_spared = sorted.values_of("e exclude").any(|arg| match sorted.has("-X") {
                true => is_alone && arg.text.strip_prefix('!').is_some_and(ignores),
                false => ignores(&arg.text),
            });
            (enters_folders || is_alone) && !is_spared && !self.excludes(pathspecs, &file.outermost)
        });
        let way_out = if sorted.has("-X") {
            let paths = files.iter().map(|file| &*file.outermost);
            self.exclusions(paths, args, "")
                .filter(|_| !is_cut)
                .map(|words| format!("add `{words}`, since -e spares nothing with -X"))
        } else {
            let place = if args.iter().any(|arg| arg.is("--")) { " before the --" } else { "" };
            ignore_options(&files, is_cut).map(|words| format!("add `{words}`{place}"))
        };
        self.refuse_sweep(&files, way_out)
    }

    pub(super) fn git_stash_all(&mut self, args: &[Arg], sorted: &Sorted) -> Result<()> {
        let (pathspecs, instead) = match &sorted.operands[..] {
            [first, ..] if first.is("save") => (&[][..], "use push -m for save, and "),
            [first, rest @ ..] if first.is("push") => (rest, ""),
            all => (all, ""),
        };
        let repository = self.repository().to_owned();
        let (mut files, is_cut) = self.endangered(pathspecs, &repository);
        files.retain(|file| !self.excludes(pathspecs, &file.path));
        // Exclusions alone would narrow it to the present folder.
        let whole = if pathspecs.is_empty() && self.cwd.real != repository { ":/ " } else { "" };
        let words = self.exclusions(files.iter().map(|file| &*file.path), args, whole);
        self.refuse_sweep(
            &files,
            words.filter(|_| !is_cut).map(|words| format!("{instead}add `{words}`")),
        )
    }

    /// What `pathspecs` reach, or with none `whole`, and whether there may be more.
    fn endangered(&mut self, pathspecs: &[&Arg], whole: &Path) -> (Vec<Endangered>, bool) {
        let repository = self.repository().to_owned();
        let included: Vec<&Arg> =
            pathspecs.iter().copied().filter(|arg| excluded(arg).is_none()).collect();
        let included: Vec<PathBuf> = included.iter().map(|arg| self.pathspec(&arg.text)).collect();
        let is_inside = |path: &PathBuf| path.starts_with(whole);
        let found =
            self.protected_below(if included.iter().all(is_inside) { whole } else { &repository });
        let index = self.index(&repository);
        let all = [(self.store(), None)].into_iter().chain(found.files);
        let files = all.filter_map(|(path, rule)| {
            let is_reached = match &included[..] {
                [] => is_inside(&path),
                included => included.iter().any(|pattern| self.reaches(pattern, &path)),
            };
            let below = path.strip_prefix(&repository).ok().filter(|_| is_reached)?;
            let folders = below.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
            let untracked = folders.map(|folder| (folder, repository.join(folder))).take_while(
                |(below, path)| !index.has_below(below) && !self.cwd.real.starts_with(path),
            );
            let outermost = untracked.last().map_or_else(|| path.clone(), |(_, path)| path);
            (!index.has(below)).then(|| Endangered { path: path.clone(), rule, outermost })
        });
        (files.collect(), found.is_cut)
    }

    /// The absolute path or pattern that a pathspec stands for.
    fn pathspec(&self, text: &str) -> PathBuf {
        match text.strip_prefix(":/") {
            Some(below) => self.repository().join(below),
            None => self.place(&Arg::plain(text)).real,
        }
    }

    fn reaches(&self, pattern: &Path, path: &Path) -> bool {
        let text = pattern.to_string_lossy();
        let (Some(at), true) = (text.find(['*', '?', '[']), self.work.spend(text.len())) else {
            return path.starts_with(pattern);
        };
        let matches = |path: &Path| {
            let path = path.to_string_lossy();
            path.strip_prefix(&text[..at]).is_some_and(|rest| wildcard::matches(&text[at..], rest))
        };
        path.starts_with(pattern) || path.ancestors().any(matches)
    }

    fn excludes(&self, pathspecs: &[&Arg], path: &Path) -> bool {
        pathspecs.iter().filter_map(|arg| excluded(arg)).any(|pattern| {
            let pattern = pattern.trim_end_matches("/**").trim_end_matches("/*");
            let top = pattern.strip_prefix('/').map(|below| self.repository().join(below));
            self.reaches(&top.unwrap_or_else(|| self.pathspec(pattern)), path)
        })
    }

    /// The pathspecs that spare `paths`, to go after `args`.
    fn exclusions<'p>(
        &self,
        paths: impl Iterator<Item = &'p Path>,
        args: &[Arg],
        first: &str,
    ) -> Option<String> {
        let magic = if self.cwd.real == self.repository() { ":!" } else { ":!/" };
        let mut words: Vec<String> = Vec::new();
        for path in paths {
            let word = quoted(&format!(
                "{magic}{}",
                path.strip_prefix(self.repository()).ok()?.to_str()?
            ))?;
            if !words.contains(&word) {
                words.push(word);
            }
            if words.len() > MOST_LISTED {
                return None;
            }
        }
        let end = if args.iter().any(|arg| arg.is("--")) { "" } else { "-- " };
        Some(format!("{end}{first}{}", words.join(" ")))
    }

    fn refuse_sweep(&self, files: &[Endangered], way_out: Option<String>) -> Result<()> {
        let Some(Endangered { path, rule, .. }) = files.first() else { return Ok(()) };
        let written =
            Arg::plain(&path.strip_prefix(&self.cwd.real).unwrap_or(path).to_string_lossy());
        let (subject, way_out) =
            (self.subject(&written, path), way_out.as_deref().unwrap_or(NARROW));
        Err(match rule {
            Some(rule) => rule.refuse_with(&subject, &format!("git would remove it, so {way_out}")),
            None => refuse_change(&subject, way_out),
        })
    }
}

/// The options that spare `files`, and if the search was cut short any others of their kinds.
fn ignore_options(files: &[Endangered], is_cut: bool) -> Option<String> {
    let is_general = is_cut || files.len() > MOST_LISTED;
    let mut words: Vec<String> = Vec::new();
    let named = files
        .iter()
        .filter(|file| !is_general || matches!(file.rule, None | Some(Rule::Protected)));
    for name in named.filter_map(|file| file.path.file_name()) {
        let mut pattern = String::new();
        wildcard::push_quoted(&mut pattern, name.to_str()?, "");
        let word = format!("-e {}", quoted(&pattern)?);
        if !words.contains(&word) {
            words.push(word);
        }
        if words.len() > MOST_LISTED + SETTINGS.len() {
            return None;
        }
    }
    words.extend(is_general.then(|| ALL_SECRETS.to_owned()));
    Some(words.join(" "))
}

fn excluded(pathspec: &Arg) -> Option<&str> {
    [":!", ":^", ":(exclude)"].iter().find_map(|magic| pathspec.text.strip_prefix(magic))
}

/// Whether a line of a `.gitignore` at the top of `repository` covers `path`.
fn ignores(pattern: &str, path: &Path, repository: &Path) -> bool {
    let pattern = pattern.trim_end_matches("/**").trim_end_matches("/*").trim_end_matches('/');
    let pattern = pattern.trim_start_matches("**/");
    path.strip_prefix(repository).unwrap_or(path).ancestors().any(|path| {
        let text = if pattern.contains('/') {
            path.as_os_str()
        } else {
            path.file_name().unwrap_or_default()
        };
        wildcard::matches(pattern.trim_start_matches('/'), &text.to_string_lossy())
    })
}
