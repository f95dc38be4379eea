//! An error names the operation, the cause, and the matrix.

use ndium::linalg::{self, EighOptions, Norm, RankOptions, Triangle};
use ndium::{Array, ArrayRef, Result, array, f16, s};

#[track_caller]
fn refusal<T>(result: Result<T>) -> String {
    result.err().expect("it should have failed").to_string()
}

/// Identities in a batch of 2 by 3, with `odd` at [1, 2].
fn batch_with(odd: &ArrayRef<f64>) -> Array<f64> {
    let mut batch = Array::<f64>::zeros([2, 3, 1, 1]) + Array::<f64>::eye(odd.len_of(0));
    batch.slice_mut(s![1, 2]).assign(odd);
    batch
}

#[track_caller]
fn assert_all_say(problem: &str, refusals: &[(&str, String)]) {
    for (op, message) in refusals {
        assert_eq!(*message, format!("{op}: matrix [1, 2] of the batch {problem}"));
    }
}

#[test]
fn non_finite_input() {
    for bad in [f64::NAN, f64::INFINITY] {
        for (n, place) in [(3, [2, 0]), (3, [1, 1]), (40, [30, 0])] {
            let (eye, b) = (Array::<f64>::eye(n), Array::zeros(n));
            let mut odd = eye.clone();
            odd[place] = bad;
            let a = batch_with(&odd);
            let refusals = [
                ("solve", refusal(linalg::solve(&a, &b))),
                ("solve", refusal(linalg::solve(&eye, &a))),
                ("solve_triangular", refusal(linalg::solve_triangular(&a, &b, Triangle::Lower))),
                ("Lu::solve", refusal(linalg::lu(&eye).unwrap().solve(&a))),
                ("Cholesky::solve", refusal(linalg::cholesky(&eye).unwrap().solve(&a))),
                ("Qr::solve", refusal(linalg::qr(&eye).unwrap().solve(&a))),
                ("inv", refusal(linalg::inv(&a))),
                ("det", refusal(linalg::det(&a))),
                ("slogdet", refusal(linalg::slogdet(&a))),
                ("lu", refusal(linalg::lu(&a))),
                ("cholesky", refusal(linalg::cholesky(&a))),
                ("qr", refusal(linalg::qr(&a))),
                ("qr_pivoted", refusal(linalg::qr_pivoted(&a))),
                ("svd", refusal(linalg::svd(&a))),
                ("svdvals", refusal(linalg::svdvals(&a))),
                ("eigvalsh", refusal(linalg::eigvalsh(&a))),
                ("eigh", refusal(linalg::eigh_with(&a, EighOptions::default().metric(&eye)))),
                ("eigh", refusal(linalg::eigh_with(&eye, EighOptions::default().metric(&a)))),
                ("eig", refusal(linalg::eig(&a))),
                ("lstsq", refusal(linalg::lstsq(&a, &b))),
                ("lstsq", refusal(linalg::lstsq(&eye, &a))),
                ("pinv", refusal(linalg::pinv(&a))),
                ("matrix_rank", refusal(linalg::matrix_rank(&a))),
                ("matrix_norm", refusal(linalg::matrix_norm(&a, Norm::Two))),
                ("cond", refusal(linalg::cond(&a, Norm::One))),
                ("matrix_power", refusal(linalg::matrix_power(&a, -1))),
                ("expm", refusal(linalg::expm(&a))),
            ];
            assert_all_say("holds NaN or infinity", &refusals);
        }
    }
}

