//! What a container is shown in place of protected files, and of `.okami`.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::os::log_failure;

/// A file and a folder that nobody can read. A mount outlasts its source, so they are needed only
/// until the container has started, and are removed when this is dropped.
pub(crate) struct Covers {
    pub(super) file: PathBuf,
    pub(super) folder: PathBuf,
    /// `.okami`, and a folder to show in its place, which git ignores as it does the real one.
    pub(super) own: Option<(PathBuf, PathBuf)>,
}

impl Covers {
    /// They are made in the workspace if they can be, since that may be all that the engine shares
    /// with this machine, and else `beside` that file.
    pub(super) fn new(workspace: &Path, beside: &Path, marker: &str) -> io::Result<Covers> {
        let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|found| found.is_dir());
        let (own, elsewhere) = (workspace.join(".okami"), beside.with_file_name(""));
        let make = |place: &Path| {
            let (file, folder) = (place.join(format!("{marker}.file")), place.join(marker));
            let (stand_in, ignore) = (place.join("empty"), place.join("empty/.gitignore"));
            fs::create_dir_all(&stand_in)?;
            if !is_folder(&stand_in) {
                return Err(io::Error::other(format!("{} is a link", stand_in.display())));
            }
            if let Ok(mut file) = File::create_new(ignore) {
                io::Write::write_all(&mut file, b"*\n")?;
            }
            File::options().write(true).create_new(true).mode(0o000).open(&file)?;
            let covers =
                Covers { file, folder, own: is_folder(&own).then(|| (own.clone(), stand_in)) };
            DirBuilder::new().mode(0o000).create(&covers.folder).map(|()| covers)
        };
        let shared = is_folder(&own).then(|| log_failure("write to .okami", make(&own)));
        shared.flatten().map_or_else(|| make(&elsewhere), Ok)
    }
}

impl Drop for Covers {
    fn drop(&mut self) {
        log_failure(
            "remove a cover",
            fs::remove_file(&self.file).and(fs::remove_dir(&self.folder)),
        );
    }
}
