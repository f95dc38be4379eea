//! Every operation, for every type and in random layouts, against scalar Rust.

use std::cmp::Ordering;

use fastrand::Rng;
use ndium::{Array, ArrayRef, Complex, Element, Expr, ViewMut, array, s};

use crate::support::{self, Cut, Sample, assert_same, describe, for_types, spread, with_threads};

/// Small cases on one thread, and then a large one shared among three.
fn cases(name: &str, check: &(dyn Fn(&mut Rng, &[usize]) + Sync)) {
    let mut rng = Rng::with_seed(name.bytes().map(u64::from).sum());
    for _ in 0..12 {
        let shape = support::shape(&mut rng, 2500);
        check(&mut rng, &shape);
    }
    if rng.u8(..4) == 0 {
        let shape = support::large_shape(&mut rng, 70_000);
        with_threads(3, || check(&mut rng, &shape));
    }
}

type Eager<T, U> = fn(&ArrayRef<T>, &ArrayRef<T>) -> Array<U>;
type Fused<T, U> = for<'a> fn(Expr<'a, T>, &'a ArrayRef<T>) -> Expr<'a, U>;

fn check<T: Sample, U: Sample>(name: &str, eager: Eager<T, U>, fused: Fused<T, U>, reference: fn(T, T) -> U) {
    cases(&format!("{name} {}", T::DTYPE), &|rng, shape| {
        let mut shapes = [
            shape.to_vec(),
            if name.contains(" b") || name.contains("(b") {
                support::narrower(rng, shape)
            } else {
                shape.to_vec()
            },
        ];
        rng.shuffle(&mut shapes);
        let [a, b] = shapes.map(|shape| support::array(rng, &shape, T::any));
        let expected: Vec<_> =
            spread(&a, shape).into_iter().zip(spread(&b, shape)).map(|(a, b)| reference(a, b)).collect();
        let context = || format!("{name} of {} and {}", describe(&a), describe(&b));
        assert_same(&eager(&a, &b), shape, &expected, &context);
        assert_same(&fused(a.lazy(), &b).eval(), shape, &expected, &context);
    });
}

/// Each row is an expression of arrays `a` and `b`, and the same of scalars.
macro_rules! check {
    (|$a:ident, $b:ident| $($arrays:expr => $scalars:expr;)+) => {$(
        #[allow(unused_variables)]
        check::<T, _>(stringify!($arrays), |$a, $b| $arrays, |$a, $b| $arrays, |$a, $b| $scalars);
    )+};
}

#[test]
fn comparisons() {
    for_types!([all], T => {
        check!(|a, b| a.equal(b) => a == b; a.not_equal(b) => a != b;);
    });
    for_types!([boolean, integer, half, real], T => {
        check!(|a, b| a.lt(b) => a.lt(&b); a.le(b) => a.le(&b); a.gt(b) => a.gt(&b); a.ge(b) => a.ge(&b););
    });
}

#[test]
fn logic() {
    for_types!([boolean, integer], T => {
        check!(|a, b| a & b => a & b; a | b => a | b; a ^ b => a ^ b; !a => !a;
            a.minimum(b) => a.min(b); a.maximum(b) => a.max(b););
    });
}

/// The reference computes in 128 bits, where nothing overflows, and wraps at the end.
#[test]
fn integers() {
    fn floor(a: i128, b: i128) -> i128 {
        if b < 0 { floor(-a, -b) } else { a.checked_div_euclid(b).unwrap_or(0) }
    }
    fn power(a: i128, b: i128) -> i128 {
        match b {
            ..0 if a.abs() != 1 => 0,
            0 => 1,
            _ => power(a.wrapping_mul(a) as i64 as i128, (b / 2).abs()).wrapping_mul(if b % 2 == 0 {
                1
            } else {
                a
            }),
        }
    }
    for_types!([integer], T => {
        fn wide(x: T) -> i128 {
            x.into()
        }
        fn count(x: T) -> u32 {
            u32::try_from(wide(x)).map_or(64, |count| count.min(64))
        }
        check!(|a, b|
            a + b => (wide(a) + wide(b)) as T;
            a - b => (wide(a) - wide(b)) as T;
            a * b => wide(a).wrapping_mul(wide(b)) as T;
            a / b => wide(a).checked_div(wide(b)).unwrap_or(0) as T;
            a % b => wide(a).checked_rem(wide(b)).unwrap_or(0) as T;
            a.floor_divide(b) => floor(wide(a), wide(b)) as T;
            a.remainder(b) => if b == 0 { 0 } else { (wide(a) - wide(b) * floor(wide(a), wide(b))) as T };
            a.pow(b) => power(wide(a), wide(b)) as T;
            a << b => (wide(a) << count(b)) as T;
            a >> b => (wide(a) >> count(b)) as T;
            -a => -wide(a) as T;
            a.abs() => wide(a).abs() as T;
            a.sign() => wide(a).signum() as T;
            a.square() => wide(a).wrapping_mul(wide(a)) as T;
            7 - a => (7 - wide(a)) as T;
            a / 3 => (wide(a) / 3) as T;
        );
    });
}

