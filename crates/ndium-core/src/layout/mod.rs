//! Where an array's elements lie, relative to its first.

mod axes;
mod bounds;
mod broadcast;
mod rearrange;
mod reshape;
mod slice;

pub use axes::{AxisSet, resolve_axis};
pub use broadcast::{broadcast_shapes, broadcasts_to, expect_broadcast};
pub use reshape::INFER;
pub use slice::Index;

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

/// A shape with a signed stride, in elements, for each axis.
///
/// The product of the non-zero extents never exceeds [`MAX_ELEMENTS`], and nor does the distance
/// between two elements. So arithmetic on a layout needs no further overflow checks.
pub struct Layout {
    inline: Axes<INLINE_RANK>,
    spilled: Option<Box<Axes<MAX_RANK>>>,
    len: usize,
    rank: u32,
    /// Bit `order as u32` is set if the layout is contiguous in that order.
    contiguous: u32,
}

/// Entries beyond the rank are zero.
#[derive(Clone, Copy, PartialEq)]
struct Axes<const N: usize> {
    shape: [usize; N],
    strides: [isize; N],
}

impl<const N: usize> Axes<N> {
    const ZERO: Self = Axes { shape: [0; N], strides: [0; N] };
}

impl Layout {
    /// The layout of a single element with no axes.
    pub const SCALAR: Layout =
        Layout { inline: Axes::ZERO, spilled: None, len: 1, rank: 0, contiguous: 0b11 };

    /// A layout with no gaps, or an error if the shape is beyond the limits.
    #[inline]
    pub fn dense(op: &'static str, shape: &[usize], order: Order) -> Result<Layout> {
        check_shape(op, shape)?;
        Ok(match order {
            Order::C => Layout::nested(shape, (0..shape.len()).rev()),
            Order::F => Layout::nested(shape, 0..shape.len()),
        })
    }

    /// A matrix in C order, or `None` if it is beyond the limits. Small products are sensitive to this.
    #[inline]
    pub fn matrix(rows: usize, columns: usize) -> Option<Layout> {
        let fits = rows.max(1).checked_mul(columns.max(1))? <= MAX_ELEMENTS;
        fits.then(|| Layout::nested(&[rows, columns], [1, 0].into_iter()))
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
        Layout::build(axes.len(), |shape, strides| {
            for (i, &axis) in axes.iter().enumerate() {
                (shape[i], strides[i]) = axis;
            }
        })
    }

    #[inline(always)]
    fn build(rank: usize, fill: impl FnOnce(&mut [usize], &mut [isize])) -> Layout {
        let mut layout = Layout { rank: rank as u32, ..Layout::SCALAR };
        if rank > INLINE_RANK {
            layout.spilled = Some(Box::new(Axes::ZERO));
        }
        let (shape, strides) = match &mut layout.spilled {
            None => (&mut layout.inline.shape[..rank], &mut layout.inline.strides[..rank]),
            Some(axes) => (&mut axes.shape[..rank], &mut axes.strides[..rank]),
        };
        fill(shape, strides);
        // One pass from each end: an axis leaves no gap if its stride is the number of elements so far.
        let (mut c, mut f, mut after, mut before) = (true, true, 1, 1);
        for (first, last) in (0..rank).zip((0..rank).rev()) {
            f &= (shape[first] == 1) | (strides[first] == before as isize);
            c &= (shape[last] == 1) | (strides[last] == after as isize);
            (before, after) = (before * shape[first], after * shape[last]);
        }
        layout.len = before;
        layout.contiguous =
            u32::from(c | (before == 0)) << Order::C as u32 | u32::from(f | (before == 0)) << Order::F as u32;
        layout
    }

