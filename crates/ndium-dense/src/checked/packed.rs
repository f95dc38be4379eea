//! Factorisations of one matrix that the caller keeps, in LAPACK's packed forms, and their uses.

use ndium_blas::{Diagonal, Mat, MatMut, Scalar};
use ndium_host::options::Band;
use ndium_host::scratch::Scratch;

use super::singular;
use crate::checked::error::Checked;
use crate::checked::survey::{Survey, has_uneven_rows};
use crate::factor::householder::{Action, Reflectors};
use crate::factor::{cholesky, lu, qr};
use crate::kernels::{copy, largest, scale};
use crate::padded::{Block, Matrix};
use crate::scaling::normaliser;
use crate::{Breakdown, Doubt, Form, Triangle, load, raw};

/// Copies a result to the caller, unless it overflowed.
pub fn store<T: Scalar>(result: &Block<T>, to: MatMut<T>) -> Checked {
    largest(result).ok_or(Breakdown::Overflow)?;
    copy(result.mat(), to, Band::ALL);
    Ok(())
}

fn write_indices(indices: &[usize], to: MatMut<i64>) {
    to.col(0).fill_with(|k| indices[k] as i64);
}

pub fn lu<T: Scalar>(a: Mat<T>, factors: MatMut<T>, pivots: MatMut<i64>) -> Checked<Doubt> {
    let mut lu = load::general(a)?.0;
    let mut lu = lu.block();
    let mut rows = Scratch::stale(pivots.shape()[0])?;
    lu::factor(&mut lu, &mut rows);
    write_indices(&rows, pivots);
    store(&lu, factors)?;
    let survey = Survey::of(&lu, |i, j| a[[i, j]].size());
    let doubt = if survey.is_suspect {
        singular::examine(&lu, &rows, &|i, j| a[[i, j]].complex())?
    } else {
        Doubt::None
    };
    let is_uneven = doubt == Doubt::None && (survey.has_grown || survey.is_suspect && has_uneven_rows(a));
    Ok(if is_uneven { Doubt::Scale } else { doubt })
}

/// The factors stay where they are: copying them would cost more than solving for a few right sides.
pub fn lu_solve<T: Scalar>(
    factors: Mat<T>,
    pivots: Mat<i64>,
    form: Form,
    b: Mat<T>,
    to: MatMut<T>,
) -> Checked {
    let n = factors.shape()[0];
    let pivots = Scratch::from_fn(n, |k| pivots[[k, 0]] as usize)?;
    assert!(pivots.iter().all(|&row| row < n), "a pivot is not a row of the matrix");
    let mut x = load::general(b)?.0;
    let mut x = x.block();
    lu::refuse_zero_pivots(factors)?;
    raw::getrs(form, factors, &pivots, x.mat_mut());
    store(&x, to)
}

/// A pivot of Cholesky's below this share of a diagonal element is in doubt.
///
/// In a singular matrix, a small pivot magnifies the rounding error that stands in for a later zero. So the share
/// is generous: it takes a chain of five such pivots to hide a zero.
#[inline(always)]
pub fn suspicion<T: Scalar>() -> f64 {
    T::ULP.sqrt().sqrt()
}

pub fn cholesky<T: Scalar>(a: Mat<T>, triangle: Triangle, factor: MatMut<T>) -> Checked<Doubt> {
    let mut l = load::triangle(a, triangle)?;
    let mut l = l.block();
    // The factor is never larger than the root of the diagonal, so only underflow threatens.
    let tiny = (0..l.cols()).all(|k| l[[k, k]].size() < T::SMALL);
    let largest =
        if tiny { (0..l.cols()).fold(0.0, |largest, k| l[[k, k]].size().max(largest)) } else { 1.0 };
    let root = normaliser::<T>(largest.sqrt());
    (0..2).for_each(|_| scale(&mut l, root, false));
    // A pivot that is not above this share of its diagonal element is only rounding error.
    let share = 2.0 * T::ULP;
    let floors = Scratch::from_fn(l.cols(), |k| share * l[[k, k]].size())?;
    if cholesky::factor(l.reborrow(), &floors).is_err() {
        // A non-finite element always spoils a pivot, so only a failure needs a search for one.
        load::hermitian(a, triangle)?;
        return Err(Breakdown::NotPositiveDefinite.into());
    }
    let doubt = doubt_of_pivots(&l, &floors, suspicion::<T>() / share);
    scale(&mut l, 1.0 / root, false);
    // An upper triangle was loaded as conj(A) = L L^H, and then U is the plain transpose of L.
    copy(l.mat(), if triangle == Triangle::Upper { factor.t() } else { factor }, Band::of(Triangle::Lower));
    Ok(doubt)
}

