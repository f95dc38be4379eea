//! Factors whose solutions can be relied on.

use std::cell::OnceCell;

use libm::ilogb;
use ndium_host::shortage::{collected, filled};
use ndium_host::tuning::sparse::SIDES_TOGETHER;
use ndium_host::verdict::Breakdown;
use ndium_host::{shortage, threads};

use crate::factors::{Cholesky, Factors, Lu, Qr};
use crate::matrix::{Matrix, Value, hermitian_part, subtract_product};
use crate::scaling::Scaling;
use crate::{Fault, Method, Result, Solve};

/// A matrix is in doubt if a product with it can cancel down to this fraction of its terms, or to the
/// epsilon of its own type.
const SINGULAR: f64 = 4.0 * f64::EPSILON;

/// Refinement stops once each equation is met to this fraction of its terms.
const EXACT: f64 = 2.0 * f64::EPSILON;

/// A residual above this fraction of the largest terms is an error. It allows for the rounding of very long sums.
const ACCEPTABLE: f64 = 1e-11;

/// The terms of an equation count as no smaller than this, since below it they lose their digits to underflow.
const FAINT: f64 = f64::MIN_POSITIVE / f64::EPSILON / f64::EPSILON;

/// Each refinement must halve the error, so this only bounds the time.
const MOST_REFINEMENTS: usize = 10;

/// How many levels, each a hundredth of the next, are tried for telling zeros from small unknowns.
const CLEARINGS: i32 = 16;

/// A right side is scaled to this exponent. That leaves room above it for the growth of any solution, and all the
/// rest of the range for its smaller elements.
const TOP: i32 = 880;

type Factoriser<T> = fn(&Matrix<T>) -> Result<Box<dyn Factors<T>>>;
type Scaler<T> = fn(&Matrix<T>) -> Result<Option<Scaling>>;

pub struct Solver<T> {
    scaling: Scaling,
    /// The matrix after scaling, which is the one that is factored.
    scaled: Matrix<T>,
    factors: Box<dyn Factors<T>>,
    proof: Proof,
}

/// What a solution must show. Each asks for all that those before it do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Proof {
    /// A residual that is small beside the largest terms of the scaled system.
    Overall,
    /// One that is small beside each equation's own terms. The matrix needed a scaling that may have spread the
    /// unknowns over a huge range.
    ByEquation,
    /// One that is small beside the right side. The matrix is singular to working precision.
    RightSide,
}

/// Where the errors of factoring are taken to fall.
#[derive(Clone, Copy)]
enum Rounding {
    /// On any element, as those of reflections do.
    Anywhere,
    /// On each element in proportion to its size, as those of a good elimination do. No scaling changes their effect.
    InPlace,
}

/// How far a solution is from solving its system: the change of the matrix and the right side that would make it.
struct BackwardError {
    /// Relative to each element.
    by_element: f64,
    /// Relative to the largest.
    overall: f64,
}

impl BackwardError {
    fn new<T: Value>(residual: &[T], sizes: &[f64]) -> BackwardError {
        let (mut by_element, mut worst, mut largest) = (0.0f64, 0.0f64, f64::MIN_POSITIVE);
        for (miss, &size) in residual.iter().zip(sizes) {
            let (miss, size) = (
                if miss.has_finite_parts() { miss.largest_part() } else { f64::INFINITY },
                size.min(f64::MAX),
            );
            (by_element, worst, largest) =
                (by_element.max(miss / size.max(FAINT)), worst.max(miss), largest.max(size));
        }
        BackwardError { by_element, overall: worst / largest }
    }
}

