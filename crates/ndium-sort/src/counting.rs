//! Sorting long rows of one- and two-byte elements, by counting each value.

use std::mem::MaybeUninit;
use std::ops::Range;

use ndium_host::shortage::{OutOfMemory, filled};
use ndium_host::threads::for_each_chunk;

use crate::kernels::Key;
use crate::order::{Keyed, Ranked};
use crate::rows;

/// How many values fall in each slot.
type Counts = Vec<usize>;

/// Whether rows of `len` repay a pass over the table.
pub fn suits_values<T: Keyed>(len: usize) -> bool {
    size_of::<T>() <= 2 && len >= 4 << T::BITS.min(16)
}

/// As [`suits_values`]. Indices are scattered, which is slow among more than a byte's worth of values.
pub fn suits_indices<T: Keyed>(_: &[T], len: usize) -> bool {
    size_of::<T>() == 1 && len >= 1 << 8
}

/// A value's slot in the table is the low bits of its key.
#[inline(always)]
fn slot<T: Keyed>(value: T) -> usize {
    value.key().into() as usize % slots::<T>()
}

const fn slots<T>() -> usize {
    if size_of::<T>() == 1 { 1 << 8 } else { 1 << 16 }
}

/// A value for each slot, in sorted order.
fn in_order<T: Keyed>(descending: bool) -> impl Iterator<Item = (usize, T)> {
    let (slots, value) = (slots::<T>() as i64, |key| T::from_key(T::Key::wrap(key)));
    let least = if value(-1).key().into() < 0 { -slots / 2 } else { 0 };
    let key = move |i| least + if descending { slots - 1 - i } else { i };
    (0..slots).map(key).map(move |key| (key.rem_euclid(slots) as usize, value(key)))
}

fn tally<T: Keyed>(values: &[T]) -> Result<Counts, OutOfMemory> {
    // A run of one value would wait on its own counter, so bytes rotate among several tables.
    let (slots, tables) = (slots::<T>(), if size_of::<T>() == 1 { 4 } else { 1 });
    let mut counts = filled(slots * tables, 0)?;
    let groups = values.chunks_exact(tables);
    groups.remainder().iter().for_each(|&value| counts[slot(value)] += 1);
    for group in groups {
        group.iter().enumerate().for_each(|(table, &value)| counts[table * slots + slot(value)] += 1);
    }
    (slots..slots * tables).for_each(|i| counts[i % slots] += counts[i]);
    counts.truncate(slots);
    Ok(counts)
}

/// The length of the parts that are counted apart. Each has a table to clear and to add.
fn part_len<T>(len: usize) -> usize {
    rows::share_len(len).max(8 * slots::<T>())
}

fn tally_parts<T: Keyed>(row: &[T]) -> Result<Vec<Counts>, OutOfMemory> {
    #[inline(never)]
    fn gather(
        len: usize,
        step: usize,
        tally: &(dyn Fn(Range<usize>) -> Result<Counts, OutOfMemory> + Sync),
    ) -> Result<Vec<Counts>, OutOfMemory> {
        rows::map_parts(len, step, tally).into_iter().collect()
    }
    gather(row.len(), part_len::<T>(row.len()), &|part| tally(&row[part]))
}

/// Sorts each row. Zeros and NaNs come out as their keys give them.
pub fn sort<T: Keyed>(
    from: &[T],
    to: &mut [MaybeUninit<T>],
    len: usize,
    descending: bool,
) -> Result<(), OutOfMemory> {
    for (row, mut to) in from.chunks_exact(len).zip(to.chunks_exact_mut(len)) {
        let parts = tally_parts(row)?;
        for (slot, value) in in_order::<T>(descending) {
            let run;
            (run, to) = to.split_at_mut(parts.iter().map(|counts| counts[slot]).sum());
            run.fill(MaybeUninit::new(value));
        }
    }
    Ok(())
}

/// Writes the indices that sort each row.
pub fn argsort<T: Keyed>(
    from: &[T],
    to: &mut [MaybeUninit<i64>],
    len: usize,
    descending: bool,
) -> Result<(), OutOfMemory> {
    for (row, mut to) in from.chunks_exact(len).zip(to.chunks_exact_mut(len)) {
        let step = part_len::<T>(len);
        let counts = tally_parts(row)?;
        let mut runs: Vec<[_; 256]> = counts.iter().map(|_| std::array::from_fn(|_| [].iter_mut())).collect();
        for (slot, _) in in_order::<T>(descending) {
            for (runs, counts) in runs.iter_mut().zip(&counts) {
                let run;
                (run, to) = to.split_at_mut(counts[slot]);
                runs[slot] = run.iter_mut();
            }
        }
        for_each_chunk(&mut runs, 1, &|first, runs| {
            for ((part, runs), values) in (first..).zip(runs).zip(row[first * step..].chunks(step)) {
                for (i, &value) in values.iter().enumerate() {
                    if let Some(index) = runs[slot(value)].next() {
                        index.write((part * step + i) as i64);
                    }
                }
                // Room is left only if foreign code has changed the row since it was counted.
                runs.iter_mut().flatten().for_each(|index| _ = index.write(0));
            }
        });
    }
    Ok(())
}
