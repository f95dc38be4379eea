//! Distinct elements among which all NaNs are one value.

use ndium_core::layout::Index;
use ndium_core::{Op, Result, Scalar};

use crate::reduce::{self, Statistic};
use crate::set::{self, Unique, Wanted};
use crate::{Arg, DynArray, DynRef, Formula, elementwise};

/// [`set::unique`], except that the first NaN stands for all of them.
pub fn unique(x: &DynRef, wanted: Wanted) -> Result<Unique> {
    let found = set::unique(x, wanted)?;
    if !x.dtype().is_field() {
        return Ok(found);
    }
    let nans = reduce::whole_formula(Statistic::CountNonzero, found.values.lazy().unary(Op::IsNan)?)?;
    let repeats = match nans.get::<i64>() {
        0 | 1 => return Ok(found),
        nans => nans as usize - 1,
    };
    // NaNs are sorted last, each as a value of its own.
    let len = found.values.layout().len() - repeats;
    let shortened = |part: DynArray| part.slice(&[Index::between(0, len)]);
    let mut counts = found.counts.map(shortened).transpose()?;
    if let Some(counts) = &mut counts {
        elementwise::assign(counts.view_mut().slice(&[Index::At(-1)])?.target(), Arg::Scalar(nans))?;
    }
    let merged =
        |inverse| Formula::from(inverse).binary(Op::Minimum, Scalar::new(len as i64 - 1))?.evaluate();
    Ok(Unique {
        values: shortened(found.values)?,
        indices: found.indices.map(shortened).transpose()?,
        inverse: found.inverse.map(merged).transpose()?,
        counts,
    })
}
