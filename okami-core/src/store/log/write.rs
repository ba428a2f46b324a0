//! Appending to a log, within its cap.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use super::segments::{LOG, Waypoint, index_path, segments, text_path};
use crate::limits;
use crate::os::log_failure;
use crate::store::files;
use crate::store::folder::Folder;
use crate::store::room::Room;

/// The index has an entry every one or two of these, which bounds the reading before any line.
const STRIDE: usize = 64 << 10;
/// Or as soon as this many bytes have come in small writes, whose lines are read at once.
const SHORT_STRIDE: u64 = 8 << 10;
const SMALL_WRITE: usize = 1 << 10;
/// A disk that fills and empties again and again starts a segment each time.
const MOST_SEGMENTS: usize = 512;

/// How a cap on a log's size is spent.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LogLimits {
    /// The longest line.
    pub line_bytes: usize,
    segment_bytes: u64,
    all_segments: u64,
}

impl LogLimits {
    pub(crate) fn for_cap(cap: u64) -> LogLimits {
        // The first segment and the two newest may each hold one line, and each of two copies of
        // a saved tail two.
        let line = (cap / 8).min(limits::LINE_BYTES as u64);
        let all_segments = cap - cap / 64 - 4 * line;
        LogLimits {
            line_bytes: line as usize,
            segment_bytes: (cap / 8).max(line + 1),
            all_segments,
        }
    }
}

#[derive(Debug)]
pub(in crate::store) struct LogWriter {
    log: PathBuf,
    limits: LogLimits,
    /// The first line and the size of each closed segment.
    closed: VecDeque<(u64, u64)>,
    open: Option<Segment>,
}

#[derive(Debug)]
struct Segment {
    first: u64,
    text: File,
    /// Its path, and the file once it has an entry.
    index: (PathBuf, Option<File>),
    end: Waypoint,
    entries: u64,
    indexed_bytes: u64,
    room: Room,
}

impl LogWriter {
    pub(in crate::store) fn create(folder: &Folder, limits: LogLimits) -> io::Result<LogWriter> {
        let log = folder.join(LOG);
        files::create_folder(&log)?;
        Ok(LogWriter { log, limits, closed: VecDeque::new(), open: None })
    }

    /// Begins with the segments of an `earlier` log, which stays as it is and is followed by the
    /// line numbered `next`.
    pub(in crate::store) fn inherit(&mut self, earlier: &Folder, next: u64) -> io::Result<()> {
        let from = earlier.join(LOG);
        let all = segments(&from)?;
        for &first in all.iter().filter(|&&first| first < next) {
            let source = text_path(&from, first);
            let Some(size) = files::optional(fs::metadata(&source))?.map(|file| file.len()) else {
                continue;
            };
            // A short last segment is copied and continued, or each restart would add a segment.
            if Some(&first) == all.last() && size < self.limits.all_segments / MOST_SEGMENTS as u64
            {
                let text = files::read(&source)?;
                let whole = memchr::memrchr(b'\n', &text).map_or(0, |at| at + 1);
                if first + count(&text) == next {
                    return self.segment(first)?.write(&text[..whole]).map(drop);
                }
            }
            files::optional(fs::hard_link(index_path(&from, first), index_path(&self.log, first)))?;
            fs::hard_link(source, text_path(&self.log, first))?;
            self.closed.push_back((first, size));
        }
        Ok(())
    }

    /// Goes on in `folder`, to which its own has been renamed.
    pub(in crate::store) fn move_to(&mut self, folder: &Folder) {
        self.log = folder.join(LOG);
        if let Some(open) = &mut self.open {
            open.index.0 = index_path(&self.log, open.first);
        }
    }

    /// Adds whole lines, numbered from `first`. What the disk refuses becomes a gap.
    pub(in crate::store) fn append(&mut self, mut first: u64, text: &str) {
        let (mut rest, most) = (text.as_bytes(), self.limits.segment_bytes);
        while !rest.is_empty() {
            let used = self.open.as_ref().map_or(0, |open| open.end.bytes);
            let lines = whole_lines(rest, most.saturating_sub(used) as usize);
            if used > 0 && used + lines.len() as u64 > most {
                self.close();
                continue;
            }
            first +=
                self.segment(first).and_then(|open| open.write(lines)).unwrap_or_else(|error| {
                    log::warn!("lines are dropped from the log: {error}");
                    self.close();
                    count(lines)
                });
            rest = &rest[lines.len()..];
        }
    }

