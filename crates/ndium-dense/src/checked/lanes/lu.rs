//! Solutions, inverses and determinants, by elimination with partial pivoting in each lane.

use ndium_blas::{Real, Scalar};
use ndium_host::tuning::dense::LARGEST_IN_LANES;
use ndium_host::vector::{Mask, Registers, Vector};

use super::group::Group;
use super::number::{Grid, Lanes, Number, Reals, Room};
use super::{DETERMINANT, INVERSE, Operands, SOLVE_ONE};
use crate::checked::growth;
use crate::checked::singular::{suspicion, swamped};
use crate::checked::solve::Determinant;
use crate::checked::stacks::Outputs;

/// Returns the doubtful lanes. A non-finite element of `a` always reaches a pivot, and one of `b` the result.
///
/// # Safety
/// As for [`super::groups`].
#[inline(always)]
pub unsafe fn eliminate<I: Registers, T: Scalar, const ROUTINE: u8, const N: usize>(
    operands: &Operands<T>,
    group: Group,
    n: usize,
) -> u32 {
    let sides = match ROUTINE {
        SOLVE_ONE => 1,
        INVERSE => n,
        DETERMINANT => 0,
        _ => operands.b.map_or(0, |b| b.shape()[1]),
    };
    let (mut a_room, mut b_room) = (Room::<T, I>::uninit(), Room::<T, I>::uninit());
    let (a, b) = (Grid::<T, I>::new(&mut a_room, [n, n]), Grid::<T, I>::new(&mut b_room, [n, sides]));
    // SAFETY: both grids are filled first, and every index is inside their shapes.
    unsafe {
        group.load(operands.a, a);
        match operands.b {
            Some(stack) if ROUTINE != INVERSE => group.load(stack, b),
            _ => b.fill_identity(),
        }
        let (zero, one) = (Number::<T, I>::constant(0.0), Number::<T, I>::constant(1.0));
        let huge = Number::<T, I>::constant(T::LARGEST);
        let mut least_side = if ROUTINE == INVERSE { one } else { huge }.re;
        for j in 0..if ROUTINE == INVERSE { 0 } else { sides } {
            let side = largest(b, j, n);
            least_side = least_side.min(Number::select(side.gt(zero.re), Number::real(side), huge).re);
        }
        let mut state = (one.re.lt(zero.re), one, huge.re, zero.re);
        if N > 0 {
            const { assert!(N <= growth::SAFE_ORDER) };
            // The compiler finds the steps too long to unroll by itself.
            state = step::<I, T, ROUTINE>(a, b, 0, state);
            state = step::<I, T, ROUTINE>(a, b, 1, state);
            if N > 2 {
                state = step::<I, T, ROUTINE>(a, b, 2, state);
            }
            if N > 3 {
                state = step::<I, T, ROUTINE>(a, b, 3, state);
            }
            if N > 4 {
                state = step::<I, T, ROUTINE>(a, b, 4, state);
            }
            if N > 5 {
                state = step::<I, T, ROUTINE>(a, b, 5, state);
            }
        } else {
            let (mut limits, limit) =
                ([zero.re; LARGEST_IN_LANES], Number::<T, I>::constant(growth::limit(n)).re);
            for (j, allowed) in limits[..n].iter_mut().enumerate().skip(growth::SAFE_ORDER) {
                *allowed = limit * largest(a, j, n);
            }
            for k in 0..n {
                state = step::<I, T, ROUTINE>(a, b, k, state);
            }
            for (j, &allowed) in limits[..n].iter().enumerate().skip(growth::SAFE_ORDER) {
                state.0 = state.0 | largest(a, j, j).gt(allowed);
            }
        }
        let (doubts, determinant, _, size) = state;
        let Some(result) = &operands.outputs.0 else { return 0 };
        if ROUTINE == DETERMINANT {
            let single = Grid { shape: [1, 1], ..b };
            single.set(0, 0, determinant);
            group.store(single, result);
            if operands.outputs.1.is_some() {
                take_logarithms(operands, group);
            }
            return doubts.bits();
        }
        let (mut poison, mut solution) = (zero.re, zero.re);
        unroll!(Reals<T, I>, for k in 0..n, reversed => {
            let mut row = zero.re;
            for j in 0..sides {
                let mut x = b.get(k, j);
                for i in (k + 1..n).rev() {
                    x = x.minus(a.get(k, i), b.get(i, j));
                }
                x = x * a.get(k, k);
                b.set(k, j, x);
                row = if j == 0 { x.size() } else { row.max(x.size()) };
            }
            solution = solution.max(row);
        });
        // The first unknown is made from all the others.
        for j in 0..sides {
            poison = b.get(0, j).size().mul_add(zero.re, poison);
        }
        let rounding = size * Number::<T, I>::constant(swamped::<T>(n)).re * solution;
        group.store(b, result);
        (doubts | poison.is_nan() | rounding.gt(least_side)).bits()
    }
}

