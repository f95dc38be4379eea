//! Routines that change vectors element by element.

use std::mem::MaybeUninit;

use ndium_host::partition::chunks;
use ndium_host::tuning::level1::{FEW, GRAIN_BYTES, STAGE};
use ndium_host::vector::{Factor, Packet, Register, Registers, Vector};
use ndium_host::view::step;
use ndium_host::{multiversion, threads};

use super::{gather, same_length};
use crate::transfer::{is_wide, merge, widen};
use crate::{Element, Float, Magnitude, Real, Scalar, Strided, StridedMut};

/// A map from `(x, y)` to their new values, on a register of numbers whose parts are `R`.
trait Rule<R: Real>: Copy + Sync {
    /// What must stay together in a register. A rule that treats all parts alike has one kernel for `R` and its
    /// complex numbers.
    type Unit: Scalar<Real = R>;
    const READS_X: bool = true;
    const WRITES_X: bool = false;

    fn apply<V: Vector<Lane = R>>(self, x: V, y: V) -> (V, V);
}

/// `y += alpha * x`, or `alpha * conj(x)`.
#[derive(Clone, Copy)]
struct AddScaled<T>(T, bool);

impl<T: Scalar> Rule<T::Real> for AddScaled<T> {
    type Unit = T;

    #[inline(always)]
    fn apply<V: Vector<Lane = T::Real>>(self, x: V, y: V) -> (V, V) {
        (x, Factor::new(x, self.0, self.1).mul_add(x, y))
    }
}

/// `y *= alpha`. A real `alpha` scales each part by itself, so that one infinite part does not make the other NaN.
#[derive(Clone, Copy)]
struct Scale<A>(A);

impl<A: Scalar> Rule<A::Real> for Scale<A> {
    type Unit = A;
    const READS_X: bool = false;

    #[inline(always)]
    fn apply<V: Vector<Lane = A::Real>>(self, x: V, y: V) -> (V, V) {
        (x, Factor::new(y, self.0, false).apply(y))
    }
}

/// `(x, y) = H (x, y)` for a real 2x2 matrix, given by rows.
#[derive(Clone, Copy)]
struct Mix<R>([[R; 2]; 2]);

impl<R: Real> Rule<R> for Mix<R> {
    type Unit = R;
    const WRITES_X: bool = true;

    #[inline(always)]
    fn apply<V: Vector<Lane = R>>(self, x: V, y: V) -> (V, V) {
        let [[a, b], [c, d]] = self.0;
        (x.mul_add(x.filled(a), y * y.filled(b)), x.mul_add(x.filled(c), y * y.filled(d)))
    }
}

/// Exchanges `x` and `y`.
#[derive(Clone, Copy)]
struct Exchange;

impl<R: Real> Rule<R> for Exchange {
    type Unit = R;
    const WRITES_X: bool = true;

    #[inline(always)]
    fn apply<V: Vector<Lane = R>>(self, x: V, y: V) -> (V, V) {
        (y, x)
    }
}

multiversion! {
    fn run_kernel[T, R][T: Real, R: Rule<T>] = run(rule: R, x: *mut T, y: *mut T, parts: usize);
    fn strided_kernel[T, R][T: Float, R: Rule<Magnitude<T>>] =
        strided(rule: R, x: *mut T, x_stride: isize, y: *mut T, y_stride: isize, len: usize);
}

