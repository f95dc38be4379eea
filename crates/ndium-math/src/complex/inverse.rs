//! The inverse circular and hyperbolic functions.
//!
//! The formulas are from Kahan, "Branch cuts for complex elementary functions" (1987). The fast forms
//! leave out arguments whose squares are out of range.

use std::f64::consts::{FRAC_PI_2, LN_2};

use ndium_host::simd::{Baseline, Isa};

use super::{C, NAN, log, swap};
use crate::arc::atan2;
use crate::logarithm::log1p;
use crate::{Real, hyperbolic};

/// `w`, or NaN if `z` is huge.
#[inline(always)]
fn unless_huge(z: C, w: C) -> C {
    if z.re.abs() + z.im.abs() < 1e150 { w } else { NAN }
}

/// The square root of `x + iy`, for a `y` that is not negative, as its real and imaginary parts.
/// It is NaN if the squares underflow.
#[inline(always)]
fn root<I: Isa>(x: f64, y: f64) -> (f64, f64) {
    let square = x.fma::<I>(x, y * y);
    let large = (0.5 * (x.abs() + if square > 1e-290 { square.sqrt() } else { f64::NAN })).sqrt();
    let small = y / (large + large);
    if x < 0.0 { (small, large) } else { (large, small) }
}

/// From the roots of `1 - z` and `1 + z` for `z` in the upper half plane: the real parts of each, the
/// real part of their product, and the imaginary part of `asin z`.
#[inline(always)]
fn roots<I: Isa>(z: C) -> (f64, f64, f64, f64) {
    let ((a, b), (c, d)) = (root::<I>(1.0 - z.re, z.im.abs()), root::<I>(1.0 + z.re, z.im.abs()));
    (a, c, a.fma::<I>(c, b * d), hyperbolic::asinh::<I, f64>(a.fma::<I>(d, b * c)))
}

/// The size of the imaginary part of `asin z`, for a `z` that is huge, not finite, or next to 1 or -1.
fn careful_height(z: C) -> f64 {
    if is_at_branch_point(z) { z.im.abs().sqrt() } else { log::<Baseline>(z).re + LN_2 }
}

fn is_at_branch_point(z: C) -> bool {
    z.re.abs() == 1.0 && z.im.abs() < 1.0
}

#[inline(always)]
pub fn asin<I: Isa>(z: C) -> C {
    let (_, _, product, height) = roots::<I>(z);
    unless_huge(z, C::new(atan2::<I, f64>(z.re, product), height.copysign(z.im)))
}

pub fn careful_asin(z: C) -> C {
    C::new(if z.re == 0.0 { z.re } else { z.re.atan2(z.im.abs()) }, careful_height(z).copysign(z.im))
}

#[inline(always)]
pub fn acos<I: Isa>(z: C) -> C {
    let (below, above, _, height) = roots::<I>(z);
    unless_huge(z, C::new(2.0 * atan2::<I, f64>(below, above), height.copysign(-z.im)))
}

pub fn careful_acos(z: C) -> C {
    let height = careful_height(z);
    let angle = if is_at_branch_point(z) { height.atan2(z.re) } else { z.im.abs().atan2(z.re) };
    C::new(if z.re == 0.0 { FRAC_PI_2 } else { angle }, height.copysign(-z.im))
}

#[inline(always)]
pub fn asinh<I: Isa>(z: C) -> C {
    swap(asin::<I>(swap(z)))
}

pub fn careful_asinh(z: C) -> C {
    swap(careful_asin(swap(z)))
}

#[inline(always)]
pub fn acosh<I: Isa>(z: C) -> C {
    let w = acos::<I>(z);
    C::new(w.im.abs(), w.re.copysign(z.im))
}

pub fn careful_acosh(z: C) -> C {
    let w = careful_acos(z);
    C::new(w.im.abs(), w.re.copysign(z.im))
}

#[inline(always)]
pub fn atanh<I: Isa>(z: C) -> C {
    let (x, y) = (z.re.abs(), z.im);
    let square = (1.0 - x).fma::<I>(1.0 - x, y * y);
    let size = 0.25 * log1p::<I, f64>(4.0 * x / if square > 1e-290 { square } else { f64::NAN });
    let angle = 0.5 * atan2::<I, f64>(y + y, (1.0 - x).fma::<I>(1.0 + x, -y * y));
    unless_huge(z, C::new(size.copysign(z.re), angle))
}

pub fn careful_atanh(z: C) -> C {
    let (x, y) = (z.re, z.im);
    if is_at_branch_point(z) {
        let angle = if y == 0.0 { y } else { (0.5 * FRAC_PI_2).copysign(y) };
        return C::new((0.5 * (LN_2 - y.abs().ln())).copysign(x), angle);
    }
    // Far out, it is `1 / z` from a quarter turn.
    let half = (0.5 * x).hypot(0.5 * y);
    let size = if x == 0.0 || half.is_infinite() { 0f64.copysign(x) } else { 0.25 * x / half / half };
    C::new(size, if y.is_nan() || half.is_nan() { f64::NAN } else { FRAC_PI_2.copysign(y) })
}

#[inline(always)]
pub fn atan<I: Isa>(z: C) -> C {
    swap(atanh::<I>(swap(z)))
}

pub fn careful_atan(z: C) -> C {
    swap(careful_atanh(swap(z)))
}
