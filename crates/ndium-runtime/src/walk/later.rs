//! The rows that an iterator over a layout has yet to start.

use std::ops::Range;

use ndium_core::{Address, Layout};

use super::Nest;
use crate::boxed::Boxed;

/// Some consecutive elements, in logical C order, of a layout that is not one lane.
///
/// It is one word, and none of its work is inlined. So an iterator is small enough for the standard adapters to inline it.
pub struct Later(Boxed<Rows>);

#[derive(Clone)]
struct Rows {
    first: Address,
    /// The numbers of the elements.
    left: Range<usize>,
    /// The elements in a row, their stride in elements, and the size of one.
    len: usize,
    stride: isize,
    size: isize,
    /// The distance between rows, in bytes.
    pitch: isize,
    /// Where the next row starts, if `following` is not zero, and how many follow the last at that pitch.
    next: Address,
    following: usize,
    /// The loops of a layout that is no matrix.
    nest: Option<Box<Nest>>,
}

/// The start of a row or of the end of one, and the number of elements there.
#[repr(C)]
pub struct Row(pub Address, pub usize);

impl Rows {
    fn locate(&self, index: usize) -> Address {
        self.first.offset(match &self.nest {
            Some(nest) => nest.offsets(index)[0] * self.size,
            None => {
                (index / self.len) as isize * self.pitch
                    + (index % self.len) as isize * self.stride * self.size
            }
        })
    }

    /// With this ABI it cannot unwind, which spares each caller's loop the code to clean up.
    #[inline(never)]
    extern "C" fn advance(&mut self) -> Row {
        let (index, mut start, mut len) = (self.left.start, self.next, self.len);
        if self.left.is_empty() {
            return Row(start, 0);
        } else if self.following == 0 {
            let rows = self.nest.as_ref().map_or(usize::MAX, |nest| nest.innermost()[1].extent);
            (start, len) = (self.locate(index), len - index % len);
            (self.next, self.following) =
                (self.locate(index - index % self.len), rows - index / self.len % rows);
        }
        (self.next, self.following, len) =
            (self.next.offset(self.pitch), self.following - 1, len.min(self.left.len()));
        self.left.start += len;
        Row(start, len)
    }
}

impl Later {
    /// All the elements, which have `size` bytes each.
    #[inline(never)]
    pub fn new(first: Address, layout: &Layout, size: usize) -> Later {
        let ([rows, len], [pitch, stride], nest) = match layout.as_fixed() {
            Some((shape, strides)) => (shape, strides, None),
            None => {
                let nest = Nest::new(&[layout], true);
                let [row, rows] = nest.innermost();
                ([rows.extent, row.extent], [rows.strides[0], row.strides[0]], Some(nest))
            }
        };
        let (size, left) = (size as isize, 0..layout.len());
        Later(Boxed::new(Rows {
            first,
            left,
            len,
            stride,
            size,
            pitch: pitch * size,
            next: first,
            following: rows,
            nest,
        }))
    }

    /// The distance between the elements of a row, in elements.
    #[inline(always)]
    pub fn stride(&self) -> isize {
        self.0.stride
    }

    /// The number of elements.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.0.left.end - self.0.left.start
    }

    /// Takes the first row, which has no elements if none are left.
    #[inline(always)]
    pub fn advance(&mut self) -> Row {
        self.0.advance()
    }

    /// Passes over the first `count` elements, or all that there are.
    #[inline]
    pub fn skip_front(&mut self, count: usize) {
        (self.0.left.start, self.0.following) = (self.0.left.start + count.min(self.count()), 0);
    }

    /// Passes over the last `count` elements, and returns how many of those were lacking.
    #[inline]
    pub fn skip_back(&mut self, count: usize) -> usize {
        let skipped = count.min(self.count());
        self.0.left.end -= skipped;
        count - skipped
    }

    /// Takes the last element.
    #[inline]
    pub fn pop(&mut self) -> Option<Address> {
        self.0.left.next_back().map(|index| self.0.locate(index))
    }
}

impl Clone for Later {
    fn clone(&self) -> Later {
        Later(Boxed::new(Rows::clone(&self.0)))
    }
}
