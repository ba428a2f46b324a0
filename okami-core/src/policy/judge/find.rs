//! `find`: its expression is tried on the few paths that matter, rather than on the whole tree.

use std::path::Path;

use super::access::{touch, touch_all};
use super::arg::{Arg, lines};
use super::damage::note_change;
use super::glob::glob;
use super::role::Role;
use super::runners::run_on;
use super::state::{Judge, Printed};
use super::sweep::protected_below;
use crate::policy::names::{self, SETTINGS, is_listed};
use crate::policy::paths::UNKNOWN;
use crate::policy::wildcard;

/// The expression is read by recursion, once for each folder on the way to each path.
const MAX_EXPRESSION_LEN: usize = 256;
const MAX_ROOTS: usize = 16;

/// One of each kind of file in the store, which may not exist yet.
const IN_STORE: &[&str] = &[
    "lock",
    "processes/0/record.json",
    "processes/0/status.json",
    "processes/0/events.jsonl",
    "processes/0/log/0.txt",
];

/// Tests that select none of those paths, or so few commands mean to that they count as false.
const NEVER: &str = "-empty -false -lname -regex -iregex -samefile -size -xtype -executable";
const WITH_NO_VALUE: &str = "-daystart -depth -empty -executable -false -follow -ls -mount \
    -nogroup -noleaf -nouser -quit -readable -true -writable -xdev";

/// A path as `find` would print it.
struct Candidate {
    root: String,
    below: String,
    is_folder: bool,
    /// It is a secret's file that the expression does not name, and only its removal is refused.
    is_incidental: bool,
}

impl Candidate {
    fn path(&self, depth: usize) -> String {
        let below = self.below.split_terminator('/').take(depth);
        below.fold(self.root.clone(), |path, name| format!("{}/{name}", path.trim_end_matches('/')))
    }
}

pub(super) fn find(judge: &mut Judge, args: &[Arg]) -> Printed {
    let args = &args[args.iter().take_while(|arg| is_listed("-H -L -P -E", &arg.text)).count()..];
    let count = args.iter().take_while(|arg| !arg.text.starts_with(['-', '(', '!'])).count();
    let (roots, expression) = args.split_at(count);
    touch_all(judge, roots, Role::Look)?;
    let expression = &expression[..expression.len().min(MAX_EXPRESSION_LEN)];
    let here = [Arg::plain(".")];
    let roots = if roots.is_empty() { &here } else { roots };
    let cost: usize = expression.iter().map(|arg| arg.text.len() + 1).sum();
    let mut printed = format!("{UNKNOWN}\n");
    let is_removal = |pair: &[Arg]| runs_command(&pair[0].text) && removes(&pair[1]);
    let deletes =
        expression.iter().any(|arg| arg.is("-delete")) || expression.windows(2).any(is_removal);
    for root in roots.iter().take(MAX_ROOTS) {
        if deletes {
            note_change(judge, root, &judge.place(root), Role::Remove);
        }
        for candidate in candidates(judge, root, expression) {
            if !judge.work.spend((cost + root.text.len()) * 16) {
                break;
            }
            let path = [Arg::plain(&candidate.path(usize::MAX))];
            for action in actions(expression, &candidate) {
                match action {
                    FindAction::Print if candidate.is_incidental => {}
                    FindAction::Run(command)
                        if candidate.is_incidental && !command.first().is_some_and(removes) => {}
                    FindAction::Print => printed += &lines(&path),
                    FindAction::Delete => touch(judge, &path[0], Role::Change)?,
                    FindAction::Run(command) => drop(run_on(judge, command, "{}", &path)?),
                }
            }
        }
    }
    // A command can name a path of its own, whatever it is run on.
    for part in expression.split(|arg| arg.is(";") || arg.is("+")) {
        if let Some(at) = part.iter().position(|arg| runs_command(&arg.text)) {
            (judge.recurse.command)(judge, &part[at + 1..])?;
        }
    }
    Ok(printed)
}

/// Okami's files below `root`, and the protected files that the expression asks for by name.
fn candidates(judge: &Judge, root: &Arg, expression: &[Arg]) -> Vec<Candidate> {
    let (real, store) = (judge.place(root).real, judge.store());
    let mut found = Vec::new();
    let mut add = |below: &str, is_folder| {
        found.push(Candidate {
            root: root.text.to_string(),
            below: below.into(),
            is_folder,
            is_incidental: false,
        });
    };
    let settings = SETTINGS.map(|name| store.with_file_name(name));
    let files = settings.into_iter().filter(|path| path.exists());
    let files = files.chain(IN_STORE.iter().map(|name| store.join(name)));
    for path in files.chain([store.clone()]) {
        if let Ok(below) = path.strip_prefix(&real) {
            add(&below.to_string_lossy(), path == store);
        }
    }
    for pair in expression.windows(2).filter(|pair| is_listed("-name -iname", &pair[0].text)) {
        let pattern = &*pair[1].text;
        if let Some(name) = names::spelled_by(pattern) {
            add(name, is_listed(".ssh .aws", name));
        } else if pattern.starts_with(".env") || pattern == "*.env" {
            add(&pattern.replace('*', ""), false);
        } else if [".pem", ".key", "credentials"].iter().any(|part| pattern.contains(part)) {
            let mut start = String::new();
            wildcard::push_quoted(&mut start, root.text.trim_end_matches('/'), "");
            for arg in glob(judge, &format!("{start}/**/{pattern}")) {
                let below = Path::new(&*arg.text).strip_prefix(&*root.text);
                if let Some(below) = below.ok().filter(|_| !arg.text.contains("**")) {
                    add(&below.to_string_lossy(), false);
                }
            }
        }
    }
    if real.is_file() {
        add("", false);
    }
    if expression.iter().any(removes) {
        for (path, _) in protected_below(judge, &real).files {
            let below = path.strip_prefix(&real).unwrap_or(&path).to_string_lossy().into();
            let (root, is_folder) = (root.text.to_string(), path.is_dir());
            found.push(Candidate { root, below, is_folder, is_incidental: true });
        }
    }
    found
}

