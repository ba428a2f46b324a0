//! Finding or making the store of a workspace, in the user's state folder.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::folder::{FORMAT, LoadError};
use super::layout::{Layout, ids_in};
use super::{files, links};
use crate::os::{self, log_failure};

const DESCRIPTION: &str = "store.json";
/// The longest step of the clock that file systems stamp files with.
pub(super) const CLOCK_STEP: Duration = Duration::from_millis(10);

/// Written last, so a store that has it is whole.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Description {
    format: u32,
    /// The [`key`] of its workspace.
    #[serde(default)]
    workspace: String,
    /// A schedule counts as resumed only in a store with the fingerprint that it names.
    #[serde(default)]
    pub fingerprint: String,
}

/// The folders that may hold this user's stores, best first.
pub(super) fn state_folders() -> Vec<PathBuf> {
    let user = os::user_and_group().0;
    // Under sudo, HOME may be another user's, who could not use what root made there.
    let home = std::env::home_dir().filter(|home| home.metadata().is_ok_and(|it| it.uid() == user));
    let named = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    let own = named.into_iter().chain(home.map(|home| home.join(".local/state")));
    own.filter(|path| path.is_absolute()).map(|path| path.join("okami")).chain(shared()).collect()
}

/// For a user with no home to write in.
fn shared() -> [PathBuf; 2] {
    ["/var/tmp", "/tmp"].map(|folder| format!("{folder}/okami-{}", os::user_and_group().0).into())
}

pub(super) fn is_shared(state: &Path) -> bool {
    shared().iter().any(|shared| shared == state)
}

/// Has the user's own folder lead to a store that lies elsewhere. Else it would be found next time
/// by the workspace's word, which a job can change to a store of its own making.
pub(super) fn anchor(layout: &Layout, workspace: &Path, states: &[PathBuf]) -> io::Result<()> {
    let key = key(workspace, &workspace.metadata()?);
    let Some(state) = states.first().filter(|it| !is_shared(it) && !it.join(&key).exists()) else {
        return Ok(());
    };
    writable_state(std::slice::from_ref(state))
        .map_or(Ok(()), |state| files::link(layout.root(), &state.join(key)))
}

fn born(file: &Metadata) -> Option<u128> {
    Some(file.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos())
}

/// What a folder keeps when it is moved, and no copy or later folder has. Device numbers are left
/// out, as they can change at each boot. Where files have no birth time, the path stands in.
fn key(path: &Path, folder: &Metadata) -> String {
    let rest = born(folder).unwrap_or_else(|| files::hash(path.as_os_str().as_bytes()).into());
    format!("{:x}-{rest:x}", folder.ino())
}

/// `None` if it is no store. An error if a newer Okami wrote it.
pub(super) fn describe(layout: &Layout) -> io::Result<Option<Description>> {
    match serde_json::from_slice(&files::read_or_empty(&layout.root().join(DESCRIPTION))?) {
        Ok(Description { format, .. }) if format > FORMAT => {
            Err(io::Error::other(LoadError::Newer(format)))
        }
        description => Ok(description.ok()),
    }
}

pub(super) fn exists(layout: &Layout) -> bool {
    layout.root().join(DESCRIPTION).exists()
}

/// The store's workspace, if that is where it was last seen or a keeper runs in it.
pub(super) fn workspace_of(layout: &Layout, description: &Description) -> Option<PathBuf> {
    let is_it = |path: &PathBuf| {
        path.symlink_metadata().is_ok_and(|folder| key(path, &folder) == description.workspace)
    };
    fs::read_link(layout.workspace()).ok().filter(is_it).or_else(|| {
        let running = ids_in(&layout.index("running")).ok()??;
        let running = running.iter().filter_map(|id| layout.load(id).ok());
        let keepers = running.filter(|one| one.kept && one.record.format == FORMAT);
        keepers.filter_map(|one| os::working_folder(one.record.keeper.pid)).find(|at| at.is_dir())
    })
}

