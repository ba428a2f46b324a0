//! Programs that search, list and copy files.

use std::path::{Path, PathBuf};

use regex::RegexBuilder;

use super::access::{touch, touch_all, touch_code};
use super::arg::{Arg, lines};
use super::loading::{is_quiet, matches_only_names};
use super::options::ParsedArgs;
use super::role::Role;
use super::state::{Judge, Printed, unknown};
use crate::Result;
use crate::policy::names::{self, SETTINGS, STORE, is_listed};
use crate::policy::paths::UNKNOWN;

const MAX_REGEX_LEN: usize = 256;
const REGEX_BYTES: usize = 100_000;

pub(super) fn search(
    judge: &mut Judge,
    name: &str,
    parsed: &ParsedArgs,
    rewrites: bool,
) -> Printed {
    let mut files = &parsed.operands[..];
    // These come before the program: BSD's `sed -i ''`, `yq eval`, and `jq --arg NAME VALUE`.
    let is_extra =
        |arg: &Arg| arg.is("") && rewrites || name == "yq" && is_listed("e eval ea", &arg.text);
    let extra = usize::from(files.first().is_some_and(|arg| is_extra(arg)));
    let skipped = extra + 2 * parsed.count("--arg --argjson");
    files = files.get(skipped..).unwrap_or_default();
    for _ in 0..parsed.count("--rawfile --slurpfile") {
        touch_all(judge, files.get(1).copied(), Role::Open)?;
        files = files.get(2..).unwrap_or_default();
    }
    let is_given = parsed.has_value(Role::Pattern) || parsed.has_value(Role::PatternFile);
    let pattern = if is_given || parsed.has("--files") { None } else { files.split_off_first() };
    let role = match name {
        _ if rewrites || parsed.values_of("i").any(|arg| arg.is("inplace")) => Role::Change,
        "sed" | "awk" => Role::Show,
        _ if is_quiet(name, parsed) => Role::Use,
        "grep" | "egrep" | "rg"
            if parsed.has("-o")
                && !parsed.has("-v -z")
                && !parsed.has_value(Role::Text)
                && pattern.is_some_and(|pattern| matches_only_names(&pattern.text)) =>
        {
            Role::Load
        }
        _ => Role::Open,
    };
    touch_all(judge, files.iter().copied(), role)?;
    match pattern {
        _ if role == Role::Use && parsed.has("-l -L") => {
            Ok(lines(files.iter().copied().filter(|arg| !arg.is_from_star)) + UNKNOWN + "\n")
        }
        Some(program) if name.ends_with("awk") && program.text.contains("getline") => {
            touch_code(judge, &program.text).and_then(|()| unknown())
        }
        Some(pattern) if name.ends_with("grep") && files.is_empty() => {
            grep(judge, &pattern.text, parsed.has("-v")).map_or_else(unknown, Ok)
        }
        _ => unknown(),
    }
}

/// The lines that pass, of those that are known to come in.
fn grep(judge: &mut Judge, pattern: &str, is_inverted: bool) -> Option<String> {
    let input = judge.take_stdin().filter(|input| input.trim_end() != UNKNOWN)?;
    if pattern.len() > MAX_REGEX_LEN || !judge.work.spend(REGEX_BYTES + input.len() * pattern.len())
    {
        return None;
    }
    let regex =
        RegexBuilder::new(&pattern.replace("\\|", "|")).size_limit(REGEX_BYTES).build().ok()?;
    let passed = input.lines().filter(|line| regex.is_match(line) != is_inverted);
    Some(passed.chain([UNKNOWN]).flat_map(|line| [line, "\n"]).collect())
}

/// What `ls` prints that matters: the files that it is given, or else Okami's own.
pub(super) fn listing(judge: &Judge, parsed: &ParsedArgs) -> String {
    let files = parsed.operands.iter().copied();
    let mut printed = lines(files.filter(|arg| {
        let real = judge.place(arg).real;
        names::folder_rule(&real).is_some() || !arg.is_from_star && !real.is_dir()
    }));
    if parsed.operands.is_empty() && !parsed.has("-l") && judge.cwd.real == judge.workspace().real {
        let settings = SETTINGS.into_iter().filter(|name| judge.cwd.real.join(name).exists());
        let own = settings.chain(parsed.has("-a -A").then_some(STORE));
        printed.extend(own.flat_map(|name| [name, "\n"]));
    }
    if printed.is_empty() { format!("{UNKNOWN}\n") } else { printed }
}

/// Whether `path` is where a program in this folder of the workspace looks for its variables. A
/// copy there, as of `.env.development`, is how that gets used.
fn is_loaded_here(judge: &Judge, path: &Path) -> bool {
    let name = path.strip_prefix(".").unwrap_or(path);
    (name == Path::new(".env") || name == Path::new(".env.local"))
        && judge.cwd.real.starts_with(&judge.workspace().real)
}

pub(super) fn copy(judge: &mut Judge, name: &str, parsed: &ParsedArgs, role: Role) -> Result<()> {
    let here = Arg::plain(".");
    let (target, sources) =
        match (parsed.values_of("t target-directory").next(), &parsed.operands[..]) {
            (Some(target), sources) => (target, sources),
            (None, [sources @ .., target]) if !sources.is_empty() => (*target, sources),
            (None, sources) if name == "ln" => (&here, sources),
            // With one operand, it only complains.
            (None, sources) => return touch_all(judge, sources.iter().copied(), Role::Open),
        };
    let is_file = !target.text.ends_with('/') && !judge.place(target).real.is_dir();
    let is_link = name == "ln" && parsed.has("-s --symbolic");
    for source in sources {
        let own = Path::new(&*source.text).file_name().unwrap_or_default();
        let copy =
            if is_file { PathBuf::from(&*target.text) } else { Path::new(&*target.text).join(own) };
        let is_loaded = (name == "cp" || is_link) && is_loaded_here(judge, &copy);
        touch(judge, source, if is_loaded { Role::Load } else { role })?;
    }
    let keeps = name != "rsync" && parsed.has("-n --no-clobber")
        || parsed.has("--ignore-existing")
        || parsed.values_of("update").any(|arg| arg.text.starts_with("none"));
    let on_target = if keeps && !judge.is_remote { Role::Adjust } else { Role::Write };
    let mirrors = parsed.has("--delete --delete-after --delete-before")
        && !parsed.has("-n --dry-run")
        && !parsed.values_of("exclude").any(|pattern| pattern.text.contains(STORE));
    let on_copies = if mirrors { Role::Remove } else { on_target };
    if is_file {
        if target.text.contains(':') {
            touch(judge, target, Role::Mention)?;
        }
        return touch(judge, target, on_target);
    }
    for source in sources {
        if !judge.work.spend(target.text.len()) {
            break;
        }
        let is_content =
            source.text.ends_with("/.") || name == "rsync" && source.text.ends_with('/');
        let own = Path::new(&*source.text).file_name().filter(|_| !is_content).unwrap_or_default();
        let copy = Arg::plain(&Path::new(&*target.text).join(own).to_string_lossy());
        touch(judge, &Arg { is_from_star: source.is_from_star, ..copy }, on_copies)?;
    }
    Ok(())
}
