//! Each decomposition, by its residual and its orthogonality.

use fastrand::Rng;
use ndium::linalg::{self, EighOptions, Triangle};
use ndium::{Array, ArrayRef, Error, Field, array, s};

use super::matrices::*;

const SQUARE: &[[usize; 2]] = &[[0, 0], [1, 1], [2, 2], [4, 4], [9, 9], [30, 30]];
const ANY: &[[usize; 2]] = &[[0, 0], [0, 3], [3, 0], [1, 1], [1, 4], [4, 1], [5, 5], [7, 19], [40, 22]];

/// `a` with NaN outside `triangle`, and with zeros there.
fn one_triangle(a: &ArrayRef<C>, triangle: Triangle) -> [Array<C>; 2] {
    let outside = |i: &[usize]| if triangle == Triangle::Lower { i[0] < i[1] } else { i[0] > i[1] };
    [f64::NAN, 0.0].map(|filler| Array::from_fn(a.shape(), |i| if outside(i) { filler.into() } else { a[i] }))
}

/// A well-conditioned positive definite matrix, of the size of `a`.
fn definite(a: &ArrayRef<C>) -> Array<C> {
    let (n, scale) = (a.len_of(0), if size(a) > 0.0 { size(a) } else { 1.0 });
    let unit = a * C::from(1.0 / scale);
    (unit.matmul(&adjoint(&unit)) / C::from(n as f64) + Array::<C>::eye(n)) * C::from(scale)
}

fn is_sorted(values: &ArrayRef<C>, sign: f64) -> bool {
    values.to_vec().is_sorted_by(|a, b| sign * a.re <= sign * b.re)
}

#[test]
fn lu() {
    fn check<T: Field>() {
        for_each_matrix(T::DTYPE, ANY, &mut |a, _, case| {
            let lu = linalg::lu(&narrow::<T>(&a)).expect(case);
            let (l, u) = (wide(&lu.l()), wide(&lu.u()));
            assert_near(T::DTYPE, &l.matmul(&u), &a.take(&lu.permutation(), 0), size(&a), case);
            assert!(size(&l) < 1.5 && l == one_triangle(&l, Triangle::Lower)[1], "{case}");
            assert_eq!(u, one_triangle(&u, Triangle::Upper)[1], "{case}");
        });
    }
    for_fields!(check);
}

#[test]
fn square_systems() {
    fn check<T: Field>() {
        for_each_matrix(T::DTYPE, SQUARE, &mut |a, family, case| {
            let n = a.len_of(0);
            let b = random(&mut Rng::with_seed(1), T::DTYPE, &[n, 3]) * C::from(size(&a));
            let (given, sides) = (narrow::<T>(&a), narrow::<T>(&b));
            let lu = linalg::lu(&given).expect(case);
            if family == Family::Deficient && n > 0 {
                for result in [linalg::solve(&given, &sides), linalg::inv(&given), lu.solve(&sides)] {
                    assert!(matches!(result, Err(Error::Singular { .. })), "{case}");
                }
                return;
            }
            assert_solves(T::DTYPE, &a, &wide(&linalg::solve(&given, &sides).expect(case)), &b, case);
            assert_solves(T::DTYPE, &a, &wide(&lu.solve(&sides).expect(case)), &b, case);
            assert_solves(T::DTYPE, &adjoint(&a), &wide(&lu.solve_adjoint(&sides).expect(case)), &b, case);
            assert_solves(T::DTYPE, &a, &wide(&linalg::inv(&given).expect(case)), &Array::eye(n), case);

            let expected: f64 = wide(&lu.u()).diagonal().abs().log().sum();
            let got = wide(&linalg::slogdet(&given).expect(case).log_abs).item().re;
            assert!((got - expected).abs() <= 1e3 * epsilon(T::DTYPE) * (1.0 + expected.abs()), "{case}");
        });
    }
    for_fields!(check);
}

