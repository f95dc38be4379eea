//! Sorting networks, for rows that fit in registers.
//!
//! `R` registers are a matrix whose columns are the lanes, and it is sorted column after column. That
//! puts neighbours in different registers, so most steps compare whole registers and need no shuffle.
//! The columns are sorted alone, merged in pairs by Batcher's bitonic method, and then transposed.

#![allow(unsafe_op_in_unsafe_fn, reason = "all of it rests on the conditions of `sort_rows`")]

use super::Key;
use super::vector::Vector;

const MOST_REGISTERS: usize = 16;

/// Repeats a block for each listed value. A loop that the compiler kept would put the registers in memory.
macro_rules! unrolled {
    ($name:pat in [$($value:expr),+] $body:block) => { $({ let $name = $value; $body })+ };
}

pub const fn capacity<V: Vector>() -> usize {
    MOST_REGISTERS * V::LANES
}

/// # Safety
/// The processor has `V`, and `len` is from 1 to its [`capacity`].
#[inline(always)]
pub unsafe fn sort_rows<V: Vector>(mut keys: &mut [V::Key], len: usize) {
    if keys.len() >= V::LANES * len {
        keys = match len {
            ..=4 => sort_abreast::<V, 4>(keys, len),
            5..=8 => sort_abreast::<V, 8>(keys, len),
            9..=12 => sort_abreast::<V, 12>(keys, len),
            _ => keys,
        };
    }
    // A masked store stalls a load of anything that it spans, such as the next row. So even rows go first.
    let rows = keys.len() / len;
    for step in 0..rows {
        let index = if 2 * step < rows { 2 * step } else { 2 * (step - rows.div_ceil(2)) + 1 };
        let row = &mut keys[index * len..][..len];
        match len.div_ceil(V::LANES) {
            1 => sort::<V, 1>(row),
            2 => sort::<V, 2>(row),
            3..=4 => sort::<V, 4>(row),
            5..=8 => sort::<V, 8>(row),
            _ => sort::<V, MOST_REGISTERS>(row),
        }
    }
}

/// Sorts rows of at most `R` keys with one in each lane, and returns the rows that are left over.
#[inline(always)]
unsafe fn sort_abreast<V: Vector, const R: usize>(keys: &mut [V::Key], len: usize) -> &mut [V::Key] {
    let mut groups = keys.chunks_exact_mut(V::LANES * len);
    let mut matrix = [V::splat(V::Key::MAX); R];
    for group in &mut groups {
        let (group, cells) = (group.as_mut_ptr(), matrix.as_mut_ptr().cast::<V::Key>());
        for i in 0..len {
            for lane in 0..V::LANES {
                *cells.add(i * V::LANES + lane) = *group.add(lane * len + i);
            }
        }
        sort_columns(&mut matrix);
        let cells = matrix.as_ptr().cast::<V::Key>();
        for i in 0..len {
            for lane in 0..V::LANES {
                *group.add(lane * len + i) = *cells.add(i * V::LANES + lane);
            }
        }
    }
    groups.into_remainder()
}

/// Sorts a row that fills more than half of `R` registers, or part of one.
#[inline(always)]
unsafe fn sort<V: Vector, const R: usize>(row: &mut [V::Key]) {
    let (len, row) = (row.len(), row.as_mut_ptr());
    let mut v = [V::splat(V::Key::MAX); R];
    for (i, register) in v.iter_mut().enumerate() {
        let (from, count) = (row.wrapping_add(i * V::LANES), len.saturating_sub(i * V::LANES).min(V::LANES));
        *register = if i < R / 2 { V::load(from) } else { V::load_first(from, count) };
    }
    sort_columns(&mut v);
    unrolled!(columns in [2, 4, 8, 16] {
        if columns <= V::LANES {
            merge(&mut v, columns);
        }
    });
    unrolled!(span in [2, 4, 8, 16] {
        if span <= R {
            let old = v;
            for i in 0..R / 2 {
                (v[2 * i], v[2 * i + 1]) = old[i].interleaved(old[i + R / 2]);
            }
        }
    });
    for (i, register) in v.iter().enumerate() {
        let (to, count) = (row.wrapping_add(i * V::LANES), len.saturating_sub(i * V::LANES).min(V::LANES));
        if i < R / 2 { register.store(to) } else { register.store_first(to, count) }
    }
}

/// Batcher's odd-even merge sort, which merges sorted runs of each length in turn.
#[inline(always)]
unsafe fn sort_columns<V: Vector, const R: usize>(v: &mut [V; R]) {
    unrolled!((run, distance) in [(1, 1), (2, 2), (2, 1), (4, 4), (4, 2), (4, 1), (8, 8), (8, 4), (8, 2), (8, 1)] {
        for i in 0..R {
            let j = i + distance;
            if run < R && j < R && i / (2 * run) == j / (2 * run) && (i & distance == 0) == (distance == run) {
                (v[i], v[j]) = v[i].ordered(v[j]);
            }
        }
    });
}

/// Sorts each group of `columns` columns, whose two halves are sorted.
#[inline(always)]
unsafe fn merge<V: Vector, const R: usize>(v: &mut [V; R], columns: usize) {
    // Comparing each key with its mirror image leaves the lower half of the keys in the lower half.
    for i in 0..R.div_ceil(2) {
        let (near, far) = v[i].ordered_by(v[R - 1 - i].exchanged(columns - 1), columns / 2);
        v[R - 1 - i] = far.exchanged(columns - 1);
        v[i] = near;
    }
    unrolled!(distance in [4, 2, 1] {
        if distance < columns / 2 {
            for register in v.iter_mut() {
                *register = register.ordered_by(register.exchanged(distance), distance).0;
            }
        }
    });
    unrolled!(distance in [8, 4, 2, 1] {
        for i in 0..R {
            if i & distance == 0 && i + distance < R {
                (v[i], v[i + distance]) = v[i].ordered(v[i + distance]);
            }
        }
    });
}
