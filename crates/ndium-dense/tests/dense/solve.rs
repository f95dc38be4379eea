use fastrand::Rng;
use ndium_dense::{Doubt, Error, Fault, det, inverse, slogdet, solve};

use crate::support::*;

crate::for_each_type!(
    residuals,
    scaled_rows_and_columns,
    exactly_singular_matrices,
    growth,
    growth_in_a_small_column,
    a_large_row_does_not_swamp_the_others,
    the_first_failure_is_named,
    overflow,
    determinants,
    determinants_out_of_range,
);

fn solved<T: Scalar>(a: &[Dense], b: &[Dense], layout: Layout) -> Result<Stored<T>, Error> {
    let mut x = Stored::blank(a.len(), [b[0].rows, b[0].cols], layout);
    solve(Stored::<T>::new(a, layout).stack(), Stored::new(b, layout).stack(), x.stack_mut()).map(|_| x)
}

fn inverted<T: Scalar>(a: &[Dense], layout: Layout) -> Result<Stored<T>, Error> {
    let mut x = Stored::blank(a.len(), [a[0].rows; 2], layout);
    inverse(Stored::<T>::new(a, layout).stack(), x.stack_mut()).map(|_| x)
}

/// The determinant, its sign and its logarithm.
fn determinants_of<T: Scalar>(a: &[Dense]) -> Vec<[C; 3]> {
    let stored = Stored::<T>::new(a, Layout::RowMajor);
    let [mut values, mut signs] =
        [Layout::ColumnMajor, Layout::Odd].map(|layout| Stored::<T>::vectors(a.len(), 1, layout));
    let mut logarithms = Stored::<T::Real>::vectors(a.len(), 1, Layout::RowMajor);
    det(stored.stack(), values.rows_mut().col(0)).unwrap();
    slogdet(stored.stack(), signs.rows_mut().col(0), logarithms.rows_mut().col(0)).unwrap();
    (0..a.len()).map(|k| [values.row(k)[0], signs.row(k)[0], logarithms.row(k)[0]]).collect()
}

fn residuals<T: Scalar>() {
    let rng = &mut Rng::with_seed(6);
    let small = (0..=9)
        .chain([12, 13, 16, 17, 22, 23])
        .flat_map(|n| [(n, 1, 1), (n, 37, 1), (n, 37, 3), (n, 24, 20)]);
    for (n, count, sides) in small.chain([(33, 5, 0), (47, 5, 2), (100, 5, 70), (310, 1, 40)]) {
        let kinds = [Kind::Random, Kind::Graded, Kind::Clustered, Kind::Defective, Kind::Cycle];
        let scales = [1.0, 1.0, huge::<T>(), 1.0, 1.0, 1.0 / huge::<T>(), 1.0];
        let a: Vec<_> = (0..count)
            .map(|k| kinds[k % 5].make::<T>(n, n, rng).scaled(scales[k % 7]).rounded::<T>())
            .collect();
        let b: Vec<_> = (0..count).map(|_| Kind::Random.make::<T>(n, sides, rng).rounded::<T>()).collect();
        let (x, inverses) =
            (solved::<T>(&a, &b, Layout::any(rng)).unwrap(), inverted::<T>(&a, Layout::any(rng)).unwrap());
        for (k, (a, b)) in a.iter().zip(&b).enumerate() {
            for (x, b) in [(x.get(k), b), (inverses.get(k), &Dense::identity(n))] {
                assert_small::<T>(
                    a.times(&x).distance(b),
                    a.norm() * x.norm(),
                    n,
                    &format!("order {n}, matrix {k}"),
                );
            }
        }
    }
}

