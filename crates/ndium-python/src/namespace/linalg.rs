//! Decompositions and solvers. Integers are solved as `f64`.

use ndium_core::Error;
use ndium_core::primitive::{Form, Triangle, Triangular};
use ndium_ops::linalg::{self as ops, Norm, Tolerance};
use ndium_runtime::{DynArray, DynRef};
use pyo3::prelude::*;

use super::{floating, produce, promoted};
use crate::arguments::{self, Integers};
use crate::array::Array;
use crate::errors::{LinAlgError, Raised, Result, value_error};
use crate::gil::{self, UNKNOWN, compute};
use crate::literal::Literal;

/// Work on matrices is cubic.
fn size_of(a: &DynRef) -> usize {
    let longer_side = a.shape().iter().rev().take(2).max();
    gil::size_of(a).max(1).saturating_mul(longer_side.copied().unwrap_or(1))
}

/// Runs `work` on the matrices of `a`.
fn on_matrices<R>(
    py: Python<'_>,
    a: Array,
    work: impl FnOnce(&DynRef) -> ndium_core::Result<R> + Send,
) -> Result<R> {
    let a = floating(py, a)?;
    compute(py, size_of(&a), || Ok(work(&a)))?.map_err(refusal)
}

/// As in NumPy, a shape that a solver cannot take is a `LinAlgError`.
#[cold]
fn refusal(error: Error) -> Raised {
    match error {
        Error::Shape { .. } => LinAlgError::new_err(error.to_string()).into(),
        _ => error.into(),
    }
}

/// Runs `work` on matrices and right sides, in their common type.
fn on_system<R>(
    py: Python<'_>,
    a: Array,
    b: Array,
    work: impl FnOnce(&DynRef, &DynRef) -> ndium_core::Result<R> + Send,
) -> Result<R> {
    let (a, b) = promoted(py, floating(py, a)?, floating(py, b)?)?;
    compute(py, size_of(&a).max(size_of(&b)), || Ok(work(&a, &b)))?.map_err(refusal)
}

fn triangle(upper: bool) -> Triangle {
    if upper { Triangle::Upper } else { Triangle::Lower }
}

fn form(adjoint: bool) -> Form {
    if adjoint { Form::Adjoint } else { Form::Plain }
}

fn arrays(parts: impl IntoIterator<Item = DynArray>) -> Vec<Array> {
    parts.into_iter().map(Array::from).collect()
}

macro_rules! of_one_matrix {
    ($($name:ident),+) => {$(
        #[pyfunction]
        pub fn $name(py: Python<'_>, a: Array) -> Result<Array> {
            on_matrices(py, a, ops::$name).map(Array::from)
        }
    )+};
}

of_one_matrix!(inv, det, svdvals, expm, sqrtm);

#[pyfunction]
pub fn solve(py: Python<'_>, a: Array, b: Array) -> Result<Array> {
    on_system(py, a, b, ops::solve).map(Array::from)
}

#[pyfunction]
pub fn solve_triangular(
    py: Python<'_>,
    a: Array,
    b: Array,
    upper: bool,
    unit: bool,
    adjoint: bool,
) -> Result<Array> {
    let part = Triangular { triangle: triangle(upper), unit };
    on_system(py, a, b, |a, b| ops::solve_triangular("solve_triangular", a, part, form(adjoint), b))
        .map(Array::from)
}

#[pyfunction]
pub fn slogdet(py: Python<'_>, a: Array) -> Result<Vec<Array>> {
    on_matrices(py, a, ops::slogdet).map(|parts| arrays(<[_; 2]>::from(parts)))
}

#[pyfunction]
pub fn cholesky(py: Python<'_>, a: Array, upper: bool) -> Result<Array> {
    on_matrices(py, a, |a| ops::Cholesky::new("cholesky", a, triangle(upper))?.into_factor()).map(Array::from)
}

#[pyfunction]
pub fn svd(py: Python<'_>, a: Array, full: bool) -> Result<Vec<Array>> {
    on_matrices(py, a, |a| ops::svd("svd", a, full)).map(arrays)
}

/// The values, and then the vectors if they are wanted.
#[pyfunction]
pub fn eigh(
    py: Python<'_>,
    a: Array,
    metric: Option<Array>,
    upper: bool,
    vectors: bool,
) -> Result<Vec<Array>> {
    let op = if vectors { "eigh" } else { "eigvalsh" };
    let (values, vectors) = match metric {
        None => on_matrices(py, a, |a| ops::eigh(op, a, triangle(upper), vectors))?,
        Some(b) => on_system(py, a, b, |a, b| ops::eigh_generalised(op, [a, b], triangle(upper), vectors))?,
    };
    Ok(arrays([values].into_iter().chain(vectors)))
}

