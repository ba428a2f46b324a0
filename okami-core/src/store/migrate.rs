//! Moving a store of format 1 out of its workspace's `.okami`.
//!
//! Each step can be done again, and leaves every record whole in one place or in both. A record
//! that cannot be renamed into the store waits in `.okami/format-1` behind a link, and is copied
//! once its keeper has gone, since a keeper writes to the folder that it runs in.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::events::JOURNAL;
use super::folder::{Folder, RECORD, STATUS};
use super::layout::{Layout, NEW, OLD};
use super::{files, links};
use crate::model::ProcessId;
use crate::os::lock::{self, LockMode};
use crate::os::{ProcessHandle, log_failure};

const WAITING: &str = "format-1";

/// Whether `own`, a workspace's `.okami`, holds what a store should.
pub(super) fn is_due(own: &Path) -> bool {
    has_records(own) || own.join("graph.json").is_file()
}

pub(super) fn has_records(own: &Path) -> bool {
    files::is_folder(&own.join("processes"))
}

/// Makes all that `own` holds part of the store. Where that cannot be written, it stays, behind links.
pub(super) fn run(own: &Path, layout: &Layout, is_writable: bool) -> io::Result<()> {
    let old = own.join("processes");
    if !files::is_folder(&old) {
        return Ok(());
    }
    move_schedules(&own.join("schedules"), layout, is_writable)?;
    let mut has_changed = is_writable;
    for name in files::names(&old)? {
        let from = Folder::at(old.join(&name));
        // Its keeper was killed when the job may have started.
        let started = name.strip_prefix(NEW).filter(|_| from.status(false).is_ok());
        let new_name = started.unwrap_or(&name);
        if is_writable {
            log_failure(format_args!("mark {name} as a copy"), disown_if_copy(&from));
            move_record(from.path(), new_name, own, layout)?;
        } else if files::is_folder(from.path()) && !layout.folder(new_name).path().exists() {
            files::link(through_workspace("processes", &name), layout.folder(new_name).path())?;
            has_changed = true;
        }
    }
    if has_changed {
        // When it is next needed it is made from the records, with the cursors that their events have.
        files::remove(&layout.index(JOURNAL))?;
    }
    files::create(&layout.migrated())?;
    if is_writable {
        files::remove(&own.join("sequence"))?;
        files::remove(&own.join("graph.lock"))?;
        fs::remove_dir(old)?;
    }
    Ok(())
}

/// The target of a link among the records that holds though the workspace is moved.
fn through_workspace(folder: &str, name: &str) -> PathBuf {
    ["../../workspace", links::NAME, folder, name].iter().collect()
}

fn move_record(from: &Path, name: &str, own: &Path, layout: &Layout) -> io::Result<()> {
    let to = layout.processes().join(name);
    if files::is_folder(&to) || from.is_symlink() || name.starts_with(OLD) {
        return files::remove(from);
    }
    files::remove(&to)?;
    if fs::rename(from, &to).is_ok() {
        return Ok(());
    }
    let waiting = own.join(WAITING);
    if !files::is_folder(&waiting) {
        files::remove(&waiting)?;
        files::create_folder(&waiting)?;
    }
    files::link(through_workspace(WAITING, name), &to)?;
    fs::rename(from, waiting.join(name))
}

/// A record whose keeper lives and does not hold its lock was copied from another workspace. With
/// no boot's id, it names no process.
fn disown_if_copy(folder: &Folder) -> io::Result<()> {
    let Ok(stored) = folder.load() else { return Ok(()) };
    if stored.kept
        || stored.status.is_over()
        || ProcessHandle::open(&stored.record.keeper)?.is_none()
    {
        return Ok(());
    }
    // The record last, since it is what tells of the need.
    for (name, field) in [(STATUS, "/leader/boot"), (RECORD, "/keeper/boot")] {
        let mut json: serde_json::Value =
            serde_json::from_slice(&files::read(&folder.join(name))?)?;
        json.pointer_mut(field).into_iter().for_each(|boot| *boot = "copied".into());
        files::replace(&folder.join(name), &serde_json::to_vec(&json)?)?;
    }
    Ok(())
}

/// Leaves a link, by which terminals that are open go on recording their schedules' runs.
fn move_schedules(old: &Path, layout: &Layout, is_writable: bool) -> io::Result<()> {
    let new = layout.jobs("schedules");
    files::ensure_folder(&new)?;
    for name in if files::is_folder(old) { files::names(old)? } else { Vec::new() } {
        if !new.join(&name).exists()
            && let Some(history) = log_failure("read a history", files::read(&old.join(&name)))
        {
            files::replace_durably(&new.join(name), &history)?;
        }
    }
    if is_writable { files::remove(old).and_then(|()| files::link(new, old)) } else { Ok(()) }
}

pub(super) fn has_waiting(own: &Path) -> bool {
    files::is_folder(&own.join(WAITING))
}

/// The folder in the workspace that the record of `id` is a link to, if it is one.
pub(super) fn waiting_record(layout: &Layout, id: &ProcessId) -> Option<PathBuf> {
    let target = fs::read_link(layout.folder(id).path()).ok()?;
    (target == through_workspace(WAITING, id)).then(|| layout.processes().join(target))
}

/// Brings in the records that wait, and whose keepers have gone.
pub(super) fn collect(own: &Path, layout: &Layout) -> io::Result<()> {
    let file = files::open_or_create(&own.join("format-1.lock"))?;
    let Some(_lock) = lock::lock(&file, LockMode::Exclusive, Duration::ZERO)? else {
        return Ok(());
    };
    let (waiting, mut copied) = (own.join(WAITING), HashMap::new());
    for name in files::names(&waiting)? {
        let (from, to) = (Folder::at(waiting.join(&name)), layout.processes().join(&name));
        if !files::is_folder(from.path()) || from.is_kept()? {
            continue;
        }
        // With no link, it came with a copy of the workspace or outlasted its store.
        if ProcessId::parse(&name).is_some() && !files::is_folder(&to) {
            disown_if_copy(&from)?;
            let draft = layout.jobs("incoming");
            files::remove(&draft)?;
            copy(from.path(), &draft, &to, &mut copied)?;
            if renameat_with(CWD, &draft, CWD, &to, RenameFlags::EXCHANGE).is_err() {
                files::remove(&to).and_then(|()| fs::rename(&draft, &to))?;
            }
            files::remove(&draft)?;
            files::open(&layout.processes())?.sync_all()?;
        }
        files::remove(from.path())?;
    }
    // This fails while any is left.
    fs::remove_dir(waiting).map_or(Ok(()), |()| files::remove(&own.join("format-1.lock")))
}

/// Copies the folder `from` to `draft`, which will be renamed to `last`. `copied` has each file's
/// copy by its old inode, so that a terminal's shells go on sharing their log.
fn copy(
    from: &Path,
    draft: &Path,
    last: &Path,
    copied: &mut HashMap<u64, PathBuf>,
) -> io::Result<()> {
    files::create_folder(draft)?;
    for name in files::names(from)? {
        let [from, draft, last] = [from, draft, last].map(|folder| folder.join(&name));
        let found = from.symlink_metadata()?;
        if found.is_dir() {
            copy(&from, &draft, &last, copied)?;
        } else if found.is_file()
            && copied.get(&found.ino()).is_none_or(|twin| fs::hard_link(twin, &draft).is_err())
        {
            let mut file = files::create(&draft)?;
            io::copy(&mut files::open(&from)?, &mut file)?;
            file.set_modified(found.modified()?)?;
            copied.insert(found.ino(), last);
            file.sync_all()?;
        }
    }
    Ok(())
}
