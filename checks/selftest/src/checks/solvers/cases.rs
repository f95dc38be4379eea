//! Inputs that other libraries have got wrong, and those that need scaling or better pivots.

use std::f64::consts::PI;

use ndium_core::primitive::Triangle;
use ndium_core::{DType, Error, Result};
use ndium_ops::linalg;
use ndium_runtime::DynArray;

use super::reference::{Matrix, Number, array, stack, vectors};
use super::spectra::expect_eigenpairs;
use super::{Case, DTYPES, TRIANGLES};
use crate::compare::elements;
use crate::trial::{Form, Trial};

pub fn place(trial: &mut Trial, dtype: DType, form: Form, a: &Matrix) -> Result<DynArray> {
    trial.place(&*array(dtype, &a.size, std::slice::from_ref(a))?, form)
}

pub fn solver_cases(trial: &mut Trial) -> Result<()> {
    let hermitian = Matrix::from_fn([2, 2], |i, j| Number::new(2.0 * f64::from(i == j), j as f64 - i as f64));
    for (form, triangle) in
        [Form::C, Form::F].into_iter().flat_map(|form| TRIANGLES.map(|triangle| (form, triangle)))
    {
        let case = Case { dtype: DType::ComplexF64, form, shape: &[2, 2], scale: 1.0 };
        let (values, v) =
            linalg::eigh("eigh", &*place(trial, case.dtype, form, &hermitian)?, triangle, true)?;
        let values = &vectors(&values)?[0];
        assert!((values[0] - 1.0).norm() + (values[1] - 3.0).norm() < 1e-14, "{values:?}");
        expect_eigenpairs(&case, &hermitian, values, &stack(&v.expect("they were asked for"))?[0]);
    }

    let tiny = Matrix::from_fn([200, 200], |i, j| 1e-18 * [2.0, -1.0, 0.0][i.abs_diff(j).min(2)]);
    let values = linalg::eigh("eigh", &*place(trial, DType::F64, Form::C, &tiny)?, Triangle::Lower, false)?.0;
    for (k, value) in (1..).zip(&vectors(&values)?[0]) {
        assert!(
            (value - 1e-18 * (2.0 - 2.0 * (f64::from(k) * PI / 201.0).cos())).norm() < 4e-31,
            "value {k} is {value}"
        );
    }

    let singular = Matrix::from_rows([[1.0, 1.0, 0.0], [2.0, 2.0, 1.0], [4.0, 4.0, 5.0]]);
    for &dtype in DTYPES {
        let a = place(trial, dtype, Form::C, &singular)?;
        let (sign, logarithm) = linalg::slogdet(&a)?;
        for (got, expected) in [(linalg::det(&a)?, 0.0), (sign, 0.0), (logarithm, f64::NEG_INFINITY)] {
            assert_eq!(elements(&got)?[0].to_complex(), expected.into(), "{dtype}");
        }
        assert!(matches!(
            [linalg::solve(&a, &a), linalg::inv(&a)],
            [Err(Error::Singular { .. }), Err(Error::Singular { .. })]
        ));
    }
    Ok(())
}

