//! The functions that are composed from several operations, against known values.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI};
use std::panic::{self, AssertUnwindSafe};

use ndium::statistics::Interpolation;
use ndium::{Array, Complex, array, f16, ravel_multi_index};

const NAN: f64 = f64::NAN;
const INF: f64 = f64::INFINITY;

#[track_caller]
fn assert_refused<R>(words: &str, work: impl FnOnce() -> R) {
    let payload = panic::catch_unwind(AssertUnwindSafe(work)).err().expect("it should have panicked");
    let message = payload.downcast::<String>().expect("the payload is a message");
    assert!(message.contains(words), "{message}");
}

/// As text, so that NaN equals NaN.
#[track_caller]
fn assert_values(got: Array<f64>, expected: &[f64]) {
    assert_eq!(format!("{:?}", got.to_vec()), format!("{expected:?}"));
}

#[test]
fn formulas() {
    let sinc = array![0.0, 0.5, -1.5, 1e-300].sinc();
    assert!(sinc.all_close(&array![1.0, FRAC_2_PI, -FRAC_2_PI / 3.0, 1.0], 1e-15, 0.0));
    assert_values(array![f64::MAX, -1e308, INF].sinc(), &[0.0, 0.0, NAN]);
    // sinc(i) is sinh(pi) / pi.
    let sinc = array![Complex::new(0.0, 1.0)].sinc();
    assert!(sinc.all_close(&array![Complex::new(PI.sinh() / PI, 0.0)], 1e-14, 0.0));
    assert_values(array![Complex::new(0.0, 2.0), Complex::new(-1.0, -0.0)].angle(), &[FRAC_PI_2, -PI]);
    assert_values(array![3.0, -3.0].angle(), &[0.0, PI]);
    assert_values(array![-1074.0, 1024.0, NAN].exp2(), &[5e-324, INF, NAN]);
    assert_eq!(array![f16::from_f32(100.0)].to_radians(), array![f16::from_f64(100f64.to_radians())]);

    let (a, b) = (array![NAN, 1.0, 5.0, NAN], array![2.0, NAN, 3.0, NAN]);
    assert_values(a.fmin(&b), &[2.0, 1.0, 3.0, NAN]);
    assert_values((a.lazy().fmax(&b).replace_nan(-1.0) * 2.0).eval(), &[4.0, 2.0, 10.0, -2.0]);
    assert_refused("fmin", || a.fmin(array![1.0, 2.0]));
}

#[test]
fn closeness() {
    let (a, b) = (array![1.0, 1.0, INF, 1e308, NAN], array![1.05, 1.2, INF, INF, NAN]);
    assert_eq!(a.is_close(&b, 0.1, 0.0), array![true, false, true, false, false]);
    assert!(!array![1e308].all_close(&array![-1e308], 1.9, 0.0));
    assert!(array![1e308].all_close(&array![-1e308], 2.1, 0.0));
    assert!(!array![INF].all_close(&array![1.0], 0.0, INF));
    assert_eq!(array![f64::MAX, 0.0].is_close(-f64::MAX, 1.5, 0.0), array![false, true]);
    assert_eq!(array![5e-324].is_close(0.0, 0.0, 0.0), array![false]);
    let vast = Complex::new(f32::MAX, f32::MAX);
    assert_eq!(array![vast * 0.9, vast * 0.999].is_close(vast, 0.01, 0.0), array![false, true]);
}

#[test]
fn interpolation() {
    let (knots, values) = (array![0.0, 1.0, 1.0, 3.0], array![1.0, 2.0, 6.0, 2.0]);
    let x = array![[-INF, 0.25, 1.0], [2.5, 7.0, NAN]];
    assert_eq!(x.interp(&knots, &values).shape(), [2, 3]);
    assert_values(x.interp(&knots, &values), &[1.0, 1.25, 6.0, 3.0, 2.0, NAN]);
    assert_values(array![1.5, 2.5].interp(&array![1.0, 2.0, 3.0], &array![INF, INF, 1.0]), &[INF, INF]);
    let values = array![Complex::new(0f32, 4.0), Complex::new(2.0, 0.0)];
    assert_eq!(array![0.25f32].interp(&array![0.0, 1.0], &values), array![Complex::new(0.5, 3.0)]);

    assert_refused("must ascend", || x.interp(&array![1.0, 0.0], &array![1.0, 2.0]));
    assert_refused("must ascend", || x.interp(&array![0.0, NAN], &array![1.0, 2.0]));
    assert_refused("may be NaN", || x.interp(&array![NAN], &array![1.0]));
    assert_refused("one length", || x.interp(&knots, &array![1.0]));
    assert_refused("not empty", || x.interp(&Array::zeros(0), &Array::<f64>::zeros(0)));
}

