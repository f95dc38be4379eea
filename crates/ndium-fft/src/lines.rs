//! Copies between sets of parallel lines, which are the rows of a matrix view.

use ndium_host::scalar::{Element, Real};
use ndium_host::streaming::LINE;
use ndium_host::threads;
use ndium_host::tuning::fft::{AHEAD, PASS_GRAIN};
use ndium_host::vector::prefetch;
use ndium_host::view::{Mat, MatMut, StridedMut};
use num_complex::Complex;

/// `len` real numbers from each contiguous row: its parts in order if they are `paired`, and otherwise its real parts.
#[inline]
pub fn parts<T: Real>(mut rows: MatMut<'_, Complex<T>>, paired: bool, len: usize) -> MatMut<'_, T> {
    let ([count, room], [pitch, along], step) = (rows.shape(), rows.strides(), if paired { 1 } else { 2 });
    assert!(along == 1 && len * step <= 2 * room);
    // SAFETY: a complex number is two real ones, so these are distinct parts of `rows`, which is given up.
    unsafe { MatMut::from_raw(rows.as_mut_ptr().cast(), [count, len], [2 * pitch, step as isize]) }
}

/// Copies `from` to `to`, which has its shape and may be uninitialised.
pub fn copy<E: Element>(from: Mat<'_, E>, to: MatMut<'_, E>) {
    const TILE: usize = 4;

    let ([count, len], along) = (from.shape(), [from.strides()[1], to.strides()[1]]);
    assert!(to.shape() == [count, len]);
    let target = |line, i| to.ptr_at(line, i).cast_mut();
    // SAFETY: each index that is read or written is within the shape, and a unique view overlaps no other.
    unsafe {
        if along == [1, 1] && len >= 4 * TILE {
            return (0..count)
                .for_each(|line| target(line, 0).copy_from_nonoverlapping(from.ptr_at(line, 0), len));
        }
        let strided = if along[0].abs() > along[1].abs() { from } else { to.as_ref() };
        let whole = len - len % TILE;
        for start in (0..whole).step_by(TILE) {
            for line in 0..count {
                if line % (LINE / size_of::<E>()) == 0 {
                    (0..TILE).for_each(|i| prefetch(strided.ptr_at(line, start + AHEAD + i)));
                }
                let tile: [E; TILE] = std::array::from_fn(|i| *from.ptr_at(line, start + i));
                (0..TILE).for_each(|i| target(line, start + i).write(tile[i]));
            }
        }
        for i in whole..len {
            (0..count).for_each(|line| target(line, i).write(*from.ptr_at(line, i)));
        }
    }
}

/// [`copy`] for one long line, shared among threads.
pub fn copy_long<E: Element>(from: Mat<'_, E>, to: MatMut<'_, E>) {
    threads::for_each_range(from.shape()[1], PASS_GRAIN, &|part| {
        // SAFETY: the tasks have disjoint columns.
        copy(from.block(.., part.clone()), unsafe { to.alias() }.block(.., part))
    });
}

/// Sets each element of a long line to `value` of its index, on several threads.
pub fn fill<E: Element>(to: StridedMut<'_, E>, value: impl Fn(usize) -> E + Sync) {
    threads::for_each_range(to.len(), PASS_GRAIN, &|part| {
        // SAFETY: the tasks have disjoint parts.
        unsafe { to.alias() }.part(part.clone()).fill_with(|i| value(part.start + i))
    });
}
