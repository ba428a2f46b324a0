//! The script that runs an agent's command, and the lines that are typed at a shell we did not start.

use super::plain::PlainCommand;
use super::subshell::needs_subshell;
use super::{Dialect, hooks};

/// The hooks' variables that change during a command, which `set -a` exports.
const HOOK_VARIABLES: &str =
    "__okami_s __okami_at __okami_due __okami_trap __okami_exits __okami_back __okami_before";

/// The shell that a script is for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TargetShell {
    pub dialect: Dialect,
    /// Okami started this shell, so it has the private files.
    pub local: bool,
    /// The terminal's settings would garble output, so the script waits for the keeper to repair them.
    pub needs_repair: bool,
    /// A command that starts no program may have the brief marks, with no wait at its end.
    pub may_skip_wait: bool,
}

/// One command between its marks.
#[derive(Debug)]
pub(crate) struct Script {
    pub text: String,
    /// Nothing else could keep the command from ending the shell, so it runs in a subshell.
    pub subshell: bool,
    number: u64,
}

/// Whether `cmd` has one of these `words`, wherever it may be a command.
fn mentions(cmd: &str, words: &[&str]) -> bool {
    cmd.split(|c: char| c.is_whitespace() || ";&|({".contains(c)).any(|word| words.contains(&word))
}

/// `run` in a subshell, and what has the shell take over the folder and the exports that it ends
/// with, but for the command's own `variables`. One that `has_own_folder` leaves the shell's be.
fn in_subshell(
    target: TargetShell,
    run: &str,
    variables: &[(&str, &str)],
    has_own_folder: bool,
) -> (String, String) {
    // A cancel sends it USR1 too, since bash goes on with its line if its program handles INT.
    let interrupt = "trap '__okami_quit 130' INT USR1";
    if !target.local {
        return (format!("( {interrupt}; {run} )"), String::new());
    }
    let names: String = variables.iter().map(|(name, _)| format!(" {name}")).collect();
    let folder = if has_own_folder { "unset PWD OLDPWD" } else { "export PWD" };
    let list = format!(
        r#"{{ set +eux; unset{names} {HOOK_VARIABLES}; {folder}; export -p; }} >|"$__okami_x" 2>/dev/null"#
    );
    // The command may replace this trap, so the list is made after it as well.
    let run = format!(
        r#": >|"$__okami_x"; ( {interrupt}; trap '{list}' EXIT; {run}; {{ set -- $?; {list}; }} 2>/dev/null; __okami_quit $1 )"#
    );
    let source = if target.dialect == Dialect::Posix { "command ." } else { "builtin ." };
    let take_over = format!(
        r#"__okami_r=$PWD; {source} "$__okami_x"; [ "$PWD" = "$__okami_r" ] || {{ __okami_f=$PWD PWD=$__okami_r; \cd -- "$__okami_f"; }} >/dev/null;"#
    );
    (run, take_over)
}

