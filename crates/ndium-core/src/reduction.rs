//! The ways to combine many elements into one.

use crate::{DType, Kind};

/// A way to combine many elements into one, which back ends provide. Means and variances are composed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    /// The sum, pairwise or cascaded. Integers come to it widened to 64 bits.
    Sum,
    /// The product. Integers come to it widened to 64 bits.
    Product,
    /// The least element, or NaN if there is one. On `bool` this is "all".
    Min,
    /// The greatest element, or NaN if there is one. On `bool` this is "any".
    Max,
    /// The first index of the least element or NaN, as an `i64`.
    ArgMin,
    /// The first index of the greatest element or NaN, as an `i64`.
    ArgMax,
}

impl Reduction {
    /// The name in messages.
    pub const fn name(self) -> &'static str {
        ["sum", "product", "min", "max", "argmin", "argmax"][self as usize]
    }

    /// Whether back ends reduce elements of `dtype` in this way.
    pub const fn takes(self, dtype: DType) -> bool {
        match dtype {
            DType::F16 | DType::BF16 => false,
            _ if matches!(self, Reduction::Sum | Reduction::Product) => dtype.is_field() || dtype.size() == 8,
            _ => !matches!(dtype.kind(), Kind::Complex),
        }
    }

    /// Whether the result is an index, counted in C order over the reduced axes.
    #[inline]
    pub const fn is_positional(self) -> bool {
        matches!(self, Reduction::ArgMin | Reduction::ArgMax)
    }

    /// The type of the result for elements of `dtype`.
    #[inline]
    pub const fn result(self, dtype: DType) -> DType {
        if self.is_positional() { DType::I64 } else { dtype }
    }
}
