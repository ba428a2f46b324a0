//! Finding the workspace, and the actor, that a program's surroundings imply.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::context::Context;
use crate::model::Actor;
use crate::policy::{Inherited, Pins};
use crate::store::Store;
use crate::{Error, Result};

pub(crate) fn discover(folder: Option<&Path>) -> Result<Context> {
    let here =
        || std::env::current_dir().map_err(|error| Error::io("find the current folder", error));
    let folder = named(folder).map_or_else(|| here().map(|here| nearest(&here)), Ok)?;
    let context = Context::open(&folder)?;
    // A confined job is its agent's, whatever it has done to its environment.
    match inherited(Some(&context.actor).filter(|actor| **actor != Actor::Human))? {
        Some((name, pins)) => Context { pins, ..context }.agent(&name),
        None => Ok(context),
    }
}

/// `folder`, or else what the environment names.
pub(crate) fn named(folder: Option<&Path>) -> Option<PathBuf> {
    folder.map(Path::to_owned).or_else(|| variable("OKAMI_WORKSPACE").map(PathBuf::from))
}

/// Inside an agent's process: the agent's name, unless that is `known`, and what holds its policy.
pub(crate) fn inherited(known: Option<&Actor>) -> Result<Option<(String, Pins)>> {
    let given = || variable(Actor::VARIABLE).map(|name| name.to_string_lossy().into_owned());
    let Some(name) = known.map(|actor| actor.name().to_owned()).or_else(given) else {
        return Ok(None);
    };
    Ok(Some((name, Pins { pinned: None, inherited: Some(Inherited::from_environment()?) })))
}

fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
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
