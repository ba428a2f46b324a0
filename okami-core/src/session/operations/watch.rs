//! Snapshots: one on request, or one after each change that a caller cares about.

use std::time::{Duration, Instant};

use super::operation::{Context, Operation, Progress};
use crate::model::CommandId;
use crate::session::effect::Answer;
use crate::session::request;
use crate::session::step::{Halt, Step, after, wait};
use crate::transcript::QUIET;

/// Output comes in bursts. A push waits this long for the rest of one, and longer among many.
const GATHER: Duration = Duration::from_millis(2);

pub(in crate::session) struct Look {
    pub probe: bool,
    pub command: Option<CommandId>,
    pub picture: bool,
    /// Secret values to redact first.
    pub secrets: Vec<String>,
}

impl Operation for Look {
    fn step(&mut self, context: &mut Context) -> Step<Progress> {
        context.register(std::mem::take(&mut self.secrets));
        let Look { command, probe, picture, .. } = *self;
        Ok(Progress::Done(Answer { command, probe, picture, terminal: None }))
    }
}

pub(in crate::session) struct Watch {
    options: request::Watch,
    began: Instant,
    /// When a push that has been put off is due.
    due: Option<Instant>,
    /// At the last push: the version, whether the output had paused, and whether the job had ended.
    pushed: Option<(u64, bool, bool)>,
}

impl Watch {
    pub(in crate::session) fn new(options: request::Watch, now: Instant) -> Watch {
        Watch { options, began: now, due: Some(after(now, options.first_after)), pushed: None }
    }
}

impl Operation for Watch {
    fn step(&mut self, context: &mut Context) -> Step<Progress> {
        let request::Watch { command, output, input, probe, .. } = self.options;
        let (now, status) = (context.console.now, &context.console.status);
        if status.is_over() || command.is_some_and(|id| !context.is_running(id)) {
            return Ok(Progress::Done(Answer { command, ..Answer::default() }));
        }
        if context.mailbox.is_behind {
            return wait();
        }
        let quiet_at = context.console.display.last_output + QUIET;
        let state = (context.console.display.version, now >= quiet_at, status.state.has_ended());
        let (version, was_quiet, had_ended) = self.pushed.unwrap_or((state.0, true, false));
        if output && (version != state.0 || (state.1 && !was_quiet)) {
            self.due.get_or_insert(now + GATHER * (1 + context.load / 16));
        }
        let is_urgent = std::mem::take(&mut context.mailbox.graph_changed)
            || had_ended != state.2
            || (input && context.reader_waits);
        if !is_urgent && self.due.is_none_or(|due| now < due) {
            return Err(Halt::Wait(self.due.or((output && !was_quiet).then_some(quiet_at))));
        }
        (self.due, self.pushed, context.mailbox.is_behind) = (None, Some(state), true);
        Ok(Progress::Push(Answer { command, probe, ..Answer::default() }))
    }

    fn outlives_caller(&self) -> bool {
        false
    }

    fn awaits_reader_since(&self) -> Option<Instant> {
        self.options.input.then_some(self.began)
    }
}
