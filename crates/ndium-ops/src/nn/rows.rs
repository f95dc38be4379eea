//! Softmax and the normalisations: their fused primitives, and the decompositions of those.

use ndium_core::layout::{AxisSet, PerAxis, resolve_axis};
use ndium_core::primitive::Fused;
use ndium_core::{Error, Op, Primitive, Result};
use ndium_runtime::offer;

use crate::reduce::{self, Statistic, total};
use crate::statistics::{deviations, floating, log_of_sum, root_mean_square};
use crate::transfer::contiguous;
use crate::{DynArray, DynRef, DynView, Formula, elementwise, expect};

/// `exp(x)` as a share of its sum along `axis`, or the `logarithm` of that.
pub fn softmax(x: &DynRef, axis: i128, logarithm: bool) -> Result<DynArray> {
    let op = if logarithm { "log_softmax" } else { "softmax" };
    expect::float(op, x.dtype())?;
    let axes = AxisSet::resolve(op, [axis], x.shape())?;
    if x.layout().is_empty() {
        return elementwise::copy(x);
    } else if let Some(rows) =
        offer(op, Primitive::Fused(Fused::Softmax { logarithm }), &[&*x.view().swap_axes(axis, -1)?])?
    {
        return rows.swap_axes(axis, -1);
    }
    let shifted =
        floating(x)?.binary(Op::Subtract, reduce::over(Statistic::Max, floating(x)?, axes, true)?)?;
    let result = if logarithm {
        let is_peak = shifted.clone().with_constant(Op::Equal, 0.0)?;
        shifted.clone().binary(Op::Subtract, log_of_sum(shifted, is_peak, axes)?.evaluate()?)?
    } else {
        let terms = shifted.unary(Op::Exp)?;
        terms.clone().binary(Op::Divide, total(terms, axes)?)?
    };
    result.cast(x.dtype())?.evaluate()
}

/// What a normalisation ends with. Each array is a vector with an element for each feature.
#[derive(Clone, Copy)]
pub struct Affine<'a> {
    /// What is added to the variance, to keep the divisor from zero.
    pub epsilon: f64,
    /// What the result is multiplied by.
    pub weight: Option<&'a DynRef>,
    /// What is then added.
    pub bias: Option<&'a DynRef>,
}

/// A vector of parameters in the working type, shaped to broadcast along `axis` of `x`.
fn parameters<'a>(
    op: &'static str,
    name: &str,
    vector: &'a DynRef,
    x: &DynRef,
    axis: usize,
) -> Result<DynView<'a>> {
    x.expect_alike(op, vector)?;
    if vector.shape() != [x.shape()[axis]] {
        let problem = format!("the {name} must be a vector as long as axis {axis}");
        return Err(Error::shape(op, problem, &[x.shape(), vector.shape()]));
    }
    let mut shape = PerAxis::from_elem(1, x.layout().rank() - axis);
    shape[0] = x.shape()[axis];
    contiguous(vector)?.into_dtype(x.dtype().working())?.reshape(&shape)
}

impl<'a> Affine<'a> {
    /// The weight and the bias as [`parameters`], once all is checked.
    fn resolve(&self, op: &'static str, x: &DynRef, axis: usize) -> Result<[Option<DynView<'a>>; 2]> {
        expect::float(op, x.dtype())?;
        if !(self.epsilon >= 0.0 && self.epsilon.is_finite()) {
            return Err(Error::argument(
                op,
                format!("epsilon must be finite and at least 0, not {}", self.epsilon),
            ));
        }
        let resolve = |name, vector: Option<&'a DynRef>| {
            vector.map(|vector| parameters(op, name, vector, x, axis)).transpose()
        };
        Ok([resolve("weight", self.weight)?, resolve("bias", self.bias)?])
    }

    /// `deviations / hypot(size, sqrt(epsilon)) * weight + bias`, in which no square can overflow.
    fn apply<'f>(
        &self,
        deviations: Formula<'f>,
        size: Formula<'_>,
        [weight, bias]: [Option<DynView<'f>>; 2],
    ) -> Result<Formula<'f>> {
        let divisor = size.with_constant(Op::Hypot, self.epsilon.sqrt())?.evaluate()?;
        let mut steps = [(Op::Multiply, weight), (Op::Add, bias)]
            .into_iter()
            .filter_map(|(op, operand)| Some((op, operand?)));
        steps.try_fold(deviations.binary(Op::Divide, divisor)?, |y, (op, operand)| y.binary(op, operand))
    }
}

/// Each row along the last axis divided by its root mean square, with its mean taken off first if it `is_centred`.
pub fn row_norm(x: &DynRef, is_centred: bool, affine: Affine<'_>) -> Result<DynArray> {
    let op = if is_centred { "layer_norm" } else { "rms_norm" };
    let (axis, last) = (resolve_axis(op, -1, x.shape())?, AxisSet::resolve(op, [-1], x.shape())?);
    let vectors = affine.resolve(op, x, axis)?;
    let Affine { epsilon, weight, bias } = affine;
    let norm =
        Fused::Norm { centred: is_centred, epsilon, has_weight: weight.is_some(), has_bias: bias.is_some() };
    let inputs: PerAxis<_> = [Some(x), weight, bias].into_iter().flatten().collect();
    if x.layout().is_empty() {
        return elementwise::copy(x);
    } else if let Some(rows) = offer(op, Primitive::Fused(norm), &inputs)? {
        return Ok(rows);
    }
    let [rows, sizes] = match is_centred {
        true => deviations(op, floating(x)?, last, 0.0)?,
        false => root_mean_square(floating(x)?, last)?,
    };
    affine.apply(rows, sizes, vectors)?.cast(x.dtype())?.evaluate()
}

/// Each channel along `axis` standardised by the given mean and variance, or else by its own in this batch.
pub fn batch_norm(
    x: &DynRef,
    axis: i128,
    moments: Option<[&DynRef; 2]>,
    affine: Affine<'_>,
) -> Result<DynArray> {
    const OP: &str = "batch_norm";
    let axis = resolve_axis(OP, axis, x.shape())?;
    let vectors = affine.resolve(OP, x, axis)?;
    let [centred, deviation] = match moments {
        Some([mean, variance]) => [
            floating(x)?.binary(Op::Subtract, parameters(OP, "mean", mean, x, axis)?)?,
            Formula::from(parameters(OP, "variance", variance, x, axis)?).unary(Op::Sqrt)?,
        ],
        None => {
            let others = (0..x.layout().rank()).filter(|&other| other != axis).map(|other| other as i128);
            let others = AxisSet::resolve(OP, others, x.shape())?;
            deviations(OP, floating(x)?, others, 0.0)?
        }
    };
    affine.apply(centred, deviation, vectors)?.cast(x.dtype())?.evaluate()
}
