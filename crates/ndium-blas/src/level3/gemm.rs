//! Choosing the route for a floating-point product.

use ndium_host::options::Band;
use ndium_host::partition::{chunk_size, chunks};
use ndium_host::scratch::{Scratch, leading_dimension};
use ndium_host::threads;
use ndium_host::tuning::level3::{
    DOTS_UP_TO, GRAM_FROM, SMALL, SPLIT_DEPTH, SPLIT_ORDER, STAGE, TRANSPOSED_FROM, is_few_dots,
};

use super::tile::Geometry;
use super::{Product, SHORT, blocked, check, points};
use crate::level2::gemv::{gemv, gemv_conj_x};
use crate::partial_sums::sum_in_parts;
use crate::transfer::{copy, merge_matrix, rescale, widen_matrix};
use crate::{Element, Float, MatMut, Scalar, Triangle};

/// The product, for the types with kernels.
#[inline(always)]
pub(crate) fn multiply<T: Scalar>(mut product: Product<'_, T>, mut c: MatMut<'_, T>) {
    check("gemm", product.a.shape(), product.b.shape(), c.shape());
    if c.strides()[0] != 1 {
        (product, c) = (product.t(), c.t());
    }
    let [m, n, k] = product.sizes();
    let small = c.strides()[0] == 1 && blocked::is_small::<T>([m, n, k]) && k > 0 && product.alpha != T::ZERO;
    if small && product.keep == Band::ALL && m.min(n) > usize::from(k > SHORT) {
        blocked::small(&product, c);
    } else if small && product.keep != Band::ALL && product.a.strides()[0] == 1 {
        blocked::small_part(&product, c);
    } else {
        route(product, c);
    }
}

/// [`multiply`] as one function, for callers that are not worth a copy of its small cases.
#[inline(never)]
pub(super) fn general<T: Scalar>(product: Product<'_, T>, c: MatMut<'_, T>) {
    multiply(product, c);
}

#[inline(never)]
fn route<T: Scalar>(mut product: Product<'_, T>, mut c: MatMut<'_, T>) {
    if product.sizes().contains(&0) || product.alpha == T::ZERO {
        return rescale(product.beta, c, product.keep);
    }
    if !c.runs_down() {
        (product, c) = (product.t(), c.t());
    }
    let ([m, n, k], whole) = (product.sizes(), product.keep.cover(c.shape()));
    if whole {
        let as_points = |product: Product<'_, T>, c: MatMut<'_, T>| {
            product.beta == T::ZERO && points::try_multiply(product.alpha, product.a, product.b, c)
        };
        if as_points(product.t(), c.as_mut().t()) || as_points(product, c.as_mut()) {
            return;
        }
        if c.strides()[0] < 0 {
            (product.a, c) = (product.a.reverse_rows(), c.reverse_rows());
        }
        if n == 1 && (k > SHORT || m > SMALL[1]) {
            return by_columns(&product, c);
        }
        if let Some(hermitian) = gram_symmetry(&product) {
            route(Product { keep: Band::of(Triangle::Lower), ..product }, c.as_mut());
            return mirror(c, hermitian);
        }
    }
    if product.a.strides()[1] < 0 && product.b.strides()[0] < 0 {
        (product.a, product.b) = (product.a.reverse_cols(), product.b.reverse_rows());
    }
    if m.max(n) <= SPLIT_ORDER && k >= (2 * SPLIT_DEPTH).max(16 * m.max(n)) {
        let least = (blocked::volume_per_thread::<T>() / (m.max(8) * n)).max(SPLIT_DEPTH);
        return sum_in_parts(k, least, product.beta, c, product.keep, &|inner, sum| {
            let product = product.terms(inner, T::ZERO);
            if is_dots(&product) { by_columns(&product, sum) } else { blocked::sequential(&product, sum) }
        });
    }
    if whole && is_dots(&product) && m * k <= DOTS_UP_TO {
        return by_columns(&product, c);
    }
    // Registers run down the columns of `C`. Across its rows they are fuller, if `B` runs that way.
    let few_rows = 2 * m <= Geometry::of::<T>().lanes
        && n >= TRANSPOSED_FROM[0]
        && k >= TRANSPOSED_FROM[1]
        && product.b.strides()[1] == 1;
    if few_rows {
        return staged(&product.t(), c.t());
    }
    if c.strides()[0] == 1 { blocked::parallel(&product, c) } else { staged(&product, c) }
}

/// Whether the product is a few dot products of long contiguous lines, so that packing would be most of it.
fn is_dots<T: Scalar>(product: &Product<'_, T>) -> bool {
    let [m, n, k] = product.sizes();
    let contiguous = product.a.strides()[1] == 1 && product.b.strides()[0] == 1;
    contiguous && is_few_dots([m, n, k]) && product.keep.cover([m, n])
}

