//! Acting on a command that runs, and on the terminal itself, without crossing the person.

use std::time::{Duration, Instant};

use super::Shell;
use crate::arbiter::Verdict;
use crate::model::{Actor, Command, CommandId};
use crate::os::Identity;
use crate::os::pty::Pty;
use crate::os::signal::{OsSignal, send, send_to_group};
use crate::session::engine::Engine;
use crate::session::inner::{Inner, Sink};
use crate::session::{Input, Terms};
use crate::{Error, ErrorCode, Result};

/// The time that a command gets to end on INT, and then after each harder try.
const INTERRUPT_GRACE: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_millis(250);
const RETRIES: usize = 12;

fn not_owner(actor: &Actor, command: &Command) -> Result<()> {
    if actor.may_change(&command.owner) {
        return Ok(());
    }
    let (id, owner) = (command.id, command.owner.name());
    Err(Error::new(
        ErrorCode::NotOwner,
        format!("command {id} belongs to {owner:?}; ask its owner or the person"),
    ))
}

fn person_is_typing() -> Error {
    Error::new(
        ErrorCode::HumanTyping,
        "the person has typed something that is unfinished or unread; wait for them, and try again",
    )
}

impl<S: Sink> Engine<S> {
    /// The caller that started `id` waits for it no longer, so its end needs an event.
    pub(crate) fn release(&self, id: CommandId) {
        self.drained().with_shell(|shell, _| shell.awaited.take_if(|awaited| *awaited == id));
    }

    /// Returns once the command has ended. If it had already, nothing is touched.
    pub(crate) fn cancel(&self, actor: &Actor, id: CommandId) -> Result<()> {
        let pty = self.terminal()?;
        for attempt in 0..=RETRIES {
            let mut inner = self.drained();
            if inner.is_running(id) {
                inner.on_shell(|shell, inner| {
                    shell.running().map_or(Ok(()), |command| not_owner(actor, command))?;
                    if *actor != Actor::Human && inner.person_is_answering(pty) {
                        return Err(person_is_typing().about(format_args!("command {id}")));
                    }
                    shell.interrupt(inner, pty, attempt);
                    Ok(())
                })?;
            }
            let is_stubborn = attempt == 1 && inner.is_running(id);
            drop(inner);
            if let Some(contained) = self.contained.as_ref().filter(|_| is_stubborn) {
                let _ = contained.container.kill_foreground_job();
            }
            let until = Instant::now() + if attempt == 0 { INTERRUPT_GRACE } else { RETRY };
            if !self.wait_until(until, |inner| !inner.is_running(id)).is_running(id) {
                return Ok(());
            }
        }
        Err(Error::new(
            ErrorCode::Busy,
            format!(
                "command {id} is still running after INT, and cannot be killed without its shell; close the terminal and open it again"
            ),
        ))
    }

    /// Types at the actor's own command, or for the terminal's owner at its rc files.
    pub(crate) fn write_to_command(
        &self,
        actor: &Actor,
        input: &Input,
        terms: Option<&Terms>,
    ) -> Result<()> {
        let pty = self.terminal()?;
        let (mut inner, verdict) = self.asked(pty, Duration::ZERO)?;
        let id = inner.on_shell(|shell, inner| {
            let is_starting = shell.is_starting();
            let is_asked = is_starting && actor.may_change(&shell.owner);
            match (shell.running(), verdict) {
                (Some(command), _) => not_owner(actor, command).map(|()| Some(command.id)),
                (None, Verdict::Unsettled | Verdict::Secret) if is_asked => Ok(None),
                (None, Verdict::Free | Verdict::Unsettled) if !is_starting => Err(Error::new(
                    ErrorCode::NotRunning,
                    "no command of yours is running in the terminal; run one first",
                )),
                (None, verdict) => Err(shell.refusal(inner, pty, actor, verdict)),
            }
        })?;
        drop(inner);
        self.write_while(input, terms, &|inner| {
            self.drain(inner);
            let persons_queue = |shell: &mut Shell, inner: &mut Inner<S>| {
                let has_typed = shell
                    .running()
                    .map_or(inner.keyboard.person_has_typed, |command| command.human_input);
                has_typed && !shell.agent_wrote && pty.has_unread_input().unwrap_or(true)
            };
            if inner.arbiter.is_answering()
                || inner.person_is_at_password(pty)
                || inner.with_shell(persons_queue) == Some(true)
            {
                return Err(person_is_typing());
            }
            // The shell waits for the keeper before it goes on, so it cannot get what is sent now.
            inner.on_shell(|shell, _| {
                let goes_on = match id {
                    Some(id) => {
                        !shell.is_brief && shell.running().is_some_and(|command| command.id == id)
                    }
                    None => shell.is_starting() && shell.image.is_none() && shell.turn.is_none(),
                };
                if !goes_on {
                    let what = id.map_or("the shell's start".into(), |id| format!("command {id}"));
                    return Err(Error::new(ErrorCode::NotRunning, format!("{what} has ended")));
                }
                shell.agent_wrote = shell.grant.is_none();
                Ok(())
            })?;
            inner.with_shell(|shell, inner| {
                shell.owes_blank_line =
                    shell.contained && shell.running().is_some_and(|command| !command.human_input);
                shell.grant.is_some().then(|| inner.arbiter.unknown_input())
            });
            Ok(())
        })
    }

