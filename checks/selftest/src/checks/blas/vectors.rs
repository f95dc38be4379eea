//! Level 1, dense and sparse.

use ndium_core::{DType, Result, Scalar};
use ndium_ops::blas;
use ndium_ops::sparse::SparseVector;
use ndium_runtime::{DynArray, DynRef, elementwise};

use super::{FIELDS, agree, scalar};
use crate::checks::checks;
use crate::compare::close;
use crate::trial::{Form, Trial, Values};

checks!(Nothing: level_1, level_1_on_special_values, norms_keep_their_range, sums_repeat, sparse_level_1);

/// `dot`, `dotc`, `asum` and `nrm2`.
fn sums(x: &DynRef, y: &DynRef) -> Result<[Scalar; 4]> {
    let (dtype, dot) = (x.dtype(), |conjugate| blas::dot("dot", x.dtype(), x, conjugate, y));
    Ok([dot(false)?, dot(true)?, blas::asum(dtype, x)?, blas::nrm2(dtype, x)?])
}

fn extremes(x: &DynRef) -> Result<[Option<usize>; 2]> {
    Ok([blas::extreme(x.dtype(), x, true)?, blas::extreme(x.dtype(), x, false)?])
}

/// Every routine once, on small whole numbers. Only the root in `nrm2` may round differently.
pub fn each_routine(trial: &mut Trial, dtype: DType, len: usize, forms: [Form; 2]) -> Result<()> {
    let what = |routine: &str| format!("{routine} of {len} {dtype}, {forms:?}");
    let [alpha, real] = [dtype, dtype.real()].map(|dtype| trial.scalar(dtype, Values::Small));
    let mut draw = |i: usize| trial.twin(dtype, &[len], forms[i], Values::Small);
    let (mut x, mut y) = (draw(0)?, draw(1)?);
    agree(what("axpy"), [&x], draw(1)?, 0.0, |[x], y| blas::axpy(alpha, x, y))?;
    agree(what("copy"), [&x], draw(1)?, 0.0, |[x], y| blas::copy(dtype, x, y))?;
    for alpha in [alpha, real] {
        agree(what("scal"), [], draw(0)?, 0.0, |[], x| blas::scal(dtype, alpha, x))?;
    }
    let pairs = sums(&x.device, &y.device)?.into_iter().zip(sums(&x.host, &y.host)?);
    for ((got, expected), (routine, roundings)) in
        pairs.zip([("dot", 0.0), ("dotc", 0.0), ("asum", 0.0), ("nrm2", 1.0)])
    {
        close(what(routine), &*scalar(got)?, &*scalar(expected)?, roundings, 0.0)?;
    }
    assert_eq!(extremes(&x.device)?, extremes(&x.host)?, "{}", what("iamax and iamin"));
    for (routine, h) in
        [("swap", None), ("rot", Some([[0.5, 2.0], [-2.0, 0.5]])), ("rotm", Some([[1.0, 2.0], [-3.0, 0.5]]))]
    {
        for (x, y) in [(x.device.target(), y.device.target()), (x.host.target(), y.host.target())] {
            match h {
                None => blas::swap(dtype, x, y)?,
                Some(h) => blas::rot("rot", dtype, x, y, h)?,
            }
        }
        [&x, &y].iter().try_for_each(|twin| close(what(routine), &twin.device, &twin.host, 0.0, 0.0))?;
    }
    Ok(())
}

fn level_1(trial: &mut Trial) -> Result<()> {
    let forms = [Form::C, Form::Shifted, Form::Stepped, Form::Reversed];
    for &dtype in FIELDS {
        for (first, second) in trial.each(&forms, &[Form::Reversed, Form::Stepped, Form::C, Form::Shifted]) {
            [1, 301].into_iter().try_for_each(|len| each_routine(trial, dtype, len, [first, second]))?;
        }
    }
    // Its sums take two passes.
    each_routine(trial, DType::F32, 9001, [Form::Reversed, Form::C])
}