#[test]
fn singular_input() {
    let exactly = array![[1.0, 1.0, 0.0], [2.0, 2.0, 1.0], [4.0, 4.0, 5.0]];
    let but_for_rounding = array![[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]];
    for odd in [exactly, but_for_rounding] {
        let (a, b) = (batch_with(&odd), Array::<f64>::ones([4, 1, 1, 3, 2]) * array![[1.0], [0.0], [0.0]]);
        let refusals = [
            ("solve", refusal(linalg::solve(&a, &b))),
            ("inv", refusal(linalg::inv(&a))),
            ("Lu::solve", refusal(linalg::lu(&a).unwrap().solve(&b))),
            ("Qr::solve", refusal(linalg::qr(&a).unwrap().solve(&b))),
            ("matrix_power", refusal(linalg::matrix_power(&a, -2))),
        ];
        assert_all_say("is singular", &refusals);
        assert_eq!(refusal(linalg::solve(&odd, &b)), "solve: the matrix is singular");
    }
    let zero_on_diagonal =
        linalg::solve_triangular(&batch_with(&array![[0.0]]), &array![1.0], Triangle::Upper);
    assert_all_say("is singular", &[("solve_triangular", refusal(zero_on_diagonal))]);
}

#[test]
fn indefinite_input() {
    let a = batch_with(&array![[1.0, 2.0], [2.0, 1.0]]);
    let generalised = linalg::eigh_with(&a, EighOptions::default().metric(&a));
    assert_all_say(
        "is not positive definite",
        &[("cholesky", refusal(linalg::cholesky(&a))), ("eigh", refusal(generalised))],
    );
}

#[test]
fn results_that_do_not_fit() {
    let (tiny, huge) = (batch_with(&array![[1e-310]]), array![1e10]);
    let large = batch_with(&array![[6e4, 6e4], [-6e4, 6e4]]).cast::<f16>();
    let refusals = [
        ("solve", refusal(linalg::solve(&tiny, &huge))),
        ("solve_triangular", refusal(linalg::solve_triangular(&tiny, &huge, Triangle::Lower))),
        ("lstsq", refusal(linalg::lstsq(&tiny, &huge))),
        ("pinv", refusal(linalg::pinv(&tiny))),
        ("lu", refusal(linalg::lu(&large))),
        ("qr", refusal(linalg::qr(&large))),
        ("expm", refusal(linalg::expm(&batch_with(&array![[710.0]])))),
        ("inv", refusal(linalg::inv(&batch_with(&array![[1e-6]]).cast::<f16>()))),
    ];
    for (op, message) in refusals {
        assert_eq!(
            message,
            format!("{op}: the result for matrix [1, 2] of the batch is too large for its element type")
        );
    }
}

#[test]
#[rustfmt::skip]
fn wrong_shapes_and_arguments() {
    let (square, wide, v) = (Array::<f64>::eye(2), Array::<f64>::ones([2, 3]), Array::<f64>::ones(3));
    let says = |message: String, expected: &str| assert_eq!(message, expected);
    says(refusal(linalg::inv(&wide)), "inv: the matrix is not square, for shape [2, 3]");
    says(refusal(linalg::svd(&v)), "svd: a matrix needs two axes, for shape [3]");
    says(refusal(linalg::lu(&wide).unwrap().solve(&v)), "Lu::solve: the matrix is not square, for shape [2, 3]");
    says(refusal(linalg::lstsq(&square, &v)),
        "lstsq: the matrix has 2 rows and the right side 3, for shapes [2, 2] and [3]");
    says(refusal(linalg::solve(&batch_with(&square), &Array::ones([2, 2, 1]))),
        "solve: the batch axes do not broadcast together, for shapes [2, 3, 2, 2] and [2, 2, 1]");
    says(refusal(linalg::eigh_with(&square, EighOptions::default().metric(&Array::eye(3)))),
        "eigh: the matrix and the metric differ in order, for shapes [2, 2] and [3, 3]");
    says(refusal(linalg::pinv_with(&wide, RankOptions::default().tolerance(f64::NAN))),
        "pinv: the tolerance must be at least 0, not NaN");
    says(refusal(linalg::matrix_power(&array![[1]], -1)),
        "matrix_power: integers have no negative powers; convert them with `cast`");
}