    /// Refuses an agent's signal, kill or close while that would cross anyone else.
    pub(crate) fn check_may_end(&self, actor: &Actor) -> Result<()> {
        let Some(pty) = self.channel.pty().filter(|_| *actor != Actor::Human) else {
            return Ok(());
        };
        let inner = self.drained();
        if inner.status.state.has_ended() {
            return Ok(());
        }
        if inner.shell.is_none() {
            let is_in_use = inner.viewers.anyone_can_type() && inner.person_is_answering(pty);
            return if is_in_use { Err(person_is_typing()) } else { Ok(()) };
        }
        drop(inner);
        let (mut inner, verdict) = self.asked(pty, Duration::from_secs(1))?;
        inner.on_shell(|shell, inner| {
            let refuse = |code, cause: &str| {
                Err(Error::new(
                    code,
                    format!("{cause} in the terminal; leave it open, or ask the person"),
                ))
            };
            let person_was_here =
                inner.keyboard.person_has_typed || shell.owners.contains(&Actor::Human);
            let agents: Vec<String> =
                shell.owners.iter().map(|owner| format!("{}={owner}", Actor::VARIABLE)).collect();
            // The jobs in a container cannot be seen from here.
            let has_job = || shell.contained || pty.has_job_without(shell.pid(), &agents);
            let person_has_job = shell.is_shared() || (person_was_here && has_job());
            let running = shell.describe_running().unwrap_or_default();
            let is_own = shell.running().map(|command| command.owner == *actor);
            let is_typing = inner.person_is_at_password(pty)
                || match is_own {
                    Some(_) => inner.arbiter.is_answering(),
                    None => verdict == Verdict::HumanTyping,
                };
            match (is_own, verdict) {
                (Some(false), _) => refuse(ErrorCode::Busy, &format!("{running} is running")),
                _ if is_typing => refuse(ErrorCode::HumanTyping, "the person has unfinished input"),
                (None, Verdict::Busy | Verdict::Secret | Verdict::Unsettled) if person_was_here => {
                    refuse(ErrorCode::Busy, "the person is running something")
                }
                _ if person_has_job => refuse(ErrorCode::Busy, "the person has a job"),
                _ => Ok(()),
            }
        })
    }

    /// An interactive shell ignores TERM. On a hang-up it saves its history and ends.
    pub(in crate::session) fn hang_up_shell(&self) {
        let inner = self.lock();
        if let Some(shell) = &inner.shell {
            let nested = shell.process.iter().filter(|&process| *process != inner.status.leader);
            nested.chain([&inner.status.leader]).for_each(|shell| send(shell, OsSignal::SIGHUP));
        }
    }

    /// Whether this is a terminal that a person has typed in.
    pub(crate) fn person_has_used_terminal(&self) -> bool {
        let inner = self.lock();
        inner.shell.is_some() && inner.keyboard.person_has_typed
    }
}

impl Shell {
    /// One try at ending the running command.
    fn interrupt<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty, attempt: usize) {
        self.cancelling = true;
        self.take_back_input(pty);
        if self.grant.is_some() {
            // No signal of ours reaches another machine.
            inner.send_input(pty, if attempt.is_multiple_of(4) { b"\x03" } else { b"" });
            return;
        }
        let Some(shell) = self.process.clone() else { return };
        // Neither a stopped shell nor one that cannot print would ever mark the end.
        pty.resume_output();
        if shell.is_stopped() {
            send(&shell, OsSignal::SIGCONT);
        }
        let group = pty.foreground_group().unwrap_or(shell.pid);
        let mut members = Identity::recent_in_group(group, self.sent.elapsed());
        members.retain(|member| *member != shell);
        // A signal and not Ctrl-C, which would erase what the person has typed ahead. The shell
        // gets one too, or it would go on with the rest of the line.
        send(&shell, OsSignal::SIGINT);
        if attempt > 0 {
            // A program that is killed cannot put the terminal back.
            self.repair_terminal(pty);
            members.iter().for_each(|member| send(member, OsSignal::SIGKILL));
            return;
        }
        // A subshell has a trap for this, which ends its line.
        let in_subshell = self.running().is_some_and(|command| command.subshell);
        let subshell = members
            .iter()
            .find(|one| in_subshell && one.pid == group && one.program() == shell.program());
        subshell.iter().for_each(|subshell| send(subshell, OsSignal::SIGUSR1));
        if group == shell.pid {
            members.iter().for_each(|member| send(member, OsSignal::SIGINT));
        } else {
            let _ = send_to_group(group, OsSignal::SIGINT);
        }
    }
}
