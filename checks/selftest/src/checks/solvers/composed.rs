//! What `ndium-ops` builds from the solvers. The matrices are well-conditioned, so the CPU's results must recur.

use ndium_core::primitive::Triangle;
use ndium_core::{DType, Result};
use ndium_ops::linalg::{self, Norm, Qr, Tolerance};
use ndium_runtime::{DynArray, DynRef, elementwise, transfer};

use super::reference::Matrix;
use super::{Case, DTYPES};
use crate::compare::{close, elements};
use crate::trial::{Form, Trial};

type Function<'a> = &'a dyn Fn(&DynRef, &DynRef) -> Result<Vec<DynArray>>;

/// Compares each result, to 200 roundings of its largest element or of 1.
fn agree(case: &Case, name: &str, [a, b]: [&DynRef; 2], function: Function<'_>) -> Result<()> {
    let expected = function(&*transfer::on_host(a)?, &*transfer::on_host(b)?)?;
    for (got, expected) in function(a, b)?.iter().zip(&expected) {
        assert_eq!(got.device(), a.device(), "{name}");
        let size = elements(expected)?.iter().fold(1.0, |size, x| x.to_complex().norm().max(size));
        close(format!("{name}, {case:?}"), got, expected, 200.0, size)?;
    }
    Ok(())
}

pub fn solver_compositions(trial: &mut Trial) -> Result<()> {
    // Each type compiles some dozens of formulas, so a sample has only a real one and a complex one.
    let dtypes = if trial.full { DTYPES } else { &[DType::F64, DType::ComplexF32] };
    let strong = |a: &Matrix| a.map(|i, j, z| z / a.size[0].max(a.size[1]) as f64 + f64::from(i == j) * 2.0);
    let fit: Function<'_> =
        &|a, b| linalg::lstsq(a, b, Some(1e-4)).map(|fit| vec![fit.solution, fit.residual, fit.rank]);
    for (dtype, form) in trial.each(dtypes, &[Form::Reversed, Form::Stepped]) {
        for shape in [&[2, 7, 4][..], &[2, 3, 6], &[44, 25], &[3, 0]] {
            let case = Case { dtype, form, shape, scale: 1.0 };
            let (a, b) = (case.draw(trial, case.size(), strong)?.1, case.sides(trial)?.1);
            let repeating = |a: &Matrix| strong(a).map(|i, j, z| if j == 1 { strong(a).at(i, 0) } else { z });
            let deficient = case.draw(trial, case.size(), repeating)?.1;
            for a in [&a, &deficient] {
                agree(&case, "lstsq", [a, &b], fit)?;
                agree(&case, "pinv and rank", [a, &b], &|a, _| {
                    let tolerance = Tolerance::Common(Some(1e-4));
                    Ok(vec![linalg::pinv(a, tolerance)?, linalg::matrix_rank(a, tolerance)?])
                })?;
            }
            if case.size()[0] >= case.size()[1] {
                agree(&case, "Qr::solve", [&a, &b], &|a, b| Ok(vec![Qr::new("qr", a, true)?.solve(b)?]))?;
            }
        }
        for shape in [&[2, 5, 5][..], &[34, 34]] {
            let case = Case { dtype, form, shape, scale: 1.0 };
            let (a, metric) = (
                case.draw(trial, case.size(), strong)?.1,
                case.draw(trial, case.size(), Matrix::definite)?.1,
            );
            for norm in [Norm::Frobenius, Norm::Nuclear, Norm::One, Norm::Two, Norm::MinusTwo, Norm::Infinity]
            {
                agree(&case, "a norm and cond", [&a, &a], &|a, _| {
                    Ok(vec![linalg::matrix_norm(a, norm)?, linalg::cond(a, norm)?])
                })?;
            }
            agree(&case, "expm and a power", [&a, &a], &|a, _| {
                Ok(vec![linalg::expm(a)?, linalg::matrix_power(a, -3)?])
            })?;
            agree(&case, "the generalised eigh", [&a, &metric], &|a, b| {
                Ok(vec![linalg::eigh_generalised("eigh", [a, b], Triangle::Upper, true)?.0])
            })?;
        }
    }

    let case = Case { dtype: DType::F32, form: Form::F, shape: &[2, 5, 5], scale: 1.0 };
    let half = elementwise::cast(&case.draw(trial, case.size(), strong)?.1, DType::F16)?;
    close("inv of f16", &*linalg::inv(&half)?, &*linalg::inv(&*transfer::on_host(&half)?)?, 1.0, 1e-3)
}