fn level_1_on_special_values(trial: &mut Trial) -> Result<()> {
    for (dtype, form) in trial.each(FIELDS, &[Form::C, Form::Stepped, Form::Reversed]) {
        // Most of the short ones hold no NaN, and the long one holds several.
        for len in [9, 9, 9, 9, 400] {
            let (what, mut draw) =
                (format!("{len} {dtype}, {form:?}"), || trial.twin(dtype, &[len], form, Values::Any));
            let x = draw()?;
            assert_eq!(extremes(&x.device)?, extremes(&x.host)?, "iamax and iamin of {what}");
            let [got, expected] = [&x.device, &x.host].map(|x| blas::nrm2(dtype, x).and_then(scalar));
            close(format!("nrm2 of {what}"), &*got?, &*expected?, 4.0, 0.0)?;
            agree(format!("a zero axpy of {what}"), [&x], draw()?, 0.0, |[x], y| {
                blas::axpy(Scalar::zero(dtype), x, y)
            })?;
            for alpha in [0.0, -2.0].map(|alpha| Scalar::from_f64(dtype, alpha)) {
                agree(format!("scal of {what}"), [], draw()?, 0.0, |[], x| blas::scal(dtype, alpha, x))?;
            }
            // One element, repeated.
            let [got, expected] = [&x.device, &x.host].map(|x| {
                let first = x.view().slice(&[ndium_core::layout::Index::At(0)])?.broadcast_to(&[4])?;
                scalar(blas::asum(dtype, &first)?)
            });
            close(format!("asum of a broadcast of {what}"), &*got?, &*expected?, 2.0, 0.0)?;
        }
    }
    Ok(())
}

fn norms_keep_their_range(trial: &mut Trial) -> Result<()> {
    for &dtype in FIELDS {
        let twos: &[f64] = match dtype.real() {
            DType::F16 => &[13.0, -24.0],
            DType::BF16 => &[125.0, 70.0, -70.0, -133.0],
            DType::F32 => &[125.0, 70.0, -70.0, -149.0],
            _ => &[1021.0, 600.0, -600.0, -1074.0],
        };
        for unit in twos.iter().map(|twos| twos.exp2()) {
            let x =
                elementwise::cast(&*DynArray::from_vec(vec![3.0 * unit, 0.0, -4.0 * unit], &[3])?, dtype)?;
            let norm = blas::nrm2(dtype, &*trial.place(&x, Form::Stepped)?)?;
            assert_eq!(norm, Scalar::from_f64(dtype.real(), 5.0 * unit), "{dtype}");
        }
    }
    Ok(())
}

fn sums_repeat(trial: &mut Trial) -> Result<()> {
    let x = trial.twin(DType::F32, &[20_011], Form::C, Values::Unit)?;
    let (first, expected) = (sums(&x.device, &x.device)?, sums(&x.host, &x.host)?);
    assert_eq!(first, sums(&x.device, &x.device)?);
    first
        .into_iter()
        .zip(expected)
        .try_for_each(|(got, expected)| close("a sum", &*scalar(got)?, &*scalar(expected)?, 8.0, 0.0))
}

fn sparse_level_1(trial: &mut Trial) -> Result<()> {
    for (dtype, form) in trial.each(FIELDS, &[Form::C, Form::Stepped, Form::Reversed]) {
        let (x, y) = (
            trial.twin(dtype, &[150], form, Values::Small)?,
            trial.twin(dtype, &[150], form, Values::Small)?,
        );
        let alpha = trial.scalar(dtype, Values::Small);
        let [got, expected] = [(x.device, y.device), (x.host, y.host)].map(|(x, mut y)| {
            let (mut x, mut results) = (SparseVector::from_dense(&x)?, Vec::new());
            for conjugate in [false, true] {
                results.push(scalar(x.dot("dot", conjugate, &y)?)?);
                results.push(scalar(Scalar::new(x.extreme(conjugate)?.map_or(-1, |place| place as i64)))?);
            }
            x.axpy(alpha, y.target())?;
            x.rot(y.target(), [[0.5, 2.0], [-2.0, 0.5]])?;
            results.extend([x.to_dense()?, elementwise::copy(&y)?]);
            x.gather_and_zero(y.target())?;
            results.push(elementwise::copy(&y)?);
            x.scatter(y.target())?;
            x.gather(&y)?;
            Ok([results, vec![x.to_dense()?, y]].into_iter().flatten())
        });
        for (i, (got, expected)) in got?.zip(expected?).enumerate() {
            close(format!("sparse result {i} of {dtype}, {form:?}"), &got, &expected, 0.0, 0.0)?;
        }
    }
    Ok(())
}
