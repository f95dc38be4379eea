//! Eigenvalues and singular values of one matrix.

mod balance;
pub mod eig;
pub mod eigh;
pub mod form;
pub mod reduce;
mod residual;
pub mod svd;

use ndium_blas::{Real, Scalar, StridedMut};
use ndium_host::scratch::Scratch;
use ndium_host::tuning::dense::PASS_GRAIN;

use crate::failure::{Failure, Outcome};
use crate::padded::Block;

/// The indices of `values`, ascending or descending.
fn sorted(values: &[f64], descending: bool) -> Outcome<Scratch<usize>> {
    let mut order = Scratch::from_fn(values.len(), |i| i)?;
    let sign = if descending { -1.0 } else { 1.0 };
    order.sort_unstable_by(|&i, &j| (sign * values[i]).total_cmp(&(sign * values[j])).then(i.cmp(&j)));
    Ok(order)
}

/// Writes the values of a matrix that was multiplied by `factor`.
fn write_values<R: Real>(values: &[f64], order: &[usize], factor: f64, mut to: StridedMut<R>) -> Outcome {
    assert_eq!(to.len(), order.len());
    to.fill_with(|i| R::of(values[order[i]] / factor));
    if values.iter().any(|value| value.is_nan()) { Err(Failure::NoConvergence) } else { Ok(()) }
}

/// Writes the columns `order` of `real` into the top left of `to`.
fn write_vectors<T: Scalar>(real: &Block<f64>, order: &[usize], to: &mut Block<T>) {
    let rows = real.rows();
    to.columns(0..order.len()).share_columns(PASS_GRAIN / 4 / rows + 1, &|first, mut to| {
        for j in 0..to.cols() {
            to.col_mut(j)[..rows]
                .iter_mut()
                .zip(real.col(order[first + j]))
                .for_each(|(to, &x)| *to = T::real(x));
        }
    });
}
