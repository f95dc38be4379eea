//! The stand-in's solvers. They refuse what is not finite by themselves, save a determinant.

use ndium_core::backend::{Doubt, Form, Matrices, Outcome, Solvers, Triangle, Triangular};
use ndium_core::{Address, DType, Result};

use super::{Job, Region, Watched, observe, observe_and_amend, observed};

/// A job that reads `inputs`, and for each of their matrices writes this many elements.
fn solving(name: &str, dtype: DType, inputs: &[Matrices], written: usize) -> Job {
    let read: usize = inputs.iter().map(|&a| Region::matrices(dtype, a).len()).sum();
    Job::moving(name, (read + inputs[0].count * written) * dtype.size())
}

fn area(a: Matrices) -> usize {
    a.shape[0] * a.shape[1]
}

fn diagonal(a: Matrices) -> usize {
    a.shape[0].min(a.shape[1])
}

impl Solvers for Watched {
    observed! {
        (|watched: &Watched| watched.own().solvers());
        fn solve(dtype: DType, a: Matrices, b: Matrices, x: Address) -> Outcome<Doubt> => solving("solve", dtype, &[a, b], area(b));
        fn inverse(dtype: DType, a: Matrices, inverse: Address) -> Outcome<Doubt> => solving("inv", dtype, &[a], area(a));
        fn det(dtype: DType, a: Matrices, values: Address, logarithms: Option<Address>) -> Outcome<Doubt> =>
            solving("det", dtype, &[a], 0),
            then |outcome, job| if outcome.is_ok() {
                job.outputs.push(Region::dense(values, dtype, a.count));
                job.outputs.extend(logarithms.map(|address| Region::dense(address, dtype.real(), a.count)));
            };
        fn solve_triangular(dtype: DType, a: Matrices, part: Triangular, form: Form, b: Matrices, x: Address) -> Outcome =>
            solving("solve_triangular", dtype, &[a, b], area(b));
        fn lu(dtype: DType, a: Matrices, factors: Address, pivots: Address) -> Outcome<Doubt> => solving("lu", dtype, &[a], area(a));
        fn lu_solve(dtype: DType, factors: Matrices, pivots: Matrices, form: Form, b: Matrices, x: Address) -> Outcome =>
            solving("lu_solve", dtype, &[factors, b], area(b));
        fn cholesky(dtype: DType, a: Matrices, triangle: Triangle, factor: Address) -> Outcome<Doubt> =>
            solving("cholesky", dtype, &[a], area(a));
        fn qr(dtype: DType, a: Matrices, factors: Address, taus: Address, columns: Option<Address>) -> Outcome =>
            solving("qr", dtype, &[a], area(a) + diagonal(a));
        fn qr_form(dtype: DType, factors: Matrices, taus: Matrices, width: usize, q: Address) -> Outcome =>
            solving("qr_form", dtype, &[factors, taus], factors.shape[0] * width);
        fn qr_apply(dtype: DType, factors: Matrices, taus: Matrices, form: Form, b: Matrices, x: Address) -> Outcome =>
            solving("qr_apply", dtype, &[factors, taus, b], area(b));
        fn eigh(dtype: DType, a: Matrices, triangle: Triangle, values: Address, vectors: Option<Address>) -> Outcome =>
            solving("eigh", dtype, &[a], diagonal(a) + vectors.map_or(0, |_| area(a)));
        fn svd(dtype: DType, a: Matrices, full: bool, values: Address, vectors: Option<[Address; 2]>) -> Outcome => {
            let factors = a.shape.map(|side| side * if full { side } else { diagonal(a) });
            solving("svd", dtype, &[a], diagonal(a) + vectors.map_or(0, |_| factors[0] + factors[1]))
        };
        fn eig(dtype: DType, a: Matrices, values: Address, vectors: Option<Address>) -> Outcome => {
            let parts = dtype.complex().size() / dtype.size();
            solving("eig", dtype, &[a], parts * (diagonal(a) + vectors.map_or(0, |_| area(a))))
        };
    }
}
