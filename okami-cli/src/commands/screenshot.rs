//! `okami screenshot`.

use std::io::{self, IsTerminal};

use okami_core::{ErrorCode, Workspace};
use serde_json::json;

use crate::args::{ImageFormat, Screenshot};
use crate::failure::{Failure, Result};
use crate::output;

pub(super) fn run(workspace: &Workspace, given: Screenshot, json: bool) -> Result<()> {
    let Screenshot { name, output: path, format } = given;
    let invalid = |message: &str| Failure::new(ErrorCode::InvalidArgument, message);
    let (to_stdout, extension) = (path == *"-", path.extension().map(|it| it.to_ascii_lowercase()));
    let format = match (format, extension) {
        (Some(format), _) => format,
        (None, Some(extension)) if extension == "svg" => ImageFormat::Svg,
        (None, Some(extension)) if extension != "png" => {
            return Err(invalid("the file's name ends in neither .png nor .svg; pass --format"));
        }
        (None, _) => ImageFormat::Png,
    };
    if to_stdout && format == ImageFormat::Png && io::stdout().is_terminal() {
        return Err(invalid("a PNG would garble this terminal; name a file, or use a pipe"));
    }
    // A terminal is found as a process too, by its name.
    let screen = workspace.process(&name)?.screen()?;
    let image = match format {
        ImageFormat::Png => okami_image::png(&screen)?,
        ImageFormat::Svg => okami_image::svg(&screen).into_bytes(),
    };
    if to_stdout {
        return output::write(&mut io::stdout().lock(), &image);
    }
    std::fs::write(&path, image).map_err(|error| {
        Failure::new(ErrorCode::Io, format_args!("cannot write {}: {error}", path.display()))
    })?;
    let written =
        json!({"path": path.to_string_lossy(), "cols": screen.cols(), "rows": screen.rows()});
    if json { output::print_json(&written) } else { Ok(()) }
}
