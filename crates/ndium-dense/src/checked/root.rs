//! The principal square root, by the Schur method of Björck and Hammarling.
//!
//! If `A = Z T Z^H` with a triangular `T`, the root is `Z U Z^H`, where `U` is triangular too and follows from
//! `U^2 = T` one element at a time. That divides by the sum of two eigenvalues' roots, so those that count as zero
//! are first moved to the end. Unless they are defective, their block of `T` is then only rounding error, and that
//! of `U` is zero. Which eigenvalues count as zero is settled by trial: as few as give a root that squares to `A`.

use ndium_blas::{Mat, MatMut, Scalar};
use num_complex::Complex64;

use super::Fault;
use super::packed::store;
use crate::checked::error::Checked;
use crate::kernels::{ShortReflector, Similarity, add_scaled, largest, norm, scale};
use crate::padded::{Block, Matrix, padded};
use crate::products::{multiply, subtract_outer, subtract_product};
use crate::scaling::{exponent, normaliser, power_of_two};
use crate::spectral::form::SchurForm;
use crate::{Breakdown, load, schur};

/// The share of its norm by which a matrix may differ from its root's square, if rounding does not allow more.
const TOLERANCE: f64 = 1e-10;

/// An eigenvalue counts as on the negative axis only if it is within this angle of it.
const ANGLE: f64 = 1e-3;

pub fn sqrtm<T: Scalar>(a: Mat<T>, epsilon: f64, to: MatMut<T>) -> Checked {
    // The elements are often sums of products, with several roundings each.
    let rounding = 16.0 * epsilon;
    // Balancing sharpens small eigenvalues, but undoing it can magnify errors, so it may have to be left out.
    for equalise in [true, false] {
        let Some(mut form) = SchurForm::new(a, true, equalise)? else { continue };
        match root_of(a, &mut form, rounding) {
            Err(Fault::Breakdown(Breakdown::Singular)) if form.is_equalised() => {}
            root => return store(&root?.block(), to),
        }
    }
    Err(Breakdown::Singular.into())
}

/// `rounding` is the share of the norm by which the rounding of `a` may have moved its eigenvalues.
fn root_of<T: Scalar>(a: Mat<T>, form: &mut SchurForm<T>, rounding: f64) -> Checked<Matrix<T>> {
    let (mut t, mut z) = (complex(&form.t.block())?, complex(&form.z.block())?);
    let mut schur = Similarity { h: t.block(), z: z.block() };
    schur::split_pairs(&mut schur);
    // Only an even power of two has an exact root.
    let twos: i64 = form.factors.into_iter().map(exponent).sum();
    scale(&mut schur.h, power_of_two(twos & 1), false);
    let undo = power_of_two(-(twos + (twos & 1)) / 2);

    let (n, size) = (schur.h.cols(), frobenius(&schur.h));
    // An eigenvalue of a matrix that is not normal moves further than the elements do.
    let noise = rounding.max(4096.0 * T::ULP) * size;
    let negative = (0..n).map(|k| schur.h[[k, k]]).filter(|value| !T::COMPLEX && value.im == 0.0);
    let mut floor = negative.fold(0.0, |deepest, value| (-value.re).max(deepest));
    if floor > noise {
        return Err(Breakdown::NotPositiveDefinite.into());
    }
    // Rounding splits a defective eigenvalue by a root of its size.
    let blurs = if T::COMPLEX { &[4096.0 * T::ULP * size, T::ULP.sqrt().sqrt() * size][..] } else { &[0.0] };
    let mut tried = None;
    while floor <= noise {
        let rank = move_to_end(&mut schur, floor);
        if tried.replace(rank) != Some(rank) && (rank..n).all(|j| norm(schur.h.col(j), rank) <= noise) {
            for &blur in blurs {
                let mut u = triangular_root(&schur.h, rank, blur)?;
                let mut root = transformed(&schur.z, u.block(), form, undo)?;
                if squares_to(&root.block(), a, TOLERANCE.max(rounding * (n as f64).sqrt()))? {
                    return Ok(root);
                }
            }
        }
        floor = (8.0 * floor).max(T::ULP * size).max(f64::MIN_POSITIVE);
    }
    Err(Breakdown::Singular.into())
}

fn complex<T: Scalar>(x: &Block<T>) -> Checked<Matrix<Complex64>> {
    let mut copy = Matrix::stale(x.rows(), x.cols())?;
    let mut to = copy.block();
    for j in 0..x.cols() {
        to.col_mut(j).iter_mut().zip(&x.col(j)[..x.rows()]).for_each(|(to, x)| *to = x.complex());
    }
    Ok(copy)
}

