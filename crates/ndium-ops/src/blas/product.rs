//! Products of general matrices.

use ndium_core::backend::{Factor, Matrices};
use ndium_core::layout::{PerAxis, broadcast_shapes, broadcasts_to};
use ndium_core::plan::{OUTPUT, Operand, Plan};
use ndium_core::{Address, DType, Error, Layout, Order, Result, Scalar};

use super::vector::line;
use super::{Input, column, expect_alike, expect_field, matrix, on_device};
use crate::{DynArray, DynRef, Target, elementwise};

/// The product of the matrices in the last two axes, with the others broadcast.
///
/// An operand with one axis is a row on the left and a column on the right, and the result lacks the
/// axis that this adds. For `bool`, a product is `and` and a sum is `or`.
#[inline(always)]
pub fn matmul(dtype: DType, a: &DynRef, b: &DynRef) -> Result<DynArray> {
    expect_alike("matmul", dtype, [a, b])?;
    if let (Some(left), Some(right)) = (matrix(a), matrix(b))
        && left.shape[1] == right.shape[0]
        && let Some(layout) = Layout::matrix(left.shape[0], right.shape[1])
        && !layout.is_empty()
        && dtype != DType::Bool
    {
        let (shape, strides) = ([left.shape[0], right.shape[1]], [right.shape[1] as isize, 1]);
        // SAFETY: see the parent module. The product fills the new array, or that is dropped.
        unsafe {
            let buffer = DynArray::allocate(a.device(), layout.len() * dtype.size())?;
            let output = Matrices { address: buffer.start(), shape, strides, ..left };
            on_device!(
                a.device(),
                gemm(Scalar::one(dtype), left.into(), right.into(), Scalar::zero(dtype), output)
            )?;
            return Ok(DynArray::from_buffer(buffer, a.device(), dtype, layout));
        }
    }
    matmul_any_rank(a, b)
}

fn matmul_any_rank(a: &DynRef, b: &DynRef) -> Result<DynArray> {
    const OP: &str = "matmul";
    if a.dtype() == DType::Bool {
        // A count of at least 1 cannot round to zero.
        let [a, b] = [a, b].map(|x| elementwise::cast(x, DType::F32));
        return elementwise::cast(&*matmul_any_rank(&*a?, &*b?)?, DType::Bool);
    }
    let refuse = |problem: String| Error::shape(OP, problem, &[a.shape(), b.shape()]);
    let row = column(a).map(|stored| Factor { stored, transposed: true, conjugated: false }.meant());
    let (Some(left), Some(right)) = (row.or_else(|| first_matrix(a)), column(b).or_else(|| first_matrix(b)))
    else {
        return Err(refuse("each operand needs an axis".into()));
    };
    let ([rows, inner], [other_inner, columns]) = (left.shape, right.shape);
    if inner != other_inner {
        return Err(refuse(format!("the inner dimensions {inner} and {other_inner} differ")));
    }
    let mut shape: PerAxis<_> = broadcast_shapes(OP, &[batch(a), batch(b)])
        .map_err(|_| refuse("the batch axes do not broadcast together".into()))?;
    let batch_rank = shape.len();
    shape.extend((a.layout().rank() > 1).then_some(rows));
    shape.extend((b.layout().rank() > 1).then_some(columns));

    let (one, zero) = (Scalar::one(a.dtype()), Scalar::zero(a.dtype()));
    // SAFETY: the product fills the array, or that is dropped.
    unsafe {
        let c = DynArray::uninit(a.device(), a.dtype(), Layout::dense(OP, &shape, Order::C)?)?;
        let output =
            Matrices { address: c.address(), shape: [rows, columns], strides: [columns as isize, 1], ..left };
        let stacks = [(a, batch(a).len(), left), (b, batch(b).len(), right), (&*c, batch_rank, output)];
        multiply(OP, one, stacks, [false; 2], zero)?;
        Ok(c)
    }
}

