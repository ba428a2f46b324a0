//! The policy, redaction and isolation, on made-up secrets in a scratch home.

mod approvals;
mod confined;
mod credentials;
mod docker;
mod exact;
mod masked;
mod ordinary;
mod policy;
mod redaction;
mod registered;
mod rootless;
mod settings;
mod static_program;
mod trust;
mod user;
mod ways_out;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const MASK: &str = "[redacted]";

/// A host with a home and an environment of its own, so each call is a run of the real binary.
struct Host {
    s: Scratch,
    env: Vec<(String, String)>,
}

/// Letters and digits that no other test has.
fn made_up(length: usize) -> String {
    std::iter::repeat_with(fastrand::alphanumeric).take(length - 3).chain("q7Z".chars()).collect()
}

fn private_key(body: &[String]) -> String {
    let marker = |which| format!("-----{which} OPENSSH PRIVATE {}-----", "KEY");
    format!("{}\n{}\n{}\n", marker("BEGIN"), body.join("\n"), marker("END"))
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flatten().flat_map(|entry| files_under(&entry.path())).collect(),
        Err(_) => Vec::from_iter(path.is_file().then(|| path.to_owned())),
    }
}

/// Fails on any ten characters in a row of a secret, also across the end of a row.
#[track_caller]
fn assert_clean(place: &str, text: &str, secrets: &[&str]) {
    let joined = text.replace("\\n", "").replace('\n', "");
    for secret in secrets {
        let mut parts = (0..=secret.len() - 10).map(|at| &secret[at..at + 10]);
        assert!(!parts.any(|part| joined.contains(part)), "{secret} is in {place}: {text:.3000}");
    }
}

impl Host {
    fn new(settings: &str) -> Host {
        Host::within("w", settings)
    }

    fn within(folder: &str, settings: &str) -> Host {
        let s = Scratch::within(folder);
        s.settle_on(settings);
        s.write("../home/.bashrc", "PS1='P> '\n");
        s.write("../home/.zshrc", "PS1='P> '\n");
        s.write("../home/.local/share/fish/generated_completions/none", "");
        let home = s.root().with_file_name("home").to_str().unwrap().to_owned();
        Host { s, env: vec![("HOME".into(), home), ("SHELL".into(), "bash".into())] }
    }

    fn with(mut self, name: &str, value: &str) -> Host {
        self.env.push((name.into(), value.into()));
        self
    }

    fn command(&self, program: &str) -> Command {
        let mut command = self.s.command(program);
        command.envs(self.env.iter().cloned()).env_remove("ZDOTDIR").env_remove("XDG_CONFIG_HOME");
        command
    }

    fn okami(&self, args: &[&str]) -> Ran {
        run(self.command(OKAMI).args(args))
    }

    /// The result or the error.
    fn ask(&self, tool: &str, arguments: Value) -> Value {
        self.okami(&["call", tool, &arguments.to_string()]).json()
    }

    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Value {
        let result = self.ask(tool, arguments);
        assert!(result.get("error").is_none(), "{result}");
        result
    }

    #[track_caller]
    fn start(&self, arguments: Value) -> String {
        text(&self.call("process_start", arguments)["id"]).to_owned()
    }

    /// The rule that refuses.
    #[track_caller]
    fn denied(&self, tool: &str, arguments: Value) -> String {
        let result = self.ask(tool, arguments.clone());
        assert_eq!(result["error"]["code"], "policy_denied", "{tool} {arguments}: {result}");
        text(&result["error"]["rule"]).to_owned()
    }

    /// The exit code and the output.
    #[track_caller]
    fn shell(&self, cmd: &str) -> Value {
        fields(&self.call("run_shell", json!({"cmd": cmd, "timeout": 60})), "exit_code output")
    }

    /// The same, in the terminal `t`.
    #[track_caller]
    fn in_terminal(&self, cmd: &str) -> Value {
        let arguments = json!({"terminal": "t", "cmd": cmd, "timeout": 60, "wait_for_prompt": 60});
        fields(&self.call("terminal_run", arguments), "exit_code output")
    }

    /// Starts a command in the terminal `t`, and returns its id once it has printed `up`.
    #[track_caller]
    fn up_in_terminal(&self, cmd: &str) -> Value {
        let arguments = json!({"terminal": "t", "cmd": cmd, "timeout": 0, "wait_for_prompt": 60});
        let id = self.call("terminal_run", arguments)["command"].clone();
        let wait = json!({"terminal": "t", "command": id, "pattern": "^up", "timeout": 60});
        until("it is up", || self.call("terminal_wait", wait.clone())["reason"] == "matched");
        id
    }

    #[track_caller]
    fn assert_not_stored(&self, secrets: &[&str]) {
        let stored = ["jobs", "graph.json"].map(|name| self.s.store().join(name));
        for file in files_under(&stored[0]).into_iter().chain([stored[1].clone()]) {
            let bytes = std::fs::read(&file).unwrap_or_default();
            assert_clean(&file.to_string_lossy(), &String::from_utf8_lossy(&bytes), secrets);
        }
    }
}
