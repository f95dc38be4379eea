//! The SVD `U diag(d) V'` of an upper bidiagonal matrix, with diagonal `d` and `e` above it.
//!
//! Halving gives problems with one more column than rows. There `e` is as long as `d`, and the last
//! column of `V` spans the null space.

use ndium_host::scratch::Scratch;

use super::merge::{Problem, Side, merge};
use super::{FLOOR, LEAF, Rows, STEPS_PER_VALUE, givens, normalise, reverse_columns, rotate};
use crate::failure::{Failure, Outcome};
use crate::kernels::rotate_chain;
use crate::padded::{Block, Matrix};

/// Overwrites `d` with the singular values.
pub fn values(d: &mut [f64], e: &mut [f64]) -> Outcome {
    let n = d.len();
    if n <= LEAF {
        return iterate(d, e, Matrix::zeros(0, n)?.block(), Matrix::zeros(0, n)?.block());
    }
    divide(d, e, None, Matrix::zeros(2, n)?.block())
}

/// Overwrites `d` with the singular values, and returns `U` and `V`.
pub fn vectors(d: &mut [f64], e: &mut [f64]) -> Outcome<[Matrix<f64>; 2]> {
    let n = d.len();
    let (mut u, mut v) = (Matrix::identity(n, n)?, Matrix::identity(n, n)?);
    if n <= LEAF { iterate(d, e, u.block(), v.block()) } else { divide(d, e, Some(u.block()), v.block()) }?;
    Ok([u, v])
}

/// Takes out the middle row, which leaves two independent problems. Without `u`, `v` holds only its ends.
fn divide(d: &mut [f64], e: &mut [f64], mut u: Option<Block<f64>>, mut v: Block<f64>) -> Outcome {
    let (n, cols) = (d.len(), v.cols());
    let rows = if u.is_some() { Rows::All } else { Rows::Ends };
    if n <= LEAF {
        let (mut left, mut right) =
            (Matrix::identity(if u.is_some() { n } else { 0 }, n)?, rows.identity(cols)?);
        if cols > n {
            clear_last_column(d, e, &mut right.block());
        }
        iterate(d, &mut e[..n - 1], left.block(), right.block().columns(0..n))?;
        v.copy_from(&right.block(), [0, 0]);
        u.iter_mut().for_each(|u| u.copy_from(&left.block(), [0, 0]));
        return Ok(());
    }
    let (middle, split) = (n / 2, n / 2 + 1);
    let (upper, lower) = (0..middle, split..n);
    let first = u.as_mut().map(|u| u.part(upper.clone(), upper));
    divide(&mut d[..middle], &mut e[..middle], first, rows.halves(&mut v, split, false))?;
    let second = u.as_mut().map(|u| u.part(lower.clone(), lower));
    divide(&mut d[split..], &mut e[split..], second, rows.halves(&mut v, split, true))?;

    let mut z = Scratch::stale(cols)?;
    let top = rows.take_seam(&mut v, split, [d[middle], e[middle]], &mut z);
    d[middle] = 0.0;
    if cols > n {
        // Of the two null vectors, one combination meets the middle row, and the other stays null.
        let rotation;
        (rotation, z[middle]) = givens(z[middle], z[n]);
        rotate(&mut v, [middle, n], rotation);
    }
    let right = Side { vectors: v.columns(0..n), top };
    match &mut u {
        Some(u) => {
            merge(Problem::Singular, d, &mut z[..n], split, &mut [right, Side { vectors: u.reborrow(), top }])
        }
        None => merge(Problem::Singular, d, &mut z[..n], split, &mut [right]),
    }
}

/// Chases the one element of the extra column up and out of the matrix.
fn clear_last_column(d: &mut [f64], e: &mut [f64], v: &mut Block<f64>) {
    let n = d.len();
    let mut stray = e[n - 1];
    for i in (0..n).rev() {
        let ([c, s], r) = givens(d[i], stray);
        d[i] = r;
        rotate(v, [i, n], [c, s]);
        if i > 0 {
            (stray, e[i - 1]) = (-s * e[i - 1], c * e[i - 1]);
        }
    }
}

/// Solves each unreduced block by QR steps, with its larger end first.
pub fn iterate(d: &mut [f64], e: &mut [f64], mut u: Block<f64>, mut v: Block<f64>) -> Outcome {
    let mut start = 0;
    while start < d.len() {
        let end = (start..e.len()).find(|&i| e[i] == 0.0).unwrap_or(e.len()) + 1;
        let (d, e) = (&mut d[start..end], &mut e[start..end - 1]);
        let (mut u, mut v) = (u.columns(start..end), v.columns(start..end));
        start = end;
        if d[0].abs() < d[e.len()].abs() {
            // Reversed and transposed, the block is upper bidiagonal again, with U and V exchanged.
            d.reverse();
            e.reverse();
            reverse_columns(&mut u);
            reverse_columns(&mut v);
            std::mem::swap(&mut u, &mut v);
        }
        let scale = normalise(d, e);
        converge(d, e, &mut u, &mut v)?;
        for (j, value) in d.iter_mut().enumerate() {
            if *value < 0.0 {
                v.col_mut(j).iter_mut().for_each(|x| *x = -*x);
            }
            *value = value.abs() * scale;
        }
    }
    Ok(())
}

