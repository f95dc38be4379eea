use fastrand::Rng;
use half::f16;
use ndium_blas::*;
use num_complex::Complex;

use crate::reference::*;

/// Lengths around every register size, then ones that are staged, blocked and threaded.
fn lengths() -> impl Iterator<Item = usize> {
    (0..70).chain([127, 128, 129, 257, 300, 513, 1000, 4097, 9000, 9001, 60_000, 200_001])
}

#[test]
fn updates() {
    fn check<T: Float>() {
        let rng = &mut Rng::with_seed(7);
        for n in lengths() {
            let (x, y) = (Plain::random::<T>(rng, [n, 1]), Plain::random::<T>(rng, [n, 1]));
            let (mut held_x, mut held_y) = (Held::<T>::new(rng, &x), Held::<T>::new(rng, &y));
            let (alpha, [two, three]) = (number::<T>(rng), [2.0, 3.0].map(Real::of));
            axpy(round(alpha), held_x.vector(), held_y.vector_mut());
            let y = x.blend(alpha, ONE, &y);
            rot(held_x.vector_mut(), held_y.vector_mut(), two, three);
            let (x, y) = (x.blend(2.0 * ONE, 3.0 * ONE, &y), x.blend(-3.0 * ONE, 2.0 * ONE, &y));
            swap(held_x.vector_mut(), held_y.vector_mut());
            scal(round(alpha), held_x.vector_mut());
            scal_real(two, held_y.vector_mut());
            let mut copied = Held::<T>::new(rng, &x.unread_if_zero(ZERO));
            copy(held_y.vector(), copied.vector_mut());
            held_x.check(&y.blend(alpha, ZERO, &y), "axpy, rot, swap, scal");
            copied.check(&x.blend(2.0 * ONE, ZERO, &x), "axpy, rot, swap, scal_real, copy");
        }
    }
    for_types!(floats check);
}

#[test]
fn reductions() {
    fn check<T: Float>() {
        let rng = &mut Rng::with_seed(8);
        for n in lengths() {
            let (x, y) = (Plain::random::<T>(rng, [n, 1]), Plain::random::<T>(rng, [n, 1]));
            let (held_x, held_y) = (Held::<T>::new(rng, &x), Held::<T>::new(rng, &y));
            let (u, v) = (held_x.vector(), held_y.vector());
            assert_eq!(exact(dot(u, v)), x.t().times(&y).at(0, 0), "{n}");
            assert_eq!(exact(dotc(u, v)), x.t().conj(Conj::Yes).times(&y).at(0, 0), "{n}");
            assert_eq!(asum(u).widen(), x.values.iter().map(|x| x.abs1()).sum::<f64>(), "{n}");
            assert_eq!(nrm2(u), Real::of(x.values.iter().map(Exact::norm_sqr).sum::<f64>().sqrt()), "{n}");
        }
    }
    for_types!(floats check);
}

#[test]
fn extremes_are_found_at_their_first_place() {
    fn check<T: Float>() {
        let rng = &mut Rng::with_seed(9);
        for (n, planted) in lengths().flat_map(|n| [-40.0 * ONE, ZERO, NAN].map(|planted| (n, planted))) {
            let mut x = Plain::new([n, 1], |_, _| number::<T>(rng) + 5.0);
            (0..n.min(2)).for_each(|_| x.values[rng.usize(..n)] = planted);
            let held = Held::<T>::new(rng, &x);
            let nan = x.values.iter().position(|x| x.is_nan());
            let first = |sign: i32| nan.or((0..n).min_by_key(|&i| sign * x.values[i].abs1() as i32));
            assert_eq!((iamax(held.vector()), iamin(held.vector())), (first(-1), first(1)), "{n}, {planted}");
        }
    }
    for_types!(floats check);
    assert_eq!(iamax([2.0, f64::NAN, 7.0, -f64::NAN, 1.0][..].into()), Some(1));
    let huge = [Complex::new(2e38f32, 2e38), Complex::new(3e38, 3e38), Complex::new(1.9e38, 2e38)];
    assert_eq!((iamax(huge[..].into()), iamin(huge[..].into())), (Some(1), Some(2)));
}

#[test]
fn norms_keep_their_range() {
    let close = |got: f64, wanted: f64, within: f64| {
        assert!((got / wanted - 1.0).abs() <= within, "{got}, not {wanted}")
    };
    for scale in [1e200, 1e-200, 3e307, 1e-160, 5e-324] {
        close(nrm2([3.0 * scale, 4.0 * scale][..].into()), 5.0 * scale, 4e-16);
        close(nrm2([Complex::new(3.0 * scale, 4.0 * scale)][..].into()), 5.0 * scale, 4e-16);
    }
    for scale in [1e30f32, 1e-30, 1e-20, 1e-45] {
        close(nrm2(Strided::new(&[scale], 10_000, 0)).into(), 100.0 * f64::from(scale), 1e-6);
    }
    assert_eq!(nrm2([f16::from_f32(30000.0), f16::from_f32(40000.0)][..].into()), 50000.0);
    assert_eq!(nrm2([1.0, f64::NEG_INFINITY][..].into()), f64::INFINITY);
    assert!(nrm2([f64::INFINITY, f64::NAN][..].into()).is_nan());
}

