//! Making sparse matrices. What is given is copied first and checked afterwards, so it cannot change in between.

use ndium_core::layout::MAX_ELEMENTS;
use ndium_core::{DType, Device, Error, Op, Order, Result, Scalar};

use super::entries::{Entries, List, Triplets, neighbours};
use super::{Format, SparseMatrix};
use crate::reduce::all;
use crate::take::{out_of_range, widened};
use crate::{DynRef, Formula, create, elementwise, expect, mask, transfer};

pub(super) fn expect_shape(op: &'static str, shape: [usize; 2]) -> Result<()> {
    if shape.iter().any(|&extent| extent > MAX_ELEMENTS) {
        return Err(Error::shape(op, "an extent is too large to address", &[&shape]));
    }
    Ok(())
}

/// A copy of the vector of `values`, to go with `lists` of the same length.
fn own_values(op: &'static str, values: &DynRef, lists: &[&DynRef]) -> Result<List> {
    expect::field(op, values.dtype())?;
    for list in lists {
        values.device().expect(op, list.device())?;
        if values.layout().rank() != 1 || list.shape() != values.shape() {
            return Err(Error::shape(
                op,
                "the indices and values must be vectors of one length",
                &[list.shape(), values.shape()],
            ));
        }
    }
    Ok(elementwise::copy(values)?.into_view())
}

/// A copy of positions along `axis`, as `i64`.
pub(super) fn own_positions(
    op: &'static str,
    positions: &DynRef,
    axis: usize,
    shape: [usize; 2],
) -> Result<List> {
    let copy = elementwise::copy(&*widened(op, positions)?)?;
    match out_of_range(&copy, 0, shape[axis])? {
        Some(index) => Err(Error::index(op, index, axis, &shape)),
        None => Ok(elementwise::into_dtype(copy, DType::I64)?.into_view()),
    }
}

/// A copy of the starts of `lines` lines that hold `len` entries.
fn own_starts(op: &'static str, starts: &DynRef, lines: usize, len: usize) -> Result<List> {
    if starts.shape() != [lines + 1] {
        return Err(Error::shape(
            op,
            format!("there must be {} pointers, one more than the {lines} lines", lines + 1),
            &[starts.shape()],
        ));
    }
    let starts = elementwise::cast(&*widened(op, starts)?, DType::I64)?.into_view();
    let at = |place: usize| transfer::element(&starts, &[place]).map(Scalar::get::<i64>);
    if (at(0)?, at(lines)?) != (0, len as i64) {
        let problem = format!(
            "the pointers must run from 0 to the {len} entries, not from {} to {}",
            at(0)?,
            at(lines)?
        );
        return Err(Error::argument(op, problem));
    }
    let [earlier, later] = neighbours(&starts)?;
    let ascends = Formula::from(earlier).binary(Op::LessEqual, later)?;
    if !all(ascends.clone())? {
        let line =
            crate::reduce::whole_formula(crate::reduce::Statistic::ArgMin, ascends)?.get::<i64>() as usize;
        return Err(Error::argument(
            op,
            format!(
                "the pointers must not descend, but pointer {line} is {} and the next {}",
                at(line)?,
                at(line + 1)?
            ),
        ));
    }
    Ok(starts)
}

impl SparseMatrix {
    /// The matrix with each value at its row and column. They may come in any order, and values at one position add up.
    pub fn from_triplets(
        format: Format,
        shape: [usize; 2],
        [rows, columns]: [&DynRef; 2],
        values: &DynRef,
    ) -> Result<SparseMatrix> {
        const OP: &str = "from_triplets";
        expect_shape(OP, shape)?;
        let values = own_values(OP, values, &[rows, columns])?;
        let triplets = Triplets {
            lines: own_positions(OP, rows, 0, shape)?,
            indices: own_positions(OP, columns, 1, shape)?,
            values,
        };
        SparseMatrix::assemble(format, shape, triplets)
    }

    /// Of triplets with rows as lines.
    pub(super) fn assemble(
        format: Format,
        [rows, columns]: [usize; 2],
        triplets: Triplets,
    ) -> Result<SparseMatrix> {
        match format {
            Format::Csc => SparseMatrix::new(triplets.swapped().summed([columns, rows])?, 1, true),
            _ => SparseMatrix::new(triplets.summed([rows, columns])?, 0, format == Format::Csr),
        }
    }

