//! One call of a solver, and its working storage.

use std::ops::Range;

use ndium_core::primitive::Matrices;
use ndium_core::{Address, Buffer, DType, Error, Result};

use super::verdict::Verdict;
use crate::Gpu;
use crate::blas::{self, Meant};
use crate::stack::Stack;

/// What a kernel takes for a null pointer.
pub const NULL: Address = Address(std::ptr::null_mut());

/// Matrices that a kernel is given and does not read.
pub const UNREAD: Matrices = Matrices { address: NULL, count: 0, step: 0, shape: [0; 2], strides: [0; 2] };

/// Working storage: dense matrices in Fortran's order. Each is aligned to the size of its elements, as
/// NVIDIA's complex types must be.
pub struct Work {
    _buffer: Buffer,
    pub dtype: DType,
    pub matrices: Matrices,
}

impl Work {
    pub fn shape(&self) -> [usize; 2] {
        self.matrices.shape
    }

    /// Where a matrix starts.
    pub fn at(&self, matrix: usize) -> Address {
        self.matrices.address.offset(self.matrices.step * (matrix * self.dtype.size()) as isize)
    }

    /// These rows and columns of each matrix.
    pub fn part(&self, rows: Range<usize>, columns: Range<usize>) -> Matrices {
        part(self.dtype, self.matrices, rows, columns)
    }
}

/// These rows and columns of each matrix of `a`.
pub fn part(dtype: DType, a: Matrices, rows: Range<usize>, columns: Range<usize>) -> Matrices {
    let corner = Stack::of(dtype, a).narrow(1, rows).narrow(2, columns);
    Matrices { address: corner.address, shape: [corner.rows(), corner.columns()], ..a }
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub gpu: &'a Gpu,
    /// The operation that an error names.
    pub op: &'static str,
    pub dtype: DType,
    /// The matrices still worked on: all, or those before the first that is known to have failed.
    pub count: usize,
    pub verdict: &'a Verdict<'a>,
}

impl Job<'_> {
    /// Waits for the findings so far, and drops the first matrix that has failed with all after it. So cuSOLVER never
    /// sees NaN, and an earlier matrix that fails later is still the one named.
    pub fn screen(&mut self) -> Result<()> {
        if let Err((matrix, _)) = self.verdict.outcome(self.op)? {
            self.count = matrix;
        }
        Ok(())
    }

    /// The elements in a matrix. Our kernels and much of cuSOLVER count them in 32 bits.
    pub fn elements(&self, [rows, columns]: [usize; 2]) -> Result<usize> {
        const REMEDY: &str =
            "a matrix must have fewer than 2^31 elements there; copy it to the CPU with `to_device`";
        let elements = rows.checked_mul(columns).filter(|&elements| i32::try_from(elements).is_ok());
        elements.ok_or_else(|| Error::unsupported(self.op, self.gpu.device(), REMEDY))
    }

    /// Uninitialised memory, with this many bytes for each matrix.
    pub fn take(&self, bytes: usize) -> Result<Buffer> {
        self.gpu.take(self.count.saturating_mul(bytes))
    }

    /// [`take`](Self::take), with every byte set to `value`.
    pub fn take_filled(&self, bytes: usize, value: u8) -> Result<Buffer> {
        match self.count {
            0 => Ok(Buffer::EMPTY),
            count => self.gpu.take_filled(count.saturating_mul(bytes), value),
        }
    }

    /// Uninitialised working storage.
    pub fn work(&self, dtype: DType, shape: [usize; 2]) -> Result<Work> {
        let elements = self.elements(shape)?;
        let buffer = self.take(elements * dtype.size())?;
        let strides = [1, shape[0] as isize];
        let matrices =
            Matrices { address: buffer.start(), count: self.count, step: elements as isize, shape, strides };
        Ok(Work { _buffer: buffer, dtype, matrices })
    }

    /// An output that the caller gave by its address.
    pub fn output(&self, address: Address, shape: [usize; 2]) -> Matrices {
        let step = (shape[0] * shape[1]) as isize;
        Matrices { address, count: self.count, step, shape, strides: [shape[1] as isize, 1] }
    }

    /// `c -= a b` for each matrix. Each factor says whether it is conjugated, and any operand may be empty.
    pub unsafe fn subtract_products(&self, factors: [(Matrices, bool); 2], c: Matrices) -> Result<()> {
        let stack = |x| Stack::of(self.dtype, Matrices { count: self.count, ..x });
        let (factors, c) =
            (factors.map(|(x, conjugated)| Meant::from(stack(x)).conjugate_if(conjugated)), stack(c));
        if c.shape.contains(&0) || factors[0].stack.columns() == 0 {
            return Ok(());
        }
        // SAFETY: the caller's conditions.
        unsafe { blas::subtract_product(self.gpu, factors, c) }
    }
}
