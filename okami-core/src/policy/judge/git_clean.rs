//! `git clean -x` and `git stash --all`, which take ignored files: the store, settings and secrets.

use std::path::{Path, PathBuf};

use super::access::touch_all;
use super::arg::Arg;
use super::options::ParsedArgs;
use super::repository::{index, repository};
use super::role::Role;
use super::state::Judge;
use super::sweep::protected_below;
use crate::Result;
use crate::policy::names::STORE;
use crate::policy::refusal::{Rule, quoted, refuse_change};
use crate::policy::wildcard;

/// With more than this many to spare, a message does not list them.
const MAX_LISTED: usize = 32;
const ALL_SECRETS: &str = "-e .env -e '.env.*' -e '*.key' -e '*.pem' -e credentials \
    -e 'credentials.*' -e .netrc -e .git-credentials -e .ssh -e .aws";
const NARROW: &str = "name only the folders that should go";

/// An untracked file or folder that must not be taken.
struct AtRisk {
    path: PathBuf,
    /// Okami's own files have none.
    rule: Option<Rule>,
    /// The outermost untracked folder that it is in, or else itself. `git clean` takes that whole.
    outermost: PathBuf,
}

impl AtRisk {
    /// Whether it is a file in a folder that has tracked files, or that git is run in.
    fn is_alone(&self) -> bool {
        self.path == self.outermost && !self.path.is_dir() && !self.path.ends_with(STORE)
    }

    /// With `-X`, `-e` adds to what is removed. To stay, it must be taken out of the ignored files
    /// by each of these patterns, since git does not look into an ignored folder.
    fn negations(&self, repository: &Path) -> Vec<String> {
        let below = self.outermost.strip_prefix(repository).unwrap_or(&self.outermost);
        let above = below.ancestors().filter(|path| !path.as_os_str().is_empty());
        let inside = (!self.is_alone()).then(|| pattern_for(below) + "/**");
        above.map(pattern_for).chain(inside).collect()
    }
}

pub(super) fn git_clean(judge: &mut Judge, args: &[Arg]) -> Result<()> {
    let parsed = ParsedArgs::new(args, &[("-e --exclude", Role::Text)]);
    if parsed.has("-n --dry-run") {
        return Ok(());
    }
    let pathspecs = &parsed.operands[..];
    let included = pathspecs.iter().copied().filter(|arg| excluded(arg).is_none());
    touch_all(judge, included, Role::Change)?;
    if !parsed.has("-x -X") {
        return Ok(());
    }
    let (repository, cwd) = (repository(judge).to_owned(), judge.cwd.real.clone());
    let enters_folders = parsed.has("-d") || !pathspecs.is_empty();
    let (mut files, is_cut) = at_risk(judge, pathspecs, &cwd);
    let patterns: Vec<&str> = parsed.values_of("e exclude").map(|arg| &*arg.text).collect();
    files.retain(|file| {
        let is_spared = if !judge.work.spend(patterns.len() * 64) {
            false
        } else if parsed.has("-X") {
            // An ignored folder goes whole, whatever a pathspec excludes.
            file.is_alone() && excludes(judge, pathspecs, &file.path)
                || file.negations(&repository).iter().all(|needed| has_negation(&patterns, needed))
        } else {
            patterns.iter().any(|pattern| ignores(pattern, &file.path, &repository))
                || excludes(judge, pathspecs, &file.outermost)
        };
        (enters_folders || file.is_alone()) && !is_spared
    });
    let words = if parsed.has("-X") {
        let negations = files.iter().flat_map(|file| file.negations(&repository));
        let options = negations.map(|below| exclude_option("!/", &below));
        listed(options).filter(|_| !is_cut)
    } else {
        ignore_options(&files, is_cut)
    };
    let place = if args.iter().any(|arg| arg.is("--")) { " before the --" } else { "" };
    refuse_sweep(judge, &files, words.map(|words| format!("add `{words}`{place}")))
}

pub(super) fn git_stash_all(judge: &mut Judge, args: &[Arg], parsed: &ParsedArgs) -> Result<()> {
    let (pathspecs, instead) = match &parsed.operands[..] {
        [first, ..] if first.is("save") => (&[][..], "use push -m for save, and "),
        [first, rest @ ..] if first.is("push") => (rest, ""),
        all => (all, ""),
    };
    let repository = repository(judge).to_owned();
    let (mut files, is_cut) = at_risk(judge, pathspecs, &repository);
    files.retain(|file| !excludes(judge, pathspecs, &file.path));
    // Exclusions alone would narrow it to the present folder.
    let whole = if pathspecs.is_empty() && judge.cwd.real != repository { ":/ " } else { "" };
    let words = exclusions(judge, files.iter().map(|file| &*file.path), args, whole);
    refuse_sweep(
        judge,
        &files,
        words.filter(|_| !is_cut).map(|words| format!("{instead}add `{words}`")),
    )
}

