//! Multiplying by a triangular matrix or by its inverse, in place.
//!
//! Every case is turned into a lower triangle on the left. Halving it leaves ordinary products and
//! small triangles. For those, a few right-hand sides are packed so that each has a lane, and the
//! tile kernel does all but the corners on the diagonal.

use ndium_host::options::Band;
use ndium_host::partition::{chunk_size, chunks};
use ndium_host::scratch::{Scratch, leading_dimension};
use ndium_host::tuning::level3::{SCATTERED_BYTES, TRIANGLE_LEAF};
use ndium_host::vector::{Factor, Register, Registers, Vector};
use ndium_host::view::step;
use ndium_host::{multiversion, threads};

use super::tile::{Geometry, Tile, WIDTH, kernel};
use super::{Product, blocked, check, gemm};
use crate::level2::{Action, structured};
use crate::transfer::{copy, merge_matrix, rescale};
use crate::{Diagonal, Mat, MatMut, Real, Scalar, Side, Stored, Triangle};

/// A triangle, and what to do with it.
#[derive(Clone, Copy)]
pub(crate) struct Triangular<'a, T> {
    pub action: Action,
    pub a: Mat<'a, T>,
    pub triangle: Triangle,
    pub conj: bool,
    pub diag: Diagonal,
}

impl<T: Scalar> Triangular<'_, T> {
    /// `B = alpha A B` or `alpha A^-1 B`, or the same with `A` on the right.
    pub fn apply(mut self, side: Side, alpha: T, mut b: MatMut<'_, T>) {
        let (routine, [rows, n]) =
            (if self.action == Action::Solve { "trsm" } else { "trmm" }, self.a.shape());
        assert!(rows == n, "{routine}: a {rows}x{n} matrix is not square");
        match side {
            Side::Left => check(routine, self.a.shape(), b.shape(), b.shape()),
            Side::Right => {
                check(routine, b.shape(), self.a.shape(), b.shape());
                (self.a, self.triangle, b) = (self.a.t(), self.triangle.t(), b.t());
            }
        }
        let count = b.shape()[1];
        if alpha == T::ZERO || n == 0 || count == 0 {
            return rescale(alpha, b, Band::ALL);
        }
        // The right-hand sides are independent. With too few of them, the products share the threads.
        let threads = blocked::threads_for_volume::<T>((n * n / 2).saturating_mul(count));
        let height = Geometry::of::<T>().height;
        let here = |mut b: MatMut<'_, T>| {
            rescale(alpha, b.as_mut(), Band::ALL);
            self.halve(b);
        };
        if threads == 1 || count < threads * height {
            return here(b);
        }
        threads::for_each_block(b, [n, chunk_size(count, threads, height)], &|_, _, b| here(b));
    }

    fn halve(self, mut b: MatMut<'_, T>) {
        let [n, count] = b.shape();
        if count == 1 {
            return self.by_columns(b);
        }
        if n <= TRIANGLE_LEAF {
            return self.leaf(b.as_mut());
        }
        let half = (n / 2).next_multiple_of(32);
        let [top, upper, lower, bottom] = self.a.split(half, half);
        let (b_top, b_bottom) = b.split_rows(half);
        // The rows of `source` depend on no others. Those of `target` depend on them through `link`.
        let (first, mut source, link, second, mut target) = match self.triangle {
            Triangle::Lower => (top, b_top, lower, bottom, b_bottom),
            Triangle::Upper => (bottom, b_bottom, upper, top, b_top),
        };
        let solve = self.action == Action::Solve;
        if solve {
            Triangular { a: first, ..self }.halve(source.as_mut());
        } else {
            Triangular { a: second, ..self }.halve(target.as_mut());
        }
        let sign = if solve { -T::ONE } else { T::ONE };
        gemm::general(Product::new(sign, link, source.as_ref(), [self.conj, false], T::ONE), target.as_mut());
        if solve {
            Triangular { a: second, ..self }.halve(target);
        } else {
            Triangular { a: first, ..self }.halve(source);
        }
    }

    fn by_columns(self, mut b: MatMut<'_, T>) {
        let a = Stored::triangle(self.a, self.triangle);
        for j in 0..b.shape()[1] {
            structured::triangular(self.action, a, self.conj, self.diag, b.as_mut().col(j));
        }
    }

    #[inline(never)]
    fn leaf(self, mut b: MatMut<'_, T>) {
        let ([n, count], geometry, solve) = (b.shape(), Geometry::of::<T>(), self.action == Action::Solve);
        // Lines that are far apart fall into few sets of the cache, so a triangle that is used often moves.
        let line_step = self.a.strides()[0].unsigned_abs().max(self.a.strides()[1].unsigned_abs());
        let moves = n > 32 && count > 2 * geometry.height && line_step * size_of::<T>() > SCATTERED_BYTES;
        let (a_step, panel_len) = (leading_dimension::<T>(n), geometry.height * n);
        let mut scratch = Scratch::<T>::or_panic(panel_len + a_step + if moves { a_step * n } else { 0 });
        let (panel, rest) = scratch.split_at_mut(panel_len);
        let (diagonal, rest) = rest.split_at_mut(a_step);

        let mut a = self.a;
        if moves {
            let down = a.runs_down();
            let moved = MatMut::col_major(rest, [a_step, n]).block(..n, ..);
            let mut moved = if down { moved } else { moved.t() };
            merge_matrix(a, T::ZERO, moved.as_mut(), Band::of(self.triangle));
            a = moved.into_ref();
        }
        let upper = self.triangle == Triangle::Upper;
        if upper {
            a = a.reverse_rows().reverse_cols();
        }
        let unit = self.diag == Diagonal::Unit;
        if !unit {
            let mut invertible = true;
            for (to, from) in diagonal.iter_mut().zip(a.diagonal().iter()) {
                *to = if solve { T::ONE.divide(from.conj_if(self.conj)) } else { from.conj_if(self.conj) };
                invertible &= (to.abs1() >= Real::MIN_POSITIVE) & (to.abs1() <= Real::MAX);
            }
            if solve && !invertible {
                // A reciprocal is out of range, where the quotients may not be.
                return self.by_columns(b);
            }
        }

        let (width, corner_kernel) = (WIDTH / T::PARTS, corner_kernel::<T>());
        for cols in chunks(0..count, geometry.height) {
            let rows = cols.len();
            let mut sides = b.as_mut().block(.., cols).t();
            let mut packed = MatMut::col_major(panel, [geometry.height, n]).block(..rows, ..);
            copy(sides.as_ref(), packed.as_mut());
            let mut x = if upper { packed.as_mut().reverse_cols() } else { packed.as_mut() };
            let (first, x_step) = (x.as_mut_ptr(), x.strides()[1]);
            let corners = n.div_ceil(width);
            for index in 0..corners {
                let i = width * if solve { index } else { corners - 1 - index };
                let (order, own) = (width.min(n - i), step(first, i, x_step).cast_mut());
                let sign = if solve { -T::ONE } else { T::ONE };
                let product = Product::new(
                    sign,
                    x.as_ref().block(.., ..i),
                    a.block(i..i + order, ..i).t(),
                    [false, self.conj],
                    T::ONE,
                );
                let earlier = Tile::new(&product, own, x_step);
                let corner = Corner {
                    solve,
                    a: a.block(i..i + order, i..i + order),
                    conj: self.conj,
                    diagonal: (!unit).then(|| &diagonal[i..i + order]),
                    x: own,
                    x_step,
                    rows,
                };
                // SAFETY: both touch `rows` lanes of columns of `x`. The tile reads those before `i`,
                // and the triangle to the left of the corner.
                unsafe {
                    if !solve {
                        corner_kernel(&corner);
                    }
                    if i > 0 {
                        kernel::<T>(geometry, rows, order)(&earlier);
                    }
                    if solve {
                        corner_kernel(&corner);
                    }
                }
            }
            copy(packed.as_ref(), sides.as_mut());
        }
    }
}

