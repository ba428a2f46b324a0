//! The inputs of a session, and the stepping of its requests.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::attention::Attention;
use super::caller::Caller;
use super::console::{AgentInput, Console, Display, Keyboard, check_running, not_interactive};
use super::effect::{Answer, Effect, Report};
use super::gate::Gate;
use super::kernel::Kernel;
use super::operations::{self as op, Context, Lane, Mailbox, Operation, Progress};
use super::request::Request;
use super::shell::Shell;
use super::snapshot::Snapshot;
use super::step::Halt;
use super::viewers::Viewers;
use super::{chores, output, password, person};
use crate::Result;
use crate::arbiter::{Arbiter, Method};
use crate::model::{Actor, Exit, RunningCommand, State, Status};
use crate::os::Identity;
use crate::policy::PolicyContext;
use crate::transcript::{Decoder, Entry, EscapeFilter};

/// The kernel announces nothing when a program blocks on its terminal. So while a watch would end
/// on that, it is asked: this soon after output or input, and then less and less often.
const FIRST_PROBE: Duration = Duration::from_millis(2);
const LATER_PROBES: Duration = Duration::from_millis(250);
/// How long after a key output may be its echo.
const ECHO: Duration = Duration::from_millis(500);

/// What has become of the job's processes.
pub(crate) enum ChildChange {
    Stopped,
    Continued,
    /// This shell, with its hooks in that folder, has taken the place of one that has exited.
    Replaced(Identity, Option<PathBuf>),
    Ended {
        state: State,
        at: Timestamp,
        survivors: usize,
    },
    SurvivorsGone,
}

/// A session. After giving it any input, call [`Machine::advance`] and take the effects.
pub(crate) struct Machine {
    display: Display,
    keyboard: Keyboard,
    status: Status,
    shell: Option<Box<Shell>>,
    contained: bool,
    /// In order of arrival.
    calls: Vec<Call>,
    answers: Vec<(Caller, Result<Answer>)>,
    /// The output has not been drained since.
    has_new_request: bool,
    last_probe: Instant,
    last_key: Option<Instant>,
    attention: Attention,
}

struct Call {
    caller: Caller,
    operation: Box<dyn Operation>,
    mailbox: Mailbox,
}

impl Machine {
    /// For a job that has just started under `leader`, in a container if it is `contained`.
    pub(crate) fn new(
        leader: Identity,
        decoder: Decoder,
        shell: Option<Shell>,
        contained: bool,
        now: Instant,
    ) -> Machine {
        let on_terminal = decoder.screen().is_some();
        let read_bytes =
            if on_terminal { output::TERMINAL_READ_BYTES } else { output::PIPE_READ_BYTES };
        let display = Display {
            filter: EscapeFilter::default(),
            decoder,
            viewers: Viewers::default(),
            effects: Vec::new(),
            version: 0,
            last_output: now,
            read_buffer: vec![0; read_bytes],
            closed: false,
            frame: None,
        };
        let keyboard = Keyboard {
            arbiter: Arbiter::new(Method::Typed),
            outbox: Default::default(),
            held: None,
            inputs: 0,
            last_input: now,
            person_has_typed: false,
            password: None,
            gave_password: false,
            is_interrupted: false,
            agents: AgentInput::default(),
        };
        let (status, shell, (calls, answers)) =
            (Status::running(leader), shell.map(Box::new), Default::default());
        Machine {
            display,
            keyboard,
            status,
            shell,
            contained,
            calls,
            answers,
            has_new_request: false,
            last_probe: now,
            last_key: None,
            attention: Attention::default(),
        }
    }

