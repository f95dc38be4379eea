//! Arithmetic and calculus on vectors of coefficients, none of which is empty.

use std::ops::{Add, AddAssign, Div, Mul, Sub, SubAssign};

use ndium_core::{Complex, Native};
use ndium_host::interrupt;

use super::{Basis, Step};

/// `f64` or its complex numbers.
pub(super) trait Number:
    Native
    + From<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
    + AddAssign
    + SubAssign
{
}

impl Number for f64 {}
impl Number for Complex<f64> {}

/// The series with each `P[k]` replaced by `(up P[k + 1] + same P[k] + down P[k - 1]) / over`.
fn spread<T: Number>(c: &[T], step: impl Fn(usize) -> Step) -> Vec<T> {
    let mut result = vec![T::from(0.0); c.len() + 1];
    for (k, &value) in c.iter().enumerate() {
        let Step { over, up, same, down } = step(k);
        result[k + 1] += value * up / over;
        // A product with zero would make NaN of an infinite coefficient.
        if same != 0.0 {
            result[k] += value * same / over;
        }
        if down != 0.0 {
            result[k - 1] += value * down / over;
        }
    }
    result
}

/// The sum of `c[k] P[k](X) start`, by Clenshaw's recurrence, where `X` is a linear map that never shortens a series.
fn substitute<T: Number>(basis: Basis, c: &[T], start: &[T], map: impl Fn(&[T]) -> Vec<T>) -> Vec<T> {
    let (&last, lower) = c.split_last().expect("a series has a term");
    let (mut sum, mut previous): (Vec<T>, Vec<T>) = (start.iter().map(|&x| x * last).collect(), Vec::new());
    for (k, &coefficient) in lower.iter().enumerate().rev() {
        interrupt::checkpoint();
        let (Step { over, up, same, .. }, above) = (basis.step(k), basis.step(k + 1));
        let mut next: Vec<T> = map(&sum).into_iter().map(|x| x * over / up).collect();
        for (terms, [factor, divisor]) in [(&sum, [same, up]), (&previous, [above.down, above.up])] {
            if factor != 0.0 {
                next.iter_mut().zip(terms).for_each(|(next, &x)| *next -= x * factor / divisor);
            }
        }
        next.iter_mut().zip(start).for_each(|(next, &x)| *next += x * coefficient);
        previous = std::mem::replace(&mut sum, next);
    }
    sum
}

pub(super) fn value_at<T: Number>(basis: Basis, c: &[T], x: T) -> T {
    substitute(basis, c, &[T::from(1.0)], |sum| vec![sum[0] * x])[0]
}

pub(super) fn product<T: Number>(basis: Basis, a: &[T], b: &[T]) -> Vec<T> {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    substitute(basis, short, long, |sum| spread(sum, |k| basis.step(k)))
}

/// `outer(inner(x))`, in the basis of `inner`.
pub(super) fn composition<T: Number>(outer: (Basis, &[T]), (basis, inner): (Basis, &[T])) -> Vec<T> {
    substitute(outer.0, outer.1, &[T::from(1.0)], |sum| product(basis, sum, inner))
}

/// The quotient, and a remainder that is shorter than `divisor` unless that is a constant.
pub(super) fn division<T: Number>(basis: Basis, dividend: &[T], divisor: &[T]) -> [Vec<T>; 2] {
    let (zero, mut rest) = (T::from(0.0), dividend.to_vec());
    let mut quotient = vec![zero; (dividend.len() + 1).saturating_sub(divisor.len())];
    for (k, term) in quotient.iter_mut().enumerate().rev() {
        let mut unit = vec![zero; k + 1];
        unit[k] = T::from(1.0);
        let multiple = product(basis, &unit, divisor);
        *term = rest.pop().expect("it is as long as the multiple") / multiple[rest.len()];
        rest.iter_mut().zip(multiple).for_each(|(rest, x)| *rest -= x * *term);
    }
    [quotient, rest].map(|part| if part.is_empty() { vec![zero] } else { part })
}

/// The product of `x - root`. The halves take alternate roots, which keeps their coefficients small if those are sorted.
pub(super) fn with_roots<T: Number>(basis: Basis, roots: &[T]) -> Vec<T> {
    match *roots {
        [] => vec![T::from(1.0)],
        [root] => {
            let mut factor = spread(&[T::from(1.0)], |k| basis.step(k));
            factor[0] -= root;
            factor
        }
        _ => {
            let half =
                |first| with_roots(basis, &roots[first..].iter().step_by(2).copied().collect::<Vec<_>>());
            product(basis, &half(0), &half(1))
        }
    }
}

/// An antiderivative, with any constant term.
pub(super) fn antiderivative<T: Number>(basis: Basis, c: &[T]) -> Vec<T> {
    spread(c, |k| basis.antiderivative(k))
}

/// Undoes [`antiderivative`] from the top down. The derivative of a constant is `[0]`.
pub(super) fn derivative<T: Number>(basis: Basis, c: &[T]) -> Vec<T> {
    let (mut rest, mut result) = (c.to_vec(), vec![T::from(0.0); c.len().max(2) - 1]);
    for k in (0..c.len() - 1).rev() {
        let (Step { over, up, same, down }, top) = (basis.antiderivative(k), rest[k + 1]);
        result[k] = top * (over / up);
        if same != 0.0 {
            rest[k] -= top * same / up;
        }
        if down != 0.0 {
            rest[k - 1] -= top * down / up;
        }
    }
    result
}
