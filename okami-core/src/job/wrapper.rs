//! Giving a command to a shell whose arguments do not show it.
//!
//! Under `bash -c 'pkill -f server; server'`, `pkill` finds that very bash. So the command travels
//! in a file in memory, which the shell closes before it evaluates the text. Where no such file can
//! be handed over, it travels in variables, which the shell unsets.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

use crate::policy::{LastCommand, is_unfinished, last_command};

/// The kernel takes at most 128 KiB in one variable.
const VARIABLE_BYTES: usize = 120_000;
/// The most newlines that are spent on keeping a line's number in error messages.
const MOST_PADDING: usize = 1000;

/// What bash runs itself, and so could not take its place.
const BUILTINS: &str = "! . : [ [[ alias bg bind break builtin caller cd compgen complete \
    compopt continue coproc declare dirs disown echo enable eval exec exit export false fc fg \
    getopts hash help history jobs kill let local logout mapfile popd printf pushd pwd read \
    readarray readonly return set shift shopt source suspend test time times trap true type \
    typeset ulimit umask unalias unset wait";

/// A command, and how a shell is to run it as `-c` would once it is in `$__okami`.
pub(super) struct Wrapper {
    text: String,
    run: String,
}

impl Wrapper {
    pub(super) fn new(cmd: &str) -> Wrapper {
        let (text, ending) = match handing_over(cmd) {
            Some((text, line)) => {
                let padding = "\n".repeat(line.min(MOST_PADDING));
                (text, format!("; case ${{__okami+x}} in x) exit;; esac; {padding}\"$@\""))
            }
            // A trap for errors would fire once more, for the `eval` itself.
            None if has_word(cmd, "ERR") && !is_unfinished(cmd) => {
                (format!("{cmd}\nexit"), String::new())
            }
            None => (cmd.to_owned(), String::new()),
        };
        // The space keeps a command from being taken for an option.
        let space = if cmd.starts_with('-') { " " } else { "" };
        Wrapper { text, run: format!("eval \"{space}$__okami\"{ending}") }
    }

    /// The arguments with which bash reads it from `file`, which it must inherit.
    pub(super) fn through_file(&self, file: &File) -> io::Result<Vec<OsString>> {
        file.write_all_at(format!("{}\0", self.text).as_bytes(), 0)?;
        let (fd, run) = (file.as_raw_fd(), &self.run);
        let script = format!("IFS= read -r -d '' __okami <&{fd}; exec {fd}<&-; {run}");
        Ok(vec!["-c".into(), script.into()])
    }

    /// The arguments with which any POSIX shell takes it from variables, which are added to `env`.
    pub(super) fn through_variables(&self, env: &mut Vec<(OsString, OsString)>) -> Vec<OsString> {
        let mut names = Vec::new();
        for part in crate::transcript::pieces(&self.text, VARIABLE_BYTES) {
            let name = format!("OKAMI_CMD_{}", names.len());
            env.push(((&name).into(), part.into()));
            names.push(name);
        }
        let script =
            format!("__okami=${}; unset {}; {}", names.join("$"), names.join(" "), self.run);
        vec!["-c".into(), script.into()]
    }
}

/// A shell lets the last program of `-c` take its place, so that the job's pid, signals and exit
/// are that program's. It never does so within `eval`. This rewrites that command to leave its
/// words in `$@` and unset `__okami`, for the wrapper to run. It also counts the lines before it.
fn handing_over(cmd: &str) -> Option<(String, usize)> {
    // Parsing a very long command again would slow its start.
    if cmd.len() > VARIABLE_BYTES {
        return None;
    }
    // With a trap the shell stays anyway, and an alias or a trace would meet the rewritten text.
    if ["trap", "alias", "xtrace"].iter().any(|word| has_word(cmd, word)) || sets_tracing(cmd) {
        return None;
    }
    let LastCommand { span, words } = last_command(cmd)?;
    let (assignments, words) =
        words.split_at(words.iter().take_while(|word| is_assignment(word)).count());
    let program = words.iter().find(|word| **word != "command")?.replace(['"', '\'', '\\'], "");
    let is_program = !BUILTINS.split_ascii_whitespace().any(|builtin| builtin == program)
        && !program.starts_with('(')
        && !program.ends_with([')', '`'])
        && !program.contains('=');
    // A process substitution is closed at the end of the command that has it.
    let has_pipe = |word: &&str| word.contains("<(") || word.contains(">(");
    if !is_program
        || assignments.iter().chain(words).any(has_pipe)
        || !assignments.iter().all(|word| can_follow(word))
    {
        return None;
    }
    let exports: String = assignments.iter().map(|word| format!("export {word}; ")).collect();
    let (before, after) = (&cmd[..span.start], &cmd[span.end..]);
    let text = format!("{before}{{ set -- {}; {exports}unset __okami; }}{after}", words.join(" "));
    Some((text, before.matches('\n').count()))
}

fn has_word(cmd: &str, word: &str) -> bool {
    cmd.split(|one: char| !one.is_ascii_alphanumeric()).any(|one| one == word)
}

/// Whether it has `set -x`, `set -v`, or either among other options.
fn sets_tracing(cmd: &str) -> bool {
    cmd.split("set ").skip(1).any(|rest| {
        let options = rest.split([';', '\n', '&']).next().unwrap_or_default();
        options.split(' ').any(|word| word.starts_with('-') && word.contains(['x', 'v']))
    })
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        name.starts_with(|one: char| !one.is_ascii_digit())
            && name.chars().all(|one| one.is_ascii_alphanumeric() || one == '_')
    })
}

/// Whether an assignment means the same to `export`, after `set --` has changed `$?` and `$@`.
fn can_follow(assignment: &str) -> bool {
    let is_named = |rest: &str| {
        let rest = rest.trim_start_matches('{');
        rest.starts_with(|one: char| one.is_ascii_alphabetic() || one == '(')
            && !rest.starts_with("PIPESTATUS")
    };
    // As an argument, a word has its braces expanded.
    !assignment.replace("${", "").contains('{')
        && !assignment.contains("=(")
        && assignment.split('$').skip(1).all(is_named)
}
