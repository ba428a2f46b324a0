//! Putting secrets back into a text that was read redacted, and then edited.

use std::collections::{HashMap, HashSet};

use super::edits::MASK;
use super::exact::redact_bytes;
use super::redactor::Redactor;

/// Each line, and apart from it its ending, which an editor may change.
fn lines(text: &[u8]) -> Vec<(&[u8], &[u8])> {
    let each = text.split_inclusive(|&byte| byte == b'\n').map(|line| {
        let text = line.strip_suffix(b"\n").unwrap_or(line);
        line.split_at(text.strip_suffix(b"\r").unwrap_or(text).len())
    });
    each.collect()
}

pub(crate) fn has_mark(text: &[u8]) -> bool {
    memchr::memmem::find(text, MASK.as_bytes()).is_some()
}

/// The lines of a file that read the same once they are redacted.
#[derive(Default)]
struct Alike<'a> {
    originals: HashSet<&'a [u8]>,
    /// How many more there are in the old text than in the new.
    lost: isize,
}

/// `new`, in which each line that reads as one of `old` does when redacted has its secrets again.
///
/// The error is the number, from 1, of a line whose mark may stand for a secret that would be lost.
pub(crate) fn restore(redactor: &Redactor, old: &[u8], new: &[u8]) -> Result<Vec<u8>, usize> {
    // Redaction keeps every newline, so the lines of the two correspond.
    let shown = redact_bytes(redactor, old);
    let (old, shown, new) = (lines(old), lines(&shown), lines(new));
    let mut marked: HashMap<&[u8], Alike> = HashMap::new();
    for ((shown, _), (old, _)) in shown.iter().zip(&old).filter(|((shown, _), _)| has_mark(shown)) {
        let alike = marked.entry(shown).or_default();
        alike.originals.insert(old);
        alike.lost += 1;
    }
    for (line, _) in &new {
        marked.get_mut(line).into_iter().for_each(|alike| alike.lost -= 1);
    }

    let head = shown.iter().zip(&new).take_while(|(one, other)| one.0 == other.0).count();
    let from_end = shown[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = from_end.take_while(|(one, other)| one.0 == other.0).count();
    let (mut restored, mut kept, mut unknown) = (Vec::new(), HashSet::new(), None);
    for (index, &(line, ending)) in new.iter().enumerate() {
        let original =
            marked.get(line).and_then(|Alike { originals, lost }| match new.len() - index {
                _ if originals.len() == 1 => originals.iter().next().copied(),
                // Those that differ, as the lines of a key do, are told apart only by their place.
                _ if *lost != 0 => None,
                _ if index < head => Some(old.get(index)?.0),
                from_end => {
                    Some(old.get(old.len().checked_sub(from_end)?)?.0).filter(|_| from_end <= tail)
                }
            });
        kept.extend(original);
        unknown = unknown.or((original.is_none() && has_mark(line)).then_some(index + 1));
        restored.extend_from_slice(original.unwrap_or(line));
        restored.extend_from_slice(ending);
    }
    let loses_secret = marked.iter().any(|(shown, alike)| {
        alike.originals.iter().any(|original| original != shown && !kept.contains(original))
    });
    unknown.filter(|_| loses_secret).map_or(Ok(restored), Err)
}
