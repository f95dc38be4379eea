//! The loops that find the first position of an extreme.

#![expect(clippy::extra_unused_type_parameters, reason = "the SIMD level only guides the vectoriser")]

use std::hint::{black_box, select_unpredictable};
use std::mem::MaybeUninit;
use std::slice;

use ndium_host::multiversion;
use ndium_host::simd::Isa;

use super::fold::{self, Folder, Matrix, Reducer};
use super::reducers::{Bounded, Extreme};
use crate::math::order::is_nan;

/// The loops for the least element's position, or if `MAX` for the greatest's.
pub(super) fn folder<T: Bounded, const MAX: bool>() -> Folder {
    Folder {
        size: size_of::<u64>() + size_of::<T>(),
        transposed: Some(2..64),
        along: along_kernel::<T, MAX>(),
        across: across::<T, MAX>,
        merge: merge_kernel::<T, MAX>(),
        finish: None,
        rescue: None,
    }
}

/// Some partials: all their positions, and then all their values, so that a loop over them vectorises.
struct Leaders<'a, T, const MAX: bool> {
    positions: &'a mut [u64],
    values: &'a mut [T],
}

impl<T: Bounded, const MAX: bool> Leaders<'_, T, MAX> {
    /// # Safety
    /// `partials` has room for `len` of them, which are set unless they are `fresh`.
    #[inline(always)]
    unsafe fn new(partials: *mut u8, len: usize, fresh: bool) -> Self {
        // SAFETY: the caller's conditions.
        unsafe {
            let (positions, values) = (partials.cast::<u64>(), partials.cast::<u64>().add(len).cast::<T>());
            if fresh {
                // If nothing beats this value then every element equals it, and the first of those is at 0.
                positions.write_bytes(0, len);
                slice::from_raw_parts_mut(values.cast(), len)
                    .fill(MaybeUninit::new(Extreme::<T, MAX>::START));
            }
            Leaders {
                positions: slice::from_raw_parts_mut(positions, len),
                values: slice::from_raw_parts_mut(values, len),
            }
        }
    }
}

#[inline(always)]
unsafe fn merge<I: Isa, T: Bounded, const MAX: bool>(partials: *mut u8, later: *const u8, len: usize) {
    // SAFETY: both are `len` partials, and apart.
    let (own, positions, values) = unsafe {
        let positions = slice::from_raw_parts(later.cast::<u64>(), len);
        let values = slice::from_raw_parts(later.cast::<u64>().add(len).cast::<T>(), len);
        (Leaders::<T, MAX>::new(partials, len, false), positions, values)
    };
    for i in 0..len {
        let wins = Extreme::<T, MAX>::beats(values[i], own.values[i]);
        own.positions[i] = select_unpredictable(wins, positions[i], own.positions[i]);
        own.values[i] = select_unpredictable(wins, values[i], own.values[i]);
    }
}

/// Finds each row's extreme at full speed, and looks for its position only if it is a new one.
#[inline(always)]
unsafe fn along<I: Isa, T: Bounded, const MAX: bool>(
    partials: *mut u8,
    matrix: &Matrix,
    position: usize,
    fresh: bool,
) {
    // SAFETY: the conditions of `Fold`.
    unsafe {
        let leaders = Leaders::<T, MAX>::new(partials, matrix.rows, fresh);
        for (row, (place, leader)) in leaders.positions.iter_mut().zip(leaders.values).enumerate() {
            let value = fold::total::<Extreme<T, MAX>>(matrix.row(row), matrix.len);
            if Extreme::<T, MAX>::beats(value, *leader) {
                (*place, *leader) = ((position + find(value, matrix.row(row), matrix.len)) as u64, value);
            }
        }
    }
}

