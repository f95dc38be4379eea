//! Linear algebra on the stand-in device.

use ndium::linalg::{self, EighOptions, Norm};
use ndium::{Array, ArrayRef, Device, Result, random::Generator, s, with_device};

use super::{TRANSFERS, remote};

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