/// The largest size in the first `height` rows of column `j`.
#[inline(always)]
unsafe fn largest<I: Registers, T: Scalar>(a: Grid<T, I>, j: usize, height: usize) -> Reals<T, I> {
    // SAFETY: the grid is full, and the caller's column and height are inside it.
    unsafe {
        let mut largest = Number::<T, I>::constant(0.0).re;
        for i in 0..height {
            largest = largest.max(a.get(i, j).size());
        }
        largest
    }
}

/// The doubtful lanes, and so far the determinant, the size of the least pivot, and the largest size in `U`.
type State<T, I> = (Lanes<T, I>, Number<T, I>, Reals<T, I>, Reals<T, I>);

/// Eliminates column `k`, leaving the pivot's inverse on the diagonal.
#[inline(always)]
unsafe fn step<I: Registers, T: Scalar, const ROUTINE: u8>(
    a: Grid<T, I>,
    b: Grid<T, I>,
    k: usize,
    (mut doubts, mut determinant, earlier, size): State<T, I>,
) -> State<T, I> {
    let [n, sides] = b.shape;
    // SAFETY: the grids are full, and every index is inside their shapes.
    unsafe {
        let (zero, one) = (Number::<T, I>::constant(0.0), Number::<T, I>::constant(1.0));
        // Each row in turn becomes the pivot's if it is larger, so no lane needs an index.
        unroll!(Reals<T, I>, for i in k + 1..n => {
            let larger = a.get(i, k).size().gt(a.get(k, k).size());
            // One lane does better to branch.
            if const { Reals::<T, I>::LANES > 1 } || larger.any() {
                for j in k..n {
                    a.exchange(larger, [k, j], [i, j]);
                }
                for j in 0..sides {
                    b.exchange(larger, [k, j], [i, j]);
                }
                determinant = Number::select(larger, zero - determinant, determinant);
            }
        });
        let (pivot, above) = (a.get(k, k), largest(a, k, k));
        let least = if k == 0 { pivot.size() } else { earlier.min(pivot.size()) };
        // This is the general routine's test of a suspect pivot, save that a determinant may cancel as far as it likes.
        let (threshold, small) =
            (Number::<T, I>::constant(suspicion::<T>(n)).re, Number::<T, I>::constant(T::SMALL).re);
        doubts = doubts | pivot.outside(T::SMALL);
        if k > 0 && ROUTINE == DETERMINANT {
            doubts = doubts | earlier.lt(threshold * above) | least.lt(small * above);
        } else if k > 0 {
            doubts = doubts | least.lt(threshold * above);
        }
        let inverse = one.over(pivot);
        a.set(k, k, inverse);
        if ROUTINE == DETERMINANT {
            determinant = determinant * pivot;
            doubts = doubts | determinant.outside(T::SMALL * T::SMALL);
        }
        unroll!(Reals<T, I>, for i in k + 1..n => {
            // Division cancels equal rows exactly, which gives their determinant as zero.
            let multiplier =
                if ROUTINE == DETERMINANT { a.get(i, k).over(pivot) } else { a.get(i, k) * inverse };
            for j in k + 1..n {
                a.set(i, j, a.get(i, j).minus(multiplier, a.get(k, j)));
            }
            for j in 0..sides {
                b.set(i, j, b.get(i, j).minus(multiplier, b.get(k, j)));
            }
        });
        (doubts, determinant, least, size.max(above).max(pivot.size()))
    }
}

/// Splits the determinants just written into signs and logarithms.
#[inline(never)]
unsafe fn take_logarithms<T: Scalar>(operands: &Operands<T>, group: Group) {
    for index in group.first..group.first + group.len {
        // SAFETY: the group's outputs are the caller's.
        if let (Some(mut sign), Some(mut logarithm)) = unsafe { operands.outputs.one(index) } {
            let parts = Determinant { fraction: sign[[0, 0]].complex(), exponent: 0 }.logarithm::<T>();
            sign[[0, 0]] = parts.0;
            logarithm.write([0, 0], T::Real::of(parts.1));
        }
    }
}