#[test]
fn cholesky_and_triangular_systems() {
    fn check<T: Field>() {
        for_each_matrix(T::DTYPE, SQUARE, &mut |a, _, case| {
            let (a, n) = (definite(&a), a.len_of(0));
            let b = random(&mut Rng::with_seed(1), T::DTYPE, &[n]);
            for triangle in [Triangle::Lower, Triangle::Upper] {
                let [half, alone] = one_triangle(&a, triangle);
                let factor = linalg::cholesky_with(&narrow::<T>(&half), triangle).expect(case);
                let l = wide(&factor.l());
                assert_near(T::DTYPE, &l.matmul(&adjoint(&l)), &a, size(&a), case);
                assert!(
                    wide(&factor.u()) == adjoint(&l) && l == one_triangle(&l, Triangle::Lower)[1],
                    "{case}"
                );
                assert_solves(T::DTYPE, &a, &wide(&factor.solve(&narrow(&b)).expect(case)), &b, case);
                let x = linalg::solve_triangular::<T>(&narrow(&half), &narrow(&b), triangle).expect(case);
                assert_solves(T::DTYPE, &alone, &wide(&x), &b, case);
            }
        });
    }
    for_fields!(check);
}

#[test]
fn qr() {
    fn check<T: Field>() {
        for_each_matrix(T::DTYPE, ANY, &mut |a, family, case| {
            let ([m, n], given) = ([a.len_of(0), a.len_of(1)], narrow::<T>(&a));
            for (pivoted, qr) in [(false, linalg::qr(&given)), (true, linalg::qr_pivoted(&given))] {
                let qr = qr.expect(case);
                let permuted = a.take(&qr.permutation(), 1);
                for (q, r, width) in [(qr.q(), qr.r(), m.min(n)), (qr.full_q(), qr.full_r(), m)] {
                    let (q, r) = (wide(&q), wide(&r));
                    assert!(q.shape() == [m, width] && r == one_triangle(&r, Triangle::Upper)[1], "{case}");
                    assert_orthonormal(T::DTYPE, &q, case);
                    assert_near(T::DTYPE, &q.matmul(&r), &permuted, size(&a), case);
                    let falls = r.diagonal().abs().to_vec().is_sorted_by(|a, b| 1.01 * a >= *b);
                    assert!(falls || !pivoted, "{case}");
                }
                assert_near(
                    T::DTYPE,
                    &wide(&qr.apply_q(&qr.full_r()).expect(case)),
                    &permuted,
                    size(&a),
                    case,
                );
                let b = a.matmul(&random(&mut Rng::with_seed(1), T::DTYPE, &[n]));
                match qr.solve(&narrow(&b)) {
                    Ok(x) => {
                        assert_solves(T::DTYPE, &a, &wide(&x), &b, case);
                        // Dependent columns excuse no miss, however large they make the solution.
                        assert!(
                            size(&(a.matmul(&wide(&x)) - &b)) <= epsilon(T::DTYPE).powf(0.25) * size(&b),
                            "{case}"
                        );
                    }
                    Err(Error::Shape { .. }) if m < n => {}
                    Err(Error::Singular { .. }) if matches!(family, Family::Deficient | Family::Graded) => {}
                    other => panic!("{case}: {other:?}"),
                }
            }
        });
    }
    for_fields!(check);
}

#[test]
fn svd() {
    fn check<T: Field>() {
        for_each_matrix(T::DTYPE, ANY, &mut |a, _, case| {
            let ([m, n], given) = ([a.len_of(0), a.len_of(1)], narrow::<T>(&a));
            let (k, alone) = (m.min(n), wide(&linalg::svdvals(&given).expect(case)));
            for (svd, [left, right]) in [(linalg::svd(&given), [k, k]), (linalg::svd_full(&given), [m, n])] {
                let svd = svd.expect(case);
                let (u, values, vh) = (wide(&svd.u), wide(&svd.values), wide(&svd.vh));
                assert!(
                    u.shape() == [m, left] && vh.shape() == [right, n] && is_sorted(&values, -1.0),
                    "{case}"
                );
                assert_orthonormal(T::DTYPE, &u, case);
                assert_orthonormal(T::DTYPE, &adjoint(&vh), case);
                let product = (u.slice(s![.., ..k]) * &values).matmul(&vh.slice(s![..k]));
                assert_near(T::DTYPE, &product, &a, size(&values), case);
                assert_near(T::DTYPE, &alone, &values, size(&values), case);
            }
        });
    }
    for_fields!(check);
}

