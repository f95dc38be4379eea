//! Solvers that need only products with their matrix.
//!
//! A method's running estimate of the residual drifts, so it is never trusted. Each cycle of a method proposes a
//! correction, and the true residual, computed afresh, decides whether another is needed.

mod cg;
mod gmres;

use ndium_core::{Complex, Error, Op, Result, Scalar};

use super::{Format, SparseMatrix};
use crate::linalg::tolerance;
use crate::{Arg, DynArray, DynRef, blas, create, elementwise, reduce};

/// A solver gives up after this many cycles in a row that gain nothing.
const MAX_STALLS: usize = 4;

/// A linear map of vectors.
pub type Operator<'a> = &'a dyn Fn(&DynRef) -> Result<DynArray>;

/// Which solver to run.
#[derive(Clone, Copy, Debug)]
pub enum Method {
    /// Conjugate gradient, for Hermitian definite matrices.
    Cg,
    /// GMRES, for any square matrix, starting again after this many iterations.
    Gmres(usize),
}

/// What a solver is given beside the system.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// The residual's norm must fall to this multiple of the right side's norm, or else to `absolute`.
    pub relative: f64,
    /// A norm of the residual that is always small enough.
    pub absolute: f64,
    /// By default, ten for each unknown, or for GMRES ten cycles.
    pub max_iterations: Option<usize>,
    /// Whether to stop short of the tolerance is an error.
    pub strict: bool,
    /// A first guess, in place of zeros.
    pub start: Option<&'a DynRef>,
    /// An approximate inverse of the matrix.
    pub preconditioner: Option<Operator<'a>>,
}

/// Where a solver stopped.
pub struct Solution {
    /// The last iterate, or the best if the solver stalled.
    pub x: DynArray,
    /// The number of steps, each with one product.
    pub iterations: usize,
    /// The norm of `b - a x`, over that of `b`.
    pub residual: f64,
    /// Whether the tolerance was met.
    pub converged: bool,
}

struct System<'a> {
    op: &'static str,
    a: Operator<'a>,
    preconditioner: Option<Operator<'a>>,
}

impl System<'_> {
    /// An operator is the user's code, so what it gives is checked.
    fn apply(&self, operator: Operator<'_>, x: &DynRef) -> Result<DynArray> {
        let y = operator(x).map_err(|error| error.during(self.op))?;
        x.expect_alike(self.op, &y)?;
        if y.shape() != x.shape() {
            return Err(Error::shape(self.op, "the operators must be square", &[x.shape(), y.shape()]));
        }
        Ok(y)
    }

    fn times(&self, x: &DynRef) -> Result<DynArray> {
        self.apply(self.a, x)
    }

    fn precondition(&self, x: &DynRef) -> Result<Option<DynArray>> {
        self.preconditioner.map(|operator| self.apply(operator, x)).transpose()
    }

    /// `b - a x`, with other rounding errors than the plain product has.
    fn residual_rounded_otherwise(&self, x: &DynRef, b: &DynRef) -> Result<DynArray> {
        const SHRINK: f64 = std::f64::consts::FRAC_1_SQRT_2;
        let image = self.times(&*x.lazy().with_constant(Op::Multiply, SHRINK)?.evaluate()?)?;
        b.lazy().binary(Op::Subtract, image.lazy().with_constant(Op::Multiply, 1.0 / SHRINK)?)?.evaluate()
    }

    /// The norm of a vector that must be finite.
    fn finite_norm(&self, x: &DynRef, what: &str) -> Result<f64> {
        match norm(x)? {
            norm if norm.is_finite() => Ok(norm),
            _ => {
                Err(Error::argument(self.op, format!("{what} holds NaN or infinity, or its norm overflows")))
            }
        }
    }
}

/// The best iterate so far, and how long it has stood.
struct Record {
    x: DynArray,
    /// The norm of its residual.
    size: f64,
    stalls: usize,
}

impl Record {
    fn new(x: &DynRef, size: f64) -> Result<Record> {
        Ok(Record { x: elementwise::copy(x)?, size, stalls: 0 })
    }

    /// Takes note of the iterate after a cycle.
    fn challenge(&mut self, x: &DynRef, size: f64) -> Result<()> {
        match size {
            _ if size < self.size => *self = Record::new(x, size)?,
            _ if size.is_finite() => self.stalls += 1,
            _ => self.stalls = MAX_STALLS,
        }
        Ok(())
    }

    fn has_stalled(&self) -> bool {
        self.stalls == MAX_STALLS
    }
}

fn norm(x: &DynRef) -> Result<f64> {
    Ok(blas::nrm2(x.dtype(), x)?.to_complex().re)
}

fn add_multiple(factor: f64, x: &DynRef, y: &mut DynArray) -> Result<()> {
    blas::axpy(Scalar::from_f64(x.dtype(), factor), x, y.target())
}

/// The reciprocal of a tiny norm would overflow, so this divides.
fn divided(x: DynArray, norm: f64) -> Result<DynArray> {
    let divisor = Scalar::from_complex(x.dtype(), Complex::from(norm));
    elementwise::binary_reusing(Op::Divide, x, &Arg::Scalar(divisor), false)
}

