//! A sparse matrix times a dense one.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use ndium_core::primitive::{Matrices, SparseProduct};
use ndium_core::{Address, Native, Result};
use ndium_host::processor::Processor;
use ndium_host::scalar::Scalar;
use ndium_host::simd::Isa;
use ndium_host::tuning::sparse::{
    AHEAD, MOST_RAGGED, PAIRWISE_LEAF, PRODUCT_GRAIN, ROW_GROUP, ROW_PIECE, SHORT_ROW, streamed_bytes,
};
use ndium_host::vector::prefetch;
use ndium_host::{multiversion, streaming, threads};

use super::{Index, Rows, for_each_share, with_types};
use crate::memory;

#[derive(Clone, Copy)]
struct Operands<'a, T, X> {
    a: Rows<'a, T, X>,
    b: Matrices,
    conjugated: bool,
}

/// Where results go, and how they join what is there.
#[derive(Clone, Copy)]
struct Output<T> {
    start: Address,
    /// Between rows and between columns, in elements.
    strides: [isize; 2],
    alpha: T,
    beta: T,
    /// Whether whole cache lines may be streamed. Then it is plain, and its rows are consecutive.
    is_streamed: bool,
}

impl<T: Scalar> Output<T> {
    /// Whether the sums are stored as they are.
    fn is_plain(&self) -> bool {
        self.alpha == T::ONE && self.beta == T::ZERO
    }

    #[inline(always)]
    fn element(&self, row: usize, column: usize) -> *mut T {
        self.start
            .0
            .cast::<T>()
            .wrapping_offset(row as isize * self.strides[0] + column as isize * self.strides[1])
    }

    #[inline(always)]
    unsafe fn store(&self, row: usize, column: usize, sum: T) {
        // Multiplying by a complex 1 would turn an infinite part into NaN in the other.
        let times = |factor: T, x: T| if T::COMPLEX && factor == T::ONE { x } else { factor * x };
        let scaled = times(self.alpha, sum);
        // SAFETY: the caller names an element of the output.
        unsafe {
            let element = self.element(row, column);
            element.write(if self.beta == T::ZERO {
                scaled
            } else {
                scaled + times(self.beta, element.read())
            });
        }
    }
}

/// # Safety
/// The conditions of `Backend::sparse_product`.
pub unsafe fn multiply(job: &SparseProduct) -> Result<()> {
    // SAFETY: the caller vouches for the operands, whose own types these are.
    with_types!(job.alpha.dtype(), job.a.index, T, X => unsafe { run::<T, X>(job) })
}

