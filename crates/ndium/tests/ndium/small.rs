//! The routes that small operands take give the bits of those that large ones do.

use fastrand::Rng;
use ndium::{Array, Keep, Number, diagnostics, s};

use crate::support::{self, Sample, assert_same, describe, elements, for_types, spread};

/// A vector or a matrix, of a size on either side of where the routes change.
fn shape(rng: &mut Rng) -> Vec<usize> {
    const LENGTHS: [usize; 16] = [1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 31, 32, 33, 49, 70, 130];
    let mut shape = vec![LENGTHS[rng.usize(..LENGTHS.len())]];
    if rng.bool() {
        shape.insert(0, [1, 2, 3, 8, 9, 33][rng.usize(..6)]);
    }
    shape
}

/// `work` under a profile, which sends every call through `dispatch` and every formula through a plan.
pub fn observed<R>(work: impl FnOnce() -> R) -> R {
    diagnostics::profile(work).0
}

fn arithmetic<T: Number + Sample>(rng: &mut Rng) {
    let shape = shape(rng);
    let narrower = support::narrower(rng, &shape);
    let (a, b, k) =
        (support::array(rng, &shape, T::any), support::array(rng, &narrower, T::any), T::any(rng));
    let context = || format!("{} and {}", describe(&a), describe(&b));
    // With three axes, the operands are neither rows nor alike, and are planned.
    let planned = |x: &Array<T>| {
        let all = Array::from(spread(x, &shape));
        ndium::stack(&[&all, &all], 1).into_shape([1, all.len(), 2]).into_slice(s![.., .., ..1])
    };
    let (x, y) = (planned(&a), planned(&b));
    macro_rules! compare {
        ($($operator:tt $assign:tt),+) => {$(
            let check = |got: Array<T>, expected: Array<T>| assert_same(&got, &shape, &elements(&expected), &context);
            check(&a $operator &b, &x $operator &y);
            check(&b $operator a.clone(), &y $operator &x);
            check(a.clone() $operator b.clone(), &x $operator &y);
            check(&a $operator k, &x $operator k);
            check(k $operator a.clone(), k $operator &x);
            let mut target = support::array(rng, &shape, T::any);
            target.assign(&a);
            target $assign &b;
            check(target, &x $operator &y);
        )+};
    }
    compare!(+ +=, - -=, * *=, / /=);
}

#[test]
fn arithmetic_is_that_of_a_plan() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        arithmetic::<u8>(&mut rng);
        arithmetic::<i64>(&mut rng);
        arithmetic::<f32>(&mut rng);
        arithmetic::<f64>(&mut rng);
        arithmetic::<ndium::Complex<f64>>(&mut rng);
    }
}

#[test]
fn steps_that_are_joined_or_stored_are_those_of_a_program() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..600 {
        let shape = shape(&mut rng);
        let [b, c] = [(); 2].map(|()| {
            let narrower = support::narrower(&mut rng, &shape);
            support::array(&mut rng, &narrower, f64::any)
        });
        let (a, start) =
            (support::array(&mut rng, &shape, f64::any), support::array(&mut rng, &shape, f64::any));
        let results = || {
            let [mut stored, mut added, mut updated] = [(); 3].map(|()| start.clone());
            stored.assign(0.5 * (a.lazy() + &b + &c - b.view()));
            added -= 3.0 * b.lazy();
            added *= a.lazy() - &c;
            updated.update(|x| 2.0 - x.clone() * &b - (c.lazy() + x));
            let (twice, mixed) = (b.lazy() * &a, c.lazy() - (2.0 * a.lazy() + a.clone()) * b.clone());
            [stored, added, updated, (twice.clone() - twice.abs()).eval(), mixed.eval()]
        };
        for (got, expected) in results().iter().zip(observed(results)) {
            assert_same(got, &shape, &elements(&expected), &|| [&a, &b, &c].map(|x| describe(x)).join(", "));
        }
    }
}

