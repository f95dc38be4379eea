use fastrand::Rng;
use ndium_blas::{Mat, MatMut};
use ndium_dense::{Doubt, Fault, Form, lu, lu_solve};

use crate::support::*;

crate::for_each_type!(
    every_kind,
    solves,
    singular_matrices_are_reported,
    growth_and_uneven_rows_are_reported
);

fn factor<T: Scalar>(matrices: &[Dense], rng: &mut Rng) -> (Stored<T>, Vec<i64>, Doubt) {
    let (count, m, n) = (matrices.len(), matrices[0].rows, matrices[0].cols);
    let (mut factors, mut pivots) =
        (Stored::blank(count, [m, n], Layout::any(rng)), vec![-1; count * m.min(n)]);
    let a = Stored::<T>::new(matrices, Layout::any(rng));
    let singular =
        lu(a.stack(), factors.stack_mut(), MatMut::row_major(&mut pivots, [count, m.min(n)])).unwrap();
    (factors, pivots, singular)
}

fn every_kind<T: Scalar>() {
    let rng = &mut Rng::with_seed(3);
    for [m, n] in SHAPES.into_iter().chain([[1500, 14], [5, 3000]]) {
        check::<T>(&mixed_stack::<T>(m, n, rng), rng);
    }
}

pub fn check<T: Scalar>(cases: &[(Dense, String)], rng: &mut Rng) {
    let (matrices, cases): (Vec<_>, Vec<_>) = cases.iter().cloned().unzip();
    let (m, n) = (matrices[0].rows, matrices[0].cols);
    let ((factors, pivots, _), k) = (factor::<T>(&matrices, rng), m.min(n));
    for (index, (a, case)) in matrices.iter().zip(&cases).enumerate() {
        let packed = factors.get(index);
        let l = packed.corner(m, k).map(|i, j, x| if i > j { x } else { f64::from(i == j).into() });
        let u = packed.corner(k, n).map(|i, j, x| if i <= j { x } else { C::ZERO });
        assert!(l.data.iter().all(|x| x.norm() < if T::COMPLEX { 1.415 } else { 1.001 }), "{case}");
        let mut rows: Vec<_> = (0..m).collect();
        pivots[index * k..][..k].iter().enumerate().for_each(|(i, &row)| rows.swap(i, row as usize));
        assert_small::<T>(l.times(&u).distance(&a.map(|i, j, _| a[[rows[i], j]])), a.norm(), m, case);
    }
}

fn solves<T: Scalar>() {
    let rng = &mut Rng::with_seed(4);
    for (n, sides) in [(0, 2), (1, 1), (5, 0), (5, 3), (40, 1), (70, 33), (300, 5)] {
        let a = Kind::Random.make::<T>(n, n, rng).rounded::<T>();
        let b = Kind::Random.make::<T>(n, sides, rng).rounded::<T>();
        let (factors, pivots, singular) = factor::<T>(std::slice::from_ref(&a), rng);
        assert_eq!(singular, Doubt::None);
        let transpose = a.adjoint().map(|_, _, x| x.conj());
        for (form, matrix) in
            [(Form::Plain, &a), (Form::Transpose, &transpose), (Form::Adjoint, &a.adjoint())]
        {
            let (mut x, pivots) =
                (Stored::blank(1, [n, sides], Layout::any(rng)), Mat::row_major(&pivots, [1, n]));
            lu_solve(factors.stack(), pivots, form, single(&b).stack(), x.stack_mut()).unwrap();
            let x = x.get(0);
            assert_small::<T>(
                matrix.times(&x).distance(&b),
                a.norm() * x.norm(),
                n,
                &format!("{form:?} {n}"),
            );
        }
    }
}

fn singular_matrices_are_reported<T: Scalar>() {
    let rng = &mut Rng::with_seed(5);
    let rounded = Dense::of(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]);
    let exact = Dense::of(&[[1.0, 1.0, 0.0], [2.0, 2.0, 1.0], [4.0, 4.0, 5.0]]);
    assert_eq!(factor::<T>(&[Dense::identity(3), rounded], rng).2, Doubt::Singular);

    let (factors, pivots, singular) = factor::<T>(std::slice::from_ref(&exact), rng);
    let (b, mut x) = (single::<T>(&exact), single::<T>(&exact));
    let result =
        lu_solve(factors.stack(), Mat::row_major(&pivots, [1, 3]), Form::Plain, b.stack(), x.stack_mut());
    assert_eq!((singular, result.unwrap_err().fault), (Doubt::Singular, Fault::Breakdown(Singular)));
}

fn growth_and_uneven_rows_are_reported<T: Scalar>() {
    let rng = &mut Rng::with_seed(20);
    // The last column doubles at every step, and stays far below the others.
    let growing =
        Dense::from_fn(12, 12, |i, j| if j == 11 { 1e-6 } else { f64::from(i == j) - f64::from(i > j) });
    for a in [growing, Dense::of(&[[1.0, 1e10], [1.0, 1.0]])] {
        assert_eq!(factor::<T>(&[a], rng).2, Doubt::Scale);
    }
}
