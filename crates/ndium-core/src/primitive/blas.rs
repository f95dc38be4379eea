//! The routines of the BLAS.

use super::{Routine, is_lapack, misfit, products, structured};
use crate::{DType, Error, Layout, Matrices, Operand, Order, Result, Scalar};

/// What is done to a factor of a product first: the BLAS's argument `trans`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trans {
    /// Whether the transpose of what is stored is meant. A triangle always names the stored one.
    pub transposed: bool,
    /// Whether the complex conjugate is meant.
    pub conjugated: bool,
}

impl Trans {
    /// The first matrix of `x` as such a factor.
    #[inline(always)]
    pub fn of(self, x: &Operand) -> Factor {
        Factor { stored: x.matrix(), transposed: self.transposed, conjugated: self.conjugated }
    }
}

/// Some matrices, and their [`Trans`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the flags are those of `Trans`")]
pub struct Factor {
    pub stored: Matrices,
    pub transposed: bool,
    pub conjugated: bool,
}

impl Factor {
    /// For a factor in full storage: the matrices that are meant, but for conjugation.
    #[inline(always)]
    pub fn meant(self) -> Matrices {
        if self.transposed { self.stored.t() } else { self.stored }
    }
}

/// A routine on operands of one floating-point type. What it assigns to is a target.
///
/// A *vector* of level 1 is not empty, and has one axis or is contiguous. Two have one length, or are contiguous alike.
/// Half precision is computed in `f32`, and so is a value that is reported. An inner dimension may be empty.
/// Where there are two scalars they are `[alpha, beta]`, and a zero `beta` leaves the target unread.
#[derive(Clone, Copy, Debug)]
pub enum Blas {
    /// `y += alpha x`.
    Axpy(Scalar),
    /// `x *= alpha`, where `alpha` may also be of the real type.
    Scal(Scalar),
    /// `y = x`.
    Copy,
    /// Exchanges `x` and `y`.
    Swap,
    /// Replaces each pair `(x, y)` with this matrix times it.
    Rot([[f64; 2]; 2]),
    /// Reports the sum of `x y`, with `x` conjugated if the flag is set.
    Dot(bool),
    /// Reports the sum of `|re| + |im|`.
    Asum,
    /// Reports the Euclidean norm, with no needless overflow or underflow.
    Nrm2,
    /// Reports as an `i64` the first index of a NaN, or else of the largest `|re| + |im|`, or without the flag the smallest.
    Extreme(bool),
    /// `y = alpha a x + beta y`.
    Gemv([Scalar; 2], Trans),
    /// `c = alpha a b + beta c` for each matrix of `c`, to whose batch axes the factors' broadcast. A vector is a
    /// column, and integers are allowed.
    Gemm([Scalar; 2], [Trans; 2]),
    /// The new product of the matrices in the last two axes, of any numbers, with the other axes broadcast. A vector is a
    /// row on the left and a column on the right, and the result lacks the axis that this adds.
    Matmul,
    /// The rest of levels 2 and 3, in single or double precision.
    Structured(Routine, [Scalar; 2], [Trans; 2]),
}

