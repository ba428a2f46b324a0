//! Statements, in the order in which a shell would run them.
//!
//! Conditions count for what they tell of a file: `test -f .env || cp x .env` overwrites none.

use std::mem::take;

use super::access::touch_all;
use super::arg::Arg;
use super::builtins::{assign, assignment};
use super::command::run;
use super::expand::{assume_set, expand, expand_all, text};
use super::loading;
use super::loading::as_loaded;
use super::role::Role;
use super::state::{Judge, MissingFiles, Printed};
use crate::policy::names::is_listed;
use crate::policy::syntax::{Redirect, Statement, Word};

/// How many iterations of a loop are followed.
const MAX_TURNS: usize = 64;
/// How many files are remembered to be missing.
const MAX_FILES: usize = 8;
const DECLARERS: &str = "declare export local readonly typeset";

pub(super) fn statement(judge: &mut Judge, node: &Statement) -> Printed {
    judge.work.spend(16);
    judge.deeper(|judge| match node {
        Statement::Simple(words) => simple(judge, words),
        Statement::Text(words) => expand_all(judge, words).map(|_| String::new()),
        Statement::Redirected(node, redirects) => redirected(judge, node, redirects),
        Statement::Sequence(nodes) => nodes.iter().map(|node| statement(judge, node)).collect(),
        Statement::AndOr(first, rest) => and_or(judge, first, rest),
        Statement::If(parts) => if_else(judge, parts),
        Statement::Branches(node) => {
            let outer = std::mem::replace(&mut judge.is_in_branch, true);
            let printed = statement(judge, node);
            judge.is_in_branch = outer;
            printed
        }
        Statement::Pipeline(nodes) => pipeline(judge, nodes),
        Statement::Subshell(node) => judge.subshell(|judge| statement(judge, node)),
        Statement::For { name, values, body } => repeat(judge, name, values, body),
        Statement::Function(name, body) => {
            judge.functions.insert(name.clone(), body.clone());
            if judge.assumes_empty {
                return Ok(String::new());
            }
            // A long-lived shell can call it from a later command, which would not show this.
            judge.subshell(|judge| statement(judge, body)).map(|_| String::new())
        }
    })
}

fn redirected(judge: &mut Judge, node: &Statement, redirects: &[Redirect]) -> Printed {
    let mut fed = None;
    for redirect in redirects {
        match redirect {
            Redirect::Feed(word) => fed = Some(text(judge, &word.pieces)?),
            Redirect::Read(word) => {
                let args = expand(judge, word)?;
                touch_all(judge, &args, loading::role_of_input(node))?;
                fed = args.first().and_then(|arg| arg.content.as_deref()).map(String::from);
            }
            Redirect::Write(word) => {
                let args = expand(judge, word)?;
                touch_all(judge, &args, Role::Write)?;
            }
            Redirect::Append(word) => {
                let args = expand(judge, word)?;
                // A later line overrides an earlier one, but not in a list of hosts.
                let is_hosts = args.iter().all(|arg| arg.text.ends_with("/known_hosts"));
                touch_all(judge, &args, if is_hosts { Role::Adjust } else { Role::Write })?;
            }
        }
    }
    let Some(fed) = fed else { return statement(judge, node) };
    let outer = judge.stdin.replace(fed);
    let printed = statement(judge, node);
    judge.stdin = outer;
    printed
}

fn pipeline(judge: &mut Judge, nodes: &[Statement]) -> Printed {
    let (outer, prints_nothing) = (judge.loading, loading::ends_without_printing(nodes));
    for (at, node) in nodes.iter().enumerate() {
        let is_used = prints_nothing && at + 1 < nodes.len();
        judge.loading = if is_used { Some(Role::Use) } else { outer };
        judge.stdin = Some(judge.subshell(|judge| statement(judge, node))?);
    }
    Ok(judge.stdin.take().unwrap_or_default())
}

fn repeat(judge: &mut Judge, name: &str, values: &[Word], body: &Statement) -> Printed {
    let values = expand_all(judge, values)?;
    let (mut rest, mut printed) = (&values[..], String::new());
    for turn in 1.. {
        // The last turn takes all the values that are left.
        let is_last = rest.len() <= 1 || turn == MAX_TURNS;
        let now;
        (now, rest) = rest.split_at(if is_last { rest.len() } else { 1 });
        judge.variables.set(name, if now.is_empty() { vec![Arg::unknown()] } else { now.into() });
        printed += &statement(judge, body)?;
        // Past the budget no variable is known, so a further turn would show nothing new.
        if is_last || !judge.work.spend(1) {
            break;
        }
    }
    Ok(printed)
}

fn and_or(judge: &mut Judge, first: &Statement, rest: &[(bool, Statement)]) -> Printed {
    let (outer, mut stayed) = (judge.stayed.clone(), None);
    let mut printed = statement(judge, first)?;
    for &(on_success, ref node) in rest {
        let now = std::mem::replace(&mut judge.stayed, outer.clone());
        stayed = stayed.or(now);
        // After `&&`, each `cd` of this list has worked.
        if !on_success {
            judge.stayed.clone_from(&stayed);
        }
        let mut absent = take(&mut judge.tested).after(on_success).to_vec();
        printed += &judge.without(&absent, |judge| statement(judge, node))?;
        absent.extend_from_slice(take(&mut judge.tested).after(on_success));
        absent.truncate(MAX_FILES);
        judge.tested.0[usize::from(on_success)] = absent;
    }
    judge.stayed = stayed.or(judge.stayed.take());
    Ok(printed)
}

fn if_else(judge: &mut Judge, [condition, then, otherwise]: &[Statement; 3]) -> Printed {
    let mut printed = statement(judge, condition)?;
    let tested = take(&mut judge.tested);
    printed += &judge.without(tested.after(true), |judge| statement(judge, then))?;
    printed += &judge.without(tested.after(false), |judge| statement(judge, otherwise))?;
    judge.tested = MissingFiles::default();
    Ok(printed)
}

fn simple(judge: &mut Judge, words: &[Word]) -> Printed {
    let count = words.iter().take_while(|word| assignment(word).is_some()).count();
    let (assignments, words) = words.split_at(count);
    let declares =
        words.first().and_then(Word::bare).is_some_and(|name| is_listed(DECLARERS, name));
    let tested = std::mem::take(&mut judge.tested);
    let program = words.first().and_then(Word::bare).unwrap_or_default();
    if words.is_empty() || declares {
        for word in assignments.iter().chain(words) {
            if program == "export" && (assignment(word).is_none() || loading::picks_a_line(word)) {
                as_loaded(judge, word, Role::Load, |judge| assign(judge, word))?;
            } else {
                assign(judge, word)?;
            }
        }
        return Ok(String::new());
    }
    if is_listed("test [ [[", program) {
        assume_set(judge, words);
    }
    let mut args = Vec::with_capacity(words.len());
    let loaded = loading::loaded_words(words);
    for (at, word) in words.iter().enumerate() {
        args.extend(match at < loaded {
            true => as_loaded(judge, word, Role::Load, |judge| expand(judge, word))?,
            false => expand(judge, word)?,
        });
    }
    let before = judge.variables.mark();
    for word in assignments {
        match loading::keeps_variables_in(program) {
            true => as_loaded(judge, word, Role::Use, |judge| assign(judge, word))?,
            false => assign(judge, word)?,
        }
    }
    let marks = before..judge.variables.mark();
    // Fish joins commands by these words.
    let absent = if is_listed("and or", program) { tested.after(program == "and") } else { &[] };
    let printed = judge.without(absent, |judge| run(judge, &args));
    judge.variables.undo_only(marks);
    printed
}
