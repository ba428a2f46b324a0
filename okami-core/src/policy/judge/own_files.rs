//! Okami's settings and store, which a command may read and not change, and the home around them.

use std::path::{Path, PathBuf};

use super::Judge;
use super::expand::Arg;
use crate::Result;
use crate::policy::names::{SETTINGS, STORE};
use crate::policy::paths::{ResolvedPath, is_unknown};
use crate::policy::refusal::{refuse_change, refuse_home};

const NARROW: &str = "name only what should go";

impl Judge<'_> {
    pub(super) fn workspace(&self) -> &ResolvedPath {
        self.workspace.get_or_init(|| ResolvedPath::at(self.around.workspace, &self.disk))
    }

    pub(super) fn store(&self) -> PathBuf {
        self.workspace().real.join(STORE)
    }

    pub(super) fn check_change(
        &self,
        arg: &Arg,
        place: &ResolvedPath,
        is_recursive: bool,
    ) -> Result<()> {
        for path in [&place.spelled, &place.real] {
            if let Some(way_out) = self.way_around(path) {
                let way_out = if arg.is_swept && is_recursive { NARROW } else { way_out };
                return Err(refuse_change(&self.subject(arg, path), way_out));
            }
        }
        // Removing a link leaves what it points to.
        let is_link = || !arg.text.ends_with('/') && self.cwd.real.join(&*arg.text).is_symlink();
        if is_recursive && self.workspace().real.starts_with(&place.real) && !is_link() {
            return Err(refuse_change(&self.subject(arg, &place.real), NARROW));
        }
        if is_recursive && self.takes_home(arg, place) && !is_link() {
            return Err(refuse_home(&self.subject(arg, &place.real)));
        }
        Ok(())
    }

    /// Whether `place` is the home or above it, or is one of all the things in it.
    fn takes_home(&self, arg: &Arg, place: &ResolvedPath) -> bool {
        let home = (self.around.variable)("HOME").filter(|home| home.starts_with('/'));
        let Some(home) = home.filter(|_| !self.is_remote) else { return false };
        let home = ResolvedPath::at(Path::new(&home), &self.disk).real;
        let taken = if arg.is_swept { place.real.parent() } else { Some(&*place.real) };
        taken.is_some_and(|taken| home.starts_with(taken))
    }

    /// What to do instead, if `path` is one of Okami's files.
    fn way_around(&self, path: &Path) -> Option<&'static str> {
        let is_named = |path: &Path, name| path.file_name().is_some_and(|own| own == name);
        let is_near = |path: &Path| path.parent().is_some_and(|folder| self.is_near(folder));
        if SETTINGS.iter().any(|name| is_named(path, *name)) && is_near(path) {
            Some("the settings can be read, but ask the person to change them")
        } else if path.ancestors().any(|path| is_named(path, STORE) && is_near(path)) {
            Some("leave .okami out; `okami process clean` frees the space of its old records")
        } else {
            None
        }
    }

    /// Settings are also read from above a workspace, and a folder below can become one.
    fn is_near(&self, folder: &Path) -> bool {
        let ResolvedPath { spelled, real } = self.workspace();
        is_unknown(folder)
            || [spelled, real].iter().any(|own| own.starts_with(folder) || folder.starts_with(own))
    }
}
