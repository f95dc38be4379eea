//! Handing entries to kernels, which trust their invariants.

use ndium_core::backend::{Breakdown, Compressed, Matrices, SparseProduct, Triangular};
use ndium_core::{DType, Layout, Op, Order, Result, Scalar};
use ndium_cpu::CPU;
use ndium_cpu::sparse::Combined;

use super::entries::{Entries, List, OP, listed};
use crate::diagnostics::{Job, Region, observe, observe_and_amend};
use crate::{Arg, DynArray, DynRef, Formula, Target, create, elementwise, transfer};

/// Arrays in compressed rows, with values of a working type.
struct Rows {
    shape: [usize; 2],
    starts: List,
    columns: List,
    values: List,
}

impl Rows {
    fn new(entries: &Entries, index: DType) -> Result<Rows> {
        Ok(Rows {
            shape: entries.extents,
            starts: listed(entries.starts()?.clone(), index)?,
            columns: listed(entries.places.clone(), index)?,
            values: listed(entries.values.clone(), entries.values.dtype().working())?,
        })
    }

    fn compressed(&self) -> Compressed {
        let [starts, columns, values] =
            [&self.starts, &self.columns, &self.values].map(|list| list.address());
        Compressed {
            shape: self.shape,
            entries: self.values.layout().len(),
            index: self.starts.dtype(),
            starts,
            columns,
            values,
        }
    }

    /// `b` and `c` are vectors or matrices that fit, of the values' type and on their device.
    fn multiply(
        &self,
        [alpha, beta]: [Scalar; 2],
        conjugated: bool,
        b: &DynRef,
        c: Target<'_>,
    ) -> Result<()> {
        let matrix = |x: &DynRef| {
            let (shape, strides) =
                x.layout().as_fixed().unwrap_or_else(|| ([x.shape()[0], 1], [x.layout().strides()[0], 1]));
            Matrices { address: x.address(), count: 1, step: 0, shape, strides }
        };
        if c.layout().is_empty() {
            return Ok(());
        }
        let has_whole_rows = matrix(b).shape[1] == 1 || matrix(b).strides[1] == 1;
        let b = if has_whole_rows { b.view() } else { transfer::contiguous(b)? };
        let job =
            SparseProduct { alpha, a: self.compressed(), conjugated, b: matrix(&b), beta, c: matrix(&c) };
        // SAFETY: the entries' invariants, the shapes fit, and the output is a target.
        unsafe { c.device().sparse_product(&job) }
    }
}

/// `c = alpha a b + beta c`, where the lines of `a` are its rows. The caller has checked that all three fit.
pub fn multiply(
    scalars: [Scalar; 2],
    a: &Entries,
    conjugated: bool,
    b: &DynRef,
    c: Target<'_>,
) -> Result<()> {
    assert!(
        a.extents == [c.shape()[0], b.shape()[0]] && b.shape()[1..] == c.shape()[1..] && b.shape().len() <= 2
    );
    a.values.expect_alike(OP, b).and_then(|()| b.expect_alike(OP, &c))?;
    let (rows, working) = (Rows::new(a, a.places.dtype())?, b.dtype().working());
    let scalars = scalars.map(|value| Scalar::from_complex(working, value.to_complex()));
    if working == b.dtype() {
        return rows.multiply(scalars, conjugated, b, c);
    }
    // A zero `beta` must leave the output unread, since it may be new.
    let is_read = scalars[1] != Scalar::zero(working);
    let mut wide = if is_read {
        elementwise::cast(&c, working)?
    } else {
        create::zeros(OP, c.device(), c.shape(), working)?
    };
    rows.multiply(scalars, conjugated, &*elementwise::cast(b, working)?, wide.target())?;
    elementwise::assign_cast(c, Arg::Array(&wide))
}

/// `a b` in a new array, as [`multiply`] would write it.
pub fn product(op: &'static str, a: &Entries, b: &DynRef) -> Result<DynArray> {
    let shape = [&a.extents[..1], &b.shape()[1..]].concat();
    // SAFETY: the product fills the array, or that is dropped.
    let mut c = unsafe { DynArray::uninit(b.device(), b.dtype(), Layout::dense(op, &shape, Order::C)?)? };
    multiply([Scalar::one(b.dtype()), Scalar::zero(b.dtype())], a, false, b, c.target())?;
    Ok(c)
}

