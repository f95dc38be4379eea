//! Dense decompositions: on cuSOLVER, and on our own kernels for small matrices and for what it lacks.
//!
//! Every solver copies its input into working storage, which is dense, aligned and in Fortran's order, and
//! copies its results out. The copies scale by powers of two and look for NaN and infinity. What they, the
//! factorisations and cuSOLVER's `info` find is gathered on the GPU into four words, the verdict. The host reads
//! it before it calls one of NVIDIA's libraries, and at the end.
//!
//! Each `unsafe` function here has these conditions, beyond those of the method that it serves: its operands
//! are live, have at least as many matrices as the job, and have shapes that agree as the mathematics needs.

mod cusolver;
mod job;
mod lu;
mod qr;
mod routines;
mod spectral;
mod staging;
mod triangular;

pub(crate) use cusolver::Handle;
use job::Job;
use ndium_core::backend::{Breakdown, Doubt, Form, Matrices, Outcome, Solvers, Triangle, Triangular};
use ndium_core::{Address, DType, Result};
use spectral::Method;

use crate::Gpu;

impl Solvers for Gpu {
    unsafe fn solve(&self, dtype: DType, a: Matrices, b: Matrices, x: Address) -> Result<Outcome<Doubt>> {
        // SAFETY: the caller's conditions.
        Job::run_with_doubts(self, "solve", dtype, a, |job| unsafe { lu::solve(job, a, b, x) })
    }

    unsafe fn inverse(&self, dtype: DType, a: Matrices, inverse: Address) -> Result<Outcome<Doubt>> {
        // SAFETY: the caller's conditions.
        Job::run_with_doubts(self, "inv", dtype, a, |job| unsafe { lu::invert(job, a, inverse) })
    }

    unsafe fn det(
        &self,
        dtype: DType,
        a: Matrices,
        values: Address,
        logarithms: Option<Address>,
    ) -> Result<Outcome<Doubt>> {
        // SAFETY: the caller's conditions.
        Job::run_with_doubts(self, "det", dtype, a, |job| unsafe {
            lu::determinants(job, a, values, logarithms)
        })
    }

    unsafe fn solve_triangular(
        &self,
        dtype: DType,
        a: Matrices,
        part: Triangular,
        form: Form,
        b: Matrices,
        x: Address,
    ) -> Result<Outcome> {
        // SAFETY: the caller's conditions.
        Job::run(self, "solve_triangular", dtype, a, |job| unsafe {
            triangular::solve(job, a, part, form, b, x)
        })
    }

    unsafe fn lu(
        &self,
        dtype: DType,
        a: Matrices,
        factors: Address,
        pivots: Address,
    ) -> Result<Outcome<Doubt>> {
        // SAFETY: the caller's conditions.
        Job::run_with_doubts(self, "lu", dtype, a, |job| unsafe { lu::factor(job, a, factors, pivots) })
    }

    unsafe fn lu_solve(
        &self,
        dtype: DType,
        factors: Matrices,
        pivots: Matrices,
        form: Form,
        b: Matrices,
        x: Address,
    ) -> Result<Outcome> {
        // SAFETY: the caller's conditions.
        Job::run(self, "Lu::solve", dtype, factors, |job| unsafe {
            lu::solve_again(job, factors, pivots, form, b, x)
        })
    }

    unsafe fn cholesky(
        &self,
        dtype: DType,
        a: Matrices,
        triangle: Triangle,
        factor: Address,
    ) -> Result<Outcome<Doubt>> {
        // SAFETY: the caller's conditions.
        Job::run_with_doubts(self, "cholesky", dtype, a, |job| unsafe {
            triangular::cholesky(job, a, triangle, factor)
        })
    }

    unsafe fn qr(
        &self,
        dtype: DType,
        a: Matrices,
        factors: Address,
        taus: Address,
        columns: Option<Address>,
    ) -> Result<Outcome> {
        // SAFETY: the caller's conditions.
        Job::run(self, "qr", dtype, a, |job| unsafe { qr::factor(job, a, factors, taus, columns) })
    }

    unsafe fn qr_form(
        &self,
        dtype: DType,
        factors: Matrices,
        taus: Matrices,
        width: usize,
        q: Address,
    ) -> Result<Outcome> {
        // SAFETY: the caller's conditions.
        Job::run(self, "q", dtype, factors, |job| unsafe { qr::form(job, factors, taus, width, q) })
    }

    unsafe fn qr_apply(
        &self,
        dtype: DType,
        factors: Matrices,
        taus: Matrices,
        form: Form,
        b: Matrices,
        x: Address,
    ) -> Result<Outcome> {
        // SAFETY: the caller's conditions.
        Job::run(self, "qr", dtype, factors, |job| unsafe { qr::apply(job, factors, taus, form, b, x) })
    }

    unsafe fn eigh(
        &self,
        dtype: DType,
        a: Matrices,
        triangle: Triangle,
        values: Address,
        vectors: Option<Address>,
    ) -> Result<Outcome> {
        by_best_method(a, |method| {
            // SAFETY: the caller's conditions.
            Job::run(self, "eigh", dtype, a, |job| unsafe {
                spectral::eigh(job, method, a, triangle, values, vectors)
            })
        })
    }

    unsafe fn svd(
        &self,
        dtype: DType,
        a: Matrices,
        full: bool,
        values: Address,
        vectors: Option<[Address; 2]>,
    ) -> Result<Outcome> {
        by_best_method(a, |method| {
            // SAFETY: the caller's conditions.
            Job::run(self, "svd", dtype, a, |job| unsafe {
                spectral::svd(job, method, a, full, values, vectors)
            })
        })
    }

    unsafe fn eig(
        &self,
        dtype: DType,
        a: Matrices,
        values: Address,
        vectors: Option<Address>,
    ) -> Result<Outcome> {
        // SAFETY: the caller's conditions.
        Job::run(self, "eig", dtype, a, |job| unsafe { spectral::eig(job, a, values, vectors) })
    }
}

/// Jacobi's method can run out of sweeps on an ill-conditioned matrix, and then the other gets its turn.
fn by_best_method(a: Matrices, run: impl Fn(Method) -> Result<Outcome>) -> Result<Outcome> {
    if a.count > 1 && a.shape.iter().all(|&extent| extent <= routines::LARGEST_JACOBI) {
        let outcome = run(Method::Jacobi)?;
        if !matches!(outcome, Err((_, Breakdown::NoConvergence))) {
            return Ok(outcome);
        }
    }
    run(Method::Reduction)
}
