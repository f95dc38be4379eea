//! The classes of element types that operations take. Each check refuses any other in the name of `op`.

use ndium_core::{DType, Error, Kind, Result};

/// Any type but `bool`.
pub(crate) fn number(op: &'static str, dtype: DType) -> Result<()> {
    supported(op, dtype, dtype != DType::Bool)
}

/// Any type that is not complex.
pub(crate) fn real(op: &'static str, dtype: DType) -> Result<()> {
    supported(op, dtype, dtype.kind() != Kind::Complex)
}

/// A real floating-point type.
pub(crate) fn float(op: &'static str, dtype: DType) -> Result<()> {
    supported(op, dtype, dtype.kind() == Kind::Float)
}

/// A real or complex floating-point type.
#[inline(always)]
pub(crate) fn field(op: &'static str, dtype: DType) -> Result<()> {
    supported(op, dtype, dtype.is_field())
}

#[inline(always)]
fn supported(op: &'static str, dtype: DType, is_taken: bool) -> Result<()> {
    if is_taken { Ok(()) } else { Err(Error::unsupported_type(op, dtype)) }
}
