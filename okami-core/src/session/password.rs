//! Keeping a half-typed password from whatever comes after its prompt.
//!
//! A prompt can end by itself, as on a timeout, while the person types. In a plain terminal the
//! shell then shows the password and runs it. Here the keys are dropped up to the next Enter.

use std::sync::LazyLock;

use regex::Regex;

use super::console::{Console, PasswordEntry};
use crate::arbiter::ShellPhase;
use crate::model::State;
use crate::os::pty::CANONICAL_LINE;

const NOTICE: &[u8] =
    b"\r\n\x1b[0;1;36m[okami]\x1b[m the password prompt has ended; keys are dropped until Enter\r\n";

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

fn hides_lines(console: &Console) -> bool {
    let mode = console.kernel.discipline();
    mode.canonical && !mode.echo
}

/// Whether this key ends the line or its reader: Enter, interrupt, suspend or quit.
fn ends_entry(key: &u8) -> bool {
    matches!(key, b'\r' | b'\n' | 0x03 | 0x1a | 0x1c)
}

/// The number of the cursor's line, and whether its text up to the cursor passes `test`.
fn cursor_line(console: &Console, test: fn(&str) -> bool) -> (u64, bool) {
    let drawn = console.display.decoder.as_drawn();
    (drawn.cursor.line, drawn.before_cursor().is_some_and(|(_, text)| test(text)))
}

/// The entry that a key would begin now.
fn new_entry(console: &Console) -> Option<PasswordEntry> {
    let (kernel, arbiter) = (console.kernel, &console.keyboard.arbiter);
    if !arbiter.runs_command() && arbiter.phase() != ShellPhase::Arriving {
        return None;
    }
    if hides_lines(console) {
        // With no reader and no question, the keys are typed ahead for the shell.
        let asks = kernel.activity().is_waiting() != Some(false)
            || cursor_line(console, |text| text.trim_end().ends_with(':')).1;
        return asks
            .then(|| PasswordEntry::Held { keys: Vec::new(), group: kernel.foreground_group() });
    }
    let is_raw = console.contained || !kernel.discipline().echo;
    if !is_raw || !console.has_shell || console.display.decoder.is_full_screen() {
        return None;
    }
    let (line, asks) = cursor_line(console, asks_for_secret);
    asks.then_some(PasswordEntry::Passed { line })
}

/// The number of the line on which a program asks for a secret, if one does.
pub(super) fn asking_line(console: &Console) -> Option<u64> {
    let screen = console.display.decoder.screen();
    screen.filter(|_| console.status.state == State::Running)?;
    let is_raw = || console.contained || !console.kernel.discipline().echo;
    // Only a shell could run the rest of a password, so for any other job no entry begins.
    let asks = new_entry(console).is_some()
        || (!console.has_shell
            && is_raw()
            && !console.display.decoder.is_full_screen()
            && cursor_line(console, asks_for_secret).1);
    asks.then(|| console.display.decoder.as_drawn().cursor.line)
}

/// Whatever was asking has ended.
pub(super) fn end_prompt(console: &mut Console) {
    console.keyboard.gave_password = false;
    if let Some(entry @ (PasswordEntry::Held { .. } | PasswordEntry::Passed { .. })) =
        &mut console.keyboard.password
    {
        *entry = PasswordEntry::Dropped;
        console.display.show(NOTICE);
        forget_dropped(console);
    }
}

/// With nobody left to type the rest, the next keys are meant for whatever is there then.
pub(super) fn forget_dropped(Console { keyboard, display, .. }: &mut Console) {
    if matches!(keyboard.password, Some(PasswordEntry::Dropped))
        && !display.viewers.anyone_can_type()
    {
        keyboard.password = None;
        keyboard.arbiter.line_was_dropped();
    }
}

/// Sends the person's bytes to the terminal, but for those of a password that are kept or dropped.
/// Returns whether there was a key, and not only reports from the person's terminal.
pub(super) fn pass_keys(console: &mut Console, bytes: &[u8], reader_waits: bool) -> bool {
    let bytes = filter_keys(console, bytes);
    let any_key = !bytes.is_empty() && console.keyboard.arbiter.keys(bytes, reader_waits);
    console.keyboard.person_has_typed |= any_key;
    console.keyboard.is_interrupted |= bytes.contains(&0x03);
    send_keys(console, bytes);
    any_key
}

/// Returns those of the person's `keys` that are not the rest of a password whose prompt has
/// gone. If they begin a password, that is noted.
fn filter_keys<'a>(console: &mut Console, mut keys: &'a [u8]) -> &'a [u8] {
    match console.keyboard.password {
        Some(PasswordEntry::Held { group, .. })
            if !hides_lines(console) || console.kernel.foreground_group() != group =>
        {
            end_prompt(console)
        }
        Some(PasswordEntry::Passed { line }) => match cursor_line(console, asks_for_secret) {
            (_, true) => {}
            // The keys show, so they are no secret.
            (now, false) if now == line => console.keyboard.password = None,
            (_, false) => end_prompt(console),
        },
        _ => {}
    }
    if let Some(PasswordEntry::Dropped) = console.keyboard.password {
        // Only Ctrl-C is meant for whatever is there now.
        let ends = |key: &u8| matches!(key, b'\r' | b'\n' | 0x03);
        let Some(end) = keys.iter().position(ends) else { return &[] };
        keys = &keys[end + usize::from(keys[end] != 0x03)..];
        console.keyboard.password = None;
        console.keyboard.arbiter.line_was_dropped();
    }
    let is_text =
        keys.first().is_some_and(|key| !key.is_ascii_control()) || keys.starts_with(b"\x1b[200~");
    // Halfway through a line, only the terminal's mode can tell that it has become a password.
    if is_text
        && console.keyboard.password.is_none()
        && (!console.keyboard.arbiter.is_answering() || hides_lines(console))
    {
        console.keyboard.password = new_entry(console);
        console.keyboard.gave_password |= console.keyboard.password.is_some();
    }
    keys
}

/// Sends the person's `keys`, which the arbiter has seen, or keeps those of a password. An entry
/// goes on when its keys are erased, as they are then typed again.
fn send_keys(console: &mut Console, keys: &[u8]) {
    let mut ends = keys.iter().any(ends_entry);
    let held = match &mut console.keyboard.password {
        // Ctrl-S and Ctrl-Q are no part of the line.
        Some(PasswordEntry::Held { .. }) if matches!(keys, [0x11 | 0x13]) => Vec::new(),
        Some(PasswordEntry::Held { keys: held, .. }) => {
            // Ctrl-D hands the reader what there is, which ends it if that is nothing.
            let is_due = ends || keys.contains(&0x04) || held.len() + keys.len() >= CANONICAL_LINE;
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
    console.keyboard.password.take_if(|_| ends);
    console.send_input(&[&held, keys].concat());
}

/// Whether the person is typing a password, or is asked for the next after giving one.
pub(super) fn person_is_at_password(console: &Console) -> bool {
    console.keyboard.password.is_some()
        || (console.keyboard.gave_password
            && console.display.viewers.anyone_can_type()
            && new_entry(console).is_some())
}

/// Whether ending the foreground program would send the rest of the person's line elsewhere.
pub(super) fn person_is_answering(console: &Console) -> bool {
    let (kernel, arbiter) = (console.kernel, &console.keyboard.arbiter);
    let may_read = || {
        let mode = kernel.discipline();
        !mode.canonical || !mode.echo || kernel.activity().is_waiting() != Some(false)
    };
    person_is_at_password(console)
        || arbiter.program_has_part_of_line()
        || (arbiter.has_unfinished_line() && may_read())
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
