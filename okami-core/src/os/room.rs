//! Having the disk set room aside for a file to grow into.

use std::fs::File;
use std::io;

use nix::fcntl;

/// Sets aside `bytes` past `end`, the length of `file`, which stays as it is. Setting the length
/// gives back what is unused.
#[cfg(target_os = "linux")]
pub(crate) fn preallocate(file: &File, end: u64, bytes: u64) -> io::Result<()> {
    let flags = fcntl::FallocateFlags::FALLOC_FL_KEEP_SIZE;
    Ok(fcntl::fallocate(file, flags, end.cast_signed(), bytes.cast_signed())?)
}

/// Sets aside `bytes` past `end`. On macOS the request counts from the end of the room that the file has already.
#[cfg(target_os = "macos")]
pub(crate) fn preallocate(file: &File, end: u64, bytes: u64) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    let lacking = (end + bytes).saturating_sub(file.metadata()?.blocks() * 512);
    let mut request = libc::fstore_t {
        fst_flags: libc::F_ALLOCATEALL,
        fst_posmode: libc::F_PEOFPOSMODE,
        fst_offset: 0,
        fst_length: lacking.cast_signed(),
        fst_bytesalloc: 0,
    };
    if lacking > 0 {
        fcntl::fcntl(file, fcntl::FcntlArg::F_PREALLOCATE(&mut request))?;
    }
    Ok(())
}
