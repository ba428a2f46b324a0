//! Reading variables from text: a `.env` file, a shell's `export -p`, or lines of INI, YAML or TOML.
//!
//! Shells and loaders differ on quotes, escapes and comments, so a value comes in each of its
//! readings. Each line is read afresh, so that a stray quote spoils no other.

use std::collections::HashMap;

use super::names::is_secret_name;
use super::random::is_random;
use super::shell_word::{self, Lookup, ShellWord};
use super::variables::held_by;

/// The secrets among the variables in `text`.
pub(crate) fn listed_in(text: &str) -> Vec<String> {
    listed_with(text, &mut HashMap::new(), &|_| None)
}

/// The secrets among the variables in `text`, with `${NAME}` looked up in `defined` and then in
/// `environment`. The text's own variables are added to `defined`.
pub(super) fn listed_with(
    text: &str,
    defined: &mut HashMap<String, String>,
    environment: &dyn Fn(&str) -> Option<String>,
) -> Vec<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut all, mut start, mut read_to, mut expanded) = (Vec::new(), 0, 0, 0);
    let mut open_quotes = 0;
    for line in text.split_inclusive('\n') {
        // A value can go on below, unless it is itself inside one, or commented out. Such a one
        // counts too: it is often still valid.
        let is_alone = start < read_to || line.trim_start().starts_with('#');
        let rest = if is_alone || open_quotes > MAX_OPEN_QUOTES { line } else { &text[start..] };
        let mut lookup = |name: &str| {
            let value = defined.get(name).cloned().or_else(|| environment(name))?;
            expanded += value.len();
            (expanded <= MAX_EXPANDED).then_some(value)
        };
        let mut found =
            Assignments { readings: Vec::new(), length: 0, is_open: false, lookup: &mut lookup };
        found.as_loaders_read(line, rest);
        found.as_a_shell_reads(rest);
        read_to = read_to.max(start + found.length);
        open_quotes += usize::from(found.is_open && !is_alone);
        start += line.len();
        for (name, value, is_definition) in found.readings {
            if is_definition && !is_alone {
                defined.insert(name.to_owned(), value.clone());
            }
            all.push((name, value));
        }
    }
    all.dedup();
    held_by(all)
}

/// Past this many bytes of expansions in one text, variables count as not known.
const MAX_EXPANDED: usize = 4 << 20;

/// Each costs a search to the end of the text, so after this many a value ends with its line.
const MAX_OPEN_QUOTES: usize = 8;

/// What one line assigns.
struct Assignments<'a, 'b> {
    /// A name, a value, and whether that is what `${NAME}` gives from then on.
    readings: Vec<(&'a str, String, bool)>,
    /// How far the longest value reached.
    length: usize,
    /// One had a quote that is never closed.
    is_open: bool,
    lookup: Lookup<'b>,
}

fn is_keyword(word: &str) -> bool {
    word.eq_ignore_ascii_case("export")
        || ["declare", "typeset", "readonly", "local", "set", "env", "ENV"].contains(&word)
        || word.starts_with('-')
}

impl<'a> Assignments<'a, '_> {
    fn add(&mut self, name: &'a str, word: ShellWord) {
        let parts = word.parts.into_iter().filter(|_| is_secret_name(name));
        let mut parts = Vec::from_iter(parts.filter(|part| *part != word.text));
        if word.is_whole {
            // A part that is not all of the value can be a user's name or a host's.
            parts.retain(|part| is_random(part.as_bytes()));
            self.readings.push((name, word.text, true));
        } else if !word.text.contains(['$', '`']) {
            parts.extend(word.text.lines().map(str::to_owned));
            parts.retain(|part| is_random(part.as_bytes()));
        }
        self.readings.extend(parts.into_iter().map(|part| (name, part, false)));
    }

