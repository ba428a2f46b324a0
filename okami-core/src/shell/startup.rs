//! Starting a shell with our hooks, and none of the user's files changed.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::Dialect;
use super::script::typed_hooks;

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
        let hooks = format!("unset ENV ZDOTDIR; rm -f {file}\n{}", typed_hooks(nonce));
        let script = format!(
            r#"printf '%s\n' {} >{file}; export ENV={file} ZDOTDIR=/dev/shm
case ${{0##*/}} in bash*) exec "$0" --rcfile {file} -i;; *) exec "$0" -i;; esac"#,
            Dialect::Posix.quote(&hooks)
        );
        Startup { arguments: vec!["-c".into(), script.into()], ..Startup::default() }
    }

    /// `files` are the private ones, for scripts and for the list of exported variables.
    /// `inherited` looks a variable up in the shell's environment.
    pub(crate) fn new<'a>(
        dialect: Dialect,
        nonce: &str,
        folder: &Path,
        files: &[PathBuf; 2],
        inherited: impl Fn(&str) -> Option<&'a OsStr>,
    ) -> Startup {
        let [file, exported] = files.each_ref().map(|path| dialect.quote(&path.to_string_lossy()));
        let typed = format!(
            "__okami={file} __okami_x={exported}; export -p >|{exported}; {}",
            typed_hooks(nonce)
        );
        // The variable that leads the shell here gets its old value back before any user's file.
        let restore = |name| match inherited(name) {
            Some(value) => format!("export {name}={}", dialect.quote(&value.to_string_lossy())),
            None => format!("unset {name}"),
        };
        let fill = |hooks: &str| {
            hooks
                .replace("@NONCE@", nonce)
                .replace("@FILE@", &file)
                .replace("@EXPORTED@", &exported)
        };
        let interactive = vec![OsString::from("-i")];
        match dialect {
            Dialect::Bash => Startup {
                files: vec![(
                    "bashrc",
                    fill(include_str!("hooks/bashrc")).replace("@TYPED@", &typed),
                )],
                arguments: vec!["--rcfile".into(), folder.join("bashrc").into(), "-i".into()],
                variable: None,
            },
            Dialect::Zsh => Startup {
                files: vec![
                    (
                        ".zshenv",
                        include_str!("hooks/zshenv").replace("@RESTORE@", &restore("ZDOTDIR")),
                    ),
                    (".zshrc", fill(include_str!("hooks/zshrc"))),
                ],
                arguments: interactive,
                variable: Some(("ZDOTDIR", folder.into())),
            },
            Dialect::Fish => {
                let source = format!(
                    "source {}",
                    dialect.quote(&folder.join("hooks.fish").to_string_lossy())
                );
                Startup {
                    files: vec![("hooks.fish", fill(include_str!("hooks/fish")))],
                    arguments: vec!["-i".into(), "--init-command".into(), source.into()],
                    variable: None,
                }
            }
            Dialect::Posix => Startup {
                files: vec![(
                    "env",
                    format!("{}\n[ ! -f \"${{ENV-}}\" ] || . \"$ENV\"\n{typed}\n", restore("ENV")),
                )],
                arguments: interactive,
                variable: Some(("ENV", folder.join("env").into())),
            },
        }
    }
}
