//! Systems, and the factorisations that solve them.

use ndium_core::primitive::{Form, Triangle, Triangular};
use ndium_core::{DType, Result};
use ndium_ops::linalg::{self, Cholesky, Lu, Qr};
use ndium_runtime::{DynRef, transfer};

use super::reference::{Matrix, stack, vectors};
use super::{Case, OBLONG, SQUARE, TRIANGLES, cases};
use crate::compare::close;
use crate::trial::{Form as Layout, Trial};

const FORMS: [Form; 2] = [Form::Plain, Form::Adjoint];

/// Checks that `form(a) x = b` for each matrix.
#[track_caller]
fn expect_solutions(
    case: &Case,
    what: &str,
    a: &[Matrix],
    form: Form,
    x: &DynRef,
    b: &[Matrix],
) -> Result<()> {
    for (k, x) in stack(x)?.iter().enumerate() {
        case.expect_product(what, &if form == Form::Plain { a[k].clone() } else { a[k].adjoint() }, x, &b[k]);
    }
    Ok(())
}

pub fn solver_systems(trial: &mut Trial) -> Result<()> {
    for case in cases(trial, &[SQUARE]) {
        let ((a, on_device), (b, sides), n) = (case.general(trial)?, case.sides(trial)?, case.size()[0]);
        expect_solutions(&case, "solve", &a, Form::Plain, &*linalg::solve(&on_device, &sides)?, &b)?;
        let identities = vec![Matrix::identity(n); a.len()];
        expect_solutions(&case, "inv", &a, Form::Plain, &*linalg::inv(&on_device)?, &identities)?;

        // A determinant is only as accurate as its matrix is well-conditioned. Turning the rows makes pivots move.
        let turned = |a: &Matrix| {
            let a = a.map(|i, j, z| z + f64::from(i == j) * 2.0 * n as f64);
            Matrix::from_fn(a.size, |i, j| {
                a.at((i + 1) % n, j) * (case.scale.powf(1.0 / n as f64) / n as f64)
            })
        };
        let (on_device, roundings) = (case.draw(trial, [n, n], turned)?.1, 16.0 + 4.0 * n as f64);
        let host = transfer::on_host(&on_device)?;
        close(format!("det, {case:?}"), &*linalg::det(&on_device)?, &*linalg::det(&host)?, roundings, 0.0)?;
        let (got, expected) = (linalg::slogdet(&on_device)?, linalg::slogdet(&host)?);
        close(format!("sign, {case:?}"), &got.0, &expected.0, roundings, 1.0)?;
        close(format!("logarithm, {case:?}"), &got.1, &expected.1, roundings, 1.0)?;
    }

    // Each operand is broadcast in its turn, and so has a step of 0.
    for case in cases(trial, &[&[&[3, 5, 5], &[2, 33, 33]]]) {
        let single = Case { shape: &case.shape[1..], ..case };
        for (left, right) in [(case, single), (single, case)] {
            let ((a, on_device), (b, sides)) = (left.general(trial)?, right.sides(trial)?);
            let x = linalg::solve(&*on_device.view().broadcast_to(case.shape)?, &sides)?;
            let [a, b] = [a, b].map(|few| few.into_iter().cycle().take(case.shape[0]).collect::<Vec<_>>());
            expect_solutions(&case, "a broadcast solve", &a, Form::Plain, &x, &b)?;
        }
    }
    Ok(())
}

pub fn solver_triangular(trial: &mut Trial) -> Result<()> {
    for case in cases(trial, &[SQUARE]) {
        for (triangle, form, unit) in (0..8).map(|k| (TRIANGLES[k % 2], FORMS[k / 2 % 2], k >= 4)) {
            // What must not be read is NaN.
            let diagonal = |value: f64| move |i, j, z| if unit && i == j { value.into() } else { z };
            let scale = if unit { 1.0 } else { case.scale };
            let make = |a: &Matrix| {
                a.map(|i, j, z| (z + f64::from(i == j) * 3.0) * scale)
                    .keeping(triangle, f64::NAN)
                    .map(diagonal(f64::NAN))
            };
            let ((a, on_device), (b, sides)) = (case.draw(trial, case.size(), make)?, case.sides(trial)?);
            let a: Vec<_> = a.iter().map(|a| a.keeping(triangle, 0.0).map(diagonal(1.0))).collect();
            let x = linalg::solve_triangular(
                "solve_triangular",
                &on_device,
                Triangular { triangle, unit },
                form,
                &sides,
            )?;
            expect_solutions(&case, &format!("{triangle:?}, {form:?}, unit: {unit}"), &a, form, &x, &b)?;
        }
    }
    Ok(())
}

