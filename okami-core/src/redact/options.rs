//! Passwords in options whose names do not say so, as in `curl -u dev:…` and `mysql -p…`.

use super::beside::{Bounds, is_secret};
use super::names::NameKind;
use super::scan::{Binding, Scan, Slot};
use super::text::run_end;
use super::urls::is_password;

/// How an option has its password.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// After a user's name and a colon.
    WithUser,
    /// In the same word. In the next, it is something else.
    Joined,
    Alone,
}

/// The start of a program's name, and the letter of its option.
const PROGRAMS: [(&str, u8, Form); 9] = [
    ("curl", b'u', Form::WithUser),
    ("mysql", b'p', Form::Joined),
    ("mariadb", b'p', Form::Joined),
    ("mongo", b'p', Form::Alone),
    ("redis-cli", b'a', Form::Alone),
    // Of docker, podman, helm, az, oc and others.
    ("login", b'p', Form::Alone),
    ("sqlcmd", b'P', Form::Alone),
    ("sshpass", b'p', Form::Alone),
    ("ldap", b'w', Form::Alone),
];

/// An option is sought this far from its program, and a password is no longer.
const MAX_DISTANCE: usize = 240;

/// Looks through the arguments of the program whose name begins at `from`.
pub(super) fn program(scan: &mut Scan, from: usize) -> usize {
    let text = scan.text;
    let is_here = |(name, ..): &&(&str, _, _)| text[from..].starts_with(name.as_bytes());
    let Some(&(_, letter, form)) = PROGRAMS.iter().find(is_here) else { return from };
    let near = &text[..text.len().min(from + MAX_DISTANCE)];
    let name_end = run_end(near, from, |byte| byte.is_ascii_lowercase() || byte == b'-');
    if text.get(name_end) != Some(&b' ') {
        return name_end;
    }
    let end = run_end(near, name_end, |byte| !b"\n|;&".contains(&byte));
    for dash in (name_end + 1..end).filter(|&at| text[at - 1..].starts_with(b" -")) {
        // curl's short options can share a dash, as in `-sSu`.
        let is_flag = |byte| form == Form::WithUser && b"sSfLkvi".contains(&byte);
        let option = run_end(near, dash + 1, is_flag);
        let start = run_end(near, (option + 1).min(near.len()), |byte| byte == b' ');
        let is_joined = start == option + 1;
        if text.get(option) == Some(&letter) && (is_joined || form != Form::Joined) {
            argument(scan, from, start, form, form == Form::WithUser || form == Form::Joined);
        } else if text[dash..].starts_with(b"--user ") && form == Form::WithUser {
            argument(scan, from, dash + "--user ".len(), form, true);
        }
    }
    name_end
}

/// Looks after a `-u` or a `--user` of any program, which has been found from `from` to `end`.
pub(super) fn user_option(scan: &mut Scan, from: usize, end: usize) -> usize {
    let is_long = scan.text[from] == b'-';
    if !is_long || matches!(scan.text.get(end), Some(b' ' | b'=')) {
        argument(scan, from, end + usize::from(is_long), Form::WithUser, false);
    }
    from
}

/// If it `is_sure` to be a password, a word is hidden there too.
fn argument(scan: &mut Scan, from: usize, start: usize, form: Form, is_sure: bool) {
    let text = scan.text;
    let near = &text[..text.len().min(start + MAX_DISTANCE)];
    let is_quote = |at: usize| matches!(near.get(at), Some(b'"' | b'\''));
    let word = |start: usize| match is_quote(start) {
        true => start + 1..run_end(near, start + 1, |byte| byte >= b' ' && byte != text[start]),
        false => start..run_end(near, start, |byte| byte > b' ' && !b"\"'`;|)\\".contains(&byte)),
    };
    let mut value = word(start);
    if form == Form::WithUser {
        let Some(colon) = memchr::memchr(b':', &text[value.clone()]) else { return };
        let (user, after) = (value.start..value.start + colon, value.start + colon + 1);
        value = if is_quote(start) { after..value.end } else { word(after) };
        // Some services take a key for the user, and no password.
        if value.is_empty()
            && value.end < text.len()
            && super::random::is_random(&text[user.clone()])
        {
            return scan.hide(from, user);
        }
    }
    let (password, slot) = (
        &text[value.clone()],
        Slot { from, start, kind: NameKind::Password, binding: Binding::Literal },
    );
    // `-u host:/path` and `-u +%H:%M:%S` are something else.
    let slot =
        if form == Form::WithUser { Slot { binding: Binding::Assigned, ..slot } } else { slot };
    if scan.is_known(password)
        || (is_sure && is_password(password))
        || is_secret(password, slot, Bounds::LineEnd)
    {
        scan.hide(from, value);
    } else if value.end == text.len() {
        scan.hold(from, value.start);
    }
}
