//! The symmetric tridiagonal eigenproblem. `d` is the diagonal, and `e`, one shorter, lies beside it.

use ndium_host::scratch::Scratch;

use super::merge::{Problem, Side, merge};
use super::{FLOOR, LEAF, Rows, STEPS_PER_VALUE, givens, normalise, reverse_columns};
use crate::failure::{Failure, Outcome};
use crate::kernels::rotate_chain;
use crate::padded::{Block, Matrix};

/// Overwrites `d` with the eigenvalues.
pub fn values(d: &mut [f64], e: &mut [f64]) -> Outcome {
    if d.len() <= LEAF {
        return iterate(d, e, Matrix::zeros(0, d.len())?.block());
    }
    divide(d, e, Matrix::zeros(2, d.len())?.block(), Rows::Ends)
}

/// Overwrites `d` with the eigenvalues, and returns the eigenvectors.
pub fn vectors(d: &mut [f64], e: &mut [f64]) -> Outcome<Matrix<f64>> {
    let n = d.len();
    let mut vectors = Matrix::identity(n, n)?;
    if n <= LEAF { iterate(d, e, vectors.block()) } else { divide(d, e, vectors.block(), Rows::All) }?;
    Ok(vectors)
}

/// Tears the matrix into two halves and a term of rank one, `|rho| w w'` with `w = (.., 1, sign(rho), ..)`.
fn divide(d: &mut [f64], e: &mut [f64], mut vectors: Block<f64>, rows: Rows) -> Outcome {
    let n = d.len();
    if n <= LEAF {
        let mut leaf = rows.identity(n)?;
        iterate(d, e, leaf.block())?;
        vectors.copy_from(&leaf.block(), [0, 0]);
        return Ok(());
    }
    let split = n / 2;
    let rho = e[split - 1];
    d[split - 1] -= rho.abs();
    d[split] -= rho.abs();
    divide(&mut d[..split], &mut e[..split - 1], rows.halves(&mut vectors, split, false), rows)?;
    divide(&mut d[split..], &mut e[split..], rows.halves(&mut vectors, split, true), rows)?;

    let mut z = Scratch::stale(n)?;
    let weight = rho.abs().sqrt();
    let top = rows.take_seam(&mut vectors, split, [weight, weight.copysign(rho)], &mut z);
    merge(Problem::Eigen, d, &mut z, split, &mut [Side { vectors, top }])
}

fn negligible(d: &[f64], e: &[f64], i: usize) -> bool {
    const HALF_ULP: f64 = f64::EPSILON / 2.0;
    e[i] * e[i] <= HALF_ULP * HALF_ULP * (d[i] * d[i + 1]).abs() + FLOOR * FLOOR
}

/// Solves each unreduced block by QR steps, with its larger end first so that a graded one keeps its
/// small eigenvalues.
pub fn iterate(d: &mut [f64], e: &mut [f64], mut vectors: Block<f64>) -> Outcome {
    let mut start = 0;
    while start < d.len() {
        let end = (start..e.len()).find(|&i| e[i] == 0.0).unwrap_or(e.len()) + 1;
        let (d, e, mut vectors) = (&mut d[start..end], &mut e[start..end - 1], vectors.columns(start..end));
        start = end;
        if d[0].abs() < d[e.len()].abs() {
            d.reverse();
            e.reverse();
            reverse_columns(&mut vectors);
        }
        let scale = normalise(d, e);
        let mut rotations = [[0.0; 2]; LEAF];
        let mut steps = 0..STEPS_PER_VALUE * d.len();
        for last in (1..d.len()).rev() {
            while !negligible(d, e, last - 1) {
                steps.next().ok_or(Failure::NoConvergence)?;
                let first = (0..last - 1).rfind(|&i| negligible(d, e, i)).map_or(0, |i| i + 1);
                if first > 0 {
                    e[first - 1] = 0.0;
                }
                step(&mut d[first..=last], &mut e[first..last], &mut rotations);
                rotate_chain(vectors.columns(first..last + 1), &rotations);
            }
        }
        d.iter_mut().for_each(|x| *x *= scale);
    }
    Ok(())
}

/// One implicit QR step with Wilkinson's shift.
fn step(d: &mut [f64], e: &mut [f64], rotations: &mut [[f64; 2]]) {
    let last = e.len();
    let (half_gap, square) = (0.5 * (d[last - 1] - d[last]), e[last - 1] * e[last - 1]);
    let shift = d[last] - square / (half_gap + (half_gap * half_gap + square).sqrt().copysign(half_gap));

    // `lead` is the element that absorbs the bulge, and `owed` is yet to be taken from `d[i]`.
    let (mut lead, mut owed, [mut c, mut s]) = (d[0] - shift, 0.0, [1.0, 1.0]);
    for i in 0..last {
        let (bulge, beside) = (s * e[i], c * e[i]);
        let r;
        ([c, s], r) = givens(lead, bulge);
        if i > 0 {
            e[i - 1] = r;
        }
        let upper = d[i] - owed;
        let mixed = (d[i + 1] - upper) * s + 2.0 * beside * c;
        owed = s * mixed;
        d[i] = upper + owed;
        lead = c * mixed - beside;
        rotations[i] = [c, s];
    }
    d[last] -= owed;
    e[last - 1] = lead;
}
