//! Lines of JSON in a file of bounded size, and in the one before it.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::files;
use super::room::Room;
use crate::os::log_failure;

#[derive(Debug, Clone, Copy)]
pub(super) struct Rolling {
    pub name: &'static str,
    pub older: &'static str,
    /// At this size the file becomes the older one, and the one before is dropped.
    pub bytes: u64,
}

/// The one writer of a [`Rolling`] file.
#[derive(Debug)]
pub(super) struct Appender {
    rolling: Rolling,
    folder: PathBuf,
    file: File,
    end: u64,
    room: Room,
}

impl Rolling {
    pub(super) fn open(self, folder: &Path) -> io::Result<Appender> {
        let file = files::open_or_create(&folder.join(self.name))?;
        let (end, mut room) = (file.metadata()?.len(), Room::default());
        room.keep(&file, end, 0);
        Ok(Appender { rolling: self, folder: folder.to_owned(), file, end, room })
    }

    /// Shows `visit` each entry, newest first, while it returns true. One may come twice.
    pub(super) fn read_back<T: DeserializeOwned>(
        &self,
        folder: &Path,
        mut visit: impl FnMut(T) -> bool,
    ) -> io::Result<()> {
        // In this order, a file that is renamed meanwhile is read twice and not missed.
        for name in [self.name, self.older] {
            let bytes = files::optional(files::read(&folder.join(name)))?.unwrap_or_default();
            let lines = bytes.rsplit(|&byte| byte == b'\n');
            if !lines.filter_map(|line| serde_json::from_slice(line).ok()).all(&mut visit) {
                break;
            }
        }
        Ok(())
    }
}

impl Appender {
    pub(super) fn append(&mut self, mut line: Vec<u8>) -> io::Result<()> {
        if self.end >= self.rolling.bytes {
            // Until a new file can be had, the entries go on in this one, under either name.
            let name = self.rolling.name;
            log_failure(format_args!("start a new {name}"), self.roll());
        }
        line.push(b'\n');
        if let Err(error) = self.file.write_all_at(&line, self.end) {
            self.room.give_back(&self.file, self.end);
            return Err(error);
        }
        self.end += line.len() as u64;
        self.room.keep(&self.file, self.end, 0);
        Ok(())
    }

    fn roll(&mut self) -> io::Result<()> {
        let Rolling { name, older, .. } = self.rolling;
        files::optional(fs::rename(self.folder.join(name), self.folder.join(older)))?;
        let next = self.rolling.open(&self.folder)?;
        std::mem::replace(self, next).close();
        Ok(())
    }

    pub(super) fn close(mut self) {
        self.room.give_back(&self.file, self.end);
    }
}
