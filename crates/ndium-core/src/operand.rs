//! Arrays as primitives and back ends see them.

use crate::{Address, DType, Device, Error, Layout, Result};

/// A description of some elements on a device. It neither owns nor borrows them.
#[derive(Clone, Debug)]
pub struct Operand {
    /// Where the first element is.
    pub address: Address,
    /// The device whose memory that is.
    pub device: Device,
    /// Where the others are.
    pub layout: Layout,
    /// The type of the elements.
    pub dtype: DType,
}

/// Equally spaced matrices of one shape. All distances are in elements, and may be negative or zero.
#[derive(Clone, Copy, Debug)]
pub struct Matrices {
    /// Where element `(0, 0)` of the first matrix is.
    pub address: Address,
    /// The number of matrices.
    pub count: usize,
    /// The distance from one matrix to the next.
    pub step: isize,
    /// The numbers of rows and columns.
    pub shape: [usize; 2],
    /// The distances between rows and between columns.
    pub strides: [isize; 2],
}

impl Matrices {
    /// The transposes.
    #[inline(always)]
    pub fn t(self) -> Matrices {
        let ([rows, columns], [down, across]) = (self.shape, self.strides);
        Matrices { shape: [columns, rows], strides: [across, down], ..self }
    }
}

impl Operand {
    /// The extent of each axis.
    #[inline(always)]
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// The number of elements and their stride, for an operand that has one axis or is contiguous.
    #[inline(always)]
    pub fn vector(&self) -> (usize, isize) {
        self.layout.as_fixed().map_or((self.layout.len(), 1), |([len], [stride])| (len, stride))
    }

    /// The first matrix in the last two axes. A vector is a column, and a single element is 1 by 1.
    #[inline(always)]
    pub fn matrix(&self) -> Matrices {
        let (shape, strides) = match (self.layout.as_fixed(), self.layout.as_fixed()) {
            (Some(matrix), _) => matrix,
            (_, Some(([len], [stride]))) => ([len, 1], [stride, 0]),
            _ => (
                *self.shape().last_chunk().unwrap_or(&[1; 2]),
                *self.layout.strides().last_chunk().unwrap_or(&[0; 2]),
            ),
        };
        Matrices { address: self.address, count: 1, step: 0, shape, strides }
    }

    /// The extents of the axes before the last two.
    #[inline]
    pub fn batch(&self) -> &[usize] {
        &self.shape()[..self.layout.rank().saturating_sub(2)]
    }

    /// Checks that `other` has this type and device.
    #[inline(always)]
    pub fn expect_alike(&self, op: &'static str, other: &Operand) -> Result<()> {
        other.expect_type(op, self.dtype)?;
        self.device.expect(op, other.device)
    }

    /// Checks that the elements are of `dtype`.
    #[inline(always)]
    pub fn expect_type(&self, op: &'static str, dtype: DType) -> Result<()> {
        if self.dtype == dtype { Ok(()) } else { Err(Error::wrong_type(op, dtype, self.dtype)) }
    }
}
