//! One simple command: which program it is, and so what its arguments are.

use std::path::Path;

use super::access::{check_cwd, touch, touch_all};
use super::arg::{Arg, joined};
use super::builtins::builtin;
use super::creation::temporary;
use super::find::find;
use super::git::git;
use super::keys::{openssl, ssh_keygen};
use super::listed::listed;
use super::programs::{self, program_name};
use super::role::Role;
use super::runners::xargs;
use super::state::{Judge, MAX_DEPTH, Printed, unknown};
use crate::policy::names::is_listed;
use crate::policy::paths::UNKNOWN;

/// Judges a program and its arguments.
pub(super) fn run(judge: &mut Judge, args: &[Arg]) -> Printed {
    let Some((first, rest)) = args.split_first() else { return Ok(String::new()) };
    if judge.depth >= MAX_DEPTH {
        return touch_all(judge, args, Role::Mention).and_then(|()| unknown());
    }
    judge.deeper(|judge| {
        if let Some(printed) = builtin(judge, &first.text, rest) {
            return printed;
        }
        check_cwd(judge)?;
        judge.left_in_variable = None;
        if first.text.contains('/') {
            touch(judge, first, Role::Mention)?;
        }
        if is_projects_own(first) {
            return judge.subshell(|judge| listed(judge, "", programs::OWN, rest));
        }
        judge.subshell(|judge| program(judge, program_name(first), rest))
    })
}

fn program(judge: &mut Judge, name: &str, args: &[Arg]) -> Printed {
    match name {
        "echo" | "print" | "printf" => return Ok(echoed(name, args)),
        "basename" | "dirname" => return Ok(part_of_path(name, args)),
        "mktemp" if !judge.is_remote => return Ok(temporary(judge)),
        "test" | "[" | "[[" => test(judge, args),
        "ls" if let [file] = args => test(judge, &[Arg::plain("-e"), file.clone()]),
        "openssl" => return openssl(judge, args).and_then(|()| unknown()),
        "ssh-keygen" => return ssh_keygen(judge, args).and_then(|()| unknown()),
        "git" => return git(judge, args),
        "find" => return find(judge, args),
        "xargs" | "parallel" => return xargs(judge, args),
        "dd" => {
            let targets = args.iter().filter_map(|arg| arg.text.strip_prefix("of="));
            touch_all(judge, &targets.map(Arg::plain).collect::<Vec<_>>(), Role::Write)?;
            let sources = args.iter().filter_map(|arg| arg.text.strip_prefix("if="));
            touch_all(judge, &sources.map(Arg::plain).collect::<Vec<_>>(), Role::Open)?;
            return unknown();
        }
        _ => {}
    }
    // What follows zip's `-x` is all exclusions.
    let end = (name == "zip").then(|| args.iter().position(|arg| arg.is("-x"))).flatten();
    let end = end.unwrap_or(args.len());
    let subcommand = args.first().and_then(|arg| programs::named(&format!("{name}:{}", arg.text)));
    match subcommand {
        Some(program) => listed(judge, name, program, &args[1..]),
        None => {
            listed(judge, name, programs::named(name).unwrap_or(programs::UNLISTED), &args[..end])
        }
    }
}

/// Notes what `test` or `[` asks.
fn test(judge: &mut Judge, args: &[Arg]) {
    let is_negated = args.first().is_some_and(|arg| arg.is("!"));
    if let [flag, file, end @ ..] = &args[usize::from(is_negated)..]
        && is_listed("-e -f -s", &flag.text)
        // With more tests, only success tells of this one, and only if they must all hold.
        && end.iter().all(|arg| arg.is("]") || is_negated && !arg.is("-o"))
    {
        judge.tested.0[usize::from(is_negated)] = vec![judge.place(file).real];
    }
}

/// Whether it is a program such as `./serve`, which is given a file in order to use it.
fn is_projects_own(program: &Arg) -> bool {
    let path = &*program.text;
    path.contains('/')
        && !path.starts_with('/')
        && !path.contains(".bin/")
        && !path.contains("env/bin/")
        && programs::named(program_name(program)).is_none()
        && !is_listed("git find xargs dd openssl ssh-keygen", program_name(program))
}

fn echoed(name: &str, args: &[Arg]) -> String {
    let flags = args.iter().take_while(|arg| is_listed("-n -e -E -ne -en --", &arg.text)).count();
    let text = match &args[flags..] {
        [format, values @ ..] if name == "printf" && format.text.starts_with("%s") => {
            joined(values, "\n")
        }
        args => joined(args, " "),
    };
    text.replace("\\n", "\n") + "\n"
}

fn part_of_path(name: &str, args: &[Arg]) -> String {
    let part = match args {
        [path] if name == "basename" => Path::new(&*path.text).file_name().map(Path::new),
        [path] => Path::new(&*path.text).parent().filter(|parent| !parent.as_os_str().is_empty()),
        _ => None,
    };
    part.map_or(UNKNOWN.into(), |part| part.to_string_lossy().into_owned()) + "\n"
}
