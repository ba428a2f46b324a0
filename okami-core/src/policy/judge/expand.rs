//! Words to arguments: variables, substitutions, splitting, braces and `~`.

use std::mem::take;
use std::rc::Rc;

use super::Judge;
use crate::Result;
use crate::policy::names::is_listed;
use crate::policy::paths::{LONGEST, UNKNOWN};
use crate::policy::syntax::{Word, WordPart};
use crate::policy::wildcard;

/// After `set -u`, a variable of this name, which no command can spell, is set.
pub(super) const REFUSES_UNSET: &str = "-u";

const LONGEST_NAME: usize = 64;

/// What a shell sets by itself, besides the names that begin with `BASH` or `ZSH`.
const SET_BY_SHELLS: &str = "! # $ - 0 ? _ EPOCHREALTIME EPOCHSECONDS EUID HOSTNAME HOSTTYPE IFS \
    LINENO MACHTYPE OPTARG OSTYPE PATH PPID RANDOM REPLY SECONDS SHLVL SRANDOM UID fish_pid status";

#[derive(Clone, Default)]
pub(super) struct Arg {
    pub text: Rc<str>,
    /// The word that it came from.
    pub written: Rc<str>,
    /// It was matched by a pattern such as `*`, which asks for a whole folder and names no file.
    pub is_swept: bool,
    /// For `<(..)`, what would be read from it.
    pub content: Option<Rc<str>>,
    /// It is all that some program prints, which could be nothing.
    pub may_be_empty: bool,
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

/// Whether nothing is known of some output, not even that there is any.
pub(super) fn is_untold(text: &str) -> bool {
    !text.is_empty() && text.split('\n').all(|line| line == UNKNOWN)
}

/// The patterns that one word becomes.
#[derive(Default)]
struct Expansion {
    /// As in an assignment, nothing splits.
    is_whole: bool,
    done: Vec<String>,
    current: Option<String>,
    is_swept: bool,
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

impl Judge<'_> {
    pub(super) fn expand_all(&mut self, words: &[Word]) -> Result<Vec<Arg>> {
        let mut args = Vec::with_capacity(words.len());
        for word in words {
            args.extend(self.expand(word)?);
        }
        Ok(args)
    }

    pub(super) fn expand(&mut self, word: &Word) -> Result<Vec<Arg>> {
        let mut fields = Expansion::default();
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
                    ..arg
                }));
            }
        }
        Ok(args)
    }

    /// The value of a here-document or an assignment.
    pub(super) fn text(&mut self, pieces: &[WordPart]) -> Result<String> {
        let mut fields = Expansion { is_whole: true, ..Expansion::default() };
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

    fn fill(&mut self, fields: &mut Expansion, pieces: &[WordPart]) -> Result<()> {
        for piece in pieces {
            match piece {
                WordPart::Bare(text) | WordPart::Quoted(text) => {
                    self.work.spend(text.len());
                    fields.push(
                        text,
                        if matches!(piece, WordPart::Bare(_)) { "*?[{},~" } else { "" },
                    );
                }
                WordPart::Variable { name, operator, operand, is_quoted } => {
                    self.deeper(|judge| {
                        judge.fill_variable(fields, name, operator, operand, *is_quoted)
                    })?;
                }
                WordPart::Output { of, is_quoted } => {
                    let printed = self.subshell(|judge| judge.node(of))?;
                    let printed = printed.trim_end_matches('\n');
                    let is_empty = is_untold(printed) && fields.is_at_name() && self.doubt("");
                    fields.push_value(if is_empty { "" } else { printed }, *is_quoted);
                }
                WordPart::Opaque(inner) => {
                    fields.content = Some(self.text(inner)?.into());
                    fields.push(UNKNOWN, "");
                }
                WordPart::List(words) => {
                    let values = self.expand_all(words)?;
                    fields.push(&joined(&values, " "), "");
                }
            }
        }
        Ok(())
    }

    fn fill_variable(
        &mut self,
        fields: &mut Expansion,
        name: &str,
        operator: &str,
        operand: &[WordPart],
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
            ("?", _) => {
                let value = value.filter(|_| is_set).unwrap_or_else(|| vec![Arg::unknown()]);
                let value: Vec<Arg> =
                    value.into_iter().map(|arg| Arg { may_be_empty: false, ..arg }).collect();
                self.variables.set(name, value.clone());
                value
            }
            _ if self.may_be_empty(name, value.as_deref(), fields) && self.doubt(name) => {
                vec![Arg::plain("")]
            }
            ("/", _) => vec![Arg::unknown()],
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

    fn may_be_empty(&self, name: &str, value: Option<&[Arg]>, fields: &Expansion) -> bool {
        match value {
            Some(value) => matches!(value, [only] if only.may_be_empty) && fields.is_at_name(),
            // Past the budget, no variable is known.
            None => {
                self.work.spend(1)
                    && self.variables.get(REFUSES_UNSET).is_none()
                    && !(name.is_empty() || name.starts_with("BASH") || name.starts_with("ZSH"))
                    && !is_listed(SET_BY_SHELLS, name)
            }
        }
    }

    /// Notes that `name` may be empty, and says whether this reading takes it to be.
    fn doubt(&mut self, name: &str) -> bool {
        self.doubted = Some(name.chars().take(LONGEST_NAME).collect());
        self.assumes_empty
    }

    /// Takes the variables that a test looks at to hold something, as after `[ -n "$X" ] &&`.
    pub(super) fn vouch_for(&mut self, words: &[Word]) {
        let is_emptiness =
            |word: &Word| matches!(word.bare(), Some("-n" | "-z" | "-d" | "-e" | "-f"));
        for pair in
            words.windows(2).filter(|pair| is_emptiness(&pair[0]) || pair[0].bare() == Some("["))
        {
            if let [WordPart::Variable { name, .. }] = &pair[1].pieces[..]
                && self.variable(name).is_none_or(|value| value.iter().any(|arg| arg.may_be_empty))
            {
                self.variables.set(name, vec![Arg::unknown()]);
            }
        }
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
