//! Our own kernels for what cuBLAS lacks on triangles.

use ndium_core::primitive::{Storage, Triangle};
use ndium_core::{DType, Result, Scalar};

use super::operand::Meant;
use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;
use crate::stack::Stack;

fn kernel<'a>(name: &'static str, types: &'a [(&'static str, DType)]) -> Kernel<'a> {
    let file = concat!(include_str!("../kernels/matrices.cuh"), include_str!("../kernels/triangles.cu"));
    Kernel { name, file, types, ..Kernel::default() }
}

/// The `Triangle` of `triangles.cu`. A band gives its number of diagonals.
fn half(n: usize, triangle: Triangle, diagonals: Option<usize>) -> [u64; 4] {
    [
        n as u64,
        (triangle == Triangle::Lower).into(),
        diagonals.is_some().into(),
        diagonals.unwrap_or(n) as u64 - 1,
    ]
}

/// `to = factor from` on one triangle. A zero factor leaves `from` unread.
pub unsafe fn scale(
    gpu: &Gpu,
    triangle: Triangle,
    real_diagonal: bool,
    factor: Scalar,
    from: Stack,
    to: Stack,
) -> Result<()> {
    let n = to.rows();
    let arguments =
        Arguments::default().structure(from.words()).structure(to.words()).structure(half(n, triangle, None));
    let arguments = arguments.scalars(&[factor]).size(real_diagonal.into());
    // SAFETY: the caller's conditions.
    unsafe { gpu.launch(&kernel("scale_triangle", &[("T", to.dtype)]), n * n, arguments) }
}

/// `y = alpha a x + beta y`, for a symmetric band or packed matrix.
pub unsafe fn symv(
    gpu: &Gpu,
    (storage, triangle): (Storage, Triangle),
    [alpha, beta]: [Scalar; 2],
    a: Meant,
    [x, y]: [Stack; 2],
) -> Result<()> {
    let half = half(y.rows(), triangle, (storage == Storage::Band).then_some(a.stack.rows()));
    let arguments = Arguments::default().structure(a.stack.words()).structure(half).size(a.conjugated.into());
    let arguments = arguments.structure(x.words()).structure(y.words()).scalars(&[alpha]).scalars(&[beta]);
    // SAFETY: the caller's conditions.
    unsafe { gpu.launch(&kernel("symv", &[("T", y.dtype)]), y.rows(), arguments) }
}

/// `a += alpha x x'` or `alpha (x y' + y x')`, for a symmetric packed matrix.
pub unsafe fn spr(
    gpu: &Gpu,
    triangle: Triangle,
    alpha: Scalar,
    x: Stack,
    y: Option<Stack>,
    a: Stack,
) -> Result<()> {
    let arguments = Arguments::default().structure(a.words()).structure(half(x.rows(), triangle, None));
    let arguments = arguments.structure(x.words()).structure(y.unwrap_or(x).words()).size(y.is_some().into());
    // SAFETY: the caller's conditions.
    unsafe {
        gpu.launch_blocks(
            &kernel("spr", &[("T", a.dtype)]),
            x.rows(),
            gpu.block(),
            arguments.scalars(&[alpha]),
        )
    }
}
