//! The index of the largest or smallest element, by `|re| + |im|`.

use ndium_host::multiversion;
use ndium_host::tuning::level1::{GRAIN_BYTES, SEARCH_RUN, STAGE};
use ndium_host::vector::{Mask, Packet, Register, Registers, Vector};
use num_traits::Float as _;

use super::sum::{Tree, is_direct, staged};
use crate::{Float, Magnitude, Real, Scalar, Strided};

multiversion! {
    fn search_kernel[T, LARGEST][T: Scalar, const LARGEST: bool] =
        search(x: *const T, len: usize) -> (usize, T::Real);
}

#[inline(always)]
fn better<V: Vector>(largest: bool, a: V, b: V) -> V {
    if largest { a.max(b) } else { a.min(b) }
}

/// The first index of a NaN, or else of the extreme, and the size there. `len` is positive.
#[inline(always)]
unsafe fn search<I: Registers, T: Scalar, const LARGEST: bool>(x: *const T, len: usize) -> (usize, T::Real) {
    let (parts, len, lanes) = (x.cast::<T::Real>(), len * T::PARTS, Register::<T, I>::LANES);
    // SAFETY: each load stays below `len`, and the index found is that of a lane below `len`.
    unsafe {
        // Sizes are not negative, so their total is NaN exactly when one of them is.
        let mut total = Register::<T, I>::zero();
        let mut best = total.filled((*x).abs1());
        let mut at = 0;
        while at + 8 * lanes <= len {
            let mut pairs = [(total, total); 4];
            for pair in &mut pairs {
                let a = Packet::<T, I>(Vector::load(parts.add(at))).sizes().0;
                let b = Packet::<T, I>(Vector::load(parts.add(at + lanes))).sizes().0;
                *pair = (better(LARGEST, a, b), a + b);
                at += 2 * lanes;
            }
            let [a, b, c, d] = pairs;
            best =
                better(LARGEST, best, better(LARGEST, better(LARGEST, a.0, b.0), better(LARGEST, c.0, d.0)));
            total = total + ((a.1 + b.1) + (c.1 + d.1));
        }
        while at < len {
            let inside = Register::<T, I>::span(0..lanes.min(len - at));
            let size = Packet::<T, I>(Vector::load_partial(parts.add(at), len - at)).sizes().0;
            best = better(LARGEST, best, Vector::select(inside, size, best));
            total = total + size;
            at += lanes;
        }
        if total.is_nan().any() {
            return first_nan(x, len / T::PARTS);
        }
        let extreme = if LARGEST { best.largest() } else { -(-best).largest() };
        let wanted = best.filled(extreme);
        at = 0;
        while at + 4 * lanes < len {
            let mut found = Packet::<T, I>(Vector::load(parts.add(at))).sizes().0.eq(wanted);
            for v in 1..4 {
                found = found | Packet::<T, I>(Vector::load(parts.add(at + v * lanes))).sizes().0.eq(wanted);
            }
            if found.any() {
                break;
            }
            at += 4 * lanes;
        }
        while at < len {
            let found = Packet::<T, I>(Vector::load_partial(parts.add(at), len - at)).sizes().0.eq(wanted);
            if found.any() {
                return ((at + found.bits().trailing_zeros() as usize).min(len - 1) / T::PARTS, extreme);
            }
            at += lanes;
        }
        // Only if foreign code has changed the elements between the two passes.
        (0, extreme)
    }
}

#[cold]
unsafe fn first_nan<T: Scalar>(x: *const T, len: usize) -> (usize, T::Real) {
    // SAFETY: the caller has `len` elements at `x`.
    let size = |i: usize| unsafe { *x.add(i) }.abs1();
    let index = (0..len).find(|&i| size(i).is_nan()).unwrap_or(0);
    (index, size(index))
}

#[inline(always)]
pub(crate) fn index<T: Float, const LARGEST: bool>(x: Strided<'_, T>) -> Option<usize> {
    if x.is_empty() {
        return None;
    }
    let (index, size) = if is_direct(x) && x.len() <= SEARCH_RUN {
        // SAFETY: `x` is contiguous, wide and not empty.
        unsafe { search_kernel::<T::Wide, LARGEST>()(x.as_ptr().cast(), x.len()) }
    } else {
        by_runs::<T, LARGEST>(x)
    };
    Some(if T::Wide::COMPLEX && size > Real::MAX { by_halves::<T, LARGEST>(x) } else { index })
}

/// Keeps the earlier candidate unless the later one is better.
fn choose<R: Real, const LARGEST: bool>(earlier: (usize, R), later: (usize, R)) -> (usize, R) {
    let beats = if LARGEST { later.1 > earlier.1 } else { later.1 < earlier.1 };
    if beats || (later.1.is_nan() && !earlier.1.is_nan()) { later } else { earlier }
}

#[inline(never)]
fn by_runs<T: Float, const LARGEST: bool>(x: Strided<'_, T>) -> (usize, Magnitude<T>) {
    let leaf = &|range: std::ops::Range<usize>| {
        let (start, len) = (range.start, range.len());
        // SAFETY: `staged` gives `len` contiguous elements, and no leaf is empty.
        let (index, size) = staged(x.part(range), |x| unsafe { search_kernel::<T::Wide, LARGEST>()(x, len) });
        (start + index, size)
    };
    let tree = Tree { run: if is_direct(x) { SEARCH_RUN } else { STAGE }, leaf, join: choose::<_, LARGEST> };
    tree.reduce(x.len(), GRAIN_BYTES / size_of::<T>())
}

/// Tells apart complex numbers whose `|re| + |im|` overflows.
#[cold]
fn by_halves<T: Float, const LARGEST: bool>(x: Strided<'_, T>) -> usize {
    let sizes = x.iter().map(|x| x.to_wide().scale(Real::of(0.5)).abs1());
    sizes.enumerate().reduce(choose::<_, LARGEST>).map_or(0, |(index, _)| index)
}