/// # Safety
/// The operands are valid, with values `T` and indices `X`, and nothing else uses the output. The kernels below need
/// the same for the rows that they are given.
unsafe fn run<T: Scalar + Native, X: Index>(product: &SparseProduct) -> Result<()> {
    let SparseProduct { alpha, beta, b, c, conjugated, .. } = *product;
    // SAFETY: the matrix is on the host with these types, and outlives this call.
    let operands = Operands { a: unsafe { Rows::<T, X>::new(&product.a) }, b, conjugated };
    let (width, long) = (c.shape[1], Mutex::new(Vec::new()));
    let mut output = Output {
        start: c.address,
        strides: c.strides,
        alpha: alpha.get::<T>(),
        beta: beta.get(),
        is_streamed: false,
    };
    // Lines that are streamed beside others that are not would stall both.
    let has_whole_lines = c.strides[1] == 1
        && [c.address.0.addr(), width * size_of::<T>(), c.strides[0].unsigned_abs() * size_of::<T>()]
            .iter()
            .all(|bytes| bytes % streaming::LINE == 0);
    output.is_streamed = output.is_plain()
        && has_whole_lines
        && c.shape[0] * width * size_of::<T>() >= streamed_bytes(Processor::active());
    let kernel = if width == 1 { times_vector } else { short_rows_kernel::<T, X>() };
    for_each_share(
        operands.a.len(),
        |row| operands.a.starts[row].get(),
        PRODUCT_GRAIN.div_ceil(width.div_ceil(4)),
        &|mut rows| {
            // SAFETY: the shares divide the output's rows between them.
            while let Some(row) = unsafe { kernel(&operands, rows.clone(), output) } {
                long.lock().unwrap_or_else(PoisonError::into_inner).push(row);
                rows.start = row + 1;
            }
            if output.is_streamed {
                streaming::finish();
            }
        },
    );
    for row in long.into_inner().unwrap_or_else(PoisonError::into_inner) {
        let entries = operands.a.entries(row);
        let pieces = entries.len().div_ceil(ROW_PIECE);
        let sums = memory::allocate(pieces * width * size_of::<T>())?;
        let partial = Output {
            start: sums.start(),
            strides: [width as isize, 1],
            alpha: T::ONE,
            beta: T::ZERO,
            is_streamed: false,
        };
        // SAFETY: each piece fills its own row of `sums`, and all are read only afterwards.
        unsafe {
            threads::for_each(pieces, &|piece| {
                let first = entries.start + piece * ROW_PIECE;
                let own = first..entries.end.min(first + ROW_PIECE);
                match width {
                    1 => partial.store(piece, 0, long_dot(operands, own)),
                    _ => piece_kernel::<T, X>()(&operands, own, partial, piece),
                }
            });
            let sum =
                |piece: usize, column: usize| sums.start().0.cast::<T>().add(piece * width + column).read();
            (0..width)
                .for_each(|j| output.store(row, j, pairwise(0..pieces, 1, &|piece| sum(piece.start, j))));
        }
    }
    Ok(())
}

