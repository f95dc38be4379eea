//! How a layout holds its axes: inline up to [`INLINE_RANK`], and beyond that in a box.
//!
//! The rank alone says which. So once a caller has tested the rank, the compiler knows that copying the layout needs no
//! allocation and that dropping it does nothing, and can keep a view in registers.
//!
//! The compiler copies a function that is always inlined before it simplifies it, and its time then grows as the square of the
//! caller's size. So what makes a view has no loop, and few closures and temporary values.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::slice;

use super::{INLINE_RANK, MAX_RANK, Order};

/// A shape with a signed stride, in elements, for each axis.
///
/// The product of the non-zero extents never exceeds [`MAX_ELEMENTS`](super::MAX_ELEMENTS), and nor does the distance
/// between two elements. So arithmetic on a layout needs no further overflow checks.
pub struct Layout {
    store: Store,
    len: usize,
    rank: u32,
    /// Bit `order as u32` is set if the layout is contiguous in that order.
    orders: u32,
}

/// The pointer lies over the first extent.
#[derive(Clone, Copy)]
#[repr(C)]
union Store {
    inline: Axes<INLINE_RANK>,
    /// A box that the layout owns.
    spilled: *mut Axes<MAX_RANK>,
}

// SAFETY: the pointer stands for a `Box` of plain numbers.
unsafe impl Send for Layout {}
// SAFETY: as above.
unsafe impl Sync for Layout {}

/// Entries beyond the rank are zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Axes<const N: usize> {
    pub shape: [usize; N],
    pub strides: [isize; N],
}

impl<const N: usize> Axes<N> {
    const ZERO: Self = Axes { shape: [0; N], strides: [0; N] };
}

/// The bits of [`Layout::orders`] for `len` elements that leave no gap in C order if `c`, and in F order if `f`.
#[inline(always)]
fn orders(len: usize, c: bool, f: bool) -> u32 {
    ((c | (len == 0)) as u32) << Order::C as u32 | ((f | (len == 0)) as u32) << Order::F as u32
}

impl Layout {
    /// The layout of a single element with no axes.
    pub const SCALAR: Layout = Layout { store: Store { inline: Axes::ZERO }, len: 1, rank: 0, orders: 0b11 };

    /// The layout whose shape and strides `fill` writes.
    #[inline(always)]
    pub(super) fn build(rank: usize, fill: impl FnOnce(&mut [usize], &mut [isize])) -> Layout {
        assert!(rank <= MAX_RANK, "a layout has at most {MAX_RANK} axes");
        let mut layout = Layout {
            store: Store { inline: Axes { shape: [0, 0, 0, 0], strides: [0, 0, 0, 0] } },
            len: 1,
            rank: 0,
            orders: 0,
        };
        if rank > INLINE_RANK {
            layout.store.spilled = boxed(&Axes::ZERO);
        }
        layout.rank = rank as u32;
        // SAFETY: the rank tells which field is in use.
        let (shape, strides) = unsafe {
            if rank > INLINE_RANK {
                let axes = &mut *layout.store.spilled;
                (&mut axes.shape[..rank], &mut axes.strides[..rank])
            } else {
                let axes = &mut layout.store.inline;
                (&mut axes.shape[..rank], &mut axes.strides[..rank])
            }
        };
        fill(shape, strides);
        // One pass from each end: an axis leaves no gap if its stride is the number of elements so far.
        let (mut c, mut f, mut after, mut before) = (true, true, 1usize, 1usize);
        for first in 0..rank {
            let last = rank - 1 - first;
            f &= (shape[first] == 1) | (strides[first] == before as isize);
            c &= (shape[last] == 1) | (strides[last] == after as isize);
            (before, after) = (before * shape[first], after * shape[last]);
        }
        layout.len = before;
        layout.orders = orders(before, c, f);
        layout
    }

    /// The layout of a vector or a matrix that is known to be within the limits.
    #[inline(always)]
    pub fn fixed<const N: usize>(shape: [usize; N], strides: [isize; N]) -> Layout {
        const { assert!(N == 1 || N == 2) };
        let (rows, down) = (shape[0], strides[0]);
        let (columns, across) = if N == 2 { (shape[N - 1], strides[N - 1]) } else { (0, 0) };
        let len = if N == 2 { rows * columns } else { rows };
        let (is_row, is_column) = (rows == 1, (N == 1) | (columns == 1));
        let c = (is_column | (across == 1)) & (is_row | (down == if N == 2 { columns as isize } else { 1 }));
        let f = (is_row | (down == 1)) & (is_column | (across == rows as isize));
        Layout {
            store: Store { inline: Axes { shape: [rows, columns, 0, 0], strides: [down, across, 0, 0] } },
            len,
            rank: N as u32,
            orders: orders(len, c, f),
        }
    }

    /// The shape and strides as arrays, if the rank is `N`.
    #[inline(always)]
    pub fn as_fixed<const N: usize>(&self) -> Option<([usize; N], [isize; N])> {
        const { assert!(N <= INLINE_RANK) };
        if self.rank() != N {
            return None;
        }
        // SAFETY: the axes are inline, and each list has at least `N` entries.
        Some(unsafe {
            (*(&raw const self.store.inline.shape).cast(), *(&raw const self.store.inline.strides).cast())
        })
    }

