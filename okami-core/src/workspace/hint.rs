//! Telling an agent that a prompt is the person's, or that confinement may be why a command failed.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::Kind;
use crate::policy::Backend;
use crate::store::Record;

/// How programs word a denied write, and how `sudo` and its kin fail with no new privileges.
static DENIAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r"(?im)permission denied($|[^ ]| [^(]| \(os)|read-only file ?system|\bE(ACCES|ROFS)\b|PermissionDenied|AccessDenied|(can't|cannot|could not|unable to) open file for writing|readonly database|unable to create temporary object directory|no.new.privileges|^(sudo|doas|pkexec|su): ";
    Regex::new(pattern).ok()
});

/// How they word the lack of sockets, besides that.
static NO_NETWORK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?i)(could not|couldn't|failed to) (resolve|connect)|name resolution|EAI_AGAIN")
        .ok()
});

/// What a shell gives for a file that lacks the right to execute, which no backend takes away.
const NOT_EXECUTABLE: i32 = 126;
const ESCALATE: &str = " with escalate: true and a reason, for the person to approve;";
const REPEAT: &str = " or repeat the call";

/// For a model whose tool is a framework's, and so has no `escalate`.
pub(super) fn without_escalation(hint: String) -> String {
    hint.replace(&format!("{REPEAT}{ESCALATE}"), "")
}

/// For a process, or a command in a terminal, that has this `output` and perhaps an `exit_code`.
pub(super) fn hint(
    record: &Record,
    needs_person: bool,
    exit_code: Option<i32>,
    output: &str,
) -> Option<String> {
    if !needs_person {
        return confinement(record, exit_code, output);
    }
    Some(format!(
        "This prompt is for a secret, and is the person's to answer. Tell them to run okami attach {}, and wait with until: exit.",
        record.id
    ))
}

fn confinement(record: &Record, exit_code: Option<i32>, output: &str) -> Option<String> {
    let has_failed = record.backend.confines()
        && exit_code.is_some_and(|code| code != 0 && code != NOT_EXECUTABLE);
    let is_offline = record.grants.as_ref().is_some_and(|it| !it.network);
    let shows = |pattern: &Option<Regex>| pattern.as_ref().is_some_and(|it| it.is_match(output));
    if !(has_failed && (shows(&DENIAL) || is_offline && shows(&NO_NETWORK))) {
        return None;
    }
    let (mut cannot, mut settings) = (vec!["use sudo"], vec!["sandbox.writable"]);
    if is_offline {
        cannot.push("use the network");
        settings.push("sandbox.network");
    }
    if record.backend == Backend::Masked {
        cannot.push("read protected files");
        settings.push("sandbox.allow");
    }
    if std::env::home_dir().is_some_and(|home| home.starts_with(&record.cwd)) {
        cannot.push("change the home's dot files, or make anything new at its top");
    }
    let again = match record.kind {
        Kind::Terminal => " or give it to run_shell",
        _ => REPEAT,
    };
    Some(format!(
        "Confinement may be the cause: on the backend {}, a command writes only to the workspace, temporary folders and package caches, and cannot {}. Keep within that;{again}{ESCALATE} or ask the person to change {} and run okami policy trust.",
        record.backend,
        cannot.join(", nor "),
        settings.join(" or "),
    ))
}
