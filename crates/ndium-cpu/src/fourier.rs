//! Fourier transforms, handed to `ndium-fft`.

use ndium_core::backend::{Direction, Fourier, Transform};
use ndium_core::{DType, Error, Result};
use ndium_fft::Kind;

use crate::{CPU, Cpu};

impl Fourier for Cpu {
    unsafe fn transform(&self, job: &Transform) -> Result<()> {
        let Transform { direction, precision, len, counts, input, strides, output, scale } = *job;
        let kind = match direction {
            Direction::Forward => Kind::Forward,
            Direction::Inverse => Kind::Inverse,
            Direction::FromReal => Kind::FromReal,
            Direction::ToReal => Kind::ToReal,
        };
        let dense = [direction.extents(len)[1] * counts[1], counts[1], 1].map(|stride| stride as isize);
        let job = ndium_fft::Transform {
            kind,
            len,
            counts,
            input: (input.0, strides),
            output: (output.0, dense),
            scale,
        };
        // SAFETY: the caller's conditions.
        unsafe { job.run(precision != DType::F32) }.map_err(|lack| Error::out_of_memory(lack.bytes, CPU))
    }
}
