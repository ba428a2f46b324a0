//! Races agents' commands against the person's keys, output and signals, from a seed.
//!
//! No key may be lost or mixed with an agent's, no command may run twice or after a refusal, and the
//! true end of each must reach its caller or else give an event.

mod world;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use fastrand::Rng;
use world::{Flavor, Model, NONCE, SHELL, World, exit_code, identity};

use super::*;
use crate::model::{Actor, Command, CommandState};
use crate::policy::PolicyContext;
use crate::shell::Hooks;
use crate::transcript::{Decoder, Transcript};
use crate::{Redactor, Result, Screen};

const SIZE: (u16, u16) = (40, 6);
/// How many commands one terminal runs.
const COMMANDS: usize = 200;

/// With the number of its job.
type Answer = (u64, Result<Snapshot>);

struct Race {
    rng: Rng,
    world: World,
    machine: Machine,
    transcript: Transcript,
    now: Instant,
    viewer: Caller,
    typed: Vec<u8>,
    /// How many keys the person has yet to press before the end of their line.
    keys_left: u32,
    /// Those who wait for a job, by its number.
    waiting: HashMap<u64, Caller>,
    running: Option<Command>,
    last_job: u64,
    answers: (Sender<Answer>, Receiver<Answer>),
    tasks: Vec<Caller>,
    refused: HashSet<u64>,
    /// The commands whose end was told, by their job's number.
    told: HashMap<u64, Command>,
    /// The lines that the transcript has handed on.
    log: Vec<String>,
}

fn job_of(command: &Command) -> u64 {
    command.cmd.trim_start_matches("job-").parse().unwrap()
}

fn context() -> PolicyContext {
    PolicyContext { workspace: "/".into(), ..PolicyContext::default() }
}

impl Race {
    fn new(seed: u64) -> Race {
        let (mut rng, now) = (Rng::with_seed(seed), Instant::now());
        let flavor =
            [Flavor::Editor, Flavor::Editor, Flavor::Marking, Flavor::Plain][seed as usize % 4];
        let model = Model::new(rng.fork(), flavor);
        let setup = ShellSetup {
            owner: Actor::Human,
            hooks: Hooks { nonce: NONCE.into(), files: Default::default() },
            dialect: Some(model.dialect()),
            hook_folder: None,
            container_nonce: None,
            first_command: 1,
            redactor: Redactor::default(),
        };
        let decoder = Decoder::new(Screen::with_history(SIZE.0, SIZE.1, 0).ok(), 1000);
        let mut machine = Machine::new(
            identity(SHELL),
            decoder,
            Some(Shell::new(setup, identity(SHELL), now)),
            false,
            now,
        );
        let (world, viewer) = (World(RefCell::new(model)), Caller::new(drop));
        machine.request(&world, now, viewer.clone(), Request::Attach(Attach::new(SIZE.0, SIZE.1)));
        let (typed, waiting, tasks, refused, told, log) = Default::default();
        let (transcript, answers) =
            (Transcript::new(0, 1000, None), crossbeam_channel::unbounded());
        Race {
            rng,
            world,
            machine,
            transcript,
            now,
            viewer,
            typed,
            keys_left: 0,
            waiting,
            running: None,
            last_job: 0,
            answers,
            tasks,
            refused,
            told,
            log,
        }
    }

    fn request(&mut self, request: Request) {
        self.machine.request(&self.world, self.now, Caller::new(drop), request);
    }

    fn press(&mut self) {
        let key = match (self.keys_left, self.rng.u8(..20)) {
            (0, 0) => 0x03,
            (0, 1..4) => 0x15,
            (0, _) => b'\r',
            (_, 0..3) => 0x7f,
            _ => self.rng.u8(b'0'..=b'9'),
        };
        self.keys_left = self.keys_left.checked_sub(1).unwrap_or_else(|| self.rng.u32(..5));
        self.typed.extend(key.is_ascii_digit().then_some(key));
        self.machine.keys(&self.world, self.now, &self.viewer, &[key]);
    }

    fn submit(&mut self) {
        self.last_job += 1;
        let (job, sender) = (self.last_job, self.answers.0.clone());
        let submission = Submission {
            cwd: None,
            owner: Actor::agent(["a", "b"][self.rng.usize(..2)]).unwrap(),
            cmd: format!("job-{job}"),
            wait_for_prompt: Duration::from_millis([0, 50, 5000][self.rng.usize(..3)]),
            judged: None,
            recheck: self.rng.bool().then(|| Arc::new(|| Ok(context())) as _),
            own_shell_only: false,
        };
        let caller = self
            .waiting
            .entry(job)
            .or_insert(Caller::new(move |answer| sender.send((job, answer)).unwrap()));
        let watch = Watch { input: true, ..Watch::default() };
        self.machine.request(
            &self.world,
            self.now,
            caller.clone(),
            Request::Run(Box::new(submission), watch),
        );
    }

