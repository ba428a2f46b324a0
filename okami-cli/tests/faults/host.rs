//! A host that starts, reads, kills and runs things until it is killed. Any call may fail under a
//! fault, but none may say what is not so.

use std::collections::{HashMap, HashSet};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use fastrand::Rng;
use okami_core::{
    Clean, CommandState, ErrorCode, Events, Log, Process, Result, Run, Signal, Start, Wait,
    Workspace,
};

use crate::ledger::{Entry, Ledger};
use crate::site::{self, Site, TERMINALS};
use crate::work::{self, Plan};

const SECOND: Duration = Duration::from_secs(1);

struct Host {
    site: Site,
    ledger: Ledger,
}

pub(crate) fn run(mut random: Rng) {
    let site = Site::find();
    let host = &Host { ledger: Ledger::open(&site.folder), site };
    // The conductor takes a host that ends by itself for a finding.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(1);
    }));
    let chores: [fn(&Host, &mut Rng) -> Result<()>; 3] = [Host::read, Host::manage, Host::command];
    thread::scope(|scope| {
        for chore in chores {
            let mut random = random.fork();
            scope.spawn(move || {
                loop {
                    let _ = chore(host, &mut random);
                    sleep(Duration::from_millis(random.u64(..300)));
                }
            });
        }
        println!("ready");
    });
}

impl Host {
    fn expect(&self, holds: bool, what: impl FnOnce() -> String) {
        if !holds {
            self.ledger.add(Entry::Wrong(what()));
        }
    }

    /// Follows some of the running jobs and terminals for a few seconds.
    fn read(&self, random: &mut Rng) -> Result<()> {
        let mut all = site::live(&self.site.local)?;
        random.shuffle(&mut all);
        let (mut first_seen, mut noted) = (HashMap::new(), HashSet::new());
        for _ in 0..6 {
            for id in all.iter().take(60).map(|one| one.id.to_string()) {
                let asked = Instant::now();
                let Ok(page) = self.find(&id).and_then(|one| one.log(Log::new().offset(-12)))
                else {
                    continue;
                };
                for (number, line) in (page.offset..).zip(page.text.lines()) {
                    let key = (id.clone(), number, line.to_owned());
                    let first = *first_seen.entry(key.clone()).or_insert_with(Instant::now);
                    if work::is_planned(line)
                        && asked >= first + SECOND
                        && noted.insert(key.clone())
                    {
                        self.ledger.add(Entry::Saw { id: key.0, number, line: key.2 });
                    }
                }
            }
            sleep(SECOND / 2);
        }
        Ok(())
    }

    /// A process that is known to be there.
    fn find(&self, reference: &str) -> Result<Process> {
        self.site.local.process(reference).inspect_err(|error| {
            self.expect(error.code() != ErrorCode::NotFound, || format!("denied: {error}"))
        })
    }

    fn start(&self, workspace: &Workspace, start: Start) -> Result<Process> {
        let process = workspace.start(start)?;
        self.ledger.add(Entry::Started { id: process.id().to_string() });
        Ok(process)
    }

    fn manage(&self, random: &mut Rng) -> Result<()> {
        let local = &self.site.local;
        let process = match random.u8(..20) {
            0 => return local.clean(Clean::leftovers()).map(drop),
            1 => return local.events(Events::new().timeout(Duration::ZERO)).map(drop),
            2..5 => return self.start(local, work::steady_job(random).ephemeral(true)).map(drop),
            5..9 => {
                let name = format!("n{}", random.u64(..));
                let process = self.start(local, work::burst_job(random).name(&name))?;
                let found = self.find(&name)?;
                self.expect(found.id() == process.id(), || format!("{name} is someone else's"));
                process
            }
            9..14 => {
                let contained = self.site.contained.as_ref().filter(|_| random.u8(..8) == 0);
                let process = self.start(contained.unwrap_or(local), work::steady_job(random))?;
                if random.bool() {
                    process.signal(Signal::Stop)?;
                }
                self.ledger.add(Entry::Killing { id: process.id().to_string() });
                let killed = process.kill(SECOND / 10)?;
                let is_over = killed.state.has_ended() && killed.survivors == 0;
                self.expect(is_over, || format!("a kill left {killed:?}"));
                process
            }
            _ => self.start(local, work::burst_job(random))?,
        };
        let one = process.wait(Wait::new().timeout(SECOND).ends_on_input(false))?.polled.process;
        if one.state.has_ended() {
            self.ledger.add(Entry::Ended { id: one.id.to_string(), state: one.state.to_string() });
        }
        Ok(())
    }

    fn command(&self, random: &mut Rng) -> Result<()> {
        let (name, cmd) = (format!("t{}", random.usize(..TERMINALS)), work::command(random));
        let terminal = self.site.local.agent("builder")?.terminal(&name).inspect_err(|error| {
            self.expect(error.code() != ErrorCode::NotFound, || format!("denied: {error}"))
        })?;
        let plan = Plan::of(&cmd).unwrap();
        let ran = terminal.run(Run::new(&cmd).wait(Wait::new().timeout(SECOND)))?.command;
        self.ledger.add(Entry::Ran { terminal: name, command: ran.command.to_string(), cmd });
        if ran.state == CommandState::Finished {
            self.expect(ran.exit_code == Some(plan.code), || format!("a wrong code: {ran:?}"));
        }
        Ok(())
    }
}
