//! Scans, masks and moments.

use ndium::Array;
use ndium_core::layout::AxisSet;
use ndium_core::{DType, Op, Reduction, Result};
use ndium_ops::reduce::{self, Statistic};
use ndium_ops::{mask, norms, scan};
use ndium_runtime::{DynRef, elementwise};

use super::in_both_block_sizes;
use crate::compare::{close, same};
use crate::trial::{Form, Trial, Values};

pub fn long_scans(trial: &mut Trial) -> Result<()> {
    in_both_block_sizes(trial, |trial| {
        let kinds = [
            (Reduction::Sum, DType::F32),
            (Reduction::Max, DType::F64),
            (Reduction::Sum, DType::I64),
            (Reduction::Sum, DType::ComplexF64),
        ];
        for ((reduction, dtype), shape) in
            trial.each(&kinds, &[[1, 38_000, 1], [2, 1300, 3], [1, 600, 40], [70, 5, 1]])
        {
            let values = if reduction == Reduction::Max { Values::Unit } else { Values::Small };
            let x = trial.twin(dtype, &shape, Form::C, values)?;
            let [got, expected] =
                [&x.device, &x.host].map(|x| scan::cumulative(reduction, x, 1, dtype, false));
            same(format!("running {reduction:?} of {dtype} {shape:?}"), &*got?, &*expected?)?;
        }
        let device = trial.device.into();
        // A sum stays where it is at a zero, and otherwise does not step down, even from one tile to the next.
        let weights = Array::from_fn([20_000], |_| (trial.rng.f32() - 0.5).max(0.0).powi(8));
        let sums = weights.to_device(device)?.cumulative_sum(0).to_vec();
        for (pair, weight) in sums.windows(2).zip(&weights.to_vec()[1..]) {
            assert!(
                pair[0] == pair[1] || pair[0] < pair[1] && *weight > 0.0,
                "{pair:?} at a weight of {weight}"
            );
        }
        // The product of some of these factors overflows, but no running one does.
        let factors =
            Array::from_fn([3000], |i| if (i[0] + 1) % 4 < 2 { 2f32.powi(-100) } else { 2f32.powi(100) });
        assert_eq!(
            factors.to_device(device)?.cumulative_product(0).to_vec(),
            factors.cumulative_product(0).to_vec()
        );
        Ok(())
    })
}

pub fn long_masks(trial: &mut Trial) -> Result<()> {
    for form in [Form::C, Form::Shifted] {
        let x = trial.twin(DType::I16, &[5003], Form::C, Values::Any)?;
        let chosen = trial.twin(DType::Bool, &[5003], form, Values::Any)?;
        same(
            "a long mask",
            &*mask::select(&x.device, &chosen.device)?,
            &*mask::select(&x.host, &chosen.host)?,
        )?;
    }
    Ok(())
}

/// They keep their digits beside a large mean, and near both ends of the range.
pub fn moments(trial: &mut Trial) -> Result<()> {
    let shapes = [([1, 40_003], 1), ([2100, 8], 0), ([9, 37], 1), ([5, 6], 0)];
    for (dtype, (shape, axis)) in trial.each(&[DType::F32, DType::F64], &shapes) {
        let limit = if dtype == DType::F32 { 120.0 } else { 1016.0 };
        for (shift, twos) in [(1e5, 0.0), (2.0, limit), (2.0, -limit)] {
            let noise = trial.draw(dtype, &shape, Values::Unit)?;
            let host = noise
                .lazy()
                .with_constant(Op::Add, shift)?
                .with_constant(Op::Multiply, f64::exp2(twos))?
                .evaluate()?;
            let (x, axes) = (trial.place(&host, Form::C)?, AxisSet::resolve("moment", [axis], &shape)?);
            let measures = |x: &DynRef| {
                let of = |statistic| reduce::over(statistic, x.lazy(), axes, false);
                let length = norms::vector_norm("norm", x, 2.0, axes, false);
                [of(Statistic::Mean), of(Statistic::Var(1.0)), of(Statistic::Std(0.0)), length]
            };
            let wide = elementwise::cast(&host, DType::F64)?;
            for (i, (got, expected)) in measures(&x).into_iter().zip(measures(&wide)).enumerate() {
                let what = format!("moment {i} of {dtype} {shape:?}, about {shift} and times 2^{twos}");
                close(what, &*got?, &*elementwise::cast(&*expected?, dtype)?, 6.0, 0.0)?;
            }
        }
    }
    Ok(())
}
