//! LAPACK's routines, in place on one matrix.
//!
//! A matrix is a view, such as `MatMut::new(data, [m, n], [1, lda])`, and nothing outside its elements is touched. The
//! routines refuse and scale only what LAPACK does: the factorisations pass NaN on, and a result may overflow. Indices
//! count from 0, and each complex routine's name also stands for the real one. Shapes that disagree panic.
//!
//! The kernels need columns of whole cache lines, so a routine that takes workspace works on a padded copy.

use ndium_blas::{Conj, Diagonal, Magnitude, Mat, MatMut, Real, Scalar, Side, StridedMut, Triangle, trsm};
use ndium_host::compiled;
use ndium_host::options::Band;
use ndium_host::partition::chunks;
use ndium_host::scratch::Scratch;
use num_complex::Complex;

use crate::factor::householder::{Action, Reflectors};
use crate::factor::{PANEL, cholesky, lu, qr};
pub use crate::failure::{Failure, Outcome};
use crate::kernels::{copy, scale};
use crate::padded::{Block, Matrix, order};
use crate::spectral::{eig, eigh, svd};
use crate::{Form, load};

compiled! {
    T: Scalar in [f32, f64, Complex<f32>, Complex<f64>];

    /// `P A = L U`, for any shape. Step `k` exchanges row `k` with row `pivots[k]`. The factors are complete even if a
    /// zero [pivot](Failure::Pivot) is reported.
    fn getrf(a: MatMut<T>, pivots: &mut [usize]) -> Outcome = staged(a, |a| {
        lu::factor(a, pivots);
        lu::refuse_zero_pivots(a.mat())
    });

    /// Overwrites `b` with the solution of `form(A) X = B`, from the results of [`getrf`]. It does not look at the
    /// pivots' values.
    fn getrs(form: Form, factors: Mat<T>, pivots: &[usize], b: MatMut<T>) = solve_lu(form, factors, pivots, b);

    /// Overwrites the results of [`getrf`] with the inverse. They are left alone if a pivot is zero.
    fn getri(a: MatMut<T>, pivots: &[usize]) -> Outcome = {
        assert_eq!(pivots.len(), order(a.shape()));
        lu::refuse_zero_pivots(a.as_ref())?;
        let mut inverse = lu::inverse(&load::unchecked(a.as_ref(), Band::ALL)?.block(), pivots)?;
        copy(inverse.block().mat(), a, Band::ALL);
        Ok(())
    };

    /// `A = L L^H` or `A = U^H U`, in `triangle`. The other is neither read nor written. If [pivot](Failure::Pivot) `k`
    /// is not positive, the first `k` rows and columns hold the factor of that leading block.
    fn potrf(triangle: Triangle, a: MatMut<T>) -> Outcome = factor_cholesky(triangle, a);

    /// Overwrites `b` with the solution of `A X = B`, from the result of [`potrf`].
    fn potrs(triangle: Triangle, factor: Mat<T>, b: MatMut<T>) = {
        let (mut b, upper) = (b, triangle == Triangle::Upper);
        let lower = if upper { factor.t() } else { factor };
        trsm(Side::Left, Triangle::Lower, Diagonal::Stored, T::real(1.0), lower, upper.into(), b.as_mut());
        trsm(Side::Left, Triangle::Upper, Diagonal::Stored, T::real(1.0), lower.t(), (!upper).into(), b);
    };

    /// Overwrites `b` with the solution of `form(A) X = B` for a triangular `A`. It is left alone if a pivot is zero.
    fn trtrs(triangle: Triangle, form: Form, diagonal: Diagonal, a: Mat<T>, b: MatMut<T>) -> Outcome = {
        if diagonal == Diagonal::Stored {
            lu::refuse_zero_pivots(a)?;
        }
        let (a, triangle) = if form == Form::Plain { (a, triangle) } else { (a.t(), triangle.t()) };
        trsm(Side::Left, triangle, diagonal, T::real(1.0), a, (form == Form::Adjoint).into(), b);
        Ok(())
    };

    /// `A = Q R`, with the reflectors of `Q` below the diagonal and in `taus`. The diagonal of `R` is real.
    fn geqrf(a: MatMut<T>, taus: &mut [T]) -> Outcome = staged(a, |a| {
        assert_eq!(taus.len(), a.rows().min(a.cols()));
        qr::factor(a.reborrow(), taus)
    });

    /// [`geqrf`] with every column free to be pivoted: column `j` of `Q R` is column `columns[j]` of `A`.
    fn geqp3(a: MatMut<T>, columns: &mut [usize], taus: &mut [T]) -> Outcome = staged(a, |a| {
        assert_eq!(taus.len(), a.rows().min(a.cols()));
        qr::factor_pivoted(a.reborrow(), taus).map(|order| columns.copy_from_slice(&order))
    });

    /// Overwrites the first `taus.len()` reflectors from [`geqrf`], and the columns after them, with the columns of
    /// `Q`.
    #[doc(alias = "orgqr")]
    fn ungqr(a: MatMut<T>, taus: &[T]) -> Outcome = {
        let [m, n] = a.shape();
        assert!(n <= m, "`Q` has only {m} columns");
        let mut q = Matrix::identity(m, n)?;
        reflect(a.as_ref(), taus, Action::Form, q.block())?;
        copy(q.block().mat(), a, Band::ALL);
        Ok(())
    };

    /// `C = form(Q) C` or `C form(Q)`, from the results of [`geqrf`].
    #[doc(alias = "ormqr")]
    fn unmqr(side: Side, form: Form, factors: Mat<T>, taus: &[T], c: MatMut<T>) -> Outcome = {
        // `C Q` is the transpose of `Q' C'`, and `Q' C` is the conjugate of `Q^H conj(C)`.
        let right = side == Side::Right;
        let action = if (form == Form::Plain) == right { Action::ApplyAdjoint } else { Action::Apply };
        let conjugate = (form == Form::Transpose) != right;
        staged(if right { c.t() } else { c }, |c| {
            scale(c, 1.0, conjugate);
            reflect(factors, taus, action, c.reborrow()).map(|()| scale(c, 1.0, conjugate))
        })
    };

    /// The eigenvalues of the Hermitian matrix in `triangle`, ascending. With `vectors`, all of `a` is overwritten with
    /// orthonormal eigenvectors. Otherwise it is left alone.
    #[doc(alias = "syevd")]
    fn heevd(triangle: Triangle, a: MatMut<T>, values: StridedMut<Magnitude<T>>, vectors: bool) -> Outcome = {
        assert_eq!(values.len(), order(a.shape()));
        eigh::eigh(load::hermitian(a.as_ref(), triangle)?, triangle, values, vectors.then_some(a))
    };

    /// The singular values, descending, and optionally `U` and `V^H`, whose shapes say if they are thin or full.
    fn gesdd(a: Mat<T>, values: StridedMut<Magnitude<T>>, vectors: Option<(MatMut<T>, MatMut<T>)>) -> Outcome =
        svd::svd(a, values, vectors);

    /// The eigenvalues, and optionally right eigenvectors of unit length. For a real matrix, conjugates are neighbours,
    /// the positive one first, and their two columns hold the real and imaginary parts of the first one's vector.
    fn geev(a: Mat<T>, values: &mut [Complex<Magnitude<T>>], vectors: Option<MatMut<T>>) -> Outcome = {
        assert_eq!(values.len(), order(a.shape()));
        let mut solution = eig::solve(a, vectors.is_some())?;
        for (to, &value) in values.iter_mut().zip(&*solution.values) {
            *to = Scalar::from_complex(value);
            // Only the imaginary parts show a pair, so they must not round to zero.
            if to.im == 0.0 && value.im != 0.0 {
                to.im = Magnitude::<T>::with_bits(1).copysign(to.im);
            }
        }
        vectors.into_iter().for_each(|to| copy(solution.vectors.block().mat(), to, Band::ALL));
        Ok(())
    };
}

