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
use ndium_core::primitive::{Breakdown, Doubt, Outcome, Solver};
use ndium_core::{Address, Call, Matrices, Report, Result};

use crate::Gpu;
use factors::Pivoting;
use job::Job;
use lu::Goal;
use spectral::Method;
use verdict::{Flag, Verdict};

pub unsafe fn run(gpu: &Gpu, solver: Solver, batch: &[usize], call: &Call<'_>) -> Result<Report> {
    let input = |i: usize| Solver::input(call.inputs[i], batch);
    let optional = |i: usize| call.outputs.get(i).map(|output| output.address);
    let (a, first, second) = (input(0), call.outputs[0].address, optional(1).unwrap_or(Address::NOWHERE));
    let (op, dtype) = (call.op, call.inputs[0].dtype);
    let attempt = |work: &dyn Fn(&mut Job<'_>) -> Result<()>| {
        let verdict = Verdict::new(gpu)?;
        let mut job = Job { gpu, op, dtype, count: a.count, verdict: &verdict };
        job.elements(a.shape)?;
        work(&mut job).map(|()| verdict)
    };
    let run = |work: &dyn Fn(&mut Job<'_>) -> Result<()>| attempt(work)?.outcome(op);
    // SAFETY: the call is valid, so it has the operands that its solver takes, in shapes that agree.
    unsafe {
        let eliminate = |goal| match attempt(&|job| lu::run(job, goal, Pivoting::Partial, a))? {
            verdict if verdict.has(Flag::Growth)? => run(&|job| lu::run(job, goal, Pivoting::Complete, a)),
            verdict => verdict.outcome(op),
        };
        match solver {
            Solver::Solve => eliminate(Goal::Solutions { sides: Some(input(1)), to: first }),
            Solver::Inverse => eliminate(Goal::Solutions { sides: None, to: first }),
            Solver::Det { .. } => eliminate(Goal::Determinants { values: first, logarithms: optional(1) }),
            Solver::Lu => eliminate(Goal::Factors { to: first, pivots: second }),
            Solver::SolveTriangular(part, form) => {
                run(&|job| triangular::solve(job, a, part, form, input(1), first))
            }
            Solver::LuSolve(form) => run(&|job| lu::solve_again(job, a, input(1), form, input(2), first)),
            Solver::Cholesky(triangle) => run(&|job| cholesky::factor(job, a, triangle, first)),
            Solver::Qr { .. } => run(&|job| qr::factor(job, a, first, second, optional(2))),
            Solver::QrForm { width } => run(&|job| qr::form(job, a, input(1), width, first)),
            Solver::QrApply(form) => run(&|job| qr::apply(job, a, input(1), form, input(2), first)),
            Solver::Eigh { triangle, .. } => by_best_method(a, |method| {
                run(&|job| spectral::eigh(job, method, a, triangle, first, optional(1)))
            }),
            Solver::Svd { full, .. } => {
                let vectors = optional(2).map(|vh| [second, vh]);
                by_best_method(a, |method| run(&|job| spectral::svd(job, method, a, full, first, vectors)))
            }
            Solver::Eig { .. } => {
                Ok(run(&|job| spectral::eig(job, a, first, optional(1)))?.and(Ok(Doubt::Scale)))
            }
            Solver::SquareRoot { .. } => Err(gpu.lacks(call.op)),
        }
    }
    .map(Report::Solved)
}

/// Jacobi's method can run out of sweeps on an ill-conditioned matrix, and then the other gets its turn.
fn by_best_method(a: Matrices, run: impl Fn(Method) -> Result<Outcome<Doubt>>) -> Result<Outcome<Doubt>> {
    if a.count > 1 && a.shape.iter().all(|&extent| extent <= routines::LARGEST_JACOBI) {
        let outcome = run(Method::Jacobi)?;
        if !matches!(outcome, Err((_, Breakdown::NoConvergence))) {
            return Ok(outcome);
        }
    }
    run(Method::Reduction)
}
