//! The operations that need no object.

use std::path::PathBuf;

use okami_core::{Screen, Tool, Workspace};

use crate::arguments::{Arguments, With};
use crate::failure::Result;
use crate::handle::{Object, Reply, json, object, unknown};
use crate::{screen, session};

pub(crate) fn call(operation: &str, given: &Arguments) -> Result<Reply> {
    let kept = |workspace: Workspace| {
        let keeper: Option<PathBuf> = given.get("keeper")?;
        object(Object::Workspace(workspace.with(keeper, Workspace::with_keeper)))
    };
    match operation {
        "open" => kept(Workspace::open(given.text("folder")?)?),
        "discover" => {
            kept(Workspace::discover(given.get::<Option<PathBuf>>("folder")?.as_deref())?)
        }
        "session" => session::spawn(given),
        "screen" => {
            let (cols, rows) = (given.get("cols")?, given.get("rows")?);
            screen::reply(Screen::with_history(cols, rows, given.get("history")?)?)
        }
        "check" => json(given.policy()?.check(&given.cmd()?, given.text("cwd")?)?),
        "tools" => {
            let format = given.parse("format")?;
            json(Tool::all().iter().map(|tool| tool.definition(format)).collect::<Vec<_>>())
        }
        _ => unknown(operation),
    }
}
