//! One simple command: which program it is, and so what its arguments are.

use std::path::Path;
use std::rc::Rc;

use super::access::Role;
use super::expand::{Arg, joined};
use super::loading;
use super::options::ParsedArgs;
use super::programs::{self, ProgramKind, ProgramSpec};
use super::{Judge, Printed, unknown};
use crate::Result;
use crate::policy::names::is_listed;
use crate::policy::paths::{ResolvedPath, UNKNOWN};

impl Judge<'_> {
    /// Judges a program and its arguments.
    pub(super) fn run(&mut self, args: &[Arg]) -> Printed {
        let Some((first, rest)) = args.split_first() else { return Ok(String::new()) };
        if self.depth >= super::DEEPEST {
            return self.touch_all(args, Role::Mention).and_then(|()| unknown());
        }
        self.deeper(|judge| {
            if let Some(printed) = judge.builtin(&first.text, rest) {
                return printed;
            }
            judge.check_cwd()?;
            judge.left_in_variable = None;
            if first.text.contains('/') {
                judge.touch(first, Role::Mention)?;
            }
            if is_projects_own(first) {
                return judge.subshell(|judge| judge.listed("", programs::OWN, rest));
            }
            judge.subshell(|judge| judge.program(program_name(first), rest))
        })
    }

    fn program(&mut self, name: &str, args: &[Arg]) -> Printed {
        match name {
            "echo" | "print" | "printf" => return Ok(echoed(name, args)),
            "basename" | "dirname" => return Ok(part_of_path(name, args)),
            "mktemp" if !self.is_remote => return Ok(self.temporary()),
            "test" | "[" | "[[" => self.test(args),
            "ls" if let [file] = args => self.test(&[Arg::plain("-e"), file.clone()]),
            "openssl" => return self.openssl(args).and_then(|()| unknown()),
            "ssh-keygen" => return self.ssh_keygen(args).and_then(|()| unknown()),
            "git" => return self.git(args),
            "find" => return self.find(args),
            "xargs" | "parallel" => return self.xargs(args),
            "dd" => {
                let targets = args.iter().filter_map(|arg| arg.text.strip_prefix("of="));
                self.touch_all(&targets.map(Arg::plain).collect::<Vec<_>>(), Role::Write)?;
                let sources = args.iter().filter_map(|arg| arg.text.strip_prefix("if="));
                self.touch_all(&sources.map(Arg::plain).collect::<Vec<_>>(), Role::Open)?;
                return unknown();
            }
            _ => {}
        }
        // What follows zip's `-x` is all exclusions.
        let end = (name == "zip").then(|| args.iter().position(|arg| arg.is("-x"))).flatten();
        let end = end.unwrap_or(args.len());
        let subcommand =
            args.first().and_then(|arg| programs::named(&format!("{name}:{}", arg.text)));
        match subcommand {
            Some(program) => self.listed(name, program, &args[1..]),
            None => {
                self.listed(name, programs::named(name).unwrap_or(programs::UNLISTED), &args[..end])
            }
        }
    }

    pub(super) fn listed(&mut self, name: &str, program: ProgramSpec, args: &[Arg]) -> Printed {
        let mut sorted = match program.kind {
            ProgramKind::Wordy => {
                return self.take_stdin().filter(|_| name == "tr").map_or_else(unknown, Ok);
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
            let unknown = sorted.values.iter_mut().filter(|value| value.role == Role::Mention);
            unknown.for_each(|value| value.role = Role::Use);
        }
        self.touch_values(&sorted)?;
        let operands = sorted.operands.iter().copied();
        match program.kind {
            ProgramKind::Plain(Role::Change) if name == "rm" && sorted.has("-r -R --recursive") => {
                self.touch_all(operands, Role::Remove)?;
            }
            ProgramKind::Plain(Role::Open) if loading::is_quiet(name, &sorted) => {
                self.touch_all(operands, Role::Use)?;
            }
            ProgramKind::Plain(Role::Use) if name == "cmp" && sorted.has("-b -l") => {
                self.touch_all(operands, Role::Open)?;
            }
            ProgramKind::Plain(role @ (Role::Look | Role::List)) => {
                self.touch_all(operands, role)?;
                if name == "ls" || is_listed("realpath readlink fd", name) && !args.is_empty() {
                    return Ok(self.listing(&sorted));
                }
            }
            ProgramKind::Plain(Role::Mention) => self.unlisted(args, &sorted)?,
            ProgramKind::Plain(role) => self.touch_all(operands, role)?,
            ProgramKind::Packer => self.touch_all(operands, Role::Mention)?,
            ProgramKind::Filter(role) => {
                self.touch_all(operands, role)?;
                if sorted.operands.iter().all(|arg| role == Role::Write || arg.is("-")) {
                    return self.take_stdin().map_or_else(unknown, Ok);
                }
            }
            ProgramKind::Searcher(rewrites) => {
                return self.search(name, &sorted, sorted.has(rewrites));
            }
            ProgramKind::Formatter(rewrites) => {
                self.touch_all(
                    operands,
                    if sorted.has(rewrites) { Role::Change } else { Role::Mention },
                )?;
            }
            ProgramKind::Copier(role) => self.copy(name, &sorted, role)?,
            ProgramKind::Wrapper(_) if name == "command" && sorted.has("-v -V") => {}
            ProgramKind::Wrapper(_) if name == "!" || name == "not" => {
                let printed = self.wrapped(sorted.rest);
                self.tested.negate();
                return printed;
            }
            ProgramKind::Wrapper(skipped) => {
                if name.starts_with("dotenv") {
                    self.dotenv(&sorted)?;
                }
                return self.wrapped(sorted.rest.get(skipped..).unwrap_or_default());
            }
            ProgramKind::ShellWrapper => return self.script(&joined(sorted.rest, " ")),
            ProgramKind::Remote => {
                let after =
                    ParsedArgs::leading(sorted.rest.get(1..).unwrap_or_default(), program.options);
                self.touch_values(&after)?;
                (self.cwd, self.is_remote) = (Rc::new(ResolvedPath::unknown()), true);
                return self.script(&joined(after.rest, " "));
            }
            ProgramKind::Interpreter => self.interpreter(name, &sorted)?,
            ProgramKind::ShellProgram => return self.shell(&sorted),
            ProgramKind::Wordy => {}
        }
        unknown()
    }

    pub(super) fn touch_values(&mut self, sorted: &ParsedArgs) -> Result<()> {
        sorted.values.iter().try_for_each(|value| self.touch(&value.arg, value.role))
    }

    /// Any program may run a shell, as `docker exec app sh -c ..` does, and in any folder.
    fn unlisted(&mut self, args: &[Arg], sorted: &ParsedArgs) -> Result<()> {
        let starts_script = |pair: &[Arg]| {
            is_listed("-c -ec -lc -e", &pair[1].text)
                && programs::named(program_name(&pair[0])).is_some_and(|inner| {
                    matches!(inner.kind, ProgramKind::ShellProgram | ProgramKind::Interpreter)
                })
        };
        self.touch_all(sorted.operands.iter().copied(), Role::Mention)?;
        if let Some(at) = args.windows(2).position(starts_script)
            && self.work.spend(args.len() * 16)
        {
            (self.cwd, self.is_remote) = (Rc::new(ResolvedPath::unknown()), true);
            self.run(&args[at..])?;
        }
        Ok(())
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

/// Without its folder, and for an interpreter without its version.
fn program_name(arg: &Arg) -> &str {
    let name = arg.text.rsplit('/').next().unwrap_or_default();
    let unversioned = name.trim_end_matches(|one: char| one.is_ascii_digit() || one == '.');
    if is_listed("python pypy perl ruby php lua", unversioned) { unversioned } else { name }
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
