//! Least squares, pseudo-inverses and ranks.

use fastrand::Rng;
use ndium::linalg::{self, RankOptions};
use ndium::{Array, DType, Field, array, s};

use super::matrices::*;

const SIZES: &[[usize; 2]] = &[[0, 0], [0, 3], [3, 0], [1, 1], [1, 4], [4, 1], [6, 6], [8, 19], [40, 12]];

#[test]
fn the_pseudo_inverse_meets_the_penrose_conditions_and_lstsq_agrees() {
    fn check<T: Field>() {
        for_each_matrix(T::DTYPE, SIZES, &mut |a, family, case| {
            if family == Family::Graded {
                return;
            }
            let (given, m, k) = (narrow::<T>(&a), a.len_of(0), a.len_of(0).min(a.len_of(1)));
            let inverse = wide(&linalg::pinv(&given).expect(case));
            let condition = 1.0 + size(&a) * size(&inverse) * k as f64;
            let [left, right] = [a.matmul(&inverse), inverse.matmul(&a)];
            assert_near(T::DTYPE, &left.matmul(&a), &a, size(&a) * condition, case);
            assert_near(T::DTYPE, &right.matmul(&inverse), &inverse, size(&inverse) * condition, case);
            assert_near(T::DTYPE, &left, &adjoint(&left), condition, case);
            assert_near(T::DTYPE, &right, &adjoint(&right), condition, case);

            let b = random(&mut Rng::with_seed(1), T::DTYPE, &[m, 2]);
            let fit = linalg::lstsq(&given, &narrow(&b)).expect(case);
            assert_near(
                T::DTYPE,
                &wide(&fit.solution),
                &inverse.matmul(&b),
                size(&inverse) * condition,
                case,
            );
            let residual = (&b - left.matmul(&b)).abs().square().sum_axis(0).sqrt();
            assert_near(T::DTYPE, &wide(&fit.residual), &wide(&residual), condition, case);
            let rank = if family == Family::Deficient { k / 2 } else { k } as i64;
            assert_eq!(
                (fit.rank.item(), linalg::matrix_rank(&given).expect(case).item()),
                (rank, rank),
                "{case}"
            );
        });
    }
    for_fields!(check);
}

#[test]
fn the_units_of_a_column_do_not_change_the_fit() {
    let rng = &mut Rng::with_seed(2);
    let (a, b) = (random(rng, DType::ComplexF64, &[20, 4]), random(rng, DType::ComplexF64, &[20]));
    for scale in [1e-200, 1.0, 1e200] {
        let units = wide(&(array![1e-7, 1.0, 1e6, 1e-3] * scale));
        let fit = linalg::lstsq(&(&a * &units), &b).unwrap();
        assert_close(&(fit.solution * units), &linalg::lstsq(&a, &b).unwrap().solution, 1e-13);
    }
    // In single precision too, an intercept counts beside a column of hundreds of millions.
    let a = Array::from_fn([500, 2], |i| if i[1] == 0 { 1.0 } else { 1e6 * i[0] as f32 });
    assert_close(
        &linalg::lstsq(&a, &a.matmul(&array![40.0, 1e-6])).unwrap().solution,
        &array![40.0, 1e-6],
        1e-4,
    );
}

/// The columns are nearly parallel, but far less so than the rounding of the data.
#[test]
fn single_precision_keeps_a_trend_within_one_year() {
    let a = Array::from_fn([4096, 2], |i| if i[1] == 0 { 1.0 } else { 2000.0 + i[0] as f32 / 4096.0 });
    let fit = linalg::lstsq(&a, &(&a.slice(s![.., 1]) - 2000.0)).unwrap();
    assert!(fit.rank.item() == 2 && fit.solution.all_close(&array![-2000.0, 1.0], 1e-6, 0.0));
}

/// The sine at the highest frequency of a seasonal model is zero at every sample, but for rounding.
#[test]
fn a_column_of_rounding_error_counts_as_zero() {
    let a = Array::from_fn([24, 3], |i| {
        let (sin, cos) = (std::f64::consts::PI * i[0] as f64).sin_cos();
        [1.0, cos, sin][i[1]]
    });
    let fit = linalg::lstsq(&a, &Array::<f64>::arange(0.0, 24.0, 1.0)).unwrap();
    assert!(fit.rank.item() == 2 && fit.solution.all_close(&array![11.5, -0.5, 0.0], 0.0, 1e-13));
}

#[test]
fn a_given_tolerance_applies_to_the_matrix_as_it_is() {
    let (a, b) = (array![[2.0, 0.0], [0.0, 1e-20], [0.0, 0.0]], array![4.0, 1.0, 0.0]);
    for (tolerance, rank, second) in [(1e-3, 1, 0.0), (1e-25, 2, 1e20)] {
        let fit = linalg::lstsq_with(&a, &b, RankOptions::default().tolerance(tolerance)).unwrap();
        assert!(fit.rank.item() == rank && fit.solution.all_close(&array![2.0, second], 1e-14, 0.0));
    }
    // Single precision alone could not tell this matrix's zero from 1e-10.
    let twins = array![[1.0, 3.0], [2.0, 6.0], [7.0, 21f32]];
    let fit = linalg::lstsq_with(&twins, &array![10.0, 20.0, 70.0], RankOptions::default().tolerance(1e-10))
        .unwrap();
    assert!(fit.rank.item() == 1 && fit.solution.all_close(&array![1.0, 3.0], 1e-6, 0.0));
}

