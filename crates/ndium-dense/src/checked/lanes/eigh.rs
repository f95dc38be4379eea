//! The Hermitian eigenproblem in each lane, by Jacobi's method, whose steps do not depend on the data.

use ndium_blas::{Real, Scalar};
use ndium_host::vector::{MOST_LANES, Mask, Registers, Vector};

use super::Operands;
use super::group::Group;
use super::number::{Grid, Lanes, Number, Reals, Room};
use crate::Triangle;
use crate::scaling::normaliser;

/// Four to eight are usual. A lane that needs more is doubtful.
const SWEEPS: usize = 20;

/// Returns the doubtful lanes.
///
/// # Safety
/// As for [`super::groups`].
#[inline(always)]
pub unsafe fn decompose<I: Registers, T: Scalar>(operands: &Operands<T>, group: Group, n: usize) -> u32 {
    let (mut a_room, mut v_room) = (Room::<T, I>::uninit(), Room::<T, I>::uninit());
    let (a, v) = (Grid::<T, I>::new(&mut a_room, [n, n]), Grid::<T, I>::new(&mut v_room, [n, n]));
    let (upper, with_vectors) = (operands.triangle == Triangle::Upper, operands.outputs.0.is_some());
    // SAFETY: both grids are filled first, and every index is inside their shapes.
    unsafe {
        group.load(operands.a, a);
        v.fill_identity();
        let zero = Number::<T, I>::constant(0.0).re;
        let (mut largest, mut poison) = (zero, zero);
        for i in 0..n {
            for j in 0..i + 1 {
                let x = a.hermitian(upper, i, j);
                a.set(i, j, x);
                (largest, poison) = (largest.max(x.size()), x.size().mul_add(zero, poison));
            }
        }
        let mut factors = [T::Real::default(); MOST_LANES];
        largest.store(factors.as_mut_ptr());
        for factor in &mut factors[..Reals::<T, I>::LANES] {
            *factor = T::Real::of(normaliser::<T>(factor.widen()));
        }
        let factor = Reals::<T, I>::load(factors.as_ptr());
        for i in 0..n {
            for j in 0..i + 1 {
                a.set(i, j, a.get(i, j).times(factor));
            }
        }

        let mut busy = zero.lt(zero);
        for _ in 0..SWEEPS {
            busy = zero.lt(zero);
            for p in 0..n {
                for q in 0..n {
                    if q > p {
                        busy = busy | rotate(a, v, with_vectors, p, q);
                    }
                }
            }
            if !busy.any() {
                break;
            }
        }

        for p in 0..n {
            for q in 0..n {
                if q > p {
                    let misplaced = a.get(q, q).re.lt(a.get(p, p).re);
                    a.exchange(misplaced, [p, p], [q, q]);
                    for i in 0..n {
                        v.exchange(misplaced, [i, p], [i, q]);
                    }
                }
            }
        }
        // The values go to the front of the grid, which no later diagonal element overlaps.
        let values = Grid::<T::Real, I> { first: a.first, shape: [n, 1] };
        for i in 0..n {
            let value = a.get(i, i).re / factor;
            poison = value.mul_add(zero, poison);
            values.first.add(i).write(value);
        }
        if let Some(stack) = &operands.outputs.1 {
            group.store(values, stack);
        }
        if let Some(stack) = &operands.outputs.0 {
            group.store(v, stack);
        }
        (busy | poison.is_nan()).bits()
    }
}

/// Clears element `[q, p]` of the lower triangle in the lanes where it matters, and returns those lanes.
#[inline(always)]
unsafe fn rotate<I: Registers, T: Scalar>(
    a: Grid<T, I>,
    v: Grid<T, I>,
    with_vectors: bool,
    p: usize,
    q: usize,
) -> Lanes<T, I> {
    let n = a.shape[0];
    // SAFETY: the grids are full, and every index is inside their shape.
    unsafe {
        let (zero, one, half) = (
            Number::<T, I>::constant(0.0),
            Number::<T, I>::constant(1.0).re,
            Number::<T, I>::constant(0.5).re,
        );
        let (first, second, off) = (a.get(p, p).re, a.get(q, q).re, a.get(q, p));
        // Judging by its own diagonal keeps the small eigenvalues of a graded matrix.
        let (square, tolerance) = (off.square(), Number::<T, I>::constant(0.25 * T::ULP * T::ULP).re);
        let active = square.gt(tolerance * ((first * second).abs() + tolerance));
        if !active.any() {
            return active;
        }
        // The tangent of the angle is |off| / reach.
        let half_gap = half * (second - first);
        let reach = half_gap + half_gap.mul_add(half_gap, square).sqrt().copysign(half_gap);
        // Dividing makes the cosine of a tiny angle exactly 1, so that late rotations add no error.
        let length = reach.mul_add(reach, square).sqrt().copysign(reach);
        let c = Vector::select(active, reach / length, one);
        let s = Number::select(active, Number { re: off.re / length, im: off.im / length }, zero);
        let shift = Vector::select(active, square / reach, zero.re);
        a.set(p, p, Number::real(first - shift));
        a.set(q, q, Number::real(second + shift));
        a.set(q, p, Number::select(active, zero, off));

        let minus_conj_s = zero - s.conj_if(true);
        for i in 0..n {
            if i != p && i != q {
                let (x, y) =
                    (a.get(i.max(p), i.min(p)).conj_if(i < p), a.get(i.max(q), i.min(q)).conj_if(i < q));
                a.set(i.max(p), i.min(p), x.times(c).minus(y, s).conj_if(i < p));
                a.set(i.max(q), i.min(q), y.times(c).minus(x, minus_conj_s).conj_if(i < q));
            }
        }
        if with_vectors {
            for i in 0..n {
                let (x, y) = (v.get(i, p), v.get(i, q));
                v.set(i, p, x.times(c).minus(y, s));
                v.set(i, q, y.times(c).minus(x, minus_conj_s));
            }
        }
        active
    }
}