/// What `pathspecs` reach, or with none `whole`, and whether there may be more.
fn at_risk(judge: &mut Judge, pathspecs: &[&Arg], whole: &Path) -> (Vec<AtRisk>, bool) {
    let repository = repository(judge).to_owned();
    let included: Vec<&Arg> =
        pathspecs.iter().copied().filter(|arg| excluded(arg).is_none()).collect();
    let included: Vec<PathBuf> = included.iter().map(|arg| pathspec(judge, &arg.text)).collect();
    let is_inside = |path: &PathBuf| path.starts_with(whole);
    let found =
        protected_below(judge, if included.iter().all(is_inside) { whole } else { &repository });
    let index = index(judge, &repository);
    let all = [(judge.store(), None)].into_iter().chain(found.files);
    let files = all.filter_map(|(path, rule)| {
        let is_reached = match &included[..] {
            [] => is_inside(&path),
            included => included.iter().any(|pattern| reaches(judge, pattern, &path)),
        };
        let below = path.strip_prefix(&repository).ok().filter(|_| is_reached)?;
        let folders = below.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        let untracked =
            folders.map(|folder| (folder, repository.join(folder))).take_while(|(below, path)| {
                !index.has_below(below) && !judge.cwd.real.starts_with(path)
            });
        let outermost = untracked.last().map_or_else(|| path.clone(), |(_, path)| path);
        (!index.has(below)).then(|| AtRisk { path: path.clone(), rule, outermost })
    });
    (files.collect(), found.is_cut)
}

/// The absolute path or pattern that a pathspec stands for.
fn pathspec(judge: &Judge, text: &str) -> PathBuf {
    match text.strip_prefix(":/") {
        Some(below) => repository(judge).join(below),
        None => judge.place(&Arg::plain(text)).real,
    }
}

fn reaches(judge: &Judge, pattern: &Path, path: &Path) -> bool {
    let text = pattern.to_string_lossy();
    let (Some(at), true) = (text.find(['*', '?', '[']), judge.work.spend(text.len())) else {
        return path.starts_with(pattern);
    };
    let matches = |path: &Path| {
        let path = path.to_string_lossy();
        path.strip_prefix(&text[..at]).is_some_and(|rest| wildcard::matches(&text[at..], rest))
    };
    path.starts_with(pattern) || path.ancestors().any(matches)
}

fn excludes(judge: &Judge, pathspecs: &[&Arg], path: &Path) -> bool {
    pathspecs.iter().filter_map(|arg| excluded(arg)).any(|pattern| {
        let pattern = pattern.trim_end_matches("/**").trim_end_matches("/*");
        let top = pattern.strip_prefix('/').map(|below| repository(judge).join(below));
        reaches(judge, &top.unwrap_or_else(|| pathspec(judge, pattern)), path)
    })
}

/// The pathspecs that spare `paths`, to go after `args`.
fn exclusions<'p>(
    judge: &Judge,
    paths: impl Iterator<Item = &'p Path>,
    args: &[Arg],
    first: &str,
) -> Option<String> {
    let magic = if judge.cwd.real == repository(judge) { ":!" } else { ":!/" };
    let word = |path: &Path| {
        quoted(&format!("{magic}{}", path.strip_prefix(repository(judge)).ok()?.to_str()?))
    };
    let end = if args.iter().any(|arg| arg.is("--")) { "" } else { "-- " };
    Some(format!("{end}{first}{}", listed(paths.map(word))?))
}

fn refuse_sweep(judge: &Judge, files: &[AtRisk], way_out: Option<String>) -> Result<()> {
    let Some(AtRisk { path, rule, .. }) = files.first() else { return Ok(()) };
    let written = Arg::plain(&path.strip_prefix(&judge.cwd.real).unwrap_or(path).to_string_lossy());
    let (subject, way_out) = (judge.subject(&written, path), way_out.as_deref().unwrap_or(NARROW));
    Err(match rule {
        Some(rule) => rule.refuse_with(&subject, &format!("git would remove it, so {way_out}")),
        None => refuse_change(&subject, way_out),
    })
}

/// The options that spare `files`, and if the search was cut short any others of their kinds.
fn ignore_options(files: &[AtRisk], is_cut: bool) -> Option<String> {
    let is_general = is_cut || files.len() > MAX_LISTED;
    let named = files
        .iter()
        .filter(|file| !is_general || matches!(file.rule, None | Some(Rule::Protected)));
    let names = named.filter_map(|file| file.path.file_name());
    let options = names.map(|name| exclude_option("", &pattern_for(Path::new(name))));
    listed(options.chain(is_general.then(|| Some(ALL_SECRETS.to_owned()))))
}

/// Joins the words, each once. `None` if one is, or if there are too many.
fn listed(words: impl Iterator<Item = Option<String>>) -> Option<String> {
    let mut all: Vec<String> = Vec::new();
    for word in words {
        let word = word?;
        if !all.contains(&word) {
            all.push(word);
        }
        if all.len() > MAX_LISTED {
            return None;
        }
    }
    Some(all.join(" "))
}

fn pattern_for(path: &Path) -> String {
    let mut pattern = String::new();
    wildcard::push_quoted(&mut pattern, &path.to_string_lossy(), "");
    pattern
}

fn exclude_option(start: &str, pattern: &str) -> Option<String> {
    Some(format!("-e {}", quoted(&format!("{start}{pattern}"))?))
}

/// Whether one of `patterns` is `!needed`, by its path from the top or by its name.
fn has_negation(patterns: &[&str], needed: &str) -> bool {
    let name = needed.rsplit('/').next().filter(|name| *name != "**");
    patterns.iter().filter_map(|pattern| pattern.strip_prefix('!')).any(|pattern| {
        pattern.trim_start_matches('/') == needed
            || name.is_some_and(|name| !pattern.contains('/') && wildcard::matches(pattern, name))
    })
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
