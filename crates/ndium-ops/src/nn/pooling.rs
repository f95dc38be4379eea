//! The greatest element or the mean of each patch.

use ndium_core::layout::{AxisSet, PerAxis};
use ndium_core::primitive::Sweep;
use ndium_core::{DType, Error, Op, Order, Result, Scalar};

use super::window::{Window, patches};
use crate::diagnostics::untrapped;
use crate::reduce::{self, Statistic};
use crate::{DynArray, DynRef, Formula, create, expect};

fn sweeps(op: &'static str, x: &DynRef, size: &[usize], window: &Window) -> Result<PerAxis<Sweep>> {
    let sweeps = window.resolve(op, x.shape(), size, true)?;
    let is_blind = |&(sweep, &extent): &(&Sweep, &usize)| {
        // A window that starts in the padding can step over a narrow image.
        let mut overhangs = (1..=sweep.margins[0]).rev().step_by(sweep.stride).take(sweep.count);
        let misses = |overhang: usize| overhang.next_multiple_of(sweep.dilation) - overhang >= extent;
        sweep.margins.iter().any(|&margin| margin >= sweep.span())
            || sweep.dilation > extent && overhangs.any(misses)
    };
    match sweeps.iter().zip(&x.shape()[x.shape().len() - sweeps.len()..]).find(is_blind) {
        Some((sweep, _)) => {
            let problem = format!(
                "a window that spans {} would see nothing but the padding of {:?}",
                sweep.span(),
                sweep.margins
            );
            Err(Error::shape(op, problem, &[x.shape()]))
        }
        None => Ok(sweeps),
    }
}

/// The sum or the maximum of each patch, in `dtype`.
fn pooled(
    statistic: Statistic,
    x: &DynRef,
    sweeps: &[Sweep],
    outside: f64,
    dtype: DType,
) -> Result<DynArray> {
    let patches = untrapped(|| patches(x, sweeps, Scalar::from_f64(x.dtype(), outside)))?;
    let within = AxisSet::resolve(statistic.name(), -(sweeps.len() as i128)..0, patches.shape())?;
    reduce::over(statistic, Formula::from(patches).cast(dtype)?, within, false)
}

/// The greatest element of each patch, or NaN if it has one. Padding is never the greatest.
pub fn max_pool(x: &DynRef, size: &[usize], window: &Window) -> Result<DynArray> {
    const OP: &str = "max_pool";
    let least = if x.dtype() == DType::Bool { 0.0 } else { f64::NEG_INFINITY };
    pooled(Statistic::Max, x, &sweeps(OP, x, size, window)?, least, x.dtype())
        .map_err(|error| error.during(OP))
}

/// The mean of each patch. Padding is zeros that count, or with `skip_padding` is left out.
pub fn avg_pool(x: &DynRef, size: &[usize], window: &Window, skip_padding: bool) -> Result<DynArray> {
    const OP: &str = "avg_pool";
    expect::float(OP, x.dtype())?;
    let (sweeps, working) = (sweeps(OP, x, size, window)?, x.dtype().working());
    let sum = |x: &DynRef| {
        pooled(Statistic::Sum, x, &sweeps, 0.0, working).map(Formula::from).map_err(|error| error.during(OP))
    };
    let counts = match skip_padding && !x.layout().is_empty() {
        true => sum(&*create::full(
            OP,
            x.device(),
            &[&[1, 1], &x.shape()[2..]].concat(),
            Order::C,
            Scalar::one(working),
        )?)?,
        false => Scalar::from_f64(working, sweeps.iter().map(|sweep| sweep.size as f64).product()).into(),
    };
    sum(x)?.binary(Op::Divide, counts)?.cast(x.dtype())?.evaluate()
}
