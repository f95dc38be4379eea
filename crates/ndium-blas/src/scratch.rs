//! Working memory, kept by each thread from call to call.
//!
//! Block sizes bound every request to a few megabytes, whatever the size of the operands. Only `symv`
//! asks in proportion to its order.

use std::cell::RefCell;
use std::marker::PhantomData;

use ndium_host::shortage;

use crate::{Element, MatMut};

/// A cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line(#[expect(dead_code)] [u8; 64]);

thread_local! {
    /// Loans nest, so as a stack this gives each depth the buffer that it had before.
    static IDLE: RefCell<Vec<Vec<Line>>> = const { RefCell::new(Vec::new()) };
}

/// A loan of aligned elements. Their values are left over from earlier loans.
pub(crate) struct Scratch<T> {
    lines: Vec<Line>,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Scratch<T> {
    /// # Panics
    /// If the memory cannot be had.
    #[inline]
    pub fn new(len: usize) -> Self {
        let needed = (len * size_of::<T>()).div_ceil(size_of::<Line>());
        let mut lines = Vec::new();
        if needed > 0 {
            lines = IDLE.try_with(|idle| idle.borrow_mut().pop()).ok().flatten().unwrap_or_default();
            if lines.len() < needed {
                grow(&mut lines, needed);
            }
        }
        Scratch { lines, len, element: PhantomData }
    }

    #[inline]
    pub fn as_slice(&mut self) -> &mut [T] {
        if self.len == 0 {
            return &mut [];
        }
        // SAFETY: the lines are initialised and hold `len` elements, and any bits are a valid element.
        unsafe { std::slice::from_raw_parts_mut(self.lines.as_mut_ptr().cast(), self.len) }
    }

    /// A column-major matrix whose columns are `step` apart.
    #[inline]
    pub fn matrix(&mut self, [m, n]: [usize; 2], step: usize) -> MatMut<'_, T> {
        MatMut::col_major(self.as_slice(), [step, n]).block(..m, ..)
    }
}

#[cold]
fn grow(lines: &mut Vec<Line>, needed: usize) {
    *lines = Vec::new();
    *lines = shortage::workspace(needed);
    lines.resize(needed, Line([0; 64]));
}

impl<T> Drop for Scratch<T> {
    #[inline]
    fn drop(&mut self) {
        if !self.lines.is_empty() {
            // A thread that is exiting frees the buffer instead.
            let _ = IDLE.try_with(|idle| idle.borrow_mut().push(std::mem::take(&mut self.lines)));
        }
    }
}

/// A distance for columns of `rows` elements: an odd number of cache lines, so that a row of the
/// matrix is spread over all the sets of the cache.
#[inline]
pub(crate) fn spread<T>(rows: usize) -> usize {
    let per_line = size_of::<Line>() / size_of::<T>();
    (rows.div_ceil(per_line) | 1) * per_line
}
