//! Strided matrices on a GPU, and the element-wise work that readies them for NVIDIA's libraries.
//!
//! The `unsafe` functions need stacks that are not empty and lie in live memory of the GPU, and an output that
//! overlaps an input only element for element.

use std::ops::Range;

use ndium_core::layout::AxisSet;
use ndium_core::plan::Plan;
use ndium_core::{
    Address, Buffer, DType, Kind, Layout, Matrices, Op, Operand, Program, Reduction, Result, Scalar, Value,
};

use crate::{Gpu, primitives};

/// Equally spaced matrices. The axes are the matrices, their rows and their columns.
#[derive(Clone, Copy)]
pub struct Stack {
    pub dtype: DType,
    pub address: Address,
    pub shape: [usize; 3],
    pub strides: [isize; 3],
}

impl Stack {
    pub fn of(dtype: DType, x: Matrices) -> Stack {
        let (shape, strides) = ([x.count, x.shape[0], x.shape[1]], [x.step, x.strides[0], x.strides[1]]);
        Stack { dtype, address: x.address, shape, strides }
    }

    /// A vector of level 1.
    pub fn column(x: &Operand) -> Stack {
        let (len, stride) = x.vector();
        Stack { dtype: x.dtype, address: x.address, shape: [1, len, 1], strides: [0, stride, 0] }
    }

    /// Uninitialised column-major matrices with no gaps, and the buffer that holds them.
    pub fn allocate(gpu: &Gpu, dtype: DType, shape: [usize; 3]) -> Result<(Buffer, Stack)> {
        let buffer = gpu.take(shape.into_iter().fold(dtype.size(), usize::saturating_mul))?;
        let (address, strides) = (buffer.start(), [shape[1] * shape[2], 1, shape[1]].map(|n| n as isize));
        Ok((buffer, Stack { dtype, address, shape, strides }))
    }

    pub fn rows(self) -> usize {
        self.shape[1]
    }

    pub fn columns(self) -> usize {
        self.shape[2]
    }

    /// Each matrix transposed.
    pub fn t(mut self) -> Stack {
        self.shape.swap(1, 2);
        self.strides.swap(1, 2);
        self
    }

    pub fn t_if(self, transposed: bool) -> Stack {
        if transposed { self.t() } else { self }
    }

    pub fn narrow(mut self, axis: usize, range: Range<usize>) -> Stack {
        self.address =
            self.address.offset(range.start as isize * self.strides[axis] * self.dtype.size() as isize);
        self.shape[axis] = range.len();
        self
    }

    /// The matrices from last to first.
    pub fn reversed(self) -> Stack {
        let last = self.narrow(0, self.shape[0] - 1..self.shape[0]);
        Stack { address: last.address, strides: [-self.strides[0], self.strides[1], self.strides[2]], ..self }
    }

    pub fn is_aligned_to(self, bytes: usize) -> bool {
        self.address.0.addr().is_multiple_of(bytes)
    }

    /// The `Matrices` of `matrices.cuh`.
    pub fn words(self) -> [u64; 4] {
        let [step, down, across] = self.strides.map(|stride| stride as u64);
        [self.address.0.addr() as u64, step, down, across]
    }

    fn operand(self, gpu: &Gpu) -> Result<Operand> {
        let layout = Layout::strided("product", &self.shape, &self.strides)?;
        Ok(Operand { address: self.address, device: gpu.device(), layout, dtype: self.dtype })
    }
}

/// Runs `formula`, which is given a value for each input. It is converted to `dtype`, and stored or reduced whole.
unsafe fn run<const N: usize>(
    gpu: &Gpu,
    inputs: [Stack; N],
    (dtype, reduction, output): (DType, Option<Reduction>, Stack),
    formula: impl FnOnce(&mut Program, [Value; N]) -> Result<Value>,
) -> Result<()> {
    let mut program = Program::default();
    let values = std::array::from_fn(|i| program.input(i, inputs[i].dtype));
    let value = formula(&mut program, values)?;
    program.output(value, dtype, reduction);
    let operands = inputs.iter().chain([&output]).map(|x| x.operand(gpu)).collect::<Result<Vec<_>>>()?;
    let operands: Vec<_> = operands.iter().collect();
    let (read, written) = operands.split_at(N);
    let plan = match reduction {
        Some(reduction) => {
            Plan::reduce(read, written, read[0].shape(), AxisSet::ALL, reduction.is_positional())
        }
        None => Plan::map(read, written),
    };
    // SAFETY: the stacks are live, and the plan is theirs.
    unsafe { primitives::run(gpu, &program, program.scalars(), &plan, &plan.starts(read, written)) }
}

/// Stores `formula` of the inputs' elements in each element of `output`.
pub unsafe fn store<const N: usize>(
    gpu: &Gpu,
    inputs: [Stack; N],
    output: Stack,
    formula: impl FnOnce(&mut Program, [Value; N]) -> Result<Value>,
) -> Result<()> {
    // SAFETY: the stacks are live.
    unsafe { run(gpu, inputs, (output.dtype, None, output), formula) }
}

/// Reduces `formula` of the elements of some vectors, as a `dtype`, to one value, and waits for it.
pub unsafe fn measure<const N: usize>(
    gpu: &Gpu,
    reduction: Reduction,
    inputs: [Stack; N],
    dtype: DType,
    formula: impl FnOnce(&mut Program, [Value; N]) -> Result<Value>,
) -> Result<Scalar> {
    let mut result = Scalar::zero(reduction.result(dtype));
    let (_buffer, output) = Stack::allocate(gpu, result.dtype(), [1; 3])?;
    // SAFETY: the stacks are live, and the output is one element of the result's type.
    unsafe {
        run(gpu, inputs, (dtype, Some(reduction), output), formula)?;
        gpu.copy_out(output.address, result.as_mut_ptr(), result.dtype().size())?;
    }
    Ok(result)
}

/// `to = from`, conjugated if asked, and converted to the type of `to`.
pub unsafe fn copy(gpu: &Gpu, from: Stack, conjugate: bool, to: Stack) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        store(gpu, [from], to, |program, [x]| if conjugate { program.apply(Op::Conj, [x]) } else { Ok(x) })
    }
}

/// `to = factor from`. A real factor scales each part alone, so that an infinite part does not make the other NaN.
pub unsafe fn scale(gpu: &Gpu, factor: Scalar, from: Stack, to: Stack) -> Result<()> {
    let formula = |program: &mut Program, [x]: [Value; 1]| {
        if from.dtype.kind() != Kind::Complex || factor.to_complex().im != 0.0 {
            let factor = program.scalar(factor);
            return program.apply(Op::Multiply, [factor, x]);
        }
        let factor = program.scalar(Scalar::from_f64(from.dtype.real(), factor.to_complex().re));
        let [re, im] = [Op::RealPart, Op::ImagPart]
            .map(|op| program.apply(op, [x]).and_then(|part| program.apply(Op::Multiply, [factor, part])));
        program.apply(Op::Compose, [re?, im?])
    };
    // SAFETY: the caller's conditions.
    unsafe { store(gpu, [from], to, formula) }
}
