//! A long transform as two rounds of short ones: Bailey's four-step algorithm.
//!
//! With `n = p q`, input index `q j + l` and output index `k + p m`, the transform is one of length `p` over
//! `j`, a product with `w^(k l)`, and one of length `q` over `l`. The first round leaves its results
//! at `k + p l`, so the second works in place, and no other memory of the line's size is needed.

use ndium_host::multiversion;
use ndium_host::scalar::Real;
use ndium_host::simd::Isa;
use ndium_host::view::{Mat, Strided, StridedMut};
use num_complex::Complex;
use rustfft::{FftDirection, FftNum};

use crate::Result;
use crate::lines::copy;
use crate::plan::{root, table};
use crate::short::{Batch, Short};

/// `w^(k l)` is the product of the powers for `k mod FINE` and for the rest of `k`. A whole table would be
/// as large as the data, and cost a third pass over memory.
const FINE: usize = 32;

pub struct Split<T> {
    first: Short<T>,
    second: Short<T>,
    /// For each `l`, the `FINE` fine factors and then the coarse ones.
    twiddles: Vec<Complex<T>>,
}

impl<T: Real + FftNum> Split<T> {
    pub fn new(p: usize, q: usize, direction: FftDirection) -> Result<Self> {
        let width = FINE + p.div_ceil(FINE);
        let twiddles = table(q * width, |index| {
            let (l, i) = (index / width, index % width);
            root((l * if i < FINE { i } else { (i - FINE) * FINE }) as u128, p * q, direction)
        })?;
        Ok(Split { first: Short::new(p, direction), second: Short::new(q, direction), twiddles })
    }

    /// Roughly how many numbers its tables hold.
    pub fn numbers(&self) -> usize {
        self.first.numbers() + self.second.numbers() + self.twiddles.len()
    }

    /// `from` and `to` have the transform's length.
    pub fn run(&self, from: Strided<'_, Complex<T>>, to: StridedMut<'_, Complex<T>>, scale: T) -> Result {
        let (p, q) = (self.first.len(), self.second.len());
        let (from, to, width, twiddle) =
            (from.into_cols([q, p]), to.into_cols([p, q]), self.twiddles.len() / q, twiddler::<T>());
        self.first.for_each_panel(Batch { sets: 1, lines: q, room: p, strided: true }, &|panel| {
            let lines = panel.lines.1.clone();
            copy(from.block(lines.clone(), ..), panel.matrix(p));
            // SAFETY: `twiddle` is a safe function, and each column of `to` is written by just one panel.
            panel.transform(T::ONE, |i, row| unsafe {
                let l = lines.start + i;
                twiddle(&mut row[..p], &self.twiddles[l * width..][..width]);
                copy(Mat::row_major(row, [1, p]), to.alias().block(.., l..=l).t());
            });
        })?;
        self.second.for_each_panel(Batch { sets: 1, lines: p, room: q, strided: true }, &|panel| {
            // SAFETY: each row of `to` is in just one panel.
            let rows = unsafe { to.alias() }.block(panel.lines.1.clone(), ..);
            copy(rows.as_ref(), panel.matrix(q));
            panel.transform(scale, |_, _| {});
            copy(panel.matrix(q).as_ref(), rows);
        })
    }
}

#[inline(always)]
#[expect(clippy::extra_unused_type_parameters, reason = "`multiversion!` passes the level")]
fn twiddle<I: Isa, T: Real + FftNum>(row: &mut [Complex<T>], factors: &[Complex<T>]) {
    let (fine, coarse) = factors.split_first_chunk::<FINE>().expect("the fine factors come first");
    let (chunks, rest) = row.as_chunks_mut::<FINE>();
    for (chunk, &coarse) in chunks.iter_mut().zip(coarse) {
        for (number, &fine) in chunk.iter_mut().zip(fine) {
            *number *= fine * coarse;
        }
    }
    for (number, &fine) in rest.iter_mut().zip(fine) {
        *number *= fine * coarse[chunks.len()];
    }
}

multiversion! {
    fn twiddler[T][T: Real + FftNum] = twiddle(row: &mut [Complex<T>], factors: &[Complex<T>]);
}
