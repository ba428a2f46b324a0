//! Finding and reading `okami.yaml`.

mod document;
mod reader;

use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::model::{Actor, Seconds};
use crate::policy::{SETTINGS, SandboxPolicy, trust};
use crate::{Error, ErrorCode, Result};

/// A workspace's settings: `okami.yaml` from it or the nearest folder above, with
/// `okami.local.yaml` laid over it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Settings {
    /// How long a finished process is kept: `retention.processes.ttl_hours`.
    #[serde(with = "Seconds")]
    pub ttl: Duration,
    /// The cap on each process's log: `retention.processes.max_log_mb`, in millions of bytes.
    pub max_log_bytes: u64,
    /// The section `sandbox`, as far as it holds. A host's pin or an agent's process can hold it
    /// stricter.
    pub sandbox: SandboxPolicy,
    /// What the files would loosen, such as `mode: normal → yolo`. It holds once the person trusts it.
    pub untrusted: Vec<String>,
    /// The files that were read.
    #[serde(serialize_with = "lossy_paths")]
    pub files: Vec<PathBuf>,
    /// What the files say that has no effect. Show these to the person.
    pub warnings: Vec<String>,
}

/// A warning for each thing that `sandbox` asks for and cannot have.
fn without_effect(sandbox: &SandboxPolicy) -> impl Iterator<Item = String> {
    let is_open = sandbox.network == Some(false)
        && sandbox.backend_for(&Actor::Agent(String::new())).is_local();
    let network = "sandbox.network: false has no effect, since jobs run on the backend local";
    let is_missing = |folder: &&String| match Path::new(folder).strip_prefix("~") {
        Ok(below) => std::env::home_dir().is_none_or(|home| !home.join(below).exists()),
        Err(_) => !Path::new(folder).exists(),
    };
    let missing = sandbox.writable.iter().filter(is_missing).map(|folder| {
        format!("sandbox.writable: {folder:?} does not exist, and a confined job cannot make it")
    });
    is_open.then(|| network.to_owned()).into_iter().chain(missing)
}

/// With U+FFFD for what is not UTF-8.
fn lossy_paths<S: Serializer>(paths: &[PathBuf], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}

impl Settings {
    /// The default settings.
    pub(crate) fn usual() -> Settings {
        Settings {
            ttl: Duration::from_secs(24 * 3600),
            max_log_bytes: 256_000_000,
            warnings: Vec::new(),
            untrusted: Vec::new(),
            sandbox: SandboxPolicy::default(),
            files: Vec::new(),
        }
    }

    /// Takes out of the section `sandbox` all that is looser than what was `accepted`.
    pub(crate) fn hold_to(mut self, accepted: &SandboxPolicy) -> Settings {
        let held = trust::held_to(&self.sandbox, accepted);
        if held != self.sandbox {
            self.untrusted = trust::differences(&held, &self.sandbox);
        }
        Settings { sandbox: held, ..self }
    }

    /// Has a refusal say so if the files ask for what does not hold.
    pub(crate) fn explain(&self, error: Error) -> Error {
        if error.code() != ErrorCode::PolicyDenied || self.untrusted.is_empty() {
            return error;
        }
        error.with_note(
            "The settings files are looser than the policy that holds, until the person runs okami policy trust",
        )
    }

    /// Reads the files of the workspace in `root`, and believes them.
    pub(crate) fn load(root: &Path) -> Result<Settings> {
        let mut settings = Settings::usual();
        // A link that leads nowhere is an error, and not the lack of a policy.
        let nearest = |name| {
            root.ancestors()
                .map(|folder| folder.join(name))
                .find(|path| path.symlink_metadata().is_ok())
        };
        let [shared, local] = SETTINGS.map(nearest);
        let top = shared.as_deref().and_then(Path::parent).unwrap_or(Path::new("/"));
        let local = local.filter(|path| path.starts_with(top));
        for path in shared.iter().chain(&local) {
            let retention = reader::read(path, &mut settings.sandbox, &mut settings.warnings)?;
            settings.ttl = retention.ttl.unwrap_or(settings.ttl);
            settings.max_log_bytes = retention.max_log_bytes.unwrap_or(settings.max_log_bytes);
            settings.files.push(path.clone());
        }
        settings.warnings.extend(without_effect(&settings.sandbox));
        Ok(settings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_with_no_end_is_an_error_and_not_a_hang() {
        let scratch = tempfile::tempdir().unwrap();
        let (path, fifo) = (scratch.path().join(SETTINGS[0]), scratch.path().join("fifo"));
        nix::unistd::mkfifo(&fifo, nix::sys::stat::Mode::S_IRWXU).unwrap();
        for (target, cause) in [(&*fifo, "FIFO"), (Path::new("/dev/zero"), "16 MiB")] {
            std::os::unix::fs::symlink(target, &path).unwrap();
            let error = Settings::load(scratch.path()).unwrap_err();
            assert_eq!(error.code(), ErrorCode::InvalidConfig);
            assert!(error.message().contains(cause), "{error}");
            std::fs::remove_file(&path).unwrap();
        }
    }
}
