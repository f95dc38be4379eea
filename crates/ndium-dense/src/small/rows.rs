//! A working matrix whose rows are whole registers.
//!
//! Several matrices may lie side by side in it, each from a register of its own and padded with zeros. Work on rows needs no
//! mask, no horizontal sum and no transposition of a matrix in C order.

use std::mem::MaybeUninit;
use std::ops::Range;

use ndium_blas::{Mat, Real};
use ndium_host::scratch::Scratch;
use ndium_host::simd::Level;
use ndium_host::tuning::dense::SMALL_STACK;
use ndium_host::vector::{MOST_LANES, Registers, Simd, Vector};
use ndium_host::view::step;

/// The number of elements in the whole registers that hold `len`.
#[inline(always)]
pub fn width<T>(len: usize) -> usize {
    let lanes = Level::active().vector_bytes() / size_of::<T>();
    (len + lanes - 1) & !(lanes - 1)
}

/// Lends `work` room for `len` elements that is aligned for any register. It gives up if there is none.
#[inline(always)]
pub fn with_room<T: Real>(len: usize, work: impl FnOnce(*mut T) -> bool) -> bool {
    #[repr(align(64))]
    struct Room(#[expect(dead_code)] [u8; SMALL_STACK]);
    let (mut room, mut scratch) = (MaybeUninit::<Room>::uninit(), None);
    if len * size_of::<T>() > SMALL_STACK {
        let Ok(taken) = Scratch::<T>::stale(len) else { return false };
        scratch = Some(taken);
    }
    work(scratch.as_mut().map_or(room.as_mut_ptr().cast(), |scratch| scratch.as_mut_ptr()))
}

/// One number for each row: that of row `i` is `i` times the distance from the address.
pub type Multipliers<T> = (*const T, usize);

/// Householder's reflection `1 - weight v v'`, which takes a vector to `diagonal` and zeros. `v` is that vector, with `lead`
/// in place of its first element.
#[derive(Clone, Copy)]
pub struct Reflection<T> {
    pub diagonal: T,
    pub lead: T,
    pub weight: T,
}

impl<T: Real> Reflection<T> {
    /// For a vector's first element and the sum of the squares of the others. If that has underflowed, they are
    /// taken to be zero, and there is no reflection.
    #[inline(always)]
    pub fn new(head: T, tail: T) -> Self {
        if tail < T::MIN_POSITIVE {
            return Reflection { diagonal: head, lead: T::ZERO, weight: T::ZERO };
        }
        let diagonal = -(head * head + tail).sqrt().times_sign(head);
        Reflection { diagonal, lead: head - diagonal, weight: -T::ONE / (diagonal * (head - diagonal)) }
    }
}

/// Its unsafe functions need a processor of level `I`, and rows and registers that are inside the room. They may read
/// only what was written. A range `within` counts registers.
#[derive(Clone, Copy)]
pub struct Rows<T: Real, I: Registers> {
    first: *mut Simd<T, I>,
    /// The registers in a row.
    pitch: usize,
}

/// Runs `$self.$name::<C>(.., at)` on runs of at most four registers, so that its loop over them is unrolled.
macro_rules! in_runs {
    ($within:expr, $self:ident.$name:ident($($argument:expr),*)) => {{
        let Range { start: mut at, end } = $within;
        while at < end {
            match end - at {
                1 => $self.$name::<1>($($argument,)* at),
                2 => $self.$name::<2>($($argument,)* at),
                3 => $self.$name::<3>($($argument,)* at),
                _ => $self.$name::<4>($($argument,)* at),
            }
            at += 4;
        }
    }};
}

#[allow(clippy::needless_range_loop)]
#[allow(clippy::undocumented_unsafe_blocks, reason = "each block passes on the type's conditions")]
impl<T: Real, I: Registers> Rows<T, I> {
    pub const LANES: usize = Simd::<T, I>::LANES;

    #[inline(always)]
    pub fn new(room: *mut T, pitch: usize) -> Self {
        Rows { first: room.cast(), pitch }
    }

    /// The number of registers that hold `len` elements.
    #[inline(always)]
    pub fn registers(len: usize) -> usize {
        len.div_ceil(Self::LANES)
    }

    /// The part from row `i` and register `r` on.
    #[inline(always)]
    pub fn from(self, i: usize, r: usize) -> Self {
        Rows { first: self.first.wrapping_add(i * self.pitch + r), ..self }
    }

    /// Where element `[i, j]` is.
    #[inline(always)]
    pub fn at(self, i: usize, j: usize) -> *mut T {
        self.from(i, 0).first.cast::<T>().wrapping_add(j)
    }

    /// The elements in a row.
    #[inline(always)]
    pub fn stride(self) -> usize {
        self.pitch * Self::LANES
    }

    #[inline(always)]
    pub unsafe fn get(self, i: usize, r: usize) -> Simd<T, I> {
        unsafe { *self.from(i, r).first }
    }

    #[inline(always)]
    pub unsafe fn set(self, i: usize, r: usize, value: Simd<T, I>) {
        unsafe { self.from(i, r).first.write(value) }
    }

    /// Register `r` of a row, with zeros outside these `columns`.
    #[inline(always)]
    pub unsafe fn only(columns: Range<usize>, r: usize, x: Simd<T, I>) -> Simd<T, I> {
        let start = columns.start.saturating_sub(r * Self::LANES).min(Self::LANES);
        let end = columns.end.saturating_sub(r * Self::LANES).min(Self::LANES);
        unsafe { Vector::select(Simd::<T, I>::span(start..end), x, Vector::zero()) }
    }

    /// Copies `a`, which is not empty, to the top left corner.
    #[inline(always)]
    pub unsafe fn load(self, a: &Mat<T>) {
        let ([m, n], [down, right]) = (a.shape(), a.strides());
        unsafe {
            if n == 1 {
                for i in 0..m {
                    self.set(i, 0, Self::only(0..1, 0, Vector::splat(*step(a.as_ptr(), i, down))));
                }
            } else if right == 1 {
                for r in 0..Self::registers(n) {
                    let (from, count) = (a.as_ptr().add(r * Self::LANES), n - r * Self::LANES);
                    for i in 0..m {
                        self.set(i, r, Vector::load_partial(step(from, i, down), count));
                    }
                }
            } else {
                gather(a, self.at(0, 0), self.stride(), Self::registers(n) * Self::LANES);
            }
        }
    }

    /// [`load`](Self::load), in registers where the columns of `a` are contiguous.
    #[inline(always)]
    pub unsafe fn load_transposing(self, a: &Mat<T>) {
        let ([m, n], [down, right]) = (a.shape(), a.strides());
        unsafe {
            if down != 1 {
                return self.load(a);
            }
            for block in 0..Self::registers(m) {
                let top = block * Self::LANES;
                for r in 0..Self::registers(n) {
                    let mut square = [Simd::<T, I>::zero(); MOST_LANES];
                    for lane in 0..Self::LANES {
                        let j = r * Self::LANES + lane;
                        if j < n {
                            square[lane] = Vector::load_partial(step(a.as_ptr(), j, right).add(top), m - top);
                        }
                    }
                    Vector::transpose(&mut square);
                    for lane in 0..Self::LANES {
                        if top + lane < m {
                            self.set(top + lane, r, square[lane]);
                        }
                    }
                }
            }
        }
    }

    /// Copies the corner of this shape to dense rows.
    #[inline(always)]
    pub unsafe fn store(self, [m, n]: [usize; 2], to: *mut T) {
        unsafe {
            if n == 1 {
                for i in 0..m {
                    to.add(i).write(*self.at(i, 0));
                }
                return;
            }
            for i in 0..m {
                for r in 0..Self::registers(n) {
                    self.get(i, r).store_partial(to.add(i * n + r * Self::LANES), n - r * Self::LANES);
                }
            }
        }
    }

    /// Copies the transpose of the corner of this shape to dense rows.
    #[inline(always)]
    pub unsafe fn store_transposed(self, [m, n]: [usize; 2], to: *mut T) {
        unsafe {
            for r in 0..Self::registers(n) {
                for block in 0..Self::registers(m) {
                    let (top, mut square) = (block * Self::LANES, [Simd::<T, I>::zero(); MOST_LANES]);
                    for lane in 0..Self::LANES {
                        square[lane] = self.get((top + lane).min(m - 1), r);
                    }
                    Vector::transpose(&mut square);
                    for lane in 0..Self::LANES {
                        let j = r * Self::LANES + lane;
                        if j < n {
                            square[lane].store_partial(to.add(j * m + top), m - top);
                        }
                    }
                }
            }
        }
    }

    /// Makes the first `n` rows of so many `registers` those of an identity.
    #[inline(always)]
    pub unsafe fn fill_identity(self, n: usize, registers: usize) {
        for r in 0..registers {
            for i in 0..n {
                unsafe { self.set(i, r, Self::only(i..i + 1, r, Vector::splat(T::ONE))) }
            }
        }
    }

    /// The largest size in each column of register `r`, over `m` rows. It passes over NaN.
    #[inline(always)]
    pub unsafe fn sizes(self, m: usize, r: usize) -> Simd<T, I> {
        unsafe {
            let mut largest = Simd::<T, I>::zero();
            for i in 0..m {
                largest = self.get(i, r).abs().max(largest);
            }
            largest
        }
    }

    /// The sum of the sizes in each of those columns, which is not finite if an element is not.
    #[inline(always)]
    pub unsafe fn totals(self, m: usize, r: usize) -> Simd<T, I> {
        unsafe {
            let mut total = Simd::<T, I>::zero();
            for i in 0..m {
                total = total + self.get(i, r).abs();
            }
            total
        }
    }

    /// The sum of the squares in each of those columns.
    #[inline(always)]
    pub unsafe fn squares(self, m: usize, r: usize) -> Simd<T, I> {
        unsafe {
            let mut total = Simd::<T, I>::zero();
            for i in 0..m {
                total = self.get(i, r).mul_add(self.get(i, r), total);
            }
            total
        }
    }

    /// Takes a multiple of row `source` from each of `rows`.
    #[inline(always)]
    pub unsafe fn subtract(
        self,
        rows: Range<usize>,
        source: usize,
        multipliers: Multipliers<T>,
        within: Range<usize>,
    ) {
        unsafe { in_runs!(within, self.subtract_run(rows.clone(), source, multipliers)) }
    }

    #[inline(always)]
    unsafe fn subtract_run<const C: usize>(
        self,
        rows: Range<usize>,
        source: usize,
        (first, stride): Multipliers<T>,
        at: usize,
    ) {
        unsafe {
            let mut from = [Simd::<T, I>::zero(); C];
            for r in 0..C {
                from[r] = self.get(source, at + r);
            }
            for i in rows {
                let multiplier = Simd::<T, I>::splat(*first.add(i * stride));
                for r in 0..C {
                    self.set(i, at + r, multiplier.neg_mul_add(from[r], self.get(i, at + r)));
                }
            }
        }
    }

    /// Column `j`, as multipliers.
    #[inline(always)]
    pub fn column(self, j: usize) -> Multipliers<T> {
        (self.at(0, j), self.stride())
    }

    /// Sets row `target` to the sum of `rows`, each times its multiplier.
    #[inline(always)]
    pub unsafe fn combine(
        self,
        rows: Range<usize>,
        multipliers: Multipliers<T>,
        target: usize,
        within: Range<usize>,
    ) {
        unsafe { in_runs!(within, self.combine_run(rows.clone(), multipliers, target)) }
    }

    #[inline(always)]
    unsafe fn combine_run<const C: usize>(
        self,
        rows: Range<usize>,
        (first, stride): Multipliers<T>,
        target: usize,
        at: usize,
    ) {
        unsafe {
            let mut sums = [Simd::<T, I>::zero(); C];
            for i in rows {
                let weight = Simd::<T, I>::splat(*first.add(i * stride));
                for r in 0..C {
                    sums[r] = weight.mul_add(self.get(i, at + r), sums[r]);
                }
            }
            for r in 0..C {
                self.set(target, at + r, sums[r]);
            }
        }
    }

    /// Reflects `rows`, from `column` up to register `end`. Row `combined` holds what [`combine`](Self::combine) makes of all
    /// but the first of them with the elements of the `vector`, and is spoilt.
    #[inline(always)]
    pub unsafe fn reflect(
        self,
        rows: Range<usize>,
        vector: Multipliers<T>,
        reflection: Reflection<T>,
        combined: usize,
        column: usize,
        end: usize,
    ) {
        if reflection.weight == T::ZERO {
            return;
        }
        unsafe {
            let (lead, weight) =
                (Simd::<T, I>::splat(reflection.lead), Simd::<T, I>::splat(reflection.weight));
            for r in column / Self::LANES..end {
                let top = self.get(rows.start, r);
                let share =
                    Self::only(column..usize::MAX, r, lead.mul_add(top, self.get(combined, r)) * weight);
                self.set(combined, r, share);
                self.set(rows.start, r, lead.neg_mul_add(share, top));
            }
            self.subtract(rows.start + 1..rows.end, combined, vector, column / Self::LANES..end);
        }
    }

    /// Solves for the registers `within` of the first `n` rows, with the unit upper triangle in the corner.
    #[inline(always)]
    pub unsafe fn substitute(self, n: usize, within: Range<usize>) {
        for k in (1..n).rev() {
            unsafe { self.subtract(0..k, k, self.column(k), within.clone()) }
        }
    }
}

/// Copies `a` to rows that are `stride` apart, and pads them with zeros to `width`.
///
/// # Safety
/// Those rows can be written.
#[inline(never)]
unsafe fn gather<T: Real>(a: &Mat<T>, to: *mut T, stride: usize, width: usize) {
    let [m, n] = a.shape();
    for i in 0..m {
        for j in 0..width {
            // SAFETY: the element is within the rows, and what is read is within `a`.
            unsafe { to.add(i * stride + j).write(if j < n { *a.ptr_at(i, j) } else { T::ZERO }) }
        }
    }
}
