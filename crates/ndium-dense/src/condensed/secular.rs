//! The secular equation `1 + sum(z[j]^2 / (p[j] - x)) = 0`, and the vectors that go with its roots.
//!
//! The poles `p` are `d` for an eigenproblem and `d^2` for an SVD. One root lies above each pole. A root
//! is found as an offset from the nearer pole, which gives every `p[j] - x` to full relative accuracy.

// The kernels are plain loops, which the compiler vectorises for each level without naming it.
#![allow(clippy::extra_unused_type_parameters)]

use ndium_host::scratch::Scratch;
use ndium_host::tuning::dense::SECULAR_GRAIN;
use ndium_host::{multiversion, simd::Isa};

use super::merge::Problem;
use crate::failure::{Failure, Outcome};
use crate::padded::{Block, Matrix, padded};

/// Terms that are summed side by side.
const LANES: usize = 8;
/// The pole of the padding, whose weight is zero.
const FAR: f64 = 1e30;
/// Four steps are usual. This many let bisection alone finish.
const STEPS: usize = 200;

pub struct Equation<'a> {
    problem: Problem,
    /// The indices of the poles, from the least to the greatest.
    ascending: &'a [usize],
    d: Scratch<f64>,
    z: Scratch<f64>,
}

impl<'a> Equation<'a> {
    /// `term` gives `d` and `z` at each index.
    pub fn new(
        problem: Problem,
        ascending: &'a [usize],
        term: impl Fn(usize) -> (f64, f64),
    ) -> Outcome<Self> {
        let span = padded::<f64>(ascending.len());
        let (mut d, mut z) = (Scratch::filled(span, FAR)?, Scratch::filled(span, 0.0)?);
        (0..ascending.len()).for_each(|index| (d[index], z[index]) = term(index));
        Ok(Equation { problem, ascending, d, z })
    }

    /// Writes the values, and returns the right vectors and, if asked, the left ones.
    #[allow(unsafe_code)]
    pub fn solve(mut self, values: &mut [f64], with_left: bool) -> Outcome<[Option<Matrix<f64>>; 2]> {
        let (k, span) = (values.len(), self.d.len());
        let grain = SECULAR_GRAIN.div_ceil(k + 64);

        // Column `i` holds `p - x` for root `i`, and under that its value.
        let mut gaps = Matrix::stale(span + 1, k)?;
        let mut gaps = gaps.block();
        // SAFETY: the kernel is a safe function.
        gaps.try_share_columns(grain, &|first, gaps| unsafe { roots_kernel()(&self, first, gaps) })?;
        values.iter_mut().enumerate().for_each(|(i, value)| *value = gaps[[span, i]]);
        // SAFETY: the kernel is a safe function.
        unsafe { refit_kernel()(&mut self, &gaps) }?;

        let mut sides = [None, None];
        for (side, left) in sides.iter_mut().zip([false, true]).take(1 + usize::from(with_left)) {
            let vectors = side.insert(Matrix::stale(k, k)?);
            // SAFETY: the kernel is a safe function.
            let fill = |first, part: Block<f64>| unsafe { vectors_kernel()(&self, &gaps, left, first, part) };
            vectors.block().share_columns(4 * grain, &fill);
        }
        Ok(sides)
    }

    /// The pole of `d` less the pole of `origin`.
    #[inline(always)]
    fn difference(&self, d: f64, origin: f64) -> f64 {
        (d - origin) * if self.problem == Problem::Singular { d + origin } else { 1.0 }
    }

    #[inline(always)]
    fn centre(&self, origin: usize, poles: &mut [f64]) {
        let origin = self.d[origin];
        poles.iter_mut().zip(&*self.d).for_each(|(pole, &d)| *pole = self.difference(d, origin));
    }
}

multiversion! {
    fn roots_kernel[][] = roots(equation: &Equation, first: usize, gaps: Block<f64>) -> Outcome;
    fn refit_kernel[][] = refit(equation: &mut Equation, gaps: &Block<f64>) -> Outcome;
    fn vectors_kernel[][] = vectors(equation: &Equation, gaps: &Block<f64>, left: bool, first: usize, part: Block<f64>);
}

/// The terms of the equation at one point, summed apart for the poles below it and those above.
struct Sums {
    values: [f64; 2],
    slopes: [f64; 2],
}

#[inline(always)]
fn total(x: [f64; LANES]) -> f64 {
    ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]))
}

#[inline(always)]
fn evaluate(poles: &[f64], weights: &[f64], x: f64) -> Sums {
    let mut sums = [[0.0; LANES]; 4];
    for (poles, weights) in poles.as_chunks::<LANES>().0.iter().zip(weights.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            let inverse = 1.0 / (poles[lane] - x);
            let term = weights[lane] * inverse;
            let (below, above) = (if term < 0.0 { term } else { 0.0 }, if term > 0.0 { term } else { 0.0 });
            sums[0][lane] += below;
            sums[1][lane] += above;
            sums[2][lane] += below * inverse;
            sums[3][lane] += above * inverse;
        }
    }
    let sums = std::hint::black_box(sums);
    Sums { values: [total(sums[0]), total(sums[1])], slopes: [total(sums[2]), total(sums[3])] }
}

/// A root of `c - near / x + far / (pole - x)`: the one between 0 and `pole`, or else the one above both.
#[inline(always)]
fn model_root(c: f64, near: f64, far: f64, pole: f64, between: bool) -> f64 {
    let (a, b, skew) = (c * pole + near + far, near * pole, c * pole - near + far);
    let root = (skew * skew + 4.0 * near * far).sqrt();
    let root = if between { root } else { -root };
    if (a > 0.0) == between { 2.0 * b / (a + root) } else { (a - root) / (2.0 * c) }
}