/// Applies `rule` to `N` registers that start `at` parts in. The last has `count` lanes, or all.
#[inline(always)]
unsafe fn registers<I: Registers, T: Real, R: Rule<T>, const N: usize>(
    rule: R,
    [x, y]: [*mut T; 2],
    at: usize,
    count: usize,
) {
    let lanes = Register::<T, I>::LANES;
    // SAFETY: the caller keeps these lanes within the vectors.
    unsafe {
        // All loads come first, since the compiler cannot move one past a store that may alias it.
        let mut new = [(Register::<T, I>::zero(), Register::<T, I>::zero()); N];
        for (v, new) in new.iter_mut().enumerate() {
            let old = Register::<T, I>::load_partial(y.add(at + v * lanes), count);
            let other = if R::READS_X { Vector::load_partial(x.add(at + v * lanes), count) } else { old };
            *new = rule.apply(other, old);
        }
        if R::WRITES_X {
            for (v, new) in new.into_iter().enumerate() {
                new.0.store_partial(x.add(at + v * lanes), count);
            }
        }
        for (v, new) in new.into_iter().enumerate() {
            new.1.store_partial(y.add(at + v * lanes), count);
        }
    }
}

/// Applies `rule` to contiguous vectors of so many real `parts`.
#[inline(always)]
unsafe fn run<I: Registers, T: Real, R: Rule<T>>(rule: R, x: *mut T, y: *mut T, parts: usize) {
    let (lanes, both) = (Register::<T, I>::LANES, [x, y]);
    let mut at = 0;
    // SAFETY: each step stays below `parts`.
    unsafe {
        // A store across two cache lines costs as much as two.
        let head = y.addr().wrapping_neg() % I::VECTOR_BYTES / size_of::<R::Unit>() * R::Unit::PARTS;
        if parts >= 16 * lanes && head > 0 {
            registers::<I, T, R, 1>(rule, both, 0, head);
            at = head;
        }
        while at + 4 * lanes <= parts {
            registers::<I, T, R, 4>(rule, both, at, lanes);
            at += 4 * lanes;
        }
        if at + 2 * lanes <= parts {
            registers::<I, T, R, 2>(rule, both, at, lanes);
            at += 2 * lanes;
        }
        if at + lanes <= parts {
            registers::<I, T, R, 1>(rule, both, at, lanes);
            at += lanes;
        }
        if at < parts {
            registers::<I, T, R, 1>(rule, both, at, parts - at);
        }
    }
}

/// Applies `rule` one element at a time, unless `y` is contiguous and a real `x` can be gathered for it.
///
/// It uses registers all the same, so that strides change no bits. LAPACK expects the same eigenvalues
/// whether a rotation reaches an element along its row or its column.
#[inline(always)]
unsafe fn strided<I: Registers, T: Float, R: Rule<Magnitude<T>>>(
    rule: R,
    xs: *mut T,
    x_stride: isize,
    ys: *mut T,
    y_stride: isize,
    len: usize,
) {
    // SAFETY: these are the elements of the caller's vectors.
    unsafe {
        let level = Packet::<T::Wide, I>::zero();
        let mut done = 0;
        if const { is_wide::<T>() && !T::Wide::COMPLEX && R::READS_X && !R::WRITES_X }
            && y_stride == 1
            && len > FEW
        {
            let lanes = Register::<T::Wide, I>::LANES;
            while done + lanes <= len {
                let (x, y) = (gather::<Register<T::Wide, I>>(xs.cast(), x_stride, done), ys.add(done).cast());
                rule.apply(x, Vector::load(y)).1.store(y);
                done += lanes;
            }
        }
        for i in done..len {
            let (x, y) = (step(xs, i, x_stride).cast_mut(), step(ys, i, y_stride).cast_mut());
            let (new_x, new_y) = rule.apply(level.filled((*x).to_wide()).0, level.filled((*y).to_wide()).0);
            if R::WRITES_X {
                *x = T::from_wide(Packet::<T::Wide, I>(new_x).first());
            }
            *y = T::from_wide(Packet::<T::Wide, I>(new_y).first());
        }
    }
}