/// A lower triangle no wider than a tile, and the packed unknowns that it acts on.
struct Corner<'a, T> {
    solve: bool,
    a: Mat<'a, T>,
    conj: bool,
    /// Conjugated as needed, and inverted for a solve. `None` stands for ones.
    diagonal: Option<&'a [T]>,
    x: *mut T,
    x_step: isize,
    rows: usize,
}

multiversion! {
    fn corner_kernel[T][T: Scalar] = apply_corner(corner: &Corner<'_, T>);
}

#[inline(always)]
unsafe fn apply_corner<I: Registers, T: Scalar>(corner: &Corner<'_, T>) {
    // SAFETY: the caller has checked the level, and `corner` describes valid unknowns.
    unsafe { if corner.solve { substitute::<I, T, true>(corner) } else { substitute::<I, T, false>(corner) } }
}

#[inline(always)]
#[allow(clippy::needless_range_loop)]
unsafe fn substitute<I: Registers, T: Scalar, const SOLVE: bool>(corner: &Corner<'_, T>) {
    let Corner { a, conj, diagonal, x, x_step, rows, .. } = *corner;
    let (lanes, len, order) = (Register::<T, I>::LANES, rows * T::PARTS, a.shape()[0]);
    let mut at = 0;
    while at < len {
        // SAFETY: only `len` lanes of `order` columns are touched, and only the triangle is read.
        unsafe {
            // What later rows need of each row: its solution, negated, or else its value before the product.
            let mut known = [Register::<T, I>::zero(); WIDTH];
            for i in 0..WIDTH / T::PARTS {
                if i < order {
                    let unknowns = step(x, i, x_step).cast::<T::Real>().add(at).cast_mut();
                    let old = Register::<T, I>::load_partial(unknowns, len - at);
                    let mut new = old;
                    if let (Some(diagonal), false) = (diagonal, SOLVE) {
                        new = Factor::new(new, *diagonal.get_unchecked(i), false).apply(new);
                    }
                    for j in 0..i {
                        new = Factor::new(new, (*a.ptr_at(i, j)).conj_if(conj), false).mul_add(known[j], new);
                    }
                    if let (Some(diagonal), true) = (diagonal, SOLVE) {
                        new = Factor::new(new, *diagonal.get_unchecked(i), false).apply(new);
                    }
                    new.store_partial(unknowns, len - at);
                    known[i] = if SOLVE { -new } else { old };
                }
            }
        }
        at += lanes;
    }
}