fn scaled_rows_and_columns<T: Scalar>() {
    let rng = &mut Rng::with_seed(7);
    for (n, by_rows) in [2, 3, 9, 40].into_iter().flat_map(|n| [(n, true), (n, false)]) {
        let scale = |k: usize| huge::<T>().powi([1, -1, 0][k % 3]);
        let (row, col) = (|i| if by_rows { scale(i) } else { 1.0 }, |j| if by_rows { 1.0 } else { scale(j) });
        let plain = Kind::Clustered.make::<T>(n, n, rng);
        let b = plain.times(&Dense::from_fn(n, 1, |_, _| 1.0)).map(|i, _, x| x * row(i));
        let x =
            solved::<T>(&[plain.map(|i, j, x| x * row(i) * col(j))], &[b], Layout::RowMajor).unwrap().get(0);
        (0..n).for_each(|j| {
            assert_small::<T>((x[[j, 0]] * col(j) - 1.0).norm(), 3.0, n, &format!("{n} {by_rows}"))
        });
    }
}

#[test]
fn ill_conditioned_matrices_are_solved() {
    let x = inverted::<f64>(&[Dense::of(&[[1e-200, 0.0], [0.0, 1.0]])], Layout::RowMajor).unwrap().get(0);
    assert!((x[[0, 0]].re / 1e200 - 1.0).abs() < 1e-15 && x[[1, 1]] == C::ONE);
    // The corner of the inverse of Hilbert's matrix is n^2.
    for (n, tolerance) in [(10, 1e-3), (11, 1e-2)] {
        let x = inverted::<f64>(&[Dense::from_fn(n, n, |i, j| 1.0 / (i + j + 1) as f64)], Layout::RowMajor)
            .unwrap();
        assert!((x.get(0)[[0, 0]].re / (n * n) as f64 - 1.0).abs() < tolerance);
    }
}

fn exactly_singular_matrices<T: Scalar>() {
    let rng = &mut Rng::with_seed(8);
    let mut matrices = vec![
        Dense::of(&[[1.0, 1.0, 0.0], [2.0, 2.0, 1.0], [4.0, 4.0, 5.0]]),
        Dense::of(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]),
        Dense::of(&[[0.0]]),
    ];
    // Products of small integers are exact, so these have rank n - 1 or less as they are stored.
    for (n, count) in [(2, 200), (3, 1000), (4, 1000), (6, 500), (12, 200), (40, 30), (130, 4)] {
        for _ in 0..count {
            let mut integer =
                |_, _| C::new(rng.i8(-9..=9).into(), if T::COMPLEX { rng.i8(-9..=9).into() } else { 0.0 });
            matrices.push(Dense::from_fn(n, n - 1, &mut integer).times(&Dense::from_fn(
                n - 1,
                n,
                &mut integer,
            )));
        }
    }
    // The Laplacians of complete graphs, whose rounding errors all lean one way.
    for (n, weight) in
        [8, 30, 100].into_iter().flat_map(|n| (1..40).map(move |weight| (n, f64::from(weight))))
    {
        matrices.push(Dense::from_fn(n, n, |i, j| weight * if i == j { (n - 1) as f64 } else { -1.0 }));
    }
    for a in matrices.chunks(1) {
        let b = [Dense::from_fn(a[0].rows, 1, |i, _| i as f64)];
        let (singular, mut x) = (Error { fault: Fault::Breakdown(Singular), index: 0 }, single::<T>(&b[0]));
        let doubt = solve(single::<T>(&a[0]).stack(), single(&b[0]).stack(), x.stack_mut());
        assert!([Ok(Doubt::Singular), Err(singular)].contains(&doubt), "order {}", a[0].rows);
        assert_eq!(inverted::<T>(a, Layout::RowMajor).err(), Some(singular), "order {}", a[0].rows);
    }
}