/// Applies `rule` to vectors of one length.
///
/// # Safety
/// If the rule writes `x`, then `x` must come from a mutable view that the caller holds.
#[inline(always)]
unsafe fn apply<T: Float, R: Rule<Magnitude<T>>>(rule: R, x: Strided<'_, T>, mut y: StridedMut<'_, T>) {
    let (len, first) = (y.len(), x.as_ptr().cast_mut());
    // SAFETY: the kernel gets contiguous vectors of its own type. `x` is written only if the caller holds it uniquely.
    unsafe {
        if len <= FEW {
            strided_kernel::<T, R>()(rule, first, x.stride(), y.as_mut_ptr(), y.stride(), len);
        } else if is_wide::<T>()
            && x.stride() == 1
            && y.stride() == 1
            && len < 2 * GRAIN_BYTES / size_of::<T>()
        {
            run_kernel()(rule, first.cast(), y.as_mut_ptr().cast(), len * T::Wide::PARTS);
        } else {
            apply_shared(rule, first, x.stride(), y.as_mut_ptr(), y.stride(), len);
        }
    }
}

/// [`apply`] for long or awkward vectors. It takes them apart so that they travel in registers.
#[inline(never)]
unsafe fn apply_shared<T: Float, R: Rule<Magnitude<T>>>(
    rule: R,
    x: *mut T,
    x_stride: isize,
    y: *mut T,
    y_stride: isize,
    len: usize,
) {
    // SAFETY: these are the caller's views, and the threads take disjoint parts of them.
    unsafe {
        let (mut x, mut y) = (Strided::from_raw(x, len, x_stride), StridedMut::from_raw(y, len, y_stride));
        if y_stride < 0 {
            (x, y) = (x.reversed(), y.reversed());
        }
        threads::for_each_range(len, GRAIN_BYTES / size_of::<T>(), &|range| {
            apply_here(rule, x.part(range.clone()), y.alias().part(range));
        });
    }
}

unsafe fn apply_here<T: Float, R: Rule<Magnitude<T>>>(rule: R, x: Strided<'_, T>, mut y: StridedMut<'_, T>) {
    let (len, xs, ys) = (y.len(), x.as_ptr().cast_mut(), y.as_mut_ptr());
    // SAFETY: every access is to an element of the views, or to the part of a buffer just filled.
    unsafe {
        if x.stride() != 1 || y.stride() != 1 {
            strided_kernel::<T, R>()(rule, xs, x.stride(), ys, y.stride(), len);
        } else if const { is_wide::<T>() } {
            run_kernel()(rule, xs.cast(), ys.cast(), len * T::Wide::PARTS);
        } else {
            let mut buffers = MaybeUninit::<[[T::Wide; STAGE]; 2]>::uninit();
            let wide_x = buffers.as_mut_ptr().cast::<T::Wide>();
            let wide_y = wide_x.add(STAGE);
            for piece in chunks(0..len, STAGE) {
                let write = |wide: *mut T::Wide, to: *mut T| {
                    let to = StridedMut::from_raw(to.add(piece.start), piece.len(), 1);
                    merge(Strided::from_raw(wide, piece.len(), 1), T::Wide::ZERO, to);
                };
                if R::READS_X {
                    widen(x.part(piece.clone()), wide_x);
                }
                widen(y.as_ref().part(piece.clone()), wide_y);
                run_kernel()(rule, wide_x.cast(), wide_y.cast(), piece.len() * T::Wide::PARTS);
                if R::WRITES_X {
                    write(wide_x, xs);
                }
                write(wide_y, ys);
            }
        }
    }
}

/// Applies a rule that has no use for `x`.
#[inline(always)]
fn apply_alone<T: Float, R: Rule<Magnitude<T>>>(rule: R, mut y: StridedMut<'_, T>) {
    const { assert!(!R::READS_X && !R::WRITES_X) };
    // SAFETY: `x` is only a second name for the elements of `y`, and the rule does not write it.
    unsafe { apply(rule, Strided::from_raw(y.as_mut_ptr(), y.len(), y.stride()), y) }
}

