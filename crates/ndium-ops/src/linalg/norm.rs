//! The norms of matrices.

use ndium_core::layout::Index;
use ndium_core::{Error, Result};

use super::parts::{axes_of, normalised};
use super::stack::Stack;
use super::svd::singular_values;
use crate::elementwise::into_dtype;
use crate::norms::{Norm, lengths, vector_norm};
use crate::scaling::shifted;
use crate::{DynArray, DynRef};

/// The norm of each matrix.
pub fn matrix_norm(a: &DynRef, norm: Norm) -> Result<DynArray> {
    let a = Stack::new("matrix_norm", a)?;
    let norms = match measure(&a, norm) {
        // The greatest singular value does not fit. The least still may, and a norm may be infinite.
        Err(Error::Overflow { .. }) => {
            let (scaled, exponents) = normalised(&a, &[-2, -1])?;
            let norms = measure(&Stack::new(a.op, &*scaled.evaluate()?)?, norm)?;
            shifted(norms.into(), exponents.squeeze(axes_of(&a, &[-2, -1])?)?.into())?.evaluate()
        }
        norms => norms,
    };
    into_dtype(norms?, a.given.real())
}

/// [`matrix_norm`] in the working type.
pub(super) fn measure(a: &Stack<'_>, norm: Norm) -> Result<DynArray> {
    let sums = |axis| {
        // All the sums of an empty matrix are zero, so one stands for the rest.
        let [rows, columns] = a.size().map(|side| if a.layout().is_empty() { side.min(1) } else { side });
        let cut = a.view().slice(&[Index::Ellipsis, Index::between(0, rows), Index::between(0, columns)])?;
        let axis = axes_of(a, &[axis])?;
        lengths(cut.lazy(), 1.0, axis)?.squeeze(axis)
    };
    let (sizes, p) = match norm {
        Norm::Frobenius => return vector_norm(a.op, a, 2.0, axes_of(a, &[-2, -1])?, false),
        Norm::Nuclear => (singular_values(a)?, 1.0),
        Norm::One => (sums(-2)?, f64::INFINITY),
        Norm::Two => (singular_values(a)?, f64::INFINITY),
        Norm::Infinity => (sums(-1)?, f64::INFINITY),
        Norm::MinusOne => (sums(-2)?, f64::NEG_INFINITY),
        Norm::MinusTwo => (singular_values(a)?, f64::NEG_INFINITY),
        Norm::MinusInfinity => (sums(-1)?, f64::NEG_INFINITY),
    };
    vector_norm(a.op, &sizes, p, axes_of(&sizes, &[-1])?, false)
}