    /// The matrix with these compressed rows or, for `major` 1, columns. Within each, the entries may come in
    /// any order, and those at one position add up.
    pub fn from_compressed(
        major: usize,
        shape: [usize; 2],
        starts: &DynRef,
        indices: &DynRef,
        values: &DynRef,
    ) -> Result<SparseMatrix> {
        let (op, extents) = (["from_csr", "from_csc"][major], [shape[major], shape[1 - major]]);
        expect_shape(op, shape)?;
        let values = own_values(op, values, &[indices])?;
        values.device().expect(op, starts.device())?;
        let starts = own_starts(op, starts, extents[0], values.layout().len())?;
        // These may not be in order yet, and serve only to find each entry's line.
        let given =
            Entries::new(extents, None, Some(starts), own_positions(op, indices, 1 - major, shape)?, values)?;
        let triplets = given.triplets()?;
        let is_in_order = all(triplets.compare_neighbours(Op::Less)?)?;
        SparseMatrix::new(if is_in_order { given } else { triplets.summed(extents)? }, major, true)
    }

    /// The elements of an ordinary matrix that are not zero.
    pub fn from_dense(format: Format, dense: &DynRef) -> Result<SparseMatrix> {
        const OP: &str = "from_dense";
        let &[rows, columns] = dense.shape() else {
            return Err(Error::shape(OP, "a matrix has two axes", &[dense.shape()]));
        };
        expect::field(OP, dense.dtype())?;
        let found = mask::nonzero(dense)?;
        let chosen: Vec<_> =
            found.iter().map(|positions| crate::subscripts::Subscript::Array(positions)).collect();
        SparseMatrix::from_triplets(
            format,
            [rows, columns],
            [&found[0], &found[1]],
            &*crate::subscripts::get(dense, &chosen)?,
        )
    }

    /// The matrix with each vector on the diagonal that lies its offset above the main one. A single value is
    /// repeated along its diagonal, and diagonals with one offset add up.
    pub fn from_diagonals(
        format: Format,
        shape: [usize; 2],
        diagonals: &[(i128, &DynRef)],
    ) -> Result<SparseMatrix> {
        const OP: &str = "from_diagonals";
        expect_shape(OP, shape)?;
        let (_, first) = diagonals.first().ok_or_else(|| Error::argument(OP, "there must be a diagonal"))?;
        let mut parts: [Vec<List>; 3] = Default::default();
        for &(offset, values) in diagonals {
            first.expect_alike(OP, values)?;
            let [row, column] = [offset.saturating_neg().max(0), offset.max(0)];
            let Ok(len) = usize::try_from((shape[0] as i128 - row).min(shape[1] as i128 - column)) else {
                return Err(Error::shape(OP, format!("diagonal {offset} is outside the matrix"), &[&shape]));
            };
            let repeated = values.view().broadcast_to(&[len]);
            let repeated = repeated.map_err(|_| {
                Error::shape(OP, format!("diagonal {offset} needs one value, or {len}"), &[values.shape()])
            })?;
            parts[0].push(crate::ranges::progression(first.device(), DType::I64, row, 1, len)?.into_view());
            parts[1]
                .push(crate::ranges::progression(first.device(), DType::I64, column, 1, len)?.into_view());
            parts[2].push(own_values(OP, &repeated, &[])?);
        }
        let [lines, indices, values] = parts.map(|lists| {
            crate::manipulate::concat(OP, &lists, 0, lists[0].dtype()).map(|list| list.into_view())
        });
        SparseMatrix::assemble(format, shape, Triplets { lines: lines?, indices: indices?, values: values? })
    }

    /// The identity matrix of order `n`.
    pub fn identity(format: Format, device: Device, dtype: DType, n: usize) -> Result<SparseMatrix> {
        let one = create::full("identity", device, &[], Order::C, Scalar::one(dtype))?;
        SparseMatrix::from_diagonals(format, [n, n], &[(0, &one)]).map_err(|error| error.during("identity"))
    }
}
