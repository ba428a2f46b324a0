//! What the jobs and commands do. Each one's text says what it will print and how it will end, so
//! any record can be checked by itself.

use fastrand::Rng;
use okami_core::{Start, State};

pub(crate) struct Plan {
    tag: String,
    pub(crate) lines: u64,
    pub(crate) code: i32,
}

impl Plan {
    fn new(random: &mut Rng, lines: u64) -> Plan {
        Plan { tag: format!("tag{:012x}", random.u64(..1 << 48)), lines, code: random.i32(0..100) }
    }

    /// Reads the plan back from a command line.
    pub(crate) fn of(cmd: &str) -> Option<Plan> {
        let mut words = cmd.rsplit_once("# plan ")?.1.split(' ');
        let tag = words.next()?.to_owned();
        Some(Plan { tag, lines: words.next()?.parse().ok()?, code: words.next()?.parse().ok()? })
    }

    /// A script that runs `before`, and `between` after each line.
    fn script(&self, before: &str, between: &str) -> String {
        let Plan { tag, lines, code } = self;
        format!(
            "{before}; for ((n = 0; n < {lines}; n++)); do echo {tag}-$n.; {between}; done; exit {code}"
        )
    }

    fn signed(&self, cmd: String) -> String {
        format!("{cmd} # plan {} {} {}", self.tag, self.lines, self.code)
    }

    pub(crate) fn line(&self, number: u64) -> String {
        format!("{}-{number}.", self.tag)
    }

    /// Whether a job may end so. Unless it `was_killed`, only its own code will do.
    pub(crate) fn allows(&self, state: &State, was_killed: bool) -> bool {
        let State::Exited(exit) = state else { return true };
        match (exit.signal.as_deref(), exit.code) {
            (None, code) => code == self.code,
            (Some("TERM"), 143) | (Some("KILL"), 137) => was_killed,
            _ => false,
        }
    }
}

/// Whether `line` is a whole one of a job's or a command's.
pub(crate) fn is_planned(line: &str) -> bool {
    line.starts_with("tag") && line.ends_with('.')
}

/// A job that prints for some seconds or minutes. Some leave children, or ignore TERM.
pub(crate) fn steady_job(random: &mut Rng) -> Start {
    let lines = random.u64(10..300);
    let plan = Plan::new(random, lines);
    let before = ["setsid sleep 900 & :", "(sleep 900 &)", "trap '' TERM PIPE HUP", ":", ":", ":"];
    // A read that times out pauses without a process.
    let before = format!("exec 9<> <(:); {}", random.choice(before).unwrap());
    let pause = format!("read -t {:.1} -u 9", 0.3 + random.f32() * 1.5);
    job(random, plan.signed(plan.script(&before, &pause)))
}

/// A job that prints all that it has at once.
pub(crate) fn burst_job(random: &mut Rng) -> Start {
    let lines = random.choice([0, 1, 30, 3000]).unwrap();
    let plan = Plan::new(random, lines);
    job(random, plan.signed(plan.script(":", ":")))
}

fn job(random: &mut Rng, cmd: String) -> Start {
    let start = Start::new(cmd).interactive(random.bool()).notify(true);
    if random.u8(..4) == 0 { start.watch(r"-\d*7\.$") } else { start }
}

/// A command for any shell.
pub(crate) fn command(random: &mut Rng) -> String {
    let lines = random.u64(..8);
    let plan = Plan::new(random, lines);
    let pause = random.choice([":", ":", "sleep 0.2"]).unwrap();
    plan.signed(format!("bash -c '{}'", plan.script(":", pause)))
}
