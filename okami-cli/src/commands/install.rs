//! `okami install`.

use std::path::PathBuf;

use okami_core::ErrorCode;
use serde_json::json;

use crate::failure::{Failure, Result};
use crate::output;

pub(super) fn run(address: &str, program: Option<PathBuf>, json: bool) -> Result<()> {
    let program = program.map_or_else(std::env::current_exe, Ok).map_err(|error| {
        Failure::new(
            ErrorCode::Io,
            format_args!("cannot find this program: {error}; give --program"),
        )
    })?;
    let path = okami_core::install(address, program)?;
    if json { output::print_json(&json!({"path": path})) } else { output::print_lines(&path) }
}