/// `c = alpha a b + beta c` for each matrix of `c`, to whose batch axes those of the factors broadcast.
#[inline(always)]
pub fn gemm(alpha: Scalar, a: Input<'_>, b: Input<'_>, beta: Scalar, c: Target<'_>) -> Result<()> {
    expect_alike("gemm", alpha.dtype(), [a.array, b.array, &c])?;
    if let (Some(left), Some(right), Some(output)) = (matrix(a.array), matrix(b.array), matrix(&c))
        && fit(a.factor(left).meant(), b.factor(right).meant(), output)
        && !c.layout().is_empty()
        && alpha.dtype() != DType::Bool
    {
        // SAFETY: see the parent module.
        return unsafe { on_device!(c.device(), gemm(alpha, a.factor(left), b.factor(right), beta, output)) };
    }
    gemm_any_rank(alpha, a, b, beta, c)
}

fn gemm_any_rank(alpha: Scalar, a: Input<'_>, b: Input<'_>, beta: Scalar, c: Target<'_>) -> Result<()> {
    let meant = |x: Input<'_>| first_matrix(x.array).map(|stored| x.factor(stored).meant());
    let batches_fit = [a, b].iter().all(|x| broadcasts_to(batch(x.array), batch(&c)));
    match (meant(a), meant(b), first_matrix(&c)) {
        (Some(left), Some(right), Some(output)) if fit(left, right, output) && batches_fit => {
            let stacks = [(a.array, left), (b.array, right), (&*c, output)]
                .map(|(x, first)| (x, batch(x).len(), first));
            // SAFETY: the shapes fit, and the output is a target.
            unsafe { multiply("gemm", alpha, stacks, [a.conjugated, b.conjugated], beta) }
        }
        _ => Err(misfit("gemm", "[.., m, k], [.., k, n] and [.., m, n]", [a.array, b.array, &c])),
    }
}

/// `y = alpha a x + beta y`.
#[inline(always)]
pub fn gemv(alpha: Scalar, a: Input<'_>, x: &DynRef, beta: Scalar, y: Target<'_>) -> Result<()> {
    expect_field("gemv", alpha.dtype())?;
    expect_alike("gemv", alpha.dtype(), [a.array, x, &y])?;
    match (matrix(a.array).map(|stored| a.factor(stored)), column(x).and(line(x)), column(&y).and(line(&y))) {
        (Some(a), Some(from), Some(to)) if a.meant().shape == [to.len, from.len] => match to.len {
            0 => Ok(()),
            // SAFETY: see the parent module.
            _ => unsafe { on_device!(x.device(), gemv(alpha, a, from, beta, to)) },
        },
        _ => Err(misfit("gemv", "[m, n], [n] and [m]", [a.array, x, &y])),
    }
}

/// `a += alpha x y^T`, with `y` conjugated if asked.
pub fn ger(
    op: &'static str,
    alpha: Scalar,
    x: &DynRef,
    y: &DynRef,
    conjugate: bool,
    a: Target<'_>,
) -> Result<()> {
    expect_field(op, alpha.dtype())?;
    expect_alike(op, alpha.dtype(), [x, y, &a])?;
    let row = column(y).map(|stored| Factor { stored, transposed: true, conjugated: conjugate });
    match (column(x), row, matrix(&a)) {
        (Some(left), Some(right), Some(output)) if fit(left, right.meant(), output) => match a.layout().len()
        {
            0 => Ok(()),
            // SAFETY: see the parent module.
            _ => unsafe {
                a.device().blas().gemm(alpha, left.into(), right, Scalar::one(alpha.dtype()), output)
            },
        },
        _ => Err(misfit(op, "[m], [n] and [m, n]", [x, y, &a])),
    }
}

#[inline(always)]
fn fit(a: Matrices, b: Matrices, c: Matrices) -> bool {
    a.shape[1] == b.shape[0] && c.shape == [a.shape[0], b.shape[1]]
}

#[cold]
fn misfit(op: &'static str, expected: &str, operands: [&DynRef; 3]) -> Error {
    Error::shape(op, format!("the operands must be {expected}"), &operands.map(DynRef::shape))
}

