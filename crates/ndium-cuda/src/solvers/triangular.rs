//! Triangular systems, and the Cholesky factorisation.

use ndium_core::primitive::{Diagonal, Doubt, Factor, Form, Matrices, Routine, Side, Triangle, Triangular};
use ndium_core::{Address, Result, Scalar};

use super::job::{Finding, Job, Share, Work, kernels};
use super::routines;
use super::staging::{Fill, Lines, Rule, Source};

const TRIANGULAR: &str = kernels!("triangular.cu");

pub unsafe fn refuse_zero_pivots(job: &Job<'_>, a: &Work) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        job.launch(TRIANGULAR, "refuse_zero_pivots", Share::Threads(a.shape()[0]), |arguments| {
            arguments.stack(a.matrices)
        })
    }
}

/// Overwrites the right sides `x` with the solutions, on our own kernel.
pub unsafe fn substitute(
    job: &Job<'_>,
    a: Matrices,
    part: Triangular,
    conjugated: bool,
    x: &Work,
) -> Result<()> {
    let [rows, sides] = x.shape();
    // SAFETY: the caller's conditions.
    unsafe {
        job.launch(TRIANGULAR, "substitute", Share::Teams { items: sides, width: rows / 2 }, |arguments| {
            let part =
                arguments.stack(a).size((part.triangle == Triangle::Lower).into()).size(part.unit.into());
            part.size(conjugated.into()).stack(x.matrices)
        })
    }
}

pub unsafe fn solve(
    job: &mut Job<'_>,
    a: Matrices,
    part: Triangular,
    form: Form,
    b: Matrices,
    to: Address,
) -> Result<()> {
    let (conjugated, diagonal) = (form == Form::Adjoint, if part.unit { Fill::One } else { Fill::Copy });
    let (triangle, fills) = match (part.triangle == Triangle::Lower) != conjugated {
        true => (Triangle::Lower, [Fill::Copy, diagonal, Fill::Zero]),
        false => (Triangle::Upper, [Fill::Zero, diagonal, Fill::Copy]),
    };
    // SAFETY: the caller's conditions.
    unsafe {
        let a = job.load(Source { fills, conjugated, ..Source::of(if conjugated { a.t() } else { a }) })?;
        let x = job.load(Source::of(b))?;
        refuse_zero_pivots(job, &a)?;
        if job.is_small(a.shape()) {
            substitute(job, a.matrices, Triangular { triangle, ..part }, false, &x)?;
        } else {
            job.screen()?;
            let routine =
                Routine::Trmm { solve: true, side: Side::Left, triangle, diagonal: Diagonal::Stored };
            let [alpha, beta] = [1.0, 0.0].map(|value| Scalar::from_f64(job.dtype, value));
            for matrix in 0..job.count {
                let [a, c] =
                    [&a, &x].map(|work| Matrices { address: work.at(matrix), count: 1, ..work.matrices });
                let (a, c) = (
                    Factor { stored: a, transposed: false, conjugated: false },
                    crate::stack::Stack::of(job.dtype, c),
                );
                crate::blas::structured(job.gpu, routine, [alpha, beta], (a, None), c)?;
            }
        }
        job.store(Source::of(x.matrices), to)
    }
}

pub unsafe fn cholesky(job: &mut Job<'_>, a: Matrices, triangle: Triangle, to: Address) -> Result<()> {
    // An upper triangle is read as that of conj(A) = L L^H, and then U is the plain transpose of L.
    let as_lower = |a: Matrices| if triangle == Triangle::Lower { a } else { a.t() };
    let lower = |a| Source { fills: [Fill::Copy, Fill::Real, Fill::Zero], ..Source::of(a) };
    let n = a.shape[0];
    // SAFETY: the caller's conditions.
    unsafe {
        // The factor is never larger than the root of the diagonal, so only underflow threatens.
        let root = job.measure(lower(as_lower(a)), Lines::Whole, Rule::Root)?;
        let a = Source { rows: root.applied(), columns: root.applied(), ..lower(as_lower(a)) };
        let l = job.load(a)?;
        if job.is_small(l.shape()) {
            job.launch(
                TRIANGULAR,
                "factor_cholesky",
                Share::Teams { items: 1, width: 2 * n },
                |arguments| arguments.stack(l.matrices),
            )?;
        } else {
            routines::potrf(job, &l)?;
        }
        job.launch(TRIANGULAR, "refuse_small_roots", Share::Threads(n), |arguments| {
            arguments.source(a).stack(l.matrices)
        })?;
        for doubt in [Doubt::Pivot, Doubt::Scale] {
            job.doubting(doubt, |job| {
                job.launch(TRIANGULAR, "survey_roots", Share::Teams { items: 1, width: n }, |arguments| {
                    arguments.source(a).stack(l.matrices).size((doubt == Doubt::Pivot).into())
                })
            })?;
        }
        let factor = Source { rows: root.undone(), ..lower(l.matrices) };
        job.copy(job.dtype, factor, as_lower(job.output(to, [n, n])), Finding::NotDefinite)
    }
}