impl<T: Value> Solver<T> {
    pub fn new(method: Method, a: Matrix<T>, epsilon: f64) -> Result<Solver<T>> {
        if !a.values.iter().all(|value| value.has_finite_parts()) {
            return Err(Fault::Breakdown(Breakdown::NotFinite));
        }
        let a =
            if a.values.contains(&T::ZERO) { a.rebuilt(|_, _, x| (x != T::ZERO).then_some(x))? } else { a };
        let lu = || Solver::general(&a, epsilon, |a| Ok(Box::new(Lu::new(a)?)), Rounding::InPlace);
        match method {
            Method::Cholesky(tolerance) => Solver::definite(&a, epsilon, tolerance),
            Method::Lu => lu(),
            Method::Fastest => match Solver::definite(&a, epsilon, 0.0) {
                Err(Fault::NotHermitian(_) | Fault::INDEFINITE) => lu(),
                outcome => outcome,
            },
            // Reflections mix the equations, so they lose small unknowns to a scaling that elimination bears.
            Method::Qr if a.shape[0] == a.shape[1] && Scaling::by_lines(&a)?.is_wide() => lu(),
            Method::Qr => Solver::general(&a, epsilon, |a| Ok(Box::new(Qr::new(a)?)), Rounding::Anywhere),
        }
    }

    fn definite(a: &Matrix<T>, epsilon: f64, tolerance: f64) -> Result<Solver<T>> {
        let a = hermitian_part(a, tolerance)?;
        let scaling = Scaling::by_diagonal(&a)?;
        let scaled = scaling.apply(&a)?;
        drop(a);
        let solver =
            Solver { factors: Box::new(Cholesky::new(&scaled)?), scaling, scaled, proof: Proof::Overall };
        solver.examined(epsilon, Rounding::Anywhere)?.ok_or(Fault::INDEFINITE)
    }

    /// A square matrix that looks singular gets further chances, with costlier scalings. Even the last can leave a
    /// chain of rows lopsided, so it is judged by `rounding`. If none helps, each right side will decide.
    fn general(a: &Matrix<T>, epsilon: f64, factor: Factoriser<T>, rounding: Rounding) -> Result<Solver<T>> {
        let attempt = |scaling: Scaling, proof, rounding| {
            let scaled = scaling.apply(a)?;
            let solver = factor(&scaled).map(|factors| Solver { factors, scaling, scaled, proof });
            match solver.and_then(|solver| solver.examined(epsilon, rounding)) {
                Err(Fault::SINGULAR) => Ok(None),
                outcome => outcome,
            }
        };
        let is_sound = |solver: &Solver<T>| solver.proof != Proof::RightSide;
        let first = attempt(Scaling::by_lines(a)?, Proof::Overall, Rounding::Anywhere)?;
        if first.as_ref().is_some_and(is_sound) || a.shape[0] != a.shape[1] {
            return first.filter(is_sound).ok_or(Fault::SINGULAR);
        }
        let plain = Scaling::by_lines(a)?;
        let others: [(Scaler<T>, _); 2] =
            [(Scaling::by_logarithms, Rounding::Anywhere), (Scaling::by_matching, rounding)];
        for (scale, rounding) in others {
            if let Some(scaling) = scale(a)?.filter(|scaling| !scaling.resembles(&plain))
                && let Some(solver) = attempt(scaling, Proof::ByEquation, rounding)?.filter(is_sound)
            {
                return Ok(solver);
            }
        }
        first.ok_or(Fault::SINGULAR)
    }

    /// These factors, with the strictest proof if they are singular to working precision. There are none if they
    /// cannot solve at all.
    ///
    /// Rounding seldom leaves a singular matrix a pivot of zero, and faer hides its pivots anyway. So this takes
    /// a step of inverse iteration, `w = a^-H z` with `z = a^-1 v`, which from almost any `v` leads to the vector
    /// that `a^H` shrinks most. If `a^H w = z` is lost in the rounding of its terms, it might as well be zero.
    fn examined(self, epsilon: f64, rounding: Rounding) -> Result<Option<Self>> {
        let [rows, columns] = self.scaled.shape;
        // Positive elements reach the constant null vector of a Laplacian, and irregular ones all others.
        let mut x = collected((1..rows + 1).map(|i| T::from_real((1.7e8 * i as f64).sqrt().fract())))?;
        self.factors.solve(false, &mut x)?;
        let length = x[..columns].iter().fold(0.0, |length: f64, z| length.max(z.abs1()));
        x[..columns].iter_mut().for_each(|z| *z = z.scale(1.0 / length));
        let z = collected(x[..columns].iter().map(|z| z.abs1()))?;
        self.factors.solve(true, &mut x)?;

        let terms =
            (0..columns).map(|j| self.scaled.column(j).map(|(i, value)| (value * x[i]).abs1()).sum::<f64>());
        let energy: f64 = z.iter().map(|z| z * z).sum();
        let cancellation = match rounding {
            Rounding::Anywhere => (terms.map(|term| term * term).sum::<f64>() / energy).sqrt(),
            Rounding::InPlace => terms.zip(&z).map(|(term, z)| term * z).sum::<f64>() / energy,
        };
        let is_singular = cancellation * epsilon.max(self.factors.roundings() * SINGULAR) > 1.0;
        let proof = if is_singular { Proof::RightSide } else { self.proof };
        Ok(cancellation.is_finite().then_some(Solver { proof, ..self }))
    }

