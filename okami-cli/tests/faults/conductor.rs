//! Keeps the workspace crowded, and deals the faults.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use fastrand::Rng;
use nix::sys::signal::Signal::{SIGCONT, SIGKILL, SIGSTOP};
use okami_core::{Input, Kind, Session, Workspace};

use crate::site::{self, OKAMI, Site, TERMINALS};
use crate::{audit, system, work};

const JOBS: usize = 200;
const CONTAINERS: usize = 3;
const HOSTS: usize = 4;
const VIEWERS: usize = 6;
/// After this many faults all are lifted, and the crowd is made up again.
const ROUND: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Victim {
    Host,
    Viewer,
    Keeper,
    /// One that is just making its record and starting its job.
    NewKeeper,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Kill(Victim),
    Stop(Victim),
    NoDescriptors(Victim),
    FullDisk,
}

enum Cure {
    Continue(u32),
    Descriptors(u32),
    Room,
}

struct Conductor {
    site: Site,
    random: Rng,
    hosts: Vec<Child>,
    viewers: Vec<Session>,
    cures: Vec<(Instant, Cure)>,
    killed: HashSet<u32>,
}

pub(crate) fn run(mut random: Rng, count: u64) {
    // Drawn first, so that a seed gives the same faults however the machine times them.
    let faults: Vec<Fault> = (0..count).map(|_| Fault::random(&mut random)).collect();
    let (hosts, viewers, cures, killed) = Default::default();
    let mut conductor = Conductor { site: Site::build(), random, hosts, viewers, cures, killed };
    let mut dealt = BTreeMap::<Fault, u64>::new();
    let started = Instant::now();
    for round in faults.chunks(ROUND) {
        conductor.crowd();
        let done: u64 = dealt.values().sum();
        println!("{done} of {count} faults after {:.0?}", started.elapsed());
        for &fault in round {
            conductor.pause();
            conductor.deal(fault);
            *dealt.entry(fault).or_default() += 1;
        }
        while !conductor.cures.is_empty() {
            conductor.pause();
        }
    }
    println!("dealt: {dealt:?}");
    conductor.replace_the_dead();
    for mut host in conductor.hosts {
        host.kill().and_then(|()| host.wait()).unwrap();
    }
    drop(conductor.viewers);
    audit::run(&conductor.site, &conductor.killed);
}

impl Fault {
    fn random(random: &mut Rng) -> Fault {
        use Victim::{Host, Keeper, NewKeeper, Viewer};
        let victim = random.choice([Host, Viewer, Keeper, Keeper, Keeper, NewKeeper]).unwrap();
        match random.u8(..20) {
            0 => Fault::FullDisk,
            1..9 => Fault::Kill(victim),
            9..15 => Fault::Stop(victim),
            _ => Fault::NoDescriptors(victim),
        }
    }
}

impl Conductor {
    /// With no fault in force, everything here must work.
    fn crowd(&mut self) {
        self.site.make_room();
        for number in 0..TERMINALS {
            self.site.local.open_terminal(self.site.terminal(number)).unwrap();
        }
        for (workspace, wanted) in self.site.workspaces().zip([JOBS, CONTAINERS]) {
            for _ in running_jobs(workspace)..wanted {
                workspace.start(work::steady_job(&mut self.random)).unwrap();
            }
        }
        self.replace_the_dead();
    }

