//! GMRES, by Saad and Schultz. It is preconditioned on the right, so it minimises the system's own residual.

use ndium_core::layout::Index;
use ndium_core::{Complex, DType, Result, Scalar};

use super::{System, divided};
use crate::blas::{self, Input};
use crate::number::spacing;
use crate::{Arg, DynArray, DynRef, create, elementwise, transfer};

type Number = Complex<f64>;

/// The small least-squares problem, on the host. A rotation for each new column keeps it triangular.
struct Projection {
    columns: Vec<Vec<Number>>,
    rotations: Vec<(f64, Number)>,
    right_side: Vec<Number>,
}

fn rotate((c, s): (f64, Number), pair: &mut [Number]) {
    (pair[0], pair[1]) = (c * pair[0] + s * pair[1], c * pair[1] - s.conj() * pair[0]);
}

impl Projection {
    /// Adds a column of the Hessenberg matrix, and gives the residual's norm. Refuses one that depends on the rest.
    fn extend(&mut self, mut column: Vec<Number>, below: f64, epsilon: f64) -> Option<f64> {
        let last = self.columns.len();
        let noise =
            column.iter().fold(below, |size, part| size.hypot(part.norm())) * epsilon * column.len() as f64;
        for (i, &rotation) in self.rotations.iter().enumerate() {
            rotate(rotation, &mut column[i..]);
        }
        let rotation = ndium_blas::rotg(column[last], below.into());
        if rotation.r.norm() <= noise {
            return None;
        }
        column[last] = rotation.r;
        self.columns.push(column);
        self.rotations.push((rotation.c, rotation.s));
        self.right_side.push(Number::ZERO);
        rotate(self.rotations[last], &mut self.right_side[last..]);
        Some(self.right_side[last + 1].norm())
    }

    fn solve(self) -> Vec<Number> {
        let mut y = self.right_side;
        y.pop();
        for (j, column) in self.columns.iter().enumerate().rev() {
            // Plain complex division squares the divisor, which could overflow.
            let size = column[j].norm();
            let weight = y[j] * (column[j].conj() / size) / size;
            y[j] = weight;
            y[..j].iter_mut().zip(column).for_each(|(y, above)| *y -= weight * above);
        }
        y
    }
}

/// Takes from `w` its parts along the rows of `basis`, and gives them.
///
/// Classical Gram-Schmidt, done twice, is accurate to rounding, and a GPU is waited for once and not for each row.
fn orthogonalise(op: &'static str, basis: &DynRef, w: &mut DynArray) -> Result<Vec<Number>> {
    let [one, zero, minus_one] = [1.0, 0.0, -1.0].map(|value| Scalar::from_f64(w.dtype(), value));
    let mut pass = || -> Result<DynArray> {
        let mut parts = create::zeros(op, w.device(), &basis.shape()[..1], w.dtype())?;
        blas::gemv(one, Input { conjugated: true, ..basis.into() }, w, zero, parts.target())?;
        blas::gemv(minus_one, Input { transposed: true, ..basis.into() }, &parts, one, w.target())?;
        Ok(parts)
    };
    let (mut parts, corrections) = (pass()?, pass()?);
    blas::axpy(one, &corrections, parts.target())?;
    transfer::to_vec(&*elementwise::cast(&parts, DType::ComplexF64)?)
}

/// Approaches `a x = r`, for a unit `r`, until the residual seems down to `goal`. Gives `x` and the number of steps.
pub fn cycle(system: &System<'_>, r: &DynRef, goal: f64, budget: usize) -> Result<(DynArray, usize)> {
    let (op, dtype, len) = (system.op, r.dtype(), r.layout().len());
    let budget = budget.min(len);
    let epsilon = spacing(dtype);
    let mut basis = create::zeros(op, r.device(), &[budget, len], dtype)?;
    let mut projection = Projection { columns: vec![], rotations: vec![], right_side: vec![Number::ONE] };
    let mut next = elementwise::copy(r)?;
    for step in 0..budget {
        elementwise::assign(basis.view_mut().slice(&[Index::At(step as i128)])?.target(), Arg::Array(&next))?;
        let mut w = system.times(system.precondition(&next)?.as_deref().unwrap_or(&next))?;
        let column = orthogonalise(op, &*basis.view().slice(&[Index::between(0, step + 1)])?, &mut w)?;
        let below = system.finite_norm(&w, "a product")?;
        if projection.extend(column, below, epsilon).is_none_or(|size| size <= goal) {
            break;
        }
        next = divided(w, below)?;
    }
    let weights = projection.solve();
    let steps = weights.len();
    let weights = match dtype == dtype.real() {
        true => DynArray::from_vec(weights.iter().map(|weight| weight.re).collect(), &[steps])?,
        false => DynArray::from_vec(weights, &[steps])?,
    };
    let weights = transfer::into_device(elementwise::into_dtype(weights, dtype)?, r.device())?;
    let x = blas::matmul(dtype, &weights, &*basis.view().slice(&[Index::between(0, steps)])?)?;
    Ok((system.precondition(&x)?.unwrap_or(x), steps))
}
