//! Where pivots, growth or scaling raise a doubt, a solution solves its system or is an error.

use fastrand::Rng;
use ndium::linalg::{self, EighOptions};
use ndium::sparse::{self, Format, Iteration, SparseMatrix};
use ndium::{Array, ArrayRef, DType, Error, Field, Result, array, s, stack};

use super::matrices::*;

type Solver<T> = fn(&ArrayRef<T>, &ArrayRef<T>) -> Result<Array<T>>;

/// The solvers that eliminate, and so can keep the digits of every unknown.
fn eliminations<T: Field>() -> Vec<(&'static str, Solver<T>)> {
    vec![
        ("solve", linalg::solve),
        ("lu", |a, b| linalg::lu(a)?.solve(b)),
        ("lu of the adjoint", |a, b| linalg::lu(&adjoint(&wide(a)).cast())?.solve_adjoint(b)),
        ("sparse solve", |a, b| sparse::solve(&SparseMatrix::from_dense(Format::Csc, a)?, b)),
        ("sparse lu", |a, b| sparse::lu(&SparseMatrix::from_dense(Format::Csc, a)?)?.solve(b)),
    ]
}

fn general<T: Field>() -> Vec<(&'static str, Solver<T>)> {
    let reflections: [(_, Solver<T>); 3] = [
        ("qr", |a, b| linalg::qr(a)?.solve(b)),
        ("pivoted qr", |a, b| linalg::qr_pivoted(a)?.solve(b)),
        ("sparse qr", |a, b| sparse::qr(&SparseMatrix::from_dense(Format::Csc, a)?)?.solve(b)),
    ];
    [eliminations(), reflections.to_vec()].concat()
}

/// A Gaussian kernel on `n` points, and a smooth function at them.
fn interpolation(n: usize) -> (Array<f64>, Array<f64>) {
    let point = |i: usize| i as f64 / n as f64;
    let kernel = Array::from_fn([n, n], |i| (-12.0 * (point(i[0]) - point(i[1])).powi(2)).exp());
    (kernel, Array::from_fn([n], |i| (4.0 * point(i[0])).cos()))
}

fn wilkinson(n: usize) -> Array<f64> {
    Array::from_fn([n, n], |i| if i[0] == i[1] || i[1] == n - 1 { 1.0 } else { -f64::from(i[0] > i[1]) })
}

/// Every pivot is 1, and each unknown is `1 + weight` times the next.
fn doubling<T: Field>(n: usize, weight: f64) -> Array<T> {
    Array::from_fn([n, n], |i| f64::from(i[0] == i[1]) - weight * f64::from(i[0] < i[1])).cast()
}

#[test]
fn a_huge_solution_raises_a_doubt_where_no_pivot_does() {
    fn check<T: Field>() {
        let is_single = T::DTYPE.real() == DType::F32;
        // The smaller order goes through the lanes.
        for (n, weight) in [(12, 64.0), (70, 1.0)] {
            let (a, b) = (doubling::<T>(n, weight), narrow(&random(&mut Rng::with_seed(1), T::DTYPE, &[n])));
            for (name, solver) in &eliminations::<T>()[..3] {
                assert!(matches!(solver(&a, &b), Err(Error::Singular { .. })), "{name}, {n}");
                let within_reach = a.matmul(&Array::<T>::ones(n));
                assert_close(&a.matmul(&solver(&a, &within_reach).expect(name)), &within_reach, 1e-5);
            }
            let eye = Array::<T>::eye(n);
            let batch =
                Array::from_fn([16, n, n], |i| if i[0] == 9 { a[[i[1], i[2]]] } else { eye[[i[1], i[2]]] });
            for result in
                [linalg::solve(&batch, &b), linalg::inv(&batch), linalg::lu(&batch).unwrap().solve(&b)]
            {
                assert!(
                    result.unwrap_err().to_string().ends_with("matrix [9] of the batch is singular"),
                    "{n}"
                );
            }
        }
        let a = doubling::<T>(if is_single { 20 } else { 60 }, 1.0);
        let (gram, b) = (a.t().matmul(&a), Array::ones(a.len_of(0)));
        assert!(matches!(linalg::cholesky(&gram).unwrap().solve(&b), Err(Error::Singular { .. })));
    }
    for_fields!(check);
}

