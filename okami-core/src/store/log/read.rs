//! Reading a log by line number, while it may still be written.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use super::{Folder, LOG, Waypoint, files, index_path, text_path};
use crate::limits;

/// A log as it was when it was opened. Segments that the cap drops later stay readable.
#[derive(Debug, Default)]
pub(crate) struct LogReader {
    segments: Vec<Segment>,
}

#[derive(Debug)]
struct Segment {
    first: u64,
    count: u64,
    text: File,
    index: Vec<Waypoint>,
}

impl LogReader {
    pub(crate) fn open(folder: &Folder) -> io::Result<LogReader> {
        let log = folder.join(LOG);
        let firsts = super::segments(&log)?;
        // Newest first: an older segment is closed by then, so none is seen short and taken for a gap.
        let mut segments = Vec::new();
        let mut limit = u64::MAX;
        for first in firsts.into_iter().rev() {
            segments.extend(
                files::optional(Segment::open(&log, first, limit))?.filter(|one| one.count > 0),
            );
            limit = first;
        }
        segments.reverse();
        Ok(LogReader { segments })
    }

    /// The number after the last line.
    pub(crate) fn end(&self) -> u64 {
        self.segments.last().map_or(0, |last| last.first + last.count)
    }

    /// How many lines there are to read.
    pub(crate) fn kept(&self) -> u64 {
        self.segments.iter().map(|segment| segment.count).sum()
    }

    /// Shows `visit` each line from number `from` on, until it breaks.
    pub(crate) fn scan(
        &self,
        from: u64,
        visit: &mut dyn FnMut(u64, &str) -> ControlFlow<()>,
    ) -> io::Result<ControlFlow<()>> {
        let mut line = Vec::new();
        for segment in self.segments.iter().filter(|one| from < one.first + one.count) {
            let skip = from.saturating_sub(segment.first);
            let start = segment.waypoint_before(skip);
            let mut reader = segment.reader_at(start)?;
            skip_lines(&mut reader, skip - start.lines)?;
            for number in skip..segment.count {
                line.clear();
                (&mut reader).take(limits::LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
                if line.pop_if(|byte| *byte == b'\n').is_none() {
                    reader.skip_until(b'\n')?;
                }
                if visit(segment.first + number, &String::from_utf8_lossy(&line)).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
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
    /// Its lines are those that have their newline, and come before number `limit`.
    fn open(log: &Path, first: u64, limit: u64) -> io::Result<Segment> {
        let text = files::open(&text_path(log, first))?;
        let entries = files::optional(files::read(&index_path(log, first)))?.unwrap_or_default();
        let size = text.metadata()?.len();
        let mut index = Vec::with_capacity(1 + entries.len() / Waypoint::SIZE);
        index.push(Waypoint::default());
        for entry in entries.as_chunks().0.iter().map(Waypoint::decode) {
            let follows = index
                .last()
                .is_some_and(|last| last.lines < entry.lines && last.bytes < entry.bytes);
            if follows && entry.lines <= entry.bytes && entry.bytes <= size {
                index.push(entry);
            }
        }
        let mut segment = Segment { first, count: 0, text, index };
        let last = segment.waypoint_before(u64::MAX);
        let mut count = last.lines;
        let mut rest = segment.reader_at(last)?.take(size - last.bytes);
        while let block @ [_, ..] = rest.fill_buf()? {
            count += memchr::memchr_iter(b'\n', block).count() as u64;
            let length = block.len();
            rest.consume(length);
        }
        segment.count = count.min(limit - first);
        Ok(segment)
    }

    fn waypoint_before(&self, line: u64) -> Waypoint {
        // The first waypoint is the start of the segment.
        self.index[self.index.partition_point(|entry| entry.lines <= line) - 1]
    }

    fn reader_at(&self, start: Waypoint) -> io::Result<BufReader<&File>> {
        (&self.text).seek(SeekFrom::Start(start.bytes))?;
        Ok(BufReader::with_capacity(16 << 10, &self.text))
    }
}
