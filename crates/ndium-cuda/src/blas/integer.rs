//! Products of integer matrices, which wrap. cuBLAS has none that do.

use ndium_core::layout::AxisSet;
use ndium_core::plan::Plan;
use ndium_core::{Layout, Op, Operand, Program, Reduction, Result, Scalar};

use super::is_zero;
use crate::kernels::Kernel;
use crate::runtime::Arguments;
use crate::stack::{self, Stack};
use crate::{Gpu, primitives};

/// A block's threads stand in rows of this many, and each sums a square of results with this side.
const ACROSS: usize = 16;
const SIDE: usize = 4;
/// From this inner dimension, a tile's walk along it takes longer than a reduction's launches.
const LONG: usize = 1024;

/// Thin matrices would leave most of a tile idle, and a few tiles of long sums most of the GPU.
fn suits_tiles(gpu: &Gpu, c: Stack, inner: usize) -> bool {
    let tiles = c.shape[0] * c.rows().div_ceil(ACROSS * SIDE) * c.columns().div_ceil(ACROSS * SIDE);
    c.rows().min(c.columns()) >= ACROSS && (inner < LONG || tiles > gpu.multiprocessors() / 8)
}

pub unsafe fn gemm(gpu: &Gpu, [alpha, beta]: [Scalar; 2], a: Stack, b: Stack, c: Stack) -> Result<()> {
    // SAFETY: the caller's conditions, and the sums are new.
    unsafe {
        if suits_tiles(gpu, c, a.columns()) {
            return tiled(gpu, [alpha, beta], a, b, c);
        } else if is_zero(beta) {
            return reduced(gpu, alpha, a, b, c);
        }
        let (_buffer, sums) = Stack::allocate(gpu, c.dtype, c.shape)?;
        reduced(gpu, alpha, a, b, sums)?;
        stack::store(gpu, [sums, c], c, |program, [sum, old]| {
            let beta = program.scalar(beta);
            program.apply(Op::Multiply, [beta, old]).and_then(|kept| program.apply(Op::Add, [sum, kept]))
        })
    }
}

unsafe fn tiled(gpu: &Gpu, [alpha, beta]: [Scalar; 2], a: Stack, b: Stack, c: Stack) -> Result<()> {
    let block = gpu.block();
    let tiles = [c.rows().div_ceil(block / ACROSS * SIDE), c.columns().div_ceil(ACROSS * SIDE)];
    let blocks = c.shape[0] * tiles[0] * tiles[1];
    let constants = [("THREADS", block), ("ACROSS", ACROSS), ("SIDE", SIDE)];
    let file = concat!(include_str!("../kernels/matrices.cuh"), include_str!("../kernels/integer_gemm.cu"));
    let kernel =
        Kernel { name: "integer_gemm", file, types: &[("T", c.dtype)], constants: &constants, program: None };
    let sizes = [c.rows(), c.columns(), a.columns(), tiles[0], tiles[1], blocks].map(|size| size as u64);
    let arguments = Arguments::default().structure(a.words()).structure(b.words()).structure(c.words());
    // SAFETY: the caller's conditions. The kernel keeps within the sizes.
    unsafe {
        gpu.launch_blocks(
            &kernel,
            blocks,
            block,
            arguments.structure(sizes).scalars(&[alpha]).scalars(&[beta]),
        )
    }
}

/// `c = alpha a b` as a sum over a fourth axis.
unsafe fn reduced(gpu: &Gpu, alpha: Scalar, a: Stack, b: Stack, c: Stack) -> Result<()> {
    let ([count, m, n], k) = (c.shape, a.columns());
    let operand = |x: Stack, shape: [usize; 4], strides: [isize; 4]| {
        Layout::strided("matmul", &shape, &strides).map(|layout| Operand {
            address: x.address,
            device: gpu.device(),
            layout,
            dtype: c.dtype,
        })
    };
    let inputs = [
        &operand(a, [count, m, 1, k], [a.strides[0], a.strides[1], 0, a.strides[2]])?,
        &operand(b, [count, 1, n, k], [b.strides[0], 0, b.strides[2], b.strides[1]])?,
    ];
    let (outputs, shape) =
        ([&operand(c, [count, m, n, 1], [c.strides[0], c.strides[1], c.strides[2], 0])?], [count, m, n, k]);
    let plan = Plan::reduce(&inputs, &outputs, &shape, AxisSet::resolve("matmul", [3], &shape)?, false);
    let mut program = Program::default();
    let (factors, alpha) = ([0, 1].map(|input| program.input(input, c.dtype)), program.scalar(alpha));
    let term =
        program.apply(Op::Multiply, factors).and_then(|term| program.apply(Op::Multiply, [alpha, term]))?;
    program.output(term, c.dtype, Some(Reduction::Sum));
    // SAFETY: the operands are the stacks, which are live.
    unsafe { primitives::run(gpu, &program, program.scalars(), &plan, &plan.starts(&inputs, &outputs)) }
}
