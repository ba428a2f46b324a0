//! A value beside a secret's name, in the syntax of a shell, a data file, code or a log.

use super::beside::hide_value;
use super::headers::{SCHEMES, credentials};
use super::names::{self, NameKind};
use super::random::JUDGED_BYTES;
use super::scan::{Binding, Scan, Slot};
use super::scanner::Scanner;
use super::text::{has, is_any, run_end};

/// No name is longer than this on either side of the word that tells it.
const NAME_BYTES: usize = 48;

/// A secret's name at the end of a line, whose value may be on the next.
#[derive(Debug, Clone, Copy)]
pub(super) struct PendingName {
    kind: NameKind,
    /// The line ended in `:` or `=`. If not, the next must begin with `value`.
    is_assigned: bool,
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// A word that may be a secret's name.
struct Name<'a> {
    word: &'a [u8],
    /// With the word before it, where the name can be two, as `API key` is.
    phrase: &'a [u8],
    /// All the text before the word.
    before: &'a [u8],
}

/// What is between a name and its value.
struct Separator {
    binding: Binding,
    /// Without quotes, what follows is code.
    needs_quote: bool,
    /// There is more than the end of a line.
    is_assigned: bool,
}

impl<'a> Name<'a> {
    /// The one that has a telling part up to `inside`.
    fn around(text: &'a [u8], inside: usize) -> Name<'a> {
        let start_of = |end: usize| {
            let back = text[..end].iter().rev().take(NAME_BYTES);
            end - back.take_while(|&&byte| is_in_name(byte)).count()
        };
        let start = start_of(inside);
        let end = run_end(&text[..text.len().min(inside + NAME_BYTES)], inside, is_in_name);
        let (before, word) = (&text[..start], &text[start..end]);
        let is_last = before.ends_with(b" ") && word.iter().all(u8::is_ascii_alphabetic);
        Name { word, phrase: &text[if is_last { start_of(start - 1) } else { start }..end], before }
    }

    fn end(&self) -> usize {
        self.before.len() + self.word.len()
    }

    fn follows(&self, bytes: &[u8]) -> bool {
        self.before.last().is_some_and(|last| bytes.contains(last))
    }

    /// Moves `at` from the name's end to where its value would be.
    fn separator(&self, at: &mut Scanner) -> Option<Separator> {
        let found =
            |binding, needs_quote| Some(Separator { binding, needs_quote, is_assigned: true });
        let (word, is_option) = (self.word, self.word.starts_with(b"-"));
        let opener = at.0[..self.end() - self.phrase.len()].last();
        let is_quoted = opener.is_some_and(|opener| b"\"'`:@$".contains(opener))
            && at.attempt(|at| {
                at.quotes() && !at.rest().first().is_some_and(u8::is_ascii_alphanumeric)
            });
        at.take(&["[]", "]", "**"]);
        let is_spaced = at.blanks();
        // A closing tag, the name of a type, or a member of something.
        if self.before.ends_with(b"</")
            || (is_quoted && self.before.ends_with(b"::"))
            || at.take(&["::", "->"])
        {
            None
        } else if at.value_field() || at.take(&["=>", ":=", "?=", "<-"]) {
            found(Binding::Assigned, false)
        } else if at.take(&["===", "==", "!==", "!=", "||", "??", "or "]) {
            found(Binding::Argument, true)
        } else if at.take(&["="]) {
            // In a URL or a connection string, unlike `a.token=b` in minified code.
            let is_parameter =
                self.follows(if has(&word[..1], u8::is_ascii_uppercase) { b"?&;" } else { b"?&" })
                    && !word.contains(&b'.');
            let is_literal = is_option || is_parameter || !has(word, u8::is_ascii_lowercase);
            let is_tight = !is_spaced && !at.blanks();
            found(if is_literal && is_tight { Binding::Literal } else { Binding::Assigned }, false)
        } else if self.before.ends_with(b"${") && at.take(&[":-"]) {
            found(Binding::Literal, false)
        } else if at.take(&[":**", ":"]) {
            // As in an ARN, and in `:role:` in a document.
            let runs_on = (is_spaced || self.follows(b":"))
                && at.rest().first().is_some_and(u8::is_ascii_alphabetic);
            found(Binding::Assigned, at.annotation()).filter(|_| !runs_on)
        } else if (is_quoted || self.follows(b"<")) && at.take(&["><![CDATA[", ">"]) {
            // In `[<user>[:<password>]@]`, it is no element.
            let near = &at.rest()[..at.rest().len().min(JUDGED_BYTES)];
            let content = &near[..run_end(near, 0, |byte| byte > b' ')];
            let may_close = content == near || memchr::memmem::find(content, b"</").is_some();
            found(Binding::Literal, false).filter(|_| may_close)
        } else if Scanner::line_end(&mut { *at }) {
            Some(Separator { binding: Binding::Near, needs_quote: false, is_assigned: false })
        } else if (is_quoted && at.take(&[","])) || (!is_spaced && at.take(&["("])) {
            found(Binding::Argument, true)
        } else if !is_spaced {
            None
        } else if at.annotation() {
            found(Binding::Assigned, true)
        } else {
            at.take(&["is: ", "is ", "| ", "│ "]);
            // SQL and a Dockerfile have nothing between them either.
            let is_sql = at.is_at_quote() && is_any("by password", word);
            let is_literal = is_option || is_sql || self.before.ends_with(b"ENV ");
            found(if is_literal { Binding::Literal } else { Binding::Near }, false)
        }
    }

    fn kind(&self, binding: Binding) -> Option<NameKind> {
        let Name { word, phrase, .. } = *self;
        // `auth.js` is a file and `token.length` a number, but `db.password` and `secret.value` count.
        let last_part = word.rsplit(|&byte| byte == b'.').next().unwrap_or(word);
        match word {
            _ if phrase.eq_ignore_ascii_case(b"identified by") => Some(NameKind::Password),
            // In ODBC it is not the shell's folder.
            b"PWD" if self.follows(b";") => Some(NameKind::Password),
            // As tests report.
            b"PASS" | b"pass" | b"Pass" if binding == Binding::Near => None,
            b"PASS" if binding != Binding::Literal => None,
            _ if last_part != b"value" && names::kind(last_part).is_none() => None,
            _ => match names::kind(phrase)? {
                // The word before it was only part of a sentence, or a keyword.
                NameKind::Key
                    if names::kind(word) == Some(NameKind::Vague)
                        && binding != Binding::Literal =>
                {
                    Some(NameKind::Vague)
                }
                // Such as a branch before its commit, or a container before its id.
                _ if binding == Binding::Near && word.contains(&b'-') => Some(NameKind::Vague),
                NameKind::Vague if binding == Binding::Literal && is_any("key", word) => {
                    Some(NameKind::Key)
                }
                kind => Some(kind),
            },
        }
    }
}

/// Looks for the value of the name that has a telling word up to `word_end`. Returns from where
/// on another name can begin.
pub(super) fn pair(scan: &mut Scan, word_end: usize, awaited: &mut Option<PendingName>) -> usize {
    let name = Name::around(scan.text, word_end);
    let (from, mut at) = (name.end() - name.phrase.len(), Scanner(scan.text, name.end()));
    // What follows rules out most words, and is quicker to look at than the name.
    let Some(Separator { mut binding, needs_quote, is_assigned }) = name.separator(&mut at) else {
        return name.end();
    };
    at.blanks();
    if at.line_end() {
        // `NAME=` is an empty value.
        let is_open =
            binding != Binding::Literal || scan.text[..at.1].trim_ascii_end().ends_with(b"\\");
        match name.kind(binding).filter(|_| is_open).map(|kind| PendingName { kind, is_assigned }) {
            Some(above) if at.1 < scan.text.len() => next_line(scan, from, at.1, above),
            above => *awaited = above.or(*awaited),
        }
        return name.end();
    }
    if !at.is_at_quote() && at.wrapper() && scan.text[..at.1].ends_with(b"(") {
        binding = binding.min(Binding::Argument);
    }
    let may_be_value = (at.is_at_quote() || !needs_quote) && may_be_value(scan, at.1);
    match may_be_value.then(|| name.kind(binding)).flatten() {
        Some(kind) => {
            value(scan, Slot { from, start: at.1, kind, binding }, name.word).max(name.end())
        }
        None => name.end(),
    }
}

/// Looks for the value of a name above the line at `start`.
pub(super) fn next_line(scan: &mut Scan, from: usize, start: usize, above: PendingName) {
    let mut at = Scanner(scan.text, start);
    // A diff has a sign before the indentation.
    at.take(&["+ ", "- ", "+\t", "-\t"]);
    // What follows a prompt for a password can be any output, such as a hash.
    let kind = if at.blanks() { above.kind } else { NameKind::Vague };
    let is_field = at.value_field();
    at.blanks();
    let (kind, binding) = match (is_field, at.is_at_quote()) {
        (true, _) => (above.kind, Binding::Assigned),
        _ if !above.is_assigned || above.kind == NameKind::Vague => return,
        (_, true) => (above.kind, Binding::Argument),
        _ => (kind, Binding::Near),
    };
    // With more on its line, it is the first of some fields, or a line about something else.
    let mut end = at;
    end.skip(usize::MAX, |byte| byte > b' ');
    let word = &scan.text[at.1..end.1];
    let is_key = word.ends_with(b":")
        || word.array_windows().any(|&[one, next]| one == b'=' && next.is_ascii_alphanumeric());
    end.blanks();
    if is_field || (!is_key && matches!(end.rest(), [] | [b'\n', ..])) {
        value(scan, Slot { from, start: at.1, kind, binding }, b"");
    }
}

/// Hides the value in `slot`, or what follows a scheme there. Returns how far it has looked.
fn value(scan: &mut Scan, slot: Slot, name: &[u8]) -> usize {
    let text = scan.text;
    // A string inside a string has escaped quotes.
    let escapes = text[slot.start..].iter().take(3).take_while(|&&byte| byte == b'\\').count();
    let is_quoted = matches!(text.get(slot.start + escapes), Some(b'"' | b'\'' | b'`'));
    let start = slot.start + if is_quoted { escapes + 1 } else { 0 };
    let (quote, slot) = (&text[slot.start..start], Slot { start, ..slot });
    credentials(scan, slot, name).unwrap_or_else(|| hide_value(scan, slot, quote))
}

/// A quick test that spares a short word in small letters a closer look, unless it is a scheme.
fn may_be_value(scan: &Scan, start: usize) -> bool {
    let near = &scan.text[..scan.text.len().min(start + 8)];
    let end = run_end(near, start, |byte| byte > b' ');
    let word = &near[start..end];
    end == near.len()
        || !scan.words.is_empty()
        || (word.len() >= 3 && word[0] < b'a')
        || is_any(SCHEMES, word)
}
