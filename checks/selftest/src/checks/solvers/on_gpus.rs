//! What only a GPU's solvers must do.

use ndium_core::primitive::{Doubt, Solver, Triangle};
use ndium_core::{Call, DType, Error, Layout, Operand, Order, Primitive, Report, Result};
use ndium_ops::create;
use ndium_ops::linalg::{self, Cholesky};
use ndium_runtime::cuda::Placement;

use super::cases::place;
use super::failures::{self, SOLVERS};
use super::reference::{Matrix, stack, vectors};
use super::spectra::expect_eigenpairs;
use super::{
    Case, DTYPES, solver_cholesky, solver_doubts, solver_eigh, solver_failures, solver_graded_rows,
    solver_lu, solver_qr, solver_rounded_pivots, solver_scaling, solver_singularity, solver_svd,
    solver_systems, solver_triangular,
};
use crate::checks::runtime::with_settings;
use crate::compare::elements;
use crate::counts::measure;
use crate::trial::{Form, Trial};

crate::checks::checks!(
    Gpu: solver_round_trips, solver_launches, solver_traffic,
    solver_settings, solver_panels, solver_limits, solver_long_batch, solver_alignment,
);

fn named(name: &str) -> failures::Solver {
    SOLVERS.iter().find(|solver| solver.0 == name).expect("it is a solver").1
}

/// The downloads and waits do not grow with the batch, and nothing is uploaded.
fn solver_round_trips(trial: &mut Trial) -> Result<()> {
    for shape in [&[300, 3, 3], &[3, 33, 33]] {
        let case = Case { dtype: DType::F64, form: Form::C, shape, scale: 1.0 };
        let (a, b) = (case.draw(trial, case.size(), Matrix::definite)?.1, case.sides(trial)?.1);
        for (name, solver) in SOLVERS.iter().filter(|solver| solver.0 != "eig") {
            let before = trial.gpu().statistics()?;
            solver(&a, &b)?;
            let after = trial.gpu().statistics()?;
            // These factor and then solve, and `Lu` then looks at the size of the solution.
            let limit = match *name {
                "lu" => 5,
                "qr" => 4,
                _ => 2,
            };
            assert!(
                after.downloads - before.downloads <= limit,
                "{name} of {shape:?}: {before:?}, {after:?}"
            );
            assert!(after.waits - before.waits <= 1, "{name} of {shape:?}: {before:?}, {after:?}");
            assert_eq!((after.uploads, after.used_bytes), (before.uploads, before.used_bytes), "{name}");
        }
    }
    Ok(())
}

/// No batch takes a launch or a call for each matrix. These are the launches for matrices in shared memory, and then
/// for six panels of each.
fn solver_launches(trial: &mut Trial) -> Result<()> {
    let budgets = [
        ("solve", [1, 40]),
        ("inv", [1, 39]),
        ("det", [1, 24]),
        ("triangular", [1, 9]),
        ("cholesky", [1, 15]),
        ("eigh", [5, 6]),
    ];
    for (route, (shape, block)) in [(&[200, 4, 4], 256), (&[3, 24, 24], 32)].into_iter().enumerate() {
        let case = Case { dtype: DType::F64, form: Form::C, shape, scale: 1.0 };
        let (a, b) = (case.draw(trial, case.size(), Matrix::definite)?.1, case.sides(trial)?.1);
        let count = |trial: &mut Trial| {
            budgets.into_iter().try_for_each(|(name, budget)| {
                let before = trial.gpu().statistics()?.launches;
                named(name)(&a, &b)?;
                let launches = trial.gpu().statistics()?.launches - before;
                assert!((1..=budget[route]).contains(&launches), "{name} of {shape:?} took {launches}");
                Ok(())
            })
        };
        with_settings(trial, |settings| settings.max_block(block), count)?;
    }
    Ok(())
}

/// A resident inverse reads and writes each element once. A larger solution is coalesced on its way to cuSOLVER,
/// though the matrix is transposed: three passes find the scales, one copies, and half of one surveys the pivots.
fn solver_traffic(trial: &mut Trial) -> Result<()> {
    for (shape, name, [reads, writes]) in
        [(&[8, 32, 32], "inv", [1.01, 1.01]), (&[1, 160, 160], "solve", [5.5, 1.3])]
    {
        let case = Case { dtype: DType::F32, form: Form::C, shape, scale: 1.0 };
        let (a, b) = (case.draw(trial, case.size(), Matrix::definite)?.1, case.sides(trial)?.1);
        let (outcome, cost) = measure(trial.gpu(), || named(name)(&a, &b))?;
        outcome?;
        let Some(traffic) = cost.work else { continue };
        let passes =
            [traffic.read, traffic.written].map(|bytes| bytes as f64 / (4 * a.layout().len()) as f64);
        assert!(passes[0] <= reads && passes[1] <= writes, "{name} of {shape:?} made {passes:?} passes");
        assert!(traffic.uncoalesced < 0.02, "{name} of {shape:?} has {} uncoalesced", traffic.uncoalesced);
    }
    Ok(())
}

