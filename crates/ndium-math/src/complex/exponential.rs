//! The exponential, and the hyperbolic and circular functions.
//!
//! The fast forms leave out a real part whose exponential is near the end of the range, and an imaginary
//! part that is far out.

use ndium_host::simd::{Baseline, Isa};

use super::{C, swap};
use crate::hyperbolic::sinh_cosh;
use crate::trigonometry::phase;
use crate::{Real, exponential as real};

/// `x`, or NaN if it is beyond `limit`.
#[inline(always)]
fn within(x: f64, limit: f64) -> f64 {
    if x.abs() < limit { x } else { f64::NAN }
}

/// `e^x (a + bi)`, in which `e^x` alone might overflow.
pub(super) fn times_exp(x: f64, a: f64, b: f64) -> C {
    let root = (0.5 * x).exp();
    C::new(a * root * root, if b == 0.0 { b } else { b * root * root })
}

#[inline(always)]
pub fn exp<I: Isa>(z: C) -> C {
    let (size, (sine, cosine)) = (real::exp::<I, f64>(within(z.re, 700.0)), phase::<I>(z.im));
    C::new(size * cosine, size * sine)
}

pub fn careful_exp(z: C) -> C {
    if z.re.is_infinite() && !z.im.is_finite() {
        return if z.re < 0.0 { C::new(0.0, 0f64.copysign(z.im)) } else { C::new(z.re, f64::NAN) };
    }
    times_exp(z.re, z.im.cos(), z.im.sin())
}

/// The real part is `(e^x - 1) cos y - (1 - cos y)`, and near zero `1 - cos y` comes from the sine.
#[inline(always)]
fn expm1_at<I: Isa>(x: f64, (sine, cosine): (f64, f64)) -> C {
    let versine = if cosine > 0.5 { sine * sine / (1.0 + cosine) } else { 1.0 - cosine };
    let size = real::exp::<I, f64>(x);
    // Adding zero clears the sign of one.
    let near = (real::expm1::<I, f64>(x) + 0.0).fma::<I>(cosine, -versine);
    C::new(if x < -1.0 { size.fma::<I>(cosine, -1.0) } else { near }, size * sine)
}

#[inline(always)]
pub fn expm1<I: Isa>(z: C) -> C {
    expm1_at::<I>(within(z.re, 700.0), phase::<I>(z.im))
}

pub fn careful_expm1(z: C) -> C {
    if z.re.abs() < 700.0 { expm1_at::<Baseline>(z.re, z.im.sin_cos()) } else { careful_exp(z) - 1.0 }
}

#[inline(always)]
pub fn sinh<I: Isa>(z: C) -> C {
    let ((sinh, cosh), (sine, cosine)) = (sinh_cosh::<I, f64>(within(z.re, 700.0)), phase::<I>(z.im));
    C::new(sinh * cosine, cosh * sine)
}

#[inline(always)]
pub fn cosh<I: Isa>(z: C) -> C {
    let ((sinh, cosh), (sine, cosine)) = (sinh_cosh::<I, f64>(within(z.re, 700.0)), phase::<I>(z.im));
    C::new(cosh * cosine, sinh * sine)
}

/// `cosh z` if `even`, and otherwise `sinh z`. A zero factor outweighs NaN.
fn careful_hyperbolic(z: C, even: bool) -> C {
    let (x, (sine, cosine)) = (z.re, z.im.sin_cos());
    let arrange = |sinh: f64, cosh: f64| if even { (cosh, sinh) } else { (sinh, cosh) };
    if x.is_infinite() && !z.im.is_finite() {
        C::new(arrange(x, x.abs()).0, f64::NAN)
    } else if x.abs() >= 700.0 {
        let (first, second) = arrange(0.5f64.copysign(x), 0.5);
        let root = (0.5 * x.abs()).exp();
        C::new(
            first * root * cosine * root,
            if sine == 0.0 { second * sine } else { second * root * sine * root },
        )
    } else {
        let (first, second) = arrange(x.sinh(), x.cosh());
        let times = |a: f64, b: f64| match (a, b) {
            (zero @ 0.0, other) | (other, zero @ 0.0) if other.is_nan() => zero,
            _ => a * b,
        };
        C::new(times(first, cosine), times(second, sine))
    }
}

pub fn careful_sinh(z: C) -> C {
    careful_hyperbolic(z, false)
}

pub fn careful_cosh(z: C) -> C {
    careful_hyperbolic(z, true)
}

/// `(sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y)`, in which nothing cancels.
#[inline(always)]
fn tanh_at<I: Isa>(x: f64, (sine, cosine): (f64, f64)) -> C {
    let (sinh, cosh) = sinh_cosh::<I, f64>(x);
    let divisor = sinh.fma::<I>(sinh, cosine * cosine);
    // Further out, the same quotient as a distance from 1 rounds less.
    let outer = 1.0 - (cosine * cosine - sinh.abs() / (sinh.abs() + cosh)) / divisor;
    C::new(if x.abs() > 1.0 { outer.copysign(x) } else { sinh * cosh / divisor }, sine * cosine / divisor)
}

#[inline(always)]
pub fn tanh<I: Isa>(z: C) -> C {
    tanh_at::<I>(within(z.re, 300.0), phase::<I>(z.im))
}

pub fn careful_tanh(z: C) -> C {
    let (x, y, (sine, cosine)) = (z.re, z.im, z.im.sin_cos());
    if x.is_infinite() {
        C::new(x.signum(), 0f64.copysign(y))
    } else if x.is_nan() || !y.is_finite() {
        C::new(if x == 0.0 { x } else { f64::NAN }, if y == 0.0 { y } else { f64::NAN })
    } else if x.abs() >= 300.0 {
        C::new(x.signum(), times_exp(-2.0 * x.abs(), 0.0, 4.0 * sine * cosine).im)
    } else {
        tanh_at::<Baseline>(x, (sine, cosine))
    }
}

#[inline(always)]
pub fn sin<I: Isa>(z: C) -> C {
    swap(sinh::<I>(swap(z)))
}

pub fn careful_sin(z: C) -> C {
    swap(careful_sinh(swap(z)))
}

#[inline(always)]
pub fn cos<I: Isa>(z: C) -> C {
    cosh::<I>(swap(z.conj()))
}

pub fn careful_cos(z: C) -> C {
    careful_cosh(swap(z.conj()))
}

#[inline(always)]
pub fn tan<I: Isa>(z: C) -> C {
    swap(tanh::<I>(swap(z)))
}

pub fn careful_tan(z: C) -> C {
    swap(careful_tanh(swap(z)))
}
