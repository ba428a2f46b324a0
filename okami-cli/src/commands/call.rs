//! `okami call`.

use std::io;

use okami_core::{ErrorCode, Workspace};
use serde_json::Value;

use crate::failure::{Failure, Result};
use crate::{open, output};

pub(super) fn run(agent: &Workspace, tool: &str, arguments: Option<String>) -> Result<()> {
    let invalid = |cause: &dyn std::fmt::Display| {
        Failure::new(
            ErrorCode::InvalidArgument,
            format_args!("the arguments are not JSON: {cause}"),
        )
    };
    let text = match arguments {
        Some(dash) if dash == "-" => {
            io::read_to_string(io::stdin()).map_err(|error| invalid(&error))?
        }
        given => given.unwrap_or_default(),
    };
    let arguments = match text.trim_start_matches('\u{feff}').trim() {
        "" => Value::Null,
        json => serde_json::from_str(json).map_err(|error| invalid(&error))?,
    };
    open::warn_of_settings(agent);
    output::print_json(&agent.call(tool, arguments)?)
}
