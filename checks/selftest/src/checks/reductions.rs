//! Reductions and scans.

use ndium_core::layout::{AxisSet, Index};
use ndium_core::{DType, Kind, Op, Order, Reduction, Result, Scalar};
use ndium_ops::reduce::{self, Statistic};
use ndium_ops::{create, scan};
use ndium_runtime::{DynRef, Formula};

use crate::compare::{close, same};
use crate::trial::{Form, Trial, Values};

super::checks!(Nothing: reductions, long_reductions, packed_reductions, scans);

fn over(statistic: Statistic, x: &DynRef, axes: &[i128]) -> Result<ndium_runtime::DynArray> {
    reduce::over(
        statistic,
        x.view().into(),
        AxisSet::resolve("reduce", axes.iter().copied(), x.shape())?,
        false,
    )
}

fn reductions(trial: &mut Trial) -> Result<()> {
    use Statistic::*;
    for statistic in [Sum, Product, Mean, Var(1.0), Min, Max, ArgMin, ArgMax, Any, All, CountNonzero] {
        let is_extreme = matches!(statistic, Min | Max | ArgMin | ArgMax);
        let dtypes: Vec<_> =
            DType::ALL.iter().copied().filter(|dtype| !is_extreme || dtype.kind() != Kind::Complex).collect();
        let cases = if matches!(statistic, Sum | ArgMax) {
            trial.each(&dtypes, Form::ALL)
        } else {
            trial.some(&dtypes, Form::ALL)
        };
        for (dtype, form) in cases {
            let values = if is_extreme || !dtype.is_field() && matches!(statistic, Sum | Product) {
                Values::Any
            } else {
                Values::Small
            };
            let x = trial.twin(dtype, &[3, 37, 9], form, values)?;
            // A long product of floats overflows or not by the order of its factors.
            let choices: &[&[i128]] = if statistic == Product {
                &[&[0], &[2]]
            } else {
                &[&[0], &[1], &[2], &[0, 2], &[0, 1, 2], &[]]
            };
            for axes in choices {
                let what = format!("{} of {dtype} over {axes:?}, {form:?}", statistic.name());
                let roundings = if matches!(statistic, Var(_)) && dtype.size() != 2 || dtype.is_integer() {
                    32.0
                } else {
                    f64::from(statistic == Var(1.0))
                };
                close(
                    what,
                    &*over(statistic, &x.device, axes)?,
                    &*over(statistic, &x.host, axes)?,
                    roundings,
                    0.0,
                )?;
            }
        }
    }
    Ok(())
}

/// Several passes, along either axis. They repeat exactly, and a sum does not stall.
fn long_reductions(trial: &mut Trial) -> Result<()> {
    for (shape, axis) in
        [([1, 70_001], 1), ([30_011, 3], 0), ([3, 30_011], 1), ([1500, 70], 0), ([9001, 5], 1)]
    {
        let (x, ties) = (
            trial.twin(DType::F32, &shape, Form::C, Values::Unit)?,
            trial.twin(DType::I8, &shape, Form::C, Values::Small)?,
        );
        let sums = over(Statistic::Sum, &x.device, &[axis])?;
        close(
            format!("sum of {shape:?}"),
            &sums,
            &*over(Statistic::Sum, &x.host, &[axis])?,
            8.0,
            (shape[axis as usize] as f64).sqrt(),
        )?;
        same(format!("the same sum of {shape:?}"), &*over(Statistic::Sum, &x.device, &[axis])?, &sums)?;
        let [got, expected] = [&ties.device, &ties.host].map(|x| over(Statistic::ArgMin, x, &[axis]));
        same(format!("argmin of {shape:?}"), &*got?, &*expected?)?;
    }
    let zeros = create::full("full", trial.device, &[3], Order::C, Scalar::new(-0f32))?;
    for statistic in [Statistic::Sum, Statistic::Mean] {
        assert!(reduce::whole(statistic, &zeros)?.get::<f32>().is_sign_positive(), "{statistic:?} of -0");
    }
    let tenth = create::full("full", trial.device, &[], Order::C, Scalar::new(0.1f32))?;
    let total = reduce::whole(Statistic::Sum, &*tenth.view().broadcast_to(&[1 << 20])?)?.get::<f32>();
    assert!(
        (total / (0.1 * (1 << 20) as f32) - 1.0).abs() < 4.0 * f32::EPSILON,
        "2^20 tenths add up to {total}"
    );
    Ok(())
}

/// Rows that start aligned and end within a pack, beside an operand that is repeated along them.
fn packed_reductions(trial: &mut Trial) -> Result<()> {
    for (dtype, len) in trial.each(&[DType::U8, DType::F16, DType::I32, DType::F64], &[1, 19, 47, 48]) {
        let (x, column) = (
            trial.twin(dtype, &[3, 5, 48], Form::C, Values::Small)?,
            trial.twin(dtype, &[5, 1], Form::C, Values::Small)?,
        );
        for (statistic, axes) in [(Statistic::Sum, &[2][..]), (Statistic::ArgMax, &[1, 2])] {
            let [got, expected] =
                [(&x.device, &column.device), (&x.host, &column.host)].map(|(x, column)| {
                    let sum = Formula::from(x.view().slice_axis("cut", 2, Index::between(0, len))?)
                        .binary(Op::Add, column.view())?;
                    reduce::over(
                        statistic,
                        sum,
                        AxisSet::resolve("reduce", axes.iter().copied(), x.shape())?,
                        false,
                    )
                });
            close(format!("{} of {dtype} rows of {len}", statistic.name()), &*got?, &*expected?, 0.0, 0.0)?;
        }
    }
    Ok(())
}

fn scans(trial: &mut Trial) -> Result<()> {
    for reduction in [Reduction::Sum, Reduction::Product, Reduction::Min, Reduction::Max] {
        let is_extreme = matches!(reduction, Reduction::Min | Reduction::Max);
        let dtypes: Vec<_> =
            DType::ALL.iter().copied().filter(|dtype| !is_extreme || dtype.kind() != Kind::Complex).collect();
        for (dtype, form) in if reduction == Reduction::Sum {
            trial.each(&dtypes, Form::ALL)
        } else {
            [trial.some(&dtypes, Form::ALL), trial.some(&dtypes[dtypes.len() - 3..], &[Form::C])].concat()
        } {
            let values = if is_extreme || !dtype.is_field() { Values::Any } else { Values::Small };
            let (x, result) = (
                trial.twin(dtype, &[2, 300, 17], form, values)?,
                if is_extreme { dtype } else { dtype.sum() },
            );
            for axis in 0..3 {
                let [got, expected] = [&x.device, &x.host]
                    .map(|x| scan::cumulative(reduction, x, axis, result, !is_extreme && axis == 1));
                close(
                    format!("running {reduction:?} of {dtype} along {axis}, {form:?}"),
                    &*got?,
                    &*expected?,
                    0.0,
                    0.0,
                )?;
            }
        }
    }
    Ok(())
}
