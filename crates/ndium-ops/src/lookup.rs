//! Looking values up among others, which may be of another type. Integers of any two types compare exactly.

use ndium_core::layout::AxisSet;
use ndium_core::promotion::{promote, rounds_integers};
use ndium_core::{DType, Error, Op, Result, Scalar};

use crate::compare::is_monotonic;
use crate::number::shared_range;
use crate::{Arg, DynArray, DynRef, Formula, elementwise, mask, search, set};

/// For each value, the first index in the vector `x` where it could go, or with `right` the last.
///
/// `x` ascends, or does when taken at the indices `sorter`.
pub fn searchsorted(x: &DynRef, sorter: Option<&DynRef>, values: &DynRef, right: bool) -> Result<DynArray> {
    let search_as = |dtype| search::with_sorter(x, sorter, &*values.view().into_dtype(dtype)?, right);
    let Some([is_below, is_above]) = out_of_range(values, x.dtype())? else {
        return search_as(promote(x.dtype(), values.dtype()));
    };
    let [start, end] = [0, x.layout().len() as i64].map(Scalar::new);
    is_below.select(start, is_above.select(end, search_as(x.dtype())?)?)?.evaluate()
}

/// Whether each element of `x` is equal to one of `members`.
pub fn isin(x: &DynRef, members: &DynRef) -> Result<DynArray> {
    let members = members.view().reshape(&[members.layout().len()])?;
    let Some([is_below, is_above]) = out_of_range(&members, x.dtype())? else {
        let dtype = promote(x.dtype(), members.dtype());
        return set::isin(&*x.view().into_dtype(dtype)?, &*members.view().into_dtype(dtype)?);
    };
    let is_in_range = is_below.binary(Op::Or, is_above)?.unary(Op::Not)?.evaluate()?;
    set::isin(x, &*elementwise::cast(&*mask::select(&members, &is_in_range)?, x.dtype())?)
}

/// Where `values` lie below the range of `dtype`, and where above, if their common type could round them.
fn out_of_range(values: &DynRef, dtype: DType) -> Result<Option<[Formula<'_>; 2]>> {
    let range = shared_range(values.dtype(), dtype).filter(|_| rounds_integers(values.dtype(), dtype));
    let Some([least, greatest]) = range else { return Ok(None) };
    Ok(Some([values.lazy().binary(Op::Less, least)?, values.lazy().binary(Op::Greater, greatest)?]))
}

/// The bin that each element of `x` is in. Bin `i` lies between edges `i - 1` and `i`, which ascend or descend.
///
/// A bin has its lesser edge, or with `right` its greater one.
pub fn digitize(x: &DynRef, edges: &DynRef, right: bool) -> Result<DynArray> {
    const OP: &str = "digitize";
    let &[len] = edges.shape() else {
        return Err(Error::shape(OP, "the edges must be a vector", &[edges.shape()]));
    };
    let passed = |edges: &DynRef| searchsorted(edges, None, x, !right).map_err(|error| error.during(OP));
    if is_monotonic(edges, Op::LessEqual).map_err(|error| error.during(OP))? {
        passed(edges)
    } else if is_monotonic(edges, Op::GreaterEqual)? {
        let from_the_end = passed(&*edges.view().flip(AxisSet::ALL)?)?;
        elementwise::binary_reusing(Op::Subtract, from_the_end, &Arg::Scalar(Scalar::new(len as i64)), true)
    } else {
        Err(Error::argument(OP, "the bins must rise or fall monotonically"))
    }
}
