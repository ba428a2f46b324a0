//! Telling a write that makes a secret's file from one that would overwrite it.

use std::io::ErrorKind;
use std::path::Path;

use super::arg::Arg;
use super::role::Role;
use super::state::Judge;
use crate::policy::paths::{ResolvedPath, is_unknown};

/// Whether nothing is lost if the file at `place` is written, for `Write`, or else changed.
pub(super) fn loses_nothing(
    judge: &mut Judge,
    arg: &Arg,
    place: &ResolvedPath,
    role: Role,
) -> bool {
    if !is_here(judge, arg, place) {
        return false;
    } else if judge.made.contains(&place.real) {
        return true;
    } else if role != Role::Write {
        return false;
    }
    note_if_new(judge, arg, place) || judge.absent.contains(&place.real)
}

/// Notes that the command makes the file or folder at `place`, if there is none yet.
pub(super) fn note_if_new(judge: &mut Judge, arg: &Arg, place: &ResolvedPath) -> bool {
    let elsewhere = judge.stayed.as_ref().map(|cwd| cwd.real.join(&*arg.text));
    let is_new = is_here(judge, arg, place)
        && holds_nothing(&place.real)
        && elsewhere.is_none_or(|path| holds_nothing(&path));
    if is_new {
        judge.made.insert(place.real.clone());
    }
    is_new
}

/// Whether it is one known file on this machine. A new `authorized_keys` would let someone in.
fn is_here(judge: &Judge, arg: &Arg, place: &ResolvedPath) -> bool {
    !judge.is_remote
        && !is_unknown(&place.real)
        && !arg.text.contains(['*', '?', ':'])
        && !place.real.ends_with("authorized_keys")
        && judge.disk.spend(2)
}

/// What `mktemp` prints: the name of something new.
pub(super) fn temporary(judge: &mut Judge) -> String {
    let path = format!("/tmp/tmp.XXXXXXXX{}", judge.made.len());
    judge.made.insert(judge.place(&Arg::plain(&path)).real);
    path + "\n"
}

fn holds_nothing(path: &Path) -> bool {
    match path.metadata() {
        Ok(metadata) => metadata.is_file() && metadata.len() == 0,
        Err(error) => error.kind() == ErrorKind::NotFound,
    }
}
