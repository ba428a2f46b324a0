//! Shared terminals, on real shells, with a real `okami attach` as the person.

/// Makes a test of each claim for each of the shells.
macro_rules! on_shells {
    ($shells:tt: $($claim:ident),+ $(,)?) => { $(on_shells!(@one $claim $shells);)+ };
    (@one $claim:ident [$($shell:ident),+]) => {
        mod $claim { $(#[test] fn $shell() { super::$claim(stringify!($shell)) })+ }
    };
}

mod arbitration;
mod attaching;
mod commands;
mod lifecycle;
mod reach;
mod remote;
mod schedules;
mod variables;

use okami_core::{Attach, ErrorCode, OpenTerminal, Screen, Session, Viewer};
use serde_json::{Value, json};

use crate::support::*;

/// An open terminal `t`, which the agent owns, with a home of its own.
struct Desk {
    s: Scratch,
    shell: &'static str,
}

/// Someone at a terminal of 80 by 24.
struct Person {
    session: Session,
    keyboard: Viewer,
}

impl Desk {
    fn open(shell: &'static str) -> Desk {
        Desk::with_rc(shell, "")
    }

    fn with_rc(shell: &'static str, more: &str) -> Desk {
        let s = Scratch::new();
        let (file, usual) = match shell {
            "bash" => (".bashrc", "PS1='P> '"),
            "zsh" => {
                (".zshrc", "PS1='P> ' HISTFILE=~/.zsh_history HISTSIZE=99 SAVEHIST=99; bindkey -e")
            }
            "fish" => (
                ".config/fish/config.fish",
                "set fish_greeting; function fish_prompt; printf 'P> '; end",
            ),
            _ => (".shrc", "PS1='P> '"),
        };
        s.write(file, format!("{usual}\n{more}\n"));
        s.write(".zshenv", "skip_global_compinit=1");
        // With this folder there, fish does not start on indexing the manual.
        s.write(".local/share/fish/generated_completions/none", "");
        let home = s.root().to_str().unwrap();
        let variables = [
            ("HOME", ""),
            ("ZDOTDIR", ""),
            ("ENV", "/.shrc"),
            ("XDG_CONFIG_HOME", "/.config"),
            ("XDG_DATA_HOME", "/.local/share"),
        ];
        let open = OpenTerminal::new("t")
            .shell(shell)
            .size(80, 24)
            .env("LC_ALL", "C.UTF-8")
            .env("PAGER", "less");
        let open = variables
            .into_iter()
            .fold(open, |open, (name, below)| open.env(name, format!("{home}{below}")));
        s.agent.open_terminal(open).unwrap();
        Desk { s, shell }
    }

    /// One text for fish, and another for the rest.
    fn or_fish<'a>(&self, usual: &'a str, fish: &'a str) -> &'a str {
        if self.shell == "fish" { fish } else { usual }
    }

    fn attempt(&self, tool: &str, mut arguments: Value) -> okami_core::Result<Value> {
        arguments["terminal"] = "t".into();
        self.s.agent.call(&format!("terminal_{tool}"), arguments)
    }

    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Value {
        self.attempt(tool, arguments).unwrap_or_else(|error| panic!("{error}\n{}", self.screen()))
    }

    #[track_caller]
    fn refusal(&self, tool: &str, arguments: Value) -> ErrorCode {
        self.attempt(tool, arguments).unwrap_err().code()
    }

    #[track_caller]
    fn run(&self, cmd: &str) -> Value {
        self.call("run", json!({"cmd": cmd, "timeout": 60, "wait_for_prompt": 60}))
    }

    /// The exit code and the output of a command that must finish.
    #[track_caller]
    fn result(&self, cmd: &str) -> Value {
        let ran = self.run(cmd);
        assert_eq!(ran["state"], "finished", "{ran}");
        fields(&ran, "exit_code output")
    }

    /// Starts a command and returns its id once it has printed `up`.
    #[track_caller]
    fn start(&self, cmd: &str) -> Value {
        let id =
            self.call("run", json!({"cmd": cmd, "timeout": 0, "wait_for_prompt": 60}))["command"]
                .clone();
        assert_eq!(
            self.call("wait", json!({"command": id, "pattern": "^up", "timeout": 60}))["reason"],
            "matched"
        );
        id
    }

    #[track_caller]
    fn ended(&self, id: &Value) -> Value {
        let mut last = Value::Null;
        until("the command has ended", || {
            last = self.call("wait", json!({"command": id, "timeout": 1}));
            last["state"] != "running"
        });
        last
    }

    fn info(&self) -> Value {
        self.attempt("read", json!({})).unwrap()
    }

    fn screen(&self) -> String {
        text(&self.info()["text"]).to_owned()
    }

    #[track_caller]
    fn until_input(&self, state: &str) {
        let started = std::time::Instant::now();
        until(state, || {
            let info = self.info();
            assert!(started.elapsed() < DEADLINE / 2, "not {state}: {info}");
            info["input"] == state
        });
    }

    #[track_caller]
    fn until_file(&self, name: &str, content: &str) {
        until(name, || {
            std::fs::read_to_string(self.s.root().join(name)).is_ok_and(|text| text == content)
        });
    }

    fn person(&self) -> Person {
        let before = number(&self.info()["attached"]);
        let person = Person::running(&self.s, "exec $OKAMI attach t");
        until("the person has attached", || number(&self.info()["attached"]) > before);
        person.sees("P>");
        person
    }
}

impl Person {
    fn running(s: &Scratch, script: &str) -> Person {
        let session = s.terminal(script);
        Person { keyboard: session.attach(Attach::new(80, 24)).unwrap(), session }
    }

    fn types(&self, keys: &str) {
        self.keyboard.send_keys(keys.as_bytes()).unwrap();
    }

    fn screen(&self) -> String {
        self.session.with_screen(Screen::text).unwrap().trim_end().to_owned()
    }

    #[track_caller]
    fn until(&self, what: &str, holds: impl Fn(&str) -> bool) {
        let started = std::time::Instant::now();
        until(what, || {
            assert!(started.elapsed() < DEADLINE / 2, "no {what:?} in:\n{}", self.screen());
            holds(&self.screen())
        });
    }

    #[track_caller]
    fn sees(&self, text: &str) {
        self.until(text, |screen| screen.contains(text));
    }

    #[track_caller]
    fn sees_last(&self, text: &str) {
        self.until(text, |screen| screen.ends_with(text));
    }
}
