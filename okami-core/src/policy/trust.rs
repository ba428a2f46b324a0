//! Keeping the settings files from loosening the policy that the person has accepted.

use std::path::Path;

use serde_json::{Value, json};

use super::sandbox::DEFAULT_MEMORY_MB;
use super::{Backend, SandboxPolicy};

/// With no backend named, agents are confined and the person is not.
fn rank(backend: Option<Backend>) -> u8 {
    backend.map_or(1, |named| 2 * named as u8)
}

/// What the files have `asked` for, less all in it that is looser than `accepted`.
pub(crate) fn held_to(asked: &SandboxPolicy, accepted: &SandboxPolicy) -> SandboxPolicy {
    let mut held = asked.clone();
    if !held.mode.is_at_least(accepted.mode) {
        held.mode = accepted.mode;
    }
    if rank(held.backend) < rank(accepted.backend) {
        held.backend = accepted.backend;
        if accepted.backend == Some(Backend::Docker) {
            held.image.clone_from(&accepted.image);
        }
    }
    let network = asked.has_network() && accepted.has_network();
    if held.has_network() != network {
        held.network = Some(network).filter(|_| network || held.backend != Some(Backend::Docker));
    }
    let memory = |policy: &SandboxPolicy| policy.memory_mb.unwrap_or(DEFAULT_MEMORY_MB);
    if accepted.backend == Some(Backend::Docker) && memory(&held) > memory(accepted) {
        held.memory_mb = accepted.memory_mb;
    }
    held.protect.extend(accepted.protect.iter().filter(|it| !asked.protect.contains(it)).cloned());
    held.allow.retain(|pattern| accepted.allow.contains(pattern));
    held.writable.retain(|folder| accepted.writable.contains(folder));
    held
}

/// A line for each setting that differs, such as `mode: normal → yolo` or `allow: + .env`.
pub(crate) fn differences(from: &SandboxPolicy, to: &SandboxPolicy) -> Vec<String> {
    let text = |value: &Value| match value {
        Value::Null => "unset".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let (old, new) = (json!(from), json!(to));
    let changed = ["mode", "backend", "image", "network", "memory_mb"].into_iter();
    let changed = changed.filter(|key| old[key] != new[key]);
    let mut lines = Vec::from_iter(
        changed.map(|key| format!("{key}: {} → {}", text(&old[key]), text(&new[key]))),
    );
    for (key, old, new) in [
        ("protect", &from.protect, &to.protect),
        ("allow", &from.allow, &to.allow),
        ("writable", &from.writable, &to.writable),
    ] {
        for (sign, these, others) in [('-', old, new), ('+', new, old)] {
            let only = these.iter().filter(|one| !others.contains(one));
            lines.extend(only.map(|one| format!("{key}: {sign} {one}")));
        }
    }
    lines
}

/// `policy` as it would be had its workspace been moved.
pub(crate) fn moved(mut policy: SandboxPolicy, from: &Path, to: &Path) -> SandboxPolicy {
    let [from, to] = [from, to].map(|root| format!("{}/", root.display()));
    let rebase = |paths: &mut [String], from: &str, to: &str| {
        for path in paths.iter_mut().filter(|path| path.starts_with(from)) {
            path.replace_range(..from.len(), to);
        }
    };
    rebase(&mut policy.writable, &from, &to);
    let [from, to] = [from, to].map(|root| globset::escape(&root));
    rebase(&mut policy.protect, &from, &to);
    rebase(&mut policy.allow, &from, &to);
    policy
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SandboxMode;

    fn random(random: &mut fastrand::Rng) -> SandboxPolicy {
        let backends = [Backend::Local, Backend::Confined, Backend::Masked, Backend::Docker];
        let modes = [SandboxMode::ReadOnly, SandboxMode::Normal, SandboxMode::Yolo];
        let mut list =
            || ["a", "b"].into_iter().filter(|_| random.bool()).map(Into::into).collect();
        let (protect, allow, writable) = (list(), list(), list());
        SandboxPolicy {
            mode: modes[random.usize(..3)],
            backend: backends.get(random.usize(..5)).copied(),
            image: random.bool().then(|| "image".into()),
            network: [true, false].get(random.usize(..3)).copied(),
            memory_mb: [10, 10_000].get(random.usize(..3)).copied(),
            protect,
            allow,
            writable,
        }
    }

    #[test]
    fn what_holds_is_looser_than_neither_and_stays_as_it_is() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let (asked, accepted) = (random(&mut rng), random(&mut rng));
            let held = held_to(&asked, &accepted);
            for other in [&asked, &accepted] {
                let is_tight = held.mode.is_at_least(other.mode)
                    && rank(held.backend) >= rank(other.backend)
                    && (other.has_network() || !held.has_network())
                    && other.protect.iter().all(|one| held.protect.contains(one))
                    && held.allow.iter().all(|one| other.allow.contains(one))
                    && held.writable.iter().all(|one| other.writable.contains(one));
                assert!(is_tight, "{asked:?} {accepted:?} {held:?}");
            }
            assert_eq!(held_to(&asked, &held), held, "{asked:?} {accepted:?}");
            assert_eq!(held_to(&asked, &asked), asked);
            assert_eq!(differences(&held, &asked).is_empty(), held == asked);
        }
    }
}
