//! Which memory a layout touches.

use super::{Layout, MAX_ELEMENTS, PerAxis, check_shape};
use crate::{Error, Result};

impl Layout {
    /// A layout with any strides, or an error if it is beyond the limits.
    pub fn strided(op: &'static str, shape: &[usize], strides: &[isize]) -> Result<Layout> {
        check_shape(op, shape)?;
        if strides.len() != shape.len() {
            return Err(Error::shape(op, format!("strides {strides:?} are not one per axis"), &[shape]));
        }
        // A stride that is never taken may be anything, so it must not reach later arithmetic.
        let unused = |extent: usize| extent == 1 || shape.contains(&0);
        let tame = |(&extent, &stride): (&usize, &isize)| {
            (
                extent,
                if unused(extent) && stride.unsigned_abs() > MAX_ELEMENTS / extent.max(1) {
                    0
                } else {
                    stride
                },
            )
        };
        let axes: PerAxis<_> = shape.iter().zip(strides).map(tame).collect();
        let span = axes.iter().try_fold(0usize, |span, &(extent, stride)| {
            span.checked_add(stride.unsigned_abs().checked_mul(extent.saturating_sub(1))?)
        });
        match span {
            Some(..=MAX_ELEMENTS) => Ok(Layout::from_axes(&axes)),
            _ => Err(Error::shape(op, format!("strides {strides:?} reach too far to address"), &[shape])),
        }
    }

    /// How far the first element lies above the lowest, and how many elements the layout spans.
    #[inline]
    pub fn reach(&self) -> (usize, usize) {
        if self.is_empty() {
            return (0, 0);
        }
        let length = |(extent, stride): (usize, isize)| (extent - 1) * stride.unsigned_abs();
        let below = self.axes().filter(|&(_, stride)| stride < 0).map(length).sum();
        (below, self.axes().map(length).sum::<usize>() + 1)
    }

    /// Whether each axis steps over all the faster ones, which proves that no elements coincide.
    ///
    /// The exact question is NP-hard. This test passes every layout that slicing and permuting a
    /// dense array can give.
    pub fn is_nested(&self) -> bool {
        let mut axes: PerAxis<_> = self.axes().filter(|&(extent, _)| extent > 1).collect();
        axes.sort_unstable_by_key(|&(_, stride)| stride.unsigned_abs());
        let mut span = 0;
        self.is_empty()
            || axes.into_iter().all(|(extent, stride)| {
                let clears = stride.unsigned_abs() > span;
                span += (extent - 1) * stride.unsigned_abs();
                clears
            })
    }
}
