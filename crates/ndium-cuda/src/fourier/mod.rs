//! Fourier transforms, on cuFFT.
//!
//! A call is a [`Stack`] whose columns are transformed. Each column is a line, or a grid of two or three axes in C
//! order. cuFFT takes evenly spaced columns with positive strides, from an address aligned as a complex number.
//! Whichever side is otherwise goes through a copy.

mod plans;

use ndium_core::primitive::{Direction, GridTransform, Transform};
use ndium_core::{Op, Operand, Result, Scalar};

pub(crate) use self::plans::Plans;
use self::plans::{Batch, Spacing};
use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;
use crate::stack::{self, Stack};

/// Matrices of several columns each take a call for each, or else one call between two copies. Those copies cost as
/// much as a call when a matrix has about this many bytes.
const ALONE_BYTES: usize = 2 << 20;
/// Up to this many matrices, a call for each is no more launches than that.
const FEW_MATRICES: usize = 3;
/// Beyond 32 bits of elements cuFFT refuses some lengths, so larger batches are halved.
const MOST_ELEMENTS: usize = i32::MAX as usize;

/// The length of a transform along each axis. Axes that it lacks come first, and have length 1.
type Lens = [usize; GridTransform::MOST_AXES];

/// What is done to each column.
struct Grid {
    direction: Direction,
    lens: Lens,
    scale: f64,
}

/// `x` with its axes from `first` to `last` as the columns, if that takes no copy.
fn columns(x: &Operand, [first, last]: [usize; 2]) -> Option<Stack> {
    let shape = x.shape();
    let shape = [&shape[..first], &shape[first..=last], &shape[last + 1..]].map(|part| part.iter().product());
    let (shape, strides) = x.layout.reshape(&shape)?.as_fixed()?;
    Some(Stack { dtype: x.dtype, address: x.address, shape, strides })
}

pub fn accepts(transform: &GridTransform, x: &Operand) -> bool {
    let [first, last] = transform.axes;
    // A transform to real numbers doubles the elements.
    first < last
        && last < x.layout.rank()
        && columns(x, transform.axes).is_some_and(|x| x.rows() <= MOST_ELEMENTS / 2)
}

/// # Safety
/// The operands are those of a valid call, and may be one.
pub unsafe fn run(gpu: &Gpu, transform: &Transform, input: &Operand, output: &Operand) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe { run_on_grids(gpu, &GridTransform { along_last: *transform, axes: [1, 1] }, input, output) }
}

/// # Safety
/// The operands are those of a valid call, which was accepted.
pub unsafe fn run_on_grids(
    gpu: &Gpu,
    transform: &GridTransform,
    input: &Operand,
    output: &Operand,
) -> Result<()> {
    let (Transform { direction, len, scale }, [first, last]) = (transform.along_last, transform.axes);
    let mut lens = [1, 1, len];
    lens[2 - (last - first)..2].copy_from_slice(&input.shape()[first..last]);
    let [input, output] = [input, output].map(|x| columns(x, transform.axes).expect("it was accepted"));
    // SAFETY: the stacks are the whole of those operands.
    unsafe { in_parts(gpu, &Grid { direction, lens, scale }, input, output) }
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
unsafe fn in_parts(gpu: &Gpu, grid: &Grid, input: Stack, output: Stack) -> Result<()> {
    let ([count, _, columns], elements) = (output.shape, grid.lens.iter().product::<usize>());
    let axis = if count > 1 { 0 } else { 2 };
    let extent = output.shape[axis];
    let is_alone = count <= FEW_MATRICES || output.rows() * columns * output.dtype.size() >= ALONE_BYTES;
    let piece = if count > 1 && columns > 1 && is_alone {
        1
    } else if extent > 1 && count * elements * columns > MOST_ELEMENTS {
        extent.div_ceil(2)
    } else {
        // SAFETY: the caller's conditions.
        return unsafe { at_once(gpu, grid, input, output) };
    };
    (0..extent).step_by(piece).try_for_each(|start| {
        let [input, output] = [input, output].map(|x| x.narrow(axis, start..extent.min(start + piece)));
        // SAFETY: the caller's conditions.
        unsafe { in_parts(gpu, grid, input, output) }
    })
}

/// cuFFT never scales. A copy that is needed anyway does, on one side or the other, and otherwise a pass of its own.
///
/// # Safety
/// As for [`in_parts`].
unsafe fn at_once(gpu: &Gpu, grid: &Grid, input: Stack, output: Stack) -> Result<()> {
    let &Grid { direction, lens, scale } = grid;
    // SAFETY: the caller's conditions, and the copies are new.
    unsafe {
        if lens == [1; 3] {
            // The transform of one element is itself, in every norm.
            return match direction {
                Direction::ToReal => {
                    stack::store(gpu, [input], output, |program, [x]| program.apply(Op::RealPart, [x]))
                }
                _ => stack::copy(gpu, input, false, output),
            };
        }
        let room =
            |x: Stack| Stack::allocate(gpu, x.dtype, x.shape).map(|(buffer, copy)| (Some(buffer), copy));
        let (result_buffer, result) = if spacing(output).is_some() { (None, output) } else { room(output)? };
        // cuFFT destroys the input of a transform to real numbers.
        let is_direct = spacing(input).is_some() && direction != Direction::ToReal;
        let (_buffer, source) = match direction {
            _ if is_direct => (None, input),
            Direction::Forward | Direction::Inverse => (None, result),
            _ => room(input)?,
        };
        let copy = |scale: f64, from: Stack, to| match scale {
            1.0 => stack::copy(gpu, from, false, to),
            _ => stack::scale(gpu, Scalar::from_f64(from.dtype.real(), scale), from, to),
        };
        let [before, after] = if is_direct || result_buffer.is_some() { [1.0, scale] } else { [scale, 1.0] };
        if !is_direct {
            copy(before, input, source)?;
        }
        if direction == Direction::ToReal {
            symmetrise(gpu, lens, source)?;
        }
        let sides = [source, result].map(|x| spacing(x).expect("it suits, or was copied"));
        let batch = Batch::new(grid, output.dtype.real(), output.shape[0] * output.columns(), sides);
        gpu.execute(batch, direction == Direction::Inverse, source.address, result.address)?;
        if after != 1.0 || result_buffer.is_some() { copy(after, result, output) } else { Ok(()) }
    }
}

/// Gives half spectra the symmetry without which cuFFT's transform to real numbers is undefined.
///
/// # Safety
/// `spectra` is live and has no gaps, and each column is the half spectrum of a grid with these lengths.
unsafe fn symmetrise(gpu: &Gpu, lens: Lens, spectra: Stack) -> Result<()> {
    let file = include_str!("../kernels/hermitian.cu");
    let kernel = Kernel { name: "symmetrise", file, types: &[("T", spectra.dtype)], ..Kernel::default() };
    let items = spectra.shape[0] * spectra.columns() * lens[0] * lens[1];
    let arguments =
        Arguments::default().address(spectra.address).size(items).structure(lens.map(|len| len as u64));
    // SAFETY: the caller's conditions.
    unsafe { gpu.launch(&kernel, items, arguments) }
}
