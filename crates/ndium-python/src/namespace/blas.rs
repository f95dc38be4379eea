//! The BLAS, which writes in place and converts no array.

use ndium_core::primitive::{Diagonal, Routine, Side, Storage, Triangle};
use ndium_core::{DType, Kind, Scalar};
use ndium_ops::blas::{self as ops, Input};
use ndium_runtime::{Arg, DynRef, Target, elementwise};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::create::number;
use crate::Object;
use crate::arguments::Integer;
use crate::array::Array;
use crate::dtype::Type;
use crate::errors::{Raised, Result, type_error, value_error};
use crate::exchange::{self, Origin};
use crate::gil::{self, compute};
use crate::literal::Literal;

/// An array to write. Unlike an input, it cannot be something that has to be copied.
pub struct Output(pub Array);

impl<'py> FromPyObject<'_, 'py> for Output {
    type Error = Raised;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<Output> {
        match exchange::convert(&object, None)? {
            (array, Origin::Shared) => Ok(Output(array)),
            _ => type_error(format!(
                "the output must be an array that can be written in place, but this {} would have to be copied",
                object.get_type().name()?
            )),
        }
    }
}

/// An array, and whether it is transposed and conjugated.
pub struct Factor(Array, bool, bool);

impl<'py> FromPyObject<'_, 'py> for Factor {
    type Error = Raised;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<Factor> {
        if object.is_instance_of::<PyTuple>() && object.hasattr("conjugated")? {
            let (array, transposed, conjugated) = object.extract()?;
            return Ok(Factor(array, transposed, conjugated));
        }
        Ok(Factor(object.extract()?, false, false))
    }
}

impl Factor {
    fn apart(self, py: Python<'_>, output: &DynRef) -> Result<Factor> {
        Ok(Factor(self.0.apart(py, output)?, self.1, self.2))
    }

    fn input(&self) -> Input<'_> {
        Input { array: &self.0, transposed: self.1, conjugated: self.2 }
    }
}

/// A coefficient in the type of the arrays. A fraction is never truncated to an integer.
pub fn coefficient(op: &str, value: &Object<'_>, dtype: DType) -> Result<Scalar> {
    match number(op, value)? {
        Literal::Float(value) if !dtype.is_field() && value.fract() != 0.0 => {
            type_error(format!("{op}: arrays of integers cannot be scaled by {value}"))
        }
        number => number.to_scalar(dtype),
    }
}

#[pyfunction]
pub fn axpy(alpha: &Object<'_>, x: Array, y: Output) -> Result<()> {
    const OP: &str = "axpy";
    let (py, Output(y)) = (alpha.py(), y);
    // SAFETY: the only input is `x`, which is set apart from `y` here.
    let (alpha, x, target) = (coefficient(OP, alpha, y.dtype())?, x.apart(py, &y)?, unsafe { y.target(OP) }?);
    gil::overwrite(py, gil::size_of(&y), || ops::axpy(alpha, &x, target))
}

#[pyfunction]
pub fn scal(alpha: &Object<'_>, x: Output) -> Result<()> {
    const OP: &str = "scal";
    let (py, Output(x)) = (alpha.py(), x);
    let is_complex = number(OP, alpha)?.kind() == Kind::Complex;
    let alpha = coefficient(OP, alpha, if is_complex { x.dtype() } else { x.dtype().real() })?;
    // SAFETY: the job reads no other array, so no input overlaps.
    let target = unsafe { x.target(OP) }?;
    gil::overwrite(py, gil::size_of(&x), || ops::scal(x.dtype(), alpha, target))
}

#[pyfunction]
pub fn copy_into(py: Python<'_>, x: Array, y: Output) -> Result<()> {
    // SAFETY: the only input is `x`, which is set apart from `y` here.
    let (x, target) = (x.apart(py, &y.0)?, unsafe { y.0.target("copy") }?);
    gil::overwrite(py, gil::size_of(&x), || ops::copy(y.0.dtype(), &x, target))
}