multiversion! {
    fn short_rows_kernel[T, X][T: Scalar, X: Index] =
        short_rows(operands: &Operands<'_, T, X>, rows: Range<usize>, output: Output<T>) -> Option<usize>;
    fn piece_kernel[T, X][T: Scalar, X: Index] =
        one_row(operands: &Operands<'_, T, X>, entries: Range<usize>, output: Output<T>, row: usize);
}

/// Computes rows until it meets a long one, which it returns.
#[inline(always)]
unsafe fn short_rows<I: Isa, T: Scalar, X: Index>(
    operands: &Operands<'_, T, X>,
    rows: Range<usize>,
    output: Output<T>,
) -> Option<usize> {
    for (row, entries) in operands.bounds(rows) {
        if entries.end - entries.start > ROW_PIECE {
            return Some(row);
        }
        // SAFETY: these rows are among the caller's, whose entries are valid and whose outputs it owns.
        unsafe { one_row::<I, T, X>(operands, entries, output, row) };
    }
    None
}

/// [`short_rows`] for a vector. Its rows take a few instructions each and gain nothing from SIMD, so the usual
/// case gets a copy of the loop in which the stride and the scalars are constants.
unsafe fn times_vector<T: Scalar, X: Index>(
    operands: &Operands<'_, T, X>,
    rows: Range<usize>,
    output: Output<T>,
) -> Option<usize> {
    // SAFETY: these rows are among the caller's, whose entries are valid and whose outputs it owns.
    unsafe {
        if operands.b.strides[0] == 1 && !operands.conjugated && output.is_plain() {
            let operands =
                Operands { b: Matrices { strides: [1, 1], ..operands.b }, conjugated: false, ..*operands };
            grouped_dots(&operands, rows, Output { alpha: T::ONE, beta: T::ZERO, ..output })
        } else {
            dots(operands, rows, output)
        }
    }
}

/// [`dots`], with the same bits, but faster on stretches of short rows of one length, as grids and graphs of nearest
/// neighbours have. It looks for them more rarely while it finds none, so ragged rows pay little.
#[inline(always)]
unsafe fn grouped_dots<T: Scalar, X: Index>(
    operands: &Operands<'_, T, X>,
    mut rows: Range<usize>,
    output: Output<T>,
) -> Option<usize> {
    let mut ragged = ROW_GROUP;
    while !rows.is_empty() {
        macro_rules! even_among {
            ($($len:literal)+) => {
                match operands.a.entries(rows.start).len() {
                    // SAFETY: these rows are among the caller's, whose entries are valid and whose outputs it owns.
                    $($len => unsafe { even_dots::<T, X, $len>(operands, rows.clone(), output) },)+
                    _ => 0,
                }
            };
        }
        let even = even_among!(2 3 4 5 6 7 8);
        ragged = if even > 0 { ROW_GROUP } else { MOST_RAGGED.min(2 * ragged) };
        let end = rows.end.min(rows.start + even + ragged);
        // SAFETY: these rows are among the caller's, whose entries are valid and whose outputs it owns.
        if let Some(long) = unsafe { dots(operands, rows.start + even..end, output) } {
            return Some(long);
        }
        rows.start = end;
    }
    None
}

/// Computes groups while all their rows have `LEN` entries, and returns how many rows that was. With no branch on a
/// length, and two rows side by side, it takes 0.8 of the time of [`dots`] on Zen 5.
#[inline(always)]
unsafe fn even_dots<T: Scalar, X: Index, const LEN: usize>(
    operands: &Operands<'_, T, X>,
    rows: Range<usize>,
    output: Output<T>,
) -> usize {
    // `dots` adds a longer row in another order, and which of the two takes a row depends on the threads.
    const { assert!(LEN <= SHORT_ROW && ROW_GROUP.is_multiple_of(2)) };
    let mut row = rows.start;
    while row + ROW_GROUP <= rows.end {
        let starts = &operands.a.starts[row..=row + ROW_GROUP];
        let first = starts[0].get();
        // Every start is compared, since the last alone would pass rows that only average `LEN`.
        if (1..=ROW_GROUP).any(|k| starts[k].get() != first + k * LEN) {
            break;
        }
        for pair in (0..ROW_GROUP).step_by(2) {
            let entry = first + pair * LEN;
            for ahead in (0..2 * LEN).step_by(streaming::LINE / size_of::<T>()) {
                prefetch(operands.a.values.as_ptr().wrapping_add(entry + AHEAD + ahead));
            }
            prefetch(operands.a.columns.as_ptr().wrapping_add(entry + AHEAD));
            // SAFETY: the caller owns these rows of the output, which have just been seen to hold these entries.
            unsafe {
                let sums = (0..LEN).fold([T::ZERO; 2], |[upper, lower], k| {
                    [upper + operands.term(entry + k), lower + operands.term(entry + LEN + k)]
                });
                output.store(row + pair, 0, sums[0]);
                output.store(row + pair + 1, 0, sums[1]);
            }
        }
        row += ROW_GROUP;
    }
    row - rows.start
}

#[inline(always)]
unsafe fn dots<T: Scalar, X: Index>(
    operands: &Operands<'_, T, X>,
    rows: Range<usize>,
    output: Output<T>,
) -> Option<usize> {
    for (row, entries) in operands.bounds(rows) {
        prefetch(operands.a.values.as_ptr().wrapping_add(entries.start + AHEAD));
        prefetch(operands.a.columns.as_ptr().wrapping_add(entries.start + AHEAD));
        // SAFETY: these rows are among the caller's, whose entries are valid and whose outputs it owns.
        unsafe {
            let sum = match entries.end - entries.start {
                len @ ..=SHORT_ROW => {
                    let mut sum = T::ZERO;
                    for k in 0..SHORT_ROW {
                        if k == len {
                            break;
                        }
                        sum += operands.term(entries.start + k);
                    }
                    sum
                }
                len if len <= PAIRWISE_LEAF => dot(operands, entries),
                len if len <= ROW_PIECE => long_dot(*operands, entries),
                _ => return Some(row),
            };
            output.store(row, 0, sum);
        }
    }
    None
}

impl<T: Scalar, X: Index> Operands<'_, T, X> {
    /// Each row, with its entries.
    #[inline(always)]
    fn bounds(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let starts = &self.a.starts[rows.start..=rows.end];
        rows.zip(starts.windows(2).map(|pair| pair[0].get()..pair[1].get()))
    }

    /// An entry's product with a vector.
    #[inline(always)]
    unsafe fn term(&self, entry: usize) -> T {
        // SAFETY: the caller names an entry.
        unsafe {
            let (value, row) = self.factors(entry);
            value * row.read()
        }
    }

    /// An entry's value, and the row of `b` that it multiplies.
    #[inline(always)]
    unsafe fn factors(&self, entry: usize) -> (T, *const T) {
        // SAFETY: the caller names an entry, and its column is a row of `b`.
        unsafe {
            let (value, column) =
                (*self.a.values.get_unchecked(entry), self.a.columns.get_unchecked(entry).get());
            (
                if self.conjugated { value.conj() } else { value },
                self.b.address.0.cast::<T>().offset(column as isize * self.b.strides[0]),
            )
        }
    }
}

/// The sum of the `leaf` of each part of a range, halved until none is longer than `most`.
fn pairwise<T: Scalar>(range: Range<usize>, most: usize, leaf: &impl Fn(Range<usize>) -> T) -> T {
    if range.len() <= most {
        return leaf(range);
    }
    let middle = range.start.midpoint(range.end);
    pairwise(range.start..middle, most, leaf) + pairwise(middle..range.end, most, leaf)
}

#[inline(never)]
unsafe fn long_dot<T: Scalar, X: Index>(operands: Operands<'_, T, X>, entries: Range<usize>) -> T {
    // SAFETY: each part is within the caller's entries.
    pairwise(entries, PAIRWISE_LEAF, &|part| unsafe { dot(&operands, part) })
}

/// Adding in fours hides the latency of each addition.
#[inline(always)]
unsafe fn dot<T: Scalar, X: Index>(operands: &Operands<'_, T, X>, entries: Range<usize>) -> T {
    // SAFETY: every entry that is added is one of the caller's.
    let term = |entry| unsafe { operands.term(entry) };
    let (mut total, mut next) = (T::ZERO, entries.start);
    while next + 4 <= entries.end {
        total += (term(next) + term(next + 1)) + (term(next + 2) + term(next + 3));
        next += 4;
    }
    // At most three are left. Saying so keeps the compiler from vectorising the rest with gathers.
    for entry in (next..entries.end).take(3) {
        total += term(entry);
    }
    total
}

#[inline(always)]
unsafe fn one_row<I: Isa, T: Scalar, X: Index>(
    operands: &Operands<'_, T, X>,
    entries: Range<usize>,
    output: Output<T>,
    row: usize,
) {
    let width = operands.b.shape[1];
    let mut done = 0;
    /// Takes blocks of this many columns while they last, with their sums in registers. The last may overlap
    /// the one before, if the output is not read.
    macro_rules! blocks {
        ($($columns:literal),+) => {$(
            let least = if output.beta == T::ZERO && width >= $columns { $columns - $columns / 4 } else { $columns };
            while width - done >= least && $columns * size_of::<T>() <= 256 {
                done = done.min(width - $columns);
                let mut sums = [T::ZERO; $columns];
                // SAFETY: the block is within the rows of `b` and of the output.
                unsafe {
                    for entry in entries.clone() {
                        let (value, from) = operands.factors(entry);
                        let from = from.add(done).cast::<[T; $columns]>().read();
                        sums = std::array::from_fn(|j| sums[j] + value * from[j]);
                    }
                    // Scattered rows gain from streaming only where one instruction writes a whole line.
                    let fills_lines = size_of_val(&sums).is_multiple_of(streaming::LINE);
                    if I::VECTOR_BYTES == streaming::LINE && fills_lines && output.is_streamed {
                        streaming::store::<I, _>(output.element(row, done).cast(), sums);
                    } else if output.strides[1] == 1 {
                        // With the stride known, the stores become vectors.
                        let output = Output { strides: [output.strides[0], 1], ..output };
                        (0..$columns).for_each(|j| output.store(row, done + j, sums[j]));
                    } else {
                        (0..$columns).for_each(|j| output.store(row, done + j, sums[j]));
                    }
                }
                done += $columns;
            }
        )+};
    }
    blocks!(32, 8, 4, 2, 1);
}
