use fastrand::Rng;
use ndium_blas::*;

use crate::reference::*;

#[test]
fn full_products() {
    fn check<T: Float>() {
        let rng = &mut Rng::with_seed(11);
        let large = [[600, 501], [9000, 5], [7, 9000], [40, 4200], [4100, 33], [130, 1025]].repeat(LAYOUTS);
        for case in 0..500 {
            let [m, n] = large.get(case).copied().unwrap_or_else(|| [rng.usize(..150), rng.usize(..40)]);
            let (a, x, y) = (
                Plain::random::<T>(rng, [m, n]),
                Plain::random::<T>(rng, [n, 1]),
                Plain::random::<T>(rng, [m, 1]),
            );
            let (alpha, beta, conj) = (weight::<T>(rng), weight::<T>(rng), rng.bool().into());
            let held_a = Held::<T>::in_layout(rng, &a.unread_if_zero(alpha), case / 6 % LAYOUTS);
            let (held_x, mut held_y) = (Held::new(rng, &x), Held::new(rng, &y.unread_if_zero(beta)));
            gemv(round(alpha), held_a.view(), conj, held_x.vector(), round(beta), held_y.vector_mut());
            held_y.check(&a.conj(conj).times(&x).blend(alpha, beta, &y), "gemv");
        }
    }
    for_types!(floats check);
}

#[test]
fn band_products() {
    fn check<T: Scalar>() {
        let rng = &mut Rng::with_seed(12);
        for _ in 0..200 {
            let [m, n, below, above] = [50, 50, 25, 25].map(|most| rng.usize(..most));
            let inside = |i: usize, j: usize| i <= j + below && j <= i + above;
            let mut a = Plain::random::<T>(rng, [m, n]).map(|i, j, x| if inside(i, j) { x } else { ZERO });
            let held = Held::<T>::new(rng, &bands(&a, below, above));
            let mut stored = Stored::band(held.view(), m, above);
            if rng.bool() {
                (a, stored) = (a.t(), stored.t());
            }
            let (x, y) = (Plain::random::<T>(rng, [a.shape[1], 1]), Plain::random::<T>(rng, [a.shape[0], 1]));
            let (alpha, beta, conj) = (weight::<T>(rng), weight::<T>(rng), rng.bool().into());
            let (held_x, mut held_y) = (Held::new(rng, &x), Held::new(rng, &y.unread_if_zero(beta)));
            gbmv(round(alpha), stored, conj, held_x.vector(), round(beta), held_y.vector_mut());
            held_y.check(&a.conj(conj).times(&x).blend(alpha, beta, &y), "gbmv");
        }
    }
    for_types!(check);
}

fn bands(a: &Plain, below: usize, above: usize) -> Plain {
    let element =
        |row: usize, j: usize| (row + j).checked_sub(above).filter(|&i| i < a.shape[0]).map(|i| a.at(i, j));
    Plain::new([below + above + 1, a.shape[1]], |row, j| element(row, j).unwrap_or(NAN))
}

fn packed(a: &Plain, triangle: Triangle) -> Plain {
    let places = (0..a.shape[1]).flat_map(|j| (0..a.shape[0]).map(move |i| (i, j)));
    let values: Vec<_> = places.filter(|&(i, j)| is_in(triangle, i, j)).map(|(i, j)| a.at(i, j)).collect();
    Plain { shape: [values.len(), 1], values }
}