fn converge(d: &mut [f64], e: &mut [f64], u: &mut Block<f64>, v: &mut Block<f64>) -> Outcome {
    let negligible =
        |d: &[f64], e: &[f64], i: usize| e[i].abs() <= f64::EPSILON * (d[i].abs() + d[i + 1].abs()) + FLOOR;
    let [mut left, mut right] = [[[0.0; 2]; LEAF]; 2];
    let mut steps = 0..STEPS_PER_VALUE * d.len();
    for last in (1..d.len()).rev() {
        while !negligible(d, e, last - 1) {
            steps.next().ok_or(Failure::NoConvergence)?;
            let first = (0..last - 1).rfind(|&i| negligible(d, e, i)).map_or(0, |i| i + 1);
            if first > 0 {
                e[first - 1] = 0.0;
            }
            let (d, e) = (&mut d[first..=last], &mut e[first..last]);
            match shifted_corner(d, e) {
                Some(corner) => shifted_step(d, e, corner, &mut left, &mut right),
                None => unshifted_step(d, e, &mut left, &mut right),
            }
            rotate_chain(u.columns(first..last + 1), &left);
            rotate_chain(v.columns(first..last + 1), &right);
        }
    }
    Ok(())
}

/// The first element of `B'B` less Wilkinson's shift, unless the block is so nearly singular that a shift would
/// be lost.
///
/// The shift itself is never formed. Between values that are a few units in the last place apart, its rounding
/// error is as large as their gap, and steps with it can exchange the two for ever. Their differences are exact.
fn shifted_corner(d: &[f64], e: &[f64]) -> Option<f64> {
    let last = e.len();
    let (top, f, g, h) = (d[0].abs(), d[last - 1].abs(), e[last - 1], d[last].abs());
    // The last two rows of `B B'` end in `[f^2 + g^2, g h; g h, h^2]`, with eigenvalues `h^2 + half_gap +- root`.
    let (half_gap, coupling) = (0.5 * ((f - h) * (f + h) + g * g), (g * h) * (g * h));
    let root = (half_gap * half_gap + coupling).sqrt();
    let larger = h * h + half_gap + root;
    let floor = f64::EPSILON * f64::EPSILON * (top * top).max(larger);
    ((f * h) * (f * h) > f64::EPSILON * top * top * larger && d.iter().all(|x| x * x > floor))
        .then(|| (top - h) * (top + h) + coupling / (half_gap + root.copysign(half_gap)))
}

/// Golub and Kahan's implicit QR step, from the result of [`shifted_corner`].
fn shifted_step(d: &mut [f64], e: &mut [f64], corner: f64, left: &mut [[f64; 2]], right: &mut [[f64; 2]]) {
    let last = e.len();
    let (mut lead, mut bulge) = (corner / d[0], e[0]);
    for i in 0..last {
        let ([c, s], r) = givens(lead, bulge);
        right[i] = [c, s];
        if i > 0 {
            e[i - 1] = r;
        }
        let (beside, below) = (c * e[i] - s * d[i], c * d[i + 1]);
        // Scaling changes no rotation, so unless its terms could underflow, this one need not wait for the root in the other.
        let ([c, s], r) = if r > FLOOR {
            let (rotation, length) = givens(lead * d[i] + bulge * e[i], bulge * d[i + 1]);
            (rotation, length / r)
        } else {
            givens(c * d[i] + s * e[i], s * d[i + 1])
        };
        left[i] = [c, s];
        (d[i], d[i + 1], lead) = (r, c * below - s * beside, c * beside + s * below);
        if i + 1 < last {
            (bulge, e[i + 1]) = (s * e[i + 1], c * e[i + 1]);
        }
    }
    e[last - 1] = lead;
}

/// Demmel and Kahan's step, which never subtracts. It carries a zero on the diagonal to the end.
fn unshifted_step(d: &mut [f64], e: &mut [f64], left: &mut [[f64; 2]], right: &mut [[f64; 2]]) {
    let last = e.len();
    let (mut c, mut previous) = (1.0, [1.0, 0.0]);
    for i in 0..last {
        let r;
        (right[i], r) = givens(d[i] * c, e[i]);
        if i > 0 {
            e[i - 1] = previous[1] * r;
        }
        (left[i], d[i]) = givens(previous[0] * r, d[i + 1] * right[i][1]);
        (c, previous) = (right[i][0], left[i]);
    }
    (d[last], e[last - 1]) = (d[last] * c * previous[0], d[last] * c * previous[1]);
}
