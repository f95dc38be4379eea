//! Refuses a solution so large that its rounding hides the right side.
//!
//! A matrix can be singular to working precision with no small pivot, and then only the size of a solution shows it.
//! Mere units can make a solution look as large, so it is refused only if it fails in every scaling that is tried.

use ndium_core::layout::AxisSet;
use ndium_core::{Op, Result, Scalar};

use super::parts::axes_of;
use super::rescaling::Rescaled;
use super::residual::{Residual, row_sizes};
use super::stack::{split, widened};
use super::system::System;
use crate::diagnostics::untrapped;
use crate::fold::greatest;
use crate::once::{OnceBox, cached};
use crate::reduce::{self, Statistic};
use crate::scaling::{epsilon, exponent_limit, log2};
use crate::{DynArray, DynRef, Formula, elementwise};

/// A solution that misses its right side by more than this share has hardly a digit of it.
const LOST: f64 = 0.125;

/// Calls a matrix of `a` singular if its solution in `x`, as the user gets it, has lost the right side.
#[cold]
pub(super) fn expect_unswamped(a: &DynRef, system: &System<'_>, x: &DynRef) -> Result<()> {
    untrapped(|| {
        let b = system.sides()?;
        let residual = Residual::new(&[a], &*system.as_columns(x)?, &b)?;
        let misses = residual.misses()?;
        // Terms that overflow still have at least this rounding error.
        let least = Scalar::from_f64(misses.dtype(), exponent_limit(b.dtype()).exp2() * epsilon(b.dtype()));
        let misses = misses.clone().unary(Op::IsFinite)?.select(misses, least)?.evaluate()?;
        let [misses, sides] =
            [log2(misses)?.evaluate()?, log2(elementwise::unary(Op::Abs, &b)?)?.evaluate()?];
        // With each equation divided by `2^rows`.
        let is_met = |rows: Formula<'_>| {
            let top = |x: &DynRef| greatest(x.lazy().binary(Op::Subtract, rows.clone())?, axes_of(x, &[-2])?);
            let allowed = Formula::from(top(&sides)?).with_constant(Op::Add, LOST.log2())?;
            Formula::from(top(&misses)?).binary(Op::LessEqual, allowed)
        };
        let met =
            is_met(Scalar::zero(sides.dtype()).into())?.binary(Op::Or, is_met(log2(row_sizes(a)?)?)?)?;
        if reduce::all(met.clone())? {
            return Ok(());
        }
        system.expect_sound(match Rescaled::new(a)? {
            Some(rescaled) => met.binary(Op::Or, is_met(rescaled.rows.lazy())?)?,
            None => met,
        })
    })
}

/// What factors that are kept remember, to check solutions without a copy of their matrices.
#[derive(Default)]
pub(super) struct Watch {
    size: OnceBox<Size>,
    product: OnceBox<DynArray>,
}

impl Watch {
    /// Shows `judge` the `product` of the factors, if `x` is large enough to need [`expect_unswamped`]. `size` gives
    /// about the largest element of the matrices. Both are found only once.
    pub fn check(
        &self,
        factors: &DynRef,
        [x, b]: [&DynRef; 2],
        size: impl FnOnce() -> Result<Size>,
        product: impl FnOnce() -> Result<DynArray>,
        judge: impl FnOnce(&DynRef) -> Result<()>,
    ) -> Result<()> {
        if x.layout().is_empty() {
            return Ok(());
        }
        let n = split(factors).1[0];
        let share = n as f64 * epsilon(factors.dtype()) / LOST;
        let size = cached(&self.size, || untrapped(size))?;
        let columns = if b.layout().rank() == 1 { 1 } else { split(b).1[1] };
        let is_moderate = match (size, [x, b].map(|x| peaks(x, [n, columns]))) {
            (Size::Host(size), [Some(xs), Some(bs)]) if x.shape() == b.shape() => {
                xs.zip(bs).all(|(x, b)| share * size * x <= b)
            }
            _ => untrapped(|| {
                let down = if b.layout().rank() == 1 { -1 } else { -2 };
                let top = |x: &DynRef| greatest(widened(x)?.lazy().unary(Op::Abs)?, axes_of(x, &[down])?);
                let x = Formula::from(top(x)?);
                let rounding = match size {
                    Size::Host(size) => x.with_constant(Op::Multiply, share * size)?,
                    Size::Device(size) => {
                        x.binary(Op::Multiply, size.view())?.with_constant(Op::Multiply, share)?
                    }
                };
                reduce::all(rounding.binary(Op::LessEqual, top(b)?)?)
            })?,
        };
        if is_moderate { Ok(()) } else { untrapped(|| judge(cached(&self.product, product)?)) }
    }
}

/// A number that stays where it was computed, since reading it from a GPU would wait for all the work there.
pub(super) enum Size {
    Host(f64),
    Device(DynArray),
}

impl Size {
    /// The largest absolute value, or nearly so of complex numbers.
    pub fn largest(x: &DynRef) -> Result<Size> {
        if let Some(peak) = peaks(x, [x.layout().len(), 1]).and_then(|mut peaks| peaks.next()) {
            return Ok(Size::Host(peak));
        }
        let sizes = x.lazy().unary(Op::Abs)?;
        Ok(if x.device().is_synchronous() {
            Size::Host(reduce::whole_formula(Statistic::Max, sizes)?.to_complex().re)
        } else {
            Size::Device(reduce::over(Statistic::Max, sizes, AxisSet::ALL, false)?)
        })
    }

    pub fn squared(self) -> Result<Size> {
        Ok(match self {
            Size::Host(size) => Size::Host(size * size),
            Size::Device(size) => Size::Device(elementwise::unary(Op::Square, &size)?),
        })
    }
}

/// The largest real or imaginary part in each column of `x`, which is whole matrices of this shape, if it is on the
/// host, dense and small. Launching a reduction would then take longer than the solution did.
fn peaks(x: &DynRef, [rows, columns]: [usize; 2]) -> Option<impl Iterator<Item = f64>> {
    let (len, parts) = (x.layout().len(), x.dtype().size() / x.dtype().real().size());
    let (singles, doubles) =
        (x.as_slice::<f32>().unwrap_or_default(), x.as_slice::<f64>().unwrap_or_default());
    let peak = move |column: usize| {
        let first = column / columns * rows * columns + column % columns;
        let indices =
            (0..parts).flat_map(|part| (0..rows).map(move |row| (first + row * columns) * parts + part));
        indices
            .map(|i| singles.get(i).map_or_else(|| doubles[i], |&value| value.into()).abs())
            .fold(0.0, f64::max)
    };
    ((1..=1024).contains(&len) && singles.len() + doubles.len() > 0).then(|| (0..len / rows).map(peak))
}
