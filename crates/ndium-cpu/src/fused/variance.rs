//! Variances in one pass over memory.
//!
//! A block is read twice while it is in the first cache, for its mean and then for its deviations. Blocks are
//! merged pairwise by Chan's formula, in an order that depends on the row's length alone.

use std::mem::MaybeUninit;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use ndium_core::layout::AxisSet;
use ndium_core::{Action, DType, Operand, Order, Program};
use ndium_host::tuning::fused::{
    FEWEST_ROWS, MOST_VARIANCE_PARTS, SHORTEST_ROW, VARIANCE_BLOCK, VARIANCE_PART,
};
use ndium_host::vector::{Registers, Simd};
use ndium_host::{multiversion, threads};
use ndium_math::{Kernel, Real};

use super::columns::of_columns;
use super::rows::{Rows, power_sums};
use crate::kernels;

/// What is known of some elements. Their mean is `centre + drift`, which keeps its digits when it is large.
#[derive(Clone, Copy)]
pub(crate) struct Moments {
    count: f64,
    pub centre: f64,
    pub drift: f64,
    pub squares: f64,
}

impl Moments {
    /// From the sums of `count` deviations from `centre`, and of their squares.
    #[inline(always)]
    pub fn new(count: f64, centre: f64, [sum, squares]: [f64; 2]) -> Moments {
        let drift = sum / count;
        // NaN must pass.
        let squares = if squares < sum * drift { 0.0 } else { squares - sum * drift };
        Moments { count, centre, drift, squares }
    }

    /// The variance with this `divisor`, unless it is not finite.
    #[inline]
    pub fn variance<T: Real>(self, divisor: f64) -> Option<T> {
        T::of(self.squares).widen().is_finite().then(|| T::of(self.squares) / T::of(divisor))
    }

    /// The merger of `len` pieces from number `first`.
    pub fn of_all(first: usize, len: usize, piece: &impl Fn(usize) -> Moments) -> Moments {
        if len == 1 {
            return piece(first);
        }
        let (a, b) =
            (Moments::of_all(first, len / 2, piece), Moments::of_all(first + len / 2, len - len / 2, piece));
        let (count, gap) = (a.count + b.count, (b.centre - a.centre) + (b.drift - a.drift));
        let shift = gap * (b.count / count);
        Moments {
            count,
            centre: a.centre,
            drift: a.drift + shift,
            squares: a.squares + b.squares + gap * shift * a.count,
        }
    }
}

/// How an input's elements become the values whose variance is wanted.
#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    /// The size of an element of the input.
    pub size: usize,
    /// A loop of one argument, whose results have the rows' precision.
    pub kernel: Kernel,
}

/// How the kernels take an input: as a dense matrix, whose rows or columns each have a variance.
pub enum Route {
    Rows(Option<Conversion>),
    Columns,
}

impl Route {
    /// The route for `program` of `x`, if there is one. Rows may first go through one step, such as a cast.
    pub fn find(program: &Program, axes: AxisSet, x: &Operand) -> Option<Route> {
        let conversion = match (program.steps(), program.outputs()) {
            ([input], _) if input.action() == Action::Input(0) => None,
            ([input, step], [output]) if input.action() == Action::Input(0) && output.step == 1 => {
                let kernel = match step.action() {
                    Action::Cast => kernels::cast(x.dtype, step.dtype())?,
                    Action::Apply(op) => kernels::op(op, x.dtype).filter(|_| op.arity() == 1)?,
                    _ => return None,
                };
                Some(Conversion { size: x.dtype.size(), kernel })
            }
            _ => return None,
        };
        let (layout, len) = (&x.layout, axes.len_in(x.shape()));
        let are_last = (0..layout.rank()).is_sorted_by_key(|axis| axes.contains(axis));
        let are_first = (0..layout.rank()).is_sorted_by_key(|axis| !axes.contains(axis));
        let (are_rows, are_columns) =
            if layout.is_contiguous(Order::C) { (are_last, are_first) } else { (are_first, are_last) };
        match conversion {
            _ if !layout.is_flat() || layout.is_empty() => None,
            _ if len == layout.len() || are_rows && len >= SHORTEST_ROW => Some(Route::Rows(conversion)),
            None if are_columns && len >= FEWEST_ROWS => Some(Route::Columns),
            _ => None,
        }
    }

