//! Which files git tracks, read from its index so that nothing has to run.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The size of an index of about half a million files.
const MAX_BYTES: u64 = 64 << 20;
/// An entry's times, mode, owner and size, which come before its object's id.
const STAT_BYTES: usize = 40;
const HAS_MORE_FLAGS: u16 = 0x4000;
const LENGTH_BITS: u16 = 0x0fff;

/// Paths from the top of the repository, in byte order.
#[derive(Default)]
pub(super) struct Index(Vec<Vec<u8>>);

impl Index {
    /// The index of `repository`, or an empty one if that cannot be read.
    pub(super) fn of(repository: &Path) -> Index {
        let read = |path: &Path| {
            let metadata = path.metadata().ok()?;
            (metadata.is_file() && metadata.len() <= MAX_BYTES).then(|| fs::read(path).ok())?
        };
        // In a linked work tree or a submodule, `.git` is a file that names the folder.
        let link = read(&repository.join(".git")).and_then(|bytes| String::from_utf8(bytes).ok());
        let folder =
            link.as_deref().and_then(|link| link.strip_prefix("gitdir:")).unwrap_or(".git");
        let bytes = read(&repository.join(folder.trim()).join("index")).unwrap_or_default();
        // It does not say whether its ids are SHA-1 or SHA-256.
        Index([20, 32].into_iter().find_map(|id| paths(&bytes, id)).unwrap_or_default())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn has(&self, file: &Path) -> bool {
        self.0.binary_search_by(|path| path[..].cmp(file.as_os_str().as_bytes())).is_ok()
    }

    pub(super) fn has_below(&self, folder: &Path) -> bool {
        let start = [folder.as_os_str().as_bytes(), b"/"].concat();
        let first = self.0.get(self.0.partition_point(|path| *path < start));
        first.is_some_and(|path| path.starts_with(&start))
    }
}

/// Versions 2 to 4, as gitformat-index(5) describes them.
fn paths(bytes: &[u8], id_bytes: usize) -> Option<Vec<Vec<u8>>> {
    let (version, rest) = bytes.strip_prefix(b"DIRC")?.split_first_chunk()?;
    let (count, mut rest) = rest.split_first_chunk()?;
    let is_compressed = u32::from_be_bytes(*version) == 4;
    let mut paths: Vec<Vec<u8>> = Vec::new();
    for _ in 0..u32::from_be_bytes(*count) {
        let (flags, mut name) = rest.get(STAT_BYTES + id_bytes..)?.split_first_chunk()?;
        let flags = u16::from_be_bytes(*flags);
        name = name.get(if flags & HAS_MORE_FLAGS == 0 { 0 } else { 2 }..)?;
        let mut path = Vec::new();
        if is_compressed {
            let previous = paths.last().map_or(&[][..], Vec::as_slice);
            path.extend(&previous[..previous.len().checked_sub(dropped(&mut name)?)?]);
        }
        let length = memchr::memchr(0, name)?;
        path.extend(&name[..length]);
        if path.is_empty() || path.len() != usize::from(flags & LENGTH_BITS) {
            return None;
        }
        let size = rest.len() - name.len() + length + 1;
        rest = rest.get(if is_compressed { size } else { size.next_multiple_of(8) }..)?;
        paths.push(path);
    }
    Some(paths)
}

/// How many bytes of the previous path an entry does not share.
fn dropped(bytes: &mut &[u8]) -> Option<usize> {
    let mut number = 0usize;
    loop {
        let byte = *bytes.split_off_first()?;
        number |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(128)?;
    }
}
