//! The BLAS on arrays.
//!
//! A call on 16 elements takes a few nanoseconds. So `gemv` and each routine of level 1 is inlined into its caller as far as its dispatch, with
//! the element type as an argument that a typed front gives as a constant. For `dot`, `axpy` and `matmul`, only the quick attempt is inlined.
//! What needs more than one primitive is out of line.

mod product;
mod rotation;
mod vector;

pub(crate) use product::product;
pub use product::{any_matmul, gemm, gemv, ger, matmul, structured};
pub use rotation::{rotg, rotmg};
pub use vector::{asum, axpy, copy, dot, extreme, nrm2, rot, scal, swap, wide_dot};

use ndium_core::primitive::Trans;
use ndium_core::{DType, Result};

use crate::{DynRef, expect};

/// A factor of a product, and what is done to it first.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// The elements.
    pub array: &'a DynRef,
    /// Whether the transpose of the matrix that they hold is meant.
    pub transposed: bool,
    /// Whether its complex conjugate is meant.
    pub conjugated: bool,
}

impl<'a> From<&'a DynRef> for Input<'a> {
    #[inline(always)]
    fn from(array: &'a DynRef) -> Input<'a> {
        Input { array, transposed: false, conjugated: false }
    }
}

impl Input<'_> {
    #[inline(always)]
    fn trans(self) -> Trans {
        Trans { transposed: self.transposed, conjugated: self.conjugated }
    }
}

/// Checks that `x` is of `dtype`, which is a floating-point type.
#[inline(always)]
fn expect_field(op: &'static str, dtype: DType, x: &DynRef) -> Result<()> {
    expect::field(op, dtype)?;
    x.operand().expect_type(op, dtype)
}
