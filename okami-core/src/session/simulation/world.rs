//! A model of a terminal, its shell and that shell's programs. It panics when anyone is wronged.
//!
//! The person types digits, and agents write capitals. The shell takes steps of its own
//! between any two calls of the session's, as one on another core does.

use std::cell::{RefCell, RefMut};
use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::PathBuf;
use std::time::Instant;

use fastrand::Rng;

use crate::os::Identity;
use crate::os::pty::{Activity, Discipline, Program, Termios};
use crate::os::signal::OsSignal;
use crate::session::Kernel;
use crate::shell::{Dialect, KEY};

pub(super) const SHELL: i32 = 100;
pub(super) const NONCE: &str = "7";
const PROGRAM: i32 = 200;
const QUEUE_BYTES: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Flavor {
    /// It has a line editor with our widget.
    Editor,
    /// The kernel edits its lines, and it marks each that it accepts.
    Marking,
    Plain,
}

#[derive(Debug, Clone, PartialEq)]
enum Phase {
    /// It prints these, one a step, and goes on to the last.
    Printing(VecDeque<String>, Box<Phase>),
    Prompting(i32),
    Reading,
    /// It has accepted the line that runs the script.
    Sourcing,
    /// A program has the terminal. One that `reads` takes a line before its last steps.
    Running {
        command: Option<(u64, u64)>,
        steps: u32,
        reads: bool,
    },
    /// It waits for the keeper, and then prompts with this status.
    Waiting(i32),
}

pub(super) struct Model {
    pub rng: Rng,
    pub flavor: Flavor,
    phase: Phase,
    input: VecDeque<u8>,
    output: VecDeque<u8>,
    /// What the editor or a program has read of a line.
    line: Vec<u8>,
    script: String,
    is_answered: bool,
    serial: u64,
    is_interrupted: bool,
    pub is_stopped: bool,
    /// The digits that have reached the terminal.
    pub keys: Vec<u8>,
    /// The exit code of each job that has started, once it has one.
    pub jobs: HashMap<u64, Option<i32>>,
}

pub(super) struct World(pub RefCell<Model>);

pub(super) fn identity(pid: i32) -> Identity {
    serde_json::from_value(serde_json::json!({ "pid": pid, "start": 1, "boot": "" })).unwrap()
}

pub(super) fn exit_code(job: u64) -> i32 {
    (job % 100) as i32
}

fn mark(fields: impl std::fmt::Display) -> String {
    format!("\x1b]133;{fields};okami={NONCE}\x07")
}

fn has_digits(bytes: impl IntoIterator<Item = u8>) -> bool {
    bytes.into_iter().any(|byte| byte.is_ascii_digit())
}

