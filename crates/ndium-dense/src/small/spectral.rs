//! Eigenvalues and singular values, by the general routine's method with none of its blocks, and in `f64` for either type.
//!
//! The transposes of the matrices of vectors start as identities beside the matrix, so every reflection of them combines rows.
//! The QR steps then rotate those rows. The matrices of a stack come here too, so that each has the vectors that it has alone.

use ndium_blas::{Mat, MatMut, Real, Scalar, StridedMut};
use ndium_host::multiversion;
use ndium_host::tuning::dense::QR_STEPS_UP_TO;
use ndium_host::vector::{Registers, Simd, Vector};

use super::rows::{Reflection, Rows, with_room};
use super::takes_order;
use crate::Triangle;
use crate::condensed::{bidiagonal, tridiagonal};
use crate::padded::{Block, order, padded};
use crate::scaling::{moderate, normaliser};

/// With a non-zero element this far below the largest, a sum of squares that underflows could be more than noise.
const FAINT: f64 = 1e-50;

/// The diagonal, and what lies beside it.
type Condensed = [[f64; QR_STEPS_UP_TO]; 2];

/// The ascending eigenvalues, and the eigenvectors as columns. It gives up on a complex matrix.
#[inline(never)]
pub fn eigh<T: Scalar>(
    a: Mat<T>,
    triangle: Triangle,
    values: StridedMut<T::Real>,
    mut vectors: Option<MatMut<T>>,
) -> bool {
    let (n, a) = (order(a.shape()), if triangle == Triangle::Upper { a.t() } else { a });
    if const { T::COMPLEX } || !(1..=QR_STEPS_UP_TO).contains(&n) {
        return false;
    }
    assert!(values.len() == n && vectors.iter().all(|vectors| vectors.shape() == [n, n]));
    let (own, len, mut values) = (padded::<f64>(n), if vectors.is_some() { n } else { 0 }, values.into_col());
    let stride = own + padded::<f64>(len);
    with_room((n + 1) * stride, |room: *mut f64| {
        let mut condensed = [[0.0; QR_STEPS_UP_TO]; 2];
        // SAFETY: the room has the rows that the kernel needs. The block is the part that it has filled for the vectors.
        unsafe {
            let Some(factor) = load::<T>([n, n], room, stride, |i, j| *a.ptr_at(i.max(j), i.min(j))) else {
                return false;
            };
            tridiagonal_kernel()(n, room, stride, &mut condensed);
            let ([d, e], z) = (&mut condensed, room.add(own));
            let (d, e) = (&mut d[..n], &mut e[..n - 1]);
            if tridiagonal::iterate(d, e, Block::from_raw(z, [len, n], stride)).is_err() {
                return false;
            }
            for (j, place) in places(d, 1.0).enumerate() {
                values.write([place, 0], Real::of(d[j] / factor));
                if let Some(vectors) = &mut vectors {
                    write_column(z.add(j * stride), vectors, place);
                }
            }
        }
        true
    })
}

