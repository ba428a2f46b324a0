//! Following the terminal into a shell that has no hooks: one that `exec` or an rc file has started.

use super::echo::Echo;
use super::state::Shell;
use super::turn::Purpose;
use crate::os::Identity;
use crate::os::pty::Activity;
use crate::session::console::Console;
use crate::shell::Dialect;

/// What has taken the place of the shell that had, or was to get, our hooks.
#[derive(Debug)]
pub(in crate::session) enum Successor {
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

/// Whether `process` was started with the way to our hooks.
fn was_given_hooks(shell: &Shell, console: &Console, process: &Identity) -> bool {
    let Some(folder) = shell.setup.hook_folder.as_ref().and_then(|path| path.to_str()) else {
        return false;
    };
    let (arguments, variables) =
        (console.kernel.arguments(process), console.kernel.environment(process));
    // In the middle of an `exec`, a process has neither.
    (arguments.is_empty() && variables.is_empty())
        || arguments.iter().chain(variables.get("ENV")).any(|word| word.contains(folder))
}

pub(in crate::session) fn successor(shell: &Shell, console: &Console) -> Option<Successor> {
    let (kernel, is_starting) =
        (console.kernel, shell.is_starting() && shell.local.image.is_none());
    if shell.grant.is_some() || !(is_starting || console.keyboard.arbiter.runs_command()) {
        return None;
    }
    let group = kernel.foreground_group().filter(|&group| is_starting || group == shell.pid())?;
    let process = kernel.identity(group)?;
    // zsh counts even if it was given them, since the system's zshenv can lead it elsewhere.
    let is_ours = match &shell.local.image {
        Some(image) => *image == kernel.image(&process),
        None => was_given_hooks(shell, console, &process),
    };
    let name = kernel.program(&process).filter(|_| !is_ours)?;
    match Dialect::of(name.as_ref()).filter(|_| is_interactive(&kernel.arguments(&process))) {
        Some(dialect) => Some(Successor::Shell(dialect, process)),
        None => (group == shell.pid()).then_some(Successor::Other(name)),
    }
}

/// The successor, if it is a shell that can be given the hooks once it is at its prompt.
pub(in crate::session) fn new_shell(
    shell: &Shell,
    console: &Console,
) -> Option<(Dialect, Identity)> {
    if shell.turn.is_some() || !console.keyboard.arbiter.leaves_new_shell_empty() {
        return None;
    }
    let Successor::Shell(dialect, process) = successor(shell, console)? else { return None };
    (shell.local.tried != Some(console.kernel.image(&process))).then_some((dialect, process))
}

/// Whether the kernel shows a new shell at its prompt, and not at a question of its rc files.
pub(in crate::session) fn is_at_prompt(
    shell: &Shell,
    console: &Console,
    dialect: Dialect,
    pid: i32,
) -> bool {
    let kernel = console.kernel;
    let is_editing = kernel.settings().is_some_and(|settings| match dialect {
        Dialect::Bash => settings.are_readlines(),
        Dialect::Zsh => settings.are_zles(),
        Dialect::Fish => !settings.is_usable(),
        // It has no editor, so only an exact answer from the kernel will do.
        Dialect::Posix => kernel.activity() == Activity::Reading,
    });
    is_editing
        && shell.cleanup.replies.is_empty()
        && !console.display.decoder.is_full_screen()
        && !kernel.has_unread_input()
        && kernel.shell_is_reading(pid)
        && !kernel.is_reading_script(pid)
}

/// Types the line that gives the hooks to a new shell at an empty prompt.
pub(in crate::session) fn give_hooks(
    shell: &mut Shell,
    console: &mut Console,
    dialect: Dialect,
    process: &Identity,
) {
    shell.lose_command(console);
    shell.local.tried = Some(console.kernel.image(process));
    let (script, line) = shell.setup.hooks.late(dialect);
    if let Err(error) = console.kernel.set_script(&script) {
        return log::warn!("cannot give the hooks to a new shell: {error}");
    }
    shell.begin_turn(console, Purpose::Hooks);
    // What the owner wrote to a question may have left something on the line.
    console.send_input(format!("\x15{line}\r").as_bytes());
    console.keyboard.arbiter.command_started();
    // The next prompt takes the place of this one.
    shell.echo = Some(Echo { line, banner: Some("\r\x1b[K".into()) });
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
