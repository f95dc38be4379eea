//! Distinct elements, and membership. Equality is that of `==`: zeros are one value, and each NaN is its own.

use ndium_core::layout::Index;
use ndium_core::primitive::Answer;
use ndium_core::{DType, Op, Order, Reduction, Result, Scalar};

use crate::{Arg, DynArray, DynRef, DynView, Formula, create, elementwise, mask, order, scan, take};

const OP: &str = "unique";

/// Which parts of [`Unique`] to compute, beside the values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are the fields of `Unique`")]
pub struct Wanted {
    pub indices: bool,
    pub inverse: bool,
    pub counts: bool,
}

/// The distinct elements of an array, and what else was [`Wanted`].
pub struct Unique {
    /// The first of each kind, in ascending order.
    pub values: DynArray,
    /// Where each of those is in the array, counted in C order.
    pub indices: Option<DynArray>,
    /// Which of the values each element is, in the array's shape.
    pub inverse: Option<DynArray>,
    /// How many elements each value stands for.
    pub counts: Option<DynArray>,
}

/// The distinct elements of `x`.
pub fn unique(x: &DynRef, wanted: Wanted) -> Result<Unique> {
    let flat = flattened(x)?;
    let order = (wanted.indices || wanted.inverse).then(|| order::argsort(&flat, 0, false)).transpose()?;
    let sorted = match &order {
        Some(order) => take(&flat, order, 0)?,
        None => order::sort(&flat, 0, false)?,
    };
    let firsts = firsts_of_runs(&sorted)?;
    let if_wanted = |wanted: bool| order.as_ref().filter(|_| wanted);
    Ok(Unique {
        values: mask::select(&sorted, &firsts)?,
        indices: if_wanted(wanted.indices).map(|order| mask::select(order, &firsts)).transpose()?,
        inverse: if_wanted(wanted.inverse)
            .map(|order| inverse(order, &firsts)?.reshape(x.shape()))
            .transpose()?,
        counts: wanted.counts.then(|| run_lengths(&firsts)).transpose()?,
    })
}

/// Whether each element of `x` is equal to one of `set`.
pub fn isin(x: &DynRef, set: &DynRef) -> Result<DynArray> {
    x.expect_alike("isin", set)?;
    order::search("isin", &*order::sort(&*flattened(set)?, 0, false)?, x, Answer::Present)
}

fn flattened(x: &DynRef) -> Result<DynView<'_>> {
    x.view().reshape(&[x.layout().len()])
}

/// All but the last place of a vector, and all but the first.
fn neighbours(vector: &DynRef) -> [[Index; 1]; 2] {
    let len = vector.layout().len();
    [[Index::between(0, len.saturating_sub(1))], [Index::between(len.min(1), len)]]
}

/// Whether each element of a sorted vector differs from the one before it.
fn firsts_of_runs(sorted: &DynRef) -> Result<DynArray> {
    let mut firsts = create::full(OP, sorted.device(), sorted.shape(), Order::C, Scalar::new(true))?;
    let [earlier, later] = neighbours(sorted);
    let differs =
        Formula::from(sorted.view().slice(&later)?).binary(Op::NotEqual, sorted.view().slice(&earlier)?)?;
    differs.store(OP, firsts.view_mut().slice(&later)?.target())?;
    Ok(firsts)
}

/// The distance from each run's start to the next one's, or to the end.
fn run_lengths(firsts: &DynRef) -> Result<DynArray> {
    let starts = mask::positions(firsts)?;
    let [earlier, later] = neighbours(&starts);
    let end = Scalar::new(firsts.layout().len() as i64);
    let mut ends = create::full(OP, starts.device(), starts.shape(), Order::C, end)?;
    elementwise::assign(
        ends.view_mut().slice(&earlier)?.target(),
        Arg::Array(&*starts.view().slice(&later)?),
    )?;
    elementwise::binary_reusing(Op::Subtract, ends, &Arg::Array(&starts), false)
}

/// The number of each element's run, put back at the element's own place.
fn inverse(order: &DynRef, firsts: &DynRef) -> Result<DynArray> {
    let begun = scan::cumulative(Reduction::Sum, firsts, 0, DType::I64, false)?;
    let runs = elementwise::binary_reusing(Op::Subtract, begun, &Arg::Scalar(Scalar::new(1i64)), false)?;
    let mut inverse = create::zeros(OP, order.device(), order.shape(), DType::I64)?;
    let target = inverse.target();
    crate::take::Chosen::along(OP, &target, order, 0)?.scatter(target, &runs, true)?;
    Ok(inverse)
}