#[test]
fn a_solution_that_is_huge_by_its_units_is_returned() {
    let (plain, b) = (array![[4.0, 1.0, 0.0], [1.0, 4.0, 1.0], [0.0, 1.0, 4.0]], array![1.0, -2.0, 3.0]);
    let (even, uneven) = (Array::ones(3), array![1e30, 1.0, 1e-30]);
    for (rows, columns) in [(&even, &uneven), (&uneven, &even), (&uneven, &uneven)] {
        let a = &(&plain * rows).t() * columns;
        let expected = linalg::solve(&plain, &(&b / rows)).unwrap() / columns;
        for (name, solver) in eliminations() {
            assert!(solver(&a, &b).expect(name).all_close(&expected, 1e-13, 0.0), "{name}");
        }
        if rows == columns {
            assert!(linalg::cholesky(&a).unwrap().solve(&b).unwrap().all_close(&expected, 1e-13, 0.0));
        }
    }
}

#[test]
fn a_kernel_matrix_solves_for_a_smooth_right_side_and_not_for_noise() {
    for n in [40, 90] {
        let ((a, smooth), noise) =
            (interpolation(n), random(&mut Rng::with_seed(1), DType::F64, &[n]).real());
        assert!(linalg::lu(&a).unwrap().is_singular() && linalg::inv(&a).is_err());
        for (name, solver) in general() {
            assert!(a.matmul(&solver(&a, &smooth).expect(name)).all_close(&smooth, 0.0, 1e-6), "{name}");
            assert!(matches!(solver(&a, &noise), Err(Error::Singular { .. })), "{name}");
        }
    }
}

#[test]
fn the_residual_of_a_qr_solution_is_not_left_to_chance() {
    for n in 30..110 {
        let (a, smooth) = interpolation(n);
        for qr in [linalg::qr(&a).unwrap(), linalg::qr_pivoted(&a).unwrap()] {
            assert!(a.matmul(&qr.solve(&smooth).unwrap()).all_close(&smooth, 0.0, 1e-7), "{n}");
        }
    }
    // A moderate solution is not damped, however singular the matrix.
    let (a, x) = (doubling::<f64>(70, 1.0), Array::ones(70));
    assert_eq!(linalg::qr(&a).unwrap().solve(&a.matmul(&x)).unwrap(), x);
}

#[test]
fn each_matrix_of_a_batch_gets_its_own_verdict() {
    let ((kernel, smooth), rng) = (interpolation(40), &mut Rng::with_seed(2));
    // Its first equation has terms of 1e30 that cancel, so its residual dwarfs the right side, and yet it is solved.
    let plain = random(rng, DType::F64, &[40, 40]).real() + Array::<f64>::eye(40) * 9.0;
    let units = Array::from_fn([40, 1], |i| if i[0] == 0 { 1e30 } else { 1.0 });
    let a = stack(&[&(&plain * &units), &kernel], 0);
    let noise = random(rng, DType::F64, &[40]).real();
    for (name, solver) in &eliminations()[..3] {
        let x = solver(&a, &smooth).expect(name);
        assert!(
            plain.matmul(&x.slice(s![0])).all_close(&(&smooth / units.slice(s![.., 0])), 0.0, 1e-13),
            "{name}"
        );
        assert!(kernel.matmul(&x.slice(s![1])).all_close(&smooth, 0.0, 1e-6), "{name}");
        assert!(
            solver(&a, &noise).unwrap_err().to_string().ends_with("matrix [1] of the batch is singular"),
            "{name}"
        );
    }
}

