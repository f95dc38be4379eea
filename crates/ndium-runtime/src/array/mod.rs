//! Arrays and views whose element type is a run-time value.
//!
//! All of ndium's memory safety rests on these invariants of a [`DynRef`]:
//!
//! 1. Every element of its layout lies in one live allocation on its device, aligned and initialised.
//! 2. While it is shared, nothing writes those elements, except through a [`Target`] made from it.
//! 3. If it belongs to a [`DynArray`] or a [`DynViewMut`], no two of its elements coincide, and
//!    nothing that is not borrowed from it can reach them.
//!
//! A `DynRef` is never handed out by value, and by `&mut` only to a caller who promises not to move it. So it cannot
//! part from its owner, and a `&mut` of one is the right to write. A view is an address and a layout, not a slice, because the gaps between its elements may belong to others.

mod aliasing;
mod foreign;
mod grow;
mod lean;
mod rearrange;
mod split;

use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, AtomicUsize};

pub use aliasing::Loan;
pub use lean::LeanView;
use ndium_core::{Address, Buffer, DType, Device, Layout, Native, Operand, Order, Result};
use ndium_cpu::CPU;

/// Elements that can be read: what every array and view dereferences to.
#[repr(transparent)]
pub struct DynRef(Operand);

/// Elements, and the `O` that keeps them alive.
pub struct Dyn<O> {
    elements: DynRef,
    owner: O,
}

/// An array that owns its elements.
pub type DynArray = Dyn<Buffer>;
/// A view to read.
pub type DynView<'a> = Dyn<Shared<'a>>;
/// A view to write.
pub type DynViewMut<'a> = Dyn<Exclusive<'a>>;

/// The owner of a view: a borrow, or a share in memory that no array has.
#[derive(Clone, Default)]
pub struct Shared<'a> {
    memory: Option<Arc<Holding>>,
    borrow: PhantomData<&'a ()>,
}

struct Holding {
    memory: Memory,
    /// How many [`Loan`]s there are.
    loans: AtomicUsize,
    /// See [`DynView::note`].
    note: AtomicPtr<()>,
}

#[expect(dead_code, reason = "it is held only to be dropped")]
enum Memory {
    Own(Buffer),
    Foreign(Box<dyn Send + Sync + RefUnwindSafe>),
}

impl Shared<'_> {
    #[inline]
    fn keeping(memory: Memory) -> Self {
        let holding = Holding { memory, loans: AtomicUsize::new(0), note: AtomicPtr::default() };
        Shared { memory: Some(Arc::new(holding)), borrow: PhantomData }
    }
}

/// The owner of a view to write.
#[derive(Default)]
pub struct Exclusive<'a>(PhantomData<&'a mut ()>);

/// An owner that allows writing, and so upholds invariant 3.
pub trait Unique {}

impl Unique for Buffer {}
impl Unique for Exclusive<'_> {}

/// The right to write some elements. Unlike a view, it costs nothing to make.
#[repr(transparent)]
pub struct Target<'a>(&'a DynRef);

impl DynRef {
    /// The type of the elements.
    #[inline]
    pub fn dtype(&self) -> DType {
        self.0.dtype
    }

    /// Where the elements are.
    #[inline]
    pub fn device(&self) -> Device {
        self.0.device
    }

    /// The address of the first element, on the device.
    #[inline]
    pub fn address(&self) -> Address {
        self.0.address
    }

    /// The shape and strides.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.0.layout
    }

    /// The extent of each axis.
    #[inline(always)]
    pub fn shape(&self) -> &[usize] {
        self.0.layout.shape()
    }

    /// The address of the first element, if the host may use it.
    #[inline]
    pub fn host_address(&self, op: &'static str) -> Result<*mut u8> {
        crate::devices::expect_host(op, self.0.device).map(|()| self.0.address.0)
    }

    /// A view of the same elements.
    #[inline(always)]
    pub fn view(&self) -> DynView<'_> {
        Dyn { elements: self.duplicate(), owner: Shared::default() }
    }

    /// The right to write these elements.
    #[inline(always)]
    pub fn target(&mut self) -> Target<'_> {
        Target(self)
    }

    /// A view that writes through to these elements.
    #[inline(always)]
    pub fn view_mut(&mut self) -> DynViewMut<'_> {
        Dyn { elements: self.duplicate(), owner: Exclusive::default() }
    }

    #[inline(always)]
    fn duplicate(&self) -> DynRef {
        DynRef(self.0.clone())
    }

    /// Whether `other` is the very same elements in the same arrangement.
    #[inline]
    pub fn is(&self, other: &DynRef) -> bool {
        (self.0.address, self.0.dtype, self.0.device) == (other.0.address, other.0.dtype, other.0.device)
            && self.0.layout == other.0.layout
    }

    /// The elements as primitives describe them.
    #[inline(always)]
    pub fn operand(&self) -> &Operand {
        &self.0
    }

    #[inline(always)]
    pub(crate) fn operands<'s>(arrays: &'s [&'s DynRef]) -> &'s [&'s Operand] {
        // SAFETY: each is a transparent wrapper of its operand.
        unsafe { std::slice::from_raw_parts(arrays.as_ptr().cast(), arrays.len()) }
    }

    /// # Safety
    /// The operand upholds the invariants for as long as the result is used.
    #[inline(always)]
    pub(crate) unsafe fn of(operand: &Operand) -> &DynRef {
        // SAFETY: the wrapper is transparent.
        unsafe { &*std::ptr::from_ref(operand).cast() }
    }

    /// The elements in C order, if they are `T`s that lie so on the host. A complex number may be read as its two parts.
    pub fn as_slice<T: Native>(&self) -> Option<&[T]> {
        let is_typed = T::TYPE != DType::Bool && [self.dtype(), self.dtype().real()].contains(&T::TYPE);
        let len = self.layout().len() * self.dtype().size() / size_of::<T>();
        // SAFETY: the elements are live and consecutive, and any bits are a `T`.
        (is_typed && self.device() == CPU && self.layout().is_contiguous(Order::C))
            .then(|| unsafe { std::slice::from_raw_parts(self.address().0.cast(), len) })
    }

    /// Checks that `other` can be used with these elements: it has their type and device.
    #[inline]
    pub fn expect_alike(&self, op: &'static str, other: &DynRef) -> Result<()> {
        self.0.expect_alike(op, &other.0)
    }
}

