//! Telling a write that makes a secret's file from one that would overwrite it.

use std::io::ErrorKind;
use std::path::Path;

use super::Judge;
use super::access::Role;
use super::expand::Arg;
use crate::policy::paths::{ResolvedPath, is_unknown};

impl Judge<'_> {
    /// Whether nothing is lost if the file at `place` is written, for `Write`, or else changed.
    pub(super) fn loses_nothing(&mut self, arg: &Arg, place: &ResolvedPath, role: Role) -> bool {
        if !self.is_here(arg, place) {
            return false;
        } else if self.made.contains(&place.real) {
            return true;
        } else if role != Role::Write {
            return false;
        }
        self.note_if_new(arg, place) || self.absent.contains(&place.real)
    }

    /// Notes that the command makes the file or folder at `place`, if there is none yet.
    pub(super) fn note_if_new(&mut self, arg: &Arg, place: &ResolvedPath) -> bool {
        let elsewhere = self.stayed.as_ref().map(|cwd| cwd.real.join(&*arg.text));
        let is_new = self.is_here(arg, place)
            && holds_nothing(&place.real)
            && elsewhere.is_none_or(|path| holds_nothing(&path));
        if is_new {
            self.made.insert(place.real.clone());
        }
        is_new
    }

    /// Whether it is one known file on this machine. A new `authorized_keys` would let someone in.
    fn is_here(&self, arg: &Arg, place: &ResolvedPath) -> bool {
        !self.is_remote
            && !is_unknown(&place.real)
            && !arg.text.contains(['*', '?', ':'])
            && !place.real.ends_with("authorized_keys")
            && self.disk.spend(2)
    }

    /// What `mktemp` prints: the name of something new.
    pub(super) fn temporary(&mut self) -> String {
        let path = format!("/tmp/tmp.XXXXXXXX{}", self.made.len());
        self.made.insert(self.place(&Arg::plain(&path)).real);
        path + "\n"
    }
}

fn holds_nothing(path: &Path) -> bool {
    match path.metadata() {
        Ok(metadata) => metadata.is_file() && metadata.len() == 0,
        Err(error) => error.kind() == ErrorKind::NotFound,
    }
}