/// Wilkinson's matrices are well-conditioned, but partial pivoting doubles their last columns at every step.
fn growth<T: Scalar>() {
    let rng = &mut Rng::with_seed(10);
    for (n, count) in [(12, 1), (14, 20), (22, 25), (60, 2), (151, 1), (152, 1)] {
        let a: Vec<_> = (0..count)
            .map(|k| {
                Dense::random(n, n, T::COMPLEX, rng)
                    .map(|i, j, x| match j + 2 >= n {
                        true => x,
                        false => C::from(f64::from(i == j) - 0.9375 * f64::from(i > j)),
                    })
                    .scaled([1.0, huge::<T>(), 1.0 / 1024.0][k % 3])
                    .rounded::<T>()
            })
            .collect();
        let b: Vec<_> = (0..count).map(|_| Kind::Random.make::<T>(n, 2, rng).rounded::<T>()).collect();
        let (x, inverses) =
            (solved::<T>(&a, &b, Layout::any(rng)).unwrap(), inverted::<T>(&a, Layout::any(rng)).unwrap());
        // Transposed, the matrices have no growth.
        let adjoints: Vec<_> = a.iter().map(Dense::adjoint).collect();
        let (found, exact) = (determinants_of::<T>(&a), determinants_of::<T>(&adjoints));
        for (k, (a, b)) in a.iter().zip(&b).enumerate() {
            let (case, inverse) = (format!("order {n}, matrix {k}"), inverses.get(k));
            for (x, b) in [(&x.get(k), b), (&inverse, &Dense::identity(n))] {
                assert_small::<T>(a.times(x).distance(b), a.norm() * x.norm(), n, &case);
            }
            let ([_, sign, logarithm], [_, exact_sign, exact_logarithm]) = (found[k], exact[k]);
            let error = (sign - exact_sign.conj()).norm() + (logarithm - exact_logarithm).norm();
            assert_small::<T>(error, a.norm() * inverse.norm() + logarithm.norm(), n, &case);
        }
    }
}

fn growth_in_a_small_column<T: Scalar>() {
    let rng = &mut Rng::with_seed(21);
    for (n, count) in [(16, 20), (22, 25), (60, 1)] {
        let plain =
            Dense::from_fn(n, n, |i, j| if j == n - 1 { 1.0 } else { f64::from(i == j) - f64::from(i > j) });
        let unit = |j: usize| if j == n - 1 { 0.5f64.powi(n as i32) } else { 1.0 };
        let (a, b) = (plain.map(|_, j, x| x * unit(j)), Kind::Random.make::<T>(n, 1, rng).rounded::<T>());
        let x = solved::<T>(&vec![a; count], &vec![b.clone(); count], Layout::RowMajor).unwrap();
        let x = x.get(count - 1).map(|i, _, x| x * unit(i));
        assert_small::<T>(plain.times(&x).distance(&b), plain.norm() * x.norm(), n, &format!("order {n}"));
    }
}

/// The first row wins the pivot only by its units, and subtracting it would wipe out the others.
fn a_large_row_does_not_swamp_the_others<T: Scalar>() {
    let big = 1.0 / eps::<T>() / 64.0;
    let a = Dense::of(&[[2.0, big, big], [1.0, 0.3, 0.7], [1.0, 0.9, 0.1]]).rounded::<T>();
    let exact = Dense::of(&[[0.6], [1.1], [0.9]]);
    let b = a.times(&exact);
    let determinant = |i: usize, j: usize| a[[1, i]] * a[[2, j]] - a[[1, j]] * a[[2, i]];
    let determinant = 2.0 * determinant(1, 2) - big * (determinant(0, 2) - determinant(0, 1));
    for count in [1, 20] {
        let a = vec![a.clone(); count];
        let x = solved::<T>(&a, &vec![b.clone(); count], Layout::RowMajor).unwrap();
        assert_small::<T>(x.get(0).distance(&exact), 4.0, 3, "solution");
        assert_small::<T>((determinants_of::<T>(&a)[0][0] / determinant - 1.0).norm(), 1.0, 3, "determinant");
    }
}

fn the_first_failure_is_named<T: Scalar>() {
    for n in [2, 4, 7, 20] {
        let (mut a, mut b) = (vec![Dense::identity(n); 3000], vec![Dense::from_fn(n, 1, |_, _| 1.0); 3000]);
        a[2999][[0, n - 1]] = f64::INFINITY.into();
        assert_eq!(
            inverted::<T>(&a, Layout::RowMajor).err(),
            Some(Error { fault: Fault::Breakdown(NotFinite), index: 2999 })
        );
        a[1403][[1, 1]] = C::ZERO;
        assert_eq!(
            solved::<T>(&a, &b, Layout::RowMajor).err(),
            Some(Error { fault: Fault::Breakdown(Singular), index: 1403 })
        );
        b[1402][[n - 1, 0]] = f64::NAN.into();
        assert_eq!(
            solved::<T>(&a, &b, Layout::Odd).err(),
            Some(Error { fault: Fault::Breakdown(NotFinite), index: 1402 })
        );
    }
}