#[test]
fn floats() {
    use num_traits::{Float, NumCast, Zero};
    for_types!([half, real], T => {
        fn two() -> T {
            NumCast::from(2).unwrap()
        }
        fn next(from: T, to: T) -> T {
            match from.partial_cmp(&to) {
                None => T::nan(),
                Some(Ordering::Equal) => to,
                _ if from.is_zero() => T::from_bits(1).copysign(to),
                _ if (to > from) == (from > T::zero()) => T::from_bits(from.to_bits() + 1),
                _ => T::from_bits(from.to_bits() - 1),
            }
        }
        fn ties_to_even(x: T) -> T {
            NumCast::from(<f64 as From<T>>::from(x).round_ties_even()).unwrap()
        }
        check!(|a, b|
            a + b => a + b; a - b => a - b; a * b => a * b; a / b => a / b; a % b => a % b;
            two() / a => two() / a; a - two() => a - two(); -a => -a;
            a.recip() => a.recip(); a.copysign(b) => a.copysign(b); a.is_sign_negative() => a.is_sign_negative() ;
            a.sign() => if a.is_zero() { T::zero() } else { a.signum() };
            a.nextafter(b) => next(a, b);
            a.heaviside(b) => if a.is_zero() { b } else { a.signum() / two() + two().recip() };
            a.clamp(-two(), b) => if a.is_nan() || b.is_nan() { T::nan() } else if Float::max(a, -two()) < b { Float::max(a, -two()) } else { b };
            a.abs() => Float::abs(a); a.square() => a * a; a.sqrt() => a.sqrt();
            a.floor() => a.floor(); a.ceil() => a.ceil(); a.trunc() => a.trunc(); a.round() => ties_to_even(a);
            a.minimum(b) => if a.is_nan() || a < b { a } else { b };
            a.maximum(b) => if a.is_nan() || a > b { a } else { b };
            a.is_nan() => a.is_nan(); a.is_finite() => a.is_finite(); a.is_infinite() => a.is_infinite();
            a.conj() => a; a.real() => a; a.imag() => T::zero();
        );
    });
}

#[test]
fn complex_numbers() {
    for_types!([complex], T => {
        check!(|a, b|
            a + b => a + b; a - b => a - b; a * b => a * b; -a => -a; a.square() => a * a;
            T::I * a => T::I * a; a.conj() => a.conj(); a.real() => a.re; a.imag() => a.im;
            a.round() => T::new(a.re.round_ties_even(), a.im.round_ties_even());
            a.is_nan() => a.re.is_nan() || a.im.is_nan();
            a.is_finite() => a.re.is_finite() && a.im.is_finite();
            a.is_infinite() => a.re.is_infinite() || a.im.is_infinite();
        );
    });
}

/// The values are Python's.
#[test]
fn floored_division_of_floats() {
    let inf = f64::INFINITY;
    let a = array![7.0, -7.0, 7.0, -7.0, 1.0, -0.0, 6.0, 1.0, -1.0, inf, 1.0];
    let b = array![2.0, 2.0, -2.0, -2.0, 0.1, 3.0, -3.0, 0.0, inf, 2.0, inf];
    let quotients = [3.0, -4.0, -4.0, 3.0, 9.0, -0.0, -2.0, inf, -0.0, inf, 0.0];
    let remainders = [1.0, 1.0, -1.0, -1.0, 0.09999999999999995, 0.0, -0.0, f64::NAN, inf, f64::NAN, 1.0];
    assert_same(&a.floor_divide(&b), &[11], &quotients, &String::new);
    assert_same(&a.remainder(&b), &[11], &remainders, &String::new);
}

#[test]
fn selection() {
    for_types!([all], T => {
        cases(T::DTYPE.name(), &|rng, shape| {
            let condition = support::array(rng, shape, bool::any);
            let [yes, no] = [(); 2].map(|()| {
                let shape = support::narrower(rng, shape);
                support::array(rng, &shape, T::any)
            });
            let choices = spread(&condition, shape).into_iter().zip(spread(&yes, shape)).zip(spread(&no, shape));
            let expected: Vec<_> = choices.map(|((condition, yes), no)| if condition { yes } else { no }).collect();
            assert_same(&condition.select(&yes, &no), shape, &expected, &|| describe(&yes));
        });
    });
}

