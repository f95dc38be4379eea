//! Normal vectors with a given covariance.

use ndium_core::primitive::{Sequence, Triangle};
use ndium_core::{DType, Error, Op, Result};

use super::parameter::FINITE;
use super::vectors::vector;
use super::{Generator, Request};
use crate::blas::matmul;
use crate::reduce::{self, Statistic};
use crate::term::Term;
use crate::{DynArray, DynRef, compare, elementwise, expect, linalg};

/// A matrix `R` of `f64` for which `R^T R` is a covariance.
pub struct CovarianceRoot {
    root: DynArray,
    /// Whether the covariance was symmetric and positive semidefinite, within the tolerance.
    pub is_valid: bool,
}

impl CovarianceRoot {
    /// Cholesky's factor if `triangular`, and otherwise the symmetric root. Unlike the eigenvectors that it is
    /// made of, that is unique, so every device finds the same. A negative eigenvalue counts by its size.
    pub fn new(op: &'static str, covariance: &DynRef, triangular: bool, tolerance: f64) -> Result<Self> {
        expect::real(op, covariance.dtype())?;
        if !matches!(covariance.shape(), [rows, columns] if rows == columns) {
            return Err(Error::shape(op, "the covariance must be a square matrix", &[covariance.shape()]));
        }
        let covariance = elementwise::cast(covariance, DType::F64)?;
        let root = if triangular {
            linalg::Cholesky::new(op, &covariance, Triangle::Lower)?.factor(Triangle::Upper)?
        } else {
            let (values, vectors) = linalg::eigh(op, &covariance, Triangle::Lower, true)?;
            let vectors = vectors.expect("they were asked for");
            let scaled = Term::of(values).map(Op::Abs).map(Op::Sqrt) * Term::of(vectors.view());
            matmul(DType::F64, &*scaled.evaluate()?, &vectors.view().transposed())?
        };
        let product = matmul(DType::F64, &root.view().transposed(), &root)?;
        // The product's own rounding goes with the greatest variance.
        let trace: f64 = reduce::whole(Statistic::Sum, &*product.view().diagonal()?)?.get();
        let is_valid =
            compare::all_close(&product, &covariance, tolerance, tolerance + 64.0 * f64::EPSILON * trace)?;
        Ok(CovarianceRoot { root, is_valid })
    }
}

impl Generator {
    /// Normal vectors with this mean, and the covariance that `root` is of.
    pub fn multivariate_normal(
        &mut self,
        request: Request<'_>,
        mean: &DynRef,
        CovarianceRoot { root, .. }: &CovarianceRoot,
        dtype: DType,
    ) -> Result<DynArray> {
        expect::float(request.op, dtype)?;
        let (centre, shape) = vector(request, ("mean", mean), FINITE)?;
        request.device.expect(request.op, root.device())?;
        if mean.shape() != &root.shape()[1..] {
            let problem = "the mean and the covariance differ in length";
            return Err(Error::shape(request.op, problem, &[mean.shape(), root.shape()]));
        }
        let standard = self.draw(Request { shape: &shape, ..request }, Sequence::Normal, DType::F64)?;
        (Term::of(matmul(DType::F64, &standard, root)?) + centre.term()).evaluate_as(dtype)
    }
}
