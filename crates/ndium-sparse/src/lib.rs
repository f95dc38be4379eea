//! Sparse Cholesky, LU and QR factorisations in host memory, on faer.
//!
//! This crate is internal to ndium and has no stable interface.
//!
//! `factors` holds the bare factorisations, which do not notice a singular matrix. `solver` makes them safe to
//! rely on: it brings the matrix to an even scale (`scaling`), finds out whether it is singular to working
//! precision, and refines and checks each solution.
//!
//! faer is slow to compile. So none of its types leaves this crate, no public function is generic, and it is
//! instantiated for `usize` indices and double precision alone.

mod factors;
mod matrix;
mod memory;
mod scaling;
mod solver;

pub use matrix::Matrix;
use ndium_host::shortage::OutOfMemory;
use ndium_host::tuning::sparse::QUICK_UP_TO;
use ndium_host::verdict::Breakdown;
use ndium_host::{interrupt, shortage, threads};
use num_complex::Complex;

/// How to factor a matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// For a Hermitian positive definite matrix. An element may differ from the conjugate of its mirror image
    /// by this fraction of the geometric mean of their two diagonal elements, and the mean of the pair is used.
    Cholesky(f64),
    /// For a square matrix.
    Lu,
    /// Cholesky if the matrix turns out to allow it, and otherwise LU.
    Fastest,
    /// For a matrix with no more columns than rows. One that is square and very badly scaled gets LU instead.
    Qr,
}

/// Why a matrix cannot be factored, or a system solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The matrix is to blame. It is [singular](Breakdown::Singular) if its columns are dependent in working precision,
    /// and, if it is square, the right side cannot be met.
    Breakdown(Breakdown),
    /// The element at this row and column is not the conjugate of its mirror image.
    NotHermitian([usize; 2]),
    /// The factors are too inexact for refinement to bring the residual down.
    Unstable,
    /// Memory could not be had.
    OutOfMemory(OutOfMemory),
}

impl Fault {
    const SINGULAR: Fault = Fault::Breakdown(Breakdown::Singular);
    const INDEFINITE: Fault = Fault::Breakdown(Breakdown::NotPositiveDefinite);
}

impl From<OutOfMemory> for Fault {
    fn from(lack: OutOfMemory) -> Fault {
        Fault::OutOfMemory(lack)
    }
}

/// The outcome of anything here.
pub type Result<T> = std::result::Result<T, Fault>;

/// A factored matrix `a`, which is square or of full column rank.
pub trait Solve<T>: Send + Sync {
    /// The least-squares solutions of `a x = b`, or if `adjoint` the shortest solutions of `a^H x = b`.
    ///
    /// `b` is finite. It holds one vector after another, and so does the result. That is to be rounded to a type
    /// with this `epsilon`, which a doubtful solution must be able to bear.
    fn solve(&self, adjoint: bool, b: &[T], epsilon: f64) -> Result<Vec<T>>;
}

/// Factors a real matrix, which is not empty. `epsilon` is that of the type that its elements were rounded to.
#[inline(never)]
pub fn factor_real(method: Method, a: Matrix<f64>, epsilon: f64) -> Result<Box<dyn Solve<f64>>> {
    factor(method, a, epsilon)
}

/// [`factor_real`] for a complex matrix.
#[inline(never)]
pub fn factor_complex(
    method: Method,
    a: Matrix<Complex<f64>>,
    epsilon: f64,
) -> Result<Box<dyn Solve<Complex<f64>>>> {
    factor(method, a, epsilon)
}

fn factor<T: matrix::Value>(method: Method, a: Matrix<T>, epsilon: f64) -> Result<Box<dyn Solve<T>>> {
    let is_quick = a.shape[1] <= QUICK_UP_TO;
    let work = move || solver::Solver::new(method, a, epsilon);
    Ok(Box::new(if is_quick {
        work()
    } else if shortage::is_cramped() {
        threads::alone(work)
    } else {
        // faer has no checkpoints.
        interrupt::aside(work)
    }?))
}
