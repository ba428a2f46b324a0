//! Which paths are protected: the built-in names, with a policy's `protect` and `allow` globs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{Glob, GlobBuilder, GlobSet};
use parking_lot::Mutex;

use super::names::{self, PathUse};
use super::refusal::Rule;
use crate::{Error, Result};

pub(crate) struct Protection {
    protect: Patterns,
    allow: Patterns,
}

impl Protection {
    /// `invalid_argument`, naming the pattern, for a bad glob.
    pub(crate) fn new(
        protect: &[String],
        allow: &[String],
        home: Option<&Path>,
    ) -> Result<Protection> {
        Ok(Protection {
            protect: Patterns::new(protect, home)?,
            allow: Patterns::new(allow, home)?,
        })
    }

    /// Whether the file or folder at this absolute path is protected. A link is judged by its own
    /// name and by its target's.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        let is_covered = |path: &Path| self.rule(path, PathUse::Content).is_some();
        is_covered(path)
            || path.is_symlink() && path.canonicalize().is_ok_and(|target| is_covered(&target))
    }

    /// The part before the first wildcard of each `protect` pattern that begins with `/` or `~/`,
    /// in whole components.
    pub(crate) fn anchors(&self) -> &[PathBuf] {
        &self.protect.anchors
    }

    /// Whether `path` may be read though it is in a `.ssh` folder.
    pub(super) fn shows_in_ssh(&self, path: &Path) -> bool {
        names::is_public_key(path) && !self.protect.matches(path)
    }

    pub(super) fn rule(&self, path: &Path, claim: PathUse) -> Option<Rule> {
        let built_in = names::folder_rule(path).or_else(|| names::file_rule(path, claim));
        built_in.filter(|_| !self.allow.matches(path)).or_else(|| self.listed(path, claim))
    }

    /// The rule for a path that matches `protect`, which no program may even load.
    pub(super) fn listed(&self, path: &Path, claim: PathUse) -> Option<Rule> {
        let is_meant = || match claim {
            PathUse::Name => path.is_dir(),
            PathUse::Word => path.extension().is_some() || path.exists(),
            PathUse::Path | PathUse::Content => true,
        };
        (self.protect.matches(path) && is_meant() && !self.allow.matches(path))
            .then_some(Rule::Protected)
    }
}

#[derive(Default)]
struct Patterns {
    set: Option<Arc<GlobSet>>,
    anchors: Vec<PathBuf>,
}

impl Patterns {
    fn new(patterns: &[String], home: Option<&Path>) -> Result<Patterns> {
        if patterns.is_empty() {
            return Ok(Patterns::default());
        }
        let (mut set, mut anchors) = (Vec::new(), Vec::new());
        for pattern in patterns {
            let bad = |cause: &dyn std::fmt::Display| {
                Error::invalid(format!("the pattern {pattern:?} is not a glob: {cause}"))
            };
            if pattern.trim().is_empty() {
                return Err(bad(&"it is empty"));
            }
            let (anchor, globs) = spell_out(pattern, home);
            anchors.extend(anchor);
            for glob in globs.iter().flat_map(|glob| [glob.clone(), format!("{glob}/**")]) {
                let built = GlobBuilder::new(&glob).literal_separator(true).build();
                set.push(built.map_err(|error| bad(error.kind()))?);
            }
        }
        let set = compile(set).map_err(|error| {
            Error::invalid(format!("the patterns {patterns:?} cannot be used: {}", error.kind()))
        })?;
        Ok(Patterns { set: Some(set), anchors })
    }

    fn matches(&self, path: &Path) -> bool {
        self.set.as_ref().is_some_and(|set| set.is_match(path))
    }
}

/// Compiling takes far longer than judging a command, so the latest results are kept.
fn compile(globs: Vec<Glob>) -> Result<Arc<GlobSet>, globset::Error> {
    const KEPT: usize = 128;
    static CACHE: Mutex<Vec<(Vec<Glob>, Arc<GlobSet>)>> = Mutex::new(Vec::new());
    // No waiting: in a forked host, the thread that holds the lock is gone.
    let Some(mut cache) = CACHE.try_lock() else { return GlobSet::new(&globs).map(Arc::new) };
    if let Some((_, set)) = cache.iter().find(|(known, _)| *known == globs) {
        return Ok(Arc::clone(set));
    }
    let set = Arc::new(GlobSet::new(&globs)?);
    cache.insert(0, (globs, Arc::clone(&set)));
    cache.truncate(KEPT);
    Ok(set)
}

/// A pattern's anchor, and the globs on absolute paths that it stands for.
fn spell_out(pattern: &str, home: Option<&Path>) -> (Option<PathBuf>, Vec<String>) {
    let (root, rest) = match (pattern.strip_prefix("~/"), pattern.strip_prefix('/')) {
        (Some(rest), _) => (home, rest),
        (_, Some(rest)) => (Some(Path::new("/")), rest),
        _ => (None, pattern),
    };
    let parts: Vec<&str> = rest.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    // With no home known, `~/x` matches an `x` at any depth, since any folder could be the home.
    let Some(root) = root else {
        return (None, vec![[&["**"], &parts[..]].concat().join("/")]);
    };
    let plain = parts.iter().take_while(|part| !part.contains(['*', '?', '[', '{', '\\'])).count();
    let anchor: PathBuf = root.iter().chain(parts[..plain].iter().map(AsRef::as_ref)).collect();
    // Paths are also judged with their links followed, so the anchor needs that name too.
    let names = [Some(anchor.clone()), anchor.canonicalize().ok()].into_iter().flatten();
    let globs = names.map(|name| {
        let start = globset::escape(name.to_string_lossy().trim_end_matches('/'));
        [&[start.as_str()], &parts[plain..]].concat().join("/")
    });
    let globs = globs.collect();
    (Some(anchor), globs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anchors_end_before_the_first_wildcard() {
        let protect = ["~/vault/*.db", "/srv/keys/", "/var/a*/b", "*.tfstate"].map(String::from);
        let protection = Protection::new(&protect, &[], Some(Path::new("/nowhere"))).unwrap();
        assert_eq!(
            protection.anchors(),
            ["/nowhere/vault", "/srv/keys", "/var"].map(PathBuf::from)
        );
        assert!(protection.covers(Path::new("/nowhere/vault/a.db")));
        assert!(!protection.covers(Path::new("/elsewhere/vault/a.db")));
    }

    #[test]
    fn secrets_and_links_to_them_are_covered_and_code_is_not() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |name: &str| scratch.path().join(name);
        for folder in [".ssh", "credentials", ".env.d"] {
            std::fs::create_dir(at(folder)).unwrap();
        }
        for file in [".env", "a.key", "credentials.json", "credentials.py", "ca.pem"] {
            std::fs::write(at(file), "made up").unwrap();
        }
        std::os::unix::fs::symlink(".env", at("link")).unwrap();
        let protection = Protection::new(&[], &[], None).unwrap();
        for name in [".ssh", ".env", "a.key", "credentials.json", "link"] {
            assert!(protection.covers(&at(name)), "{name}");
        }
        for name in ["credentials", ".env.d", "credentials.py", "ca.pem"] {
            assert!(!protection.covers(&at(name)), "{name}");
        }
    }
}
