//! Decompositions, on `ndium-dense`.

use ndium_blas::{Mat, MatMut, StackMut, StridedMut};
use ndium_core::backend::{Doubt, Form, Matrices, Outcome, Solvers, Triangle, Triangular};
use ndium_core::{Address, DType, Error, Result, with_type};
use ndium_dense::{Diagonal, Fault};

use crate::CPU;
use crate::backend::Cpu;
use crate::matrices::{dense_rows, dense_stack, stack};

fn outcome<T>(result: Option<Result<T, ndium_dense::Error>>) -> Result<Outcome<T>> {
    let ndium_dense::Error { fault, index } = match result.expect("solvers are given one of their four types")
    {
        Ok(value) => return Ok(Ok(value)),
        Err(error) => error,
    };
    match fault {
        Fault::Breakdown(why) => Ok(Err((index, why))),
        Fault::OutOfMemory(lack) => Err(Error::out_of_memory(lack.bytes, CPU)),
    }
}

fn action(form: Form) -> ndium_dense::Form {
    match form {
        Form::Plain => ndium_dense::Form::Plain,
        Form::Adjoint => ndium_dense::Form::Adjoint,
    }
}

/// An output of matrices like those of `model`. This and the next three have the condition of [`stack`].
unsafe fn like<'a, T>(address: Address, model: Matrices) -> StackMut<'a, T> {
    // SAFETY: the caller's condition.
    unsafe { dense_stack(address, model.count, model.shape) }
}

/// An output with an element for each on the diagonals of `model`.
unsafe fn diagonals<'a, T>(address: Address, model: Matrices) -> MatMut<'a, T> {
    // SAFETY: the caller's condition.
    unsafe { dense_rows(address, model.count, model.shape[0].min(model.shape[1])) }
}

/// An output with an element for each matrix of `model`.
unsafe fn one_each<'a, T>(address: Address, model: Matrices) -> StridedMut<'a, T> {
    // SAFETY: the caller's condition.
    unsafe { StridedMut::from_raw(address.0.cast(), model.count, 1) }
}

/// Matrices of one row, as the rows of one matrix.
unsafe fn rows<'a, T>(x: Matrices) -> Mat<'a, T> {
    // SAFETY: the caller's condition.
    unsafe { Mat::from_raw(x.address.0.cast(), [x.count, x.shape[1]], [x.step, x.strides[1]]) }
}

/// Principal square roots, with the breakdowns of [`ndium_dense::sqrtm`]. No other back end has the Schur form that
/// they need.
///
/// # Safety
/// The conditions are those of [`Solvers::inverse`].
pub unsafe fn sqrtm(dtype: DType, a: Matrices, epsilon: f64, root: Address) -> Result<Outcome> {
    // SAFETY: the caller's conditions.
    outcome(with_type!(lapack, dtype, T => unsafe {
        ndium_dense::sqrtm::<T>(stack(a), epsilon, like(root, a))
    }))
}

