//! The addresses of a layout's elements, in logical C order.

use ndium_core::{Address, Layout, Order};
use ndium_runtime::walk::{Later, Row};

use super::seldom;

/// Some consecutive ones. It only computes addresses, so they may be another device's. None of them is null.
///
/// No function that is not inlined sees it, so it stays in registers. Where the layout is known to be one lane there are
/// no later rows, and what is left is the loop of a slice.
pub(crate) struct Walk<T> {
    /// What is left of the current row starts one stride after this. So each address is the result of a sum, and the compiler
    /// remembers that it is not null, which it forgets of a field that it has read.
    before: *mut T,
    in_row: usize,
    stride: isize,
    later: Option<Later>,
}

// SAFETY: these are only numbers. The iterators that hold them say by their other fields what they borrow.
unsafe impl<T> Send for Walk<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Walk<T> {}

impl<T> Walk<T> {
    #[inline(always)]
    pub fn lane(first: *mut T, len: usize, stride: isize) -> Self {
        Walk { before: first.wrapping_offset(-stride), in_row: len, stride, later: None }
    }

    #[inline(always)]
    pub fn new(first: *mut T, layout: &Layout) -> Self {
        if layout.is_contiguous(Order::C) {
            return Walk::lane(first, layout.len(), 1);
        }
        seldom();
        if let Some(([len], [stride])) = layout.as_fixed() {
            return Walk::lane(first, len, stride);
        }
        let later = Later::new(Address(first.cast()), &layout.snapshot(), size_of::<T>());
        Walk { before: first, in_row: 0, stride: later.stride(), later: Some(later) }
    }

    /// The next address, and the length and the stride of what is left of its row.
    #[inline(always)]
    pub fn row(&self) -> (*mut T, usize, isize) {
        (self.at(0), self.in_row, self.stride)
    }

    /// Moves to the start of the next row, if there is one.
    #[inline(always)]
    fn start_next_row(&mut self) -> Option<()> {
        seldom();
        let Row(start, len) = self.later.as_mut()?.advance();
        (self.before, self.in_row) = (start.0.cast::<T>().wrapping_offset(-self.stride), len);
        (len > 0).then_some(())
    }

    #[inline(always)]
    pub fn is_consecutive(&self) -> bool {
        self.later.is_none() && self.stride == 1
    }

    /// What is left of the current row, or if nothing is, all of the next.
    #[inline(always)]
    pub fn row_len(&mut self) -> usize {
        if self.in_row == 0 {
            self.start_next_row();
        }
        self.in_row
    }

    /// Passes over the first `count` addresses, or all that there are.
    #[inline]
    fn skip_front(&mut self, count: usize) {
        let in_row = count.min(self.in_row);
        (self.before, self.in_row) = (self.at(in_row).wrapping_offset(-self.stride), self.in_row - in_row);
        if let Some(later) = self.later.as_mut().filter(|_| count > in_row) {
            later.skip_front(count - in_row);
        }
    }

    /// Passes over the last `count` addresses, or all that there are.
    #[inline]
    fn skip_back(&mut self, count: usize) {
        self.in_row =
            self.in_row.saturating_sub(self.later.as_mut().map_or(count, |later| later.skip_back(count)));
    }

    #[inline(always)]
    fn at(&self, position: usize) -> *mut T {
        self.before.wrapping_offset(self.stride).wrapping_offset(position as isize * self.stride)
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
        (self.before, self.in_row) = (self.at(0), self.in_row - 1);
        // SAFETY: no device has an element at the null address. Unless it is told, the compiler tests each reference that is
        // made from one, since null is how an `Option` spells `None`.
        unsafe { std::hint::assert_unchecked(!self.before.is_null()) };
        Some(self.before)
    }

    #[inline(always)]
    fn nth(&mut self, n: usize) -> Option<*mut T> {
        self.skip_front(n);
        self.next()
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.in_row + self.later.as_ref().map_or(0, Later::count);
        (len, Some(len))
    }

    /// There is one call of `step`, so that it is inlined however large it is. The compiler makes a second loop for a
    /// stride of 1 where that would vectorise.
    #[inline(always)]
    fn fold<B, F: FnMut(B, *mut T) -> B>(mut self, mut state: B, mut step: F) -> B {
        loop {
            // SAFETY: no layout has more elements. Knowing it, as it does of a slice, the compiler converts a position to a
            // float in one instruction and not five.
            unsafe { std::hint::assert_unchecked(self.in_row <= isize::MAX as usize) };
            for position in 0..self.in_row {
                state = step(state, self.at(position));
            }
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
        if let Some(last) = self.later.as_mut().and_then(Later::pop) {
            return Some(last.0.cast());
        }
        self.in_row = self.in_row.checked_sub(1)?;
        Some(self.at(self.in_row))
    }
}

impl<T> ExactSizeIterator for Walk<T> {}

impl<T> Clone for Walk<T> {
    #[inline]
    fn clone(&self) -> Self {
        Walk { later: self.later.clone(), ..*self }
    }
}

impl<T> Default for Walk<T> {
    #[inline(always)]
    fn default() -> Self {
        Walk::lane(std::ptr::dangling_mut(), 0, 0)
    }
}
