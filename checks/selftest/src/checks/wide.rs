//! Arrays for which 32-bit indices are not enough.

use ndium_core::layout::{AxisSet, Index};
use ndium_core::{DType, Layout, Op, Order, Result, Scalar};
use ndium_ops::reduce::{self, Statistic};
use ndium_runtime::{Arg, DynArray, elementwise};

use crate::compare::same;
use crate::trial::{Form, Trial, Values};

super::checks!(Gpu: elements_far_apart, billions_of_elements);

/// A corner of each of many long rows, the last of which starts beyond 2 GiB.
fn elements_far_apart(trial: &mut Trial) -> Result<()> {
    let layout = Layout::dense("rows", &[34, 1 << 24], Order::C)?;
    // SAFETY: only the corner is used, and it is written first.
    let mut corner = unsafe { DynArray::uninit(trial.device, DType::I32, layout)? }
        .slice(&[Index::ALL, Index::between(0, 40)])?;
    let x = trial.twin(DType::I32, &[34, 40], Form::F, Values::Any)?;
    elementwise::assign(corner.target(), Arg::Array(&x.device))?;
    same("a copy", &corner, &x.host)?;
    let rows = trial.twin(DType::I64, &[9], Form::C, Values::Small)?;
    same("rows", &*ndium_ops::take(&corner, &rows.device, 0)?, &*ndium_ops::take(&x.host, &rows.host, 0)?)?;
    same(
        "columns",
        &*ndium_ops::take(&corner, &rows.device, 1)?,
        &*ndium_ops::take(&x.host, &rows.host, 1)?,
    )?;
    let [got, expected] =
        [&corner, &x.host].map(|x| reduce::over(Statistic::Sum, x.view().into(), AxisSet::ALL, false));
    same("a sum", &*got?, &*expected?)
}

/// The greatest of more than 2^32 sums, which stands last. It takes minutes on an emulator, so a sample has fewer.
fn billions_of_elements(trial: &mut Trial) -> Result<()> {
    let side = if trial.full { 65_552 } else { 272 };
    let mut line = ndium_ops::create::zeros("zeros", trial.device, &[side], DType::U8)?;
    elementwise::assign(line.view_mut().slice(&[Index::At(-1)])?.target(), Arg::Scalar(Scalar::new(1u8)))?;
    let sums = ndium_runtime::Formula::from(line.view().expand_dims(1)?).binary(Op::Add, line.view())?;
    assert_eq!(reduce::whole_formula(Statistic::ArgMax, sums)?.get::<i64>() as usize, side * side - 1);
    Ok(())
}
