//! Gathers and scatters.

use ndium_core::layout::Index;
use ndium_core::{DType, Error, Result};
use ndium_ops::subscripts::{self, Subscript};
use ndium_runtime::{DynArray, DynRef};

use crate::compare::same;
use crate::trial::{Form, Trial, Twin, Values};

super::checks!(Nothing: gathers_and_scatters, indices_out_of_range);

/// Positions below `extent`, some counted from the end, and many of them repeated.
fn positions(trial: &mut Trial, shape: &[usize], extent: i64) -> Result<Twin> {
    let values = (0..shape.iter().product()).map(|_| trial.rng.i64(-extent..extent)).collect();
    let host = DynArray::from_vec(values, shape)?;
    Ok(Twin { device: trial.place(&host, Form::C)?, host })
}

fn gathers_and_scatters(trial: &mut Trial) -> Result<()> {
    fn key<'a>(arrays: [Option<&'a Twin>; 3], side: fn(&Twin) -> &DynRef) -> [Subscript<'a>; 3] {
        arrays.map(|array| array.map_or(Subscript::Basic(Index::ALL), |twin| Subscript::Array(side(twin))))
    }
    for (dtype, form) in trial.each(DType::ALL, Form::ALL) {
        let mut x = trial.twin(dtype, &[6, 5, 7], form, Values::Any)?;
        let (rows, columns) = (positions(trial, &[9, 1], 6)?, positions(trial, &[11], 7)?);
        for (i, arrays) in
            [[Some(&rows), None, None], [None, None, Some(&columns)], [Some(&rows), None, Some(&columns)]]
                .into_iter()
                .enumerate()
        {
            let (what, on_device, on_host) = (
                format!("key {i} of {dtype}, {form:?}"),
                key(arrays, |twin| &twin.device),
                key(arrays, |twin| &twin.host),
            );
            let expected = subscripts::get(&x.host, &on_host)?;
            same(&what, &*subscripts::get(&x.device, &on_device)?, &expected)?;
            let values = trial.twin(dtype, expected.shape(), Form::C, Values::Any)?;
            subscripts::set(x.device.target(), &on_device, &values.device)?;
            subscripts::set(x.host.target(), &on_host, &values.host)?;
            same(format!("writing to {what}"), &x.device, &x.host)?;
        }
        // Whole rows, which are copied several elements at a time.
        let mut table = trial.twin(dtype, &[6, 24], Form::C, Values::Any)?;
        let values = trial.twin(dtype, &[9, 1, 24], Form::C, Values::Any)?;
        subscripts::set(table.device.target(), &[Subscript::Array(&rows.device)], &values.device)?;
        subscripts::set(table.host.target(), &[Subscript::Array(&rows.host)], &values.host)?;
        let [got, expected] = [(&table.device, &rows.device), (&table.host, &rows.host)]
            .map(|(x, rows)| ndium_ops::take(x, rows, 0));
        same(format!("rows of {dtype}"), &*got?, &*expected?)?;

        let (what, lanes) = (format!("lanes of {dtype}, {form:?}"), positions(trial, &[6, 8, 7], 5)?);
        let values = trial.twin(dtype, &[6, 8, 7], Form::C, Values::Any)?;
        ndium_ops::put_along_axis(x.device.target(), &lanes.device, &values.device, 1)?;
        ndium_ops::put_along_axis(x.host.target(), &lanes.host, &values.host, 1)?;
        same(
            what,
            &*ndium_ops::take_along_axis(&x.device, &lanes.device, 1)?,
            &*ndium_ops::take_along_axis(&x.host, &lanes.host, 1)?,
        )?;
    }
    Ok(())
}

/// The least one is named, and the device goes on working.
fn indices_out_of_range(trial: &mut Trial) -> Result<()> {
    let x = trial.twin(DType::F32, &[4], Form::C, Values::Unit)?;
    let indices = trial.place(&*DynArray::from_vec(vec![0, i64::MAX, -5, 4, -4], &[5])?, Form::C)?;
    let error = ndium_ops::take(&x.device, &indices, 0).err();
    assert!(matches!(error, Some(Error::Index { index: -5, .. })), "{error:?}");
    same("the array afterwards", &x.device, &x.host)
}