fn number_after(text: &str, word: &str) -> u64 {
    let rest = text.split_once(word).unwrap().1;
    rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

impl Model {
    pub(super) fn new(rng: Rng, flavor: Flavor) -> Model {
        let name = if flavor == Flavor::Editor { "bash" } else { "sh" };
        let phase =
            Phase::Printing([mark(format_args!("H;{name}"))].into(), Box::new(Phase::Waiting(0)));
        let (input, output, line, script, keys, jobs) = Default::default();
        let (is_answered, is_interrupted, is_stopped) = Default::default();
        Model {
            rng,
            flavor,
            phase,
            input,
            output,
            line,
            script,
            is_answered,
            serial: 0,
            is_interrupted,
            is_stopped,
            keys,
            jobs,
        }
    }

    pub(super) fn dialect(&self) -> Dialect {
        if self.flavor == Flavor::Editor { Dialect::Bash } else { Dialect::Posix }
    }

    pub(super) fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    pub(super) fn is_starting(&self) -> bool {
        self.serial == 0
    }

    fn is_canonical(&self) -> bool {
        self.flavor != Flavor::Editor || self.phase != Phase::Reading
    }

    fn has_input(&self) -> bool {
        self.input.iter().any(|byte| !self.is_canonical() || b"\r\n".contains(byte))
    }

    fn foreground(&self) -> i32 {
        if matches!(self.phase, Phase::Running { .. }) { PROGRAM } else { SHELL }
    }

    pub(super) fn is_blocked_on_terminal(&self) -> bool {
        matches!(self.phase, Phase::Reading | Phase::Running { reads: true, .. })
            && !(self.has_input() || self.is_interrupted || self.is_stopped)
    }

    fn print(&mut self, parts: impl IntoIterator<Item = String>, then: Phase) {
        self.phase = Phase::Printing(parts.into_iter().collect(), Box::new(then));
    }

    /// Takes a key, or in canonical mode a line. Returns the line once it is whole.
    fn read(&mut self) -> Option<String> {
        while self.has_input() {
            match self.input.pop_front()? {
                b'\r' | b'\n' => return String::from_utf8(std::mem::take(&mut self.line)).ok(),
                0x7f => _ = self.line.pop(),
                0x15 => self.line.clear(),
                byte => self.line.push(byte),
            }
            if !self.is_canonical() {
                break;
            }
        }
        None
    }

    pub(super) fn step(&mut self) {
        if self.is_stopped {
            return;
        }
        if !matches!(self.phase, Phase::Printing(..)) && std::mem::take(&mut self.is_interrupted) {
            if let Phase::Running { command: Some((_, job)), .. } = self.phase {
                self.jobs.insert(job, Some(130));
            }
            self.line.clear();
            self.phase = Phase::Prompting(130);
            return;
        }
        match self.phase.clone() {
            Phase::Printing(mut parts, then) => {
                self.output.extend(parts.pop_front().unwrap_or_default().bytes());
                self.phase = if parts.is_empty() { *then } else { Phase::Printing(parts, then) };
            }
            Phase::Prompting(status) => {
                self.serial += 1;
                let has = ["w", "c", ""][self.flavor as usize];
                self.print(
                    [mark(format_args!("A;{};{status};{has}", self.serial)), "$ ".into()],
                    Phase::Reading,
                );
            }
            Phase::Reading => self.edit(),
            Phase::Sourcing => self.source(),
            Phase::Running { reads: true, command, steps } => {
                let Some(line) = self.read() else { return };
                assert!(
                    !line.contains(['\x1b', '_']),
                    "a program has read something of Okami's: {line:?}"
                );
                assert!(
                    !(has_digits(line.bytes()) && line.contains('A')),
                    "an answer is mixed: {line:?}"
                );
                self.phase = Phase::Running { reads: false, command, steps };
            }
            Phase::Running { steps: 0, command: None, .. } => self.phase = Phase::Prompting(0),
            Phase::Running { steps: 0, command: Some((number, job)), .. } => {
                let status = exit_code(job);
                self.jobs.insert(job, Some(status));
                self.print(
                    [format!("output of {job}\r\n"), mark(format_args!("E;{number};{status}"))],
                    Phase::Waiting(status),
                );
            }
            Phase::Running { steps, command, reads } => {
                self.phase = Phase::Running { steps: steps - 1, command, reads }
            }
            Phase::Waiting(status) if std::mem::take(&mut self.is_answered) => {
                self.phase = Phase::Prompting(status)
            }
            Phase::Waiting(_) => {}
        }
    }

    fn accepted(&self) -> [String; 2] {
        ["\r\n".into(), if self.flavor == Flavor::Plain { String::new() } else { mark("C") }]
    }

    fn edit(&mut self) {
        if self.flavor == Flavor::Editor && self.input.make_contiguous().starts_with(KEY) {
            self.input.drain(..KEY.len());
            if self.script.is_empty() {
                return self
                    .output
                    .extend(mark(if self.line.is_empty() { "F" } else { "N" }).bytes());
            }
            // The widget puts its own line in place of whatever is there.
            assert_eq!(
                String::from_utf8_lossy(&self.line),
                "",
                "a command has replaced the person's line"
            );
            return self.print(self.accepted(), Phase::Sourcing);
        }
        match self.read() {
            None => {}
            Some(line) if line == self.dialect().run_line() => {
                self.print(self.accepted(), Phase::Sourcing)
            }
            Some(line) if line.is_empty() => self.phase = Phase::Prompting(0),
            Some(line) => {
                assert!(
                    line.bytes().all(|byte| byte.is_ascii_digit()),
                    "the shell runs a mixed line: {line:?}"
                );
                let program = Phase::Running {
                    command: None,
                    steps: self.rng.u32(..6),
                    reads: self.rng.u8(..8) == 0,
                };
                self.print(self.accepted(), program);
            }
        }
    }

    fn source(&mut self) {
        if self.script.is_empty() {
            self.phase = Phase::Prompting(0);
            return;
        }
        let (number, job) =
            (number_after(&self.script, "__okami_begin "), number_after(&self.script, "job-"));
        assert_eq!(self.jobs.insert(job, None), None, "job {job} runs twice");
        let status = exit_code(job);
        if self.flavor == Flavor::Editor && job.is_multiple_of(3) {
            self.jobs.insert(job, Some(status));
            let (start, end) =
                (mark(format_args!("B;{number}")), mark(format_args!("Z;{number};{status}")));
            return self
                .print([start, format!("output of {job}\r\n"), end], Phase::Prompting(status));
        }
        let program = Phase::Running {
            command: Some((number, job)),
            steps: self.rng.u32(..6),
            reads: job.is_multiple_of(7),
        };
        self.print([mark(format_args!("S;{number}"))], program);
    }
}

impl World {
    /// The model, after whatever it has done meanwhile.
    fn now(&self) -> RefMut<'_, Model> {
        let mut model = self.0.borrow_mut();
        while model.rng.u8(..3) == 0 {
            model.step();
        }
        model
    }
}

