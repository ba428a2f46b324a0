//! What a process, or a whole group, is doing about its terminal.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Activity {
    /// It is blocked on the terminal and on nothing else.
    Reading,
    /// It watches the terminal among other things: descriptors, the clock, work of its own.
    Multiplexing,
    Running,
    /// It is blocked on something else.
    Elsewhere,
    /// It is blocked, and the kernel does not say on what.
    Asleep,
    /// We may not look.
    Unknown,
}

impl Activity {
    /// The activity of a process group. With `timed`, a read of the terminal has a timeout.
    pub(super) fn of_group(members: &[Activity], timed: bool) -> Activity {
        use Activity::*;
        if members.contains(&Reading) {
            return if timed || members.contains(&Running) { Multiplexing } else { Reading };
        }
        let ranked = [Multiplexing, Unknown, Asleep, Running];
        ranked.into_iter().find(|one| members.contains(one)).unwrap_or(Elsewhere)
    }

    /// Whether this is waiting for input, if it is evidence either way.
    pub(crate) fn is_waiting(self) -> Option<bool> {
        match self {
            Activity::Reading => Some(true),
            Activity::Running | Activity::Elsewhere => Some(false),
            Activity::Multiplexing | Activity::Asleep | Activity::Unknown => None,
        }
    }

    /// Whether it is known to watch the terminal.
    pub(crate) fn watches(self) -> bool {
        matches!(self, Activity::Reading | Activity::Multiplexing)
    }
}

#[cfg(test)]
mod tests {
    use super::Activity::{self, *};

    #[test]
    fn a_member_that_is_merely_asleep_leaves_waiting_unknown() {
        let waiting = |members| Activity::of_group(members, false).is_waiting();
        assert_eq!(waiting(&[Asleep]), None);
        assert_eq!(waiting(&[Running, Asleep]), None);
        assert_eq!(waiting(&[Running, Elsewhere]), Some(false));
        assert_eq!(waiting(&[Reading, Elsewhere]), Some(true));
        assert_eq!(waiting(&[Reading, Running]), None);
    }
}
