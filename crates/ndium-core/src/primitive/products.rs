//! The batch axes of matrix products.

use super::{Blas, Factor, Trans};
use crate::layout::{PerAxis, broadcast_shapes, broadcasts_to};
use crate::plan::{Axis, Plan};
use crate::{Address, Error, Matrices, Operand, Result, Scalar};

/// Whether `c` can hold the products of the factors.
#[inline(always)]
pub(super) fn fit([a, b]: [&Operand; 2], [first, second]: [Trans; 2], c: &Operand) -> bool {
    let ([m, k], [inner, n]) = (first.of(a).meant().shape, second.of(b).meant().shape);
    let is_within =
        |x: &Operand| x.layout.rank() == 2 || x.layout.rank() > 0 && broadcasts_to(x.batch(), c.batch());
    k == inner && c.layout.rank() >= 2 && c.matrix().shape == [m, n] && is_within(a) && is_within(b)
}

/// The shape of a [`Blas::Matmul`].
pub(super) fn shape(op: &'static str, a: &Operand, b: &Operand) -> Result<PerAxis<usize>> {
    let refuse = |problem: String| Error::shape(op, problem, &[a.shape(), b.shape()]);
    let (Some(&inner), 1..) = (a.shape().last(), b.layout.rank()) else {
        return Err(refuse("each operand needs an axis".into()));
    };
    let [other, columns] = b.matrix().shape;
    if inner != other {
        return Err(refuse(format!("the inner dimensions {inner} and {other} differ")));
    }
    let mut shape = broadcast_shapes(op, &[a.batch(), b.batch()])
        .map_err(|_| refuse("the batch axes do not broadcast together".into()))?;
    shape.extend((a.layout.rank() > 1).then(|| a.matrix().shape[0]));
    shape.extend((b.layout.rank() > 1).then_some(columns));
    Ok(shape)
}

/// Shows `gemm` the scalars and operands of a [`Blas::Gemm`] or [`Blas::Matmul`], as few evenly spaced stacks as can be.
#[inline(always)]
pub fn for_each_product(
    blas: Blas,
    [a, b, c]: [&Operand; 3],
    gemm: impl Fn([Scalar; 2], [Factor; 2], Matrices) -> Result<()>,
) -> Result<()> {
    let (scalars, factors, output, batch) = match blas {
        Blas::Gemm(scalars, [first, second]) => {
            (scalars, [first.of(a), second.of(b)], c.matrix(), c.layout.rank() - 2)
        }
        _ => {
            let left = Trans { transposed: a.layout.rank() == 1, conjugated: false }.of(a);
            let shape @ [_, columns] = [left.meant().shape[0], b.matrix().shape[1]];
            let output =
                Matrices { address: c.address, count: 1, step: 0, shape, strides: [columns as isize, 1] };
            let batch = a.layout.rank().max(b.layout.rank()).saturating_sub(2);
            ([Scalar::one(c.dtype), Scalar::zero(c.dtype)], [left, Trans::default().of(b)], output, batch)
        }
    };
    if batch == 0 {
        return gemm(scalars, factors, output);
    }
    let factor = |i: usize, stored| Factor { stored, transposed: false, ..factors[i] };
    let firsts = [factors[0].meant(), factors[1].meant(), output];
    for_each_stack([(a, a.batch().len()), (b, b.batch().len()), (c, batch)], firsts, &|stacks| {
        let [a, b, c] = join_rows(stacks);
        gemm(scalars, [factor(0, a), factor(1, b)], c)
    })
}

/// Walks two inputs and an output, given with their numbers of batch axes. The longest loop is left to `visit`.
fn for_each_stack(
    operands: [(&Operand, usize); 3],
    mut stacks: [Matrices; 3],
    visit: &dyn Fn([Matrices; 3]) -> Result<()>,
) -> Result<()> {
    let [a, b, c] = operands.map(|(x, rank)| Operand { layout: x.layout.leading(rank), ..*x });
    let mut plan = Plan::map(&[&a, &b], &[&c]);
    if let Some(longest) = (0..plan.axes.len()).max_by_key(|&axis| plan.axes[axis].extent) {
        let axis = plan.axes.remove(longest);
        for (stack, stride) in stacks.iter_mut().zip(axis.strides) {
            (stack.count, stack.step) = (axis.extent, stride / c.dtype.size() as isize);
        }
    }
    let starts = plan.starts(&[&a, &b], &[&c]);
    for iteration in 0..plan.iterations() {
        for (operand, stack) in stacks.iter_mut().enumerate() {
            let advance = |(address, rest): (Address, usize), axis: &Axis| {
                (address.offset((rest % axis.extent) as isize * axis.strides[operand]), rest / axis.extent)
            };
            stack.address = plan.axes.iter().rev().fold((starts[operand], iteration), advance).0;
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
