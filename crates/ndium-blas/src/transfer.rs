//! Copying between layouts, and between an element type and its type for arithmetic.

use half::f16;
use ndium_host::multiversion;
use ndium_host::options::Band;
use ndium_host::simd::Level;
use ndium_host::vector::{Register, Registers, Vector, transpose};
use ndium_host::view::step;

use crate::epilogue::blend_one;
use crate::{Element, Float, Mat, MatMut, Scalar, Strided, StridedMut};

/// Whether `T` is its own [`Float::Wide`], so that a pointer to one is a pointer to the other.
pub(crate) const fn is_wide<T: Float>() -> bool {
    size_of::<T>() == size_of::<T::Wide>()
}

/// `a` itself, if it needs no conversion.
#[inline(always)]
pub(crate) fn as_wide<T: Float>(a: Mat<'_, T>) -> Option<Mat<'_, T::Wide>> {
    // SAFETY: a wide type is its own `Wide`.
    is_wide::<T>().then(|| unsafe { a.cast() })
}

/// Copies `from` to `to`, which has the same shape and may be uninitialised.
#[inline]
pub(crate) fn copy<T: Scalar>(mut from: Mat<'_, T>, mut to: MatMut<'_, T>) {
    assert_eq!(from.shape(), to.shape(), "copy_matrix: the shapes differ");
    if to.strides()[0] != 1 && !to.runs_down() {
        (from, to) = (from.t(), to.t());
    }
    let ([m, n], [down, right], to_step) = (from.shape(), from.strides(), to.strides()[1]);
    let (source, target) = (from.as_ptr(), to.as_mut_ptr());
    // SAFETY: each arm touches just the elements of the two views, whose strides it has matched.
    unsafe {
        match (down, right, to.strides()[0]) {
            (1, _, 1) => columns_kernel::<T>()(source, right, target, to_step, m, n),
            (_, 1, 1) => transpose_kernel::<T>()(source, down, target, to_step, m, n),
            _ => {
                for j in 0..n {
                    (0..m).for_each(|i| to.as_ref().ptr_at(i, j).cast_mut().write(*from.ptr_at(i, j)));
                }
            }
        }
    }
}

multiversion! {
    fn columns_kernel[T][T: Scalar] =
        columns(from: *const T, from_step: isize, to: *mut T, to_step: isize, m: usize, n: usize);
    fn transpose_kernel[T][T: Scalar] =
        transposed(from: *const T, from_step: isize, to: *mut T, to_step: isize, m: usize, n: usize);
    fn widen_kernel[T][T: Float] = widen_run(from: *const T, to: *mut T::Wide, len: usize);
    fn narrow_kernel[T][T: Float] = narrow_run(from: *const T::Wide, to: *mut T, len: usize);
}

/// Copies `n` contiguous columns of `m` elements.
#[inline(always)]
unsafe fn columns<I: Registers, T: Scalar>(
    from: *const T,
    from_step: isize,
    to: *mut T,
    to_step: isize,
    m: usize,
    n: usize,
) {
    let (lanes, len) = (Register::<T, I>::LANES, m * T::PARTS);
    for j in 0..n {
        let from = step(from, j, from_step).cast::<T::Real>();
        let to = step(to, j, to_step).cast_mut().cast::<T::Real>();
        // Four registers in a row keep the compiler from calling `memcpy`, which is slow on short runs.
        let mut i = 0;
        // SAFETY: every access stays within the `len` parts of column `j`.
        unsafe {
            while i + 4 * lanes <= len {
                for v in 0..4 {
                    Register::<T, I>::load(from.add(i + v * lanes)).store(to.add(i + v * lanes));
                }
                i += 4 * lanes;
            }
            for _ in 0..4 {
                if i < len {
                    Register::<T, I>::load_partial(from.add(i), len - i).store_partial(to.add(i), len - i);
                    i += lanes;
                }
            }
        }
    }
}

/// Copies `m` contiguous rows to `n` contiguous columns, one square of registers at a time.
#[inline(always)]
unsafe fn transposed<I: Registers, T: Scalar>(
    from: *const T,
    from_step: isize,
    to: *mut T,
    to_step: isize,
    m: usize,
    n: usize,
) {
    let (lanes, mut i) = (Register::<T, I>::LANES, 0);
    let width = lanes / T::PARTS;
    while i < m {
        let mut j = 0;
        while j < n {
            let from = step(from, i, from_step).wrapping_add(j);
            let to = step(to, j, to_step).wrapping_add(i).cast_mut();
            // SAFETY: the square is cut to what is left of the matrices.
            unsafe {
                if i + lanes <= m && j + width <= n {
                    transpose::block::<I, T>((from, from_step), (to, to_step), [lanes, width], None);
                } else {
                    let shape = [lanes.min(m - i), width.min(n - j)];
                    transpose::block::<I, T>((from, from_step), (to, to_step), shape, None);
                }
            }
            j += width;
        }
        i += lanes;
    }
}

/// Whether F16C can convert `T` eight at a time.
#[inline(always)]
fn has_instructions<I: Registers, T: Float>() -> bool {
    I::LEVEL >= Level::Avx2 && std::any::TypeId::of::<T>() == std::any::TypeId::of::<f16>()
}

#[inline(always)]
unsafe fn widen_run<I: Registers, T: Float>(from: *const T, to: *mut T::Wide, len: usize) {
    let done = if has_instructions::<I, T>() { len / 8 * 8 } else { 0 };
    // SAFETY: both runs have `len` elements, and the first loop is reached only with F16C and `f16`.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        for i in 0..done / 8 {
            use std::arch::x86_64::*;
            _mm256_storeu_ps(to.add(8 * i).cast(), _mm256_cvtph_ps(_mm_loadu_si128(from.add(8 * i).cast())));
        }
        for i in done..len {
            to.add(i).write(from.add(i).read().to_wide());
        }
    }
}

