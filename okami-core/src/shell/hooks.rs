//! The text that gives a shell our hooks.

use std::path::PathBuf;

use super::Dialect;
use crate::Result;
use crate::model::random_token;

/// The hooks of one terminal, for whichever shell it has.
#[derive(Debug, Clone)]
pub(crate) struct Hooks {
    pub nonce: String,
    /// Where the shell finds its script, lists its exports, and reads the keeper's answers.
    pub files: [PathBuf; 3],
}

/// The lines of `hooks` as one, without its comments.
fn joined(hooks: &str, nonce: &str, builtin: &str) -> String {
    let lines: Vec<&str> =
        hooks.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    lines.join(" ").replace("@NONCE@", nonce).replace("@BUILTIN@", builtin)
}

/// Hooks for a shell that has no private file, on one line.
pub(super) fn typed(nonce: &str) -> String {
    joined(concat!(include_str!("hooks/common"), include_str!("hooks/typed")), nonce, "")
}

/// The functions that scripts call, on one line. Typed hooks lack them, to fit on a screen.
pub(super) fn functions(nonce: &str, builtin: &str) -> String {
    joined(include_str!("hooks/commands"), nonce, builtin)
}

/// The one line that adds marks to a shell that the person hands over.
pub(crate) fn share_line(nonce: &str) -> String {
    format!(" {}", typed(nonce))
}

impl Hooks {
    /// What a shell's marks end in, so that no other output passes for them.
    pub(crate) fn nonce() -> Result<String> {
        Ok(random_token()?[..10].to_owned())
    }

    /// The hooks, with `rc` where the user's own files should run. They end by telling the keeper
    /// of this shell, and by running what it then puts in the file of exports.
    pub(super) fn around(&self, dialect: Dialect, rc: &str) -> String {
        let [script, exports, answers] = self.quoted_files(dialect);
        let (nonce, name) = (&self.nonce, dialect.name());
        let files = format!("__okami={script} __okami_x={exports} __okami_w={answers}");
        let common =
            joined(include_str!("hooks/common"), nonce, "builtin ") + &functions(nonce, "builtin ");
        let greet = format!(
            r#"(__okami_r= PAGER= GIT_PAGER=) 2>/dev/null && __okami_r= || __okami_r=';fixed'; __okami_wait "H;{name}$__okami_r"; \. "$__okami_x" 2>/dev/null"#
        );
        let own = |hooks: &str| hooks.replace("@NONCE@", nonce);
        let typed = functions(nonce, "") + &typed(nonce);
        match dialect {
            // Ours are defined first, so that a DEBUG trap of the user's does not see that. A hook that is in PROMPT_COMMAND by then stays there if that is made read-only.
            Dialect::Bash => format!(
                r#"{files}
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404)); then
{rc}
__okami_plain() {{ __okami_s=$?; return 1; }}
{typed} {greet}
return
fi
\shopt -q expand_aliases && __okami_aliases=s || __okami_aliases=u
\shopt -u expand_aliases
{common}
{}
((__okami_old)) || ! __okami_can_set PROMPT_COMMAND || __okami_reorder
shopt -$__okami_aliases expand_aliases
{rc}
\trap -p DEBUG >|"$__okami_x"; __okami_sourced; \trap -p RETURN >|"$__okami_x"; __okami_start
{greet}
"#,
                own(include_str!("hooks/bash"))
            ),
            Dialect::Zsh => format!(
                "{rc}\n__okami_aliases=${{options[aliases]}}\n\\setopt no_aliases\n{files}\n{common}\n{}\n\
                 options[aliases]=$__okami_aliases; {greet}\n",
                own(include_str!("hooks/zsh"))
            ),
            Dialect::Fish => format!(
                "{rc}\nset -g __okami {script}; set -g __okami_x {exports}; set -g __okami_w {answers}\n{}\n\
                 __okami_wait 'H;{name}'; source $__okami_x 2>/dev/null\n",
                own(include_str!("hooks/fish"))
            ),
            Dialect::Posix => format!("{rc}\n{files}\n{typed} {greet}; __okami_list\n"),
        }
    }

    /// For a shell that is at its prompt without them: the script that adds them, and the line that
    /// runs that script.
    pub(crate) fn late(&self, dialect: Dialect) -> (String, String) {
        let [script, ..] = self.quoted_files(dialect);
        // The line was entered before anything could keep it out of the history.
        let forget = match dialect {
            Dialect::Bash => "! declare -F __okami_forget >/dev/null || __okami_forget",
            Dialect::Zsh => {
                r#"HISTORY_IGNORE="(*__okami=*${HISTORY_IGNORE:+|$HISTORY_IGNORE})"
[[ $history[$HISTCMD] != *__okami=* ]] || fc -p "${HISTFILE-}" $HISTSIZE $SAVEHIST"#
            }
            Dialect::Fish | Dialect::Posix => ":",
        };
        let line = match dialect {
            Dialect::Fish => format!(" set -g __okami {script};{}", dialect.run_line()),
            _ => format!(" __okami={script};{}", dialect.run_line()),
        };
        (self.around(dialect, forget), line)
    }

    fn quoted_files(&self, dialect: Dialect) -> [String; 3] {
        self.files.each_ref().map(|path| dialect.quote(&path.to_string_lossy()))
    }
}

/// What gives a new shell the `exports` that one of the same dialect has listed.
pub(crate) fn export_again(dialect: Dialect, exports: &str) -> String {
    match dialect {
        Dialect::Fish => exports
            .lines()
            .map(|line| format!("set -gx {}\n", line.replacen('=', " ", 1)))
            .collect(),
        _ => exports.to_owned(),
    }
}
