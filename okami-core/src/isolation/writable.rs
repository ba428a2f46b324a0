//! Finding what a confined job may write.
//!
//! All of it comes from this process's environment, and none from what an agent gives its job.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::git_folder;
use super::job_paths::JobPaths;
use crate::os::{self, log_failure};

/// The caches of package managers: a program that shows the tool to be installed, the variable
/// that moves its folder, that folder in the home, and the parts of it that a job may write. A part
/// that ends in `/` is a folder. No part has a tool's settings.
#[rustfmt::skip]
const CACHES: &[(&str, &str, &str, &[&str])] = &[
    ("sh", "XDG_CACHE_HOME", ".cache", &["./"]),
    ("npm", "npm_config_cache", ".npm", &["./"]),
    // It moves its store elsewhere unless it can write the folder above that.
    ("node", "PNPM_HOME", "$DATA/pnpm", &["./"]),
    ("pnpm", "", "$STATE/pnpm", &["./"]),
    ("yarn", "", ".yarn/berry", &["./"]),
    ("bun", "BUN_INSTALL", ".bun", &["install/cache/"]),
    ("pip", "PIP_CACHE_DIR", ".cache", &["./"]),
    ("uv", "UV_CACHE_DIR", ".cache", &["./"]),
    ("uv", "UV_PYTHON_INSTALL_DIR", "$DATA/uv/python", &["./"]),
    ("cargo", "CARGO_HOME", ".cargo", &["registry/", "git/", ".package-cache", ".package-cache-mutate"]),
    ("go", "GOPATH", "go", &["pkg/"]),
    ("go", "GOMODCACHE", ".cache", &["./"]),
    ("go", "GOCACHE", ".cache", &["./"]),
    ("mvn", "", ".m2", &["repository/", "wrapper/"]),
    ("gradle", "GRADLE_USER_HOME", ".gradle", &[".tmp/", "caches/", "daemon/", "native/", "notifications/", "workers/", "wrapper/"]),
    ("dotnet", "NUGET_PACKAGES", ".nuget/packages", &["./"]),
    ("nvim", "", "$STATE/nvim", &["./"]),
];

/// Programs name this one outright, so it stays whole whatever has been put in it.
const TEMPORARY: &str = "/tmp";

/// A folder that a variable of this process names.
fn named(variable: &str) -> Option<PathBuf> {
    let value = (!variable.is_empty()).then(|| std::env::var_os(variable))??;
    std::env::split_paths(&value).next().filter(|path| path.is_absolute())
}

/// The folder for the caches of any program.
pub(super) fn cache_folder() -> Option<PathBuf> {
    named("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")))
}

/// Files and folders with no link in their paths, none of them within another. `more` are those of
/// the policy.
pub(super) fn find(more: &[String], paths: &JobPaths) -> Vec<OsString> {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let home = home.as_deref();
    let mut usual = vec![paths.workspace.to_owned(), "/var/tmp".into(), "/dev/shm".into()];
    usual.extend(git_folder::find(paths.workspace, home));
    usual.extend(named("TMPDIR"));
    usual.extend(home.map(caches).into_iter().flatten());

    let mut all = BTreeSet::from_iter(Path::new(TEMPORARY).canonicalize());
    let mut links = Vec::new();
    let listed = more.iter().filter_map(|path| match Path::new(path).strip_prefix("~") {
        Ok(below) => Some(home?.join(below)),
        Err(_) => Some(paths.workspace.join(path)),
    });
    // Whoever lists a folder means its dot files too.
    for (path, home) in usual.into_iter().map(|it| (it, home)).chain(listed.map(|it| (it, None))) {
        match path.canonicalize() {
            Ok(real) if real == path => add(&mut all, real, home, paths.states),
            Ok(real) => links.push((path, real, home)),
            Err(_) => {}
        }
    }
    links.sort();
    for (path, real, home) in links {
        // A job may have made a link that lies where it can write.
        let is_suspect = |step: &Path| {
            let folder = step.parent().and_then(|folder| folder.canonicalize().ok());
            step.is_symlink() && folder.is_none_or(|it| it.ancestors().any(|up| all.contains(up)))
        };
        if !path.ancestors().any(is_suspect) {
            add(&mut all, real, home, paths.states);
        }
    }
    let is_outermost = |path: &&PathBuf| !path.ancestors().skip(1).any(|up| all.contains(up));
    all.iter().filter(is_outermost).map(Into::into).collect()
}

/// Adds `path`, less the `states` and the dot files of `home`. The kernel cannot take a part away
/// from a folder, so one that holds those is added entry by entry, and nothing new can be made in it.
fn add(all: &mut BTreeSet<PathBuf>, path: PathBuf, home: Option<&Path>, states: &[PathBuf]) {
    if states.iter().any(|state| path.starts_with(state)) {
        return;
    }
    if !states.iter().map(PathBuf::as_path).chain(home).any(|kept| kept.starts_with(&path)) {
        all.insert(path);
        return;
    }
    for entry in fs::read_dir(&path).into_iter().flatten().flatten() {
        let is_dot_file = Some(&*path) == home && entry.file_name().as_encoded_bytes()[0] == b'.';
        let is_kernels = ["/dev", "/proc", "/sys"].iter().any(|it| entry.path() == Path::new(it));
        if !is_dot_file && !is_kernels && entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
            add(all, entry.path(), home, states);
        }
    }
}

/// Those that there are. A job could not make a missing one, so that is done here if its tool is
/// installed and the home is this user's.
fn caches(home: &Path) -> BTreeSet<PathBuf> {
    let base = |label, variable, usual: &str| (label, named(variable).unwrap_or(home.join(usual)));
    let bases = [
        base("$DATA/", "XDG_DATA_HOME", ".local/share"),
        base("$STATE/", "XDG_STATE_HOME", ".local/state"),
    ];
    let is_own = std::cell::LazyCell::new(|| {
        !home.starts_with(TEMPORARY)
            && home.metadata().is_ok_and(|home| home.uid() == os::user_and_group().0)
    });
    let mut found = BTreeSet::new();
    for (program, variable, usual, parts) in CACHES {
        let in_base =
            || bases.iter().find_map(|(label, base)| Some(base.join(usual.strip_prefix(label)?)));
        let folder = named(variable).or_else(in_base).unwrap_or_else(|| home.join(usual));
        let is_in_use = std::cell::LazyCell::new(|| {
            *is_own && (folder.exists() || os::find_on_path(program).is_some())
        });
        for part in *parts {
            let path = PathBuf::from_iter(&folder.join(part));
            if !found.contains(&path)
                && (path.exists() || (*is_in_use && make(&path, part.ends_with('/'))))
            {
                found.insert(path);
            }
        }
    }
    found
}

fn make(path: &Path, is_folder: bool) -> bool {
    let made = match is_folder {
        true => DirBuilder::new().recursive(true).mode(0o700).create(path),
        false => File::create_new(path).map(drop),
    };
    log_failure(format_args!("make {}", path.display()), made).is_some()
}
