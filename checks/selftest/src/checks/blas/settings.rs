//! What products cost a GPU, and how its settings bear on them.

use ndium_core::primitive::{Diagonal, Routine, Side, Triangle};
use ndium_core::{DType, Order, Result, Scalar};
use ndium_ops::blas::{self, Input};
use ndium_ops::create;
use ndium_runtime::cuda::Execution;

use super::products::{one_gemm, one_gemv_and_ger};
use super::vectors::each_routine;
use crate::checks::checks;
use crate::checks::runtime::{with_settings, with_tight_settings};
use crate::compare::elements;
use crate::trial::{Form, Trial, Values};

checks!(Gpu: blas_with_tight_settings, products_need_no_copy_and_no_wait, tf32_only_when_asked);

fn blas_with_tight_settings(trial: &mut Trial) -> Result<()> {
    with_tight_settings(trial, |trial| {
        for (dtype, form) in trial.each(&super::FIELDS[2..], &[Form::Stepped, Form::Inset]) {
            each_routine(trial, dtype, 2500, [Form::Stepped, form])?;
            one_gemv_and_ger(trial, dtype, [37, 21], [form, Form::Stepped, Form::Stepped])?;
            one_gemm(trial, dtype, [&[19, 11], &[11, 23], &[19, 23]], [Form::Inset, Form::Stepped, form])?;
        }
        one_gemm(trial, DType::I32, [&[19, 17], &[17, 23], &[19, 23]], [Form::Stepped; 3])
    })
}

/// In C or F order, or with a margin, each routine is one call of cuBLAS.
fn products_need_no_copy_and_no_wait(trial: &mut Trial) -> Result<()> {
    with_settings(
        trial,
        |settings| settings.execution(Execution::Asynchronous).debug(false),
        |trial| {
            const FORMS: [Form; 3] = [Form::C, Form::F, Form::Inset];
            let (gpu, triangle) = (trial.gpu(), Triangle::Lower);
            for dtype in [DType::F16, DType::F32, DType::ComplexF64] {
                for forms in (0..27).map(|i| [i % 3, i / 3 % 3, i / 9].map(|place| FORMS[place])) {
                    let [a, b, c] = forms.map(|form| trial.twin(dtype, &[6, 6], form, Values::Small));
                    let [x, y] = [(); 2].map(|()| trial.twin(dtype, &[6], Form::Stepped, Values::Small));
                    let (a, b, mut c, x, mut y) = (a?.device, b?.device, c?.device, x?.device, y?.device);
                    let (before, one, a) = (gpu.statistics()?, Scalar::one(dtype), Input::from(&*a));
                    blas::gemm(one, a, (&*b).into(), one, c.target())?;
                    blas::gemv(one, a, &x, one, y.target())?;
                    blas::ger("ger", one, &x, &y, false, c.target())?;
                    let routines = [
                        Routine::Syrk { hermitian: false, triangle },
                        Routine::Trmm { solve: true, side: Side::Left, triangle, diagonal: Diagonal::Unit },
                    ];
                    let routines = if dtype == dtype.working() { &routines[..] } else { &[] };
                    routines.iter().try_for_each(|&routine| {
                        blas::structured("check", routine, [one; 2], a, None, c.target())
                    })?;
                    let mut after = gpu.statistics()?;
                    after.launches -= 3 + routines.len();
                    assert_eq!(after, before, "{dtype}, {forms:?}");
                }
            }
            Ok(())
        },
    )
}

/// TF32 has no room for the last bit of these factors.
fn tf32_only_when_asked(trial: &mut Trial) -> Result<()> {
    const N: usize = 256;
    let factor = 1.0 + 1.0 / 8192.0;
    for (dtype, tf32) in [(DType::F32, false), (DType::F32, true), (DType::F64, true), (DType::F32, false)] {
        with_settings(
            trial,
            |settings| settings.tf32(tf32),
            |trial| {
                let [a, b] = [factor, 1.0].map(|value| {
                    create::full("full", trial.device, &[N, N], Order::C, Scalar::from_f64(dtype, value))
                });
                let got = elements(&*blas::matmul(dtype, &*a?, &*b?)?)?[N + 5].to_complex().re;
                let rounds = tf32 && dtype == DType::F32 && trial.gpu().architecture() >= 80;
                assert_eq!(got, N as f64 * if rounds { 1.0 } else { factor }, "{dtype}, tf32: {tf32}");
                Ok(())
            },
        )?;
    }
    Ok(())
}
