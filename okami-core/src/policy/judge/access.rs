//! Ruling on one argument in its role.

use std::path::Path;
use std::rc::Rc;

use super::arg::Arg;
use super::code::paths_in;
use super::creation::{loses_nothing, note_if_new};
use super::damage::note_change;
use super::options::ParsedArgs;
use super::own_files::check_change;
use super::repository::is_tracked;
use super::role::{Role, role_by_name};
use super::state::{Judge, Printed, unknown};
use crate::Result;
use crate::policy::names::{self, PathUse, is_listed};
use crate::policy::paths::{MAX_PATH_LEN, ResolvedPath};
use crate::policy::refusal::{RefusedPath, Rule};
use crate::policy::syntax;

/// What reading a file costs, in calls to the file system.
const READ_COST: usize = 100;
/// The folder is copied and searched for each path, so a longer one is not followed.
const MAX_CWD_LEN: usize = 1024;

pub(super) fn touch_all<'a>(
    judge: &mut Judge,
    args: impl IntoIterator<Item = &'a Arg>,
    role: Role,
) -> Result<()> {
    args.into_iter().try_for_each(|arg| touch(judge, arg, role))
}

pub(super) fn touch_values(judge: &mut Judge, parsed: &ParsedArgs) -> Result<()> {
    parsed.values.iter().try_for_each(|value| touch(judge, &value.arg, value.role))
}

pub(super) fn touch(judge: &mut Judge, arg: &Arg, role: Role) -> Result<()> {
    let text = &*arg.text;
    match role {
        Role::Text | Role::Pattern => Ok(()),
        Role::Shell => judge.subshell(|judge| touch_script(judge, text)).map(drop),
        Role::Code => touch_code(judge, text),
        Role::Folder => enter(judge, arg),
        _ if text.is_empty() || text.len() > MAX_PATH_LEN => Ok(()),
        Role::Mount => mount(judge, arg),
        Role::Look | Role::List => touch_path(judge, arg, role),
        _ if role.changes() => touch_path(judge, arg, role),
        _ if let Some((_, path)) = text.split_once("file://").or(text.split_once("fileb://")) => {
            touch_path(judge, &Arg { text: path.into(), ..arg.clone() }, Role::Open)
        }
        _ if is_url(text) || is_exclusion(text) => Ok(()),
        Role::Address => Ok(()),
        Role::Mention | Role::Load
            if let Some((name, _)) = text.split_once('=')
                && !name.contains('/')
                && role_by_name(name) == Some(Role::Use) =>
        {
            paths_within(judge, arg, role)
        }
        _ => touch_path(judge, arg, role).and_then(|()| paths_within(judge, arg, role)),
    }
}

/// Judges text that a shell is given to run, in the present shell.
pub(super) fn touch_script(judge: &mut Judge, text: &str) -> Printed {
    if judge.can_recurse(text.len()) {
        return (judge.recurse.statement)(judge, &syntax::parse(text));
    }
    let words = text.split(|one: char| one.is_whitespace() || "\"'`;&|<>()\\".contains(one));
    for word in words.filter(|word| !word.is_empty()) {
        touch(judge, &Arg::plain(word), Role::Mention)?;
    }
    unknown()
}

/// Judges a program in another language.
pub(super) fn touch_code(judge: &mut Judge, code: &str) -> Result<()> {
    judge.work.spend(code.len());
    paths_in(code).into_iter().try_for_each(|(path, role)| {
        let arg = Arg { text: judge.home_in_text(path).into(), ..Arg::plain(path) };
        touch(judge, &arg, role)
    })
}

/// Judges `source:target` or `source=..,target=..` for a container. Under a secret's name, the
/// file is as protected there as here.
fn mount(judge: &mut Judge, arg: &Arg) -> Result<()> {
    let named = arg.text.split(',').find_map(|field| {
        field.split_once('=').filter(|(name, _)| is_listed("destination dst target", name))
    });
    let target = named.map(|(_, target)| target).or_else(|| arg.text.split(':').nth(1));
    let is_kept = target.is_some_and(|target| names::is_protected_name(Path::new(target)));
    touch(judge, arg, if is_kept { Role::Use } else { Role::Mention })
}

/// Judges what is packed into `name=path`, `@path`, `host:path` or `path:/x,ro`.
fn paths_within(judge: &mut Judge, arg: &Arg, role: Role) -> Result<()> {
    const SEPARATORS: [char; 6] = ['=', ':', ',', ';', '@', '<'];
    if arg.is_from_star || !arg.text.contains(SEPARATORS) || arg.text.contains(['{', ' ', '\n']) {
        return Ok(());
    }
    let (mut is_value, mut name) = (false, "");
    for part in arg.text.split_inclusive(SEPARATORS) {
        let text = part.trim_end_matches(SEPARATORS);
        if !text.is_empty() && !part.ends_with('=') {
            let text = judge.home_in_text(text);
            let text = if is_value && text == "credentials" { format!("./{text}") } else { text };
            let is_used = role == Role::Use
                || matches!(role, Role::Mention | Role::Load)
                    && role_by_name(name) == Some(Role::Use);
            let role = if is_used { Role::Use } else { Role::Mention };
            touch_path(judge, &Arg { text: text.into(), ..arg.clone() }, role)?;
        }
        name = part.strip_suffix('=').unwrap_or_default();
        is_value = part.ends_with(['=', '@']);
    }
    Ok(())
}

