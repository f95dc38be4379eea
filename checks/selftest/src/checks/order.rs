//! Sorts, searches, sets and masks.

use ndium_core::layout::INFER;
use ndium_core::{DType, Result};
use ndium_ops::{mask, order, set};

use crate::compare::same;
use crate::trial::{Form, Trial, Values};

super::checks!(Nothing: sorts, searches, masks);

fn sorts(trial: &mut Trial) -> Result<()> {
    for (dtype, form) in trial.each(DType::ALL, Form::ALL) {
        // These take from no pass of merging to eight.
        for (shape, axis) in [([5, 7], 1), ([13, 3], 0), ([2, 32], 1), ([1, 1061], 1)] {
            let (x, descending) = (trial.twin(dtype, &shape, form, Values::Any)?, trial.rng.bool());
            for sort in [order::sort, order::argsort] {
                let what = format!("sort of {dtype} {shape:?}, {form:?}, descending: {descending}");
                same(what, &*sort(&x.device, axis, descending)?, &*sort(&x.host, axis, descending)?)?;
            }
        }
    }
    Ok(())
}

fn searches(trial: &mut Trial) -> Result<()> {
    for (dtype, form) in trial.each(DType::ALL, Form::ALL) {
        let (what, values) =
            (format!("search of {dtype}, {form:?}"), trial.twin(dtype, &[9, 20], form, Values::Any)?);
        for len in [0, 150] {
            let row = order::sort(&*trial.draw(dtype, &[len], Values::Any)?, 0, false)?;
            let (placed, right) = (trial.place(&row, form)?, trial.rng.bool());
            same(
                &what,
                &*ndium_ops::search::searchsorted(&placed, &values.device, right)?,
                &*ndium_ops::search::searchsorted(&row, &values.host, right)?,
            )?;
            same(&what, &*set::isin(&values.device, &placed)?, &*set::isin(&values.host, &row)?)?;
        }
    }
    for (dtype, form) in trial.some(DType::ALL, Form::ALL) {
        let x = trial.twin(dtype, &[9, 20], form, Values::Any)?;
        let [got, expected] = [&x.device, &x.host].map(|x| {
            let all = set::unique(x, set::Wanted { indices: true, inverse: true, counts: true })?;
            Ok([Some(all.values), all.indices, all.inverse, all.counts].into_iter().flatten())
        });
        got?.zip(expected?)
            .try_for_each(|(got, expected)| same(format!("unique of {dtype}, {form:?}"), &got, &expected))?;
    }
    Ok(())
}

fn masks(trial: &mut Trial) -> Result<()> {
    for (dtype, form) in trial.each(DType::ALL, Form::ALL) {
        let (what, x) =
            (format!("mask of {dtype}, {form:?}"), trial.twin(dtype, &[61, 13], form, Values::Any)?);
        for shape in [&[61][..], &[61, 13]] {
            let chosen = trial.twin(DType::Bool, shape, form, Values::Any)?;
            same(&what, &*mask::select(&x.device, &chosen.device)?, &*mask::select(&x.host, &chosen.host)?)?;
        }
        same(&what, &*mask::positions(&x.device)?, &*mask::positions(&x.host)?)?;
    }
    let none = ndium_ops::create::zeros("zeros", trial.device, &[40], DType::Bool)?;
    assert_eq!(mask::positions(&*none.reshape(&[INFER, 2])?)?.shape(), [0]);
    Ok(())
}
