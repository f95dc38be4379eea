//! Norms and condition numbers, against known values.

use ndium::linalg::{self, Norm};
use ndium::{Array, Element, Field, Keep, array, f16};

use super::matrices::*;

const INFINITY: f64 = f64::INFINITY;

#[test]
fn vector_norms_neither_overflow_nor_underflow() {
    fn check<T: Field>() {
        let known = [
            (2.0, 5.0),
            (1.0, 7.0),
            (3.0, 91f64.cbrt()),
            (0.5, 7.0 + 48f64.sqrt()),
            (-1.0, 12.0 / 7.0),
            (-2.0, 2.4),
            (5000.0, 4.0),
            (-5000.0, 3.0),
            (INFINITY, 4.0),
            (-INFINITY, 3.0),
        ];
        let scales = wide(&Array::from_vec(scales(T::DTYPE).to_vec(), [3, 1]).unwrap());
        let phase = if T::DTYPE == T::Real::DTYPE { -C::ONE } else { C::new(0.6, -0.8) };
        let x = (array![3.0 * phase, C::from(4.0)] * &scales).cast::<T>();
        for (p, expected) in known {
            let norms = wide(&linalg::vector_norm(&x, Keep(-1), p));
            assert_close(&norms, &(&scales * C::from(expected)), 4.0 * epsilon(T::DTYPE));
        }
        assert_eq!(linalg::vector_norm(&x, 0, 0).cast::<i64>(), array![3, 3]);
    }
    for_fields!(check);
    assert_close(
        &array![linalg::norm(&array![3e200, 4e200]), linalg::norm(&array![3e-200, 4e-200])],
        &array![5e200, 5e-200],
        1e-15,
    );
    assert_eq!(linalg::norm(&array![1.5e-323, 2e-323]), 2.5e-323);
    assert_eq!(linalg::norm(&array![f64::MAX, 1.0]), f64::MAX);
    assert_eq!(linalg::norm(&array![3e3, 4e3].cast::<f16>()), f16::from_f32(5e3));
}

#[test]
fn vector_norms_of_special_values() {
    let x = array![[0.0, 0.0], [0.0, 2.0], [INFINITY, 2.0], [INFINITY, INFINITY]];
    for p in [0.5, 1.0, 2.0, 3.0, INFINITY] {
        assert_close(&linalg::vector_norm(&x, 1, p), &array![0.0, 2.0, INFINITY, INFINITY], 1e-15);
        assert_close(&linalg::vector_norm(&x, 1, -p), &array![0.0, 0.0, 2.0, INFINITY], 1e-15);
        assert!([p, -p].iter().all(|&p| linalg::vector_norm(&array![1.0, f64::NAN], 0, p).item().is_nan()));
        assert_eq!(linalg::vector_norm(&Array::<f64>::zeros([1, 0]), 1, p), array![0.0]);
        assert_eq!(linalg::vector_norm(&Array::<f64>::zeros([1, 0]), 1, -p), array![INFINITY]);
        assert_eq!(linalg::vector_norm(&Array::<f64>::zeros([0, 2]), 1, p).shape(), [0]);
    }
}

#[test]
fn matrix_norms_and_condition_numbers() {
    // The singular values are the roots of 45 and 5, and the inverse is [[5, 0], [-4, 3]] / 15.
    let root = 5f64.sqrt();
    let known = [
        (Norm::Frobenius, 50f64.sqrt(), 50.0 / 15.0),
        (Norm::Nuclear, 4.0 * root, 80.0 / 15.0),
        (Norm::One, 7.0, 63.0 / 15.0),
        (Norm::Two, 3.0 * root, 3.0),
        (Norm::Infinity, 9.0, 63.0 / 15.0),
        (Norm::MinusOne, 5.0, 1.0),
        (Norm::MinusTwo, root, 1.0 / 3.0),
        (Norm::MinusInfinity, 3.0, 1.0),
    ];
    let scales = array![1.0, 1e-200, 1e200, 1e-308];
    let a = array![[3.0, 0.0], [4.0, 5.0]] * scales.reshape([4, 1, 1]);
    for (norm, size, condition) in known {
        assert_close(&linalg::matrix_norm(&a, norm).unwrap(), &(&scales * size), 1e-14);
        assert_close(&linalg::cond(&a, norm).unwrap(), &Array::full(4, condition), 1e-14);
    }
    let some_singular = array![[[0.0, 0.0], [0.0, 0.0]], [[1.0, 0.0], [0.0, 8.0]], [[1.0, 0.0], [0.0, 0.0]]];
    for norm in [Norm::One, Norm::Two] {
        assert_eq!(linalg::cond(&some_singular, norm).unwrap(), array![INFINITY, 8.0, INFINITY]);
        assert_eq!(linalg::matrix_norm(&Array::<f64>::zeros([3, 0]), norm).unwrap().item(), 0.0);
    }
}

#[test]
fn a_singular_value_that_overflows_is_no_error_in_a_norm() {
    let a = array![[1.7e308, 1.7e308, 0.0], [0.0, 0.0, 1e307f64]];
    let norm = |norm| linalg::matrix_norm(&a, norm).unwrap().item();
    assert_eq!([norm(Norm::Two), norm(Norm::Nuclear)], [f64::INFINITY; 2]);
    assert!((norm(Norm::MinusTwo) / 1e307 - 1.0).abs() < 1e-14);
}