/// The descending singular values, and `U` and `V^T`, which are thin or full. It gives up on a complex matrix.
#[inline(never)]
pub fn svd<T: Scalar>(
    a: Mat<T>,
    values: StridedMut<T::Real>,
    vectors: Option<(MatMut<T>, MatMut<T>)>,
) -> bool {
    let (a, mut vectors) = match a.shape() {
        [m, n] if m < n => (a.t(), vectors.map(|(u, vh)| (vh.t(), u))),
        _ => (a, vectors.map(|(u, vh)| (u, vh.t()))),
    };
    let [m, n] = a.shape();
    if const { T::COMPLEX } || !(takes_order(m) && (1..=QR_STEPS_UP_TO).contains(&n)) {
        return false;
    }
    assert!(values.len() == n);
    assert!(vectors.iter().all(|(u, v)| [[m, n], [m, m]].contains(&u.shape()) && v.shape() == [n, n]));
    let ([down, across], mut values) = (if vectors.is_some() { [m, n] } else { [0, 0] }, values.into_col());
    let (own, stride) = (padded::<f64>(n), padded::<f64>(n) + padded::<f64>(down) + padded::<f64>(across));
    with_room((m + 1) * stride, |room: *mut f64| {
        let mut condensed = [[0.0; QR_STEPS_UP_TO]; 2];
        // SAFETY: the room has the rows that the kernel needs. The blocks are the parts that it has filled for the vectors.
        unsafe {
            let Some(factor) = load::<T>([m, n], room, stride, |i, j| *a.ptr_at(i, j)) else { return false };
            bidiagonal_kernel()([m, n], room, stride, &mut condensed);
            let ([d, e], left, right) = (&mut condensed, room.add(own), room.add(own + padded::<f64>(down)));
            let (d, e) = (&mut d[..n], &mut e[..n - 1]);
            let blocks =
                (Block::from_raw(left, [down, n], stride), Block::from_raw(right, [across, n], stride));
            if bidiagonal::iterate(d, e, blocks.0, blocks.1).is_err() {
                return false;
            }
            for (j, place) in places(d, -1.0).enumerate() {
                values.write([place, 0], Real::of(d[j] / factor));
                if let Some((u, v)) = &mut vectors {
                    write_column(left.add(j * stride), u, place);
                    write_column(right.add(j * stride), v, place);
                }
            }
            if let Some((u, _)) = &mut vectors {
                (n..u.shape()[1]).for_each(|j| write_column(left.add(j * stride), u, j));
            }
        }
        true
    })
}

/// Fills padded rows with a matrix times the factor that it returns, unless that is not finite or of a moderate and even size.
///
/// # Safety
/// The rows can be written.
#[inline(always)]
unsafe fn load<T: Scalar>(
    [m, n]: [usize; 2],
    room: *mut f64,
    stride: usize,
    element: impl Fn(usize, usize) -> T,
) -> Option<f64> {
    // The order of sizes is that of their bits, with NaN last. Taking 1 from those of zero makes it last too.
    let (mut largest, mut least) = (0, u64::MAX);
    for i in 0..m {
        for j in 0..n {
            let bits = element(i, j).size().to_bits();
            (largest, least) = (largest.max(bits), least.min(bits.wrapping_sub(1)));
        }
    }
    let (largest, least) = (f64::from_bits(largest), f64::from_bits(least));
    if !(moderate::<T>(largest) && least > FAINT * largest) {
        return None;
    }
    let factor = normaliser::<f64>(largest);
    for i in 0..m {
        // SAFETY: these are within row `i`, whose last line is cleared first.
        unsafe {
            room.add(i * stride + padded::<f64>(n)).cast::<[f64; 8]>().sub(1).write([0.0; 8]);
            (0..n).for_each(|j| room.add(i * stride + j).write(element(i, j).re().widen() * factor));
        }
    }
    Some(factor)
}

/// Where each of some finite `values` stands once they are sorted by `sign` times themselves. Equal ones keep their order.
#[inline(always)]
fn places(values: &[f64], sign: f64) -> impl Iterator<Item = usize> {
    assert!(values.iter().all(|value| value.is_finite()));
    values.iter().enumerate().map(move |(j, &own)| {
        let before = values[..j].iter().filter(|&&other| sign * other <= sign * own).count();
        before + values[j..].iter().filter(|&&other| sign * other < sign * own).count()
    })
}

/// # Safety
/// There is an element at `from` for each row of `to`.
#[inline(always)]
unsafe fn write_column<T: Scalar>(from: *const f64, to: &mut MatMut<T>, j: usize) {
    // SAFETY: the caller's condition.
    to.as_mut().col(j).fill_with(|i| T::real(unsafe { *from.add(i) }));
}

multiversion! {
    fn tridiagonal_kernel[][] = to_tridiagonal(n: usize, room: *mut f64, stride: usize, to: &mut Condensed);
    fn bidiagonal_kernel[][] = to_bidiagonal(shape: [usize; 2], room: *mut f64, stride: usize, to: &mut Condensed);
}

