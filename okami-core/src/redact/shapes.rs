//! The search for secrets that are known by their context, such as a name, a URL or an option.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};

use super::headers::cookies;
use super::key_block;
use super::options::{program, user_option};
use super::pairs::{PendingName, next_line, pair};
use super::scan::Scan;
use super::urls::{dsn, url};

/// What to look for where a literal is found.
#[derive(Clone, Copy)]
enum Shape {
    /// It may be part of a secret's name.
    Name,
    Url,
    /// It ends the user and password of an address for Go's MySQL driver.
    Dsn,
    Cookie,
    /// It begins an option that can have `user:password`.
    UserOption,
    /// It begins the name of a program that takes a password in a short option.
    Program,
    KeyMarker,
}

#[rustfmt::skip]
const LITERALS: [(Shape, &[&str]); 7] = [
    (Shape::KeyMarker, &[key_block::LITERAL]),
    (Shape::Name, &[
        "pass", "Pass", "PASS", "pwd", "Pwd", "PWD", "_pw", "_PW", "_pat", "_PAT",
        "ecret", "ECRET", "oken", "OKEN", "key", "Key", "KEY", "auth", "Auth", "AUTH",
        "cred", "Cred", "CRED", "earer", "jwt", "JWT", "salt", "SALT", "psk", "IFIED BY", "ified by",
    ]),
    (Shape::Url, &["://", r":\/\/"]),
    (Shape::Dsn, &["@tcp("]),
    (Shape::Cookie, &["ookie:"]),
    (Shape::UserOption, &[" -u ", "-user"]),
    (Shape::Program, &["curl ", "mysql", "mariadb", "mongo", "redis-cli", "login ", "sqlcmd", "ldap", "sshp"]),
];

/// The vector search goes by as many first bytes as its shortest literal has, and three give many
/// false alarms among this many. So those of three bytes have a search of their own.
static SEARCHES: LazyLock<[(AhoCorasick, Vec<Shape>); 2]> = LazyLock::new(|| {
    [true, false].map(|is_short| {
        let all =
            LITERALS.iter().flat_map(|&(shape, all)| all.iter().map(move |&one| (one, shape)));
        let (literals, shapes): (Vec<_>, _) =
            all.filter(|(one, _)| (one.len() < 4) == is_short).unzip();
        // The vector search does the work, so the automaton is the one that is quickest to build.
        let search = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(literals);
        (search.expect("a few short literals"), shapes)
    })
});

/// Finds all but tokens, keys and known values. `awaited` is what the line before the text left
/// open, and becomes what its last line does. Returns where each key's marker has its literal.
pub(super) fn find(scan: &mut Scan, awaited: &mut Option<PendingName>) -> Vec<usize> {
    if let Some(above) = awaited.take_if(|_| !scan.text.is_empty()) {
        next_line(scan, 0, 0, above);
    }
    SEARCHES.iter().flat_map(|(literals, shapes)| search(scan, literals, shapes, awaited)).collect()
}

fn search(
    scan: &mut Scan,
    literals: &AhoCorasick,
    shapes: &[Shape],
    awaited: &mut Option<PendingName>,
) -> Vec<usize> {
    // What a shape has been through is not gone through again, which keeps the search linear.
    let (mut markers, mut at, mut seen_to) = (Vec::new(), 0, [0; LITERALS.len()]);
    while let Some(found) = literals.find(Input::new(scan.text).range(at..)) {
        let (shape, start, end) = (shapes[found.pattern()], found.start(), found.end());
        // One literal can begin inside another.
        at = start + 1;
        if start < seen_to[shape as usize] {
            continue;
        }
        seen_to[shape as usize] = match shape {
            Shape::Name => pair(scan, end, awaited),
            Shape::Url => url(scan, end),
            Shape::Dsn => dsn(scan, start),
            Shape::Cookie => cookies(scan, start, end),
            Shape::UserOption => user_option(scan, start, end),
            Shape::Program => program(scan, start),
            Shape::KeyMarker => {
                markers.push(start);
                end
            }
        };
    }
    markers
}
