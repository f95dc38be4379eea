//! A batch of transforms along one axis.

use ndium_host::options::Direction;
use ndium_host::scalar::{Element, Real};
use ndium_host::scratch::Scratch;
use ndium_host::threads;
use ndium_host::view::{MatMut, MatrixView, Strided, StridedMut, step};
use num_complex::Complex;
use rustfft::FftNum;

use crate::lines::{copy, copy_long, parts};
use crate::plan::{Long, Method};
use crate::real::{Halving, mirror};
use crate::short::{Batch, Lines, Panel};
use crate::{Result, cache};

/// Transforms along the middle axis of three.
#[derive(Clone, Copy, Debug)]
pub struct Transform {
    /// Which transform.
    pub direction: Direction,
    /// Its length.
    pub len: usize,
    /// The extents of the first and last axes.
    pub counts: [usize; 2],
    /// The first element of the input, and its strides in elements.
    pub input: (*const u8, [isize; 3]),
    /// The same for the output.
    pub output: (*mut u8, [isize; 3]),
    /// What each result is multiplied by.
    pub scale: f64,
}

// SAFETY: it holds only addresses, and every function that follows them is unsafe.
unsafe impl Sync for Transform {}

impl Transform {
    /// Runs it on `f64` and its complex numbers if `is_double`, and otherwise on `f32` and its.
    ///
    /// # Safety
    /// No extent is zero, and every element is valid. The output overlaps neither itself nor the input, unless
    /// the transform is complex to complex and it is the input, element for element.
    pub unsafe fn run(&self, is_double: bool) -> Result {
        // SAFETY: the caller vouches for the elements, and names their type.
        unsafe { if is_double { self.run_as::<f64>() } else { self.run_as::<f32>() } }
    }

    /// The axis on which the lines of a panel are neighbours: the last, unless it is too short to fill one.
    fn panel_axis(&self) -> usize {
        usize::from(self.counts[1] >= self.counts[0].min(4))
    }

    /// `lines` of the input or the output, at index `set` of the other axis, with `len` elements in each.
    ///
    /// # Safety
    /// The operand has those elements, of type `E`, and they may be borrowed as `B` while the view is in use.
    unsafe fn lines<E, B>(&self, of_output: bool, (set, lines): &Lines, len: usize) -> MatrixView<E, B> {
        let (start, [outer, along, inner]) =
            if of_output { (self.output.0.cast_const(), self.output.1) } else { self.input };
        let (across, apart) = if self.panel_axis() == 1 { (inner, outer) } else { (outer, inner) };
        let first = step(step(start.cast(), *set, apart), lines.start, across);
        // SAFETY: these are the elements that the caller vouches for.
        unsafe { MatrixView::from_raw(first, [lines.len(), len], [across, along]) }
    }

    /// # Safety
    /// The conditions of [`Transform::run`] hold, for the precision `T`.
    unsafe fn run_as<T: Real + FftNum>(&self) -> Result {
        let plan = cache::plan::<T>(self.direction, self.len)?;
        let (lines, sets) = (self.counts[self.panel_axis()], self.counts[1 - self.panel_axis()]);
        let halving = plan.halving.as_ref();
        match &plan.method {
            Method::Short(short) => {
                let room = if halving.is_some() { self.len / 2 + 1 } else { self.len };
                let batch =
                    Batch { sets, lines, room, strided: self.input.1[1] != 1 || self.output.1[1] != 1 };
                // SAFETY: the elements are valid, and each line is in just one panel.
                short.for_each_panel(batch, &|panel| unsafe { self.run_panel(panel, halving) })
            }
            Method::Long(long) => {
                // With enough lines, each thread takes whole ones. Otherwise they share each.
                let grain = if sets * lines >= 4 * threads::count() { 1 } else { sets * lines };
                threads::try_for_each_range(sets * lines, grain, &|mut part| {
                    // SAFETY: the elements are valid, and each line is in just one part.
                    part.try_for_each(|i| unsafe {
                        self.run_long(long, halving, &(i / lines, i % lines..i % lines + 1))
                    })
                })
            }
        }
    }

