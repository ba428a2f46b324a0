//! Keeping a half-typed password from whatever comes after its prompt.
//!
//! A prompt can end by itself, as on a timeout, while the person types. In a plain terminal the
//! shell then shows the password and runs it. Here the keys are dropped up to the next Enter.

use std::sync::LazyLock;

use regex::Regex;

use super::inner::{Inner, Sink};
use crate::arbiter::Place;
use crate::os::pty::{Activity, CANONICAL_LINE, Pty};

const NOTICE: &[u8] =
    b"\r\n\x1b[0;1;36m[okami]\x1b[m the password prompt has ended; keys are dropped until Enter\r\n";

/// A password that the person has begun to type.
#[derive(Debug)]
pub(super) enum PasswordEntry {
    /// The kernel collects the line with no echo, so nobody can tell that its keys wait here, from
    /// where they cannot pass to another reader.
    Held { keys: Vec<u8>, group: Option<i32> },
    /// A shell's command takes each key itself, or passes it to another machine. It asked on this line.
    Passed { line: u64 },
    /// Its prompt has gone.
    Dropped,
}

fn names_secret(text: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)pass ?(word|phrase|code)|\bpin\b|token|secret|(api|access) ?key")
            .expect("the pattern is valid")
    });
    WORDS.is_match(text)
}

/// Whether the text before the cursor asks for a secret, of which only stars may have been typed.
fn asks_for_secret(text: &str) -> bool {
    text.trim_end_matches([' ', '*', '•', '●']).ends_with([':', '›', '>']) && names_secret(text)
}

fn hides_lines(pty: &Pty) -> bool {
    pty.discipline().is_ok_and(|mode| mode.canonical && !mode.echo)
}

/// Whether the kernel acts on this key at once, even while it collects a line.
fn is_urgent(key: &u8) -> bool {
    // Enter, interrupt, end of file, suspend, quit, and the keys that stop and start output.
    matches!(key, b'\r' | b'\n' | 0x03 | 0x04 | 0x1a | 0x1c | 0x11 | 0x13)
}

impl<S: Sink> Inner<S> {
    /// The number of the cursor's line, and whether its text up to the cursor passes `test`.
    fn cursor_line(&self, test: fn(&str) -> bool) -> (u64, bool) {
        let drawn = self.transcript.as_drawn();
        (drawn.cursor.line, drawn.before_cursor().is_some_and(|(_, text)| test(text)))
    }

    /// The entry that a key would begin now.
    fn new_password(&self, pty: &Pty) -> Option<PasswordEntry> {
        if !self.arbiter.runs_command() && self.arbiter.place() != Place::Arriving {
            return None;
        }
        if hides_lines(pty) {
            // With nothing to read them, the keys are typed ahead for the shell.
            return (pty.activity() != Activity::Elsewhere)
                .then(|| PasswordEntry::Held { keys: Vec::new(), group: pty.foreground_group() });
        }
        let is_raw = pty.relayed || pty.discipline().is_ok_and(|mode| !mode.echo);
        if !is_raw || !self.keyboard.has_shell || self.transcript.screen()?.modes().alternate_screen
        {
            return None;
        }
        let (line, asks) = self.cursor_line(asks_for_secret);
        asks.then_some(PasswordEntry::Passed { line })
    }

    /// Whatever was asking has ended.
    pub(super) fn end_password_prompt(&mut self) {
        if let Some(entry @ (PasswordEntry::Held { .. } | PasswordEntry::Passed { .. })) =
            &mut self.keyboard.password
        {
            *entry = PasswordEntry::Dropped;
            self.show(NOTICE);
        }
    }

    /// Returns those of the person's `keys` that are not the rest of a password whose prompt has gone.
    pub(super) fn drop_rest_of_password<'a>(&mut self, pty: &Pty, mut keys: &'a [u8]) -> &'a [u8] {
        let has_gone = match self.keyboard.password {
            Some(PasswordEntry::Held { group, .. }) => {
                !hides_lines(pty) || pty.foreground_group() != group
            }
            Some(PasswordEntry::Passed { line }) => {
                matches!(self.cursor_line(names_secret), (now, false) if now != line)
            }
            Some(PasswordEntry::Dropped) | None => false,
        };
        if has_gone {
            self.end_password_prompt();
        }
        if let Some(PasswordEntry::Dropped) = self.keyboard.password {
            // Enter, Ctrl-C or Ctrl-U. Only Ctrl-C is meant for whatever is there now.
            let ends = |key: &u8| matches!(key, b'\r' | b'\n' | 0x03 | 0x15);
            let Some(end) = keys.iter().position(ends) else { return &[] };
            keys = &keys[end + usize::from(keys[end] != 0x03)..];
            self.keyboard.password = None;
            self.arbiter.line_was_dropped();
        }
        keys
    }

    /// Sends the person's `keys`, which the arbiter has seen, or keeps those of a password.
    pub(super) fn send_keys(&mut self, pty: &Pty, keys: &[u8]) {
        let is_text = |key: &u8| !key.is_ascii_control();
        let begins = keys.first().is_some_and(is_text) || keys.starts_with(b"\x1b[200~");
        let is_unfinished = self.arbiter.has_unfinished_line() && !keys.iter().any(is_urgent);
        let entry = self.keyboard.password.take();
        match entry.or_else(|| (begins && is_unfinished).then(|| self.new_password(pty))?) {
            Some(PasswordEntry::Held { keys: mut held, group }) => {
                held.extend_from_slice(keys);
                match is_unfinished && held.len() < CANONICAL_LINE {
                    true => {
                        self.keyboard.password = Some(PasswordEntry::Held { keys: held, group })
                    }
                    false => self.send_input(pty, &held),
                }
            }
            Some(PasswordEntry::Dropped) => self.keyboard.password = Some(PasswordEntry::Dropped),
            entry => {
                let is_left = keys.iter().any(is_urgent) || matches!(keys, [0x1b | 0x15]);
                self.keyboard.password = entry.filter(|_| !is_left);
                self.send_input(pty, keys);
            }
        }
    }

    /// Whether ending the foreground program would send the rest of the person's line elsewhere.
    pub(super) fn person_is_answering(&self, pty: &Pty) -> bool {
        let may_read = || {
            pty.discipline().is_ok_and(|mode| !mode.canonical || !mode.echo)
                || pty.activity().is_waiting() != Some(false)
        };
        self.keyboard.password.is_some()
            || self.arbiter.program_has_part_of_line()
            || (self.arbiter.has_unfinished_line() && may_read())
    }
}

#[cfg(test)]
mod tests {
    use super::asks_for_secret;

    #[test]
    fn a_prompt_for_a_secret_is_told_from_other_prompts() {
        for text in [
            "Password: ",
            "[sudo] password for dev: ***",
            "Enter passphrase for key 'id':",
            "? API key ›",
            "Enter PIN: ",
        ] {
            assert!(asks_for_secret(text), "{text}");
        }
        for text in ["Save the password? [y/N] ", "Press any key: ", "shipping: ", ">>> ", ":"] {
            assert!(!asks_for_secret(text), "{text}");
        }
    }
}
