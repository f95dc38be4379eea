//! Products with a symmetric or Hermitian factor or result.

use ndium_host::options::Band;
use ndium_host::partition::chunks;
use ndium_host::scratch::{Scratch, leading_dimension};
use ndium_host::tuning::level3::STAGE;

use super::gemm::{general, mirror};
use super::{Product, check};
use crate::transfer::{merge_matrix, rescale};
use crate::{Mat, MatMut, Scalar, Side, Symmetry, Triangle};

/// The product on one triangle of a square `C`.
pub(crate) fn on_triangle<T: Scalar>(
    routine: &str,
    triangle: Triangle,
    product: Product<'_, T>,
    c: MatMut<'_, T>,
) {
    let [m, n] = c.shape();
    assert!(m == n, "{routine}: a {m}x{n} result is not square");
    check(routine, product.a.shape(), product.b.shape(), c.shape());
    general(Product { keep: Band::of(triangle), ..product }, c);
}

fn make_diagonal_real<T: Scalar>(c: MatMut<'_, T>) {
    c.diagonal().iter_mut().for_each(|x| *x = T::from_real(x.re()));
}

/// `C = alpha A A' + beta C`, or with `b`, `C = alpha A B' + (alpha A B')' + beta C`.
#[allow(clippy::too_many_arguments)]
pub(crate) fn rank_update<T: Scalar>(
    symmetry: Symmetry,
    triangle: Triangle,
    mut alpha: T,
    a: Mat<'_, T>,
    b: Option<Mat<'_, T>>,
    conj: bool,
    mut beta: T,
    mut c: MatMut<'_, T>,
) {
    let (routine, hermitian) =
        (if b.is_some() { "syr2k" } else { "syrk" }, T::COMPLEX && symmetry == Symmetry::Hermitian);
    check(routine, a.shape(), b.unwrap_or(a).t().shape(), c.shape());
    if hermitian {
        (alpha, beta) = (if b.is_some() { alpha } else { T::from_real(alpha.re()) }, T::from_real(beta.re()));
        if beta == T::ONE && (alpha == T::ZERO || a.shape()[1] == 0) {
            return;
        }
        if beta != T::ZERO {
            make_diagonal_real(c.as_mut());
        }
    }
    let conj = [conj, conj ^ hermitian];
    on_triangle(routine, triangle, Product::new(alpha, a, b.unwrap_or(a).t(), conj, beta), c.as_mut());
    if let Some(b) = b {
        on_triangle(
            routine,
            triangle,
            Product::new(alpha.conj_if(hermitian), b, a.t(), conj, T::ONE),
            c.as_mut(),
        );
    }
    if hermitian {
        make_diagonal_real(c);
    }
}

/// The product in which `product.a` is symmetric and stands on `side`.
pub(crate) fn symm<T: Scalar>(
    symmetry: Symmetry,
    side: Side,
    mut triangle: Triangle,
    product: Product<'_, T>,
    mut c: MatMut<'_, T>,
) {
    let Product { alpha, mut a, mut b, conj: [mut conj, _], beta, .. } = product;
    let (hermitian, [rows, n]) = (T::COMPLEX && symmetry == Symmetry::Hermitian, a.shape());
    assert!(rows == n, "symm: a {rows}x{n} matrix is not square");
    match side {
        Side::Left => check("symm", a.shape(), b.shape(), c.shape()),
        Side::Right => {
            check("symm", b.shape(), a.shape(), c.shape());
            (a, triangle, b, c) = (a.t(), triangle.t(), b.t(), c.t());
        }
    }
    if alpha == T::ZERO || c.shape().contains(&0) {
        return rescale(beta, c, Band::ALL);
    }
    if triangle == Triangle::Upper {
        (a, conj) = (a.t(), conj ^ hermitian);
    }
    let step = leading_dimension::<T>(n.min(STAGE));
    let mut scratch = Scratch::<T>::or_panic(step * n.min(STAGE));
    for rows in chunks(0..n, STAGE) {
        let mut full = scratch.matrix([rows.len(); 2], step);
        merge_matrix(a.block(rows.clone(), rows.clone()), T::ZERO, full.as_mut(), Band::of(Triangle::Lower));
        mirror(full.as_mut(), hermitian);
        if hermitian {
            make_diagonal_real(full.as_mut());
        }
        let mut add = |a: Mat<'_, T>, conj: bool, inner: std::ops::Range<usize>, beta: T| {
            general(
                Product::new(alpha, a, b.block(inner, ..), [conj, false], beta),
                c.as_mut().block(rows.clone(), ..),
            );
        };
        add(full.as_ref(), conj, rows.clone(), beta);
        add(a.block(rows.clone(), ..rows.start), conj, 0..rows.start, T::ONE);
        add(a.block(rows.end.., rows.clone()).t(), conj ^ hermitian, rows.end..n, T::ONE);
    }
}
