//! The BLAS, on `ndium-blas`.
//!
//! The methods are inlined, so that a caller who knows the type reaches its kernel with no dispatch.

use ndium_blas::{self as kernels, Float, Magnitude, ModifiedGivens, Real};
use ndium_core::backend::{Blas, Factor, Matrices, Structured, Vector};
use ndium_core::{DType, Result, Scalar, with_type};

use crate::backend::Cpu;
use crate::matrices::{matrix, matrix_mut, stack, stack_mut, vector, vector_mut};
use crate::structured;

/// Evaluates a call of a kernel with `T` standing for a floating-point `dtype`.
macro_rules! call {
    ($dtype:expr, $T:ident => $call:expr) => {
        // SAFETY: the conditions of the method that this is in.
        Ok(with_type!(field, $dtype, $T => unsafe { $call }).expect("the BLAS is given floating-point types"))
    };
}

#[inline(always)]
fn magnitude<T: Float>(value: f64) -> Magnitude<T> {
    Real::of(value)
}

impl Blas for Cpu {
    #[inline(always)]
    unsafe fn axpy(&self, alpha: Scalar, x: Vector, y: Vector) -> Result<()> {
        call!(alpha.dtype(), T => kernels::axpy::<T>(alpha.get(), vector(x), vector_mut(y)))
    }

    #[inline(always)]
    unsafe fn scal(&self, dtype: DType, alpha: Scalar, x: Vector) -> Result<()> {
        if alpha.dtype() == dtype {
            call!(dtype, T => kernels::scal::<T>(alpha.get(), vector_mut(x)))
        } else {
            call!(dtype, T => kernels::scal_real::<T>(magnitude::<T>(alpha.to_complex().re), vector_mut(x)))
        }
    }

    #[inline(always)]
    unsafe fn copy(&self, dtype: DType, x: Vector, y: Vector) -> Result<()> {
        call!(dtype, T => kernels::copy::<T>(vector(x), vector_mut(y)))
    }

    #[inline(always)]
    unsafe fn swap(&self, dtype: DType, x: Vector, y: Vector) -> Result<()> {
        call!(dtype, T => kernels::swap::<T>(vector_mut(x), vector_mut(y)))
    }

    #[inline(always)]
    unsafe fn rot(&self, dtype: DType, x: Vector, y: Vector, [[a, b], [c, d]]: [[f64; 2]; 2]) -> Result<()> {
        call!(dtype, T => {
            let h = [[magnitude::<T>(a), magnitude::<T>(b)], [magnitude::<T>(c), magnitude::<T>(d)]];
            kernels::rotm::<T>(vector_mut(x), vector_mut(y), ModifiedGivens::Full(h))
        })
    }

    #[inline(always)]
    unsafe fn dot(&self, dtype: DType, x: Vector, conjugate: bool, y: Vector) -> Result<Scalar> {
        call!(dtype, T => {
            let (x, y) = (vector::<T>(x), vector(y));
            Scalar::new(if conjugate { kernels::dotc(x, y) } else { kernels::dot(x, y) })
        })
    }

    #[inline(always)]
    unsafe fn asum(&self, dtype: DType, x: Vector) -> Result<Scalar> {
        call!(dtype, T => Scalar::new(kernels::asum::<T>(vector(x))))
    }

    #[inline(always)]
    unsafe fn nrm2(&self, dtype: DType, x: Vector) -> Result<Scalar> {
        call!(dtype, T => Scalar::new(kernels::nrm2::<T>(vector(x))))
    }

    #[inline(always)]
    unsafe fn extreme(&self, dtype: DType, x: Vector, largest: bool) -> Result<usize> {
        call!(dtype, T => if largest { kernels::iamax::<T>(vector(x)) } else { kernels::iamin::<T>(vector(x)) }.unwrap_or(0))
    }

    #[inline(always)]
    unsafe fn gemv(&self, alpha: Scalar, a: Factor, x: Vector, beta: Scalar, y: Vector) -> Result<()> {
        call!(alpha.dtype(), T => {
            kernels::gemv::<T>(alpha.get(), matrix(a.meant()), a.conjugated.into(), vector(x), beta.get(), vector_mut(y))
        })
    }

    #[inline(always)]
    unsafe fn gemm(&self, alpha: Scalar, a: Factor, b: Factor, beta: Scalar, c: Matrices) -> Result<()> {
        let (conj_a, conj_b, a, b) = (a.conjugated.into(), b.conjugated.into(), a.meant(), b.meant());
        // SAFETY: the caller's conditions.
        with_type!(number, alpha.dtype(), T => unsafe {
            if c.count == 1 {
                kernels::gemm::<T>(alpha.get(), matrix(a), conj_a, matrix(b), conj_b, beta.get(), matrix_mut(c));
            } else {
                kernels::gemm_batched::<T>(alpha.get(), stack(a), conj_a, stack(b), conj_b, beta.get(), stack_mut(c));
            }
        })
        .expect("products are of numbers");
        Ok(())
    }

    #[inline]
    unsafe fn structured(&self, job: &Structured) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe { structured::run(job) };
        Ok(())
    }
}