    /// # Safety
    /// The conditions of [`Transform::run`] hold, and nothing else uses the panel's lines of the output.
    unsafe fn run_panel<T: Real + FftNum>(&self, panel: &mut Panel<'_, T>, halving: Option<&Halving<T>>) {
        let (len, spectrum, scale, at) =
            (self.len, self.len / 2 + 1, T::of(self.scale), &panel.lines.clone());
        // SAFETY: each arm gives the operands the types and lengths that its direction has. It has finished with the
        // input before it borrows the output, which may be the same memory.
        unsafe {
            match self.direction {
                Direction::Forward | Direction::Inverse => {
                    copy(self.lines(false, at, len), panel.matrix(len));
                    panel.transform(scale, |_, _| {});
                    copy(panel.matrix(len).as_ref(), self.lines(true, at, len));
                }
                Direction::FromReal => {
                    if halving.is_none() {
                        panel.rows().for_each(|row| row.fill(Element::ZERO));
                    }
                    copy(self.lines(false, at, len), panel.parts(halving.is_some(), len));
                    panel.transform(scale, |_, row| match halving {
                        Some(halving) => halving.convert(row.into()),
                        None => row[0].im = T::ZERO,
                    });
                    copy(panel.matrix(spectrum).as_ref(), self.lines(true, at, spectrum));
                }
                Direction::ToReal => {
                    copy(self.lines(false, at, spectrum), panel.matrix(spectrum));
                    panel.rows().for_each(|row| match halving {
                        Some(halving) => halving.convert(row.into()),
                        None => mirror(&mut row[..len]),
                    });
                    panel.transform(scale, |_, _| {});
                    copy(panel.parts(halving.is_some(), len).as_ref(), self.lines(true, at, len));
                }
            }
        }
    }

    /// Transforms one line. It is copied only where the transform cannot read or write it as it lies.
    ///
    /// # Safety
    /// The conditions of [`Transform::run`] hold, and nothing else uses this line of the output.
    unsafe fn run_long<T: Real + FftNum>(
        &self,
        long: &Long<T>,
        halving: Option<&Halving<T>>,
        at: &Lines,
    ) -> Result {
        let (direction, len, spectrum, halved) =
            (self.direction, self.len, self.len / 2 + 1, halving.is_some());
        let (is_real, inner) = (
            matches!(direction, Direction::FromReal | Direction::ToReal),
            if halved { len / 2 } else { len },
        );
        let reads_directly = match direction {
            Direction::Forward | Direction::Inverse => self.input.0 != self.output.0,
            _ => direction == Direction::FromReal && halved && self.input.1[1] == 1,
        };
        let writes_directly = !is_real || (halved && self.output.1[1] == 1);
        let room = inner + usize::from(halved);
        let staging = |is_direct| Scratch::<Complex<T>>::stale(if is_direct { 0 } else { room });
        let (source, target) = (&mut staging(reads_directly)?[..], &mut staging(writes_directly)?[..]);

        // SAFETY: each operand gets the type and length that its direction has, where consecutive real numbers pass for
        // half as many complex ones. An input that is also the output has been copied before that is borrowed.
        unsafe {
            let from = if reads_directly && is_real {
                Strided::from_raw(self.lines::<T, &T>(false, at, len).as_ptr().cast(), inner, 1)
            } else if reads_directly {
                self.lines(false, at, len).row(0)
            } else {
                if is_real && !halved {
                    source.fill(Element::ZERO);
                }
                let row = MatMut::row_major(source, [1, room]);
                match direction {
                    Direction::Forward | Direction::Inverse => copy_long(self.lines(false, at, len), row),
                    Direction::FromReal => copy_long(self.lines(false, at, len), parts(row, halved, len)),
                    Direction::ToReal => {
                        copy_long(self.lines(false, at, spectrum), row.block(.., ..spectrum));
                        match halving {
                            Some(halving) => halving.convert(source.into()),
                            None => mirror(source),
                        }
                    }
                }
                Strided::from(&source[..inner])
            };
            let mut to = match direction {
                _ if !writes_directly => StridedMut::from(&mut *target),
                Direction::ToReal => {
                    StridedMut::from_raw(self.lines::<T, &mut T>(true, at, len).as_ptr().cast(), inner, 1)
                }
                _ => self.lines(true, at, room).row(0),
            };
            match long {
                Long::Split(split) => split.run(from, to.as_mut().part(..inner), T::of(self.scale))?,
                Long::Chirp(chirp) => chirp.run(from, to.as_mut().part(..inner), T::of(self.scale))?,
            }
            match (direction, halving) {
                (Direction::FromReal, Some(halving)) => halving.convert(to),
                (Direction::FromReal, None) => to[0].im = T::ZERO,
                _ => {}
            }
            if !writes_directly {
                let row = MatMut::row_major(target, [1, room]);
                match direction {
                    Direction::ToReal => {
                        copy_long(parts(row, halved, len).as_ref(), self.lines(true, at, len))
                    }
                    _ => copy_long(row.as_ref().block(.., ..spectrum), self.lines(true, at, spectrum)),
                }
            }
        }
        Ok(())
    }
}
