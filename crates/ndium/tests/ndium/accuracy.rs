//! The elementary functions over their whole domains, and complex numbers at the ends of their range.
//!
//! The reference for `f32` is the system's `f64` function. That for `f64` is the system's too, or libm's, whose
//! own error counts against the bound.

use fastrand::Rng;
use ndium::{Array, ArrayRef, Complex, Float, array, s};

use crate::support::{Sample, assert_same, for_types};

/// Random bit patterns, every scale near the origin, and the neighbours of the hard points.
fn arguments<T: Float + Sample>(from_bits: fn(u64) -> T) -> Array<T> {
    let mut rng = Rng::with_seed(1);
    let mut all: Vec<_> = (0..60_000).map(|_| from_bits(rng.u64(..))).collect();
    all.extend((0..1000).map(|_| T::any(&mut rng)));
    all.extend((0..1000).map(|_| from_bits(rng.u64(..) >> rng.u32(12..64))));
    let mut values: Vec<_> = (0..120_000).map(|_| (rng.f64() - 0.5) * 2f64.powi(rng.i32(-6..23))).collect();
    values.extend((0..20_000).map(|_| 1.0 + (rng.f64() - 0.5) * 2f64.powi(rng.i32(-50..1))));
    values
        .extend((0..20_000).map(|i| {
            f64::from(if i < 2000 { i } else { rng.i32(0..700_000) }) * std::f64::consts::FRAC_PI_2
        }));
    for edge in [709.78, -708.4, -745.13, 88.72, -87.3, -103.97] {
        values.extend((0..2000).map(|_| edge + (rng.f64() - 0.5) * 3.0));
    }
    all.extend(values.into_iter().map(<T as ndium::Number>::from_f64));
    all.into()
}

fn wide<T: Sample>(x: T) -> f64 {
    x.complex().re
}

/// The distance in units of the last place, after checking that special values agree.
fn error<T: Float + Sample>(got: T, exact: f64, at: &dyn Fn() -> String) -> f64 {
    let rounded = <T as ndium::Number>::from_f64(exact);
    if !rounded.is_finite() || !got.is_finite() || exact == 0.0 {
        assert!(got.same(rounded), "{}: {got:?}, not {rounded:?}", at());
        return 0.0;
    }
    let binade = f64::from_bits(exact.abs().max(wide(T::min_positive_value())).to_bits() & 0x7ff << 52);
    (wide(got) - exact).abs() / (binade * wide(T::epsilon()))
}

/// Each function with its reference and its bound.
fn functions<T: Float>() -> [(&'static str, fn(&ArrayRef<T>) -> Array<T>, fn(f64) -> f64, f64); 19] {
    [
        ("exp", ArrayRef::exp, f64::exp, 2.0),
        ("expm1", ArrayRef::expm1, f64::exp_m1, 2.0),
        ("log", ArrayRef::log, f64::ln, 2.0),
        ("log1p", ArrayRef::log1p, f64::ln_1p, 2.0),
        ("log2", ArrayRef::log2, f64::log2, 2.0),
        ("log10", ArrayRef::log10, libm::log10, 2.0),
        ("sin", ArrayRef::sin, f64::sin, 2.0),
        ("cos", ArrayRef::cos, f64::cos, 2.0),
        ("tan", ArrayRef::tan, f64::tan, 2.0),
        ("asin", ArrayRef::asin, f64::asin, 2.0),
        ("acos", ArrayRef::acos, f64::acos, 2.0),
        ("atan", ArrayRef::atan, f64::atan, 2.0),
        ("sinh", ArrayRef::sinh, f64::sinh, 2.0),
        ("cosh", ArrayRef::cosh, f64::cosh, 2.0),
        ("tanh", ArrayRef::tanh, f64::tanh, 4.0),
        ("asinh", ArrayRef::asinh, libm::asinh, 2.0),
        ("acosh", ArrayRef::acosh, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }, 2.0),
        ("atanh", ArrayRef::atanh, libm::atanh, 2.0),
        ("erf", ArrayRef::erf, libm::erf, 4.0),
    ]
}

