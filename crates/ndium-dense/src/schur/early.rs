//! Aggressive early deflation.
//!
//! Taking a window at the bottom of the active block to Schur form turns the one element that joins it to
//! the rest into a column, the spike. An eigenvalue whose part of the spike is negligible has converged,
//! often long before any subdiagonal element shows it. The others make good shifts.

use std::ops::Range;

use ndium_blas::Scalar;
use ndium_host::scratch::Scratch;
use num_complex::Complex64;

use super::multishift::{Window, duplicate};
use super::{block_above, eigenvalues, francis};
use crate::factor::householder::{Action, Reflectors};
use crate::failure::Outcome;
use crate::kernels::{ShortReflector, Similarity};
use crate::padded::Matrix;
use crate::products::multiply;
use crate::spectral::reduce;

/// Returns how many eigenvalues deflated from the last `width` rows, and how many `shifts` were written.
/// Complex shifts of a real matrix come in conjugate pairs, and an odd one out is the last.
pub fn deflate<T: Scalar>(
    schur: &mut Similarity<T>,
    active: Range<usize>,
    width: usize,
    shifts: &mut [Complex64],
) -> Outcome<(usize, usize)> {
    let top = active.end - width;
    let link = schur.h[[top, top - 1]];
    let mut window = Window::open(&schur.h, top..active.end)?;
    let mut inner = window.inner();
    francis::iterate(&mut inner)?;

    // Blocks that have not converged move up to `..found`, which brings the next candidate to the bottom.
    let (mut found, mut left) = (0, width);
    while found < left && found + 2 < shifts.len() {
        let size = block_above(&inner.h, left);
        let block = left - size..left;
        eigenvalues(&inner.h, block.clone(), &mut shifts[found..]);
        let spike = link.size() * block.clone().map(|j| inner.z[[0, j]].size()).fold(0.0, f64::max);
        let scale = Some(shifts[found].l1_norm()).filter(|&size| size > 0.0).unwrap_or(link.size());
        if spike <= (T::ULP * scale).max(T::SMALL * T::SMALL) {
            left -= size;
            continue;
        }
        let raised = raise(&mut inner, block, found);
        found += size;
        if !raised {
            break;
        }
    }
    if let Some(last) = shifts[..found].iter().rposition(|shift| !T::COMPLEX && shift.im == 0.0) {
        shifts[last..found].rotate_left(1);
    }
    if left < width {
        schur.h[[top, top - 1]] = restore(&mut inner, link, left)?;
        window.close(schur, active)?;
    }
    Ok((width - left, found))
}

/// Reduces the first `left` rows and the spike beside them to Hessenberg form, and returns the new link.
fn restore<T: Scalar>(inner: &mut Similarity<T>, link: T, left: usize) -> Outcome<T> {
    let n = inner.h.cols() + 1;
    let mut bordered = Matrix::zeros(n, n)?;
    let mut bordered = bordered.block();
    bordered.corner(1, 1).copy_from(&inner.h, [0, 0]);
    (0..left).for_each(|i| bordered[[i + 1, 0]] = link * inner.z[[0, i]].conj());
    let mut taus = Scratch::stale(n - 1)?;
    reduce::hessenberg(&mut bordered, &mut taus)?;

    let mut q = Matrix::identity(n, n)?;
    Reflectors { packed: &bordered, taus: &taus, offset: 1 }.act(Action::Form, q.block())?;
    multiply(duplicate(&inner.z)?.block().mat(), q.block().view(1..n, 1..n), inner.z.reborrow());
    reduce::clear_reflectors(&mut bordered);
    inner.h.copy_from(&bordered, [1, 1]);
    Ok(bordered[[1, 0]])
}

/// Moves a diagonal block up until it starts at `target`. Fails if an exchange would be unstable.
fn raise<T: Scalar>(schur: &mut Similarity<T>, mut block: Range<usize>, target: usize) -> bool {
    while block.start > target {
        let above = block_above(&schur.h, block.start);
        if !exchange(schur, block.start - above, above, block.len()) {
            return false;
        }
        block = block.start - above..block.end - above;
    }
    true
}

