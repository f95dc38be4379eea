//! Sorting and selecting by digits.

use ndium_core::layout::Index;
use ndium_core::{DType, Result};
use ndium_ops::{order, take_along_axis};

use super::in_both_block_sizes;
use crate::compare::same;
use crate::trial::{Form, Trial, Values};

pub fn long_sorts(trial: &mut Trial) -> Result<()> {
    in_both_block_sizes(trial, |trial| {
        for (dtype, shape) in [(DType::F32, [2, 8200]), (DType::I8, [1, 17_000]), (DType::F16, [70, 33])] {
            sorts(trial, dtype, shape)?;
        }
        for (dtype, shape) in trial.some(DType::ALL, &[[1, 4200], [7, 150]]) {
            sorts(trial, dtype, shape)?;
        }
        Ok(())
    })
}

fn sorts(trial: &mut Trial, dtype: DType, shape: [usize; 2]) -> Result<()> {
    let (x, descending) = (trial.twin(dtype, &shape, Form::C, Values::Any)?, trial.rng.bool());
    let what = format!("sort of {dtype} {shape:?}, descending: {descending}");
    [order::sort, order::argsort]
        .iter()
        .try_for_each(|sort| same(&what, &*sort(&x.device, 1, descending)?, &*sort(&x.host, 1, descending)?))
}

pub fn selections(trial: &mut Trial) -> Result<()> {
    in_both_block_sizes(trial, |trial| {
        let mut cases = trial.some(DType::ALL, &[[3, 700], [4, 20], [3, 300]]);
        cases.push((DType::F32, [1, 17_000]));
        for (dtype, shape @ [_, len]) in cases {
            let values = if trial.rng.bool() { Values::Any } else { Values::Small };
            let (what, x) =
                (format!("selection of {dtype} {shape:?}"), trial.twin(dtype, &shape, Form::C, values)?);
            let (k, greatest) = (trial.rng.usize(1..=len.min(600)), trial.rng.bool());
            let [got, expected] = [&x.device, &x.host].map(|x| order::top_k(x, k, 1, greatest));
            got?.iter().zip(expected?).try_for_each(|(got, expected)| same(&what, got, &expected))?;

            // Each stretch between two ranks must hold the indices that a sort puts there.
            let ranks = [len / 2, len / 2 + 1, len - 1];
            let got = order::partition(&x.device, &ranks.map(|rank| rank as i128), 1, true)?;
            let expected = order::argsort(&x.host, 1, false)?;
            for (start, end) in [0].into_iter().chain(ranks).zip(ranks.into_iter().chain([len])) {
                let [got, expected] = [&got, &expected].map(|indices| {
                    let stretch = indices.view().slice_axis("cut", 1, Index::between(start, end))?;
                    order::sort(&*ndium_runtime::transfer::on_host(&stretch)?, 1, false)
                });
                same(&what, &*got?, &*expected?)?;
            }
            let moved = order::partition(&x.device, &ranks.map(|rank| rank as i128), 1, false)?;
            same(&what, &moved, &*take_along_axis(&x.device, &got, 1)?)?;
        }
        Ok(())
    })
}