/// Rounding lets the Cholesky factorisation through for about a third of these, and LU's for most.
#[test]
fn a_singular_system_is_solved_or_refused() {
    fn check<T: Field>() {
        let (rng, mut factored) = (&mut Rng::with_seed(3), 0);
        let mut solvers = general::<T>();
        solvers.push(("cholesky", |a, b| linalg::cholesky(a)?.solve(b)));
        solvers.push(("sparse cholesky", |a, b| {
            sparse::cholesky(&SparseMatrix::from_dense(Format::Csc, a)?)?.solve(b)
        }));
        for n in (3..9).cycle().take(120) {
            let root = (random(rng, T::DTYPE, &[n, n - 1]) * C::from(9.0)).round();
            let (a, b) = (root.matmul(&adjoint(&root)), wide(&random(rng, T::DTYPE, &[n]).cast::<T>()));
            let given = a.cast::<T>();
            for (name, solver) in &solvers {
                match solver(&given, &b.cast()) {
                    Ok(x) => {
                        assert!(size(&(a.matmul(&wide(&x)) - &b)) <= epsilon(T::DTYPE).powf(0.25), "{name}")
                    }
                    Err(Error::Singular { .. } | Error::NotPositiveDefinite { .. }) => {}
                    Err(error) => panic!("{name}: {error}"),
                }
            }
            let modes = linalg::eigvalsh_with(&Array::eye(n), EighOptions::default().metric(&given));
            assert!(matches!(modes, Err(Error::NotPositiveDefinite { .. })));
            if let Ok(factor) = linalg::cholesky(&given) {
                assert_near(T::DTYPE, &wide(&factor.l().matmul(&factor.u())), &a, size(&a), "the factor");
                factored += 1;
            }
        }
        assert!(factored > 10, "only {factored} reached the test of the residual");
    }
    for_fields!(check);
}

/// About one in a hundred of these drifts to a huge solution whose residual rounds to zero.
#[test]
fn an_iteration_on_a_singular_system_does_not_converge_by_chance() {
    let rng = &mut Rng::with_seed(8);
    for n in (2..5).cycle().take(900) {
        let root = Array::from_fn([n, n - 1], |_| f64::from(rng.i8(-3..=3)));
        let (a, b) = (root.matmul(&root.t()), Array::from_fn([n], |_| f64::from(rng.u8(1..=2))));
        let is_consistent = linalg::lstsq(&root, &b).unwrap().residual.item() < 1e-9;
        let a = SparseMatrix::from_dense(Format::Csr, &a).unwrap();
        let outcomes = [sparse::cg(&a, &b, Iteration::to(1e-6)), sparse::gmres(&a, &b, Iteration::to(1e-6))];
        assert_eq!(outcomes.map(|outcome| outcome.is_ok()), [is_consistent; 2]);
    }
}

#[test]
fn cholesky_solves_a_consistent_system_that_rounding_let_through() {
    let (rng, mut solved) = (&mut Rng::with_seed(4), 0);
    for _ in 0..50 {
        let root = (random(rng, DType::F64, &[6, 5]).real() * 9.0).round();
        let (a, b) = (root.matmul(&root.t()), root.sum_axis(1));
        if let Ok(factor) = linalg::cholesky(&a) {
            assert!(a.matmul(&factor.solve(&b).unwrap()).all_close(&b, 0.0, 1e-9));
            solved += 1;
        }
    }
    assert!(solved > 5);
}

/// Wilkinson's matrix is well conditioned, but partial pivoting doubles its last column at every step.
#[test]
fn growth_costs_no_digits_in_any_units() {
    for (n, unit) in [(16, 1.0), (100, 1.0), (100, 1e-40), (100, 1e40)] {
        let (x, units) = (
            Array::<f64>::arange(0.0, n as f64, 1.0).cos(),
            Array::from_fn([n], |i| if i[0] == n - 1 { unit } else { 1.0 }),
        );
        let (a, b) = (wilkinson(n) * &units, wilkinson(n).matmul(&x));
        for (name, solver) in &eliminations()[..3] {
            assert!(
                (solver(&a, &b).expect(name) * &units).all_close(&x, 0.0, 1e-12),
                "{name}, order {n}, unit {unit}"
            );
        }
    }
}