/// Writes into a view of a larger array, and checks the elements around the view as well.
fn check_in_place<T: Sample>(name: &str, write: fn(ViewMut<'_, T>, &ArrayRef<T>), reference: fn(T, T) -> T) {
    cases(&format!("{name} {}", T::DTYPE), &|rng, shape| {
        let (cut, other_shape) = (Cut::new(rng, shape), support::narrower(rng, shape));
        let other = support::array(rng, &other_shape, T::any);
        let values: Vec<_> = (0..cut.whole.iter().product()).map(|_| T::any(rng)).collect();
        let [mut got, mut expected] = [(); 2].map(|()| Array::from_vec(values.clone(), &cut.whole).unwrap());

        write(got.slice_mut(&cut.slice).into_permuted(&cut.order), &other);
        let (mut view, mut others) =
            (expected.slice_mut(&cut.slice).into_permuted(&cut.order), spread(&other, shape).into_iter());
        support::for_each_index(shape, &mut |index| {
            view[index] = reference(view[index], others.next().unwrap())
        });
        let context = format!("{name} of {} and {}", describe(&view), describe(&other));
        assert_same(&got, &cut.whole, expected.as_slice().unwrap(), &|| context.clone());
    });
}

#[test]
fn in_place() {
    use ndium::Number;
    for_types!([all], T => {
        check_in_place::<T>("assign", |mut a, b| a.assign(b), |_, b| b);
        check_in_place::<T>("fill", |mut a, _| a.assign(T::default()), |_, _| T::default());
        check_in_place::<T>("identity", |mut a, _| a.update(|x| x), |a, _| a);
    });
    for_types!([integer], T => {
        check_in_place::<T>("-=", |mut a, b| a -= b, T::wrapping_sub);
        check_in_place::<T>("^= scalar", |mut a, _| a ^= 5, |a, _| a ^ 5);
        check_in_place::<T>("axpy", |a, b| ndium::blas::axpy(3, &b.broadcast_to(a.shape()), a), |a, b| b.wrapping_mul(3).wrapping_add(a));
    });
    for_types!([half, real, complex], T => {
        check_in_place::<T>("*=", |mut a, b| a *= b, |a, b| a * b);
        check_in_place::<T>("-= formula", |mut a, b| a -= -b.lazy(), |a, b| a - -b);
        check_in_place::<T>("reversed", |mut a, _| a.update(|x| <T as Number>::from_f64(3.0) - x), |a, _| <T as Number>::from_f64(3.0) - a);
    });
    for_types!([real], T => {
        check_in_place::<T>("sin", |mut a, _| a.update(|x| x.sin()), |a, _| array![a].sin().item());
    });
}

#[test]
fn owned_operands_give_the_same_results() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let shape = support::shape(&mut rng, 300);
        let shapes = [support::narrower(&mut rng, &shape), support::narrower(&mut rng, &shape)];
        let [a, b] = shapes.map(|shape| support::array(&mut rng, &shape, i32::any));
        let expected = &a - &b;
        for got in
            [a.clone() - &b, &a - b.clone(), a.clone() - b.clone(), a.view() - b.view(), a.clone() - b.lazy()]
        {
            assert_eq!(got, expected);
        }
        assert_eq!((5 - a.clone(), 5 - a.view(), -a.clone()), (5 - &a, 5 - &a, -&a));
    }
}

#[test]
fn results_follow_the_layout_of_their_operands() {
    let a = Array::<f32>::zeros([3, 4]);
    let b = Array::<f32>::zeros([4, 3]);
    assert_eq!((b.t() + 1.0).strides(), [1, 3]);
    assert_eq!((b.t() + a.slice(s![0])).strides(), [1, 3]);
    assert_eq!((b.t() + &a).strides(), [4, 1]);
    assert_eq!((a.slice(s![..;-1, ..;2]) + 1.0).strides(), [2, 1]);
}

#[test]
fn equality_and_closeness() {
    let a = array![[1.0, 2.0], [3.0, f64::INFINITY]];
    assert!(
        a == a.to_order(ndium::Order::F)
            && a != a.t()
            && a != a.flatten()
            && array![f64::NAN] != array![f64::NAN]
    );
    assert!(a.all_close(&(&a * (1.0 + 1e-10)), 1e-9, 0.0) && !a.all_close(&(&a * (1.0 + 1e-8)), 1e-9, 0.0));
    assert!(
        !array![1.0].all_close(&array![f64::INFINITY], 1.0, 0.0)
            && !array![f64::NAN].all_close(&array![f64::NAN], 1.0, 1.0)
    );
    assert!(!array![1.0].all_close(&array![1.0, 1.0], 1.0, 1.0));
    let z = array![Complex::new(0f32, 0.0)];
    assert!(
        z.all_close(&array![Complex::new(0.3, 0.4)], 0.0, 0.51)
            && !z.all_close(&array![Complex::new(0.3, 0.4)], 0.0, 0.49)
    );
}
