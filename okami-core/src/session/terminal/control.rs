//! Acting on a command that runs, and on the terminal itself, without crossing the person.

use std::time::{Duration, Instant};

use super::Shell;
use super::gate::refusal;
use crate::arbiter::Verdict;
use crate::model::{Actor, CommandId};
use crate::os::Identity;
use crate::os::pty::Pty;
use crate::os::signal::{Signal, send, send_to_group};
use crate::os::tree::await_all;
use crate::session::engine::Engine;
use crate::session::inner::{Inner, Sink};
use crate::session::{Input, Terms};
use crate::{Error, ErrorCode, Result};

/// The time that a command gets to end on INT, and then after each harder try.
const INTERRUPT_GRACE: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_millis(250);
const RETRIES: usize = 12;

fn not_owner(actor: &Actor, owner: &Actor) -> Result<()> {
    if actor.may_change(owner) {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::NotOwner,
        format!("the command belongs to {:?}; ask its owner or the person", owner.name()),
    ))
}

impl<S: Sink> Engine<S> {
    /// The caller that started `id` waits for it no longer, so its end needs an event.
    pub(crate) fn release(&self, id: CommandId) {
        self.drained().with_shell(|shell, _| shell.awaited.take_if(|awaited| *awaited == id));
    }

    /// Returns once the command has ended. If it had already, nothing is touched.
    pub(crate) fn cancel(&self, actor: &Actor, id: CommandId) -> Result<()> {
        let pty = self.terminal()?;
        let mut orphans = Vec::new();
        for attempt in 0..=RETRIES {
            let mut inner = self.drained();
            if inner.is_running(id) {
                inner.on_shell(|shell, inner| {
                    shell.running().map_or(Ok(()), |command| not_owner(actor, &command.owner))?;
                    orphans.extend(shell.interrupt(inner, pty, attempt));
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
                let _ = await_all(&orphans, until);
                orphans.iter().for_each(|orphan| send(orphan, Signal::SIGKILL));
                return Ok(());
            }
        }
        Err(Error::new(
            ErrorCode::Busy,
            format!(
                "command {id} is still running after INT, and cannot be killed without its shell; the terminal can be restarted"
            ),
        ))
    }

    /// Types at the actor's own command.
    pub(crate) fn write_to_command(
        &self,
        actor: &Actor,
        input: &Input,
        terms: Option<&Terms>,
    ) -> Result<()> {
        let pty = self.terminal()?;
        let (mut inner, verdict) = self.asked(pty, Duration::ZERO)?;
        let id = inner.on_shell(|shell, _| match (shell.running(), verdict) {
            (Some(command), _) => not_owner(actor, &command.owner).map(|()| command.id),
            (None, Verdict::Free | Verdict::Unsettled) => Err(Error::new(
                ErrorCode::NotRunning,
                "no command of yours is running in the terminal; run one first",
            )),
            (None, verdict) => Err(refusal(verdict)),
        })?;
        drop(inner);
        self.write_while(input, terms, &|inner| {
            let persons_queue = |shell: &mut Shell, _: &mut Inner<S>| {
                let has_typed = shell.running().is_some_and(|command| command.human_input);
                has_typed && !shell.agent_wrote && pty.has_unread_input().unwrap_or(true)
            };
            if inner.arbiter.is_answering() || inner.with_shell(persons_queue) == Some(true) {
                return Err(Error::new(
                    ErrorCode::HumanTyping,
                    "the person has typed something that is unfinished or unread; wait for them",
                ));
            }
            // The flag first: if the command's end is not marked after it, the shell will see it.
            inner.with_shell(|shell, _| {
                if shell.grant.is_none() && shell.running().is_some_and(|command| command.id == id)
                {
                    shell.agent_wrote = shell.file.set(b"\n").is_ok();
                }
            });
            self.drain(inner);
            if !inner.is_running(id) {
                return Err(Error::new(ErrorCode::NotRunning, format!("command {id} has ended")));
            }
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
        let is_open_terminal =
            |inner: &Inner<S>| inner.shell.is_some() && !inner.status.state.has_ended();
        if *actor == Actor::Human || !is_open_terminal(&self.lock()) {
            return Ok(());
        }
        let pty = self.terminal()?;
        let (mut inner, verdict) = self.asked(pty, Duration::from_secs(1))?;
        inner.on_shell(|shell, inner| {
            let refuse = |code, cause| {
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
            let has_job = || shell.contained || pty.has_job_without(&agents);
            let person_has_job = shell.is_shared() || (person_was_here && has_job());
            match (shell.running().map(|command| command.owner == *actor), verdict) {
                (Some(false), _) => refuse(ErrorCode::Busy, "someone else's command is running"),
                (Some(true), _) if inner.arbiter.is_answering() => {
                    refuse(ErrorCode::HumanTyping, "the person has unfinished input")
                }
                (None, Verdict::HumanTyping) => {
                    refuse(ErrorCode::HumanTyping, "the person has unfinished input")
                }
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
        if inner.shell.is_some() {
            send(&inner.status.leader, Signal::SIGHUP);
        }
    }

    /// Whether this is a terminal that a person has typed in.
    pub(crate) fn person_has_used_terminal(&self) -> bool {
        let inner = self.lock();
        inner.shell.is_some() && inner.keyboard.person_has_typed
    }
}

impl Shell {
    /// One try at ending the running command. Returns what may outlive it, if its subshell was killed.
    fn interrupt<S: Sink>(
        &mut self,
        inner: &mut Inner<S>,
        pty: &Pty,
        attempt: usize,
    ) -> Vec<Identity> {
        self.cancelling = true;
        self.take_back_input(pty);
        if self.grant.is_some() {
            // No signal of ours reaches another machine.
            inner.send_input(pty, if attempt.is_multiple_of(4) { b"\x03" } else { b"" });
            return Vec::new();
        }
        let shell = inner.status.leader.clone();
        let group = pty.foreground_group().unwrap_or(shell.pid);
        let mut members = Identity::recent_in_group(group, self.sent.0.elapsed());
        members.retain(|member| *member != shell);
        // A signal and not Ctrl-C, which would erase what the person has typed ahead. The shell
        // gets one too, or it would go on with the rest of the line.
        send(&shell, Signal::SIGINT);
        if attempt > 0 {
            // A program that is killed cannot put the terminal back.
            self.sent.1.into_iter().for_each(|settings| pty.restore(settings));
            inner.show(b"\x1b[?1;1000;1002;1003;1004;1006;2004l\x1b[?25h\x1b>\x1b[>4;0m\x1b[m");
            members.iter().for_each(|member| send(member, Signal::SIGKILL));
            return Vec::new();
        }
        // A subshell goes on with its line if the program that it waits for handles INT.
        let in_subshell = self.running().is_some_and(|command| command.subshell);
        let subshell = members
            .iter()
            .find(|one| in_subshell && one.pid == group && one.program() == shell.program());
        subshell.iter().for_each(|subshell| send(subshell, Signal::SIGKILL));
        if group == shell.pid {
            members.iter().for_each(|member| send(member, Signal::SIGINT));
        } else {
            let _ = send_to_group(group, Signal::SIGINT);
        }
        if subshell.is_some() { members } else { Vec::new() }
    }
}
