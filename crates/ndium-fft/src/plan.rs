//! How a length is transformed, and the tables for it.

use std::f64::consts::FRAC_PI_2;

use ndium_host::scalar::Real;
use ndium_host::tuning::fft::LONGEST_SHORT;
use ndium_host::{interrupt, shortage};
use num_complex::Complex;
use rustfft::{FftDirection, FftNum};

use crate::chirp::Chirp;
use crate::real::Halving;
use crate::short::Short;
use crate::split::Split;
use crate::{Direction, Result};

/// A complex transform.
pub enum Method<T: Real + FftNum> {
    Short(Short<T>),
    Long(Long<T>),
}

pub enum Long<T: Real + FftNum> {
    Split(Split<T>),
    Chirp(Chirp<T>),
}

pub struct Plan<T: Real + FftNum> {
    pub method: Method<T>,
    /// For a real transform of even length, whose `method` then has half of that.
    pub halving: Option<Halving<T>>,
}

impl<T: Real + FftNum> Plan<T> {
    /// The choice depends on the length alone, so that the result is the same at any thread count.
    pub fn new(direction: Direction, len: usize) -> Result<Self> {
        let halved = matches!(direction, Direction::FromReal | Direction::ToReal) && len.is_multiple_of(2);
        let direction = match direction {
            Direction::Forward | Direction::FromReal => FftDirection::Forward,
            Direction::Inverse | Direction::ToReal => FftDirection::Inverse,
        };
        let halving = halved.then(|| Halving::new(len, direction)).transpose()?;
        let len = if halved { len / 2 } else { len };
        let method = if len <= LONGEST_SHORT {
            Method::Short(Short::new(len, direction))
        } else {
            // Both factors must leave enough lines for a panel, and be short for their length.
            let (root, longest) = (len.isqrt(), LONGEST_SHORT.max(4 * len.isqrt()));
            Method::Long(match (16.max(len / longest)..=root).rfind(|&factor| len.is_multiple_of(factor)) {
                Some(factor) => Long::Split(Split::new(factor, len / factor, direction)?),
                None => Long::Chirp(Chirp::new(len, direction)?),
            })
        };
        Ok(Plan { method, halving })
    }

    /// Roughly the size of the tables.
    pub fn bytes(&self) -> usize {
        let numbers = match &self.method {
            Method::Short(short) => short.numbers(),
            Method::Long(Long::Split(split)) => split.numbers(),
            Method::Long(Long::Chirp(chirp)) => chirp.numbers(),
        };
        (numbers + self.halving.as_ref().map_or(0, Halving::numbers)) * size_of::<Complex<T>>()
    }
}

/// The `power`th power of the `order`th root of unity that turns in `direction`.
///
/// The angle is reduced to an eighth of a turn in whole numbers, so that it is small when it is rounded.
pub fn root<T: Real + FftNum>(power: u128, order: usize, direction: FftDirection) -> Complex<T> {
    let (order, fourfold) = (order as i64, 4 * (power % order as u128) as i64);
    let quarters = (fourfold + order / 2) / order;
    let (sine, cosine) = (FRAC_PI_2 * ((fourfold - quarters * order) as f64 / order as f64)).sin_cos();
    let (re, im) =
        [(cosine, sine), (-sine, cosine), (-cosine, -sine), (sine, -cosine)][quarters as usize % 4];
    Complex::new(T::of(re), T::of(if direction == FftDirection::Forward { -im } else { im }))
}

/// `entry(0)` to `entry(len - 1)`.
pub fn table<E>(len: usize, mut entry: impl FnMut(usize) -> E) -> Result<Vec<E>> {
    let mut table = shortage::room(len)?;
    interrupt::pieces(0..len).for_each(|piece| table.extend(piece.map(&mut entry)));
    Ok(table)
}