#[inline(always)]
fn roots<I: Isa>(equation: &Equation, first: usize, mut gaps: Block<f64>) -> Outcome {
    let Equation { ascending, d, z, .. } = equation;
    let mut weights = Scratch::from_fn(z.len(), |j| z[j] * z[j])?;
    for i in first..first + gaps.cols() {
        let (poles, value) = gaps.col_mut(i - first).split_at_mut(d.len());
        let between = i + 1 < ascending.len();
        let (mut origin, mut other) =
            (ascending[i], ascending[if between { i + 1 } else { i.saturating_sub(1) }]);
        equation.centre(origin, poles);

        // The first guess takes the two nearest poles exactly, and the rest as a constant.
        let mut bracket =
            [0.0, if between { poles[other] } else { weights.iter().sum::<f64>() * (1.0 + 1e-9) }];
        let middle = 0.5 * bracket[1];
        let sums = evaluate(poles, &weights, middle);
        let f = 1.0 + sums.values[0] + sums.values[1];
        let far = if other == origin { 0.0 } else { weights[other] };
        let rest = f + weights[origin] / middle - far / (poles[other] - middle);
        let mut pair = [weights[origin], far];
        bracket[usize::from(f >= 0.0)] = middle;
        if between && f < 0.0 {
            (origin, other, pair, bracket) = (other, origin, [pair[1], pair[0]], [-middle, 0.0]);
            equation.centre(origin, poles);
        }
        let guess = model_root(rest, pair[0], pair[1], poles[other], between);

        weights[origin] = 0.0;
        let x = refine(poles, &weights, pair[0], poles[other], between, bracket, guess)?;
        weights[origin] = pair[0];
        poles.iter_mut().for_each(|pole| *pole -= x);
        value[0] = match equation.problem {
            Problem::Eigen => d[origin] + x,
            Problem::Singular => (d[origin] * d[origin] + x).sqrt(),
        };
    }
    Ok(())
}

/// Finds the root in `bracket`. The pole at zero has weight `own`, which `weights` leaves out.
///
/// Each step fits a model with two poles to the value and the slope. The slope of the other terms goes
/// to the far pole, or to the pole on their own side; when one way stalls, the other is tried.
#[inline(always)]
fn refine(
    poles: &[f64],
    weights: &[f64],
    own: f64,
    pole: f64,
    between: bool,
    mut bracket: [f64; 2],
    mut x: f64,
) -> Outcome<f64> {
    let (mut by_side, mut previous) = (false, 0.0f64);
    for step in 0..STEPS {
        let [low, high] = bracket;
        if !(x != 0.0 && x >= low && x <= high) || (step > 12 && step % 2 == 0) {
            x = if low == 0.0 || high == 0.0 {
                0.0625 * (low + high)
            } else {
                (low * high).sqrt().copysign(low)
            };
        }
        let Sums { values: [below, above], slopes } = evaluate(poles, weights, x);
        let f = 1.0 + below + above - own / x;
        bracket[usize::from(f >= 0.0)] = x;
        let noise = 2.0 * f64::EPSILON * (1.0 - below + above + own / x.abs());
        if f.abs() <= noise || bracket[1] - bracket[0] <= 2.0 * f64::EPSILON * x.abs() {
            return Ok(x);
        }
        by_side ^= f * previous > 0.0 && f.abs() > 0.1 * previous.abs();
        previous = f;

        let near_side = usize::from(x < 0.0);
        let (near, far) =
            if by_side { (slopes[near_side], slopes[1 - near_side]) } else { (0.0, slopes[0] + slopes[1]) };
        let distance = pole - x;
        let c = 1.0 + below + above + near * x - far * distance;
        let next = model_root(c, own + near * x * x, far * distance * distance, pole, between);
        if (next - x).abs() <= f64::EPSILON * x.abs() {
            return Ok(x);
        }
        x = next;
    }
    Err(Failure::NoConvergence)
}

/// Replaces `z` with the weights for which the computed roots are exact (Loewner's formula). Vectors made
/// from those are orthogonal however close the roots are.
#[inline(always)]
fn refit<I: Isa>(equation: &mut Equation, gaps: &Block<f64>) -> Outcome {
    let mut products = Scratch::filled(equation.d.len(), 1.0)?;
    for (i, &index) in equation.ascending.iter().enumerate() {
        let origin = equation.d[index];
        for ((product, &gap), &d) in products.iter_mut().zip(gaps.col(i)).zip(&*equation.d) {
            let difference = equation.difference(d, origin);
            *product *= gap / if difference == 0.0 { 1.0 } else { difference };
        }
    }
    for (z, product) in equation.z.iter_mut().zip(&*products).take(gaps.cols()) {
        *z = product.abs().sqrt().copysign(*z);
    }
    Ok(())
}

/// A right vector is `z / (p - x)`. A left one is `d` times that, with -1 at the pole at zero.
#[inline(always)]
fn vectors<I: Isa>(equation: &Equation, gaps: &Block<f64>, left: bool, first: usize, mut part: Block<f64>) {
    for i in 0..part.cols() {
        let vector = part.col_mut(i);
        for (((x, &gap), &z), &d) in
            vector.iter_mut().zip(gaps.col(first + i)).zip(&*equation.z).zip(&*equation.d)
        {
            let right = z / gap;
            *x = if !left {
                right
            } else if d == 0.0 {
                -1.0
            } else {
                d * right
            };
        }
        let factor = 1.0 / crate::kernels::sum_of_squares(vector).sqrt();
        vector.iter_mut().for_each(|x| *x *= factor);
    }
}