#[test]
fn eigh() {
    fn check<T: Field>() {
        for_each_matrix(T::DTYPE, SQUARE, &mut |general, family, case| {
            let n = general.len_of(0);
            let a = match family {
                Family::Deficient | Family::Clustered if size(&general) > 0.0 => {
                    (&general * C::from(1.0 / size(&general))).matmul(&adjoint(&general))
                }
                _ => &general + adjoint(&general),
            };
            let metric = definite(&random(&mut Rng::with_seed(1), T::DTYPE, &[n, n])) * C::from(100.0);
            for triangle in [Triangle::Lower, Triangle::Upper] {
                let [given, b] = [&a, &metric].map(|x| narrow::<T>(&one_triangle(x, triangle)[0]));
                let plain = EighOptions::default().triangle(triangle);
                for (options, b) in [(plain, &Array::eye(n)), (plain.metric(&b), &metric)] {
                    let result = linalg::eigh_with(&given, options).expect(case);
                    let (w, v) = (wide(&result.values), wide(&result.vectors));
                    assert!(is_sorted(&w, 1.0), "{case}");
                    assert_near(T::DTYPE, &adjoint(&v).matmul(b).matmul(&v), &Array::eye(n), 1.0, case);
                    assert_near(
                        T::DTYPE,
                        &a.matmul(&v),
                        &(b.matmul(&v) * &w),
                        size(&w) * size(b) * size(&v),
                        case,
                    );
                    assert_near(
                        T::DTYPE,
                        &wide(&linalg::eigvalsh_with(&given, options).expect(case)),
                        &w,
                        size(&w),
                        case,
                    );
                }
            }
        });
    }
    for_fields!(check);
}

#[test]
fn eig() {
    fn check<T: Field>() {
        for_each_matrix(T::DTYPE, SQUARE, &mut |a, _, case| {
            let given = narrow::<T>(&a);
            let result = linalg::eig(&given).expect(case);
            let (w, v) = (wide(&result.values), wide(&result.vectors));
            assert_near(T::DTYPE, &a.matmul(&v), &(&v * &w), size(&a), case);
            assert_near(T::DTYPE, &(v.conj() * &v).sum_axis(0), &Array::ones(w.len()), 1.0, case);
            let sum = wide(&linalg::eigvals(&given).expect(case)).sum();
            assert_near(T::DTYPE, &array![sum], &array![a.diagonal().sum()], size(&a) * w.len() as f64, case);
        });
    }
    for_fields!(check);
}

#[test]
fn determinants() {
    assert_close(
        &linalg::det(&array![[[1.0, 2.0], [3.0, 4.0]], [[0.0, 2.0], [-3.0, 1.0]]]).unwrap(),
        &array![-2.0, 6.0],
        1e-15,
    );
    let complex = linalg::slogdet(&array![[C::I, C::ONE], [C::ZERO, C::from(2.0)]]).unwrap();
    assert!(complex.sign.item() == C::I && (complex.log_abs.item() - 2f64.ln()).abs() < 1e-15);
    assert_eq!(linalg::det(&Array::<f32>::zeros([2, 0, 0])).unwrap(), array![1.0, 1.0]);
    assert_eq!(linalg::det(&array![[1.0, 1.0, 0.0], [2.0, 2.0, 1.0], [4.0, 4.0, 5.0]]).unwrap().item(), 0.0);
}

#[test]
fn generalised_eigenvalues_that_underflow_keep_their_vectors() {
    let (a, b) = (ndium::array![[2e-200, 1e-200], [1e-200, 2e-200]], Array::<f64>::eye(2) * 1e200);
    let modes = linalg::eigh_with(&a, EighOptions::default().metric(&b)).unwrap();
    assert_eq!(modes.values, Array::zeros(2));
    assert_close(&modes.vectors.abs(), &(Array::<f64>::ones([2, 2]) * 0.5e-200f64.sqrt()), 1e-14);
}

#[test]
fn principal_components_do_not_depend_on_the_unit() {
    for rows in [5, 40] {
        let x = random(&mut Rng::with_seed(2), ndium::DType::F64, &[rows, 3]).real();
        let plain = linalg::pca(&x, 2).unwrap();
        for unit in [1e-200, 1e-160, 1e200] {
            let scaled = linalg::pca(&(&x * unit), 2).unwrap();
            assert_close(&scaled.ratios, &plain.ratios, 1e-12);
            assert_close(&scaled.components, &plain.components, 1e-10);
        }
        assert_close(&linalg::pca(&(&x * 1e150), 2).unwrap().variances, &(plain.variances * 1e300), 1e-12);
    }
}