    /// Writes `b - a x`, or `b - a^H x`, and returns the sizes of its terms.
    fn residual(&self, adjoint: bool, b: &[T], x: &[T], residual: &mut [T]) -> Result<Vec<f64>> {
        let mut sizes = collected(b.iter().map(|value| value.abs1()))?;
        residual.copy_from_slice(b);
        subtract_product(&self.scaled, adjoint, x, residual, &mut sizes);
        Ok(sizes)
    }

    /// Whether a refined solution of a square system shows more than [`Proof::Overall`], as far as it must.
    fn is_proven(&self, adjoint: bool, b: &[T], x: &mut [T], epsilon: f64) -> Result<bool> {
        let mut residual = filled(b.len(), T::ZERO)?;
        let mut sizes = self.residual(adjoint, b, x, &mut residual)?;
        // An equation whose unknowns are all truly zero is met only once their rounding errors are cleared. Unknowns
        // that are merely small must stay, so the smallest go first.
        let largest = x.iter().fold(0.0, |largest, x| x.largest_part().max(largest));
        let mut floors = (0..CLEARINGS).rev().map(|k| largest * ACCEPTABLE * 0.01f64.powi(k));
        while BackwardError::new(&residual, &sizes).by_element > ACCEPTABLE {
            let Some(floor) = floors.next() else { return Ok(false) };
            x.iter_mut().filter(|x| x.largest_part() <= floor).for_each(|x| *x = T::ZERO);
            sizes = self.residual(adjoint, b, x, &mut residual)?;
        }
        if self.proof == Proof::ByEquation {
            return Ok(true);
        }
        // A quarter of the digits must be met, both in the scaled equations and in the given ones. The residual of a
        // huge solution can round to zero by chance, so its own rounding error is added to it.
        Ok([0, 1].into_iter().all(|undone| {
            let largest = |size: &dyn Fn(usize) -> f64| {
                let exponents = self.exponents(adjoint)[0].iter().enumerate();
                exponents
                    .map(|(i, exponent)| size(i).log2() - f64::from(undone * exponent))
                    .fold(f64::MIN, f64::max)
            };
            largest(&|i| residual[i].largest_part() + epsilon * sizes[i])
                <= largest(&|i| b[i].largest_part()) + 0.25 * epsilon.log2()
        }))
    }