/// The store of the workspace at `path`, which then knows that path.
///
/// The user's own folders come before the workspace's word, which a job can change.
pub(super) fn find(path: &Path, states: &[PathBuf]) -> io::Result<Option<Layout>> {
    let folder = path.metadata()?;
    let (key, user) = (key(path, &folder), os::user_and_group().0);
    let by_key = states.iter().filter_map(|state| state.join(&key).canonicalize().ok());
    for layout in by_key.map(|root| Layout::at(&root)).chain(links::claimed(path)) {
        let is_trusted = layout
            .root()
            .metadata()
            .is_ok_and(|store| store.uid() == user || (user == 0 && store.uid() == folder.uid()));
        let Some(description) = is_trusted.then(|| describe(&layout)).transpose()?.flatten() else {
            continue;
        };
        let is_own = match workspace_of(&layout, &description) {
            // It may be this folder by another mount. A snapshot has the same key on another device.
            Some(other) => other
                .metadata()
                .is_ok_and(|other| (other.dev(), other.ino()) == (folder.dev(), folder.ino())),
            // With another key, it was moved across file systems or restored from a backup. A
            // store that came along inside it could say anything.
            None => {
                description.workspace == key || !layout.root().canonicalize()?.starts_with(path)
            }
        };
        if is_own {
            log_failure("note the workspace's path", adopt(&layout, description, path, key));
            return Ok(Some(layout));
        }
    }
    Ok(None)
}

fn adopt(layout: &Layout, description: Description, path: &Path, key: String) -> io::Result<()> {
    if fs::read_link(layout.workspace()).ok().is_none_or(|known| known != path) {
        files::link(path, &layout.workspace())?;
    }
    if description.workspace != key {
        let alias = layout.root().with_file_name(&key);
        save(layout, &Description { workspace: key, ..description })?;
        links::mark(path, layout);
        if !files::is_folder(&alias) {
            files::link(layout.root(), &alias)?;
        }
    }
    Ok(())
}

fn save(layout: &Layout, description: &Description) -> io::Result<()> {
    files::replace_durably(&layout.root().join(DESCRIPTION), &serde_json::to_vec(description)?)
}

pub(super) fn is_own(state: &Path) -> bool {
    state.symlink_metadata().is_ok_and(|folder| folder.uid() == os::user_and_group().0)
}

/// The first of `states` that this user can make and write, and that no other user owns.
pub(super) fn writable_state(states: &[PathBuf]) -> io::Result<PathBuf> {
    let prepare = |state: &Path| {
        files::ensure_folder(state)?;
        if !is_own(state) {
            return Err(io::Error::other("another user owns it"));
        }
        nix::unistd::access(state, nix::unistd::AccessFlags::W_OK)?;
        // That does not ask Landlock.
        files::open_or_create(&state.join("lock"))?;
        state.canonicalize()
    };
    let mut causes = Vec::new();
    for state in states {
        match prepare(state) {
            Ok(state) => return Ok(state),
            // Another folder would only hide that the disk is full.
            Err(error) if error.kind() == io::ErrorKind::StorageFull => return Err(error),
            Err(error) => causes.push(format!("{}: {error}", state.display())),
        }
    }
    let causes = causes.join("; ");
    Err(io::Error::other(format!("{causes}; set XDG_STATE_HOME to a folder that you can write")))
}

/// Makes a store in `state` for the workspace at `path`, or finishes one whose making was cut short.
pub(super) fn create(path: &Path, state: &Path) -> io::Result<Layout> {
    let folder = path.metadata()?;
    // Within one step of the clock, a later folder could get this inode and the same birth time.
    let age = folder.created().ok().and_then(|born| born.elapsed().ok());
    std::thread::sleep(CLOCK_STEP.saturating_sub(age.unwrap_or(CLOCK_STEP)));

    let key = key(path, &folder);
    let mut name = key.clone();
    while describe(&Layout::at(&state.join(&name)))?.is_some() {
        name.push('+');
    }
    let layout = Layout::at(&state.join(name));
    if layout.root().is_symlink() {
        fs::remove_file(layout.root())?;
    }
    files::ensure_folder(&layout.processes())?;
    files::link(path, &layout.workspace())?;
    let own = links::folder(path);
    let copy = own.as_ref().map(|own| own.join("graph.json"));
    if let Some(copy) = copy.filter(|copy| copy.is_file() && !copy.is_symlink())
        && !layout.graph().exists()
    {
        files::replace_durably(&layout.graph(), &files::read(&copy)?)?;
    }
    // Taken from `.okami`, so that schedules go on in a store that replaces an earlier one.
    let own = own.and_then(|own| own.metadata().ok()).unwrap_or(folder);
    let fingerprint = born(&own).unwrap_or(own.ino().into()).to_string();
    links::mark(path, &layout);
    save(&layout, &Description { format: FORMAT, workspace: key, fingerprint })?;
    Ok(layout)
}
