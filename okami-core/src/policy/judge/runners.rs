//! Programs that run something else: wrappers, `xargs`, shells and interpreters.

use super::access::Role;
use super::expand::{Arg, lines};
use super::options::{Options, ParsedArgs};
use super::{Judge, Printed, programs, unknown};
use crate::Result;
use crate::policy::names::is_listed;

impl Judge<'_> {
    pub(super) fn wrapped(&mut self, mut args: &[Arg]) -> Printed {
        while let Some((name, value)) = args.first().and_then(|arg| arg.text.split_once('=')) {
            self.variables.set(name, vec![Arg::plain(value)]);
            args = &args[1..];
        }
        match args {
            [flag, script] if flag.is("-c") => self.script(&script.text),
            _ => self.run(args),
        }
    }

    /// Besides running a command with a file's variables, these programs can print or set them.
    pub(super) fn dotenv(&mut self, sorted: &ParsedArgs) -> Result<()> {
        let role = match sorted.rest.first().map(|arg| &*arg.text) {
            Some("set" | "unset") => Role::Change,
            Some("get" | "list") => Role::Open,
            _ if sorted.has("-p") => Role::Open,
            _ => return Ok(()),
        };
        self.touch_all(sorted.values.iter().map(|value| &value.arg), role)
    }

    pub(super) fn xargs(&mut self, args: &[Arg]) -> Printed {
        const OPTIONS: Options =
            &[("-I -L -P -d -j -n -s", Role::Text), ("-a --arg-file", Role::Show)];
        let sorted = ParsedArgs::leading(args, OPTIONS);
        self.touch_values(&sorted)?;
        let input = self.take_stdin().unwrap_or_default();
        let items =
            input.split_ascii_whitespace().map(|item| Arg::plain(item.trim_end_matches("\\0")));
        let marker = sorted.values_of("I").next().map_or("{}", |arg| &arg.text);
        self.run_on(sorted.rest, marker, &items.collect::<Vec<_>>())
    }

    /// Runs a command with each item in place of `marker`, or else with all at its end.
    pub(super) fn run_on(&mut self, command: &[Arg], marker: &str, items: &[Arg]) -> Printed {
        let size: usize = command.iter().map(|arg| arg.text.len() + 16).sum();
        if command.is_empty() {
            return Ok(lines(items));
        } else if marker.is_empty() || !command.iter().any(|arg| arg.text.contains(marker)) {
            return self.run(&[command, items].concat());
        }
        for item in items {
            if !self.work.spend(size * (1 + item.text.len() / 8)) {
                break;
            }
            let filled =
                command.iter().map(|arg| Arg::plain(&arg.text.replace(marker, &item.text)));
            self.run(&filled.collect::<Vec<_>>())?;
        }
        self.run(command)
    }

    pub(super) fn shell(&mut self, sorted: &ParsedArgs) -> Printed {
        match sorted.rest {
            [script, rest @ ..] if sorted.has("-c --command") => {
                self.variables.set("0", rest.iter().take(1).cloned().collect());
                self.variables.set("@", rest.iter().skip(1).cloned().collect());
                self.script(&script.text)
            }
            [file, rest @ ..] if !sorted.has("-s") && !file.is("-") => {
                self.touch(file, Role::Open)?;
                self.touch(&Arg::plain(file.content.as_deref().unwrap_or_default()), Role::Shell)?;
                self.listed("", programs::OWN, rest)
            }
            rest => {
                self.variables.set("@", rest.to_vec());
                self.take_stdin().map_or_else(unknown, |script| self.script(&script))
            }
        }
    }

    pub(super) fn interpreter(&mut self, name: &str, sorted: &ParsedArgs) -> Result<()> {
        let mut rest = sorted.rest;
        if sorted.has("-m") && name.starts_with("py") {
            return self.run(rest).map(drop);
        } else if sorted.has("-i") && is_listed("perl ruby", name) {
            self.touch_all(rest, Role::Change)?;
        } else if sorted.has_value(Role::Code) {
            // The code has been judged, and what it reads is only data.
        } else if sorted.has("-p") && is_listed("node bun", name) {
            self.touch_all(rest.split_off_first(), Role::Code)?;
        } else if rest.first().is_none_or(|file| file.is("-"))
            && let Some(code) = self.take_stdin()
        {
            self.code(&code)?;
        } else if let Some((script, rest)) = rest.split_first().filter(|(file, _)| !file.is("-")) {
            self.touch(script, Role::Mention)?;
            return self.listed("", programs::OWN, rest).map(drop);
        }
        self.listed("", programs::UNLISTED, rest).map(drop)
    }
}
