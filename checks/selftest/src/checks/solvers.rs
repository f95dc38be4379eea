//! Dense decompositions, by residual and orthogonality, and what is composed from them, against the CPU.

mod cases;
mod composed;
mod doubts;
mod factors;
mod failures;
#[allow(unsafe_code)]
pub mod on_gpus;
mod reference;
mod spectra;

use ndium_core::primitive::Triangle;
use ndium_core::{DType, Result};
use ndium_runtime::DynArray;

use crate::trial::{Form, Trial, Values};
use cases::{solver_cases, solver_extremes, solver_scaling};
use composed::solver_compositions;
use doubts::{solver_doubts, solver_functions};
use factors::{solver_cholesky, solver_graded_rows, solver_lu, solver_qr, solver_systems, solver_triangular};
use failures::{solver_failures, solver_rounded_pivots, solver_singularity};
use reference::{Matrix, Stack};
use spectra::{solver_eig, solver_eigh, solver_hard_spectra, solver_svd};

super::checks!(
    Nothing: solver_systems, solver_triangular, solver_lu, solver_cholesky, solver_qr, solver_eigh, solver_svd,
    solver_hard_spectra, solver_eig, solver_compositions, solver_cases, solver_scaling, solver_failures, solver_singularity,
    solver_rounded_pivots, solver_extremes, solver_doubts, solver_functions, solver_graded_rows,
);

const DTYPES: &[DType] = &[DType::F32, DType::F64, DType::ComplexF32, DType::ComplexF64];
const TRIANGLES: [Triangle; 2] = [Triangle::Lower, Triangle::Upper];

/// On a GPU these get part of a warp for each matrix, or a block. With blocks of one warp, the last two go by panels
/// and to NVIDIA's libraries.
const SQUARE: &[&[usize]] =
    &[&[0, 0], &[0, 3, 3], &[1, 1], &[2, 3, 4, 4], &[8, 8], &[2, 19, 19], &[2, 35, 35]];
const OBLONG: &[&[usize]] = &[
    &[3, 0],
    &[0, 3],
    &[1, 4],
    &[3, 7, 3],
    &[2, 4, 9],
    &[2, 40, 5],
    &[3, 18, 30],
    &[3, 45, 10],
    &[50, 22],
    &[2, 23, 47],
];

/// One combination of type, layout, shape and scale.
#[derive(Clone, Copy, Debug)]
struct Case {
    dtype: DType,
    form: Form,
    shape: &'static [usize],
    scale: f64,
}

/// Each shape in each type, with the layouts and scales in turn or, in a full run, all of them.
fn cases(trial: &mut Trial, shapes: &[&[&'static [usize]]]) -> Vec<Case> {
    let mut cases = Vec::new();
    for shape in shapes.concat() {
        for &dtype in DTYPES {
            let far = if dtype.real() == DType::F32 { 1e25 } else { 1e200 };
            // Five, so that they keep step with neither the types nor the layouts.
            let scales = [1.0, far, 1.0 / far, f64::sqrt(far), 1.0 / f64::sqrt(far)];
            cases.extend(trial.some(Form::ALL, &scales).into_iter().map(|(form, scale)| Case {
                dtype,
                form,
                shape,
                scale,
            }));
        }
    }
    cases
}

impl Case {
    fn batch(&self) -> &'static [usize] {
        &self.shape[..self.shape.len() - 2]
    }

    fn size(&self) -> [usize; 2] {
        *self.shape.last_chunk().expect("there are two axes")
    }

    /// Matrices of this size, each made by `make` from a random one, on the host and on the device.
    fn draw(
        &self,
        trial: &mut Trial,
        size: [usize; 2],
        make: impl Fn(&Matrix) -> Matrix,
    ) -> Result<(Stack, DynArray)> {
        let shape = [self.batch(), &size].concat();
        let made: Stack =
            reference::stack(&*trial.draw(self.dtype, &shape, Values::Unit)?)?.iter().map(make).collect();
        let host = reference::array(self.dtype, &shape, &made)?;
        Ok((reference::stack(&host)?, trial.place(&host, self.form)?))
    }

    /// Matrices of the case's shape and scale.
    fn general(&self, trial: &mut Trial) -> Result<(Stack, DynArray)> {
        self.draw(trial, self.size(), |a| a.scaled(self.scale))
    }

    /// Right sides, with elements near 1.
    fn sides(&self, trial: &mut Trial) -> Result<(Stack, DynArray)> {
        self.draw(trial, [self.size()[0], 3], Matrix::clone)
    }

    /// Checks that `got` is `expected`, to a few roundings of `size` for each line of the case's matrices.
    #[track_caller]
    fn expect_within(&self, what: &str, got: &Matrix, expected: &Matrix, size: f64) {
        let lines = self.size()[0].max(self.size()[1]) as f64;
        let (error, limit) =
            (got.distance(expected), (16.0 + 4.0 * lines) * crate::compare::spacing(self.dtype).0 * size);
        assert!(error <= limit, "{what} is off by {error:e}, and the limit is {limit:e}, for {self:?}");
    }

    /// Checks that `a b = product`, as nearly as a stable method would have it.
    #[track_caller]
    fn expect_product(&self, what: &str, a: &Matrix, b: &Matrix, product: &Matrix) {
        self.expect_within(what, &a.times(b), product, (a.largest() * b.largest()).max(product.largest()));
    }

    #[track_caller]
    fn expect_orthonormal(&self, what: &str, columns: &Matrix) {
        self.expect_within(what, &columns.adjoint().times(columns), &Matrix::identity(columns.size[1]), 1.0);
    }
}
