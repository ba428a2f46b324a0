//! Signalling and killing a job, without crossing the person.

use std::time::{Duration, Instant};

use super::operation::{Context, Operation, Progress, done, person_is_typing};
use crate::arbiter::Verdict;
use crate::model::{Actor, KilledBy, Signal, State};
use crate::os::signal::OsSignal;
use crate::os::tree::KILL_TIMEOUT;
use crate::session::effect::Task;
use crate::session::gate::Gate;
use crate::session::password::{person_is_answering, person_is_at_password};
use crate::session::shell::refusal::describe_running;
use crate::session::step::{Step, wait_until};
use crate::{Error, ErrorCode};

/// How long a signal that cannot be caught gets to show its effect.
const SIGNAL_TIMEOUT: Duration = Duration::from_secs(2);

/// Signals the job's group, or on a terminal the foreground group.
pub(in crate::session) struct SendSignal {
    actor: Actor,
    signal: Signal,
    gate: Gate,
    /// Once it has been sent, until when its effect is waited for.
    until: Option<Instant>,
}

/// Answers once the whole tree has gone and its end is recorded.
pub(in crate::session) struct Kill {
    actor: Actor,
    grace: Duration,
    by: KilledBy,
    gate: Gate,
    /// Once the processes have gone, until when the record of that is waited for.
    until: Option<Instant>,
}

fn gate(now: Instant) -> Gate {
    Gate::new(now, Duration::from_secs(1))
}

impl SendSignal {
    pub(in crate::session) fn new(actor: Actor, signal: Signal, now: Instant) -> SendSignal {
        SendSignal { actor, signal, gate: gate(now), until: None }
    }

    /// Returns whether it has reached the job's leader.
    fn send(&mut self, context: &mut Context) -> Step<bool> {
        let signal = self.signal;
        if let Some(result) = context.mailbox.task_result.take() {
            result?;
            let console = &mut *context.console;
            if matches!(signal, Signal::Stop | Signal::Cont) && !console.status.state.has_ended() {
                let is_stop = signal == Signal::Stop;
                console.status.state = if is_stop { State::Stopped } else { State::Running };
                console.publish_status();
            }
            return Ok(true);
        }
        // CONT takes nothing away from anyone.
        if signal != Signal::Cont {
            check_may_end(context, &self.actor, &mut self.gate)?;
        }
        let console = &*context.console;
        console.check_running()?;
        if console.contained {
            let paused = console.status.state == State::Stopped;
            return context.start_task(Task::Signal { signal, paused });
        }
        let leader = console.status.leader.pid;
        let group = console.kernel.foreground_group().unwrap_or(leader);
        let sent = console.kernel.signal_group(group, signal.to_os());
        sent.map_err(|error| Error::io("signal the process", error))?;
        Ok(group == leader)
    }
}

impl Operation for SendSignal {
    fn is_urgent(&self) -> bool {
        true
    }

    fn step(&mut self, context: &mut Context) -> Step<Progress> {
        let now = context.console.now;
        let until = match self.until {
            Some(until) => until,
            None => match self.send(context)? {
                true => *self.until.insert(now + SIGNAL_TIMEOUT),
                false => return done(),
            },
        };
        // These three cannot be caught, so the caller may as well see their effect.
        let has_worked = match (self.signal, &context.console.status.state) {
            (_, state) if state.has_ended() => true,
            (Signal::Stop, state) => *state == State::Stopped,
            (Signal::Cont, state) => *state == State::Running,
            (other, _) => other != Signal::Kill,
        };
        if has_worked || now >= until { done() } else { wait_until(until) }
    }
}

impl Kill {
    pub(in crate::session) fn new(
        actor: Actor,
        grace: Duration,
        by: KilledBy,
        now: Instant,
    ) -> Kill {
        Kill { actor, grace, by, gate: gate(now), until: None }
    }
}

impl Operation for Kill {
    fn is_urgent(&self) -> bool {
        true
    }

    fn step(&mut self, context: &mut Context) -> Step<Progress> {
        let now = context.console.now;
        if let Some(result) = context.mailbox.task_result.take() {
            result?;
            self.until = Some(now + KILL_TIMEOUT);
        }
        match self.until {
            _ if context.console.status.is_over() => return done(),
            Some(until) => return if now >= until { done() } else { wait_until(until) },
            None => check_may_end(context, &self.actor, &mut self.gate)?,
        }
        let (kernel, status) = (context.console.kernel, &mut *context.console.status);
        if !status.state.has_ended() {
            status.killed_by.get_or_insert(self.by);
        }
        // An interactive shell ignores TERM. On a hang-up it saves its history and ends.
        if let Some(shell) = context.shell.as_ref().filter(|_| !context.console.contained) {
            let nested = Some(&shell.local.process).filter(|&shell| *shell != status.leader);
            nested
                .into_iter()
                .chain([&status.leader])
                .for_each(|it| kernel.signal(it, OsSignal::SIGHUP));
        }
        let paused = status.state == State::Stopped;
        context.start_task(Task::End { grace: self.grace, paused })
    }
}

/// Refuses an agent's signal, kill or close while that would cross anyone else.
fn check_may_end(context: &mut Context, actor: &Actor, gate: &mut Gate) -> Step<()> {
    let Context { console, shell, .. } = context;
    if *actor == Actor::Human || console.status.state.has_ended() {
        return Ok(());
    }
    let Some(shell) = shell else {
        let is_in_use = console.display.viewers.anyone_can_type() && person_is_answering(console);
        return if is_in_use { Err(person_is_typing().into()) } else { Ok(()) };
    };
    let verdict = gate.verdict(shell, console)?;
    let refuse = |code, cause: &str| {
        let message = format!("{cause} in the terminal; leave it open, or ask the person");
        Err(Error::new(code, message).into())
    };
    let owners = &shell.commands.owners;
    let person_was_here = console.keyboard.person_has_typed || owners.contains(&Actor::Human);
    let agents = Vec::from_iter(owners.iter().map(|owner| format!("{}={owner}", Actor::VARIABLE)));
    // The jobs in a container cannot be seen from here.
    let has_job = || console.contained || console.kernel.has_job_without(shell.pid(), &agents);
    let is_own = shell.commands.running.as_ref().map(|command| command.owner == *actor);
    let is_typing = person_is_at_password(console)
        || match is_own {
            Some(_) => console.keyboard.arbiter.is_answering(),
            None => verdict == Verdict::HumanTyping,
        };
    match (is_own, verdict) {
        (Some(false), _) => {
            let running = describe_running(shell).unwrap_or_default();
            refuse(ErrorCode::Busy, &format!("{running} is running"))
        }
        _ if is_typing => refuse(ErrorCode::HumanTyping, "the person has unfinished input"),
        (None, Verdict::Busy | Verdict::Secret | Verdict::Unsettled) if person_was_here => {
            refuse(ErrorCode::Busy, "the person is running something")
        }
        _ if shell.is_shared() || (person_was_here && has_job()) => {
            refuse(ErrorCode::Busy, "the person has a job")
        }
        _ => Ok(()),
    }
}
