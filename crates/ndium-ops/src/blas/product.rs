//! Levels 2 and 3.

use ndium_core::primitive::{Blas, Routine, Trans};
use ndium_core::{DType, Error, Result, Scalar};
use ndium_runtime::{evaluate, small, store};

use super::{Input, expect_field};
use crate::{Arg, DynArray, DynRef, Target, elementwise};

/// The product of the matrices in the last two axes, with the others broadcast.
///
/// An operand with one axis is a row on the left and a column on the right, and the result lacks the
/// axis that this adds. For `bool`, a product is `and` and a sum is `or`.
#[inline(always)]
pub fn matmul(dtype: DType, a: &DynRef, b: &DynRef) -> Result<DynArray> {
    match small::matmul(dtype, a, b) {
        Some(product) => Ok(product),
        None => any_matmul(dtype, a, b),
    }
}

/// [`matmul`] without its quick attempt, for a caller that has made that.
#[inline(never)]
pub fn any_matmul(dtype: DType, a: &DynRef, b: &DynRef) -> Result<DynArray> {
    a.operand().expect_type("matmul", dtype)?;
    if dtype == DType::Bool { boolean_product(a, b) } else { evaluate("matmul", Blas::Matmul, &[a, b]) }
}

/// [`matmul`] out of line, for callers that do not know the type as a constant.
pub(crate) fn product(a: &DynRef, b: &DynRef) -> Result<DynArray> {
    matmul(a.dtype(), a, b)
}

fn boolean_product(a: &DynRef, b: &DynRef) -> Result<DynArray> {
    a.expect_alike("matmul", b)?;
    // A count of at least 1 cannot round to zero.
    let [a, b] = [a, b].map(|x| elementwise::cast(x, DType::F32));
    elementwise::cast(&*product(&*a?, &*b?)?, DType::Bool)
}

/// `c = alpha a b + beta c` for each matrix of `c`, to whose batch axes those of the factors broadcast.
#[inline(never)]
pub fn gemm(alpha: Scalar, a: Input<'_>, b: Input<'_>, beta: Scalar, c: Target<'_>) -> Result<()> {
    const OP: &str = "gemm";
    a.array.operand().expect_type(OP, alpha.dtype())?;
    if a.array.layout().rank() < 2 || b.array.layout().rank() < 2 {
        return Err(misfit(OP, "[.., m, k], [.., k, n] and [.., m, n]", [a.array, b.array, &c]));
    }
    store(OP, Blas::Gemm([alpha, beta], [a.trans(), b.trans()]), &[a.array, b.array], c).map(drop)
}

/// `y = alpha a x + beta y`.
#[inline(always)]
pub fn gemv(alpha: Scalar, a: Input<'_>, x: &DynRef, beta: Scalar, y: Target<'_>) -> Result<()> {
    expect_field("gemv", alpha.dtype(), a.array)?;
    store("gemv", Blas::Gemv([alpha, beta], a.trans()), &[a.array, x], y).map(drop)
}

/// `a += alpha x y^T`, with `y` conjugated if asked.
pub fn ger(
    op: &'static str,
    alpha: Scalar,
    x: &DynRef,
    y: &DynRef,
    conjugated: bool,
    a: Target<'_>,
) -> Result<()> {
    expect_field(op, alpha.dtype(), x)?;
    if !matches!((x.shape(), y.shape()), (&[m], &[n]) if a.shape() == [m, n]) {
        return Err(misfit(op, "[m], [n] and [m, n]", [x, y, &a]));
    }
    let trans = [Trans::default(), Trans { transposed: true, conjugated }];
    store(op, Blas::Gemm([alpha, Scalar::one(alpha.dtype())], trans), &[x, y], a).map(drop)
}

#[cold]
fn misfit(op: &'static str, expected: &str, operands: [&DynRef; 3]) -> Error {
    Error::shape(op, format!("the operands must be {expected}"), &operands.map(DynRef::shape))
}

/// Runs `routine`, which says what the operands are. One that has no use for a scalar ignores it.
pub fn structured(
    op: &'static str,
    routine: Routine,
    scalars: [Scalar; 2],
    a: Input<'_>,
    b: Option<Input<'_>>,
    c: Target<'_>,
) -> Result<()> {
    let (dtype, second) = (scalars[0].dtype(), b.unwrap_or(a));
    expect_field(op, dtype, a.array)?;
    if matches!(routine, Routine::Syrk { .. }) && second.conjugated != a.conjugated {
        return Err(Error::argument(op, "both factors must be conjugated, or neither"));
    }
    if dtype == dtype.working() {
        let primitive = Blas::Structured(routine, scalars, [a.trans(), second.trans()]);
        return store(op, primitive, &[a.array, second.array][..1 + usize::from(b.is_some())], c).map(drop);
    }
    // Half precision is computed on `f32` copies. What the routine leaves alone comes back as it was.
    let widen = |x: &DynRef| a.array.expect_alike(op, x).and_then(|()| elementwise::cast(x, DType::F32));
    let (first, second, mut output) = (widen(a.array)?, b.map(|b| widen(b.array)).transpose()?, widen(&c)?);
    let scalars = scalars.map(|value| Scalar::from_complex(DType::F32, value.to_complex()));
    let b = b.zip(second.as_deref()).map(|(b, array)| Input { array, ..b });
    structured(op, routine, scalars, Input { array: &first, ..a }, b, output.target())?;
    elementwise::assign_cast(c, Arg::Array(&output))
}
