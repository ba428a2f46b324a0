//! `okami completions`, by pressing Tab in real shells.

use okami_core::{Attach, Screen};
use serde_json::json;

use crate::support::*;

/// What is typed before Tab, and the line after it.
const CASES: [(&str, &str); 11] = [
    ("okami doc", "okami doctor"),
    ("okami process ki", "okami process kill"),
    ("okami terminal open --unis", "okami terminal open --unisolated"),
    ("okami terminal read --view bu", "okami terminal read --view buffer"),
    ("okami ps --sandbox yo", "okami ps --sandbox yolo"),
    ("okami process log we", "okami process log web-server"),
    ("okami terminal run ma", "okami terminal run main"),
    ("okami schedule pause ni", "okami schedule pause nightly"),
    ("okami attach re", "okami attach repl"),
    ("okami -w ~/sub process kill in", "okami -w ~/sub process kill inner"),
    ("okami graph connect ma", "okami graph connect main"),
];

/// Puts the script at `path` in a new home, where `rc` is the shell's one `file`.
fn completes(shell: &str, path: &str, (file, rc): (&str, &str)) {
    let s = Scratch::new();
    s.write(path, s.okami(&["completions", shell]).out);
    s.write(file, rc);
    // A name that would be more than a word is not offered.
    for name in ["web-server", "we; touch x"] {
        s.start(json!({"cmd": "true", "name": name}));
    }
    s.start(json!({"cmd": "cat", "name": "repl", "interactive": true}));
    s.bash(
        "$OKAMI graph add terminal main; $OKAMI schedule add nightly --terminal main --every 1d -- :
         mkdir sub; $OKAMI -w sub exec --name inner -- true",
    );
    s.write(".zshenv", "skip_global_compinit=1");
    s.write(".local/share/fish/generated_completions/none", "");
    let session = s.terminal(&format!(
        "unset ZDOTDIR ${{!XDG_*}}; HOME=$PWD PATH=${{OKAMI%/*}}:$PATH exec {shell} -i"
    ));
    let keyboard = session.attach(Attach::new(80, 24)).unwrap();
    let last_line_becomes = |line: &str| {
        let started = std::time::Instant::now();
        until(line, || {
            let screen = session.with_screen(Screen::text).unwrap();
            assert!(started.elapsed() < DEADLINE / 2, "no {line:?} in:\n{screen}");
            screen.trim_end().lines().last() == Some(line)
        });
    };
    for (typed, completed) in CASES {
        last_line_becomes("P>");
        // The mark shows where the cursor is, so that a mere suggestion does not pass.
        keyboard.send_keys(format!("{typed}\t@").as_bytes()).unwrap();
        last_line_becomes(&format!("P> {completed} @"));
        keyboard.send_keys(b"\x15").unwrap();
    }
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let path = ".local/share/bash-completion/completions/okami";
    completes("bash", path, (".bashrc", &format!("PS1='P> '; . ~/{path}")));
}

#[test]
fn zsh_completes_commands_flags_and_values() {
    let rc = "PS1='P> '; bindkey -e; fpath+=~/.zfunc; autoload -U compinit; compinit -u";
    completes("zsh", ".zfunc/_okami", (".zshrc", rc));
}

#[test]
fn fish_completes_commands_flags_and_values() {
    let rc = "set fish_greeting; function fish_prompt; printf 'P> '; end";
    completes("fish", ".config/fish/completions/okami.fish", (".config/fish/config.fish", rc));
}