/// The extents of the axes before the last two.
fn batch(x: &DynRef) -> &[usize] {
    &x.shape()[..x.layout().rank().saturating_sub(2)]
}

/// The first of the matrices in the last two axes.
fn first_matrix(x: &DynRef) -> Option<Matrices> {
    let (&shape, &strides) = (x.shape().last_chunk()?, x.layout().strides().last_chunk()?);
    Some(Matrices { address: x.address(), count: 1, step: 0, shape, strides })
}

/// Multiplies through the batch. Each operand comes with its number of batch axes and its first matrix.
///
/// # Safety
/// The matrices fit, the batches broadcast to the third's, and that one may be written.
unsafe fn multiply(
    op: &'static str,
    alpha: Scalar,
    operands: [(&DynRef, usize, Matrices); 3],
    conjugated: [bool; 2],
    beta: Scalar,
) -> Result<()> {
    let (output, dtype) = (operands[2].0, alpha.dtype());
    if dtype == DType::Bool {
        return Err(Error::unsupported_type(op, dtype));
    }
    let gemm = |[a, b, c]: [Matrices; 3]| {
        let factor = |stored, conjugated| Factor { stored, transposed: false, conjugated };
        // SAFETY: the caller's conditions.
        unsafe {
            output.device().blas().gemm(alpha, factor(a, conjugated[0]), factor(b, conjugated[1]), beta, c)
        }
    };
    let first = operands.map(|(.., first)| first);
    match operands[2].1 {
        _ if output.layout().is_empty() => Ok(()),
        0 => gemm(first),
        _ => {
            let batches = operands.map(|(x, rank, _)| x.layout().leading(rank));
            for_each_stack(dtype, &batches, first, |stacks| gemm(join_rows(stacks)))
        }
    }
}

/// Walks two inputs and an output through their batch axes, in as few evenly spaced stacks as can be.
fn for_each_stack(
    dtype: DType,
    batches: &[Layout; 3],
    mut stacks: [Matrices; 3],
    mut visit: impl FnMut([Matrices; 3]) -> Result<()>,
) -> Result<()> {
    const PLACES: [usize; 3] = [0, 1, OUTPUT];
    let [a, b, c] = [0, 1, 2].map(|i| Operand { address: stacks[i].address, dtype, layout: &batches[i] });
    let mut plan = Plan::map(&[a, b], c);
    if let Some(longest) = (0..plan.axes.len()).max_by_key(|&axis| plan.axes[axis].extent) {
        let axis = plan.axes.remove(longest);
        for (stack, place) in stacks.iter_mut().zip(PLACES) {
            (stack.count, stack.step) = (axis.extent, axis.strides[place] / dtype.size() as isize);
        }
    }
    for turn in 0..plan.turns() {
        for (stack, place) in stacks.iter_mut().zip(PLACES) {
            let advance = |(address, rest): (Address, usize), axis: &ndium_core::plan::Axis| {
                (address.offset((rest % axis.extent) as isize * axis.strides[place]), rest / axis.extent)
            };
            stack.address = plan.axes.iter().rev().fold((plan.addresses[place], turn), advance).0;
        }
        visit(stacks)?;
    }
    Ok(())
}

/// Many matrices times one are a single taller product, if their rows are evenly spaced throughout.
fn join_rows([a, b, c]: [Matrices; 3]) -> [Matrices; 3] {
    let joined = |x: Matrices| {
        let down = if x.shape[0] == 1 { x.step } else { x.strides[0] };
        let tall = Matrices {
            count: 1,
            shape: [x.count * x.shape[0], x.shape[1]],
            strides: [down, x.strides[1]],
            ..x
        };
        (x.step == down * x.shape[0] as isize).then_some(tall)
    };
    match (joined(a), b.step, joined(c)) {
        (Some(a), 0, Some(c)) => [a, Matrices { count: 1, ..b }, c],
        _ => [a, b, c],
    }
}
