//! What the far side's `sh` runs. A login shell of any kind reads it first, between single quotes,
//! so it has no such quote, backslash, exclamation mark or newline.

use super::address::Engine;

/// What a script says when there is no program, when that does not run, and when it has no place.
pub(super) const MISSING: &str = "okami is not installed there";
pub(super) const CANNOT_RUN: &str = "does not run on";
pub(super) const CANNOT_WRITE: &str = "none of these can be written:";
/// It comes before the path of a program that has been installed.
pub(super) const INSTALLED: &str = "okami installed ";

const AT_HOME: &str = "$HOME/.local/bin";
const FOR_ALL: &str = "/usr/local/bin";
/// Confined jobs can write there, so it is the last resort, and only within a container.
const TEMPORARY: &str = "/tmp/okami-program";

fn is_container(engine: &Engine) -> bool {
    !matches!(engine, Engine::Ssh { .. })
}

/// Finds the program, and runs `okami serve`.
pub(super) fn serve(engine: &Engine) -> String {
    let last = if is_container(engine) { format!("{TEMPORARY}/okami") } else { String::new() };
    format!(
        r#"for p in "{AT_HOME}/okami" {FOR_ALL}/okami "$(command -v okami)" {last}; do
             [ -f "$p" ] || continue;
             "$p" --version </dev/null >/dev/null 2>&1 && exec "$p" serve;
             echo "$p {CANNOT_RUN} $(uname -sm)" >&2; exit 126;
           done;
           echo "{MISSING}" >&2; exit 127"#
    )
    .replace('\n', " ")
}

/// Stores its stdin, of `$1` bytes, where [`serve`] looks first. Only a program that is whole, and
/// that runs there, takes the old one's place.
pub(super) fn install(engine: &Engine) -> String {
    let folders = match is_container(engine) {
        true => format!(r#"{FOR_ALL} "{AT_HOME}" {TEMPORARY}"#),
        false => format!(r#""{AT_HOME}""#),
    };
    format!(
        r#"size=$1; set -- {folders};
           [ -f "{AT_HOME}/okami" ] && set -- "{AT_HOME}";
           for d in "$@"; do
             new="$d/.okami.$$";
             {{ mkdir -p "$d" && true >"$new"; }} 2>/dev/null || continue;
             if head -c "$size" >"$new" && [ $(wc -c <"$new") = "$size" ] && chmod 755 "$new"; then
               case $("$new" --version </dev/null 2>/dev/null || echo " failed") in
                 "okami {version}") mv -f "$new" "$d/okami" && echo "{INSTALLED}$d/okami" && exit;;
                 *failed) echo "the program {CANNOT_RUN} $(uname -sm)" >&2;;
                 *) echo "the program is not okami {version}" >&2;;
               esac;
             fi;
             rm -f "$new"; exit 1;
           done;
           echo "{CANNOT_WRITE} $*" >&2; exit 1"#,
        version = env!("CARGO_PKG_VERSION")
    )
    .replace('\n', " ")
}
