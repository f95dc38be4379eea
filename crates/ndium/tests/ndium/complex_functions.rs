//! Complex elementary functions: ordinary values, hard ones, branch cuts and special cases.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use fastrand::Rng;
use ndium::{Array, ArrayRef, Complex, Field, array};

use crate::support::{self, Sample, elements, for_types};

type C = Complex<f64>;
type Function<T> = fn(&ArrayRef<T>) -> Array<T>;

fn functions<T: Field>() -> [(&'static str, Function<T>, fn(C) -> C); 21] {
    [
        ("sign", ArrayRef::sign, |z| z / z.norm()),
        ("reciprocal", ArrayRef::recip, |z| z.inv()),
        ("expm1", ArrayRef::expm1, |z| z.exp() - 1.0),
        ("log", ArrayRef::log, C::ln),
        ("log1p", ArrayRef::log1p, |z| (z + 1.0).ln()),
        ("sqrt", ArrayRef::sqrt, C::sqrt),
        ("exp", ArrayRef::exp, C::exp),
        ("log2", ArrayRef::log2, C::log2),
        ("log10", ArrayRef::log10, C::log10),
        ("sin", ArrayRef::sin, C::sin),
        ("cos", ArrayRef::cos, C::cos),
        ("tan", ArrayRef::tan, C::tan),
        ("asin", ArrayRef::asin, C::asin),
        ("acos", ArrayRef::acos, C::acos),
        ("atan", ArrayRef::atan, C::atan),
        ("sinh", ArrayRef::sinh, C::sinh),
        ("cosh", ArrayRef::cosh, C::cosh),
        ("tanh", ArrayRef::tanh, C::tanh),
        ("asinh", ArrayRef::asinh, C::asinh),
        ("acosh", ArrayRef::acosh, C::acosh),
        ("atanh", ArrayRef::atanh, C::atanh),
    ]
}

/// The reference is the textbook formulas, which lose some digits.
#[test]
fn ordinary_values_in_any_layout() {
    let mut rng = Rng::with_seed(1);
    for_types!([real], T => {
        let draw = |rng: &mut Rng| Complex::new((8.0 * rng.f64() - 4.0) as T, (8.0 * rng.f64() - 4.0) as T);
        let check = |name: &str, z: Complex<T>, got: Complex<T>, expected: C| {
            let bound = (8.0 * f64::from(T::EPSILON)).max(1e-12);
            assert!((got.complex() - expected).norm() <= bound * expected.norm(), "{name} of {z} is {got}");
        };
        for _ in 0..8 {
            let shape = support::shape(&mut rng, 700);
            let (z, w) = (support::array(&mut rng, &shape, draw), draw(&mut rng));
            let values = elements(&z);
            for (name, function, reference) in functions() {
                values.iter().zip(elements(&function(&z))).for_each(|(&z, got)| check(name, z, got, reference(z.complex())));
            }
            for w in [w, Complex::from(2.0), Complex::from(-5.0)] {
                values.iter().zip(elements(&z.pow(w))).for_each(|(&z, got)| check("pow", z, got, z.complex().powc(w.complex())));
            }
        }
    });
}

fn is_close(got: C, [re, im]: [f64; 2]) -> bool {
    (got.re - re).hypot(got.im - im) <= 4.0 * f64::EPSILON * re.abs().max(im.abs())
}

/// Where the textbook formulas overflow or cancel. The values are mpmath's.
#[test]
#[rustfmt::skip]
fn hard_values() {
    let cases: &[(Function<C>, [f64; 2], [f64; 2])] = &[
        (ArrayRef::exp, [709.9, 0.8], [1.4083243747866555e308, 1.4500650771141882e308]),
        (ArrayRef::exp, [-3.0, 1e22], [0.026049330291545044, -0.042428581970510776]),
        (ArrayRef::expm1, [1e-17, 1e-09], [9.5e-18, 1e-09]),
        (ArrayRef::expm1, [0.001, 10000000.0], [-1.908178110354364, 0.42096855132797867]),
        (ArrayRef::log, [0.6, 0.8], [2.2204460492503132e-17, 0.9272952180016123]),
        (ArrayRef::log, [1.7e308, 1.7e308], [710.0734104835083, FRAC_PI_4]),
        (ArrayRef::log, [5e-324, 1e-323], [-743.6353529651642, 1.1071487177940904]),
        (ArrayRef::log1p, [1e-12, 1e-12], [1e-12, 9.99999999999e-13]),
        (ArrayRef::log1p, [-1.0, 1e-300], [-690.7755278982137, FRAC_PI_2]),
        (ArrayRef::log2, [1.0, 1e-10], [7.213475204444818e-21, 1.4426950408889636e-10]),
        (ArrayRef::log10, [-3.0, 4.0], [0.6989700043360189, 0.9616571575684683]),
        (ArrayRef::sqrt, [-1.7e308, 1.7e308], [5.933645827121221e153, 1.4325088230154573e154]),
        (ArrayRef::sqrt, [5e-324, 5e-324], [2.4421097261308304e-162, 1.0115549693666347e-162]),
        (ArrayRef::sinh, [-710.6, 0.8], [-1.4180085113617112e308, 1.4600362375236074e308]),
        (ArrayRef::sinh, [1e-10, 1000000000000000.0], [-5.131937377869703e-11, 0.8582727931702359]),
        (ArrayRef::cosh, [710.6, 0.8], [1.4180085113617112e308, 1.4600362375236074e308]),
        (ArrayRef::cosh, [1e-10, FRAC_PI_2], [6.123233995736766e-17, 1e-10]),
        (ArrayRef::tanh, [1e-20, FRAC_PI_2], [2667093716979.68, 1.6331238917625912e16]),
        (ArrayRef::tanh, [400.0, 1.0], [1.0, 0.0]),
        (ArrayRef::tanh, [0.5, 10000000000.0], [0.5683460593819538, -0.41170331243628805]),
        (ArrayRef::asin, [1.0, 1e-200], [FRAC_PI_2, 1e-100]),
        (ArrayRef::asin, [1e-12, 1e-13], [1e-12, 1e-13]),
        (ArrayRef::asin, [1e300, -1e300], [FRAC_PI_4, -691.8152486690536]),
        (ArrayRef::acos, [1.0, 1e-200], [1e-100, -1e-100]),
        (ArrayRef::acos, [1.0000001, 1e-09], [2.2360399713181758e-06, -0.0004472191818991297]),
        (ArrayRef::acos, [-1e200, 1.0], [PI, -461.2101657793691]),
        (ArrayRef::acosh, [-2.0, 1e-30], [1.3169578969248168, PI]),
        (ArrayRef::asinh, [0.001, -0.999], [0.020358029698343834, -1.5216592817544534]),
        (ArrayRef::atanh, [1.0, 1e-200], [230.60508288968455, FRAC_PI_4]),
        (ArrayRef::atanh, [1e-12, 1e-13], [1e-12, 1e-13]),
        (ArrayRef::atanh, [-1e300, 1e299], [-9.900990099009901e-301, FRAC_PI_2]),
        (ArrayRef::atan, [0.6, 0.8], [FRAC_PI_4, 0.5493061443340549]),
    ];
    for (i, &(function, [x, y], expected)) in cases.iter().enumerate() {
        let got = function(&array![C::new(x, y)]).item();
        assert!(is_close(got, expected), "case {i} is {got:?}");
    }
    let powers = [
        [[3.0, 4.0], [250.5, 80.0], [-7.273600362698246e142, 1.7851379547580537e142]],
        [[-0.3, 0.001], [-400.25, 0.0], [1.6303759086117023e209, 9.968204526488475e208]],
        [[1e-200, 1e-200], [1.5, -2.0], [-4.1487616337013166e-300, -6.945469000340811e-300]],
        [[0.6, 0.8], [97.0, 0.0], [-0.40066773338215517, 0.9162234265867745]],
        [[1e40, 1e39], [-7.0, 0.0], [7.401052473837289e-281, -6.204532838999279e-281]],
    ];
    for [[x, y], [u, v], expected] in powers {
        let got = array![C::new(x, y)].pow(C::new(u, v)).item();
        assert!(is_close(got, expected), "the power of {x}, {y} is {got:?}");
    }
    let (z, w) = (array![C::new(1.0, 2.0), C::I, C::ZERO, C::ZERO], array![3.0, -2.0, 0.0, 1.5].cast::<C>());
    assert_eq!(z.pow(&w), array![C::new(-11.0, -2.0), -C::ONE, C::ONE, C::ZERO]);
}

#[test]
fn the_sign_of_zero_picks_the_side_of_a_cut() {
    for (name, function, _) in functions::<C>() {
        for x in [-3.0, -0.5, 0.5, 3.0] {
            for zero in [0.0, -0f64] {
                let near = 1e-30f64.copysign(zero);
                let on = function(&array![C::new(x, zero), C::new(zero, x)]);
                let beside = function(&array![C::new(x, near), C::new(near, x)]);
                assert!(on.all_close(&beside, 1e-14, 0.0), "{name} at {x} and {zero}");
            }
        }
    }
}

/// The standard's lists, with 2 for a finite number. Each case also holds conjugated.
#[test]
#[rustfmt::skip]
fn special_cases() {
    const I: f64 = f64::INFINITY;
    const N: f64 = f64::NAN;
    const H: f64 = FRAC_PI_2;
    const Q: f64 = FRAC_PI_4;
    let cases: &[(&str, &[[f64; 4]])] = &[
        ("sqrt", &[[-0., 0., 0., 0.], [N, I, I, I], [-I, I, I, I], [2., N, N, N], [-I, 2., 0., I], [I, 2., I, 0.], [-I, N, N, I], [I, N, I, N], [N, 2., N, N]]),
        ("exp", &[[-0., 0., 1., 0.], [2., I, N, N], [2., N, N, N], [I, 0., I, 0.], [-I, 2., -0., 0.], [I, 2., -I, I], [-I, I, 0., 0.], [I, I, I, N], [-I, N, 0., 0.], [I, N, I, N], [N, 0., N, 0.], [N, 2., N, N]]),
        ("expm1", &[[-0., 0., 0., 0.], [2., I, N, N], [I, 0., I, 0.], [-I, 2., -1., 0.], [I, 2., -I, I], [-I, I, -1., 0.], [I, I, I, N], [-I, N, -1., 0.], [I, N, I, N], [N, 0., N, 0.], [N, 2., N, N]]),
        ("log", &[[-0., 0., -I, PI], [0., 0., -I, 0.], [2., I, I, H], [2., N, N, N], [-I, 2., I, PI], [I, 2., I, 0.], [-I, I, I, 3. * Q], [I, I, I, Q], [-I, N, I, N], [N, 2., N, N], [N, I, I, N]]),
        ("log1p", &[[-1., 0., -I, 0.], [2., I, I, H], [2., N, N, N], [-I, 2., I, PI], [I, 2., I, 0.], [-I, I, I, 3. * Q], [I, N, I, N], [N, 2., N, N], [N, I, I, N]]),
        ("sinh", &[[0., 0., 0., 0.], [0., I, 0., N], [0., N, 0., N], [2., I, N, N], [2., N, N, N], [I, 0., I, 0.], [I, 2., -I, I], [I, I, I, N], [I, N, I, N], [N, 0., N, 0.], [N, 2., N, N]]),
        ("cosh", &[[0., 0., 1., 0.], [0., I, N, 0.], [0., N, N, 0.], [2., I, N, N], [I, 0., I, 0.], [I, 2., -I, I], [I, I, I, N], [I, N, I, N], [N, 0., N, 0.], [N, 2., N, N]]),
        ("tanh", &[[0., 0., 0., 0.], [2., I, N, N], [0., I, 0., N], [2., N, N, N], [0., N, 0., N], [I, 2., 1., 0.], [I, I, 1., 0.], [I, N, 1., 0.], [N, 0., N, 0.], [N, 2., N, N]]),
        ("acos", &[[-0., 0., H, -0.], [0., N, H, N], [2., I, H, -I], [2., N, N, N], [-I, 2., PI, -I], [I, 2., 0., -I], [-I, I, 3. * Q, -I], [I, I, Q, -I], [I, N, N, I], [N, 2., N, N], [N, I, N, -I], [1., 0., 0., -0.], [-1., 0., PI, -0.]]),
        ("acosh", &[[-0., 0., 0., H], [2., I, I, H], [2., N, N, N], [0., N, N, H], [-I, 2., I, PI], [I, 2., I, 0.], [-I, I, I, 3. * Q], [I, I, I, Q], [-I, N, I, N], [N, 2., N, N], [N, I, I, N]]),
        ("asinh", &[[0., 0., 0., 0.], [2., I, I, H], [2., N, N, N], [I, 2., I, 0.], [I, I, I, Q], [N, 0., N, 0.], [N, 2., N, N], [N, I, I, N], [0., 1., 0., H]]),
        ("atanh", &[[0., 0., 0., 0.], [0., N, 0., N], [1., 0., I, 0.], [2., I, 0., H], [2., N, N, N], [I, 2., 0., H], [I, I, 0., H], [I, N, 0., N], [N, 2., N, N], [N, I, 0., H]]),
        ("sign", &[[N, 2., N, N], [I, N, N, N], [-I, 2., -1., 0.], [I, I, N, N]]),
    ];
    for_types!([real], T => {
        for &(name, rows) in cases {
            let function = functions().into_iter().find(|row| row.0 == name).unwrap().1;
            for &[x, y, u, v] in rows {
                let (z, w) = (Complex::new(x as T, y as T), Complex::new(u as T, v as T));
                for (z, expected) in [(z, w), (z.conj(), w.conj())] {
                    let got = function(&array![z]).item();
                    // The standard leaves open the sign of a part that comes from NaN, or stands beside one.
                    let open = z.im.is_nan() || (expected.re.is_nan() && expected.im == 0.0);
                    assert!(got.same(expected) || (open && got.same(expected.conj())), "{name} of {z:?} is {got:?}");
                }
            }
        }
    });
}
