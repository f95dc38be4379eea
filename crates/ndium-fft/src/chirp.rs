//! A long transform of any length, by Bluestein's algorithm.
//!
//! Since `2 j k = j^2 + k^2 - (k - j)^2`, the transform is a convolution with the conjugate of the chirp
//! `w^(j^2 / 2)`, between two products with the chirp. The convolution may be padded to a convenient length.

use ndium_host::scalar::{Element, Real};
use ndium_host::scratch::Scratch;
use ndium_host::threads;
use ndium_host::tuning::fft::PASS_GRAIN;
use ndium_host::view::{Strided, StridedMut};
use num_complex::Complex;
use rustfft::{FftDirection, FftNum};

use crate::Result;
use crate::lines::fill;
use crate::plan::{root, table};
use crate::split::Split;

pub struct Chirp<T> {
    chirp: Vec<Complex<T>>,
    /// The spectrum of the conjugate chirp, over the padded length.
    filter: Vec<Complex<T>>,
    padded: Split<T>,
}

impl<T: Real + FftNum> Chirp<T> {
    pub fn new(len: usize, direction: FftDirection) -> Result<Self> {
        let least = 2 * len - 1;
        let size = [1, 3, 5, 9]
            .map(|odd| odd * least.div_ceil(odd).next_power_of_two())
            .into_iter()
            .fold(usize::MAX, usize::min);
        let factor = 1 << (size.ilog2() / 2);
        let mut kernel = Scratch::stale(size)?;
        let mut filter = table(size, |_| Element::ZERO)?;
        let chirp = table(len, |j| root((j as u128).pow(2), 2 * len, direction))?;
        let padded = Split::new(factor, size / factor, FftDirection::Forward)?;
        fill((&mut *kernel).into(), |j| chirp.get(j.min(size - j)).map_or(Element::ZERO, Complex::conj));
        padded.run((&*kernel).into(), (&mut *filter).into(), T::of(1.0 / size as f64))?;
        Ok(Chirp { chirp, filter, padded })
    }

    /// Roughly how many numbers its tables hold.
    pub fn numbers(&self) -> usize {
        self.chirp.len() + self.filter.len() + self.padded.numbers()
    }

    /// `from` and `to` have the transform's length.
    pub fn run(&self, from: Strided<'_, Complex<T>>, to: StridedMut<'_, Complex<T>>, scale: T) -> Result {
        let Chirp { chirp, filter, padded } = self;
        let (a, b) = (&mut Scratch::stale(filter.len())?[..], &mut Scratch::stale(filter.len())?[..]);
        fill(a.into(), |j| chirp.get(j).map_or(Element::ZERO, |&factor| factor * from[j]));
        padded.run((&*a).into(), b.into(), T::ONE)?;
        // The inverse is the forward transform between two conjugations.
        threads::for_each_chunk(b, PASS_GRAIN, &|start, b| {
            b.iter_mut().zip(&filter[start..]).for_each(|(b, &factor)| *b = (*b * factor).conj());
        });
        padded.run((&*b).into(), a.into(), scale)?;
        fill(to, |k| a[k].conj() * chirp[k]);
        Ok(())
    }
}
