//! Partitioning in place, a register at a time.
//!
//! A batch is set aside from each end, which opens two gaps. Each register that is read is then written
//! into both: its low keys at the front and its high keys at the back. The gaps always add up to two
//! batches, so reading a batch beside the smaller one leaves room for a whole batch in each.

#![allow(unsafe_op_in_unsafe_fn, reason = "the module's comment shows why each access is in bounds")]

use std::hint::select_unpredictable;

use super::vector::Vector;

/// The part of the row that is still to be written. The keys before it are low, and those after it high.
///
/// Its length shrinks by a constant, so each register costs only one count and one addition.
struct Middle<V: Vector> {
    start: *mut V::Key,
    len: usize,
    pivot: V,
}

impl<V: Vector> Middle<V> {
    /// Writes the first `count` lanes. The rest pass for the last of the low keys, so they land in the gap.
    #[inline(always)]
    unsafe fn write_first(&mut self, keys: V, count: usize) {
        let lows = self.pivot.exceeds(keys) | ((1 << V::LANES) - (1 << count));
        keys.store_apart(lows, self.start, self.start.add(self.len));
        self.start = self.start.add(lows.count_ones() as usize - (V::LANES - count));
        self.len -= count;
    }

    #[inline(always)]
    unsafe fn write<const N: usize>(&mut self, registers: [V; N]) {
        for keys in registers {
            self.write_first(keys, V::LANES);
        }
    }
}

/// Moves the keys below `pivot` to the front, and counts them.
///
/// # Safety
/// The processor has `V`.
#[inline(always)]
pub unsafe fn partition<V: Vector>(keys: &mut [V::Key], pivot: V::Key) -> usize {
    // Three batches must fit in registers, and AVX-512 has twice as many.
    if const { size_of::<V>() == 64 } {
        in_batches::<V, 8>(keys, pivot)
    } else {
        in_batches::<V, 4>(keys, pivot)
    }
}

#[inline(always)]
unsafe fn in_batches<V: Vector, const N: usize>(keys: &mut [V::Key], pivot: V::Key) -> usize {
    let (len, batch) = (keys.len(), N * V::LANES);
    if len < 2 * batch {
        return super::partition_portably(keys, pivot);
    }
    let first = keys.as_mut_ptr();
    let read = |from: *mut V::Key| from.cast::<[V; N]>().read_unaligned();
    let (aside, mut held) = (read(first), read(first.add(len - batch)));
    let mut middle = Middle { start: first, len, pivot: V::splat(pivot) };

    // The odd keys go first, so that the last gap is a whole number of registers. They are less than a
    // batch, so either gap has room for them.
    let odd = len % batch;
    for (i, keys) in read(first.add(batch)).into_iter().enumerate() {
        if i * V::LANES >= odd {
            break;
        }
        middle.write_first(keys, (odd - i * V::LANES).min(V::LANES));
    }
    // Each batch is read one iteration before it is written, so that no load waits for the counts just before it.
    let mut unread = first.add(batch + odd);
    while middle.len > 2 * batch {
        let at_front = unread <= middle.start.add(batch);
        let next = read(select_unpredictable(at_front, unread, unread.add(middle.len - 3 * batch)));
        unread = select_unpredictable(at_front, unread.add(batch), unread);
        middle.write(std::mem::replace(&mut held, next));
    }
    middle.write(held);
    middle.write(aside);
    middle.start.offset_from_unsigned(first)
}