/// What keeps `cmd` from ending the shell by `-e`, or from leaving traps in it.
fn guards(target: TargetShell, cmd: &str, subshell: bool) -> String {
    // A sourced file that sets `-e` and fails ends the command, unless the person has a trap.
    let fail = "{ ((__okami_r = $?, 1)); [[ $- != *e* ]]; } 2>/dev/null || __okami_exit $__okami_r";
    let pipefail = "[[ -o pipefail ]] || __okami_o=$__okami_o!;";
    let restore = "[[ ! ${__okami_saved-} ]] || __okami_restore;";
    let errors = match target.dialect {
        Dialect::Bash if subshell => restore.to_owned(),
        Dialect::Bash => format!(
            r#"{restore} {pipefail} trap -p ERR >|"$__okami"; [[ -s $__okami ]] || {{ \set -E; __okami_trap=E; trap '{fail}' ERR; }};"#
        ),
        Dialect::Zsh if !subshell => format!(
            r#"{pipefail} trap >|"$__okami"; [[ $(<"$__okami") == *ERR* ]] || {{ __okami_trap=-; trap '{fail}' ERR; }};"#
        ),
        _ => String::new(),
    };
    match target.local && !subshell && mentions(cmd, &["trap", "source", "."]) {
        true => format!(r#"trap >|"$__okami"; __okami_guard_signals; {errors}"#),
        false => errors,
    }
}

/// A first line that runs a plain `cmd` with no guards and returns, if the shell is fit for that.
/// The shell then never parses the rest of the script. Either way it notes the last status.
fn shortcut(target: TargetShell, number: u64, assignments: &str, cmd: &str) -> Option<String> {
    let TargetShell { dialect, local, needs_repair, may_skip_wait } = target;
    let has_shortcut = local && !needs_repair && matches!(dialect, Dialect::Bash | Dialect::Zsh);
    let plain = PlainCommand::parse(cmd).filter(|_| has_shortcut)?;
    let mark = if plain.is_brief && may_skip_wait { "B" } else { "S" };
    // In quotes, so that no global alias of zsh's applies.
    let words = [mark, cmd].into_iter().chain(plain.names).map(|word| dialect.quote(word));
    let words = words.collect::<Vec<_>>().join(" ");
    Some(format!("{assignments}__okami_plain {number} {words} && return $__okami_s\n"))
}

impl Script {
    /// The command alone gets `variables`, and runs in the absolute folder `cwd`.
    pub(crate) fn new(
        target: TargetShell,
        number: u64,
        variables: &[(&str, &str)],
        cmd: &str,
        cwd: Option<&str>,
    ) -> Script {
        let TargetShell { dialect, local, needs_repair, .. } = target;
        // After an interrupt, dash has no hook from which to go back.
        let subshell = needs_subshell(cmd, dialect) || (cwd.is_some() && dialect == Dialect::Posix);
        let enter = cwd.map_or_else(String::new, |cwd| {
            let cd = if dialect == Dialect::Posix { r"\cd --" } else { "__okami_enter" };
            format!("{cd} {} && ", dialect.quote(cwd))
        });
        let assignments: String = variables
            .iter()
            .map(|(name, value)| format!("{name}={} ", dialect.quote(value)))
            .collect();
        // The space keeps a command from being taken for an option.
        let code = dialect.quote(&format!(" {cmd}"));
        let begin = format!("__okami_begin {number} {}", if needs_repair { "repair" } else { "" });
        // The next prompt is too late to list a secret that the command both exports and prints,
        // and dash has no hook there.
        let may_export =
            mentions(cmd, &["export", "declare", "typeset", "set", "source", ".", "eval"]);
        let list = if may_export || dialect == Dialect::Posix { "list" } else { "" };
        if dialect == Dialect::Fish {
            let (find, run) = match subshell {
                true => ("set -l __okami_fish (status fish-path); ", "$__okami_fish -c"),
                false => ("", "eval"),
            };
            let text = format!(
                "{find}{begin}; {enter}{assignments}{run} {code}; __okami_end $status {list}; set -g __okami_whole 1\n"
            );
            return Script { text, subshell, number };
        }
        // To dash, assignments before a bare `eval` are for good. To zsh, `command eval` is a program.
        let eval = if dialect == Dialect::Posix { "${__okami_k+command} eval" } else { r"\eval" };
        let run = format!("{enter}{assignments}{eval} {code}");
        let (run, take_over) = match subshell {
            true => in_subshell(target, &run, variables, cwd.is_some()),
            false => (run, String::new()),
        };
        // zsh forgets a function's change to `-x`.
        let trace = match dialect {
            Dialect::Bash => "",
            _ => r"case $__okami_o in *x*) ;; *) \set +x;; esac;",
        };
        let end = |status| {
            format!("{{ __okami_undo {status}; {trace} {take_over} }} 2>/dev/null; __okami_end")
        };
        let body = match dialect {
            // With no command under way, the interrupt is the one that stands for `exit`.
            Dialect::Zsh => format!(
                "{{ {run}; }} always {{ {{ __okami_r=$?; [[ -n $__okami_at ]] || TRY_BLOCK_INTERRUPT=0; }} 2>/dev/null; {}; }}",
                end("$__okami_r")
            ),
            _ => format!("{run}; {}", end("$?")),
        };
        // After an unclosed quote in a typed line, bash 5.2 shows the wrong prompt until it parses again.
        let status = if local { "return $__okami_s" } else { "eval :; (exit $__okami_s)" };
        let guards = guards(target, cmd, subshell);
        // The command sees the status of the one before it.
        let first = shortcut(target, number, &assignments, cmd).filter(|_| cwd.is_none());
        let first = first.unwrap_or("__okami_s=$? ".into());
        let text = format!(
            "{first}__okami_o=$- __okami_l={list}; {guards} {begin} && :; {body}; $__okami_after; {status}\n"
        );
        Script { text, subshell, number }
    }

    /// Has it first define the functions that it calls, which a shell with typed hooks lacks.
    pub(crate) fn add_functions(&mut self, nonce: &str) {
        self.text = format!("{} {}", hooks::functions(nonce, ""), self.text);
    }

    /// The script as lines to type, each at most about `width` bytes.
    ///
    /// All of it is in octal, and it runs only where the hooks with this `nonce` are, and only once.
    /// So no part of it does anything if the connection ends and another shell reads it.
    pub(crate) fn typed(&self, nonce: &str, width: usize) -> Vec<String> {
        let octal =
            |part: &[u8]| part.iter().map(|byte| format!("\\{byte:03o}")).collect::<String>();
        let (variable, number) = (format!("__okami_t{nonce}"), self.number);
        let mut lines: Vec<String> = self
            .text
            .as_bytes()
            .chunks((width / 4).max(8))
            .map(|part| format!("'{}'\\", octal(part)))
            .collect();
        lines.insert(0, format!(" {variable}=\\"));
        lines.push(format!("''; eval \"$(__okami_take{nonce} {number} \"${variable}\")\""));
        lines
    }
}
