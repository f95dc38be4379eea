//! The fused primitives that the CPU has kernels for, which do the work of several others in one pass.

mod columns;
mod concat;
mod distance;
mod group;
mod norm;
mod rows;
mod softmax;
mod taps;
mod variance;

use ndium_core::primitive::{Fused, Map};
use ndium_core::{Call, Operand, Primitive, Report, Result};
use ndium_host::tuning::fused as tuning;

use self::rows::Rows;
use crate::staging::{self, Staged};

pub fn accepts(fused: &Fused<'_>, inputs: &[&Operand]) -> bool {
    match (*fused, inputs) {
        (Fused::Softmax { .. } | Fused::Norm { .. }, [x, ..]) => {
            // Rows that lie across the memory would have to be transposed first.
            let strides =
                x.layout.axes().filter(|axis| axis.0 > 1 && axis.1 != 0).map(|axis| axis.1.unsigned_abs());
            let is_last_fastest = x
                .layout
                .strides()
                .last()
                .is_some_and(|last| strides.min().is_none_or(|least| last.unsigned_abs() <= least));
            let len = x.shape().last().copied().unwrap_or(0);
            len <= tuning::LONGEST_ROW && (is_last_fastest || len == 1 || matches!(fused, Fused::Norm { .. }))
        }
        (Fused::Variance { program, axes, .. }, [x]) => variance::Route::find(program, axes, x).is_some(),
        (Fused::Distances(_), _) => inputs.iter().all(|points| points.shape().first() > Some(&2)),
        (Fused::Correlation(shape), [signal, _]) => taps::accepts(signal, shape),
        (Fused::Groups { .. }, _) => inputs.iter().all(|x| x.dtype == x.dtype.real()),
        (Fused::Concat(axis), _) => concat::accepts(axis, inputs),
        // Each row of a product is gathered in a dense one.
        (Fused::Sparse(merge, [_, b]), [own, other]) => {
            cfg!(feature = "sparse")
                && (merge.is_some()
                    || b.shape()[1] <= 4 * (own.layout.len() + other.layout.len()) + (1 << 16))
        }
        _ => false,
    }
}

/// # Safety
/// The call is valid, and is of this primitive, which was accepted.
pub unsafe fn run(fused: Fused<'_>, call: &Call<'_>) -> Result<Report> {
    let Call { inputs, outputs, .. } = *call;
    if let [output] = outputs
        && output.dtype != output.dtype.working()
        && matches!(fused, Fused::Softmax { .. } | Fused::Norm { .. })
    {
        let wide = Staged::new(output.dtype.working(), output.shape())?;
        // SAFETY: the caller's conditions. These kernels write the working type, which is then rounded.
        return unsafe {
            let report = run(fused, &Call { outputs: &[&wide.operand], ..*call })?;
            if report.is_complete() {
                staging::run(Primitive::Map(Map::Cast(output.dtype)), &[&wide.operand], output)?;
            }
            Ok(report)
        };
    }
    // SAFETY: the operands are live, and have the shapes that were checked. The output is new and dense.
    let is_done = unsafe {
        match fused {
            Fused::Softmax { logarithm } => {
                softmax::softmax(&Rows::of(&Staged::dense(inputs[0])?.operand, outputs[0]), logarithm);
                true
            }
            Fused::Norm { centred, epsilon, has_weight, has_bias } => {
                let vector =
                    |is_given: bool, index: usize| is_given.then(|| Staged::dense(inputs[index])).transpose();
                let (x, vectors) = (
                    Staged::dense(inputs[0])?,
                    [vector(has_weight, 1)?, vector(has_bias, inputs.len() - 1)?],
                );
                let [weight, bias] =
                    vectors.each_ref().map(|vector| vector.as_ref().map(|vector| vector.operand.address));
                norm::normalise(
                    &Rows::of(&x.operand, outputs[0]),
                    &norm::Norm { centred, epsilon, weight, bias },
                )
            }
            Fused::Variance { program, axes, divisor } => variance::Route::find(program, axes, inputs[0])
                .is_some_and(|route| route.run(inputs[0], divisor, outputs[0])),
            Fused::Distances(distance) => {
                distance::run(distance, inputs[0], inputs[1], outputs[0]).map(|()| true)?
            }
            Fused::Correlation(_) => taps::run(inputs[0], inputs[1], outputs[0]).map(|()| true)?,
            Fused::Groups { reduction, empty, .. } => group::run(reduction, empty, inputs, outputs[0])?,
            Fused::Concat(axis) => {
                concat::run(axis, inputs, outputs[0]);
                true
            }
            #[cfg(feature = "sparse")]
            Fused::Sparse(merge, [a, b]) => {
                return crate::sparse::combine(
                    merge,
                    inputs[0].dtype,
                    &a.with(inputs[0]),
                    &b.with(inputs[1]),
                );
            }
            #[cfg(not(feature = "sparse"))]
            Fused::Sparse(..) => false,
            Fused::Fourier(_) | Fused::Moment { .. } | Fused::Top { .. } | Fused::Convolution(_) => false,
        }
    };
    Ok(if is_done { Report::Done } else { Report::Declined })
}
