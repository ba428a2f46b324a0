//! What changes the shell itself: assignments, `cd`, `read`, `eval` and functions.

use std::rc::Rc;

use super::access::{enter, rule, touch, touch_script};
use super::arg::{Arg, is_all_unknown, joined};
use super::expand::{REFUSES_UNSET, expand_all, text};
use super::options::ParsedArgs;
use super::role::{Role, role_by_name};
use super::state::{Judge, Printed, unknown};
use crate::policy::paths::{MAX_PATH_LEN, ResolvedPath};
use crate::policy::syntax::{Word, WordPart};
use crate::{Error, Result};

/// Variables that begin so are set for a program to find its own files.
const LOADED_BY_PROGRAMS: &[&str] =
    &["AWS_", "CLOUDSDK_", "DOTENV_", "GIT_", "GOOGLE_", "NETRC", "SSH_", "SSL_", "UV_"];

pub(super) fn assign(judge: &mut Judge, word: &Word) -> Result<()> {
    let Some((name, appends, start)) = assignment(word) else {
        let text = text(judge, &word.pieces)?;
        if let Some((name, value)) = text.split_once('=') {
            set(judge, name, vec![Arg::plain(value)]);
        }
        return Ok(());
    };
    let mut value = if appends { judge.variable(name).unwrap_or_default() } else { Vec::new() };
    judge.work.spend(start.len());
    if let [_, WordPart::List(words)] = &word.pieces[..] {
        value.extend(expand_all(judge, words)?);
    } else {
        let text =
            joined(&value, " ") + &judge.home_in_text(start) + &text(judge, &word.pieces[1..])?;
        value = vec![Arg { may_be_empty: is_all_unknown(&text), ..Arg::plain(&text) }];
    }
    set(judge, name, value);
    Ok(())
}

fn set(judge: &mut Judge, name: &str, value: Vec<Arg>) {
    // A branch may not run, so it does not take a protected path out of a variable.
    let before = judge.variables.get(name).and_then(<[Arg]>::first).cloned();
    let before = before.filter(|arg| judge.is_in_branch && judge.work.spend(arg.text.len()));
    if before.is_some_and(|arg| refusal_to_hold(judge, &arg).is_some()) {
        return;
    }
    // In a long-lived shell the next command could use the variable, and not show the path.
    if let [arg] = &value[..]
        && !LOADED_BY_PROGRAMS.iter().any(|start| name.starts_with(start))
        && !(name.contains('_') && role_by_name(name) == Some(Role::Use))
        && let Some(refusal) = refusal_to_hold(judge, arg)
    {
        judge.left_in_variable = Some(refusal);
    }
    judge.variables.set(name, value);
}

fn refusal_to_hold(judge: &mut Judge, arg: &Arg) -> Option<Error> {
    if !(1..MAX_PATH_LEN).contains(&arg.text.len()) || arg.text.contains("://") {
        return None;
    }
    let place = judge.place(arg);
    let (rule, path) = rule(judge, arg, &place, Role::Mention)?;
    let way_out = "set the variable in the same command as the program that loads it";
    Some(rule.refuse_with(&judge.subject(arg, path), way_out))
}

/// `None` if this is not one of the shell's own commands or functions.
pub(super) fn builtin(judge: &mut Judge, name: &str, args: &[Arg]) -> Option<Printed> {
    if let Some(body) = judge.functions.get(name).cloned()
        && judge.can_recurse(args.len() * 16)
    {
        // It is taken out meanwhile, so that a function which calls itself is followed once.
        judge.functions.remove(name);
        let before = judge.variables.mark();
        judge.variables.set("@", args.to_vec());
        let printed = (judge.recurse.statement)(judge, &body);
        judge.variables.undo_only(before..before + 1);
        judge.functions.insert(name.into(), body);
        return Some(printed);
    }
    let done = match name {
        "cd" | "chdir" | "pushd" | "popd" => change_folder(judge, name, args),
        "pwd" => {
            return Some(judge.variable("PWD").map_or_else(unknown, |pwd| Ok(joined(&pwd, ""))));
        }
        "exit" => Ok(()),
        "unset" => {
            let parsed = ParsedArgs::new(args, &[]);
            for name in parsed.operands.iter().filter(|_| !parsed.has("-f")) {
                set(judge, &name.text, vec![Arg::plain("")]);
            }
            Ok(())
        }
        "eval" => return Some(touch_script(judge, &joined(args, " "))),
        "builtin" | "and" | "or" => return Some((judge.recurse.command)(judge, args)),
        "read" | "mapfile" | "readarray" => {
            read(judge, args);
            Ok(())
        }
        "set" => {
            set_list(judge, args);
            Ok(())
        }
        "alias" => args.iter().try_for_each(|arg| {
            let (_, script) = arg.text.split_once('=').unwrap_or(("", &arg.text));
            touch(judge, &Arg::plain(script), Role::Shell)
        }),
        _ => return None,
    };
    Some(done.map(|()| String::new()))
}

fn change_folder(judge: &mut Judge, name: &str, args: &[Arg]) -> Result<()> {
    if name == "pushd" {
        judge.pushed.push(judge.cwd.clone());
    }
    let back = match ParsedArgs::leading(args, &[]).rest.first() {
        _ if name == "popd" => judge.pushed.pop(),
        Some(arg) if arg.is("-") => judge.previous.take(),
        Some(arg) => return enter(judge, arg),
        None => return enter(judge, &Arg::plain(&judge.home_in_text("~"))),
    };
    let back = back.unwrap_or_else(|| Rc::new(ResolvedPath::unknown()));
    judge.previous = Some(std::mem::replace(&mut judge.cwd, back));
    Ok(())
}

/// A loop around it is judged once, so the variable takes every line.
fn read(judge: &mut Judge, args: &[Arg]) {
    let names = ParsedArgs::new(args, &[("-d -n -p -u", Role::Text)]).operands;
    let mut lines = judge.take_stdin().map(|text| text.lines().map(Arg::plain).collect());
    for name in names {
        judge.variables.set(&name.text, lines.take().unwrap_or_else(|| vec![Arg::unknown()]));
    }
}

/// A POSIX shell's `set -- a b`, or fish's `set name a b`.
fn set_list(judge: &mut Judge, args: &[Arg]) {
    let options = ParsedArgs::leading(args, &[]);
    if options.has("-u") || args.windows(2).any(|pair| pair[0].is("-o") && pair[1].is("nounset")) {
        return judge.variables.set(REFUSES_UNSET, Vec::new());
    }
    match (args, ParsedArgs::leading(args, &[("-o", Role::Text)]).rest) {
        ([first, values @ ..], _) if first.is("--") => judge.variables.set("@", values.to_vec()),
        (_, [name, values @ ..]) => set(judge, &name.text, values.to_vec()),
        _ => {}
    }
}

/// For `name=..` or `name+=..`: the name, whether it appends, and the value's first piece.
pub(super) fn assignment(word: &Word) -> Option<(&str, bool, &str)> {
    let Some(WordPart::Bare(text)) = word.pieces.first() else { return None };
    let (left, start) = text.split_once('=')?;
    let name = left.split(['+', '[']).next()?;
    let is_name = name.bytes().all(|one| one.is_ascii_alphanumeric() || one == b'_');
    (is_name && !name.is_empty()).then_some((name, left.ends_with('+'), start))
}
