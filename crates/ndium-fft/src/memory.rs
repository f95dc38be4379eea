//! Working memory and tables. None of it aborts when it cannot be had.

use std::any::Any;
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{ops::Range, slice};

use ndium_host::{shortage, threads};
use num_complex::Complex;

use crate::Real;
use crate::lines::Lines;

/// This many bytes could not be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfMemory(pub usize);

pub type Result<T = ()> = std::result::Result<T, OutOfMemory>;

/// Gives the start of so many bytes, aligned for `f64`, and what keeps them alive. It is the caller's, so
/// that copies of long lines come from its cache of buffers.
pub type Allocate = fn(usize) -> Option<(*mut u8, Box<dyn Any>)>;

/// One uninitialised line, and what keeps it alive.
pub fn line<E>(allocate: Allocate, len: usize) -> Result<(Lines<E>, Box<dyn Any>)> {
    let bytes = len.saturating_mul(size_of::<E>());
    let (start, owner) = allocate(bytes).ok_or(OutOfMemory(bytes))?;
    Ok((Lines::consecutive(start.cast()), owner))
}

/// `entry(0)` to `entry(len - 1)`.
pub fn table<E>(len: usize, mut entry: impl FnMut(usize) -> E) -> Result<Vec<E>> {
    let mut table = shortage::room(len).map_err(OutOfMemory)?;
    ndium_host::interrupt::pieces(0..len).for_each(|piece| table.extend(piece.map(&mut entry)));
    Ok(table)
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct CacheLine(#[expect(dead_code)] [u8; 64]);

/// Lends `len` aligned numbers, left over from the thread's last loan. Panels bound it to a few megabytes.
pub fn with_workspace<T: Real>(len: usize, work: impl FnOnce(&mut [Complex<T>])) -> Result {
    thread_local!(static IDLE: Cell<Vec<CacheLine>> = const { Cell::new(Vec::new()) });

    let needed = (len * size_of::<Complex<T>>()).div_ceil(size_of::<CacheLine>());
    let mut memory = IDLE.try_with(Cell::take).unwrap_or_default();
    if memory.len() < needed {
        memory = table(needed, |_| CacheLine([0; 64]))?;
    }
    // SAFETY: the memory is initialised and holds `len` numbers, and any bits are a number.
    work(unsafe { slice::from_raw_parts_mut(memory.as_mut_ptr().cast(), len) });
    // A thread that is exiting frees it instead.
    let _ = IDLE.try_with(|idle| idle.set(memory));
    Ok(())
}

/// [`threads::for_each_range`] for tasks that may run out of memory.
pub fn try_for_each_range(
    len: usize,
    grain: usize,
    task: &(dyn Fn(Range<usize>) -> Result + Sync),
) -> Result {
    let lacking = AtomicUsize::new(0);
    threads::for_each_range(len, grain, &|part| {
        if let Err(OutOfMemory(bytes)) = task(part) {
            lacking.store(bytes, Ordering::Relaxed);
        }
    });
    match lacking.into_inner() {
        0 => Ok(()),
        bytes => Err(OutOfMemory(bytes)),
    }
}
