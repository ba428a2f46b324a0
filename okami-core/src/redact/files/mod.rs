//! The secrets in the files of a workspace and of the home, as those files change.

mod kinds;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::text::is_any;
use crate::os::is_shortage;
use kinds::{CONFIG_FOLDERS, FILE_VARIABLES, FOLDER_VARIABLES, FOLDERS, FileKind, read};

/// Folders are searched this far below the workspace, as for `apps/web/.env`.
const DEPTH: u8 = 3;
/// Before a job starts: how many folders are searched at most, and how many if some lie deeper.
const AT_START: (usize, usize) = (400, 40);
/// The two limits of [`AT_START`], for the search before a job's first output is let through.
const IN_ALL: (usize, usize) = (20_000, 200);
/// A thorough search checks this many of the first folders for changes, and as many others in turn.
const RECHECKED: usize = 250;
/// Folders of third-party or generated files.
const SKIPPED_FOLDERS: &str = "node_modules target vendor venv __pycache__ site-packages";
/// The only hidden folders that are searched, besides those of programs.
const HIDDEN: &str = ".config .deploy .devcontainer .env .envs .secrets .vercel";

/// How far to search for new files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SearchScope {
    /// In as many folders as a start can wait for.
    Start,
    /// In the workspace's own folder and the job's, and in any that have not been searched yet.
    Near,
    /// And in the others, and in the home.
    Thorough,
}

/// Enough of a file's or folder's state to tell that it has changed.
type Stamp = Option<(u64, u64, i64, i64)>;

/// What is sought in a folder. The order is that of the search.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FolderRole {
    /// Files, and the folders of programs.
    Home,
    /// The folders of programs.
    Config,
    /// Files, also those with names such as `config`.
    Program,
    /// Files.
    Alone,
    /// Files and folders. `crowd` is the product of the numbers of folders in each one above it,
    /// so a folder that has hundreds keeps no other waiting.
    Project { is_deep: bool, crowd: u64, depth: u8 },
}

impl FolderRole {
    /// Whether it is searched whatever the limits.
    fn is_near(self) -> bool {
        !matches!(self, FolderRole::Project { depth: 1.., .. })
    }
}

impl SearchScope {
    /// Whether it checks a folder that is near, or a file in any, for changes.
    fn covers(self, role: FolderRole) -> bool {
        self != SearchScope::Near || role >= FolderRole::Alone
    }
}

struct SecretFile {
    kind: FileKind,
    /// The role of the folder that the file is in.
    role: FolderRole,
    stamp: Stamp,
}

struct SearchedFolder {
    role: FolderRole,
    path: PathBuf,
    stamp: Stamp,
}

/// Gives a variable of a job's environment.
type Environment = Box<dyn Fn(&str) -> Option<OsString> + Send>;

/// The files that have been read, and the folders in which new ones are noticed.
pub(crate) struct SecretFiles {
    files: BTreeMap<PathBuf, SecretFile>,
    near: Vec<SearchedFolder>,
    far: Vec<SearchedFolder>,
    /// Where in `far` the next thorough search goes on.
    turn: usize,
    /// Folders yet to be searched. Strings are much quicker to compare than paths.
    waiting: BTreeSet<(FolderRole, OsString)>,
    /// The folders that were found in others, and are searched or waiting.
    seen: HashSet<OsString>,
    /// The variables that the files define, which others can refer to.
    defined: HashMap<String, String>,
    environment: Environment,
}

impl SecretFiles {
    /// Will search in and below `workspace`, in and above `cwd`, and in the home. Reads nothing yet.
    pub(crate) fn new(
        workspace: &Path,
        cwd: &Path,
        environment: impl Fn(&str) -> Option<OsString> + Send + 'static,
    ) -> SecretFiles {
        // A job that is given another home can still read this one.
        let paths = |name| {
            let values = [environment(name), std::env::var_os(name)].into_iter().flatten();
            let paths = values.flat_map(|value| Vec::from_iter(std::env::split_paths(&value)));
            Vec::from_iter(
                paths.filter(|path| !path.as_os_str().is_empty()).map(|path| cwd.join(path)),
            )
        };
        let root = FolderRole::Project { is_deep: false, crowd: 1, depth: 0 };
        let mut waiting = BTreeSet::from([(root, workspace.into())]);
        let above = cwd.ancestors().take_while(|path| *path == cwd || path.starts_with(workspace));
        waiting.extend(
            above.filter(|path| *path != workspace).map(|path| (FolderRole::Alone, path.into())),
        );
        let named = [("HOME", FolderRole::Home), ("XDG_CONFIG_HOME", FolderRole::Config)];
        for (name, role) in
            named.into_iter().chain(FOLDER_VARIABLES.map(|name| (name, FolderRole::Program)))
        {
            waiting.extend(paths(name).into_iter().map(|path| (role, path.into())));
        }
        let files = FILE_VARIABLES.iter().flat_map(|&(name, kind)| {
            paths(name).into_iter().map(move |path| {
                (path, SecretFile { kind, role: FolderRole::Program, stamp: None })
            })
        });
        SecretFiles {
            files: files.collect(),
            near: Vec::new(),
            far: Vec::new(),
            turn: 0,
            waiting,
            seen: HashSet::new(),
            defined: HashMap::new(),
            environment: Box::new(environment),
        }
    }