/// Runs `work` on two outputs. If they overlap, the second is worked on as a copy and stored last.
fn on_pair(
    py: Python<'_>,
    op: &str,
    [Output(x), Output(y)]: [Output; 2],
    work: impl FnOnce(Target<'_>, Target<'_>) -> ndium_core::Result<()> + Send,
) -> Result<()> {
    let second = y.apart(py, &x)?;
    // SAFETY: `second` is apart from `x`. `home` is written by a later job, and only from a `second` that is a copy.
    let (first, apart, home) = unsafe { (x.target(op)?, second.target(op)?, y.target(op)?) };
    gil::overwrite(py, gil::size_of(&x), || {
        work(first, apart)?;
        if second.is(&y) { Ok(()) } else { elementwise::assign(home, Arg::Array(&second)) }
    })
}

#[pyfunction]
pub fn swap(py: Python<'_>, x: Output, y: Output) -> Result<()> {
    on_pair(py, "swap", [x, y], |x, y| ops::swap(x.dtype(), x, y))
}

#[pyfunction]
pub fn rot(py: Python<'_>, x: Output, y: Output, h: [[f64; 2]; 2]) -> Result<()> {
    on_pair(py, "rot", [x, y], |x, y| ops::rot("rot", x.dtype(), x, y, h))
}

#[pyfunction]
pub fn blas_dot(py: Python<'_>, x: Array, y: Array, conjugate: bool) -> Result<Literal> {
    let op = if conjugate { "dotc" } else { "dot" };
    compute(py, gil::size_of(&x), || ops::dot(op, x.dtype(), &x, conjugate, &y)).map(Literal::of)
}

#[pyfunction]
pub fn wide_dot(py: Python<'_>, x: Array, y: Array) -> Result<f64> {
    compute(py, gil::size_of(&x), || ops::wide_dot("dsdot", &x, &y))
}

#[pyfunction]
pub fn asum(py: Python<'_>, x: Array) -> Result<Literal> {
    compute(py, gil::size_of(&x), || ops::asum(x.dtype(), &x)).map(Literal::of)
}

#[pyfunction]
pub fn nrm2(py: Python<'_>, x: Array) -> Result<Literal> {
    compute(py, gil::size_of(&x), || ops::nrm2(x.dtype(), &x)).map(Literal::of)
}

#[pyfunction]
pub fn extreme(py: Python<'_>, x: Array, largest: bool) -> Result<Option<usize>> {
    compute(py, gil::size_of(&x), || ops::extreme(x.dtype(), &x, largest))
}

#[pyfunction]
pub fn rotg(a: &Object<'_>, b: &Object<'_>, dtype: Type) -> Result<[Literal; 3]> {
    let [a, b] = [a, b].map(|value| coefficient("rotg", value, dtype.0.mean()));
    Ok(ops::rotg(a?, b?).map(Literal::of))
}

#[pyfunction]
pub fn rotmg(given: [f64; 4]) -> ([[f64; 2]; 2], [f64; 3]) {
    ops::rotmg(given)
}

/// The size of a product that reads `a` and writes `c`.
fn size_of(a: &DynRef, c: &DynRef) -> usize {
    gil::size_of(c).saturating_mul(a.shape().iter().copied().max().unwrap_or(1).max(1))
}

#[pyfunction]
pub fn gemv(alpha: &Object<'_>, a: Factor, x: Array, beta: &Object<'_>, y: Output) -> Result<()> {
    const OP: &str = "gemv";
    let (py, Output(y)) = (alpha.py(), y);
    let (alpha, beta) = (coefficient(OP, alpha, y.dtype())?, coefficient(OP, beta, y.dtype())?);
    // SAFETY: the inputs are `a` and `x`, which are set apart from `y` here.
    let (a, x, target) = (a.apart(py, &y)?, x.apart(py, &y)?, unsafe { y.target(OP) }?);
    compute(py, gil::size_of(&a.0), || ops::gemv(alpha, a.input(), &x, beta, target))
}

#[pyfunction]
pub fn ger(alpha: &Object<'_>, x: Array, y: Array, a: Output, conjugate: bool) -> Result<()> {
    let (py, Output(a), op) = (alpha.py(), a, if conjugate { "gerc" } else { "ger" });
    // SAFETY: the inputs are `x` and `y`, which are set apart from `a` here.
    let (alpha, x, y, target) =
        (coefficient(op, alpha, a.dtype())?, x.apart(py, &a)?, y.apart(py, &a)?, unsafe { a.target(op) }?);
    compute(py, gil::size_of(&a), || ops::ger(op, alpha, &x, &y, conjugate, target))
}

