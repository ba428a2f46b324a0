//! The sandbox policy, and secrets.

use okami_core::SandboxPolicy;
use serde::Deserialize;
use serde_json::json;

use crate::args::{Text, with};
use crate::boundary::{answer, give, run};
use crate::bytes::Bytes;
use crate::error::{Error, Fallible};
use crate::result::Json;
use crate::workspace::{Workspace, opened};

/// The core's own form passes over an unknown key, and a misspelt `protect` would protect nothing.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Policy {
    mode: Option<String>,
    backend: Option<String>,
    image: Option<String>,
    network: bool,
    memory_mb: Option<u64>,
    protect: Vec<String>,
    allow: Vec<String>,
}

impl Policy {
    fn build(self) -> Fallible<SandboxPolicy> {
        let mode = self.mode.as_deref().map(str::parse).transpose()?.unwrap_or_default();
        let backend = self.backend.as_deref().map(str::parse).transpose()?.unwrap_or_default();
        let policy = SandboxPolicy::new(mode).with_backend(backend).with_network(self.network);
        let policy = with(policy, self.image, SandboxPolicy::with_image);
        let policy = with(policy, self.memory_mb, SandboxPolicy::with_memory_mb);
        let policy = self.protect.into_iter().fold(policy, SandboxPolicy::protect);
        Ok(self.allow.into_iter().fold(policy, SandboxPolicy::allow))
    }
}

/// A new handle with a pinned policy, which the settings cannot loosen. `policy` is a JSON object
/// with any of `mode`, `backend`, `image`, `network`, `memory_mb`, `protect` and `allow`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_with_policy(
    workspace: Option<&Workspace>,
    policy: Text,
    out: Option<&mut *mut Workspace>,
) -> Option<Box<Error>> {
    give(out, || {
        policy.required("policy")?;
        let policy = policy.parse::<Policy>("policy")?.build()?;
        Ok(Workspace(opened(workspace)?.clone().with_policy(policy)?))
    })
}

/// The policy that holds now, in the form that `okami_workspace_with_policy` takes.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_policy(
    workspace: Option<&Workspace>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let policy = opened(workspace)?.policy()?;
        let mut described = json!(policy);
        described["backend"] = json!(policy.backend());
        Ok(described)
    })
}

/// Judges a shell line as a start would, and runs nothing. `cwd` is optional.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_check(
    workspace: Option<&Workspace>,
    cmd: Text,
    cwd: Text,
) -> Option<Box<Error>> {
    run(|| Ok(opened(workspace)?.check(cmd.required("cmd")?, cwd.optional("cwd")?.unwrap_or("."))?))
}

/// Hides `value` in output from now on. It is kept only in memory.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_register_secret(
    workspace: Option<&Workspace>,
    value: Text,
) -> Option<Box<Error>> {
    run(|| Ok(opened(workspace)?.register_secret(value.required("value")?)?))
}

/// `text` with `[redacted]` in place of each of the workspace's secrets.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_redact(
    workspace: Option<&Workspace>,
    text: Text,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || {
        Ok(Bytes::new(opened(workspace)?.redactor().redact(text.required("text")?).into_owned()))
    })
}
