//! Describing a terminal's input state.

use super::operation::{Context, Operation, Progress, done};
use crate::arbiter::Verdict;
use crate::model::{Actor, InputState};
use crate::session::effect::Answer;
use crate::session::gate::Gate;
use crate::session::shell::refusal::trouble;
use crate::session::snapshot::TerminalStatus;
use crate::session::step::Step;

pub(in crate::session) struct Inspect {
    pub actor: Actor,
    pub gate: Gate,
}

impl Operation for Inspect {
    fn step(&mut self, context: &mut Context) -> Step<Progress> {
        if context.console.status.state.has_ended() || context.shell.is_none() {
            return done();
        }
        let (shell, console) = context.terminal()?;
        let input = match self.gate.verdict(shell, console)? {
            Verdict::Free => InputState::Free,
            Verdict::HumanTyping | Verdict::Ask => InputState::HumanTyping,
            Verdict::Busy => InputState::Busy,
            Verdict::Secret => InputState::Secret,
            Verdict::Unsettled => InputState::Unknown,
        };
        if !shell.is_shared() {
            shell.commands.were_remote.remove(&self.actor);
        }
        let folder = shell.folder(console).filter(|_| !console.contained);
        let is_stuck = input == InputState::Unknown && shell.is_starting();
        let terminal = TerminalStatus {
            input,
            shared: shell.is_shared(),
            cwd: folder.map(|path| path.to_string_lossy().into_owned()),
            foreground: console.foreground_program().filter(|_| !console.contained),
            // These three are filled in when the answer is made.
            screen: String::new(),
            highlights: Vec::new(),
            cursor: (0, 0),
            trouble: is_stuck.then(|| trouble(shell, console)),
        };
        Ok(Progress::Done(Answer { probe: true, terminal: Some(terminal), ..Answer::default() }))
    }

    fn outlives_caller(&self) -> bool {
        false
    }
}
