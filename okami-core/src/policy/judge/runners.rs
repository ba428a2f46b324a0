//! Programs that run something else: wrappers and `xargs`.

use super::access::{touch_all, touch_script, touch_values};
use super::arg::{Arg, lines};
use super::options::{Options, ParsedArgs};
use super::role::Role;
use super::state::{Judge, Printed};
use crate::Result;

pub(super) fn wrapped(judge: &mut Judge, mut args: &[Arg]) -> Printed {
    while let Some((name, value)) = args.first().and_then(|arg| arg.text.split_once('=')) {
        judge.variables.set(name, vec![Arg::plain(value)]);
        args = &args[1..];
    }
    match args {
        [flag, script] if flag.is("-c") => touch_script(judge, &script.text),
        _ => (judge.recurse.command)(judge, args),
    }
}

/// Besides running a command with a file's variables, these programs can print or set them.
pub(super) fn dotenv(judge: &mut Judge, parsed: &ParsedArgs) -> Result<()> {
    let role = match parsed.rest.first().map(|arg| &*arg.text) {
        Some("set" | "unset") => Role::Change,
        Some("get" | "list") => Role::Open,
        _ if parsed.has("-p") => Role::Open,
        _ => return Ok(()),
    };
    touch_all(judge, parsed.values.iter().map(|value| &value.arg), role)
}

pub(super) fn xargs(judge: &mut Judge, args: &[Arg]) -> Printed {
    const OPTIONS: Options = &[("-I -L -P -d -j -n -s", Role::Text), ("-a --arg-file", Role::Show)];
    let parsed = ParsedArgs::leading(args, OPTIONS);
    touch_values(judge, &parsed)?;
    let input = judge.take_stdin().unwrap_or_default();
    let items = input.split_ascii_whitespace().map(|item| Arg::plain(item.trim_end_matches("\\0")));
    let marker = parsed.values_of("I").next().map_or("{}", |arg| &arg.text);
    run_on(judge, parsed.rest, marker, &items.collect::<Vec<_>>())
}

/// Runs a command with each item in place of `marker`, or else with all at its end.
pub(super) fn run_on(judge: &mut Judge, command: &[Arg], marker: &str, items: &[Arg]) -> Printed {
    let size: usize = command.iter().map(|arg| arg.text.len() + 16).sum();
    if command.is_empty() {
        return Ok(lines(items));
    } else if marker.is_empty() || !command.iter().any(|arg| arg.text.contains(marker)) {
        return (judge.recurse.command)(judge, &[command, items].concat());
    }
    for item in items {
        if !judge.work.spend(size * (1 + item.text.len() / 8)) {
            break;
        }
        let filled = command.iter().map(|arg| Arg::plain(&arg.text.replace(marker, &item.text)));
        (judge.recurse.command)(judge, &filled.collect::<Vec<_>>())?;
    }
    (judge.recurse.command)(judge, command)
}