pub fn solver_scaling(trial: &mut Trial) -> Result<()> {
    for (dtype, form) in trial.each(DTYPES, Form::ALL) {
        // Wilkinson's matrix doubles its last column at each step of partial pivoting. Its neighbour does not.
        for shape in [&[2, 30, 30], &[2, 64, 64]] {
            let (case, n) = (Case { dtype, form, shape, scale: 1.0 }, shape[1]);
            let wilkinson =
                Matrix::from_fn([n, n], |i, j| if j == i || j == n - 1 { 1.0 } else { -f64::from(i > j) });
            let a = [Matrix::identity(n).definite(), wilkinson];
            let (on_device, (b, sides)) =
                (trial.place(&*array(dtype, shape, &a)?, form)?, case.sides(trial)?);
            for (k, x) in stack(&*linalg::solve(&on_device, &sides)?)?.iter().enumerate() {
                case.expect_product("a solution despite growth", &a[k], x, &b[k]);
            }
            let det = elements(&*linalg::det(&on_device)?)?[1].to_complex();
            assert!(
                (det / ((n - 1) as f64).exp2() - 1.0).norm() < 1e-5,
                "the determinant is {det}, for {case:?}"
            );
        }

        // Rows or columns differ by more than the range of the type, and each unknown must keep its own digits.
        let reach = if dtype.real() == DType::F32 { 80.0 } else { 660.0 };
        let graded = |line: usize| (reach * ((line % 3) as f64 - 1.0)).exp2();
        for (shape, by_rows) in
            [&[5, 5], &[36, 36]].into_iter().flat_map(|shape| [(shape, true), (shape, false)])
        {
            let case = Case { dtype, form, shape, scale: 1.0 };
            let (a, b) = (&case.draw(trial, case.size(), Matrix::definite)?.0[0], &case.sides(trial)?.0[0]);
            let [row, column] =
                [by_rows, !by_rows].map(|is_graded| move |line| if is_graded { graded(line) } else { 1.0 });
            let on_device = place(trial, dtype, form, &a.map(|i, j, z| z * row(i) * column(j)))?;
            let x = linalg::solve(&on_device, &*place(trial, dtype, form, &b.map(|i, _, z| z * row(i)))?)?;
            case.expect_product("a graded solution", a, &stack(&x)?[0].map(|i, _, z| z * column(i)), b);
            let inverse = stack(&*linalg::inv(&on_device)?)?[0].map(|i, j, z| z * column(i) * row(j));
            case.expect_product("a graded inverse", a, &inverse, &Matrix::identity(a.size[0]));
        }
    }
    Ok(())
}

/// At the ends of the range, a result is right if it fits, whatever the steps to it would do.
pub fn solver_extremes(trial: &mut Trial) -> Result<()> {
    for (dtype, form) in trial.each(DTYPES, &[Form::C, Form::F]) {
        let case = Case { dtype, form, shape: &[2, 2], scale: 1.0 };
        let (big, most) = if dtype.real() == DType::F32 { (1e25, 2.5e38) } else { (1e200, 1.3e308) };
        let mut place = |a: &Matrix| place(trial, dtype, form, a);

        let a = place(&Matrix::from_rows([[most, most], [-most, most]]))?;
        let x = linalg::solve(&a, &*place(&Matrix::from_rows([[most], [0.0]]))?)?;
        case.expect_within(
            "a solution for huge elements",
            &stack(&x)?[0],
            &Matrix::from_rows([[0.5], [0.5]]),
            1.0,
        );

        let a = place(&Matrix::from_rows([[1.0 / big, 0.0], [0.0, big]]))?;
        let x = stack(&*linalg::solve(&a, &*place(&Matrix::from_rows([[1.0], [1.0]]))?)?)?;
        let x = x[0].map(|i, _, z| if i == 0 { z / big } else { z * big });
        case.expect_within("unknowns that are far apart", &x, &Matrix::from_rows([[1.0], [1.0]]), 1.0);
        let beyond = linalg::solve(&a, &*place(&Matrix::from_rows([[big], [1.0]]))?);
        assert!(matches!(beyond, Err(Error::Overflow { .. })), "{case:?}");

        let det = linalg::det(&*place(&Matrix::from_rows([[big, big], [1.0 / big, 3.0 / big]]))?)?;
        assert!((elements(&det)?[0].to_complex() - 2.0).norm() < 1e-5, "{case:?}");
        for (scale, rounded) in [(big, f64::INFINITY), (1.0 / big, 0.0)] {
            let a = place(&Matrix::identity(3).scaled(scale))?;
            assert_eq!(elements(&*linalg::det(&a)?)?[0].to_complex(), rounded.into(), "{case:?}");
            let logarithm = elements(&linalg::slogdet(&a)?.1)?[0].to_complex();
            assert!((logarithm / scale.ln() - 3.0).norm() < 1e-5, "{case:?}");
        }
    }

    // The corner of the inverse of Hilbert's matrix is n^2.
    let hilbert =
        place(trial, DType::F64, Form::C, &Matrix::from_fn([11, 11], |i, j| 1.0 / (i + j + 1) as f64))?;
    assert!((stack(&*linalg::inv(&hilbert)?)?[0].at(0, 0) / 121.0 - 1.0).norm() < 1e-2);
    Ok(())
}
