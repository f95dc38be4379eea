//! Copying a box of elements from one set of strides to another. The lengths that choose a loop were measured on a Zen 3.

use ndium_host::multiversion;
use ndium_host::simd::Isa;
use ndium_host::tuning::engine::SHORT_COPY;
use ndium_host::vector::{prefetch, transpose};
use smallvec::SmallVec;

use super::apply::opaque;
use super::table::with_word;

/// One axis of a box. The strides are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    pub extent: usize,
    pub to: isize,
    pub from: isize,
}

impl Side {
    const POINT: Side = Side { extent: 1, to: 0, from: 0 };

    /// Makes it a side of the copy the other way.
    pub fn reverse(&mut self) {
        std::mem::swap(&mut self.to, &mut self.from);
    }
}

/// The copy of a box, with its loops chosen.
pub struct BoxCopy {
    plane: unsafe fn(*mut u8, *const u8, Side, Side),
    outer: Side,
    inner: Side,
    /// The sides that the planes are repeated along.
    rest: SmallVec<[Side; 4]>,
}

impl BoxCopy {
    /// For elements of `size` bytes, with the sides given outermost first.
    #[inline]
    pub fn new(size: usize, mut rest: SmallVec<[Side; 4]>) -> BoxCopy {
        // The loops do two sides at a time: the innermost, and one along which either array is
        // contiguous or else the longest.
        rest.retain(|side| side.extent > 1);
        let inner = rest.pop().unwrap_or(Side::POINT);
        let rank = |side: Side| {
            (side.extent >= SHORT_COPY && [side.to, side.from].contains(&(size as isize)), side.extent)
        };
        let outer = (0..rest.len())
            .max_by_key(|&index| rank(rest[index]))
            .map_or(Side::POINT, |index| rest.remove(index));
        BoxCopy { plane: with_word!(size, T => plane_kernel::<T>()), outer, inner, rest }
    }

    /// # Safety
    /// Every element of the box is readable at `from` and writable at `to`, and the two do not overlap.
    #[inline(always)]
    pub unsafe fn run(&self, to: *mut u8, from: *const u8) {
        // SAFETY: each plane is part of the box.
        let mut plane = |to, from| unsafe { (self.plane)(to, from, self.outer, self.inner) };
        if self.rest.is_empty() { plane(to, from) } else { for_each_corner(to, from, &self.rest, &mut plane) }
    }
}

/// Copies a box once.
///
/// # Safety
/// The conditions of [`BoxCopy::run`].
pub unsafe fn copy(size: usize, to: *mut u8, from: *const u8, sides: &[Side]) {
    // SAFETY: they are the caller's.
    unsafe { BoxCopy::new(size, SmallVec::from_slice(sides)).run(to, from) }
}

fn for_each_corner(to: *mut u8, from: *const u8, sides: &[Side], visit: &mut impl FnMut(*mut u8, *const u8)) {
    let Some((side, rest)) = sides.split_first() else { return visit(to, from) };
    for i in 0..side.extent as isize {
        let (to, from) = (to.wrapping_offset(i * side.to), from.wrapping_offset(i * side.from));
        for_each_corner(to, from, rest, visit);
    }
}

#[inline(always)]
unsafe fn plane<I: Isa, T: Copy>(to: *mut u8, from: *const u8, outer: Side, inner: Side) {
    let size = size_of::<T>() as isize;
    // SAFETY: each call covers the same plane.
    unsafe {
        if (outer.from, outer.to, inner.to) == (0, inner.extent as isize * size, size)
            && inner.extent < 8 * SHORT_COPY
        {
            repeated::<T>(to, from, outer.extent, inner);
        } else if (inner.to, inner.from) == (size, size) && inner.extent * size_of::<T>() <= 256 {
            short_rows(to, from, outer, inner.extent * size_of::<T>());
        } else if (inner.to, inner.from) == (size, 0) && inner.extent * size_of::<T>() >= 16 {
            if inner.extent * size_of::<T>() >= 32 {
                splat_rows::<T, 32>(to, from, outer, inner.extent)
            } else {
                splat_rows::<T, 16>(to, from, outer, inner.extent)
            }
        } else {
            // Each loop is called in one place, since every inlined copy of it is long.
            let crosses =
                |down: Side, across: Side| (across.to, down.from) == (size, size) && across.from != size;
            let is_short = inner.extent < SHORT_COPY && outer.extent > inner.extent;
            let swaps = is_short || !crosses(outer, inner) && crosses(inner, outer);
            let (down, across) = if swaps { (inner, outer) } else { (outer, inner) };
            let (transposes, edge) = (!is_short && crosses(down, across), transpose::edge::<I, T>());
            if transposes && down.extent.min(across.extent) >= edge {
                return transposed::<I, T>(to, from, down, across);
            }
            let (outer, inner) =
                if transposes && across.extent < edge { (across, down) } else { (down, across) };
            rows::<T>(to, from, outer, inner);
        }
    }
}

