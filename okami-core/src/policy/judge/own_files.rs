//! Okami's settings and store, which a command may read and not change, and the home around them.

use std::path::Path;

use super::arg::Arg;
use super::state::Judge;
use crate::Result;
use crate::policy::names::{SETTINGS, STORE};
use crate::policy::paths::{ResolvedPath, is_unknown};
use crate::policy::refusal::{refuse_change, refuse_home};

const NARROW: &str = "name only what should go";

pub(super) fn check_change(
    judge: &Judge,
    arg: &Arg,
    place: &ResolvedPath,
    is_recursive: bool,
) -> Result<()> {
    for path in [&place.spelled, &place.real] {
        if let Some(way_out) = advice_for(judge, path) {
            let way_out = if arg.is_from_star && is_recursive { NARROW } else { way_out };
            return Err(refuse_change(&judge.subject(arg, path), way_out));
        }
    }
    // Removing a link leaves what it points to.
    let is_link = || !arg.text.ends_with('/') && judge.cwd.real.join(&*arg.text).is_symlink();
    if is_recursive && judge.workspace().real.starts_with(&place.real) && !is_link() {
        return Err(refuse_change(&judge.subject(arg, &place.real), NARROW));
    }
    if is_recursive && takes_home(judge, arg, place) && !is_link() {
        return Err(refuse_home(&judge.subject(arg, &place.real)));
    }
    let link = judge.workspace().real.join(STORE).join("processes");
    let records = ResolvedPath::at(&link, &judge.disk).real;
    let store = records.ancestors().nth(2).filter(|_| records.ends_with("jobs/processes"));
    let is_above = |store: &Path| is_recursive && store.starts_with(&place.real) && !is_link();
    if store.is_some_and(|store| place.real.starts_with(store) || is_above(store)) {
        let way_out =
            "leave Okami's store out; `okami process clean` frees the space of its old records";
        return Err(refuse_change(&judge.subject(arg, &place.real), way_out));
    }
    Ok(())
}

/// Whether `place` is the home or above it, or is one of all the things in it.
fn takes_home(judge: &Judge, arg: &Arg, place: &ResolvedPath) -> bool {
    let home = (judge.around.variable)("HOME").filter(|home| home.starts_with('/'));
    let Some(home) = home.filter(|_| !judge.is_remote) else { return false };
    let home = ResolvedPath::at(Path::new(&home), &judge.disk).real;
    let taken = if arg.is_from_star { place.real.parent() } else { Some(&*place.real) };
    taken.is_some_and(|taken| home.starts_with(taken))
}

/// What to do instead, if `path` is one of Okami's files.
fn advice_for(judge: &Judge, path: &Path) -> Option<&'static str> {
    let is_named = |path: &Path, name| path.file_name().is_some_and(|own| own == name);
    let is_near = |path: &Path| path.parent().is_some_and(|folder| is_near(judge, folder));
    if SETTINGS.iter().any(|name| is_named(path, *name)) && is_near(path) {
        Some("the settings can be read, but ask the person to change them")
    } else if path.ancestors().any(|path| is_named(path, STORE) && is_near(path)) {
        Some("leave .okami out; `okami process clean` frees the space of its old records")
    } else {
        None
    }
}

/// Settings are also read from above a workspace, and a folder below can become one.
fn is_near(judge: &Judge, folder: &Path) -> bool {
    let ResolvedPath { spelled, real } = judge.workspace();
    is_unknown(folder)
        || [spelled, real].iter().any(|own| own.starts_with(folder) || folder.starts_with(own))
}
