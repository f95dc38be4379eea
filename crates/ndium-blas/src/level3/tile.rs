//! The innermost product: a tile of `C`, held in registers over the whole inner dimension.
//!
//! Each step loads a few registers from a column of `A`, and multiplies them by each of a few
//! numbers from a row of `B`. A complex column of `B` counts as two real ones, so the loop
//! is the same for every type.

use ndium_host::multiversion;
use ndium_host::options::Band;
use ndium_host::simd::Level;
use ndium_host::vector::{MOST_LANES, Register, Registers, Vector, prefetch};
use ndium_host::view::step;

use super::Product;
use crate::epilogue::{Blend, Signs};
use crate::{Element, Real, Scalar};

/// Real columns in a tile of full height. Its sums fill 24 of 32 registers, or 12 of 16.
pub(super) const WIDTH: usize = 6;

/// Real columns in a lower tile, which needs more to keep the multipliers busy.
const LOW_WIDTH: usize = 8;

/// The tile sizes for `T` at the active level.
#[derive(Clone, Copy)]
pub(super) struct Geometry {
    /// Elements in a register. A power of two.
    pub lanes: usize,
    /// Rows in the tallest tile. A power of two.
    pub height: usize,
}

impl Geometry {
    #[inline(always)]
    pub fn of<T>() -> Self {
        let many_registers = Level::active() == Level::Avx512 || cfg!(target_arch = "aarch64");
        let lanes = Level::active().vector_bytes() / size_of::<T>();
        Geometry { lanes, height: if many_registers { 4 * lanes } else { 2 * lanes } }
    }

    /// How many of the widest tiles of `rows` rows fit in `n` columns, and that width.
    #[inline(always)]
    pub fn across<T: Scalar>(self, rows: usize, n: usize) -> (usize, usize) {
        let (low, full) = (LOW_WIDTH / T::PARTS, WIDTH / T::PARTS);
        if rows + self.lanes <= self.height { (n / low, low) } else { (n / full, full) }
    }
}

/// `C = alpha A B + beta C` on the elements in `keep`. The columns of `A` and `C` are contiguous.
pub(super) struct Tile<T> {
    pub rows: usize,
    pub depth: usize,
    pub alpha: T,
    pub a: *const T,
    pub a_step: isize,
    pub b: *const T,
    pub b_strides: [isize; 2],
    pub conj: [bool; 2],
    pub beta: T,
    pub c: *mut T,
    pub c_step: isize,
    pub keep: Band,
    /// How many such tiles to do, at least one. A call costs as much as a small tile.
    pub repeats: usize,
    /// How far `a`, `b` and `c` move from one to the next.
    pub advance: [isize; 3],
    /// Whether to fetch `C` while the sums are being taken.
    pub cold: bool,
}

impl<T: Scalar> Tile<T> {
    /// One tile at the start of `product` and of `c`, with all their rows.
    #[inline(always)]
    pub fn new(product: &Product<'_, T>, c: *mut T, c_step: isize) -> Self {
        let Product { alpha, a, b, conj, beta, keep } = *product;
        let ([rows, depth], a_step, b_strides) = (a.shape(), a.strides()[1], b.strides());
        let (a, b, repeats, advance, cold) = (a.as_ptr(), b.as_ptr(), 1, [0; 3], false);
        Tile {
            rows,
            depth,
            alpha,
            a,
            a_step,
            b,
            b_strides,
            conj,
            beta,
            c,
            c_step,
            keep,
            repeats,
            advance,
            cold,
        }
    }
}

pub(super) type Kernel<T> = unsafe fn(&Tile<T>);