#[inline(always)]
unsafe fn narrow_run<I: Registers, T: Float>(from: *const T::Wide, to: *mut T, len: usize) {
    let done = if has_instructions::<I, T>() { len / 8 * 8 } else { 0 };
    // SAFETY: both runs have `len` elements, and the first loop is reached only with F16C and `f16`.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        for i in 0..done / 8 {
            use std::arch::x86_64::*;
            let narrow =
                _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm256_loadu_ps(from.add(8 * i).cast()));
            _mm_storeu_si128(to.add(8 * i).cast(), narrow);
        }
        for i in done..len {
            to.add(i).write(T::from_wide(from.add(i).read()));
        }
    }
}

/// Converts `from` into `to`, which may be uninitialised.
///
/// # Safety
/// `to` must have room for `from.len()` elements.
pub(crate) unsafe fn widen<T: Float>(from: Strided<'_, T>, to: *mut T::Wide) {
    // SAFETY: `from` is a view, and the caller has room for as many elements.
    unsafe {
        if from.stride() == 1 {
            widen_kernel::<T>()(from.as_ptr(), to, from.len());
        } else {
            from.iter().enumerate().for_each(|(i, x)| to.add(i).write(x.to_wide()));
        }
    }
}

/// `from` with a unit stride one way, in the type for arithmetic. `buffer` holds the result.
pub(crate) fn widen_matrix<'a, T: Float>(from: Mat<'_, T>, buffer: &'a mut [T::Wide]) -> Mat<'a, T::Wide> {
    let down = from.runs_down();
    let from = if down { from } else { from.t() };
    let mut to = MatMut::col_major(buffer, from.shape());
    for j in 0..from.shape()[1] {
        // SAFETY: the columns of `to` are contiguous and as long as those of `from`.
        unsafe { widen(from.col(j), to.as_mut().col(j).as_mut_ptr()) };
    }
    if down { to.into_ref() } else { to.into_ref().t() }
}

/// `y = sum + beta * y`, rounded once. With `beta = 0`, `y` may be uninitialised.
pub(crate) fn merge<T: Float>(sum: Strided<'_, T::Wide>, beta: T::Wide, mut y: StridedMut<'_, T>) {
    assert_eq!(sum.len(), y.len());
    let (first, stride) = (y.as_mut_ptr(), y.stride());
    // SAFETY: these are the elements of `y`, which are read only if `beta` is not zero.
    unsafe {
        if beta == T::Wide::ZERO && sum.stride() == 1 && stride == 1 {
            return narrow_kernel::<T>()(sum.as_ptr(), first, sum.len());
        }
        for (i, &term) in sum.iter().enumerate() {
            let element = step(first, i, stride).cast_mut();
            element.write(T::from_wide(blend_one(term, beta, || element.read().to_wide())));
        }
    }
}

/// [`merge`] on the elements of a matrix that are in `keep`.
pub(crate) fn merge_matrix<T: Float>(
    mut sum: Mat<'_, T::Wide>,
    beta: T::Wide,
    mut c: MatMut<'_, T>,
    mut keep: Band,
) {
    if !c.runs_down() {
        (sum, c, keep) = (sum.t(), c.t(), keep.t());
    }
    let [m, n] = c.shape();
    for j in 0..n {
        let rows = keep.rows(j..j + 1, m);
        merge(sum.col(j).part(rows.clone()), beta, c.as_mut().col(j).part(rows));
    }
}

/// `c = beta * c` on the elements in `keep`. With `beta = 0`, they may be uninitialised.
pub(crate) fn rescale<T: Float>(beta: T::Wide, mut c: MatMut<'_, T>, mut keep: Band) {
    if beta == T::Wide::ONE || c.shape().contains(&0) {
        return;
    }
    if !c.runs_down() {
        (c, keep) = (c.t(), keep.t());
    }
    let [m, n] = c.shape();
    for j in 0..n {
        let mut column = c.as_mut().col(j).part(keep.rows(j..j + 1, m));
        if beta == T::Wide::ZERO {
            column.fill_with(|_| T::ZERO);
        } else {
            crate::level1::update::scale(beta, column);
        }
    }
}
