//! The files that isolated jobs are shown, and cannot change.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use super::files;
use super::layout::Layout;
use crate::isolation::{COVER, OWN_FILES};

/// Their folder. Inside a confined job they are there already.
pub(super) fn ensure(layout: &Layout) -> io::Result<PathBuf> {
    let folder = layout.jobs("isolation");
    for (name, text) in OWN_FILES {
        let path = folder.join(name);
        if files::read_or_empty(&path)? != text.as_bytes() {
            path.parent().map_or(Ok(()), files::ensure_folder)?;
            files::replace(&path, text.as_bytes())?;
        }
    }
    let (cover, unreadable) = (folder.join(COVER), Permissions::from_mode(0o000));
    match files::optional(cover.symlink_metadata())? {
        Some(found) if found.permissions().mode() & 0o777 == 0 => {}
        Some(_) => std::fs::set_permissions(&cover, unreadable)?,
        None => match files::create(&cover) {
            // Another start was first.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied && cover.exists() => {}
            made => made?.set_permissions(unreadable)?,
        },
    }
    Ok(folder)
}
