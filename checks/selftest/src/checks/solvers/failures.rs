//! Bad input gets the CPU's error, which names the same matrix.

use ndium_core::primitive::{Form as Action, Triangle, Triangular};
use ndium_core::{DType, Error, Result};
use ndium_ops::linalg::{self, Cholesky, Lu, Qr};
use ndium_runtime::{DynRef, transfer};

use super::cases::place;
use super::reference::{Matrix, Number, array, stack};
use super::{Case, DTYPES};
use crate::trial::{Form, Trial, Values};

const LOWER: Triangular = Triangular { triangle: Triangle::Lower, unit: false };

pub type Solver = fn(&DynRef, &DynRef) -> Result<()>;

pub const SOLVERS: &[(&str, Solver)] = &[
    ("solve", |a, b| linalg::solve(a, b).map(drop)),
    ("inv", |a, _| linalg::inv(a).map(drop)),
    ("det", |a, _| linalg::det(a).map(drop)),
    ("triangular", |a, b| linalg::solve_triangular("triangular", a, LOWER, Action::Plain, b).map(drop)),
    ("lu", |a, b| Lu::new(a)?.solve("Lu::solve", Action::Plain, b).map(drop)),
    ("cholesky", |a, _| Cholesky::new("cholesky", a, Triangle::Lower).map(drop)),
    ("qr", |a, b| Qr::new("qr", a, false)?.apply("apply", Action::Adjoint, b).map(drop)),
    ("pivoted", |a, _| Qr::new("qr", a, true).map(drop)),
    ("eigh", |a, _| linalg::eigh("eigh", a, Triangle::Lower, true).map(drop)),
    ("svd", |a, _| linalg::svd("svd", a, false).map(drop)),
    ("eig", |a, _| linalg::eig("eig", a, false).map(drop)),
];

/// Runs the solvers with these names, or all if none is named, and returns how many failed.
fn same_outcomes(what: &str, names: &[&str], a: &DynRef, b: &DynRef) -> Result<usize> {
    let (on_host, mut failures) = ([transfer::on_host(a)?, transfer::on_host(b)?], 0);
    for (name, solver) in SOLVERS.iter().filter(|solver| names.is_empty() || names.contains(&solver.0)) {
        let (got, expected) = (solver(a, b), solver(&on_host[0], &on_host[1]));
        failures += usize::from(expected.is_err());
        // An old cuSOLVER has no `eig`.
        if *name != "eig" || !matches!(got, Err(Error::Unsupported { .. })) {
            let [got, expected] = [got, expected].map(|outcome| outcome.map_err(|error| error.to_string()));
            assert_eq!(got, expected, "{name} of {what}");
        }
    }
    Ok(failures)
}

pub fn solver_failures(trial: &mut Trial) -> Result<()> {
    type Harm<'a> = &'a dyn Fn(usize, usize, Number) -> Number;
    let set = |value: f64| move |i, j, z| if (i, j) == (2, 1) { Number::from(value) } else { z };
    let (nan, infinite) = (set(f64::NAN), set(f64::NEG_INFINITY));
    let zero_line: Harm<'_> = &|i, j, z| z * f64::from(i != 2 && j != 2);
    let indefinite: Harm<'_> = &|i, j, z| if (i, j) == (2, 2) { -z } else { z };

    for shape in [&[2, 2, 3, 3], &[2, 2, 33, 33]] {
        for (dtype, form) in trial.each(DTYPES, &[Form::C, Form::Reversed]) {
            let case = Case { dtype, form, shape, scale: 1.0 };
            let ((sound, on_device), (b, sides)) =
                (case.draw(trial, case.size(), Matrix::definite)?, case.sides(trial)?);
            let (least, most) = if dtype.real() == DType::F32 { (1e-42, 3e38) } else { (1e-312, 1.7e308) };
            let (tiny, huge): (Harm<'_>, Harm<'_>) = (&|_, _, z| z * least, &|_, _, _| most.into());
            // With what is done to which matrices, the solvers that are tried, and how many of them must fail.
            type Row<'a> = (&'a str, &'a [(usize, Harm<'a>)], &'a [&'a str], usize);
            let rows: [Row<'_>; 7] = [
                ("NaN", &[(2, &nan), (3, &infinite)], &[], SOLVERS.len()),
                ("infinity", &[(0, &infinite)], &[], SOLVERS.len()),
                ("a zero line", &[(1, zero_line), (3, zero_line)], &[], 5),
                ("a zero line before NaN", &[(1, zero_line), (2, &nan)], &[], SOLVERS.len()),
                ("an indefinite matrix", &[(3, indefinite)], &["cholesky"], 1),
                (
                    "a tiny matrix",
                    &[(2, tiny)],
                    &["solve", "inv", "triangular", "cholesky", "eigh", "svd"],
                    3,
                ),
                ("a huge matrix", &[(1, huge)], &["qr", "pivoted", "eigh", "svd", "eig"], 5),
            ];
            for (what, harms, names, failures) in rows {
                let mut a = sound.clone();
                harms.iter().for_each(|&(matrix, harm)| a[matrix] = a[matrix].map(harm));
                let (what, a) = (format!("{what}, {case:?}"), trial.place(&*array(dtype, shape, &a)?, form)?);
                assert_eq!(same_outcomes(&what, names, &a, &sides)?, failures, "{what}");
            }
            let b = [b[0].clone(), b[1].map(nan), b[2].clone(), b[3].map(nan)];
            let b = trial.place(&*array(dtype, sides.shape(), &b)?, form)?;
            assert_eq!(same_outcomes(&format!("NaN in a side, {case:?}"), &[], &on_device, &b)?, 4);
        }
    }
    Ok(())
}

