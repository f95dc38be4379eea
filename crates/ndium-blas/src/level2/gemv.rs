//! A full matrix times a vector, and the outer product of two vectors.

use ndium_host::options::Band;
use ndium_host::partition::{chunk_size, chunks};
use ndium_host::scratch::Scratch;
use ndium_host::threads;
use ndium_host::tuning::level2::{FEW_ROWS, GER_FROM, GRAIN_BYTES, LONGEST_LINE, STAGE};

use super::gemv_kernels::{Gemv, columns_kernel, rows_kernel};
use crate::level1::sum::dot;
use crate::level1::update::add_scaled;
use crate::level3::points;
use crate::partial_sums::sum_in_parts;
use crate::transfer::{as_wide, is_wide, merge, rescale, widen_matrix};
use crate::{Conj, Element, Float, Mat, MatMut, Scalar, Strided, StridedMut};

/// `y = alpha A x + beta y`, with `A` conjugated if `conj` is set.
#[inline(always)]
pub(crate) fn gemv<T: Float>(
    alpha: T::Wide,
    a: Mat<'_, T>,
    conj: bool,
    x: Strided<'_, T>,
    beta: T::Wide,
    mut y: StridedMut<'_, T>,
) {
    #[cold]
    fn mismatch(m: usize, n: usize, x: usize, y: usize) -> ! {
        panic!("gemv: a {m}x{n} matrix cannot take a vector of length {x} to one of length {y}")
    }
    let [m, n] = a.shape();
    if x.len() != n || y.len() != m {
        mismatch(m, n, x.len(), y.len());
    }
    if points::suits([m, n]) && beta == T::Wide::ZERO && try_points(alpha, a, x, y.as_mut()) {
        return;
    }
    let small = (1..=LONGEST_LINE).contains(&m)
        && (1..=LONGEST_LINE).contains(&n)
        && m * n < 2 * GRAIN_BYTES / size_of::<T>();
    if !(small && alpha != T::Wide::ZERO && try_kernel(alpha, a, conj, x, beta, y.as_mut())) {
        general(alpha, a, conj, x, beta, y);
    }
}

#[inline(never)]
fn try_points<T: Float>(alpha: T::Wide, a: Mat<'_, T>, x: Strided<'_, T>, y: StridedMut<'_, T>) -> bool {
    let (Some(a), Some(x)) = (as_wide(a), as_wide(x.into_col())) else { return false };
    // SAFETY: `T` has been found to be its own wide type.
    let y = unsafe { y.cast() };
    points::try_multiply(alpha, a, x, y.into_col())
}

/// Runs a kernel, if one can read the operands where they are. Panics unless their lengths match and are positive.
#[inline(always)]
fn try_kernel<T: Float>(
    alpha: T::Wide,
    a: Mat<'_, T>,
    conj: bool,
    x: Strided<'_, T>,
    beta: T::Wide,
    mut y: StridedMut<'_, T>,
) -> bool {
    let ([m, n], [down, right]) = (a.shape(), a.strides());
    assert!(m > 0 && n > 0 && y.len() == m && x.len() == n);
    let (kernel, a_step, stride) = match (down, right) {
        _ if !is_wide::<T>() => return false,
        (_, 1) if x.stride() == 1 && n > 1 => (rows_kernel::<T::Wide>(), down, y.stride()),
        _ if (down == 1 && y.stride() == 1) || m == 1 => (columns_kernel::<T::Wide>(), right, x.stride()),
        _ if n == 1 => (rows_kernel::<T::Wide>(), down, y.stride()),
        _ => return false,
    };
    let (a, x, y) = (a.as_ptr().cast(), x.as_ptr().cast(), y.as_mut_ptr().cast());
    // SAFETY: the elements are wide, and the match has found the contiguous lines and vector.
    unsafe { kernel(&Gemv { m, n, alpha, a, a_step, conj, x, beta, y, stride }) };
    true
}

#[inline(never)]
fn general<T: Float>(
    alpha: T::Wide,
    mut a: Mat<'_, T>,
    conj: bool,
    mut x: Strided<'_, T>,
    beta: T::Wide,
    mut y: StridedMut<'_, T>,
) {
    let [m, n] = a.shape();
    if m == 0 || n == 0 || alpha == T::Wide::ZERO {
        return rescale(beta, y.into_col(), Band::ALL);
    }
    if m == 1 {
        return merge([alpha * dot(a.row(0), conj, x)][..].into(), beta, y);
    }
    if a.strides()[0] < 0 {
        (a, y) = (a.reverse_rows(), y.reversed());
    }
    if a.strides()[1] < 0 {
        (a, x) = (a.reverse_cols(), x.reversed());
    }
    let least = GRAIN_BYTES / size_of::<T>();
    // Too few rows to share out, so the threads take columns.
    if m <= FEW_ROWS[usize::from(a.runs_down())] && n > LONGEST_LINE {
        return sum_in_parts(
            n,
            (least / m).max(LONGEST_LINE / 2),
            beta,
            y.into_col(),
            Band::ALL,
            &|cols, sum| {
                let (a, x) = (a.block(.., cols.clone()), x.part(cols));
                accumulate(alpha, a, conj, x, T::Wide::ZERO, sum.col(0));
            },
        );
    }
    let threads = threads::count_for(m.saturating_mul(n), least);
    let count = m.div_ceil(LONGEST_LINE).next_multiple_of(threads);
    let task = |rows, _, y: MatMut<'_, T>| {
        let (a, y) = (a.block(rows, ..), y.col(0));
        if is_wide::<T>() && (y.stride() == 1 || !a.runs_down()) {
            // SAFETY: `T` has been found to be its own wide type.
            let y = unsafe { y.cast() };
            return accumulate(alpha, a, conj, x, beta, y);
        }
        let mut sum = Scratch::or_panic(y.len());
        accumulate(alpha, a, conj, x, T::Wide::ZERO, (&mut *sum).into());
        merge(Strided::from(&*sum), beta, y);
    };
    let height = chunk_size(m, count, if a.runs_down() { 32 } else { 8 });
    if threads == 1 {
        return chunks(0..m, height)
            .for_each(|rows| task(rows.clone(), 0..1, y.as_mut().part(rows).into_col()));
    }
    threads::for_each_block(y.into_col(), [height, 1], &task);
}

