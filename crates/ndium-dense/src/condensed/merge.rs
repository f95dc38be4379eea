//! Joins two solved halves.
//!
//! In the basis of the halves' vectors, the whole is `diag(d) + z z'` (an eigenproblem), or `diag(d)` with
//! one zero row replaced by `z'` (an SVD). Columns that `z` barely touches are already solved: they
//! deflate. The others are the poles of a secular equation.

use ndium_host::scratch::Scratch;

use super::secular::Equation;
use super::{givens, rotate};
use crate::failure::Outcome;
use crate::padded::{Block, Matrix};
use crate::products::multiply;
use crate::scaling::normaliser;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Problem {
    Eigen,
    /// The zero of `d` is at the last index of the first half.
    Singular,
}

/// A matrix of vectors: `V`, and then `U` if there is one. Its first `top` rows belong to the first half.
pub struct Side<'a> {
    pub vectors: Block<'a, f64>,
    pub top: usize,
}

// The rows in which a column may be nonzero. Grouping the columns by these halves the products.
const DEFLATED: usize = 0;
const TOP: usize = 1;
const BOTTOM: usize = 2;
const BOTH: usize = TOP | BOTTOM;

/// Overwrites `d` and the sides with the solution of the whole. The second half starts at `split`.
pub fn merge(problem: Problem, d: &mut [f64], z: &mut [f64], split: usize, sides: &mut [Side]) -> Outcome {
    let largest = |x: &[f64]| x.iter().fold(0.0, |largest, x| x.abs().max(largest));
    let root = normaliser::<f64>(match problem {
        Problem::Eigen => largest(d).sqrt().max(largest(z)),
        Problem::Singular => largest(d).max(largest(z)).sqrt(),
    })
    .min(2f64.powi(500));
    let factor = root * root;
    d.iter_mut().for_each(|x| *x *= factor);
    z.iter_mut().for_each(|x| *x *= if problem == Problem::Eigen { root } else { factor });

    let mut reach = Scratch::from_fn(d.len(), |j| if j < split { TOP } else { BOTTOM })?;
    let mut order = Scratch::from_fn(d.len(), |j| j)?;
    let special = (problem == Problem::Singular).then_some(split - 1);
    order.sort_unstable_by(|&i, &j| {
        d[i].total_cmp(&d[j]).then((Some(j) == special).cmp(&(Some(i) == special)))
    });
    let kept = deflate(special, d, z, &mut order, &mut reach, sides);
    if let (Some(special), 1) = (special, kept) {
        d[special] = z[special].abs();
        let v = &mut sides[0].vectors;
        let rows = v.rows();
        v.col_mut(special)[..rows].iter_mut().for_each(|x| *x *= z[special].signum());
    } else if kept > 0 {
        solve(problem, d, z, &order[..kept], &reach, sides)?;
    }
    d.iter_mut().for_each(|x| *x /= factor);
    Ok(())
}

/// Moves the columns that remain to the front of `order`, still ascending, and returns their number.
fn deflate(
    special: Option<usize>,
    d: &mut [f64],
    z: &mut [f64],
    order: &mut [usize],
    reach: &mut [usize],
    sides: &mut [Side],
) -> usize {
    let norm = z.iter().map(|z| z * z).sum::<f64>().sqrt();
    let largest = d[order[0]].abs().max(d[order[d.len() - 1]].abs());
    // Dropping `z[j]` changes the matrix by `z[j] * gain`.
    let gain = if special.is_some() { 1.0 } else { norm };
    let tolerance = 2.0 * f64::EPSILON * largest.max(norm * gain);
    let fixed = usize::from(special.is_some());
    let mut kept = fixed;
    for index in fixed..d.len() {
        let j = order[index];
        if z[j].abs() * gain <= tolerance {
            reach[j] = DEFLATED;
            continue;
        }
        if kept > fixed {
            // Between two close poles, a rotation gives all the weight to the second.
            let i = order[kept - 1];
            let gap = d[j] - d[i];
            let close = match special {
                Some(_) => gap <= tolerance,
                None => (gap * z[i] * z[j]).abs() <= tolerance * (z[i] * z[i] + z[j] * z[j]),
            };
            if close {
                let ([c, s], weight) = givens(z[j], z[i]);
                sides.iter_mut().for_each(|side| rotate(&mut side.vectors, [j, i], [c, s]));
                (z[j], d[i], d[j]) = (weight, d[i] + s * s * gap, d[j] - s * s * gap);
                (reach[j], reach[i]) = (reach[j] | reach[i], DEFLATED);
                kept -= 1;
            }
        }
        order[kept] = j;
        kept += 1;
    }
    if let Some(special) = special.filter(|_| kept > 1) {
        // The pole at zero cannot deflate, so it is given some weight and some room.
        reach[special] = BOTH;
        z[special] = z[special].abs().max(tolerance).copysign(z[special]);
        d[order[1]] = d[order[1]].max(0.5 * tolerance);
    }
    kept
}

/// Solves for the columns `kept`, and puts the results first, with the deflated columns after them.
fn solve(
    problem: Problem,
    d: &mut [f64],
    z: &[f64],
    kept: &[usize],
    reach: &[usize],
    sides: &mut [Side],
) -> Outcome {
    let k = kept.len();
    let count = |group| kept.iter().filter(|&&j| reach[j] == group).count();
    let (both_start, bottom_start) = (count(TOP), k - count(BOTTOM));
    let mut next = [0, 0, bottom_start, both_start];
    let (mut columns, mut ascending) = (Scratch::stale(k)?, Scratch::stale(k)?);
    for (&j, index) in kept.iter().zip(ascending.iter_mut()) {
        *index = next[reach[j]];
        next[reach[j]] += 1;
        columns[*index] = j;
    }
    let equation = Equation::new(problem, &ascending, |index| (d[columns[index]], z[columns[index]]))?;
    let mut roots = Scratch::stale(k)?;
    let mut coefficients = equation.solve(&mut roots, sides.len() == 2)?;

    let moves = (0..k).filter(|&j| reach[j] == DEFLATED).zip((k..d.len()).filter(|&j| reach[j] != DEFLATED));
    for (side, coefficients) in sides.iter_mut().zip(coefficients.iter_mut().flatten()) {
        let (rows, top, coefficients) = (side.vectors.rows(), side.top, coefficients.block());
        let groups = [(0..top, 0..bottom_start), (top..rows, both_start..k)];
        for (rows, group) in groups {
            let mut vectors = side.vectors.part(rows.clone(), 0..d.len());
            let mut old = Matrix::stale(rows.len(), group.len())?;
            let mut old = old.block();
            for (index, &j) in columns[group.clone()].iter().enumerate() {
                old.col_mut(index)[..rows.len()].copy_from_slice(&vectors.col(j)[..rows.len()]);
            }
            for (from, to) in moves.clone() {
                let [from, to] = vectors.cols_mut([from, to]);
                to[..rows.len()].copy_from_slice(&from[..rows.len()]);
            }
            multiply(old.mat(), coefficients.view(group, 0..k), vectors.columns(0..k));
        }
    }
    moves.for_each(|(from, to)| d[to] = d[from]);
    d[..k].copy_from_slice(&roots);
    Ok(())
}