/// The sums of `values` between neighbouring `starts`, which ascend from 0 to their number.
pub(super) fn segment_sums(starts: &List, values: &List) -> Result<DynArray> {
    let (dtype, device, segments) = (values.dtype(), values.device(), starts.layout().len() - 1);
    let real = dtype.working().real();
    let one = create::full(OP, device, &[1], Order::C, Scalar::one(real))?;
    let columns = create::zeros(OP, device, values.shape(), starts.dtype())?.into_view();
    // Each segment is a row whose entries all multiply that 1. A complex 1 would spread infinities.
    let part = |op| {
        let values = Formula::from(values.clone()).unary(op)?.cast(real)?.evaluate()?.into_view();
        let mut sums = create::zeros(OP, device, &[segments], real)?;
        let rows = Rows { shape: [segments, 1], starts: starts.clone(), columns: columns.clone(), values };
        rows.multiply([Scalar::one(real), Scalar::zero(real)], false, &one, sums.target())?;
        Ok(sums)
    };
    let sums = part(Op::RealPart)?;
    if dtype == dtype.real() {
        elementwise::into_dtype(sums, dtype)
    } else {
        elementwise::binary(Op::Compose, &sums, &Arg::Array(&*part(Op::ImagPart)?), false)
    }
}

/// Overwrites `x` with `a^-1 x`, where the lines of `a` are its rows. `x` is in C order and of `a`'s working type.
pub fn substitute(a: &Entries, part: Triangular, x: &mut DynArray) -> Result<Result<(), Breakdown>> {
    let (rows, width) = (Rows::new(a, a.places.dtype())?, x.shape()[1..].iter().product());
    assert!(a.extents == [x.shape()[0]; 2] && x.layout().is_contiguous(Order::C));
    assert!([a.device(), x.device()] == [CPU; 2] && x.dtype() == rows.values.dtype());
    let describe =
        || Job::new("sparse_substitute", [Region::of(&rows.values), Region::of(x)], [Region::of(x)]);
    // SAFETY: the entries' invariants, what was checked above, and the exclusive borrow.
    unsafe {
        observe(CPU, describe, || {
            Ok(ndium_cpu::sparse::substitute(x.dtype(), &rows.compressed(), part, x.address(), width))
        })
    }
}

/// What the host can do to two matrices without sorting.
#[derive(Clone, Copy)]
pub enum Combination {
    Merge(ndium_cpu::sparse::Merge),
    Product,
}

/// The result, if the operands are on the host and not too sparse for memory in proportion to their extents.
/// They have one type, and extents that suit the combination.
pub fn combine_on_host(combination: Combination, a: &Entries, b: &Entries) -> Result<Option<Entries>> {
    let is_product = matches!(combination, Combination::Product);
    assert!(
        a.values.dtype() == b.values.dtype()
            && if is_product { a.extents[1] == b.extents[0] } else { a.extents == b.extents }
    );
    let is_too_wide = is_product && b.extents[1] > 4 * (a.len() + b.len()) + (1 << 16);
    if [a.device(), b.device()] != [CPU; 2] || !a.can_compress() || !b.can_compress() || is_too_wide {
        return Ok(None);
    }
    let (dtype, index) =
        (a.values.dtype(), ndium_core::promotion::promote(a.places.dtype(), b.places.dtype()));
    let (left, right, extents) = (Rows::new(a, index)?, Rows::new(b, index)?, [a.extents[0], b.extents[1]]);
    // SAFETY: the entries' invariants, and what was checked above. The result's buffers are full.
    unsafe {
        let run = || match combination {
            Combination::Merge(merge) => {
                ndium_cpu::sparse::merge(dtype.working(), &left.compressed(), &right.compressed(), merge)
            }
            Combination::Product => {
                ndium_cpu::sparse::product(dtype.working(), &left.compressed(), &right.compressed())
            }
        };
        let name = if is_product { "sparse_matmul" } else { "sparse_merge" };
        let describe = || Job::new(name, [Region::of(&left.values), Region::of(&right.values)], []);
        let amend = |made: &Combined, job: &mut Job| {
            job.outputs.push(Region::dense(made.values.start(), dtype.working(), made.entries))
        };
        let Combined { entries, starts, columns, values } = observe_and_amend(CPU, describe, run, amend)?;
        let list = |buffer, dtype, len| {
            Ok(DynArray::from_buffer(buffer, CPU, dtype, Layout::dense(OP, &[len], Order::C)?).into_view())
        };
        let (starts, values) = (
            list(starts, DType::I64, extents[0] + 1)?,
            listed(list(values, dtype.working(), entries)?, dtype)?,
        );
        Entries::new(extents, None, Some(starts), list(columns, index, entries)?, values).map(Some)
    }
}
