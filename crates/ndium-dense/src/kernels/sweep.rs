//! One pass over a matrix that finishes one Householder step and starts the next.
//!
//! A step needs the products of the matrix with a vector, and then subtracts terms of rank one. Putting
//! off the subtraction until the next step's products moves the matrix through the cache once a step
//! instead of two or three times.

use std::ops::Range;

use ndium_blas::Scalar;
use ndium_host::partition::chunks;
use ndium_host::scratch::Scratch;
use ndium_host::tuning::dense::{SUM_ROWS, SWEEP_GRAIN, SWEEP_RUN};
use ndium_host::vector::{Dot, Packet, Registers};
use ndium_host::{multiversion, threads};
use num_complex::Complex64;

use super::vector::add_scaled;
use crate::failure::Outcome;
use crate::padded::{Block, assert_lines, line_start};

/// The matrix `factor * left * right^H`.
#[derive(Clone, Copy)]
pub struct Term<'a, T> {
    pub factor: T,
    pub left: &'a [T],
    pub right: &'a [T],
}

/// A pass over `matrix` from `row` down and from `col` on. Vectors are indexed like the whole matrix.
///
/// Every pass subtracts its terms from `A`, and then sets `dots = A^H v`. It starts on the cache line that
/// holds `row`, so `v` must be zero in the rows of that line that it should not see.
pub struct Sweep<'a, 'b, T> {
    pub matrix: &'a mut Block<'b, T>,
    pub row: usize,
    pub col: usize,
    pub v: &'a [T],
    pub dots: &'a mut [T],
}

const ONE_SIDED: u8 = 0;
const GENERAL: u8 = 1;
const HERMITIAN: u8 = 2;
const BIDIAGONAL: u8 = 3;

impl<T: Scalar> Sweep<'_, '_, T> {
    /// The pass of a QR factorisation.
    #[inline]
    pub fn one_sided(self, term: Term<T>) -> Outcome {
        self.run::<ONE_SIDED>([term; 2], &mut [], T::ZERO, &mut [])
    }

    /// Also copies row `col - 1` to `top`. Reading it afterwards would take a line of every column from the
    /// thread that works on it.
    pub fn one_sided_with_top(self, term: Term<T>, top: &mut [T]) -> Outcome {
        assert!(top.len() >= self.matrix.cols() && (1..=self.matrix.rows()).contains(&self.col));
        self.run::<ONE_SIDED>([term; 2], &mut [], T::ZERO, top)
    }

    /// Also sets `sums = A v`.
    pub fn general(self, terms: [Term<T>; 2], sums: &mut [T]) -> Outcome {
        self.run::<GENERAL>(terms, sums, T::ZERO, &mut [])
    }

    /// For a Hermitian matrix whose columns are stored from the line that holds the diagonal: also sets
    /// `sums` so that `dots + sums = A v`.
    pub fn hermitian(self, terms: [Term<T>; 2], sums: &mut [T]) -> Outcome {
        self.run::<HERMITIAN>(terms, sums, T::ZERO, &mut [])
    }

    /// Also sets `top` to the conjugate of row `col - 1` of `(I - tau v v^H)^H A`, and `sums = A top`.
    pub fn bidiagonal(self, terms: [Term<T>; 2], sums: &mut [T], tau: T, top: &mut [T]) -> Outcome {
        assert!(top.len() >= self.matrix.cols() && (1..=self.matrix.rows()).contains(&self.col));
        self.run::<BIDIAGONAL>(terms, sums, tau, top)
    }

