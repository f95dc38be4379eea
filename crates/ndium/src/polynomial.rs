//! Polynomials, as series in the powers or in a classical orthogonal basis.
//!
//! ```
//! use ndium::array;
//! use ndium::polynomial::{Basis, Series};
//!
//! let x = array![0.0, 1.0, 2.0, 3.0];
//! let fitted = Series::fit(Basis::Power, &x, &array![2.0, 0.0, 0.0, 2.0], 2);
//! assert!(fitted.coefficients().all_close(&array![2.0, -3.0, 1.0], 1e-12, 0.0));
//! assert!(fitted.roots().abs().all_close(&array![1.0, 2.0], 1e-12, 0.0));
//! ```

use ndium_core::{Error, Scalar};
use ndium_ops::number::FloatLimits;
use ndium_ops::polynomial as ops;
pub use ndium_ops::polynomial::Basis;
use ndium_runtime::{DynArray, devices};

use crate::{Array, ArrayRef, Field, OrPanic, Result};

/// The sum of `c[k] P[k](x)`, where `P[k]` is the polynomial of degree `k` in a [`Basis`].
///
/// Work at points runs on their device. Work on the coefficients alone is done by the host, in double precision.
///
/// # Panics
/// Each method does if its arrays are on different devices.
#[derive(Clone, Debug)]
#[doc(alias = "Polynomial", alias = "poly1d")]
pub struct Series<T: Field> {
    basis: Basis,
    coefficients: Array<T>,
}

impl<T: Field> Series<T> {
    /// The series with these coefficients, from degree 0 up.
    ///
    /// # Panics
    /// Unless they are a vector that is not empty.
    #[track_caller]
    pub fn new(basis: Basis, coefficients: Array<T>) -> Series<T> {
        let problem = "the coefficients must be a vector that is not empty";
        match coefficients.shape() {
            [len] if *len > 0 => Ok(()),
            shape => Err(Error::shape("Series::new", problem, &[shape])),
        }
        .or_panic();
        Series { basis, coefficients }
    }

    /// The product of `x - root` over a vector of roots.
    #[track_caller]
    pub fn from_roots(basis: Basis, roots: &ArrayRef<T>) -> Series<T> {
        Series::of(basis, ops::from_roots(basis, &roots.raw))
    }

    /// The series of this degree that is nearest to the points, in the least-squares sense.
    ///
    /// # Panics
    /// Unless `x` and `y` are finite vectors of one length.
    #[track_caller]
    #[doc(alias = "polyfit")]
    pub fn fit(basis: Basis, x: &ArrayRef<T>, y: &ArrayRef<T>, degree: usize) -> Series<T> {
        Series::fitted(basis, [x, y], None, degree)
    }

    /// [`fit`](Self::fit), with each point's residual multiplied by its weight.
    #[track_caller]
    pub fn fit_weighted(
        basis: Basis,
        x: &ArrayRef<T>,
        y: &ArrayRef<T>,
        weights: &ArrayRef<T>,
        degree: usize,
    ) -> Series<T> {
        Series::fitted(basis, [x, y], Some(weights), degree)
    }

    #[track_caller]
    fn fitted(
        basis: Basis,
        [x, y]: [&ArrayRef<T>; 2],
        weights: Option<&ArrayRef<T>>,
        degree: usize,
    ) -> Series<T> {
        let epsilon = FloatLimits::of(T::DTYPE.real()).map_or(f64::EPSILON, |limits| limits.epsilon);
        let design = ops::vandermonde(basis, &x.raw, degree).or_panic();
        let fit = ops::fit(&design, &y.raw, weights.map(|weights| &weights.raw), x.len() as f64 * epsilon);
        Series::of(basis, fit.map(|fit| fit.coefficients))
    }

    #[track_caller]
    fn of(basis: Basis, coefficients: Result<DynArray>) -> Series<T> {
        Series::new(basis, Array::wrap(coefficients.or_panic()))
    }

    /// The basis of the series.
    pub fn basis(&self) -> Basis {
        self.basis
    }

    /// The coefficients, from degree 0 up.
    pub fn coefficients(&self) -> &ArrayRef<T> {
        &self.coefficients
    }

