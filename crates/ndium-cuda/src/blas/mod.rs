//! The BLAS: level 1 and integers on our own kernels, and the rest on cuBLAS.
//!
//! Every `unsafe` function here needs the operands of a valid call. An empty inner dimension
//! or a zero `alpha` never reaches cuBLAS.

pub(crate) mod cublas;
mod gemm;
mod integer;
mod level1;
mod level2;
mod level3;
mod operand;
mod triangles;

use ndium_core::primitive::{Blas, Factor, Routine, for_each_product};
use ndium_core::{Call, Complex, Reduction, Report, Result, Scalar};

pub(crate) use self::gemm::subtract_product;
pub(crate) use self::operand::Meant;
use crate::Gpu;
use crate::stack::{self, Stack};

fn is_zero(value: Scalar) -> bool {
    value.to_complex() == Complex::ZERO
}

fn is_one(value: Scalar) -> bool {
    value.to_complex() == Complex::ONE
}

/// `c = beta c`. A zero `beta` leaves it unread.
unsafe fn rescale(gpu: &Gpu, beta: Scalar, c: Stack) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        if is_zero(beta) {
            stack::store(gpu, [], c, |program, []| Ok(program.scalar(Scalar::zero(c.dtype))))
        } else if is_one(beta) {
            Ok(())
        } else {
            stack::scale(gpu, beta, c, c)
        }
    }
}

pub unsafe fn run(gpu: &Gpu, blas: Blas, call: &Call<'_>) -> Result<Report> {
    let Call { inputs, outputs, .. } = *call;
    let (x, y) = (|i: usize| Stack::column(inputs[i]), |i: usize| Stack::column(outputs[i]));
    // SAFETY: the call is valid, so it has the operands that its routine takes.
    unsafe {
        match blas {
            Blas::Dot(conjugate) => return level1::dot(gpu, x(0), conjugate, x(1)).map(Report::Value),
            Blas::Asum => return level1::sizes(gpu, Reduction::Sum, x(0)).map(Report::Value),
            Blas::Nrm2 => return level1::nrm2(gpu, x(0)).map(Report::Value),
            Blas::Extreme(largest) => {
                return level1::sizes(gpu, if largest { Reduction::ArgMax } else { Reduction::ArgMin }, x(0))
                    .map(Report::Value);
            }
            Blas::Axpy(alpha) if is_zero(alpha) => Ok(()),
            Blas::Axpy(alpha) => level1::axpy(gpu, alpha, x(0), y(0)),
            Blas::Scal(alpha) => stack::scale(gpu, alpha, y(0), y(0)),
            Blas::Copy => stack::copy(gpu, x(0), false, y(0)),
            Blas::Swap => level1::change_pair(gpu, y(0), y(1), None),
            Blas::Rot(h) => level1::change_pair(gpu, y(0), y(1), Some(h)),
            Blas::Gemv(scalars, trans) => {
                match (inputs[0].dtype, Meant::new(inputs[0].dtype, trans.of(inputs[0]))) {
                    (dtype, a) if dtype == dtype.working() => {
                        level2::gemv(gpu, None, scalars, (a, false), [x(1), y(0)])
                    }
                    (_, a) => gemm::gemm(gpu, scalars, a, x(1).into(), y(0)),
                }
            }
            Blas::Gemm(..) | Blas::Matmul => {
                for_each_product(blas, [inputs[0], inputs[1], outputs[0]], |scalars, factors, c| {
                    let [a, b] = factors.map(|factor| Meant::new(outputs[0].dtype, factor));
                    gemm::gemm(gpu, scalars, a, b, Stack::of(outputs[0].dtype, c))
                })
            }
            Blas::Structured(routine, scalars, [a, b]) => {
                let c = Stack::of(outputs[0].dtype, outputs[0].matrix());
                structured(gpu, routine, scalars, (a.of(inputs[0]), inputs.get(1).map(|x| b.of(x))), c)
            }
        }
    }
    .map(|()| Report::Done)
}

pub unsafe fn structured(
    gpu: &Gpu,
    routine: Routine,
    scalars: [Scalar; 2],
    (first, b): (Factor, Option<Factor>),
    c: Stack,
) -> Result<()> {
    let (dtype, transposed) = (c.dtype, first.transposed);
    let (a, b) = (Meant::new(dtype, first), b.map(|b| Meant::new(dtype, b)));
    let (stored, second) = (Meant::stored(dtype, first), || b.expect("this routine has a second factor"));
    let symmetric = |hermitian: bool| stored.conjugate_if(hermitian && transposed);
    // SAFETY: the operands have the shapes that the routine takes.
    unsafe {
        match routine {
            Routine::Gbmv { above } => {
                level2::gemv(gpu, Some(above), scalars, (stored, transposed), [second().stack, c])
            }
            Routine::Symv { hermitian, storage, triangle } => level2::symv(
                gpu,
                (hermitian, storage, triangle),
                scalars,
                symmetric(hermitian),
                [second().stack, c],
            ),
            Routine::Trmv { solve, storage, triangle, diagonal } => {
                level2::trmv(gpu, (solve, storage, triangle, diagonal), (stored, transposed), c)
            }
            Routine::Syr { hermitian, storage, triangle } => {
                level2::syr(gpu, (hermitian, storage, triangle), scalars[0], (a.stack, b.map(|b| b.stack)), c)
            }
            Routine::Gemmt { triangle } => level3::gemmt(gpu, triangle, scalars, a, second(), c),
            Routine::Symm { hermitian, side, triangle } => {
                level3::symm(gpu, (hermitian, side, triangle), scalars, [symmetric(hermitian), second()], c)
            }
            Routine::Syrk { hermitian, triangle } => {
                level3::syrk(gpu, (hermitian, triangle), scalars, (a, b), c)
            }
            Routine::Trmm { solve, side, triangle, diagonal } => {
                level3::trmm(gpu, (solve, side, triangle, diagonal), scalars[0], (stored, transposed), c)
            }
        }
    }
}
