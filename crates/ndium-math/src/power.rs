//! `pow`, `cbrt` and `hypot`.

use ndium_host::simd::Isa;

use crate::Real;
use crate::exponential::{exp_extended, plain_exp};
use crate::extended::Extended;
use crate::logarithm::{is_ordinary, log_extended, plain_log, split, split_normal, with_edges};

/// `|x|^y` is `exp(y log |x|)`, where the logarithm needs as many spare bits as an exponent has.
///
/// The error before the last rounding is small, so a power that `T` can hold comes out exact.
#[inline(always)]
pub fn pow<I: Isa, T: Real>(x: T, y: T) -> T {
    let (zero, one) = (T::zero(), T::one());
    let size = size::<I, T, true>(x.abs(), y);
    let size = if ((x.abs() == one) & ((x == one) | !y.is_nan())) | (y == zero) { one } else { size };

    // The last bit of `units` is worth 1, until all numbers are even.
    let whole = T::of(T::WHOLE);
    let shift = if y.abs() < whole { whole } else { zero };
    let units = y.abs() + shift;
    let is_whole = units - shift == y.abs();
    let parity = T::with_bits(units.bits() << (8 * size_of::<T>() as u32 - 1));
    let sign =
        if is_whole & (y.abs() < whole + whole) { T::with_bits(parity.bits() & x.bits()) } else { zero };
    let power =
        if (x < zero) & (x > T::neg_infinity()) & !is_whole { T::nan() } else { size.times_sign(sign) };
    agreeing::<I, T>(x, y, power)
}

#[inline(always)]
#[expect(clippy::extra_unused_type_parameters, reason = "the table passes the level to every function")]
pub fn square<I: Isa, T: Real>(x: T) -> T {
    x * x
}

#[inline(always)]
pub fn cube<I: Isa, T: Real>(x: T) -> T {
    square::<I, T>(x) * x
}

#[inline(always)]
pub fn fourth<I: Isa, T: Real>(x: T) -> T {
    square::<I, T>(square::<I, T>(x))
}

/// `x^0.5`, which unlike a square root is positive at minus zero and minus infinity.
#[inline(always)]
#[expect(clippy::extra_unused_type_parameters, reason = "the table passes the level to every function")]
pub fn root<I: Isa, T: Real>(x: T) -> T {
    if x == T::neg_infinity() { T::infinity() } else { x.sqrt() + T::zero() }
}

/// `power`, unless `y` has a loop of its own. A result must not depend on which loop a layout leads to.
#[inline(always)]
fn agreeing<I: Isa, T: Real>(x: T, y: T, power: T) -> T {
    let power = if y == T::of(0.5) { root::<I, T>(x) } else { power };
    let power = if y == T::of(2.0) { square::<I, T>(x) } else { power };
    let power = if y == T::of(3.0) { cube::<I, T>(x) } else { power };
    if y == T::of(4.0) { fourth::<I, T>(x) } else { power }
}

#[inline(always)]
pub fn is_plain<T: Real>(x: T, y: T) -> bool {
    is_ordinary(x) & (y.abs() < T::infinity())
}

#[inline(always)]
pub fn plain_pow<I: Isa, T: Real>(x: T, y: T) -> T {
    agreeing::<I, T>(x, y, size::<I, T, false>(x, y))
}

/// The power of an `x` that is not negative. Without `EDGES`, it must be [ordinary](is_ordinary).
#[inline(always)]
fn size<I: Isa, T: Real, const EDGES: bool>(x: T, y: T) -> T {
    let (k, f) = if EDGES { split(x) } else { split_normal(x) };
    let (x, y, k, f) = (x.widen(), y.widen(), k.widen(), f.widen());
    let checked = |log| if EDGES { with_edges(x, log) } else { log };
    T::of(if T::DOUBLE {
        let log = log_extended::<I>((k, f));
        exp_extended::<I, f64>(Extended { high: checked(log.high), ..log }.times::<I>(y)).high
    } else {
        short_exp2::<I>(y * checked(k + short_log2::<I>(f)))
    })
}

/// `log2(1 + f)` to about 36 bits.
#[inline(always)]
fn short_log2<I: Isa>(f: f64) -> f64 {
    let s = f / (2.0 + f);
    // 2 atanh s / (s ln 2).
    s * (s * s).polynomial::<I, _>([
        0.3407329932424559,
        0.41167268734376855,
        0.5770835830070087,
        0.9617966733682309,
        2.885390081790048,
    ])
}

/// `2^x` to `f32` accuracy.
#[inline(always)]
fn short_exp2<I: Isa>(x: f64) -> f64 {
    let exponent = x.at_most(200.0).at_least(-200.0);
    let rounder = f64::ROUNDER + f64::BIAS;
    let rounded = exponent + rounder;
    let r = exponent - (rounded - rounder);
    // 2^r for |r| <= 1 / 2.
    let power = r.polynomial::<I, _>([
        1.545316294512069e-4,
        0.0013390863364671234,
        0.009618082557277852,
        0.05550357114219078,
        0.24022650760568126,
        0.6931471880262288,
        1.0,
    ]);
    power * f64::power_of_two(rounded.to_bits())
}

/// One of Newton's steps from `exp(log x / 3)`, with so little rounding that a cube's root is exact.
#[inline(always)]
pub fn cbrt<I: Isa, T: Real>(x: T) -> T {
    const LIFT: f64 = (1u64 << 40) as f64;
    // The step's residual must not underflow.
    let is_tiny = x.abs() < T::of(1e-20);
    let size = if is_tiny { x.abs() * T::of(LIFT * LIFT * LIFT) } else { x.abs() };
    let third = T::of(1.0 / 3.0);
    let guess = plain_exp::<I, T>(plain_log::<I, T>(size) * third);
    let other = Extended::from(size).divide::<I>(Extended::product::<I>(guess, guess));
    let root = (other.high - guess + other.low).fma::<I>(third, guess);
    let root = if is_tiny { root * T::of(1.0 / LIFT) } else { root };
    if is_ordinary(size) { root.copysign(x) } else { x }
}

/// A power of four that brings `(x, y)` to where its squares neither overflow nor underflow.
#[derive(Clone, Copy)]
pub struct Rescale<T> {
    pub factor: T,
    pub inverse: T,
    /// The square root of `inverse`.
    pub root: T,
    /// The base 2 logarithm of `inverse`.
    pub twos: T,
}

impl<T: Real> Rescale<T> {
    #[inline(always)]
    pub fn new(x: T, y: T) -> Self {
        let twos = if T::DOUBLE { 700 } else { 88 };
        let by = |twos: i32| {
            let power = |twos: i32| T::of(f64::from_bits(((1023 + twos) as u64) << 52));
            Rescale {
                factor: power(-twos),
                inverse: power(twos),
                root: power(twos / 2),
                twos: T::of(twos.into()),
            }
        };
        let size = x.abs() + y.abs();
        let rescale = if size > T::either(1e12, 1e100) { by(twos) } else { by(0) };
        if size < T::either(1e-12, 1e-100) { by(-twos) } else { rescale }
    }
}

/// The length of `(x, y)`, if its squares are in range. An infinity outweighs NaN.
#[inline(always)]
pub fn length<I: Isa, T: Real>(x: T, y: T) -> T {
    let root = x.fma::<I>(x, y * y).sqrt();
    if x.is_infinite() | y.is_infinite() { T::infinity() } else { root }
}

#[inline(always)]
pub fn hypot<I: Isa, T: Real>(x: T, y: T) -> T {
    let Rescale { factor, inverse, .. } = Rescale::new(x, y);
    length::<I, T>(x * factor, y * factor) * inverse
}
