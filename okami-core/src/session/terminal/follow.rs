//! Following the terminal into a shell that has no hooks: one that `exec` or an rc file has started.

use super::echo::Echo;
use super::gate::{ANSWER, Locked};
use super::{Shell, Turn};
use crate::os::pty::{Activity, Pty};
use crate::os::{self, Identity};
use crate::session::engine::Engine;
use crate::session::inner::{Inner, Sink};
use crate::shell::Dialect;

/// What has taken the place of the shell that had, or was to get, our hooks.
#[derive(Debug)]
pub(super) enum Successor {
    Shell(Dialect, Identity),
    /// A program that we have no hooks for, by its name.
    Other(String),
}

/// Whether a shell with these arguments takes its commands from the terminal.
fn is_interactive(arguments: &[String]) -> bool {
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        match word.as_str() {
            "--rcfile" | "--init-file" | "--init-command" | "-C" | "-o" | "-O" => _ = words.next(),
            long if long.starts_with("--") && !long.starts_with("--command") => {}
            short if short.starts_with(['-', '+']) && !short.contains('c') => {}
            _ => return false,
        }
    }
    true
}

impl Shell {
    /// Whether no shell has shown a marked prompt since the last one started.
    pub(super) fn is_starting(&self) -> bool {
        self.local.serial == 0 && self.grant.is_none()
    }

    /// Whether `process` was started with the way to our hooks.
    fn was_given_hooks(&self, process: &Identity) -> bool {
        let Some(folder) = self.launcher.folder.as_ref().and_then(|path| path.to_str()) else {
            return false;
        };
        let (arguments, variables) = (process.arguments(), os::environment(process.pid));
        // In the middle of an `exec`, a process has neither.
        (arguments.is_empty() && variables.is_empty())
            || arguments.iter().chain(variables.get("ENV")).any(|word| word.contains(folder))
    }

    pub(super) fn successor<S: Sink>(&self, inner: &Inner<S>, pty: &Pty) -> Option<Successor> {
        let is_starting = self.is_starting() && self.image.is_none();
        if self.grant.is_some() || !(is_starting || inner.arbiter.runs_command()) {
            return None;
        }
        let group = pty.foreground_group().filter(|&group| is_starting || group == self.pid())?;
        let process = Identity::of(group.cast_unsigned()).ok()?;
        // zsh counts even if it was given them, since the system's zshenv can lead it elsewhere.
        let is_ours = match &self.image {
            Some(image) => *image == process.image(),
            None => self.was_given_hooks(&process),
        };
        let name = process.program().filter(|_| !is_ours)?;
        match Dialect::of(name.as_ref()).filter(|_| is_interactive(&process.arguments())) {
            Some(dialect) => Some(Successor::Shell(dialect, process)),
            None => (group == self.pid()).then_some(Successor::Other(name)),
        }
    }

    /// The successor, if it is a shell that can be given the hooks once it is at its prompt.
    fn new_shell<S: Sink>(&self, inner: &Inner<S>, pty: &Pty) -> Option<(Dialect, Identity)> {
        if self.turn.is_some() || !inner.arbiter.leaves_new_shell_empty() {
            return None;
        }
        let Successor::Shell(dialect, process) = self.successor(inner, pty)? else { return None };
        (self.tried != Some(process.image())).then_some((dialect, process))
    }

    /// Whether a new shell can be given the hooks now.
    pub(super) fn can_follow<S: Sink>(&self, inner: &Inner<S>, pty: &Pty) -> bool {
        self.replies.is_empty()
            && inner.transcript.full_screen().is_none()
            && self
                .new_shell(inner, pty)
                .is_some_and(|(dialect, process)| is_at_prompt(pty, dialect, process.pid))
    }
}

/// Whether the kernel shows `shell` at its prompt, and not at a question of its rc files.
fn is_at_prompt(pty: &Pty, dialect: Dialect, shell: i32) -> bool {
    let is_editing = pty.settings().is_some_and(|settings| match dialect {
        Dialect::Bash => settings.are_readlines(),
        Dialect::Zsh => settings.are_zles(),
        Dialect::Fish => !settings.is_usable(),
        // It has no editor, so only an exact answer from the kernel will do.
        Dialect::Posix => pty.activity() == Activity::Reading,
    });
    is_editing
        && matches!(pty.has_unread_input(), Ok(false))
        && pty.shell_is_reading(shell)
        && !os::is_reading_script(shell)
}

impl<S: Sink> Engine<S> {
    /// Gives the hooks to a shell that is at an empty prompt without them. Returns whether one is
    /// still on its way there.
    pub(super) fn follow(&self, inner: &mut Locked<'_, S>, pty: &Pty) -> bool {
        let Some(shell) = &inner.shell else { return false };
        let Some((dialect, process)) = shell.new_shell(inner, pty) else { return false };
        let (seen, is_ready) = (inner.version, shell.can_follow(inner, pty));
        // A mark may have come before the shell blocked.
        self.drain(inner);
        if !is_ready || inner.version != seen {
            return true;
        }
        self.take_turn(inner, pty, Turn::Hooks, ANSWER, |shell, inner| {
            shell.lose_command(inner, pty);
            let (script, line) = shell.launcher.hooks.late(dialect);
            shell.tried = Some(process.image());
            if shell.launcher.script.set(script.as_bytes()).is_ok() {
                // What the owner wrote to a question may have left something on the line.
                inner.send_input(pty, format!("\x15{line}\r").as_bytes());
                inner.arbiter.command_started();
                // The next prompt takes the place of this one.
                shell.echo = Some(Echo { line, banner: Some("\r\x1b[K".into()) });
            }
        });
        false
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_shell_with_no_script_takes_commands_from_the_terminal() {
        let is_interactive = |line: &str| {
            super::is_interactive(&line.split_whitespace().map(String::from).collect::<Vec<_>>())
        };
        assert!(
            ["", "-il", "--login --norc", "--rcfile x -i", "-o vi"].map(is_interactive)
                == [true; 5]
        );
        assert!(["-ic x", "x.sh", "-i x.sh", "--command=x"].map(is_interactive) == [false; 4]);
    }
}
