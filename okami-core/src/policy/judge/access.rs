//! One argument, and what a program does with it.

use std::path::Path;
use std::rc::Rc;

use super::Judge;
use super::expand::Arg;
use super::loading::role_by_name;
use crate::Result;
use crate::policy::names::Claim;
use crate::policy::paths::{LONGEST, ResolvedPath};
use crate::policy::refusal::{Rule, Subject};

/// What reading a file costs, in calls to the file system.
const READ_COST: usize = 100;
/// The folder is copied and searched for each path, so a longer one is not followed.
const LONGEST_CWD: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Never a path.
    Text,
    /// Text that takes the place of the first operand, as after `grep -e`.
    Pattern,
    /// A file that does the same, as after `grep -f`.
    PatternFile,
    /// Only its name or existence is used.
    Look,
    /// The same, by a program that cannot go on to open what is in it, as `ls` cannot.
    List,
    /// A program loads it, and prints none of it.
    Use,
    /// The same if it is an environment file. Anything else would show in error messages.
    Load,
    /// What a container is given of this machine's files.
    Mount,
    /// Put into git, which is nothing new for a file that git tracks.
    Stage,
    /// It may be a path, or hold some.
    Mention,
    /// The same, but a URL unless it says otherwise.
    Address,
    Open,
    /// Opened and printed, so that `*` reveals each file that it matches.
    Show,
    /// Made as a folder.
    Make,
    /// Its mode, owner or times are set, or it is written only if it is not there.
    Adjust,
    /// Made, or else overwritten.
    Write,
    Change,
    /// Changed with all that is below it.
    Remove,
    /// The folder that the program moves to.
    Folder,
    /// A shell's script.
    Shell,
    /// Another language's.
    Code,
}

impl Role {
    /// Whether the file is written, or its entry in its folder is.
    fn changes(self) -> bool {
        matches!(self, Role::Make | Role::Adjust | Role::Write | Role::Change | Role::Remove)
    }

    /// Whether a secret in the file is neither shown, copied nor lost.
    fn is_harmless(self) -> bool {
        matches!(self, Role::List | Role::Use | Role::Make | Role::Adjust)
    }
}

