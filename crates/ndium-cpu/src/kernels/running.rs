//! The loops of running sums, products and extremes.

#![allow(clippy::extra_unused_type_parameters, reason = "`multiversion!` gives every kernel its level")]

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::num::Wrapping;
use std::ops::{Add, Mul, Neg};

use ndium_core::{DType, Reduction, with_type};
use ndium_host::simd::Isa;
use ndium_host::{interrupt, multiversion};
use num_traits::{AsPrimitive, Float, Zero};

use crate::math::order::{maximum, minimum};

/// A float sum starts afresh after this many elements, and the next two counts are where it does so
/// again. None of them is a tuning number: changing one changes results.
pub const LEAF: usize = 1 << 4;
const BRANCH: usize = 1 << 9;
pub const SEGMENT: usize = 1 << 14;

/// The most columns that go down an axis together.
pub const WIDEST: usize = 256;

/// With fewer columns than this, a loop across them costs more than its vectors save.
const WIDE: usize = 6;

/// How the elements of a line may be grouped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    /// Any way, since the result is exact.
    Free,
    /// By leaves, branches and segments.
    Nested,
    /// Not at all. The product of a later group could overflow where the running one does not, and a
    /// product's error does not depend on its grouping.
    Sequential,
}

trait Step {
    type T: Copy;

    fn apply(earlier: Self::T, later: Self::T) -> Self::T;

    /// For a nested sum, the value whose addition changes no bit.
    #[inline(always)]
    fn nothing() -> Option<Self::T> {
        None
    }
}

struct Sum<T, const NESTED: bool>(PhantomData<T>);

impl<T: Copy + Add<Output = T> + Neg<Output = T> + Zero, const NESTED: bool> Step for Sum<T, NESTED> {
    type T = T;

    #[inline(always)]
    fn apply(earlier: T, later: T) -> T {
        earlier + later
    }

    #[inline(always)]
    fn nothing() -> Option<T> {
        NESTED.then_some(-T::zero())
    }
}

struct Product<T>(PhantomData<T>);

impl<T: Copy + Mul<Output = T>> Step for Product<T> {
    type T = T;

    #[inline(always)]
    fn apply(earlier: T, later: T) -> T {
        earlier * later
    }
}

struct Extreme<T, const MAX: bool>(PhantomData<T>);

impl<T: Copy + PartialOrd, const MAX: bool> Step for Extreme<T, MAX> {
    type T = T;

    #[inline(always)]
    fn apply(earlier: T, later: T) -> T {
        if MAX { maximum(earlier, later) } else { minimum(earlier, later) }
    }
}

/// `len` rows of `width` consecutive elements. Distances are in elements.
#[derive(Clone, Copy)]
pub struct Tile {
    pub len: usize,
    pub width: usize,
    /// From one row to the next.
    pub stride: usize,
}

/// The loops of one reduction and type.
pub struct Runner {
    pub grouping: Grouping,
    /// `scan(from, to, tile, count, steps)` runs down `count` tiles, which are `steps` apart in the input
    /// and in the output. A tile has at most [`WIDEST`] columns, and if nested at most a [`SEGMENT`] of rows.
    pub scan: unsafe fn(*const u8, *mut u8, Tile, usize, [usize; 2]),
    /// `carry(earlier, to, tile)` puts a row from outside the tile before each of its rows.
    pub carry: unsafe fn(*const u8, *mut u8, Tile),
}

/// What keeps a nested sum of real numbers from overflowing in a group where the plain loop would not.
pub struct Guard {
    /// `is_near_limit(from, tile, len)` tells whether a line of `len` could overflow by these finite elements.
    pub is_near_limit: unsafe fn(*const u8, Tile, usize) -> bool,
    /// The plain loop, in double precision.
    pub plain: Runner,
}

/// The guard for sums of `dtype`, if it is a real type that is computed in.
pub fn guard(dtype: DType) -> Option<Guard> {
    with_type!(real, dtype, T => Guard {
        is_near_limit: is_near_limit_kernel::<T>(),
        plain: Runner { scan: plain_sum::<T>, grouping: Grouping::Sequential, ..runner(Reduction::Sum, dtype)? },
    })
}

/// The loops for `reduction` over `dtype`, if a scan is defined for those.
pub fn runner(reduction: Reduction, dtype: DType) -> Option<Runner> {
    fn of<S: Step>(grouping: Grouping) -> Runner {
        Runner { grouping, scan: scan_kernel::<S>(), carry: carry_kernel::<S>() }
    }
    fn extreme<const MAX: bool>(dtype: DType) -> Option<Runner> {
        match dtype {
            DType::I64 => Some(of::<Extreme<i64, MAX>>(Grouping::Free)),
            DType::U64 => Some(of::<Extreme<u64, MAX>>(Grouping::Free)),
            _ => with_type!(real, dtype, T => of::<Extreme<T, MAX>>(Grouping::Free)),
        }
    }
    let is_integer = matches!(dtype, DType::I64 | DType::U64);
    match reduction {
        Reduction::Sum if is_integer => Some(of::<Sum<Wrapping<u64>, false>>(Grouping::Free)),
        Reduction::Product if is_integer => Some(of::<Product<Wrapping<u64>>>(Grouping::Free)),
        Reduction::Sum => with_type!(lapack, dtype, T => of::<Sum<T, true>>(Grouping::Nested)),
        Reduction::Product => with_type!(lapack, dtype, T => of::<Product<T>>(Grouping::Sequential)),
        Reduction::Min => extreme::<false>(dtype),
        Reduction::Max => extreme::<true>(dtype),
        _ => None,
    }
}

