//! The product of a full symmetric matrix and a vector, reading the triangle once.
//!
//! An element off the diagonal serves twice: down its column it adds to `y`, and as its mirror image
//! it is a term of a dot product. One pass over a few columns does both.

use std::ops::Range;

use ndium_host::multiversion;
use ndium_host::options::Band;
use ndium_host::partition::chunks;
use ndium_host::scratch::{Scratch, leading_dimension};
use ndium_host::tuning::level2::GRAIN_BYTES;
use ndium_host::vector::{Dot, Factor, Register, Registers, Vector};

use crate::partial_sums::sum_in_parts;
use crate::transfer::{merge, widen};
use crate::{Mat, MatMut, Scalar, Strided, StridedMut};

/// Columns in one pass.
const GROUP: usize = 4;

/// One triangle of a square matrix with contiguous columns.
pub(super) struct Symmetric<'a, T> {
    pub a: Mat<'a, T>,
    pub lower: bool,
    pub conj: bool,
    pub hermitian: bool,
}

impl<T: Scalar> Symmetric<'_, T> {
    /// `y += alpha A x`.
    pub fn add_product(&self, alpha: T, x: Strided<'_, T>, y: StridedMut<'_, T>) {
        let n = x.len();
        assert!(self.a.shape() == [n, n] && self.a.strides()[0] == 1);
        let (room, least) = (leading_dimension::<T>(n), 2 * GRAIN_BYTES / size_of::<T>() / n);
        let mut scratch = Scratch::<T>::or_panic(2 * room);
        let (scaled, sum) = scratch.split_at_mut(room);
        // SAFETY: there is room for `n` elements.
        unsafe { widen(x, scaled.as_mut_ptr()) };
        crate::scal(alpha, (&mut scaled[..n]).into());
        let x = &scaled[..n];
        let task = |cols: Range<usize>, mut sum: MatMut<'_, T>| {
            assert!(sum.shape() == [n, 1] && sum.strides()[0] == 1);
            // SAFETY: `sum` is `n` contiguous elements of scratch memory, which is initialised.
            let sum = unsafe { std::slice::from_raw_parts_mut(sum.as_mut_ptr(), n) };
            sum.fill(T::ZERO);
            // SAFETY: the columns are contiguous, and as long as `x` and `sum`.
            unsafe { columns_kernel::<T>()(self, cols, x, sum) };
        };
        if n >= 2 * least {
            return sum_in_parts(n, least.max(n / 16), T::ONE, y.into_col(), Band::ALL, &task);
        }
        task(0..n, MatMut::col_major(sum, [n, 1]));
        merge(Strided::from(&sum[..n]), T::ONE, y);
    }
}

multiversion! {
    fn columns_kernel[T][T: Scalar] = columns(matrix: &Symmetric<'_, T>, cols: Range<usize>, x: &[T], y: &mut [T]);
}

/// Adds to `y` what the elements in `cols`, and their mirror images, contribute.
#[inline(always)]
unsafe fn columns<I: Registers, T: Scalar>(
    matrix: &Symmetric<'_, T>,
    cols: Range<usize>,
    x: &[T],
    y: &mut [T],
) {
    let Symmetric { a, lower, conj, hermitian } = *matrix;
    for group in chunks(0..cols.len(), GROUP) {
        let (start, end) = (cols.start + group.start, cols.start + group.end);
        let rows = if lower { end..x.len() } else { 0..start };
        // SAFETY: `rows` and the corner are within the triangle.
        unsafe {
            if group.len() == GROUP {
                pass::<I, T, GROUP>(matrix, start, rows, x, y);
            } else {
                for j in start..end {
                    pass::<I, T, 1>(matrix, j, rows.clone(), x, y);
                }
            }
            for j in start..end {
                let own = (*a.ptr_at(j, j)).conj_if(conj);
                let mut sum = if hermitian { x[j].scale(own.re()) } else { x[j] * own };
                for (i, &factor) in (start..end).zip(&x[start..end]) {
                    if i != j {
                        let stored = (i < j) == lower;
                        let element =
                            if stored { *a.ptr_at(j, i) } else { (*a.ptr_at(i, j)).conj_if(hermitian) };
                        sum += element.conj_if(conj) * factor;
                    }
                }
                y[j] += sum;
            }
        }
    }
}

/// A column's address, its element of `x`, and its dot product with `x` so far.
type Column<T, V> = (*const <V as Vector>::Lane, Factor<T, V>, Dot<T, V>);

/// The part of `N` columns from `j` that lies in `rows`.
#[inline(always)]
unsafe fn pass<I: Registers, T: Scalar, const N: usize>(
    matrix: &Symmetric<'_, T>,
    j: usize,
    rows: Range<usize>,
    x: &[T],
    y: &mut [T],
) {
    #[inline(always)]
    unsafe fn add<T: Scalar, V: Vector<Lane = T::Real>>(
        columns: &mut [Column<T, V>],
        (x, y): (*const V::Lane, *mut V::Lane),
        at: usize,
        count: usize,
    ) {
        // SAFETY: the caller keeps these lanes within the columns and vectors.
        unsafe {
            let (x, mut sum) = (V::load_partial(x.add(at), count), V::load_partial(y.add(at), count));
            for (column, weight, dot) in columns {
                let a = V::load_partial(column.add(at), count);
                sum = weight.mul_add(a, sum);
                dot.add(a, x);
            }
            sum.store_partial(y.add(at), count);
        }
    }
    let (lanes, mut at, end) = (Register::<T, I>::LANES, rows.start * T::PARTS, rows.end * T::PARTS);
    // SAFETY: each access is within `rows`.
    unsafe {
        let zero = Register::<T, I>::zero();
        let mut columns = [(std::ptr::null(), Factor::new(zero, T::ZERO, false), Dot::new(zero)); N];
        for (c, column) in columns.iter_mut().enumerate() {
            (column.0, column.1) =
                (matrix.a.ptr_at(0, j + c).cast(), Factor::new(zero, x[j + c], matrix.conj));
        }
        // Every pass cuts `y` at the same indices, so that its loads match the stores of the one before.
        let vectors = (x.as_ptr().cast(), y.as_mut_ptr().cast());
        let head = (at.next_multiple_of(lanes)).min(end) - at;
        if head > 0 {
            add::<T, _>(&mut columns, vectors, at, head);
            at += head;
        }
        while at + lanes <= end {
            add::<T, _>(&mut columns, vectors, at, lanes);
            at += lanes;
        }
        if at < end {
            add::<T, _>(&mut columns, vectors, at, end - at);
        }
        for (c, (_, _, dot)) in columns.into_iter().enumerate() {
            y[j + c] += dot.total(matrix.conj ^ matrix.hermitian);
        }
    }
}
