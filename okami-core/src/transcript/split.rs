//! Numbering final lines, and splitting those that are too long.

/// Takes final lines: the number of the first, and their text, each with its newline.
pub(crate) trait Emit: FnMut(u64, &str) {}
impl<F: FnMut(u64, &str)> Emit for F {}

/// Takes text in any pieces and hands on whole lines of a bounded length.
#[derive(Debug)]
pub(super) struct Splitter {
    line_bytes: usize,
    /// The start of a line whose end has not come.
    head: String,
    count: u64,
}

/// Cuts `line` into pieces of at most `most` bytes. An empty line is one piece.
pub(crate) fn pieces(line: &str, most: usize) -> impl Iterator<Item = &str> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let text = rest?;
        let (piece, after) = text.split_at(text.floor_char_boundary(most.max(char::MAX_LEN_UTF8)));
        rest = Some(after).filter(|after| !after.is_empty());
        Some(piece)
    })
}

impl Splitter {
    pub(super) fn new(first: u64, line_bytes: usize) -> Splitter {
        Splitter { line_bytes, head: String::new(), count: first }
    }

    pub(super) fn line_bytes(&self) -> usize {
        self.line_bytes
    }

    pub(super) fn count(&self) -> u64 {
        self.count
    }

    pub(super) fn head(&self) -> &str {
        &self.head
    }

    pub(super) fn push(&mut self, mut text: &str, emit: &mut impl Emit) {
        while !text.is_empty() {
            // Any line that ends inside this window is short enough.
            let room = self.line_bytes.saturating_sub(self.head.len());
            let window = &text.as_bytes()[..text.len().min(room + 1)];
            let newline = memchr::memrchr(b'\n', window);
            if newline.is_none() && text.len() <= room {
                self.head.push_str(text);
                return;
            }
            let (now, later) =
                text.split_at(newline.map_or_else(|| text.floor_char_boundary(room), |at| at + 1));
            let lines = if self.head.is_empty() && newline.is_some() {
                now
            } else {
                self.head.push_str(now);
                self.head.extend(newline.is_none().then_some('\n'));
                &self.head
            };
            emit(self.count, lines);
            self.count += memchr::memchr_iter(b'\n', lines.as_bytes()).count() as u64;
            self.head.clear();
            text = later;
        }
    }
}
