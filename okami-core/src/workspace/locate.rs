//! Finding the workspace, and the actor, that a program's surroundings imply.

use std::path::{Path, PathBuf};

use super::context::Context;
use crate::model::Actor;
use crate::policy::{Inherited, Pins};
use crate::store::Store;
use crate::{Error, Result};

pub(crate) fn discover(folder: Option<&Path>) -> Result<Context> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let folder =
        match folder.map(Path::to_owned).or_else(|| variable("OKAMI_WORKSPACE").map(PathBuf::from))
        {
            Some(folder) => folder,
            None => nearest(
                &std::env::current_dir()
                    .map_err(|error| Error::io("find the current folder", error))?,
            ),
        };
    let context = Context::open(&folder)?;
    // A confined job is its agent's, whatever it has done to its environment.
    let known = (context.actor != Actor::Human).then(|| context.actor.name().into());
    match known.or_else(|| variable(Actor::VARIABLE)) {
        Some(name) => Context {
            pins: Pins { pinned: None, inherited: Some(Inherited::from_environment()?) },
            ..context
        }
        .agent(&name.to_string_lossy()),
        None => Ok(context),
    }
}

fn nearest(here: &Path) -> PathBuf {
    let default = here.join("workspaces/default");
    if default.is_dir() {
        return default;
    }
    // Outside a repository there is no telling where the project ends, so the search stays here.
    let levels = here.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    if levels == 0 {
        return here.to_owned();
    }
    let found = here.ancestors().take(levels + 1).find(|folder| Store::is_in_use(folder));
    found.unwrap_or(here).to_owned()
}
