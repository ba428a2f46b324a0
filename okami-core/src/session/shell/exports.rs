//! What a shell has last listed of itself: its folder and its exported variables.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::redact::listed_in;

#[derive(Default)]
pub(in crate::session) struct Exports {
    latest: Vec<u8>,
    /// The last list from a prompt, which has none of a command's own variables.
    at_prompt: Vec<u8>,
}

/// The folder and the exports in a list.
fn split(list: &[u8]) -> (Option<&Path>, &[u8]) {
    match memchr::memchr(0, list) {
        Some(end) => (Some(Path::new(OsStr::from_bytes(&list[..end]))), &list[end + 1..]),
        None => (None, list),
    }
}

impl Exports {
    /// Takes in a list, and returns its secrets if it has changed.
    pub(super) fn update(&mut self, list: Vec<u8>, at_prompt: bool) -> Vec<String> {
        let mut secrets = Vec::new();
        if !list.is_empty() && list != self.latest {
            secrets = listed_in(&String::from_utf8_lossy(split(&list).1));
            self.latest = list;
        }
        if at_prompt {
            self.at_prompt.clone_from(&self.latest);
        }
        secrets
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        split(&self.at_prompt).0
    }

    /// As the shell has listed them at its last prompt.
    pub(super) fn variables(&self) -> String {
        String::from_utf8_lossy(split(&self.at_prompt).1).into_owned()
    }
}