impl Blas {
    /// The name in profiles.
    pub fn name(self) -> &'static str {
        match self {
            Blas::Axpy(_) => "axpy",
            Blas::Scal(_) => "scal",
            Blas::Copy => "copy",
            Blas::Swap => "swap",
            Blas::Rot(_) => "rot",
            Blas::Dot(_) => "dot",
            Blas::Asum => "asum",
            Blas::Nrm2 => "nrm2",
            Blas::Extreme(true) => "iamax",
            Blas::Extreme(false) => "iamin",
            Blas::Gemv(..) => "gemv",
            Blas::Gemm(..) | Blas::Matmul => "gemm",
            Blas::Structured(routine, ..) => routine.name(),
        }
    }

    /// Whether level 1 takes these as two vectors. To ask about one, give it twice.
    #[inline(always)]
    pub fn are_vectors(x: &Operand, y: &Operand) -> bool {
        let are_alike = match (x.layout.as_fixed(), y.layout.as_fixed()) {
            (Some(([m], _)), Some(([n], _))) => m == n,
            _ => x.layout.is_flat_like(&y.layout),
        };
        are_alike && x.dtype.is_field() && !x.layout.is_empty()
    }

    #[inline(always)]
    pub(super) fn infer(
        &self,
        op: &'static str,
        inputs: &[&Operand],
        targets: &[&Operand],
        mut result: impl FnMut(DType, Layout) -> Result<()>,
    ) -> Result<()> {
        let Some(dtype) = inputs.first().or(targets.first()).map(|x| x.dtype) else {
            return Err(misfit(op, "arrays", inputs, targets));
        };
        for x in inputs {
            x.expect_type(op, dtype)?;
        }
        for x in targets {
            x.expect_type(op, dtype)?;
        }
        let verdict = match (*self, inputs, targets) {
            (Blas::Axpy(alpha), [x], [y]) => (alpha.dtype() == dtype, Blas::are_vectors(x, y), "vectors"),
            (Blas::Scal(alpha), [], [x]) => {
                (alpha.dtype() == dtype || alpha.dtype() == dtype.real(), Blas::are_vectors(x, x), "vectors")
            }
            (Blas::Copy, [x], [y]) | (Blas::Swap | Blas::Rot(_), [], [x, y]) | (Blas::Dot(_), [x, y], []) => {
                (true, Blas::are_vectors(x, y), "vectors")
            }
            (Blas::Asum | Blas::Nrm2 | Blas::Extreme(_), [x], []) => {
                (true, Blas::are_vectors(x, x), "vectors")
            }
            (Blas::Gemv(scalars, trans), [a, x], [y]) => {
                let fit = match (a.layout.rank(), x.layout.as_fixed(), y.layout.as_fixed()) {
                    (2, Some(([n], _)), Some(([m], _))) => trans.of(a).meant().shape == [m, n],
                    _ => false,
                };
                (dtype.is_field() && are_typed(scalars, dtype), fit, "[m, n], [n] and [m]")
            }
            _ => return self.infer_product(op, dtype, inputs, targets, &mut result),
        };
        conclude(op, dtype, inputs, targets, verdict)
    }

    /// The rest of [`infer`](Self::infer), which is too long to copy into each routine of level 1.
    #[inline(never)]
    fn infer_product(
        &self,
        op: &'static str,
        dtype: DType,
        inputs: &[&Operand],
        targets: &[&Operand],
        result: &mut dyn FnMut(DType, Layout) -> Result<()>,
    ) -> Result<()> {
        let verdict = match (*self, inputs, targets) {
            (Blas::Gemm(scalars, trans), [a, b], [c]) => (
                dtype != DType::Bool && are_typed(scalars, dtype),
                products::fit([a, b], trans, c),
                "[.., m, k], [.., k, n] and [.., m, n]",
            ),
            (Blas::Matmul, [a, b], []) if dtype != DType::Bool => {
                if let (Some(([m, k], _)), Some(([inner, n], _))) = (a.layout.as_fixed(), b.layout.as_fixed())
                    && k == inner
                    && let Some(layout) = Layout::matrix(m, n)
                {
                    return result(dtype, layout);
                }
                return result(dtype, Layout::dense(op, &products::shape(op, a, b)?, Order::C)?);
            }
            (Blas::Structured(routine, scalars, [first, second]), [a, b @ ..], [c]) => {
                let b = b.first().map(|&b| (b, second));
                let expected = structured::check_shapes(routine, (a, first), b, c.shape()).err();
                (
                    is_lapack(dtype) && are_typed(scalars, dtype),
                    expected.is_none(),
                    expected.unwrap_or_default(),
                )
            }
            _ => (true, false, "those of the routine"),
        };
        conclude(op, dtype, inputs, targets, verdict)
    }
}

#[inline(always)]
fn are_typed([alpha, beta]: [Scalar; 2], dtype: DType) -> bool {
    alpha.dtype() == dtype && beta.dtype() == dtype
}

/// The error, if any, given whether the routine takes the type, whether the shapes fit, and what those should be.
#[inline(always)]
fn conclude(
    op: &'static str,
    dtype: DType,
    inputs: &[&Operand],
    targets: &[&Operand],
    (is_defined, fit, expected): (bool, bool, &str),
) -> Result<()> {
    match (is_defined, fit) {
        (true, true) => Ok(()),
        (false, _) => Err(Error::unsupported_type(op, dtype)),
        _ => Err(misfit(op, expected, inputs, targets)),
    }
}
