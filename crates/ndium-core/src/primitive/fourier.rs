//! Discrete Fourier transforms.

pub use ndium_host::options::Direction;

use super::{Inference, is_dense, is_lapack};
use crate::layout::PerAxis;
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
    /// The type of the result, if the input's suits.
    fn result(self, dtype: DType) -> Option<DType> {
        let [from, to] = match self.direction {
            Direction::FromReal => [dtype.real(), dtype.complex()],
            Direction::ToReal => [dtype.complex(), dtype.real()],
            _ => [dtype.complex(); 2],
        };
        (self.len > 0 && is_lapack(from) && dtype == from).then_some(to)
    }

    pub(super) fn infer(self, mut inference: Inference<'_>) -> Result<()> {
        let (x, is_in_place): (&Operand, _) = match (inference.inputs, inference.targets) {
            ([x], []) => (x, false),
            ([], [x]) if is_dense(x) => (x, true),
            _ => return Err(inference.misfit()),
        };
        let ([read, written], Some(to)) = (self.direction.extents(self.len), self.result(x.dtype)) else {
            return Err(inference.misfit());
        };
        inference
            .expect(matches!(*x.shape(), [_, len, _] if len == read) && (!is_in_place || x.dtype == to))?;
        if is_in_place { Ok(()) } else { inference.dense(to, &[x.shape()[0], written, x.shape()[2]]) }
    }
}

/// A transform over two or three adjacent axes, none of length 1. The result is in C order.
#[derive(Clone, Copy, Debug)]
pub struct GridTransform {
    /// What is done along the last of them, with the scale of the whole. The others get the complex transform of the
    /// same sign, which comes before a transform to real numbers.
    pub along_last: Transform,
    /// The first and the last.
    pub axes: [usize; 2],
}

impl GridTransform {
    /// The most axes that one may have.
    pub const MOST_AXES: usize = 3;

    pub(super) fn infer(self, x: &Operand, mut inference: Inference<'_>) -> Result<()> {
        let (Transform { direction, len, .. }, [first, last]) = (self.along_last, self.axes);
        let ([read, written], mut shape) = (direction.extents(len), PerAxis::from(x.shape()));
        let (Some(to), Some([leading @ .., extent])) =
            (self.along_last.result(x.dtype), shape.get_mut(first..=last))
        else {
            return Err(inference.misfit());
        };
        let fits = *extent == read && len > 1 && leading.iter().all(|&len| len > 1);
        inference.expect(fits && (1..Self::MOST_AXES).contains(&leading.len()))?;
        *extent = written;
        inference.dense(to, &shape)
    }
}