    /// Has room set aside for `due` bytes of lines from number `next` on, and for some more.
    pub(in crate::store) fn keep_room(&mut self, next: u64, due: u64) -> io::Result<()> {
        let Segment { text, end, room, .. } = self.segment(next)?;
        room.keep(text, end.bytes, due);
        Ok(())
    }

    /// The segment that the line numbered `next` goes to.
    fn segment(&mut self, next: u64) -> io::Result<&mut Segment> {
        let segment = match self.open.take() {
            Some(open) => open,
            None => {
                // A failed write may have left one that has no whole line.
                if self.closed.pop_back_if(|&mut (first, _)| first == next).is_some() {
                    self.remove(next);
                }
                self.make_room();
                self.start_segment(next).inspect_err(|_| self.remove(next))?
            }
        };
        Ok(self.open.insert(segment))
    }

    fn start_segment(&self, first: u64) -> io::Result<Segment> {
        let index = (index_path(&self.log, first), None);
        let text = files::create(&text_path(&self.log, first))?;
        let (end, room) = Default::default();
        Ok(Segment { first, text, index, end, entries: 0, indexed_bytes: 0, room })
    }

    pub(in crate::store) fn close(&mut self) {
        let Some(mut segment) = self.open.take() else { return };
        // After a failed write the file may hold more than we counted.
        match segment.text.metadata().map_or(segment.end.bytes, |file| file.len()) {
            0 => self.remove(segment.first),
            size => {
                segment.room.give_back(&segment.text, size);
                if segment.index.1.is_some() {
                    segment.index_end();
                }
                self.closed.push_back((segment.first, size));
            }
        }
    }

    /// Drops the oldest segments but the very first, until a full new one fits.
    fn make_room(&mut self) {
        let room = self.limits.all_segments.saturating_sub(self.limits.segment_bytes);
        while self.closed.len() >= MOST_SEGMENTS
            || self.closed.iter().map(|one| one.1).sum::<u64>() > room
        {
            let Some((first, _)) = self.closed.remove(1) else { return };
            self.remove(first);
        }
    }

    fn remove(&self, first: u64) {
        for path in [text_path(&self.log, first), index_path(&self.log, first)] {
            log_failure("remove a segment of the log", files::optional(fs::remove_file(path)));
        }
    }
}

/// The lines at the start of `text` that fit in `most` bytes, or else the first.
fn whole_lines(text: &[u8], most: usize) -> &[u8] {
    let within = &text[..text.len().min(most)];
    let newline = memchr::memrchr(b'\n', within).or_else(|| memchr::memchr(b'\n', text));
    newline.map_or(text, |at| &text[..=at])
}

fn count(lines: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', lines).count() as u64
}

impl Segment {
    /// Returns how many lines that was. They go in one write, which costs a file system less.
    fn write(&mut self, mut lines: &[u8]) -> io::Result<u64> {
        self.text.write_all(lines)?;
        let before = self.end.lines;
        let due = if lines.len() < SMALL_WRITE { SHORT_STRIDE } else { STRIDE as u64 };
        while !lines.is_empty() {
            let stride = whole_lines(lines, STRIDE);
            self.end.lines += count(stride);
            self.end.bytes += stride.len() as u64;
            if self.end.bytes - self.indexed_bytes >= due {
                self.index_end();
            }
            lines = &lines[stride.len()..];
        }
        Ok(self.end.lines - before)
    }

    /// A missing entry only makes a reader start further back.
    fn index_end(&mut self) {
        let (path, file) = &mut self.index;
        if file.is_none() {
            *file = log_failure("make the index of a log", files::create(path));
        }
        let (entry, at) = (self.end.encode(), self.entries * Waypoint::SIZE as u64);
        if file.as_ref().is_some_and(|file| file.write_all_at(&entry, at).is_ok()) {
            self.entries += 1;
            self.indexed_bytes = self.end.bytes;
        }
    }
}