    /// The number of axes.
    #[inline(always)]
    pub fn rank(&self) -> usize {
        self.rank as usize
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it holds no allocation.
    #[inline(always)]
    pub fn is_inline(&self) -> bool {
        self.rank() <= INLINE_RANK
    }

    /// A copy of the axes as they are held, which shares any box.
    ///
    /// It is made a word at a time. Words that are only ever copied together stay in memory, and a copy of two at once stalls if
    /// they have just been stored apart.
    #[inline(always)]
    fn words(&self) -> Store {
        // SAFETY: every word is initialised whichever field is in use, and the first is copied as the pointer that it may be.
        unsafe {
            let Axes { shape: [_, b, c, d], strides: [e, f, g, h] } = self.store.inline;
            let mut store = Store { inline: Axes { shape: [0, b, c, d], strides: [e, f, g, h] } };
            store.spilled = self.store.spilled;
            store
        }
    }

    #[inline(always)]
    pub(super) fn orders(&self) -> u32 {
        self.orders
    }

    #[inline(always)]
    pub(super) fn inline(&self) -> Option<&Axes<INLINE_RANK>> {
        // SAFETY: the rank tells which field is in use.
        if self.rank() <= INLINE_RANK { Some(unsafe { &self.store.inline }) } else { None }
    }

    /// The shape and the strides.
    #[inline(always)]
    pub(super) fn lists(&self) -> (&[usize], &[isize]) {
        // SAFETY: it is the rank.
        unsafe { self.lists_of(self.rank()) }
    }

    /// The shape and strides, if the rank is `rank`.
    ///
    /// Where that is a constant, so is their place. Only then can the compiler read them once for a whole loop, and vectorise it.
    #[inline(always)]
    pub fn with_rank(&self, rank: usize) -> Option<(&[usize], &[isize])> {
        // SAFETY: it is the rank.
        if rank == self.rank() { Some(unsafe { self.lists_of(rank) }) } else { None }
    }

    /// # Safety
    /// `rank` is this layout's.
    #[inline(always)]
    unsafe fn lists_of(&self, rank: usize) -> (&[usize], &[isize]) {
        // SAFETY: the rank tells which field is in use, and `build` has checked that its lists are long enough.
        unsafe {
            let (shape, strides) = if rank <= INLINE_RANK {
                (self.store.inline.shape.as_ptr(), self.store.inline.strides.as_ptr())
            } else {
                ((*self.store.spilled).shape.as_ptr(), (*self.store.spilled).strides.as_ptr())
            };
            (slice::from_raw_parts(shape, rank), slice::from_raw_parts(strides, rank))
        }
    }

    /// A copy for a function that is not inlined, such as one that reports a mistake.
    ///
    /// Lending that function the layout itself would keep the caller's view in memory, even on the paths that do not call
    /// it, and would make each store in a loop reload the view.
    #[inline(always)]
    pub fn snapshot(&self) -> Snapshot<'_> {
        Snapshot(ManuallyDrop::new(Layout { store: self.words(), ..*self }), PhantomData)
    }

    /// The same layout, read out of the memory that a call has returned it in.
    ///
    /// Where an inlined path and a call give one result, this keeps the former from being stored there too.
    #[inline(always)]
    pub(super) fn in_registers(self) -> Layout {
        let this = ManuallyDrop::new(self);
        Layout { store: this.words(), ..*this }
    }
}

/// See [`Layout::snapshot`].
pub struct Snapshot<'a>(ManuallyDrop<Layout>, PhantomData<&'a Layout>);

impl Deref for Snapshot<'_> {
    type Target = Layout;

    #[inline(always)]
    fn deref(&self) -> &Layout {
        &self.0
    }
}

// With this ABI these cannot unwind, so what the caller would have to drop can stay in registers.
#[cold]
#[inline(never)]
extern "C" fn boxed(axes: &Axes<MAX_RANK>) -> *mut Axes<MAX_RANK> {
    Box::into_raw(Box::new(*axes))
}

/// # Safety
/// The pointer is from [`boxed`], and is not used again.
#[cold]
#[inline(never)]
unsafe extern "C" fn unbox(axes: *mut Axes<MAX_RANK>) {
    // SAFETY: the caller's condition.
    drop(unsafe { Box::from_raw(axes) });
}

impl Clone for Layout {
    #[inline(always)]
    fn clone(&self) -> Layout {
        let mut store = self.words();
        if !self.is_inline() {
            // SAFETY: the box is in use.
            store.spilled = boxed(unsafe { &*store.spilled });
        }
        Layout { store, ..*self }
    }
}

impl Drop for Layout {
    #[inline(always)]
    fn drop(&mut self) {
        if self.rank() > INLINE_RANK {
            // SAFETY: the box is in use, and only a snapshot shares it, which borrows the layout and is never dropped.
            unsafe { unbox(self.store.spilled) };
        }
    }
}
