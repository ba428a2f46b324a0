//! What changes the shell itself: assignments, `cd`, `read`, `eval` and functions.

use std::rc::Rc;

use super::access::Role;
use super::expand::{Arg, REFUSES_UNSET, is_untold, joined};
use super::loading;
use super::options::ParsedArgs;
use super::{Judge, Printed, unknown};
use crate::policy::names::is_listed;
use crate::policy::paths::{LONGEST, ResolvedPath};
use crate::policy::syntax::{Word, WordPart};
use crate::{Error, Result};

const DECLARERS: &str = "declare export local readonly typeset";

/// Variables that begin so are set for a program to find its own files.
const LOADED_BY_PROGRAMS: &[&str] =
    &["AWS_", "CLOUDSDK_", "DOTENV_", "GIT_", "GOOGLE_", "NETRC", "SSH_", "SSL_", "UV_"];

impl Judge<'_> {
    pub(super) fn simple(&mut self, words: &[Word]) -> Printed {
        let count = words.iter().take_while(|word| assignment(word).is_some()).count();
        let (assignments, words) = words.split_at(count);
        let declares =
            words.first().and_then(Word::bare).is_some_and(|name| is_listed(DECLARERS, name));
        let tested = std::mem::take(&mut self.tested);
        let program = words.first().and_then(Word::bare).unwrap_or_default();
        if words.is_empty() || declares {
            for word in assignments.iter().chain(words) {
                if program == "export"
                    && (assignment(word).is_none() || loading::picks_a_line(word))
                {
                    self.loaded(word, Role::Load, |judge| judge.assign(word))?;
                } else {
                    self.assign(word)?;
                }
            }
            return Ok(String::new());
        }
        if is_listed("test [ [[", program) {
            self.vouch_for(words);
        }
        let mut args = Vec::with_capacity(words.len());
        let loaded = loading::loaded_words(words);
        for (at, word) in words.iter().enumerate() {
            args.extend(match at < loaded {
                true => self.loaded(word, Role::Load, |judge| judge.expand(word))?,
                false => self.expand(word)?,
            });
        }
        let before = self.variables.mark();
        for word in assignments {
            match loading::keeps_variables_in(program) {
                true => self.loaded(word, Role::Use, |judge| judge.assign(word))?,
                false => self.assign(word)?,
            }
        }
        let marks = before..self.variables.mark();
        // Fish joins commands by these words.
        let absent =
            if is_listed("and or", program) { tested.after(program == "and") } else { &[] };
        let printed = self.without(absent, |judge| judge.run(&args));
        self.variables.undo_only(marks);
        printed
    }

    fn assign(&mut self, word: &Word) -> Result<()> {
        let Some((name, appends, start)) = assignment(word) else {
            let text = self.text(&word.pieces)?;
            if let Some((name, value)) = text.split_once('=') {
                self.set(name, vec![Arg::plain(value)]);
            }
            return Ok(());
        };
        let mut value = if appends { self.variable(name).unwrap_or_default() } else { Vec::new() };
        self.work.spend(start.len());
        if let [_, WordPart::List(words)] = &word.pieces[..] {
            value.extend(self.expand_all(words)?);
        } else {
            let text =
                joined(&value, " ") + &self.home_in_text(start) + &self.text(&word.pieces[1..])?;
            value = vec![Arg { may_be_empty: is_untold(&text), ..Arg::plain(&text) }];
        }
        self.set(name, value);
        Ok(())
    }

    fn set(&mut self, name: &str, value: Vec<Arg>) {
        // A branch may not run, so it does not take a protected path out of a variable.
        let before = self.variables.get(name).and_then(<[Arg]>::first).cloned();
        let before = before.filter(|arg| self.is_in_branch && self.work.spend(arg.text.len()));
        if before.is_some_and(|arg| self.refusal_to_hold(&arg).is_some()) {
            return;
        }
        // In a long-lived shell the next command could use the variable, and not show the path.
        if let [arg] = &value[..]
            && !LOADED_BY_PROGRAMS.iter().any(|start| name.starts_with(start))
            && !(name.contains('_') && loading::role_by_name(name) == Some(Role::Use))
            && let Some(refusal) = self.refusal_to_hold(arg)
        {
            self.left_in_variable = Some(refusal);
        }
        self.variables.set(name, value);
    }

    fn refusal_to_hold(&mut self, arg: &Arg) -> Option<Error> {
        if !(1..LONGEST).contains(&arg.text.len()) || arg.text.contains("://") {
            return None;
        }
        let place = self.place(arg);
        let (rule, path) = self.rule(arg, &place, Role::Mention)?;
        let way_out = "set the variable in the same command as the program that loads it";
        Some(rule.refuse_with(&self.subject(arg, path), way_out))
    }

    /// `None` if this is not one of the shell's own commands or functions.
    pub(super) fn builtin(&mut self, name: &str, args: &[Arg]) -> Option<Printed> {
        if let Some(body) = self.functions.get(name).cloned()
            && self.can_recurse(args.len() * 16)
        {
            // It is taken out meanwhile, so that a function which calls itself is followed once.
            self.functions.remove(name);
            let before = self.variables.mark();
            self.variables.set("@", args.to_vec());
            let printed = self.node(&body);
            self.variables.undo_only(before..before + 1);
            self.functions.insert(name.into(), body);
            return Some(printed);
        }
        let done = match name {
            "cd" | "chdir" | "pushd" | "popd" => self.change_folder(name, args),
            "pwd" => {
                return Some(self.variable("PWD").map_or_else(unknown, |pwd| Ok(joined(&pwd, ""))));
            }
            "exit" => Ok(()),
            "unset" => {
                let sorted = ParsedArgs::new(args, &[]);
                for name in sorted.operands.iter().filter(|_| !sorted.has("-f")) {
                    self.set(&name.text, vec![Arg::plain("")]);
                }
                Ok(())
            }
            "eval" => return Some(self.script(&joined(args, " "))),
            "builtin" | "and" | "or" => return Some(self.run(args)),
            "read" | "mapfile" | "readarray" => {
                self.read(args);
                Ok(())
            }
            "set" => {
                self.set_list(args);
                Ok(())
            }
            "alias" => args.iter().try_for_each(|arg| {
                let (_, script) = arg.text.split_once('=').unwrap_or(("", &arg.text));
                self.touch(&Arg::plain(script), Role::Shell)
            }),
            _ => return None,
        };
        Some(done.map(|()| String::new()))
    }

    fn change_folder(&mut self, name: &str, args: &[Arg]) -> Result<()> {
        if name == "pushd" {
            self.pushed.push(self.cwd.clone());
        }
        let back = match ParsedArgs::leading(args, &[]).rest.first() {
            _ if name == "popd" => self.pushed.pop(),
            Some(arg) if arg.is("-") => self.previous.take(),
            Some(arg) => return self.enter(arg),
            None => return self.enter(&Arg::plain(&self.home_in_text("~"))),
        };
        let back = back.unwrap_or_else(|| Rc::new(ResolvedPath::unknown()));
        self.previous = Some(std::mem::replace(&mut self.cwd, back));
        Ok(())
    }

    /// A loop around it is judged once, so the variable takes every line.
    fn read(&mut self, args: &[Arg]) {
        let names = ParsedArgs::new(args, &[("-d -n -p -u", Role::Text)]).operands;
        let mut lines = self.take_stdin().map(|text| text.lines().map(Arg::plain).collect());
        for name in names {
            self.variables.set(&name.text, lines.take().unwrap_or_else(|| vec![Arg::unknown()]));
        }
    }

    /// A POSIX shell's `set -- a b`, or fish's `set name a b`.
    fn set_list(&mut self, args: &[Arg]) {
        let options = ParsedArgs::leading(args, &[]);
        if options.has("-u")
            || args.windows(2).any(|pair| pair[0].is("-o") && pair[1].is("nounset"))
        {
            return self.variables.set(REFUSES_UNSET, Vec::new());
        }
        match (args, ParsedArgs::leading(args, &[("-o", Role::Text)]).rest) {
            ([first, values @ ..], _) if first.is("--") => self.variables.set("@", values.to_vec()),
            (_, [name, values @ ..]) => self.set(&name.text, values.to_vec()),
            _ => {}
        }
    }
}

/// For `name=..` or `name+=..`: the name, whether it appends, and the value's first piece.
fn assignment(word: &Word) -> Option<(&str, bool, &str)> {
    let Some(WordPart::Bare(text)) = word.pieces.first() else { return None };
    let (left, start) = text.split_once('=')?;
    let name = left.split(['+', '[']).next()?;
    let is_name = name.bytes().all(|one| one.is_ascii_alphanumeric() || one == b'_');
    (is_name && !name.is_empty()).then_some((name, left.ends_with('+'), start))
}
