//! Layouts that only memory from another library has.

use ndium_core::primitive::{Diagonal, Routine, Side, Triangle};
use ndium_core::{DType, Error, Layout, Result};
use ndium_ops::blas;
use ndium_ops::fft::{self, Kind, Norm};
use ndium_runtime::{Arg, DynRef, DynView, Target, elementwise};

use super::{FIELDS, agree};
use crate::checks::checks;
use crate::compare::close;
use crate::trial::{Form, Trial, Values};

checks!(Nothing: overlapping_windows, double_complex_on_8_bytes, distant_rows);

/// Another view of the dense array `x`, from its element `first`.
fn relaid<'a>(
    x: &'a DynRef,
    first: usize,
    dtype: DType,
    shape: &[usize],
    strides: &[isize],
) -> Result<DynView<'a>> {
    let (layout, size) = (Layout::strided("relaid", shape, strides)?, x.dtype().size());
    let (below, span) = layout.reach();
    assert!(below == 0 && first * size + span * dtype.size() <= x.layout().len() * size);
    // SAFETY: the view lies within `x`, and does not outlive it.
    Ok(unsafe {
        DynView::foreign(x.device(), x.address().offset((first * size) as isize), dtype, layout, ())
    })
}

fn overlapping_windows(trial: &mut Trial) -> Result<()> {
    for &dtype in FIELDS {
        let x = trial.twin(dtype, &[40], Form::C, Values::Small)?;
        for strides in [[1, 2, 1], [3, 1, 1], [2, 1, 5]] {
            let [got, expected] = [&x.device, &x.host].map(|x| {
                let windows = relaid(x, 1, dtype, &[3, 5, 5], &strides)?;
                Ok([
                    blas::matmul(dtype, &windows, &windows)?,
                    fft::transform(Kind::Fft, &windows, &[2], None, Norm::Backward)?,
                ])
            });
            let (got, expected, what) =
                (got?, expected?, format!("{dtype} windows with strides {strides:?}"));
            close(format!("product of {what}"), &got[0], &expected[0], 0.0, 0.0)?;
            close(format!("fft of {what}"), &got[1], &expected[1], 8.0, 10.0)?;
        }
    }
    Ok(())
}

/// NVIDIA's libraries want it on 16.
fn double_complex_on_8_bytes(trial: &mut Trial) -> Result<()> {
    const C64: DType = DType::ComplexF64;
    let scalars = [(); 2].map(|()| trial.scalar(C64, Values::Small));
    let trmm = Routine::Trmm {
        solve: false,
        side: Side::Left,
        triangle: Triangle::Upper,
        diagonal: Diagonal::Stored,
    };
    let (x, y) = (
        trial.twin(DType::F64, &[42], Form::C, Values::Small)?,
        trial.twin(DType::F64, &[42], Form::C, Values::Small)?,
    );
    agree("routines on misaligned operands", [&x], y, 0.0, |[x], y| {
        let [a, c] = [x, &y].map(|parts| relaid(parts, 1, C64, &[4, 4], &[1, 4]));
        let [x, y] = [x, &y].map(|parts| relaid(parts, 33, C64, &[4], &[1]));
        let (a, c, x, y) = (a?, c?, x?, y?);
        // SAFETY: the outputs are disjoint parts of a target, and the inputs are parts of another array.
        let (c, y) = (|| unsafe { Target::aliased(&c) }, || unsafe { Target::aliased(&y) });
        blas::gemm(scalars[0], (&*a).into(), (&*a).into(), scalars[1], c())?;
        blas::structured("trmm", trmm, scalars, (&*a).into(), None, c())?;
        blas::gemv(scalars[0], (&*a).into(), &x, scalars[1], y())?;
        blas::axpy(blas::dot("dot", C64, &x, true, &x)?, &x, y())
    })?;
    let [got, expected] = [&x.device, &x.host]
        .map(|x| fft::transform(Kind::Fft, &*relaid(x, 1, C64, &[20], &[1])?, &[0], None, Norm::Backward));
    close("fft of a misaligned operand", &*got?, &*expected?, 8.0, 20.0)
}

/// Two rows are more than 2^31 elements apart, in a buffer of which the rest is never touched. The emulator fills
/// those gigabytes, so a covering sample keeps them closer.
fn distant_rows(trial: &mut Trial) -> Result<()> {
    let stride: usize = 8 + if trial.full { 1 << 31 } else { 1 << 20 };
    for dtype in [DType::I8, DType::F16] {
        let buffer = match trial.device.allocate((stride + 20) * dtype.size()) {
            Err(error @ Error::OutOfMemory { .. }) => {
                println!("{:7} no {dtype} rows are tried that far apart: {error}", trial.device);
                continue;
            }
            buffer => buffer?,
        };
        let (host, layout) = (
            trial.draw(dtype, &[2, 20], Values::Small)?,
            Layout::strided("far", &[2, 20], &[stride as isize, 1])?,
        );
        // SAFETY: the view keeps the buffer, and its elements are distinct and are written before they are read.
        let far = unsafe {
            let far = DynView::foreign(trial.device, buffer.start(), dtype, layout, buffer);
            elementwise::assign(Target::aliased(&far), Arg::Array(&*trial.place(&host, Form::C)?))?;
            far
        };
        let [got, expected] = [&*far, &*host].map(|x| blas::matmul(dtype, &x.view().transposed(), x));
        close(format!("product of distant {dtype} rows"), &*got?, &*expected?, 0.0, 0.0)?;
    }
    Ok(())
}