impl Judge<'_> {
    pub(super) fn touch_all<'a>(
        &mut self,
        args: impl IntoIterator<Item = &'a Arg>,
        role: Role,
    ) -> Result<()> {
        args.into_iter().try_for_each(|arg| self.touch(arg, role))
    }

    pub(super) fn touch(&mut self, arg: &Arg, role: Role) -> Result<()> {
        let text = &*arg.text;
        match role {
            Role::Text | Role::Pattern => Ok(()),
            Role::Shell => self.subshell(|judge| judge.script(text)).map(drop),
            Role::Code => self.code(text),
            Role::Folder => self.enter(arg),
            _ if text.is_empty() || text.len() > LONGEST => Ok(()),
            Role::Mount => self.mount(arg),
            Role::Look | Role::List => self.path(arg, role),
            _ if role.changes() => self.path(arg, role),
            _ if let Some((_, path)) =
                text.split_once("file://").or(text.split_once("fileb://")) =>
            {
                self.path(&Arg { text: path.into(), ..arg.clone() }, Role::Open)
            }
            _ if is_url(text) || is_exclusion(text) => Ok(()),
            Role::Address => Ok(()),
            Role::Mention | Role::Load
                if let Some((name, _)) = text.split_once('=')
                    && !name.contains('/')
                    && role_by_name(name) == Some(Role::Use) =>
            {
                self.paths_within(arg, role)
            }
            _ => self.path(arg, role).and_then(|()| self.paths_within(arg, role)),
        }
    }

    /// Judges what is packed into `name=path`, `@path`, `host:path` or `path:/x,ro`.
    fn paths_within(&mut self, arg: &Arg, role: Role) -> Result<()> {
        const SEPARATORS: [char; 6] = ['=', ':', ',', ';', '@', '<'];
        if arg.is_swept || !arg.text.contains(SEPARATORS) || arg.text.contains(['{', ' ', '\n']) {
            return Ok(());
        }
        let (mut is_value, mut name) = (false, "");
        for part in arg.text.split_inclusive(SEPARATORS) {
            let text = part.trim_end_matches(SEPARATORS);
            if !text.is_empty() && !part.ends_with('=') {
                let text = self.home_in_text(text);
                let text =
                    if is_value && text == "credentials" { format!("./{text}") } else { text };
                let is_used = role == Role::Use
                    || matches!(role, Role::Mention | Role::Load)
                        && role_by_name(name) == Some(Role::Use);
                let role = if is_used { Role::Use } else { Role::Mention };
                self.path(&Arg { text: text.into(), ..arg.clone() }, role)?;
            }
            name = part.strip_suffix('=').unwrap_or_default();
            is_value = part.ends_with(['=', '@']);
        }
        Ok(())
    }

    fn path(&mut self, arg: &Arg, role: Role) -> Result<()> {
        let place = self.place(arg);
        if role.changes() {
            self.check_change(arg, &place, role == Role::Remove)?;
        }
        if role == Role::Make {
            self.note_if_new(arg, &place);
        }
        let role = match self.loading {
            Some(loading) if matches!(role, Role::Open | Role::Show) => loading,
            _ => role,
        };
        let Some((rule, path)) = self.rule(arg, &place, role) else { return Ok(()) };
        if !role.changes() {
            Err(rule.refuse(&self.subject(arg, path)))
        } else if self.protection.listed(path, Claim::Content).is_none()
            && self.loses_nothing(arg, &place, role)
        {
            Ok(())
        } else {
            Err(rule.refuse_loss(&self.subject(arg, path)))
        }
    }

    /// The rule that protects an argument, and which of its two names it protects.
    pub(super) fn rule<'p>(
        &mut self,
        arg: &Arg,
        place: &'p ResolvedPath,
        role: Role,
    ) -> Option<(Rule, &'p Path)> {
        let text = &*arg.text;
        let names = [&place.spelled, &place.real].into_iter().map(|path| path.as_path());
        if arg.is_swept && role != Role::Show {
            // `*` is taken as its folder would be, since `grep -r x *` is no worse than `grep -r x .`.
            let folder = place.spelled.parent()?;
            let rule = match role.is_harmless() {
                true => self.protection.listed(folder, Claim::Name),
                false => self.protection.rule(folder, Claim::Name),
            };
            return rule.map(|rule| (rule, &*place.spelled));
        }
        let claim = match role {
            Role::Look | Role::List | Role::Make | Role::Folder => Claim::Name,
            _ if text.ends_with('/') => Claim::Name,
            // A sentence can end in a path.
            Role::Mention | Role::Use
                if text.contains(char::is_whitespace) && !has_folder(text, place) =>
            {
                return None;
            }
            Role::Mention | Role::Use | Role::Load if text.contains('/') => Claim::Path,
            Role::Mention | Role::Use | Role::Load => Claim::Word,
            _ => Claim::Content,
        };
        let count = if place.spelled == place.real { 1 } else { 2 };
        let only_reads = matches!(role, Role::Look | Role::Mention | Role::Open | Role::Show);
        names.take(count).find_map(|path| {
            if role.is_harmless() {
                return self.protection.listed(path, claim).map(|rule| (rule, path));
            }
            let rule = self.rule_once(path, claim)?;
            let is_script =
                path.extension().is_some_and(|ending| ending == "sh" || ending == "env");
            let is_used = match role {
                Role::Load => rule == Rule::EnvFile || is_script,
                Role::Stage => self.is_tracked(&place.real),
                _ => false,
            };
            if is_used {
                return self.protection.listed(path, claim).map(|rule| (rule, path));
            }
            let is_public = rule == Rule::Ssh
                && only_reads
                && self.disk.spend(READ_COST)
                && self.protection.shows_in_ssh(path);
            (!is_public).then_some((rule, path))
        })
    }

    fn rule_once(&mut self, path: &Path, claim: Claim) -> Option<Rule> {
        let is_pem = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("pem"));
        if is_pem && self.cleared.contains(&(path.into(), claim)) {
            return None;
        }
        let rule = self.protection.rule(path, claim);
        if is_pem && rule.is_none() && path.exists() {
            self.disk.spend(READ_COST);
            self.cleared.insert((path.into(), claim));
        }
        rule
    }

    pub(super) fn place(&self, arg: &Arg) -> ResolvedPath {
        if arg.text.len() > LONGEST {
            return ResolvedPath::unknown();
        }
        self.cwd.join(Path::new(&*arg.text), &self.disk)
    }

    pub(super) fn subject<'s>(&'s self, arg: &'s Arg, path: &'s Path) -> Subject<'s> {
        Subject {
            written: &arg.written,
            path,
            cwd: &self.cwd.spelled,
            is_at_start: self.cwd.spelled == self.around.cwd,
        }
    }

    pub(super) fn enter(&mut self, arg: &Arg) -> Result<()> {
        let mut place = self.place(arg);
        // A shell takes `..` from the name that it came by.
        if arg.text.contains("..") {
            place = ResolvedPath::at(&place.spelled, &self.disk);
        }
        if self.check_cwd().is_ok()
            && let Some((rule, path)) = self.rule(arg, &place, Role::Folder)
        {
            return Err(rule.refuse(&self.subject(arg, path)));
        }
        if place.spelled.as_os_str().len().max(place.real.as_os_str().len()) > LONGEST_CWD {
            place = ResolvedPath::unknown();
        }
        let is_there = self.made.contains(&place.real) || self.disk.spend(1) && place.real.is_dir();
        if !is_there && self.stayed.is_none() {
            self.stayed = Some(self.cwd.clone());
        }
        self.previous = Some(std::mem::replace(&mut self.cwd, Rc::new(place)));
        Ok(())
    }

    /// Refuses to run a program in a protected folder.
    pub(super) fn check_cwd(&mut self) -> Result<()> {
        if self.cleared_cwd.as_ref().is_some_and(|cleared| Rc::ptr_eq(cleared, &self.cwd)) {
            return Ok(());
        }
        for path in [&self.cwd.spelled, &self.cwd.real] {
            if let Some(rule) = self.protection.rule(path, Claim::Name) {
                let subject =
                    Subject { written: ".", path, cwd: Path::new(""), is_at_start: false };
                return Err(rule.refuse_with(&subject, "leave that folder first with cd"));
            }
        }
        self.cleared_cwd = Some(self.cwd.clone());
        Ok(())
    }
}

/// With a scheme, or as in `localhost:8000/x`.
fn is_url(text: &str) -> bool {
    let port = text.split_once('/').and_then(|(host, _)| host.split_once(':'));
    text.contains("://") || port.is_some_and(|(_, port)| port.parse::<u16>().is_ok())
}

fn has_folder(text: &str, place: &ResolvedPath) -> bool {
    place.real.exists() || text.contains('/') && place.real.parent().is_some_and(Path::exists)
}

/// The ways in which git and others say "all but this".
fn is_exclusion(text: &str) -> bool {
    ["!", ":!", ":^", ":(exclude"].iter().any(|start| text.starts_with(start))
}
