//! Words to arguments: variables, substitutions, splitting, braces and `~`.

use std::mem::take;
use std::rc::Rc;

use super::arg::{Arg, is_all_unknown, joined};
use super::glob::glob;
use super::state::Judge;
use crate::Result;
use crate::policy::names::is_listed;
use crate::policy::paths::{MAX_PATH_LEN, UNKNOWN};
use crate::policy::syntax::{Word, WordPart};
use crate::policy::wildcard;

/// After `set -u`, a variable of this name, which no command can spell, is set.
pub(super) const REFUSES_UNSET: &str = "-u";

const MAX_NAME_LEN: usize = 64;

/// What a shell sets by itself, besides the names that begin with `BASH` or `ZSH`.
const SET_BY_SHELLS: &str = "! # $ - 0 ? _ EPOCHREALTIME EPOCHSECONDS EUID HOSTNAME HOSTTYPE IFS \
    LINENO MACHTYPE OPTARG OSTYPE PATH PPID RANDOM REPLY SECONDS SHLVL SRANDOM UID fish_pid status";

/// The patterns that one word becomes.
#[derive(Default)]
struct Expansion {
    /// As in an assignment, nothing splits.
    is_whole: bool,
    done: Vec<String>,
    current: Option<String>,
    is_from_star: bool,
    content: Option<Rc<str>>,
}

impl Expansion {
    fn push(&mut self, text: &str, live: &str) {
        wildcard::push_quoted(self.current.get_or_insert_default(), text, live);
    }

    /// Whether what comes next is a name in a folder, and without it the word is that folder.
    fn is_at_name(&self) -> bool {
        self.current.as_ref().is_some_and(|text| text.ends_with('/'))
    }

    fn split(&mut self) {
        if self.is_whole {
            self.push(" ", "");
        } else {
            self.done.extend(self.current.take());
        }
    }

    fn push_value(&mut self, value: &str, is_quoted: bool) {
        if is_quoted || self.is_whole {
            return self.push(value, "");
        }
        for (index, part) in value.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.split();
            }
            if !part.is_empty() {
                self.push(part, "*?[");
            }
        }
    }
}

pub(super) fn expand_all(judge: &mut Judge, words: &[Word]) -> Result<Vec<Arg>> {
    let mut args = Vec::with_capacity(words.len());
    for word in words {
        args.extend(expand(judge, word)?);
    }
    Ok(args)
}

pub(super) fn expand(judge: &mut Judge, word: &Word) -> Result<Vec<Arg>> {
    let mut fields = Expansion::default();
    fill(judge, &mut fields, &word.pieces)?;
    fields.split();
    let mut args = Vec::new();
    for field in take(&mut fields.done) {
        for pattern in wildcard::expand_braces(field, &judge.work) {
            judge.work.spend(32);
            args.extend(glob(judge, &judge.with_home(pattern)).into_iter().map(|arg| Arg {
                written: word.written.clone(),
                is_from_star: arg.is_from_star || fields.is_from_star,
                content: fields.content.clone(),
                ..arg
            }));
        }
    }
    Ok(args)
}

/// The value of a here-document or an assignment.
pub(super) fn text(judge: &mut Judge, pieces: &[WordPart]) -> Result<String> {
    let mut fields = Expansion { is_whole: true, ..Expansion::default() };
    fill(judge, &mut fields, pieces)?;
    Ok(wildcard::unquote(&fields.current.unwrap_or_default()))
}

fn fill(judge: &mut Judge, fields: &mut Expansion, pieces: &[WordPart]) -> Result<()> {
    for piece in pieces {
        match piece {
            WordPart::Bare(text) | WordPart::Quoted(text) => {
                judge.work.spend(text.len());
                fields.push(text, if matches!(piece, WordPart::Bare(_)) { "*?[{},~" } else { "" });
            }
            WordPart::Variable { name, operator, operand, is_quoted } => {
                judge.deeper(|judge| {
                    fill_variable(judge, fields, name, operator, operand, *is_quoted)
                })?;
            }
            WordPart::Output { of, is_quoted } => {
                let printed = judge.subshell(|judge| (judge.recurse.statement)(judge, of))?;
                let printed = printed.trim_end_matches('\n');
                let is_empty = is_all_unknown(printed) && fields.is_at_name() && doubt(judge, "");
                fields.push_value(if is_empty { "" } else { printed }, *is_quoted);
            }
            WordPart::Opaque(inner) => {
                fields.content = Some(text(judge, inner)?.into());
                fields.push(UNKNOWN, "");
            }
            WordPart::List(words) => {
                let values = expand_all(judge, words)?;
                fields.push(&joined(&values, " "), "");
            }
        }
    }
    Ok(())
}

