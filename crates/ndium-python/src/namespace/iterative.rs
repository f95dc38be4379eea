//! The iterative solvers, over sparse matrices or Python functions.

use std::sync::OnceLock;

use ndium_core::Error;
use ndium_host::interrupt;
use ndium_ops::sparse::SparseMatrix;
use ndium_ops::sparse::iterative::{Method, Operator, Settings};
use ndium_runtime::{DynArray, DynRef, elementwise};
use pyo3::prelude::*;

use super::sparse_matrix::Matrix;
use crate::arguments::Integer;
use crate::array::Array;
use crate::errors::Result;
use crate::gil::{UNKNOWN, compute};

enum Linear {
    Matrix(SparseMatrix),
    Function(Py<PyAny>),
}

impl Linear {
    fn of(operator: Bound<'_, PyAny>) -> Linear {
        match operator.cast_exact::<Matrix>() {
            Ok(matrix) => Linear::Matrix(matrix.get().0.clone()),
            Err(_) => Linear::Function(operator.unbind()),
        }
    }
}

/// The way back to Python from a solver that runs without the GIL.
struct Caller {
    /// What Python raised, which is raised again once the solver has stopped.
    raised: OnceLock<PyErr>,
}

impl Caller {
    fn attach<R>(&self, work: impl FnOnce(Python<'_>) -> Result<R>) -> ndium_core::Result<R> {
        // Python hears signals by itself, and an interruption could not unwind through it.
        interrupt::uninterrupted(|| Python::attach(work)).map_err(|raised| {
            _ = self.raised.set(raised.into());
            Error::argument("iterate", "Python raised an exception")
        })
    }

    fn apply(&self, operator: &Linear, x: &DynRef) -> ndium_core::Result<DynArray> {
        interrupt::checkpoint();
        match operator {
            Linear::Matrix(matrix) => matrix.matmul(x),
            // The function may keep or change either vector, so both are copied.
            Linear::Function(function) => {
                let x = Array::from(elementwise::copy(x)?);
                elementwise::copy(&*self.attach(|py| function.bind(py).call1((x,))?.extract::<Array>())?)
            }
        }
    }
}

/// Runs GMRES if there is a `restart`, and otherwise conjugate gradient.
#[pyfunction]
pub fn iterate(
    operators: (Bound<'_, PyAny>, Option<Bound<'_, PyAny>>),
    b: Array,
    start: Option<Array>,
    tolerances: [f64; 2],
    max_iterations: Option<Integer>,
    restart: Option<Integer>,
    strict: bool,
) -> Result<(Array, usize, f64, bool)> {
    let (py, a, preconditioner) = (operators.0.py(), Linear::of(operators.0), operators.1.map(Linear::of));
    let method = restart.map(|length| length.size("gmres")).transpose()?.map_or(Method::Cg, Method::Gmres);
    let max_iterations = max_iterations.map(|count| count.size(method.name())).transpose()?;
    let caller = Caller { raised: OnceLock::new() };
    let outcome = compute(py, UNKNOWN, || {
        let inverse = preconditioner.as_ref().map(|operator| |x: &DynRef| caller.apply(operator, x));
        let settings = Settings {
            relative: tolerances[0],
            absolute: tolerances[1],
            max_iterations,
            strict,
            start: start.as_deref(),
            preconditioner: inverse.as_ref().map(|operator| operator as Operator<'_>),
        };
        method.solve(&|x| caller.apply(&a, x), &b, settings)
    });
    if let Some(raised) = caller.raised.into_inner() {
        return Err(raised.into());
    }
    outcome.map(|end| (end.x.into(), end.iterations, end.residual, end.converged))
}
