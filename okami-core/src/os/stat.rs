//! The `stat` line of a Linux process, which a container has on any host.

use super::entry::{ProcessEntry, SignalBits};

#[derive(Debug, Clone)]
pub(super) struct Stat<'a> {
    pub entry: ProcessEntry,
    /// The fields after the process's name.
    fields: Vec<&'a str>,
}

impl Stat<'_> {
    pub(super) fn parse(line: &str) -> Option<Stat<'_>> {
        // The name may hold spaces and brackets of its own.
        let (head, rest) = line.rsplit_once(") ")?;
        let (pid, name) = head.split_once(" (")?;
        let mut stat = Stat { entry: ProcessEntry::default(), fields: rest.split(' ').collect() };
        let (state, threads) = (*stat.fields.first()?, stat.field::<u32>(20)?);
        stat.entry = ProcessEntry {
            pid: pid.parse().ok()?,
            name: name.to_owned(),
            parent: stat.field(4)?,
            group: stat.field(5)?,
            session: stat.field(6)?,
            start: stat.field(22)?,
            stopped: state == "T",
            // A process whose first thread has ended shows as a zombie while the others work on.
            zombie: matches!(state, "Z" | "X") && threads <= 1,
            caught: SignalBits(stat.field(34)?),
        };
        Some(stat)
    }

    /// Numbered as in proc_pid_stat(5).
    pub(super) fn field<T: std::str::FromStr>(&self, number: usize) -> Option<T> {
        self.fields.get(number - 3)?.parse().ok()
    }

    /// The foreground group of its terminal, or -1.
    pub(super) fn foreground(&self) -> i32 {
        self.field(8).unwrap_or(-1)
    }

    pub(super) fn blocked(&self) -> SignalBits {
        SignalBits(self.field(32).unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_pose_as_other_fields() {
        let line = format!("7 (a) Z 1 (b) S 5 6 4{}", " 0".repeat(46));
        let ProcessEntry { pid, name, parent, group, session, zombie, .. } =
            Stat::parse(&line).unwrap().entry;
        assert_eq!((pid, &*name, parent, group, session, zombie), (7, "a) Z 1 (b", 5, 6, 4, false));
    }
}
