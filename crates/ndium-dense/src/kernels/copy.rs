//! Copies between layouts.

use std::ops::Range;

use ndium_blas::{Mat, MatMut, Real, Scalar};
use ndium_host::options::Band;
use ndium_host::partition::chunks;
use ndium_host::tuning::dense::PASS_GRAIN;
use ndium_host::vector::{MOST_LANES, Registers, Simd, Vector, transpose};
use ndium_host::view::step;
use ndium_host::{multiversion, threads};

/// Copies the elements in `keep`, and writes zeros to the rest of `to`, which may be uninitialised.
pub fn copy<T: Scalar>(from: Mat<T>, to: MatMut<T>, keep: Band) {
    assert_eq!(from.shape(), to.shape());
    let (from, to, keep) =
        if to.shape()[0] == 1 || !to.runs_down() { (from.t(), to.t(), keep.t()) } else { (from, to, keep) };
    let [rows, cols] = to.shape();
    if rows == 0 {
        return;
    }
    // SAFETY: the shapes agree, each call has its own columns of `to`, and the strides are those that the kernels need.
    // Only bits move, so a `Complex<f32>` travels as an `f64`, for which registers need no alignment.
    let columns = |cols: Range<usize>| unsafe {
        let keep = keep.seen_from(0, cols.start);
        let (from, to) = (from.block(.., cols.clone()), to.alias().block(.., cols));
        let transposes =
            from.strides()[1] == 1 && from.strides()[0] != 1 && to.strides()[0] == 1 && to.shape()[1] > 1;
        let (shape, steps) = (to.shape(), [from.strides()[0], to.strides()[1]]);
        let (source, target) = (from.as_ptr(), to.as_ptr().cast_mut());
        match size_of::<T>() {
            4 if transposes => transpose_kernel::<f32>()(source.cast(), target.cast(), steps, shape, keep),
            8 if transposes => transpose_kernel::<f64>()(source.cast(), target.cast(), steps, shape, keep),
            _ => copy_columns(from, to, keep),
        }
    };
    if rows * cols * size_of::<T>() < 2 * PASS_GRAIN {
        return columns(0..cols);
    }
    threads::for_each_range(
        cols,
        (PASS_GRAIN / (rows * size_of::<T>())).max(1).next_multiple_of(MOST_LANES),
        &columns,
    );
}

/// # Safety
/// The two have one shape.
unsafe fn copy_columns<T: Scalar>(from: Mat<T>, to: MatMut<T>, keep: Band) {
    let ([rows, cols], [down, from_down]) = (to.shape(), [to.strides()[0], from.strides()[0]]);
    let contiguous = down == 1 && from_down == 1;
    // A tile of a strided source stays in the cache from one column to the next.
    for group in chunks(0..cols, 32) {
        for Range { start, end } in chunks(0..rows, if contiguous { rows } else { 8 }) {
            let (len, keep) = (end - start, keep.seen_from(start, group.start));
            let keeps_all = keep.cover([len, group.len()]);
            for (c, j) in group.clone().enumerate() {
                let read = if keeps_all { 0..len } else { keep.rows(c..c + 1, len) };
                let (source, column) = (from.ptr_at(start, j), to.ptr_at(start, j));
                let target = |i| step(column, i, down).cast_mut();
                // SAFETY: every index is inside the shape, and `to` is unique.
                unsafe {
                    (0..read.start).chain(read.end..len).for_each(|i| target(i).write(T::ZERO));
                    if !contiguous {
                        read.for_each(|i| target(i).write(*step(source, i, from_down)));
                    } else if !read.is_empty() {
                        target(read.start).copy_from_nonoverlapping(source.add(read.start), read.len());
                    }
                }
            }
        }
    }
}

multiversion! {
    fn transpose_kernel[R][R: Real] =
        transpose_at(from: *const R, to: *mut R, steps: [isize; 2], shape: [usize; 2], keep: Band);
}

/// [`copy`] from contiguous rows to contiguous columns, each `steps` apart, a square of registers at a time.
///
/// # Safety
/// The processor has level `I`, and both matrices are valid for `[m, n]` elements.
#[inline(always)]
unsafe fn transpose_at<I: Registers, R: Real>(
    from: *const R,
    to: *mut R,
    steps: [isize; 2],
    [m, n]: [usize; 2],
    keep: Band,
) {
    let (lanes, keeps_all) = (Simd::<R, I>::LANES, keep.cover([m, n]));
    for cols in chunks(0..n, lanes) {
        // Some of the columns keep the rows in `some`, and all of them those in `all`.
        let some = keep.rows(cols.clone(), m);
        let all = keep.rows(cols.end - 1..cols.start + 1, m);
        for rows in chunks(0..m, lanes) {
            let (i, j, shape) = (rows.start, cols.start, [rows.len(), cols.len()]);
            let from = (step(from, i, steps[0]).wrapping_add(j), steps[0]);
            let to = (step(to, j, steps[1]).wrapping_add(i).cast_mut(), steps[1]);
            let (is_whole, is_outside) = (shape == [lanes; 2], rows.end <= some.start || i >= some.end);
            // SAFETY: `shape` is what is left of both matrices, up to a square.
            unsafe {
                if is_whole && (keeps_all || (all.start <= i && rows.end <= all.end)) {
                    transpose::block::<I, R>(from, to, [lanes; 2], None);
                } else if is_whole && is_outside {
                    for c in 0..lanes {
                        Simd::<R, I>::zero().store(step(to.0, c, to.1).cast_mut());
                    }
                } else if is_whole {
                    transpose::block::<I, R>(from, to, [lanes; 2], Some(keep.seen_from(i, j)));
                } else {
                    transpose::block::<I, R>(from, to, shape, (!keeps_all).then_some(keep.seen_from(i, j)));
                }
            }
        }
    }
}
