//! Asking the kernel whether a process is blocked. It does not say on what.

use nix::errno::Errno;

use super::query;
use crate::os::activity::Activity;

/// What process `pid` is doing, as far as that bears on its terminal.
pub(in crate::os) fn activity(pid: i32, _terminal: u64) -> Activity {
    match query::about::<libc::proc_taskinfo>(pid) {
        Ok(task) if task.pti_numrunning == 0 => Activity::Asleep,
        Ok(task) if task.pti_numrunning >= task.pti_threadnum => Activity::Running,
        // It has just ended, so the job is on the move.
        Err(Errno::ESRCH) => Activity::Running,
        // One of its threads may be reading while the others work, or it is another user's.
        _ => Activity::Unknown,
    }
}
