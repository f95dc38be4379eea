//! Powers, exponentials and roots.

use std::f64::consts::E;

use ndium::{Array, Field, array, linalg, s};

use super::matrices::*;

#[test]
fn powers_agree_with_repeated_products() {
    let (a, inverse) = (array![[2.0, 1.0], [1.0, 1.0]], array![[1.0, -1.0], [-1.0, 2.0]]);
    for (base, sign) in [(&a, 1), (&inverse, -1)] {
        let mut expected = Array::eye(2);
        for exponent in 0..14 {
            assert_eq!(linalg::matrix_power(&a, sign * exponent).unwrap(), expected);
            expected = expected.matmul(base);
        }
    }
    assert_eq!(linalg::matrix_power(&array![[0.0, 1.0], [1.0, 0.0]], i64::MIN).unwrap(), Array::eye(2));
}

#[test]
fn the_exponential_agrees_with_the_spectrum() {
    fn check<T: Field>() {
        let rng = &mut fastrand::Rng::with_seed(6);
        for (n, scale) in [(1, 3.0), (3, 0.0), (3, 1e-20), (4, 0.1), (7, 1.0), (20, 4.0)] {
            let x = random(rng, T::DTYPE, &[n, n]) * C::from(scale);
            let a = narrow::<T>(&(&x + adjoint(&x)));
            let linalg::Eigh { values, vectors, .. } = linalg::eigh(&wide(&a)).unwrap();
            let expected = (&vectors * wide(&values.exp())).matmul(&adjoint(&vectors));
            let terms = size(&expected) * (1.0 + values.abs().max());
            assert_near(T::DTYPE, &wide(&linalg::expm(&a).unwrap()), &expected, terms, &format!("order {n}"));
        }
    }
    for_fields!(check);
}

#[test]
fn a_matrix_far_from_normal_is_not_overscaled() {
    for b in [1.0, 1e8, 1e17, 1e200] {
        let expected = array![[E, b * 1f64.sinh()], [0.0, 1.0 / E]];
        assert_close(&linalg::expm(&array![[1.0, b], [0.0, -1.0]]).unwrap(), &expected, 1e-15);
    }
    // These are not triangular, so an exact diagonal cannot be what saves them.
    for b in [1e8, 1e100] {
        let expected = array![[1f64.cosh(), b * 1f64.sinh()], [1f64.sinh() / b, 1f64.cosh()]];
        assert_close(&linalg::expm(&array![[0.0, b], [1.0 / b, 0.0]]).unwrap(), &expected, 1e-15);
    }
    let single = linalg::expm(&array![[1.0, 1e8], [0.0, -1f32]]).unwrap();
    assert_close(&single, &array![[E, 1e8 * 1f64.sinh()], [0.0, 1.0 / E]].cast(), 1e-6);
}

#[test]
fn exponentials_of_known_matrices() {
    // Moler and Van Loan's example, whose eigenvalues are -1 and -17, shares a batch with far larger ones.
    let (slow, fast) = (1.0 / E, (-17f64).exp());
    let a = array![
        [[-49.0, 24.0], [-64.0, 31.0]],
        [[-1e10, 1e10], [0.0, 1.0]],
        [[-1e300, 0.0], [0.0, 2.0]],
        [[0.0, 1e-3], [0.0, 0.0]]
    ];
    let expected = array![
        [[3.0 * fast - 2.0 * slow, 1.5 * (slow - fast)], [4.0 * (fast - slow), 3.0 * slow - 2.0 * fast]],
        [[0.0, E / (1.0 + 1e-10)], [0.0, E]],
        [[0.0, 0.0], [0.0, E * E]],
        [[1.0, 1e-3], [0.0, 1.0]]
    ];
    assert_close(&linalg::expm(&a).unwrap(), &expected, 1e-13);
    let z = C::new(-2.0, 40.0);
    assert_close(
        &linalg::expm(&array![[z, C::ONE], [C::ZERO, z]]).unwrap(),
        &(array![[C::ONE, C::ONE], [C::ZERO, C::ONE]] * z.exp()),
        1e-14,
    );
}

/// In a chain of decays at the rates 1, 2, .., element `[i, 0]` is `e^-1 (c (1 - e^-1))^i / i!`.
#[test]
fn the_exponential_of_a_triangle_keeps_every_element_in_any_order() {
    let rng = &mut fastrand::Rng::with_seed(7);
    for (n, coupling) in [(5, 1e7), (8, 1e3), (30, 50.0)] {
        let chain = Array::from_fn([n, n], |i| {
            coupling * f64::from(i[0] == i[1] + 1) - f64::from(i[0] == i[1]) * (i[0] + 1) as f64
        });
        let expected = Array::from_fn([n], |i| {
            (1..=i[0]).fold(1.0 / E, |x, k| x * coupling * (1.0 - 1.0 / E) / k as f64)
        });
        let mut shuffled: Vec<_> = (0..n as i64).collect();
        rng.shuffle(&mut shuffled);
        for order in [(0..n as i64).collect(), (0..n as i64).rev().collect(), shuffled] {
            let order = Array::from_vec(order, n).unwrap();
            let (a, back) = (chain.take(&order, 0).take(&order, 1), order.argsort(0));
            let x = linalg::expm(&a).unwrap().take(&back, 0).take(&back, 1);
            assert_close(&x.slice(s![.., 0]), &expected, 1e-13);
            assert!((0..n).all(|j| (0..j).all(|i| x[[i, j]] == 0.0)));
        }
        // Feedback that is too weak to matter must not matter.
        let mut cycle = chain;
        cycle[[0, n - 1]] = 1e-90;
        assert_close(&linalg::expm(&cycle).unwrap().slice(s![.., 0]), &expected, 1e-13);
    }
}