/// The kernel for a tile within the [`Geometry`], and not empty.
///
/// To call it, a [`Tile`] must describe valid memory, with these `rows` and `cols` columns.
#[inline(always)]
pub(super) fn kernel<T: Scalar>(geometry: Geometry, rows: usize, cols: usize) -> Kernel<T> {
    const fn row<T: Scalar, const H: usize>() -> [fn() -> Kernel<T>; LOW_WIDTH] {
        [
            tile_kernel::<T, H, 1>,
            tile_kernel::<T, H, 2>,
            tile_kernel::<T, H, 3>,
            tile_kernel::<T, H, 4>,
            tile_kernel::<T, H, 5>,
            tile_kernel::<T, H, 6>,
            tile_kernel::<T, H, 7>,
            tile_kernel::<T, H, 8>,
        ]
    }
    let table = const { &[row::<T, 1>(), row::<T, 2>(), row::<T, 3>(), row::<T, 4>()] };
    table[(rows - 1) >> geometry.lanes.trailing_zeros()][cols * T::PARTS - 1]()
}

multiversion! {
    fn tile_kernel[T, H, W][T: Scalar, const H: usize, const W: usize] = tiles(tile: &Tile<T>);
    fn diagonal_kernel[T][T: Scalar] =
        store_diagonal(tile: &Tile<T>, c: *mut T, sums: *const T::Real, height: usize, cols: usize);
}

/// A tile of `H` registers by `W` real columns.
#[inline(always)]
unsafe fn tiles<I: Registers, T: Scalar, const H: usize, const W: usize>(tile: &Tile<T>) {
    // The table has every size, but only those that can be chosen get any code.
    if const { H * W <= I::COUNT / 8 * WIDTH && H <= I::COUNT / 8 && W.is_multiple_of(T::PARTS) } {
        let (mut a, mut b, mut c) = (tile.a, tile.b, tile.c);
        for _ in 0..tile.repeats {
            // SAFETY: `tile` describes `repeats` valid tiles, of which these addresses are one.
            unsafe { multiply::<I, T, H, W>(tile, a, b, c) };
            let [a_advance, b_advance, c_advance] = tile.advance;
            (a, b, c) =
                (a.wrapping_offset(a_advance), b.wrapping_offset(b_advance), c.wrapping_offset(c_advance));
        }
    } else {
        unreachable!()
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop)]
unsafe fn multiply<I: Registers, T: Scalar, const H: usize, const W: usize>(
    tile: &Tile<T>,
    a: *const T,
    b: *const T,
    c: *mut T,
) {
    let (lanes, cols, c_step) = (Register::<T, I>::LANES, W / T::PARTS, tile.c_step);
    let last = tile.rows * T::PARTS - (H - 1) * lanes;
    // SAFETY: the tile at `a`, `b` and `c` is valid, and only `last` lanes of the last register are touched.
    unsafe {
        if tile.cold {
            for j in 0..cols {
                let column = step(c, j, c_step).cast::<u8>();
                for line in 0..=H * I::VECTOR_BYTES / 64 {
                    prefetch(column.wrapping_add((64 * line).min(H * I::VECTOR_BYTES - 1)));
                }
            }
        }
        let mut sums = if last >= lanes {
            accumulate::<I, T, H, W>(tile, a, b, lanes)
        } else {
            accumulate::<I, T, H, W>(tile, a, b, last)
        };
        if T::COMPLEX {
            let signs = Signs::new::<T>(sums[0][0], tile.conj);
            for j in 0..cols {
                for v in 0..H {
                    sums[j][v] = signs.join(sums[2 * j][v], sums[2 * j + 1][v]);
                }
            }
        }
        if !tile.keep.cover([tile.rows, cols]) {
            let mut spilled = [[sums[0][0]; H]; W];
            spilled[..cols].copy_from_slice(&sums[..cols]);
            return diagonal_kernel::<T>()(tile, c, spilled.as_ptr().cast(), H * lanes, cols);
        }
        let blend = Blend::new(sums[0][0], tile.alpha, tile.beta);
        for j in 0..cols {
            for v in 0..H {
                let target = step(c, j, c_step).cast::<T::Real>().add(v * lanes);
                let count = if v + 1 < H { lanes } else { last };
                sums[j][v] = if blend.reads() {
                    blend.with(sums[j][v], Vector::load_partial(target, count))
                } else {
                    blend.alone(sums[j][v])
                };
            }
        }
        // All loads come before the stores: a load that overlaps the span of a partial store stalls.
        for j in 0..cols {
            for v in 0..H {
                let target = step(c, j, c_step).cast::<T::Real>().add(v * lanes).cast_mut();
                sums[j][v].store_partial(target, if v + 1 < H { lanes } else { last });
            }
        }
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop)]
unsafe fn accumulate<I: Registers, T: Scalar, const H: usize, const W: usize>(
    tile: &Tile<T>,
    mut a: *const T,
    mut b: *const T,
    last: usize,
) -> [[Register<T, I>; H]; W] {
    let lanes = Register::<T, I>::LANES;
    let Tile { a_step, b_strides: [b_step, b_across], .. } = *tile;
    // SAFETY: `a` and `b` are valid for `depth` steps, and only `last` lanes of the last register are read.
    unsafe {
        let mut column = [Register::<T, I>::zero(); H];
        let mut sums = [column; W];
        let mut offsets = [0; W];
        for j in 1..W / T::PARTS {
            offsets[j] = opaque(b_across.wrapping_mul(j as isize));
        }
        for _ in 0..tile.depth {
            for v in 0..H {
                column[v] = Vector::load_partial(
                    a.cast::<T::Real>().add(v * lanes),
                    if v + 1 < H { lanes } else { last },
                );
            }
            for j in 0..W {
                let factor = Register::<T, I>::splat(
                    *b.wrapping_offset(offsets[j / T::PARTS]).cast::<T::Real>().add(j % T::PARTS),
                );
                for v in 0..H {
                    sums[j][v] = column[v].mul_add(factor, sums[j][v]);
                }
            }
            (a, b) = (a.wrapping_offset(a_step), b.wrapping_offset(b_step));
        }
        sums
    }
}

