//! Finding the `okami` that was installed with this library.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Where `scripts/install-c` puts it. This is all that a statically linked host has to go by.
const RECORDED: Option<&str> = option_env!("OKAMI_INSTALLED_KEEPER");

/// `None` leaves the choice to the core, which starts with `$OKAMI_KEEPER`.
pub(crate) fn installed() -> Option<PathBuf> {
    if std::env::var_os("OKAMI_KEEPER").is_some_and(|path| !path.is_empty()) {
        return None;
    }
    let in_prefix =
        shared_library().and_then(|file| Some(file.ancestors().nth(2)?.join("bin/okami")));
    in_prefix.into_iter().chain(RECORDED.map(PathBuf::from)).find(|path| path.is_file())
}

fn shared_library() -> Option<PathBuf> {
    // SAFETY: all zeros is a valid `Dl_info`, and its name lives as long as this code is loaded.
    let name = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let found = libc::dladdr(shared_library as *const _, &mut info) != 0;
        (found && !info.dli_fname.is_null()).then(|| CStr::from_ptr(info.dli_fname))?
    };
    let path = Path::new(OsStr::from_bytes(name.to_bytes()));
    // Under static linking it names the host. A relative path may predate a change of folder.
    let ours = path.is_absolute() && path.file_name()?.as_bytes().starts_with(b"libokami.");
    path.canonicalize().ok().filter(|_| ours)
}