/// `y += alpha * x`, or `alpha * conj(x)`. Unlike `axpy`, it passes on a NaN when `alpha` is zero.
#[inline(always)]
pub(crate) fn add_scaled<T: Float>(alpha: T::Wide, x: Strided<'_, T>, conj: bool, y: StridedMut<'_, T>) {
    same_length("axpy", x.len(), y.len());
    // SAFETY: the rule does not write `x`.
    unsafe { apply(AddScaled(alpha, conj), x, y) }
}

/// `y += x`.
pub(crate) fn add<T: Scalar>(x: Strided<'_, T>, mut y: StridedMut<'_, T>) {
    y.iter_mut().zip(x.iter()).for_each(|(y, &x)| *y += x);
}

#[inline(always)]
pub(crate) fn axpy<T: Float>(alpha: T, x: Strided<'_, T>, y: StridedMut<'_, T>) {
    same_length("axpy", x.len(), y.len());
    if alpha != T::ZERO {
        add_scaled(alpha.to_wide(), x, false, y);
    }
}

#[inline(always)]
pub(crate) fn scale<T: Float>(alpha: T::Wide, x: StridedMut<'_, T>) {
    if T::Wide::COMPLEX && alpha.im() == Magnitude::<T>::ZERO {
        scale_parts(alpha.re(), x);
    } else {
        apply_alone(Scale(alpha), x);
    }
}

#[inline(always)]
pub(crate) fn scale_parts<T: Float>(alpha: Magnitude<T>, x: StridedMut<'_, T>) {
    apply_alone(Scale(alpha), x);
}

#[inline(always)]
pub(crate) fn mix<T: Float>(h: [[Magnitude<T>; 2]; 2], x: StridedMut<'_, T>, y: StridedMut<'_, T>) {
    same_length("rot", x.len(), y.len());
    // SAFETY: `x` is a mutable view.
    unsafe { apply(Mix(h), x.as_ref(), y) }
}

#[inline(always)]
pub(crate) fn swap<T: Float>(mut x: StridedMut<'_, T>, mut y: StridedMut<'_, T>) {
    same_length("swap", x.len(), y.len());
    // SAFETY: `x` is a mutable view, and two mutable views are disjoint.
    unsafe {
        if const { is_wide::<T>() } {
            apply(Exchange, x.as_ref(), y);
        } else if x.stride() == 1 && y.stride() == 1 {
            // A trip through `f32` would change the bits of a signalling NaN.
            std::ptr::swap_nonoverlapping(x.as_mut_ptr(), y.as_mut_ptr(), y.len());
        } else {
            x.iter_mut().zip(y.iter_mut()).for_each(|(x, y)| std::mem::swap(x, y));
        }
    }
}

#[inline(always)]
pub(crate) fn copy<T: Element>(x: Strided<'_, T>, y: StridedMut<'_, T>) {
    #[inline(always)]
    fn here<T: Element>(x: Strided<'_, T>, mut y: StridedMut<'_, T>) {
        let (first, stride) = (y.as_mut_ptr(), y.stride());
        // SAFETY: these are the elements of `y`, which is as long as `x` and disjoint from it.
        unsafe {
            match x.as_slice() {
                Some(x) if stride == 1 && !x.is_empty() => first.copy_from(x.as_ptr(), x.len()),
                _ => x.iter().enumerate().for_each(|(i, &x)| step(first, i, stride).cast_mut().write(x)),
            }
        }
    }
    #[inline(never)]
    fn shared<T: Element>(x: Strided<'_, T>, y: StridedMut<'_, T>) {
        threads::for_each_range(x.len(), GRAIN_BYTES / size_of::<T>(), &|range| {
            // SAFETY: the threads take disjoint parts.
            here(x.part(range.clone()), unsafe { y.alias() }.part(range))
        });
    }
    same_length("copy", x.len(), y.len());
    let short = (1..2 * GRAIN_BYTES / size_of::<T>()).contains(&x.len());
    if short && x.stride() == 1 && y.stride() == 1 { here(x, y) } else { shared(x, y) }
}