/// Rounding seldom leaves the pivot of a singular matrix at zero, and one that is only ill-conditioned must pass.
pub fn solver_singularity(trial: &mut Trial) -> Result<()> {
    for shape in [&[3, 3], &[9, 9], &[24, 24], &[40, 40]] {
        for (dtype, form) in trial.each(DTYPES, &[Form::F, Form::Inset]) {
            let (case, last) = (Case { dtype, form, shape, scale: 1.0 }, shape[0] - 1);
            let whole =
                |a: &Matrix| a.map(|_, _, z| Number::new((50.0 * z.re).round(), (50.0 * z.im).round()));
            let sides = case.sides(trial)?.1;
            for (gap, failures) in [(0.0, 3), (1e7 * crate::compare::spacing(dtype).0, 0)] {
                // The last row is a sum of multiples of two others, exactly, but for the gap.
                let dependent =
                    |a: &Matrix| {
                        let a = whole(a);
                        a.map(|i, j, z| {
                            if i == last { a.at(0, j) * 3.0 - a.at(1, j) * 7.0 + z * gap / 50.0 } else { z }
                        })
                    };
                let (what, a) =
                    (format!("a gap of {gap:e}, {case:?}"), case.draw(trial, case.size(), dependent)?.1);
                assert_eq!(same_outcomes(&what, &["solve", "inv", "lu"], &a, &sides)?, failures, "{what}");
            }
        }
    }
    Ok(())
}

/// Products of small integers are exact, so these matrices are singular as they are stored. Each is refused,
/// unless its system is solved.
pub fn solver_rounded_pivots(trial: &mut Trial) -> Result<()> {
    let times = if trial.full { 20 } else { 1 };
    for &dtype in DTYPES {
        let mut matrices = Vec::new();
        for (n, count) in [(2, 10), (3, 40), (4, 40), (6, 20), (12, 5), (40, 2)] {
            let [left, right] = [[n, n - 1], [n - 1, n]].map(|[rows, columns]| {
                stack(&*trial.draw(dtype, &[times * count, rows, columns], Values::Small)?)
            });
            matrices.extend(left?.iter().zip(&right?).map(|(left, right)| left.times(right)));
        }
        // In the Laplacians of complete graphs, the rounding errors all lean one way.
        for (n, weight) in [8, 30, 100]
            .into_iter()
            .flat_map(|n| (1..40).step_by(if trial.full { 1 } else { 6 }).map(move |weight| (n, weight)))
        {
            matrices.push(Matrix::from_fn([n, n], |i, j| {
                f64::from(weight) * if i == j { (n - 1) as f64 } else { -1.0 }
            }));
        }
        for (k, a) in matrices.iter().enumerate() {
            let side = Matrix::from_fn([a.size[0], 1], |i, _| i as f64);
            let on_device = place(trial, dtype, Form::C, &side)?;
            match linalg::solve(&*place(trial, dtype, Form::C, a)?, &on_device) {
                Err(Error::Singular { .. }) => {}
                // The right side is in the matrix's range by chance.
                solution => {
                    let miss = a.times(&stack(&*solution?)?[0]).distance(&side);
                    let allowed = crate::compare::spacing(dtype).0.sqrt() * side.largest();
                    assert!(
                        miss <= allowed,
                        "matrix {k} of {dtype}, which is {:?}, misses by {miss:e}",
                        a.size
                    );
                }
            }
        }
    }
    Ok(())
}
