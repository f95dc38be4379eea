//! Linear algebra on the stand-in device.

use ndium::linalg::{self, EighOptions, Norm};
use ndium::{Array, ArrayRef, Device, random::Generator, s, with_device};
use ndium_core::backend::{Doubt, Form, Matrices, Outcome, Solvers, Triangle, Triangular};
use ndium_core::{Address, DType, Result};
use ndium_ops::devices::CPU;

use super::{Remote, TRANSFERS, flip, flip_matrices, remote};

#[allow(unsafe_op_in_unsafe_fn, reason = "each method passes its own conditions on")]
impl Solvers for Remote {
    unsafe fn solve(&self, dtype: DType, a: Matrices, b: Matrices, x: Address) -> Result<Outcome<Doubt>> {
        CPU.solvers().solve(dtype, flip_matrices(a), flip_matrices(b), flip(x))
    }
    unsafe fn inverse(&self, dtype: DType, a: Matrices, inverse: Address) -> Result<Outcome<Doubt>> {
        CPU.solvers().inverse(dtype, flip_matrices(a), flip(inverse))
    }
    unsafe fn det(
        &self,
        dtype: DType,
        a: Matrices,
        values: Address,
        logarithms: Option<Address>,
    ) -> Result<Outcome<Doubt>> {
        CPU.solvers().det(dtype, flip_matrices(a), flip(values), logarithms.map(flip))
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
        CPU.solvers().solve_triangular(dtype, flip_matrices(a), part, form, flip_matrices(b), flip(x))
    }
    unsafe fn lu(
        &self,
        dtype: DType,
        a: Matrices,
        factors: Address,
        pivots: Address,
    ) -> Result<Outcome<Doubt>> {
        CPU.solvers().lu(dtype, flip_matrices(a), flip(factors), flip(pivots))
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
        CPU.solvers().lu_solve(
            dtype,
            flip_matrices(factors),
            flip_matrices(pivots),
            form,
            flip_matrices(b),
            flip(x),
        )
    }
    unsafe fn cholesky(
        &self,
        dtype: DType,
        a: Matrices,
        triangle: Triangle,
        factor: Address,
    ) -> Result<Outcome<Doubt>> {
        CPU.solvers().cholesky(dtype, flip_matrices(a), triangle, flip(factor))
    }
    unsafe fn qr(
        &self,
        dtype: DType,
        a: Matrices,
        factors: Address,
        taus: Address,
        columns: Option<Address>,
    ) -> Result<Outcome> {
        CPU.solvers().qr(dtype, flip_matrices(a), flip(factors), flip(taus), columns.map(flip))
    }
    unsafe fn qr_form(
        &self,
        dtype: DType,
        factors: Matrices,
        taus: Matrices,
        width: usize,
        q: Address,
    ) -> Result<Outcome> {
        CPU.solvers().qr_form(dtype, flip_matrices(factors), flip_matrices(taus), width, flip(q))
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
        CPU.solvers().qr_apply(
            dtype,
            flip_matrices(factors),
            flip_matrices(taus),
            form,
            flip_matrices(b),
            flip(x),
        )
    }
    unsafe fn eigh(
        &self,
        dtype: DType,
        a: Matrices,
        triangle: Triangle,
        values: Address,
        vectors: Option<Address>,
    ) -> Result<Outcome> {
        CPU.solvers().eigh(dtype, flip_matrices(a), triangle, flip(values), vectors.map(flip))
    }
    unsafe fn svd(
        &self,
        dtype: DType,
        a: Matrices,
        full: bool,
        values: Address,
        vectors: Option<[Address; 2]>,
    ) -> Result<Outcome> {
        CPU.solvers().svd(dtype, flip_matrices(a), full, flip(values), vectors.map(|pair| pair.map(flip)))
    }
    unsafe fn eig(
        &self,
        dtype: DType,
        a: Matrices,
        values: Address,
        vectors: Option<Address>,
    ) -> Result<Outcome> {
        CPU.solvers().eig(dtype, flip_matrices(a), flip(values), vectors.map(flip))
    }
}

#[test]
fn composed_operations_give_the_same_results_there_with_few_transfers() {
    type Operation = fn(&ArrayRef<f64>) -> Result<Array<f64>>;
    let operations: [(usize, Operation); 18] = [
        (0, |a| linalg::solve(&a.slice(s![0]), a)),
        (0, |a| linalg::det(a)),
        (1, |a| linalg::lu(a)?.solve(&linalg::lu(a)?.l())),
        (1, |a| linalg::cholesky(a)?.solve(a)),
        (0, |a| Ok(linalg::qr_pivoted(a)?.q() + linalg::qr(a)?.r())),
        (0, |a| Ok(linalg::eigh_with(&a.square(), EighOptions::default().metric(a))?.vectors)),
        (1, |a| Ok(linalg::eig(a)?.vectors.abs())),
        (0, |a| linalg::matrix_power(a, -5)),
        (0, |a| Ok(linalg::matrix_rank(a)?.cast())),
        (0, |a| Ok(linalg::cond(a, Norm::Two)? + linalg::cond(a, Norm::Frobenius)?)),
        (0, |a| Ok(linalg::vector_norm(a, -1, 2) + linalg::vector_norm(a, -1, 3))),
        (1, |a| linalg::pinv(a)),
        (1, |a| linalg::qr(a)?.solve(a)),
        (2, |a| Ok(linalg::lu(a)?.permutation().cast())),
        (3, |a| linalg::qr_pivoted(a)?.solve(a)),
        (3, |a| linalg::expm(a)),
        (3, |a| Ok(linalg::lstsq(a, &a.square())?.solution)),
        (6, |a| Ok(linalg::lstsq(&a.slice(s![.., ..2]), &a.slice(s![.., 3..]))?.solution)),
    ];
    let [here, there] = [Device::cpu(), remote()].map(|device| {
        let x = with_device(device, || Generator::new(1).normal([3, 5, 9], 0.0, 1.0));
        x.matmul(&x.t())
    });
    for (k, (transfers, operation)) in operations.into_iter().enumerate() {
        let before = TRANSFERS.get();
        let result = operation(&there).unwrap();
        assert_eq!((TRANSFERS.get() - before, result.device()), (transfers, remote()), "operation {k}");
        assert!(result.all_close(&operation(&here).unwrap(), 1e-14, 1e-14), "operation {k}");
    }
}
