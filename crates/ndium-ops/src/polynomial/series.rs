//! The algebra of series, on arrays of a floating-point type.

use ndium_core::{Complex, DType, Error, Kind, Result, Scalar};
use ndium_runtime::devices::CPU;

use super::Basis;
use super::algebra::{self, Number};
use crate::{DynArray, DynRef, elementwise, expect, order, transfer};

/// Evaluates `$body` with `$T` as the [`Number`] that holds `$dtype`.
macro_rules! in_double {
    ($dtype:expr, $T:ident => $body:expr) => {
        if $dtype.kind() == Kind::Complex {
            type $T = Complex<f64>;
            $body
        } else {
            type $T = f64;
            $body
        }
    };
}
pub(super) use in_double;

/// The elements in C order.
fn fetched<T: Number>(x: &DynRef) -> Result<Vec<T>> {
    transfer::to_vec(&*elementwise::cast(x, T::TYPE)?)
}

/// The coefficients of one series.
pub(super) fn coefficients<T: Number>(op: &'static str, c: &DynRef) -> Result<Vec<T>> {
    expect::field(op, c.dtype())?;
    match c.shape() {
        [len] if *len > 0 => fetched(c),
        shape => Err(Error::shape(op, "the coefficients must be a vector that is not empty", &[shape])),
    }
}

/// An array with the type and the device of `model`.
pub(super) fn like<T: Number>(model: &DynRef, values: Vec<T>, shape: &[usize]) -> Result<DynArray> {
    transfer::into_device(
        elementwise::into_dtype(DynArray::from_vec(values, shape)?, model.dtype())?,
        model.device(),
    )
}

fn vector_like<T: Number>(model: &DynRef, values: Vec<T>) -> Result<DynArray> {
    let len = values.len();
    like(model, values, &[len])
}

/// The product of two series.
pub fn multiply(basis: Basis, a: &DynRef, b: &DynRef) -> Result<DynArray> {
    const OP: &str = "polymul";
    a.expect_alike(OP, b)?;
    in_double!(a.dtype(), T => {
        vector_like(a, algebra::product::<T>(basis, &coefficients(OP, a)?, &coefficients(OP, b)?))
    })
}

/// The quotient and the remainder. The divisor's last coefficient is not zero.
pub fn divide(basis: Basis, a: &DynRef, b: &DynRef) -> Result<[DynArray; 2]> {
    const OP: &str = "polydiv";
    a.expect_alike(OP, b)?;
    in_double!(a.dtype(), T => {
        let divisor = coefficients::<T>(OP, b)?;
        expect_leading(OP, &divisor)?;
        let [quotient, remainder] = algebra::division(basis, &coefficients(OP, a)?, &divisor);
        Ok([vector_like(a, quotient)?, vector_like(a, remainder)?])
    })
}

pub(super) fn expect_leading<T: Number>(op: &'static str, c: &[T]) -> Result<()> {
    match c.last() {
        Some(&last) if Scalar::new(last).to_complex() != Complex::ZERO => Ok(()),
        _ => Err(Error::argument(op, "the coefficient of the highest degree is zero")),
    }
}

/// The series `outer` of the series `inner`, in the basis of `inner`.
pub fn compose(outer: (Basis, &DynRef), inner: (Basis, &DynRef)) -> Result<DynArray> {
    const OP: &str = "compose";
    outer.1.expect_alike(OP, inner.1)?;
    in_double!(outer.1.dtype(), T => {
        let (a, b) = (coefficients::<T>(OP, outer.1)?, coefficients(OP, inner.1)?);
        vector_like(outer.1, algebra::composition((outer.0, &a), (inner.0, &b)))
    })
}

/// The product of `x - root` over a vector of roots.
pub fn from_roots(basis: Basis, roots: &DynRef) -> Result<DynArray> {
    const OP: &str = "from_roots";
    expect::field(OP, roots.dtype())?;
    if roots.layout().rank() != 1 {
        return Err(Error::shape(OP, "the roots must be a vector", &[roots.shape()]));
    }
    let sorted = order::sort(&*transfer::to_device(roots, CPU)?, 0, false)?;
    in_double!(roots.dtype(), T => vector_like(roots, algebra::with_roots::<T>(basis, &fetched(&sorted)?)))
}

/// Replaces each series along the first axis of `c` with one of `len(n)` terms, where `n` is how many it had.
fn each_series<T: Number>(
    op: &'static str,
    c: &DynRef,
    len: fn(usize) -> usize,
    work: impl Fn(&[T]) -> Vec<T>,
) -> Result<DynArray> {
    expect::field(op, c.dtype())?;
    let Some((&terms @ 1.., others)) = c.shape().split_first() else {
        return Err(Error::shape(op, "the coefficients need a first axis that is not empty", &[c.shape()]));
    };
    let results = fetched::<T>(&*c.view().move_axes(&[0], &[-1])?)?.chunks(terms).flat_map(work).collect();
    like(c, results, &[others, &[len(terms)]].concat())?.move_axes(&[-1], &[0])
}

/// The derivative of each series. That of a constant has one term.
pub fn derivative(basis: Basis, c: &DynRef) -> Result<DynArray> {
    in_double!(c.dtype(), T => each_series::<T>("polyder", c, |n| n.max(2) - 1, |c| algebra::derivative(basis, c)))
}

/// The integral of each series from `start`.
pub fn integral(basis: Basis, c: &DynRef, start: Scalar) -> Result<DynArray> {
    let double = if c.dtype().kind() == Kind::Complex { DType::ComplexF64 } else { DType::F64 };
    let start = Scalar::from_complex(double, start.to_complex());
    in_double!(c.dtype(), T => each_series::<T>("polyint", c, |n| n + 1, |c| {
        let mut result = algebra::antiderivative(basis, c);
        let offset = algebra::value_at(basis, &result, start.get());
        result[0] -= offset;
        result
    }))
}
