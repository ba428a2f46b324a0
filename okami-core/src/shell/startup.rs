//! Starting a shell with our hooks, and none of the user's files changed.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::Dialect;
use super::hooks::{self, Hooks};

/// What a shell needs in order to come up with the hooks.
#[derive(Debug, Default)]
pub(crate) struct Startup {
    /// Files to make in the folder of hooks.
    pub files: Vec<(&'static str, String)>,
    pub arguments: Vec<OsString>,
    pub variable: Option<(&'static str, OsString)>,
}

impl Startup {
    /// For a shell in a container, which can read no file of ours: it writes its own hooks, in the
    /// one folder that every container has room in, and starts again with them.
    pub(crate) fn in_container(nonce: &str) -> Startup {
        let file = "/dev/shm/.zshrc";
        let hooks = format!("unset ENV ZDOTDIR; rm -f {file}\n{}", hooks::typed(nonce));
        let script = format!(
            r#"printf '%s\n' {} >{file}; export ENV={file} ZDOTDIR=/dev/shm
case ${{0##*/}} in bash*) exec "$0" --rcfile {file} -i;; *) exec "$0" -i;; esac"#,
            Dialect::Posix.quote(&hooks)
        );
        Startup { arguments: vec!["-c".into(), script.into()], ..Startup::default() }
    }

    /// With `rc`, the shell runs the user's own files. `inherited` looks a variable up in its
    /// environment.
    pub(crate) fn new<'a>(
        dialect: Dialect,
        hooks: &Hooks,
        folder: &Path,
        rc: bool,
        inherited: impl Fn(&str) -> Option<&'a OsStr>,
    ) -> Startup {
        // The variable that leads the shell here gets its old value back before any user's file.
        let restore = |name| match inherited(name) {
            Some(value) => format!("export {name}={}", dialect.quote(&value.to_string_lossy())),
            None => format!("unset {name}"),
        };
        let (file, interactive) = (folder.join("hooks"), OsString::from("-i"));
        let in_file = |rc: &str| vec![("hooks", hooks.around(dialect, rc))];
        match dialect {
            Dialect::Bash => Startup {
                files: in_file(match rc {
                    true => "[ ! -f ~/.bashrc ] || . ~/.bashrc",
                    // Without the user's HISTFILESIZE, bash would cut their history to 500 lines.
                    false => "unset HISTFILE; INPUTRC=/dev/null bind -l >/dev/null 2>&1",
                }),
                arguments: vec!["--rcfile".into(), file.into(), interactive],
                variable: None,
            },
            // The system's zshenv can lead past any ZDOTDIR, so the hooks come late instead.
            Dialect::Zsh if !rc => {
                Startup { arguments: vec!["-f".into(), interactive], ..Startup::default() }
            }
            Dialect::Zsh => Startup {
                files: vec![
                    (
                        ".zshenv",
                        include_str!("hooks/zshenv").replace("@RESTORE@", &restore("ZDOTDIR")),
                    ),
                    (".zshrc", hooks.around(dialect, include_str!("hooks/zshrc"))),
                ],
                arguments: vec![interactive],
                variable: Some(("ZDOTDIR", folder.into())),
            },
            Dialect::Fish => {
                let source = format!("source {}", dialect.quote(&file.to_string_lossy()));
                let mut arguments = vec![interactive, "--init-command".into(), source.into()];
                arguments.extend((!rc).then(|| "--no-config".into()));
                Startup { files: in_file(""), arguments, variable: None }
            }
            Dialect::Posix => {
                let own = if rc { r#"[ ! -f "${ENV-}" ] || . "$ENV""# } else { "" };
                Startup {
                    files: in_file(&format!("{}\n{own}", restore("ENV"))),
                    arguments: vec![interactive],
                    variable: Some(("ENV", file.into())),
                }
            }
        }
    }
}