#[test]
fn rows_that_differ_by_more_than_the_range_keep_their_digits() {
    let units = array![[1e200], [1e-200]];
    let a = array![[1.0, 1.0], [1.0, 3.0]] * &units;
    for (name, solver) in eliminations() {
        assert!(
            solver(&a, &(array![[3.0], [7.0]] * &units)).expect(name).all_close(
                &array![[1.0], [2.0]],
                1e-14,
                0.0
            ),
            "{name}"
        );
    }
}

#[test]
fn equilibration_loses_no_element_to_underflow() {
    let (a, b) = (array![[1e300, 0.0], [1e-100, 1e-300]], array![1e300, 2e-100]);
    for (name, solver) in &eliminations()[..3] {
        assert!(solver(&a, &b).expect(name).all_close(&array![1.0, 1e200], 1e-14, 0.0), "{name}");
    }
}

#[test]
fn units_in_both_rows_and_columns_cost_no_digits() {
    let rng = &mut Rng::with_seed(5);
    for (n, digits) in [5, 9, 20].into_iter().cycle().zip([20.0, 100.0].into_iter().cycle()).take(300) {
        let plain = Array::from_fn([n, n], |i| {
            f64::from(rng.usize(..n) < 3) * (rng.f64() - 0.5) + 4.0 * f64::from((i[0] + 1) % n == i[1])
        });
        let [rows, columns] =
            [[n, 1]; 2].map(|shape| Array::from_fn(shape, |_| 10f64.powf(digits * (2.0 * rng.f64() - 1.0))));
        let (a, x) = (&plain * &rows * columns.t(), Array::from_fn([n, 1], |_| 1.0 + rng.f64()));
        for (name, solver) in &eliminations()[..3] {
            assert!(
                (solver(&a, &(plain.matmul(&x) * &rows)).expect(name) * &columns).all_close(&x, 1e-7, 0.0),
                "{name}"
            );
        }
        let inverse = linalg::inv(&a).unwrap() * &columns * rows.t();
        assert!(inverse.matmul(&plain).all_close(&Array::eye(n), 0.0, 1e-7));
        let expected =
            linalg::slogdet(&plain).unwrap().log_abs.item() + rows.log().sum() + columns.log().sum();
        assert!((linalg::slogdet(&a).unwrap().log_abs.item() - expected).abs() < 1e-7);
    }
}

/// With or without equilibration, the last row takes the first pivot and swamps the first unknown.
#[test]
fn refinement_recovers_an_unknown_that_equilibration_loses() {
    let systems = [
        (array![[1e-5, 0.0, 3e-54], [0.0, 1e-5, 3e-12], [3e4, 0.0, 1e-3]], array![1.1e-14, 1.3e13, 1.7e16]),
        (array![[1e16, 3e-14, 3e-31], [0.0, 1.0, 3e-30], [3e19, 3e7, 1e4]], array![1.1e-19, 1.3e3, 1.7e14]),
    ];
    for (a, x) in systems {
        for (name, solver) in eliminations() {
            assert!(solver(&a, &a.matmul(&x)).expect(name).all_close(&x, 1e-13, 0.0), "{name}");
        }
    }
}

#[test]
fn an_ill_conditioned_metric_gives_eigenpairs_or_an_error() {
    let (rng, mut refused) = (&mut Rng::with_seed(6), 0);
    for least in [1e-6, 1e-10, 1e-20, 1e-40] {
        let x = random(rng, DType::F64, &[30, 30]).real();
        let (a, masses) = (&x + x.t(), Array::from_fn([30], |i| if i[0] % 7 == 3 { least } else { 1.0 }));
        let b = Array::<f64>::eye(30) * masses;
        match linalg::eigh_with(&a, EighOptions::default().metric(&b)) {
            Ok(modes) => {
                let misses =
                    (a.matmul(&modes.vectors) - b.matmul(&modes.vectors) * &modes.values).abs().max_axis(0);
                let terms = modes.vectors.abs().sum_axis(0) * (modes.values.abs() + 2.0);
                assert!((misses / terms).max() < 2e-4, "{least}");
            }
            Err(error) => {
                assert!(
                    least < 1e-10 && error.to_string().ends_with("its smaller eigenvalues are lost"),
                    "{error}"
                );
                refused += 1;
            }
        }
    }
    assert!(refused > 0);
}
