//! What a terminal must look into with no event to tell it when: relays, readers and new shells.
//!
//! The kernel announces none of these, so they are probed, for a moment after the output that
//! gives reason to and less and less often. An idle terminal never wakes.

use std::time::{Duration, Instant};

use super::console::Console;
use super::output::drain;
use super::shell::{Shell, follow};

/// For this long after its output, a program may turn to read a reply, or a shell come to its prompt.
pub(super) const AFTER_OUTPUT: Duration = Duration::from_secs(2);
const SHORTEST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// An editor that is idle again this long after the private key has taken it for something else.
const IGNORED: Duration = Duration::from_millis(600);

/// Does those that are due.
pub(super) fn run(shell: &mut Shell, console: &mut Console) {
    check_turn(shell, console);
    if shell.chore_at.take_if(|at| *at <= console.now).is_none() {
        return;
    }
    let is_paused = await_relays(shell, console);
    let is_pending = deliver_replies(shell, console) | follow_new_shell(shell, console);
    if is_paused || (is_pending && console.quiet_for() < AFTER_OUTPUT) {
        shell
            .chore_by(console.now + (console.quiet_for() / 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
}

pub(super) fn next_due(shell: &Shell) -> Option<Instant> {
    let turn = shell.turn.as_ref().map(|turn| {
        (shell.last_mark_or_key.max(turn.began) + turn.timeout()).min(turn.checked_at + IGNORED)
    });
    turn.into_iter().chain(shell.chore_at).min()
}

/// Ends a turn that has had no mark for too long, or after which the shell is idle without one.
fn check_turn(shell: &mut Shell, console: &mut Console) {
    let (pid, kernel, now) = (shell.pid(), console.kernel, console.now);
    let Some(turn) = &mut shell.turn else { return };
    let is_late = now >= shell.last_mark_or_key.max(turn.began) + turn.timeout();
    if !is_late && now < turn.checked_at + IGNORED {
        return;
    }
    turn.checked_at = now;
    let marks_seen = shell.marks_seen;
    let is_idle = turn.marks_seen == marks_seen
        && shell.grant.is_none()
        && kernel.foreground_group() == Some(pid)
        && kernel.activity().watches();
    drain(Some(shell), console);
    if (is_late || is_idle) && shell.marks_seen == marks_seen {
        shell.time_out_turn(console);
    }
}

/// Ends a pause once no relay has output left to pass on. Returns whether it goes on.
fn await_relays(shell: &mut Shell, console: &mut Console) -> bool {
    let Some((until, _)) = shell.cleanup.pause else { return false };
    let at_work = console.kernel.relays_at_work(shell.pid()).unwrap_or_default();
    let is_idle = at_work.iter().all(|pid| shell.cleanup.no_relays.contains(pid));
    // One that sleeps may be waiting for room in the terminal.
    let had_output = drain(Some(shell), console);
    if console.now >= until {
        shell.cleanup.no_relays = at_work;
    } else if !is_idle || had_output {
        return true;
    }
    shell.end_pause(console);
    false
}

/// Sends the replies if the terminal is set to pass on single keys. Nothing else can be waiting
/// for one, and it would be echoed and then typed at the prompt. Returns whether they still wait.
fn deliver_replies(shell: &mut Shell, console: &mut Console) -> bool {
    if shell.cleanup.replies.is_empty() {
        return false;
    }
    let is_raw = console.contained || !console.kernel.discipline().canonical;
    // If it is the shell's editor that has set it so, the marks that drop them have come by now.
    drain(Some(shell), console);
    let cleanup = &mut shell.cleanup;
    // With its input full, the program is not reading answers anyway.
    if is_raw && !cleanup.replies.is_empty() && console.keyboard.outbox.is_empty() {
        console.send_input(&cleanup.replies);
        cleanup.has_replied = true;
    }
    if is_raw || console.quiet_for() >= AFTER_OUTPUT {
        cleanup.replies.clear();
    }
    !cleanup.replies.is_empty()
}

/// Gives the hooks to a shell that is at an empty prompt without them. Returns whether one is
/// still on its way there.
pub(super) fn follow_new_shell(shell: &mut Shell, console: &mut Console) -> bool {
    let Some((dialect, process)) = follow::new_shell(shell, console) else { return false };
    let is_ready = follow::is_at_prompt(shell, console, dialect, process.pid);
    // A mark may have come before the shell blocked.
    if drain(Some(shell), console) || !is_ready {
        return true;
    }
    follow::give_hooks(shell, console, dialect, &process);
    false
}