/// The product on one thread, into a wide `y` that is contiguous if `a` [runs down](Mat::runs_down).
fn accumulate<T: Float>(
    alpha: T::Wide,
    a: Mat<'_, T>,
    conj: bool,
    x: Strided<'_, T>,
    mut beta: T::Wide,
    mut y: StridedMut<'_, T::Wide>,
) {
    let ([m, n], down) = (a.shape(), a.runs_down());
    let direct = as_wide(a).filter(|a| a.strides()[usize::from(!down)] == 1);
    let direct_x = as_wide(x.into_col()).filter(|_| down || x.stride() == 1);
    let [height, width] = match (direct, down) {
        (Some(_), _) => [m, LONGEST_LINE],
        (None, true) => [m.min(STAGE / 8), STAGE / m.min(STAGE / 8)],
        (None, false) => [STAGE / n.min(STAGE / 4), n.min(STAGE / 4)],
    };
    let mut x_buffer = Scratch::or_panic(if direct_x.is_some() { 0 } else { width.min(n) });
    let mut a_buffer = Scratch::or_panic(if direct.is_some() { 0 } else { STAGE });
    for cols in chunks(0..n, width) {
        if cols.start > 0 {
            ndium_host::interrupt::checkpoint();
        }
        let x = match direct_x {
            Some(x) => x.col(0).part(cols.clone()),
            None => widen_matrix(x.part(cols.clone()).into_col(), &mut x_buffer).col(0),
        };
        for rows in chunks(0..m, height) {
            let a = match direct {
                Some(a) => a.block(rows.clone(), cols.clone()),
                None => widen_matrix(a.block(rows.clone(), cols.clone()), &mut a_buffer),
            };
            let done = try_kernel::<T::Wide>(alpha, a, conj, x, beta, y.as_mut().part(rows));
            assert!(done, "the operands were staged for a kernel");
        }
        beta = T::Wide::ONE;
    }
}

/// `y = alpha A conj(x) + beta y`, with `A` conjugated if `conj` is set.
pub(crate) fn gemv_conj_x<T: Scalar>(
    alpha: T,
    a: Mat<'_, T>,
    conj: bool,
    x: Strided<'_, T>,
    mut beta: T,
    mut y: StridedMut<'_, T>,
) {
    let mut buffer = Scratch::<T>::or_panic(x.len().min(4 * LONGEST_LINE));
    for cols in chunks(0..x.len(), 4 * LONGEST_LINE) {
        let conjugate = &mut buffer[..cols.len()];
        conjugate.iter_mut().zip(x.part(cols.clone()).iter()).for_each(|(to, from)| *to = from.conj());
        gemv(alpha, a.block(.., cols), conj, Strided::from(&*conjugate), beta, y.as_mut());
        beta = T::ONE;
    }
}

/// `A += alpha x y^T`, with `y` conjugated if `conj` is set.
pub(crate) fn ger<T: Scalar>(alpha: T, x: Strided<'_, T>, y: Strided<'_, T>, conj: bool, a: MatMut<'_, T>) {
    let (shape, lengths) = (a.shape(), [x.len(), y.len()]);
    assert!(shape == lengths, "ger: vectors of lengths {lengths:?} do not give a matrix of shape {shape:?}");
    let long =
        |along: Strided<'_, T>, stride: isize| along.len() >= GER_FROM && along.stride() == 1 && stride == 1;
    let (mut a, along, across, conj) = match a.strides() {
        [down, _] if long(x, down) && alpha != T::ZERO => (a, x, y, [false, conj]),
        [_, right] if long(y, right) && alpha != T::ZERO => (a.t(), y, x, [conj, false]),
        _ => return crate::gemm(alpha, x.into_col(), Conj::No, y.into_col().t(), conj.into(), T::ONE, a),
    };
    let task = |_, cols, mut a: MatMut<'_, T>| {
        for (j, weight) in across.part(cols).iter().enumerate() {
            add_scaled(alpha * weight.conj_if(conj[1]), along, conj[0], a.as_mut().col(j));
        }
    };
    let [m, n] = a.shape();
    match threads::count_for(m * n, GRAIN_BYTES / 2 / size_of::<T>()) {
        1 => task(0..m, 0..n, a.as_mut()),
        threads => threads::for_each_block(a, [m, n.div_ceil(threads)], &task),
    }
}
