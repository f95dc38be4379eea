//! Fourier transforms, on cuFFT.
//!
//! A call is a [`Stack`] whose columns are transformed. cuFFT takes evenly spaced lines with positive strides, from
//! an address aligned as a complex number. Whichever side is otherwise goes through a copy.

mod plans;

use ndium_core::primitive::{Direction, Transform};
use ndium_core::{Op, Operand, Result, Scalar};

pub(crate) use self::plans::Plans;
use self::plans::{Batch, Spacing};
use crate::Gpu;
use crate::stack::{self, Stack};

/// A matrix of this many elements is worth a call of its own, if that saves copying it.
const ALONE: usize = 1 << 16;
/// Beyond 32 bits of elements cuFFT refuses some lengths, so larger batches are halved.
const MOST_ELEMENTS: usize = i32::MAX as usize;

/// # Safety
/// The operands are those of a valid call, and may be one.
pub unsafe fn run(gpu: &Gpu, transform: &Transform, input: &Operand, output: &Operand) -> Result<()> {
    let [input, output] = [input, output].map(|x| {
        let (shape, strides) = x.layout.as_fixed().expect("there are three axes");
        Stack { dtype: x.dtype, address: x.address, shape, strides }
    });
    // SAFETY: the stacks are the whole of those operands.
    unsafe { in_parts(gpu, transform, input, output) }
}

/// How the columns of `x` are spaced, if cuFFT can take them as they are.
fn spacing(x: Stack) -> Option<Spacing> {
    let ([count, rows, columns], [step, stride, across]) = (x.shape, x.strides);
    let distance = match (count, columns) {
        (1, 1) => stride.checked_mul(rows as isize)?,
        (_, 1) => step,
        _ if count == 1 || across.checked_mul(columns as isize) == Some(step) => across,
        _ => return None,
    };
    let suits = stride > 0 && distance > 0 && x.is_aligned_to(x.dtype.complex().size());
    suits.then_some(Spacing { stride: stride as i64, distance: distance as i64 })
}

/// # Safety
/// The stacks are the same part of the call's input and output.
unsafe fn in_parts(gpu: &Gpu, transform: &Transform, input: Stack, output: Stack) -> Result<()> {
    let [count, _, columns] = output.shape;
    let axis = if count > 1 { 0 } else { 2 };
    let extent = output.shape[axis];
    let piece = if count > 1 && columns > 1 && transform.len * columns >= ALONE {
        1
    } else if extent > 1 && count * transform.len * columns > MOST_ELEMENTS {
        extent.div_ceil(2)
    } else {
        // SAFETY: the caller's conditions.
        return unsafe { at_once(gpu, transform, input, output) };
    };
    (0..extent).step_by(piece).try_for_each(|start| {
        let [input, output] = [input, output].map(|x| x.narrow(axis, start..extent.min(start + piece)));
        // SAFETY: the caller's conditions.
        unsafe { in_parts(gpu, transform, input, output) }
    })
}

/// # Safety
/// As for [`in_parts`].
unsafe fn at_once(gpu: &Gpu, transform: &Transform, input: Stack, output: Stack) -> Result<()> {
    let (direction, len) = (transform.direction, transform.len);
    let room = |x: Stack| Stack::allocate(gpu, x.dtype, x.shape).map(|(buffer, copy)| (Some(buffer), copy));
    let (result_buffer, result) = if spacing(output).is_some() { (None, output) } else { room(output)? };
    // cuFFT destroys the input of a transform to real numbers.
    let is_direct = spacing(input).is_some() && direction != Direction::ToReal;
    let (_buffer, source) = match direction {
        _ if is_direct => (None, input),
        Direction::Forward | Direction::Inverse => (None, result),
        _ => room(input)?,
    };
    // SAFETY: the caller's conditions, and the copies are new.
    unsafe {
        let real_parts =
            |from, to| stack::store(gpu, [from], to, |program, [x]| program.apply(Op::RealPart, [x]));
        if len == 1 && direction == Direction::ToReal {
            real_parts(input, result)?;
        } else if len == 1 {
            stack::copy(gpu, input, false, result)?;
        } else {
            if !is_direct {
                stack::copy(gpu, input, false, source)?;
            }
            if direction == Direction::ToReal {
                // cuFFT's result is undefined unless the first term, and the last of an even length, are real.
                let mut ends = source.narrow(1, 0..2 - len % 2);
                ends.strides[1] = (len / 2) as isize;
                real_parts(ends, ends)?;
            }
            let sides = [source, result].map(|x| spacing(x).expect("it suits, or was copied"));
            let batch = Batch::new(transform, output.dtype.real(), output.shape[0] * output.columns(), sides);
            gpu.execute(batch, direction == Direction::Inverse, source.address, result.address)?;
        }
        if transform.scale != 1.0 {
            stack::scale(gpu, Scalar::from_f64(output.dtype.real(), transform.scale), result, output)
        } else if result_buffer.is_some() {
            stack::copy(gpu, result, false, output)
        } else {
            Ok(())
        }
    }
}
