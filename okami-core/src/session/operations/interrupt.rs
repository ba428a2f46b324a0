//! Ending a terminal's command, and leaving its shell and the person's keys be.

use std::time::{Duration, Instant};

use super::operation::{Context, Operation, Progress, check_owns_command, person_is_typing};
use crate::model::{Actor, CommandId};
use crate::os::signal::OsSignal;
use crate::session::console::Console;
use crate::session::effect::{Answer, Task};
use crate::session::password::person_is_answering;
use crate::session::shell::Shell;
use crate::session::step::{Step, wait_until};
use crate::{Error, ErrorCode};

/// The time that a command gets to end on INT, and then after each harder try.
const GRACE: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_millis(250);
const RETRIES: usize = 12;
/// After this long with no key, the person has left an answer unfinished.
const AWAY: Duration = Duration::from_secs(30);

pub(in crate::session) struct Interrupt {
    pub actor: Actor,
    pub command: CommandId,
    pub is_overdue: bool,
    pub attempts: usize,
    pub next_at: Instant,
}

impl Operation for Interrupt {
    fn is_urgent(&self) -> bool {
        true
    }

    fn step(&mut self, context: &mut Context) -> Step<Progress> {
        let (id, now) = (self.command, context.console.now);
        if let Some(result) = context.mailbox.task_result.take() {
            result.err().into_iter().for_each(|error| log::warn!("{error}"));
            self.next_at = now + RETRY;
        }
        if now >= self.next_at {
            context.drain();
        }
        if !context.is_running(id) {
            return Ok(Progress::Done(Answer { command: Some(id), ..Answer::default() }));
        }
        if now < self.next_at {
            return wait_until(self.next_at);
        }
        if self.attempts > RETRIES {
            let message = format!(
                "command {id} is still running after INT, and cannot be killed without its shell; close the terminal and open it again"
            );
            return Err(Error::new(ErrorCode::Busy, message).into());
        }
        let (shell, console) = context.terminal()?;
        check_owns_command(shell, &self.actor)?;
        let has_left =
            !console.display.viewers.anyone_can_type() || now >= console.keyboard.last_input + AWAY;
        if self.actor != Actor::Human
            && !(self.is_overdue && has_left)
            && person_is_answering(console)
        {
            return Err(person_is_typing().about(format_args!("command {id}")).into());
        }
        interrupt(shell, console, self.attempts);
        self.next_at = now + if self.attempts == 0 { GRACE } else { RETRY };
        self.attempts += 1;
        if self.attempts == 2 && console.contained {
            return context.start_task(Task::KillForeground);
        }
        wait_until(self.next_at)
    }
}

/// One try at ending the running command.
fn interrupt(shell: &mut Shell, console: &mut Console, attempt: usize) {
    (shell.commands.cancelling, console.keyboard.is_interrupted) = (true, true);
    shell.take_back_input(console);
    if shell.grant.is_some() {
        // No signal of ours reaches another machine.
        return console.send_input(if attempt.is_multiple_of(4) { b"\x03" } else { b"" });
    }
    let (kernel, process) = (console.kernel, shell.local.process.clone());
    // Neither a stopped shell nor one that cannot print would ever mark the end.
    kernel.resume_output();
    if kernel.is_stopped(&process) {
        kernel.signal(&process, OsSignal::SIGCONT);
    }
    // It ends by itself at once, and a signal could then erase what the person has typed ahead.
    if shell.commands.is_brief && attempt == 0 {
        return;
    }
    let group = kernel.foreground_group().unwrap_or(process.pid);
    let mut members = kernel.recent_in_group(group, shell.sent_at);
    members.retain(|member| *member != process);
    // A program that is killed cannot put the terminal back. This must come while the shell still
    // waits for it, or it would undo the settings of the editor at the next prompt.
    if attempt > 0 && !members.is_empty() {
        shell.repair_terminal(console);
    }
    // A signal and not Ctrl-C, which would erase what the person has typed ahead. The shell
    // gets one too, or it would go on with the rest of the line.
    kernel.signal(&process, OsSignal::SIGINT);
    if attempt > 0 {
        return members.iter().for_each(|member| kernel.signal(member, OsSignal::SIGKILL));
    }
    // A subshell has a trap for this, which ends its line.
    if shell.commands.running.as_ref().is_some_and(|command| command.subshell)
        && let Some(leader) = members.iter().find(|member| member.pid == group)
        && kernel.program(leader) == kernel.program(&process)
    {
        kernel.signal(leader, OsSignal::SIGUSR1);
    }
    if group == process.pid {
        members.iter().for_each(|member| kernel.signal(member, OsSignal::SIGINT));
    } else if let Err(error) = kernel.signal_group(group, OsSignal::SIGINT) {
        log::debug!("cannot interrupt the foreground group: {error}");
    }
}