/// A pivot of `l` is in doubt below `limit` times its own floor, and its scale below that many of the greatest floor.
fn doubt_of_pivots<T: Scalar>(l: &Block<T>, floors: &[f64], limit: f64) -> Doubt {
    let (mut least, mut greatest) = (f64::INFINITY, 0.0);
    for (k, &floor) in floors.iter().enumerate() {
        let pivot = l[[k, k]].square();
        if pivot < limit * floor {
            return Doubt::Pivot;
        }
        least = if pivot < least { pivot } else { least };
        greatest = if floor > greatest { floor } else { greatest };
    }
    if least < limit * greatest { Doubt::Scale } else { Doubt::None }
}

pub fn solve_triangular<T: Scalar>(
    a: Mat<T>,
    triangle: Triangle,
    diag: Diagonal,
    form: Form,
    b: Mat<T>,
    to: MatMut<T>,
) -> Checked {
    let mut x = load::general(b)?.0;
    let mut x = x.block();
    if diag == Diagonal::Stored && !a.diagonal().iter().all(|pivot| pivot.has_finite_parts()) {
        return Err(Breakdown::NotFinite.into());
    }
    raw::trtrs(triangle, form, diag, a, x.mat_mut())?;
    // Off the diagonal, a non-finite element always spoils the result, so only a failure needs a search.
    store(&x, to).map_err(|fault| {
        let lower = if triangle == Triangle::Lower { a } else { a.t() };
        let clean = (0..a.shape()[0]).all(|i| (0..i).all(|j| lower[[i, j]].has_finite_parts()));
        if clean { fault } else { Breakdown::NotFinite.into() }
    })
}

pub fn qr<T: Scalar>(
    a: Mat<T>,
    factors: MatMut<T>,
    to_taus: MatMut<T>,
    columns: Option<MatMut<i64>>,
) -> Checked {
    let (mut a, largest) = load::general(a)?;
    let (mut a, room) = (a.block(), load::headroom::<T>(largest));
    let mut taus = Scratch::stale(a.rows().min(a.cols()))?;
    scale(&mut a, room, false);
    match columns {
        Some(columns) => write_indices(&qr::factor_pivoted(a.reborrow(), &mut taus)?, columns),
        None => qr::factor(a.reborrow(), &mut taus)?,
    }
    if room != 1.0 {
        (0..a.cols())
            .for_each(|j| a.col_mut(j).iter_mut().take(j + 1).for_each(|x| *x = x.times(1.0 / room)));
    }
    to_taus.col(0).fill_with(|k| taus[k]);
    store(&a, factors)
}

fn reflect<T: Scalar>(factors: Mat<T>, taus: Mat<T>, action: Action, c: &mut Matrix<T>) -> Checked {
    let count = taus.shape()[0];
    let mut packed = load::general(factors.block(.., ..count))?.0;
    let taus = Scratch::from_fn(count, |k| taus[[k, 0]])?;
    Ok(Reflectors { packed: &packed.block(), taus: &taus, offset: 0 }.act(action, c.block())?)
}

pub fn qr_form<T: Scalar>(factors: Mat<T>, taus: Mat<T>, to: MatMut<T>) -> Checked {
    let [rows, cols] = to.shape();
    let mut q = Matrix::identity(rows, cols)?;
    reflect(factors, taus.block(..cols.min(taus.shape()[0]), ..), Action::Form, &mut q)?;
    store(&q.block(), to)
}

pub fn qr_apply<T: Scalar>(factors: Mat<T>, taus: Mat<T>, form: Form, b: Mat<T>, to: MatMut<T>) -> Checked {
    // Q' B is the conjugate of Q^H conj(B).
    let (mut x, largest) = load::general(b)?;
    let room = load::headroom::<T>(largest);
    scale(&mut x.block(), room, form == Form::Transpose);
    reflect(factors, taus, if form == Form::Plain { Action::Apply } else { Action::ApplyAdjoint }, &mut x)?;
    scale(&mut x.block(), 1.0 / room, form == Form::Transpose);
    store(&x.block(), to)
}
