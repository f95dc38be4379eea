//! The BLAS.

#[allow(unsafe_code)]
mod foreign;
mod known;
mod products;
mod settings;
mod structured;
mod vectors;

use std::fmt::Display;

use ndium_core::{DType, Order, Result, Scalar};
use ndium_ops::create;
use ndium_runtime::{DynArray, DynRef, Target, devices};

use super::Check;
use crate::compare::close;
use crate::trial::{Form, Trial, Twin, Values};

const FIELDS: &[DType] =
    &[DType::F16, DType::BF16, DType::F32, DType::F64, DType::ComplexF32, DType::ComplexF64];

pub fn checks() -> Vec<Check> {
    [vectors::CHECKS, products::CHECKS, structured::CHECKS, known::CHECKS, foreign::CHECKS, settings::CHECKS]
        .concat()
}

/// A value as an array, to be compared.
fn scalar(value: Scalar) -> Result<DynArray> {
    create::full("scalar", devices::CPU, &[], Order::C, value)
}

/// `alpha` and `beta`. Each is often 0 or 1, which take paths of their own.
fn coefficients(trial: &mut Trial, dtype: DType) -> [Scalar; 2] {
    [(); 2].map(|()| match trial.rng.u8(..8) {
        0 => Scalar::zero(dtype),
        1 => Scalar::one(dtype),
        _ => trial.scalar(dtype, Values::Small),
    })
}

/// A form for each of three operands: every choice, or in a covering sample one with each form in each place, and
/// all those that cuBLAS can take without a copy.
fn forms(trial: &mut Trial) -> Vec<[Form; 3]> {
    let cube = |forms: &'static [Form]| {
        let n = forms.len();
        (0..n * n * n).map(move |i| [i % n, i / n % n, i / n / n].map(|place| forms[place]))
    };
    if trial.full {
        return cube(Form::ALL).collect();
    }
    let shifts = [0, trial.rng.usize(..6), trial.rng.usize(..6)];
    let mixed = (0..Form::ALL.len()).map(|i| shifts.map(|shift| Form::ALL[(i + shift) % Form::ALL.len()]));
    mixed.chain(cube(&[Form::C, Form::F])).collect()
}

/// Runs `work` on both sides of some twins, and expects the outputs within `roundings`, at a scale of 1 or more.
#[track_caller]
fn agree<const N: usize>(
    what: impl Display,
    inputs: [&Twin; N],
    mut output: Twin,
    roundings: f64,
    work: impl Fn([&DynRef; N], Target<'_>) -> Result<()>,
) -> Result<()> {
    work(inputs.map(|x| &*x.device), output.device.target())?;
    work(inputs.map(|x| &*x.host), output.host.target())?;
    close(what, &output.device, &output.host, roundings, 1.0)
}
