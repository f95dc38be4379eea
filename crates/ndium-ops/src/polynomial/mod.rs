//! Series in the classical bases of polynomials. Coefficients lie along the first axis, from degree 0 up.
//!
//! Each basis is a three-term recurrence, and everything but the calculus is written once in terms of that. Work on
//! points (`points`) runs on their device. Work on coefficients alone (`algebra`) is sequential and small, so the
//! host does it for every device, in double precision.

mod algebra;
mod points;
mod roots;
mod series;

pub use points::{Design, Fit, evaluate, fit, vandermonde};
pub use roots::{companion, gauss, roots};
pub use series::{compose, derivative, divide, from_roots, integral, multiply};

/// A family of polynomials, with one of each degree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Basis {
    /// The powers of `x`.
    Power,
    /// Chebyshev's, of the first kind.
    Chebyshev,
    /// Legendre's.
    Legendre,
    /// Laguerre's.
    Laguerre,
    /// Hermite's as physicists scale them, for the weight `exp(-x^2)`.
    Hermite,
    /// Hermite's as probabilists scale them, for the weight `exp(-x^2 / 2)`.
    HermiteE,
}

/// `over x P[k] = up P[k + 1] + same P[k] + down P[k - 1]`. All four are whole, so a step rounds no more than it must.
#[derive(Clone, Copy)]
struct Step {
    over: f64,
    up: f64,
    same: f64,
    down: f64,
}

impl Basis {
    fn step(self, degree: usize) -> Step {
        let k = degree as f64;
        let [over, up, same, down] = match self {
            Basis::Chebyshev if degree > 0 => [2.0, 1.0, 0.0, 1.0],
            Basis::Power | Basis::Chebyshev => [1.0, 1.0, 0.0, 0.0],
            Basis::Legendre => [2.0 * k + 1.0, k + 1.0, 0.0, k],
            Basis::Laguerre => [1.0, -(k + 1.0), 2.0 * k + 1.0, -k],
            Basis::Hermite => [2.0, 1.0, 0.0, 2.0 * k],
            Basis::HermiteE => [1.0, 1.0, 0.0, k],
        };
        Step { over, up, same, down }
    }

    /// The same form for the calculus: `over P[k]` is the derivative of `up P[k + 1] + same P[k] + down P[k - 1]`.
    fn antiderivative(self, degree: usize) -> Step {
        let k = degree as f64;
        let [over, up, same, down] = match (self, degree) {
            (Basis::Power | Basis::HermiteE, _) | (Basis::Chebyshev | Basis::Legendre, 0) => {
                [k + 1.0, 1.0, 0.0, 0.0]
            }
            (Basis::Chebyshev, 1) => [4.0, 1.0, 0.0, 0.0],
            (Basis::Chebyshev, _) => [2.0 * (k + 1.0) * (k - 1.0), k - 1.0, 0.0, -(k + 1.0)],
            (Basis::Legendre, _) => [2.0 * k + 1.0, 1.0, 0.0, -1.0],
            (Basis::Laguerre, _) => [1.0, -1.0, 1.0, 0.0],
            (Basis::Hermite, _) => [2.0 * (k + 1.0), 1.0, 0.0, 0.0],
        };
        Step { over, up, same, down }
    }
}