    /// The number of axes.
    #[inline]
    pub fn rank(&self) -> usize {
        self.rank as usize
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The extent of each axis.
    #[inline(always)]
    pub fn shape(&self) -> &[usize] {
        match &self.spilled {
            None => &self.inline.shape[..self.rank().min(INLINE_RANK)],
            Some(axes) => &axes.shape[..self.rank().min(MAX_RANK)],
        }
    }

    /// The stride of each axis, in elements.
    #[inline(always)]
    pub fn strides(&self) -> &[isize] {
        match &self.spilled {
            None => &self.inline.strides[..self.rank().min(INLINE_RANK)],
            Some(axes) => &axes.strides[..self.rank().min(MAX_RANK)],
        }
    }

    /// The shape and strides as arrays, if the rank is `N`, which is small enough to be held inline.
    #[inline(always)]
    pub fn as_fixed<const N: usize>(&self) -> Option<([usize; N], [isize; N])> {
        let fixed = (*self.inline.shape.first_chunk()?, *self.inline.strides.first_chunk()?);
        (self.rank() == N).then_some(fixed)
    }

    /// Each axis as its extent and stride.
    #[inline]
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> + ExactSizeIterator + Clone {
        self.shape().iter().copied().zip(self.strides().iter().copied())
    }

    /// Whether the elements lie one after another in `order`.
    #[inline]
    pub fn is_contiguous(&self, order: Order) -> bool {
        self.contiguous & 1 << order as u32 != 0
    }

    /// Whether the elements lie one after another in C or in F order.
    #[inline]
    pub fn is_flat(&self) -> bool {
        self.contiguous != 0
    }

    /// Whether both layouts have one shape, and are contiguous in one order.
    #[inline(always)]
    pub fn is_flat_like(&self, other: &Layout) -> bool {
        let same_shape = match self.rank() {
            ..=INLINE_RANK => self.rank == other.rank && self.inline.shape == other.inline.shape,
            _ => self.shape() == other.shape(),
        };
        same_shape && self.contiguous & other.contiguous != 0
    }

    /// The shape and strides, if the rank is `rank`. Where that is a constant, nothing else is tested.
    #[inline(always)]
    pub fn with_rank(&self, rank: usize) -> Option<(&[usize], &[isize])> {
        match rank {
            _ if rank != self.rank() => None,
            ..=INLINE_RANK => Some((&self.inline.shape[..rank], &self.inline.strides[..rank])),
            _ => Some((self.shape(), self.strides())),
        }
    }

    /// A word that equal layouts share, and that others seldom do.
    #[inline]
    pub fn fingerprint(&self) -> u64 {
        let axes = (1..).zip(self.inline.shape.iter().zip(&self.inline.strides));
        axes.fold(self.len as u64, |word, (axis, (&extent, &stride))| {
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
    match shape.iter().try_fold(1usize, |len, &extent| len.checked_mul(extent.max(1))) {
        Some(..=MAX_ELEMENTS) => Ok(()),
        _ => Err(Error::shape(op, "there are too many elements to address", &[shape])),
    }
}

/// The index, in C order, of element number `flat` of `shape`.
pub fn unravel(mut flat: usize, shape: &[usize]) -> Vec<usize> {
    let mut index = vec![0; shape.len()];
    for (i, &extent) in index.iter_mut().zip(shape).rev() {
        (*i, flat) = (flat % extent, flat / extent);
    }
    index
}

impl Clone for Layout {
    /// The call comes first, so that the rest is copied straight to its place.
    #[inline(always)]
    fn clone(&self) -> Layout {
        // With this ABI it cannot unwind, so what the caller would have to drop can stay in registers.
        #[cold]
        extern "C" fn boxed(axes: &Axes<MAX_RANK>) -> Box<Axes<MAX_RANK>> {
            Box::new(*axes)
        }
        let spilled = self.spilled.as_deref().map(|axes| boxed(axes));
        Layout { spilled, ..*self }
    }
}

impl PartialEq for Layout {
    #[inline]
    fn eq(&self, other: &Layout) -> bool {
        self.rank == other.rank && self.inline == other.inline && self.spilled == other.spilled
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "shape {:?}, strides {:?}", self.shape(), self.strides())
    }
}
