//! Solvers that need only products with their matrix.

use std::fmt;

use ndium_ops::sparse::iterative::{self as ops, Method};
use ndium_runtime::DynRef;

use super::SparseMatrix;
use crate::{Array, ArrayRef, Field, Result, View};

/// A linear map of vectors: a sparse matrix, a dense one, or a closure.
pub trait Operator<T> {
    /// The image of `x`, with its shape and on its device.
    fn apply(&self, x: &ArrayRef<T>) -> Result<Array<T>>;
}

impl<T, F: Fn(&ArrayRef<T>) -> Array<T>> Operator<T> for F {
    fn apply(&self, x: &ArrayRef<T>) -> Result<Array<T>> {
        Ok(self(x))
    }
}

macro_rules! matrices {
    ($($type:ty),+) => {$(
        impl<T: Field> Operator<T> for $type {
            fn apply(&self, x: &ArrayRef<T>) -> Result<Array<T>> {
                self.try_matmul(x)
            }
        }
    )+};
}

matrices!(SparseMatrix<T>, Array<T>, View<'_, T>, ArrayRef<T>);

/// How [`cg`] and [`gmres`] start and when they stop.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Iteration<'a, T> {
    /// The norm of `b - a x` must fall to this multiple of the norm of `b`.
    pub tolerance: f64,
    /// A norm of `b - a x` that is always small enough. By default, zero.
    pub absolute_tolerance: f64,
    /// By default, ten for each unknown, and for GMRES `restart` times that.
    pub max_iterations: Option<usize>,
    /// The number of vectors that GMRES keeps before it starts again. By default, 20.
    pub restart: usize,
    /// Whether to stop short of the tolerance is an error, as it is by default.
    pub strict: bool,
    /// A first guess, in place of zeros.
    pub start: Option<&'a ArrayRef<T>>,
    /// An approximate inverse of the matrix, such as [`SparseMatrix::jacobi`].
    pub preconditioner: Option<&'a dyn Operator<T>>,
}

impl<'a, T> Iteration<'a, T> {
    /// Iterates until the residual, relative to the right side, is at most `tolerance`.
    pub fn to(tolerance: f64) -> Self {
        Iteration {
            tolerance,
            absolute_tolerance: 0.0,
            max_iterations: None,
            restart: 20,
            strict: true,
            start: None,
            preconditioner: None,
        }
    }

    /// Sets the absolute tolerance.
    #[must_use]
    pub fn absolute_tolerance(self, absolute_tolerance: f64) -> Self {
        Iteration { absolute_tolerance, ..self }
    }

    /// Sets the most iterations.
    #[must_use]
    pub fn max_iterations(self, count: usize) -> Self {
        Iteration { max_iterations: Some(count), ..self }
    }

    /// Sets the restart length.
    #[must_use]
    pub fn restart(self, restart: usize) -> Self {
        Iteration { restart, ..self }
    }

    /// Sets whether to stop short of the tolerance is an error.
    #[must_use]
    pub fn strict(self, strict: bool) -> Self {
        Iteration { strict, ..self }
    }

    /// Sets the first guess.
    #[must_use]
    pub fn start(self, x: &'a ArrayRef<T>) -> Self {
        Iteration { start: Some(x), ..self }
    }

    /// Sets the preconditioner.
    #[must_use]
    pub fn preconditioner(self, operator: &'a dyn Operator<T>) -> Self {
        Iteration { preconditioner: Some(operator), ..self }
    }
}

/// Where [`cg`] or [`gmres`] stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution<T: Field> {
    /// The last iterate, or the best if the solver stalled.
    pub x: Array<T>,
    /// The number of steps, each with one product.
    pub iterations: usize,
    /// The norm of `b - a x` over that of `b`, computed from `x` and not estimated.
    pub residual: f64,
    /// Whether the tolerance was met. It always is, unless [`Iteration::strict`] is off.
    pub converged: bool,
}

fn erased<T: Field>(a: &(impl Operator<T> + ?Sized)) -> impl Fn(&DynRef) -> Result<ndium_runtime::DynArray> {
    move |x| a.apply(&View::wrap(x.view())).map(|y| y.raw)
}

fn solve<T: Field>(
    method: Method,
    a: ops::Operator<'_>,
    b: &ArrayRef<T>,
    how: Iteration<'_, T>,
) -> Result<Solution<T>> {
    let preconditioner = how.preconditioner.map(erased);
    let settings = ops::Settings {
        relative: how.tolerance,
        absolute: how.absolute_tolerance,
        max_iterations: how.max_iterations,
        strict: how.strict,
        start: how.start.map(|x| &x.raw),
        preconditioner: preconditioner.as_ref().map(|operator| operator as ops::Operator<'_>),
    };
    let ops::Solution { x, iterations, residual, converged } = method.solve(a, &b.raw, settings)?;
    Ok(Solution { x: Array::wrap(x), iterations, residual, converged })
}

/// Solves `a x = b` by conjugate gradient. `a` and any preconditioner must be Hermitian and definite.
///
/// It is an error if the tolerance is not met, if a value is not finite, or if `T` is of half precision.
///
/// ```
/// use ndium::sparse::{self, Format, Iteration, SparseMatrix};
///
/// let a = SparseMatrix::from_dense(Format::Csr, &ndium::array![[4.0, 1.0], [1.0, 3.0f64]])?;
/// let solution = sparse::cg(&a, &ndium::array![6.0, 7.0], Iteration::to(1e-12).preconditioner(&a.jacobi()?))?;
/// assert_eq!(format!("{:.6} in {}", solution.x[[1]], solution.iterations), "2.000000 in 2");
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn cg<T: Field>(
    a: &(impl Operator<T> + ?Sized),
    b: &ArrayRef<T>,
    how: Iteration<'_, T>,
) -> Result<Solution<T>> {
    solve(Method::Cg, &erased(a), b, how)
}

/// Solves `a x = b` by restarted GMRES, for any square `a`. The errors are those of [`cg`].
///
/// ```
/// use ndium::sparse::{self, Iteration};
/// use ndium::{ArrayRef, array, s};
///
/// let a = |x: &ArrayRef<f64>| x * 3.0 + x.slice(s![..;-1]);
/// let solution = sparse::gmres(&a, &array![5.0, 7.0], Iteration::to(1e-12))?;
/// assert_eq!(format!("{:.6}", solution.x[[1]]), "2.000000");
///
/// let singular = array![[1.0, 0.0], [0.0, 0.0]];
/// let error = sparse::gmres(&singular, &array![0.0, 1.0], Iteration::to(1e-12)).unwrap_err();
/// assert!(matches!(error, ndium::Error::ToleranceNotMet { residual: 1.0, .. }));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn gmres<T: Field>(
    a: &(impl Operator<T> + ?Sized),
    b: &ArrayRef<T>,
    how: Iteration<'_, T>,
) -> Result<Solution<T>> {
    solve(Method::Gmres(how.restart), &erased(a), b, how)
}

impl<T: Field> SparseMatrix<T> {
    /// The Jacobi preconditioner: the inverse of the diagonal. A zero there is an error. See [`cg`] for an example.
    pub fn jacobi(&self) -> Result<Self> {
        self.raw.jacobi().map(SparseMatrix::wrap)
    }
}

impl<T> fmt::Debug for Iteration<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Iteration")
            .field("tolerance", &self.tolerance)
            .field("absolute_tolerance", &self.absolute_tolerance)
            .field("max_iterations", &self.max_iterations)
            .field("restart", &self.restart)
            .field("strict", &self.strict)
            .field("start", &self.start)
            .finish_non_exhaustive()
    }
}