/// The values, and then the vectors if they are wanted.
#[pyfunction]
pub fn eig(py: Python<'_>, a: Array, vectors: bool) -> Result<Vec<Array>> {
    let (values, vectors) =
        on_matrices(py, a, |a| ops::eig(if vectors { "eig" } else { "eigvals" }, a, vectors))?;
    Ok(arrays([values].into_iter().chain(vectors)))
}

/// The solution, the lengths of the residuals, and the rank.
#[pyfunction]
pub fn lstsq(py: Python<'_>, a: Array, b: Array, tolerance: Option<f64>) -> Result<Vec<Array>> {
    on_system(py, a, b, |a, b| ops::lstsq(a, b, tolerance))
        .map(|fit| arrays([fit.solution, fit.residual, fit.rank]))
}

fn judged(
    a: Array,
    tolerance: &Bound<'_, PyAny>,
    work: fn(&DynRef, Tolerance<'_>) -> ndium_core::Result<DynArray>,
) -> Result<Array> {
    let each: Array;
    let given = if tolerance.is_none() || Literal::inherited(tolerance)?.is_some() {
        Tolerance::Common(tolerance.extract()?)
    } else {
        each = tolerance.extract()?;
        Tolerance::Each(&each)
    };
    on_matrices(tolerance.py(), a, |a| work(a, given)).map(Array::from)
}

#[pyfunction]
pub fn pinv(a: Array, tolerance: &Bound<'_, PyAny>) -> Result<Array> {
    judged(a, tolerance, ops::pinv)
}

#[pyfunction]
pub fn matrix_rank(a: Array, tolerance: &Bound<'_, PyAny>) -> Result<Array> {
    judged(a, tolerance, ops::matrix_rank)
}

pub fn norm_named(order: &Bound<'_, PyAny>) -> Result<Norm> {
    Ok(match (order.extract::<&str>().ok(), order.extract::<f64>().ok()) {
        (Some("fro" | "f"), _) => Norm::Frobenius,
        (Some("nuc"), _) => Norm::Nuclear,
        (_, Some(1.0)) => Norm::One,
        (_, Some(2.0)) => Norm::Two,
        (_, Some(f64::INFINITY)) => Norm::Infinity,
        (_, Some(-1.0)) => Norm::MinusOne,
        (_, Some(-2.0)) => Norm::MinusTwo,
        (_, Some(f64::NEG_INFINITY)) => Norm::MinusInfinity,
        _ => {
            return value_error(format!(
                "a matrix norm is 'fro', 'nuc', or plus or minus 1, 2 or inf, not {}",
                order.repr()?
            ));
        }
    })
}

#[pyfunction]
pub fn cond(a: Array, order: &Bound<'_, PyAny>) -> Result<Array> {
    let norm = norm_named(order)?;
    on_matrices(order.py(), a, |a| ops::cond(a, norm)).map(Array::from)
}

#[pyfunction]
pub fn matrix_norm(a: Array, order: &Bound<'_, PyAny>) -> Result<Array> {
    let norm = norm_named(order)?;
    on_matrices(order.py(), a, |a| ops::matrix_norm(a, norm)).map(Array::from)
}

#[pyfunction]
pub fn vector_norm(
    py: Python<'_>,
    x: Array,
    order: f64,
    axes: Option<Integers>,
    keep: bool,
) -> Result<Array> {
    const OP: &str = "vector_norm";
    let (axes, x) = (arguments::axes(OP, &axes, x.shape())?, floating(py, x)?);
    produce(py, gil::size_of(&x), || ops::vector_norm(OP, &x, order, axes, keep))
}

#[pyfunction]
pub fn matrix_power(py: Python<'_>, a: Array, exponent: i64) -> Result<Array> {
    let a = if exponent < 0 { floating(py, a)? } else { a };
    produce(py, size_of(&a), || ops::matrix_power(&a, exponent))
}

/// Runs `work` on right sides, converted to the type of the factors where that loses nothing.
fn on_sides(
    py: Python<'_>,
    dtype: ndium_core::DType,
    b: Array,
    work: impl FnOnce(&DynRef) -> ndium_core::Result<DynArray> + Send,
) -> Result<Array> {
    let b =
        if ndium_core::promotion::promote(dtype, b.dtype()) == dtype { b.converted(py, dtype)? } else { b };
    produce(py, UNKNOWN, || work(&b))
}

/// An LU factorisation with partial pivoting, which solves many times.
#[pyclass(module = "ndium.linalg", name = "LU", frozen)]
pub struct Lu(ops::Lu, ndium_core::DType);

#[pymethods]
impl Lu {
    #[new]
    fn new(py: Python<'_>, a: Array) -> Result<Lu> {
        on_matrices(py, a, |a| Ok(Lu(ops::Lu::new(a)?, a.dtype())))
    }

    /// The lower factor, with ones on its diagonal.
    fn lower(&self, py: Python<'_>) -> Result<Array> {
        produce(py, UNKNOWN, || self.0.l())
    }

    /// The upper factor.
    fn upper(&self, py: Python<'_>) -> Result<Array> {
        produce(py, UNKNOWN, || self.0.u())
    }

    /// The row of the matrix that each row of the factors' product is.
    fn permutation(&self, py: Python<'_>) -> Result<Array> {
        produce(py, UNKNOWN, || self.0.permutation())
    }

    /// Solves `a @ x = b`, or with `adjoint` the system of the conjugate transpose.
    #[pyo3(signature = (b, /, *, adjoint = false))]
    fn solve(&self, py: Python<'_>, b: Array, adjoint: bool) -> Result<Array> {
        on_sides(py, self.1, b, |b| self.0.solve("LU.solve", form(adjoint), b))
    }
}

/// A Cholesky factorisation, which solves many times. It reads one triangle of the matrix.
#[pyclass(module = "ndium.linalg", frozen)]
pub struct Cholesky(ops::Cholesky, ndium_core::DType);

#[pymethods]
impl Cholesky {
    #[new]
    #[pyo3(signature = (a, /, *, upper = false))]
    fn new(py: Python<'_>, a: Array, upper: bool) -> Result<Cholesky> {
        on_matrices(py, a, |a| Ok(Cholesky(ops::Cholesky::new("Cholesky", a, triangle(upper))?, a.dtype())))
    }

    /// The lower factor.
    fn lower(&self, py: Python<'_>) -> Result<Array> {
        produce(py, UNKNOWN, || self.0.factor(Triangle::Lower))
    }

    /// The upper factor, which is the conjugate transpose of the lower.
    fn upper(&self, py: Python<'_>) -> Result<Array> {
        produce(py, UNKNOWN, || self.0.factor(Triangle::Upper))
    }

    /// Solves `a @ x = b`.
    #[pyo3(signature = (b, /))]
    fn solve(&self, py: Python<'_>, b: Array) -> Result<Array> {
        on_sides(py, self.1, b, |b| self.0.solve(b))
    }
}

/// A QR factorisation, with or without column pivoting, which solves many times.
#[pyclass(module = "ndium.linalg", name = "QR", frozen)]
pub struct Qr(ops::Qr, ndium_core::DType);

#[pymethods]
impl Qr {
    #[new]
    #[pyo3(signature = (a, /, *, pivoting = false))]
    fn new(py: Python<'_>, a: Array, pivoting: bool) -> Result<Qr> {
        on_matrices(py, a, |a| Ok(Qr(ops::Qr::new("qr", a, pivoting)?, a.dtype())))
    }

    /// The factor with orthonormal columns, which is square if `complete`.
    #[pyo3(signature = (*, complete = false))]
    fn q(&self, py: Python<'_>, complete: bool) -> Result<Array> {
        produce(py, UNKNOWN, || self.0.q(complete))
    }

    /// The upper triangular factor, which has the shape of the matrix if `complete`.
    #[pyo3(signature = (*, complete = false))]
    fn r(&self, py: Python<'_>, complete: bool) -> Result<Array> {
        produce(py, UNKNOWN, || self.0.r(complete))
    }

    /// LAPACK's form: `r` with the vectors of the reflections below it, and their factors.
    fn raw(&self, py: Python<'_>) -> Result<Vec<Array>> {
        compute(py, UNKNOWN, || self.0.raw()).map(arrays)
    }

    /// The column of the matrix that each column of the factors' product is.
    fn permutation(&self, py: Python<'_>) -> Result<Array> {
        produce(py, UNKNOWN, || self.0.permutation())
    }

    /// The complete `q`, or with `adjoint` its conjugate transpose, times `b`, without forming `q`.
    #[pyo3(signature = (b, /, *, adjoint = false))]
    fn apply_q(&self, py: Python<'_>, b: Array, adjoint: bool) -> Result<Array> {
        on_sides(py, self.1, b, |b| self.0.apply("QR.apply_q", form(adjoint), b))
    }

    /// Solves `a @ x = b` in the least-squares sense, for a matrix of full column rank.
    #[pyo3(signature = (b, /))]
    fn solve(&self, py: Python<'_>, b: Array) -> Result<Array> {
        on_sides(py, self.1, b, |b| self.0.solve(b))
    }
}