/// Calls `check` with a triangle of `a` that reaches `width` from the diagonal, in every scheme that can hold it.
fn for_schemes<T: Scalar>(
    rng: &mut Rng,
    a: &Plain,
    triangle: Triangle,
    width: usize,
    mut check: impl FnMut(&mut Rng, Stored<'_, T>),
) {
    let held = Held::new(rng, &a.only(triangle));
    check(rng, Stored::triangle(held.view(), triangle));
    let held = Held::new(rng, &packed(a, triangle));
    check(rng, Stored::packed(held.vector(), a.shape[0], triangle));
    let held = Held::new(rng, &packed(&a.t(), triangle.t()));
    check(rng, Stored::packed(held.vector(), a.shape[0], triangle.t()).t());
    let held =
        Held::new(rng, &if triangle == Triangle::Lower { bands(a, width, 0) } else { bands(a, 0, width) });
    check(rng, Stored::band_triangle(held.view(), triangle));
}

/// A random symmetric matrix, and the same with imaginary parts on the diagonal that must be ignored.
pub fn symmetric<T: Scalar>(rng: &mut Rng, n: usize, symmetry: Symmetry) -> (Plain, Plain) {
    let (half, hermitian) = (Plain::random::<T>(rng, [n, n]), symmetry == Symmetry::Hermitian);
    let a = half.blend(ONE, ONE, &half.t().conj(hermitian.into()));
    let stored = a.map(|i, j, x| if i == j && hermitian { Exact::new(x.re, f64::NAN) } else { x });
    (a, stored)
}

/// A random triangular matrix that divides exactly, and the same with NaN for a unit diagonal.
pub fn triangular<T: Scalar>(rng: &mut Rng, n: usize, triangle: Triangle, diag: Diagonal) -> (Plain, Plain) {
    let turn = if T::COMPLEX { Exact::new(1.0, 1.0) } else { -ONE };
    let stored = Plain::new([n, n], |i, j| match diag {
        Diagonal::Unit if i == j => NAN,
        Diagonal::Stored if i == j => pick(rng, [ONE, 2.0 * ONE, turn]),
        _ => {
            if is_in(triangle, i, j) {
                number::<T>(rng)
            } else {
                ZERO
            }
        }
    });
    (stored.map(|_, _, x| if x.is_nan() { ONE } else { x }), stored)
}

fn within(a: &Plain, width: usize) -> Plain {
    a.map(|i, j, x| if i.abs_diff(j) <= width { x } else { ZERO })
}

#[test]
fn symmetric_and_triangular_products_and_solves() {
    fn check<T: Scalar>() {
        let rng = &mut Rng::with_seed(13);
        for case in 0..120 {
            let (n, width) =
                if case < 4 { (400 + case, 410) } else { (rng.usize(..70), pick(rng, [0, 1, 20, 80, 80])) };
            let (triangle, conj) = (pick(rng, [Triangle::Lower, Triangle::Upper]), rng.bool().into());
            let (x, y) = (Plain::random::<T>(rng, [n, 1]), Plain::random::<T>(rng, [n, 1]));

            let symmetry = pick(rng, [Symmetry::Symmetric, Symmetry::Hermitian]);
            let (a, stored) = symmetric::<T>(rng, n, symmetry);
            for_schemes::<T>(rng, &within(&stored, width), triangle, width, |rng, stored| {
                let (alpha, beta) = (weight::<T>(rng), weight::<T>(rng));
                let (held_x, mut held_y) = (Held::new(rng, &x), Held::new(rng, &y.unread_if_zero(beta)));
                symv(symmetry, round(alpha), stored, conj, held_x.vector(), round(beta), held_y.vector_mut());
                held_y.check(&within(&a, width).conj(conj).times(&x).blend(alpha, beta, &y), "symv");
            });

            let diag = pick(rng, [Diagonal::Unit, Diagonal::Stored]);
            let (a, stored) = triangular::<T>(rng, n, triangle, diag);
            let product = within(&a, width).conj(conj).times(&x);
            for_schemes::<T>(rng, &within(&stored, width), triangle, width, |rng, stored| {
                let (mut forward, mut back) = (Held::new(rng, &x), Held::new(rng, &product));
                trmv(stored, conj, diag, forward.vector_mut());
                trsv(stored, conj, diag, back.vector_mut());
                forward.check(&product, "trmv");
                back.check(&x, "trsv");
            });
        }
    }
    for_types!(check);
}

#[test]
fn rank_updates() {
    fn check<T: Scalar>() {
        let rng = &mut Rng::with_seed(14);
        for case in 0..120 {
            let (n, triangle, two) = (
                if case < 12 { 190 } else { rng.usize(..45) },
                pick(rng, [Triangle::Lower, Triangle::Upper]),
                rng.bool(),
            );
            let symmetry = pick(rng, [Symmetry::Symmetric, Symmetry::Hermitian]);
            let conj = (symmetry == Symmetry::Hermitian).into();
            let (x, y) = (Plain::random::<T>(rng, [n, 1]), Plain::random::<T>(rng, [n, 1]));
            let (held_x, held_y) = (Held::<T>::new(rng, &x), Held::<T>::new(rng, &y));
            let (a, stored) = symmetric::<T>(rng, n, symmetry);
            let alpha = if two || conj == Conj::No { nonzero::<T>(rng) } else { nonzero::<f64>(rng) };

            let outer = x.times(&y.t().conj(conj));
            let mut general = Held::new(rng, &a);
            ger(round(alpha), held_x.vector(), held_y.vector(), conj, general.view_mut());
            general.check(&outer.blend(alpha, ONE, &a), "ger");

            let expected = if two {
                outer.blend(alpha, ONE, &outer.blend(alpha, ZERO, &a).t().conj(conj).blend(ONE, ONE, &a))
            } else {
                x.times(&x.t().conj(conj)).blend(alpha, ONE, &a)
            };
            let update = |a: StoredMut<'_, T>| match two {
                true => syr2(symmetry, round(alpha), held_x.vector(), held_y.vector(), a),
                false => syr(symmetry, round(alpha), held_x.vector(), a),
            };
            let (mut full, mut tight) =
                (Held::new(rng, &stored.only(triangle)), Held::new(rng, &packed(&stored, triangle)));
            update(StoredMut::triangle(full.view_mut(), triangle));
            update(StoredMut::packed(tight.vector_mut(), n, triangle));
            full.check(&expected.only(triangle), "syr");
            tight.check(&packed(&expected, triangle), "spr");
        }
    }
    for_types!(check);
}

#[test]
fn outer_product_of_strided_columns() {
    let (columns, mut a) = (Mat::row_major(&[1.0, 3.0, 2.0, 4.0], [2, 2]), [0.0; 4]);
    ger(1.0, columns.col(0), columns.col(1), Conj::No, MatMut::row_major(&mut a, [2, 2]));
    assert_eq!(a, [3.0, 4.0, 6.0, 8.0]);
}