fn touch_path(judge: &mut Judge, arg: &Arg, role: Role) -> Result<()> {
    let place = judge.place(arg);
    if role.changes() {
        check_change(judge, arg, &place, role == Role::Remove)?;
        note_change(judge, arg, &place, role);
    }
    if role == Role::Make {
        note_if_new(judge, arg, &place);
    }
    let role = match judge.loading {
        Some(loading) if matches!(role, Role::Open | Role::Show) => loading,
        _ => role,
    };
    let Some((rule, path)) = rule(judge, arg, &place, role) else { return Ok(()) };
    if !role.changes() {
        Err(rule.refuse(&judge.subject(arg, path)))
    } else if judge.protection.listed(path, PathUse::Content).is_none()
        && loses_nothing(judge, arg, &place, role)
    {
        Ok(())
    } else {
        Err(rule.refuse_loss(&judge.subject(arg, path)))
    }
}

/// The rule that protects an argument, and which of its two names it protects.
pub(super) fn rule<'p>(
    judge: &mut Judge,
    arg: &Arg,
    place: &'p ResolvedPath,
    role: Role,
) -> Option<(Rule, &'p Path)> {
    let text = &*arg.text;
    let names = [&place.spelled, &place.real].into_iter().map(|path| path.as_path());
    if arg.is_from_star && role != Role::Show {
        // `*` is taken as its folder would be, since `grep -r x *` is no worse than `grep -r x .`.
        let folder = place.spelled.parent()?;
        let rule = match role.is_harmless() {
            true => judge.protection.listed(folder, PathUse::Name),
            false => judge.protection.rule(folder, PathUse::Name),
        };
        return rule.map(|rule| (rule, &*place.spelled));
    }
    let claim = match role {
        Role::Look | Role::List | Role::Make | Role::Folder => PathUse::Name,
        _ if text.ends_with('/') => PathUse::Name,
        // A sentence can end in a path.
        Role::Mention | Role::Use
            if text.contains(char::is_whitespace) && !has_folder(text, place) =>
        {
            return None;
        }
        Role::Mention | Role::Use | Role::Load if text.contains('/') => PathUse::Path,
        Role::Mention | Role::Use | Role::Load => PathUse::Word,
        _ => PathUse::Content,
    };
    let count = if place.spelled == place.real { 1 } else { 2 };
    let only_reads = matches!(role, Role::Look | Role::Mention | Role::Open | Role::Show);
    names.take(count).find_map(|path| {
        if role.is_harmless() {
            return judge.protection.listed(path, claim).map(|rule| (rule, path));
        }
        let rule = rule_once(judge, path, claim)?;
        let is_script = path.extension().is_some_and(|ending| ending == "sh" || ending == "env");
        let is_used = match role {
            Role::Load => rule == Rule::EnvFile || is_script,
            Role::Stage => is_tracked(judge, &place.real),
            _ => false,
        };
        if is_used {
            return judge.protection.listed(path, claim).map(|rule| (rule, path));
        }
        let is_public = rule == Rule::Ssh
            && only_reads
            && judge.disk.spend(READ_COST)
            && judge.protection.shows_in_ssh(path);
        (!is_public).then_some((rule, path))
    })
}

fn rule_once(judge: &mut Judge, path: &Path, claim: PathUse) -> Option<Rule> {
    let is_pem = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("pem"));
    if is_pem && judge.cleared.contains(&(path.into(), claim)) {
        return None;
    }
    let rule = judge.protection.rule(path, claim);
    if is_pem && rule.is_none() && path.exists() {
        judge.disk.spend(READ_COST);
        judge.cleared.insert((path.into(), claim));
    }
    rule
}

pub(super) fn enter(judge: &mut Judge, arg: &Arg) -> Result<()> {
    let mut place = judge.place(arg);
    // A shell takes `..` from the name that it came by.
    if arg.text.contains("..") {
        place = ResolvedPath::at(&place.spelled, &judge.disk);
    }
    if check_cwd(judge).is_ok()
        && let Some((rule, path)) = rule(judge, arg, &place, Role::Folder)
    {
        return Err(rule.refuse(&judge.subject(arg, path)));
    }
    if place.spelled.as_os_str().len().max(place.real.as_os_str().len()) > MAX_CWD_LEN {
        place = ResolvedPath::unknown();
    }
    let is_there = judge.made.contains(&place.real) || judge.disk.spend(1) && place.real.is_dir();
    if !is_there && judge.stayed.is_none() {
        judge.stayed = Some(judge.cwd.clone());
    }
    judge.previous = Some(std::mem::replace(&mut judge.cwd, Rc::new(place)));
    Ok(())
}

/// Refuses to run a program in a protected folder.
pub(super) fn check_cwd(judge: &mut Judge) -> Result<()> {
    if judge.cleared_cwd.as_ref().is_some_and(|cleared| Rc::ptr_eq(cleared, &judge.cwd)) {
        return Ok(());
    }
    for path in [&judge.cwd.spelled, &judge.cwd.real] {
        if let Some(rule) = judge.protection.rule(path, PathUse::Name) {
            let subject =
                RefusedPath { written: ".", path, cwd: Path::new(""), is_at_start: false };
            return Err(rule.refuse_with(&subject, "leave that folder first with cd"));
        }
    }
    judge.cleared_cwd = Some(judge.cwd.clone());
    Ok(())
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
