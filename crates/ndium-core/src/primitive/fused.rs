//! Primitives that do the work of several others.
//!
//! Each has one decomposition, in `ndium-ops`, which defines its result. So no back end has to have any of them.

use super::{GridTransform, Inference, Over, Pattern, Sweep, is_dense};
use crate::layout::{AxisSet, PerAxis, broadcast_shapes};
use crate::{DType, Kind, Layout, Operand, Order, Program, Reduction, Result, Scalar};

/// What is made of the differences between two points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    /// The root of the sum of their squares.
    Euclidean,
    /// The sum of their squares.
    Squared,
    /// The sum of their absolute values.
    Manhattan,
}

/// What two sparse matrices of one shape are merged into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    /// Their sum, which has the entries of either.
    Union,
    /// Their element-wise product, which has the entries of both.
    Intersection,
}

/// A sum over a divisor, which overflows or underflows only if its value does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// That of the values.
    Mean,
    /// That of their squared deviations from the mean.
    Variance,
    /// The root of that.
    Deviation,
    /// The root of that of their squares.
    Length,
}

/// Inputs have any layout and are not empty. Distances and correlations in half precision are given in `f32`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each variant says what its fields mean")]
pub enum Fused<'a> {
    /// The softmax along the last axis, or its `logarithm`.
    Softmax { logarithm: bool },
    /// `d / sqrt(mean(d^2) + epsilon) * weight + bias` along the last axis, where `d` is the first input, less its mean
    /// if `centred`. Those of the two vectors that it has are the next inputs.
    Norm { centred: bool, epsilon: f64, has_weight: bool, has_bias: bool },
    /// The sum of squared deviations from the mean over `axes`, which are kept, divided by `divisor`. The values are
    /// what the one output of a `program` on the inputs would sum, and are `f32` or `f64`.
    Variance { program: &'a Program, axes: AxisSet, divisor: f64 },
    /// A `moment` of such values. A device that is not synchronous cannot try the plain sums first, so it is offered this.
    Moment { program: &'a Program, axes: AxisSet, moment: Moment, divisor: f64 },
    /// The first `k` of a [`Sort`](super::Sort) of each row of a contiguous input, and their indices. `k` is not 0.
    Top { k: usize, descending: bool },
    /// The cross-correlation of images with contiguous filters of `[groups, filters, channels * size..]`, plus a contiguous
    /// bias if there is one, where the images are padded with zeros.
    Convolution(&'a [Sweep]),
    /// The distance from each row of one matrix to each row of another.
    Distances(Distance),
    /// The sum of the second input times each window of the first, for the windows that start within this shape.
    Correlation(&'a [usize]),
    /// The reduction of the rows of a matrix in each of so many `groups`, in the type of the value that an `empty` group
    /// has. The first input gives each row's group as an `i64`. Without a second, each row is a single 1.
    Groups { reduction: Reduction, groups: usize, empty: Scalar },
    /// The inputs, which may be empty, one after another along this axis.
    Concat(usize),
    /// A Fourier transform over several axes.
    Fourier(GridTransform),
    /// Two sparse matrices merged, or without that multiplied. The inputs are their values, and the results are the
    /// starts as `i64`, the columns and the values.
    Sparse(Option<Merge>, [Pattern<'a>; 2]),
}

impl Fused<'_> {
    pub(super) fn infer(self, mut inference: Inference<'_>) -> Result<()> {
        let ([x, others @ ..], []) = (inference.inputs, inference.targets) else {
            return Err(inference.misfit());
        };
        let (working, shape) = (x.dtype.working(), x.shape());
        let are_alike = others.iter().all(|other| other.dtype == x.dtype);
        let are_floats = are_alike
            && x.dtype.kind() == Kind::Float
            && inference.inputs.iter().all(|x| !x.layout.is_empty());
        let (suit, dtype, result): (_, _, PerAxis<usize>) = match (self, others) {
            (Fused::Softmax { .. }, []) => (are_floats && !shape.is_empty(), x.dtype, shape.into()),
            (Fused::Norm { has_weight, has_bias, .. }, vectors) => {
                let fit = !shape.is_empty()
                    && vectors.iter().all(|vector| vector.shape() == &shape[shape.len() - 1..]);
                (
                    are_floats && fit && vectors.len() == usize::from(has_weight) + usize::from(has_bias),
                    x.dtype,
                    shape.into(),
                )
            }
            (Fused::Variance { program, axes, .. } | Fused::Moment { program, axes, .. }, _) => {
                let is_sum = matches!(program.outputs(), [sum] if sum.reduction == Some(Reduction::Sum));
                inference.expect(is_sum && program.suits(inference.inputs))?;
                let shapes: PerAxis<_> = inference.inputs.iter().map(|x| x.shape()).collect();
                let (shape, dtype) = (&broadcast_shapes(inference.op, &shapes)?, program.outputs()[0].dtype);
                inference.expect(matches!(dtype, DType::F32 | DType::F64) && !shape.contains(&0))?;
                let order =
                    if x.layout.is_flat() && !x.layout.is_contiguous(Order::C) { Order::F } else { Order::C };
                return (inference.result)(
                    dtype,
                    Layout::dense(inference.op, &Over { axes, keep: true }.shape(shape), order)?,
                );
            }
            (Fused::Top { k, .. }, []) => {
                inference.expect(is_dense(x) && shape.last().is_some_and(|&len| (1..=len).contains(&k)))?;
                let mut result = PerAxis::from(shape);
                result[shape.len() - 1] = k;
                inference.dense(x.dtype, &result)?;
                (true, DType::I64, result)
            }
            (Fused::Convolution(sweeps), [filters, bias @ ..]) => {
                let (&[batch, channels, ref extents @ ..], &[groups, count, terms]) =
                    (shape, filters.shape())
                else {
                    return Err(inference.misfit());
                };
                let taps = sweeps.iter().map(|sweep| sweep.size).fold(1, usize::saturating_mul);
                let fit = extents.len() == sweeps.len()
                    && channels.is_multiple_of(groups)
                    && channels.checked_mul(taps) == Some(groups * terms)
                    && bias.iter().all(|bias| bias.layout.len() == groups * count);
                let counts = sweeps.iter().map(|sweep| sweep.count);
                (
                    are_floats && fit && others.iter().all(|other| is_dense(other)),
                    x.dtype,
                    [batch, groups * count].into_iter().chain(counts).collect(),
                )
            }
            (Fused::Distances(_), [y]) => match (shape, y.shape()) {
                (&[rows, depth], &[columns, other]) => {
                    (are_floats && depth == other, working, [rows, columns][..].into())
                }
                _ => return Err(inference.misfit()),
            },
            (Fused::Correlation(starts), [weights]) => {
                let mut axes = shape.iter().zip(weights.shape()).zip(starts);
                let fit = [shape.len(), weights.layout.rank()] == [starts.len(); 2] && !starts.is_empty();
                (
                    are_floats
                        && fit
                        && axes.all(|((&len, &size), &starts)| starts.saturating_add(size - 1) <= len),
                    working,
                    starts.into(),
                )
            }
            (Fused::Groups { reduction, groups, empty }, rows @ ([] | [_])) => {
                let (dtype, size) = rows
                    .first()
                    .map_or((DType::I64, [x.layout.len(), 1]), |rows| (rows.dtype, rows.matrix().shape));
                let wide = match dtype.kind() {
                    Kind::Complex => DType::ComplexF64,
                    Kind::Float => DType::F64,
                    _ => dtype.sum(),
                };
                let are_rows = shape == [size[0]]
                    && !size.contains(&0)
                    && rows.iter().all(|rows| rows.layout.rank() == 2);
                (
                    are_rows && x.dtype == DType::I64 && empty.dtype() == wide && !reduction.is_positional(),
                    wide,
                    [groups, size[1]][..].into(),
                )
            }
            (Fused::Concat(axis), _) if axis < shape.len() => {
                let rest = |x: &Operand| Over { axes: AxisSet(1 << axis), keep: true }.shape(x.shape());
                let mut whole = rest(x);
                inference.expect(are_alike && others.iter().all(|other| rest(other) == whole))?;
                whole[axis] =
                    inference.inputs.iter().fold(0, |len, part| len.saturating_add(part.shape()[axis]));
                (true, x.dtype, whole)
            }
            (Fused::Fourier(transform), []) => return transform.infer(x, inference),
            (Fused::Sparse(merge, [a, b]), [y]) => {
                let fit = if merge.is_some() { a.shape() == b.shape() } else { a.shape()[1] == b.shape()[0] };
                let are_indexed_alike = a.operands()[0].dtype == b.operands()[0].dtype;
                return inference.expect(fit && are_alike && are_indexed_alike && a.suits(x) && b.suits(y));
            }
            _ => return Err(inference.misfit()),
        };
        inference.expect(suit)?;
        inference.dense(dtype, &result)
    }
}
