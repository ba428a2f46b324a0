//! Making an editor fail at once in a job that has no terminal, where it would wait for ever.
//!
//! An editor that is really a script, as in `GIT_EDITOR=true` or `EDITOR='sed -i …'`, still runs.

use std::collections::BTreeMap;
use std::ffi::OsString;

type Variables = BTreeMap<OsString, OsString>;

const WHY: &str = "okami: an editor needs a terminal, and this job has none; give the text in a \
    flag or a file, or run it as interactive";

/// Editors that wait for a person.
const INTERACTIVE: &str = "vi vim view nvim vimdiff gvim mvim nano pico emacs emacsclient micro hx \
    helix kak joe jed mg ne mcedit editor sensible-editor code codium cursor subl zed mate gedit kate";

/// What a host may have set so that no editor comes up.
const UNATTENDED: &str = ": true false cat echo printf tee touch cp sed perl";

/// How each value that is set here begins. The editor that it stands for follows.
const GUARD: &str = "sh -c 'test -t 0 && exec \"$@\"; echo \"$OKAMI_NO_EDITOR\" >&2; exit 1' sh ";

/// Git's own variables beat its settings, so these look up what it would have run.
const FOR_GIT: [(&str, &str); 2] = [
    ("GIT_EDITOR", "sh -c 'e=$(unset GIT_EDITOR; git var GIT_EDITOR); eval \"$OKAMI_EDIT\"' sh"),
    (
        "GIT_SEQUENCE_EDITOR",
        "sh -c 'e=$(git config sequence.editor || git var GIT_EDITOR); eval \"$OKAMI_EDIT\"' sh",
    ),
];

/// Vim reads this instead of its vimrc, and before it makes a swap file.
const FOR_VIM: &str = "if resolve('/proc/self/fd/0') == '/dev/null' | \
    call writefile([$OKAMI_NO_EDITOR], '/dev/stderr', 'a') | cquit | endif";

fn is_one_of(list: &str, editor: &str) -> bool {
    let program = editor.split_whitespace().next().unwrap_or_default();
    let name = program.rsplit('/').next().unwrap_or_default();
    list.split_ascii_whitespace().any(|one| one == name)
}

/// Guards each editor in `all`, for a job on pipes. What was `given` for this job is trusted
/// unless it is known to wait, and what was inherited is the person's unless it is known not to.
pub(super) fn guard(all: &mut Variables, given: &[(String, String)], cmd: &str) {
    all.retain(|name, value| name != "EDITOR" || !value.is_empty());
    all.entry("EDITOR".into()).or_insert_with(|| "vi".into());
    for (name, value) in all.iter_mut() {
        let (name, editor) = (name.to_string_lossy(), value.to_string_lossy());
        if !(name == "VISUAL"
            || name == "EDITOR"
            || name.ends_with("_EDITOR")
            || name == "HGEDITOR")
            || name == "OKAMI_NO_EDITOR"
            || editor.is_empty()
            || editor.starts_with(GUARD)
        {
            continue;
        }
        // Other names, such as `ENABLE_EDITOR`, need not hold a program at all.
        let is_inherited = matches!(&*name, "EDITOR" | "VISUAL" | "GIT_EDITOR")
            && !given.iter().any(|(given, _)| *given == name);
        let waits = if is_inherited {
            !is_one_of(UNATTENDED, &editor)
        } else {
            is_one_of(INTERACTIVE, &editor) && !has_script(&editor)
        };
        if waits {
            *value = format!("{GUARD}{editor}").into();
        }
    }
    for (name, value) in FOR_GIT {
        all.entry(name.into()).or_insert_with(|| value.into());
    }
    let names = INTERACTIVE.split_ascii_whitespace().collect::<Vec<_>>().join("|");
    let edit = format!(
        "p=${{e%% *}}; case $e in *' -es'*|*' --headless'*|*' --batch'*|*wq*) ;; *) case ${{p##*/}} in \
         {names}) test -t 0 || {{ echo \"$OKAMI_NO_EDITOR\" >&2; exit 1; }};; esac;; esac; eval \"$e \\\"\\$@\\\"\""
    );
    all.extend([("OKAMI_EDIT".into(), edit.into()), ("OKAMI_NO_EDITOR".into(), WHY.into())]);
    if opens_vim(cmd) {
        all.entry("VIMINIT".into()).or_insert_with(|| FOR_VIM.into());
    }
}

/// Takes out the guards of a job on pipes that this process runs in.
pub(super) fn unguard(all: &mut Variables) {
    if all.remove(&OsString::from("OKAMI_NO_EDITOR")).is_none() {
        return;
    }
    all.retain(|name, value| {
        if let Some(editor) = value.to_str().and_then(|value| value.strip_prefix(GUARD)) {
            *value = editor.into();
        }
        name != "OKAMI_EDIT" && value != FOR_VIM && !FOR_GIT.iter().any(|(_, ours)| value == ours)
    });
}

/// Whether an editor's arguments make it end by itself.
fn has_script(editor: &str) -> bool {
    [" -es", " --headless", " --batch", "wq"].iter().any(|sign| editor.contains(sign))
}

/// Whether `cmd` names vim, and never with an option or an input that could be its script.
fn opens_vim(cmd: &str) -> bool {
    let is_vim = |word: &str| is_one_of("vi vim view nvim vimdiff", word);
    let commands = cmd.split([';', '&', '\n']).filter_map(|command| {
        let words = command.split([' ', '\t', '=', '"', '\'', '(', ')']);
        let mut words = words.filter(|word| !word.is_empty()).skip_while(|word| !is_vim(word));
        words.next()?;
        let is_fed = command.split('|').skip(1).any(is_vim) || command.contains('<');
        let is_script = |word: &str| match word.strip_prefix('+') {
            Some(line) => !line.starts_with('/') && !line.bytes().all(|one| one.is_ascii_digit()),
            None => word.starts_with('-') && !is_one_of("-- -O -R -b -d -f -n -o -p", word),
        };
        // After `EDITOR=vim`, the options are another program's.
        let is_value = command
            .split([' ', '\t'])
            .any(|word| word.split_once('=').is_some_and(|(_, value)| is_vim(value)));
        Some(is_value || !is_fed && !words.any(is_script))
    });
    commands.reduce(|one, other| one && other).unwrap_or(false)
}
