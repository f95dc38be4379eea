//! The BLAS, on `ndium-blas`.

use ndium_blas::{self as kernels, ModifiedGivens, Real};
use ndium_core::primitive::{Blas, Factor, for_each_product};
use ndium_core::{Operand, Result, Scalar, with_type};

use crate::matrices::{matrix, matrix_mut, stack, stack_mut, vector, vector_mut};
use crate::{small, structured};

macro_rules! typed {
    ($class:ident, $dtype:ident, $T:ident => $call:expr) => {
        // SAFETY: the operands are live and of this type, and those that are written overlap no others.
        with_type!($class, $dtype, $T => unsafe { $call }).expect("the routine is defined for the type")
    };
}

/// Runs a routine, and returns any value that it gives.
///
/// It is inlined, so that a caller who knows the routine and the type is left with the call of a kernel. It takes no
/// `Call`, which would keep the routine in memory, where the optimiser cannot see which it is. Products are too large for that.
///
/// # Safety
/// The operands are those of a valid call of this routine.
#[inline(always)]
pub unsafe fn blas(routine: Blas, inputs: &[&Operand], outputs: &[&Operand]) -> Result<Option<Scalar>> {
    let dtype = inputs.first().unwrap_or_else(|| &outputs[0]).dtype;
    let value = match routine {
        Blas::Dot(false) => {
            typed!(field, dtype, T => Scalar::new(kernels::dot::<T>(vector(inputs[0]), vector(inputs[1]))))
        }
        Blas::Dot(true) => {
            typed!(field, dtype, T => Scalar::new(kernels::dotc::<T>(vector(inputs[0]), vector(inputs[1]))))
        }
        Blas::Asum => typed!(field, dtype, T => Scalar::new(kernels::asum::<T>(vector(inputs[0])))),
        Blas::Nrm2 => typed!(field, dtype, T => Scalar::new(kernels::nrm2::<T>(vector(inputs[0])))),
        Blas::Extreme(largest) => {
            let index = typed!(field, dtype, T => if largest { kernels::iamax::<T>(vector(inputs[0])) } else { kernels::iamin::<T>(vector(inputs[0])) });
            Scalar::new(index.unwrap_or(0) as i64)
        }
        _ => {
            match routine {
                Blas::Axpy(alpha) => {
                    // SAFETY: both are live vectors of the type of `alpha`, and the output overlaps nothing.
                    if unsafe { small::axpy(alpha, inputs[0], outputs[0]) }.is_none() {
                        typed!(halves, dtype, T => kernels::axpy::<T>(alpha.get(), vector(inputs[0]), vector_mut(outputs[0])))
                    }
                }
                Blas::Scal(alpha) if alpha.dtype() == dtype => {
                    typed!(field, dtype, T => kernels::scal::<T>(alpha.get(), vector_mut(outputs[0])))
                }
                Blas::Scal(alpha) => {
                    typed!(field, dtype, T => kernels::scal_real::<T>(Real::of(alpha.to_complex().re), vector_mut(outputs[0])))
                }
                Blas::Copy => {
                    typed!(field, dtype, T => kernels::copy::<T>(vector(inputs[0]), vector_mut(outputs[0])))
                }
                Blas::Swap => {
                    typed!(field, dtype, T => kernels::swap::<T>(vector_mut(outputs[0]), vector_mut(outputs[1])))
                }
                Blas::Rot([[a, b], [c, d]]) => typed!(field, dtype, T => {
                    let h = ModifiedGivens::Full([[Real::of(a), Real::of(b)], [Real::of(c), Real::of(d)]]);
                    kernels::rotm::<T>(vector_mut(outputs[0]), vector_mut(outputs[1]), h)
                }),
                // SAFETY: the caller's condition.
                Blas::Gemv(scalars, trans) => unsafe {
                    gemv(scalars, trans.of(inputs[0]), inputs[1], outputs[0])
                },
                Blas::Structured(routine, scalars, trans) => {
                    typed!(lapack, dtype, T => structured::run::<T>(routine, scalars, trans, inputs, outputs[0]))
                }
                // SAFETY: the caller's condition.
                _ => unsafe { products(routine, [inputs[0], inputs[1], outputs[0]]) }?,
            }
            return Ok(None);
        }
    };
    Ok(Some(value))
}

/// # Safety
/// As for [`blas`].
#[inline(never)]
unsafe fn gemv([alpha, beta]: [Scalar; 2], a: Factor, x: &Operand, y: &Operand) {
    let (dtype, conj) = (y.dtype, a.conjugated.into());
    typed!(field, dtype, T => kernels::gemv::<T>(alpha.get(), matrix(a.meant()), conj, vector(x), beta.get(), vector_mut(y)))
}

/// # Safety
/// As for [`blas`].
#[inline(never)]
unsafe fn products(routine: Blas, operands: [&Operand; 3]) -> Result<()> {
    let dtype = operands[0].dtype;
    let is_plain = matches!(routine, Blas::Matmul) && dtype.is_field() && dtype == dtype.working();
    for_each_product(
        routine,
        operands,
        #[inline(always)]
        |[alpha, beta], [a, b], c| {
            let (conj_a, conj_b, a, b) = (a.conjugated.into(), b.conjugated.into(), a.meant(), b.meant());
            if is_plain && c.count == 1 {
                typed!(lapack, dtype, T => kernels::product::<T>(matrix(a), matrix(b), matrix_mut(c)));
                return Ok(());
            }
            typed!(number, dtype, T => if c.count == 1 {
                kernels::gemm::<T>(alpha.get(), matrix(a), conj_a, matrix(b), conj_b, beta.get(), matrix_mut(c));
            } else {
                kernels::gemm_batched::<T>(alpha.get(), stack(a), conj_a, stack(b), conj_b, beta.get(), stack_mut(c));
            });
            Ok(())
        },
    )
}
