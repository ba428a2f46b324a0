//! The processes in a container, by their numbers there. Its kernel is Linux on any host.

use nix::sys::signal::Signal as OsSignal;

use super::recipients::{self, Member};
use super::stat::Stat;

/// Prints what [`ContainerProcesses::parse`] takes. An image need have nothing but a shell.
pub(crate) const LIST: &str =
    r#"for f in /proc/[0-9]*/stat; do read -r l <"$f" && printf '%s\n' "$l"; done 2>/dev/null; :"#;

pub(crate) struct ContainerProcesses<'a> {
    all: Vec<Stat<'a>>,
    /// The child of the container's init.
    leader: Stat<'a>,
}

impl ContainerProcesses<'_> {
    /// From each process's `stat`, one a line.
    pub(crate) fn parse(lines: &str) -> Option<ContainerProcesses<'_>> {
        let all: Vec<Stat> =
            lines.lines().filter_map(Stat::parse).filter(|stat| stat.entry.pid > 1).collect();
        let children = all.iter().filter(|stat| stat.entry.parent == 1);
        let leader = children.min_by_key(|stat| (stat.entry.start, stat.entry.pid))?.clone();
        Some(ContainerProcesses { all, leader })
    }

    /// Whom `signal` is for in the foreground group, as on this machine. A group is negative.
    pub(crate) fn targets(&self, signal: OsSignal) -> Vec<i32> {
        let groups = [self.leader.foreground(), self.leader.entry.group];
        let Some(group) = groups.into_iter().find(|&group| group > 1) else {
            return vec![self.leader.entry.pid];
        };
        let member = |stat: &Stat| Member {
            entry: stat.entry.clone(),
            program: Some(stat.entry.name.clone().into()),
            catches: stat.entry.caught.has(number(signal)),
            blocks: stat.blocked().has(number(signal)),
        };
        let living = self.all.iter().filter(|stat| stat.entry.group == group && !stat.entry.zombie);
        let members: Vec<Member> = living.map(member).collect();
        let chosen =
            recipients::choose(&members, signal).filter(|_| recipients::is_message(signal));
        chosen.map_or(vec![-group], |chosen| chosen.iter().map(|entry| entry.pid).collect())
    }

    /// The leader and the foreground group, if that is another's.
    pub(crate) fn foreground_job(&self) -> Option<(i32, i32)> {
        let (leader, foreground) = (&self.leader.entry, self.leader.foreground());
        (foreground > 1 && foreground != leader.group).then_some((leader.pid, foreground))
    }
}

/// The number that a signal has in a container. Of those that Okami sends, macOS differs on four.
pub(crate) fn number(signal: OsSignal) -> i32 {
    match signal {
        OsSignal::SIGUSR1 => 10,
        OsSignal::SIGUSR2 => 12,
        OsSignal::SIGCONT => 18,
        OsSignal::SIGSTOP => 19,
        other => other as i32,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(pid: i32, name: &str, parent: i32, caught: u64) -> String {
        format!("{pid} ({name}) S {parent} 7 7 0 -1{} {caught} 0\n", " 0".repeat(25))
    }

    #[test]
    fn a_message_goes_to_the_program_that_catches_it_by_its_linux_number() {
        let lines = [line(7, "bash", 1, 0), line(8, "server", 7, 1 << 9), line(9, "tee", 7, 0)];
        let lines = lines.concat();
        let table = ContainerProcesses::parse(&lines).unwrap();
        assert_eq!(table.targets(OsSignal::SIGUSR1), [8]);
        assert_eq!(table.targets(OsSignal::SIGUSR2), [8, 9]);
        assert_eq!(table.targets(OsSignal::SIGHUP), [-7]);
        assert_eq!(table.targets(OsSignal::SIGTERM), [-7]);
    }
}
