//! Reading a log by line number, while it may still be written.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::segments::{LOG, Waypoint, index_path, segments, text_path};
use crate::limits;
use crate::store::files;
use crate::store::folder::Folder;

/// How many of the last entries of an index are read at first. Most reads are of a log's end.
const RECENT: u64 = 16;

/// A log as it was when it was opened. Only its last segment is open, and the others are opened
/// when they are needed, so one that the cap drops meanwhile is a gap.
#[derive(Debug, Default)]
pub(crate) struct LogReader {
    log: PathBuf,
    /// The number of the first line of each segment before the last.
    earlier: Vec<u64>,
    last: Option<Segment>,
}

#[derive(Debug)]
struct Segment {
    first: u64,
    count: u64,
    text: File,
    size: u64,
    index: Option<File>,
    recent: Vec<Waypoint>,
}

impl LogReader {
    pub(crate) fn open(folder: &Folder) -> io::Result<LogReader> {
        let log = folder.join(LOG);
        let (mut earlier, mut last, mut limit) = (segments(&log)?, None, u64::MAX);
        while last.is_none()
            && let Some(first) = earlier.pop()
        {
            last = Segment::open(&log, first, limit)?;
            limit = first;
        }
        Ok(LogReader { log, earlier, last })
    }

    /// The number after the last line.
    pub(crate) fn end(&self) -> u64 {
        self.last.as_ref().map_or(0, |last| last.first + last.count)
    }

    /// The segments before the last that may have lines from number `from` on.
    fn earlier(&self, from: u64) -> impl Iterator<Item = io::Result<Segment>> {
        let limits = self.earlier.iter().skip(1).chain(self.last.iter().map(|last| &last.first));
        let needed = self.earlier.iter().zip(limits).filter(move |&(_, &limit)| from < limit);
        needed.filter_map(|(&first, &limit)| Segment::open(&self.log, first, limit).transpose())
    }

    /// How many lines there are to read.
    pub(crate) fn kept(&self) -> io::Result<u64> {
        let earlier: io::Result<u64> = self.earlier(0).map(|segment| Ok(segment?.count)).sum();
        Ok(earlier? + self.last.as_ref().map_or(0, |last| last.count))
    }

    /// Shows `visit` each line from number `from` on, until it breaks.
    pub(crate) fn scan(
        &self,
        from: u64,
        visit: &mut dyn FnMut(u64, &str) -> ControlFlow<()>,
    ) -> io::Result<ControlFlow<()>> {
        for segment in self.earlier(from) {
            if segment?.scan(from, visit)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        self.last.as_ref().map_or(Ok(ControlFlow::Continue(())), |last| last.scan(from, visit))
    }
}

/// Passes over `count` lines, a block at a time while it can.
fn skip_lines(reader: &mut impl BufRead, mut count: u64) -> io::Result<()> {
    while let buffered @ [_, ..] = reader.fill_buf()?
        && let block = &buffered[..buffered.len().min(1024)]
        && let (length, newlines) = (block.len(), memchr::memchr_iter(b'\n', block).count() as u64)
        && newlines < count
    {
        reader.consume(length);
        count -= newlines;
    }
    (0..count).try_for_each(|_| reader.skip_until(b'\n').map(drop))
}

impl Segment {
    /// Its lines are those that have their newline, and come before number `limit`. `None` if it
    /// has none.
    fn open(log: &Path, first: u64, limit: u64) -> io::Result<Option<Segment>> {
        let Some(text) = files::optional(files::open(&text_path(log, first)))? else {
            return Ok(None);
        };
        let index = files::optional(files::open(&index_path(log, first)))?;
        let size = text.metadata()?.len();
        let mut segment = Segment { first, count: 0, text, size, index, recent: Vec::new() };
        segment.recent = segment.waypoints(RECENT)?;
        let last = segment.recent.last().copied().unwrap_or_default();
        let mut count = last.lines;
        let mut rest = segment.reader_at(last)?.take(size - last.bytes);
        while let block @ [_, ..] = rest.fill_buf()? {
            count += memchr::memchr_iter(b'\n', block).count() as u64;
            let length = block.len();
            rest.consume(length);
        }
        segment.count = count.min(limit - first);
        Ok(Some(segment).filter(|segment| segment.count > 0))
    }

    /// Up to `most` of the last entries of its index, less those that cannot be right.
    fn waypoints(&self, most: u64) -> io::Result<Vec<Waypoint>> {
        let Some(index) = &self.index else { return Ok(Vec::new()) };
        let all = index.metadata()?.len().min(files::LARGEST_FILE) / Waypoint::SIZE as u64;
        let mut bytes = vec![0; all.min(most) as usize * Waypoint::SIZE];
        index.read_exact_at(&mut bytes, all.saturating_sub(most) * Waypoint::SIZE as u64)?;
        let mut last = Waypoint::default();
        let is_sound = |entry: &Waypoint| {
            let follows = last.lines < entry.lines && last.bytes < entry.bytes;
            let is_sound = follows && entry.lines <= entry.bytes && entry.bytes <= self.size;
            last = if is_sound { *entry } else { last };
            is_sound
        };
        Ok(bytes.as_chunks().0.iter().map(Waypoint::decode).filter(is_sound).collect())
    }

    fn waypoint_before(&self, line: u64) -> io::Result<Waypoint> {
        let find = |all: &[Waypoint]| all.iter().rfind(|entry| entry.lines <= line).copied();
        match find(&self.recent) {
            None if line > 0 => Ok(find(&self.waypoints(u64::MAX)?).unwrap_or_default()),
            found => Ok(found.unwrap_or_default()),
        }
    }

    fn reader_at(&self, start: Waypoint) -> io::Result<BufReader<&File>> {
        (&self.text).seek(SeekFrom::Start(start.bytes))?;
        Ok(BufReader::with_capacity(16 << 10, &self.text))
    }

    fn scan(
        &self,
        from: u64,
        visit: &mut dyn FnMut(u64, &str) -> ControlFlow<()>,
    ) -> io::Result<ControlFlow<()>> {
        let (skip, mut line) = (from.saturating_sub(self.first), Vec::new());
        if skip >= self.count {
            return Ok(ControlFlow::Continue(()));
        }
        let start = self.waypoint_before(skip)?;
        let mut reader = self.reader_at(start)?;
        skip_lines(&mut reader, skip - start.lines)?;
        for number in skip..self.count {
            line.clear();
            (&mut reader).take(limits::LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
            if line.pop_if(|byte| *byte == b'\n').is_none() {
                reader.skip_until(b'\n')?;
            }
            if visit(self.first + number, &String::from_utf8_lossy(&line)).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
