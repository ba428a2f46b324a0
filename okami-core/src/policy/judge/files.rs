//! Programs that search, list and copy files.

use std::path::{Path, PathBuf};

use regex::RegexBuilder;

use super::access::Role;
use super::expand::{Arg, lines};
use super::loading::{is_quiet, matches_only_names};
use super::options::ParsedArgs;
use super::{Judge, Printed, unknown};
use crate::Result;
use crate::policy::names::{self, SETTINGS, STORE, is_listed};
use crate::policy::paths::UNKNOWN;

const LONGEST_REGEX: usize = 256;
const REGEX_BYTES: usize = 100_000;

impl Judge<'_> {
    pub(super) fn search(&mut self, name: &str, sorted: &ParsedArgs, rewrites: bool) -> Printed {
        let mut files = &sorted.operands[..];
        // These come before the program: BSD's `sed -i ''`, `yq eval`, and `jq --arg NAME VALUE`.
        let is_extra =
            |arg: &Arg| arg.is("") && rewrites || name == "yq" && is_listed("e eval ea", &arg.text);
        let extra = usize::from(files.first().is_some_and(|arg| is_extra(arg)));
        let skipped = extra + 2 * sorted.count("--arg --argjson");
        files = files.get(skipped..).unwrap_or_default();
        for _ in 0..sorted.count("--rawfile --slurpfile") {
            self.touch_all(files.get(1).copied(), Role::Open)?;
            files = files.get(2..).unwrap_or_default();
        }
        let is_given = sorted.has_value(Role::Pattern) || sorted.has_value(Role::PatternFile);
        let pattern =
            if is_given || sorted.has("--files") { None } else { files.split_off_first() };
        let role = match name {
            _ if rewrites || sorted.values_of("i").any(|arg| arg.is("inplace")) => Role::Change,
            "sed" | "awk" => Role::Show,
            _ if is_quiet(name, sorted) => Role::Use,
            "grep" | "egrep" | "rg"
                if sorted.has("-o")
                    && !sorted.has("-v -z")
                    && !sorted.has_value(Role::Text)
                    && pattern.is_some_and(|pattern| matches_only_names(&pattern.text)) =>
            {
                Role::Load
            }
            _ => Role::Open,
        };
        self.touch_all(files.iter().copied(), role)?;
        match pattern {
            _ if role == Role::Use && sorted.has("-l -L") => {
                Ok(lines(files.iter().copied().filter(|arg| !arg.is_swept)) + UNKNOWN + "\n")
            }
            Some(program) if name.ends_with("awk") && program.text.contains("getline") => {
                self.code(&program.text).and_then(|()| unknown())
            }
            Some(pattern) if name.ends_with("grep") && files.is_empty() => {
                self.grep(&pattern.text, sorted.has("-v")).map_or_else(unknown, Ok)
            }
            _ => unknown(),
        }
    }

    /// The lines that pass, of those that are known to come in.
    fn grep(&mut self, pattern: &str, is_inverted: bool) -> Option<String> {
        let input = self.take_stdin().filter(|input| input.trim_end() != UNKNOWN)?;
        if pattern.len() > LONGEST_REGEX
            || !self.work.spend(REGEX_BYTES + input.len() * pattern.len())
        {
            return None;
        }
        let regex =
            RegexBuilder::new(&pattern.replace("\\|", "|")).size_limit(REGEX_BYTES).build().ok()?;
        let passed = input.lines().filter(|line| regex.is_match(line) != is_inverted);
        Some(passed.chain([UNKNOWN]).flat_map(|line| [line, "\n"]).collect())
    }

    /// What `ls` prints that matters: the files that it is given, or else Okami's own.
    pub(super) fn listing(&self, sorted: &ParsedArgs) -> String {
        let files = sorted.operands.iter().copied();
        let mut printed = lines(files.filter(|arg| {
            let real = self.place(arg).real;
            names::folder_rule(&real).is_some() || !arg.is_swept && !real.is_dir()
        }));
        if sorted.operands.is_empty() && !sorted.has("-l") && self.cwd.real == self.workspace().real
        {
            let settings = SETTINGS.into_iter().filter(|name| self.cwd.real.join(name).exists());
            let own = settings.chain(sorted.has("-a -A").then_some(STORE));
            printed.extend(own.flat_map(|name| [name, "\n"]));
        }
        if printed.is_empty() { format!("{UNKNOWN}\n") } else { printed }
    }

    /// Whether `path` is where a program in this folder of the workspace looks for its variables. A
    /// copy there, as of `.env.development`, is how that gets used.
    fn is_loaded_here(&self, path: &Path) -> bool {
        let name = path.strip_prefix(".").unwrap_or(path);
        (name == Path::new(".env") || name == Path::new(".env.local"))
            && self.cwd.real.starts_with(&self.workspace().real)
    }

    pub(super) fn copy(&mut self, name: &str, sorted: &ParsedArgs, role: Role) -> Result<()> {
        let here = Arg::plain(".");
        let (target, sources) =
            match (sorted.values_of("t target-directory").next(), &sorted.operands[..]) {
                (Some(target), sources) => (target, sources),
                (None, [sources @ .., target]) if !sources.is_empty() => (*target, sources),
                (None, sources) if name == "ln" => (&here, sources),
                // With one operand, it only complains.
                (None, sources) => return self.touch_all(sources.iter().copied(), Role::Open),
            };
        let is_file = !target.text.ends_with('/') && !self.place(target).real.is_dir();
        let is_link = name == "ln" && sorted.has("-s --symbolic");
        for source in sources {
            let own = Path::new(&*source.text).file_name().unwrap_or_default();
            let copy = if is_file {
                PathBuf::from(&*target.text)
            } else {
                Path::new(&*target.text).join(own)
            };
            let is_loaded = (name == "cp" || is_link) && self.is_loaded_here(&copy);
            self.touch(source, if is_loaded { Role::Load } else { role })?;
        }
        let keeps = name != "rsync" && sorted.has("-n --no-clobber")
            || sorted.has("--ignore-existing")
            || sorted.values_of("update").any(|arg| arg.text.starts_with("none"));
        let on_target = if keeps && !self.is_remote { Role::Adjust } else { Role::Write };
        let mirrors = sorted.has("--delete --delete-after --delete-before")
            && !sorted.has("-n --dry-run")
            && !sorted.values_of("exclude").any(|pattern| pattern.text.contains(STORE));
        let on_copies = if mirrors { Role::Remove } else { on_target };
        if is_file {
            if target.text.contains(':') {
                self.touch(target, Role::Mention)?;
            }
            return self.touch(target, on_target);
        }
        for source in sources {
            if !self.work.spend(target.text.len()) {
                break;
            }
            let is_content =
                source.text.ends_with("/.") || name == "rsync" && source.text.ends_with('/');
            let own =
                Path::new(&*source.text).file_name().filter(|_| !is_content).unwrap_or_default();
            let copy = Arg::plain(&Path::new(&*target.text).join(own).to_string_lossy());
            self.touch(&Arg { is_swept: source.is_swept, ..copy }, on_copies)?;
        }
        Ok(())
    }
}
