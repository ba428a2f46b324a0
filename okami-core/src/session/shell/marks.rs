//! Following a shell by its output and its marks, from prompt to command and back.

use std::time::Duration;

use super::state::Shell;
use super::turn::Purpose;
use crate::arbiter::{Method, ShellPhase};
use crate::model::{Command, CommandState};
use crate::os::pty::Termios;
use crate::redact::assigned_in;
use crate::session::console::Console;
use crate::session::effect::Effect;
use crate::session::password;
use crate::shell::{Dialect, Entered, Mark, Source, export_again};
use crate::transcript::Entry;

/// Shows output, less the echo of a line of ours.
pub(in crate::session) fn show(shell: &mut Shell, console: &mut Console, mut bytes: &[u8]) {
    let display = &mut *console.display;
    while let Some(echo) = &mut shell.echo
        && let Some(newline) = memchr::memchr(b'\n', bytes)
    {
        display.show(&bytes[..=newline]);
        display.end_frame();
        bytes = &bytes[newline + 1..];
        if let Some(replacement) = display.decoder.screen().and_then(|it| echo.replacement(it)) {
            display.show(replacement.as_bytes());
        }
    }
    display.show(bytes);
}

pub(in crate::session) fn after_output(shell: &mut Shell, console: &mut Console) {
    let (kernel, keyboard) = (console.kernel, &mut *console.keyboard);
    // Keys that a program has read are not left for the shell, or an arrow key in `less` would
    // count against the next prompt. In this order: with the queue empty, whoever has the terminal
    // afterwards has read it.
    if shell.grant.is_none()
        && keyboard.arbiter.expects_keys_at_next_prompt()
        && keyboard.outbox.is_empty()
        && !kernel.discipline().canonical
        && !kernel.has_unread_input()
        && kernel.foreground_group().is_some_and(|group| group != shell.pid())
    {
        keyboard.arbiter.keys_were_consumed();
    }
    shell.keep_replies(console);
    if shell.grant.is_none() && (shell.is_starting() || console.keyboard.arbiter.runs_command()) {
        shell.chore_by(console.now + Duration::from_millis(20));
    }
}

