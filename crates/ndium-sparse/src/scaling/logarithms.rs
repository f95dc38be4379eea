//! The scaling of Curtis and Reid (1972), which brings the logarithms of all the elements nearest to zero.
//!
//! It minimises the sum of `(log |a[i, j]| + row[i] + column[j])^2`. So the scaled matrix is the same whatever
//! scaling the given one had.

use ndium_host::shortage::{collected, filled};

use crate::Result;
use crate::matrix::Matrix;

/// Each step evens out the scales over one more link of the matrix's graph. What is left after this many varies so
/// slowly that neighbours agree, which is all that pivoting needs.
const MOST_STEPS: usize = 200;

/// The search stops when no line is on average this many bits from its best scale.
const CLOSE: f64 = 0.01;

/// The exponents of the columns, by conjugate gradients on the normal equations, in which the rows come first.
pub fn column_exponents(logarithms: &Matrix<f64>) -> Result<Vec<f64>> {
    let [m, n] = logarithms.shape;
    let entries = || (0..n).flat_map(|j| logarithms.column(j).map(move |(i, value)| ([i, m + j], value)));
    let (mut counts, mut residual) = (filled(m + n, 0.0)?, filled(m + n, 0.0)?);
    for (line, value) in entries().flat_map(|(lines, value)| lines.map(|line| (line, value))) {
        counts[line] += 1.0;
        residual[line] -= value;
    }
    let (mut exponents, mut direction, mut image) =
        (filled(m + n, 0.0)?, filled(m + n, 0.0)?, filled(m + n, 0.0)?);
    let mut before = f64::INFINITY;
    for _ in 0..MOST_STEPS {
        if residual.iter().zip(&counts).all(|(miss, count): (&f64, _)| miss.abs() <= CLOSE * count) {
            break;
        }
        let energy: f64 = residual.iter().zip(&counts).map(|(miss, count)| miss * miss / count).sum();
        for (line, step) in direction.iter_mut().enumerate() {
            *step = residual[line] / counts[line] + energy / before * *step;
        }
        image.fill(0.0);
        for ([row, column], _) in entries() {
            image[row] += direction[row] + direction[column];
            image[column] += direction[row] + direction[column];
        }
        let length = energy / direction.iter().zip(&image).map(|(step, change)| step * change).sum::<f64>();
        for line in 0..m + n {
            exponents[line] += length * direction[line];
            residual[line] -= length * image[line];
        }
        before = energy;
    }
    Ok(collected(exponents[m..].iter().copied())?)
}
