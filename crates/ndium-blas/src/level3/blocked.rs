//! Products cut to fit the caches, for a `C` with contiguous columns.
//!
//! A block of `A` is packed into panels that stay in the second-level cache, while the columns of `B`
//! pass by it a few at a time. An operand is left where it is when packing would not pay. Threads
//! take blocks of `C` and pack for themselves, so they never wait for each other.

use std::mem::MaybeUninit;

use ndium_host::partition::{chunk_size, chunks};
use ndium_host::processor::Processor;
use ndium_host::scratch::Scratch;
use ndium_host::tuning::level3::{
    CHECKPOINT_COLS, GRAIN, MOVE_COST, PACKED_BEYOND, PREFETCH_DEPTH, SCATTERED_BYTES, SMALL, STREAMED_ROWS,
    STREAMED_UP_TO, STREAMS, STRIP_BYTES, block, resident_bytes,
};
use ndium_host::view::step;
use ndium_host::{interrupt, threads};

use super::tile::{Geometry, Tile, WIDTH, kernel};
use super::{Product, SHORT};
use crate::transfer::copy;
use crate::{Mat, MatMut, Scalar};

/// The rows and the inner dimension of a packed block of `A`.
#[inline]
fn block_size<T: Scalar>(product: &Product<'_, T>) -> [usize; 2] {
    block(Processor::active(), size_of::<T>(), product.sizes()[2], product.b.strides()[0] == 1)
}

/// How many threads a product of `volume` multiplications should have.
#[inline]
pub(super) fn threads_for_volume<T: Scalar>(volume: usize) -> usize {
    threads::count_for(volume, volume_per_thread::<T>())
}

#[inline]
pub(super) fn volume_per_thread<T: Scalar>() -> usize {
    GRAIN * Geometry::of::<T>().lanes / T::PARTS
}

/// Whether the product is too small for blocks or threads.
#[inline(always)]
pub(super) fn is_small<T: Scalar>([m, n, k]: [usize; 3]) -> bool {
    (m | n | k) < SMALL[0] || ((m | n | k) < SMALL[1] && m * n * k < 2 * volume_per_thread::<T>())
}

