//! Band, symmetric and triangular routines, each written once over [`Stored`].
//!
//! They go line by line, with an `axpy` or a `dot` on each. A large full triangle is cut into panels
//! first, so that `gemv` does most of the work, or has a kernel of its own.

use std::ops::Range;

use ndium_host::options::Band;
use ndium_host::tuning::level2::{PANEL, SHORT_LINE, SYMV_FROM};

use super::gemv::gemv;
use super::symv::Symmetric;
use crate::level1::{sum, update};
use crate::level2::Action;
use crate::transfer::rescale;
use crate::{Diagonal, Mat, Scalar, Stored, StoredMut, Strided, StridedMut, Symmetry, Triangle};

#[inline(always)]
fn add_line<T: Scalar>(alpha: T, line: Strided<'_, T>, conj: bool, mut y: StridedMut<'_, T>) {
    if line.len() < SHORT_LINE {
        y.iter_mut().zip(line.iter()).for_each(|(y, a)| *y += alpha * a.conj_if(conj));
    } else {
        update::add_scaled(alpha, line, conj, y);
    }
}

#[inline(always)]
fn dot_line<T: Scalar>(line: Strided<'_, T>, conj: bool, x: Strided<'_, T>) -> T {
    if line.len() < SHORT_LINE {
        line.iter().zip(x.iter()).fold(T::ZERO, |total, (a, &x)| total + a.conj_if(conj) * x)
    } else {
        sum::dot(line, conj, x)
    }
}

fn check<T>(routine: &str, a: Stored<'_, T>, x: usize, y: usize) {
    let [m, n] = a.shape();
    assert!(x == n && y == m, "{routine}: a {m}x{n} matrix does not match vectors of lengths {x} and {y}");
}

/// Line `j` of a triangle: the diagonal element, and the rows and elements of the rest.
#[inline(always)]
fn split_line<T>(a: Stored<'_, T>, lower: bool, j: usize) -> (Strided<'_, T>, Range<usize>, Strided<'_, T>) {
    let (rows, line) = a.line(j);
    if lower {
        (line.part(..1), j + 1..rows.end, line.part(1..))
    } else {
        (line.part(line.len() - 1..), rows.start..j, line.part(..line.len() - 1))
    }
}

/// Panel `index` of a full triangle: its columns, its diagonal block, and the rows and elements of the rest.
fn panel<T>(
    a: Mat<'_, T>,
    lower: bool,
    index: usize,
) -> (Range<usize>, Stored<'_, T>, Range<usize>, Mat<'_, T>) {
    let n = a.shape()[0];
    let cols = index * PANEL..n.min((index + 1) * PANEL);
    let (triangle, rows) =
        if lower { (Triangle::Lower, cols.end..n) } else { (Triangle::Upper, 0..cols.start) };
    let corner = Stored::triangle(a.block(cols.clone(), cols.clone()), triangle);
    (cols.clone(), corner, rows.clone(), a.block(rows, cols))
}

pub(crate) fn gbmv<T: Scalar>(
    alpha: T,
    a: Stored<'_, T>,
    conj: bool,
    x: Strided<'_, T>,
    beta: T,
    mut y: StridedMut<'_, T>,
) {
    check("gbmv", a, x.len(), y.len());
    rescale(beta, y.as_mut().into_col(), Band::ALL);
    if alpha == T::ZERO {
        return;
    }
    let (a, transposed) = a.by_lines();
    for j in 0..a.shape()[1] {
        let (rows, line) = a.line(j);
        if transposed {
            y[j] += alpha * dot_line(line, conj, x.part(rows));
        } else {
            add_line(alpha * x[j], line, conj, y.as_mut().part(rows));
        }
    }
}

pub(crate) fn symv<T: Scalar>(
    symmetry: Symmetry,
    alpha: T,
    a: Stored<'_, T>,
    conj: bool,
    x: Strided<'_, T>,
    beta: T,
    mut y: StridedMut<'_, T>,
) {
    check("symv", a, x.len(), y.len());
    let (lower, hermitian, n) = (a.is_lower("symv"), symmetry == Symmetry::Hermitian, x.len());
    rescale(beta, y.as_mut().into_col(), Band::ALL);
    if alpha == T::ZERO {
        return;
    }
    // The transpose of a Hermitian matrix is its conjugate.
    let (a, transposed) = a.by_lines();
    let conj = conj ^ (hermitian && transposed);
    if let Some(a) = a.as_full().filter(|a| n >= SYMV_FROM && a.strides()[0] == 1) {
        return Symmetric { a, lower, conj, hermitian }.add_product(alpha, x, y);
    }
    for j in 0..n {
        let (diagonal, rows, rest) = split_line(a, lower, j);
        let own = if hermitian { x[j].scale(diagonal[0].re()) } else { x[j] * diagonal[0].conj_if(conj) };
        y[j] += alpha * (own + dot_line(rest, conj ^ hermitian, x.part(rows.clone())));
        add_line(alpha * x[j], rest, conj, y.as_mut().part(rows));
    }
}