#[test]
fn the_solution_is_shortest_in_the_original_units() {
    let solution = |a: Array<f64>, b: Array<f64>| linalg::lstsq(&a, &b).unwrap().solution;
    assert_close(
        &solution(array![[1.0, 1e3], [2.0, 2e3]], array![1000001.0, 2000002.0]),
        &array![1.0, 1e3],
        1e-14,
    );
    for small in [1e-8, 1e-11, 1e-13] {
        assert_close(&solution(array![[small, 1.0]], array![1.0]), &array![small, 1.0], 1e-14);
        let wide = array![[small, 0.0, 1.0], [0.0, small, 1.0]];
        assert_close(&solution(wide, array![3.0, 1.0]), &array![1.0 / small, -1.0 / small, 2.0], 1e-14);

        // Rounding must not tie the twin columns to the small one, whose unknown is huge.
        let x = random(&mut Rng::with_seed(2), DType::F64, &[30, 2]).real();
        let a = x.take(&array![0, 1, 0], 1) * array![1.0, small, 1.0];
        assert_close(&solution(a, x.matmul(&array![2.0, 3.0])), &array![1.0, 3.0 / small, 1.0], 1e-13);
    }
    let zero_column = solution(array![[1e-200, 0.0, 1e-200], [2e-200, 0.0, 2e-200]], array![2.0, 4.0]);
    assert!(zero_column.all_close(&array![1e200, 0.0, 1e200], 1e-14, 1e180));
}

#[test]
fn ranks_may_differ_within_a_batch() {
    let a = array![[[1.0, 0.0], [0.0, 2.0]], [[1.0, 2.0], [2.0, 4.0]], [[0.0, 0.0], [0.0, 0.0]]];
    let fit = linalg::lstsq(&a, &array![3.0, 4.0]).unwrap();
    assert_eq!(fit.rank, array![2, 1, 0]);
    assert_close(&fit.solution, &array![[3.0, 2.0], [0.44, 0.88], [0.0, 0.0]], 1e-14);
    assert_close(&fit.residual, &array![0.0, 0.8f64.sqrt(), 5.0], 1e-14);
}

/// Kahan's matrix is singular to working precision, though no diagonal element is small.
#[test]
fn a_hidden_dependence_is_found() {
    let (sin, cos) = 1.2f64.sin_cos();
    let a = Array::from_fn([120, 120], |i| {
        sin.powi(i[0] as i32) * (f64::from(i[0] == i[1]) - cos * f64::from(i[0] < i[1]))
    });
    let b = Array::ones(120);
    let fit = linalg::lstsq(&a, &b).unwrap();
    assert_eq!(fit.rank.item(), 119);
    assert!((linalg::norm(&(a.matmul(&fit.solution) - &b)) / fit.residual.item() - 1.0).abs() < 1e-8);
    assert_eq!(
        linalg::qr(&a).unwrap().solve(&b).unwrap_err().to_string(),
        "Qr::solve: the matrix is singular"
    );
}

#[test]
fn nist_regressions_keep_their_certified_digits() {
    let Some(folder) = std::env::var_os("NDIUM_TEST_DATA") else {
        return println!("skipped: NDIUM_TEST_DATA is not set");
    };
    for (name, digits) in [("Longley", 10.0), ("Norris", 10.0), ("Wampler1", 9.0)] {
        let text =
            std::fs::read_to_string(std::path::Path::new(&folder).join(format!("nist/{name}.dat"))).unwrap();
        let (header, table) = text.rsplit_once("Data:").unwrap();
        let estimate =
            |line: &str| line.trim().strip_prefix('B')?.split_whitespace().nth(1)?.parse::<f64>().ok();
        let certified: Vec<_> = header.lines().filter_map(estimate).collect();
        let (titles, table) = table.split_once('\n').unwrap();
        let numbers = table.split_whitespace().map(|word| word.parse::<f64>().unwrap()).collect();
        let width = titles.split_whitespace().count();
        let data = Array::from_vec(numbers, table.split_whitespace().count())
            .unwrap()
            .into_shape([ndium::INFER, width]);

        // With one predictor, the model is a polynomial in it.
        let a = Array::from_fn([data.len_of(0), certified.len()], |i| match i[1] {
            j if j == 0 || width == 2 => data[[i[0], 1]].powi(j as i32),
            j => data[[i[0], j]],
        });
        let x = linalg::lstsq(&a, &data.slice(s![.., 0])).unwrap().solution;
        let error = (x / Array::from_vec(certified, a.len_of(1)).unwrap() - 1.0).abs().max();
        println!("{name}: {:.1} digits", -error.log10());
        assert!(-error.log10() >= digits, "{name} is off by {error:e}");
    }
}
