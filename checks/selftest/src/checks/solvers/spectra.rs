//! Eigenvalues and singular values.

use ndium_core::primitive::Triangle;
use ndium_core::{Error, Result};
use ndium_ops::linalg;
use ndium_runtime::DynRef;

use super::reference::{Matrix, Number, stack, vectors};
use super::{Case, DTYPES, OBLONG, SQUARE, TRIANGLES, cases};
use crate::trial::{Form, Trial};

/// Checks that the values found without vectors are those found with them.
#[track_caller]
fn expect_same_values(case: &Case, alone: &DynRef, values: &[Vec<Number>]) -> Result<()> {
    for (alone, values) in vectors(alone)?.iter().zip(values) {
        let [alone, values] = [alone, values].map(|row| Matrix::from_fn([1, row.len()], |_, j| row[j]));
        case.expect_within("a value without vectors", &alone, &values, values.largest());
    }
    Ok(())
}

#[track_caller]
pub fn expect_eigenpairs(case: &Case, a: &Matrix, values: &[Number], v: &Matrix) {
    let w = Matrix::diagonal(a.size, values);
    case.expect_within("A V - V W", &a.times(v), &v.times(&w), a.largest().max(w.largest()));
    let lengths = v.adjoint().times(v).map(|i, j, z| z * f64::from(i == j));
    case.expect_within("the length of a vector", &lengths, &Matrix::identity(a.size[0]), 1.0);
}

pub fn solver_eigh(trial: &mut Trial) -> Result<()> {
    for case in cases(trial, &[SQUARE]) {
        for triangle in TRIANGLES {
            let (a, on_device) =
                case.draw(trial, case.size(), |a| a.scaled(case.scale).keeping(triangle, f64::NAN))?;
            let (values, v) = linalg::eigh("eigh", &on_device, triangle, true)?;
            let (values, v) = (vectors(&values)?, stack(&v.expect("they were asked for"))?);
            for (k, a) in a.iter().enumerate() {
                expect_eigenpairs(&case, &a.mirrored(triangle), &values[k], &v[k]);
                case.expect_orthonormal("V", &v[k]);
                assert!(values[k].is_sorted_by_key(|value| value.re), "{case:?}");
            }
            expect_same_values(&case, &linalg::eigh("eigvalsh", &on_device, triangle, false)?.0, &values)?;
        }
    }
    Ok(())
}

fn expect_svd(case: &Case, a: &[Matrix], on_device: &DynRef, full: bool) -> Result<()> {
    let [u, values, vh] = linalg::svd("svd", on_device, full)?;
    let (u, values, vh) = (stack(&u)?, vectors(&values)?, stack(&vh)?);
    for (k, a) in a.iter().enumerate() {
        let s = Matrix::diagonal([u[k].size[1], vh[k].size[0]], &values[k]);
        case.expect_within("U S V^H", &u[k].times(&s).times(&vh[k]), a, s.largest());
        case.expect_orthonormal("U", &u[k]);
        case.expect_orthonormal("V", &vh[k].adjoint());
        assert!(values[k].iter().map(|value| -value.re).chain([0.0]).is_sorted(), "{case:?}");
    }
    expect_same_values(case, &*linalg::svdvals(on_device)?, &values)
}

pub fn solver_svd(trial: &mut Trial) -> Result<()> {
    for case in cases(trial, &[SQUARE, OBLONG]) {
        for full in [false, true] {
            // Without `full`, the last row repeats the first, which takes one from the rank unless it is tall.
            let last = case.size()[0].saturating_sub(1);
            let make =
                |a: &Matrix| a.map(|i, j, z| case.scale * if i == last && !full { a.at(0, j) } else { z });
            let (a, on_device) = case.draw(trial, case.size(), make)?;
            expect_svd(&case, &a, &on_device, full)?;
        }
    }
    Ok(())
}

/// Spectra that an iteration may fail to settle on: repeated, graded beyond the precision, and mostly or wholly zero.
pub fn solver_hard_spectra(trial: &mut Trial) -> Result<()> {
    const N: usize = 13;
    let makers: [fn(&Matrix) -> Matrix; 7] = [
        |a| a.scaled(0.0),
        |a| a.map(|_, _, _| 1.0.into()),
        |a| a.map(|i, j, _| f64::from(i + j == N - 1).into()),
        |a| a.map(|i, j, z| z * 1e-7 + f64::from(i == j)),
        |a| a.map(|i, j, z| z * 0.03f64.powi((i + j) as i32)),
        |a| a.map(|i, j, _| (1.0 / (i + j + 1) as f64).into()),
        |a| a.map(|i, j, _| a.at(i, 0) * a.at(j, 0).conj() - a.at(i, 1) * a.at(j, 1).conj()),
    ];
    for (make, &dtype) in makers.into_iter().flat_map(|make| DTYPES.iter().map(move |dtype| (make, dtype))) {
        let case = Case { dtype, form: Form::C, shape: &[N, N], scale: 1.0 };
        let (a, on_device) = case.draw(trial, [N, N], make)?;
        let (values, v) = linalg::eigh("eigh", &on_device, Triangle::Lower, true)?;
        let v = &stack(&v.expect("they were asked for"))?[0];
        expect_eigenpairs(&case, &a[0].mirrored(Triangle::Lower), &vectors(&values)?[0], v);
        case.expect_orthonormal("V", v);
        expect_svd(&case, &a, &on_device, false)?;
    }
    Ok(())
}

pub fn solver_eig(trial: &mut Trial) -> Result<()> {
    let jordan = Matrix::from_fn([30, 30], |i, j| f64::from(j == i || j == i + 1));
    for case in cases(trial, &[SQUARE, &[&[30, 30]]]) {
        let make = |a: &Matrix| if a.size == jordan.size { &jordan } else { a }.scaled(case.scale);
        let (a, on_device) = case.draw(trial, case.size(), make)?;
        let (values, v) = match linalg::eig("eig", &on_device, true) {
            Err(error @ Error::Unsupported { .. }) => {
                eprintln!("skipped: {error}");
                return Ok(());
            }
            found => found?,
        };
        let (values, v) = (vectors(&values)?, stack(&v.expect("they were asked for"))?);
        let alone = vectors(&linalg::eig("eigvals", &on_device, false)?.0)?;
        for (k, a) in a.iter().enumerate() {
            expect_eigenpairs(&case, a, &values[k], &v[k]);
            // Their order is free and each may be ill-conditioned, but the sums of their powers are neither.
            let (a, n) = (a.scaled(1.0 / case.scale), a.size[0]);
            for (power, product) in [(1, &a), (2, &a.times(&a))] {
                let sum: Number = alone[k].iter().map(|value| (value / case.scale).powi(power)).sum();
                let [sum, trace] =
                    [sum, (0..n).map(|i| product.at(i, i)).sum()].map(|z| Matrix::from_fn([1, 1], |_, _| z));
                case.expect_within("a sum of powers of the values", &sum, &trace, (n as f64).powi(power));
            }
        }
    }
    Ok(())
}
