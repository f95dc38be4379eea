//! Products of stacks of matrices.

use ndium_host::partition::chunks;
use ndium_host::threads;
use ndium_host::tuning::level3::{BATCH_BYTES, BATCH_GRAIN, BATCH_OVERHEAD, BATCH_UP_TO, MOVE_COST};

use super::tile::{Geometry, Tile, kernel};
use super::{Product, check, interleaved};
use crate::{Element, Mat, MatMut, Scalar, Stack, StackMut};

/// Everything in `C[i] = alpha A[i] B[i] + beta C[i]` but `C`.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a, T> {
    pub alpha: T,
    pub a: Stack<'a, T>,
    pub b: Stack<'a, T>,
    pub conj: [bool; 2],
    pub beta: T,
}

impl<'a, T: Copy> Batch<'a, T> {
    #[inline(always)]
    fn get(&self, i: usize) -> Product<'a, T> {
        Product::new(self.alpha, self.a.get(i), self.b.get(i), self.conj, self.beta)
    }

    fn t(self) -> Self {
        Batch { a: self.b.t(), b: self.a.t(), conj: [self.conj[1], self.conj[0]], ..self }
    }
}

/// Shares out the stack. `one` does a single product, and `run` a part of the stack on one thread.
pub(crate) fn multiply<T: Element>(
    batch: Batch<'_, T>,
    mut c: StackMut<'_, T>,
    one: fn(Product<'_, T>, MatMut<'_, T>),
    run: fn(Batch<'_, T>, StackMut<'_, T>) -> bool,
) {
    let (count, counts) = (c.count(), [batch.a.count(), batch.b.count()]);
    assert!(
        counts == [count; 2],
        "gemm_batched: stacks of {counts:?} matrices do not give a stack of {count}"
    );
    check("gemm_batched", batch.a.shape(), batch.b.shape(), c.shape());
    if count == 0 || c.shape().contains(&0) {
        return;
    }
    if count == 1 {
        return one(batch.get(0), c.get(0));
    }
    if as_one(batch, c.as_mut(), one) || as_one(batch.t(), c.as_mut().t(), one) {
        return;
    }
    let here = |range: std::ops::Range<usize>| {
        let batch = Batch { a: batch.a.part(range.clone()), b: batch.b.part(range.clone()), ..batch };
        // SAFETY: the ranges are disjoint.
        let mut c = unsafe { c.alias() }.part(range);
        if !run(batch, c.as_mut()) {
            (0..c.count()).for_each(|i| one(batch.get(i), c.as_mut().get(i)));
        }
    };
    let [m, n, k] = batch.get(0).sizes();
    let moved = MOVE_COST.saturating_mul((m.saturating_add(n)).saturating_mul(k).saturating_add(m * n));
    let cost = batch.get(0).volume().saturating_add(moved).saturating_add(BATCH_OVERHEAD);
    // Large products that do not go round evenly are better off sharing threads within each.
    let shared = if cost >= 16 * BATCH_GRAIN { count - count % threads::count() } else { count };
    threads::for_each_range(shared, BATCH_GRAIN.div_ceil(cost), &here);
    here(shared..count);
}

/// If one `B` multiplies matrices whose rows line up into one tall matrix, does that one product.
fn as_one<T: Element>(
    batch: Batch<'_, T>,
    c: StackMut<'_, T>,
    one: fn(Product<'_, T>, MatMut<'_, T>),
) -> bool {
    fn tall<T>(stack: Stack<'_, T>) -> Option<([usize; 2], [isize; 2])> {
        let ([m, n], [down, right]) = (stack.shape(), stack.strides());
        let down = if m == 1 { stack.step() } else { down };
        (down.checked_mul(m as isize)? == stack.step())
            .then_some(([m.checked_mul(stack.count())?, n], [down, right]))
    }
    let (0, Some(a_layout), Some(c_layout)) = (batch.b.step(), tall(batch.a), tall(c.as_ref())) else {
        return false;
    };
    let first = batch.get(0);
    // SAFETY: each tall matrix has exactly the elements of its stack.
    unsafe {
        let a = Mat::from_raw(first.a.as_ptr(), a_layout.0, a_layout.1);
        one(Product { a, ..first }, MatMut::from_raw(c.get(0).as_mut_ptr(), c_layout.0, c_layout.1));
    }
    true
}

/// For types with no better way than one product after another.
pub(crate) fn no_shortcut<T>(_: Batch<'_, T>, _: StackMut<'_, T>) -> bool {
    false
}

/// Does a stack of small products with the routing lifted out of the loop. Returns whether it could.
pub(crate) fn small<T: Scalar>(mut batch: Batch<'_, T>, mut c: StackMut<'_, T>) -> bool {
    check("gemm_batched", batch.a.shape(), batch.b.shape(), c.shape());
    if c.count() == 0 || batch.a.shape()[1] == 0 || batch.alpha == T::ZERO {
        return false;
    }
    if interleaved::try_multiply(&batch, c.as_mut()) || interleaved::try_multiply(&batch.t(), c.as_mut().t())
    {
        return true;
    }
    let runs_down = |stack: Stack<'_, T>| stack.strides()[0] == 1 || stack.shape()[0] == 1;
    if !(runs_down(c.as_ref()) && runs_down(batch.a)) || (c.shape()[0] == 1 && runs_down(batch.b.t())) {
        (batch, c) = (batch.t(), c.t());
    }
    let (first, geometry) = (batch.get(0), Geometry::of::<T>());
    let [m, n, depth] = first.sizes();
    if !(runs_down(c.as_ref()) && runs_down(batch.a))
        || m > geometry.height
        || n.max(depth) > BATCH_UP_TO
        || (m == 1 && depth > 8)
    {
        return false;
    }
    let (c, width) = (c.as_ref(), geometry.across::<T>(m, n).1);
    let width = n.div_ceil(n.div_ceil(width));
    let mut tile = Tile::new(&first, std::ptr::null_mut(), c.strides()[1]);
    tile.advance = [batch.a.step(), batch.b.step(), c.step()];
    // A few matrices go through each strip of columns together, and stay in the first-level cache.
    let together = (BATCH_BYTES / ((m * depth + depth * n + m * n) * size_of::<T>())).max(1);
    for group in chunks(0..c.count(), together) {
        let i = group.start;
        (tile.a, tile.repeats) = (batch.a.get(i).as_ptr(), group.len());
        for cols in chunks(0..n, width) {
            (tile.b, tile.c) =
                (batch.b.get(i).ptr_at(0, cols.start), c.get(i).ptr_at(0, cols.start).cast_mut());
            // SAFETY: the tiles are these columns of the group, and those of `A` and `C` are contiguous.
            unsafe { kernel::<T>(geometry, m, cols.len())(&tile) };
        }
    }
    true
}
