//! Wrapping integer products. Signed and unsigned types give the same bits, so only the unsigned have code.

use ndium_host::partition::{chunk_size, chunks};
use ndium_host::scratch::Scratch;
use ndium_host::simd::Isa;
use ndium_host::tuning::level3::{INTEGER_BLOCK, INTEGER_GRAIN, INTEGER_SMALL};
use ndium_host::{interrupt, multiversion, threads};

use super::{Product, check};
use crate::{Element, MatMut};

/// Columns of a tile.
const WIDTH: usize = 4;

pub(crate) trait Word: Element {
    /// The type that products are taken in. Processors do not multiply bytes.
    type Lane: Element;

    fn widen(self) -> Self::Lane;
    fn narrow(lane: Self::Lane) -> Self;
    fn mul_add(x: Self::Lane, y: Self::Lane, sum: Self::Lane) -> Self::Lane;
    /// The kernel for this type, and the rows of its tile: as many as 128 bytes hold.
    fn kernel() -> (Kernel<Self>, usize);
}

type Kernel<T> = unsafe fn(&[<T as Word>::Lane], &Product<'_, T>, MatMut<'_, T>);

macro_rules! words {
    ($($type:ty => $lane:ty),*) => {$(
        impl Word for $type {
            type Lane = $lane;

            #[inline(always)]
            fn widen(self) -> $lane {
                self.into()
            }

            #[inline(always)]
            fn narrow(lane: $lane) -> Self {
                lane as Self
            }

            #[inline(always)]
            fn mul_add(x: $lane, y: $lane, sum: $lane) -> $lane {
                x.wrapping_mul(y).wrapping_add(sum)
            }

            fn kernel() -> (Kernel<Self>, usize) {
                const ROWS: usize = 128 / size_of::<$lane>();
                (tile_kernel::<Self, ROWS>(), ROWS)
            }
        }
    )*};
}

words!(u8 => u16, u16 => u16, u32 => u32, u64 => u64);

multiversion! {
    fn tile_kernel[T, ROWS][T: Word, const ROWS: usize] =
        tile(panel: &[T::Lane], product: &Product<'_, T>, c: MatMut<'_, T>);
}

/// `C[i, j] = alpha * sum + beta * C[i, j]`.
#[inline(always)]
fn finish<T: Word>(product: &Product<'_, T>, sum: T::Lane, c: &mut MatMut<'_, T>, i: usize, j: usize) {
    let element = c.as_mut().block(i..=i, j..=j).as_mut_ptr();
    // SAFETY: `block` has checked the element, which is read only if `beta` is not zero.
    unsafe {
        let old = if product.beta == T::ZERO { T::ZERO } else { element.read() };
        let kept = T::mul_add(product.beta.widen(), old.widen(), T::Lane::ZERO);
        element.write(T::narrow(T::mul_add(product.alpha.widen(), sum, kept)));
    }
}

/// At most `ROWS x WIDTH` elements, with `A` in a `panel` of `ROWS` rows.
#[inline(always)]
fn tile<I: Isa, T: Word, const ROWS: usize>(
    panel: &[T::Lane],
    product: &Product<'_, T>,
    mut c: MatMut<'_, T>,
) {
    let ([m, n], b) = (c.shape(), product.b);
    // Narrow registers cannot hold the whole tile at once.
    let together = if I::VECTOR_BYTES >= 64 { WIDTH } else { 2 };
    for first in (0..n).step_by(together) {
        let mut sums = [[T::Lane::ZERO; ROWS]; WIDTH];
        for (column, p) in panel.as_chunks::<ROWS>().0.iter().zip(0..b.shape()[0]) {
            for (j, sums) in sums[..together].iter_mut().enumerate() {
                let factor = b[[p, (first + j).min(n - 1)]].widen();
                let mut new = *sums;
                for i in 0..ROWS {
                    new[i] = T::mul_add(column[i], factor, new[i]);
                }
                *sums = new;
            }
        }
        let spilled = std::hint::black_box(sums);
        for (j, sums) in (first..n.min(first + together)).zip(&spilled) {
            for (i, &sum) in sums[..m].iter().enumerate() {
                finish(product, sum, &mut c, i, j);
            }
        }
    }
}