    /// One thing happens, by whoever is first.
    fn act(&mut self, is_ending: bool) {
        let is_mid_line = self.keys_left > 0 && !self.typed.is_empty();
        match (self.rng.u32(..1000), self.running.clone()) {
            (0..150, _) if !is_ending && self.waiting.len() < 3 => self.submit(),
            (150..160, _) if !self.world.0.borrow().is_starting() => self.press(),
            (160..220, _) if is_mid_line && self.rng.bool() => self.press(),
            (220..240, Some(Command { owner, .. })) => self.request(Request::Write {
                input: Input::line("AB"),
                context: None,
                actor: Some(owner),
            }),
            (240..244, Some(Command { owner, id, .. })) => {
                self.request(Request::Interrupt { actor: owner, command: id, is_overdue: false })
            }
            (244..250, _) => self.request(Request::Inspect {
                actor: Actor::Human,
                timeout: Duration::from_millis(10),
            }),
            (250..254, _) => {
                let gone =
                    self.waiting.keys().min().copied().and_then(|job| self.waiting.remove(&job));
                self.machine.cancel(&self.world, self.now, |caller| Some(caller) == gone.as_ref());
            }
            (254..290, _)
                if self.world.0.borrow().is_stopped
                    || self.machine.status().state == crate::State::Stopped =>
            {
                self.world.0.borrow_mut().is_stopped = false;
                self.machine.child_changed(&self.world, self.now, ChildChange::Continued);
            }
            (254, _) if !is_ending => {
                self.world.0.borrow_mut().is_stopped = true;
                self.machine.child_changed(&self.world, self.now, ChildChange::Stopped);
            }
            (290..400, _) if !self.tasks.is_empty() => {
                let caller = self.tasks.swap_remove(self.rng.usize(..self.tasks.len()));
                self.machine.task_finished(&caller, Ok(Some(context())));
            }
            (400..402, _) => self.now += Duration::from_millis(self.rng.u64(..2000)),
            (402..700, _) => _ = self.machine.read(&self.world, self.now),
            _ => self.world.0.borrow_mut().step(),
        }
        self.now += Duration::from_micros(self.rng.u64(..2000));
        self.machine.resume(&self.viewer);
        self.machine.advance(&self.world, self.now, self.rng.u8(..10) > 0);
        self.machine.take_effects().into_iter().for_each(|effect| self.carry_out(effect));
        while let Ok((job, answer)) = self.answers.1.try_recv() {
            self.hear(job, answer);
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Transcribe(entry) => {
                let command = self.transcript.add(entry, &mut |_, text: &str| {
                    self.log.extend(text.lines().map(String::from))
                });
                if let Some(command) = command {
                    self.running = Some(command.clone())
                        .filter(|command| command.state == CommandState::Running);
                }
            }
            Effect::Task(caller, _) => self.tasks.push(caller),
            Effect::Report(mut report) => report.deliver(&mut self.transcript),
            Effect::CommandEvent(command) => {
                self.tell(self.transcript.command(command.id).unwrap().clone())
            }
            _ => {}
        }
    }

    fn hear(&mut self, job: u64, answer: Result<Snapshot>) {
        let Some(caller) = self.waiting.remove(&job) else { return };
        match answer.map(|snapshot| snapshot.command.unwrap()) {
            Ok(command) if command.state == CommandState::Running => {
                self.machine.resume(&caller);
                self.waiting.insert(job, caller);
            }
            // The caller may die with the answer unread.
            Ok(_) if self.rng.u8(..20) == 0 => {
                self.machine.cancel(&self.world, self.now, |one| *one == caller)
            }
            Ok(command) => {
                assert_eq!(job_of(&command), job);
                self.machine.confirm(&caller);
                self.tell(command);
            }
            Err(_) => _ = self.refused.insert(job),
        }
    }

    fn tell(&mut self, command: Command) {
        let job = job_of(&command);
        assert_eq!(
            Some(&command.exit_code),
            self.world.0.borrow().jobs.get(&job),
            "the exit code of job {job}"
        );
        assert!(self.told.insert(job, command).is_none(), "the end of job {job} is told twice");
    }

    fn is_at_rest(&self) -> bool {
        let model = self.world.0.borrow();
        self.waiting.is_empty()
            && self.running.is_none()
            && !model.has_output()
            && model.is_blocked_on_terminal()
            && self.machine.keys_waiting() == 0
    }

    /// Returns how many commands have run, and how many keys were pressed.
    fn run(mut self) -> (usize, usize) {
        for turn in 0.. {
            let is_ending = self.told.len() >= COMMANDS;
            self.act(is_ending);
            if is_ending
                && self.is_at_rest()
                && self.world.0.borrow().keys.len() >= self.typed.len()
            {
                break;
            }
            assert!(turn < 5_000_000, "the terminal is stuck");
        }
        self.machine.take_effects().into_iter().for_each(|effect| self.carry_out(effect));
        let live = self.transcript.tail(&self.machine.decoder().live_text(false)).live;
        self.log.extend(live.lines);
        let model = self.world.0.borrow();
        assert_eq!(model.keys, self.typed, "the person's keys");
        for &job in model.jobs.keys() {
            assert!(!self.refused.contains(&job), "job {job} ran though it was refused");
            let command =
                self.told.get(&job).unwrap_or_else(|| panic!("nobody is told of job {job}"));
            if command.exit_code == Some(exit_code(job)) {
                let output =
                    &self.log[command.first_line as usize..command.end_line.unwrap() as usize];
                assert_eq!(output, [format!("output of {job}")]);
            }
        }
        (model.jobs.len(), self.typed.len())
    }
}

/// Names the seed of a race that fails.
struct Seed(u64);

impl Drop for Seed {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the seed is {}", self.0);
        }
    }
}

fn race(commands: usize) {
    let seeds = 0..commands.div_ceil(COMMANDS) as u64;
    let ran = seeds.map(|seed| (Seed(seed), Race::new(seed).run()).1);
    let (ran, keys) = ran.fold((0, 0), |(commands, keys), one| (commands + one.0, keys + one.1));
    println!("{ran} commands against {keys} keys");
    assert!(ran >= commands && keys > ran / 2);
}

#[test]
fn commands_race_keys_and_signals() {
    race(10_000);
}

#[test]
#[ignore = "it takes minutes; scripts/simulate runs it"]
fn a_million_commands_race_keys_and_signals() {
    race(1_000_000);
}
