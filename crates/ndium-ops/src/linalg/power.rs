//! Integer powers of matrices.

use ndium_core::{Error, Result};

use super::inverse::inv;
use super::parts::matmul;
use super::stack::{expect_square, widened};
use crate::elementwise::into_dtype;
use crate::{DynArray, DynRef, create, expect};

/// `a^exponent` by repeated squaring. Integers wrap, and have no negative powers.
pub fn matrix_power(a: &DynRef, exponent: i64) -> Result<DynArray> {
    const OP: &str = "matrix_power";
    expect_square(OP, a)?;
    expect::number(OP, a.dtype())?;
    if exponent < 0 && a.dtype().is_integer() {
        return Err(Error::argument(OP, "integers have no negative powers; convert them with `cast`"));
    } else if exponent == 0 {
        return create::eye(a.device(), a.dtype(), a.shape(), 0);
    }
    let mut base = widened(a)?;
    if exponent < 0 {
        base = inv(&base).map_err(|error| error.during(OP))?.into_view();
    }
    let (exponent, mut power) = (exponent.unsigned_abs(), None::<DynArray>);
    for bit in (0..exponent.ilog2()).rev() {
        let so_far = power.as_deref().unwrap_or(&base);
        let square = matmul(so_far, so_far)?;
        power = Some(if exponent >> bit & 1 == 1 { matmul(&square, &base)? } else { square });
    }
    power.map_or_else(|| crate::elementwise::cast(&base, a.dtype()), |power| into_dtype(power, a.dtype()))
}
