//! Shared terminals, on real shells, with a real `okami attach` as the person.

/// Makes a test of each claim for each of the shells.
macro_rules! on_shells {
    ($shells:tt: $($claim:ident),+ $(,)?) => { $(on_shells!(@one $claim $shells);)+ };
    (@one $claim:ident [$($shell:ident),+]) => {
        mod $claim { $(#[test] fn $shell() { crate::terminals::on(stringify!($shell), super::$claim) })+ }
    };
}

mod arbitration;
mod attaching;
mod attention;
mod commands;
mod history;
mod keeper;
mod lifecycle;
mod passwords;
mod reach;
mod recovery;
pub(crate) mod remote;
mod schedules;
mod setups;
mod startup;
mod steps;
mod variables;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use okami_core::{Attach, ErrorCode, OpenTerminal, Screen, Session, Viewer};
use regex::Regex;
use serde_json::{Value, json};

use crate::support::*;

thread_local! {
    /// The release of its shell that a test is on, if that is not the system's.
    static RELEASE: RefCell<Option<PathBuf>> = const { RefCell::new(None) };
}

/// Where `scripts/install-shells` has put `name`, if it has run.
fn installed(name: &str) -> Option<PathBuf> {
    let shells = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join("target/shells");
    shells.join("complete").exists().then(|| shells.join(name))
}

/// Tests `claim` on a shell such as `bash`, or on a release such as `bash44`.
fn on(name: &'static str, claim: fn(&'static str)) {
    let shell = name.trim_end_matches(char::is_numeric);
    if shell != name {
        let Some(folder) = installed(name) else { return eprintln!("{name} is not installed") };
        RELEASE.set(Some(folder.join("bin").join(shell)));
    }
    claim(shell)
}

/// The program that the test's `shell` stands for.
fn program(shell: &str) -> String {
    let release = RELEASE.with_borrow(|path| path.clone().filter(|path| path.ends_with(shell)));
    release.map_or(shell.into(), |path| path.to_str().unwrap().into())
}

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
        let d = Desk::closed(shell, more);
        d.s.agent.open_terminal(d.opening()).unwrap();
        d
    }

    /// A home in which each shell has the prompt `P> `, and `shell` has `more` in its rc file.
    fn closed(shell: &'static str, more: &str) -> Desk {
        let s = Scratch::new();
        let zsh = "PS1='P> ' HISTFILE=~/.zsh_history HISTSIZE=99 SAVEHIST=99; bindkey -e";
        let fish = "set fish_greeting; function fish_prompt; printf 'P> '; end";
        for (name, file, usual) in [
            ("bash", ".bashrc", "PS1='P> '"),
            ("zsh", ".zshrc", zsh),
            ("fish", ".config/fish/config.fish", fish),
            ("dash", ".shrc", "PS1='P> '"),
        ] {
            s.write(file, format!("{usual}\n{}\n", if name == shell { more } else { "" }));
        }
        s.write(".zshenv", "skip_global_compinit=1");
        // With these folders there, fish does not start on indexing the manual.
        s.write(".local/share/fish/generated_completions/none", "");
        s.write(".cache/fish/generated_completions/none", "");
        Desk { s, shell }
    }

    fn variables(&self) -> Vec<(&'static str, String)> {
        let home = self.s.root().to_str().unwrap();
        let in_home = [
            ("HOME", ""),
            ("ZDOTDIR", ""),
            ("ENV", "/.shrc"),
            ("XDG_CONFIG_HOME", "/.config"),
            ("XDG_DATA_HOME", "/.local/share"),
            ("XDG_CACHE_HOME", "/.cache"),
        ];
        let in_home = in_home.map(|(name, below)| (name, format!("{home}{below}")));
        [&in_home[..], &[("LC_ALL", "C.UTF-8".into()), ("PAGER", "less".into())]].concat()
    }

    fn opening(&self) -> OpenTerminal {
        let open = OpenTerminal::new("t").shell(program(self.shell)).size(80, 24);
        self.variables().into_iter().fold(open, |open, (name, value)| open.env(name, value))
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.s.root().join(name)).unwrap_or_default()
    }

    /// One text for fish, and another for the rest.
    fn or_fish<'a>(&self, usual: &'a str, fish: &'a str) -> &'a str {
        if self.shell == "fish" { fish } else { usual }
    }

    fn or_dash<'a>(&self, usual: &'a str, dash: &'a str) -> &'a str {
        if self.shell == "dash" { dash } else { usual }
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

    /// Without the notice in the corner, which comes and goes with time.
    fn screen(&self) -> String {
        static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m) +(\S+ is waiting for the prompt|an agent needs you: okami ps) *$")
                .unwrap()
        });
        NOTICE.replace(&self.whole_screen(), "").trim_end().to_owned()
    }

    fn whole_screen(&self) -> String {
        self.session.with_screen(Screen::text).unwrap()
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