/// `offset`, from a source that the compiler cannot see through.
///
/// Knowing that the columns of `B` are evenly spaced, it would reach each by adding to the address
/// of the one before, and that chain takes longer than the multiplications of a low tile.
#[inline(always)]
fn opaque(#[allow(unused_mut)] mut offset: isize) -> isize {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) offset, options(pure, nomem, nostack, preserves_flags));
    }
    offset
}

/// Finishes a tile that the edge of `keep` passes through. Its `sums` have `height` lanes to a column.
#[inline(always)]
unsafe fn store_diagonal<I: Registers, T: Scalar>(
    tile: &Tile<T>,
    c: *mut T,
    sums: *const T::Real,
    height: usize,
    cols: usize,
) {
    let Tile { keep, rows, c_step, .. } = *tile;
    let (lanes, len) = (Register::<T, I>::LANES, rows * T::PARTS);
    let real = |x: isize| T::Real::of(x as f64);
    // SAFETY: each mask covers only the kept rows of its column.
    unsafe {
        let zero = Register::<T, I>::zero();
        let blend = Blend::new(zero, tile.alpha, tile.beta);
        let [low, high, one] =
            [zero.filled(real(keep.low)), zero.filled(real(keep.high)), zero.filled(real(1))];
        let mut row_of_lane = [T::Real::ZERO; MOST_LANES];
        for (lane, row) in row_of_lane.iter_mut().enumerate() {
            *row = real((lane / T::PARTS) as isize);
        }
        let (mut at, mut row) = (0, Register::<T, I>::load(row_of_lane.as_ptr()));
        while at < len {
            let (inside, mut diagonal) = (Register::<T, I>::span(0..lanes.min(len - at)), row);
            for j in 0..cols {
                let mask = inside & low.le(diagonal) & diagonal.le(high);
                let target = step(c, j, c_step).cast::<T::Real>().add(at).cast_mut();
                let sum = Register::<T, I>::load(sums.add(j * height + at));
                let new = if blend.reads() {
                    blend.with(sum, Vector::load_masked(target, mask))
                } else {
                    blend.alone(sum)
                };
                new.store_masked(target, mask);
                diagonal = diagonal - one;
            }
            (at, row) = (at + lanes, row + zero.filled(real((lanes / T::PARTS) as isize)));
        }
    }
}
