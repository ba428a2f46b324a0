//! Keeping a half-typed password from whatever comes after its prompt.
//!
//! A prompt can end by itself, as on a timeout, while the person types. In a plain terminal the
//! shell then shows the password and runs it. Here the keys are dropped up to the next Enter.

use std::sync::LazyLock;

use regex::Regex;

use super::inner::{Inner, Sink};
use crate::arbiter::ShellPhase;
use crate::os::pty::{CANONICAL_LINE, Pty};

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
    text.trim_end_matches([' ', '*', '•', '●']).ends_with([':', '›'])
        && names_secret(text)
        && !text.to_ascii_lowercase().contains("y/n")
}

fn hides_lines(pty: &Pty) -> bool {
    pty.discipline().is_ok_and(|mode| mode.canonical && !mode.echo)
}

/// Whether this key ends the line or its reader: Enter, interrupt, suspend or quit.
fn ends_entry(key: &u8) -> bool {
    matches!(key, b'\r' | b'\n' | 0x03 | 0x1a | 0x1c)
}

impl<S: Sink> Inner<S> {
    /// The number of the cursor's line, and whether its text up to the cursor passes `test`.
    fn cursor_line(&self, test: fn(&str) -> bool) -> (u64, bool) {
        let drawn = self.transcript.as_drawn();
        (drawn.cursor.line, drawn.before_cursor().is_some_and(|(_, text)| test(text)))
    }

    /// The entry that a key would begin now.
    fn new_password(&self, pty: &Pty) -> Option<PasswordEntry> {
        if !self.arbiter.runs_command() && self.arbiter.place() != ShellPhase::Arriving {
            return None;
        }
        if hides_lines(pty) {
            // With no reader and no question, the keys are typed ahead for the shell.
            let asks = pty.activity().is_waiting() != Some(false)
                || self.cursor_line(|text| text.trim_end().ends_with(':')).1;
            return asks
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
        self.keyboard.gave_password = false;
        if let Some(entry @ (PasswordEntry::Held { .. } | PasswordEntry::Passed { .. })) =
            &mut self.keyboard.password
        {
            *entry = PasswordEntry::Dropped;
            self.show(NOTICE);
            self.forget_dropped_password();
        }
    }

    /// With nobody left to type the rest, the next keys are meant for whatever is there then.
    pub(super) fn forget_dropped_password(&mut self) {
        if matches!(self.keyboard.password, Some(PasswordEntry::Dropped))
            && !self.viewers.anyone_can_type()
        {
            self.keyboard.password = None;
            self.arbiter.line_was_dropped();
        }
    }

    /// Returns those of the person's `keys` that are not the rest of a password whose prompt has
    /// gone. If they begin a password, that is noted.
    pub(super) fn filter_keys<'a>(&mut self, pty: &Pty, mut keys: &'a [u8]) -> &'a [u8] {
        match self.keyboard.password {
            Some(PasswordEntry::Held { group, .. })
                if !hides_lines(pty) || pty.foreground_group() != group =>
            {
                self.end_password_prompt()
            }
            Some(PasswordEntry::Passed { line }) => match self.cursor_line(asks_for_secret) {
                (_, true) => {}
                // The keys show, so they are no secret.
                (now, false) if now == line => self.keyboard.password = None,
                (_, false) => self.end_password_prompt(),
            },
            _ => {}
        }
        if let Some(PasswordEntry::Dropped) = self.keyboard.password {
            // Only Ctrl-C is meant for whatever is there now.
            let ends = |key: &u8| matches!(key, b'\r' | b'\n' | 0x03);
            let Some(end) = keys.iter().position(ends) else { return &[] };
            keys = &keys[end + usize::from(keys[end] != 0x03)..];
            self.keyboard.password = None;
            self.arbiter.line_was_dropped();
        }
        let is_text = keys.first().is_some_and(|key| !key.is_ascii_control())
            || keys.starts_with(b"\x1b[200~");
        // Halfway through a line, only the terminal's mode can tell that it has become a password.
        if is_text
            && self.keyboard.password.is_none()
            && (!self.arbiter.is_answering() || hides_lines(pty))
        {
            self.keyboard.password = self.new_password(pty);
            self.keyboard.gave_password |= self.keyboard.password.is_some();
        }
        keys
    }

    /// Sends the person's `keys`, which the arbiter has seen, or keeps those of a password. An entry
    /// goes on when its keys are erased, as they are then typed again.
    pub(super) fn send_keys(&mut self, pty: &Pty, keys: &[u8]) {
        let mut ends = keys.iter().any(ends_entry);
        let held = match &mut self.keyboard.password {
            // Ctrl-S and Ctrl-Q are no part of the line.
            Some(PasswordEntry::Held { .. }) if matches!(keys, [0x11 | 0x13]) => Vec::new(),
            Some(PasswordEntry::Held { keys: held, .. }) => {
                // Ctrl-D hands the reader what there is, which ends it if that is nothing.
                let is_due =
                    ends || keys.contains(&0x04) || held.len() + keys.len() >= CANONICAL_LINE;
                if !is_due {
                    return held.extend_from_slice(keys);
                }
                ends |= held.is_empty() && keys == [0x04];
                std::mem::take(held)
            }
            Some(PasswordEntry::Passed { .. }) => {
                ends |= matches!(keys, [0x1b | 0x04]);
                Vec::new()
            }
            Some(PasswordEntry::Dropped) | None => Vec::new(),
        };
        self.keyboard.password.take_if(|_| ends);
        self.send_input(pty, &[&held, keys].concat());
    }

    /// Whether the person is typing a password, or is asked for the next after giving one.
    pub(super) fn person_is_at_password(&self, pty: &Pty) -> bool {
        self.keyboard.password.is_some()
            || (self.keyboard.gave_password
                && self.viewers.anyone_can_type()
                && self.new_password(pty).is_some())
    }

    /// Whether ending the foreground program would send the rest of the person's line elsewhere.
    pub(super) fn person_is_answering(&self, pty: &Pty) -> bool {
        let may_read = || {
            pty.discipline().is_ok_and(|mode| !mode.canonical || !mode.echo)
                || pty.activity().is_waiting() != Some(false)
        };
        self.person_is_at_password(pty)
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
        for text in [
            "Save the password? [y/N]: ",
            "~/secrets> ",
            "Press any key: ",
            "shipping: ",
            ">>> ",
            ":",
        ] {
            assert!(!asks_for_secret(text), "{text}");
        }
    }
}
