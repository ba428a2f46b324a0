//! Reading variables from text: a `.env` file, or what a shell prints for `export -p`.

use super::held_by;

/// The secrets among the variables in `text`.
pub(crate) fn listed_in(text: &str) -> Vec<String> {
    held_by(variables(text))
}

/// The names and values in a file. Loaders differ on escapes and comments, so a value comes in
/// each of its readings. One that is commented out counts: it is often still valid.
fn variables(text: &str) -> Vec<(String, String)> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut all, mut rest) = (Vec::new(), text.as_str());
    while !rest.is_empty() {
        let (line, later) = rest.split_once('\n').unwrap_or((rest, ""));
        let whole = std::mem::replace(&mut rest, later);
        let Some(equals) = line.find(['=', ':']) else { continue };
        let head = line[..equals]
            .trim_start_matches(|c: char| c.is_whitespace() || c == '#' || c == '\u{feff}');
        let is_comment = line[..equals].contains('#');
        let name = match head.split_whitespace().collect::<Vec<_>>()[..] {
            [name] if !is_comment || line[equals..].starts_with('=') => name,
            [first, name] if first.eq_ignore_ascii_case("export") => name,
            ["declare" | "typeset" | "export", _, name] => name,
            _ => continue,
        };
        let value = line[equals + 1..].trim();
        let value = value.strip_prefix('$').filter(|rest| rest.starts_with('\'')).unwrap_or(value);
        let start = line.trim_end().len() - value.len();
        let quoted = quoted(if is_comment { value } else { &whole[start..] });
        let readings = match quoted {
            Some(inner) => vec![inner.to_owned(), unescape(inner)],
            None => {
                let before = |mark| value.split(mark).next().unwrap_or(value).to_owned();
                let bare = before(" #").split("\t#").next().unwrap_or_default().to_owned();
                vec![bare, before("#")]
            }
        };
        all.extend(readings.into_iter().map(|value| (name.to_owned(), value)));
        if let Some(inner) = quoted.filter(|inner| inner.contains('\n')) {
            rest = &whole[start + inner.len() + 2..];
        }
    }
    all
}

/// What is between the quotes that `text` begins with, which may span lines. Quotes that do not
/// end a line were never closed, and have met those of a later value.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'))?;
    let inner = &text[1..];
    let ends_value = |at: usize| {
        let after = inner[at + 1..].trim_start_matches([' ', '\t', ';']);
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
