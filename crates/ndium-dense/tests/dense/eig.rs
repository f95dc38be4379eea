use fastrand::Rng;
use ndium_blas::{MatMut, StackMut};
use ndium_dense::{Fault, eig};
use num_complex::Complex;

use crate::support::*;

crate::for_each_type!(every_kind, multishift, jordan_blocks, balancing, companion, values_alone, non_finite);

fn decompose<T: Scalar>(a: &Dense, with_vectors: bool, layout: Layout) -> Result<(Vec<C>, Dense), Fault> {
    let (n, blank) = (a.rows, Complex::new(narrow::<T::Real>(f64::NAN.into()), narrow(C::ZERO)));
    let (mut values, mut vectors) = (vec![blank; n], vec![blank; n * n]);
    let stack = with_vectors.then(|| StackMut::from(MatMut::row_major(&mut vectors, [n, n])));
    eig(Stored::<T>::new([a], layout).stack(), MatMut::row_major(&mut values, [1, n]), stack)
        .map_err(|error| error.fault)?;
    let widened =
        |list: Vec<Complex<T::Real>>| list.iter().map(|z| C::new(widen(z.re).re, widen(z.im).re)).collect();
    Ok((widened(values), Dense { rows: n, cols: n, data: widened(vectors) }))
}

pub fn check<T: Scalar>(a: &Dense, layout: Layout, case: &str) -> Vec<C> {
    let (n, (w, v)) =
        (a.rows, decompose::<T>(a, true, layout).unwrap_or_else(|fault| panic!("{case}: {fault:?}")));
    let residual = a.times(&v).map(|i, j, x| x - v[[i, j]] * w[j]);
    for j in 0..n {
        let length = |a: &Dense| Dense::from_fn(n, 1, |i, _| a[[i, j]]).norm();
        assert_small::<T>(length(&residual), a.norm(), n, case);
        assert_small::<T>((length(&v) - 1.0).abs(), 1.0, n, case);
        assert!(T::COMPLEX || w[j].im <= 0.0 || w[j + 1] == w[j].conj(), "{case}");
    }
    // The trace shows an eigenvalue that is missing or repeated.
    let excess: C = (0..n).map(|i| a[[i, i]] - w[i]).sum();
    assert_small::<T>(excess.norm(), a.norm() * (n as f64).sqrt(), n, case);
    w
}

fn every_kind<T: Scalar>() {
    let rng = &mut Rng::with_seed(16);
    for n in (0..=12).chain([17, 31, 40, 70]) {
        for (a, case) in mixed_stack::<T>(n, n, rng) {
            check::<T>(&a, Layout::any(rng), &case);
        }
    }
}

fn multishift<T: Scalar>() {
    let rng = &mut Rng::with_seed(17);
    for (a, case) in mixed_stack::<T>(161, 161, rng) {
        check::<T>(&a, Layout::RowMajor, &case);
    }
    check::<T>(&Kind::Random.make::<T>(330, 330, rng).rounded::<T>(), Layout::RowMajor, "random");
}

fn jordan_blocks<T: Scalar>() {
    for (n, value) in [(2, 0.0), (24, 1.0), (30, 2.0), (30, 0.0), (150, -3.0)] {
        let a = Dense::from_fn(n, n, |i, j| if i == j { value } else { f64::from(j == i + 1) });
        for a in [a.adjoint(), a] {
            assert_eq!(check::<T>(&a, Layout::RowMajor, "Jordan"), vec![C::from(value); n]);
        }
    }
}

fn balancing<T: Scalar>() {
    // A diagonal similarity leaves the eigenvalues at 1, 2 and 3, but makes the norm huge.
    let rng = &mut Rng::with_seed(18);
    let scale = |i: usize| huge::<T>().powf(i as f64 / 24.0);
    let a = Kind::Clustered.make::<T>(9, 9, rng).map(|i, j, x| x * scale(i) / scale(j)).rounded::<T>();
    let mut values = check::<T>(&a, Layout::RowMajor, "balanced");
    values.sort_by(|a, b| a.re.total_cmp(&b.re));
    values
        .iter()
        .enumerate()
        .for_each(|(i, w)| assert_small::<T>((w - (1 + i / 3) as f64).norm(), 3.0, 9, "balanced"));

    // Balancing harms the vectors of a matrix like this.
    let a = Dense::of(&[
        [1.0, 1.0, 0.0, 0.0],
        [0.0, 2.0, 1.0, 0.0],
        [0.0, 0.0, 3.0, 1.0],
        [1e-32, 0.0, 0.0, 4.0],
    ]);
    check::<T>(&a.rounded::<T>(), Layout::RowMajor, "nearly triangular");
}

/// Only balancing finds the small roots of these polynomials, and undoing it spoils the residuals.
fn companion<T: Scalar>() {
    let geometric = |base: f64, reach: i32| (-reach..=reach).map(move |k| C::from(base.powi(k)));
    let pairs = geometric(10.0, 2).flat_map(|size| [1.0, -1.0].map(|im| size * C::new(1.0, im)));
    for roots in [geometric(10.0, 4).collect::<Vec<_>>(), geometric(4.0, 5).collect(), pairs.collect()] {
        let n = roots.len();
        let mut coefficients = vec![C::ZERO; n + 1];
        coefficients[0] = C::ONE;
        for root in &roots {
            for k in (1..=n).rev() {
                coefficients[k] = coefficients[k] - root * coefficients[k - 1];
            }
        }
        let a =
            Dense::from_fn(n, n, |i, j| if i == 0 { -coefficients[j + 1].re } else { f64::from(i == j + 1) });
        let values = check::<T>(&a.rounded::<T>(), Layout::RowMajor, "companion");
        for root in roots {
            let error = values.iter().map(|w| (w / root - 1.0).norm()).fold(9.0, f64::min);
            // Without balancing, the smallest roots are off by some 1e7 roundings.
            assert!(error < 1000.0 * eps::<T>(), "{root} of {n} roots is off by {error:e}");
        }
    }
}

fn values_alone<T: Scalar>() {
    let rng = &mut Rng::with_seed(19);
    for n in [1, 2, 7, 50, 170] {
        // The eigenvalues of a cyclic shift are the roots of unity.
        let a = Kind::Cycle.make::<T>(n, n, rng).rotated(T::COMPLEX, rng);
        let values = decompose::<T>(&a, false, Layout::RowMajor).unwrap().0;
        for root in (0..n).map(|k| C::cis(std::f64::consts::TAU * k as f64 / n as f64)) {
            assert_small::<T>(
                values.iter().map(|w| (w - root).norm()).fold(9.0, f64::min),
                a.norm(),
                n,
                "cycle",
            );
        }
    }
}

fn non_finite<T: Scalar>() {
    let a = Dense::of(&[[1.0, f64::INFINITY], [2.0, 3.0]]);
    assert_eq!(decompose::<T>(&a, true, Layout::RowMajor).err(), Some(Fault::Breakdown(NotFinite)));
}
