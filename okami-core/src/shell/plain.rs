//! Telling whether a command only runs programs, and so cannot change the shell that runs it.
//!
//! Such a command needs no guards, and no new list of exports after it. Anything that this module
//! does not understand is not plain, which only costs time.

/// The builtins that change nothing but the folder, read no input and start no program.
const HARMLESS: [&str; 5] = ["cd", "echo", "false", "pwd", "true"];

/// The keywords of bash and zsh, and the other builtins of bash. zsh looks its own builtins up.
const RESERVED: &str = ". alias bg bind break builtin caller case command compgen complete compopt \
    continue coproc declare dirs disown do done elif else enable end esac eval exec exit export fc \
    fg fi float for foreach function getopts hash help history if in integer jobs kill let local \
    logout mapfile nocorrect popd printf pushd read readarray readonly repeat return select set \
    shift shopt source suspend test then time times trap type typeset ulimit umask unalias unset \
    until wait while";

/// A list of commands with no assignment, and no expansion but of `$NAME`, `~` and wildcards.
#[derive(Debug, PartialEq)]
pub(super) struct PlainCommand<'a> {
    /// The first word of each. The shell has yet to check that none is a function or an alias.
    pub names: Vec<&'a str>,
    /// It starts no program and prints no escape sequence, so it leaves the terminal as it was.
    pub is_brief: bool,
}

impl PlainCommand<'_> {
    pub(super) fn parse(cmd: &str) -> Option<PlainCommand<'_>> {
        let (mut rest, mut names) = (cmd, Vec::new());
        if cmd.contains(char::is_control) {
            return None;
        }
        loop {
            rest = rest.trim_start_matches([' ', ';', '&', '|']);
            if rest.is_empty() {
                break;
            }
            let (name, arguments) =
                rest.split_at(rest.find([' ', ';', '&', '|']).unwrap_or(rest.len()));
            let is_name = name.bytes().all(|c| c.is_ascii_alphanumeric() || b"_./+-".contains(&c));
            if !is_name
                || name.starts_with(['-', '+'])
                || RESERVED.split(' ').any(|word| word == name)
            {
                return None;
            }
            names.push(name);
            rest = skip_arguments(arguments)?;
        }
        let is_brief = names.iter().all(|name| HARMLESS.contains(name))
            && !cmd.replace("&&", "").contains(['$', '\\', '&', '|']);
        (!names.is_empty()).then_some(PlainCommand { names, is_brief })
    }
}

/// What follows the arguments and redirections that `text` starts with, if those are plain.
fn skip_arguments(text: &str) -> Option<&str> {
    let (mut chars, mut in_quotes) = (text.chars(), false);
    loop {
        let rest = chars.as_str();
        match (chars.next(), in_quotes) {
            (None | Some(';' | '&' | '|'), false) => return Some(rest),
            (None | Some('`' | '\\' | '['), _) => return None,
            (Some('$'), _) => drop(chars.next().filter(char::is_ascii_alphabetic)?),
            (Some('"'), _) => in_quotes = !in_quotes,
            (_, true) => {}
            (Some('\''), _) => chars = chars.as_str().split_once('\'')?.1.chars(),
            // Any other form of `>&` may close a file descriptor.
            (Some('>'), _) if rest.starts_with(">&") => {
                let after = rest.strip_prefix(">&1").or(rest.strip_prefix(">&2"))?;
                chars = Some(after).filter(|after| !after.starts_with('-'))?.chars();
            }
            (Some('(' | ')' | '{' | '}' | '#' | '!'), _) => return None,
            (Some('<'), _) if rest.starts_with("<<") || rest.starts_with("<&") => return None,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_command_has_the_names_that_it_runs() {
        for (cmd, names, is_brief) in [
            ("true", "true", true),
            ("cd web && echo 'a; exit' >log", "cd echo", true),
            ("echo $HOME", "echo", false),
            ("true &", "true", false),
            ("make -j4 2>&1 | tail -n 3; ./x", "make tail ./x", false),
            (r#"git commit -m "it's (done); $USER" *.rs"#, "git", false),
        ] {
            let names = names.split(' ').collect();
            assert_eq!(PlainCommand::parse(cmd), Some(PlainCommand { names, is_brief }), "{cmd}");
        }
    }

    #[test]
    fn what_could_change_the_shell_is_not_plain() {
        let all = r#"A=1 ¦ x; exit ¦ x|read A ¦ >log exit ¦ 2>&1 exit ¦ x &>log ¦ 'exit' ¦ \exit ¦ $CMD
            ¦ x ${A:=1} ¦ x "$((A=1))" ¦ x $[A=1] ¦ x $B[A=1] ¦ x {fd}>log ¦ x 3>&1- ¦ x >&- ¦ x <&-
            ¦ x $? ¦ x $'\'; exit #' ¦ x # '; exit; ' ¦ x "\""; exit ¦ x > >(tee) ¦ f() { x; } ¦ x 'a
            ¦ time exit ¦ ! exit ¦ %1 ¦ . ./x ¦ printf -v A 1 ¦ ;"#;
        for cmd in all.split('¦').map(str::trim).chain(["x\nexit", "x\texit"]) {
            assert_eq!(PlainCommand::parse(cmd), None, "{cmd}");
        }
    }
}