/// Acts on what follows `133;` in a mark.
pub(in crate::session) fn hear(shell: &mut Shell, console: &mut Console, payload: &[u8]) {
    if let Some(line) = Entered::parse(payload, &shell.local.integration.nonce) {
        return entered(shell, console, line);
    }
    let remote = shell.grant.as_ref().and_then(|it| Mark::parse(payload, &it.integration.nonce));
    let local = || Mark::parse(payload, &shell.local.integration.nonce);
    let Some(mark) = remote.or_else(local) else { return };
    shell.marks_seen += 1;
    shell.last_mark_or_key = console.now;
    shell.keep_replies(console);
    let running = shell.commands.running.as_ref().map(|command| command.id.0);
    match mark {
        // It has been overtaken on its way through a `tee`.
        Mark::Continuation { serial: Some(old) } | Mark::Command { serial: Some(old) }
            if old < shell.integration().serial && remote.is_none() => {}
        Mark::Loaded { dialect, pager_is_fixed } if remote.is_none() => {
            loaded(shell, console, dialect, pager_is_fixed)
        }
        Mark::Waiting { command } if running.is_none_or(|running| running == command) => {
            shell.pause(console, None)
        }
        Mark::Prompt { serial, status, has_widget, marks_commands } => {
            // Before bash 5.1, only a second mark for the same prompt has the status.
            if remote.is_none() && status.is_some() && serial >= shell.local.integration.serial {
                shell.end_entered(console, CommandState::Finished, status);
            }
            let integration = match &mut shell.grant {
                Some(grant) if remote.is_some() => &mut grant.integration,
                _ => &mut shell.local.integration,
            };
            // An old one is a redraw, or a recording that is being played.
            if serial > integration.serial {
                let method = if has_widget { Method::Widget } else { Method::Typed };
                (integration.serial, integration.method) = (serial, method);
                integration.marks_commands = marks_commands;
                if remote.is_none() {
                    shell.end_grant(console);
                }
                at_prompt(shell, console, method, status);
            }
        }
        Mark::Continuation { .. } => {
            let is_ours = shell.type_next_line(console).is_some() || running.is_some();
            if !is_ours {
                console.keyboard.arbiter.moved(ShellPhase::Continuation);
            }
        }
        Mark::Command { .. } => {
            console.keyboard.arbiter.moved(ShellPhase::Command);
            if shell.turn.is_none() {
                // The person may have entered `export API_TOKEN=…`, which is still on the screen.
                let drawn = console.display.decoder.as_drawn();
                let entered = drawn.matchable(false).last().map(|(_, line)| assigned_in(line));
                shell.learn(console, entered.unwrap_or_default());
            }
        }
        Mark::Answer { empty } if shell.turn.is_some() => {
            console.keyboard.arbiter.editor_answered(empty);
            shell.end_turn(console);
        }
        Mark::Start { command: id } | Mark::BriefStart { command: id } => {
            let is_due = |purpose: &Purpose| matches!(purpose, Purpose::Command { command, .. } if command.id.0 == id);
            match shell.turn.take_if(|turn| is_due(&turn.purpose)).map(|turn| turn.purpose) {
                Some(Purpose::Command { command, .. }) => {
                    shell.commands.is_brief = matches!(mark, Mark::BriefStart { .. });
                    start(shell, console, command)
                }
                _ => console.keyboard.arbiter.moved(ShellPhase::Command),
            }
        }
        Mark::End { command, status } if running == Some(command) => {
            shell.read_exports(console, false);
            shell.pause(console, Some(status));
        }
        Mark::BriefEnd { command, status } if running == Some(command) => {
            shell.finish(console, CommandState::Finished, Some(status));
            console.keyboard.arbiter.moved(ShellPhase::Arriving);
        }
        // A script that was withdrawn too late waits all the same.
        Mark::End { .. } if running.is_none() => console.kernel.answer_shell("\n"),
        _ => {}
    }
}

/// Tells of the person's line, unless their shell keeps it out of its history.
fn entered(shell: &mut Shell, console: &mut Console, entered: Entered) {
    let Entered { last_status, source, line } = entered;
    let is_ours =
        shell.turn.as_ref().is_some_and(|it| matches!(it.purpose, Purpose::Command { .. }));
    if is_ours || shell.commands.running.is_some() {
        return;
    }
    shell.end_entered(console, CommandState::Finished, last_status);
    // One prompt can be followed by several lines, as in a paste.
    let is_repeat =
        shell.last_entered.replace((source, line.clone())) == Some((source, line.clone()));
    let is_certain = source == Source::Line || (source != Source::History(None) && !is_repeat);
    // A line that repeats the last is not added to the history, and is there all the same.
    let is_on_screen = || {
        let drawn = console.display.decoder.as_drawn();
        let shown = drawn.matchable(false).last().map(|(_, shown)| shown.trim_end());
        shown.and_then(|shown| shown.strip_prefix(shell.prompt.as_deref()?)) == Some(&line)
    };
    if !line.is_empty() && !line.contains("__okami") && (is_certain || is_on_screen()) {
        shell.learn(console, assigned_in(&line));
        console.display.emit(Effect::Entered(line));
        shell.has_entered = true;
    }
}

