//! The page's files, which are built into the program and hold nothing of any workspace.

use hyper::body::Bytes;
use okami_core::ErrorCode;

use crate::failure::{Failure, Result};

const SCRIPT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/page.js"));
const STYLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/page.css"));

pub(super) fn check_built() -> Result<()> {
    if SCRIPT.is_empty() {
        let message = "this okami was built without its page; install Node 20 or later with npm, and build or install it again with OKAMI_PAGE=required set, as in `OKAMI_PAGE=required cargo install --locked --path okami-cli`";
        return Err(Failure::new(ErrorCode::NotFound, message));
    }
    Ok(())
}

/// The type and the bytes of the file at `path`.
pub(super) fn find(path: &str) -> Option<(&'static str, Bytes)> {
    let (kind, bytes): (_, &[u8]) = match path {
        "/" => ("text/html; charset=utf-8", include_bytes!("../../../page/static/index.html")),
        "/icon.svg" => ("image/svg+xml", include_bytes!("../../../page/static/icon.svg")),
        "/page.js" => ("text/javascript; charset=utf-8", SCRIPT),
        "/page.css" => ("text/css; charset=utf-8", STYLE),
        _ => return None,
    };
    Some((kind, rebuilt(path).unwrap_or(Bytes::from_static(bytes))))
}

/// A debug build takes the script and the styles from `$OKAMI_PAGE_FOLDER`, for work on the page.
fn rebuilt(path: &str) -> Option<Bytes> {
    let folder = std::env::var("OKAMI_PAGE_FOLDER").ok().filter(|_| cfg!(debug_assertions))?;
    std::fs::read(folder + path).ok().map(Bytes::from)
}