impl Kernel for World {
    fn read(&self, buffer: &mut [u8]) -> Option<usize> {
        let model = &mut *self.now();
        let count = model.output.len().min(model.rng.usize(1..80));
        buffer.iter_mut().zip(model.output.drain(..count)).for_each(|(slot, byte)| *slot = byte);
        Some(count)
    }

    fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        let mut model = self.now();
        if model.input.len() >= QUEUE_BYTES && model.has_input() {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        for &byte in bytes {
            if byte == 0x03 {
                (model.input, model.is_interrupted) = (VecDeque::new(), true);
            } else {
                model.input.push_back(byte);
            }
        }
        if !bytes.starts_with(KEY) {
            model.keys.extend(bytes.iter().filter(|byte| byte.is_ascii_digit()));
        }
        Ok(bytes.len())
    }

    fn discipline(&self) -> Discipline {
        let canonical = self.now().is_canonical();
        Discipline { canonical, echo: canonical, ..Discipline::LINES }
    }

    fn has_unread_input(&self) -> bool {
        self.now().has_input()
    }

    fn discard_input(&self) {
        let input = std::mem::take(&mut self.now().input);
        // What the person has erased is no loss.
        let mut left = Vec::new();
        for &byte in &input {
            match byte {
                0x7f => _ = left.pop_if(|last| *last != b'\r'),
                0x15 => while left.pop_if(|last| *last != b'\r').is_some() {},
                byte => left.push(byte),
            }
        }
        assert!(input == KEY || !has_digits(left), "the person's keys are discarded: {input:?}");
    }

    fn foreground_group(&self) -> Option<i32> {
        Some(self.now().foreground())
    }

    fn activity(&self) -> Activity {
        if self.now().is_blocked_on_terminal() { Activity::Reading } else { Activity::Running }
    }

    fn shell_is_reading(&self, _shell: i32) -> bool {
        let model = self.now();
        model.phase == Phase::Reading && model.is_blocked_on_terminal()
    }

    fn is_stopped(&self, _process: &Identity) -> bool {
        self.now().is_stopped
    }

    fn signal(&self, process: &Identity, signal: OsSignal) {
        self.signal_group(process.pid, signal).unwrap();
    }

    fn signal_group(&self, group: i32, signal: OsSignal) -> io::Result<()> {
        let mut model = self.now();
        match signal {
            OsSignal::SIGCONT => model.is_stopped = false,
            OsSignal::SIGINT if group == SHELL || group == model.foreground() => {
                let is_editing = model.phase == Phase::Reading;
                assert!(
                    !(is_editing && has_digits(model.line.clone())),
                    "a signal erases the person's line"
                );
                model.is_interrupted = true;
            }
            _ => {}
        }
        Ok(())
    }

    fn set_script(&self, script: &str) -> io::Result<()> {
        script.clone_into(&mut self.now().script);
        Ok(())
    }

    fn answer_shell(&self, line: &str) {
        self.now().is_answered = !line.is_empty();
    }

    fn identity(&self, pid: i32) -> Option<Identity> {
        Some(identity(pid))
    }

    fn program(&self, process: &Identity) -> Option<String> {
        Some(if process.pid == SHELL { "sh" } else { "program" }.into())
    }

    fn image(&self, process: &Identity) -> Vec<u8> {
        process.pid.to_le_bytes().into()
    }

    fn resize(&self, _cols: u16, _rows: u16) {}

    fn settings(&self) -> Option<Termios> {
        None
    }

    fn restore(&self, _settings: Termios) {}

    fn resume_output(&self) {}

    fn programs(&self) -> Vec<Program> {
        Vec::new()
    }

    fn is_reading_script(&self, _shell: i32) -> bool {
        self.now().is_starting()
    }

    fn has_job_without(&self, _shell: i32, _assignments: &[String]) -> bool {
        false
    }

    fn relays_at_work(&self, _shell: i32) -> Option<Vec<i32>> {
        self.now().rng.bool().then(Vec::new)
    }

    fn count_processes(&self) -> Option<usize> {
        Some(1)
    }

    fn arguments(&self, _process: &Identity) -> Vec<String> {
        Vec::new()
    }

    fn environment(&self, _process: &Identity) -> HashMap<String, String> {
        HashMap::new()
    }

    fn working_folder(&self, _pid: i32) -> Option<PathBuf> {
        None
    }

    fn recent_in_group(&self, _group: i32, _since: Instant) -> Vec<Identity> {
        Vec::new()
    }

    fn exports(&self) -> Vec<u8> {
        Vec::new()
    }

    fn set_exports(&self, _script: &str) {}
}
