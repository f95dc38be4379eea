//! Levels 2 and 3 on symmetric, Hermitian, triangular, banded and packed matrices.

use ndium_core::primitive::{Diagonal, Routine, Side, Storage, Triangle};
use ndium_core::{DType, Op, Result, Scalar};
use ndium_ops::blas;
use ndium_runtime::{Arg, elementwise};

use super::products::input;
use super::{FIELDS, agree, coefficients, forms};
use crate::checks::checks;
use crate::trial::{Form, Trial, Twin, Values};

checks!(Nothing: structured_level_2, structured_level_3, gemmt_in_blocks);

const TRIANGLES: [Triangle; 2] = [Triangle::Lower, Triangle::Upper];

/// Every routine of a level, and whether it is given a second factor.
fn routines(level: u8) -> Vec<(Routine, bool)> {
    let mut all = Vec::new();
    for (triangle, flag) in TRIANGLES.into_iter().flat_map(|triangle| [(triangle, false), (triangle, true)]) {
        let (hermitian, solve, diagonals) = (flag, flag, [Diagonal::Stored, Diagonal::Unit]);
        if level == 2 {
            all.push((Routine::Gbmv { above: all.len() % 3 }, true));
            for storage in [Storage::Full, Storage::Band, Storage::Packed] {
                all.push((Routine::Symv { hermitian, storage, triangle }, true));
                all.extend(
                    diagonals.map(|diagonal| (Routine::Trmv { solve, storage, triangle, diagonal }, false)),
                );
                if storage != Storage::Band {
                    all.extend([false, true].map(|two| (Routine::Syr { hermitian, storage, triangle }, two)));
                }
            }
        } else {
            all.push((Routine::Gemmt { triangle }, true));
            all.extend([false, true].map(|two| (Routine::Syrk { hermitian, triangle }, two)));
            for side in [Side::Left, Side::Right] {
                all.push((Routine::Symm { hermitian, side, triangle }, true));
                all.extend(
                    diagonals.map(|diagonal| (Routine::Trmm { solve, side, triangle, diagonal }, false)),
                );
            }
        }
    }
    all
}

/// A matrix that is well conditioned wherever its diagonal is: that is ones, or else as large as the rest.
fn solvable(trial: &mut Trial, dtype: DType, shape: &[usize], form: Form, unit: bool) -> Result<Twin> {
    let mut host = trial.draw(dtype, shape, Values::Unit)?;
    let (op, value) = if unit { (Op::Multiply, 0.25) } else { (Op::Add, 8.0) };
    elementwise::update(op, host.target(), &Arg::Scalar(Scalar::from_f64(dtype, value)), false)?;
    Ok(Twin { device: trial.place(&host, form)?, host })
}

/// One call on a matrix of order `n`, with `k` for the other size that the routine has.
fn one(
    trial: &mut Trial,
    (routine, two): (Routine, bool),
    dtype: DType,
    [n, k]: [usize; 2],
    forms: [Form; 3],
) -> Result<()> {
    let held = |storage| match storage {
        Storage::Full => vec![n, n],
        Storage::Band => vec![k + 1, n],
        Storage::Packed => vec![n * (n + 1) / 2],
    };
    let beside = |side| if side == Side::Left { vec![n, k] } else { vec![k, n] };
    let (plain, drawn) = ([false; 2], [trial.rng.bool(), trial.rng.bool()]);
    let turned = |shape: [usize; 2]| if drawn[0] { vec![shape[1], shape[0]] } else { shape.to_vec() };
    let (shapes, options) = match routine {
        Routine::Gbmv { above } => {
            let sizes = turned([n, k]);
            ([vec![above + 2, k], vec![sizes[1]], vec![sizes[0]]], [drawn, plain])
        }
        Routine::Symv { storage, .. } => ([held(storage), vec![n], vec![n]], [drawn, plain]),
        Routine::Trmv { storage, .. } => ([held(storage), vec![], vec![n]], [drawn, plain]),
        Routine::Syr { storage, .. } => ([vec![n], vec![n], held(storage)], [plain; 2]),
        Routine::Gemmt { .. } => {
            ([turned([n, k]), turned([k, n]), vec![n, n]], [drawn, [drawn[0], trial.rng.bool()]])
        }
        Routine::Symm { side, .. } => ([vec![n, n], beside(side), beside(side)], [plain; 2]),
        Routine::Syrk { .. } => ([turned([n, k]), turned([n, k]), vec![n, n]], [drawn; 2]),
        Routine::Trmm { side, .. } => ([vec![n, n], vec![], beside(side)], [drawn, plain]),
    };
    let (a, roundings) = match routine {
        Routine::Trmv { solve: true, diagonal, .. } | Routine::Trmm { solve: true, diagonal, .. } => {
            (solvable(trial, dtype, &shapes[0], forms[0], diagonal == Diagonal::Unit)?, 64.0)
        }
        _ => (trial.twin(dtype, &shapes[0], forms[0], Values::Small)?, 0.0),
    };
    let [b, c] = [1, 2].map(|i| trial.twin(dtype, &shapes[i], forms[i], Values::Small));
    let scalars = coefficients(trial, dtype);
    let what = format!(
        "{routine:?} of {dtype} {shapes:?}, {forms:?}, {options:?}, {scalars:?}, second factor: {two}"
    );
    let (mut c, has_beta) =
        (c?, !matches!(routine, Routine::Trmv { .. } | Routine::Syr { .. } | Routine::Trmm { .. }));
    if has_beta && scalars[1] == Scalar::zero(dtype) {
        let nan = || Arg::Scalar(Scalar::from_f64(dtype, f64::NAN));
        [c.device.target(), c.host.target()].into_iter().try_for_each(|c| elementwise::assign(c, nan()))?;
    }
    agree(what, [&a, &b?], c, roundings, |[a, b], c| {
        blas::structured(
            "check",
            routine,
            scalars,
            input(a, options[0]),
            two.then(|| input(b, options[1])),
            c,
        )
    })
}

fn level(trial: &mut Trial, level: u8) -> Result<()> {
    // Half precision is widened before it reaches a device.
    for (routine, dtype) in
        routines(level).into_iter().flat_map(|routine| FIELDS[2..].iter().map(move |&dtype| (routine, dtype)))
    {
        for forms in forms(trial) {
            let sizes = [[5, 3], [4, 2], [3, 6], [1, 1], [3, 1], [2, 0]][trial.rng.usize(..6)];
            one(trial, routine, dtype, sizes, forms)?;
        }
    }
    for (routine, dtype) in trial.each(&routines(level), &FIELDS[..2]) {
        one(trial, routine, dtype, [4, 3], [Form::C; 3])?;
    }
    Ok(())
}

fn structured_level_2(trial: &mut Trial) -> Result<()> {
    level(trial, 2)
}

fn structured_level_3(trial: &mut Trial) -> Result<()> {
    level(trial, 3)
}

fn gemmt_in_blocks(trial: &mut Trial) -> Result<()> {
    for (triangle, form) in trial.each(&TRIANGLES, &[Form::C, Form::F]) {
        one(trial, (Routine::Gemmt { triangle }, true), DType::F32, [515, 2], [form; 3])?;
    }
    Ok(())
}
