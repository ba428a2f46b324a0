//! A shell's patterns, as text in which a backslash marks what was quoted. No file is read here.

use super::budget::Budget;

const SPECIAL: [char; 8] = ['\\', '*', '?', '[', '{', '}', ',', '~'];

/// Matching takes the product of two lengths, and no file's name is longer than this.
const MAX_PATTERN_LEN: usize = 255;
const MAX_ALTERNATIVES: usize = 1024;
const MAX_BRACES_LEN: usize = 4096;

/// Appends `text`, quoting all that is special in it but for the characters in `live`.
pub(super) fn push_quoted(pattern: &mut String, text: &str, live: &str) {
    for one in text.chars() {
        if SPECIAL.contains(&one) && !live.contains(one) {
            pattern.push('\\');
        }
        pattern.push(one);
    }
}

pub(super) fn unquote(pattern: &str) -> String {
    let mut chars = pattern.chars();
    std::iter::from_fn(|| {
        chars.next().map(|one| if one == '\\' { chars.next() } else { Some(one) })
    })
    .flatten()
    .collect()
}

/// The characters that are not quoted, with their offsets.
fn live(pattern: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_quoted = false;
    pattern.char_indices().filter(move |&(_, one)| {
        let was_quoted = is_quoted;
        is_quoted = !was_quoted && one == '\\';
        !was_quoted && !is_quoted
    })
}

pub(super) fn is_pattern(pattern: &str) -> bool {
    live(pattern).any(|(_, one)| one == '*' || one == '?')
        || live(pattern).skip_while(|&(_, one)| one != '[').any(|(_, one)| one == ']')
}

/// Like [`matches`], but a leading dot has to be written.
pub(super) fn matches_in_shell(pattern: &str, name: &str) -> bool {
    (!name.starts_with('.') || pattern.starts_with('.')) && matches(pattern, name)
}

/// Whether `*`, `?` and `[..]` make `pattern` match all of `name`.
pub(super) fn matches(mut pattern: &str, mut name: &str) -> bool {
    if pattern.len() > MAX_PATTERN_LEN {
        return false;
    }
    let mut last_star = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            last_star = Some((pattern, name));
            continue;
        }
        let Some(next) = name.chars().next() else { return pattern.is_empty() };
        if let Some(rest) = match_one(pattern, next) {
            (pattern, name) = (rest, &name[next.len_utf8()..]);
        } else if let Some((after, from)) = last_star {
            (pattern, name) = (after, &from[from.ceil_char_boundary(1)..]);
            last_star = Some((pattern, name));
        } else {
            return false;
        }
    }
}

/// The rest of the pattern, if its first item matches.
fn match_one(pattern: &str, wanted: char) -> Option<&str> {
    let mut chars = pattern.chars();
    let is_match = match chars.next()? {
        '?' => true,
        '\\' => chars.next()? == wanted,
        '[' if let Some((class, rest)) = chars.as_str().split_once(']') => {
            let members = class.strip_prefix(['!', '^']);
            let list = members.unwrap_or(class);
            let in_range = |(at, _)| {
                let (low, high) = (list[..at].chars().next_back(), list[at + 1..].chars().next());
                low.zip(high).is_some_and(|(low, high)| (low..=high).contains(&wanted))
            };
            let is_member = list.contains(wanted) || list.match_indices('-').any(in_range);
            return (is_member != members.is_some()).then_some(rest);
        }
        one => one == wanted,
    };
    is_match.then_some(chars.as_str())
}

/// The words that `{a,b}` and `{a..c}` make. What is past the bounds keeps its braces.
pub(super) fn expand_braces(pattern: String, work: &Budget) -> Vec<String> {
    if pattern.len() > MAX_BRACES_LEN || !pattern.contains('{') {
        return vec![pattern];
    }
    let (mut waiting, mut done) = (vec![pattern], Vec::new());
    while let Some(word) = waiting.pop() {
        match first_group(&word) {
            Some((start, end, members))
                if done.len() + waiting.len() < MAX_ALTERNATIVES
                    && work.spend(word.len() * members.len()) =>
            {
                let (before, after) = (&word[..start], &word[end + 1..]);
                waiting.extend(members.iter().rev().map(|one| format!("{before}{one}{after}")));
            }
            _ => done.push(word),
        }
    }
    done
}

/// The first group to close: where its braces are, and its members.
fn first_group(word: &str) -> Option<(usize, usize, Vec<String>)> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (at, one) in live(word) {
        match one {
            '{' => open.push(vec![at]),
            ',' if let Some(marks) = open.last_mut() => marks.push(at),
            '}' if let Some(mut marks) = open.pop() => {
                marks.push(at);
                let members: Vec<&str> = marks.windows(2).map(|w| &word[w[0] + 1..w[1]]).collect();
                let members = match members[..] {
                    [only] => sequence(only),
                    _ => Some(members.into_iter().map(String::from).collect()),
                };
                if let Some(members) = members {
                    return Some((marks[0], at, members));
                }
            }
            _ => {}
        }
    }
    None
}

/// No protected name depends on a number, so a range of numbers gives only its ends.
fn sequence(range: &str) -> Option<Vec<String>> {
    if let [from, b'.', b'.', to] = *range.as_bytes()
        && from.is_ascii_alphabetic()
        && to.is_ascii_alphabetic()
    {
        let letters = (from.min(to)..=from.max(to)).filter(u8::is_ascii_alphabetic);
        return Some(letters.map(|letter| char::from(letter).into()).collect());
    }
    let (from, to) = range.get(..range.len().min(48))?.split_once("..")?;
    (from.parse::<i64>().is_ok() && to.parse::<i64>().is_ok()).then(|| vec![from.into(), to.into()])
}