fn check<T: Float + Sample>(x: &Array<T>) {
    for (name, function, reference, bound) in functions::<T>() {
        let errors = x
            .iter()
            .zip(function(x).to_vec())
            .map(|(&x, got)| error(got, reference(wide(x)), &|| format!("{name} of {x:?}")));
        let worst = errors.fold(0.0, f64::max);
        println!("{name} {}: {worst:.2} ulp", T::DTYPE);
        assert!(worst <= bound, "{name} of {} is off by {worst} ulp", T::DTYPE);
    }
}

fn check_pairs<T: Float + Sample>(x: &Array<T>) {
    let (mut rng, of) = (Rng::with_seed(4), <T as ndium::Number>::from_f64);
    let edges = [
        0.0,
        0.5,
        1.0,
        2.0,
        3.0,
        f64::INFINITY,
        f64::NAN,
        wide(T::max_value()),
        1.0 / wide(T::epsilon()) + 1.0,
    ];
    let edges: Vec<_> = edges.into_iter().flat_map(|x| [of(x), of(-x)]).collect();
    let mut pairs: Vec<_> = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b))).collect();
    for &a in x.iter().step_by(4) {
        // The second exponent spreads the power over the whole range.
        let spread = (2.1 * rng.f64() - 1.1) * wide(T::max_value()).ln() / wide(a).abs().ln();
        pairs.extend([(a, x[rng.usize(..x.len())]), (a.abs(), of(spread))]);
    }
    let (a, b): (Array<T>, Array<T>) =
        (pairs.iter().map(|pair| pair.0).collect(), pairs.iter().map(|pair| pair.1).collect());
    let results: [(&str, Array<T>, fn(f64, f64) -> f64, f64); 3] = [
        ("pow", a.pow(&b), f64::powf, 4.0),
        ("atan2", a.atan2(&b), f64::atan2, 2.0),
        ("hypot", a.hypot(&b), f64::hypot, 2.0),
    ];
    // The system tells a signalling NaN from a quiet one, and the standard does not.
    let quiet = |x: T| if x.is_nan() { f64::NAN } else { wide(x) };
    for (name, got, reference, bound) in results {
        let errors = pairs.iter().zip(&got).map(|(&(a, b), &got)| {
            error(got, reference(quiet(a), quiet(b)), &|| format!("{name} of {a:?} and {b:?}"))
        });
        let worst = errors.fold(0.0, f64::max);
        println!("{name} {}: {worst:.2} ulp", T::DTYPE);
        assert!(worst <= bound, "{name} of {} is off by {worst} ulp", T::DTYPE);
    }
    for (&(a, b), &got) in pairs.iter().zip(&a.logaddexp(&b)) {
        let (a, b) = (wide(a), wide(b));
        let term = if a == b { 2f64.ln() } else { (-(a - b).abs()).exp().ln_1p() };
        let (exact, size) = (a.max(b) + term, a.max(b).abs() + term * (1.0 + (a - b).abs().min(800.0)));
        let bound = 2.0 * wide(T::epsilon()) * size.max(wide(T::min_positive_value()));
        assert!(got.same(of(exact)) || (wide(got) - exact).abs() <= bound, "logaddexp of {a} and {b}");
    }
}

#[test]
fn elementary_functions_are_within_their_bounds() {
    check(&arguments(|bits| f32::from_bits(bits as u32)));
    check(&arguments(f64::from_bits));
    for_types!([half], T => { check(&(0..=u16::MAX).map(T::from_bits).collect::<Array<T>>()); });
}

#[test]
fn functions_of_two_arguments_are_within_their_bounds() {
    check_pairs(&arguments(|bits| f32::from_bits(bits as u32)));
    check_pairs(&arguments(f64::from_bits));
}

#[test]
fn powers_and_logarithms_that_can_be_exact_are() {
    for_types!([real], T => {
        for base in 2..40u64 {
            let powers = (0..).map_while(|n| base.checked_pow(n).filter(|power| power >> T::MANTISSA_DIGITS == 0));
            let powers: Array<T> = powers.map(|power| power as T).collect();
            let exponents = Array::arange(0.0, powers.len() as T, 1.0);
            assert_eq!(array![base as T].pow(&exponents), powers);
            assert!((base != 2 || powers.log2() == exponents) && (base != 10 || powers.log10() == exponents));
        }
    });
}