    /// The value at each element of `x`, by Clenshaw's recurrence.
    ///
    /// ```
    /// # use ndium::{array, polynomial::{Basis, Series}};
    /// let t2 = Series::new(Basis::Chebyshev, array![0.0, 0.0, 1.0]);
    /// assert_eq!(t2.evaluate(&array![0.0, 0.5, 1.0]), array![-1.0, -0.5, 1.0]);
    /// assert_eq!(t2.convert(Basis::Power).coefficients(), &array![-1.0, 0.0, 2.0]);
    /// ```
    #[track_caller]
    #[doc(alias = "polyval")]
    pub fn evaluate(&self, x: &ArrayRef<T>) -> Array<T> {
        Array::wrap(ops::evaluate(self.basis, &self.coefficients.raw, &x.raw).or_panic())
    }

    /// The same polynomial in another basis.
    #[track_caller]
    pub fn convert(&self, basis: Basis) -> Series<T> {
        if basis == self.basis {
            return self.clone();
        }
        let zero =
            ndium_ops::create::zeros("convert", self.coefficients.raw.device(), &[1], T::DTYPE).or_panic();
        self.compose(&Series::of(basis, ops::from_roots(basis, &zero)))
    }

    /// This polynomial of `inner`, in the basis of that.
    #[track_caller]
    pub fn compose(&self, inner: &Series<T>) -> Series<T> {
        let parts = [self, inner].map(|series| (series.basis, &series.coefficients().raw));
        Series::of(inner.basis, ops::compose(parts[0], parts[1]))
    }

    /// The product, in the basis of this series.
    ///
    /// ```
    /// # use ndium::{array, polynomial::{Basis, Series}};
    /// let factor = Series::from_roots(Basis::Power, &array![1.0]);
    /// let square = factor.multiply(&factor);
    /// assert_eq!(square.coefficients(), &array![1.0, -2.0, 1.0]);
    /// assert_eq!(square.divide(&factor).0.coefficients(), factor.coefficients());
    /// ```
    #[track_caller]
    #[doc(alias = "polymul")]
    pub fn multiply(&self, other: &Series<T>) -> Series<T> {
        let other = other.convert(self.basis);
        Series::of(self.basis, ops::multiply(self.basis, &self.coefficients.raw, &other.coefficients.raw))
    }

    /// The quotient and the remainder.
    ///
    /// # Panics
    /// If the last coefficient of `divisor` is zero.
    #[track_caller]
    #[doc(alias = "polydiv")]
    pub fn divide(&self, divisor: &Series<T>) -> (Series<T>, Series<T>) {
        let divisor = divisor.convert(self.basis);
        let parts = ops::divide(self.basis, &self.coefficients.raw, &divisor.coefficients.raw).or_panic();
        parts.map(|part| Series::of(self.basis, Ok(part))).into()
    }

    /// The derivative.
    ///
    /// ```
    /// # use ndium::{array, polynomial::{Basis, Series}};
    /// let slope = Series::new(Basis::Power, array![5.0, 2.0, 3.0]).derivative();
    /// assert_eq!(slope.coefficients(), &array![2.0, 6.0]);
    /// assert_eq!(slope.integral(1.0).coefficients(), &array![-5.0, 2.0, 3.0]);
    /// ```
    #[track_caller]
    #[doc(alias = "polyder")]
    pub fn derivative(&self) -> Series<T> {
        Series::of(self.basis, ops::derivative(self.basis, &self.coefficients.raw))
    }

    /// The integral from `start`.
    #[track_caller]
    #[doc(alias = "polyint")]
    pub fn integral(&self, start: T) -> Series<T> {
        Series::of(self.basis, ops::integral(self.basis, &self.coefficients.raw, Scalar::new(start)))
    }

    /// The roots, in order of their real and then their imaginary parts.
    ///
    /// # Panics
    /// If the last coefficient is zero, or one is not finite.
    #[track_caller]
    pub fn roots(&self) -> Array<T::Complex> {
        Array::wrap(ops::roots(self.basis, &self.coefficients.raw).or_panic())
    }
}

/// The nodes and weights of Gauss's rule for the weight function of `basis`. It is exact below degree `2 count`.
///
/// ```
/// use ndium::polynomial::{Basis, gauss};
///
/// let (x, weights) = gauss(Basis::Legendre, 3);
/// assert!(((&x * &x * &weights).sum() - 2.0 / 3.0).abs() < 1e-15);
/// ```
///
/// # Panics
/// If `count` is 0, or the basis is the powers.
#[track_caller]
#[doc(alias = "leggauss")]
pub fn gauss(basis: Basis, count: usize) -> (Array<f64>, Array<f64>) {
    ops::gauss(basis, devices::current(), count).or_panic().map(Array::wrap).into()
}