/// With blocks of one warp, small matrices go by panels or to NVIDIA's libraries, as large ones otherwise do. With a
/// grid of two, every team takes turns.
fn solver_settings(trial: &mut Trial) -> Result<()> {
    let checks = [
        solver_systems,
        solver_triangular,
        solver_lu,
        solver_cholesky,
        solver_qr,
        solver_graded_rows,
        solver_eigh,
        solver_svd,
        solver_scaling,
        solver_failures,
        solver_singularity,
        solver_rounded_pivots,
        solver_doubts,
    ];
    with_settings(
        trial,
        |settings| settings.max_block(32).max_grid(2).placement(Placement::Pinned),
        |trial| checks.into_iter().try_for_each(|check| check(trial)),
    )
}

/// With whole blocks, these are the smallest matrices that go by panels. Their products must not take up TF32.
fn solver_panels(trial: &mut Trial) -> Result<()> {
    const N: usize = 131;
    let solve = |trial: &mut Trial| {
        for &dtype in &DTYPES[..if trial.full { DTYPES.len() } else { 1 }] {
            let case = Case { dtype, form: Form::C, shape: &[2, N, N], scale: 1.0 };
            let ((a, on_device), (b, sides)) = (case.general(trial)?, case.sides(trial)?);
            for (k, x) in stack(&*linalg::solve(&on_device, &sides)?)?.iter().enumerate() {
                case.expect_product("a solution", &a[k], x, &b[k]);
            }
            let (a, on_device) = case.draw(trial, [N, N], Matrix::definite)?;
            let factors = Cholesky::new("cholesky", &on_device, Triangle::Lower)?.into_factor()?;
            stack(&factors)?
                .iter()
                .zip(&a)
                .for_each(|(l, a)| case.expect_product("L L^H", l, &l.adjoint(), a));
        }
        Ok(())
    };
    with_settings(trial, |settings| settings.tf32(true), solve)
}

/// A matrix that is too large is refused before it takes memory, and a stack that is too large for lack of it.
fn solver_limits(trial: &mut Trial) -> Result<()> {
    let one = place(trial, DType::F32, Form::C, &Matrix::identity(1))?;
    let det = |shape: &[usize]| linalg::det(&*one.view().broadcast_to(shape)?);
    assert!(matches!(det(&[46_341; 2]), Err(Error::Unsupported { .. })));
    with_settings(
        trial,
        |settings| settings.pool_cap(Some(1 << 18)),
        |_| {
            assert!(matches!(det(&[64, 140, 140]), Err(Error::OutOfMemory { .. })));
            Ok(())
        },
    )?;
    assert_eq!(elements(&*det(&[1, 1])?)?[0].to_complex(), 1.0.into());
    Ok(())
}

/// A team is one thread, and the batch takes many blocks.
fn solver_long_batch(trial: &mut Trial) -> Result<()> {
    let case = Case { dtype: DType::F32, form: Form::C, shape: &[16_390, 2, 2], scale: 1.0 };
    let (a, on_device) = case.general(trial)?;
    let (values, v) = linalg::eigh("eigh", &on_device, Triangle::Lower, true)?;
    let (values, v) = (vectors(&values)?, stack(&v.expect("they were asked for"))?);
    (0..a.len()).for_each(|k| expect_eigenpairs(&case, &a[k].mirrored(Triangle::Lower), &values[k], &v[k]));
    Ok(())
}

/// Rust aligns a complex `f64` to 8 bytes, where NVIDIA's libraries need 16.
fn solver_alignment(trial: &mut Trial) -> Result<()> {
    const N: usize = 33;
    // After one spare number, these are the real and imaginary parts of twice the identity.
    let parts = Matrix::from_fn([1, 1 + 2 * N * N], |_, k| 2.0 * f64::from(k % (2 * N + 2) == 1));
    let (from, to) = (
        place(trial, DType::F64, Form::C, &parts)?,
        create::zeros("zeros", trial.device, &parts.size, DType::F64)?,
    );
    let layout = Layout::dense("inv", &[N, N], Order::C)?;
    let [a, inverse] = [&from, &to].map(|x| Operand {
        address: x.address().offset(8),
        device: trial.device,
        layout: layout.clone(),
        dtype: DType::ComplexF64,
    });
    let call = Call {
        op: "inv",
        primitive: &Primitive::Solver(Solver::Inverse, &[]),
        inputs: &[&a],
        outputs: &[&inverse],
        on_host: None,
    };
    // SAFETY: both arrays have room for the matrix after their first 8 bytes.
    assert!(matches!(unsafe { trial.device.run(&call)? }, Report::Solved(Ok(Doubt::None))));
    assert_eq!(stack(&to)?[0].distance(&parts.scaled(0.25)), 0.0);
    Ok(())
}
