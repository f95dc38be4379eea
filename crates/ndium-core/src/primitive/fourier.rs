//! Discrete Fourier transforms, one axis at a time.

pub use ndium_host::options::Direction;

use super::{Inference, is_dense, is_lapack};
use crate::{DType, Operand, Result};

/// Transforms of any length along the middle axis of three, in single or double precision.
///
/// The input has any strides, and the result is in C order. From complex to complex, there may instead be a target in C
/// order and no input.
#[derive(Clone, Copy, Debug)]
pub struct Transform {
    /// Which transform.
    pub direction: Direction,
    /// The length of the transform.
    pub len: usize,
    /// What each result is multiplied by.
    pub scale: f64,
}

impl Transform {
    pub(super) fn infer(self, mut inference: Inference<'_>) -> Result<()> {
        let (x, is_in_place): (&Operand, _) = match (inference.inputs, inference.targets) {
            ([x], []) => (x, false),
            ([], [x]) if is_dense(x) => (x, true),
            _ => return Err(inference.misfit()),
        };
        let ([read, written], real, complex) =
            (self.direction.extents(self.len), x.dtype.real(), x.dtype.complex());
        let [from, to]: [DType; 2] = match self.direction {
            Direction::FromReal => [real, complex],
            Direction::ToReal => [complex, real],
            _ => [complex; 2],
        };
        let fits = self.len > 0 && matches!(*x.shape(), [_, len, _] if len == read);
        inference.expect(fits && is_lapack(from) && x.dtype == from && (!is_in_place || from == to))?;
        if is_in_place { Ok(()) } else { inference.dense(to, &[x.shape()[0], written, x.shape()[2]]) }
    }
}
