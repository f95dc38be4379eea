//! Combining values into the elements that subscripts choose, as often as each is chosen.

use ndium_core::layout::{PerAxis, broadcast_shapes};
use ndium_core::{DType, Error, Op, Reduction, Result, Scalar};
use ndium_host::interrupt::uninterrupted;

use crate::set::{self, Wanted};
use crate::subscripts::{self, Parsed, Subscript};
use crate::take::out_of_range;
use crate::{
    DynArray, DynRef, DynView, Formula, Target, create, elementwise, groups, manipulate, mask, reduce,
};

/// The name of the scatter that combines by `reduction`.
pub fn name(reduction: Reduction) -> &'static str {
    match groups::step(reduction) {
        Op::Add => "scatter_add",
        Op::Multiply => "scatter_multiply",
        Op::Minimum => "scatter_min",
        _ => "scatter_max",
    }
}

/// Combines `values`, which broadcast, into the chosen elements. If an index is out of range, nothing is written.
///
/// Time and memory go with the number of values, however large the target is.
pub fn accumulate(
    target: Target<'_>,
    subscripts: &[Subscript<'_>],
    values: &DynRef,
    reduction: Reduction,
) -> Result<()> {
    scatter(name(reduction), target, subscripts, values, reduction)
        .map_err(|error| error.during(name(reduction)))
}

fn scatter(
    op: &'static str,
    mut target: Target<'_>,
    subscripts: &[Subscript<'_>],
    values: &DynRef,
    reduction: Reduction,
) -> Result<()> {
    target.expect_alike(op, values)?;
    let (dtype, parsed) = (target.dtype(), Parsed::new(&target, subscripts)?);
    let indexed: PerAxis<_> = parsed.positions.iter().map(|positions| positions.axis as i128).collect();
    let first = |count: usize| (0..count as i128).collect::<PerAxis<_>>();
    let mut sliced = target.view_mut().slice(&parsed.slice)?;
    let numbers = slot_numbers(op, &parsed, &sliced)?;
    let mut slots = sliced.view_mut().move_axes(&indexed, &first(indexed.len()))?;
    let shape = PerAxis::from(slots.shape());
    let (grid, each) = shape.split_at(indexed.len());

    let (chosen, place) = (numbers.layout().rank(), parsed.place);
    let whole = [&each[..place], numbers.shape(), &each[place..]].concat();
    let values = values.view().broadcast_to(&whole).map_err(|_| {
        Error::shape(
            op,
            "the values do not broadcast to the shape of the chosen elements",
            &[values.shape(), &whole],
        )
    })?;
    let values = values.move_axes(&first(place + chosen)[place..], &first(chosen))?;
    let (count, cells) = (numbers.layout().len(), grid.iter().product::<usize>());
    let (rows, numbers) = (values.reshape(&[count, each.iter().product()])?, numbers.reshape(&[count])?);
    let updated = |old: Formula<'_>, numbers: &DynRef, groups: usize| {
        let totals = groups::combined(op, reduction, numbers, &rows, groups)?.reshape(old.shape())?;
        if is_beyond_range(&totals, reduction)? {
            // The old values may bring them back, so each goes first in its group, as in the plain loop.
            let (old, own) = (old.evaluate()?, create::numbers(op, rows.device(), &[groups])?);
            let numbers = manipulate::concat(op, &[own.view(), numbers.view()], 0, DType::I64)?;
            let rows = manipulate::concat(
                op,
                &[old.view().reshape(&[groups, rows.shape()[1]])?, rows.view()],
                0,
                dtype,
            )?;
            let totals = groups::combined(op, reduction, &numbers, &rows, groups)?;
            return elementwise::into_dtype(totals, dtype)?.reshape(old.shape());
        }
        // A complex product with 1 is not always what it was.
        let new =
            old.clone().cast(totals.dtype())?.binary(groups::step(reduction), totals.view())?.cast(dtype)?;
        match reduction {
            Reduction::Product => totals.lazy().with_constant(Op::Equal, 1.0)?.select(old, new)?.evaluate(),
            _ => new.evaluate(),
        }
    };
    if cells <= 2 * count {
        let new = updated(slots.lazy(), &numbers, cells)?;
        return uninterrupted(|| new.lazy().store(op, slots.target()));
    }
    let used = set::unique(&numbers, Wanted { inverse: true, ..Wanted::default() })?;
    let (groups, inverse) = (used.values.layout().len(), used.inverse.expect("it was wanted"));
    let indices = mask::unravel(used.values, grid)?;
    let subscripts: PerAxis<_> = indices.iter().map(|indices| Subscript::Array(indices)).collect();
    let new = updated(subscripts::get(&slots, &subscripts)?.into(), &inverse, groups)?;
    uninterrupted(|| subscripts::set(slots.target(), &subscripts, &new))
}

/// Whether a sum or a product of floats may have overflowed or underflowed.
fn is_beyond_range(totals: &DynRef, reduction: Reduction) -> Result<bool> {
    if !totals.dtype().is_field() || !matches!(reduction, Reduction::Sum | Reduction::Product) {
        return Ok(false);
    }
    let least = if reduction == Reduction::Product { f64::MIN_POSITIVE } else { 0.0 };
    let is_large_enough = totals.lazy().unary(Op::Abs)?.with_constant(Op::GreaterEqual, least)?;
    Ok(!reduce::all(totals.lazy().unary(Op::IsFinite)?.binary(Op::And, is_large_enough)?)?)
}

/// The place of each choice among the indexed axes, counted in C order.
fn slot_numbers<'a>(op: &'static str, parsed: &'a Parsed<'_>, sliced: &DynRef) -> Result<DynView<'a>> {
    if let [only] = &parsed.positions[..]
        && out_of_range(&only.indices, 0, sliced.shape()[only.axis])?.is_none()
    {
        return only.indices.view().into_dtype(DType::I64);
    }
    broadcast_shapes(
        op,
        &parsed.positions.iter().map(|positions| positions.indices.shape()).collect::<Vec<_>>(),
    )?;
    let mut number = Formula::from(create::zeros(op, sliced.device(), &[], DType::I64)?);
    for positions in &parsed.positions {
        let extent = sliced.shape()[positions.axis];
        if let Some(index) = out_of_range(&positions.indices, -(extent as i128), extent)? {
            return Err(parsed.blame(sliced, index));
        }
        let (index, extent) = (positions.indices.lazy().cast(DType::I64)?, Scalar::new(extent as i64));
        let from_end = index.clone().binary(Op::Add, extent)?;
        let index = index.clone().with_constant(Op::Less, 0.0)?.select(from_end, index)?;
        number = number.binary(Op::Multiply, extent)?.binary(Op::Add, index)?;
    }
    number.evaluate().map(DynArray::into_view)
}