    #[inline(always)]
    fn run<const KIND: u8>(self, terms: [Term<T>; 2], sums: &mut [T], tau: T, top: &mut [T]) -> Outcome {
        let Sweep { matrix, row, col, v, dots } = self;
        let (row, span, cols) = (line_start::<T>(row), matrix.span(), matrix.cols());
        assert_lines::<T>(span);
        assert!(row <= span && col <= cols && v.len() >= span && dots.len() >= cols);
        assert!(terms.iter().all(|term| term.left.len() >= span && term.right.len() >= cols));
        assert!(KIND == ONE_SIDED || (sums.len() >= span && cols <= span));
        assert!(KIND != HERMITIAN || row <= col);
        let (first, stride) = matrix.raw();
        let (dots, top) =
            (dots.as_mut_ptr(), if top.is_empty() { std::ptr::null_mut() } else { top.as_mut_ptr() });
        let pass = Pass { first, stride, row, span, col, cols, terms, v: v.as_ptr(), dots, tau, top };

        let bytes = (span - row) * (cols - col) * size_of::<T>() / if KIND == HERMITIAN { 2 } else { 1 };
        let wanted = (bytes / SWEEP_GRAIN).min((cols - col) / SWEEP_RUN);
        let tasks = if wanted > 1 { threads::count().min(wanted) } else { 1 };
        if tasks > 1 {
            // SAFETY: the lengths were checked above.
            return unsafe { share(&pass, sweep_kernel::<T, KIND>(), tasks, sums) };
        }
        // SAFETY: the lengths were checked above, and this is the only task.
        unsafe { sweep_kernel::<T, KIND>()(&pass, 0, 1, sums) };
        Ok(())
    }
}

/// A [`Sweep`] whose lengths have been checked, as the addresses that its tasks share.
struct Pass<'a, T> {
    first: *mut T,
    stride: usize,
    row: usize,
    span: usize,
    col: usize,
    cols: usize,
    terms: [Term<'a, T>; 2],
    v: *const T,
    dots: *mut T,
    tau: T,
    top: *mut T,
}

// SAFETY: tasks write only their own columns, and those columns' elements of `dots` and `top`.
unsafe impl<T: Sync> Sync for Pass<'_, T> {}

type Kernel<T> = unsafe fn(&Pass<T>, usize, usize, &mut [T]);

/// # Safety
/// `pass` must have passed the checks of [`Sweep::run`].
unsafe fn share<T: Scalar>(pass: &Pass<T>, kernel: Kernel<T>, tasks: usize, sums: &mut [T]) -> Outcome {
    let len = if sums.is_empty() { 0 } else { pass.span };
    let mut partial = Scratch::<T>::stale(len * tasks)?;
    let first = std::sync::atomic::AtomicPtr::new(partial.as_mut_ptr());
    // SAFETY: each task has its own part of `partial`, and its own runs of the columns that the caller checked.
    threads::for_each(tasks, &|task| unsafe {
        let own = first.load(std::sync::atomic::Ordering::Relaxed).add(task * len);
        kernel(pass, task, tasks, std::slice::from_raw_parts_mut(own, len));
    });
    if len > 0 {
        let sums = &mut sums[pass.row..len];
        sums.copy_from_slice(&partial[pass.row..len]);
        partial.chunks_exact(len).skip(1).for_each(|part| add_scaled(sums, T::ONE, &part[pass.row..]));
    }
    Ok(())
}

multiversion! {
    fn sweep_kernel[T, KIND][T: Scalar, const KIND: u8] =
        sweep_at(pass: &Pass<T>, task: usize, tasks: usize, sums: &mut [T]);
}

#[inline(always)]
unsafe fn sweep_at<I: Registers, T: Scalar, const KIND: u8>(
    pass: &Pass<T>,
    task: usize,
    tasks: usize,
    sums: &mut [T],
) {
    let sums = sums.as_mut_ptr();
    let wide = KIND == ONE_SIDED || (I::COUNT == 32 && !T::COMPLEX);
    let width = if wide { 4 } else { 2 };
    let runs = pass.col / SWEEP_RUN..pass.cols.div_ceil(SWEEP_RUN);
    // SAFETY: `Sweep::run` checked every length, and the groups of columns lie in `col..cols`.
    unsafe {
        if KIND != ONE_SIDED {
            (pass.row..pass.span)
                .step_by(Packet::<T, I>::LEN)
                .for_each(|i| sums.add(i).write_bytes(0, Packet::<T, I>::LEN));
        }
        for count in runs.clone() {
            // Each step runs against the one before, and so starts on what is still in the cache.
            let run = if pass.col.is_multiple_of(2) { count } else { runs.start + runs.end - 1 - count };
            if tasks > 1 && run % tasks != task {
                continue;
            }
            let (mut j, end) = (pass.col.max(run * SWEEP_RUN), pass.cols.min(run * SWEEP_RUN + SWEEP_RUN));
            while j < end {
                // Aligned groups of a Hermitian matrix start on the same line.
                let whole = j + width <= end && (KIND != HERMITIAN || j.is_multiple_of(width));
                match (whole, wide) {
                    (true, true) => columns::<I, T, KIND, 4>(pass, j, sums),
                    (true, false) => columns::<I, T, KIND, 2>(pass, j, sums),
                    (false, _) => columns::<I, T, KIND, 1>(pass, j, sums),
                }
                j += if whole { width } else { 1 };
            }
        }
    }
}

