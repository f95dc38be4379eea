//! Reductions over groups from primitives alone, for what a back end's kernels lack.

use ndium_core::layout::Index;
use ndium_core::{DType, Op, Result, Scalar};

use crate::diagnostics::untrapped;
use crate::reduce::{self, Statistic};
use crate::scaling::shifted;
use crate::{DynArray, DynRef, Formula, create, elementwise, order, take};

/// Where each group starts and ends among the `sorted` numbers.
pub(super) fn runs(op: &'static str, sorted: &DynRef, groups: usize) -> Result<[DynArray; 2]> {
    let all = create::numbers(op, sorted.device(), &[groups])?;
    Ok([crate::search::searchsorted(sorted, &all, false)?, crate::search::searchsorted(sorted, &all, true)?])
}

/// [`combined`](super::combined) by sorting. The rows are sorted by group. Then each takes in the row 1, 2, 4 and so on
/// before it, if that is of its group, which leaves the total in the group's last row.
pub(super) fn by_sorting(
    op: &'static str,
    step: Op,
    numbers: &DynRef,
    rows: &DynRef,
    groups: usize,
    neutral: Scalar,
) -> Result<DynArray> {
    let (count, indices) = (rows.shape()[0], order::argsort(numbers, 0, false)?);
    let sorted = take(numbers, &indices, 0)?;
    let [starts, ends] = runs(op, &sorted, groups)?;
    let sizes = ends.lazy().binary(Op::Subtract, starts)?.evaluate()?.reshape(&[groups, 1])?;
    let longest = reduce::whole(Statistic::Max, &sizes)?.get::<i64>() as usize;
    let (sorted, mut totals) =
        (sorted.reshape(&[count, 1])?, elementwise::into_dtype(take(rows, &indices, 0)?, neutral.dtype())?);
    // A product of floats carries its exponent apart, since one run could leave the range where the whole does not.
    let mut exponents = None;
    if step == Op::Multiply && totals.dtype().is_field() {
        exponents = Some(create::zeros(op, rows.device(), rows.shape(), DType::F64)?);
    }
    for gap in (0..).map(|power| 1usize << power).take_while(|&gap| gap < longest) {
        let [earlier, later] = [[Index::between(0, count - gap)], [Index::between(gap, count)]];
        let alike =
            Formula::from(sorted.view().slice(&earlier)?).binary(Op::Equal, sorted.view().slice(&later)?)?;
        if let Some(exponents) = &mut exponents {
            normalise(op, &mut totals, exponents)?;
        }
        for (totals, step) in [(&mut totals, step)].into_iter().chain(exponents.as_mut().zip(Some(Op::Add))) {
            let own = totals.view().slice(&later)?;
            let joined = Formula::from(totals.view().slice(&earlier)?).binary(step, own.clone())?;
            let joined = alike.clone().select(joined, own)?.evaluate()?;
            joined.lazy().store(op, totals.view_mut().slice(&later)?.target())?;
        }
    }
    let indices = Formula::from(ends).with_constant(Op::Subtract, 1.0)?.evaluate()?;
    let mut lasts = Formula::from(take(&totals, &indices, 0)?);
    if let Some(exponents) = exponents {
        lasts = shifted(lasts, clamped(take(&exponents, &indices, 0)?.into(), 1800.0)?)?;
    }
    Formula::from(sizes).with_constant(Op::Greater, 0.0)?.select(lasts, neutral)?.evaluate()
}

/// Brings `significands` near 1 in size, and adds the powers of two that this takes off to `exponents`.
fn normalise(op: &'static str, significands: &mut DynArray, exponents: &mut DynArray) -> Result<()> {
    let twos = significands.lazy().unary(Op::Abs)?.unary(Op::Log2)?.unary(Op::Trunc)?;
    let twos = twos.clone().unary(Op::IsNan)?.select(Scalar::new(0.0), clamped(twos, 1000.0)?)?;
    let twos = untrapped(|| twos.evaluate())?;
    let target = significands.target();
    shifted(target.formula(), twos.lazy().unary(Op::Negative)?)?.store(op, target)?;
    twos.lazy().update(Op::Add, exponents.target())
}

fn clamped(x: Formula<'_>, limit: f64) -> Result<Formula<'_>> {
    x.with_constant(Op::Minimum, limit)?.with_constant(Op::Maximum, -limit)
}
