//! The secrets in a workspace's `.env` files, as those files change.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::held_by;
use crate::policy::is_env_file;

/// Folders are searched this far below the workspace, as for `apps/web/.env`, and this many of them.
const DEPTH: usize = 3;
const MOST_FOLDERS: usize = 500;
const MOST_BYTES: u64 = 1 << 20;
const PASSED_OVER: [&str; 5] = ["node_modules", "target", "vendor", "venv", "__pycache__"];

/// Enough of a file's or folder's state to tell that it has changed.
type Stamp = Option<(u64, u64, i64, i64)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().map(|of| (of.ino(), of.len(), of.ctime(), of.ctime_nsec()))
}

/// The files that have been read, and the folders in which new ones are noticed.
#[derive(Debug)]
pub(crate) struct EnvFiles {
    files: BTreeMap<PathBuf, Stamp>,
    folders: BTreeMap<PathBuf, Stamp>,
}

impl EnvFiles {
    /// Finds those in and below `workspace`, and in `cwd`. None is read yet.
    pub(crate) fn find(workspace: &Path, cwd: &Path) -> EnvFiles {
        let folders = [workspace, cwd].map(|folder| (folder.to_owned(), None)).into();
        let mut found = EnvFiles { files: BTreeMap::new(), folders };
        let mut pending = VecDeque::from([(workspace.to_owned(), 0)]);
        for _ in 0..MOST_FOLDERS {
            let Some((folder, depth)) = pending.pop_front() else { break };
            let below = found.list(&folder).into_iter().filter(|_| depth < DEPTH);
            pending.extend(below.map(|path| (path, depth + 1)));
        }
        found
    }

    /// Notes the `.env` files in `folder`, and returns the folders in it that could hold more.
    fn list(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if is_env_file(&name) {
                    self.files.entry(entry.path()).or_default();
                }
            } else if !name.starts_with('.') && !PASSED_OVER.contains(&&*name) {
                folders.push(entry.path());
            }
        }
        folders
    }

    /// The secrets in the files that are new or have changed since the last call.
    pub(crate) fn news(&mut self) -> Vec<String> {
        for folder in changed(&mut self.folders) {
            self.list(&folder);
        }
        let mut secrets = Vec::new();
        // A password manager can put a FIFO there, which a read would block on.
        for path in changed(&mut self.files).into_iter().filter(|path| path.is_file()) {
            let mut bytes = Vec::new();
            let _ = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
            secrets.extend(held_by(variables(&encoding_rs::UTF_8.decode(&bytes).0)));
        }
        secrets
    }
}

fn changed(known: &mut BTreeMap<PathBuf, Stamp>) -> Vec<PathBuf> {
    let with_change = known.iter_mut().filter_map(|(path, last)| {
        let now = stamp(path);
        (std::mem::replace(last, now) != now).then(|| path.clone())
    });
    with_change.collect()
}

/// The names and values in a file. Loaders differ on escapes and comments, so a value comes in
/// each of its readings. One that is commented out counts: it is often still valid.
pub(super) fn variables(text: &str) -> Vec<(String, String)> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut all, mut rest) = (Vec::new(), text.as_str());
    while !rest.is_empty() {
        let (line, later) = rest.split_once('\n').unwrap_or((rest, ""));
        let whole = std::mem::replace(&mut rest, later);
        let Some(equals) = line.find(['=', ':']) else { continue };
        let head = line[..equals]
            .trim_start_matches(|c: char| c.is_whitespace() || c == '#' || c == '\u{feff}');
        let is_comment = line[..equals].contains('#');
        let name = match head.split_whitespace().collect::<Vec<_>>()[..] {
            [name] if !is_comment || line[equals..].starts_with('=') => name,
            [first, name] if first.eq_ignore_ascii_case("export") => name,
            _ => continue,
        };
        let value = line[equals + 1..].trim();
        let start = line.trim_end().len() - value.len();
        let quoted = quoted(if is_comment { value } else { &whole[start..] });
        let readings = match quoted {
            Some(inner) => vec![inner.to_owned(), unescape(inner)],
            None => {
                let before = |mark| value.split(mark).next().unwrap_or(value).to_owned();
                let bare = before(" #").split("\t#").next().unwrap_or_default().to_owned();
                vec![bare, before("#")]
            }
        };
        all.extend(readings.into_iter().map(|value| (name.to_owned(), value)));
        if let Some(inner) = quoted.filter(|inner| inner.contains('\n')) {
            rest = &whole[start + inner.len() + 2..];
        }
    }
    all
}

/// What is between the quotes that `text` begins with, which may span lines. Quotes that do not
/// end a line were never closed, and have met those of a later value.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'))?;
    let inner = &text[1..];
    let ends_value = |at: usize| {
        let after = inner[at + 1..].trim_start_matches([' ', '\t', ';']);
        after.is_empty() || after.starts_with(['\n', '#'])
    };
    let mut quotes = inner.match_indices(quote).map(|(at, _)| at);
    let end = quotes.find(|&at| !inner[..at].ends_with('\\') || ends_value(at));
    let first_line = || inner.lines().next().unwrap_or_default().trim_end().trim_end_matches(quote);
    Some(end.filter(|&at| ends_value(at)).map_or_else(first_line, |at| &inner[..at]))
}

fn unescape(text: &str) -> String {
    let (mut out, mut chars) = (String::new(), text.chars());
    while let Some(next) = chars.next() {
        let escaped = chars.clone().next().filter(|c| next == '\\' && "nrt\\\"'$".contains(*c));
        out.push(escaped.map_or(next, |c| if c.is_alphabetic() { '\n' } else { c }));
        if escaped.is_some() {
            chars.next();
        }
    }
    out
}