/// Runs `work` on a padded copy of `a`, and writes that back, whatever the outcome.
fn staged<T: Scalar>(a: MatMut<T>, work: impl FnOnce(&mut Block<T>) -> Outcome) -> Outcome {
    let mut padded = load::unchecked(a.as_ref(), Band::ALL)?;
    let outcome = work(&mut padded.block());
    copy(padded.block().mat(), a, Band::ALL);
    outcome
}

fn solve_lu<T: Scalar>(form: Form, factors: Mat<T>, pivots: &[usize], mut b: MatMut<T>) {
    assert_eq!(pivots.len(), order(factors.shape()));
    fn exchange<T: Copy>(b: &mut MatMut<T>, steps: impl Iterator<Item = (usize, usize)> + Clone) {
        // The exchanges in one column depend on each other, so a few columns go in step.
        for cols in chunks(0..b.shape()[1], 8) {
            let mut b = b.as_mut().block(.., cols);
            for (k, row) in steps.clone() {
                (0..b.shape()[1]).for_each(|j| (b[[k, j]], b[[row, j]]) = (b[[row, j]], b[[k, j]]));
            }
        }
    }
    let steps = pivots.iter().copied().enumerate();
    if form == Form::Plain {
        exchange(&mut b, steps);
        trsm(Side::Left, Triangle::Lower, Diagonal::Unit, T::ONE, factors, Conj::No, b.as_mut());
        trsm(Side::Left, Triangle::Upper, Diagonal::Stored, T::ONE, factors, Conj::No, b);
    } else {
        let conj = Conj::from(form == Form::Adjoint);
        trsm(Side::Left, Triangle::Lower, Diagonal::Stored, T::ONE, factors.t(), conj, b.as_mut());
        trsm(Side::Left, Triangle::Upper, Diagonal::Unit, T::ONE, factors.t(), conj, b.as_mut());
        exchange(&mut b, steps.rev());
    }
}

fn factor_cholesky<T: Scalar>(triangle: Triangle, a: MatMut<T>) -> Outcome {
    let (n, mut l) = (order(a.shape()), load::triangle(a.as_ref(), triangle)?);
    let (mut l, mut to) = (l.block(), if triangle == Triangle::Upper { a.t() } else { a });
    let outcome = cholesky::factor(l.reborrow(), &Scratch::filled(n, 0.0)?);
    for cols in chunks(0..n, PANEL) {
        cols.clone().for_each(|j| to.as_mut().col(j).part(j..cols.end).fill_with(|i| l[[j + i, j]]));
        copy(l.view(cols.end..n, cols.clone()), to.as_mut().block(cols.end.., cols), Band::ALL);
    }
    outcome.map_err(Failure::Pivot)
}

fn reflect<T: Scalar>(factors: Mat<T>, taus: &[T], action: Action, c: Block<T>) -> Outcome {
    assert!(factors.shape()[0] == c.rows() && taus.len() <= c.rows(), "the reflectors do not fit the matrix");
    let mut packed = load::unchecked(factors.block(.., ..taus.len()), Band::of(Triangle::Lower))?;
    Reflectors { packed: &packed.block(), taus, offset: 0 }.act(action, c)
}
