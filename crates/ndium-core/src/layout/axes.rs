//! Choosing axes.

use crate::{Error, Result};

/// The place of `index` among `extent` things, counting from the end if it is negative.
#[inline(always)]
pub fn wrap(index: i128, extent: usize) -> Option<usize> {
    let place = if index < 0 { index + extent as i128 } else { index };
    if place as usize as i128 == place { Some(place as usize) } else { None }
}

/// The axis of `shape` that `axis` names, counting from the end if it is negative.
#[inline]
pub fn resolve_axis(op: &'static str, axis: i128, shape: &[usize]) -> Result<usize> {
    wrap(axis, shape.len()).filter(|&axis| axis < shape.len()).ok_or_else(|| Error::axis(op, axis, shape))
}

/// Some of an array's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AxisSet(pub(crate) u32);

impl AxisSet {
    /// Every axis of any array.
    pub const ALL: AxisSet = AxisSet(u32::MAX);

    /// The named axes of `shape`. Naming one twice is an error.
    #[inline]
    pub fn resolve(
        op: &'static str,
        axes: impl IntoIterator<Item = i128>,
        shape: &[usize],
    ) -> Result<AxisSet> {
        let mut set = AxisSet::default();
        for axis in axes {
            let axis = resolve_axis(op, axis, shape)?;
            if set.contains(axis) {
                return Err(Error::shape(op, format!("axis {axis} is named twice"), &[shape]));
            }
            set.0 |= 1 << axis;
        }
        Ok(set)
    }

    /// Whether `axis` is in the set.
    #[inline]
    pub fn contains(self, axis: usize) -> bool {
        self.0 >> axis & 1 != 0
    }

    /// The product of these axes' extents.
    pub fn len_in(self, shape: &[usize]) -> usize {
        shape.iter().enumerate().filter(|&(axis, _)| self.contains(axis)).map(|(_, extent)| extent).product()
    }
}