/// The first place of `value` or of NaN. A row can lack its own extreme only if foreign code is changing it.
#[inline(always)]
unsafe fn find<T: Bounded>(value: T, row: *const T, len: usize) -> usize {
    /// The elements that are compared before looking for a hit.
    const STRETCH: usize = 256;
    for start in (0..len).step_by(STRETCH) {
        let mut first = u32::MAX;
        for i in 0..STRETCH.min(len - start) as u32 {
            // SAFETY: the index is below `len`.
            let element = unsafe { T::load(row.add(start + i as usize)) };
            first = first.min(select_unpredictable((element == value) | is_nan(element), i, u32::MAX));
        }
        if first != u32::MAX {
            return start + first as usize;
        }
    }
    0
}

unsafe fn across<T: Bounded, const MAX: bool>(
    partials: *mut u8,
    matrix: &Matrix,
    position: usize,
    fresh: bool,
) {
    /// Many short rows are taken several at a time, as one row of whole vectors that is at most this long.
    const GROUPED: usize = 512;

    let (len, mut room) = (matrix.len, [MaybeUninit::<u64>::uninit(); 2 * GROUPED]);
    // Eight of the longest rows just fit. Shorter ones fill a quarter, and up to seven rows more.
    let group = (GROUPED / 4 / len).max(1).next_multiple_of(8);
    let is_grouped = len < GROUPED / 8 && matrix.is_dense::<T>() && matrix.rows >= 4 * group;
    let [groups, rest] = matrix.grouped(is_grouped.then_some(group));
    assert!(!is_grouped || groups.len <= GROUPED);
    // SAFETY: the conditions of `Fold`, and a partial is at most two words.
    unsafe {
        let own = Leaders::<T, MAX>::new(partials, len, fresh);
        if is_grouped {
            let grouped = Leaders::<T, MAX>::new(room.as_mut_ptr().cast(), groups.len, true);
            overtake_kernel::<T, MAX>()(grouped.positions, grouped.values, groups, 0);
            for (row, column) in (0..group).flat_map(|row| (0..len).map(move |column| (row, column))) {
                let (value, leader) = (grouped.values[row * len + column], own.values[column]);
                let place = grouped.positions[row * len + column] * group as u64 + (position + row) as u64;
                let ties = !Extreme::<T, MAX>::beats(leader, value) & (place < own.positions[column]);
                if Extreme::<T, MAX>::beats(value, leader) | ties {
                    (own.positions[column], own.values[column]) = (place, value);
                }
            }
        }
        overtake_kernel::<T, MAX>()(own.positions, own.values, rest, position + matrix.rows - rest.rows);
    }
}

/// Takes in the rows, four at a time. The last may be taken more than once, which changes nothing.
#[inline(always)]
unsafe fn overtake<I: Isa, T: Bounded, const MAX: bool>(
    positions: &mut [u64],
    values: &mut [T],
    matrix: Matrix,
    position: usize,
) {
    const NONE: u32 = 4;
    // Without this, keeping an old position would become a masked store, which is slow.
    let zero = black_box(0);
    for first in (0..matrix.rows).step_by(4) {
        let rows = matrix.four_rows::<T>(first, 1);
        for (column, (place, leader)) in positions.iter_mut().zip(&mut *values).enumerate() {
            let (mut winner, mut best) = (NONE, *leader);
            for (i, row) in rows.into_iter().enumerate() {
                // SAFETY: each row has an element for each partial.
                let value = unsafe { T::load(row.add(column)) };
                let wins = Extreme::<T, MAX>::beats(value, best);
                winner = select_unpredictable(wins, i as u32, winner);
                best = select_unpredictable(wins, value, best);
            }
            let found = (position + first) as u64 + u64::from(winner);
            *place = select_unpredictable(winner == NONE, *place, found) | zero;
            *leader = best;
        }
    }
}

multiversion! {
    fn along_kernel[T, MAX][T: Bounded, const MAX: bool] =
        along(partials: *mut u8, matrix: &Matrix, position: usize, fresh: bool);
    fn overtake_kernel[T, MAX][T: Bounded, const MAX: bool] =
        overtake(positions: &mut [u64], values: &mut [T], matrix: Matrix, position: usize);
    fn merge_kernel[T, MAX][T: Bounded, const MAX: bool] = merge(partials: *mut u8, later: *const u8, len: usize);
}