/// `x = A x` or `x = A^-1 x`.
///
/// A solve must meet each element after those it depends on, and a product before them. The step for
/// a stored column spreads `x[j]` over the rest; that for a stored row gathers the rest into `x[j]`.
pub(crate) fn triangular<T: Scalar>(
    action: Action,
    a: Stored<'_, T>,
    conj: bool,
    diag: Diagonal,
    mut x: StridedMut<'_, T>,
) {
    let (solve, n) = (action == Action::Solve, x.len());
    let routine = if solve { "trsv" } else { "trmv" };
    check(routine, a, n, n);
    let (lower, (a, gathers)) = (a.is_lower(routine), a.by_lines());
    let ordered =
        |count: usize| (0..count).map(move |i| if (lower != gathers) == solve { i } else { count - 1 - i });
    let (sign, diagonal_first) = (if solve { -T::ONE } else { T::ONE }, solve != gathers);

    if let Some(a) = a.as_full().filter(|_| n > PANEL) {
        for index in ordered(n.div_ceil(PANEL)) {
            let (cols, corner, rows, rest) = panel(a, lower, index);
            let corner = if gathers { corner.t() } else { corner };
            let (before, after) = x.as_mut().split(if lower { rows.start } else { rows.end });
            let (mut near, far) =
                if lower { (before.part(cols), after) } else { (after.part(..cols.len()), before) };
            if diagonal_first {
                triangular(action, corner, conj, diag, near.as_mut());
            }
            if gathers {
                gemv(sign, rest.t(), conj, far.as_ref(), T::ONE, near.as_mut());
            } else {
                gemv(sign, rest, conj, near.as_ref(), T::ONE, far);
            }
            if !diagonal_first {
                triangular(action, corner, conj, diag, near);
            }
        }
        return;
    }
    for j in ordered(n) {
        let (diagonal, rows, rest) = split_line(a, lower, j);
        let on_diagonal = |x: T| match diag {
            Diagonal::Unit => x,
            Diagonal::Stored if solve => x.divide(diagonal[0].conj_if(conj)),
            Diagonal::Stored => x * diagonal[0].conj_if(conj),
        };
        let old = x[j];
        x[j] = if gathers {
            let others = dot_line(rest, conj, x.as_ref().part(rows));
            if solve { on_diagonal(old - others) } else { on_diagonal(old) + others }
        } else {
            let new = on_diagonal(old);
            add_line(if solve { -new } else { old }, rest, conj, x.as_mut().part(rows));
            new
        };
    }
}

/// `A += alpha x x'`, or with `y`, `A += alpha x y' + (alpha x y')'`.
pub(crate) fn rank_update<T: Scalar>(
    symmetry: Symmetry,
    alpha: T,
    x: Strided<'_, T>,
    y: Option<Strided<'_, T>>,
    mut a: StoredMut<'_, T>,
) {
    check(if y.is_some() { "syr2" } else { "syr" }, a.as_ref(), x.len(), y.unwrap_or(x).len());
    let hermitian = T::COMPLEX && symmetry == Symmetry::Hermitian;
    let alpha = if hermitian && y.is_none() { T::from_real(alpha.re()) } else { alpha };
    if alpha == T::ZERO {
        return;
    }
    // Rows of a Hermitian matrix get the conjugate of what its columns would.
    let conj = hermitian && a.as_ref().by_lines().1;
    for j in 0..x.len() {
        let (rows, mut line) = a.as_mut().line(j);
        let weight = alpha * y.unwrap_or(x)[j].conj_if(hermitian);
        add_line(weight.conj_if(conj), x.part(rows.clone()), conj, line.as_mut());
        if let Some(y) = y {
            add_line((alpha * x[j]).conj_if(hermitian ^ conj), y.part(rows.clone()), conj, line.as_mut());
        }
        if hermitian {
            line[j - rows.start] = T::from_real(line[j - rows.start].re());
        }
    }
}