fn zeros_like(op: &'static str, x: &DynRef) -> Result<DynArray> {
    create::zeros(op, x.device(), x.shape(), x.dtype())
}

impl Method {
    /// The name in messages.
    pub fn name(self) -> &'static str {
        match self {
            Method::Cg => "cg",
            Method::Gmres(_) => "gmres",
        }
    }

    fn cycle_length(self) -> usize {
        if let Method::Gmres(restart) = self { restart } else { usize::MAX }
    }

    fn default_limit(self, unknowns: usize) -> usize {
        unknowns.saturating_mul(10).saturating_mul(if let Method::Gmres(restart) = self {
            restart
        } else {
            1
        })
    }

    fn check(self, b: &DynRef, settings: &Settings<'_>) -> Result<()> {
        let op = self.name();
        if !b.dtype().is_field() || b.dtype() != b.dtype().working() {
            return Err(Error::unsupported_type(op, b.dtype()));
        }
        let start = settings.start.unwrap_or(b);
        b.expect_alike(op, start)?;
        if b.layout().rank() != 1 || start.shape() != b.shape() {
            let problem = "the right side and the first guess must be vectors of one length";
            return Err(Error::shape(op, problem, &[b.shape(), start.shape()]));
        }
        if let Some(bad) = [settings.relative, settings.absolute].into_iter().find(|t| t.is_nan() || *t < 0.0)
        {
            return Err(Error::argument(op, format!("a tolerance cannot be {bad}")));
        }
        match self {
            Method::Gmres(0) => Err(Error::argument(op, "the restart length must be at least 1")),
            _ => Ok(()),
        }
    }

    /// Solves `a x = b`.
    pub fn solve(self, a: Operator<'_>, b: &DynRef, settings: Settings<'_>) -> Result<Solution> {
        self.check(b, &settings)?;
        let system = System { op: self.name(), a, preconditioner: settings.preconditioner };
        let scale = system.finite_norm(b, "the right side")?;
        let goal = (settings.relative * scale).max(settings.absolute);
        let limit = settings.max_iterations.unwrap_or(self.default_limit(b.layout().len()));
        let mut x = match settings.start {
            Some(start) if scale > 0.0 => elementwise::copy(start)?,
            _ => zeros_like(system.op, b)?,
        };
        let residual =
            |x: &DynRef| elementwise::binary_reusing(Op::Subtract, system.times(x)?, &Arg::Array(b), true);
        let mut r = residual(&x)?;
        let mut size = system.finite_norm(&r, "the first residual")?;
        let (mut best, mut iterations, mut was_misled) = (Record::new(&x, size)?, 0, false);
        while !best.has_stalled() && size > goal && iterations < limit {
            // A cycle starts from a unit residual, so its squares stay in range however `b` is scaled. After a
            // false estimate it aims lower, or rounding would undo its small gain.
            let (unit, aim) = (divided(r, size)?, (goal / size).min(if was_misled { 0.5 } else { 1.0 }));
            let budget = (limit - iterations).min(self.cycle_length());
            let (correction, steps) = match self {
                Method::Cg => cg::cycle(&system, unit, aim, budget)?,
                Method::Gmres(_) => gmres::cycle(&system, &unit, aim, budget)?,
            };
            add_multiple(size, &correction, &mut x)?;
            (iterations, was_misled) = (iterations + steps, steps < budget);
            r = residual(&x)?;
            size = norm(&r)?;
            if size <= goal {
                // A singular system can send `x` so far that its residual is rounding error, and zero by chance.
                let again = system.residual_rounded_otherwise(&x, b)?;
                let found = norm(&again)?;
                if found > 2.0 * goal + tolerance(b.dtype()) * scale {
                    (r, size) = (again, found);
                }
            }
            best.challenge(&x, size)?;
        }
        let stalled = best.has_stalled();
        let (x, size) = if stalled { (best.x, best.size) } else { (x, size) };
        let (converged, residual) = (size <= goal, if size == 0.0 { 0.0 } else { size / scale });
        if settings.strict && !converged {
            return Err(Error::tolerance_not_met(system.op, iterations, [residual, goal / scale], stalled));
        }
        Ok(Solution { x, iterations, residual, converged })
    }
}

impl SparseMatrix {
    /// The Jacobi preconditioner: the inverse of the diagonal.
    pub fn jacobi(&self) -> Result<SparseMatrix> {
        const OP: &str = "jacobi";
        if self.shape()[0] != self.shape()[1] {
            return Err(Error::shape(OP, "the matrix must be square", &[&self.shape()]));
        }
        let one = Arg::Scalar(Scalar::one(self.dtype()));
        let inverse = elementwise::binary_reusing(Op::Divide, self.diagonal(0)?, &one, true)?;
        if !reduce::is_finite(&inverse)? {
            return Err(Error::argument(
                OP,
                "the diagonal holds a zero, or another value with no finite inverse",
            ));
        }
        SparseMatrix::from_diagonals(Format::Csr, self.shape(), &[(0, &inverse)])
    }
}
