use fastrand::Rng;
use ndium_blas::*;

use crate::level2::{symmetric, triangular};
use crate::reference::*;

/// Orders and widths that reach the halved, packed, split and threaded paths, then small ones.
fn sizes(rng: &mut Rng) -> Vec<[usize; 2]> {
    let mut sizes = [[290, 37], [131, 150], [100, 270], [200, 2]].repeat(4);
    sizes.extend((0..150).map(|_| [rng.usize(..40), rng.usize(..70)]));
    sizes
}

#[test]
fn triangular_products_and_solves() {
    fn check<T: Scalar>() {
        let rng = &mut Rng::with_seed(15);
        for [n, count] in sizes(rng) {
            let (side, triangle) =
                (pick(rng, [Side::Left, Side::Right]), pick(rng, [Triangle::Lower, Triangle::Upper]));
            let (diag, conj, alpha) =
                (pick(rng, [Diagonal::Unit, Diagonal::Stored]), rng.bool().into(), weight::<T>(rng));
            let (a, stored) = triangular::<T>(rng, n, triangle, diag);
            let x = Plain::random::<T>(rng, if side == Side::Left { [n, count] } else { [count, n] });
            let product = if side == Side::Left { a.conj(conj).times(&x) } else { x.times(&a.conj(conj)) };
            let held = Held::<T>::new(rng, &stored.only(triangle));
            let (mut forward, mut back) =
                (Held::new(rng, &x.unread_if_zero(alpha)), Held::new(rng, &product));
            trmm(side, triangle, diag, round(alpha), held.view(), conj, forward.view_mut());
            trsm(side, triangle, diag, round(alpha), held.view(), conj, back.view_mut());
            forward.check(&product.blend(alpha, ZERO, &x), "trmm");
            back.check(&x.blend(alpha, ZERO, &x), "trsm");
        }
    }
    for_types!(check);
}

#[test]
fn a_diagonal_without_a_reciprocal_still_solves() {
    let (tiny, mut b) = (1e-310, [2e-310, 3e-310]);
    let a = [tiny];
    trsm(
        Side::Left,
        Triangle::Lower,
        Diagonal::Stored,
        1.0,
        Mat::row_major(&a, [1, 1]),
        Conj::No,
        MatMut::row_major(&mut b, [1, 2]),
    );
    assert_eq!(b, [2e-310 / tiny, 3e-310 / tiny]);
}

#[test]
fn symmetric_factors() {
    fn check<T: Scalar>() {
        let rng = &mut Rng::with_seed(16);
        for [n, count] in sizes(rng) {
            let (side, triangle) =
                (pick(rng, [Side::Left, Side::Right]), pick(rng, [Triangle::Lower, Triangle::Upper]));
            let symmetry = pick(rng, [Symmetry::Symmetric, Symmetry::Hermitian]);
            let ((a, stored), alpha, beta) =
                (symmetric::<T>(rng, n, symmetry), weight::<T>(rng), weight::<T>(rng));
            let shape = if side == Side::Left { [n, count] } else { [count, n] };
            let (b, c) = (Plain::random::<T>(rng, shape), Plain::random::<T>(rng, shape));
            let (held_a, held_b) = (Held::<T>::new(rng, &stored.only(triangle)), Held::new(rng, &b));
            let mut result = Held::new(rng, &c.unread_if_zero(beta));
            symm(
                symmetry,
                side,
                triangle,
                round(alpha),
                held_a.view(),
                held_b.view(),
                round(beta),
                result.view_mut(),
            );
            let product = if side == Side::Left { a.times(&b) } else { b.times(&a) };
            result.check(&product.blend(alpha, beta, &c), "symm");
        }
    }
    for_types!(check);
}

#[test]
fn symmetric_results() {
    fn check<T: Scalar>() {
        let rng = &mut Rng::with_seed(17);
        for [n, k] in sizes(rng).into_iter().chain([[19, 4500], [19, 4500], [600, 9], [600, 9]]) {
            let (triangle, conj) = (pick(rng, [Triangle::Lower, Triangle::Upper]), rng.bool().into());
            let symmetry = pick(rng, [Symmetry::Symmetric, Symmetry::Hermitian]);
            let adjoint = |x: &Plain| x.t().conj((symmetry == Symmetry::Hermitian).into());
            let (a, b) = (Plain::random::<T>(rng, [n, k]), Plain::random::<T>(rng, [n, k]));
            let (held_a, held_b) = (Held::<T>::new(rng, &a), Held::<T>::new(rng, &b));
            let (a, b, (c, _)) = (a.conj(conj), b.conj(conj), symmetric::<T>(rng, n, symmetry));
            let (alpha, real_alpha, beta) = (weight::<T>(rng), weight::<f64>(rng), weight::<f64>(rng));
            // The other triangle holds a number, so that adding to it would show.
            let fenced = |x: &Plain| x.map(|i, j, x| if is_in(triangle, i, j) { x } else { 0.5 * ONE });
            let [mut one, mut two, mut general] =
                [(); 3].map(|()| Held::new(rng, &fenced(&c.unread_if_zero(beta))));

            syrk(symmetry, triangle, round(real_alpha), held_a.view(), conj, round(beta), one.view_mut());
            one.check(&fenced(&a.times(&adjoint(&a)).blend(real_alpha, beta, &c)), "syrk");

            syr2k(
                symmetry,
                triangle,
                round(alpha),
                held_a.view(),
                held_b.view(),
                conj,
                round(beta),
                two.view_mut(),
            );
            let half = a.times(&adjoint(&b)).blend(alpha, ZERO, &c);
            two.check(&fenced(&half.blend(ONE, ONE, &adjoint(&half)).blend(ONE, beta, &c)), "syr2k");

            gemmt(
                triangle,
                round(alpha),
                held_a.view(),
                conj,
                held_b.view().t(),
                conj,
                round(beta),
                general.view_mut(),
            );
            general.check(&fenced(&a.times(&b.t()).blend(alpha, beta, &c)), "gemmt");
        }
    }
    for_types!(check);
}

#[test]
fn copies_between_layouts() {
    fn check<T: Scalar>() {
        let rng = &mut Rng::with_seed(18);
        for _ in 0..300 {
            let shape = [rng.usize(..80), rng.usize(..40)];
            let a = Plain::random::<T>(rng, shape);
            let mut to = Held::<T>::new(rng, &a.unread_if_zero(ZERO));
            copy_matrix(Held::new(rng, &a).view(), to.view_mut());
            to.check(&a, "copy_matrix");
        }
    }
    for_types!(check);
}
