//! Tells a singular matrix from one that is only ill-conditioned or badly scaled.
//!
//! Rounding seldom leaves the pivot of a singular matrix at exactly zero. Pivot `k` is `y' L U x`, where `y'`
//! is row `k` of `L^-1`, and `x` is column `k` of `U^-1` times the pivot. To first order, then, an error `E`
//! in `A` moves it by `y' E x`. A pivot that is no larger than that is noise, and so would be any solution
//! that divides by it. Scaling rows or columns does not change this test, as it does a condition number.

use ndium_blas::Scalar;
use ndium_host::scratch::Scratch;
use num_complex::Complex64;

use crate::Doubt;
use crate::checked::error::Checked;
use crate::kernels::size_above;
use crate::padded::Block;
use crate::scaling::normaliser;

/// The element `[i, j]` of the matrix that was factored.
pub type Original<'a> = &'a dyn Fn(usize, usize) -> Complex64;

/// A pivot is examined only if it is this far below the largest element above it in `U`.
#[inline(always)]
pub fn suspicion<T: Scalar>(n: usize) -> f64 {
    2.0 * (n as f64 * T::ULP).sqrt()
}

/// Rounding may cost a right side its first digit if that is under this share of the largest element of the
/// matrix times the largest of the solution. No pivot need be small for that.
#[inline(always)]
pub fn swamped<T: Scalar>(n: usize) -> f64 {
    n as f64 * T::ULP / WEAK
}

/// A pivot whose error may be this share of it has hardly a correct digit.
const WEAK: f64 = 0.125;

/// The doubt that the pivots of the finite factors `lu` raise.
pub fn examine<T: Scalar>(lu: &Block<T>, pivots: &[usize], original: Original) -> Checked<Doubt> {
    let threshold = suspicion::<T>(pivots.len());
    // Examining a pivot takes a pass over the factors, so only the worst by each of two measures gets one.
    // The last is examined with them, since a small pivot before it magnifies its noise.
    let mut suspects = [(threshold, None); 2];
    for k in 0..pivots.len() {
        let (pivot, above) = (lu[[k, k]].size(), size_above(lu.col(k), k));
        if pivot == 0.0 {
            return Ok(Doubt::Singular);
        } else if pivot < threshold * above {
            let cancelled: f64 = (0..k).map(|p| lu[[k, p]].size() * lu[[p, k]].size()).sum();
            for (worst, ratio) in suspects.iter_mut().zip([pivot / above, pivot / cancelled]) {
                if ratio < worst.0 {
                    *worst = (ratio, Some(k));
                }
            }
        }
    }
    let [first, second] = suspects.map(|(_, k)| k);
    let indices = [first, second, first.map(|_| pivots.len() - 1)];
    let mut doubt = Doubt::None;
    for (index, &k) in indices.iter().enumerate() {
        let Some(k) = k.filter(|_| !indices[..index].contains(&k)) else { continue };
        let pivot = Pivot::examine(lu, k)?;
        // Errors that all lean one way, as in a matrix with many equal elements, can outgrow the estimate.
        let is_borderline = pivot.noise < 1.0 && pivot.noise * ((k + 1) as f64).powf(1.5) >= 0.1;
        let actual = if is_borderline { pivot.error(lu, pivots, original)? } else { 0.0 };
        match pivot.noise.max(2.0 * actual) {
            1.0.. => return Ok(Doubt::Singular),
            WEAK.. => doubt = Doubt::Pivot,
            _ => {}
        }
    }
    Ok(doubt)
}

struct Pivot {
    x: Scratch<Complex64>,
    y: Scratch<Complex64>,
    /// Its likely rounding error over its size, for independent errors of `eps l[i, p] u[p, j]`. This is NaN
    /// if it is out of range.
    noise: f64,
}

impl Pivot {
    fn examine<T: Scalar>(lu: &Block<T>, k: usize) -> Checked<Self> {
        // `weights[p]` is the norm of `y[i] l[i, p]` over `i`, divided by the pivot.
        let (mut y, mut weights) = (Scratch::filled(k + 1, Complex64::ONE)?, Scratch::stale(k + 1)?);
        for p in (0..=k).rev() {
            let terms = lu.col(p)[p + 1..=k].iter().zip(&y[p + 1..]).map(|(l, y)| l.complex() * y);
            let (sum, total) = terms
                .clone()
                .fold((Complex64::ZERO, 0.0), |(sum, total), term| (sum - term, total + term.l1_norm()));
            let (own, factor) = (if p == k { Complex64::ONE } else { sum }, normaliser::<f64>(total));
            let squares: f64 = terms.chain([own]).map(|term| (term * factor).norm_sqr()).sum();
            (y[p], weights[p]) = (own, squares.sqrt() / factor / lu[[k, k]].size());
        }
        // Back substitution meets each `u[p, j] x[j]` once. Until then `x[p]` holds the sum of its row.
        let (mut x, mut variance) = (Scratch::filled(k + 1, Complex64::ZERO)?, 0.0);
        for j in (0..=k).rev() {
            let column = &lu.col(j)[..=j];
            let unknown = if j == k { Complex64::ONE } else { (-x[j]).divide(column[j].complex()) };
            for ((u, sum), &weight) in column.iter().zip(x.iter_mut()).zip(&*weights) {
                let term = u.complex() * unknown;
                *sum += term;
                variance += (term * weight).norm_sqr();
            }
            x[j] = unknown;
        }
        // The partial sums that are rounded outgrow their terms by about the root of their number.
        let noise = T::ULP * (1.5 + 0.5 * (k as f64).sqrt()) * variance.sqrt();
        Ok(Pivot { x, y, noise: if noise.is_finite() { noise } else { f64::NAN } })
    }

    /// Its actual relative error, by comparison with `y' P A x` in twice the precision.
    fn error<T: Scalar>(&self, lu: &Block<T>, pivots: &[usize], original: Original) -> Checked<f64> {
        let mut rows = Scratch::from_fn(lu.rows(), |i| i)?;
        pivots.iter().enumerate().for_each(|(k, &row)| rows.swap(k, row));
        let mut pivot = Complex64::ZERO;
        for (&i, y) in rows.iter().zip(&*self.y) {
            let (mut re, mut im) = (ExactSum::default(), ExactSum::default());
            for (j, x) in self.x.iter().enumerate() {
                let a = original(i, j);
                re.add(a.re, x.re);
                if T::COMPLEX {
                    re.add(-a.im, x.im);
                    im.add(a.re, x.im);
                    im.add(a.im, x.re);
                }
            }
            pivot += y * Complex64::new(re.sum + re.lost, im.sum + im.lost);
        }
        let computed = lu[[self.x.len() - 1; 2]];
        Ok((pivot - computed.complex()).l1_norm() / computed.size())
    }
}

/// A sum of products that also keeps what rounding takes from it.
#[derive(Default)]
struct ExactSum {
    sum: f64,
    lost: f64,
}

impl ExactSum {
    #[inline(always)]
    fn add(&mut self, a: f64, b: f64) {
        let (product, before) = (a * b, self.sum);
        self.sum += product;
        let taken = self.sum - before;
        self.lost += a.mul_add(b, -product) + ((before - (self.sum - taken)) + (product - taken));
    }
}
