//! After the faults: ends everything as a person would, and holds the store to what was promised.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use okami_core::{
    Clean, CommandState, EventKind, Events, Log, ProcessInfo, State, Wait, Workspace,
};

use crate::ledger::{self, Entry};
use crate::site::{self, Site};
use crate::system;
use crate::work::Plan;

/// A process with all of its log that is kept.
struct Remains {
    info: ProcessInfo,
    lines: BTreeMap<u64, String>,
    total: u64,
}

#[derive(Default)]
struct Audit {
    /// How often each promise was checked, and the cases in which it was broken.
    promises: BTreeMap<&'static str, (u64, Vec<String>)>,
    /// The jobs that a host set out to kill, which it can do behind their keeper's back.
    doomed: HashSet<String>,
}

pub(crate) fn run(site: &Site, killed: &HashSet<u32>) {
    let (mut audit, mut all) = (Audit::default(), HashMap::new());
    let entries = ledger::entries(&site.folder);
    site.workspaces().for_each(|workspace| audit.end_all(workspace));
    audit.commands(site, &entries);
    for workspace in site.workspaces() {
        let listing = site::list(workspace).unwrap();
        audit.check("no record is unreadable", listing.unreadable.is_empty(), &listing.unreadable);
        audit.exit_events(workspace, &listing.processes);
        for info in listing.processes {
            all.insert(info.id.to_string(), remains(workspace, info));
        }
    }
    entries.iter().for_each(|entry| audit.entry(&all, entry));
    all.values().for_each(|one| audit.job(one, killed));
    audit.leftovers(site);

    let lost = all.values().filter(|one| one.info.state == State::Lost).count();
    let dropped: u64 = all.values().map(|one| one.total - one.lines.len() as u64).sum();
    println!("{} records, {lost} of them lost; {dropped} lines dropped and counted", all.len());
    for (promise, (checks, broken)) in &audit.promises {
        println!("{promise}: {checks} checked, {} broken", broken.len());
        broken.iter().take(5).for_each(|case| println!("    {case}"));
    }
    assert!(audit.promises.values().all(|(_, broken)| broken.is_empty()));
}

fn remains(workspace: &Workspace, info: ProcessInfo) -> Remains {
    let (process, mut lines) = (workspace.process(&info.id).unwrap(), BTreeMap::new());
    // With `grep`, a page goes on past dropped lines.
    let page = process.log(Log::new().grep("").limit(usize::MAX).max_chars(usize::MAX)).unwrap();
    lines.extend(page.line_numbers.unwrap().into_iter().zip(page.text.split('\n').map(Into::into)));
    assert_eq!(lines.len() as u64 + page.dropped_lines, page.total_lines, "{info:?}");
    Remains { info, lines, total: page.total_lines }
}

impl Audit {
    fn check(&mut self, promise: &'static str, holds: bool, case: impl std::fmt::Debug) {
        let (checks, broken) = self.promises.entry(promise).or_default();
        *checks += 1;
        broken.extend((!holds).then(|| format!("{case:?}")));
    }

    /// A host that was killed may have left a start under way, so this goes on while keepers live.
    fn end_all(&mut self, workspace: &Workspace) {
        let (deadline, mut asked) = (Instant::now() + Duration::from_secs(60), HashSet::new());
        let drafts = || {
            let names = fs::read_dir(workspace.root().join(".okami/processes")).unwrap().flatten();
            let drafts = names.filter(|one| one.file_name().to_string_lossy().starts_with(".new-"));
            drafts
                .filter_map(|one| fs::File::open(one.path().join("lock")).ok())
                .any(|lock| lock.try_lock_shared().is_err())
        };
        loop {
            let starting = drafts();
            let mut left = site::list(workspace).unwrap().processes;
            left.retain(|one| !one.state.has_ended() || one.survivors > 0);
            left.retain(|one| asked.insert(one.id.clone()));
            if (left.is_empty() && !starting) || Instant::now() >= deadline {
                return;
            }
            for one in left {
                let killed = workspace.process(&one.id).unwrap().kill(Duration::ZERO);
                let is_over =
                    killed.as_ref().is_ok_and(|one| one.state.has_ended() && one.survivors == 0);
                self.check("a kill ends a job", is_over, killed);
            }
        }
    }

    fn job(&mut self, Remains { info, lines, total }: &Remains, killed: &HashSet<u32>) {
        let explained = info.state != State::Lost || killed.contains(&info.keeper_pid);
        self.check("only a killed keeper's job is lost", explained, info);
        let Some(plan) = Plan::of(&info.cmd) else { return };
        let was_killed = info.killed_by.is_some() || self.doomed.contains(&*info.id);
        self.check("no exit code is wrong", plan.allows(&info.state, was_killed), info);
        if info.state.exit_code() == Some(plan.code) && !was_killed {
            self.check("every line is kept or counted", *total == plan.lines, (total, info));
        }
        // An end that is not the job's own can cut its last line short.
        let wrong = lines.iter().find(|&(&number, line)| {
            let planned = plan.line(number);
            planned != *line && !(number + 1 == *total && planned.starts_with(line.as_str()))
        });
        self.check("a line has its own number", wrong.is_none(), (wrong, info));
    }