/// One `gemv` for each column.
fn by_columns<T: Scalar>(product: &Product<'_, T>, mut c: MatMut<'_, T>) {
    let Product { alpha, a, b, conj: [conj_a, conj_b], beta, .. } = *product;
    for j in 0..c.shape()[1] {
        let apply = if T::COMPLEX && conj_b { gemv_conj_x } else { gemv };
        apply(alpha, a, conj_a, b.col(j), beta, c.as_mut().col(j));
    }
}

/// If the result is `A A'` and large enough to compute half of, whether it is Hermitian.
fn gram_symmetry<T: Scalar>(product: &Product<'_, T>) -> Option<bool> {
    let Product { alpha, a, b, conj, beta, .. } = *product;
    let transposed = a.as_ptr() == b.as_ptr() && a.shape() == b.t().shape() && a.strides() == b.t().strides();
    let hermitian = T::COMPLEX && conj[0] != conj[1];
    let symmetric = transposed && beta == T::ZERO && (!hermitian || alpha.im() == T::Real::ZERO);
    (symmetric && a.shape()[0] >= GRAM_FROM[0] && a.shape()[1] >= GRAM_FROM[1]).then_some(hermitian)
}

/// Fills the strict upper triangle of `c` from the lower.
pub(super) fn mirror<T: Scalar>(mut c: MatMut<'_, T>, hermitian: bool) {
    let n = c.shape()[0];
    if n <= 8 {
        for j in 0..n {
            let (left, right) = c.as_mut().split_cols(j);
            crate::level1::update::copy(left.as_ref().row(j), right.col(0).part(..j));
            if hermitian {
                c.as_mut().col(j).part(..j).iter_mut().for_each(|x| *x = x.conj());
            }
        }
        return;
    }
    let half = (n / 2).next_multiple_of(8);
    let [top, mut upper, lower, bottom] = c.split(half, half);
    copy(lower.as_ref().t(), upper.as_mut());
    if hermitian {
        (0..n - half).for_each(|j| upper.as_mut().col(j).iter_mut().for_each(|x| *x = x.conj()));
    }
    mirror(top, hermitian);
    mirror(bottom, hermitian);
}

/// The product for a `C` that the kernels cannot write, through blocks that they can.
fn staged<T: Scalar>(product: &Product<'_, T>, c: MatMut<'_, T>) {
    let [m, n] = c.shape();
    let size = [m.min(STAGE * STAGE / n.clamp(64, STAGE)), n.min(STAGE)];
    threads::for_each_block(c, size, &|rows, cols, c| {
        let (product, step) = (product.block(rows, cols), leading_dimension::<T>(c.shape()[0]));
        let mut scratch = Scratch::or_panic(step * c.shape()[1]);
        let mut sum = scratch.matrix(c.shape(), step);
        blocked::parallel(&Product { beta: T::ZERO, ..product }, sum.as_mut());
        merge_matrix(sum.as_ref(), product.beta, c, product.keep);
    });
}

/// The product for `f16` and `bf16`: blocks are converted, and each sum is rounded once.
pub(crate) fn multiply_half<T: Float<Wide = f32>>(mut product: Product<'_, T>, mut c: MatMut<'_, T>) {
    check("gemm", product.a.shape(), product.b.shape(), c.shape());
    let (alpha, beta) = (product.alpha.to_wide(), product.beta.to_wide());
    if product.sizes().contains(&0) || alpha == 0.0 {
        return rescale(beta, c, Band::ALL);
    }
    if !c.runs_down() {
        (product, c) = (product.t(), c.t());
    }
    let [m, n, k] = product.sizes();
    if n == 1 {
        return gemv(alpha, product.a, false, product.b.col(0), beta, c.col(0));
    }
    let wide_product = |product: Product<'_, T>, mut sum: MatMut<'_, f32>| {
        let [m, n, k] = product.sizes();
        let mut scratch = Scratch::or_panic((m + n) * k.min(STAGE));
        let (a, b) = scratch.split_at_mut(m * k.min(STAGE));
        for inner in chunks(0..k, STAGE) {
            let (beta, terms) = (if inner.start == 0 { 0.0 } else { 1.0 }, product.terms(inner, T::ZERO));
            let (a, b) = (widen_matrix(terms.a, a), widen_matrix(terms.b, b));
            crate::gemm(alpha, a, crate::Conj::No, b, crate::Conj::No, beta, sum.as_mut());
        }
    };
    if m.max(n) <= SPLIT_ORDER && k >= 4 * SPLIT_DEPTH {
        let task = &|inner, sum: MatMut<'_, f32>| wide_product(product.terms(inner, T::ZERO), sum);
        return sum_in_parts(k, 2 * SPLIT_DEPTH, beta, c, Band::ALL, task);
    }
    let size = [m, n].map(|len| chunk_size(len, len.div_ceil(STAGE), 16));
    threads::for_each_block(c, size, &|rows, cols, c| {
        let step = leading_dimension::<f32>(rows.len());
        let mut scratch = Scratch::or_panic(step * cols.len());
        let mut sum = scratch.matrix(c.shape(), step);
        wide_product(product.block(rows, cols), sum.as_mut());
        merge_matrix(sum.as_ref(), beta, c, Band::ALL);
    });
}
