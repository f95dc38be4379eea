//! Fourier transforms.

use ndium_core::{Complex, DType, Result};
use ndium_ops::fft::{self, Kind, Norm};
use ndium_runtime::{DynArray, DynRef};

use crate::compare::{close, same};
use crate::trial::{Form, Trial, Values};

super::checks!(
    Nothing: fourier_transforms, fourier_transforms_of_slabs, fourier_plans_come_and_go,
    fourier_ignores_what_symmetry_makes_zero,
);

pub mod on_gpus {
    use super::fourier_launches;

    crate::checks::checks!(Gpu: fourier_launches);
}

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
            // Adjacent axes are one grid, with a batch before it, after it, or both.
            run(&[3, 4, 6], &[(0, None), (1, None), (2, None)])?;
            for first in 0..3 {
                run(&[4, 3, 5, 2], &[(first, None), (first + 1, Some(3))])?;
            }
            run(&[2, 3, 2, 4], &[(0, None), (1, None), (2, None), (3, None)])?;
        }
    }
    Ok(())
}

/// So few positions of the first axis are a call each. The real ones have an odd number of elements, so the second slab
/// is not aligned as a complex number.
fn fourier_transforms_of_slabs(trial: &mut Trial) -> Result<()> {
    one(trial, (Kind::Ifft, DType::F32), &[2, 4, 64], &[(1, None)], Form::C)?;
    one(trial, (Kind::Rfft, DType::F32), &[2, 5, 39], &[(1, None)], Form::C)?;
    one(trial, (Kind::Irfft, DType::F32), &[2, 3, 39], &[(1, Some(5))], Form::C)
}

/// Three axes are one call of cuFFT. An inverse also scales, and one to real numbers copies and symmetrises instead.
fn fourier_launches(trial: &mut Trial) -> Result<()> {
    let budgets: [(_, &[_], _); 7] = [
        (Kind::Fft, &[0, 1, 2], 1),
        (Kind::Rfft, &[0, 1, 2], 1),
        (Kind::Ifft, &[0, 1, 2], 2),
        (Kind::Irfft, &[0, 1, 2], 3),
        (Kind::Fft, &[1, 2], 1),
        (Kind::Fft, &[0], 1),
        (Kind::Ifft, &[1], 3),
    ];
    for (kind, axes, budget) in budgets {
        let dtype = if kind == Kind::Rfft { DType::F32 } else { DType::ComplexF32 };
        let x = trial.twin(dtype, &[8, 6, 10], Form::C, Values::Unit)?.device;
        let before = trial.gpu().statistics()?.launches;
        fft::transform(kind, &x, axes, None, Norm::Backward)?;
        assert_eq!(trial.gpu().statistics()?.launches - before, budget, "{kind:?} over {axes:?}");
    }
    Ok(())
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