impl Solvers for Cpu {
    unsafe fn solve(&self, dtype: DType, a: Matrices, b: Matrices, x: Address) -> Result<Outcome<Doubt>> {
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            ndium_dense::solve::<T>(stack(a), stack(b), like(x, b))
        }))
    }

    unsafe fn inverse(&self, dtype: DType, a: Matrices, inverse: Address) -> Result<Outcome<Doubt>> {
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            ndium_dense::inverse::<T>(stack(a), like(inverse, a))
        }))
    }

    unsafe fn det(
        &self,
        dtype: DType,
        a: Matrices,
        values: Address,
        logarithms: Option<Address>,
    ) -> Result<Outcome<Doubt>> {
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            match logarithms {
             None => ndium_dense::det::<T>(stack(a), one_each(values, a)),
             Some(logarithms) => ndium_dense::slogdet::<T>(stack(a), one_each(values, a), one_each(logarithms, a)),
            }
        }))
    }

    unsafe fn solve_triangular(
        &self,
        dtype: DType,
        a: Matrices,
        part: Triangular,
        form: Form,
        b: Matrices,
        x: Address,
    ) -> Result<Outcome> {
        let diag = if part.unit { Diagonal::Unit } else { Diagonal::Stored };
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            ndium_dense::solve_triangular::<T>(
                stack(a),
                part.triangle,
                diag,
                action(form),
                stack(b),
                like(x, b),
            )
        }))
    }

    unsafe fn lu(
        &self,
        dtype: DType,
        a: Matrices,
        factors: Address,
        pivots: Address,
    ) -> Result<Outcome<Doubt>> {
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            ndium_dense::lu::<T>(stack(a), like(factors, a), diagonals(pivots, a))
        }))
    }

    unsafe fn lu_solve(
        &self,
        dtype: DType,
        factors: Matrices,
        pivots: Matrices,
        form: Form,
        b: Matrices,
        x: Address,
    ) -> Result<Outcome> {
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            ndium_dense::lu_solve::<T>(stack(factors), rows(pivots), action(form), stack(b), like(x, b))
        }))
    }

    unsafe fn cholesky(
        &self,
        dtype: DType,
        a: Matrices,
        triangle: Triangle,
        factor: Address,
    ) -> Result<Outcome<Doubt>> {
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            ndium_dense::cholesky::<T>(stack(a), triangle, like(factor, a))
        }))
    }

    unsafe fn qr(
        &self,
        dtype: DType,
        a: Matrices,
        factors: Address,
        taus: Address,
        columns: Option<Address>,
    ) -> Result<Outcome> {
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            let columns = columns.map(|address| dense_rows(address, a.count, a.shape[1]));
            ndium_dense::qr::<T>(stack(a), like(factors, a), diagonals(taus, a), columns)
        }))
    }

    unsafe fn qr_form(
        &self,
        dtype: DType,
        factors: Matrices,
        taus: Matrices,
        width: usize,
        q: Address,
    ) -> Result<Outcome> {
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            ndium_dense::qr_form::<T>(
                stack(factors),
                rows(taus),
                dense_stack(q, factors.count, [factors.shape[0], width]),
            )
        }))
    }

    unsafe fn qr_apply(
        &self,
        dtype: DType,
        factors: Matrices,
        taus: Matrices,
        form: Form,
        b: Matrices,
        x: Address,
    ) -> Result<Outcome> {
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            ndium_dense::qr_apply::<T>(stack(factors), rows(taus), action(form), stack(b), like(x, b))
        }))
    }

    unsafe fn eigh(
        &self,
        dtype: DType,
        a: Matrices,
        triangle: Triangle,
        values: Address,
        vectors: Option<Address>,
    ) -> Result<Outcome> {
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            ndium_dense::eigh::<T>(
                stack(a),
                triangle,
                diagonals(values, a),
                vectors.map(|address| like(address, a)),
            )
        }))
    }

    unsafe fn svd(
        &self,
        dtype: DType,
        a: Matrices,
        full: bool,
        values: Address,
        vectors: Option<[Address; 2]>,
    ) -> Result<Outcome> {
        let [m, n] = a.shape;
        let [left, right] = if full { [m, n] } else { [m.min(n); 2] };
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            let vectors = vectors.map(|[u, vh]| (dense_stack(u, a.count, [m, left]), dense_stack(vh, a.count, [right, n])));
            ndium_dense::svd::<T>(stack(a), diagonals(values, a), vectors)
        }))
    }

    unsafe fn eig(
        &self,
        dtype: DType,
        a: Matrices,
        values: Address,
        vectors: Option<Address>,
    ) -> Result<Outcome> {
        // SAFETY: the caller's conditions.
        outcome(with_type!(lapack, dtype, T => unsafe {
            ndium_dense::eig::<T>(stack(a), diagonals(values, a), vectors.map(|address| like(address, a)))
        }))
    }
}
