//! Memory that other languages share freely, where overlap is found at run time.
//!
//! There, invariant 2 holds only as far as the user's threads keep it. If they do not, elements are
//! garbage, but kernels stay within their arrays: none trusts a value that it read earlier.

use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use ndium_core::{Address, DType, Device, Layout, Operand};

use super::{Dyn, DynRef, DynView, Holding, Memory, Shared, Target};

impl DynView<'static> {
    /// A view of memory that lives until `owner` is dropped.
    ///
    /// # Safety
    /// Invariant 1 holds for that long.
    pub unsafe fn foreign(
        device: Device,
        address: Address,
        dtype: DType,
        layout: Layout,
        owner: impl Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        let owner = Shared::keeping(Memory::Foreign(Box::new(owner)));
        Dyn { elements: DynRef(Operand { address, device, layout, dtype }), owner }
    }
}

impl DynView<'_> {
    /// Records that another library can reach this memory, and keeps it alive, until the result is dropped.
    pub fn lend(&self) -> Loan {
        Loan(self.owner.memory.clone().inspect(|holding| _ = holding.loans.fetch_add(1, Relaxed)))
    }

    /// Whether another library could write this memory unseen: it is that library's, or has been lent.
    #[inline]
    pub fn is_exposed(&self) -> bool {
        let is_exposed =
            |held: &Holding| matches!(held.memory, Memory::Foreign(_)) || held.loans.load(Relaxed) > 0;
        self.owner.memory.as_deref().is_some_and(is_exposed)
    }

    /// Whether the memory is from ndium's allocator, and this view keeps it.
    #[inline]
    pub fn is_own(&self) -> bool {
        self.owner.memory.as_deref().is_some_and(|held| matches!(held.memory, Memory::Own(_)))
    }

    /// Whether no other view or loan keeps the memory.
    #[inline]
    pub fn is_sole(&self) -> bool {
        self.owner.memory.as_ref().is_some_and(|held| Arc::strong_count(held) == 1)
    }

    /// A word that all the views which keep this memory share. It starts as null, and is a front's to use.
    #[inline]
    pub fn note(&self) -> Option<&AtomicPtr<()>> {
        self.owner.memory.as_deref().map(|held| &held.note)
    }
}

/// See [`DynView::lend`].
pub struct Loan(Option<Arc<Holding>>);

impl Drop for Loan {
    fn drop(&mut self) {
        self.0.iter().for_each(|holding| _ = holding.loans.fetch_sub(1, Relaxed));
    }
}

impl<'a> Target<'a> {
    /// The right to write elements that other views can reach too.
    ///
    /// # Safety
    /// The memory is writable, and no two of the elements coincide. No input of a call that writes them
    /// [may overlap](DynRef::may_overlap) them, except in a map where it [is](DynRef::is) them.
    #[inline]
    pub unsafe fn aliased(elements: &'a DynRef) -> Target<'a> {
        Target(elements)
    }
}

impl DynRef {
    /// Whether the two might have a byte in common. It can err towards yes.
    #[inline]
    pub fn may_overlap(&self, other: &DynRef) -> bool {
        let bytes = |x: &DynRef| {
            let ((below, span), size) = (x.0.layout.reach(), x.0.dtype.size());
            let start = x.0.address.0.addr().wrapping_sub(below * size);
            start..start.wrapping_add(span * size)
        };
        let (own, theirs) = (bytes(self), bytes(other));
        if self.0.device != other.0.device || own.start.max(theirs.start) >= own.end.min(theirs.end) {
            return false;
        }
        // Interleaved arrays, such as two columns of a matrix, keep to different remainders of a period.
        let steps = [self, other].into_iter().flat_map(|x| {
            x.0.layout.axes().filter(|axis| axis.0 > 1).map(|axis| axis.1.unsigned_abs() * x.0.dtype.size())
        });
        let period = steps.fold(0, greatest_common_divisor);
        period == 0 || {
            let gap = (theirs.start % period + period - own.start % period) % period;
            gap < self.0.dtype.size() || period - gap < other.0.dtype.size()
        }
    }
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