/// Exchanges the neighbouring blocks `A` and `B`, of orders `p` and `q`, in the square `[A C; 0 B]` at `k`.
///
/// If `A X - X B = C`, the columns of `[-X; I]` span the invariant subspace of `B`. Their QR factorisation
/// brings it first.
fn exchange<T: Scalar>(schur: &mut Similarity<T>, k: usize, p: usize, q: usize) -> bool {
    let (h, n) = (&schur.h, p + q);
    if n == 2 {
        let (a, b) = (h[[k, k]], h[[k + 1, k + 1]]);
        schur.apply(&ShortReflector::new([h[[k, k + 1]], b - a, T::ZERO], 2).0, k, k..k + 2);
        (schur.h[[k, k]], schur.h[[k + 1, k]], schur.h[[k + 1, k + 1]]) = (b, T::ZERO, a);
        return true;
    }
    // Indexed by column and then row.
    let mut square = [[T::ZERO; 4]; 4];
    (0..n).for_each(|j| (0..n).for_each(|i| square[j][i] = h[[k + i, k + j]]));
    let size = square.as_flattened().iter().fold(0.0, |size, x| x.size().max(size));
    let x = sylvester(&square, p, q, size);
    let mut basis = [[T::ZERO; 4]; 2];
    for j in 0..q {
        (0..p).for_each(|i| basis[j][i] = -x[i + p * j]);
        basis[j][p + j] = T::ONE;
    }
    let first = ShortReflector::new([basis[0][0], basis[0][1], basis[0][2]], p + 1).0;
    first.reflect(&mut basis[1]);
    let reflectors = &[first, ShortReflector::new([basis[1][1], basis[1][2], basis[1][3]], p + 1).0][..q];

    // A trial on the copy shows what would be left below the new blocks: Q^H (Q^H S)^H is the result's adjoint.
    for _ in 0..2 {
        for (index, reflector) in reflectors.iter().enumerate() {
            square.iter_mut().for_each(|column| reflector.reflect(&mut column[index..]));
        }
        square = std::array::from_fn(|j| std::array::from_fn(|i| square[i][j].conj()));
    }
    if !(0..q).all(|j| square[j][q..n].iter().all(|x| x.size() <= 10.0 * T::ULP * size)) {
        return false;
    }
    reflectors.iter().enumerate().for_each(|(index, reflector)| schur.apply(reflector, k + index, k..k + n));
    (k..k + q).for_each(|j| (k + q..k + n).for_each(|i| schur.h[[i, j]] = T::ZERO));
    true
}

/// Solves `A X - X B = C` for the columns of `X`, end to end. Pivots are kept above the rounding of `size`.
fn sylvester<T: Scalar>(square: &[[T; 4]; 4], p: usize, q: usize, size: f64) -> [T; 4] {
    let n = p * q;
    let mut system = [[T::ZERO; 5]; 4];
    for j in 0..q {
        for i in 0..p {
            let equation = &mut system[i + p * j];
            (0..p).for_each(|l| equation[l + p * j] += square[l][i]);
            (0..q).for_each(|l| equation[i + p * l] -= square[p + j][p + l]);
            equation[4] = square[p + j][i];
        }
    }
    let mut inverses = [T::ZERO; 4];
    for k in 0..n {
        let best =
            (k..n).fold(k, |best, i| if system[i][k].size() > system[best][k].size() { i } else { best });
        system.swap(k, best);
        let pivot = if system[k][k].size() > T::ULP * size { system[k][k] } else { T::real(T::ULP * size) };
        inverses[k] = T::ONE.divide(pivot);
        for i in k + 1..n {
            let (multiplier, row) = (system[i][k] * inverses[k], system[k]);
            system[i].iter_mut().zip(row).for_each(|(x, y)| *x -= multiplier * y);
        }
    }
    let mut x = [T::ZERO; 4];
    for k in (0..n).rev() {
        x[k] = (k + 1..n).fold(system[k][4], |sum, j| sum - system[k][j] * x[j]) * inverses[k];
    }
    x
}
