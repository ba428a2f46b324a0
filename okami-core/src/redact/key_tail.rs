//! The last lines of a private key, shown without its first marker, as `tail` does.

use std::ops::Range;

use super::scan::Hit;
use super::text::{has, is_base64};

/// The widths of a key's lines: in PEM and PGP, and in OpenSSH's format.
const WIDTHS: [usize; 2] = [64, 70];
/// An RSA key of 8,192 bits has 100 lines.
const MAX_LINES: usize = 100;
/// A longer line is no key's, whatever comes before the key in it.
const MAX_LINE_LEN: usize = 200;

/// The line that ends `text`, without its newline.
fn last_line(text: &[u8]) -> Option<Range<usize>> {
    let end = text.len().checked_sub(1)?;
    let near = end.saturating_sub(MAX_LINE_LEN);
    let start = memchr::memrchr(b'\n', &text[near..end]).map(|at| near + at + 1);
    Some(start.or((near == 0).then_some(0))?..end)
}

/// The base64 that ends a line, after any prefix such as a line's number.
fn material(text: &[u8], line: &Range<usize>) -> Range<usize> {
    let content = text[line.clone()].trim_ascii_end();
    let length = content.iter().rev().take_while(|&&byte| is_base64(byte)).count();
    let end = line.start + content.len();
    // A diff's plus sign is base64 too.
    let is_added = text[end - length..end].starts_with(b"+") && WIDTHS.contains(&(length - 1));
    end - length + usize::from(is_added)..end
}

/// The lines at the end of `text`, which is whole lines, that would be a key's if its last marker
/// came next. Each comes with its material, from the last up.
fn lines(text: &[u8]) -> Vec<(usize, Range<usize>)> {
    let is_mixed =
        |run: &[u8]| has(run, u8::is_ascii_uppercase) && has(run, u8::is_ascii_lowercase);
    let (mut found, mut end, mut short) = (Vec::new(), text.len(), 0);
    while let Some(line) = last_line(&text[..end]).filter(|_| found.len() < MAX_LINES) {
        let run = material(text, &line);
        let is_full = WIDTHS.contains(&run.len()) && is_mixed(&text[run.clone()]);
        // The last line is shorter, and PGP has a checksum after it.
        let has_checksum = matches!(&found[..], [(_, last)] if is_checksum(text, last));
        let may_be_short = (found.is_empty() || has_checksum) && (2..70).contains(&run.len());
        if !is_full && !may_be_short {
            break;
        }
        short += usize::from(!is_full);
        end = line.start;
        found.push((line.start, run));
    }
    // With no full line above it, only a line that is all base64 tells anything.
    let is_telling = |(start, run): &(usize, Range<usize>)| {
        run.len() >= 16
            && text[*start..run.start].trim_ascii().is_empty()
            && is_mixed(&text[run.clone()])
    };
    if short == found.len() && !found.last().is_some_and(is_telling) {
        found.truncate(usize::from(found.first().is_some_and(is_telling)));
    }
    found
}

fn is_checksum(text: &[u8], run: &Range<usize>) -> bool {
    run.len() == 5 && text[run.start] == b'='
}

/// Where the lines begin that must wait for what follows `text`.
pub(super) fn start(text: &[u8]) -> usize {
    lines(text).last().map_or(text.len(), |(start, _)| *start)
}

/// If the literal at `at` is in a key's last marker, adds the key's lines above it to `hits`.
pub(super) fn find(text: &[u8], at: usize, hits: &mut Vec<Hit>) {
    let Some(line) = last_line(&text[..=at]) else { return };
    if memchr::memmem::find(&text[line.clone()], b"--END ").is_some() {
        let above = lines(&text[..line.start]).into_iter();
        hits.extend(above.map(|(from, secret)| Hit { from, secret, sure: true }));
    }
}