impl DynArray {
    /// [`as_slice`](DynRef::as_slice), to write.
    pub fn as_slice_mut<T: Native>(&mut self) -> Option<&mut [T]> {
        let len = self.as_slice::<T>()?.len();
        // SAFETY: as there, and the array is the only way to its elements.
        Some(unsafe { std::slice::from_raw_parts_mut(self.address().0.cast(), len) })
    }
}

impl<O> Deref for Dyn<O> {
    type Target = DynRef;

    #[inline]
    fn deref(&self) -> &DynRef {
        &self.elements
    }
}

impl<O: Unique> Dyn<O> {
    /// The right to write these elements.
    #[inline(always)]
    pub fn target(&mut self) -> Target<'_> {
        self.elements.target()
    }

    /// A view that writes through to these elements.
    #[inline(always)]
    pub fn view_mut(&mut self) -> DynViewMut<'_> {
        self.elements.view_mut()
    }

    /// The elements, to write.
    ///
    /// # Safety
    /// The result is not assigned to, swapped or otherwise moved.
    #[inline(always)]
    pub unsafe fn elements_mut(&mut self) -> &mut DynRef {
        &mut self.elements
    }
}

impl<O: Default> Dyn<O> {
    /// A view that borrows `elements`.
    ///
    /// # Safety
    /// They uphold the invariants for this kind of view, for as long as it borrows.
    #[inline(always)]
    pub unsafe fn borrowing(elements: Operand) -> Self {
        Dyn { elements: DynRef(elements), owner: O::default() }
    }
}

impl DynView<'_> {
    /// Whether the view keeps nothing alive.
    #[inline(always)]
    pub fn is_borrowed(&self) -> bool {
        self.owner.memory.is_none()
    }

    /// A view of `elements` that keeps alive whatever this one does.
    ///
    /// # Safety
    /// They are elements of the memory that this view borrows or keeps.
    #[inline(always)]
    pub unsafe fn sharing(&self, elements: Operand) -> Self {
        Dyn { elements: DynRef(elements), owner: self.owner.clone() }
    }
}

impl DynArray {
    /// An array with the dense `layout`.
    ///
    /// # Safety
    /// The layout is dense, and no element is read before it is written.
    #[inline(always)]
    pub unsafe fn uninit(device: Device, dtype: DType, layout: Layout) -> Result<DynArray> {
        let buffer = DynArray::allocate(device, layout.len() * dtype.size())?;
        // SAFETY: the buffer is new, and holds the layout.
        Ok(unsafe { DynArray::from_buffer(buffer, device, dtype, layout) })
    }

    #[inline(always)]
    pub(crate) fn allocate(device: Device, bytes: usize) -> Result<Buffer> {
        #[inline(never)]
        fn elsewhere(device: Device, bytes: usize) -> Result<Buffer> {
            if bytes == 0 { Ok(Buffer::EMPTY) } else { device.allocate(bytes) }
        }
        // Each side has its own `?`, so that the host's buffer need not be where the call leaves its result.
        Ok(if device == CPU { ndium_cpu::memory::allocate(bytes)? } else { elsewhere(device, bytes)? })
    }

    /// The array that `buffer` holds.
    ///
    /// # Safety
    /// `buffer` is on `device` and starts with the elements of the dense `layout`.
    #[inline(always)]
    pub unsafe fn from_buffer(buffer: Buffer, device: Device, dtype: DType, layout: Layout) -> DynArray {
        Dyn { elements: DynRef(Operand { address: buffer.start(), device, layout, dtype }), owner: buffer }
    }

    /// A view that keeps these elements alive by itself.
    #[inline]
    pub fn into_view(self) -> DynView<'static> {
        Dyn { elements: self.elements, owner: Shared::keeping(Memory::Own(self.owner)) }
    }
}

impl Clone for DynView<'_> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Dyn { elements: self.duplicate(), owner: self.owner.clone() }
    }
}

impl<'a> Target<'a> {
    /// The same right, for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> Target<'_> {
        Target(self.0)
    }

    /// The same right as a view, which can be sliced.
    pub fn view_mut(&mut self) -> DynViewMut<'_> {
        Dyn { elements: self.0.duplicate(), owner: Exclusive::default() }
    }

    /// The elements as a formula, to compute their new values from.
    ///
    /// The formula may outlive the writing. That is sound because it stays on this thread, and lends
    /// out no reference to an element.
    pub fn formula(&self) -> crate::Formula<'a> {
        self.0.lazy()
    }

    #[inline(always)]
    pub(crate) fn operands<'s>(targets: &'s [Target<'_>]) -> &'s [&'s Operand] {
        // SAFETY: a target is a transparent wrapper of a reference to a transparent wrapper of an operand.
        unsafe { std::slice::from_raw_parts(targets.as_ptr().cast(), targets.len()) }
    }

    /// The elements, as an input of the map that writes them.
    #[inline]
    pub(crate) fn elements(&self) -> &'a DynRef {
        self.0
    }
}

impl Deref for Target<'_> {
    type Target = DynRef;

    #[inline]
    fn deref(&self) -> &DynRef {
        self.0
    }
}
