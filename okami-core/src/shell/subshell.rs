//! Telling whether a command could end the shell that runs it, in a way that the hooks cannot catch.
//!
//! This reads words, not grammar, so that it serves every dialect. Where it errs, it is meant to
//! err towards a subshell, which only keeps functions and unexported variables from lasting.

use super::Dialect;
use crate::policy::simple_commands;

/// Words after which a command can still begin.
const LEADING: [&str; 10] =
    ["!", "time", "command", "builtin", "noglob", "eval", "and", "or", "not", "--"];

/// Whether `cmd` has `exec`, `set -e`, `builtin exit` or a trap about exiting, outside parentheses.
pub(super) fn needs_subshell(cmd: &str, dialect: Dialect) -> bool {
    simple_commands(cmd).iter().any(|words| {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let leading =
            words.iter().take_while(|word| LEADING.contains(word) || is_assignment(word)).count();
        let (leading, words) = words.split_at(leading);
        // An `eval` or a `trap` has its code in quotes.
        if leading.contains(&"eval") || words.first() == Some(&"trap") {
            let mut inner = words.iter().flat_map(|word| word.split([' ', ';', '&', '|', '\n']));
            let is_trap = words.first() == Some(&"trap");
            return inner.any(|word| {
                matches!(word, "exec" | "set") || (is_trap && matches!(word, "exit" | "EXIT" | "0"))
            });
        }
        match words {
            ["exit", ..] => leading.contains(&"builtin") || leading.contains(&"command"),
            ["exec" | "logout" | "bye", ..] => true,
            ["set", options @ ..] if dialect != Dialect::Fish => {
                let mut options = options.iter().take_while(|&&word| word != "--");
                options.any(|word| {
                    is_errexit(word) || (word.starts_with('-') && word.contains(['e', 'n', 't']))
                })
            }
            ["setopt" | "shopt", options @ ..] => options.iter().any(|word| is_errexit(word)),
            _ => false,
        }
    })
}

fn is_errexit(word: &str) -> bool {
    word.replace('_', "").eq_ignore_ascii_case("errexit")
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_end_the_shell_is_found_and_what_only_looks_like_it_is_not() {
        let ends = [
            "exec x",
            "make || exec x",
            "! time exec x",
            "begin; exec x; end",
            "for a in b; do exec x; done",
            "{ exec >log; }",
            "(cd a); exec x",
            "set -euo pipefail; false",
            "set -o errexit",
            "cd x\n  exec npm start",
            "A=1 exec x",
            "if x; then exec x; fi",
            "case a in a) exec x;; esac",
            "f() { exec x; }; f",
            "function f { exec x; }",
            "eval 'x; exec x'",
            "builtin exit",
            "'exec' x",
            "echo $((1<<2))\nexec x",
            "cat <<E\nx\nE\nexec x",
            "echo $'\\''; exec x",
            "trap 'rm x' EXIT",
            "setopt ERR_EXIT",
            "set -o err_exit",
            "shopt -so errexit",
            "trap 'echo failed; exit 1' ERR",
            r#"echo "$(echo "it's (")"; exec x"#,
            "git commit -m \"$(cat <<'E'\na \" b\nE\n)\" || exec x",
        ];
        for cmd in ends {
            assert!(needs_subshell(cmd, Dialect::Bash), "{cmd}");
        }
        let harmless = [
            "echo exec x",
            "cd web || exit 1",
            "eval 'x; exit 2'",
            "docker exec x sh",
            "for verb in exec run; do x; done",
            "$DOCKER exec x sh",
            "(exec x)",
            "x=$(exec x)",
            "sh -c 'exec x'",
            "git commit -m \"a; exec x\"",
            "ls # ; exec x",
            "cat <<'E' >f\nset -e\nexec x\nE\ncd x",
            "set -ux",
            "cd \"$(x; exec x)\"",
            "trap - INT",
            "set +e",
            "set -o pipefail",
            "set -- -e",
            "eval \"$(direnv hook bash)\"",
        ];
        for cmd in harmless {
            assert!(!needs_subshell(cmd, Dialect::Bash), "{cmd}");
        }
        assert!(
            !needs_subshell("set -e VAR", Dialect::Fish)
                && needs_subshell("x; or exec x", Dialect::Fish)
        );
    }
}
