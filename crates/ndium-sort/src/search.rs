//! Finding many values in one sorted row.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;

use ndium_host::shortage::filled;
use ndium_host::threads::for_each_chunk;
use ndium_host::tuning::sort::{PASS_GRAIN, SEARCH_BATCH, SEARCH_GRAIN};

use crate::order::Ranked;

pub fn indices<T: Ranked>(sorted: &[T], values: &[T], right: bool, to: &mut [MaybeUninit<i64>]) {
    answer_each(sorted, values, right, to, |index, _| index as i64);
}

pub fn contains<T: Ranked>(sorted: &[T], values: &[T], to: &mut [MaybeUninit<bool>]) {
    if let Some((least, table)) = table(sorted, values.len()) {
        return for_each_chunk(to, PASS_GRAIN, &|start, to| {
            for (found, value) in to.iter_mut().zip(&values[start..]) {
                let slot = (value.rank()[0].wrapping_sub(least) as u64).min(table.len() as u64 - 1);
                found.write(table[slot as usize] & !value.is_nan());
            }
        });
    }
    answer_each(sorted, values, false, to, |index, value| {
        sorted.get(index).is_some_and(|found| found.rank() == value.rank()) & !value.is_nan()
    });
}

/// The least rank, and whether each from there on is in `sorted`, if they are close enough for that to
/// be quicker than searching. The last entry is false, and stands for every rank outside.
fn table<T: Ranked>(sorted: &[T], searches: usize) -> Option<(i64, Vec<bool>)> {
    let (least, most) = (sorted.first()?.rank()[0], sorted.last()?.rank()[0]);
    let span = usize::try_from(most.checked_sub(least)?).ok()?;
    if T::WORDS > 1 || span / 8 + sorted.len() / 8 > searches {
        return None;
    }
    let mut table = filled(span + 2, false).ok()?;
    for value in sorted {
        *table[..=span].get_mut(value.rank()[0].wrapping_sub(least) as usize)? = true;
    }
    Some((least, table))
}

fn answer_each<T: Ranked, R: Send + Sync>(
    sorted: &[T],
    values: &[T],
    right: bool,
    to: &mut [MaybeUninit<R>],
    answer: impl Fn(usize, T) -> R + Sync,
) {
    for_each_chunk(to, SEARCH_GRAIN, &|start, to| {
        let (batches, rest) = values[start..][..to.len()].as_chunks::<SEARCH_BATCH>();
        let (to, to_rest) = to.as_chunks_mut::<SEARCH_BATCH>();
        for (batch, to) in batches.iter().zip(to) {
            for (i, index) in bisect(sorted, batch, right).into_iter().enumerate() {
                to[i].write(answer(index, batch[i]));
            }
        }
        for (&value, to) in rest.iter().zip(to_rest) {
            to.write(answer(bisect(sorted, &[value], right)[0], value));
        }
    });
}

/// How many of `sorted` are below each value, or with `right` not above it.
#[inline(never)]
fn bisect<T: Ranked, const N: usize>(sorted: &[T], values: &[T; N], right: bool) -> [usize; N] {
    // Not above a rank is below the next one. Only the greatest 64-bit integers have no next.
    let (ranks, last) = (values.map(T::rank), T::WORDS - 1);
    let mut bounds = ranks;
    bounds.iter_mut().for_each(|bound| bound[last] = bound[last].saturating_add(right.into()));

    let (mut indices, mut len) = ([0; N], sorted.len());
    while len > 0 {
        let half = len.div_ceil(2);
        for (index, bound) in indices.iter_mut().zip(&bounds) {
            // SAFETY: `index + len` never exceeds the row's length, whatever the comparisons give.
            let own = unsafe { sorted.get_unchecked(*index + half - 1) }.rank();
            let is_below = (own[0] < bound[0]) | (T::WORDS > 1) & (own[0] == bound[0]) & (own[1] < bound[1]);
            *index = select_unpredictable(is_below, *index + half, *index);
        }
        len -= half;
    }
    std::array::from_fn(|i| if right && ranks[i][last] == i64::MAX { sorted.len() } else { indices[i] })
}
