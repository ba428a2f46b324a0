//! A program's arguments, sorted into flags, values and operands.

use super::arg::Arg;
use super::role::{Role, role_by_name};
use crate::policy::names::is_listed;

/// The options that take a value: their names, and what the value is.
pub(super) type Options = &'static [(&'static str, Role)];

/// What these mean for a program that does not say otherwise.
const USUAL: Options = &[
    (
        "--body --comment --description --exclude --exclude-dir --exclude-glob --exclude-pattern \
         --extend-exclude --filter --format --grep --ignore --ignore-dir --ignore-glob \
         --ignore-pattern --ignore-patterns --jq --label --message --name --notes --omit --query \
         --search --skip --title -exclude",
        Role::Text,
    ),
    ("--output-file --outfile", Role::Write),
];

#[derive(Default)]
pub(super) struct ParsedArgs<'a> {
    /// The name of an option that is not known is taken to tell what its file is for.
    guesses: bool,
    letters: String,
    flags: Vec<&'a str>,
    pub values: Vec<OptionValue<'a>>,
    pub operands: Vec<&'a Arg>,
    /// If the options end at the first operand: that, and all after it.
    pub rest: &'a [Arg],
}

pub(super) struct OptionValue<'a> {
    /// With no dashes.
    pub option: &'a str,
    pub role: Role,
    pub arg: Arg,
}

impl<'a> ParsedArgs<'a> {
    /// Options may come anywhere.
    pub(super) fn new(args: &'a [Arg], options: Options) -> ParsedArgs<'a> {
        ParsedArgs { rest: args, ..ParsedArgs::default() }.take_all(options)
    }

    /// Options may come anywhere, and unknown ones such as `--env-file` are judged by their names.
    pub(super) fn guessing(args: &'a [Arg], options: Options) -> ParsedArgs<'a> {
        ParsedArgs { rest: args, guesses: true, ..ParsedArgs::default() }.take_all(options)
    }

    fn take_all(mut self, options: Options) -> ParsedArgs<'a> {
        while self.take_options(options) {
            self.operands.extend(self.rest.split_off_first());
        }
        self.operands.extend(std::mem::take(&mut self.rest));
        self
    }

    /// Options end at the first operand.
    pub(super) fn leading(args: &'a [Arg], options: Options) -> ParsedArgs<'a> {
        let mut parsed = ParsedArgs { rest: args, ..ParsedArgs::default() };
        parsed.take_options(options);
        parsed
    }

    /// Whether any flag of a list such as `-r --recursive` was given.
    pub(super) fn has(&self, flags: &str) -> bool {
        flags.split(' ').any(|flag| match flag.strip_prefix('-') {
            Some(letter) if letter.len() == 1 => self.letters.contains(letter),
            _ => self.flags.contains(&flag),
        })
    }

    /// How often the long flags of a list were given.
    pub(super) fn count(&self, flags: &str) -> usize {
        self.flags.iter().filter(|flag| is_listed(flags, flag)).count()
    }

    /// The values of the options in a list such as `e exclude`.
    pub(super) fn values_of(&self, options: &str) -> impl Iterator<Item = &Arg> {
        self.values.iter().filter(|one| is_listed(options, one.option)).map(|one| &one.arg)
    }

    pub(super) fn has_value(&self, role: Role) -> bool {
        self.values.iter().any(|value| value.role == role)
    }

    /// True if it stopped at an operand, rather than at `--` or the end.
    fn take_options(&mut self, options: Options) -> bool {
        while let Some((arg, rest)) = self.rest.split_first() {
            if !arg.text.starts_with('-') || arg.is("-") {
                return true;
            }
            self.rest = rest;
            if arg.is("--") {
                break;
            }
            self.take_option(arg, options);
        }
        false
    }

    fn take_option(&mut self, arg: &'a Arg, options: Options) {
        let text = &*arg.text;
        let (name, attached) = text.split_once('=').map_or((text, None), |(a, b)| (a, Some(b)));
        let is_long = name.starts_with("--");
        let known = if name.len() > 2 { role_of(name, options) } else { None };
        let guessed = || match name {
            _ if !self.guesses || role_of(name, options).is_some() => None,
            "-e" => Some(Role::Load),
            "-k" | "-K" => Some(Role::Use),
            _ => role_by_name(name),
        };
        let usual = || {
            role_of(name, USUAL)
                .or_else(guessed)
                .filter(|_| attached.is_some() || self.is_at_operand())
        };
        if let Some(role) = known.or_else(usual) {
            return self.take_value(name.trim_start_matches('-'), role, arg, attached);
        }
        if is_long {
            self.flags.push(name);
            if attached.is_some() {
                self.take_value(&name[2..], Role::Mention, arg, attached);
            }
            return;
        }
        for (at, letter) in text.char_indices().skip(1) {
            if !letter.is_ascii_alphanumeric() {
                break;
            }
            if let Some(role) = role_of(&format!("-{letter}"), options) {
                let attached = Some(&text[at + 1..]).filter(|rest| !rest.is_empty());
                return self.take_value(&text[at..=at], role, arg, attached);
            }
            self.letters.push(letter);
        }
        // As in `-f.env`. Letters alone are more flags.
        if let Some(rest) = text.get(2..).filter(|rest| rest.contains(['.', '/'])) {
            self.take_value("", Role::Mention, arg, Some(rest));
        }
    }

    fn is_at_operand(&self) -> bool {
        self.rest.first().is_some_and(|next| !next.text.starts_with('-'))
    }

    fn take_value(&mut self, option: &'a str, role: Role, arg: &Arg, attached: Option<&str>) {
        let value = match attached {
            Some(text) => Some(Arg { text: text.into(), ..arg.clone() }),
            None => self.rest.split_off_first().cloned(),
        };
        self.values.extend(value.map(|arg| OptionValue { option, role, arg }));
    }
}

fn role_of(name: &str, options: Options) -> Option<Role> {
    options.iter().find(|(names, _)| is_listed(names, name)).map(|&(_, role)| role)
}
