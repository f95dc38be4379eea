//! A device raises the doubts that the CPU does, so that its solutions too are checked against their right sides.

use ndium_core::primitive::{Form as Action, Triangle};
use ndium_core::{DType, Error, Result};
use ndium_ops::linalg::{self, Cholesky, Lu};
use ndium_runtime::{DynArray, DynRef};

use super::Case;
use super::cases::place;
use super::reference::{Matrix, stack};
use crate::compare::elements;
use crate::trial::{Form, Trial, Values};

type Solver = fn(&DynRef, &DynRef) -> Result<DynArray>;

const ELIMINATIONS: [Solver; 2] = [linalg::solve, |a, b| Lu::new(a)?.solve("Lu::solve", Action::Plain, b)];

pub fn solver_doubts(trial: &mut Trial) -> Result<()> {
    for n in [30, 60] {
        let mut put = |a: &Matrix| place(trial, DType::F64, Form::C, a);
        let point = |i: usize| i as f64 / n as f64;
        let kernel = Matrix::from_fn([n, n], |i, j| (-12.0 * (point(i) - point(j)).powi(2)).exp());
        let smooth = Matrix::from_fn([n, 1], |i, _| (4.0 * point(i)).cos());
        let rough = Matrix::from_fn([n, 1], |i, _| ((i * i) as f64).cos());
        let wilkinson =
            Matrix::from_fn([n, n], |i, j| if j == i || j == n - 1 { 1.0 } else { -f64::from(i > j) });
        let unit = |j| if j == n - 1 { 1e-30 } else { 1.0 };
        let (a, growing) = (put(&kernel)?, put(&wilkinson.map(|_, j, z| z * unit(j)))?);
        for solver in ELIMINATIONS {
            let x = &stack(&*solver(&a, &*put(&smooth)?)?)?[0];
            assert!(kernel.times(x).distance(&smooth) < 1e-6, "a kernel of order {n}");
            assert!(matches!(solver(&a, &*put(&rough)?), Err(Error::Singular { .. })), "noise, of order {n}");
            let x =
                stack(&*solver(&growing, &*put(&wilkinson.times(&smooth))?)?)?[0].map(|i, _, z| z * unit(i));
            assert!(x.distance(&smooth) < 1e-12, "growth in a small column, of order {n}");
        }
    }

    // Going by the largest elements does not undo these units.
    let (n, reach) = (12, |k: usize| 10f64.powf(90.0 * (k as f64).powi(2).cos()));
    let plain = Matrix::from_fn([n, n], |i, j| {
        4.0 * f64::from(i == j) + f64::from((5 * i + 1) % n == j || (i + 3) % n == j)
    });
    let ones = Matrix::from_fn([n, 1], |_, _| 1.0);
    for start in [1, 30, 60] {
        let (row, column) = (|i| reach(start + i), |j| reach(start + n + j));
        let a = place(trial, DType::F64, Form::C, &plain.map(|i, j, z| z * row(i) * column(j)))?;
        let b = place(trial, DType::F64, Form::C, &plain.times(&ones).map(|i, _, z| z * row(i)))?;
        for solver in ELIMINATIONS {
            assert!(
                stack(&*solver(&a, &b)?)?[0].map(|i, _, z| z * column(i)).distance(&ones) < 1e-9,
                "units from {start}"
            );
        }
    }

    // Rounding lets some singular matrices through the Cholesky factorisation. They must not solve.
    let side = place(trial, DType::F64, Form::C, &Matrix::from_fn([5, 1], |i, _| (i as f64).cos()))?;
    for root in stack(&*trial.draw(DType::F64, &[12, 5, 4], Values::Small)?)? {
        let a = place(trial, DType::F64, Form::C, &root.times(&root.adjoint()))?;
        let solution = Cholesky::new("cholesky", &a, Triangle::Lower).and_then(|factor| factor.solve(&side));
        assert!(matches!(solution, Err(Error::Singular { .. } | Error::NotPositiveDefinite { .. })));
        let modes = linalg::eigh_generalised("eigh", [&a, &a], Triangle::Lower, false);
        assert!(matches!(modes, Err(Error::NotPositiveDefinite { .. })));
    }
    Ok(())
}

/// The exponential of a lower triangle, and the root of a singular product of covariances.
pub fn solver_functions(trial: &mut Trial) -> Result<()> {
    let chain = Matrix::from_fn([5, 5], |i, j| 1e6 * f64::from(i == j + 1) - f64::from(i == j) * i as f64);
    let corner = elements(&*linalg::expm(&*place(trial, DType::F64, Form::F, &chain)?)?)?[20].to_complex();
    assert!((corner / ((1e6 * (-1f64).exp_m1()).powi(4) / 24.0) - 1.0).norm() < 1e-13, "{corner}");

    for dtype in [DType::F32, DType::ComplexF64] {
        let case = Case { dtype, form: Form::Reversed, shape: &[2, 6, 6], scale: 1.0 };
        let product = |x: &Matrix| {
            let few = x.map(|_, j, z| z * f64::from(j < 3));
            few.times(&few.adjoint()).times(&x.definite())
        };
        let (a, on_device) = case.draw(trial, case.size(), product)?;
        let roots = linalg::sqrtm(&on_device)?;
        assert_eq!(roots.device(), on_device.device());
        stack(&roots)?.iter().zip(&a).for_each(|(root, a)| case.expect_product("a root", root, root, a));
    }
    Ok(())
}
