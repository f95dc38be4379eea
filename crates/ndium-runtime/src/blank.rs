//! Filling a new array piece by piece, with no pass to clear it first.

use std::sync::atomic::{AtomicUsize, Ordering};

use ndium_core::{DType, Device, Layout, Primitive, Result};

use crate::{Arg, DynArray, DynRef, DynViewMut, Formula, Target, dispatch, elementwise};

/// Elements that have yet to be written. A blank can only be split, or be used up by writing all of it.
///
/// So no element is written twice, and once the count of those that are is the array's length, each is.
pub struct Blank<'a> {
    elements: DynViewMut<'a>,
    written: &'a AtomicUsize,
}

impl DynArray {
    /// A new array with the dense `layout`, all of which `fill` writes.
    ///
    /// # Panics
    /// If the layout is not dense, or `fill` succeeds and leaves an element out.
    #[inline]
    pub fn build(
        device: Device,
        dtype: DType,
        layout: Layout,
        fill: impl for<'a> FnOnce(Blank<'a>) -> Result<()>,
    ) -> Result<DynArray> {
        assert!(
            layout.is_flat() || layout.is_nested() && layout.reach() == (0, layout.len()),
            "the layout is dense"
        );
        // SAFETY: the array is returned only if every element has been written.
        let (mut array, written) = (unsafe { DynArray::uninit(device, dtype, layout)? }, AtomicUsize::new(0));
        fill(Blank { elements: array.view_mut(), written: &written })?;
        assert!(written.into_inner() == array.layout().len(), "every element is written");
        Ok(array)
    }
}

impl<'a> Blank<'a> {
    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        self.elements.shape()
    }

    /// The positions along `axis` before `at`, and the rest.
    pub fn split_at(self, axis: usize, at: usize) -> Result<(Self, Self)> {
        let (before, rest) = self.elements.split_at(axis as i128, at)?;
        Ok((
            Blank { elements: before, written: self.written },
            Blank { elements: rest, written: self.written },
        ))
    }

    /// `write` must not read the target, and must write all of it unless it fails.
    #[inline(always)]
    fn write(mut self, write: impl FnOnce(Target<'_>) -> Result<()>) -> Result<DynViewMut<'a>> {
        write(self.elements.target())?;
        self.written.fetch_add(self.elements.layout().len(), Ordering::Relaxed);
        Ok(self.elements)
    }

    /// Writes `source`, broadcast and converted. This and the next two return the elements, which can then be read.
    pub fn assign(self, source: Arg<'_>) -> Result<DynViewMut<'a>> {
        self.write(|target| elementwise::assign_cast(target, source))
    }

    /// Writes the results of a formula.
    pub fn store(self, op: &'static str, formula: Formula<'_>) -> Result<DynViewMut<'a>> {
        self.write(|target| formula.store(op, target))
    }

    /// Writes the results of a primitive.
    ///
    /// # Panics
    /// If that reads its target.
    #[inline(always)]
    pub fn dispatch(
        self,
        op: &'static str,
        primitive: Primitive<'_>,
        inputs: &[&DynRef],
    ) -> Result<DynViewMut<'a>> {
        assert!(!primitive.reads_outputs(DynRef::operands(inputs)), "a blank cannot be read");
        self.write(
            #[inline(always)]
            |target| dispatch::store(op, primitive, inputs, target).map(drop),
        )
    }
}