enum FindAction<'a> {
    Print,
    Delete,
    Run(&'a [Arg]),
}

fn removes(word: &Arg) -> bool {
    is_listed("-delete rm shred unlink", &word.text)
}

fn runs_command(word: &str) -> bool {
    is_listed("-exec -execdir -ok -okdir", word)
}

/// What the expression may do to a path.
fn actions<'a>(expression: &'a [Arg], candidate: &Candidate) -> Vec<FindAction<'a>> {
    let depth = candidate.below.split_terminator('/').count();
    let limit = |name| {
        let pair = expression.windows(2).find(|pair| pair[0].is(name))?;
        pair[1].text.parse::<usize>().ok()
    };
    let visit = |at: usize| {
        let (path, is_folder) = (candidate.path(at), at < depth || candidate.is_folder);
        let mut visit = Visit {
            rest: expression,
            path,
            is_folder,
            actions: Vec::new(),
            acts: false,
            prunes: false,
        };
        if visit.any(true) != Some(false) && !visit.acts {
            visit.actions.push(FindAction::Print);
        }
        visit
    };
    let (least, most) = (limit("-mindepth").unwrap_or(0), limit("-maxdepth").unwrap_or(usize::MAX));
    if !(least..=most).contains(&depth) || (least..depth).any(|above| visit(above).prunes) {
        return Vec::new();
    }
    visit(depth).actions
}

/// One reading of the expression. A result of `None` means that it could go either way, and
/// `is_reached` is false in a part that `find` would skip.
struct Visit<'a> {
    rest: &'a [Arg],
    path: String,
    is_folder: bool,
    actions: Vec<FindAction<'a>>,
    /// The expression has an action, so nothing is printed unasked.
    acts: bool,
    prunes: bool,
}

impl<'a> Visit<'a> {
    fn is_at(&self, words: &str) -> bool {
        self.rest.first().is_some_and(|arg| is_listed(words, &arg.text))
    }

    fn next(&mut self) -> &'a str {
        self.rest.split_off_first().map_or("", |arg| &arg.text)
    }

    fn any(&mut self, is_reached: bool) -> Option<bool> {
        let mut result = self.all(is_reached);
        while self.is_at("-o -or ,") {
            self.next();
            result = match (result, self.all(is_reached && result != Some(true))) {
                (Some(true), _) | (_, Some(true)) => Some(true),
                (first, second) => first.and(second),
            };
        }
        result
    }

    fn all(&mut self, is_reached: bool) -> Option<bool> {
        let mut result = Some(true);
        while !self.rest.is_empty() && !self.is_at("-o -or , )") {
            result = match (result, self.one(is_reached && result != Some(false))) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (first, second) => first.and(second),
            };
        }
        result
    }

    fn one(&mut self, is_reached: bool) -> Option<bool> {
        let word = self.next();
        let action = match word {
            "!" | "-not" => return self.one(is_reached).map(|result| !result),
            "(" => {
                let result = self.any(is_reached);
                self.next();
                return result;
            }
            "-prune" => {
                self.prunes |= is_reached;
                return Some(true);
            }
            "-delete" => FindAction::Delete,
            "-print" | "-print0" => FindAction::Print,
            _ if runs_command(word) => {
                let length =
                    self.rest.iter().take_while(|arg| !arg.is(";") && !arg.is("+")).count();
                let command;
                (command, self.rest) = self.rest.split_at(length);
                self.next();
                FindAction::Run(command)
            }
            _ => return self.test(word),
        };
        self.acts = true;
        self.actions.extend(is_reached.then_some(action));
        Some(true)
    }

    fn test(&mut self, word: &str) -> Option<bool> {
        let takes_value = !is_listed(WITH_NO_VALUE, word) && !is_listed("-a -and", word);
        let value = if takes_value { self.next() } else { "" };
        let name = self.path.rsplit('/').next().unwrap_or_default();
        match word {
            "-name" => Some(wildcard::matches(value, name)),
            "-iname" => Some(wildcard::matches(&value.to_lowercase(), &name.to_lowercase())),
            "-path" | "-ipath" | "-wholename" => Some(wildcard::matches(value, &self.path)),
            "-type" => Some(value.contains(if self.is_folder { 'd' } else { 'f' })),
            "-a" | "-and" | "-depth" | "-maxdepth" | "-mindepth" | "-true" | "-xdev" => Some(true),
            _ => is_listed(NEVER, word).then_some(false),
        }
    }
}
