use fastrand::Rng;
use ndium_dense::{Diagonal, Error, Fault, Form, Triangle, cholesky, solve_triangular};

use crate::eigh::{hermitian, one_triangle};
use crate::support::*;

crate::for_each_type!(factors_and_solves, refusals);

fn factors_and_solves<T: Scalar>() {
    let rng = &mut Rng::with_seed(10);
    let small = (0..=9).chain([12, 13, 16, 17, 22, 23]).flat_map(|n| [(n, 1), (n, 35)]);
    for (n, count) in small.chain([(50, 4), (77, 4), (129, 4), (330, 1)]) {
        let matrices: Vec<_> = (0..count)
            .map(|k| {
                let (root, scale) = (Kind::Random.make::<T>(n, 20, rng), huge::<T>().powi([0, 1, -1][k % 3]));
                let grade = |i: usize| if k % 2 == 1 { 1e-4f64.powf(i as f64 / n as f64) } else { 1.0 };
                let gram = root.times(&root.adjoint());
                hermitian::<T>(
                    &gram.map(|i, j, x| (x + 0.01 * f64::from(i == j)) * grade(i) * grade(j) * scale),
                )
            })
            .collect();
        for triangle in [Triangle::Lower, Triangle::Upper] {
            let halves: Vec<_> = matrices.iter().map(|a| one_triangle(a, triangle)).collect();
            let mut factors = Stored::<T>::blank(count, [n, n], Layout::any(rng));
            cholesky(Stored::new(&halves, Layout::any(rng)).stack(), triangle, factors.stack_mut()).unwrap();
            let b = Kind::Random.make::<T>(n, 3, rng).rounded::<T>();
            let (sides, mut x) = (single::<T>(&b), Stored::blank(count, [n, 3], Layout::any(rng)));
            let repeated = ndium_blas::Stack::repeat(sides.stack().get(0), count);
            let [first, second] = if triangle == Triangle::Lower {
                [Form::Plain, Form::Adjoint]
            } else {
                [Form::Adjoint, Form::Plain]
            };
            let mut y = Stored::blank(count, [n, 3], Layout::any(rng));
            solve_triangular(factors.stack(), triangle, Diagonal::Stored, first, repeated, y.stack_mut())
                .unwrap();
            solve_triangular(factors.stack(), triangle, Diagonal::Stored, second, y.stack(), x.stack_mut())
                .unwrap();
            for (k, a) in matrices.iter().enumerate() {
                let l = if triangle == Triangle::Lower { factors.get(k) } else { factors.get(k).adjoint() };
                let case = &format!("order {n}, matrix {k}, {triangle:?}");
                assert_eq!(
                    l,
                    l.map(|i, j, x| if i > j { x } else { (x.re.abs() * f64::from(i == j)).into() }),
                    "{case}"
                );
                assert_small::<T>(l.times(&l.adjoint()).distance(a), a.norm(), n, case);
                assert_small::<T>(a.times(&x.get(k)).distance(&b), a.norm() * x.get(k).norm(), n, case);
            }
        }
    }
}

fn refusals<T: Scalar>() {
    for n in [2, 4, 9, 100] {
        let indefinite =
            Dense::identity(n).map(|i, j, x| if i + j == n - 1 && i != j { 2.0.into() } else { x });
        let poisoned =
            Dense::identity(n).map(|i, j, x| if (i, j) == (n - 1, 0) { f64::NAN.into() } else { x });
        let bad = [indefinite, Dense::from_fn(n, n, |_, _| 2.0), Dense::identity(n).scaled(0.0), poisoned];
        for (place, bad) in bad.into_iter().enumerate() {
            let mut matrices = vec![Dense::identity(n); 20];
            matrices[13] = bad;
            let (a, mut factors) =
                (Stored::<T>::new(&matrices, Layout::RowMajor), Stored::blank(20, [n, n], Layout::RowMajor));
            let fault =
                if place == 3 { Fault::Breakdown(NotFinite) } else { Fault::Breakdown(NotPositiveDefinite) };
            assert_eq!(
                cholesky(a.stack(), Triangle::Lower, factors.stack_mut()),
                Err(Error { fault, index: 13 })
            );
        }
    }
}

#[test]
fn every_place_of_a_non_finite_element_is_found() {
    for (n, bad) in [3, 30].into_iter().flat_map(|n| [(n, f64::INFINITY), (n, f64::NAN)]) {
        for place in (0..n).flat_map(|i| (0..=i).map(move |j| [i, j])) {
            let mut a = Dense::identity(n);
            a[place] = bad.into();
            let (a, mut factor) = (single::<f64>(&a), single::<f64>(&a));
            assert_eq!(
                cholesky(a.stack(), Triangle::Lower, factor.stack_mut()).unwrap_err().fault,
                Fault::Breakdown(NotFinite)
            );
        }
    }
}
