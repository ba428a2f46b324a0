//! What the kernel shows of a terminal's shell and of the processes around it, which is nothing.

/// The processes that may pass on the shell's output and have work to do, if that can be known.
pub(crate) fn relays_at_work(_shell: i32) -> Option<Vec<i32>> {
    None
}

/// Whether a shell is known to be in the middle of a file.
pub(crate) fn is_reading_script(_shell: i32) -> bool {
    false
}
