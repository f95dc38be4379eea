//! Sorting elements: they become keys, the keys are sorted, and those become elements again.

use std::mem::MaybeUninit;
use std::slice::from_raw_parts_mut;
use std::sync::atomic::{AtomicBool, Ordering};

use ndium_host::multiversion;
use ndium_host::shortage::{OutOfMemory, room};
use ndium_host::simd::Isa;
use ndium_host::threads::for_each_chunk;
use ndium_host::tuning::sort::PASS_GRAIN;

use crate::kernels::Key;
use crate::order::{Keyed, Ranked, flip};
use crate::rows::written;
use crate::{argsort, counting, quick};

/// Sorts each row of `len` elements, in a block from `rows::for_each_block`.
pub fn sort<T: Keyed>(
    from: &[T],
    to: &mut [MaybeUninit<T>],
    len: usize,
    descending: bool,
    ranks: &[usize],
) -> Result<(), OutOfMemory> {
    let flip = flip::<T::Key>(descending);
    let any_lost = if const { size_of::<T>() == size_of::<T::Key>() } {
        // SAFETY: the two types have one size and alignment.
        let keys = unsafe { from_raw_parts_mut(to.as_mut_ptr().cast(), to.len()) };
        let (keys, any_lost) = sorted_keys(from, keys, len, flip, ranks);
        // SAFETY: the kernel is a safe function, compiled for a level that the processor has.
        for_each_chunk(keys, PASS_GRAIN, &|_, keys| unsafe { decode_in_place_kernel::<T>()(keys, flip) });
        any_lost
    } else if counting::suits_values::<T>(len) {
        counting::sort(from, to, len, descending)?;
        T::NAN.is_some()
    } else {
        let mut room = room(from.len())?;
        let (keys, any_lost) =
            sorted_keys(from, &mut room.spare_capacity_mut()[..from.len()], len, flip, ranks);
        // SAFETY: the kernel is a safe function, compiled for a level that the processor has.
        unsafe { decode_kernel()(keys, to, flip) };
        any_lost
    };
    if T::NAN.is_some() && any_lost {
        // SAFETY: each branch above fills `to`, and the kernel is a safe function.
        unsafe { restore_kernel()(from, written(to), len, flip) };
    }
    Ok(())
}

/// The keys of each row in order, and whether any element cannot be rebuilt from its key.
fn sorted_keys<'a, T: Keyed>(
    from: &[T],
    room: &'a mut [MaybeUninit<T::Key>],
    len: usize,
    flip: T::Key,
    ranks: &[usize],
) -> (&'a mut [T::Key], bool) {
    let any_lost = AtomicBool::new(false);
    for_each_chunk(room, PASS_GRAIN, &|start, room| {
        // SAFETY: the kernel is a safe function, compiled for a level that the processor has.
        if unsafe { encode_kernel()(&from[start..][..room.len()], room, flip) } {
            any_lost.store(true, Ordering::Relaxed);
        }
    });
    // SAFETY: the pieces cover it.
    let (keys, any_lost) = (unsafe { written(room) }, any_lost.into_inner());
    // Lost elements are restored by a search, which needs all the keys in order.
    quick::select_rows(keys, len, if any_lost { &[] } else { ranks });
    (keys, any_lost)
}

/// Sorts elements that no one key can hold, through their indices.
///
/// # Safety
/// `to` is aligned to 8 bytes.
pub unsafe fn sort_by_indices<T: Ranked>(
    from: &[T],
    to: &mut [MaybeUninit<T>],
    len: usize,
    descending: bool,
) {
    const { assert!(size_of::<T>() >= size_of::<i64>()) };
    let (count, to) = (to.len(), to.as_mut_ptr());
    // SAFETY: the indices fit in the front of `to`. Going backwards, an element overwrites only its own
    // index and later ones.
    unsafe {
        argsort::rows(&from, from_raw_parts_mut(to.cast(), count), len, descending, &[]);
        for (number, row) in from[..count].chunks_exact(len).enumerate().rev() {
            for i in (number * len..(number + 1) * len).rev() {
                to.add(i).write(MaybeUninit::new(row[to.cast::<i64>().add(i).read() as usize]));
            }
        }
    }
}

multiversion! {
    fn encode_kernel[T][T: Keyed] = encode(from: &[T], keys: &mut [MaybeUninit<T::Key>], flip: T::Key) -> bool;
    fn decode_kernel[T][T: Keyed] = decode(keys: &[T::Key], to: &mut [MaybeUninit<T>], flip: T::Key);
    fn decode_in_place_kernel[T][T: Keyed] = decode_in_place(keys: &mut [T::Key], flip: T::Key);
    fn restore_kernel[T][T: Keyed] = restore(from: &[T], sorted: &mut [T], len: usize, flip: T::Key);
}

#[inline(always)]
fn encode<I: Isa, T: Keyed>(from: &[T], keys: &mut [MaybeUninit<T::Key>], flip: T::Key) -> bool {
    let mut any_lost = false;
    for (key, value) in keys.iter_mut().zip(from) {
        key.write(value.key() ^ flip);
        any_lost |= value.is_lost();
    }
    any_lost
}

#[inline(always)]
fn decode<I: Isa, T: Keyed>(keys: &[T::Key], to: &mut [MaybeUninit<T>], flip: T::Key) {
    for (value, &key) in to.iter_mut().zip(keys) {
        value.write(T::from_key(key ^ flip));
    }
}

#[inline(always)]
fn decode_in_place<I: Isa, T: Keyed>(keys: &mut [T::Key], flip: T::Key) {
    for key in keys {
        // SAFETY: no element is larger than its key.
        unsafe { std::ptr::from_mut(key).cast::<T>().write(T::from_key(*key ^ flip)) };
    }
}

/// Copies each row's zeros and NaNs, in their first order, over those that were rebuilt from keys.
///
/// They are the only equal elements that can be told apart, so this is what makes the sort stable.
#[inline(always)]
fn restore<I: Isa, T: Keyed>(from: &[T], sorted: &mut [T], len: usize, flip: T::Key) {
    const BATCH: usize = 64;
    let Some(nan) = T::NAN else { return };
    for (from, sorted) in from.chunks_exact(len).zip(sorted.chunks_exact_mut(len)) {
        for key in [T::Key::wrap(0), nan] {
            let start = sorted.partition_point(|value| value.key() ^ flip < key ^ flip);
            let count = sorted[start..].partition_point(|value| value.key() == key);
            let (run, mut next) = (&mut sorted[start..][..count], 0);
            for batch in from.chunks(BATCH) {
                if next == count {
                    break;
                }
                let mut hits = 0u64;
                for (i, value) in batch.iter().enumerate() {
                    hits |= u64::from(value.key() == key) << i;
                }
                while hits != 0 && next < count {
                    run[next] = batch[hits.trailing_zeros() as usize];
                    (hits, next) = (hits & (hits - 1), next + 1);
                }
            }
        }
    }
}
