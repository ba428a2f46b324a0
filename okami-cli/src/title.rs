//! Keeping a job's command out of this process's own arguments.

use std::fs::{self, OpenOptions};
use std::os::unix::fs::FileExt;

/// Blanks each argument that is one of `words`, where `ps` and `pgrep -f` read them. Otherwise a
/// job's `pkill -f` would end the `okami` that waits for it. Only Linux lets this be done.
pub(crate) fn hide(words: &[String]) -> Option<()> {
    const ARG_START: usize = 48;
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let start: u64 = stat.rsplit_once(") ")?.1.split(' ').nth(ARG_START - 3)?.parse().ok()?;
    let mut arguments = fs::read("/proc/self/cmdline").ok()?;
    let mut words = words.iter().rev().peekable();
    for argument in arguments.split_mut(|&byte| byte == 0).rev().skip(1) {
        if words.next_if(|word| argument == word.as_bytes()).is_some() {
            argument.fill(0);
        }
    }
    OpenOptions::new().write(true).open("/proc/self/mem").ok()?.write_all_at(&arguments, start).ok()
}
