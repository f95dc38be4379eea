//! Products of general matrices. Their elements are small whole numbers, so the results must be equal.

use ndium_core::layout::Index;
use ndium_core::{DType, Order, Result, Scalar};
use ndium_ops::blas::{self, Input};
use ndium_ops::create;
use ndium_runtime::DynRef;

use super::{FIELDS, agree, coefficients, forms};
use crate::checks::checks;
use crate::compare::{close, same};
use crate::trial::{Form, Trial, Twin, Values};

checks!(
    Nothing: gemm, gemm_in_batches, gemm_of_integers, gemm_of_repeated_elements, gemv_and_ger,
    zero_scalars_hide_nan, half_products_sum_in_f32,
);

/// Draws whether a factor is transposed and conjugated, and then its elements, for the shape that is meant.
fn factor(trial: &mut Trial, dtype: DType, shape: &[usize], form: Form) -> Result<(Twin, [bool; 2])> {
    let (mut shape, options) = (shape.to_vec(), [trial.rng.bool(), trial.rng.bool()]);
    if let ([.., rows, columns], true) = (&mut shape[..], options[0]) {
        std::mem::swap(rows, columns);
    }
    Ok((trial.twin(dtype, &shape, form, Values::Small)?, options))
}

pub fn input(array: &DynRef, [transposed, conjugated]: [bool; 2]) -> Input<'_> {
    Input { array, transposed, conjugated }
}

/// One `gemm` of these shapes, with all else drawn.
pub fn one_gemm(trial: &mut Trial, dtype: DType, shapes: [&[usize]; 3], forms: [Form; 3]) -> Result<()> {
    let ((a, op_a), (b, op_b)) =
        (factor(trial, dtype, shapes[0], forms[0])?, factor(trial, dtype, shapes[1], forms[1])?);
    let (c, [alpha, beta]) =
        (trial.twin(dtype, shapes[2], forms[2], Values::Small)?, coefficients(trial, dtype));
    let what = format!("gemm of {dtype} {shapes:?}, {forms:?}, {op_a:?} {op_b:?}, {alpha:?} {beta:?}");
    agree(what, [&a, &b], c, 0.0, |[a, b], c| blas::gemm(alpha, input(a, op_a), input(b, op_b), beta, c))
}

fn gemm(trial: &mut Trial) -> Result<()> {
    for &dtype in FIELDS {
        for forms in forms(trial) {
            for [m, n, k] in [[5, 7, 3], [1, 4, 6], [4, 1, 2], [3, 2, 1], [1, 1, 5], [2, 3, 0]] {
                one_gemm(trial, dtype, [&[m, k], &[k, n], &[m, n]], forms)?;
            }
        }
    }
    Ok(())
}

fn gemm_in_batches(trial: &mut Trial) -> Result<()> {
    let batches: [[&[usize]; 3]; 4] = [
        [&[3, 4, 2], &[3, 2, 5], &[3, 4, 5]],
        [&[4, 2], &[3, 2, 5], &[3, 4, 5]],
        [&[3, 4, 2], &[1, 2, 5], &[3, 4, 5]],
        [&[2, 1, 1, 3], &[4, 3, 2], &[2, 4, 1, 2]],
    ];
    for &dtype in FIELDS {
        for forms in forms(trial) {
            batches.iter().try_for_each(|&shapes| one_gemm(trial, dtype, shapes, forms))?;
        }
        // Only the order of the matrices is reversed, in each choice of operands.
        for reversed in 1..8 {
            let [a, b, c] = batches[0].map(|shape| trial.twin(dtype, shape, Form::C, Values::Small));
            let order = |i: usize| {
                [Index::Range {
                    start: 0,
                    end: std::ops::Bound::Unbounded,
                    step: if reversed >> i & 1 == 1 { -1 } else { 1 },
                }]
            };
            agree(
                format!("gemm of {dtype}, reversed: {reversed:b}"),
                [&a?, &b?],
                c?,
                0.0,
                |[a, b], mut c| {
                    let (a, b, one) =
                        (a.view().slice(&order(0))?, b.view().slice(&order(1))?, Scalar::one(dtype));
                    blas::gemm(one, (&*a).into(), (&*b).into(), one, c.view_mut().slice(&order(2))?.target())
                },
            )?;
        }
    }
    Ok(())
}

fn gemm_of_integers(trial: &mut Trial) -> Result<()> {
    let integers: Vec<_> = DType::ALL.iter().copied().filter(|dtype| dtype.is_integer()).collect();
    for (dtype, form) in trial.each(&integers, Form::ALL) {
        // The first takes several tiles each way. The last four are too thin for tiles, or too long for so few.
        for [count, m, n, k] in
            [[1, 67, 70, 19], [2, 16, 17, 33], [3, 2, 5, 4], [1, 1, 1, 9000], [1, 16, 16, 1030], [1, 2, 2, 0]]
        {
            let other = Form::ALL[trial.rng.usize(..Form::ALL.len())];
            let [a, b, c] = [([count, m, k], form), ([count, k, n], other), ([count, m, n], form)]
                .map(|(shape, form)| trial.twin(dtype, &shape, form, Values::Any));
            let (a, b, what) =
                (a?, b?, format!("gemm of {dtype} {count} x {m} x {n} x {k}, {form:?}, {other:?}"));
            same(
                &what,
                &*blas::matmul(dtype, &a.device, &b.device)?,
                &*blas::matmul(dtype, &a.host, &b.host)?,
            )?;
            let [alpha, beta] = [(); 2].map(|()| trial.scalar(dtype, Values::Any));
            agree(what, [&a, &b], c?, 0.0, |[a, b], c| blas::gemm(alpha, a.into(), b.into(), beta, c))?;
        }
    }
    Ok(())
}

