//! Checking that a terminal of each shell, with the user's rc files, takes an agent's command.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::check::{Check, TIMEOUT};
use super::finding::{Finding, Health};
use super::trial::{self, Scratch, Trial};
use crate::model::InputState;
use crate::shell::Dialect;
use crate::workspace::terminal::command::{Run, run};
use crate::workspace::terminal::control::info;
use crate::workspace::terminal::open::{OpenTerminal, open_terminal};
use crate::{ErrorCode, Result, os};

const VERSION_TIMEOUT: Duration = Duration::from_secs(3);

/// The shell that a terminal gets by default comes first, and only that one can be broken.
pub(super) fn checks(scratch: &Scratch) -> Vec<Check> {
    let said = |finding: Finding| Check::start("shell", finding.health, move || vec![finding]);
    let named = std::env::var("SHELL").ok().filter(|name| !name.is_empty());
    let own = named.as_ref().and_then(|name| match name.contains('/') {
        true => Some(PathBuf::from(name)).filter(|path| os::is_executable(path)),
        false => os::find_on_path(name),
    });
    let mut checks = Vec::from_iter(named.filter(|_| own.is_none()).map(|name| {
        let detail =
            format_args!("SHELL is {name:?}, which is no program, so terminals get bash or sh");
        said(Health::Warning.of("shell", detail).with_remedy("set SHELL to the path of your shell"))
    }));
    let default = own.or_else(|| os::find_on_path("bash")).or_else(|| os::find_on_path("sh"));
    let mut start = |name: &str, path: Option<PathBuf>, if_bad: Health| {
        let Some(path) = path else {
            return checks.push(said(Health::Skipped.of(name, "not installed")));
        };
        let (trial, subject) = (scratch.trial(&format!("shell-{name}")), name.to_owned());
        checks
            .push(Check::start(name, if_bad, move || vec![check(&trial, &subject, &path, if_bad)]));
    };
    let default_name =
        default.as_deref().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    if default.is_some() {
        start(&default_name, default.clone(), Health::Broken);
    }
    for name in ["bash", "zsh", "fish", "sh"].into_iter().filter(|name| *name != default_name) {
        start(name, os::find_on_path(name), Health::Warning);
    }
    checks
}

fn check(trial: &Trial, name: &str, path: &Path, if_bad: Health) -> Finding {
    let Some(dialect) = Dialect::of(path) else {
        let detail = format_args!(
            "Okami has no hooks for {}, so agents cannot run commands in it",
            path.display()
        );
        return Health::Warning
            .of(name, detail)
            .with_remedy("open terminals with --shell bash, zsh or fish");
    };
    let default = (if_bad == Health::Broken).then(|| "(the default)".to_owned());
    let parts = [version(path, dialect), Some(format!("at {}", path.display())), default];
    let shell = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let shell = shell.strip_prefix("at ").unwrap_or(&shell);

    let tried = try_terminal(trial, path);
    let last_line = trial.clear();
    let fault = match tried {
        Ok(None) => {
            return Health::Ok.of(name, format_args!("{shell} ran a command at its prompt"));
        }
        Ok(Some(fault)) => fault.to_owned(),
        Err(error) => match error.code() {
            ErrorCode::Interrupted => {
                format!("was not at a marked prompt within {} s", TIMEOUT.as_secs())
            }
            ErrorCode::NotRunning => "ended by itself".to_owned(),
            ErrorCode::Busy => "did not take a command at its prompt".to_owned(),
            _ => format!("failed: {error}"),
        },
    };
    let shown =
        if last_line.is_empty() { last_line } else { format!("; it last showed {last_line:?}") };
    let files = match dialect {
        Dialect::Bash => "~/.bashrc",
        Dialect::Zsh => "~/.zshrc",
        Dialect::Fish => "~/.config/fish/config.fish",
        Dialect::Posix => "the file that ENV names",
    };
    if_bad.of(name, format_args!("{shell} {fault}{shown}")).with_remedy(format_args!(
        "look in {files} for what exits, asks, waits or starts another program such as tmux, \
         and skip that where {} is set; or open terminals with --no-rc",
        os::tree::MARKER
    ))
}

/// What went wrong, if it is no error.
fn try_terminal(trial: &Trial, shell: &Path) -> Result<Option<&'static str>> {
    let open = OpenTerminal::new("trial").shell(shell).ephemeral(true);
    let terminal = open_terminal(trial.context(), open)?;
    if info(&terminal).wait()?.input != InputState::Free {
        return Ok(Some("showed no marked prompt"));
    }
    let ran = run(&terminal, Run::new(trial::COMMAND).wait_for_prompt(TIMEOUT)).wait()?.command;
    let is_right = trial::is_its_result(ran.exit_code, &ran.output);
    Ok((!is_right).then_some("gave the wrong result for a command"))
}

/// Such as `5.2.15`. dash and its kin have no way to say.
fn version(shell: &Path, dialect: Dialect) -> Option<String> {
    if dialect == Dialect::Posix {
        return None;
    }
    let said = os::child::output(Command::new(shell).arg("--version"), VERSION_TIMEOUT).ok()?;
    let said = String::from_utf8_lossy(&said);
    let mut numbers = said.split(|c: char| !c.is_ascii_digit() && c != '.');
    numbers.find(|part| part.len() > 2 && part.contains('.')).map(str::to_owned)
}
