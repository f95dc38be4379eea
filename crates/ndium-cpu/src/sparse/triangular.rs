//! Substitution with one triangle of a sparse matrix.

use std::slice;

use ndium_core::primitive::{Breakdown, Compressed, Triangle, Triangular};
use ndium_core::{Address, DType};
use ndium_host::scalar::Scalar;

use super::{Index, Rows, with_types};

/// Overwrites `x`, which has `width` columns, with `a^-1 x`. Only the diagonal is checked: any other value that is
/// not finite shows in the result.
///
/// # Safety
/// `a` is square and on the host, with ascending columns, and values of the `dtype`, which is not half precision.
/// `x` is of that type too, has as many rows, is in C order, and is used by nothing else.
pub unsafe fn substitute(
    dtype: DType,
    a: &Compressed,
    part: Triangular,
    x: Address,
    width: usize,
) -> Result<(), Breakdown> {
    with_types!(dtype, a.index, T, X => {
        // SAFETY: `a` is on the host with these types, and the caller gives `x`, with a row of `width` for each of
        // its rows.
        let (a, x) = unsafe { (Rows::<T, X>::new(a), slice::from_raw_parts_mut(x.0.cast::<T>(), a.shape[0] * width)) };
        (0..a.len()).try_for_each(|step| {
            solve_row(&a, part, if part.triangle == Triangle::Lower { step } else { a.len() - 1 - step }, x, width)
        })
    })
}

#[inline(always)]
fn solve_row<T: Scalar, X: Index>(
    a: &Rows<'_, T, X>,
    part: Triangular,
    row: usize,
    x: &mut [T],
    width: usize,
) -> Result<(), Breakdown> {
    let (columns, values) = (&a.columns[a.entries(row)], &a.values[a.entries(row)]);
    let before = columns.iter().take_while(|column| column.get() < row).count();
    let has_pivot = columns.get(before).is_some_and(|column| column.get() == row);
    let pivot = match part.unit {
        true => None,
        false if !has_pivot || values[before] == T::ZERO => return Err(Breakdown::Singular),
        false if !values[before].has_finite_parts() => return Err(Breakdown::NotFinite),
        false => Some(values[before]),
    };
    let divided = |sum: T| pivot.map_or(sum, |pivot| sum.divide(pivot));

    // The rows that are known lie all on one side, and `first` is the first of those.
    let (earlier, rest) = x.split_at_mut(row * width);
    let (own, later) = rest.split_at_mut(width);
    let (entries, known, first) = match part.triangle {
        Triangle::Lower => (0..before, earlier, 0),
        Triangle::Upper => (before + usize::from(has_pivot)..columns.len(), later, row + 1),
    };
    let terms = columns[entries.clone()].iter().map(|column| column.get() - first).zip(&values[entries]);
    if let [own] = own {
        *own = divided(terms.fold(*own, |sum, (other, &value)| sum - value * known[other]));
    } else {
        for (other, &value) in terms {
            own.iter_mut().zip(&known[other * width..]).for_each(|(sum, &known)| *sum -= value * known);
        }
        own.iter_mut().for_each(|sum| *sum = divided(*sum));
    }
    Ok(())
}