#[test]
fn interpolation_is_right_where_the_slope_is_out_of_range() {
    let (max, least) = (f64::MAX, 5e-324);
    for (x, knots, values, expected) in [
        (0.5, [0.0, 1.0], [-max, max], 0.0),
        (0.0, [-max, max], [2.0, 4.0], 3.0),
        (0.0, [-max, max], [-max, max], 0.0),
        (least, [0.0, 4.0 * least], [0.0, 8.0], 2.0),
        (5e299, [0.0, 1e300], [0.0, 2e-300], 1e-300),
        (1.0, [0.0, INF], [2.0, 4.0], 2.0),
        (-1.0, [-INF, 0.0], [2.0, 4.0], 4.0),
        (0.0, [-INF, INF], [2.0, 4.0], NAN),
        (NAN, [0.0, INF], [2.0, 4.0], NAN),
        (0.5, [0.0, 1.0], [2.0, -INF], -INF),
    ] {
        assert_values(
            array![x].interp(&Array::from(knots.to_vec()), &Array::from(values.to_vec())),
            &[expected],
        );
    }
}

#[test]
fn gradients_overflow_only_if_their_values_do() {
    let vast = 2f64.powi(1023);
    assert_values(array![-vast, vast, vast].gradient(0, 4.0), &[vast / 2.0, vast / 4.0, 0.0]);
    assert_values(array![0.0, vast, 1.5 * vast].gradient(0, vast), &[1.0, 0.75, 0.5]);
    assert_values(array![0.0, 5e-324, 1.5e-323].gradient(0, 5e-324), &[1.0, 1.5, 2.0]);
    assert_eq!(array![0.0, 2f32.powi(100)].gradient(0, 2f64.powi(200)), Array::full(2, 2f32.powi(-100)));
}

#[test]
fn gradients() {
    let x = array![[1.0, 2.0, 6.0], [3.0, 4.0, 5.0]];
    assert_eq!(x.gradient(0, 1.0), array![[2.0, 2.0, -1.0], [2.0, 2.0, -1.0]]);
    assert_eq!(x.t().gradient(-2, 2.0).t(), array![[0.5, 1.25, 2.0], [0.5, 0.5, 0.5]]);
    assert_refused("at least 2", || array![1.0].gradient(0, 1.0));
    assert_refused("axis 2", || x.gradient(2, 1.0));
}

#[test]
fn flat_indices() {
    let (flat, shape) = (array![[0, 7], [13, 23u8]], [2, 3, 4]);
    let indices = flat.unravel_index(shape);
    assert_eq!(indices, [array![[0, 0], [1, 1]], array![[0, 1], [0, 2]], array![[0, 3], [1, 3]]]);
    assert_eq!(ravel_multi_index(&indices, shape), flat.cast::<i64>());
    assert_refused("index 24 is out of range 0..24", || array![3, 24].unravel_index(shape));
    assert_refused("index -1 is out of range 0..2", || ravel_multi_index(&[array![0], array![-1]], [2, 2]));
    assert_refused("for each", || ravel_multi_index(&[array![0]], [2, 2]));
    assert_refused("more elements", || array![0].unravel_index([usize::MAX; 3]));
}

#[test]
fn bins() {
    let (x, edges) = (array![0, 1, 2, 5], array![1, 2, 4]);
    assert_eq!((x.digitize(&edges), x.digitize_right(&edges)), (array![0, 1, 2, 3], array![0, 0, 1, 3]));
    assert_eq!(x.digitize(&edges.flip(0)), array![3, 2, 1, 0]);
    assert_refused("monotonically", || x.digitize(&array![1, 3, 2]));
    // The width of this bin is beyond `f64`.
    assert_eq!(array![0.0].histogram_density(&array![-1e308, 1e308]), array![0.5 / 1e308]);
}

#[test]
fn exact_quantiles() {
    let large = (1i64 << 60) + 1;
    let x = array![[large + 2, large, large + 1], [3, 2, 1]];
    let found = x.quantile_elements(1, &[0.0, 0.6], Interpolation::Higher);
    assert_eq!(found, array![[large, 1], [large + 2, 3]]);
    assert_refused("between two", || x.quantile_elements(.., &[0.5], Interpolation::Linear));
    assert_refused("no elements", || {
        Array::<u8>::zeros(0).quantile_elements(0, &[0.5], Interpolation::Lower)
    });
}

#[test]
fn nans_as_one_value() {
    let found = array![NAN, 2.0, NAN, 2.0, NAN].unique_all_equal_nan();
    assert_values(found.values, &[2.0, NAN]);
    assert_eq!(
        [found.indices, found.inverse, found.counts],
        [array![1, 0], array![1, 0, 1, 0, 1], array![2, 3]]
    );
}
