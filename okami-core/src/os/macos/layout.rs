//! Reading the bytes that `sysctl` gives about processes. Its tests run on Linux too.

use crate::os::entry::{ProcessEntry, SignalBits};

/// The size of `struct kinfo_proc` in `sys/sysctl.h`, which `libc` lacks, and its fields' offsets.
/// They are the same on both 64-bit architectures.
const ROW: usize = 648;
const START_SECONDS: usize = 0;
const START_MICROSECONDS: usize = 8;
const STATE: usize = 36;
const PID: usize = 40;
const CAUGHT: usize = 236;
const NAME: std::ops::Range<usize> = 243..259;
const PARENT: usize = 560;
const GROUP: usize = 564;

const STOPPED: u8 = 4;
const ZOMBIE: u8 = 5;

/// The rows of a `KERN_PROC` answer, which holds no sessions. Starts are microseconds since 1970.
pub(super) fn entries(bytes: &[u8]) -> impl Iterator<Item = ProcessEntry> {
    bytes.as_chunks::<ROW>().0.iter().map(|row| {
        let int = |at| i32::from_le_bytes(field(row, at));
        let seconds = u64::from_le_bytes(field(row, START_SECONDS));
        ProcessEntry {
            pid: int(PID),
            name: String::from_utf8_lossy(until_nul(&row[NAME])).into_owned(),
            parent: int(PARENT),
            group: int(GROUP),
            session: -1,
            start: seconds.wrapping_mul(1_000_000).wrapping_add(int(START_MICROSECONDS) as u64),
            stopped: row[STATE] == STOPPED,
            zombie: row[STATE] == ZOMBIE,
            caught: SignalBits(int(CAUGHT).cast_unsigned().into()),
        }
    })
}

fn field<const N: usize>(row: &[u8; ROW], at: usize) -> [u8; N] {
    std::array::from_fn(|index| row[at + index])
}

pub(super) fn until_nul(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]
}

/// The arguments and the variables in a `KERN_PROCARGS2` answer, each of them ended by a NUL.
///
/// Before them come the number of arguments, the program's path and some padding. An empty first
/// argument passes for padding, which costs a variable; no argument ever passes for a variable.
pub(super) fn arguments_and_variables(bytes: &[u8]) -> (&[u8], &[u8]) {
    let Some((count, rest)) = bytes.split_first_chunk() else { return (&[], &[]) };
    let rest = &rest[until_nul(rest).len()..];
    let words = &rest[rest.iter().take_while(|&&byte| byte == 0).count()..];
    let arguments =
        words.split_inclusive(|&byte| byte == 0).take(u32::from_le_bytes(*count) as usize);
    words.split_at(arguments.map(<[u8]>::len).sum())
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;

    /// `struct kinfo_proc`, with each run of fields that is not read as one of the same shape.
    #[repr(C)]
    struct Declared {
        start: (i64, i32),
        spaces: [u64; 2],
        flag: i32,
        state: u8,
        pid: i32,
        old_parent_and_descriptor: [i32; 2],
        stack_and_thread: [u64; 2],
        debugger_to_load: [i32; 5],
        channel_and_message: [u64; 2],
        swapped_and_slept: [u32; 2],
        timer_time_and_ticks: [u64; 4 + 2 + 3],
        trace_flag: i32,
        trace_node: u64,
        signal_list: i32,
        text_node: u64,
        holds_mask_and_ignored: [u32; 3],
        caught: u32,
        priorities: [u8; 3],
        name: [u8; 17],
        group_and_area: [u64; 2],
        status_and_accounting: [u16; 2],
        usage_address_and_session: [u64; 3],
        process_credentials: [u64; 9 + 1 + 3],
        user_credentials: [u32; 3 + 16],
        address_space: [u64; 8],
        parent: i32,
        group: i32,
        jobs_device_and_foreground: [i32; 3],
        terminal_session: u64,
        message_to_spare: [i32; 2 + 1 + 2 + 1 + 3 + 4],
    }

    #[test]
    fn the_offsets_are_those_of_the_declaration() {
        assert_eq!(size_of::<Declared>(), ROW);
        assert_eq!([offset_of!(Declared, state), offset_of!(Declared, pid)], [STATE, PID]);
        assert_eq!(
            [offset_of!(Declared, caught), offset_of!(Declared, name)],
            [CAUGHT, NAME.start]
        );
        assert_eq!([offset_of!(Declared, parent), offset_of!(Declared, group)], [PARENT, GROUP]);
    }

    #[test]
    fn only_whole_rows_are_read_and_a_name_may_fill_its_field() {
        let mut bytes = vec![0; ROW * 2 - 1];
        for (at, byte) in [(START_SECONDS, 2), (START_MICROSECONDS, 5), (PID, 9), (STATE, ZOMBIE)] {
            bytes[at] = byte;
        }
        bytes[NAME.start..=NAME.end].fill(b'x');
        let [entry] = &entries(&bytes).collect::<Vec<_>>()[..] else { panic!("not one row") };
        assert_eq!((entry.pid, entry.start, entry.zombie), (9, 2_000_005, true));
        assert_eq!(entry.name, "x".repeat(16));
    }

    #[test]
    fn an_argument_never_passes_for_a_variable() {
        let variables = |bytes| arguments_and_variables(bytes).1;
        let whole = b"\x03\0\0\0/bin/grep\0\0\0grep\0\0JOB=1\0A=b\0";
        assert_eq!(arguments_and_variables(whole), (&b"grep\0\0JOB=1\0"[..], &b"A=b\0"[..]));
        assert_eq!(variables(b"\x02\0\0\0/bin/grep\0\0\0\0JOB=1\0A=b\0C=d\0"), b"C=d\0");
        assert!((0..whole.len() - 4).all(|cut| variables(&whole[..cut]).is_empty()));
    }
}
