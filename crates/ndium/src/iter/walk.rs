//! The addresses of a layout's elements, in logical C order.

use ndium_core::Layout;
use ndium_runtime::walk::Nest;

/// Some consecutive ones. It only computes addresses, so they may be another device's.
///
/// No function that is not inlined sees it, so it stays in registers. Where the layout is known to be one lane, `later` is
/// a constant zero, and what is left is the loop of a slice.
pub(crate) struct Walk<T> {
    next: *mut T,
    stride: isize,
    /// The elements left in the current row, and those in later rows.
    in_row: usize,
    later: usize,
    grid: Grid<T>,
}

/// Where the later rows are.
struct Grid<T> {
    first: *mut T,
    /// The number of the element after the last.
    end: usize,
    /// The elements in a row, and the distance from the end of one row to the start of the next.
    len: usize,
    jump: isize,
    /// The rows after the current one that follow in that way.
    rows_left: usize,
    planes: Planes,
}

/// The loops of a layout that is more than a lane or a matrix.
#[derive(Default)]
struct Planes(Option<Box<Nest>>);

impl Drop for Planes {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        extern "C" fn free(_: Box<Nest>) {}
        if let Some(nest) = self.0.take() {
            free(nest);
        }
    }
}

// SAFETY: these are only numbers. The iterators that hold them say by their other fields what they borrow.
unsafe impl<T> Send for Walk<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Walk<T> {}

impl<T> Walk<T> {
    #[inline(always)]
    pub fn lane(first: *mut T, len: usize, stride: isize) -> Self {
        let grid = Grid { first, end: 0, len: 0, jump: 0, rows_left: 0, planes: Planes(None) };
        Walk { next: first, stride, in_row: len, later: 0, grid }
    }

    #[inline(always)]
    pub fn new(first: *mut T, layout: &Layout) -> Self {
        #[inline(never)]
        fn nest_of(layout: &Layout) -> Box<Nest> {
            Nest::new(&[layout], true)
        }
        if let Some((len, stride)) = layout.as_lane() {
            return Walk::lane(first, len, stride);
        }
        let ([rows, len], [pitch, stride], planes) = match layout.as_fixed() {
            Some((shape, strides)) => (shape, strides, None),
            None => {
                let nest = nest_of(&layout.snapshot());
                let [row, rows] = nest.innermost();
                ([rows.extent, row.extent], [rows.strides[0], row.strides[0]], Some(nest))
            }
        };
        // An empty layout is contiguous, so there is a first row.
        let (end, jump) = (layout.len(), pitch - len as isize * stride);
        let grid = Grid { first, end, len, jump, rows_left: rows - 1, planes: Planes(planes) };
        Walk { next: first, stride, in_row: len, later: end - len, grid }
    }

    /// The next address with the length and the stride, if what is left is one lane.
    #[inline(always)]
    pub fn as_lane(&self) -> Option<(*mut T, usize, isize)> {
        (self.later == 0).then_some((self.next, self.in_row, self.stride))
    }

    /// The address of element number `index`, when there are later rows.
    #[inline(always)]
    fn locate(&self, index: usize) -> *mut T {
        let Grid { first, len, jump, ref planes, .. } = self.grid;
        first.wrapping_offset(match planes.0.as_deref() {
            Some(nest) => nest.offsets(index)[0],
            None => (index as isize)
                .wrapping_mul(self.stride)
                .wrapping_add(jump.wrapping_mul((index / len) as isize)),
        })
    }

    /// Passes over the current row and `count` more elements, which are fewer than `later`.
    #[inline(always)]
    fn enter(&mut self, count: usize) {
        let (index, len) = (self.grid.end - self.later + count, self.grid.len);
        let rows = self.grid.planes.0.as_deref().map_or(usize::MAX, |nest| nest.innermost()[1].extent);
        (self.next, self.grid.rows_left) = (self.locate(index), rows - 1 - index / len % rows);
        self.in_row = (len - index % len).min(self.grid.end - index);
        self.later -= count + self.in_row;
    }

    /// Moves from the end of a row to the start of the next, if there is one.
    #[inline(always)]
    fn start_next_row(&mut self) -> Option<()> {
        match (self.later, self.grid.rows_left.checked_sub(1)) {
            (0, _) => return None,
            (_, None) => self.enter(0),
            (later, Some(rows_left)) => {
                (self.next, self.grid.rows_left) = (self.next.wrapping_offset(self.grid.jump), rows_left);
                self.in_row = self.grid.len.min(later);
                self.later -= self.in_row;
            }
        }
        Some(())
    }

    /// Passes over the first `count` addresses, or all that there are.
    #[inline(always)]
    pub fn skip_front(&mut self, count: usize) {
        match count.checked_sub(self.in_row + 1) {
            None => (self.next, self.in_row) = (self.at(count), self.in_row - count),
            Some(beyond) if beyond + 1 < self.later => self.enter(beyond + 1),
            Some(_) => (self.in_row, self.later) = (0, 0),
        }
    }

    /// Passes over the last `count` addresses, or all that there are.
    #[inline(always)]
    fn skip_back(&mut self, count: usize) {
        let from_later = count.min(self.later);
        (self.later, self.grid.end) = (self.later - from_later, self.grid.end - from_later);
        self.in_row = self.in_row.saturating_sub(count - from_later);
    }

    #[inline(always)]
    fn at(&self, position: usize) -> *mut T {
        self.next.wrapping_offset(position as isize * self.stride)
    }

    /// Leaves the first `len` addresses, and returns the rest.
    pub fn split_off(&mut self, len: usize) -> Self {
        let mut rest = self.clone();
        rest.skip_front(len);
        self.skip_back(rest.len());
        rest
    }
}

impl<T> Iterator for Walk<T> {
    type Item = *mut T;

    #[inline(always)]
    fn next(&mut self) -> Option<*mut T> {
        if self.in_row == 0 {
            self.start_next_row()?;
        }
        let after = self.at(1);
        self.in_row -= 1;
        Some(std::mem::replace(&mut self.next, after))
    }

    #[inline(always)]
    fn nth(&mut self, n: usize) -> Option<*mut T> {
        self.skip_front(n);
        self.next()
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.in_row + self.later, Some(self.in_row + self.later))
    }

    /// There is one call of `step`, so that it is inlined however large it is. The compiler makes a second loop for a
    /// stride of 1 where that would vectorise.
    #[inline(always)]
    fn fold<B, F: FnMut(B, *mut T) -> B>(mut self, mut state: B, mut step: F) -> B {
        loop {
            for position in 0..self.in_row {
                state = step(state, self.at(position));
            }
            self.next = self.at(self.in_row);
            if self.start_next_row().is_none() {
                return state;
            }
        }
    }
}

impl<T> DoubleEndedIterator for Walk<T> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<*mut T> {
        self.nth_back(0)
    }

    #[inline(always)]
    fn nth_back(&mut self, n: usize) -> Option<*mut T> {
        self.skip_back(n);
        let last = if self.later > 0 {
            self.locate(self.grid.end - 1)
        } else {
            self.at(self.in_row.checked_sub(1)?)
        };
        self.skip_back(1);
        Some(last)
    }
}

impl<T> ExactSizeIterator for Walk<T> {}

impl<T> Clone for Walk<T> {
    fn clone(&self) -> Self {
        Walk { grid: Grid { planes: Planes(self.grid.planes.0.clone()), ..self.grid }, ..*self }
    }
}

impl<T> Default for Walk<T> {
    #[inline(always)]
    fn default() -> Self {
        Walk::lane(std::ptr::null_mut(), 0, 0)
    }
}
