//! Lines that fit in the cache, transformed by rustfft a panel at a time.

use std::ops::Range;
use std::slice::ChunksExactMut;
use std::sync::Arc;

use ndium_host::scalar::Real;
use ndium_host::scratch::{Scratch, leading_dimension};
use ndium_host::simd::{Isa, Level};
use ndium_host::streaming::LINE;
use ndium_host::tuning::fft::{MOST_PANEL_BYTES, PANEL_BYTES, PANEL_GRAIN, VISIT_BYTES};
use ndium_host::view::MatMut;
use ndium_host::{multiversion, threads};
use num_complex::Complex;
use rustfft::{Fft, FftDirection, FftNum, FftPlanner, FftPlannerScalar};

use crate::Result;
use crate::lines::parts;

pub struct Short<T>(Arc<dyn Fft<T>>);

/// The index of a set of lines, and some consecutive lines of that set.
pub type Lines = (usize, Range<usize>);

/// A few lines, in rows of the thread's workspace.
pub struct Panel<'a, T> {
    pub lines: Lines,
    pitch: usize,
    rows: &'a mut [Complex<T>],
    scratch: &'a mut [Complex<T>],
    fft: &'a dyn Fft<T>,
}

/// The lines that [`Short::for_each_panel`] goes through.
#[derive(Clone, Copy)]
pub struct Batch {
    pub sets: usize,
    /// How many lines each set has.
    pub lines: usize,
    /// How many numbers a row must hold. It is at least the length of the transform.
    pub room: usize,
    /// Whether the elements of a line lie apart, in the input or the output.
    pub strided: bool,
}

impl<T: Real + FftNum> Short<T> {
    pub fn new(len: usize, direction: FftDirection) -> Self {
        // rustfft would use AVX whatever `NDIUM_SIMD` says.
        if cfg!(target_arch = "x86_64") && Level::active() == Level::Baseline {
            return Short(FftPlannerScalar::new().plan_fft(len, direction));
        }
        Short(FftPlanner::new().plan_fft(len, direction))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Roughly how many numbers its tables hold.
    pub fn numbers(&self) -> usize {
        self.len() + self.0.get_inplace_scratch_len()
    }

    /// Shares the lines among threads. `work` fills each panel, transforms it and empties it.
    pub fn for_each_panel(&self, batch: Batch, work: &(dyn Fn(&mut Panel<'_, T>) + Sync)) -> Result {
        let size = size_of::<Complex<T>>();
        let pitch = if batch.room <= 32 { batch.room } else { leading_dimension::<Complex<T>>(batch.room) };
        let least = if batch.strided {
            (VISIT_BYTES / size).min(MOST_PANEL_BYTES / (batch.room * size)).max(4)
        } else {
            1
        };
        let height = (PANEL_BYTES / (pitch * size)).max(least).min(batch.lines);
        let panels = batch.lines.div_ceil(height);
        let scratch_start = (height * pitch).next_multiple_of(LINE / size);
        threads::try_for_each_range(batch.sets * panels, PANEL_GRAIN.div_ceil(height * pitch), &|part| {
            let mut memory = Scratch::stale(scratch_start + self.0.get_inplace_scratch_len())?;
            let (rows, scratch) = memory.split_at_mut(scratch_start);
            for index in part {
                let first = index % panels * height;
                let lines = first..batch.lines.min(first + height);
                let rows = &mut rows[..lines.len() * pitch];
                work(&mut Panel { lines: (index / panels, lines), pitch, rows, scratch, fft: &*self.0 });
            }
            Ok(())
        })
    }
}

impl<T: Real + FftNum> Panel<'_, T> {
    /// The first `len` numbers of each row.
    #[inline]
    pub fn matrix(&mut self, len: usize) -> MatMut<'_, Complex<T>> {
        MatMut::row_major(self.rows, [self.lines.1.len(), self.pitch]).block(.., ..len)
    }

    /// `len` real numbers in each row, as [`parts`] takes them.
    #[inline]
    pub fn parts(&mut self, paired: bool, len: usize) -> MatMut<'_, T> {
        parts(self.matrix(self.pitch), paired, len)
    }

    pub fn rows(&mut self) -> ChunksExactMut<'_, Complex<T>> {
        self.rows.chunks_exact_mut(self.pitch)
    }

    /// Transforms each row, multiplies it by `scale`, and hands it to `then` while it is in the first cache.
    pub fn transform(&mut self, scale: T, mut then: impl FnMut(usize, &mut [Complex<T>])) {
        let len = self.fft.len();
        // rustfft takes rows without gaps in one call, and very short ones two at a time. It would then
        // round the last of an odd number differently, but a panel's height never depends on the threads.
        let together = if self.pitch == len { self.lines.1.len() } else { 1 };
        for (group, rows) in self.rows.chunks_exact_mut(together * self.pitch).enumerate() {
            self.fft.process_with_scratch(&mut rows[..together * len], self.scratch);
            if scale != T::ONE {
                // SAFETY: `scale_all` is a safe function.
                unsafe { scaler::<T>()(&mut rows[..together * len], scale) };
            }
            for (i, row) in rows.chunks_exact_mut(self.pitch).enumerate() {
                then(group * together + i, row);
            }
        }
    }
}

#[inline(always)]
#[expect(clippy::extra_unused_type_parameters, reason = "`multiversion!` passes the level")]
fn scale_all<I: Isa, T: Real + FftNum>(numbers: &mut [Complex<T>], scale: T) {
    for number in numbers {
        *number = number.scale(scale);
    }
}

multiversion! {
    fn scaler[T][T: Real + FftNum] = scale_all(numbers: &mut [Complex<T>], scale: T);
}
