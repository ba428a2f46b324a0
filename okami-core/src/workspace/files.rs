//! Reading and writing a file for a host, as far as this actor's commands could.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use derive_setters::Setters;
use nix::errno::Errno;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::context::Context;
use super::refusals::Attempt;
use super::sandbox::{judge, plan_isolation};
use crate::job::shell_line;
use crate::model::EntryKind;
use crate::os::{self, file};
use crate::policy::{SandboxMode, SandboxPolicy};
use crate::redact::{has_mark, redact_bytes, restore};
use crate::{Error, ErrorCode, Result, limits};

/// A file for [`Workspace::read_file`](crate::Workspace::read_file). Any path converts to one.
#[derive(Debug, Clone, SmartDefault, Setters, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[must_use]
pub struct ReadFile {
    /// A relative path starts at the workspace.
    #[schemars(extend("required" = true))]
    #[setters(skip)]
    path: PathBuf,
    /// Hide its secrets, for a model to read.
    redacted: bool,
    /// Refuse a file that is larger; 256 MiB by default.
    #[default(limits::RETURNED_BYTES)]
    max_bytes: usize,
}

/// A file for [`Workspace::write_file`](crate::Workspace::write_file). Any path converts to one.
#[derive(Debug, Clone, Default, Setters, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[must_use]
pub struct WriteFile {
    /// A relative path starts at the workspace.
    #[schemars(extend("required" = true))]
    #[setters(skip)]
    path: PathBuf,
    /// The data comes from a model, which has read the file redacted. Unchanged lines get their
    /// secrets back, and a write that would put a mark over any other is refused.
    redacted: bool,
}

impl ReadFile {
    /// The exact bytes of the file at `path`.
    pub fn new(path: impl AsRef<Path>) -> ReadFile {
        ReadFile { path: path.as_ref().into(), ..ReadFile::default() }
    }
}

impl WriteFile {
    /// Exactly the bytes that are given, to the file at `path`.
    pub fn new(path: impl AsRef<Path>) -> WriteFile {
        WriteFile { path: path.as_ref().into(), redacted: false }
    }
}

impl<P: AsRef<Path>> From<P> for ReadFile {
    fn from(path: P) -> ReadFile {
        ReadFile::new(path)
    }
}

impl<P: AsRef<Path>> From<P> for WriteFile {
    fn from(path: P) -> WriteFile {
        WriteFile::new(path)
    }
}

pub(crate) fn read(context: &Context, asked: ReadFile) -> Result<Vec<u8>> {
    let ReadFile { path, redacted, max_bytes } = asked;
    context.redacting(|| {
        let mut policy = context.policy()?;
        if policy.mode == SandboxMode::ReadOnly {
            policy.mode = SandboxMode::Normal;
        }
        let real = admit(context, &policy, &path, false)?;
        let file = file::open_to_read(&real).map_err(|error| failure("read", &path, &error))?;
        let bytes = contents(&file, &path, max_bytes)?;
        Ok(if redacted { redact_bytes(&context.redactor_near(&real), &bytes) } else { bytes })
    })
}

pub(crate) fn write(context: &Context, asked: WriteFile, data: &[u8]) -> Result<()> {
    let WriteFile { path, redacted } = asked;
    let (failed, restores) = (|error| failure("write", &path, &error), redacted && has_mark(data));
    context.redacting(|| {
        let real = admit(context, &context.policy()?, &path, true)?;
        let file = file::open_to_write(&real, restores).map_err(failed)?;
        if !restores {
            return replace(&file, data).map_err(failed);
        }
        let old = contents(&file, &path, limits::RETURNED_BYTES)?;
        let restored = restore(&context.redactor_near(&real), &old, data).map_err(|line| {
            let message = format!(
                "line {line} has [redacted] where {path:?} may have a secret, which would be lost (rule redacted); leave each such line as it is, or edit the file with a command such as sed"
            );
            Error::denied("redacted", Some(&path), message)
        })?;
        replace(&file, &restored).map_err(failed)
    })
}

/// The real path of a file that a command could read, or else one that it could write.
fn admit(context: &Context, policy: &SandboxPolicy, path: &Path, writes: bool) -> Result<PathBuf> {
    check(context, policy, path, writes).inspect_err(|error| {
        let cmd = format!("{} {}", if writes { "write" } else { "read" }, path.display());
        Attempt { kind: EntryKind::File, place: None, cmd: &cmd, env: &[] }.note(context, error);
    })
}

fn check(context: &Context, policy: &SandboxPolicy, path: &Path, writes: bool) -> Result<PathBuf> {
    let (spelled, action) = (context.root().join(path), if writes { "write" } else { "read" });
    let text = path.as_os_str().as_encoded_bytes();
    if text.is_empty() || text.contains(&0) {
        return Err(Error::invalid("the path is empty or holds a NUL byte; name a file"));
    }
    let real = file::resolve(&spelled).map_err(|error| failure(action, path, &error));
    for name in [path].into_iter().chain(real.as_deref().ok().filter(|&real| real != spelled)) {
        let word = shell_line([&*name.to_string_lossy()])?;
        let cmd = if writes { format!("cat >{word}") } else { format!("cat -- {word}") };
        judge(context, policy, (&cmd, b""), context.root(), &[])?;
    }
    let real = real?;
    if writes && text.ends_with(b"/") {
        return Err(failure(action, path, &Errno::EISDIR.into()));
    }
    let backend = policy.backend_for(&context.actor);
    if writes && !backend.is_local() && context.store.path().is_none() {
        // Only a store that is there can be kept from being written.
        context.store.prepare().map_err(|error| context.store.error(error))?;
    }
    let isolation = plan_isolation(context, (backend, policy), None)?;
    let Some(cause) = isolation.and_then(|it| it.obstacle(&real, writes)) else { return Ok(real) };
    let message = format!(
        "cannot {action} {path:?}: on the backend {backend}, {cause} (rule confined); keep within the workspace, or ask the person"
    );
    Err(Error::denied("confined", Some(path), message))
}

fn contents(file: &File, path: &Path, most: usize) -> Result<Vec<u8>> {
    let failed = |error| failure("read", path, &error);
    let size = usize::try_from(file.metadata().map_err(failed)?.len()).unwrap_or(usize::MAX);
    limits::check(&format!("{path:?}"), size, most, "bytes")?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).map_err(|error| failed(error.into()))?;
    // It may have grown, and the kernel's own files have no size.
    file.take((most as u64).saturating_add(1)).read_to_end(&mut bytes).map_err(failed)?;
    limits::check(&format!("{path:?}"), bytes.len(), most, "bytes or more").map(|()| bytes)
}

/// In place, so that it keeps its mode, owner and links. A full disk is noticed before any change.
fn replace(file: &File, data: &[u8]) -> io::Result<()> {
    let (old, new) = (file.metadata()?.len(), data.len() as u64);
    if new > old
        && let Err(error) = os::room::preallocate(file, old, new - old)
        && matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
    {
        return file.set_len(old).and(Err(error));
    }
    file.write_all_at(data, 0)?;
    if new < old { file.set_len(new) } else { Ok(()) }
}

fn failure(action: &str, path: &Path, cause: &io::Error) -> Error {
    let (code, why) = match cause.raw_os_error().map(Errno::from_raw) {
        Some(Errno::ENOENT) => (ErrorCode::NotFound, "there is no such file".into()),
        Some(Errno::ENXIO) => (ErrorCode::Io, "it is not a regular file".into()),
        _ => (ErrorCode::Io, cause.to_string()),
    };
    Error::new(code, format!("cannot {action} {path:?}: {why}")).caused_by(cause)
}
