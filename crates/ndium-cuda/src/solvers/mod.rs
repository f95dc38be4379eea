//! Dense decompositions, on our own kernels and on cuSOLVER. [`teams::Route`] says which take a given batch.
//!
//! A system that fits in shared memory is solved by one kernel. Otherwise a solver copies its input into working
//! storage, which is dense, aligned and in Fortran's order, and copies its results out. The copies scale by powers of
//! two and look for NaN and infinity. What they, the factorisations and cuSOLVER's `info` find is gathered on the GPU
//! into a few words, the verdict. The host reads it before it calls cuSOLVER, and at the end.
//!
//! Each `unsafe` function here has these conditions, beyond those of a valid call: its operands
//! are live, have at least as many matrices as the job, and have shapes that agree as the mathematics needs.

mod cholesky;
mod cusolver;
mod factors;
mod jacobi;
mod job;
mod lu;
mod pivots;
mod qr;
mod routines;
mod spectral;
mod staging;
mod teams;
mod triangular;
mod verdict;

pub(crate) use cusolver::Handle;
use ndium_core::primitive::{Doubt, Solver};
use ndium_core::{Address, Call, Report, Result};

use crate::Gpu;
use job::Job;
use lu::Goal;
use verdict::Verdict;

pub unsafe fn run(gpu: &Gpu, solver: Solver, batch: &[usize], call: &Call<'_>) -> Result<Report> {
    let (op, dtype, a) = (call.op, call.inputs[0].dtype, Solver::input(call.inputs[0], batch));
    let attempt = |effort| {
        let verdict = Verdict::new(gpu)?;
        let mut job = Job { gpu, op, dtype, count: a.count, verdict: &verdict };
        job.elements(a.shape)?;
        // SAFETY: the caller's conditions.
        let stands = unsafe { solve(&mut job, solver, effort, batch, call)? };
        stands.then(|| verdict.outcome(op)).transpose()
    };
    let outcome = match attempt(Effort::Quick)? {
        Some(outcome) => outcome,
        None => attempt(Effort::Sure)?.expect("a sure method's outcome stands"),
    };
    // Undoing the balancing can spoil eigenvectors, and the doubt has the caller check them.
    Ok(Report::Solved(if let Solver::Eig { .. } = solver { outcome.and(Ok(Doubt::Scale)) } else { outcome }))
}

/// Some solvers have a method that nearly always serves, and a slower one for when it does not.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effort {
    Quick,
    Sure,
}

/// Tells whether the job's verdict stands. If not, the call is to be made again with more effort.
unsafe fn solve(
    job: &mut Job<'_>,
    solver: Solver,
    effort: Effort,
    batch: &[usize],
    call: &Call<'_>,
) -> Result<bool> {
    let input = |i: usize| Solver::input(call.inputs[i], batch);
    let optional = |i: usize| call.outputs.get(i).map(|output| output.address);
    let (a, first, second) = (input(0), call.outputs[0].address, optional(1).unwrap_or(Address::NOWHERE));
    // SAFETY: the call is valid, so it has the operands that its solver takes, in shapes that agree.
    unsafe {
        match solver {
            Solver::Solve => {
                return lu::run(job, Goal::Solutions { sides: Some(input(1)), to: first }, effort, a);
            }
            Solver::Inverse => return lu::run(job, Goal::Solutions { sides: None, to: first }, effort, a),
            Solver::Det { .. } => {
                return lu::run(
                    job,
                    Goal::Determinants { values: first, logarithms: optional(1) },
                    effort,
                    a,
                );
            }
            Solver::Lu => return lu::run(job, Goal::Factors { to: first, pivots: second }, effort, a),
            Solver::Eigh { triangle, .. } => {
                return spectral::eigh(job, effort, a, triangle, first, optional(1));
            }
            Solver::Svd { full, .. } => {
                return spectral::svd(job, effort, a, full, first, optional(2).map(|vh| [second, vh]));
            }
            Solver::SolveTriangular(part, form) => triangular::solve(job, a, part, form, input(1), first),
            Solver::LuSolve(form) => lu::solve_again(job, a, input(1), form, input(2), first),
            Solver::Cholesky(triangle) => cholesky::factor(job, a, triangle, first),
            Solver::Qr { .. } => qr::factor(job, a, first, second, optional(2)),
            Solver::QrForm { width } => qr::form(job, a, input(1), width, first),
            Solver::QrApply(form) => qr::apply(job, a, input(1), form, input(2), first),
            Solver::Eig { .. } => spectral::eig(job, a, first, optional(1)),
            Solver::SquareRoot { .. } => Err(job.gpu.lacks(call.op)),
        }
    }
    .map(|()| true)
}
