//! Fourier transforms.

use ndium_core::{Complex, DType, Result};
use ndium_ops::fft::{self, Kind, Norm};
use ndium_runtime::{DynArray, DynRef};

use crate::compare::{close, same};
use crate::trial::{Form, Trial, Values};

super::checks!(
    Nothing: fourier_transforms, fourier_transforms_of_large_slabs, fourier_plans_come_and_go,
    fourier_ignores_what_symmetry_makes_zero,
);

const KINDS: [Kind; 6] = [Kind::Fft, Kind::Ifft, Kind::Rfft, Kind::Irfft, Kind::Hfft, Kind::Ihfft];

/// One transform, which must leave its input as it was. Each listed axis has its length, if that is not its own.
fn one(
    trial: &mut Trial,
    (kind, precision): (Kind, DType),
    shape: &[usize],
    axes: &[(i128, Option<usize>)],
    form: Form,
) -> Result<()> {
    let dtype = if matches!(kind, Kind::Rfft | Kind::Ihfft) { precision } else { precision.complex() };
    let (x, norm) = (
        trial.twin(dtype, shape, form, Values::Unit)?,
        [Norm::Backward, Norm::Ortho, Norm::Forward][trial.rng.usize(..3)],
    );
    let (what, (axes, lengths)): (_, (Vec<_>, Vec<_>)) = (
        format!("{kind:?} of {dtype} {shape:?} over {axes:?}, {form:?}, {norm:?}"),
        axes.iter().copied().unzip(),
    );
    let [got, expected] = [&x.device, &x.host].map(|x| fft::transform(kind, x, &axes, Some(&lengths), norm));
    let expected = expected?;
    close(&what, &*got?, &expected, 16.0, largest(&expected)?)?;
    same(format!("the input to {what}"), &x.device, &x.host)
}

/// A transform's errors are small beside its largest results.
fn largest(x: &DynRef) -> Result<f64> {
    Ok(crate::compare::elements(x)?.into_iter().map(|value| value.to_complex().norm()).fold(0.0, f64::max))
}

fn fourier_transforms(trial: &mut Trial) -> Result<()> {
    for kind in KINDS {
        for (precision, form) in trial.each(&[DType::F32, DType::F64], Form::ALL) {
            let mut run = |shape: &[usize], axes: &[_]| one(trial, (kind, precision), shape, axes, form);
            [2, 16, 45, 131].into_iter().try_for_each(|len| run(&[len], &[(0, None)]))?;
            for axis in 0..3 {
                run(&[3, 6, 5], &[(axis, None)])?;
                // These cut or pad, and give the transforms to real numbers an odd length.
                [1, 7].into_iter().try_for_each(|len| run(&[4, 4, 9], &[(axis, Some(len))]))?;
            }
            run(&[5, 8], &[(0, None), (1, None)])?;
            run(&[3, 4, 6], &[(1, None), (2, Some(5)), (0, None)])?;
        }
    }
    Ok(())
}

/// Each position of the first axis has enough elements to be a call of its own. The real ones are odd in number, so
/// the second slab is not aligned as a complex number.
fn fourier_transforms_of_large_slabs(trial: &mut Trial) -> Result<()> {
    one(trial, (Kind::Ifft, DType::F32), &[2, 4, 16_384], &[(1, None)], Form::C)?;
    one(trial, (Kind::Rfft, DType::F32), &[2, 5, 13_109], &[(1, None)], Form::C)?;
    one(trial, (Kind::Irfft, DType::F32), &[2, 3, 13_109], &[(1, Some(5))], Form::C)
}

/// More plans than are kept are used twice over, before any result is waited for.
fn fourier_plans_come_and_go(trial: &mut Trial) -> Result<()> {
    let x = trial.twin(DType::ComplexF64, &[90], Form::C, Values::Unit)?;
    let [got, expected] = [&x.device, &x.host].map(|x| {
        let transform = |len| fft::transform(Kind::Fft, x, &[0], Some(&[Some(len)]), Norm::Ortho);
        (2..90).chain(2..90).map(transform).collect::<Result<Vec<_>>>()
    });
    got?.iter()
        .zip(&expected?)
        .try_for_each(|(got, expected)| close("one of many transforms", got, expected, 16.0, 2.0))
}

fn fourier_ignores_what_symmetry_makes_zero(trial: &mut Trial) -> Result<()> {
    for (len, last) in [(1, f64::NAN), (4, f64::NAN), (4, 7.0), (5, 7.0)] {
        let spectrum = |first, last| {
            DynArray::from_vec(
                vec![Complex::new(1.0, first), Complex::new(2.0, 3.0), Complex::new(4.0, last)],
                &[3],
            )
        };
        let given = trial.place(&*spectrum(f64::NAN, last)?, Form::C)?;
        let clean = spectrum(0.0, if len == 5 { last } else { 0.0 })?;
        let [got, expected] =
            [given, clean].map(|x| fft::transform(Kind::Irfft, &x, &[0], Some(&[Some(len)]), Norm::Backward));
        close(format!("irfft to {len}"), &*got?, &*expected?, 4.0, 4.0)?;
    }
    Ok(())
}