/// A product that [`is_small`], with no allocation. No size is zero.
#[inline(always)]
pub(super) fn small<T: Scalar>(product: &Product<'_, T>, mut c: MatMut<'_, T>) {
    /// Room for the tallest panel of a small product.
    #[repr(align(64))]
    struct Panel(#[expect(dead_code)] [u8; 256 * SMALL[1]]);

    #[inline(never)]
    unsafe fn packed<T: Scalar>(a: Mat<'_, T>, tile: &mut Tile<T>, n: usize) {
        let (geometry, mut panel) = (Geometry::of::<T>(), MaybeUninit::<Panel>::uninit());
        let step = (tile.rows + geometry.lanes - 1) & !(geometry.lanes - 1);
        assert!(step * tile.depth * size_of::<T>() <= size_of::<Panel>());
        (tile.a, tile.a_step) = (panel.as_mut_ptr().cast(), step as isize);
        // SAFETY: the panel has room, and is filled before the tiles read it.
        unsafe {
            copy(a, MatMut::from_raw(tile.a.cast_mut(), a.shape(), [1, tile.a_step]));
            strip(geometry, tile, n);
        }
    }

    let ([m, n], geometry, first) = (c.shape(), Geometry::of::<T>(), c.as_mut_ptr());
    assert!(c.strides()[0] == 1 && product.gives([m, n]));
    let mut tile = Tile::new(product, first, c.strides()[1]);
    for rows in chunks(0..m, geometry.height) {
        tile.rows = rows.len();
        (tile.a, tile.b, tile.c) =
            (product.a.ptr_at(rows.start, 0), product.b.as_ptr(), first.wrapping_add(rows.start));
        // SAFETY: the tile is the start of these rows, and its columns are contiguous or will be packed.
        unsafe {
            if product.a.strides()[0] == 1 {
                strip(geometry, &mut tile, n)
            } else {
                packed(product.a.block(rows, ..), &mut tile, n)
            }
        }
    }
}

/// [`small`] for part of `C`. The columns of `A` must be contiguous.
pub(super) fn small_part<T: Scalar>(product: &Product<'_, T>, c: MatMut<'_, T>) {
    let (geometry, [down, right]) = (Geometry::of::<T>(), product.a.strides());
    assert!(down == 1);
    // SAFETY: with contiguous columns, a matrix is its own panels, `height` elements apart.
    unsafe { sweep(geometry, product, product.a.as_ptr(), [geometry.height as isize, right], c) }
}

/// Runs `tile` along `n` columns, keeping all their elements.
///
/// # Safety
/// The tile must be valid for that many columns.
#[inline(always)]
unsafe fn strip<T: Scalar>(geometry: Geometry, tile: &mut Tile<T>, n: usize) {
    let (count, width) = geometry.across::<T>(tile.rows, n);
    let (done, b_across) = (count * width, tile.b_strides[1]);
    // SAFETY: the two calls share out the `n` columns.
    unsafe {
        if count > 0 {
            tile.repeats = count;
            tile.advance =
                [0, b_across.wrapping_mul(width as isize), tile.c_step.wrapping_mul(width as isize)];
            kernel::<T>(geometry, tile.rows, width)(tile);
        }
        if done < n {
            (tile.repeats, tile.b, tile.c) =
                (1, step(tile.b, done, b_across), step(tile.c, done, tile.c_step).cast_mut());
            kernel::<T>(geometry, tile.rows, n - done)(tile);
        }
    }
}

/// Runs the tiles of `c`, reading `A` from panels of `geometry.height` rows.
///
/// # Safety
/// Element `(i, p)` of `A` must lie `i / height * panel_step + i % height + p * a_step` from `panels`.
#[inline(always)]
unsafe fn sweep<T: Scalar>(
    geometry: Geometry,
    product: &Product<'_, T>,
    panels: *const T,
    [panel_step, a_step]: [isize; 2],
    mut c: MatMut<'_, T>,
) {
    let ([m, n], Product { b, keep, .. }) = (c.shape(), *product);
    let width = geometry.across::<T>(m, 0).1;
    assert!(c.strides()[0] == 1 && product.gives([m, n]));
    let (first, c_step, shift) = (c.as_mut_ptr(), c.strides()[1], geometry.height.trailing_zeros());
    let advance = [panel_step, 0, geometry.height as isize];
    let mut tile =
        Tile { a_step, advance, cold: b.shape()[0] >= PREFETCH_DEPTH, ..Tile::new(product, first, c_step) };
    let mut j = 0;
    while j < n {
        // Two middling tiles beat a full one and a sliver, which has too few sums to hide latency.
        let left = n - j;
        let cols = if left > width && left < width * 3 / 2 + 1 { left.div_ceil(2) } else { left.min(width) };
        let rows = keep.rows(j..j + cols, m);
        let mut i = rows.start & !(geometry.lanes - 1);
        tile.b = b.ptr_at(0, j);
        while i < rows.end {
            let within = i & (geometry.height - 1);
            tile.rows = (geometry.height - within).min(rows.end - i);
            tile.a = step(panels, i >> shift, panel_step).wrapping_add(within);
            tile.c = step(first, j, c_step).wrapping_add(i).cast_mut();
            tile.keep = keep.seen_from(i, j);
            let alike = tile.rows == geometry.height && tile.keep.cover([rows.end - i, cols]);
            tile.repeats = if alike { (rows.end - i) >> shift } else { 1 };
            // SAFETY: each tile lies within `c` and within one panel.
            unsafe { kernel::<T>(geometry, tile.rows, cols)(&tile) };
            i += tile.rows * tile.repeats;
        }
        j += cols;
    }
}

/// The product on this thread. No size is zero.
pub(super) fn sequential<T: Scalar>(product: &Product<'_, T>, mut c: MatMut<'_, T>) {
    let ([m, n, k], geometry, size) = (product.sizes(), Geometry::of::<T>(), size_of::<T>());
    let ([a_down, a_right], [b_down, b_right]) = (product.a.strides(), product.b.strides());
    let [most_rows, mut most_depth] = block_size(product);
    let resident = resident_bytes(Processor::active());
    let far = |stride: isize| stride.unsigned_abs().saturating_mul(k.min(most_depth) * size) > resident;

    let scattered = |stride: isize| far(stride) && stride.unsigned_abs() * size > SCATTERED_BYTES;
    let few_columns = n <= 2 * WIDTH / T::PARTS;
    let streams = few_columns || (k <= STREAMS && n <= STREAMED_UP_TO);
    let pack_a = a_down != 1 || (!streams && (scattered(a_right) || (far(a_right) && n > PACKED_BEYOND)));
    let pack_b = scattered(b_down) && b_down.unsigned_abs() > b_right.unsigned_abs();

    let mut height = if m <= most_rows { m } else { chunk_size(m, m.div_ceil(most_rows), geometry.height) };
    if !pack_a && streams && m > geometry.height && far(a_right) {
        (height, most_depth) =
            (m.min(STREAMED_ROWS[usize::from(few_columns)]), if k <= SHORT { k } else { STREAMS });
    }
    let depth = if k <= most_depth { k } else { k.div_ceil(k.div_ceil(most_depth)).next_multiple_of(16) };
    let panel_rows = geometry.height.min((m + geometry.lanes - 1) & !(geometry.lanes - 1));
    let a_len = if pack_a { ((height + geometry.height - 1) & !(geometry.height - 1)) * depth } else { 0 };
    let width = STRIP_BYTES / size;
    let mut scratch = Scratch::<T>::or_panic(a_len + if pack_b { width * depth } else { 0 });
    let (a_buffer, b_buffer) = scratch.split_at_mut(a_len);

    for rows in chunks(0..m, height) {
        let cols = product.keep.t().rows(rows.clone(), n);
        let (product, mut c) = (product.block(rows.clone(), cols.clone()), c.as_mut().block(rows, cols));
        let [m, n] = c.shape();
        for inner in chunks(0..k, depth) {
            let (len, beta) = (inner.len(), if inner.start == 0 { product.beta } else { T::ONE });
            let product = product.terms(inner, beta);
            let (mut panels, mut steps) = (product.a.as_ptr(), [geometry.height as isize, a_right]);
            if pack_a {
                for (index, rows) in chunks(0..m, geometry.height).enumerate() {
                    let panel =
                        MatMut::col_major(&mut a_buffer[index * panel_rows * len..], [panel_rows, len]);
                    copy(product.a.block(rows.clone(), ..), panel.block(..rows.len(), ..));
                }
                (panels, steps) = (a_buffer.as_ptr(), [(panel_rows * len) as isize, panel_rows as isize]);
            }
            for cols in chunks(0..n, if pack_b { width } else { CHECKPOINT_COLS }) {
                interrupt::checkpoint();
                let mut product = product.block(0..m, cols.clone());
                if pack_b {
                    let mut packed = MatMut::col_major(b_buffer, [width, len]).block(..cols.len(), ..);
                    copy(product.b.t(), packed.as_mut());
                    product.b = packed.into_ref().t();
                }
                // SAFETY: the panels are those just packed, or `A` itself with contiguous columns.
                unsafe { sweep(geometry, &product, panels, steps, c.as_mut().block(.., cols)) };
            }
        }
    }
}

/// The product on as many threads as it can use. No size is zero.
pub(super) fn parallel<T: Scalar>(product: &Product<'_, T>, c: MatMut<'_, T>) {
    let ([m, n, k], whole) = (product.sizes(), product.keep.cover(c.shape()));
    let threads =
        threads_for_volume::<T>((m * n).saturating_mul(k.saturating_add(MOVE_COST)) >> u32::from(!whole));
    if threads == 1 {
        return sequential(product, c);
    }
    let (geometry, [most_rows, _]) = (Geometry::of::<T>(), block_size(product));
    let blocks = m.div_ceil(most_rows);
    if !whole {
        // A strip from the top of a triangle and its mirror from the bottom make equal tasks.
        let unit = if m >= 2 * threads * geometry.height { geometry.height } else { geometry.lanes };
        let height = chunk_size(m, blocks.next_multiple_of(2 * threads), unit);
        let strips = m.div_ceil(height);
        return threads::for_each(strips.div_ceil(2), &|top| {
            let bottom = strips - 1 - top;
            for strip in [bottom, top].into_iter().take(if top < bottom { 2 } else { 1 }) {
                let rows = strip * height..m.min((strip + 1) * height);
                // SAFETY: each strip belongs to one task.
                sequential(&product.block(rows.clone(), 0..n), unsafe { c.alias() }.block(rows, ..));
            }
        });
    }
    // Sharing out rows packs nothing twice, but short columns would leave threads sharing cache lines.
    let size = if (m / threads >= 4 * geometry.height && k > PREFETCH_DEPTH) || m >= 4 * n {
        [chunk_size(m, blocks.min(8 * threads).next_multiple_of(threads), geometry.height), n]
    } else {
        let across = (1..threads).find(|across| (blocks * across).is_multiple_of(threads)).unwrap_or(threads);
        [chunk_size(m, blocks, geometry.height), chunk_size(n, across, 2)]
    };
    threads::for_each_block(c, size, &|rows, cols, c| sequential(&product.block(rows, cols), c));
}
