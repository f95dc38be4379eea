//! Where an array's elements lie, relative to its first.

mod axes;
mod bounds;
mod broadcast;
mod rearrange;
mod reshape;
mod slice;
#[allow(unsafe_code)]
mod store;

pub use axes::{AxisSet, resolve_axis, wrap};
pub use broadcast::{broadcast_shapes, broadcasts_to, expect_broadcast};
pub use reshape::INFER;
pub use slice::Index;
pub use store::{Layout, Snapshot};

use std::fmt;

use smallvec::SmallVec;

use crate::{Error, Result};

/// The most axes that an array can have.
pub const MAX_RANK: usize = 32;

/// The most elements in an array, and the furthest apart that two can lie. At 16 bytes each, every
/// size and offset in bytes still fits an `isize`.
pub const MAX_ELEMENTS: usize = isize::MAX as usize / 16;

/// Up to this rank a layout needs no allocation.
const INLINE_RANK: usize = 4;

/// One value per axis.
pub type PerAxis<T> = SmallVec<[T; 8]>;

/// The order of a dense array's elements in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Order {
    /// Row-major: the last index changes fastest.
    #[default]
    C,
    /// Column-major, as in Fortran: the first index changes fastest.
    F,
}

impl Layout {
    /// A layout with no gaps, or an error if the shape is beyond the limits.
    #[inline]
    pub fn dense(op: &'static str, shape: &[usize], order: Order) -> Result<Layout> {
        check_shape(op, shape)?;
        Ok(match order {
            Order::C => Layout::nested(shape, (0..shape.len()).rev()),
            Order::F => Layout::nested(shape, 0..shape.len()),
        })
    }

    /// A layout in C order, or `None` if it is beyond the limits. For a shape of known length it is a few instructions.
    #[inline(always)]
    pub fn packed(shape: &[usize]) -> Option<Layout> {
        (shape.len() <= MAX_RANK && is_addressable(shape)).then(
            #[inline(always)]
            || Layout::nested(shape, (0..shape.len()).rev()),
        )
    }

    /// [`packed`](Self::packed) for a matrix.
    #[inline]
    pub fn matrix(rows: usize, columns: usize) -> Option<Layout> {
        Layout::packed(&[rows, columns])
    }

    /// A dense layout of a checked shape, given its axes from the fastest to the slowest.
    #[inline(always)]
    fn nested(shape: &[usize], fastest_first: impl Iterator<Item = usize>) -> Layout {
        Layout::build(shape.len(), |extents, strides| {
            let mut stride = 1;
            for axis in fastest_first {
                (extents[axis], strides[axis]) = (shape[axis], stride as isize);
                stride *= shape[axis].max(1);
            }
        })
    }

    /// A layout of `(extent, stride)` pairs that are known to be within the limits.
    fn from_axes(axes: &[(usize, isize)]) -> Layout {
        Layout::from_fn(axes.len(), |axis| axes[axis])
    }

    /// The layout with the extent and the stride that `axis` gives for each, which are known to be within the limits.
    #[inline(always)]
    pub fn from_fn(rank: usize, mut axis: impl FnMut(usize) -> (usize, isize)) -> Layout {
        Layout::build(
            rank,
            #[inline(always)]
            |shape, strides| {
                for i in 0..rank {
                    (shape[i], strides[i]) = axis(i);
                }
            },
        )
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The extent of each axis.
    #[inline(always)]
    pub fn shape(&self) -> &[usize] {
        self.lists().0
    }

    /// The stride of each axis, in elements.
    #[inline(always)]
    pub fn strides(&self) -> &[isize] {
        self.lists().1
    }

    /// The number of elements and their stride, if there is one axis or they are contiguous in C order.
    #[inline(always)]
    pub fn as_lane(&self) -> Option<(usize, isize)> {
        if self.is_contiguous(Order::C) {
            return Some((self.len(), 1));
        }
        let ([len], [stride]) = self.as_fixed()?;
        Some((len, stride))
    }

    /// Each axis as its extent and stride.
    #[inline]
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> + ExactSizeIterator + Clone {
        self.shape().iter().copied().zip(self.strides().iter().copied())
    }

    /// Whether the elements lie one after another in `order`.
    #[inline]
    pub fn is_contiguous(&self, order: Order) -> bool {
        self.orders() & 1 << order as u32 != 0
    }

    /// Whether the elements lie one after another in C or in F order.
    #[inline]
    pub fn is_flat(&self) -> bool {
        self.orders() != 0
    }

    /// Whether both layouts have one shape, and are contiguous in one order.
    #[inline(always)]
    pub fn is_flat_like(&self, other: &Layout) -> bool {
        self.has_shape_of(other) && self.orders() & other.orders() != 0
    }

    /// Whether both layouts have one shape.
    #[inline(always)]
    pub fn has_shape_of(&self, other: &Layout) -> bool {
        match (self.inline(), other.inline()) {
            _ if self.rank() != other.rank() => false,
            _ if self.rank() == 1 => self.len() == other.len(),
            (Some(own), Some(theirs)) => are_equal(own.shape, theirs.shape),
            _ => self.shape() == other.shape(),
        }
    }

    /// A word that equal layouts share, and that others seldom do.
    #[inline]
    pub fn fingerprint(&self) -> u64 {
        let Some(inline) = self.inline() else { return self.len() as u64 };
        let axes = (1..).zip(inline.shape.iter().zip(&inline.strides));
        axes.fold(self.len() as u64, |word, (axis, (&extent, &stride))| {
            word ^ (extent as u64 ^ (stride as u64) << 32).rotate_left(13 * axis)
        })
    }

    /// The offset of the element at `index`, if there is one.
    #[inline]
    pub fn offset_of(&self, index: &[usize]) -> Option<isize> {
        let (shape, strides) = self.with_rank(index.len())?;
        let mut axes = index.iter().zip(shape).zip(strides);
        axes.try_fold(0, |offset, ((&i, &extent), &stride)| {
            (i < extent).then(|| offset + i as isize * stride)
        })
    }
}

#[inline]
fn check_shape(op: &'static str, shape: &[usize]) -> Result<()> {
    if shape.len() > MAX_RANK {
        return Err(Error::too_many_axes(op, shape));
    }
    if is_addressable(shape) {
        Ok(())
    } else {
        Err(Error::shape(op, "there are too many elements to address", &[shape]))
    }
}

#[inline(always)]
fn is_addressable(shape: &[usize]) -> bool {
    matches!(
        shape.iter().try_fold(1usize, |len, &extent| len.checked_mul(extent.max(1))),
        Some(..=MAX_ELEMENTS)
    )
}

/// Compares a word at a time. Wider loads would stall on a layout that has just been stored.
#[inline(always)]
fn are_equal<T: Copy + PartialEq>(a: [T; INLINE_RANK], b: [T; INLINE_RANK]) -> bool {
    a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3]
}

/// The index, in C order, of element number `flat` of `shape`.
pub fn unravel(mut flat: usize, shape: &[usize]) -> Vec<usize> {
    let mut index = vec![0; shape.len()];
    for (i, &extent) in index.iter_mut().zip(shape).rev() {
        (*i, flat) = (flat % extent, flat / extent);
    }
    index
}

impl PartialEq for Layout {
    #[inline]
    fn eq(&self, other: &Layout) -> bool {
        self.has_shape_of(other)
            && match (self.inline(), other.inline()) {
                (Some(own), Some(theirs)) => are_equal(own.strides, theirs.strides),
                _ => self.strides() == other.strides(),
            }
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "shape {:?}, strides {:?}", self.shape(), self.strides())
    }
}