#[test]
fn reductions_are_the_same_whether_or_not_they_are_observed() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..400 {
        for_types!([real], T => {
            let shape = shape(&mut rng);
            let draw = if rng.bool() { T::any } else { |rng: &mut Rng| rng.f64() as T - 0.3 };
            let a = support::array(&mut rng, &shape, draw);
            let results = || {
                let whole = ndium::array![a.sum(), a.min(), a.max(), a.mean(), a.var(1), a.std(0)];
                [whole, a.sum_axis(0), a.sum_axis(Keep(-1)), a.mean_axis(Keep(0)), a.mean_axis(-1), a.max_axis(0), a.std_axis(0, 1)]
            };
            for (got, expected) in results().iter().zip(observed(results)) {
                assert_same(got, expected.shape(), &elements(&expected), &|| describe(&a));
            }
        });
    }
}

#[test]
fn short_sums_and_moments_keep_their_range_and_their_digits() {
    // These are powers of two, so that no sum is rounded.
    let (max, tiny) = (2f64.powi(1023), f64::MIN_POSITIVE);
    let swing = Array::from_fn(16, |at| if at[0] % 8 < 4 { max } else { -max });
    assert_eq!((swing.sum(), Array::full(5, max).mean()), (0.0, max));
    assert_eq!(Array::full((3, 2), max).mean_axis(0), Array::full(2, max));
    assert_eq!((ndium::array![-max, max].std(0), ndium::array![-tiny, tiny].std(0)), (max, tiny));
    assert_eq!(
        (ndium::array![1e9, 1e9 + 1.0, 1e9 + 2.0f64].var(1), Array::full(7, 0.1f32).var(0)),
        (1.0, 0.0)
    );
}

#[test]
fn variances_of_short_lines_agree_with_those_of_a_stack() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..500 {
        let shape = [rng.usize(1..70), rng.usize(1..20)];
        let a = support::array(&mut rng, &shape, |rng| 1e6 + rng.f64());
        let (axis, correction) = (rng.usize(..2), rng.u8(..2));
        let (got, stacked) =
            (a.var_axis(Keep(axis), correction), a.expand_dims(0).var_axis(Keep(axis + 1), correction));
        assert_eq!(got.shape(), &stacked.shape()[1..]);
        for (got, expected) in got.iter().zip(&stacked) {
            assert!(
                (got - expected).abs() <= 1e-13 * expected || got.is_nan() && expected.is_nan(),
                "{}",
                describe(&a)
            );
        }
        assert_same(&a.std_axis(axis, correction), &[shape[1 - axis]], &elements(&got.sqrt()), &|| {
            describe(&a)
        });
    }
}

#[test]
fn tiny_matrices_in_any_layouts_give_the_planned_result_in_the_planned_order() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..2000 {
        let shape = [rng.usize(2..12), rng.usize(2..12)];
        let [a, b] = [(); 2].map(|()| support::array(&mut rng, &shape, f32::any));
        let (got, planned) = (&a - &b, a.expand_dims(0) - b.expand_dims(0));
        assert_same(&got, &shape, &elements(&planned), &|| [&a, &b].map(|x| describe(x)).join(", "));
        assert_eq!(got.strides(), &planned.strides()[1..], "{} and {}", describe(&a), describe(&b));
    }
}

#[test]
fn one_difference_anywhere_makes_arrays_unequal() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..600 {
        let shape = [rng.usize(1..45), rng.usize(1..30)];
        let a = support::array(&mut rng, &shape, |rng| rng.f64());
        let mut b = a.to_order(if rng.bool() { ndium::Order::C } else { ndium::Order::F });
        assert!(a == b && a != b.flatten(), "{}", describe(&a));
        b[shape.map(|extent| rng.usize(..extent))] = if rng.bool() { f64::NAN } else { -1.0 };
        assert!(a != b, "{}", describe(&a));
    }
}
