use fastrand::Rng;
use ndium_dense::{Error, Fault, Triangle, eigh};

use crate::support::*;

crate::for_each_type!(every_kind, threaded, non_finite, overflow);

pub fn hermitian<T: Scalar>(a: &Dense) -> Dense {
    a.map(|i, j, x| (x + a[[j, i]].conj()) * 0.5).rounded::<T>()
}

/// NaN in the triangle that must not be read.
pub fn one_triangle(a: &Dense, triangle: Triangle) -> Dense {
    a.map(|i, j, x| if i == j || (i > j) == (triangle == Triangle::Lower) { x } else { f64::NAN.into() })
}

/// Checks the decompositions of a stack, and returns the values of its first matrix.
pub fn check<T: Scalar>(cases: &[(Dense, String)], triangle: Triangle, layouts: [Layout; 2]) -> Vec<C> {
    let (count, n) = (cases.len(), cases[0].0.rows);
    let matrices: Vec<_> = cases.iter().map(|(a, _)| hermitian::<T>(a)).collect();
    let halves: Vec<_> = matrices.iter().map(|a| one_triangle(a, triangle)).collect();
    let input = Stored::<T>::new(&halves, layouts[0]);
    let [mut values, mut alone] = [(); 2].map(|_| Stored::<T::Real>::vectors(count, n, layouts[1]));
    let mut vectors = Stored::<T>::blank(count, [n, n], layouts[1]);
    eigh(input.stack(), triangle, values.rows_mut(), Some(vectors.stack_mut())).unwrap();
    eigh(input.stack(), triangle, alone.rows_mut(), None).unwrap();
    for (k, (a, (_, case))) in matrices.iter().zip(cases).enumerate() {
        let (w, v) = (values.row(k), vectors.get(k));
        assert!(w.is_sorted_by(|a, b| a.re <= b.re), "{case}");
        assert_small::<T>(a.times(&v).distance(&v.times_diagonal(&w)), a.norm(), n, case);
        assert_orthonormal::<T>(&v, case);
        w.iter()
            .zip(alone.row(k))
            .for_each(|(w, alone)| assert_small::<T>((w - alone).norm(), a.norm(), n, case));
    }
    values.row(0)
}

fn every_kind<T: Scalar>() {
    let rng = &mut Rng::with_seed(1);
    for n in (0..=18).chain([24, 25, 33, 50, 64, 117]) {
        for triangle in [Triangle::Lower, Triangle::Upper] {
            check::<T>(&mixed_stack::<T>(n, n, rng), triangle, [Layout::any(rng), Layout::any(rng)]);
        }
        if n <= 18 {
            for case in mixed_stack::<T>(n, n, rng) {
                check::<T>(&[case], Triangle::Lower, [Layout::any(rng), Layout::any(rng)]);
            }
        }
    }
}

fn threaded<T: Scalar>() {
    let a = Kind::Random.make::<T>(470, 470, &mut Rng::with_seed(2));
    check::<T>(&[(a, "random".into())], Triangle::Upper, [Layout::RowMajor; 2]);
}

fn non_finite<T: Scalar>() {
    for (n, bad) in [(1, f64::NAN), (3, f64::INFINITY), (4, f64::NAN), (40, f64::NEG_INFINITY)] {
        let mut matrices = vec![Dense::identity(n); 300];
        [77, 78, 290].into_iter().for_each(|k| matrices[k][[n - 1, 0]] = bad.into());
        let mut values = Stored::<T::Real>::vectors(300, n, Layout::RowMajor);
        let result = eigh(
            Stored::<T>::new(&matrices, Layout::RowMajor).stack(),
            Triangle::Lower,
            values.rows_mut(),
            None,
        );
        assert_eq!(result, Err(Error { fault: Fault::Breakdown(NotFinite), index: 77 }));
    }
}

fn overflow<T: Scalar>() {
    let largest = widen(<T::Real as ndium_blas::Real>::MAX).re;
    for count in [1, 20] {
        let a = Stored::<T>::new(&vec![Dense::from_fn(3, 3, |_, _| 0.5 * largest); count], Layout::RowMajor);
        let mut values = Stored::<T::Real>::vectors(count, 3, Layout::RowMajor);
        assert_eq!(
            eigh(a.stack(), Triangle::Lower, values.rows_mut(), None).unwrap_err().fault,
            Fault::Breakdown(Overflow)
        );
    }
}

#[test]
fn vectors_are_not_conjugated() {
    let a = Dense { rows: 2, cols: 2, data: vec![2.0.into(), C::I, -C::I, 2.0.into()] };
    for (layout, triangle) in
        Layout::ALL.into_iter().flat_map(|l| [(l, Triangle::Lower), (l, Triangle::Upper)])
    {
        let w = check::<C>(&[(a.clone(), "2x2".into())], triangle, [layout; 2]);
        assert!((w[0] - 1.0).norm() < 1e-15 && (w[1] - 3.0).norm() < 1e-15);
    }
}

#[test]
fn a_tiny_laplacian_has_its_known_values() {
    let a = Dense::from_fn(200, 200, |i, j| [2e-18, -1e-18, 0.0][i.abs_diff(j).min(2)]);
    for (k, w) in
        check::<f64>(&[(a, "laplacian".into())], Triangle::Lower, [Layout::RowMajor; 2]).iter().enumerate()
    {
        let exact = 1e-18 * (2.0 - 2.0 * ((k + 1) as f64 * std::f64::consts::PI / 201.0).cos());
        assert!((w.re - exact).abs() < 4e-18 * 1e-13);
    }
}