/// One dot product for each element, where a tile would be mostly padding.
fn by_elements<T: Word>(product: &Product<'_, T>, mut c: MatMut<'_, T>) {
    let [m, n, k] = product.sizes();
    let add = |sum, (x, y): (&T, &T)| T::mul_add(x.widen(), y.widen(), sum);
    for j in 0..n {
        for i in 0..m {
            // Each element has `k` terms, so this comes after some millions of them.
            if ((j * m + i + 1) * k) % (1 << 22) < k {
                interrupt::checkpoint();
            }
            let (row, column) = (product.a.row(i), product.b.col(j));
            let sum = match (row.as_slice(), column.as_slice()) {
                (Some(row), Some(column)) => row.iter().zip(column).fold(T::Lane::ZERO, add),
                _ => row.iter().zip(column.iter()).fold(T::Lane::ZERO, add),
            };
            finish(product, sum, &mut c, i, j);
        }
    }
}

fn by_tiles<T: Word>(product: &Product<'_, T>, mut c: MatMut<'_, T>) {
    let ([m, n, k], (kernel, height)) = (product.sizes(), T::kernel());
    let mut scratch = Scratch::<T::Lane>::or_panic(m.next_multiple_of(height) * k.min(INTEGER_BLOCK));
    for inner in chunks(0..k, INTEGER_BLOCK) {
        let (len, beta) = (inner.len(), if inner.start == 0 { product.beta } else { T::ONE });
        let product = product.terms(inner, beta);
        for (rows, panel) in chunks(0..m, height).zip(scratch.chunks_mut(height * len)) {
            for (p, column) in panel.chunks_mut(height).enumerate() {
                let from = product.a.col(p).part(rows.clone());
                column.iter_mut().zip(from.iter()).for_each(|(to, from)| *to = from.widen());
            }
        }
        for cols in chunks(0..n, WIDTH) {
            if cols.start.is_multiple_of(64 * WIDTH) {
                interrupt::checkpoint();
            }
            for (rows, panel) in chunks(0..m, height).zip(scratch.chunks(height * len)) {
                let c = c.as_mut().block(rows.clone(), cols.clone());
                // SAFETY: the kernel is a safe function, for a level that the processor has.
                unsafe { kernel(panel, &product.block(rows, cols.clone()), c) };
            }
        }
    }
}

#[inline(never)]
fn unsigned<T: Word>(mut product: Product<'_, T>, mut c: MatMut<'_, T>) {
    check("gemm", product.a.shape(), product.b.shape(), c.shape());
    let [m, n] = c.shape();
    if m == 0 || n == 0 {
        return;
    }
    if if m.min(n) < 32 { m < n } else { !c.runs_down() } {
        (product, c) = (product.t(), c.t());
    }
    let ([m, n, k], threads) = (product.sizes(), threads::count_for(product.volume(), INTEGER_GRAIN));
    let plain = m <= 4 || k == 0 || product.volume() <= INTEGER_SMALL || (n <= 2 && !product.a.runs_down());
    let task = |rows, cols, c: MatMut<'_, T>| {
        if plain {
            by_elements(&product.block(rows, cols), c)
        } else {
            by_tiles(&product.block(rows, cols), c)
        }
    };
    if threads == 1 {
        return chunks(0..m, INTEGER_BLOCK)
            .for_each(|rows| task(rows.clone(), 0..n, c.as_mut().block(rows, ..)));
    }
    let height = chunk_size(m, m.div_ceil(INTEGER_BLOCK).next_multiple_of(threads), 64);
    threads::for_each_block(c, [height, chunk_size(n, threads.div_ceil(m.div_ceil(height)), WIDTH)], &task);
}

/// The product of integers `T`, computed as the unsigned `U` of the same size.
#[inline(always)]
pub(crate) fn multiply<T: Element, U: Word>(product: Product<'_, T>, c: MatMut<'_, T>) {
    const { assert!(size_of::<T>() == size_of::<U>() && align_of::<T>() == align_of::<U>()) };
    // SAFETY: the types have one layout, and any bits are valid for both.
    unsafe {
        let [alpha, beta] = [product.alpha, product.beta].map(|x| std::mem::transmute_copy::<T, U>(&x));
        unsigned(Product::new(alpha, product.a.cast(), product.b.cast(), product.conj, beta), c.cast());
    }
}
