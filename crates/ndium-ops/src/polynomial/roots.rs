//! Roots, as the eigenvalues of the matrix that multiplies by `x`.

use std::f64::consts::{PI, TAU};

use ndium_core::primitive::Triangle;
use ndium_core::{Complex, DType, Device, Error, Kind, Result};
use ndium_host::interrupt;
use ndium_runtime::devices::CPU;

use super::algebra::Number;
use super::series::{coefficients, expect_leading, in_double, like};
use super::{Basis, Step};
use crate::manipulate::room;
use crate::{DynArray, DynRef, create, linalg, order, transfer};

/// The norm of `P[k + 1]` over that of `P[k]`. The powers have none, and are left as they are.
fn growth(basis: Basis, k: usize) -> f64 {
    let (below, above) = (basis.step(k), basis.step(k + 1));
    if basis == Basis::Power { 1.0 } else { (above.down * below.over / (above.over * below.up)).sqrt() }
}

/// The multiplication by `x` modulo the series `c`, in rows. It is in the normalised basis, where that of `P[n]` is symmetric.
fn multiplication<T: Number>(basis: Basis, c: &[T]) -> Result<Vec<T>> {
    let n = c.len() - 1;
    let mut matrix = room(n.saturating_mul(n))?;
    matrix.resize(n * n, T::from(0.0));
    let mut scale = 1.0;
    for k in (0..n).rev() {
        let (Step { over, up, same, .. }, last) = (basis.step(k), basis.step(n - 1));
        matrix[k * n + k] += T::from(same / over);
        if k + 1 < n {
            let beside = up / over * growth(basis, k);
            matrix[(k + 1) * n + k] += T::from(beside);
            matrix[k * n + k + 1] += T::from(if basis == Basis::Power { 0.0 } else { beside });
            scale /= growth(basis, k);
        }
        matrix[k * n + n - 1] -= c[k] / c[n] * (scale * last.up / last.over);
    }
    Ok(matrix)
}

/// A matrix whose eigenvalues are the roots of a series. Its last coefficient is not zero.
pub fn companion(basis: Basis, c: &DynRef) -> Result<DynArray> {
    const OP: &str = "roots";
    in_double!(c.dtype(), T => {
        let terms = coefficients::<T>(OP, c)?;
        expect_leading(OP, &terms)?;
        like(c, multiplication(basis, &terms)?, &[terms.len() - 1; 2])
    })
}

/// The complex roots of such a series, in order.
pub fn roots(basis: Basis, c: &DynRef) -> Result<DynArray> {
    // With the coefficients in the first row it is a Hessenberg matrix that balances well, so small roots keep their digits.
    let matrix = companion(basis, c)?.flip(ndium_core::layout::AxisSet::ALL)?.transposed();
    order::sort(&linalg::eig("roots", &matrix, false)?.0, 0, false)
}

/// The `count` ascending nodes of Gauss's rule for the basis's weight function, and their weights, as `f64`.
///
/// The nodes are eigenvalues (Golub and Welsch, 1969), polished by one step of Newton's method. A weight is the reciprocal
/// of the sum of the squares of the orthonormal polynomials there, so even a tiny one is accurate.
pub fn gauss(basis: Basis, device: Device, count: usize) -> Result<[DynArray; 2]> {
    const OP: &str = "gauss";
    let mass = match basis {
        Basis::Power => return Err(Error::argument(OP, "the powers are not orthogonal under any weight")),
        _ if count == 0 => return Err(Error::argument(OP, "there must be at least one node")),
        Basis::Chebyshev => PI,
        Basis::Legendre => 2.0,
        Basis::Laguerre => 1.0,
        Basis::Hermite => PI.sqrt(),
        Basis::HermiteE => TAU.sqrt(),
    };
    let mut top = create::zeros(OP, CPU, &[count.saturating_add(1)], DType::F64)?.into_vec::<f64>()?;
    top[count] = 1.0;
    let matrix = DynArray::from_vec(multiplication(basis, &top)?, &[count; 2])?;
    let mut nodes: Vec<f64> = linalg::eigh(OP, &matrix, Triangle::Lower, false)?.0.into_vec()?;
    for x in &mut nodes {
        let correction = orthonormal(basis, count, *x).0;
        *x -= if correction.is_finite() { correction } else { 0.0 };
    }
    if basis != Basis::Laguerre {
        nodes = nodes.iter().zip(nodes.iter().rev()).map(|(x, mirrored)| (x - mirrored) / 2.0).collect();
    }
    // Where the sum overflows, the weight underflows.
    let weight =
        |&x: &f64| Some(mass / orthonormal(basis, count, x).1).filter(|w| !w.is_nan()).unwrap_or(0.0);
    let weights = nodes.iter().map(weight).collect();
    let placed = |values: Vec<f64>| transfer::into_device(DynArray::from_vec(values, &[count])?, device);
    Ok([placed(nodes)?, placed(weights)?])
}

/// With every polynomial scaled to the norm of the first: `P[n] / P'[n]` at `x`, and the sum of the squares of those below it.
fn orthonormal(basis: Basis, n: usize, x: f64) -> (f64, f64) {
    interrupt::checkpoint();
    let (mut values, mut slopes, mut behind, mut squares) = ([0.0, 1.0], [0.0, 0.0], 0.0, 0.0);
    for k in 0..n {
        let Step { over, up, same, .. } = basis.step(k);
        let (shifted, ahead) = (x - same / over, up / over * growth(basis, k));
        squares += values[1] * values[1];
        slopes = [slopes[1], (values[1] + shifted * slopes[1] - behind * slopes[0]) / ahead];
        values = [values[1], (shifted * values[1] - behind * values[0]) / ahead];
        behind = ahead;
    }
    (values[1] / slopes[1], squares)
}
