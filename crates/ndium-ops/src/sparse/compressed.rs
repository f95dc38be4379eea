//! Handing entries to the primitives that take compressed rows.

use ndium_core::primitive::{Fused, Merge, Sparse};
use ndium_core::{DType, Op, Order, Primitive, Result, Scalar};
use ndium_runtime::{Several, SparsePattern, dispatch, evaluate, store};

use super::entries::{Entries, List, OP, listed};
use crate::{Arg, DynArray, DynRef, DynView, Target, create, elementwise, transfer};

/// The values in their working type.
pub(super) fn values(a: &Entries) -> Result<List> {
    listed(a.values.clone(), a.values.dtype().working())
}

/// The right factor of a product, in its working type and with consecutive rows.
fn factor(b: &DynRef) -> Result<DynView<'_>> {
    let has_whole_rows = b.layout().rank() == 1 || b.shape()[1] == 1 || b.layout().strides()[1] == 1;
    let b = if has_whole_rows { b.view() } else { transfer::contiguous(b)? };
    let working = b.dtype().working();
    b.into_dtype(working)
}

/// `c = alpha a b + beta c`, where the lines of `a` are its rows. The caller has checked that all three fit.
pub fn multiply(
    scalars: [Scalar; 2],
    a: &Entries,
    conjugated: bool,
    b: &DynRef,
    c: Target<'_>,
) -> Result<()> {
    let (values, b) = (values(a)?, factor(b)?);
    let scalars = scalars.map(|value| Scalar::from_complex(b.dtype(), value.to_complex()));
    let product = Primitive::Sparse(Sparse::Product(scalars, conjugated), a.pattern()?.get());
    if b.dtype() == c.dtype() {
        return store(OP, product, &[&values, &b], c).map(drop);
    }
    let mut wide = elementwise::cast(&c, b.dtype())?;
    store(OP, product, &[&values, &b], wide.target())?;
    elementwise::assign_cast(c, Arg::Array(&wide))
}

/// `a b` in a new array, as [`multiply`] would write it.
pub fn product(op: &'static str, a: &Entries, b: &DynRef) -> Result<DynArray> {
    elementwise::into_dtype(times(op, a.pattern()?, &*values(a)?, &*factor(b)?)?, b.dtype())
}

fn times(op: &'static str, pattern: &SparsePattern, values: &DynRef, b: &DynRef) -> Result<DynArray> {
    let product = Sparse::Product([Scalar::one(b.dtype()), Scalar::zero(b.dtype())], false);
    evaluate(op, Primitive::Sparse(product, pattern.get()), &[values, b])
}

/// The sums of `values` between neighbouring `starts`, which ascend from 0 to their number.
pub(super) fn segment_sums(starts: &List, values: &List) -> Result<DynArray> {
    let (dtype, device, segments) = (values.dtype(), values.device(), starts.layout().len() - 1);
    let real = dtype.working().real();
    let one = create::full(OP, device, &[1], Order::C, Scalar::one(real))?;
    let columns = create::zeros(OP, device, values.shape(), starts.dtype())?.into_view();
    let pattern = SparsePattern::new(OP, [segments, 1], starts.clone(), columns)?;
    // Each segment is a row whose entries all multiply that 1. A complex 1 would spread infinities.
    let part = |op| times(OP, &pattern, &*values.lazy().unary(op)?.cast(real)?.evaluate()?, &one);
    let sums = part(Op::RealPart)?;
    if dtype == dtype.real() {
        elementwise::into_dtype(sums, dtype)
    } else {
        elementwise::of_arrays(Op::Compose, &sums, &*part(Op::ImagPart)?)
    }
}

/// [`Fused::Sparse`], unless the device declines it or an operand is too sparse for memory in proportion to its extents.
pub fn combine(merge: Option<Merge>, a: &Entries, b: &Entries) -> Result<Option<Entries>> {
    if !a.can_compress() || !b.can_compress() {
        return Ok(None);
    }
    let index = ndium_core::promotion::promote(a.indices.dtype(), b.indices.dtype());
    let pattern = |x: &Entries| {
        if x.indices.dtype() == index { x.pattern().cloned() } else { x.pattern_of(DType::I64) }
    };
    let (op, patterns) =
        (if merge.is_some() { "sparse_merge" } else { "sparse_matmul" }, [pattern(a)?, pattern(b)?]);
    let fused = Primitive::Fused(Fused::Sparse(merge, patterns.each_ref().map(SparsePattern::get)));
    let (arrays, _) = dispatch(op, fused, &[&*values(a)?, &*values(b)?], Several)?;
    let [Some(starts), Some(columns), Some(values)] = arrays else { return Ok(None) };
    let values = listed(values.into_view(), a.values.dtype())?;
    Entries::new([a.extents[0], b.extents[1]], None, Some(starts.into_view()), columns.into_view(), values)
        .map(Some)
}