#[test]
fn a_fast_mode_costs_a_slow_one_no_digits() {
    let x = linalg::expm(&array![[-1e20, 1.0], [1.0, -1.0]]).unwrap();
    assert_close(&x, &(array![[1e-40, 1e-20], [1e-20, 1.0]] / E), 1e-14);
    // Single precision would have no digit left of this stationary distribution.
    let settled = linalg::expm(&(array![[-1.0, 1.0], [3.0, -3f32]] * 1e8)).unwrap();
    assert_close(&settled, &array![[0.75, 0.25], [0.75, 0.25]], 1e-6);
}

#[test]
fn an_exponential_with_no_digit_left_is_an_error() {
    let turn = array![[0.6, 0.8], [-0.8, 0.6]];
    let skewed = turn.matmul(&array![[1.0, 1e8], [0.0, -1.0]]).matmul(&turn.t());
    for a in [array![[0.0, -1e18], [1e18, 0.0]], array![[-1.0, 1.0], [3.0, -3.0]] * 1e18, skewed] {
        assert!(linalg::expm(&a).unwrap_err().to_string().ends_with("no digit of it is left"));
    }
    assert_eq!(linalg::expm(&(array![[-2.0, 1.0], [1.0, -2.0]] * 1e18)).unwrap(), Array::zeros([2, 2]));
}

/// For samples `x` and `y`, the root's eigenvalues are the singular values of `x y^H`.
#[test]
fn products_of_covariances_have_roots_whatever_their_rank() {
    fn check<T: Field>() {
        let rng = &mut fastrand::Rng::with_seed(8);
        for (n, samples) in
            [(4, [9, 9]), (12, [5, 30]), (40, [10, 15]), (70, [60, 90])].into_iter().cycle().take(12)
        {
            let units = Array::from_fn([n], |_| C::from(10f64.powf(2.0 * rng.f64())));
            let [x, y] = samples.map(|count| random(rng, T::DTYPE, &[count, n]) * &units);
            let a = adjoint(&x).matmul(&x).matmul(&adjoint(&y).matmul(&y));
            let root = wide(&linalg::sqrtm(&narrow::<T>(&a)).unwrap());
            assert_near(T::DTYPE, &root.matmul(&root), &a, size(&a), &format!("order {n}"));
            let trace = linalg::svdvals(&x.matmul(&adjoint(&y))).unwrap().sum();
            assert!(
                (root.diagonal().sum() / trace - 1.0).norm() < n as f64 * epsilon(T::DTYPE).sqrt(),
                "order {n}"
            );
        }
    }
    for_fields!(check);
}

/// Their zero eigenvalues come out negative by roundings of the identity, whatever the elements near them.
#[test]
fn orthogonal_projectors_are_their_own_roots() {
    let rng = &mut fastrand::Rng::with_seed(9);
    for n in (2..6).cycle().take(200) {
        let q = linalg::qr(&random(rng, ndium::DType::F64, &[n, n - 1]).real()).unwrap().q();
        let a = Array::<f64>::eye(n) - q.matmul(&q.t());
        assert!(linalg::sqrtm(&a).unwrap().all_close(&a, 0.0, 1e-7));
    }
}

#[test]
fn roots_of_singular_and_indefinite_matrices() {
    // A projector is its own principal root, though changing its corner would give another root.
    let projector = array![[0.0, 1.0, 1.0], [0.0, 1.0, 1.0], [0.0, 0.0, 0.0]];
    assert!(linalg::sqrtm(&projector).unwrap().all_close(&projector, 0.0, 1e-14));
    assert_close(
        &linalg::sqrtm(&array![[1.0, 1.0], [0.0, 1e-40]]).unwrap(),
        &array![[1.0, 1.0], [0.0, 1e-20]],
        1e-14,
    );
    for corner in [0.0, 1.0] {
        let a = wide(&array![[1e18, corner], [0.0, -4.0]]);
        assert_eq!(linalg::sqrtm(&a).unwrap()[[1, 1]], C::new(0.0, 2.0));
    }
    let below = array![[C::from(1e12), C::ONE], [C::ZERO, C::new(-3e-4, -4e-4)]];
    assert!((linalg::sqrtm(&below).unwrap()[[1, 1]] - C::new(0.01, -0.02)).norm() < 1e-16);
    for corner in [0.0, 1.0] {
        let mut a = Array::<f32>::eye(300);
        (a[[0, 0]], a[[0, 1]]) = (-1e-4, corner);
        assert!(linalg::sqrtm(&a).unwrap_err().to_string().contains("negative"));
    }
    // Rounding splits this double eigenvalue, -1, to both sides of the cut.
    let defective = wide(&array![[1.0, 2.0], [-2.0, -3.0]]);
    assert!(linalg::sqrtm(&defective).unwrap().all_close(
        &(wide(&array![[0.0, -1.0], [1.0, 2.0]]) * C::I),
        0.0,
        1e-13
    ));

    let says =
        |a: Array<f64>, cause: &str| assert!(linalg::sqrtm(&a).unwrap_err().to_string().contains(cause));
    says(array![[1.0, 2.0], [3.0, 4.0]], "negative; make it complex");
    says(array![[[1.0, 1.0], [0.0, 1.0]], [[3.0, -9.0], [1.0, -3.0]]], "matrix [1] of the batch");
    says(array![[0.0, 1.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 1e11]], "no principal root");
}
