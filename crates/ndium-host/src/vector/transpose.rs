//! Transposing a square of registers, and through it a small block of memory.

use super::{MOST_LANES, Registers, Vector};
use crate::options::Band;
use crate::scalar::Scalar;
use crate::simd::{Isa, Level};
use crate::vector::Register;
use crate::view::step;

/// A register that can be a row of a square.
pub(super) trait Row: Copy {
    const LEN: usize;

    /// `self[0], other[0], self[1], other[1], ...`, over two registers.
    fn interleave(self, other: Self) -> [Self; 2];
}

impl<V: Vector> Row for V {
    const LEN: usize = V::LANES;

    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        self.zip(other)
    }
}

/// Interleaving row `i` with row `i + LEN / 2` rotates the bits of each element's index (row, lane) left by one, so
/// `log2(LEN)` rounds exchange the row with the lane.
#[inline(always)]
pub(super) fn in_registers<R: Row>(rows: &mut [R; MOST_LANES]) {
    for _ in 0..R::LEN.ilog2() {
        let before = *rows;
        for i in 0..R::LEN / 2 {
            [rows[2 * i], rows[2 * i + 1]] = before[i].interleave(before[i + R::LEN / 2]);
        }
    }
}

/// Copies `m` contiguous rows to `n` contiguous columns. With `keep`, elements outside it are not read, and become
/// zero.
///
/// # Safety
/// The processor has level `I`. A register has at least `m > 0` lanes, and room for `n` elements. The rows are
/// readable, `from_step` elements apart, and the columns writable, `to_step` apart.
#[inline(always)]
pub unsafe fn block<I: Registers, T: Scalar>(
    (from, from_step): (*const T, isize),
    (to, to_step): (*mut T, isize),
    [m, n]: [usize; 2],
    keep: Option<Band>,
) {
    let lanes = Register::<T, I>::LANES;
    // SAFETY: only `n` elements of the first `m` rows are read, and only `m` of the first `n` columns written.
    unsafe {
        let mut rows = [Register::<T, I>::zero(); MOST_LANES];
        for (i, row) in rows[..lanes].iter_mut().enumerate() {
            let (i, from) = (i.min(m - 1), step(from, i.min(m - 1), from_step).cast());
            *row = if let Some(keep) = keep {
                let cols = keep.t().rows(i..i + 1, n);
                Vector::load_masked(from, Register::<T, I>::span(cols.start * T::PARTS..cols.end * T::PARTS))
            } else {
                Vector::load_partial(from, n * T::PARTS)
            };
        }
        in_registers(&mut rows);
        for j in 0..lanes / T::PARTS {
            let to = step(to, j, to_step).cast_mut().cast::<T::Real>();
            if j < n && T::COMPLEX {
                // The transposition has put the real and imaginary parts in separate registers.
                let [low, high] = rows[2 * j].zip(rows[2 * j + 1]);
                low.store_partial(to, 2 * m);
                high.store_partial(to.wrapping_add(lanes), (2 * m).saturating_sub(lanes));
            } else if j < n {
                rows[j].store_partial(to, m);
            }
        }
    }
}

/// The side of the square that [`square`] moves.
#[inline(always)]
pub fn edge<I: Isa, T>() -> usize {
    match size_of::<T>() {
        1 => 16,
        8 if I::LEVEL == Level::Avx2 => 4,
        16 => 4,
        _ => 8,
    }
}

/// Writes row `i` of the square at `to` from column `i` of the one at `from`, for any type. Strides are in bytes.
///
/// # Safety
/// The processor has level `I`. Both squares are valid and apart, with [`edge`] rows of as many elements.
#[inline(always)]
pub unsafe fn square<I: Isa, T: Copy>(to: *mut u8, to_stride: isize, from: *const u8, from_stride: isize) {
    // SAFETY: each arm's register is of level `I` or below, and is as long as a row of the caller's squares.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        {
            use super::avx::{F32x8, F64x4, F64x8};
            match (size_of::<T>(), I::LEVEL) {
                (1, _) => return x86::square::<x86::Narrow<16>>(to, to_stride, from, from_stride),
                (2, _) => return x86::square::<x86::Narrow<8>>(to, to_stride, from, from_stride),
                (4, Level::Avx2 | Level::Avx512) => {
                    return x86::square::<F32x8>(to, to_stride, from, from_stride);
                }
                (8, Level::Avx2) => return x86::square::<F64x4>(to, to_stride, from, from_stride),
                (8, Level::Avx512) => return x86::square::<F64x8>(to, to_stride, from, from_stride),
                _ => {}
            }
        }
        for i in 0..edge::<I, T>() {
            for j in 0..edge::<I, T>() {
                let value = step(from, j, from_stride).cast::<T>().add(i).read_unaligned();
                step(to, i, to_stride).cast_mut().cast::<T>().add(j).write_unaligned(value);
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{MOST_LANES, Row, in_registers, step};

    /// An SSE2 register of 16 bytes, or of 8 pairs of bytes.
    #[derive(Clone, Copy)]
    pub struct Narrow<const LEN: usize>(__m128i);

    impl<const LEN: usize> Row for Narrow<LEN> {
        const LEN: usize = LEN;

        #[inline(always)]
        fn interleave(self, Narrow(other): Self) -> [Self; 2] {
            // SAFETY: every x86-64 processor has SSE2.
            unsafe {
                match LEN {
                    16 => {
                        [Narrow(_mm_unpacklo_epi8(self.0, other)), Narrow(_mm_unpackhi_epi8(self.0, other))]
                    }
                    _ => {
                        [Narrow(_mm_unpacklo_epi16(self.0, other)), Narrow(_mm_unpackhi_epi16(self.0, other))]
                    }
                }
            }
        }
    }

    /// # Safety
    /// The processor has the register `R`, and both squares have `R::LEN` valid rows of its size.
    #[inline(always)]
    pub unsafe fn square<R: Row>(to: *mut u8, to_stride: isize, from: *const u8, from_stride: isize) {
        // SAFETY: zeros are a valid register, and only the first `R::LEN` rows are touched.
        unsafe {
            let mut rows: [R; MOST_LANES] = std::mem::zeroed();
            for (i, row) in rows[..R::LEN].iter_mut().enumerate() {
                *row = step(from, i, from_stride).cast::<R>().read_unaligned();
            }
            in_registers(&mut rows);
            for (i, &row) in rows[..R::LEN].iter().enumerate() {
                step(to, i, to_stride).cast_mut().cast::<R>().write_unaligned(row);
            }
        }
    }
}
