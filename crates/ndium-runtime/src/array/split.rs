//! Dividing a view to write into parts that have no element in common.

use ndium_core::layout::{Index, resolve_axis};
use ndium_core::{Error, Result};

use super::{Dyn, DynViewMut, Exclusive};

impl<'a> DynViewMut<'a> {
    /// A second handle on the same elements, which breaks invariant 3 until one of them is narrowed.
    fn twin(&self) -> DynViewMut<'a> {
        Dyn { elements: self.duplicate(), owner: Exclusive::default() }
    }

    /// The positions along `axis` before `at`, and the rest.
    pub fn split_at(self, axis: i128, at: usize) -> Result<(Self, Self)> {
        let extent = self.shape()[resolve_axis("split_at", axis, self.shape())?];
        let before = self.twin().slice_axis("split_at", axis, Index::between(0, at))?;
        Ok((before, self.slice_axis("split_at", axis, Index::between(at, extent))?))
    }

    /// Several slices at once, or an error if any two share an element.
    pub fn slices<const N: usize>(self, slices: [&[Index]; N]) -> Result<[Self; N]> {
        const OP: &str = "slices_mut";
        for (i, slice) in slices.iter().enumerate() {
            self.0.layout.slice(OP, slice)?;
            for (j, earlier) in slices[..i].iter().enumerate() {
                if self.0.layout.slices_meet(OP, earlier, slice)? {
                    return Err(Error::shape(OP, format!("slices {j} and {i} overlap"), &[self.shape()]));
                }
            }
        }
        Ok(slices.map(|slice| self.twin().slice(slice).expect("the slice was checked above")))
    }
}
