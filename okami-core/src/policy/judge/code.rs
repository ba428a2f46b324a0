//! Inline code in Python, JavaScript, Perl or Ruby: each string literal, by what is around it.

use super::literals::{Literal, Literals};
use super::role::{Role, role_by_name};
use crate::policy::names::is_listed;

/// The functions that give their argument a role.
const CALLS: &[(&str, Role)] = &[
    (
        "add append count debug endswith endsWith error find get getenv includes index indexOf info \
         log match print println push puts replace replaceAll say search split startswith \
         startsWith sub test warn write",
        Role::Text,
    ),
    ("exist exists existsSync isdir isfile is_file lexists stat statSync", Role::Look),
    (
        "open openSync read readFile readFileSync readTextFile readlines file_get_contents",
        Role::Open,
    ),
    (
        "appendFile appendFileSync file_put_contents writeFile writeFileSync writeTextFile",
        Role::Write,
    ),
    ("delete remove rename renameSync truncate unlink unlinkSync", Role::Change),
    ("chmod chmodSync", Role::Adjust),
    (
        "config Config Certificate dotenv from_service_account_file from_service_account_json load_cert_chain \
         load_dotenv loadEnvFile read_env",
        Role::Use,
    ),
    ("rm rmSync rm_r rm_rf rmtree", Role::Remove),
    ("call check_call check_output exec execSync getoutput popen run system", Role::Shell),
];

/// What follows a path that is written to, less blanks and with double quotes as single ones.
const WRITES: &[&str] = &[
    ",'w",
    ",'a'",
    ",'ab'",
    ",'a+",
    ",'r+",
    ",mode='w",
    ",mode='a",
    ".write_text(",
    ".write_bytes(",
    ".unlink(",
    ".open('w",
    ".open('a",
    ".touch(",
];

/// The strings in `code` that may be paths or scripts, each with its role.
pub(super) fn paths_in(code: &str) -> Vec<(&str, Role)> {
    let (mut paths, mut assigned) = (Vec::new(), Vec::new());
    for Literal { text: literal, before, after, opening } in Literals::new(code) {
        let role = role_of(before, &squeezed(after), opening);
        // Perl puts the mode in the same string.
        let (path, role) = match literal.trim_start_matches(['<', '>']) {
            path if role == Role::Mention && literal.starts_with('>') => (path.trim(), Role::Write),
            path => (path, role),
        };
        if role != Role::Text {
            paths.push((path, role));
            assigned.extend(variable_before(before).map(|name| (name, path)));
        }
    }
    // As in `path = "okami.yaml"`, and further down `open(path, "w")`.
    let code = squeezed(code);
    for (name, path) in assigned.into_iter().filter(|(_, path)| path.contains("okami")).take(16) {
        let is_call = |call| code.contains(&format!("{call}({name}"));
        if WRITES.iter().any(|write| code.contains(&format!("{name}{write}")))
            || ["writeFileSync", "remove", "rmtree"].into_iter().any(is_call)
        {
            paths.push((path, Role::Change));
        }
    }
    paths
}

fn squeezed(code: &str) -> String {
    code.replace(' ', "").replace('"', "'")
}

fn last_name(code: &str) -> &str {
    code.rsplit(|one: char| !one.is_alphanumeric() && one != '_').next().unwrap_or_default()
}

fn variable_before(before: &str) -> Option<&str> {
    let before = before.trim_end_matches("Path(").trim_end_matches("pathlib.").trim_end();
    Some(last_name(before.strip_suffix('=')?.trim_end())).filter(|name| !name.is_empty())
}

fn role_of(before: &str, after: &str, opening: &str) -> Role {
    let callee = last_name(opening.strip_suffix('(').unwrap_or(before));
    let method = after.strip_prefix(')').unwrap_or(after);
    let is_write =
        |write: &&str| if write.starts_with('.') { method } else { after }.starts_with(write);
    match CALLS.iter().find(|(names, _)| is_listed(names, callee)) {
        _ if is_compared(before, after, opening) => Role::Text,
        _ if before.ends_with("File.write(") || squeezed(before).ends_with(">',") => Role::Write,
        Some((_, Role::Text)) => Role::Text,
        _ if method.starts_with(".unlink(") => Role::Change,
        _ if WRITES.iter().any(is_write) => Role::Write,
        _ if method.starts_with(".exists(") || method.starts_with(".is_file(") => Role::Look,
        _ if method.starts_with(".read_") => Role::Open,
        Some(&(_, role)) => role,
        None if ["assert", "expect", "is"].iter().any(|start| callee.starts_with(start)) => {
            Role::Text
        }
        // As in `config({path: '.env'})` and `connect(key_filename='id.pem')`.
        None if opening.ends_with("config({") => Role::Use,
        None if opening.ends_with(['(', '{'])
            && before
                .strip_suffix(['=', ':'])
                .is_some_and(|name| role_by_name(last_name(name)) == Some(Role::Use)) =>
        {
            Role::Use
        }
        None => Role::Mention,
    }
}

/// Whether a string is a key, a member of a set, or one side of a comparison.
fn is_compared(before: &str, after: &str, opening: &str) -> bool {
    let outside = opening.get(..opening.len().saturating_sub(1)).unwrap_or_default();
    let ends_value = |one: char| one.is_alphanumeric() || "_])".contains(one);
    let is_subscript = opening.ends_with('[') && outside.ends_with(ends_value);
    let is_in_set = opening.ends_with('{') && before.ends_with(['{', ',']);
    let is_tested = last_name(outside.trim_end()) == "in" && !outside.contains("for ");
    is_subscript
        || is_in_set
        || is_tested
        || ["==", "!="].iter().any(|operator| before.ends_with(operator))
        || ["==", "!=", ":", "in", "notin"].iter().any(|start| after.starts_with(start))
}
