//! One small matrix takes a short route. It must agree with a batch of one, which takes the general route.

use std::mem::discriminant;

use fastrand::Rng;
use ndium::diagnostics::{Trap, profile, trap};
use ndium::linalg::{self, EighOptions, RankOptions, Triangle};
use ndium::{Array, ArrayRef, Field, NewAxis, Order, Result, array, blas, s};

use super::matrices::*;

const ORDERS: [usize; 13] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 17, 32, 33];

/// `x` in C order, in F order, and with gaps and reversed.
fn layouts<T: Field>(x: &ArrayRef<C>) -> [Array<T>; 3] {
    let mut shape = x.shape().to_vec();
    *shape.last_mut().unwrap() *= 2;
    let mut spaced = Array::<T>::full(shape, T::from_f64(f64::NAN));
    spaced =
        if x.shape().len() == 1 { spaced.into_slice(s![..;-2]) } else { spaced.into_slice(s![.., ..;-2]) };
    spaced.assign(&x.cast::<T>());
    [x.to_order(Order::C).cast(), x.to_order(Order::F).cast(), spaced]
}

/// Matrices of every hard kind, and random ones with one element, row or column spoilt. The first three are ordinary.
fn matrices<T: Field>(rng: &mut Rng, size @ [m, n]: [usize; 2]) -> Vec<Array<T>> {
    let mut all = Vec::from(layouts::<T>(&random(rng, T::DTYPE, &size)));
    let [_, tiny, huge] = scales(T::DTYPE);
    all.extend(FAMILIES.map(|family| narrow(&family.make(rng, T::DTYPE, size))));
    all.extend([0.0, tiny, huge].map(|scale| narrow(&(random(rng, T::DTYPE, &size) * C::from(scale)))));
    for factor in [f64::NAN, f64::INFINITY, 0.0, tiny, huge, 1e-6] {
        let (i, j) = (rng.usize(..m), rng.usize(..n));
        for part in 0..3 {
            let is_spoilt = |at: &[usize]| [at == [i, j], at[0] == i, at[1] == j][part];
            let scaled =
                |at: &[usize]| C::from((2.0 * rng.f64() - 1.0) * if is_spoilt(at) { factor } else { 1.0 });
            all.push(narrow(&Array::from_fn(size, scaled)));
        }
    }
    all
}

/// The two results, unless both routes give the same kind of error.
#[track_caller]
fn both<T: Field, R>(a: &ArrayRef<T>, call: impl Fn(&ArrayRef<T>) -> Result<R>) -> Option<(R, R)> {
    match (call(a), call(&a.slice(s![NewAxis]))) {
        (Ok(alone), Ok(batched)) => Some((alone, batched)),
        (Err(alone), Err(batched)) if discriminant(&alone) == discriminant(&batched) => None,
        (alone, batched) => panic!("{:?} and {:?} for {a:?}", alone.err(), batched.err()),
    }
}

/// Checks that they differ by no more than rounding in a problem of this `condition`.
#[track_caller]
fn assert_agree<T: Field>(alone: &ArrayRef<T>, batched: &ArrayRef<T>, condition: f64) {
    let (alone, batched) = (wide(alone), wide(&batched.slice(s![0])));
    if alone != batched {
        assert_near(T::DTYPE, &alone, &batched, (condition * size(&batched)).min(f64::MAX), "alone");
    }
}

fn condition<T: Field>(a: &ArrayRef<T>) -> f64 {
    linalg::cond(&wide(a), linalg::Norm::Two).map_or(f64::INFINITY, |number| number.item())
}

