//! Measures elapsed time, processor time and heap memory.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::time::{Duration, Instant};

use nix::time::ClockId;

use crate::Result;

/// One go at what is being timed.
pub(crate) type Trial<'a> = Box<dyn FnMut() -> Result + 'a>;

/// The seconds that each go took, in rising order. The contenders take `turns` of so many `goes`,
/// so that all meet the same noise. `between` runs before each turn, and is not timed.
pub(crate) fn in_turns<const N: usize>(
    mut contenders: [Trial; N],
    turns: usize,
    goes: usize,
    between: impl Fn() -> Result,
) -> Result<[Vec<f64>; N]> {
    let mut all = [const { Vec::new() }; N];
    for _ in 0..turns {
        for (trial, times) in contenders.iter_mut().zip(&mut all) {
            between()?;
            for _ in 0..goes {
                let started = Instant::now();
                trial()?;
                times.push(started.elapsed().as_secs_f64());
            }
        }
    }
    all.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    Ok(all)
}

pub(crate) fn percentile(sorted: &[f64], percent: usize) -> f64 {
    sorted[(sorted.len() * percent / 100).min(sorted.len() - 1)]
}

/// The processor time that `work` takes on this thread, so that other load matters little.
pub(crate) fn cpu_time(work: impl FnOnce()) -> Duration {
    let now = || Duration::from(ClockId::CLOCK_THREAD_CPUTIME_ID.now().expect("a thread clock"));
    let start = now();
    work();
    now() - start
}

/// The bytes of heap that the value from `build` holds.
pub(crate) fn heap_size<T>(build: impl FnOnce() -> T) -> usize {
    let before = HELD.get();
    let _value = build();
    HELD.get().wrapping_sub(before)
}

thread_local! {
    /// Not atomic, so that counting does not slow whoever allocates most.
    static HELD: Cell<usize> = const { Cell::new(0) };
}

fn count(gained: usize, freed: usize) {
    HELD.set(HELD.get().wrapping_add(gained).wrapping_sub(freed));
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system allocator unchanged, and counting does not allocate.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        // SAFETY: the caller's promises are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        // SAFETY: as for `alloc`.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        // SAFETY: as for `alloc`, and `pointer` came from `System`.
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, layout.size());
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}
