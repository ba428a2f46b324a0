//! Appending to a log, within its cap.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use super::{Folder, LOG, Waypoint, files, index_path, segments, text_path};
use crate::limits;
use crate::store::room::Room;

/// The index has an entry every one or two of these, which bounds the reading before any line.
const STRIDE: usize = 64 << 10;
/// A disk that fills and empties again and again starts a segment each time.
const MOST_SEGMENTS: usize = 64;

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
pub(crate) struct LogWriter {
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
    index: File,
    end: Waypoint,
    entries: u64,
    indexed_bytes: u64,
    room: Room,
}

impl LogWriter {
    pub(crate) fn create(folder: &Folder, limits: LogLimits) -> io::Result<LogWriter> {
        let log = folder.join(LOG);
        files::create_folder(&log)?;
        Ok(LogWriter { log, limits, closed: VecDeque::new(), open: None })
    }

    /// Begins with the segments of an `earlier` log, which stays as it is.
    pub(in crate::store) fn inherit(&mut self, earlier: &Folder) -> io::Result<()> {
        let from = earlier.join(LOG);
        for first in segments(&from)? {
            files::optional(fs::hard_link(index_path(&from, first), index_path(&self.log, first)))?;
            let text = text_path(&self.log, first);
            if files::optional(fs::hard_link(text_path(&from, first), &text))?.is_some() {
                self.closed.push_back((first, fs::metadata(text)?.len()));
            }
        }
        Ok(())
    }

    /// Adds whole lines, numbered from `first`. What the disk refuses becomes a gap.
    pub(crate) fn append(&mut self, mut first: u64, text: &str) {
        let (mut rest, most) = (text.as_bytes(), self.limits.segment_bytes);
        while !rest.is_empty() {
            let used = self.open.as_ref().map_or(0, |open| open.end.bytes);
            let lines = whole_lines(rest, most.saturating_sub(used) as usize);
            if used > 0 && used + lines.len() as u64 > most {
                self.close();
                continue;
            }
            first += self.segment(first).and_then(|open| open.write(lines)).unwrap_or_else(|_| {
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
                self.closed.pop_back_if(|&mut (first, _)| first == next);
                self.make_room();
                self.start_segment(next).inspect_err(|_| self.remove(next))?
            }
        };
        Ok(self.open.insert(segment))
    }

    fn start_segment(&self, first: u64) -> io::Result<Segment> {
        // One that an earlier shell began and never wrote a line to is still that shell's file.
        self.remove(first);
        let index = files::create(&index_path(&self.log, first))?;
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
                segment.index_end();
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
        let _ = fs::remove_file(text_path(&self.log, first));
        let _ = fs::remove_file(index_path(&self.log, first));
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
        while !lines.is_empty() {
            let stride = whole_lines(lines, STRIDE);
            self.end.lines += count(stride);
            self.end.bytes += stride.len() as u64;
            if self.end.bytes - self.indexed_bytes >= STRIDE as u64 {
                self.index_end();
            }
            lines = &lines[stride.len()..];
        }
        Ok(self.end.lines - before)
    }

    /// A missing entry only makes a reader start further back.
    fn index_end(&mut self) {
        if self.index.write_all_at(&self.end.encode(), self.entries * Waypoint::SIZE as u64).is_ok()
        {
            self.entries += 1;
            self.indexed_bytes = self.end.bytes;
        }
    }
}