    /// Writes the variances, and tells whether all are finite. If not, or if memory is short, the output is of no use.
    ///
    /// # Safety
    /// The operands are those of a valid call, for which this route was found.
    pub unsafe fn run(self, x: &Operand, divisor: f64, output: &Operand) -> bool {
        let (outputs, len) = (output.layout.len(), x.layout.len() / output.layout.len());
        let rows = |count, len| Rows { dtype: output.dtype, count, len, from: x.address, to: output.address };
        // SAFETY: the input is such a matrix, of elements that suit the conversion if there is one.
        unsafe {
            match (self, output.dtype) {
                (Route::Rows(conversion), DType::F32) => {
                    of_rows::<f32>(&rows(outputs, len), conversion, divisor)
                }
                (Route::Rows(conversion), _) => of_rows::<f64>(&rows(outputs, len), conversion, divisor),
                (Route::Columns, DType::F32) => of_columns::<f32>(&rows(len, outputs), divisor),
                (Route::Columns, _) => of_columns::<f64>(&rows(len, outputs), divisor),
            }
        }
    }
}

unsafe fn of_rows<T: Real>(rows: &Rows, conversion: Option<Conversion>, divisor: f64) -> bool {
    let (kernel, all_finite) = (kernel::<T>(), AtomicBool::new(true));
    // SAFETY: the blocks lie within their stretch, which lies within a row.
    let block = |start: usize, len: usize| unsafe {
        match conversion {
            None => kernel(rows.from.at(start), len),
            Some(conversion) => of_converted::<T>(conversion, rows.from.at(start * conversion.size), len),
        }
    };
    let stretch = |start: usize, len: usize| {
        Moments::of_all(0, len.div_ceil(VARIANCE_BLOCK), &|i| {
            block(start + i * VARIANCE_BLOCK, VARIANCE_BLOCK.min(len - i * VARIANCE_BLOCK))
        })
    };
    let size = rows.len.div_ceil(MOST_VARIANCE_PARTS).next_multiple_of(VARIANCE_PART);
    let of_row = |start: usize| match rows.len.div_ceil(size) {
        1 => stretch(start, rows.len),
        count => {
            let parts = [const { OnceLock::new() }; MOST_VARIANCE_PARTS];
            threads::for_each(count, &|i| {
                _ = parts[i].set(stretch(start + i * size, size.min(rows.len - i * size)))
            });
            Moments::of_all(0, count, &|i| *parts[i].get().expect("every part is done"))
        }
    };
    let store = |some: std::ops::Range<usize>| {
        for row in some {
            let Some(variance) = of_row(row * rows.len).variance(divisor) else {
                return all_finite.store(false, Ordering::Relaxed);
            };
            // SAFETY: each row has a place of its own.
            unsafe { rows.to.at::<T>(row).write(variance) };
        }
    };
    if rows.len > 4 * VARIANCE_PART {
        store(0..rows.count)
    } else {
        rows.share(&store)
    }
    all_finite.into_inner()
}

/// The moments of a block of `len` elements, after their conversion. Inlined, its buffer would slow other blocks.
#[inline(never)]
unsafe fn of_converted<T: Real>(conversion: Conversion, from: *const u8, len: usize) -> Moments {
    #[repr(C, align(64))]
    struct Buffer<T>([T; VARIANCE_BLOCK]);

    let mut buffer = MaybeUninit::<Buffer<T>>::uninit();
    // SAFETY: the block is readable, and its values fit in the buffer.
    unsafe {
        (conversion.kernel)(buffer.as_mut_ptr().cast(), from, from, from, len, 0);
        kernel::<T>()(buffer.as_ptr().cast(), len)
    }
}

multiversion! {
    fn kernel[T][T: Real] = of_block(x: *const T, len: usize) -> Moments;
}

/// The corrected two-pass algorithm, on `len` consecutive elements.
#[inline(always)]
pub unsafe fn of_block<I: Registers, T: Real>(x: *const T, len: usize) -> Moments {
    let count = len as f64;
    // SAFETY: the elements are readable.
    unsafe {
        let centre = T::of(power_sums::<Simd<T, I>>(x, len, T::of(0.0))[0] / count);
        Moments::new(count, centre.widen(), power_sums::<Simd<T, I>>(x, len, centre))
    }
}
