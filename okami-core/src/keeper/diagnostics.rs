//! A keeper's own log: the errors that it has nobody to tell of.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::queue::{Queue, Work};

/// A file that has grown past this is copied over the one before it, and emptied.
const MOST_BYTES: u64 = 128 << 10;

struct Logger(Arc<Queue>);

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("okami")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) && self.0.has_room(true) {
            self.0.push(Work::Log(format!("{} {}", record.level(), record.args())));
        }
    }

    fn flush(&self) {}
}

/// Has all that this process logs go to the worker, so that logging never waits for the disk.
pub(super) fn capture(queue: Arc<Queue>) {
    if log::set_logger(Box::leak(Box::new(Logger(queue)))).is_ok() {
        log::set_max_level(log::LevelFilter::Debug);
    }
}

/// The file, which is made with its first line.
pub(super) struct KeeperLog {
    path: PathBuf,
    last: String,
}

impl KeeperLog {
    pub(super) fn new(path: PathBuf) -> KeeperLog {
        KeeperLog { path, last: String::new() }
    }

    /// Leaves out a line that repeats the last one.
    pub(super) fn append(&mut self, line: &str) -> io::Result<()> {
        if self.last == line {
            return Ok(());
        }
        let mut file = OpenOptions::new()
            .append(true)
            .create(true)
            .mode(0o600)
            .custom_flags(libc::O_NOFOLLOW)
            .open(&self.path)?;
        file.write_all(
            format!("{} {}\n", Timestamp::now(), line.replace(char::is_control, " ")).as_bytes(),
        )?;
        line.clone_into(&mut self.last);
        if file.metadata()?.len() > MOST_BYTES {
            fs::copy(&self.path, self.path.with_extension("old.log")).and(file.set_len(0))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_is_capped_and_keeps_its_newest_lines() {
        let folder = tempfile::tempdir().unwrap();
        let mut log = KeeperLog::new(folder.path().join("keeper.log"));
        (0..20_000).for_each(|number| log.append(&format!("line\x1b{}", number / 2)).unwrap());
        let [older, newer] = ["keeper.old.log", "keeper.log"]
            .map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
        assert!(older.len().max(newer.len()) as u64 <= MOST_BYTES + 100);
        let all = older + &newer;
        assert!(all.ends_with(" line 9999\n") && all.matches(" line 9999\n").count() == 1);
    }
}
