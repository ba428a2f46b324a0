//! Telling the process that made a thing from a fork of it, which has only a copy.

/// The process that made a thing.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Host(u32);

impl Host {
    pub(crate) fn current() -> Host {
        Host(std::process::id())
    }

    /// As a fork would have inherited it.
    #[cfg(test)]
    pub(crate) fn inherited() -> Host {
        Host(std::process::id() + 1)
    }

    /// Whether this is that process, and not a fork of it. It is safe in a signal handler.
    pub(crate) fn is_current(self) -> bool {
        self.0 == std::process::id()
    }
}