/// A shell has read the hooks, and waits. It is the one that commands go to from now on.
fn loaded(shell: &mut Shell, console: &mut Console, dialect: Dialect, pager_is_fixed: bool) {
    let kernel = console.kernel;
    let group = kernel.foreground_group().unwrap_or(shell.pid());
    let Some(process) = kernel.identity(group) else { return };
    let (image, local) = (Some(kernel.image(&process)), &shell.local);
    let is_new = local.image.is_none()
        || (local.tried == image && local.image != image)
        || kernel.program(&local.process).is_none();
    // Otherwise it is a recording that is being played.
    if !is_new {
        return;
    }
    shell.lose_command(console);
    shell.end_entered(console, CommandState::Finished, None);
    let local = &mut shell.local;
    (local.process, local.dialect, local.image) = (process, Some(dialect), image);
    (local.integration.serial, local.pager_is_fixed) = (0, pager_is_fixed);
    let inherited = local.inherited.take().filter(|(listed_by, _)| *listed_by == dialect);
    console.keyboard.arbiter.moved(ShellPhase::Arriving);
    password::end_prompt(console);
    shell.take_back_input(console);
    shell.cleanup.settings =
        kernel.settings().filter(Termios::is_usable).or(shell.cleanup.settings);
    kernel
        .set_exports(&inherited.map(|(_, list)| export_again(dialect, &list)).unwrap_or_default());
    kernel.answer_shell("\n");
}

fn at_prompt(shell: &mut Shell, console: &mut Console, method: Method, status: Option<i32>) {
    // A prompt that follows a prompt has crossed the private key, which is still to be answered.
    // The shell may even have the script already, so sending that again would run it twice.
    let arbiter = &console.keyboard.arbiter;
    let key_is_out = arbiter.phase() == ShellPhase::Prompt && arbiter.method() == Method::Widget;
    shell.read_exports(console, true);
    if shell.commands.first_folder.is_none() {
        shell.commands.first_folder = shell.folder(console);
    }
    // Ctrl-C can skip the script's own mark, or cut its pause short.
    let status = shell.cleanup.pause.take().and_then(|(_, status)| status).or(status);
    shell.finish(console, CommandState::Finished, status);
    if console.keyboard.arbiter.runs_command() {
        shell.cleanup.replies.clear();
    }
    password::end_prompt(console);
    console.keyboard.arbiter.use_method(method);
    console.keyboard.arbiter.moved(ShellPhase::Prompt);
    (shell.prompt_end, shell.prompt, shell.deaf) = (None, None, false);
    shell.remove_hook_folder(console);
    if !key_is_out || shell.turn.as_ref().is_some_and(|it| matches!(it.purpose, Purpose::Reset)) {
        show_banner(shell, console);
        shell.end_turn(console);
    }
    // Nothing tells whether the command read all that it was sent. A prompt that follows
    // Ctrl-U and Enter has nothing left on it.
    if std::mem::take(&mut shell.commands.owes_blank_line) {
        console.keyboard.arbiter.handed_over();
        console.send_input(b"\x15\r");
    }
}

/// Shows the banner, if the line that it was to replace was never seen.
fn show_banner(shell: &mut Shell, console: &mut Console) {
    if let Some(banner) = shell.echo.take().and_then(|echo| echo.banner) {
        console.display.fresh_line(None);
        console.display.show(banner.as_bytes());
    }
}

fn start(shell: &mut Shell, console: &mut Console, command: Command) {
    if !command.remote {
        shell.end_entered(console, CommandState::Finished, None);
    }
    show_banner(shell, console);
    if shell.local.dialect == Some(Dialect::Posix) {
        shell.read_exports(console, true);
    }
    console.display.fresh_line(None);
    let live = console.display.decoder.live_text(false);
    console.display.emit(Effect::Transcribe(Entry::Command(command.clone(), live)));
    console.keyboard.arbiter.command_started();
    console.keyboard.is_interrupted = false;
    (shell.cleanup.modes, shell.cleanup.was_repaired) = (console.display.modes(), false);
    shell.cleanup.replies.clear();
    shell.grant.iter_mut().for_each(|grant| grant.has_functions = true);
    shell.uses += 1;
    let commands = &mut shell.commands;
    commands.were_remote.extend(command.remote.then(|| command.owner.clone()));
    commands.owners.insert(command.owner.clone());
    (commands.last_started, commands.cancelling) = (Some(command.id), false);
    commands.running = Some(command);
    shell.end_turn(console);
}