fn overflow<T: Scalar>() {
    for n in [2, 30] {
        let (a, b) = (Dense::identity(n).scaled(1.0 / huge::<T>()), Dense::identity(n).scaled(huge::<T>()));
        assert_eq!(
            solved::<T>(&[a], &[b], Layout::RowMajor).err().map(|error| error.fault),
            Some(Fault::Breakdown(Overflow))
        );
    }
    // Elimination on this overflows unless it is scaled.
    let large = widen(<T::Real as ndium_blas::Real>::MAX).re * 0.75;
    let (a, b) = (Dense::of(&[[large, large], [-large, large]]), Dense::of(&[[large], [0.0]]));
    assert_small::<T>(
        solved::<T>(&[a], &[b], Layout::RowMajor).unwrap().get(0).distance(&Dense::of(&[[0.5], [0.5]])),
        1.0,
        2,
        "large",
    );
}

fn determinants<T: Scalar>() {
    let rng = &mut Rng::with_seed(9);
    let singular = determinants_of::<T>(&[Dense::of(&[[1.0, 1.0, 0.0], [2.0, 2.0, 1.0], [4.0, 4.0, 5.0]])]);
    assert_eq!(singular, [[C::ZERO, C::ZERO, f64::NEG_INFINITY.into()]]);
    for (n, count) in (0..=9).chain([12, 13, 16, 17, 22, 23]).flat_map(|n| [(n, 1), (n, 25)]).chain([(60, 2)])
    {
        // A unitary similarity keeps the product of the diagonal.
        let diagonals: Vec<_> = (0..count)
            .map(|_| Dense::random(n, 1, T::COMPLEX, rng).map(|_, _, x| x + x.re.signum()))
            .collect();
        let matrices: Vec<_> = diagonals
            .iter()
            .map(|d| Dense::identity(n).times_diagonal(&d.data).rotated(T::COMPLEX, rng))
            .collect();
        for ([value, sign, logarithm], diagonal) in
            determinants_of::<T>(&matrices).into_iter().zip(&diagonals)
        {
            let exact: C = diagonal.data.iter().product();
            for found in [value, sign * logarithm.exp()] {
                assert_small::<T>((found / exact - 1.0).norm(), 1.0 + n as f64, n, &format!("order {n}"));
            }
        }
    }
}

fn determinants_out_of_range<T: Scalar>() {
    let big = huge::<T>();
    let mixed = Dense::identity(4).times_diagonal(&[big, big, -1.0 / big, 1.0 / big].map(C::from));
    let rows = Dense::of(&[[big, big], [1.0 / big, 3.0 / big]]);
    for (a, exact) in [(mixed, -1.0), (rows, 2.0)] {
        assert_small::<T>((determinants_of::<T>(&[a])[0][0] - exact).norm(), 2.0, 4, "needless overflow");
    }
    for (scale, rounded) in [(big, f64::INFINITY), (1.0 / big, 0.0)] {
        let [value, sign, logarithm] = determinants_of::<T>(&[Dense::identity(3).scaled(scale)])[0];
        assert_eq!((value, sign), (rounded.into(), C::ONE));
        assert_small::<T>((logarithm.re / scale.ln() - 3.0).abs(), 1.0, 3, "logarithm");
    }
}

#[test]
fn memory_that_cannot_be_had_is_an_error() {
    // Zero strides make a matrix of any size from one element.
    for n in [1 << 28, 1 << 40] {
        let a = ndium_blas::Stack::new(&[1.0], [1, n, n], [0; 3]);
        let error = det(a, (&mut [0.0][..]).into()).unwrap_err();
        assert!(matches!(error.fault, Fault::OutOfMemory(_)), "{error:?}");
    }
}