    /// The secrets in the files that are new or have changed since the last call.
    pub(crate) fn news(&mut self, scope: SearchScope) -> Vec<String> {
        let mut near = std::mem::take(&mut self.near);
        near.retain_mut(|folder| !scope.covers(folder.role) || self.check(folder));
        self.near = near;
        if scope == SearchScope::Thorough {
            self.check_far();
        }
        let (most, most_if_deep) = if scope == SearchScope::Start { AT_START } else { IN_ALL };
        while let Some((role, _)) = self.waiting.first() {
            let is_deep = matches!(role, FolderRole::Project { is_deep: true, .. });
            if !role.is_near() && self.far.len() >= if is_deep { most_if_deep } else { most } {
                break;
            }
            let Some((role, path)) = self.waiting.pop_first() else { break };
            let mut folder = SearchedFolder { role, path: path.into(), stamp: None };
            if self.check(&mut folder) {
                if role.is_near() { &mut self.near } else { &mut self.far }.push(folder);
            }
        }
        self.read_changed(scope)
    }

    fn check_far(&mut self) {
        let (mut far, mut index, mut has_lost) = (std::mem::take(&mut self.far), 0, false);
        if self.turn + RECHECKED >= far.len() {
            self.turn = 0;
        }
        self.turn += RECHECKED;
        let in_turn = self.turn..self.turn + RECHECKED;
        far.retain_mut(|folder| {
            // A folder that has gone may have taken many with it, which all come after it.
            let is_due = has_lost || index < RECHECKED || in_turn.contains(&index);
            let stays = !is_due || self.check(folder);
            (index, has_lost) = (index + 1, has_lost || !stays);
            stays
        });
        self.far = far;
    }

    /// Searches `folder` if it has changed. Returns `false` for one to forget, since it has gone.
    fn check(&mut self, folder: &mut SearchedFolder) -> bool {
        // What a shortage of descriptors kept us from is read the next time.
        if has_changed(&folder.path, &mut folder.stamp)
            && let Err(error) = self.list(folder)
        {
            log::debug!("cannot search {:?} for secrets to hide: {error}", folder.path);
            if is_shortage(&error) {
                folder.stamp = None;
                return true;
            }
        }
        folder.stamp.is_some() || !self.seen.remove(folder.path.as_os_str())
    }

    /// Notes the files in `folder` that may hold secrets, and the folders that may hold more.
    fn list(&mut self, folder: &SearchedFolder) -> io::Result<()> {
        let mut below = Vec::new();
        for entry in fs::read_dir(&folder.path)?.flatten() {
            let name = entry.file_name();
            let (bytes, Ok(kind)) = (name.as_encoded_bytes(), entry.file_type()) else { continue };
            let is_hidden = bytes.starts_with(b".");
            let role = match folder.role {
                // A link may be to a folder, as in a repository of dotfiles.
                _ if kind.is_file() => None,
                FolderRole::Home if name == ".config" || name == ".cache" => {
                    Some(FolderRole::Config)
                }
                FolderRole::Config if is_any(CONFIG_FOLDERS, bytes) => Some(FolderRole::Program),
                FolderRole::Home | FolderRole::Project { .. }
                    if is_hidden && is_any(FOLDERS, bytes) =>
                {
                    Some(FolderRole::Program)
                }
                _ => None,
            };
            if let Some(role) = role {
                if self.seen.insert(entry.path().into()) {
                    self.waiting.insert((role, entry.path().into()));
                }
            } else if !kind.is_dir() {
                if let Some(kind) =
                    FileKind::of(&name.to_string_lossy(), folder.role == FolderRole::Program)
                {
                    let source = SecretFile { kind, role: folder.role, stamp: None };
                    self.files.entry(entry.path()).or_insert(source);
                }
            } else if below.len() < IN_ALL.0
                && if is_hidden { is_any(HIDDEN, bytes) } else { !is_any(SKIPPED_FOLDERS, bytes) }
            {
                below.push(entry.path().into_os_string());
            }
        }
        if let FolderRole::Project { crowd, depth, .. } = folder.role {
            let (crowd, depth) =
                (crowd.saturating_mul(below.len() as u64), depth.saturating_add(1));
            let role = FolderRole::Project { is_deep: depth > DEPTH, crowd, depth };
            for path in below {
                if self.seen.insert(path.clone()) {
                    self.waiting.insert((role, path));
                }
            }
            // These would never have their turn.
            while self.waiting.len() > IN_ALL.0 {
                self.waiting.pop_last().map(|(_, path)| self.seen.remove(&path));
            }
        }
        Ok(())
    }

    fn read_changed(&mut self, scope: SearchScope) -> Vec<String> {
        let environment = |name: &str| Some((self.environment)(name)?.to_string_lossy().into());
        let mut secrets = Vec::new();
        for (path, SecretFile { kind, role, stamp }) in &mut self.files {
            if scope.covers(*role) && has_changed(path, stamp) {
                match read(path, *kind) {
                    Ok(text) => {
                        secrets.extend(kind.secrets(path, &text, &mut self.defined, &environment))
                    }
                    Err(error) if is_shortage(&error) => *stamp = None,
                    Err(error) => log::warn!("cannot read {path:?} for secrets to hide: {error}"),
                }
            }
        }
        secrets
    }
}

/// Leaves out the values.
impl std::fmt::Debug for SecretFiles {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_set().entries(self.files.keys()).finish()
    }
}

fn has_changed(path: &Path, last: &mut Stamp) -> bool {
    let now = fs::metadata(path).ok().map(|of| (of.ino(), of.len(), of.ctime(), of.ctime_nsec()));
    std::mem::replace(last, now) != now
}