pub fn solver_lu(trial: &mut Trial) -> Result<()> {
    for case in cases(trial, &[SQUARE, OBLONG, &[&[6, 33, 33]]]) {
        let ((a, on_device), (b, sides)) = (case.general(trial)?, case.sides(trial)?);
        let lu = Lu::new(&on_device)?;
        assert!(!lu.is_singular(), "{case:?}");
        let (l, u, rows) = (stack(&*lu.l()?)?, stack(&*lu.u()?)?, vectors(&*lu.permutation()?)?);
        for (k, a) in a.iter().enumerate() {
            case.expect_product(
                "L U",
                &l[k],
                &u[k],
                &Matrix::from_fn(a.size, |i, j| a.at(rows[k][i].re as usize, j)),
            );
            assert!(l[k].largest() <= 2.0, "the pivots are not the largest, for {case:?}");
        }
        for form in FORMS.into_iter().filter(|_| case.size()[0] == case.size()[1]) {
            expect_solutions(&case, "Lu::solve", &a, form, &*lu.solve("Lu::solve", form, &sides)?, &b)?;
        }
    }
    Ok(())
}

pub fn solver_cholesky(trial: &mut Trial) -> Result<()> {
    for case in cases(trial, &[SQUARE]) {
        for triangle in TRIANGLES {
            let (a, on_device) = case
                .draw(trial, case.size(), |a| a.definite().scaled(case.scale).keeping(triangle, f64::NAN))?;
            let (a, (b, sides)) =
                (a.iter().map(|a| a.mirrored(triangle)).collect::<Vec<_>>(), case.sides(trial)?);
            let factor = Cholesky::new("cholesky", &on_device, triangle)?;
            expect_solutions(&case, "Cholesky::solve", &a, Form::Plain, &*factor.solve(&sides)?, &b)?;
            for (a, kept) in a.iter().zip(stack(&*factor.into_factor()?)?) {
                case.expect_within("the other triangle", &kept, &kept.keeping(triangle, 0.0), 0.0);
                let l = if triangle == Triangle::Lower { kept } else { kept.adjoint() };
                case.expect_product("L L^H", &l, &l.adjoint(), a);
            }
        }
    }
    Ok(())
}

pub fn solver_qr(trial: &mut Trial) -> Result<()> {
    for case in cases(trial, &[SQUARE, OBLONG]) {
        for pivoted in [false, true] {
            let ((a, on_device), (b, sides)) = (case.general(trial)?, case.sides(trial)?);
            let qr = Qr::new("qr", &on_device, pivoted)?;
            let [q, r, square] = [qr.q(false)?, qr.r(false)?, qr.q(true)?].map(|part| stack(&part));
            let (q, r, square, columns) = (q?, r?, square?, vectors(&*qr.permutation()?)?);
            for (k, a) in a.iter().enumerate() {
                case.expect_product(
                    "Q R",
                    &q[k],
                    &r[k],
                    &Matrix::from_fn(a.size, |i, j| a.at(i, columns[k][j].re as usize)),
                );
                case.expect_orthonormal("the thin Q", &q[k]);
                case.expect_orthonormal("the square Q", &square[k]);
                let falls = |i: usize| r[k].at(i, i).norm() <= 1.0001 * r[k].at(i - 1, i - 1).norm();
                assert!(!pivoted || (1..r[k].size[0]).all(falls), "the diagonal of R rises, for {case:?}");
            }
            for (form, back) in FORMS.into_iter().zip(FORMS.into_iter().rev()) {
                expect_solutions(&case, "Q applied", &square, back, &*qr.apply("apply", form, &sides)?, &b)?;
            }
        }
    }
    Ok(())
}

/// With the large rows first, pivoting keeps the digits of each row, however small. `lstsq` relies on it.
pub fn solver_graded_rows(trial: &mut Trial) -> Result<()> {
    let case = Case { dtype: DType::F64, form: Layout::C, shape: &[70, 6], scale: 1.0 };
    let size = |i: usize| 1e-30f64.powi(i.min(8) as i32);
    // Each large row has a zero wherever a pivot taken in the given order would need it not to.
    let (a, on_device) =
        case.draw(trial, case.size(), |a| a.map(|i, j, z| z * size(i) * f64::from(i + j >= 5)))?;
    let qr = Qr::new("qr", &on_device, true)?;
    let (product, columns) =
        (stack(&*qr.q(false)?)?[0].times(&stack(&*qr.r(false)?)?[0]), vectors(&*qr.permutation()?)?);
    let expected = Matrix::from_fn(a[0].size, |i, j| a[0].at(i, columns[0][j].re as usize) / size(i));
    case.expect_within("a row of Q R", &product.map(|i, _, z| z / size(i)), &expected, 1.0);
    Ok(())
}
