//! Factorisations of one matrix that the caller keeps, in LAPACK's packed forms, and their uses.

use ndium_blas::{Conj, Diag, Mat, MatMut, Side, trsm};

use crate::error::{Doubt, Fault, Outcome};
use crate::factor::householder::{Action, Reflectors};
use crate::factor::survey::{Survey, has_uneven_rows};
use crate::factor::{cholesky, lu, qr, singular};
use crate::field::{Field, normaliser};
use crate::kernels::{Region, copy, scale};
use crate::stacks::write;
use crate::work::{Buffer, Matrix};
use crate::{Form, Triangle, load};

fn write_indices(indices: &[usize], mut to: MatMut<i64>) {
    indices.iter().enumerate().for_each(|(k, &index)| write(&mut to, [k, 0], index as i64));
}

pub fn lu<T: Field>(a: Mat<T>, factors: MatMut<T>, pivots: MatMut<i64>) -> Outcome<Doubt> {
    let mut lu = load::general(a)?.0;
    let mut lu = lu.block();
    let rows = lu::factor(&mut lu)?;
    write_indices(&rows, pivots);
    load::store(&lu, factors)?;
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
pub fn lu_solve<T: Field>(
    factors: Mat<T>,
    pivots: Mat<i64>,
    form: Form,
    b: Mat<T>,
    to: MatMut<T>,
) -> Outcome {
    let n = factors.shape()[0];
    let pivots = Buffer::from_fn(n, |k| pivots[[k, 0]] as usize)?;
    assert!(pivots.iter().all(|&row| row < n), "a pivot is not a row of the matrix");
    let mut x = load::general(b)?.0;
    let mut x = x.block();
    lu::refuse_zero_pivots(factors)?;
    if form == Form::Plain {
        lu::exchange_rows(&mut x, &pivots);
        trsm(Side::Left, Triangle::Lower, Diag::Unit, T::ONE, factors, Conj::No, x.mat_mut());
        trsm(Side::Left, Triangle::Upper, Diag::NonUnit, T::ONE, factors, Conj::No, x.mat_mut());
    } else {
        let conj = Conj::from(form == Form::Adjoint);
        trsm(Side::Left, Triangle::Lower, Diag::NonUnit, T::ONE, factors.t(), conj, x.mat_mut());
        trsm(Side::Left, Triangle::Upper, Diag::Unit, T::ONE, factors.t(), conj, x.mat_mut());
        for j in 0..x.cols() {
            let column = x.col_mut(j);
            pivots.iter().enumerate().rev().for_each(|(k, &row)| column.swap(k, row));
        }
    }
    load::store(&x, to)
}

pub fn cholesky<T: Field>(a: Mat<T>, triangle: Triangle, factor: MatMut<T>) -> Outcome<Doubt> {
    let mut l = load::triangle(a, triangle)?;
    let mut l = l.block();
    // The factor is never larger than the root of the diagonal, so only underflow threatens.
    let tiny = (0..l.cols()).all(|k| l[[k, k]].size() < T::SMALL);
    let largest =
        if tiny { (0..l.cols()).fold(0.0, |largest, k| l[[k, k]].size().max(largest)) } else { 1.0 };
    let root = normaliser::<T>(largest.sqrt());
    (0..2).for_each(|_| scale(&mut l, root, false));
    // A non-finite element always spoils a pivot, so only a failure needs a search for one.
    let doubt = cholesky::factor(&mut l).or_else(|fault| load::hermitian(a, triangle).and(Err(fault)))?;
    scale(&mut l, 1.0 / root, false);
    // An upper triangle was loaded as conj(A) = L L^H, and then U is the plain transpose of L.
    copy(l.mat(), if triangle == Triangle::Upper { factor.t() } else { factor }, Region::Lower);
    Ok(doubt)
}

pub fn solve_triangular<T: Field>(
    a: Mat<T>,
    triangle: Triangle,
    diag: Diag,
    form: Form,
    b: Mat<T>,
    to: MatMut<T>,
) -> Outcome {
    let (a, triangle) = if form == Form::Plain { (a, triangle) } else { (a.t(), triangle.t()) };
    let finite = |x: T| x.complex().is_finite();
    let mut x = load::general(b)?.0;
    let mut x = x.block();
    if diag == Diag::NonUnit {
        if !a.diagonal().iter().all(|&pivot| finite(pivot)) {
            return Err(Fault::NonFinite);
        }
        lu::refuse_zero_pivots(a)?;
    }
    trsm(Side::Left, triangle, diag, T::ONE, a, (form == Form::Adjoint).into(), x.mat_mut());
    // Off the diagonal, a non-finite element always spoils the result, so only a failure needs a search.
    load::store(&x, to).map_err(|fault| {
        let lower = if triangle == Triangle::Lower { a } else { a.t() };
        let clean = (0..a.shape()[0]).all(|i| (0..i).all(|j| finite(lower[[i, j]])));
        if clean { fault } else { Fault::NonFinite }
    })
}

pub fn qr<T: Field>(
    a: Mat<T>,
    factors: MatMut<T>,
    mut to_taus: MatMut<T>,
    columns: Option<MatMut<i64>>,
) -> Outcome {
    let (mut a, largest) = load::general(a)?;
    let (mut a, room) = (a.block(), load::headroom::<T>(largest));
    let mut taus = Buffer::stale(a.rows().min(a.cols()))?;
    scale(&mut a, room, false);
    match columns {
        Some(columns) => write_indices(&qr::factor_pivoted(a.reborrow(), &mut taus)?, columns),
        None => qr::factor(a.reborrow(), &mut taus)?,
    }
    if room != 1.0 {
        (0..a.cols())
            .for_each(|j| a.col_mut(j).iter_mut().take(j + 1).for_each(|x| *x = x.times(1.0 / room)));
    }
    taus.iter().enumerate().for_each(|(k, &tau)| write(&mut to_taus, [k, 0], tau));
    load::store(&a, factors)
}

fn reflect<T: Field>(factors: Mat<T>, taus: Mat<T>, action: Action, c: &mut Matrix<T>) -> Outcome {
    let count = taus.shape()[0];
    let mut packed = load::general(factors.block(.., ..count))?.0;
    let taus = Buffer::from_fn(count, |k| taus[[k, 0]])?;
    Reflectors { packed: &packed.block(), taus: &taus, offset: 0 }.act(action, c.block())
}

pub fn qr_form<T: Field>(factors: Mat<T>, taus: Mat<T>, to: MatMut<T>) -> Outcome {
    let [rows, cols] = to.shape();
    let mut q = Matrix::identity(rows, cols)?;
    reflect(factors, taus.block(..cols.min(taus.shape()[0]), ..), Action::Form, &mut q)?;
    load::store(&q.block(), to)
}

pub fn qr_apply<T: Field>(factors: Mat<T>, taus: Mat<T>, form: Form, b: Mat<T>, to: MatMut<T>) -> Outcome {
    // Q' B is the conjugate of Q^H conj(B).
    let (mut x, largest) = load::general(b)?;
    let room = load::headroom::<T>(largest);
    scale(&mut x.block(), room, form == Form::Transpose);
    reflect(factors, taus, if form == Form::Plain { Action::Apply } else { Action::ApplyAdjoint }, &mut x)?;
    scale(&mut x.block(), 1.0 / room, form == Form::Transpose);
    load::store(&x.block(), to)
}