fn fill_variable(
    judge: &mut Judge,
    fields: &mut Expansion,
    name: &str,
    operator: &str,
    operand: &[WordPart],
    is_quoted: bool,
) -> Result<()> {
    let value = judge.variable(name);
    let is_set = value.as_ref().is_some_and(|value| {
        !operator.starts_with(':') || value.iter().any(|arg| !arg.text.is_empty())
    });
    let operand = text(judge, operand)?;
    let from_operand = || vec![Arg::plain(&judge.home_in_text(&operand))];
    let value = match (operator.trim_start_matches(':'), is_set) {
        ("-", false) | ("+", true) => from_operand(),
        ("=", false) => {
            let value = from_operand();
            judge.variables.set(name, value.clone());
            value
        }
        ("?", _) => {
            let value = value.filter(|_| is_set).unwrap_or_else(|| vec![Arg::unknown()]);
            let value: Vec<Arg> =
                value.into_iter().map(|arg| Arg { may_be_empty: false, ..arg }).collect();
            judge.variables.set(name, value.clone());
            value
        }
        _ if may_be_empty(judge, name, value.as_deref(), fields) && doubt(judge, name) => {
            vec![Arg::plain("")]
        }
        ("/", _) => vec![Arg::unknown()],
        _ => value.unwrap_or_else(|| vec![Arg::unknown()]),
    };
    for (index, arg) in value.iter().enumerate() {
        if index > 0 {
            fields.split();
        }
        fields.is_from_star |= arg.is_from_star;
        fields.push_value(trimmed(judge, &arg.text, operator, &operand), is_quoted);
    }
    Ok(())
}

fn may_be_empty(judge: &Judge, name: &str, value: Option<&[Arg]>, fields: &Expansion) -> bool {
    match value {
        Some(value) => matches!(value, [only] if only.may_be_empty) && fields.is_at_name(),
        // Past the budget, no variable is known.
        None => {
            judge.work.spend(1)
                && judge.variables.get(REFUSES_UNSET).is_none()
                && !(name.is_empty() || name.starts_with("BASH") || name.starts_with("ZSH"))
                && !is_listed(SET_BY_SHELLS, name)
        }
    }
}

/// Notes that `name` may be empty, and says whether this reading takes it to be.
fn doubt(judge: &mut Judge, name: &str) -> bool {
    judge.maybe_empty = Some(name.chars().take(MAX_NAME_LEN).collect());
    judge.assumes_empty
}

/// Takes the variables that a test looks at to hold something, as after `[ -n "$X" ] &&`.
pub(super) fn assume_set(judge: &mut Judge, words: &[Word]) {
    let is_emptiness = |word: &Word| matches!(word.bare(), Some("-n" | "-z" | "-d" | "-e" | "-f"));
    for pair in
        words.windows(2).filter(|pair| is_emptiness(&pair[0]) || pair[0].bare() == Some("["))
    {
        if let [WordPart::Variable { name, .. }] = &pair[1].pieces[..]
            && judge.variable(name).is_none_or(|value| value.iter().any(|arg| arg.may_be_empty))
        {
            judge.variables.set(name, vec![Arg::unknown()]);
        }
    }
}

/// Applies `%`, `%%`, `#` or `##`.
fn trimmed<'v>(judge: &Judge, value: &'v str, operator: &str, pattern: &str) -> &'v str {
    if !operator.starts_with(['%', '#']) {
        return value;
    }
    if value.len() > MAX_PATH_LEN || !judge.work.spend(value.len().pow(2) * pattern.len() / 16) {
        return UNKNOWN;
    }
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let mut kept = cuts.filter_map(|(start, end)| match operator {
        "%" | "%%" => wildcard::matches(pattern, end).then_some(start),
        _ => wildcard::matches(pattern, start).then_some(end),
    });
    (if matches!(operator, "%%" | "#") { kept.next() } else { kept.next_back() }).unwrap_or(value)
}
