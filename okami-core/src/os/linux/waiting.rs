//! Asking the kernel whether a process is blocked on a terminal.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};

use super::table::{is_gone, numbered, text};
use crate::os::activity::Activity;
use crate::os::stat::Stat;

/// More descriptors than this in one wait are not worth looking through.
const MAX_DESCRIPTORS: usize = 4096;

/// What process `pid` is doing about the terminal with device number `terminal`.
pub(in crate::os) fn activity(pid: i32, terminal: u64) -> Activity {
    let process = ProcessProbe { pid, terminal };
    let threads = numbered(&format!("/proc/{pid}/task"))
        .and_then(|ids| ids.into_iter().map(|id| process.thread(id)).collect());
    let threads: Vec<Option<Activity>> = match threads {
        Ok(threads) => threads,
        // Something has just ended, so the job is on the move.
        Err(error) if is_gone(&error) && fs::exists("/proc/self/syscall").unwrap_or(true) => {
            return Activity::Running;
        }
        Err(_) => return by_state(pid),
    };
    let any = |activity| threads.contains(&Some(activity));
    let busy = any(Activity::Running) || any(Activity::Elsewhere);
    // A server that keeps one thread on its keys is no more at a prompt than one that polls them.
    if any(Activity::Multiplexing) || (any(Activity::Reading) && busy) {
        return Activity::Multiplexing;
    }
    [Activity::Reading, Activity::Running, Activity::Asleep]
        .into_iter()
        .find(|&a| any(a))
        .unwrap_or(Activity::Elsewhere)
}

/// The state of each thread of `pid`, which anyone may see.
pub(super) fn states(pid: i32) -> io::Result<Vec<char>> {
    let state = |id| Stat::parse(&text(&format!("/proc/{pid}/task/{id}/stat")).ok()?)?.field(3);
    Ok(numbered(&format!("/proc/{pid}/task"))?.into_iter().filter_map(state).collect())
}

pub(super) fn is_at_work(state: &char) -> bool {
    matches!(state, 'R' | 'D')
}

/// For a process whose system calls we may not see.
fn by_state(pid: i32) -> Activity {
    match states(pid) {
        Ok(states) if states.iter().all(is_at_work) => Activity::Running,
        Ok(states) if states.iter().all(|&state| state == 'S') => Activity::Asleep,
        Err(error) if is_gone(&error) => Activity::Running,
        // One of its threads may be reading while the others work.
        _ => Activity::Unknown,
    }
}

struct ProcessProbe {
    pid: i32,
    terminal: u64,
}