#[test]
fn long_sums_do_not_stall() {
    let (n, ones) = (1 << 25, vec![1.0f32; 1 << 25]);
    for x in [Strided::from(&ones[..]), Strided::new(&ones, n, 0)] {
        assert_eq!((dot(x, x), asum(x), nrm2(x)), (n as f32, n as f32, (n as f32).sqrt()));
    }
    let tenths = Strided::new(&[0.1f32], n, 0);
    assert!((asum(tenths) / (0.1 * n as f32) - 1.0).abs() < 1e-6);
}

#[test]
fn known_values() {
    let (x, y) = ([Complex::new(1.0, 2.0)], [Complex::new(3.0, 4.0)]);
    assert_eq!(dotc(x[..].into(), y[..].into()), Complex::new(11.0, -2.0));
    assert_eq!((dot(x[..].into(), y[..].into()), asum(y[..].into())), (Complex::new(-5.0, 10.0), 7.0));

    let (x, ones) = (Strided::from(&[1e8f32, 1.0, -1e8][..]), Strided::new(&[1.0], 3, 0));
    assert_eq!((dsdot(x, ones), sdsdot(0.5, x, ones)), (1.0, 1.5));
    let long = Strided::from(&[4097.0f32; 37][..]);
    assert_eq!(dsdot(long, long), 37.0 * 4097.0 * 4097.0);

    let mut z = [Complex::new(f64::INFINITY, 1.0)];
    scal_real(2.0, StridedMut::from(&mut z[..]));
    assert_eq!(z, [Complex::new(f64::INFINITY, 2.0)]);
}

#[test]
fn complex_division_keeps_its_range() {
    for scale in [1.0, 1e300, 1e-300, 3e307] {
        let quotient = Complex::new(5.0 * scale, 0.0).divide(Complex::new(3.0 * scale, 4.0 * scale));
        assert!((quotient - Complex::new(0.6, -0.8)).norm() < 1e-15, "{scale}: {quotient}");
    }
}

#[test]
fn rotations_zero_the_second_element() {
    let rng = &mut Rng::with_seed(10);
    for scale in [1.0, 1e300, 1e-300].repeat(100) {
        let (a, b) = (number::<Exact>(rng), number::<Exact>(rng));
        let Givens { c, s, r } = rotg(a * scale, b * scale);
        assert!(
            (c * a + s * b - r / scale).norm() < 1e-14 && (c * b - s.conj() * a).norm() < 1e-14,
            "{a}, {b}"
        );
        assert!((c * c + s.norm_sqr() - 1.0).abs() < 1e-14 && c >= 0.0);
        let Givens { c, s, r } = rotg(a.re * scale, b.re * scale);
        assert!((c * a.re + s * b.re - r / scale).abs() < 1e-14 && (c * b.re - s * a.re).abs() < 1e-14);
    }
    assert_eq!(rotg(3.0, -4.0), Givens { c: -0.6, s: 0.8, r: -5.0 });

    for _ in 0..300 {
        let [mut d1, mut d2] = [(); 2].map(|()| 10f64.powi(rng.i32(-20..20)));
        let (mut x, mut y) = ([rng.f64() - 0.5], [rng.f64() - 0.5]);
        let (length, mut x1) = (d1 * x[0] * x[0] + d2 * y[0] * y[0], x[0]);
        let h = rotmg(&mut d1, &mut d2, &mut x1, y[0]);
        rotm(StridedMut::from(&mut x[..]), StridedMut::from(&mut y[..]), h);
        assert!((x[0] / x1 - 1.0).abs() < 1e-14 && (d1 * x1 * x1 / length - 1.0).abs() < 1e-14);
        assert!(d2 * y[0] * y[0] < 1e-28 * length && (5e-8..2e7).contains(&d1) && (5e-8..2e7).contains(&d2));
    }
}

#[test]
fn strides_change_no_bits_of_an_update() {
    fn check<T: Float>() {
        let rng = &mut Rng::with_seed(20);
        let mut inexact = || Plain::new([37, 1], |_, _| Exact::new(rng.f64(), rng.f64()));
        let (x, y, alpha) = (inexact(), inexact(), round::<T>(inexact().at(0, 0)));
        let [contiguous, strided] = [0, 8].map(|layout| {
            let (mut x, mut y) = (Held::<T>::in_layout(rng, &x, layout), Held::in_layout(rng, &y, layout));
            axpy(alpha, x.vector(), y.vector_mut());
            rot(x.vector_mut(), y.vector_mut(), Real::of(0.6), Real::of(0.8));
            scal(alpha, x.vector_mut());
            x.vector().iter().chain(y.vector().iter()).copied().collect::<Vec<_>>()
        });
        assert_eq!(contiguous, strided);
    }
    for_types!(floats check);
}