    fn exit_events(&mut self, workspace: &Workspace, all: &[ProcessInfo]) {
        let asked = Events::new().timeout(Duration::ZERO).limit(usize::MAX).max_chars(usize::MAX);
        let mut told = HashMap::<_, Vec<State>>::new();
        for event in workspace.events(asked).unwrap().events {
            if let EventKind::Exit { state, .. } = event.kind {
                told.entry(event.id).or_default().push(state);
            }
        }
        for one in all {
            let Some(plan) = Plan::of(&one.cmd) else { continue };
            let told = told.remove(&one.id).unwrap_or_default();
            // A keeper can be killed between the event and the status.
            let agrees = |state: &State| {
                *state == one.state || (one.state == State::Lost && plan.allows(state, true))
            };
            self.check(
                "a job has one exit event",
                matches!(&told[..], [one] if agrees(one)),
                (&told, one),
            );
        }
    }

    /// Each look at a closed terminal reads every record, so only a sample is taken there. The rest
    /// are read from the history that a new shell takes over.
    fn commands(&mut self, site: &Site, entries: &[Entry]) {
        let ran: Vec<_> = entries.iter().filter(|one| matches!(one, Entry::Ran { .. })).collect();
        ran.iter().step_by(ran.len() / 100 + 1).for_each(|entry| self.command(site, entry));
        for number in 0..site::TERMINALS {
            site.local.open_terminal(site.terminal(number)).unwrap();
        }
        ran.iter().for_each(|entry| self.command(site, entry));
        self.end_all(&site.local);
    }

    fn command(&mut self, site: &Site, entry: &Entry) {
        let Entry::Ran { terminal, command, cmd } = entry else { return };
        let (terminal, asked) = (site.local.terminal(terminal).unwrap(), Wait::new());
        let now = terminal.wait(command.parse().unwrap(), asked.timeout(Duration::ZERO));
        let is_right = match now.as_ref().map(|waited| &waited.command) {
            Ok(now) if now.state == CommandState::Finished => {
                now.cmd == *cmd && now.exit_code == Plan::of(cmd).map(|plan| plan.code)
            }
            Ok(now) => now.cmd == *cmd && now.state == CommandState::Lost,
            Err(_) => false,
        };
        self.check("no command's code is wrong", is_right, (entry, now));
    }

    fn entry(&mut self, all: &HashMap<String, Remains>, entry: &Entry) {
        match entry {
            Entry::Started { id } => {
                self.check("a start has a record", all.contains_key(id), entry)
            }
            Entry::Killing { id } => drop(self.doomed.insert(id.clone())),
            Entry::Saw { id, number, line } => {
                let Remains { info, lines, .. } = &all[id];
                // A resize can move the lines that are still on a terminal's screen.
                let is_kept =
                    lines.get(number) == Some(line) || lines.values().any(|one| one == line);
                self.check(
                    "output that was seen for a second is kept",
                    is_kept,
                    (entry, &info.state),
                );
            }
            Entry::Ended { id, state } => {
                let now = all[id].info.state.to_string();
                self.check("an end does not change", now == *state, (entry, now));
            }
            Entry::Ran { .. } => {}
            Entry::Wrong(what) => self.check("no host was told a falsehood", false, what),
        }
    }

    fn leftovers(&mut self, site: &Site) {
        let deadline = Instant::now() + Duration::from_secs(20);
        while !system::processes().is_empty() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(20));
        }
        let command_line = |(pid, _): (u32, _)| fs::read_to_string(format!("/proc/{pid}/cmdline"));
        let left: Vec<_> = system::processes().into_iter().map(command_line).collect();
        self.check("no process is left", left.is_empty(), &left);

        let printed = |command: &mut Command| {
            let done = command.output().unwrap();
            assert!(done.status.success(), "{done:?}");
            String::from_utf8(done.stdout).unwrap()
        };
        for workspace in site.workspaces() {
            workspace.clean(Clean::leftovers()).unwrap();
            let records = workspace.root().join(".okami/processes/");
            let sought = ["-type", "s", "-o", "-name", ".new-*"];
            let left = printed(Command::new("find").arg(records).args(sought));
            self.check("no socket or half-made record is left", left.is_empty(), &left);
        }
        if let Some(contained) = &site.contained {
            let filter = format!("--filter=volume={}", contained.root().display());
            let left = printed(Command::new("docker").args(["ps", "--all", "--quiet", &filter]));
            self.check("no container is left", left.is_empty(), &left);
        }
    }
}
