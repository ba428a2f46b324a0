//! The signals that can be sent to a process.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::os::signal as os;
use crate::{Error, Result};

/// A signal to send. It parses from its name in any letter case, with or without `SIG`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Signal {
    /// Asks it to end.
    Term,
    /// Interrupts it, as Ctrl-C does.
    Int,
    /// Says that its terminal has gone. Many servers reload on it.
    Hup,
    /// Ends it at once.
    Kill,
    /// Means what the program says it means.
    Usr1,
    /// Means what the program says it means.
    Usr2,
    /// Lets a stopped process go on.
    Cont,
    /// Stops it until [`Signal::Cont`].
    Stop,
    /// Ends it, with a core dump if those are on.
    Quit,
}

impl Signal {
    const ALL: [Signal; 9] = {
        use Signal::*;
        [Term, Int, Hup, Kill, Usr1, Usr2, Cont, Stop, Quit]
    };

    pub(crate) fn to_os(self) -> os::OsSignal {
        match self {
            Signal::Term => os::OsSignal::SIGTERM,
            Signal::Int => os::OsSignal::SIGINT,
            Signal::Hup => os::OsSignal::SIGHUP,
            Signal::Kill => os::OsSignal::SIGKILL,
            Signal::Usr1 => os::OsSignal::SIGUSR1,
            Signal::Usr2 => os::OsSignal::SIGUSR2,
            Signal::Cont => os::OsSignal::SIGCONT,
            Signal::Stop => os::OsSignal::SIGSTOP,
            Signal::Quit => os::OsSignal::SIGQUIT,
        }
    }

    fn name(self) -> String {
        os::name(self.to_os() as i32)
    }
}

impl FromStr for Signal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Signal> {
        let upper = text.trim().to_ascii_uppercase();
        let name = upper.strip_prefix("SIG").unwrap_or(&upper);
        Signal::ALL.into_iter().find(|signal| signal.name() == name).ok_or_else(|| {
            let known = Signal::ALL.map(Signal::name).join(" ");
            Error::invalid(format!("there is no signal {text:?}; use one of {known}"))
        })
    }
}
