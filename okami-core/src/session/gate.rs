//! Finding out whether the prompt is provably free.
//!
//! The session is the terminal's only writer and does one thing at a time, so no key of the
//! person's comes between the evidence and what is sent on the strength of it.

use std::time::{Duration, Instant};

use super::chores::follow_new_shell;
use super::console::Console;
use super::output::drain;
use super::shell::follow::{self, Successor};
use super::shell::{Grant, Purpose, Shell};
use super::step::{Step, after, wait, wait_until};
use crate::arbiter::{Evidence, Method, ShellPhase, Verdict};
use crate::model::State;
use crate::shell::KEY;

/// With no key or mark for this long, a line that was typed ahead has had its turn.
const CATCH_UP: Duration = Duration::from_secs(1);
/// A remote shell marks its prompt before it draws it, and no kernel tells us when it has.
const REMOTE_PROMPT: Duration = Duration::from_millis(20);
/// The kernel announces nothing when the shell blocks, which it does just after its prompt.
const SHORTEST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// One attempt at a verdict.
pub(super) struct Gate {
    /// How long a shell that is on its way to its prompt is waited for.
    until: Instant,
    /// The turn in which the editor was asked, and whether that has ended.
    question: Option<(u64, bool)>,
}

impl Gate {
    pub(super) fn new(now: Instant, timeout: Duration) -> Gate {
        Gate { until: after(now, timeout), question: None }
    }

    /// The verdict, with the editor asked where only it can tell.
    pub(super) fn verdict(&mut self, shell: &mut Shell, console: &mut Console) -> Step<Verdict> {
        if let Some((turn, has_ended @ false)) = &mut self.question {
            shell.turn_end(*turn)?;
            *has_ended = true;
            self.until = self.until.max(console.now + Duration::from_millis(200));
        }
        match self.settled(shell, console)? {
            // If it is still in doubt, then the person is pressing keys.
            Verdict::Ask if self.question.is_some() => Ok(Verdict::HumanTyping),
            Verdict::Ask => {
                self.question = Some((shell.begin_turn(console, Purpose::Question), false));
                console.send_input(KEY);
                wait()
            }
            verdict => Ok(verdict),
        }
    }

    /// The verdict, once it is not just that the shell is on its way.
    pub(super) fn settled(&self, shell: &mut Shell, console: &mut Console) -> Step<Verdict> {
        console.check_running()?;
        let is_arriving = follow_new_shell(shell, console);
        let verdict = match judge(shell, console) {
            Verdict::Busy if is_arriving => Verdict::Unsettled,
            verdict => verdict,
        };
        if verdict != Verdict::Unsettled
            || console.now >= self.until
            || console.status.state == State::Stopped
            || stays_unmarked(shell, console)
        {
            return Ok(verdict);
        }
        // Elsewhere, a mark will tell of the next step.
        let is_near = is_arriving
            || (shell.turn.is_none() && console.keyboard.arbiter.phase() == ShellPhase::Prompt);
        let idle = console.now.saturating_duration_since(console.last_activity());
        let pause = if is_near { idle.clamp(SHORTEST_PAUSE, LONGEST_PAUSE) } else { LONGEST_PAUSE };
        wait_until(self.until.min(console.now + pause))
    }
}

/// Gathers the evidence and judges it.
fn judge(shell: &mut Shell, console: &mut Console) -> Verdict {
    let is_on_its_way = console.keyboard.arbiter.phase() == ShellPhase::Arriving;
    if shell.grant.is_none() && (shell.turn.is_some() || is_on_its_way) {
        return Verdict::Unsettled;
    }
    let kernel = console.kernel;
    let (foreground, discipline) = (kernel.foreground_group(), kernel.discipline());
    // A shell on this machine lends the foreground to its jobs, so that alone ends nothing.
    let has_gone =
        |grant: &Grant| foreground != Some(grant.group) && kernel.identity(grant.group).is_none();
    if shell.is_shared() && shell.grant.as_ref().is_some_and(has_gone) {
        shell.end_grant(console);
    }
    let (inputs, marks_seen) = (console.keyboard.inputs, shell.marks_seen);
    let since_mark_or_key = console.now.saturating_duration_since(shell.last_mark_or_key);
    let listens = || match &shell.grant {
        Some(grant) => {
            foreground == Some(grant.group)
                && !console.display.decoder.is_full_screen()
                && since_mark_or_key >= REMOTE_PROMPT
        }
        None => {
            foreground == Some(shell.pid())
                && (!discipline.canonical || shell.local.integration.method == Method::Typed)
                && !shell.deaf
                && kernel.shell_is_reading(shell.pid())
        }
    };
    let reading = console.keyboard.arbiter.phase() == ShellPhase::Prompt
        && console.keyboard.outbox.is_empty()
        && !kernel.has_unread_input()
        && listens();
    // What the shell printed before it blocked may say that this is no primary prompt.
    drain(Some(shell), console);
    let (keyboard, decoder) = (&console.keyboard, &console.display.decoder);
    // What is held back of the prompt may be the person's typing.
    let is_drawing = decoder.frame().is_some() && keyboard.arbiter.phase() == ShellPhase::Prompt;
    if shell.turn.is_some() || is_drawing {
        return Verdict::Unsettled;
    }
    if keyboard.password.is_some() && keyboard.arbiter.phase() == ShellPhase::Prompt {
        return Verdict::HumanTyping;
    }
    let bare_prompt = shell.prompt_end.as_ref().is_some_and(|end| {
        let live = decoder.as_drawn();
        let nothing_below = live
            .numbered()
            .all(|(number, text)| number <= live.cursor.line || text.trim().is_empty());
        live.cursor.is_like(end) && nothing_below && !decoder.is_full_screen()
    });
    let is_unchanged = (shell.marks_seen, keyboard.inputs) == (marks_seen, inputs);
    keyboard.arbiter.verdict(Evidence {
        reading: reading
            && is_unchanged
            && (shell.cleanup.replies.is_empty() || discipline.canonical),
        secret: discipline.canonical && !discipline.echo,
        bare_prompt,
        caught_up: shell.integration().marks_commands
            && is_unchanged
            && since_mark_or_key >= CATCH_UP,
    })
}

/// Whether the terminal has come to rest with no hooks: at a question, or in another program.
fn stays_unmarked(shell: &mut Shell, console: &mut Console) -> bool {
    if shell.turn.is_some() || console.quiet_for() < Duration::from_millis(300) {
        return false;
    }
    let (kernel, successor) = (console.kernel, follow::successor(shell, console));
    let rests = (shell.is_starting() || successor.is_some())
        && (matches!(successor, Some(Successor::Other(_)))
            || console.display.decoder.is_full_screen()
            || kernel.activity().watches()
            || (kernel.foreground_group() == Some(shell.pid())
                && kernel.shell_is_reading(shell.pid())));
    // It may have come to its prompt only just now.
    let is_arriving = follow::new_shell(shell, console)
        .is_some_and(|(dialect, new)| follow::is_at_prompt(shell, console, dialect, new.pid));
    !drain(Some(shell), console) && rests && !is_arriving
}