#[test]
fn eliminations_agree() {
    fn check<T: Field>() {
        let rng = &mut Rng::with_seed(1);
        for n in ORDERS {
            for (k, a) in matrices::<T>(rng, [n, n]).iter().enumerate() {
                let condition = condition(a);
                let shape = [vec![n], vec![n, 1], vec![n, 3], vec![n, 17]][k % 4].clone();
                let b = &layouts::<T>(&random(rng, T::DTYPE, &shape))[k % 3];
                if let Some((x, other)) = both(a, |a| linalg::solve(a, b)) {
                    assert_agree(&x, &other, condition);
                    if k < 3 {
                        assert_solves(T::DTYPE, &wide(a), &wide(&x), &wide(b), "solve");
                    }
                }
                both(a, linalg::inv).inspect(|(x, other)| assert_agree(x, other, condition));
                both(a, linalg::det).inspect(|(x, other)| assert_agree(x, other, n as f64 * condition));
            }
            let a = Array::<T>::eye(n) * T::from_f64(1e-10);
            for bad in [f64::NAN, f64::INFINITY, 1e30, 1e300] {
                let mut b = Array::<T>::ones([n]);
                b[rng.usize(..n)] = T::from_f64(bad);
                both(&a, |a| linalg::solve(a, &b)).inspect(|(x, other)| assert_agree(x, other, 1.0));
                both(&a, |a| linalg::lstsq(a, &b))
                    .inspect(|(x, other)| assert_agree(&x.solution, &other.solution, 1.0));
            }
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn growth_is_not_let_through() {
    let rng = &mut Rng::with_seed(2);
    let a = Array::from_fn([32, 32], |i| {
        if i[1] == 31 || i[0] == i[1] { 1.0 } else { -f64::from(i[0] > i[1]) * 0.6 }
    });
    let b = Array::from_fn([32], |_| rng.f64());
    assert_solves(ndium::DType::F64, &wide(&a), &wide(&linalg::solve(&a, &b).unwrap()), &wide(&b), "growth");
}

#[test]
fn symmetric_decompositions_agree_and_read_one_triangle() {
    fn check<T: Field>() {
        let rng = &mut Rng::with_seed(3);
        for n in ORDERS {
            for (k, root) in matrices::<T>(rng, [n, n]).iter().enumerate() {
                let whole = wide(&if k % 3 == 2 { root + root.t() } else { root.matmul(&root.t()) });
                let triangle = [Triangle::Lower, Triangle::Upper][k / 3 % 2];
                let is_read = |i: &[usize]| i[0] == i[1] || (i[0] > i[1]) == (triangle == Triangle::Lower);
                let half =
                    Array::from_fn(
                        [n, n],
                        |i| if is_read(i) { whole[[i[0], i[1]]] } else { f64::NAN.into() },
                    );
                let a = &layouts::<T>(&half)[rng.usize(..3)];
                if let Some((factor, other)) =
                    both(a, |a| Ok(linalg::cholesky_with(a, triangle)?.into_factor()))
                {
                    assert_agree(&factor, &other, condition(&whole));
                }
                let options = || EighOptions::default().triangle(triangle);
                if let Some((found, other)) = both(a, |a| linalg::eigh_with(a, options())) {
                    let (values, vectors) = (wide(&found.values), wide(&found.vectors));
                    assert_near(
                        T::DTYPE,
                        &values,
                        &wide(&other.values.slice(s![0])),
                        size(&values),
                        "values",
                    );
                    assert_near(
                        T::DTYPE,
                        &wide(&linalg::eigvalsh_with(a, options()).unwrap()),
                        &values,
                        size(&values),
                        "alone",
                    );
                    assert_near(
                        T::DTYPE,
                        &whole.matmul(&vectors),
                        &(&vectors * &values),
                        size(&values),
                        "pairs",
                    );
                    assert_orthonormal(T::DTYPE, &vectors, "vectors");
                }
            }
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn singular_values_and_fits_agree() {
    fn check<T: Field>() {
        let rng = &mut Rng::with_seed(4);
        for size @ [m, n] in
            [[1, 1], [5, 1], [1, 4], [2, 2], [3, 3], [9, 4], [4, 9], [8, 8], [17, 16], [32, 25], [70, 35]]
        {
            for (k, a) in matrices::<T>(rng, size).iter().enumerate() {
                if let Some((found, other)) = both(a, [linalg::svd, linalg::svd_full][k % 2]) {
                    let (u, values, vh, short) =
                        (wide(&found.u), wide(&found.values), wide(&found.vh), m.min(n));
                    let largest = values[0].re;
                    assert_eq!(
                        [found.u.shape(), found.vh.shape()],
                        [&other.u.shape()[1..], &other.vh.shape()[1..]]
                    );
                    assert_near(T::DTYPE, &values, &wide(&other.values.slice(s![0])), largest, "values");
                    assert_near(T::DTYPE, &wide(&linalg::svdvals(a).unwrap()), &values, largest, "alone");
                    let product = (u.slice(s![.., ..short]) * &values).matmul(&vh.slice(s![..short]));
                    assert_near(T::DTYPE, &product, &wide(a), largest, "product");
                    assert_orthonormal(T::DTYPE, &u, "u");
                    assert_orthonormal(T::DTYPE, &vh.t(), "v");
                }
                let shape = [vec![m], vec![m, 1], vec![m, 9]][k % 3].clone();
                let b = &layouts::<T>(&random(rng, T::DTYPE, &shape))[rng.usize(..3)];
                for options in [RankOptions::default(), RankOptions::default().tolerance(1e-3)] {
                    let Some((fit, other)) = both(a, |a| linalg::lstsq_with(a, b, options)) else { continue };
                    assert_eq!(fit.rank, other.rank.slice(s![0]));
                    assert_agree(&fit.solution, &other.solution, condition(a).powi(2));
                    let terms = (m as f64 * condition(a)).min(f64::MAX);
                    assert_near(
                        T::DTYPE,
                        &wide(&fit.residual),
                        &wide(&other.residual.slice(s![0])),
                        terms,
                        "residual",
                    );
                }
            }
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn exponentials_agree() {
    fn check<T: Field>() {
        let rng = &mut Rng::with_seed(5);
        for n in [1, 2, 3, 6, 9, 17] {
            for (k, a) in matrices::<T>(rng, [n, n]).iter().enumerate() {
                let norm = [0.5, 10.0, 40.0, 200.0][k % 4];
                for a in [a.to_owned(), a - a.t()].map(|a| a * T::from_f64(norm / n as f64)) {
                    both(&a, linalg::expm).inspect(|(x, other)| assert_agree(x, other, 1.0 + norm));
                }
            }
        }
        // A fast decay forces many squarings, which must not cost the slow mode its digits.
        let a = array![[-250.0, 0.5, 0.0], [0.25, -1e-3, 0.125], [0.0, 0.125, -20.0]].cast::<T>();
        let (x, other) = both(&a, linalg::expm).unwrap();
        assert_close(&x, &other.slice(s![0]), 32.0 * epsilon(T::DTYPE));
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn products_of_whole_numbers_are_exact() {
    fn check<T: Field>() {
        let rng = &mut Rng::with_seed(6);
        let mut whole = |shape: &[usize]| {
            random(rng, T::DTYPE, shape).map(|x| C::new((9.0 * x.re).round(), (9.0 * x.im).round()))
        };
        let expected = |a: &ArrayRef<C>, b: &ArrayRef<C>| (a.slice(s![.., .., NewAxis]) * b).sum_axis(1);
        for m in [1, 2, 3, 4, 7, 16, 17] {
            for (k, n) in (0..10).flat_map(|k| (1..10).map(move |n| (k, n))) {
                let (a, b, x) = (whole(&[m, k]), whole(&[k, n]), whole(&[k]));
                for (i, left) in layouts::<T>(&a).iter().enumerate() {
                    let (right, vector) = (&layouts::<T>(&b)[(i + m) % 3], &layouts::<T>(&x)[(i + n) % 3]);
                    assert_eq!(wide(&left.matmul(right)), expected(&a, &b));
                    assert_eq!(wide(&left.matmul(vector)), (&a * &x).sum_axis(1));
                    assert_eq!(wide(&vector.matmul(right)), (b.t() * &x).sum_axis(1));
                }
            }
        }
        for len in (0..20).chain([33, 442, 513]) {
            let (x, y) = (whole(&[len]), whole(&[len]));
            for (u, mut v) in layouts::<T>(&x).iter().flat_map(|u| layouts::<T>(&y).map(|v| (u, v))) {
                assert_eq!(wide(&array![blas::dot(u, &v)])[0], (&x * &y).sum());
                assert_eq!(wide(&u.vecdot(&v, -1)), (x.conj() * &y).sum_axis(0));
                assert_near(
                    T::DTYPE,
                    &wide(&array![linalg::norm(u)]),
                    &array![(x.conj() * &x).sum().sqrt()],
                    99.0,
                    "norm",
                );
                if len == 3 {
                    assert_eq!(u.cross(&v, 0), u.slice(s![NewAxis]).cross(&v, -1).slice(s![0]));
                }
                blas::axpy(T::from_f64(2.0), u, &mut v);
                assert_eq!(wide(&v), &x + &x + &y);
            }
        }
    }
    for_fields!(check);
}

#[test]
fn a_sum_that_leaves_the_range_is_found_again() {
    let x = Array::from_fn([64], |i| if i[0] % 2 == 0 { f64::MAX } else { -f64::MAX });
    assert_eq!(x.vecdot(&Array::ones([64]), 0).item(), 0.0);
    for scale in [1.0, 2f64.powi(-600), 2f64.powi(600)] {
        assert_eq!(linalg::norm(&array![3.0 * scale, 4.0 * scale]), 5.0 * scale);
    }
}

#[test]
fn diagnostics_see_each_call_and_change_no_bit() {
    let rng = &mut Rng::with_seed(7);
    type Call = fn(&ArrayRef<f64>, &ArrayRef<f64>) -> Array<f64>;
    let calls: [(&str, Call); 12] = [
        ("gemm", |a, _| a.matmul(&a.t())),
        ("gemm", |a, x| a.matmul(x)),
        ("nrm2", |_, x| array![linalg::norm(x)]),
        ("vecdot", |_, x| x.vecdot(x, 0)),
        ("solve", |a, x| linalg::solve(a, x).unwrap()),
        ("inv", |a, _| linalg::inv(a).unwrap()),
        ("det", |a, _| linalg::det(a).unwrap()),
        ("cholesky", |a, _| linalg::cholesky(a).unwrap().into_factor()),
        ("eigh", |a, _| linalg::eigh(a).unwrap().vectors),
        ("svd", |a, _| linalg::svd(a).unwrap().u),
        ("lstsq", |a, x| linalg::lstsq(a, x).unwrap().solution),
        ("expm", |a, _| linalg::expm(a).unwrap()),
    ];
    for n in [3, 12] {
        let (a, x) = (
            Array::from_fn([n, n], |i| rng.f64() / n as f64 + f64::from(i[0] == i[1])),
            Array::from_fn([n], |_| rng.f64()),
        );
        for (name, call) in calls {
            let (result, seen) = profile(|| call(&a, &x));
            assert_eq!(result, call(&a, &x), "{name}");
            assert!(
                seen.entries().iter().any(|entry| entry.name == name && entry.calls == 1),
                "{name}: {seen}"
            );
        }
    }
    let huge = Array::<f64>::eye(3) * 1e200;
    assert!(trap(Trap::default(), || huge.try_matmul(&huge)).is_err());
    assert!(trap(Trap::default(), || linalg::det(&huge)).is_err());
}
