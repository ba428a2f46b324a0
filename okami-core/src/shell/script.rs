//! The script that runs an agent's command, and the lines that are typed at a shell we did not start.

use super::Dialect;
use super::subshell::could_end_shell;

/// One command between its marks.
#[derive(Debug)]
pub(crate) struct Script {
    pub text: String,
    /// The command could end the shell, so it runs in a subshell.
    pub subshell: bool,
    number: u64,
}

impl Script {
    /// A `local` shell has the private file. The command alone gets `variables`.
    pub(crate) fn new(
        dialect: Dialect,
        local: bool,
        nonce: &str,
        number: u64,
        variables: &[(&str, &str)],
        cmd: &str,
    ) -> Script {
        let subshell = could_end_shell(cmd, dialect);
        let variables =
            variables.iter().fold("PAGER=cat GIT_PAGER=cat".to_owned(), |all, (name, value)| {
                format!("{all} {name}={}", dialect.quote(value))
            });
        // The space keeps a command from being taken for an option.
        let code = dialect.quote(&format!(" {cmd}"));
        let mark = format!("__okami_{nonce}");
        let text = if dialect == Dialect::Fish {
            let run = if subshell { "$__okami_fish -c" } else { "eval" };
            format!(
                "set -l __okami_fish (status fish-path); __okami_jobs; true >$__okami; {mark} 'S;{number}'; {variables} {run} {code}; set -l __okami_s $status; \
                 {mark} \"E;{number};$__okami_s\"; while test -s $__okami; end; return $__okami_s\n"
            )
        } else {
            // To dash, assignments before a bare `eval` are for good. To zsh, `command eval` is a program.
            let run = match dialect {
                Dialect::Zsh | Dialect::Bash => format!("{variables} eval {code}"),
                _ => format!("{variables} ${{__okami_k+command}} eval {code}"),
            };
            let run = if subshell { format!("( {run} )") } else { run };
            // Once the script has emptied the file, it holds something only while input that the agent
            // wrote may be unread: the keeper takes that back before the shell could run it.
            let (empty, settle) = match local {
                true => (r#": >|"$__okami"; "#, r#"while [ -s "$__okami" ]; do :; done; "#),
                false => ("", ""),
            };
            // Options that would end the person's shell or fill it with traces do not last.
            let undo = "for __okami_f in x v e u; do case $__okami_o in *$__okami_f*) ;; *) set +$__okami_f;; esac; done";
            let end = format!(
                "{{ __okami_s=$?; {undo}; }} 2>/dev/null; {mark} \"E;{number};$__okami_s\"; {settle}"
            );
            // The command sees the status of the one before it.
            let start = format!(
                "__okami_s=$? __okami_o=$- __okami_last={number}; __okami_is() {{ return $1; }}; {empty}{mark} 'S;{number}'; __okami_is $__okami_s && :"
            );
            let body = match dialect {
                Dialect::Zsh => format!("{{ {run} }} always {{ {end} }};"),
                Dialect::Posix if local => {
                    format!("{run}; {end} export -p >|\"$__okami_x\"; __okami_p;")
                }
                Dialect::Posix => format!("{run}; {end} [ \"${{ZSH_VERSION-}}\" ] || __okami_p;"),
                _ => format!("{run}; {end}"),
            };
            // After an unclosed quote in a typed line, bash 5.2 shows the wrong prompt until it parses again.
            let status = if local { "return $__okami_s" } else { "eval :; (exit $__okami_s)" };
            format!("{start}; {body} {status}\n")
        };
        Script { text, subshell, number }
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

pub(super) fn typed_hooks(nonce: &str) -> String {
    let lines: Vec<&str> =
        include_str!("hooks/typed").lines().filter(|line| !line.starts_with('#')).collect();
    lines.join(" ").replace("@NONCE@", nonce)
}

/// The one line that adds marks to a shell that the person hands over.
pub(crate) fn share_line(nonce: &str) -> String {
    format!(" {}", typed_hooks(nonce))
}
