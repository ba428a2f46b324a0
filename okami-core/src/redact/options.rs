//! Passwords in options whose names do not say so, as in `curl -u dev:…` and `mysql -p…`.

use super::beside::{Bounds, is_secret};
use super::names::NameKind;
use super::pairs::{Binding, Slot};
use super::urls::is_password;
use super::{Scan, run_end};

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
const REACH: usize = 240;

impl Scan<'_> {
    /// Looks through the arguments of the program whose name begins at `from`.
    pub(super) fn program(&mut self, from: usize) -> usize {
        let text = self.text;
        let is_here = |(name, ..): &&(&str, _, _)| text[from..].starts_with(name.as_bytes());
        let Some(&(_, letter, form)) = PROGRAMS.iter().find(is_here) else { return from };
        let near = &text[..text.len().min(from + REACH)];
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
                self.argument(from, start, form, form == Form::WithUser || form == Form::Joined);
            } else if text[dash..].starts_with(b"--user ") && form == Form::WithUser {
                self.argument(from, dash + "--user ".len(), form, true);
            }
        }
        name_end
    }

    /// Looks after a `-u` or a `--user` of any program, which has been found from `from` to `end`.
    pub(super) fn user_option(&mut self, from: usize, end: usize) -> usize {
        let is_long = self.text[from] == b'-';
        if !is_long || matches!(self.text.get(end), Some(b' ' | b'=')) {
            self.argument(from, end + usize::from(is_long), Form::WithUser, false);
        }
        from
    }

    /// If it `is_sure` to be a password, a word is hidden there too.
    fn argument(&mut self, from: usize, start: usize, form: Form, is_sure: bool) {
        let text = self.text;
        let near = &text[..text.len().min(start + REACH)];
        let is_quote = |at: usize| matches!(near.get(at), Some(b'"' | b'\''));
        let word = |start: usize| match is_quote(start) {
            true => start + 1..run_end(near, start + 1, |byte| byte >= b' ' && byte != text[start]),
            false => {
                start..run_end(near, start, |byte| byte > b' ' && !b"\"'`;|)\\".contains(&byte))
            }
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
                return self.hide(from, user);
            }
        }
        let (password, slot) = (
            &text[value.clone()],
            Slot { from, start, kind: NameKind::Password, tie: Binding::Literal },
        );
        // `-u host:/path` and `-u +%H:%M:%S` are something else.
        let slot =
            if form == Form::WithUser { Slot { tie: Binding::Assigned, ..slot } } else { slot };
        if self.is_known(password)
            || (is_sure && is_password(password))
            || is_secret(password, slot, Bounds::LineEnd)
        {
            self.hide(from, value);
        } else if value.end == text.len() {
            self.hold(from, value.start);
        }
    }
}