multiversion! {
    fn is_near_limit_kernel[T][T: Float] = is_near_limit(from: *const u8, tile: Tile, len: usize) -> bool;
    fn scan_kernel[S][S: Step] = scan(from: *const u8, to: *mut u8, tile: Tile, count: usize, steps: [usize; 2]);
    fn carry_kernel[S][S: Step] = carry(earlier: *const u8, to: *mut u8, tile: Tile);
}

#[inline(always)]
unsafe fn is_near_limit<I: Isa, T: Float>(from: *const u8, tile: Tile, len: usize) -> bool {
    let limit = T::from(2 * len).map_or(T::zero(), |terms| T::max_value() / terms);
    let (rows, width) =
        if tile.width == tile.stride { (1, tile.len * tile.width) } else { (tile.len, tile.width) };
    let mut is_near = false;
    for row in 0..rows {
        for column in 0..width {
            // SAFETY: the tile is in the input.
            let size = unsafe { *from.cast::<T>().add(row * tile.stride + column) }.abs();
            is_near |= (size > limit) & (size < T::infinity());
        }
    }
    is_near
}

unsafe fn plain_sum<T: AsPrimitive<f64>>(
    from: *const u8,
    to: *mut u8,
    tile: Tile,
    count: usize,
    steps: [usize; 2],
) where
    f64: AsPrimitive<T>,
{
    for i in 0..count {
        let mut totals = [-0.0; WIDEST];
        for row in interrupt::pieces(0..tile.len).flatten() {
            for (at, total) in (row * tile.stride..).zip(&mut totals[..tile.width]) {
                // SAFETY: each tile is in both operands.
                unsafe {
                    *total += (*from.cast::<T>().add(i * steps[0] + at)).as_();
                    *to.cast::<T>().add(i * steps[1] + at) = <f64 as AsPrimitive<T>>::as_(*total);
                }
            }
        }
    }
}

#[inline(always)]
unsafe fn scan<I: Isa, S: Step>(from: *const u8, to: *mut u8, tile: Tile, count: usize, steps: [usize; 2]) {
    for i in 0..count {
        // SAFETY: each column of each tile is in both operands.
        unsafe {
            let (from, to) = (from.cast::<S::T>().add(i * steps[0]), to.cast::<S::T>().add(i * steps[1]));
            if tile.width >= WIDE {
                run_down::<S, WIDEST>(from, to, tile);
                continue;
            }
            for column in 0..tile.width {
                run_down::<S, 1>(from.add(column), to.add(column), Tile { width: 1, ..tile });
            }
        }
    }
}

/// Scans at most `MOST` columns together. The state of a single one stays in registers.
///
/// A nested result is `branches + (leaves + own)`: the sums of the earlier branches, of the earlier leaves
/// in this branch, and of this leaf so far. The last result of a group is exactly what the next group
/// starts from, so sums of positive numbers never step down.
#[inline(always)]
unsafe fn run_down<S: Step, const MOST: usize>(from: *const S::T, to: *mut S::T, tile: Tile) {
    let mut state = MaybeUninit::<[[S::T; MOST]; 3]>::uninit();
    let own = state.as_mut_ptr().cast::<S::T>();
    let Tile { len, width, stride } = tile;
    // SAFETY: the tile is in both operands, and each part of the state is written before it is read.
    unsafe {
        let Some(nothing) = S::nothing() else {
            for column in 0..width {
                *own.add(column) = *from.add(column);
                *to.add(column) = *own.add(column);
            }
            for rows in interrupt::pieces(1..len) {
                for row in rows {
                    for column in 0..width {
                        *own.add(column) = S::apply(*own.add(column), *from.add(row * stride + column));
                    }
                    to.add(row * stride).copy_from_nonoverlapping(own, width);
                }
            }
            return;
        };
        let (leaves, branches) = (own.add(MOST), own.add(2 * MOST));
        for column in 0..width {
            (*own.add(column), *leaves.add(column), *branches.add(column)) = (nothing, nothing, nothing);
        }
        for leaf in (0..len).step_by(LEAF) {
            for row in leaf..len.min(leaf + LEAF) {
                for column in 0..width {
                    *own.add(column) = S::apply(*own.add(column), *from.add(row * stride + column));
                }
                for column in 0..width {
                    let branch = S::apply(*leaves.add(column), *own.add(column));
                    *to.add(row * stride + column) = S::apply(*branches.add(column), branch);
                }
            }
            for column in 0..width {
                *leaves.add(column) = S::apply(*leaves.add(column), own.add(column).replace(nothing));
            }
            if (leaf + LEAF).is_multiple_of(BRANCH) {
                for column in 0..width {
                    *branches.add(column) =
                        S::apply(*branches.add(column), leaves.add(column).replace(nothing));
                }
            }
        }
    }
}

#[inline(always)]
unsafe fn carry<I: Isa, S: Step>(earlier: *const u8, to: *mut u8, Tile { len, width, stride }: Tile) {
    let (earlier, to) = (earlier.cast::<S::T>(), to.cast::<S::T>());
    // SAFETY: the row and the tile are in the output.
    unsafe {
        if stride == 1 {
            let earlier = *earlier;
            for row in 0..len {
                *to.add(row) = S::apply(earlier, *to.add(row));
            }
            return;
        }
        if width < WIDE {
            for column in 0..width {
                let (earlier, to) = (*earlier.add(column), to.add(column));
                for row in 0..len {
                    *to.add(row * stride) = S::apply(earlier, *to.add(row * stride));
                }
            }
            return;
        }
        for row in 0..len {
            for column in 0..width {
                let cell = to.add(row * stride + column);
                *cell = S::apply(*earlier.add(column), *cell);
            }
        }
    }
}
