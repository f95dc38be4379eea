//! Comparing a device's result with the CPU's.

use std::fmt::Display;

use ndium_core::{DType, Kind, Result, Scalar};
use ndium_runtime::{DynRef, transfer};

/// The elements in C order.
pub fn elements(x: &DynRef) -> Result<Vec<Scalar>> {
    let mut elements = Vec::new();
    transfer::for_each_piece(&*transfer::on_host(x)?, &mut |bytes| {
        elements.extend(bytes.chunks(x.dtype().size()).map(|element| Scalar::from_bytes(x.dtype(), element)));
        Ok(())
    })?;
    Ok(elements)
}

#[track_caller]
fn expect(
    what: impl Display,
    got: &DynRef,
    expected: &DynRef,
    agree: impl Fn(Scalar, Scalar) -> bool,
) -> Result<()> {
    assert_eq!((got.dtype(), got.shape()), (expected.dtype(), expected.shape()), "{what}");
    for (i, (got, expected)) in elements(got)?.into_iter().zip(elements(expected)?).enumerate() {
        assert!(agree(got, expected), "{what}: element {i} is {got:?}, and should be {expected:?}");
    }
    Ok(())
}

fn parts(value: Scalar) -> [f64; 2] {
    let z = value.to_complex();
    [z.re, z.im]
}

/// The same bits, except that any NaN stands for any other.
#[track_caller]
pub fn same(what: impl Display, got: &DynRef, expected: &DynRef) -> Result<()> {
    let same_part = |(a, b): (f64, f64)| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    expect(what, got, expected, |a, b| {
        a == b || a.dtype().is_field() && parts(a).into_iter().zip(parts(b)).all(same_part)
    })
}

/// The spacing of a floating-point type's values at 1, and near 0.
pub fn spacing(dtype: DType) -> (f64, f64) {
    let (digits, least) = match dtype.real() {
        DType::F16 => (10, -24),
        DType::BF16 => (7, -133),
        DType::F32 => (23, -149),
        _ => (52, -1074),
    };
    (f64::from(-digits).exp2(), f64::from(least).exp2())
}

/// Within `roundings` of each expected value, or of `scale` if that is larger. Parts that are not finite, and
/// other types than floats, must be equal.
#[track_caller]
pub fn close(what: impl Display, got: &DynRef, expected: &DynRef, roundings: f64, scale: f64) -> Result<()> {
    if !matches!(expected.dtype().kind(), Kind::Float | Kind::Complex) {
        return same(what, got, expected);
    }
    let (epsilon, least) = spacing(expected.dtype());
    expect(what, got, expected, |a, b| {
        let size = parts(b)
            .into_iter()
            .filter(|part| part.is_finite())
            .fold(scale, |size, part| size.max(part.abs()));
        let is_near = |(a, b): (f64, f64)| {
            a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= roundings * (epsilon * size).max(least)
        };
        parts(a).into_iter().zip(parts(b)).all(is_near)
    })
}
