//! Products of general matrices.

use cudarc::cublas::sys::cublasComputeType_t::{
    CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_COMPUTE_64F,
};
use cudarc::cublas::sys::cublasGemmAlgo_t::CUBLAS_GEMM_DFALT;
use cudarc::cublas::sys::{cublasOperation_t, cudaDataType};
use ndium_core::{DType, Result, Scalar};

use super::cublas::{Coefficient, call, operation};
use super::operand::{Meant, Operand, is_by_rows, lead};
use super::{integer, is_zero, rescale};
use crate::Gpu;
use crate::stack::{self, Stack};

/// The first architectures with tensor cores for `bf16` and TF32.
const AMPERE: u32 = 80;

/// `c = alpha a b + beta c`.
pub unsafe fn gemm(gpu: &Gpu, [alpha, beta]: [Scalar; 2], a: Meant, b: Meant, c: Stack) -> Result<()> {
    // SAFETY: the caller's conditions. Reversing all three stacks, or transposing the product, keeps its elements.
    unsafe {
        if a.stack.columns() == 0 || is_zero(alpha) {
            rescale(gpu, beta, c)
        } else if c.dtype.is_integer() {
            integer::gemm(gpu, [alpha, beta], a.stack, b.stack, c)
        } else if c.dtype == DType::BF16 && gpu.architecture < AMPERE {
            widened(gpu, [alpha, beta], [a.stack, b.stack], c)
        } else if c.shape[0] > 1 && c.strides[0] < 0 {
            let [a, b] = [a, b].map(|x| Meant { stack: x.stack.reversed(), ..x });
            gemm(gpu, [alpha, beta], a, b, c.reversed())
        } else if is_by_rows(c) {
            on_cublas(gpu, [alpha, beta], [b.t_if(true), a.t_if(true)], c.t(), gpu.settings().tf32)
        } else {
            on_cublas(gpu, [alpha, beta], [a, b], c, gpu.settings().tf32)
        }
    }
}

/// `c -= a b` for a solver, which needs all its digits whatever the setting `tf32` says. No matrix is empty.
pub unsafe fn subtract_product(gpu: &Gpu, factors: [Meant; 2], c: Stack) -> Result<()> {
    let scalars = [-1.0, 1.0].map(|value| Scalar::from_f64(c.dtype, value));
    // SAFETY: the caller's conditions.
    unsafe { on_cublas(gpu, scalars, factors, c, false) }
}

unsafe fn on_cublas(
    gpu: &Gpu,
    [alpha, beta]: [Scalar; 2],
    [a, b]: [Meant; 2],
    c: Stack,
    tf32: bool,
) -> Result<()> {
    let [count, m, n, k] = [c.shape[0], c.rows(), c.columns(), a.stack.columns()].map(|size| size as i64);
    let kind = match c.dtype {
        DType::F16 => cudaDataType::CUDA_R_16F,
        DType::BF16 => cudaDataType::CUDA_R_16BF,
        DType::F32 => cudaDataType::CUDA_R_32F,
        DType::F64 => cudaDataType::CUDA_R_64F,
        DType::ComplexF32 => cudaDataType::CUDA_C_32F,
        _ => cudaDataType::CUDA_C_64F,
    };
    let compute = match c.dtype.real() {
        DType::F64 => CUBLAS_COMPUTE_64F,
        DType::F32 if gpu.architecture >= AMPERE && tf32 => CUBLAS_COMPUTE_32F_FAST_TF32,
        _ => CUBLAS_COMPUTE_32F,
    };
    let (reads, [alpha, beta]) = (!is_zero(beta), [alpha, beta].map(|value| Coefficient::new(value, false)));
    let (alpha, beta) = (alpha.pointer(), beta.pointer());
    // SAFETY: the caller's conditions, and the operands suit cuBLAS.
    unsafe {
        let ((op_a, a), (op_b, b)) = (factor(gpu, a)?, factor(gpu, b)?);
        #[rustfmt::skip]
        let multiply = |c: &Operand| match count {
            1 => call!(gpu, cublasGemmEx_64(
                op_a, op_b, m, n, k, alpha, a.pointer(), kind, a.lead, b.pointer(), kind, b.lead,
                beta, c.pointer(), kind, c.lead, compute, CUBLAS_GEMM_DFALT,
            )),
            _ => call!(gpu, cublasGemmStridedBatchedEx_64(
                op_a, op_b, m, n, k, alpha, a.pointer(), kind, a.lead, a.step(), b.pointer(), kind, b.lead, b.step(),
                beta, c.pointer(), kind, c.lead, c.step(), count, compute, CUBLAS_GEMM_DFALT,
            )),
        };
        Operand::output(gpu, c.into(), reads, multiply)
    }
}

/// A factor, and what cuBLAS is to do to it.
unsafe fn factor(gpu: &Gpu, x: Meant) -> Result<(cublasOperation_t, Operand)> {
    let transposed = if x.conjugated { lead(x.stack.t()).is_some() } else { is_by_rows(x.stack) };
    // SAFETY: the caller's conditions.
    let operand = unsafe { Operand::input(gpu, if transposed { x.stack.t().into() } else { x })? };
    Ok((operation(transposed, x.conjugated), operand))
}

/// The product of `f32` copies, rounded once.
unsafe fn widened(gpu: &Gpu, scalars: [Scalar; 2], factors: [Stack; 2], c: Stack) -> Result<()> {
    let widen = |x: Stack, reads: bool| -> Result<_> {
        let distinct = if x.strides[0] == 0 { x.narrow(0, 0..1) } else { x };
        let (buffer, mut wide) = Stack::allocate(gpu, DType::F32, distinct.shape)?;
        if reads {
            // SAFETY: the caller's conditions, and the copy is new.
            unsafe { stack::copy(gpu, distinct, false, wide)? };
        }
        if x.strides[0] == 0 {
            (wide.shape[0], wide.strides[0]) = (x.shape[0], 0);
        }
        Ok((buffer, wide))
    };
    let (a, b, wide) = (widen(factors[0], true)?, widen(factors[1], true)?, widen(c, !is_zero(scalars[1]))?);
    // SAFETY: the copies have the shapes of the operands.
    unsafe {
        on_cublas(gpu, scalars, [a.1.into(), b.1.into()], wide.1, false)?;
        stack::copy(gpu, wide.1, false, c)
    }
}