#[test]
fn every_half_precision_value_has_its_neighbours() {
    for_types!([half], T => {
        let sizes: Array<T> = (0..=T::INFINITY.to_bits()).map(T::from_bits).collect();
        for (x, far) in [(sizes.clone(), T::INFINITY), (-&sizes, T::NEG_INFINITY)] {
            let (inner, outer) = (x.slice(s![..-1]), x.slice(s![1..]));
            assert_same(&inner.nextafter(far), inner.shape(), &outer.to_vec(), &String::new);
            assert_same(&outer.lazy().nextafter(-far).eval(), inner.shape(), &inner.to_vec(), &String::new);
        }
    });
}

#[test]
fn a_result_does_not_depend_on_its_neighbours() {
    let x = mixed_arguments();
    let powers: [fn(&ArrayRef<f64>) -> Array<f64>; 3] = [|x| x.pow(x), |x| x.pow(2.0), |x| x.pow(-1.5)];
    for function in functions().map(|row| row.1).into_iter().chain(powers) {
        for (&x, &together) in x.iter().zip(&function(&x)) {
            assert!(function(&array![x]).item().same(together), "at {x}");
        }
    }
    assert_same(&x.pow(Array::full(x.len(), 2.0)), x.shape(), &x.pow(2.0).to_vec(), &String::new);
    let mut in_place = x.clone();
    in_place.update(|x| x.clone().atan2(x));
    assert_same(&in_place, x.shape(), &x.atan2(&x).to_vec(), &String::new);
}

fn mixed_arguments() -> Array<f64> {
    let mut rng = Rng::with_seed(2);
    (0..2000).map(|i| if i < 1000 { rng.f64() * 9.0 } else { f64::any(&mut rng) }).collect()
}

#[test]
fn complex_quotients_and_magnitudes_keep_their_range() {
    let mut rng = Rng::with_seed(3);
    for_types!([real], T => {
        // Small whole parts make the product exact, so the true quotient is known.
        let mut whole = || Complex::new(rng.i16(1..999) as T, rng.i16(-999..999) as T) * [Complex::ONE, Complex::I][rng.usize(..2)];
        let pairs: Vec<(Complex<T>, Complex<T>)> = (0..40).map(|_| (whole(), whole())).collect();
        let (least, most) = (T::MIN_EXP - 1, T::MAX_EXP - 22);
        for (above, below) in [(0, 0), (most, most), (least, least), (most, 30), (least, -30), (0, most), (0, least / 2), (40, -40)] {
            let scale = |z: Complex<T>, by: i32| z * (2.0 as T).powi(by / 2) * (2.0 as T).powi(by - by / 2);
            let a: Array<_> = pairs.iter().map(|&(q, b)| scale(q * b, above)).collect();
            let b: Array<_> = pairs.iter().map(|&(_, b)| scale(b, below)).collect();
            for ((&got, &size), &(q, divisor)) in (&a / &b).iter().zip(&b.abs()).zip(&pairs) {
                assert!((scale(got, below - above) - q).norm() <= 4.0 * T::EPSILON * q.norm(), "{got} at {above}, {below}");
                assert!((scale(size.into(), -below).re - divisor.norm()).abs() <= 2.0 * T::EPSILON * divisor.norm());
            }
        }
    });
    let (inf, z) = (f64::INFINITY, Complex::new);
    assert_eq!(
        array![z(1.0, -1.0), z(1.0, 1.0), z(0.3, 0.6)] / array![z(0.0, 0.0), z(inf, inf), z(0.1, 0.0)],
        array![z(inf, -inf), z(0.0, 0.0), z(0.3 / 0.1, 0.6 / 0.1)]
    );
    assert_eq!(array![z(f64::NAN, -inf), z(0.0, 0.0)].abs(), array![inf, 0.0]);
}
