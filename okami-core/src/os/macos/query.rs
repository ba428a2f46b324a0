//! Safe forms of the calls that ask the kernel about processes.

use std::ffi::{CStr, c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::ptr;
use std::time::Duration;

use nix::errno::Errno;

/// What `proc_pidinfo` gives for one flavour.
///
/// # Safety
///
/// It must be plain data, and the very struct that the kernel writes for `FLAVOUR`.
pub(super) unsafe trait Info {
    const FLAVOUR: c_int;
}

// SAFETY: as `sys/proc_info.h` pairs them.
unsafe impl Info for libc::proc_bsdinfo {
    const FLAVOUR: c_int = libc::PROC_PIDTBSDINFO;
}

// SAFETY: likewise.
unsafe impl Info for libc::proc_taskinfo {
    const FLAVOUR: c_int = libc::PROC_PIDTASKINFO;
}

// SAFETY: likewise.
unsafe impl Info for libc::proc_vnodepathinfo {
    const FLAVOUR: c_int = libc::PROC_PIDVNODEPATHINFO;
}

/// Fails with `ESRCH` for a process that has begun to exit, and `EPERM` for another user's. It
/// allocates nothing.
pub(super) fn about<T: Info>(pid: i32) -> nix::Result<T> {
    let (mut info, size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as c_int);
    // SAFETY: `info` has room for `size` bytes.
    match unsafe { libc::proc_pidinfo(pid, T::FLAVOUR, 0, info.as_mut_ptr().cast(), size) } {
        ..=0 => Err(Errno::last()),
        // SAFETY: any bytes are a valid `T`.
        _ => Ok(unsafe { info.assume_init() }),
    }
}

/// The path of the program that process `pid` runs.
pub(super) fn path(pid: i32) -> Option<Vec<u8>> {
    let mut path = vec![0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: `path` has room for its length.
    let length = unsafe { libc::proc_pidpath(pid, path.as_mut_ptr().cast(), path.len() as u32) };
    path.truncate(usize::try_from(length).ok().filter(|&length| length > 0)?);
    Some(path)
}

/// It answers for a zombie too. Its times are for [`duration`].
pub(super) fn resources(pid: i32) -> nix::Result<libc::rusage_info_v1> {
    let mut info = MaybeUninit::<libc::rusage_info_v1>::zeroed();
    // SAFETY: despite its declared type, the last argument points at this version's struct itself.
    Errno::result(unsafe {
        libc::proc_pid_rusage(pid, libc::RUSAGE_INFO_V1, info.as_mut_ptr().cast())
    })?;
    // SAFETY: it is plain data.
    Ok(unsafe { info.assume_init() })
}

/// From the unit of `mach_absolute_time`, which is a nanosecond only on Intel.
pub(super) fn duration(ticks: u64) -> Duration {
    // The declaration in `libc` is deprecated.
    unsafe extern "C" {
        safe fn mach_timebase_info(numerator_and_denominator: &mut [u32; 2]) -> c_int;
    }
    let mut ratio = [1; 2];
    mach_timebase_info(&mut ratio);
    let nanoseconds = u128::from(ticks) * u128::from(ratio[0]) / u128::from(ratio[1].max(1));
    Duration::from_nanos(nanoseconds.try_into().unwrap_or(u64::MAX))
}

/// The value of a `sysctl` by its numbers.
pub(super) fn by_numbers<const N: usize>(mut name: [c_int; N]) -> io::Result<Vec<u8>> {
    // SAFETY: `sized` passes null or room for `size` bytes, and nothing is set.
    sized(|to, size| unsafe {
        libc::sysctl(name.as_mut_ptr(), N as u32, to, size, ptr::null_mut(), 0)
    })
}

/// The value of a `sysctl` by its name.
pub(super) fn by_name(name: &CStr) -> io::Result<Vec<u8>> {
    // SAFETY: as in `by_numbers`.
    sized(|to, size| unsafe { libc::sysctlbyname(name.as_ptr(), to, size, ptr::null_mut(), 0) })
}

/// Asks for a value's size, and then for the value.
fn sized(mut ask: impl FnMut(*mut c_void, &mut usize) -> c_int) -> io::Result<Vec<u8>> {
    // `KERN_PROCARGS2` gives the wrong bytes, and no error, unless it has room to spare.
    const SPARE: usize = 64;
    let mut tries = 0;
    loop {
        let mut size = 0;
        Errno::result(ask(ptr::null_mut(), &mut size))?;
        size += SPARE;
        let mut value = vec![0u8; size];
        match Errno::result(ask(value.as_mut_ptr().cast(), &mut size)) {
            // It has grown meanwhile.
            Err(Errno::ENOMEM) if tries < 100 => tries += 1,
            Err(errno) => return Err(errno.into()),
            Ok(_) => {
                value.truncate(size);
                return Ok(value);
            }
        }
    }
}
