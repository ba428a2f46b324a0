//! A program of the table, by its kind.

use std::rc::Rc;

use super::access::{touch, touch_all, touch_code, touch_script, touch_values};
use super::arg::{Arg, joined};
use super::damage::note_program;
use super::files::{copy, listing, search};
use super::loading;
use super::options::ParsedArgs;
use super::programs::{self, ProgramKind, ProgramSpec, program_name};
use super::role::Role;
use super::runners::{dotenv, wrapped};
use super::state::{Judge, Printed, unknown};
use crate::Result;
use crate::policy::names::is_listed;
use crate::policy::paths::ResolvedPath;

pub(super) fn listed(judge: &mut Judge, name: &str, program: ProgramSpec, args: &[Arg]) -> Printed {
    let mut parsed = match program.kind {
        ProgramKind::NoPaths => {
            return judge.take_stdin().filter(|_| name == "tr").map_or_else(unknown, Ok);
        }
        ProgramKind::Wrapper(_)
        | ProgramKind::ShellWrapper
        | ProgramKind::Remote
        | ProgramKind::Interpreter
        | ProgramKind::ShellProgram => ParsedArgs::leading(args, program.options),
        ProgramKind::Plain(Role::Mention | Role::Use) if name != "git" => {
            ParsedArgs::guessing(args, program.options)
        }
        _ => ParsedArgs::new(args, program.options),
    };
    if matches!(program.kind, ProgramKind::Plain(Role::Use)) {
        let unknown = parsed.values.iter_mut().filter(|value| value.role == Role::Mention);
        unknown.for_each(|value| value.role = Role::Use);
    }
    touch_values(judge, &parsed)?;
    note_program(judge, name, &parsed);
    let operands = parsed.operands.iter().copied();
    match program.kind {
        ProgramKind::Plain(Role::Change) if name == "rm" && parsed.has("-r -R --recursive") => {
            touch_all(judge, operands, Role::Remove)?;
        }
        ProgramKind::Plain(Role::Open) if loading::is_quiet(name, &parsed) => {
            touch_all(judge, operands, Role::Use)?;
        }
        ProgramKind::Plain(Role::Use) if name == "cmp" && parsed.has("-b -l") => {
            touch_all(judge, operands, Role::Open)?;
        }
        ProgramKind::Plain(role @ (Role::Look | Role::List)) => {
            touch_all(judge, operands, role)?;
            if name == "ls" || is_listed("realpath readlink fd", name) && !args.is_empty() {
                return Ok(listing(judge, &parsed));
            }
        }
        ProgramKind::Plain(Role::Mention) => unlisted(judge, args, &parsed)?,
        ProgramKind::Plain(role) => touch_all(judge, operands, role)?,
        ProgramKind::Packer => touch_all(judge, operands, Role::Mention)?,
        ProgramKind::Filter(role) => {
            touch_all(judge, operands, role)?;
            if parsed.operands.iter().all(|arg| role == Role::Write || arg.is("-")) {
                return judge.take_stdin().map_or_else(unknown, Ok);
            }
        }
        ProgramKind::Searcher(rewrites) => {
            return search(judge, name, &parsed, parsed.has(rewrites));
        }
        ProgramKind::Formatter(rewrites) => {
            touch_all(
                judge,
                operands,
                if parsed.has(rewrites) { Role::Change } else { Role::Mention },
            )?;
        }
        ProgramKind::Copier(role) => copy(judge, name, &parsed, role)?,
        ProgramKind::Wrapper(_) if name == "command" && parsed.has("-v -V") => {}
        ProgramKind::Wrapper(_) if name == "!" || name == "not" => {
            let printed = wrapped(judge, parsed.rest);
            judge.tested.negate();
            return printed;
        }
        ProgramKind::Wrapper(skipped) => {
            if name.starts_with("dotenv") {
                dotenv(judge, &parsed)?;
            }
            return wrapped(judge, parsed.rest.get(skipped..).unwrap_or_default());
        }
        ProgramKind::ShellWrapper => return touch_script(judge, &joined(parsed.rest, " ")),
        ProgramKind::Remote => {
            let after =
                ParsedArgs::leading(parsed.rest.get(1..).unwrap_or_default(), program.options);
            touch_values(judge, &after)?;
            (judge.cwd, judge.is_remote) = (Rc::new(ResolvedPath::unknown()), true);
            return touch_script(judge, &joined(after.rest, " "));
        }
        ProgramKind::Interpreter => interpreter(judge, name, &parsed)?,
        ProgramKind::ShellProgram => return shell(judge, &parsed),
        ProgramKind::NoPaths => {}
    }
    unknown()
}

/// Any program may run a shell, as `docker exec app sh -c ..` does, and in any folder.
fn unlisted(judge: &mut Judge, args: &[Arg], parsed: &ParsedArgs) -> Result<()> {
    let starts_script = |pair: &[Arg]| {
        is_listed("-c -ec -lc -e", &pair[1].text)
            && programs::named(program_name(&pair[0])).is_some_and(|inner| {
                matches!(inner.kind, ProgramKind::ShellProgram | ProgramKind::Interpreter)
            })
    };
    touch_all(judge, parsed.operands.iter().copied(), Role::Mention)?;
    if let Some(at) = args.windows(2).position(starts_script)
        && judge.work.spend(args.len() * 16)
    {
        (judge.cwd, judge.is_remote) = (Rc::new(ResolvedPath::unknown()), true);
        (judge.recurse.command)(judge, &args[at..])?;
    }
    Ok(())
}

fn shell(judge: &mut Judge, parsed: &ParsedArgs) -> Printed {
    match parsed.rest {
        [script, rest @ ..] if parsed.has("-c --command") => {
            judge.variables.set("0", rest.iter().take(1).cloned().collect());
            judge.variables.set("@", rest.iter().skip(1).cloned().collect());
            touch_script(judge, &script.text)
        }
        [file, rest @ ..] if !parsed.has("-s") && !file.is("-") => {
            touch(judge, file, Role::Open)?;
            touch(judge, &Arg::plain(file.content.as_deref().unwrap_or_default()), Role::Shell)?;
            listed(judge, "", programs::OWN, rest)
        }
        rest => {
            judge.variables.set("@", rest.to_vec());
            judge.take_stdin().map_or_else(unknown, |script| touch_script(judge, &script))
        }
    }
}

fn interpreter(judge: &mut Judge, name: &str, parsed: &ParsedArgs) -> Result<()> {
    let mut rest = parsed.rest;
    if parsed.has("-m") && name.starts_with("py") {
        return (judge.recurse.command)(judge, rest).map(drop);
    } else if parsed.has("-i") && is_listed("perl ruby", name) {
        touch_all(judge, rest, Role::Change)?;
    } else if parsed.has_value(Role::Code) {
        // The code has been judged, and what it reads is only data.
    } else if parsed.has("-p") && is_listed("node bun", name) {
        touch_all(judge, rest.split_off_first(), Role::Code)?;
    } else if rest.first().is_none_or(|file| file.is("-"))
        && let Some(code) = judge.take_stdin()
    {
        touch_code(judge, &code)?;
    } else if let Some((script, rest)) = rest.split_first().filter(|(file, _)| !file.is("-")) {
        touch(judge, script, Role::Mention)?;
        return listed(judge, "", programs::OWN, rest).map(drop);
    }
    listed(judge, "", programs::UNLISTED, rest).map(drop)
}
