//! The sparse matrix, and its forms.

use std::fmt;
use std::sync::Arc;

use ndium_core::{DType, Device, Error, Op, Result};

use super::entries::{Entries, List, Triplets};
use crate::subscripts::{self, Subscript};
use crate::{DynArray, DynRef, Formula, create, elementwise, expect, mask};

/// How a sparse matrix lists its entries. In each, they are sorted, and no position comes twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// With a row and a column each. Memory follows the entries alone, whatever the shape.
    Coo,
    /// Row by row, with a column each and the start of each row.
    Csr,
    /// Column by column, with a row each and the start of each column.
    Csc,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// A matrix that is zero except at its stored entries. It never changes, so clones share their arrays.
#[derive(Clone)]
pub struct SparseMatrix {
    pub(super) entries: Arc<Entries>,
    /// The axis whose positions are the entries' lines.
    pub(super) major: usize,
    pub(super) compressed: bool,
}

impl SparseMatrix {
    pub(super) fn new(entries: Entries, major: usize, compressed: bool) -> Result<SparseMatrix> {
        Ok(SparseMatrix { entries: Arc::new(entries.stored(compressed)?), major, compressed })
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        [self.major, 1 - self.major].map(|axis| self.entries.extents[axis])
    }

    /// The type of the values.
    pub fn dtype(&self) -> DType {
        self.entries.values.dtype()
    }

    /// Where the arrays are.
    pub fn device(&self) -> Device {
        self.entries.device()
    }

    /// The number of stored entries, zeros included.
    pub fn nnz(&self) -> usize {
        self.entries.len()
    }

    /// How the entries are listed.
    pub fn format(&self) -> Format {
        match (self.compressed, self.major) {
            (false, _) => Format::Coo,
            (true, 0) => Format::Csr,
            (true, _) => Format::Csc,
        }
    }

    /// The stored values. Nothing may write them.
    pub fn values(&self) -> List {
        self.entries.values.clone()
    }

    /// The position of each value along `axis`, which is 0 or 1. Nothing may write them.
    pub fn coordinates(&self, axis: usize) -> Result<List> {
        if axis == self.major { self.entries.lines() } else { Ok(self.entries.indices.clone()) }
    }

    /// Unless it is COO: the first entry of each row or column, and then their number. Nothing may write them.
    pub fn starts(&self) -> Option<List> {
        self.compressed.then(|| self.entries.starts().ok().cloned()).flatten()
    }

    /// The entries, with the positions along `axis` as their lines.
    pub(super) fn along(&self, axis: usize) -> Result<&Entries> {
        if axis == self.major { Ok(&self.entries) } else { self.entries.crossed() }
    }

    /// The entries in their own order, with rows as lines.
    pub(super) fn triplets(&self) -> Result<Triplets> {
        self.entries.triplets().map(|own| if self.major == 0 { own } else { own.swapped() })
    }

    /// The transpose, which shares the arrays.
    pub fn transposed(&self) -> SparseMatrix {
        SparseMatrix { major: 1 - self.major, ..self.clone() }
    }

    /// The matrix in another format.
    pub fn to_format(&self, format: Format) -> Result<SparseMatrix> {
        match format {
            _ if format == self.format() => Ok(self.clone()),
            Format::Coo => SparseMatrix::new(self.entries.stored(false)?, self.major, false),
            _ => {
                let major = usize::from(format == Format::Csc);
                SparseMatrix::new(self.along(major)?.stored(true)?, major, true)
            }
        }
    }

    /// The matrix on `device`, copied only if it is elsewhere.
    pub fn to_device(&self, device: Device) -> Result<SparseMatrix> {
        if device == self.device() {
            return Ok(self.clone());
        }
        SparseMatrix::new(self.entries.to_device(device)?, self.major, self.compressed)
    }

    /// A matrix with the same positions, and one of `values` for each.
    pub fn with_values(&self, values: DynArray) -> Result<SparseMatrix> {
        const OP: &str = "with_values";
        expect::field(OP, values.dtype())?;
        self.device().expect(OP, values.device())?;
        if values.shape() != [self.nnz()] {
            return Err(Error::shape(
                OP,
                format!("there must be {} values, one for each entry", self.nnz()),
                &[values.shape()],
            ));
        }
        Ok(SparseMatrix { entries: Arc::new(self.entries.with_values(values.into_view())?), ..*self })
    }

    /// The matrix with values of another floating-point type.
    pub fn cast(&self, dtype: DType) -> Result<SparseMatrix> {
        if dtype == self.dtype() {
            return Ok(self.clone());
        }
        self.with_values(elementwise::cast(&self.values(), dtype)?).map_err(|error| error.during("cast"))
    }

    /// The matrix without its stored zeros.
    pub fn pruned(&self) -> Result<SparseMatrix> {
        let kept = self.entries.triplets()?.take(&*mask::positions(&self.values())?)?;
        SparseMatrix::new(Entries::from_sorted(self.entries.extents, kept)?, self.major, self.compressed)
    }

    /// The matrix as an ordinary array.
    pub fn to_dense(&self) -> Result<DynArray> {
        let mut dense = create::zeros("to_dense", self.device(), &self.shape(), self.dtype())?;
        let (rows, columns) = (self.coordinates(0)?, self.coordinates(1)?);
        subscripts::set(
            dense.target(),
            &[Subscript::Array(&rows), Subscript::Array(&columns)],
            &self.values(),
        )?;
        Ok(dense)
    }

    /// The diagonal that lies `offset` above the main one, as an ordinary vector.
    pub fn diagonal(&self, offset: i128) -> Result<DynArray> {
        let [rows, columns] = self.shape().map(|extent| extent as i128);
        let offset = offset.clamp(-rows, columns);
        let len = (rows + offset.min(0)).min(columns - offset.max(0)) as usize;
        let all = self.triplets()?;
        let above = Formula::from(all.indices.clone()).binary(Op::Subtract, all.lines.clone())?;
        let found = all.take(&*mask::positions(
            &*above.binary(Op::Equal, ndium_core::Scalar::new(offset as i64))?.evaluate()?,
        )?)?;
        let mut diagonal = create::zeros("diagonal", self.device(), &[len], self.dtype())?;
        let along: &DynRef = if offset < 0 { &found.indices } else { &found.lines };
        subscripts::set(diagonal.target(), &[Subscript::Array(along)], &found.values)?;
        Ok(diagonal)
    }

    /// Checks that `other` has this matrix's type and device.
    pub(super) fn expect_alike(&self, op: &'static str, other: &DynRef) -> Result<()> {
        self.entries.values.expect_alike(op, other)
    }
}
