//! What the kernel shows of a terminal's shell and of the processes around it.

use std::fs;
use std::os::unix::fs::FileTypeExt;

use super::table::{self, numbered, text};
use super::waiting::{is_at_work, states};
use crate::os::entry::ProcessEntry;

/// The processes that may pass on the output of this keeper's shell, as `tee` does in
/// `> >(tee log)`, and have work to do. `None` if there is no other process to look at.
pub(crate) fn relays_at_work(shell: i32) -> Option<Vec<i32>> {
    let keeper = std::process::id().cast_signed();
    let is_alone = |pid: i32| {
        let children = text(&format!("/proc/{pid}/task/{pid}/children"));
        children.is_ok_and(|all| all.split_whitespace().all(|child| child.parse() == Ok(shell)))
    };
    // The shell first, since the keeper adopts what the shell's children leave behind.
    if is_alone(shell) && is_alone(keeper) {
        return None;
    }
    let reads_pipe = |pid: i32| {
        fs::metadata(format!("/proc/{pid}/fd/0")).map(|fd| fd.file_type().is_fifo()).ok()
    };
    let look = || -> Vec<i32> {
        let all = table::below(keeper).unwrap_or_default();
        let name = all.iter().find(|one| one.pid == shell).map(|shell| &shell.name);
        let is_relay = |one: &&ProcessEntry| match reads_pipe(one.pid) {
            // A background job has a group of its own, whose leader does not read a pipe.
            Some(true) => one.group == shell || reads_pipe(one.group) != Some(false),
            // It has just been forked, and has yet to take its pipe.
            _ => one.group == shell && one.pid != shell && Some(&one.name) == name,
        };
        let relays = all.iter().filter(is_relay).map(|one| one.pid);
        relays
            .filter(|&pid| states(pid).is_ok_and(|states| states.iter().any(is_at_work)))
            .collect()
    };
    // Processes are seen one by one, so one may have woken another that we had passed.
    Some([look(), look()].concat())
}

/// Whether a shell is known to be in the middle of a file. All but bash keep it open meanwhile.
pub(crate) fn is_reading_script(shell: i32) -> bool {
    let is_script = |fd: i32| {
        let info = text(&format!("/proc/{shell}/fdinfo/{fd}")).ok()?;
        let flags = info.lines().find_map(|line| line.strip_prefix("flags:"))?;
        let flags = i32::from_str_radix(flags.trim(), 8).ok()?;
        let is_read = flags & libc::O_ACCMODE == libc::O_RDONLY;
        let path = fs::read_link(format!("/proc/{shell}/fd/{fd}")).ok()?;
        // zsh keeps its compiled functions open for good.
        Some(is_read && path.is_file() && path.extension().is_none_or(|kind| kind != "zwc"))
    };
    let open = numbered(&format!("/proc/{shell}/fd")).unwrap_or_default();
    open.into_iter().any(|fd| is_script(fd) == Some(true))
}
