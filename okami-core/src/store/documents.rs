//! JSON files with a format of their own, each replaced whole under a lock.

use std::io;
use std::path::Path;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files;
use crate::graph::FORMAT;
use crate::os::lock::{self, LockMode};
use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    body: T,
}

/// The default if there is no such file.
pub(super) fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    #[derive(Deserialize)]
    struct Nothing {}
    let failed =
        |cause: &dyn std::fmt::Display| Error::io(format_args!("read {}", path.display()), cause);
    let damaged = |error| {
        failed(&format_args!("it is damaged ({error}); mend it, or remove it to start anew"))
    };
    let Some(bytes) = files::optional(files::read(path)).map_err(|error| failed(&error))? else {
        return Ok(T::default());
    };
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    match serde_json::from_slice(bytes) {
        Ok(Versioned { format: ..=FORMAT, body }) => Ok(body),
        other => match (serde_json::from_slice::<Versioned<Nothing>>(bytes), other) {
            (Ok(Versioned { format: ..=FORMAT, .. }), Err(error)) | (Err(error), _) => {
                Err(damaged(error))
            }
            (Ok(Versioned { format, .. }), _) => Err(failed(&format_args!(
                "it has format {format} and this Okami reads up to {FORMAT}; upgrade Okami"
            ))),
        },
    }
}

pub(super) fn json(body: &impl Serialize) -> io::Result<Vec<u8>> {
    Ok(serde_json::to_vec_pretty(&Versioned { format: FORMAT, body })?)
}

pub(super) fn locked<T>(path: &Path, act: impl FnOnce() -> Result<T>) -> Result<T> {
    let failed = |error| Error::io(format_args!("lock {}", path.display()), error);
    let file = files::open_or_create(path).map_err(failed)?;
    let locked = lock::lock(&file, LockMode::Exclusive, TIMEOUT).map_err(failed)?;
    let _locked = locked.ok_or_else(|| failed(io::Error::other("another process holds it")))?;
    act()
}
