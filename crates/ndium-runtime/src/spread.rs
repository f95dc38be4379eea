//! The variances of a few real numbers on the host, which take less time than building a program does.
//!
//! The method is the corrected two-pass one, in double precision. Each function gives `None` for other arrays, and for a result so
//! large or small that digits may have been lost on the way.

use ndium_core::primitive::Over;
use ndium_core::{Layout, Native, Scalar, with_type};
use ndium_cpu::{CPU, memory};
use ndium_host::tuning::short::{SCALAR_LINES, SCALAR_LOOP};

use crate::{DynArray, DynRef};

/// A variance or a standard deviation.
#[derive(Clone, Copy)]
pub struct Spread {
    /// What the divisor lacks of the number of elements.
    pub correction: f64,
    /// Whether the standard deviation is wanted.
    pub is_root: bool,
}

impl Spread {
    /// # Safety
    /// There are `len` elements, `stride` apart.
    #[inline(always)]
    unsafe fn of<T: Native + Into<f64>>(
        self,
        first: *const T,
        len: usize,
        stride: isize,
        ordinary: [T; 2],
    ) -> Option<f64> {
        // SAFETY: the caller's condition.
        let values = (0..len as isize).map(|i| unsafe { first.offset(i * stride).read() }.into());
        let (count, divisor) = (len as f64, len as f64 - self.correction);
        let mean = values.clone().sum::<f64>() / count;
        let (squares, drift) = values
            .map(|value| value - mean)
            .fold((0.0, 0.0), |(squares, drift), d| (squares + d * d, drift + d));
        let variance = (squares - drift / count * drift) / divisor;
        (ordinary[0].into()..=ordinary[1].into())
            .contains(&variance)
            .then(|| if self.is_root { variance.sqrt() } else { variance })
    }

    fn suits(self, x: &DynRef, len: usize) -> bool {
        x.device() == CPU && len <= SCALAR_LOOP && (0.0..len as f64).contains(&self.correction)
    }

    /// That of all the elements.
    #[inline]
    pub fn of_all(self, x: &DynRef) -> Option<Scalar> {
        let (len, stride) = x.layout().as_lane().filter(|&(len, _)| self.suits(x, len))?;
        with_type!(real, x.dtype(), T => {
            // SAFETY: the lane is the array's.
            let found = unsafe { self.of::<T>(x.address().0.cast(), len, stride, [T::MIN_POSITIVE / T::EPSILON, T::MAX]) };
            Scalar::new(found? as T)
        })
    }

    /// That of each row or each column of a matrix.
    pub fn of_lines(self, x: &DynRef, over: Over) -> Option<DynArray> {
        let (shape, strides) =
            x.layout().as_fixed::<2>().filter(|_| over.axes.contains(0) != over.axes.contains(1))?;
        let axis = usize::from(over.axes.contains(1));
        let (count, step) = (shape[1 - axis], strides[1 - axis]);
        if !(self.suits(x, shape[axis]) && (1..=SCALAR_LINES).contains(&x.layout().len())) {
            return None;
        }
        let layout = match (over.keep, axis) {
            (false, _) => Layout::packed(&[count]),
            (true, 0) => Layout::matrix(1, count),
            (true, _) => Layout::matrix(count, 1),
        }?;
        with_type!(real, x.dtype(), T => {
            let (buffer, ordinary) = (memory::try_allocate(count * size_of::<T>())?, [T::MIN_POSITIVE / T::EPSILON, T::MAX]);
            // SAFETY: each line is the matrix's, and the new buffer gets a result for each.
            unsafe {
                for line in 0..count as isize {
                    let found = self.of(x.address().at::<T>(0).offset(line * step), shape[axis], strides[axis], ordinary)?;
                    buffer.start().at::<T>(line as usize).write(found as T);
                }
                DynArray::from_buffer(buffer, CPU, x.dtype(), layout)
            }
        })
    }
}