/// Reads consecutive elements along `down` and writes them along `across`, in squares that use whole cache lines.
#[inline(always)]
unsafe fn transposed<I: Isa, T: Copy>(to: *mut u8, from: *const u8, down: Side, across: Side) {
    let (size, edge) = (size_of::<T>() as isize, transpose::edge::<I, T>());
    // SAFETY: the plane holds at least one square each way. The last along a side may overlap the one before.
    unsafe {
        for j in (0..across.extent).step_by(edge).map(|j| j.min(across.extent - edge) as isize) {
            for i in (0..down.extent).step_by(edge).map(|i| i.min(down.extent - edge) as isize) {
                let (to, from) = (to.offset(i * down.to + j * size), from.offset(i * size + j * across.from));
                transpose::square::<I, T>(to, down.to, from, across.from);
            }
        }
    }
}

/// Fills consecutive rows with one that is repeated, by copying ever more of those that are done.
#[inline(always)]
unsafe fn repeated<T: Copy>(to: *mut u8, from: *const u8, count: usize, inner: Side) {
    let (mut done, bytes) = (inner.extent * size_of::<T>(), count * inner.extent * size_of::<T>());
    // SAFETY: the caller's plane, whose rows at `to` have no gaps.
    unsafe {
        row::<T>(to, inner.to, from, inner.from, inner.extent);
        while done < bytes {
            let more = done.min(bytes - done);
            to.add(done).copy_from_nonoverlapping(to, more);
            done += more;
        }
    }
}

/// Fills each row with one value, in pieces of `BYTES`, of which the last may overlap the one before.
#[inline(always)]
unsafe fn splat_rows<T: Copy, const BYTES: usize>(to: *mut u8, from: *const u8, outer: Side, len: usize) {
    let last = len * size_of::<T>() - BYTES;
    for i in 0..outer.extent as isize {
        // SAFETY: each piece is within its row.
        unsafe {
            let piece = [from.offset(i * outer.from).cast::<T>().read_unaligned(); BYTES];
            let put = |at: usize| {
                to.offset(i * outer.to).add(at).copy_from_nonoverlapping(piece.as_ptr().cast(), BYTES)
            };
            let mut at = 0;
            while at < last {
                put(at);
                at = opaque(at + BYTES);
            }
            put(last);
        }
    }
}

/// Copies rows of so few consecutive `bytes` that a call of `memcpy` for each would be most of the work.
#[inline(never)]
unsafe fn short_rows(to: *mut u8, from: *const u8, outer: Side, bytes: usize) {
    /// How many rows ahead to fetch. Short rows keep too few lines on their way by themselves.
    const AHEAD: isize = 24;

    /// Each row is two pieces of `N`, which may overlap.
    unsafe fn in_pieces<const N: usize>(to: *mut u8, from: *const u8, outer: Side, bytes: usize) {
        for i in 0..outer.extent as isize {
            // SAFETY: each piece is within its row.
            let copy = |at: usize| unsafe {
                to.offset(i * outer.to)
                    .add(at)
                    .copy_from_nonoverlapping(from.offset(i * outer.from).add(at), N);
            };
            for line in (0..N).step_by(64) {
                prefetch(from.wrapping_offset((i + AHEAD).wrapping_mul(outer.from)).wrapping_add(line));
                prefetch(to.wrapping_offset((i + AHEAD).wrapping_mul(outer.to)).wrapping_add(line));
            }
            copy(0);
            copy(bytes - N);
        }
    }
    let copy = match bytes {
        128.. => in_pieces::<128>,
        64.. => in_pieces::<64>,
        32.. => in_pieces::<32>,
        16.. => in_pieces::<16>,
        8.. => in_pieces::<8>,
        4.. => in_pieces::<4>,
        2.. => in_pieces::<2>,
        _ => in_pieces::<1>,
    };
    // SAFETY: the caller's rows, of 1 to 256 bytes.
    unsafe { copy(to, from, outer, bytes) }
}

#[inline(always)]
unsafe fn rows<T: Copy>(to: *mut u8, from: *const u8, outer: Side, inner: Side) {
    let (size, len) = (size_of::<T>() as isize, inner.extent);
    let starts = (0..outer.extent as isize)
        .map(|i| (to.wrapping_offset(i * outer.to), from.wrapping_offset(i * outer.from)));
    macro_rules! each_row {
        ($to_step:expr, $from_step:expr) => {
            for (to, from) in starts {
                row::<T>(to, $to_step, from, $from_step, len);
            }
        };
    }
    // SAFETY: these are the rows of the plane. Strides known at compile time let them vectorise.
    unsafe {
        match inner.from {
            step if inner.to != size => each_row!(inner.to, step),
            0 => each_row!(size, 0),
            step if step == size => {
                starts.for_each(|(to, from)| to.copy_from_nonoverlapping(from, len * size_of::<T>()))
            }
            step if step == -size => each_row!(size, -size),
            step if step == 2 * size => each_row!(size, 2 * size),
            step => each_row!(size, step),
        }
    }
}

#[inline(always)]
unsafe fn row<T: Copy>(to: *mut u8, to_step: isize, from: *const u8, from_step: isize, len: usize) {
    for i in 0..len as isize {
        // SAFETY: the caller's row. `T` has an element's size, but perhaps more than its alignment.
        unsafe {
            let value = from.offset(i * from_step).cast::<T>().read_unaligned();
            to.offset(i * to_step).cast::<T>().write_unaligned(value);
        }
    }
}

multiversion! {
    fn plane_kernel[T][T: Copy] = plane(to: *mut u8, from: *const u8, outer: Side, inner: Side);
}