/// # Safety
/// The room has `n + 1` rows. A symmetric matrix is in its corner, with room for another beside it or for nothing.
#[inline(always)]
unsafe fn to_tridiagonal<I: Registers>(n: usize, room: *mut f64, stride: usize, [d, e]: &mut Condensed) {
    let lanes = Rows::<f64, I>::LANES;
    let (rows, own, all) =
        (Rows::<f64, I>::new(room, stride / lanes), padded::<f64>(n) / lanes, stride / lanes);
    // SAFETY: every row and register is within the room, and is written first.
    unsafe {
        rows.from(0, own).fill_identity(n, all - own);
        for k in 0..n - 1 {
            d[k] = *rows.at(k, k);
            let reflection = reflect_columns(rows, k, [n, own]);
            e[k] = reflection.diagonal;
            let (along, within) = ((rows.at(k, 0).cast_const(), 1), (k + 1) / lanes..all);
            rows.combine(k + 2..n, along, n, within.clone());
            rows.reflect(k + 1..n, along, reflection, n, k + 1, all);
        }
        d[n - 1] = *rows.at(n - 1, n - 1);
    }
}

/// # Safety
/// The room has `m + 1` rows. A matrix that is not wide is in its corner, with room beside it for squares of both its sides,
/// or for nothing.
#[inline(always)]
unsafe fn to_bidiagonal<I: Registers>(
    [m, n]: [usize; 2],
    room: *mut f64,
    stride: usize,
    [d, e]: &mut Condensed,
) {
    let lanes = Rows::<f64, I>::LANES;
    let (rows, own, all) =
        (Rows::<f64, I>::new(room, stride / lanes), padded::<f64>(n) / lanes, stride / lanes);
    let both = all.min(own + padded::<f64>(m) / lanes);
    let right = rows.from(0, both);
    // SAFETY: every row and register is within the room, and is written first.
    unsafe {
        rows.from(0, own).fill_identity(m, both - own);
        right.fill_identity(n, all - both);
        for k in 0..n {
            rows.combine(k + 1..m, rows.column(k), m, k / lanes..both);
            let reflection = Reflection::new(*rows.at(k, k), *rows.at(m, k));
            d[k] = reflection.diagonal;
            rows.reflect(k..m, rows.column(k), reflection, m, k + 1, both);
            if k + 1 < n {
                let (reflection, along) =
                    (reflect_columns(rows, k, [m, own]), (rows.at(k, 0).cast_const(), 1));
                e[k] = reflection.diagonal;
                right.combine(k + 2..n, along, m, 0..all - both);
                right.reflect(k + 1..n, along, reflection, m, 0, all - both);
            }
        }
    }
}

/// Finds the reflection that clears row `k` beyond column `k + 1`, and applies it to the columns of the rows below.
/// Its vector takes the place of that row.
///
/// # Safety
/// The matrix has `m` rows of `own` registers, and a column `k + 1`.
#[inline(always)]
unsafe fn reflect_columns<I: Registers>(
    rows: Rows<f64, I>,
    k: usize,
    [m, own]: [usize; 2],
) -> Reflection<f64> {
    let first = (k + 1) / Rows::<f64, I>::LANES;
    // SAFETY: every row and register is within the matrix.
    unsafe {
        let zero = Simd::<f64, I>::zero();
        let (head, mut tail) = (*rows.at(k, k + 1), zero);
        for r in first..own {
            let x = Rows::<f64, I>::only(k + 2..usize::MAX, r, rows.get(k, r));
            rows.set(k, r, x);
            tail = x.mul_add(x, tail);
        }
        let reflection = Reflection::new(head, tail.sum());
        if reflection.weight == 0.0 {
            return reflection;
        }
        let leading =
            rows.get(k, first) + Rows::<f64, I>::only(k + 1..k + 2, first, zero.filled(reflection.lead));
        for i in k + 1..m {
            let mut products = rows.get(i, first) * leading;
            for r in first + 1..own {
                products = rows.get(i, r).mul_add(rows.get(k, r), products);
            }
            let share = zero.filled(products.sum() * reflection.weight);
            rows.set(i, first, share.neg_mul_add(leading, rows.get(i, first)));
            for r in first + 1..own {
                rows.set(i, r, share.neg_mul_add(rows.get(k, r), rows.get(i, r)));
            }
        }
        reflection
    }
}
