//! Householder QR, plain and with column pivoting, and its `Q`.

use ndium_core::primitive::{Form, Matrices};
use ndium_core::{Address, Buffer, Result};

use super::job::{Finding, Job, NULL, Share, Work, kernels};
use super::routines;
use super::staging::{Fill, Lines, Rule, Source};

const QR: &str = kernels!("qr.cu");

/// A team for each of some columns of this length.
fn by_column(items: usize, rows: usize) -> Share {
    Share::Teams { items, width: rows / 2 }
}

pub unsafe fn factor(
    job: &mut Job<'_>,
    a: Matrices,
    to: Address,
    to_taus: Address,
    order: Option<Address>,
) -> Result<()> {
    // Scaling a column changes no reflection, but it would change the choice of pivots.
    let (lines, rule) =
        if order.is_some() { (Lines::Whole, Rule::Headroom) } else { (Lines::Columns, Rule::Normalise) };
    // SAFETY: the caller's conditions, and each step has its tau.
    unsafe {
        let (a, scales) = job.load_scaled(Source::of(a), lines, rule)?;
        let taus = job.work(job.dtype, [a.shape()[0].min(a.shape()[1]), 1])?;
        if order.is_some() || job.is_small(a.shape()) {
            step_by_step(job, &a, &taus, order)?;
        } else {
            routines::geqrf(job, &a, &taus)?;
        }
        let fills = [Fill::Unscaled, Fill::Copy, Fill::Copy];
        job.store(Source { fills, columns: scales.undone(), ..Source::of(a.matrices) }, to)?;
        job.store(Source::of(taus.matrices), to_taus)
    }
}

/// Two launches for each reflection, which serve all the matrices. The pivots stay on the GPU.
unsafe fn step_by_step(job: &Job<'_>, a: &Work, taus: &Work, order: Option<Address>) -> Result<()> {
    let [rows, columns] = a.shape();
    let buffer = order.map(|_| job.take(columns * size_of::<f64>())).transpose()?;
    let lengths = buffer.as_ref().map_or(NULL, Buffer::start);
    // SAFETY: the caller's conditions, and with pivoting each column has its length.
    unsafe {
        if let Some(order) = order {
            job.launch(QR, "measure_columns", by_column(columns, rows), |arguments| {
                arguments.stack(a.matrices).address(lengths).address(order)
            })?;
        }
        for k in 0..rows.min(columns) {
            job.launch(QR, "make_reflection", by_column(1, rows.max(columns)), |arguments| {
                arguments
                    .stack(a.matrices)
                    .size(k)
                    .address(taus.at(0))
                    .address(lengths)
                    .address(order.unwrap_or(NULL))
            })?;
            job.launch(QR, "reflect_later_columns", by_column(columns - k - 1, rows - k), |arguments| {
                arguments.stack(a.matrices).size(k).address(taus.at(0)).address(lengths)
            })?;
        }
    }
    Ok(())
}

/// The first `steps` reflections, and their taus as a column.
fn first(steps: usize, factors: Matrices, taus: Matrices) -> [Source; 2] {
    [Matrices { shape: [factors.shape[0], steps], ..factors }, Matrices { shape: [steps, 1], ..taus.t() }]
        .map(Source::of)
}

unsafe fn reflect(job: &Job<'_>, packed: &Work, taus: &Work, form: Form, x: &Work) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        job.launch(QR, "reflect_sides", by_column(x.shape()[1], x.shape()[0]), |arguments| {
            arguments
                .stack(packed.matrices)
                .address(taus.at(0))
                .size((form == Form::Adjoint).into())
                .stack(x.matrices)
        })
    }
}

pub unsafe fn form(
    job: &mut Job<'_>,
    factors: Matrices,
    taus: Matrices,
    width: usize,
    to: Address,
) -> Result<()> {
    // Later reflections leave the first columns of the identity as they are.
    let ([packed, taus], shape) = (first(taus.shape[1].min(width), factors, taus), [factors.shape[0], width]);
    // SAFETY: the caller's conditions.
    unsafe {
        let (q, taus) = (job.work(job.dtype, shape)?, job.load(taus)?);
        if job.is_small(shape) {
            job.copy(job.dtype, Source::identity(shape), q.matrices, Finding::Harmless)?;
            reflect(job, &job.load(packed)?, &taus, Form::Plain, &q)?;
        } else {
            job.copy(job.dtype, packed, q.matrices, Finding::NotFinite)?;
            routines::ungqr(job, &q, &taus)?;
        }
        job.store(Source::of(q.matrices), to)
    }
}

pub unsafe fn apply(
    job: &mut Job<'_>,
    factors: Matrices,
    taus: Matrices,
    form: Form,
    b: Matrices,
    to: Address,
) -> Result<()> {
    let [packed, taus] = first(taus.shape[1], factors, taus);
    // SAFETY: the caller's conditions.
    unsafe {
        let (packed, taus) = (job.load(packed)?, job.load(taus)?);
        let (x, scales) = job.load_scaled(Source::of(b), Lines::Columns, Rule::Headroom)?;
        if job.is_small(packed.shape()) {
            reflect(job, &packed, &taus, form, &x)?;
        } else {
            routines::unmqr(job, &packed, &taus, form, &x)?;
        }
        job.store(Source { columns: scales.undone(), ..Source::of(x.matrices) }, to)
    }
}
