//! The sum of squared deviations of each row, in one pass over memory.
//!
//! A block is read twice while it is in the first cache, for its mean and then for its deviations. Blocks are
//! merged pairwise by Chan's formula, in an order that depends on the row's length alone.

use std::mem::MaybeUninit;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use ndium_host::vector::{Registers, Simd};
use ndium_host::{multiversion, threads};
use ndium_math::Kernel;

use crate::rows::{Float, Precision, Rows, moments};

const BLOCK: usize = 1 << 10;
/// A longer row is shared among threads, in at most [`MOST_PARTS`] parts.
const PART: usize = 1 << 16;
const MOST_PARTS: usize = 256;

/// What is known of some elements. Their mean is `centre + drift`, which keeps its digits when it is large.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    count: f64,
    centre: f64,
    drift: f64,
    pub squares: f64,
}

impl Spread {
    /// From the sums of `count` deviations from `centre`, and of their squares.
    #[inline(always)]
    pub fn new(count: f64, centre: f64, [sum, squares]: [f64; 2]) -> Spread {
        let drift = sum / count;
        // NaN must pass.
        let squares = if squares < sum * drift { 0.0 } else { squares - sum * drift };
        Spread { count, centre, drift, squares }
    }

    /// The merger of `len` pieces from number `first`.
    pub fn of_all(first: usize, len: usize, piece: &impl Fn(usize) -> Spread) -> Spread {
        if len == 1 {
            return piece(first);
        }
        let (a, b) =
            (Spread::of_all(first, len / 2, piece), Spread::of_all(first + len / 2, len - len / 2, piece));
        let (count, gap) = (a.count + b.count, (b.centre - a.centre) + (b.drift - a.drift));
        let shift = gap * (b.count / count);
        Spread {
            count,
            centre: a.centre,
            drift: a.drift + shift,
            squares: a.squares + b.squares + gap * shift * a.count,
        }
    }
}

/// How an input's elements become the values whose spread is wanted.
#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    /// The size of an element of the input.
    pub size: usize,
    /// A loop of one argument, whose results have the rows' precision.
    pub kernel: Kernel,
}

/// Writes one sum for each row, and tells whether all are finite. If not, the output is of no use.
///
/// # Safety
/// The input is readable, as elements that suit the `conversion` if there is one. Nothing else uses the output.
pub unsafe fn squared_deviations(rows: &Rows, conversion: Option<Conversion>) -> bool {
    // SAFETY: the caller's conditions.
    unsafe {
        match rows.precision {
            Precision::Single => of_rows::<f32>(rows, conversion),
            Precision::Double => of_rows::<f64>(rows, conversion),
        }
    }
}

unsafe fn of_rows<T: Float>(rows: &Rows, conversion: Option<Conversion>) -> bool {
    let (kernel, all_finite) = (kernel::<T>(), AtomicBool::new(true));
    // SAFETY: the blocks lie within their stretch, which lies within a row.
    let block = |start: usize, len: usize| unsafe {
        match conversion {
            None => kernel(rows.from.at(start), len),
            Some(conversion) => of_converted::<T>(conversion, rows.from.at(start * conversion.size), len),
        }
    };
    let stretch = |start: usize, len: usize| {
        Spread::of_all(0, len.div_ceil(BLOCK), &|i| block(start + i * BLOCK, BLOCK.min(len - i * BLOCK)))
    };
    let size = rows.len.div_ceil(MOST_PARTS).next_multiple_of(PART);
    let of_row = |start: usize| match rows.len.div_ceil(size) {
        1 => stretch(start, rows.len),
        count => {
            let parts = [const { OnceLock::new() }; MOST_PARTS];
            threads::for_each(count, &|i| {
                _ = parts[i].set(stretch(start + i * size, size.min(rows.len - i * size)))
            });
            Spread::of_all(0, count, &|i| *parts[i].get().expect("every part is done"))
        }
    };
    let store = |some: std::ops::Range<usize>| {
        for row in some {
            let squares = T::of(of_row(row * rows.len).squares);
            if !squares.widen().is_finite() {
                return all_finite.store(false, Ordering::Relaxed);
            }
            // SAFETY: each row has a place of its own.
            unsafe { rows.to.at::<T>(row).write(squares) };
        }
    };
    if rows.len > 4 * PART {
        store(0..rows.count)
    } else {
        rows.share(&store)
    }
    all_finite.into_inner()
}

/// The spread of a block of `len` elements, after their conversion. Inlined, its buffer would slow other blocks.
#[inline(never)]
unsafe fn of_converted<T: Float>(conversion: Conversion, from: *const u8, len: usize) -> Spread {
    #[repr(C, align(64))]
    struct Buffer<T>([T; BLOCK]);

    let mut buffer = MaybeUninit::<Buffer<T>>::uninit();
    // SAFETY: the block is readable, and its values fit in the buffer.
    unsafe {
        (conversion.kernel)(buffer.as_mut_ptr().cast(), from, from, from, len, 0);
        kernel::<T>()(buffer.as_ptr().cast(), len)
    }
}

multiversion! {
    fn kernel[T][T: Float] = of_block(x: *const T, len: usize) -> Spread;
}

#[inline(always)]
unsafe fn of_block<I: Registers, T: Float>(x: *const T, len: usize) -> Spread {
    let count = len as f64;
    // SAFETY: the elements are readable.
    unsafe {
        let centre = T::of(moments::<Simd<T, I>>(x, len, T::of(0.0))[0] / count);
        Spread::new(count, centre.widen(), moments::<Simd<T, I>>(x, len, centre))
    }
}