    /// One name, and a value up to the end of `line` or of its quotes in `rest`.
    fn as_loaders_read(&mut self, line: &'a str, rest: &'a str) {
        // A name in `.npmrc` can have a registry's address before it.
        let is_npm = line.starts_with("//");
        let Some(equals) = line.find(if is_npm { &['='][..] } else { &['=', ':'] }) else { return };
        let head = line[..equals]
            .trim_start_matches(|c: char| c.is_whitespace() || "#\u{feff}".contains(c));
        let mut words = head.split_whitespace().skip_while(|word| is_keyword(word));
        let (Some(name), None) = (words.next(), words.next()) else { return };
        if line[..equals].contains('#') && !line[equals..].starts_with('=') {
            return;
        }
        let name = name.rsplit(':').next().unwrap_or(name).trim_matches(['"', '\'']);
        let value = line[equals + 1..].trim();
        let start = line.trim_end().len() - value.len();
        let mut literals = match quoted(&rest[start..]) {
            Some(inner) => {
                self.length = start + inner.len();
                vec![unescape(inner), inner.to_owned()]
            }
            None => {
                let before = |text: &'a str, mark| text.split(mark).next().unwrap_or(text);
                let bare = before(before(value, " #"), "\t#");
                [bare, bare.trim_end_matches(';'), before(value, "#")].map(str::to_owned).into()
            }
        };
        // YAML doubles a quote inside quotes, and so does zsh with `RC_QUOTES`.
        let doubled = value.strip_prefix('\'').and_then(|inner| inner.strip_suffix('\''));
        literals.extend(doubled.map(|inner| inner.replace("''", "'")));
        literals.dedup();
        for literal in literals.into_iter().rev() {
            let word = shell_word::expand(&literal, self.lookup);
            // A loader may expand nothing, but `${BASE}-suffix` is no secret as it stands.
            let is_reference = literal.contains("${") || literal.contains("$(");
            if !is_reference || rest[start..].starts_with('\'') || !literal.contains(['}', ')']) {
                self.readings.push((name, literal.clone(), true));
            }
            if literal.contains('$') {
                self.add(name, word);
            }
        }
    }

    /// Any number of assignments, as in `export A=1 B=2; C=3`.
    fn as_a_shell_reads(&mut self, text: &'a str) {
        let mut rest = text.trim_start_matches([' ', '\t', '#', '\u{feff}']);
        loop {
            let name = &rest[..rest
                .find(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c))
                .unwrap_or(rest.len())];
            rest = match rest[name.len()..].strip_prefix('=') {
                Some(value) => {
                    let word = shell_word::read(value, self.lookup);
                    let rest = &value[word.length..];
                    self.is_open |= word.is_open;
                    // fish escapes as C does, with no quotes.
                    let raw = &value[..word.length];
                    if raw.contains('\\') && !raw.starts_with(['\'', '"', '$']) {
                        self.readings.push((name, shell_word::unescape_c(raw), false));
                    }
                    self.add(name, word);
                    rest
                }
                None if is_keyword(name) => &rest[name.len()..],
                None => return,
            };
            self.length = self.length.max(text.len() - rest.len());
            rest = rest.trim_start_matches([' ', '\t', ';', '&']);
        }
    }
}

/// What is between the quotes that `text` begins with, which may span lines. Quotes that do not
/// end a line were never closed, and have met those of a later value.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'))?;
    let inner = &text[1..];
    let ends_value = |at: usize| {
        let after = inner[at + 1..].trim_start_matches([' ', '\t', ';', ',']);
        after.is_empty() || after.starts_with(['\n', '#'])
    };
    let mut quotes = inner.match_indices(quote).map(|(at, _)| at);
    let end = quotes.find(|&at| !inner[..at].ends_with('\\') || ends_value(at));
    let first_line = || inner.lines().next().unwrap_or_default().trim_end().trim_end_matches(quote);
    Some(end.filter(|&at| ends_value(at)).map_or_else(first_line, |at| &inner[..at]))
}

fn unescape(text: &str) -> String {
    let (mut out, mut chars) = (String::new(), text.chars());
    while let Some(next) = chars.next() {
        let escaped = chars.clone().next().filter(|c| next == '\\' && "nrt\\\"'$".contains(*c));
        out.push(escaped.map_or(next, |c| if c.is_alphabetic() { '\n' } else { c }));
        if escaped.is_some() {
            chars.next();
        }
    }
    out
}