    /// Solves the scaled system. Each vector has as many elements as the matrix has rows, whether it needs them or not.
    fn solve_and_refine(&self, adjoint: bool, b: &[T]) -> Result<Vec<T>> {
        let [rows, columns] = self.scaled.shape;
        let mut x = collected(b.iter().copied())?;
        self.factors.solve(adjoint, &mut x)?;
        if rows > columns && !adjoint {
            // The residual need not be small, and reflections are stable without help.
            return Ok(x);
        }
        let (mut corrections, mut before) =
            (filled(b.len(), T::ZERO)?, filled(b.len() / rows, f64::INFINITY)?);
        let wide = OnceCell::new();
        let is_wide = || self.proof == Proof::ByEquation || *wide.get_or_init(|| self.scaling.is_wide());
        let mut unfinished: Vec<_> = (0..before.len()).collect();
        for step in 0..=MOST_REFINEMENTS {
            let mut improving = Vec::new();
            for k in unfinished {
                let residual = &mut corrections[improving.len() * rows..][..columns];
                let sizes =
                    self.residual(adjoint, &b[k * rows..][..columns], &x[k * rows..][..rows], residual)?;
                let error = BackwardError::new(residual, &sizes);
                // A tiny unknown can gain digits for several steps before its equations show any.
                let is_hidden = error.by_element > ACCEPTABLE && is_wide();
                let is_gaining = is_hidden || error.by_element < before[k] / 2.0;
                if error.by_element > EXACT && is_gaining && step < MOST_REFINEMENTS {
                    before[k] = error.by_element;
                    improving.push(k);
                } else if error.overall > ACCEPTABLE {
                    return Err(self.failure());
                }
            }
            if improving.is_empty() {
                break;
            }
            self.factors.solve(adjoint, &mut corrections[..improving.len() * rows])?;
            for (k, correction) in improving.iter().zip(corrections.chunks(rows)) {
                x[k * rows..].iter_mut().zip(correction).for_each(|(x, &change)| *x += change);
            }
            unfinished = improving;
        }
        Ok(x)
    }

    /// Why a solution fails its proof.
    fn failure(&self) -> Fault {
        if self.proof == Proof::RightSide { Fault::SINGULAR } else { Fault::Unstable }
    }

    /// The exponents that scale a right side, and those that scale its solution back.
    fn exponents(&self, adjoint: bool) -> [&[i32]; 2] {
        let Scaling { rows, columns } = &self.scaling;
        if adjoint { [columns, rows] } else { [rows, columns] }
    }

    fn solve_block(&self, adjoint: bool, b: &[T], x: &mut [T], epsilon: f64) -> Result<()> {
        let ([inward, outward], rows) = (self.exponents(adjoint), self.scaled.shape[0]);
        let (mut scaled, mut shifts) = (filled(b.len() / inward.len() * rows, T::ZERO)?, Vec::new());
        for (b, scaled) in b.chunks(inward.len()).zip(scaled.chunks_mut(rows)) {
            let nonzero = b.iter().zip(inward).filter(|&(&value, _)| value != T::ZERO);
            let shift = nonzero
                .map(|(value, exponent)| TOP - ilogb(value.largest_part()) - exponent)
                .min()
                .unwrap_or(0);
            for ((scaled, value), exponent) in scaled.iter_mut().zip(b).zip(inward) {
                *scaled = value.shifted(exponent + shift);
            }
            shifts.push(shift);
        }
        let mut solved = self.solve_and_refine(adjoint, &scaled)?;
        for (b, x) in scaled.chunks(rows).zip(solved.chunks_mut(rows)).filter(|_| self.proof > Proof::Overall)
        {
            if !self.is_proven(adjoint, b, x, epsilon)? {
                return Err(self.failure());
            }
        }
        for ((x, solved), shift) in x.chunks_mut(outward.len()).zip(solved.chunks(rows)).zip(shifts) {
            for ((x, value), exponent) in x.iter_mut().zip(solved).zip(outward) {
                *x = value.shifted(exponent - shift);
            }
        }
        if x.iter().all(|value| value.has_finite_parts()) {
            Ok(())
        } else {
            Err(Fault::Breakdown(Breakdown::Overflow))
        }
    }
}

impl<T: Value> Solve<T> for Solver<T> {
    fn solve(&self, adjoint: bool, b: &[T], epsilon: f64) -> Result<Vec<T>> {
        let [equations, unknowns] = self.exponents(adjoint).map(<[i32]>::len);
        let count = b.len() / equations;
        let width = count.div_ceil(threads::count()).clamp(1, SIDES_TOGETHER);
        let mut x = filled(count.saturating_mul(unknowns), T::ZERO)?;
        let blocks: Vec<_> = b.chunks(width * equations).zip(x.chunks_mut(width * unknowns)).collect();
        let solve_all = || threads::map(blocks, &|(b, x)| self.solve_block(adjoint, b, x, epsilon));
        let outcomes =
            if count > width && shortage::is_cramped() { threads::alone(solve_all) } else { solve_all() };
        outcomes.into_iter().collect::<Result<()>>().map(|()| x)
    }
}