/// A broadcast row, column or element has strides of zero.
fn gemm_of_repeated_elements(trial: &mut Trial) -> Result<()> {
    for (dtype, form) in trial.each(&[FIELDS, &[DType::I32]].concat(), Form::ALL) {
        for shape in [[1, 4], [4, 1], [1, 1]] {
            let (x, y) = (
                trial.twin(dtype, &shape, form, Values::Small)?,
                trial.twin(dtype, &[1], form, Values::Small)?,
            );
            let [got, expected] = [(&x.device, &y.device), (&x.host, &y.host)].map(|(x, y)| {
                let (square, column) = (x.view().broadcast_to(&[4, 4])?, y.view().broadcast_to(&[4])?);
                Ok([blas::matmul(dtype, &square, &square)?, blas::matmul(dtype, &square, &column)?])
            });
            let what = format!("product of {dtype} {shape:?} broadcast, {form:?}");
            got?.iter()
                .zip(&expected?)
                .try_for_each(|(got, expected)| close(&what, got, expected, 0.0, 0.0))?;
        }
    }
    Ok(())
}

/// One `gemv` and one `ger`, with all else drawn.
pub fn one_gemv_and_ger(trial: &mut Trial, dtype: DType, [m, n]: [usize; 2], forms: [Form; 3]) -> Result<()> {
    let ((a, op), x) =
        (factor(trial, dtype, &[m, n], forms[0])?, trial.twin(dtype, &[n], forms[1], Values::Small)?);
    let (y, [alpha, beta]) = (trial.twin(dtype, &[m], forms[2], Values::Small)?, coefficients(trial, dtype));
    let what = format!("of {dtype} {m} x {n}, {forms:?}, {op:?}, {alpha:?} {beta:?}");
    let update = trial.twin(dtype, &[m, n], forms[0], Values::Small)?;
    agree(format!("ger {what}"), [&y, &x], update, 0.0, |[y, x], a| blas::ger("ger", alpha, y, x, op[1], a))?;
    agree(format!("gemv {what}"), [&a, &x], y, 0.0, |[a, x], y| blas::gemv(alpha, input(a, op), x, beta, y))
}

fn gemv_and_ger(trial: &mut Trial) -> Result<()> {
    for &dtype in FIELDS {
        for forms in forms(trial) {
            [[5, 3], [1, 4], [3, 1], [2, 0]]
                .into_iter()
                .try_for_each(|shape| one_gemv_and_ger(trial, dtype, shape, forms))?;
        }
    }
    Ok(())
}

/// A zero `beta` hides the output's old values, and a zero `alpha` the factors'.
fn zero_scalars_hide_nan(trial: &mut Trial) -> Result<()> {
    for (dtype, form) in trial.each(FIELDS, Form::ALL) {
        let mut filled = |shape: &[usize], value: f64| {
            let host = create::full(
                "full",
                ndium_runtime::devices::CPU,
                shape,
                Order::C,
                Scalar::from_f64(dtype, value),
            )?;
            trial.place(&host, form)
        };
        for (alpha, factors, beta, old, expected) in [
            (1.0, 1.0, 0.0, f64::NAN, 5.0),
            (0.0, f64::NAN, 2.0, 3.0, 6.0),
            (0.0, f64::NAN, 0.0, f64::NAN, 0.0),
        ] {
            let (a, b, x) = (filled(&[3, 5], factors)?, filled(&[5, 7], factors)?, filled(&[5], factors)?);
            let (mut c, mut y, [alpha, beta]) = (
                filled(&[3, 7], old)?,
                filled(&[3], old)?,
                [alpha, beta].map(|x| Scalar::from_f64(dtype, x)),
            );
            blas::gemm(alpha, (&*a).into(), (&*b).into(), beta, c.target())?;
            blas::gemv(alpha, (&*a).into(), &x, beta, y.target())?;
            for got in [c, y] {
                close(
                    format!("{alpha:?} and {beta:?}, {form:?}"),
                    &got,
                    &*filled(got.shape(), expected)?,
                    0.0,
                    0.0,
                )?;
            }
        }
    }
    Ok(())
}

/// Each half of the sum is too long for half precision, and they cancel but for 1.
fn half_products_sum_in_f32(trial: &mut Trial) -> Result<()> {
    for dtype in [DType::F16, DType::BF16] {
        let terms = (0..8194)
            .map(|i| {
                if i < 4097 {
                    1f32
                } else if i < 8193 {
                    -1.0
                } else {
                    0.0
                }
            })
            .collect();
        let x =
            ndium_runtime::elementwise::cast(&*ndium_runtime::DynArray::from_vec(terms, &[1, 8194])?, dtype)?;
        let ones = |shape: &[usize]| create::full("ones", trial.device, shape, Order::C, Scalar::one(dtype));
        let (column, expected) = (ones(&[8194, 2])?, ones(&[1, 2])?);
        same(dtype, &*blas::matmul(dtype, &*trial.place(&x, Form::C)?, &column)?, &expected)?;
    }
    Ok(())
}
