//! `okami call`.

use std::io::{self, Read};

use okami_core::{ErrorCode, Workspace};
use serde_json::Value;

use crate::failure::{Failure, Result};
use crate::outline::{MOST_BYTES, Outline};
use crate::{open, output, title};

pub(super) fn run(agent: &Workspace, tool: &str, arguments: Option<String>) -> Result<()> {
    let invalid = |cause: &dyn std::fmt::Display| {
        Failure::new(
            ErrorCode::InvalidArgument,
            format_args!("the arguments are not JSON: {cause}"),
        )
    };
    title::hide(arguments.as_slice());
    let text = match arguments {
        Some(dash) if dash == "-" => {
            let mut bytes = Vec::new();
            let mut input = io::stdin().take(MOST_BYTES as u64 + 1);
            input.read_to_end(&mut bytes).map_err(|error| invalid(&error))?;
            let mut outline = Outline::default();
            outline.feed(&bytes);
            if let Some(cause) = outline.excess() {
                let message = format!("the input cannot be read: {cause}");
                return Err(Failure::new(ErrorCode::LimitExceeded, message));
            }
            String::from_utf8(bytes).map_err(|error| invalid(&error))?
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
