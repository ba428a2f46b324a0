//! The sandbox settings that hold, which the files can tighten and only the person can loosen.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::{documents, files};
use crate::policy::{SandboxPolicy, trust};
use crate::settings::Settings;
use crate::{Error, Result};

#[derive(Default, Serialize, Deserialize)]
struct Accepted {
    /// Where the workspace was, since the paths in `sandbox` are absolute.
    workspace: String,
    sandbox: SandboxPolicy,
}

fn path(layout: &Layout) -> PathBuf {
    layout.root().join("policy.json")
}

/// The defaults, if nothing else has been accepted.
pub(super) fn read(layout: &Layout, workspace: &Path) -> Result<SandboxPolicy> {
    let Accepted { workspace: then, sandbox } = documents::load(&path(layout))?;
    Ok(if Path::new(&then) == workspace {
        sandbox
    } else {
        trust::moved(sandbox, then.as_ref(), workspace)
    })
}

/// Notes what the files have tightened, so that it outlasts them.
pub(super) fn tighten(layout: &Layout, workspace: &Path) -> Result<()> {
    change(layout, workspace, |files| Ok((files.hold_to(&read(layout, workspace)?).sandbox, ())))
}

/// Accepts what the files say now, and returns what that has loosened.
pub(super) fn trust(layout: &Layout, workspace: &Path) -> Result<Vec<String>> {
    change(layout, workspace, |files| {
        // This is also the way to replace one that is damaged.
        let before = read(layout, workspace).unwrap_or_default();
        Ok((files.sandbox.clone(), files.hold_to(&before).untrusted))
    })
}

fn change<T>(
    layout: &Layout,
    workspace: &Path,
    decide: impl FnOnce(Settings) -> Result<(SandboxPolicy, T)>,
) -> Result<T> {
    documents::locked(&layout.root().join("policy.lock"), || {
        let ((sandbox, result), path) = (decide(Settings::load(workspace)?)?, path(layout));
        let accepted = Accepted { workspace: workspace.display().to_string(), sandbox };
        let saved = documents::json(&accepted).and_then(|it| files::replace_durably(&path, &it));
        saved
            .map(|()| result)
            .map_err(|error| Error::io(format_args!("write {}", path.display()), error))
    })
}
