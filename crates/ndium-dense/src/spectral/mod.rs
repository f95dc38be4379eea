//! Eigenvalues and singular values of one matrix, and its square root.

mod balance;
pub mod eig;
pub mod eigh;
mod form;
pub mod reduce;
mod residual;
pub mod root;
pub mod svd;

use ndium_blas::{MatMut, Real};

use crate::error::{Fault, Outcome};
use crate::field::Field;
use crate::work::{Block, Buffer};

/// The places of `values`, ascending or descending.
fn sorted(values: &[f64], descending: bool) -> Outcome<Buffer<usize>> {
    let mut order = Buffer::from_fn(values.len(), |i| i)?;
    let sign = if descending { -1.0 } else { 1.0 };
    order.sort_unstable_by(|&i, &j| (sign * values[i]).total_cmp(&(sign * values[j])).then(i.cmp(&j)));
    Ok(order)
}

/// Writes the values of a matrix that was multiplied by `factor`.
fn write_values<T: Field>(values: &[f64], order: &[usize], factor: f64, mut to: MatMut<T::Real>) -> Outcome {
    for (i, &place) in order.iter().enumerate() {
        let value = values[place] / factor;
        if value.is_nan() {
            return Err(Fault::NoConvergence);
        } else if value.abs() > T::LARGEST {
            return Err(Fault::Overflow);
        }
        crate::stacks::write(&mut to, [i, 0], T::Real::from_f64(value));
    }
    Ok(())
}

/// Writes the columns `order` of `real` into the top left of `to`.
fn write_vectors<T: Field>(real: &Block<f64>, order: &[usize], to: &mut Block<T>) {
    let rows = real.rows();
    to.columns(0..order.len()).share_columns((1 << 16) / rows + 1, &|first, mut to| {
        for j in 0..to.cols() {
            to.col_mut(j)[..rows]
                .iter_mut()
                .zip(real.col(order[first + j]))
                .for_each(|(to, &x)| *to = T::real(x));
        }
    });
}