    fn replace_the_dead(&mut self) {
        self.hosts.retain_mut(|host| {
            let status = host.try_wait().unwrap();
            assert_eq!(status.and_then(|status| status.code()), None, "a host has failed");
            status.is_none()
        });
        while self.hosts.len() < HOSTS {
            let mut host = Command::new(std::env::current_exe().unwrap());
            host.args(crate::THIS_TEST).env(crate::ROLE, "host").stdout(Stdio::piped());
            let mut host = host.env(crate::SEED, self.random.u64(..).to_string()).spawn().unwrap();
            let mut said = BufReader::new(host.stdout.as_mut().unwrap()).lines();
            assert!(said.any(|line| line.unwrap().ends_with("ready")));
            self.hosts.push(host);
        }
        self.viewers.retain(|viewer| !viewer.state().has_ended());
        while self.viewers.len() < VIEWERS {
            let attach = format!(r#"exec "$OKAMI" attach t{}"#, self.random.usize(..TERMINALS));
            let viewer = Session::builder(attach).cwd(self.site.local.root()).env("OKAMI", OKAMI);
            self.viewers.push(viewer.size(80, 24).spawn().unwrap());
        }
    }

    /// Lets a random moment come, while the person types and earlier faults end.
    fn pause(&mut self) {
        sleep(Duration::from_millis(self.random.u64(..80)));
        if let Some(viewer) = self.random.choice(&self.viewers) {
            let _ = viewer.write(Input::line("echo person"));
        }
        for (_, cure) in self.cures.extract_if(.., |(due, _)| *due <= Instant::now()) {
            match cure {
                Cure::Continue(pid) => system::signal(pid, SIGCONT),
                Cure::Descriptors(pid) => system::limit_descriptors(pid, 1024),
                Cure::Room => drop(fs::remove_file(self.site.local.root().join("filler"))),
            }
        }
        self.replace_the_dead();
    }

    fn deal(&mut self, fault: Fault) {
        let cure = match fault {
            Fault::Kill(victim) => {
                let pid = self.pick(victim);
                self.killed.insert(pid);
                return system::signal(pid, SIGKILL);
            }
            Fault::Stop(victim) => {
                let pid = self.pick(victim);
                system::signal(pid, SIGSTOP);
                Cure::Continue(pid)
            }
            Fault::NoDescriptors(victim) => {
                let (pid, spare) = (self.pick(victim), self.random.choice([0, 0, 1, 2]).unwrap());
                system::limit_descriptors(pid, system::descriptors_with(pid, spare));
                Cure::Descriptors(pid)
            }
            Fault::FullDisk => {
                let path = self.site.local.root().join("filler");
                let mut filler = File::options().create(true).append(true).open(path).unwrap();
                while filler.write_all(&[0; 1 << 16]).is_ok() {}
                Cure::Room
            }
        };
        let lasts = Duration::from_millis(self.random.u64(50..3000));
        self.cures.push((Instant::now() + lasts, cure));
    }

    fn pick(&mut self, victim: Victim) -> u32 {
        let pids = match victim {
            Victim::Host => self.hosts.iter().map(Child::id).collect(),
            Victim::Viewer => self.viewers.iter().map(Session::pid).collect(),
            Victim::Keeper => system::keepers(),
            Victim::NewKeeper => self.new_keeper().map_or_else(system::keepers, |pid| vec![pid]),
        };
        self.random.choice(pids).unwrap()
    }

    /// Has a job started, and returns its keeper as soon as that has begun on its record.
    fn new_keeper(&mut self) -> Option<u32> {
        let contained = self.site.contained.as_ref().filter(|_| self.random.u8(..4) == 0);
        let workspace = contained.unwrap_or(&self.site.local).clone();
        let (records, job) =
            (workspace.root().join(".okami/processes"), work::steady_job(&mut self.random));
        let delay = self.random.u64(..if contained.is_some() { 300_000 } else { 1000 });
        let start = std::thread::spawn(move || workspace.start(job));
        while !start.is_finished() {
            let mut drafts = fs::read_dir(&records).unwrap().flatten();
            let keeper = drafts.find_map(|draft| {
                draft.file_name().to_str()?.strip_prefix(".new-")?;
                let record = fs::read(draft.path().join("record.json")).ok()?;
                let record: serde_json::Value = serde_json::from_slice(&record).ok()?;
                let pid = record["keeper"]["pid"].as_u64()? as u32;
                (!self.killed.contains(&pid)).then_some(pid)
            });
            if keeper.is_some() {
                sleep(Duration::from_micros(delay));
                return keeper;
            }
        }
        None
    }
}

fn running_jobs(workspace: &Workspace) -> usize {
    site::live(workspace).unwrap().iter().filter(|one| one.kind == Kind::Process).count()
}
