//! Constructing plane rotations.

use num_traits::Float as _;

use crate::{Element, Real, Scalar};

/// A rotation with `[c, s; -conj(s), c] [a; b] = [r; 0]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Givens<T: Scalar> {
    /// The cosine.
    pub c: T::Real,
    /// The sine.
    pub s: T,
    /// What `a` becomes.
    pub r: T,
}

/// The rotation that zeroes `b` against `a`, with no needless overflow or underflow.
///
/// As in the reference BLAS, a real `r` has the sign of the larger input (of `b` in a tie), and a
/// complex `r` has the phase of `a`.
pub fn rotg<T: Scalar>(a: T, b: T) -> Givens<T> {
    let (zero, one) = (T::Real::ZERO, T::Real::ONE);
    if b == T::ZERO {
        return Givens { c: one, s: T::ZERO, r: a };
    }
    let shrink = |x: T, by: T::Real| T::from_parts(x.re() / by, x.im() / by);
    let scale = a.largest_part().max(b.largest_part());
    let (small_a, small_b) = (shrink(a, scale), shrink(b, scale));
    let norm = small_a.modulus().hypot(small_b.modulus());
    if !T::COMPLEX {
        let norm = norm.copysign(if a.abs1() > b.abs1() { a.re() } else { b.re() });
        let c = if a == T::ZERO { zero } else { small_a.re() / norm };
        return Givens { c, s: shrink(small_b, norm), r: T::from_real(norm * scale) };
    }
    // The phase comes from `a` at its own scale, since `small_a` may have underflowed.
    let direction = if a == T::ZERO { T::ONE } else { shrink(a, a.largest_part()) };
    let phase = shrink(direction, direction.modulus());
    Givens {
        c: small_a.modulus() / norm,
        s: phase * shrink(small_b.conj(), norm),
        r: phase.scale(norm).scale(scale),
    }
}

/// A modified Givens transformation, by which of its elements differ from 0, 1 and -1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModifiedGivens<R> {
    /// `[1, 0; 0, 1]`.
    Identity,
    /// `[1, h12; h21, 1]`.
    UnitDiagonal {
        /// The upper right element.
        h12: R,
        /// The lower left element.
        h21: R,
    },
    /// `[h11, 1; -1, h22]`.
    UnitOffDiagonal {
        /// The upper left element.
        h11: R,
        /// The lower right element.
        h22: R,
    },
    /// Any matrix, by rows.
    Full([[R; 2]; 2]),
}

impl<R: Real> ModifiedGivens<R> {
    /// The matrix, by rows.
    pub fn matrix(self) -> [[R; 2]; 2] {
        match self {
            Self::Identity => [[R::ONE, R::ZERO], [R::ZERO, R::ONE]],
            Self::UnitDiagonal { h12, h21 } => [[R::ONE, h12], [h21, R::ONE]],
            Self::UnitOffDiagonal { h11, h22 } => [[h11, R::ONE], [-R::ONE, h22]],
            Self::Full(matrix) => matrix,
        }
    }
}

/// The transformation that zeroes the second element of `(sqrt(d1) x1, sqrt(d2) y1)`.
///
/// It updates the weights `d1` and `d2`, and `x1`. If no such transformation exists, as when `d1` is
/// negative, all three and the matrix become zero.
pub fn rotmg<R: Real>(d1: &mut R, d2: &mut R, x1: &mut R, y1: R) -> ModifiedGivens<R> {
    let (p1, p2) = (*d1 * *x1, *d2 * y1);
    let (q1, q2) = (p1 * *x1, p2 * y1);
    let found = if *d1 < R::ZERO {
        None
    } else if p2 == R::ZERO {
        return ModifiedGivens::Identity;
    } else if q1.abs() > q2.abs() {
        let (h12, h21) = (p2 / p1, -y1 / *x1);
        let u = R::ONE - h12 * h21;
        (u > R::ZERO).then(|| (ModifiedGivens::UnitDiagonal { h12, h21 }, *d1 / u, *d2 / u, *x1 * u))
    } else if q2 < R::ZERO {
        None
    } else {
        let (h11, h22) = (p1 / p2, *x1 / y1);
        let u = R::ONE + h11 * h22;
        Some((ModifiedGivens::UnitOffDiagonal { h11, h22 }, *d2 / u, *d1 / u, y1 * u))
    };
    let mut h;
    (h, *d1, *d2, *x1) =
        found.unwrap_or((ModifiedGivens::Full([[R::ZERO; 2]; 2]), R::ZERO, R::ZERO, R::ZERO));

    // The weights shrink with every transformation, so the standard keeps them within 4096^±2.
    let gamma = R::of(4096.0);
    for (row, weight) in [d1, d2].into_iter().enumerate() {
        loop {
            let factor = match weight.abs() {
                size if size > R::ZERO && size <= R::ONE / (gamma * gamma) => R::ONE / gamma,
                size if size >= gamma * gamma && size <= R::MAX => gamma,
                _ => break,
            };
            let mut matrix = h.matrix();
            matrix[row] = matrix[row].map(|element| element * factor);
            h = ModifiedGivens::Full(matrix);
            *weight /= factor * factor;
            if row == 0 {
                *x1 *= factor;
            }
        }
    }
    h
}
