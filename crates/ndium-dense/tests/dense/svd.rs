use fastrand::Rng;
use ndium_dense::{Fault, svd};

use crate::support::*;

crate::for_each_type!(every_kind, threaded, non_finite);

/// Checks the decompositions of a stack, and returns the values of its first matrix.
pub fn check<T: Scalar>(cases: &[(Dense, String)], full: bool, rng: &mut Rng) -> Vec<C> {
    let (count, m, n) = (cases.len(), cases[0].0.rows, cases[0].0.cols);
    let (k, a) = (m.min(n), Stored::<T>::new(cases.iter().map(|(a, _)| a), Layout::any(rng)));
    let [mut values, mut alone] = [(); 2].map(|_| Stored::<T::Real>::vectors(count, k, Layout::any(rng)));
    let shapes = if full { [[m, m], [n, n]] } else { [[m, k], [k, n]] };
    let [mut u, mut vh] = shapes.map(|shape| Stored::<T>::blank(count, shape, Layout::any(rng)));
    svd(a.stack(), values.rows_mut(), Some((u.stack_mut(), vh.stack_mut()))).unwrap();
    svd(a.stack(), alone.rows_mut(), None).unwrap();
    for (index, (a, case)) in cases.iter().enumerate() {
        let (s, u, vh) = (values.row(index), u.get(index), vh.get(index));
        assert!(s.is_sorted_by(|a, b| a.re >= b.re) && s.iter().all(|s| s.re >= 0.0), "{case}");
        assert_small::<T>(
            u.corner(m, k).times_diagonal(&s).times(&vh.corner(k, n)).distance(a),
            a.norm(),
            m.max(n),
            case,
        );
        assert_orthonormal::<T>(&u, case);
        assert_orthonormal::<T>(&vh.adjoint(), case);
        s.iter()
            .zip(alone.row(index))
            .for_each(|(s, alone)| assert_small::<T>((s - alone).norm(), a.norm(), k, case));
    }
    values.row(0)
}

fn every_kind<T: Scalar>() {
    let rng = &mut Rng::with_seed(13);
    for [m, n] in SHAPES {
        for full in [false, true].into_iter().take(if m == n { 1 } else { 2 }) {
            check::<T>(&mixed_stack::<T>(m, n, rng), full, rng);
        }
    }
}

fn threaded<T: Scalar>() {
    let rng = &mut Rng::with_seed(14);
    check::<T>(&[(Kind::Random.make::<T>(350, 330, rng).rounded::<T>(), "random".into())], false, rng);
}

fn non_finite<T: Scalar>() {
    for bad in [f64::NAN, f64::INFINITY] {
        let (a, mut values) =
            (single::<T>(&Dense::of(&[[1.0, 2.0], [bad, 3.0]])), Stored::vectors(1, 2, Layout::RowMajor));
        assert_eq!(svd(a.stack(), values.rows_mut(), None).unwrap_err().fault, Fault::Breakdown(NotFinite));
    }
}

#[test]
fn a_diagonal_matrix_keeps_its_smallest_values() {
    for n in [2, 60] {
        let exact: Vec<_> = (0..n).map(|i| C::from(1e-200f64.powf(i as f64 / (n - 1) as f64))).collect();
        let case = [(Dense::identity(n).times_diagonal(&exact), "diagonal".into())];
        assert_eq!(check::<f64>(&case, false, &mut Rng::with_seed(15)), exact);
    }
}