/// Does the pass for the `N` columns from `j`.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
unsafe fn columns<I: Registers, T: Scalar, const KIND: u8, const N: usize>(
    pass: &Pass<T>,
    j: usize,
    sums: *mut T,
) {
    let &Pass { stride, span, v, terms: [one, two], .. } = pass;
    let step = Packet::<T, I>::LEN;
    // SAFETY: `Sweep::run` checked every length, and packets start on multiples of `step` below `span`.
    unsafe {
        let zero = Packet::<T, I>::zero();
        let first = pass.first.add(j * stride);
        let mut factors = [[zero.factor(T::ZERO); 3]; N];
        for c in 0..N {
            factors[c][0] = zero.factor(one.factor * one.right.get_unchecked(j + c).conj());
            factors[c][1] = zero.factor(two.factor * two.right.get_unchecked(j + c).conj());
            if KIND == GENERAL || KIND == HERMITIAN {
                factors[c][2] = zero.factor(*v.add(j + c));
            }
        }
        // The square on the diagonal of a Hermitian matrix is stored whole, so `dots` alone covers it.
        let start = if KIND == HERMITIAN { line_start::<T>(j) } else { pass.row };
        let summed = if KIND == HERMITIAN { start + crate::padded::padded::<T>(1) } else { start };
        let mut totals = [Complex64::ZERO; N];
        for Range { start: mut i, end } in chunks(start..span, SUM_ROWS) {
            let mut dots = [Dot::<T, _>::new(zero.0); N];
            while i < end {
                let (p, q) = (
                    Packet::<T, I>::load(one.left.as_ptr().add(i)),
                    Packet::<T, I>::load(two.left.as_ptr().add(i)),
                );
                let (v, mut sum) = (Packet::<T, I>::load(v.add(i)), zero);
                for c in 0..N {
                    let at = first.add(c * stride + i);
                    let mut x = Packet::<T, I>::load(at).minus(p, factors[c][0]);
                    if KIND != ONE_SIDED {
                        x = x.minus(q, factors[c][1]);
                    }
                    x.store(at);
                    dots[c].add(x.0, v.0);
                    sum = if c == 0 { x.times(factors[c][2]) } else { sum.plus(x, factors[c][2]) };
                }
                if KIND == GENERAL || (KIND == HERMITIAN && i >= summed) {
                    Packet::<T, I>(Packet::<T, I>::load(sums.add(i)).0 + sum.0).store(sums.add(i));
                }
                i += step;
            }
            for c in 0..N {
                totals[c] += dots[c].total(true).complex();
            }
        }
        for c in 0..N {
            let dot = T::from_complex(totals[c]);
            *pass.dots.add(j + c) = dot;
            if KIND == BIDIAGONAL {
                let top = (*first.add(c * stride + pass.col - 1)).conj() - pass.tau * dot;
                *pass.top.add(j + c) = top;
                factors[c][2] = zero.factor(top);
            } else if KIND == ONE_SIDED && !pass.top.is_null() {
                *pass.top.add(j + c) = *first.add(c * stride + pass.col - 1);
            }
        }
        if KIND == BIDIAGONAL {
            for i in (start..span).step_by(step) {
                let mut sum = Packet::<T, I>::load(sums.add(i));
                for c in 0..N {
                    sum = sum.plus(Packet::<T, I>::load(first.add(c * stride + i)), factors[c][2]);
                }
                sum.store(sums.add(i));
            }
        }
    }
}
