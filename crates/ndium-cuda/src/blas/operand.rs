//! Operands as cuBLAS takes them: column-major, with positive strides, and aligned to an element's whole size.
//!
//! A row-major matrix is the transpose of a column-major one, so each routine turns its problem to suit its
//! operands. What is still unsuitable is copied. A vector goes as a row, whose leading dimension is its stride.

use ndium_core::primitive::Factor;
use ndium_core::{Buffer, DType, Kind, Result};

use crate::Gpu;
use crate::stack::{self, Stack};

/// The matrices that a factor stands for, and whether they are still to be conjugated.
#[derive(Clone, Copy)]
pub struct Meant {
    pub stack: Stack,
    pub conjugated: bool,
}

impl Meant {
    pub fn new(dtype: DType, factor: Factor) -> Meant {
        Meant::from(Stack::of(dtype, factor.meant())).conjugate_if(factor.conjugated)
    }

    /// The factor as it is stored, without its transposition.
    pub fn stored(dtype: DType, factor: Factor) -> Meant {
        Meant::new(dtype, Factor { transposed: false, ..factor })
    }

    pub fn t_if(self, transposed: bool) -> Meant {
        Meant { stack: self.stack.t_if(transposed), ..self }
    }

    pub fn conjugate_if(self, conjugate: bool) -> Meant {
        Meant {
            conjugated: self.conjugated ^ (conjugate && self.stack.dtype.kind() == Kind::Complex),
            ..self
        }
    }

    pub fn narrow(self, axis: usize, range: std::ops::Range<usize>) -> Meant {
        Meant { stack: self.stack.narrow(axis, range), ..self }
    }
}

impl From<Stack> for Meant {
    fn from(stack: Stack) -> Meant {
        Meant { stack, conjugated: false }
    }
}

/// The leading dimension of `x`, if cuBLAS can take it as it is.
pub fn lead(x: Stack) -> Option<i64> {
    let ([count, rows, columns], [step, down, across]) = (x.shape, x.strides);
    let lead = if columns == 1 { rows as isize } else { across };
    let suits = (rows == 1 || down == 1) && lead >= rows as isize && (count == 1 || step >= 0);
    (suits && x.is_aligned_to(x.dtype.size())).then_some(lead as i64)
}

/// Whether cuBLAS can take only the transpose of `x` as it is.
pub fn is_by_rows(x: Stack) -> bool {
    lead(x).is_none() && lead(x.t()).is_some()
}

/// Matrices that cuBLAS can take.
pub struct Operand {
    stack: Stack,
    pub lead: i64,
    copy: Option<Buffer>,
}

impl Operand {
    /// `x` itself if it suits, and otherwise room for it.
    fn place(gpu: &Gpu, x: Meant) -> Result<Operand> {
        if let Some(lead) = lead(x.stack).filter(|_| !x.conjugated) {
            return Ok(Operand { stack: x.stack, lead, copy: None });
        }
        let (buffer, stack) = Stack::allocate(gpu, x.stack.dtype, x.stack.shape)?;
        Ok(Operand { stack, lead: stack.rows() as i64, copy: Some(buffer) })
    }

    /// The values of `x`. A matrix that is repeated is copied at most once.
    ///
    /// # Safety
    /// `x` is not empty, and lies in live memory of the GPU.
    pub unsafe fn input(gpu: &Gpu, mut x: Meant) -> Result<Operand> {
        if x.stack.strides[0] == 0 {
            x = x.narrow(0, 0..1);
        }
        let operand = Operand::place(gpu, x)?;
        if operand.copy.is_some() {
            // SAFETY: the caller's conditions, and the copy is new.
            unsafe { stack::copy(gpu, x.stack, x.conjugated, operand.stack)? };
        }
        Ok(operand)
    }

    /// Lets `call` write the values of `x`. It finds the old ones there if it `reads`.
    ///
    /// # Safety
    /// As for [`Operand::input`], and `x` may be written.
    pub unsafe fn output(
        gpu: &Gpu,
        x: Meant,
        reads: bool,
        call: impl FnOnce(&Operand) -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe {
            let operand = if reads { Operand::input(gpu, x)? } else { Operand::place(gpu, x)? };
            call(&operand)?;
            if operand.copy.is_some() {
                stack::copy(gpu, operand.stack, x.conjugated, x.stack)
            } else {
                Ok(())
            }
        }
    }

    pub fn pointer<T>(&self) -> *mut T {
        self.stack.address.0.cast()
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> [i64; 2] {
        [self.stack.rows() as i64, self.stack.columns() as i64]
    }

    /// The distance between matrices.
    pub fn step(&self) -> i64 {
        if self.stack.shape[0] == 1 { 0 } else { self.stack.strides[0] as i64 }
    }
}

#[cfg(test)]
mod tests {
    use ndium_core::Address;

    use super::*;

    #[test]
    fn leading_dimensions() {
        let stack =
            |shape, strides| Stack { dtype: DType::ComplexF64, address: Address::NOWHERE, shape, strides };
        assert_eq!(lead(stack([2, 3, 4], [0, 1, 5])), Some(5));
        assert_eq!(lead(stack([1, 3, 1], [-7, 1, 0])), Some(3));
        assert_eq!(lead(stack([1, 1, 1 << 33], [0, -1, 1 << 32])), Some(1 << 32));
        for strides in [[12, 1, 2], [12, 1, 0], [12, 1, -3], [24, 2, 6], [-12, 1, 3]] {
            assert_eq!(lead(stack([2, 3, 4], strides)), None);
        }
        assert_eq!(lead(Stack { address: Address::NOWHERE.offset(8), ..stack([1; 3], [1; 3]) }), None);
        assert!(is_by_rows(stack([2, 3, 4], [12, 4, 1])));
    }
}
