//! Words to arguments: variables, substitutions, splitting, braces and `~`.

use std::mem::take;
use std::rc::Rc;

use super::Judge;
use crate::Result;
use crate::policy::paths::{LONGEST, UNKNOWN};
use crate::policy::syntax::{Piece, Word};
use crate::policy::wildcard;

#[derive(Clone, Default)]
pub(super) struct Arg {
    pub text: Rc<str>,
    /// The word that it came from.
    pub written: Rc<str>,
    /// It was matched by a pattern such as `*`, which asks for a whole folder and names no file.
    pub is_swept: bool,
    /// For `<(..)`, what would be read from it.
    pub content: Option<Rc<str>>,
}

impl Arg {
    pub(super) fn plain(text: &str) -> Arg {
        let text: Rc<str> = text.into();
        Arg { written: text.clone(), text, ..Arg::default() }
    }

    pub(super) fn unknown() -> Arg {
        Arg::plain(UNKNOWN)
    }

    pub(super) fn is(&self, text: &str) -> bool {
        *self.text == *text
    }
}

pub(super) fn joined(args: &[Arg], separator: &str) -> String {
    args.iter().map(|arg| &*arg.text).collect::<Vec<_>>().join(separator)
}

pub(super) fn lines<'a>(args: impl IntoIterator<Item = &'a Arg>) -> String {
    args.into_iter().flat_map(|arg| [&*arg.text, "\n"]).collect()
}

/// The patterns that one word becomes.
#[derive(Default)]
struct Fields {
    /// As in an assignment, nothing splits.
    is_whole: bool,
    done: Vec<String>,
    current: Option<String>,
    is_swept: bool,
    content: Option<Rc<str>>,
}

impl Fields {
    fn push(&mut self, text: &str, live: &str) {
        wildcard::push_quoted(self.current.get_or_insert_default(), text, live);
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

impl Judge<'_> {
    pub(super) fn expand_all(&mut self, words: &[Word]) -> Result<Vec<Arg>> {
        let mut args = Vec::with_capacity(words.len());
        for word in words {
            args.extend(self.expand(word)?);
        }
        Ok(args)
    }

    pub(super) fn expand(&mut self, word: &Word) -> Result<Vec<Arg>> {
        let mut fields = Fields::default();
        self.fill(&mut fields, &word.pieces)?;
        fields.split();
        let mut args = Vec::new();
        for field in take(&mut fields.done) {
            for pattern in wildcard::expand_braces(field, &self.work) {
                self.work.spend(32);
                args.extend(self.glob(&self.with_home(pattern)).into_iter().map(|arg| Arg {
                    written: word.written.clone(),
                    is_swept: arg.is_swept || fields.is_swept,
                    content: fields.content.clone(),
                    text: arg.text,
                }));
            }
        }
        Ok(args)
    }

    /// The value of a here-document or an assignment.
    pub(super) fn text(&mut self, pieces: &[Piece]) -> Result<String> {
        let mut fields = Fields { is_whole: true, ..Fields::default() };
        self.fill(&mut fields, pieces)?;
        Ok(wildcard::unquote(&fields.current.unwrap_or_default()))
    }

    /// Replaces a leading `~` or `~user` in a pattern.
    pub(super) fn with_home(&self, pattern: String) -> String {
        let Some(rest) = pattern.strip_prefix('~') else { return pattern };
        let (user, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let variable = |name| self.variable(name).map(|value| joined(&value, " "));
        let home = match user {
            "" => variable("HOME"),
            "+" => variable("PWD"),
            // The user database can be far slower than a file.
            _ if self.disk.spend(1000) => (nix::unistd::User::from_name(user).ok().flatten())
                .map(|user| user.dir.to_string_lossy().into_owned()),
            _ => None,
        };
        let mut whole = String::new();
        wildcard::push_quoted(&mut whole, home.as_deref().unwrap_or(UNKNOWN), "");
        whole + rest
    }

    /// `None` also past the budget. A long-lived shell may have set what is not known here.
    pub(super) fn variable(&self, name: &str) -> Option<Vec<Arg>> {
        if !self.work.spend(1) {
            return None;
        }
        let value = match (name, self.variables.get(name)) {
            ("PWD", _) => vec![Arg::plain(&self.cwd.spelled.to_string_lossy())],
            (_, Some(value)) => value.to_vec(),
            (_, None) => vec![Arg::plain(&(self.around.variable)(name)?)],
        };
        self.work.spend(value.iter().map(|arg| arg.text.len() + 16).sum()).then_some(value)
    }

    fn fill(&mut self, fields: &mut Fields, pieces: &[Piece]) -> Result<()> {
        for piece in pieces {
            match piece {
                Piece::Bare(text) | Piece::Quoted(text) => {
                    self.work.spend(text.len());
                    fields.push(text, if matches!(piece, Piece::Bare(_)) { "*?[{},~" } else { "" });
                }
                Piece::Variable { name, operator, operand, is_quoted } => {
                    self.deeper(|judge| {
                        judge.fill_variable(fields, name, operator, operand, *is_quoted)
                    })?;
                }
                Piece::Output { of, is_quoted } => {
                    let printed = self.subshell(|judge| judge.node(of))?;
                    fields.push_value(printed.trim_end_matches('\n'), *is_quoted);
                }
                Piece::Opaque(inner) => {
                    fields.content = Some(self.text(inner)?.into());
                    fields.push(UNKNOWN, "");
                }
                Piece::List(words) => {
                    let values = self.expand_all(words)?;
                    fields.push(&joined(&values, " "), "");
                }
            }
        }
        Ok(())
    }

    fn fill_variable(
        &mut self,
        fields: &mut Fields,
        name: &str,
        operator: &str,
        operand: &[Piece],
        is_quoted: bool,
    ) -> Result<()> {
        let value = self.variable(name);
        let is_set = value.as_ref().is_some_and(|value| {
            !operator.starts_with(':') || value.iter().any(|arg| !arg.text.is_empty())
        });
        let operand = self.text(operand)?;
        let from_operand = || vec![Arg::plain(&self.home_in_text(&operand))];
        let value = match (operator.trim_start_matches(':'), is_set) {
            ("-", false) | ("+", true) => from_operand(),
            ("=", false) => {
                let value = from_operand();
                self.variables.set(name, value.clone());
                value
            }
            _ => value.unwrap_or_else(|| vec![Arg::unknown()]),
        };
        for (index, arg) in value.iter().enumerate() {
            if index > 0 {
                fields.split();
            }
            fields.is_swept |= arg.is_swept;
            fields.push_value(self.trimmed(&arg.text, operator, &operand), is_quoted);
        }
        Ok(())
    }

    pub(super) fn home_in_text(&self, text: &str) -> String {
        let mut pattern = String::new();
        wildcard::push_quoted(&mut pattern, text, "~");
        wildcard::unquote(&self.with_home(pattern))
    }

    /// Applies `%`, `%%`, `#` or `##`.
    fn trimmed<'v>(&self, value: &'v str, operator: &str, pattern: &str) -> &'v str {
        if !operator.starts_with(['%', '#']) {
            return value;
        }
        if value.len() > LONGEST || !self.work.spend(value.len().pow(2) * pattern.len() / 16) {
            return UNKNOWN;
        }
        let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
        let mut kept = cuts.filter_map(|(start, end)| match operator {
            "%" | "%%" => wildcard::matches(pattern, end).then_some(start),
            _ => wildcard::matches(pattern, start).then_some(end),
        });
        (if matches!(operator, "%%" | "#") { kept.next() } else { kept.next_back() })
            .unwrap_or(value)
    }
}