/// For a matrix that has been scaled, so that the squares that matter are in range.
fn frobenius<T: Scalar>(x: &Block<T>) -> f64 {
    (0..x.cols()).flat_map(|j| &x.col(j)[..x.rows()]).map(|x| x.complex().norm_sqr()).sum::<f64>().sqrt()
}

/// Moves the eigenvalues that are no larger than `floor` to the end, and returns the number of the others.
fn move_to_end(schur: &mut Similarity<Complex64>, floor: f64) -> usize {
    let mut rank = schur.h.cols();
    for start in (0..rank).rev() {
        let value = schur.h[[start, start]];
        if value.re.abs() > floor || value.norm() > floor {
            continue;
        }
        rank -= 1;
        for k in start..rank {
            // A reflection brings the eigenvector of the second value onto the first axis.
            let (first, second) = (schur.h[[k, k]], schur.h[[k + 1, k + 1]]);
            let reflector = ShortReflector::new([schur.h[[k, k + 1]], second - first, Complex64::ZERO], 2).0;
            schur.apply(&reflector, k, k..k + 2);
            let t = &mut schur.h;
            (t[[k, k]], t[[k + 1, k]], t[[k + 1, k + 1]]) = (second, Complex64::ZERO, first);
        }
    }
    rank
}

/// The root of a triangular matrix whose rows from `rank` down count as zero.
///
/// Eigenvalues within `blur` of the negative axis all take the root above it. Otherwise rounding could give equal
/// values opposite roots, whose sum is a divisor.
fn triangular_root(t: &Block<Complex64>, rank: usize, blur: f64) -> Checked<Matrix<Complex64>> {
    let mut root = Matrix::zeros(t.rows(), t.cols())?;
    let mut u = root.block();
    for j in 0..t.cols() {
        let (value, height) = (t[[j, j]], j.min(rank));
        let own = match j < rank {
            true if value.im.abs() <= blur.min(-ANGLE * value.re) => Complex64::I * (-value).sqrt(),
            true => value.sqrt(),
            false => Complex64::ZERO,
        };
        u.col_mut(j)[..height].copy_from_slice(&t.col(j)[..height]);
        for i in (0..height).rev() {
            let [column, earlier] = u.cols_mut([j, i]);
            let element = column[i].divide(earlier[i] + own);
            add_scaled(&mut column[..padded::<Complex64>(i)], -element, earlier);
            column[i] = element;
        }
        u[[j, j]] = own;
    }
    Ok(root)
}

/// `factor Z U Z^H`, with the balancing undone. It uses up `u`.
fn transformed<T: Scalar>(
    z: &Block<Complex64>,
    mut u: Block<Complex64>,
    SchurForm { indices, scales, .. }: &SchurForm<T>,
    factor: f64,
) -> Checked<Matrix<T>> {
    let n = indices.len();
    let (mut left, mut root) = (Matrix::stale(n, n)?, Matrix::stale(n, n)?);
    multiply(z.mat(), u.mat(), left.block());
    (0..n).for_each(|j| u.col_mut(j).fill(Complex64::ZERO));
    subtract_outer(left.block().mat(), z.mat(), u.reborrow());
    let mut to = root.block();
    for (j, i) in (0..n).flat_map(|j| (0..n).map(move |i| (j, i))) {
        // Subtracting from zero leaves no negative zero.
        let element = Complex64::ZERO - u[[i, j]] * (scales[i] / scales[j]) * factor;
        to[[indices[i], indices[j]]] = T::from_complex(element);
    }
    Ok(root)
}

fn squares_to<T: Scalar>(root: &Block<T>, a: Mat<T>, tolerance: f64) -> Checked<bool> {
    if largest(root).is_none() {
        return Ok(false);
    }
    let ((mut miss, size), mut root) = (load::general(a)?, load::general(root.mat())?.0);
    let (mut miss, mut root, factor) = (miss.block(), root.block(), normaliser::<T>(size.sqrt()));
    scale(&mut root, factor, false);
    (0..2).for_each(|_| scale(&mut miss, factor, false));
    let allowed = tolerance * frobenius(&miss);
    subtract_product(root.mat(), root.mat(), miss.reborrow());
    Ok(largest(&miss).is_some() && frobenius(&miss) <= allowed)
}
