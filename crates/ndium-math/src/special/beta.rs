//! The regularised incomplete beta function.

use super::methods::{NEGLIGIBLE, factorial, fraction, integral, is_central, kernel};
use crate::Real;
use crate::extended::Extended;

/// The integral of the beta density of shapes `a` and `b` from 0 to `x`.
pub fn betainc(a: f64, b: f64, x: f64) -> f64 {
    // At a limit of the shapes, all the mass is at one end.
    let (at_zero, at_one) = (a == 0.0 || b == f64::INFINITY, b == 0.0 || a == f64::INFINITY);
    if !(a >= 0.0 && b >= 0.0 && (0.0..=1.0).contains(&x)) || (at_zero && at_one) {
        return f64::NAN;
    }
    if x == 0.0 || x == 1.0 {
        return x;
    }
    if at_zero || at_one {
        return if at_zero { 1.0 } else { 0.0 };
    }
    let point = Point::new(a, b, x);
    if point.slope() >= 0.0 {
        return point.lower().at_most(1.0);
    }
    match point.mirrored().lower() {
        upper if upper > 0.75 => point.lower_past_the_turn(),
        upper => 1.0 - upper,
    }
}

#[derive(Clone, Copy)]
struct Point {
    a: f64,
    b: f64,
    x: f64,
    /// `1 - x`. The lesser of the two is exact.
    y: f64,
    /// `(a + b) x` and `(a + b) y`, whose distances from `a` and `b` decide the result.
    scaled: [Extended<f64>; 2],
    /// `a - (a + b) x`: how far the point is below the mean.
    shortfall: f64,
}

impl Point {
    fn new(a: f64, b: f64, x: f64) -> Point {
        let (sum, y) = (Extended::sum(a, b), Extended::sum(1.0, -x));
        let scale = |part: Extended<f64>| {
            let high = sum.high * part.high;
            let low = sum.high.mul_add(part.high, -high) + (sum.high * part.low + sum.low * part.high);
            Extended { high, low }
        };
        let scaled = [scale(x.into()), scale(y)];
        let shortfall =
            if x < 0.5 { a - scaled[0].high - scaled[0].low } else { scaled[1].high - b + scaled[1].low };
        Point { a, b, x, y: y.high, scaled, shortfall }
    }

    fn mirrored(self) -> Point {
        let Point { a, b, x, y, scaled: [first, second], shortfall } = self;
        Point { a: b, b: a, x: y, y: x, scaled: [second, first], shortfall: -shortfall }
    }

    /// It is positive below `(a + 1) / (a + b + 2)`, where the fraction converges quickly.
    fn slope(self) -> f64 {
        self.shortfall + (self.y - self.x)
    }

    /// `x^a`.
    fn power(self) -> f64 {
        if self.x > 0.5 { (self.a * (-self.y).ln_1p()).exp() } else { self.x.powf(self.a) }
    }

    /// `x^a y^b / (a B(a, b))`.
    fn front(self) -> f64 {
        let (Point { a, b, scaled, .. }, sum) = (self, self.a + self.b);
        // A small sum could make the scaled point underflow.
        if sum < 2.0 {
            let gammas = factorial(sum) / (factorial(a) * factorial(b));
            return self.power() * (self.mirrored().power() * gammas) * (b / sum);
        }
        kernel(a, scaled[0]) * (kernel(b, scaled[1]) / kernel(sum, sum.into()) * (b / sum))
    }

    /// The tail over its [`front`](Self::front), where the slope is not negative.
    fn rest(self) -> f64 {
        let Point { a, b, x, y, shortfall, .. } = self;
        if is_central(a.min(b), shortfall) {
            return a * integral(shortfall + (x - y), [(a - 1.0, -y), (b - 1.0, x)]);
        }
        // The fraction of DiDonato and Morris (1992). Its first level may be near zero, and is kept apart.
        let shared = |n: f64| n * ((b - n) * x / (a + (2.0 * n - 1.0)));
        let above = |n: f64| (a + b + (n - 1.0)) * x / (a + (2.0 * n - 1.0)) * shared(n);
        let below =
            |n: f64| n + shared(n) + (a + n) / (a + (2.0 * n + 1.0)) * (shortfall + 1.0 + n * (1.0 + y));
        let deeper = fraction(below(1.0), |n| ((a + n) * above(n + 1.0), below(n + 1.0)));
        ((shortfall + 1.0) / (a + 1.0) + above(1.0) * deeper).recip()
    }

    fn lower(self) -> f64 {
        match self.front() {
            0.0 => 0.0,
            front => front * self.rest(),
        }
    }

    /// Where the slope is negative and yet the lower tail is small, which takes a `b` below 1: the tail up to
    /// where the slope is zero, and from there the binomial series of `x^(a - 1)`, integrated.
    fn lower_past_the_turn(self) -> f64 {
        let Point { a, b, .. } = self;
        let y = (b + 1.0) / (a + b + 2.0);
        let flipped = Point::new(b, a, y).mirrored();
        let (mut coefficient, mut sum, mut n, log) = (1.0f64, 0.0, 0.0, (self.y / y).ln());
        while coefficient.abs() > NEGLIGIBLE {
            sum -= coefficient * ((b + n) * log).exp_m1() / (b + n);
            n += 1.0;
            coefficient *= (n - a) * y / n;
        }
        flipped.front() * (flipped.rest() + a * sum / flipped.power())
    }
}