impl ProcessProbe {
    /// `None` for a thread that only waits for another thread, a child or a signal.
    fn thread(&self, id: i32) -> io::Result<Option<Activity>> {
        let line = text(&format!("/proc/{}/task/{id}/syscall", self.pid))?;
        let mut words = line.split_whitespace();
        let Some(call) = words.next().and_then(|word| word.parse::<libc::c_long>().ok()) else {
            return Ok(Some(Activity::Running));
        };
        let mut args = [0u64; 6];
        for (arg, word) in args.iter_mut().zip(words) {
            *arg = u64::from_str_radix(word.trim_start_matches("0x"), 16).unwrap_or(0);
        }
        let [first, second, third, fourth, fifth, _] = args;
        let has_milliseconds = |arg: u64| arg as i32 >= 0;
        let (inputs, timed) = match call {
            libc::SYS_read | libc::SYS_readv => (vec![first as i32], false),
            libc::SYS_pselect6 => (self.selected(first, second)?, fifth != 0),
            libc::SYS_ppoll => (self.polled(first, second)?, third != 0),
            libc::SYS_epoll_pwait => (self.in_epoll(first)?, has_milliseconds(fourth)),
            libc::SYS_epoll_pwait2 => (self.in_epoll(first)?, fourth != 0),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_select => (self.selected(first, second)?, fifth != 0),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_poll => (self.polled(first, second)?, has_milliseconds(third)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_epoll_wait => (self.in_epoll(first)?, has_milliseconds(fourth)),
            // A call with a timeout goes on under this number after a stop, with its old arguments.
            libc::SYS_restart_syscall => {
                match text(&format!("/proc/{}/task/{id}/wchan", self.pid)).unwrap_or_default() {
                    name if name.contains("poll") => {
                        (self.polled(first, second)?, has_milliseconds(third))
                    }
                    name if name.contains("futex") => return Ok(None),
                    name if name.contains("sleep") => return Ok(Some(Activity::Elsewhere)),
                    _ => return Ok(self.out_of_call(id)?.or(Some(Activity::Asleep))),
                }
            }
            libc::SYS_futex
            | libc::SYS_wait4
            | libc::SYS_waitid
            | libc::SYS_rt_sigsuspend
            | libc::SYS_rt_sigtimedwait => return Ok(None),
            _ => return Ok(Some(Activity::Elsewhere)),
        };
        let on_terminal = inputs.iter().filter(|&&fd| self.is_terminal(fd)).count();
        Ok(Some(match on_terminal {
            0 => Activity::Elsewhere,
            _ if let Some(other) = self.out_of_call(id)? => other,
            all if all == inputs.len() && !timed => Activity::Reading,
            _ => Activity::Multiplexing,
        }))
    }

    /// What a thread does if it no longer sleeps in the call that the kernel shows. One that a
    /// signal has woken is shown in it still, while a debugger holds it or its end is held up.
    fn out_of_call(&self, id: i32) -> io::Result<Option<Activity>> {
        let line = text(&format!("/proc/{}/task/{id}/stat", self.pid))?;
        let stat = Stat::parse(&line).ok_or(io::ErrorKind::InvalidData)?;
        let is_ending =
            stat.field(9).is_some_and(|flags: u32| flags & libc::PF_EXITING as u32 != 0);
        Ok(match stat.field(3) {
            Some('S') if !is_ending => None,
            Some('T' | 't') => Some(Activity::Elsewhere),
            _ => Some(Activity::Running),
        })
    }

    fn is_terminal(&self, fd: i32) -> bool {
        // `/dev/tty` has a number of its own, and for the foreground group it is this terminal.
        let numbers = [self.terminal, libc::makedev(5, 0)];
        fs::metadata(format!("/proc/{}/fd/{fd}", self.pid))
            .is_ok_and(|file| numbers.contains(&file.rdev()))
    }

    fn memory(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        if address == 0 {
            return Ok(Vec::new());
        }
        let mut bytes = vec![0; length];
        File::open(format!("/proc/{}/mem", self.pid))?.read_exact_at(&mut bytes, address)?;
        Ok(bytes)
    }

    fn selected(&self, count: u64, set: u64) -> io::Result<Vec<i32>> {
        let count = (count as u32 as usize).min(MAX_DESCRIPTORS);
        let bits = self.memory(set, count.div_ceil(8))?;
        let is_set = |fd: &usize| bits.get(fd / 8).is_some_and(|byte| byte >> (fd % 8) & 1 == 1);
        Ok((0..count).filter(is_set).map(|fd| fd as i32).collect())
    }

    fn polled(&self, array: u64, count: u64) -> io::Result<Vec<i32>> {
        let bytes = self.memory(array, (count as usize).min(MAX_DESCRIPTORS) * 8)?;
        let inputs = bytes.as_chunks::<8>().0.iter().filter_map(|&[a, b, c, d, e, f, _, _]| {
            let (fd, events) = (i32::from_ne_bytes([a, b, c, d]), i16::from_ne_bytes([e, f]));
            (fd >= 0 && events & libc::POLLIN != 0).then_some(fd)
        });
        Ok(inputs.collect())
    }

    fn in_epoll(&self, epoll: u64) -> io::Result<Vec<i32>> {
        let info = fs::read_to_string(format!("/proc/{}/fdinfo/{}", self.pid, epoll as i32))?;
        let inputs = info.lines().filter_map(|line| {
            let mut words = line.strip_prefix("tfd:")?.split_whitespace();
            let fd = words.next()?.parse().ok()?;
            let events = u32::from_str_radix(words.nth(1)?, 16).ok()?;
            (events & libc::EPOLLIN as u32 != 0).then_some(fd)
        });
        Ok(inputs.take(MAX_DESCRIPTORS).collect())
    }
}