    fn open<'a>(
        &'a mut self,
        kernel: &'a dyn Kernel,
        now: Instant,
    ) -> (Option<&'a mut Shell>, Console<'a>) {
        let Machine { display, keyboard, status, shell, contained, .. } = self;
        let (contained, has_shell) = (*contained, shell.is_some());
        (
            shell.as_deref_mut(),
            Console { kernel, now, display, keyboard, status, contained, has_shell },
        )
    }

    pub(crate) fn status(&self) -> &Status {
        &self.status
    }

    pub(crate) fn decoder(&self) -> &Decoder {
        &self.display.decoder
    }

    pub(crate) fn take_changed_rows(&mut self) -> Vec<u16> {
        self.display.decoder.take_changed_rows()
    }

    /// Grows with every change.
    pub(crate) fn version(&self) -> u64 {
        self.display.version
    }

    pub(crate) fn last_output(&self) -> Instant {
        self.display.last_output
    }

    /// Whether more output can come.
    pub(crate) fn is_reading(&self) -> bool {
        !self.display.closed
    }

    /// Whether something waits for room in the terminal's input.
    pub(crate) fn needs_room(&self) -> bool {
        (self.keys_waiting() > 0 || self.keyboard.agents.needs_room)
            && !self.status.state.has_ended()
    }

    /// How many bytes of keys the terminal has had no room for.
    pub(crate) fn keys_waiting(&self) -> usize {
        self.keyboard.outbox.len()
    }

    /// Whether this is a terminal that a person has typed in.
    pub(crate) fn person_has_used_terminal(&self) -> bool {
        self.shell.is_some() && self.keyboard.person_has_typed
    }

    /// Refuses a job on pipes, and one that has ended.
    pub(crate) fn check_interactive(&self) -> Result<()> {
        self.display.size().ok_or_else(not_interactive)?;
        check_running(&self.status.state)
    }

    /// Whether this is a terminal whose shell is known to run no program.
    pub(crate) fn is_shell_alone(&self) -> bool {
        self.shell.as_ref().is_some_and(|shell| {
            let is_brief = shell.commands.is_brief && shell.commands.running.is_some();
            !shell.is_starting()
                && (is_brief || shell.turn.is_some() || !self.keyboard.arbiter.runs_command())
        })
    }

    /// Whether the person's keys are held, or their echo may still be to come.
    pub(crate) fn person_waits(&self, now: Instant) -> bool {
        self.keyboard.held.is_some() || self.last_key.is_some_and(|at| now < at + ECHO)
    }

    /// Whether a request is under way, or the end of a command is still to be confirmed.
    pub(crate) fn has_requests(&self) -> bool {
        !self.calls.is_empty()
            || self.shell.as_ref().is_some_and(|it| !it.commands.unconfirmed.is_empty())
    }

    /// Reads output once, and returns how many bytes that gave.
    pub(crate) fn read(&mut self, kernel: &dyn Kernel, now: Instant) -> usize {
        let (shell, mut console) = self.open(kernel, now);
        output::read(shell, &mut console)
    }

    /// Takes in all that the child has written so far.
    pub(crate) fn drain(&mut self, kernel: &dyn Kernel, now: Instant) {
        let (shell, mut console) = self.open(kernel, now);
        output::drain(shell, &mut console);
    }

    /// Takes what the terminal of this viewer has sent.
    pub(crate) fn keys(
        &mut self,
        kernel: &dyn Kernel,
        now: Instant,
        viewer: &Caller,
        bytes: &[u8],
    ) {
        self.last_key = Some(now);
        self.attention.after_key();
        let (shell, mut console) = self.open(kernel, now);
        person::press(shell, &mut console, viewer, bytes);
    }

    /// Repaints a viewer, which has this size from now on.
    pub(crate) fn resize_viewer(
        &mut self,
        kernel: &dyn Kernel,
        now: Instant,
        viewer: &Caller,
        size: (u16, u16),
    ) {
        let (shell, mut console) = self.open(kernel, now);
        person::resize_viewer(shell, &mut console, viewer, size);
    }

    /// Hides these values, which have turned up in files, in text that it cuts.
    pub(crate) fn learn(&mut self, values: Vec<String>) {
        self.shell.iter_mut().for_each(|shell| shell.setup.redactor.learn(values.clone()));
    }

    pub(crate) fn request(
        &mut self,
        kernel: &dyn Kernel,
        now: Instant,
        caller: Caller,
        request: Request,
    ) {
        if let Request::GraphChanged = request {
            self.calls.iter_mut().for_each(|call| call.mailbox.graph_changed = true);
        }
        match self.begin(kernel, now, &caller, request) {
            Ok(operation) => {
                self.calls.push(Call { caller, operation, mailbox: Mailbox::default() })
            }
            Err(error) => self.answers.push((caller, Err(error))),
        }
    }

    fn begin(
        &mut self,
        kernel: &dyn Kernel,
        now: Instant,
        caller: &Caller,
        request: Request,
    ) -> Result<Box<dyn Operation>> {
        self.has_new_request = true;
        if let Request::Ring(cause) = request {
            self.attention.call(&mut self.display.viewers, cause, now);
        }
        let (shell, mut console) = self.open(kernel, now);
        let look = |probe, command, secrets| {
            Box::new(op::Look { probe, command, picture: false, secrets })
        };
        Ok(match request {
            Request::Look { probe, command } => look(probe, command, Vec::new()),
            Request::Picture => {
                Box::new(op::Look { picture: true, ..*look(false, None, Vec::new()) })
            }
            Request::Register(secrets) => look(false, None, secrets),
            Request::GraphChanged | Request::Ring(_) => look(false, None, Vec::new()),
            Request::Resize { cols, rows } => {
                person::resize(shell, &mut console, (cols, rows))?;
                look(false, None, Vec::new())
            }
            Request::Watch(watch) => Box::new(op::Watch::new(watch, now)),
            Request::Run(submission, watch) => {
                Box::new(op::Submit::new(*submission, watch, shell.as_deref(), now))
            }
            Request::Write { input, context, actor } => {
                Box::new(op::Write::new(input, context, actor, now))
            }
            Request::Inspect { actor, timeout } => {
                Box::new(op::Inspect { actor, gate: Gate::new(now, timeout) })
            }
            Request::Interrupt { actor, command, is_overdue } => {
                Box::new(op::Interrupt { actor, command, is_overdue, attempts: 0, next_at: now })
            }
            Request::Share { nonce } => Box::new(op::Share::new(nonce, now)),
            Request::Signal { actor, signal } => Box::new(op::SendSignal::new(actor, signal, now)),
            Request::Kill { actor, grace, by } => Box::new(op::Kill::new(actor, grace, by, now)),
            Request::Attach(options) => {
                person::attach(shell, &mut console, caller.clone(), options)?;
                Box::new(op::Attach::default())
            }
        })
    }

    /// This caller has taken what was last pushed to it.
    pub(crate) fn resume(&mut self, caller: &Caller) {
        self.mailbox(caller).into_iter().for_each(|mailbox| mailbox.is_behind = false);
    }

    pub(crate) fn task_finished(&mut self, caller: &Caller, result: Result<Option<PolicyContext>>) {
        if let Some(mailbox) = self.mailbox(caller) {
            (mailbox.awaits_task, mailbox.task_result) = (false, Some(result));
        }
    }

    fn mailbox(&mut self, caller: &Caller) -> Option<&mut Mailbox> {
        self.calls.iter_mut().find(|call| call.caller == *caller).map(|call| &mut call.mailbox)
    }

    /// This caller has seen the end of the command that it ran, which so needs no event.
    pub(crate) fn confirm(&mut self, caller: &Caller) {
        self.shell
            .iter_mut()
            .for_each(|shell| shell.commands.unconfirmed.retain(|(_, one)| one != caller));
    }

    /// These callers wait no longer. What has started goes on, and what has not is withdrawn.
    pub(crate) fn cancel(
        &mut self,
        kernel: &dyn Kernel,
        now: Instant,
        has_left: impl Fn(&Caller) -> bool,
    ) {
        self.calls.retain(|call| !has_left(&call.caller) || call.operation.outlives_caller());
        let (mut shell, mut console) = self.open(kernel, now);
        if let Some(commands) = shell.as_mut().map(|shell| &mut shell.commands) {
            commands.awaited.take_if(|(_, caller)| has_left(caller));
            for (command, _) in commands.unconfirmed.extract_if(.., |(_, caller)| has_left(caller))
            {
                console.display.emit(Effect::CommandEvent(command));
            }
        }
        person::detach(shell, &mut console, has_left);
    }

    /// The child has exited. If it is a shell that another should replace, returns the folder for
    /// that one, as far as it is known.
    pub(crate) fn child_exited(
        &mut self,
        kernel: &dyn Kernel,
        now: Instant,
        exit: &Exit,
    ) -> Option<Option<PathBuf>> {
        self.drain(kernel, now);
        let (mut shell, mut console) = self.open(kernel, now);
        output::end_frame(shell.as_deref_mut(), &mut console);
        shell?.exited(&mut console, exit)
    }

    /// Changes the status, after taking in the output that came before.
    pub(crate) fn child_changed(&mut self, kernel: &dyn Kernel, now: Instant, change: ChildChange) {
        // A new shell's first marks must find it known.
        if !matches!(change, ChildChange::Replaced(..)) {
            self.drain(kernel, now);
        }
        let (mut shell, mut console) = self.open(kernel, now);
        if matches!(change, ChildChange::Ended { .. }) {
            output::end_frame(shell.as_deref_mut(), &mut console);
        }
        let status = &mut *console.status;
        match change {
            ChildChange::Stopped => status.state = State::Stopped,
            ChildChange::Continued => status.state = State::Running,
            ChildChange::SurvivorsGone => status.survivors = 0,
            ChildChange::Replaced(leader, hook_folder) => {
                (status.leader, console.display.closed) = (leader, false);
                shell
                    .into_iter()
                    .for_each(|shell| shell.replaced(&mut console, hook_folder.clone()));
            }
            ChildChange::Ended { state, at, survivors } => {
                (status.state, status.ended_at, status.survivors) = (state, Some(at), survivors);
                shell.into_iter().for_each(|shell| shell.closed(&mut console));
            }
        }
        if console.status.is_over() {
            let cut_short = console.status.state.own_exit_code().is_none()
                || console.status.killed_by.is_some();
            console.display.remember_secrets();
            let text = console.display.decoder.finish();
            console.display.emit(Effect::Transcribe(Entry::Last { text, cut_short }));
            console.display.closed = true;
        }
        console.publish_status();
    }

    /// Does all that is due, and returns when something next will be.
    ///
    /// Most requests take in output as they go. So with no room for its effects, only the urgent
    /// ones go on.
    pub(crate) fn advance(
        &mut self,
        kernel: &dyn Kernel,
        now: Instant,
        has_room: bool,
    ) -> Option<Instant> {
        if has_room && std::mem::take(&mut self.has_new_request) {
            self.drain(kernel, now);
        }
        let has_ended = self.status.state.has_ended();
        let has_chores = |shell: &Shell| !has_ended && (has_room || shell.turn.is_some());
        let (mut shell, mut console) = self.open(kernel, now);
        if has_room && console.display.frame_due().is_some_and(|at| at <= now) {
            output::end_late_frame(shell.as_deref_mut(), &mut console);
        }
        console.send_input(&[]);
        console.keyboard.agents.needs_room = false;
        if let Some(shell) = shell.filter(|shell| has_chores(shell)) {
            chores::run(shell, &mut console);
        }
        let is_due = has_room && self.next_probe().is_some_and(|at| at <= now);
        let probed = is_due.then(|| self.probe(kernel, now));
        let (version, inputs) = (self.display.version, self.keyboard.inputs);
        let (mut wake, lanes) = self.step_calls(kernel, now, probed == Some(Some(true)), has_room);
        if !self.answers.is_empty() {
            self.report(kernel, now, probed.filter(|_| inputs == self.keyboard.inputs), &lanes);
        }
        let (mut attention, last_key) = (std::mem::take(&mut self.attention), self.last_key);
        let (shell, mut console) = self.open(kernel, now);
        wake.extend(attention.update((shell, &mut console), queued(&lanes).next(), last_key));
        self.attention = attention;
        // A later request may have changed what an earlier one waits for.
        wake.extend((version != self.display.version).then_some(now));
        let chore =
            self.shell.as_deref().filter(|shell| has_chores(shell)).and_then(chores::next_due);
        let later = [self.next_probe(), self.display.frame_due()].into_iter().flatten();
        wake.into_iter().chain(chore).chain(later.filter(|_| has_room)).min()
    }

    /// Returns when they want to be stepped again, and the lanes of those that are left.
    fn step_calls(
        &mut self,
        kernel: &dyn Kernel,
        now: Instant,
        reader_waits: bool,
        has_room: bool,
    ) -> (Vec<Instant>, Vec<Lane>) {
        let (mut calls, mut answers) =
            (std::mem::take(&mut self.calls), std::mem::take(&mut self.answers));
        let (mut wake, mut ahead, load) = (Vec::new(), Vec::new(), calls.len() as u32);
        let (mut shell, mut console) = self.open(kernel, now);
        calls.retain_mut(|Call { caller, operation, mailbox }| {
            while !mailbox.awaits_task && (has_room || operation.is_urgent()) {
                let (console, shell, ahead) = (&mut console, shell.as_deref_mut(), &ahead[..]);
                let mut context =
                    Context { console, shell, caller, mailbox, ahead, reader_waits, load };
                let (answer, goes_on) = match operation.step(&mut context) {
                    Ok(Progress::Become(next)) => {
                        *operation = next;
                        continue;
                    }
                    Ok(Progress::Push(answer)) => (Ok(answer), true),
                    Ok(Progress::Done(answer)) => (Ok(answer), false),
                    Err(Halt::Failed(error)) => (Err(error), false),
                    Err(Halt::Wait(at)) => {
                        wake.extend(at);
                        break;
                    }
                };
                answers.push((caller.clone(), answer));
                return goes_on;
            }
            ahead.extend(operation.lane(shell.as_deref()));
            true
        });
        (self.calls, self.answers) = (calls, answers);
        (wake, ahead)
    }

    fn next_probe(&self) -> Option<Instant> {
        let since =
            self.calls.iter().filter_map(|call| call.operation.awaits_reader_since()).max()?;
        let active = since.max(self.display.last_output).max(self.keyboard.last_input);
        let pause = (self.last_probe.saturating_duration_since(active) / 2)
            .clamp(FIRST_PROBE, LATER_PROBES);
        // A program can be at its prompt while another goes on printing.
        let at =
            (self.last_probe.max(active) + pause).min(self.last_probe.max(since) + LATER_PROBES);
        Some(at).filter(|_| self.status.state == State::Running && !self.contained)
    }

    /// Whether the job waits for input, if the kernel gives evidence either way.
    pub(crate) fn probe(&mut self, kernel: &dyn Kernel, now: Instant) -> Option<bool> {
        self.last_probe = now;
        let is_writing =
            self.calls.iter().any(|call| call.operation.lane(None) == Some(Lane::Writes));
        if !self.may_wait_for_input() || is_writing {
            return Some(false);
        }
        let (inputs, waiting) = (self.keyboard.inputs, kernel.activity().is_waiting());
        // Drained after the look, so that a prompt is never missing from the output of its wait.
        self.drain(kernel, now);
        // Nor may it be held back in a frame.
        let waiting = waiting.filter(|&waits| !waits || self.display.decoder.frame().is_none());
        if inputs == self.keyboard.inputs { waiting } else { Some(false) }
    }

    fn may_wait_for_input(&self) -> bool {
        self.display.size().is_some() && self.status.state == State::Running
    }

    fn report(
        &mut self,
        kernel: &dyn Kernel,
        now: Instant,
        probed: Option<Option<bool>>,
        lanes: &[Lane],
    ) {
        let mut answers = std::mem::take(&mut self.answers);
        let wanted = || answers.iter().filter_map(|(_, answer)| answer.as_ref().ok());
        let is_probed = wanted().any(|answer| answer.probe);
        let waiting_for_input = match probed {
            Some(waiting) => waiting,
            None if is_probed => self.probe(kernel, now),
            None => (!self.may_wait_for_input()).then_some(false),
        };
        let with_rows = wanted().any(|answer| answer.terminal.is_some() || answer.picture);
        let live = self.display.decoder.live_text(with_rows);
        for terminal in
            answers.iter_mut().filter_map(|(_, one)| one.as_mut().ok()?.terminal.as_mut())
        {
            terminal.cursor = self.display.cursor();
        }
        let mut status = self.status.clone();
        if status.survivors > 0 {
            // The last one's going is for the driver to tell, with the end of the output.
            status.survivors =
                kernel.count_processes().map_or(status.survivors, |left| left.max(1));
        }
        let (shell, console) = self.open(kernel, now);
        let needs_person = is_probed && password::asking_line(&console).is_some();
        // The transcript has the text of any other command.
        let is_persons = shell.is_some_and(|it| it.commands.running.is_none() && it.turn.is_none());
        let runs = is_persons && !console.contained && console.keyboard.arbiter.runs_command();
        let running = runs.then(|| console.foreground_program()).flatten().map(|cmd| {
            RunningCommand { owner: Actor::Human, cmd, command: None, started_at: None }
        });
        let snapshot = Snapshot {
            status,
            tail: Default::default(),
            quiet_for: match self.display.decoder.frame() {
                Some(_) => Duration::ZERO,
                None => now.saturating_duration_since(self.display.last_output),
            },
            waiting_for_input,
            size: self.display.size(),
            attached: self.display.viewers.0.len(),
            queued: queued(lanes).cloned().collect(),
            command: None,
            last_command: self.shell.as_ref().and_then(|shell| shell.commands.last_started),
            running,
            needs_person,
            terminal: None,
            picture: None,
            is_from_disk: false,
        };
        let running = self.shell.as_ref().and_then(|shell| shell.commands.running.as_ref());
        let typed_at = running.filter(|command| command.human_input).map(|command| command.id);
        self.display.emit(Effect::Report(Box::new(Report { snapshot, live, typed_at, answers })));
    }

    pub(crate) fn take_effects(&mut self) -> Vec<Effect> {
        self.display.flush_text();
        std::mem::take(&mut self.display.effects)
    }
}

/// Whose commands wait for the prompt, in order.
fn queued(lanes: &[Lane]) -> impl Iterator<Item = &Actor> {
    lanes
        .iter()
        .filter_map(|lane| if let Lane::Commands(owner) = lane { Some(owner) } else { None })
}
