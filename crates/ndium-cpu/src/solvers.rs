//! Decompositions, on `ndium-dense`.

use ndium_core::primitive::{Doubt, Form, Outcome, Solver};
use ndium_core::{Call, Matrices, Result, with_type};
use ndium_dense::{self as dense, Diagonal, Fault};

use crate::matrices::{matrix, matrix_mut, stack, stack_mut, vector_mut};
use crate::memory::lacking;

/// # Safety
/// The call is valid, and is of this solver.
pub unsafe fn run(solver: Solver, batch: &[usize], call: &Call<'_>) -> Result<Outcome<Doubt>> {
    let (input, outputs) = (|i: usize| Solver::input(call.inputs[i], batch), call.outputs);
    let (a, has) = (input(0), |i: usize| i < outputs.len());
    // Output `i`, as a matrix for each index of the batch. One that has a single axis for each is a column.
    let matrices = |i: usize| {
        let each = &outputs[i].shape()[batch.len()..];
        let shape @ [rows, columns] = [0, 1].map(|axis| each.get(axis).copied().unwrap_or(1));
        Matrices {
            address: outputs[i].address,
            count: a.count,
            step: (rows * columns) as isize,
            shape,
            strides: [columns as isize, 1],
        }
    };
    // Vectors, one for each index of the batch, as the rows of one matrix.
    let rows = |x: Matrices| {
        let along = usize::from(x.shape[0] == 1);
        Matrices { shape: [x.count, x.shape[along]], strides: [x.step, x.strides[along]], count: 1, ..x }
    };
    let form = |form: Form| if form == Form::Plain { dense::Form::Plain } else { dense::Form::Adjoint };
    let undoubted = |result: std::result::Result<(), dense::Error>| result.map(|()| Doubt::None);
    // SAFETY: the operands are live and have the types that the solver takes and gives. The outputs are new and dense.
    let result = with_type!(lapack, call.inputs[0].dtype, T => unsafe {
        let (a, first) = (stack::<T>(a), || stack_mut::<T>(matrices(0)));
        match solver {
            Solver::Solve => dense::solve::<T>(a, stack(input(1)), first()),
            Solver::Inverse => dense::inverse::<T>(a, first()),
            Solver::Det { logarithms: false } => dense::det::<T>(a, vector_mut(outputs[0])),
            Solver::Det { logarithms: true } => dense::slogdet::<T>(a, vector_mut(outputs[0]), vector_mut(outputs[1])),
            Solver::SolveTriangular(part, how) => {
                let diagonal = if part.unit { Diagonal::Unit } else { Diagonal::Stored };
                undoubted(dense::solve_triangular::<T>(a, part.triangle, diagonal, form(how), stack(input(1)), first()))
            }
            Solver::Lu => dense::lu::<T>(a, first(), matrix_mut(rows(matrices(1)))),
            Solver::LuSolve(how) => undoubted(dense::lu_solve::<T>(a, matrix(rows(input(1))), form(how), stack(input(2)), first())),
            Solver::Cholesky(triangle) => dense::cholesky::<T>(a, triangle, first()),
            Solver::Qr { .. } => {
                let columns = has(2).then(|| matrix_mut(rows(matrices(2))));
                undoubted(dense::qr::<T>(a, first(), matrix_mut(rows(matrices(1))), columns))
            }
            Solver::QrForm { .. } => undoubted(dense::qr_form::<T>(a, matrix(rows(input(1))), first())),
            Solver::QrApply(how) => undoubted(dense::qr_apply::<T>(a, matrix(rows(input(1))), form(how), stack(input(2)), first())),
            Solver::Eigh { triangle, .. } => {
                undoubted(dense::eigh::<T>(a, triangle, matrix_mut(rows(matrices(0))), has(1).then(|| stack_mut(matrices(1)))))
            }
            Solver::Svd { .. } => {
                let vectors = has(1).then(|| (stack_mut(matrices(1)), stack_mut(matrices(2))));
                undoubted(dense::svd::<T>(a, matrix_mut(rows(matrices(0))), vectors))
            }
            Solver::Eig { .. } => undoubted(dense::eig::<T>(a, matrix_mut(rows(matrices(0))), has(1).then(|| stack_mut(matrices(1))))),
            Solver::SquareRoot { epsilon } => undoubted(dense::sqrtm::<T>(a, epsilon, first())),
        }
    });
    match result.expect("solvers are given one of their four types") {
        Ok(doubt) => Ok(Ok(doubt)),
        Err(dense::Error { fault: Fault::Breakdown(why), index }) => Ok(Err((index, why))),
        Err(dense::Error { fault: Fault::OutOfMemory(lack), .. }) => Err(lacking(lack)),
    }
}