#[pyfunction]
pub fn gemm(alpha: &Object<'_>, a: Factor, b: Factor, beta: &Object<'_>, c: Output) -> Result<()> {
    const OP: &str = "gemm";
    let (py, Output(c)) = (alpha.py(), c);
    let (alpha, beta) = (coefficient(OP, alpha, c.dtype())?, coefficient(OP, beta, c.dtype())?);
    // SAFETY: the inputs are `a` and `b`, which are set apart from `c` here.
    let (a, b, target) = (a.apart(py, &c)?, b.apart(py, &c)?, unsafe { c.target(OP) }?);
    compute(py, size_of(&a.0, &c), || ops::gemm(alpha, a.input(), b.input(), beta, target))
}

/// The named options of a routine. It reads only those that it has.
#[derive(FromPyObject)]
pub struct Options(String, String, String, Integer);

/// One of two values, by its name.
pub fn choice<T: Copy>(op: &str, given: &str, options: [(&str, T); 2]) -> Result<T> {
    match options.iter().find(|option| option.0 == given) {
        Some(&(_, value)) => Ok(value),
        None => {
            value_error(format!("{op}: expected '{}' or '{}', not '{given}'", options[0].0, options[1].0))
        }
    }
}

const ROUTINES: [&str; 30] = [
    "gbmv", "gemmt", "symv", "sbmv", "spmv", "hemv", "hbmv", "hpmv", "syr", "spr", "her", "hpr", "syr2",
    "spr2", "her2", "hpr2", "symm", "hemm", "syrk", "herk", "syr2k", "her2k", "trmv", "tbmv", "tpmv", "trsv",
    "tbsv", "tpsv", "trmm", "trsm",
];

/// A routine's name is a code: two letters for the kind of matrix and its storage, and the rest for the work.
fn decode(op: &str, Options(triangle, side, diagonal, above): &Options) -> Result<Routine> {
    let triangle = choice(op, triangle, [("lower", Triangle::Lower), ("upper", Triangle::Upper)])?;
    let side = choice(op, side, [("left", Side::Left), ("right", Side::Right)])?;
    let diagonal = choice(op, diagonal, [("stored", Diagonal::Stored), ("unit", Diagonal::Unit)])?;
    let (kind, storage, work) = (&op[..1], &op[1..2], &op[2..]);
    let (hermitian, solve) = (kind == "h", work.starts_with('s'));
    let storage = match storage {
        "b" => Storage::Band,
        "p" => Storage::Packed,
        _ => Storage::Full,
    };
    Ok(match (kind, work) {
        ("g", "mv") => Routine::Gbmv { above: above.size(op)? },
        ("g", _) => Routine::Gemmt { triangle },
        ("t", "mv" | "sv") => Routine::Trmv { solve, storage, triangle, diagonal },
        ("t", _) => Routine::Trmm { solve, side, triangle, diagonal },
        (_, "mv") => Routine::Symv { hermitian, storage, triangle },
        (_, "mm") => Routine::Symm { hermitian, side, triangle },
        (_, "r" | "r2") => Routine::Syr { hermitian, storage, triangle },
        _ => Routine::Syrk { hermitian, triangle },
    })
}

#[pyfunction]
pub fn structured(
    name: &str,
    options: Options,
    scalars: [Object<'_>; 2],
    a: Factor,
    b: Option<Factor>,
    c: Output,
) -> Result<()> {
    let Some(op) = ROUTINES.into_iter().find(|&op| op == name) else {
        return value_error(format!("there is no routine {name}"));
    };
    let (py, routine, Output(c)) = (scalars[0].py(), decode(op, &options)?, c);
    // A Hermitian update stays Hermitian only with real coefficients.
    let must_be_real = [matches!(op, "her" | "hpr" | "herk"), matches!(op, "herk" | "her2k")];
    let scalar = |i: usize| {
        let value = coefficient(op, &scalars[i], if must_be_real[i] { c.dtype().real() } else { c.dtype() })?;
        Literal::of(value).to_scalar(c.dtype())
    };
    // SAFETY: the inputs are `a` and `b`, which are set apart from `c` next.
    let (scalars, target) = ([scalar(0)?, scalar(1)?], unsafe { c.target(op) }?);
    let (a, b) = (a.apart(py, &c)?, b.map(|b| b.apart(py, &c)).transpose()?);
    compute(py, size_of(&a.0, &c), || {
        ops::structured(op, routine, scalars, a.input(), b.as_ref().map(Factor::input), target)
    })
}
