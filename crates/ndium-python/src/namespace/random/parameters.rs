//! The distributions and their parameters, under the names that Python's callers know them by.

use ndium_core::layout::{PerAxis, broadcast_shapes};
use ndium_core::{Device, Scalar};
use ndium_ops::random::{Distribution, Limit};
use ndium_runtime::Arg;
use ndium_runtime::devices::CPU;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt};

use crate::arguments::{Integer, Integers};
use crate::array::Array;
use crate::errors::{Raised, Result, type_error, value_error};
use crate::{Object, exchange, scalar};

/// A method that is a [`Distribution`].
pub struct Family {
    pub op: &'static str,
    pub distribution: Distribution,
    pub names: &'static [&'static str],
}

macro_rules! families {
    ($($constant:ident: $op:ident($($name:ident),*) = $distribution:ident;)+) => {
        $(pub const $constant: Family =
            Family { op: stringify!($op), distribution: Distribution::$distribution, names: &[$(stringify!($name)),*] };)+

        /// The method called `name`.
        pub fn family(name: &str) -> Result<&'static Family> {
            match name {
                $(stringify!($op) => Ok(&$constant),)+
                _ => value_error(format!("there is no distribution {name}")),
            }
        }
    };
}

families! {
    RANDOM: random(low, high) = Uniform;
    UNIFORM: uniform(low, high) = Uniform;
    STANDARD_NORMAL: standard_normal(loc, scale) = Normal;
    NORMAL: normal(loc, scale) = Normal;
    LOGNORMAL: lognormal(mean, sigma) = LogNormal;
    TRUNCATED_NORMAL: truncated_normal(loc, scale, low, high) = TruncatedNormal;
    STANDARD_EXPONENTIAL: standard_exponential(scale) = Exponential;
    EXPONENTIAL: exponential(scale) = Exponential;
    STANDARD_GAMMA: standard_gamma(shape, scale) = Gamma;
    GAMMA: gamma(shape, scale) = Gamma;
    BETA: beta(a, b) = Beta;
    CHISQUARE: chisquare(df) = ChiSquare;
    BERNOULLI: bernoulli(p) = Bernoulli;
    BINOMIAL: binomial(n, p) = Binomial;
    POISSON: poisson(lam) = Poisson;
    LAPLACE: laplace(loc, scale) = Laplace;
    LOGISTIC: logistic(loc, scale) = Logistic;
    GUMBEL: gumbel(loc, scale) = Gumbel;
    STANDARD_CAUCHY: standard_cauchy() = Cauchy;
    RAYLEIGH: rayleigh(scale) = Rayleigh;
    WEIBULL: weibull(a) = Weibull;
    PARETO: pareto(a) = Pareto;
    POWER: power(a) = Power;
    TRIANGULAR: triangular(left, mode, right) = Triangular;
    STANDARD_T: standard_t(df) = StudentT;
    F: f(dfnum, dfden) = F;
    NONCENTRAL_CHISQUARE: noncentral_chisquare(df, nonc) = NoncentralChiSquare;
    NONCENTRAL_F: noncentral_f(dfnum, dfden, nonc) = NoncentralF;
    WALD: wald(mean, scale) = Wald;
    VONMISES: vonmises(mu, kappa) = VonMises;
    GEOMETRIC: geometric(p) = Geometric;
    NEGATIVE_BINOMIAL: negative_binomial(n, p) = NegativeBinomial;
    HYPERGEOMETRIC: hypergeometric(ngood, nbad, nsample) = Hypergeometric;
    LOGSERIES: logseries(p) = LogSeries;
    ZIPF: zipf(a) = Zipf;
}

/// A parameter. An array is boxed, so that a number is passed in registers.
pub enum Given<T> {
    Number(T),
    /// One of ndium's, which decides the device of the draw.
    Array(Box<Array>),
    /// A list or another library's array, which goes to that device.
    Loose(Box<Array>),
}

pub type Real = Given<f64>;
pub type Whole = Given<i128>;

impl<'py> FromPyObject<'_, 'py> for Real {
    type Error = Raised;

    #[inline]
    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<Real> {
        match object.cast_exact::<PyFloat>() {
            Ok(number) => Ok(Given::Number(number.value())),
            Err(_) => Given::of(&object, |number| Ok(number.extract()?)),
        }
    }
}

impl<'py> FromPyObject<'_, 'py> for Whole {
    type Error = Raised;

    #[inline]
    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<Whole> {
        if object.is_exact_instance_of::<PyInt>() {
            return Ok(Given::Number(object.extract::<Integer>()?.0));
        }
        // A limit such as 1e6 is taken, as in NumPy.
        Given::of(&object, |number| match (number.extract::<Integer>(), number.extract::<f64>()) {
            (Ok(whole), _) => Ok(whole.0),
            (_, Ok(real)) if real.fract() == 0.0 => Ok(real as i128),
            _ => type_error(format!("the limits of integers must be whole numbers, not {number}")),
        })
    }
}

impl<T: Copy> Given<T> {
    fn of(object: &Object<'_>, number: fn(&Object<'_>) -> Result<T>) -> Result<Given<T>> {
        if object.is_instance_of::<PyInt>() || object.is_instance_of::<PyFloat>() {
            return number(object).map(Given::Number);
        }
        match scalar::find(object) {
            Some(scalar::Value::Device(array)) => Ok(Given::Array(Box::new(array.clone()))),
            Some(scalar::Value::Host(value)) if value.dtype().real() == value.dtype() => {
                number(object).map(Given::Number)
            }
            _ => {
                let array: Box<Array> = Box::new(object.extract()?);
                let is_placed = Array::of(object).is_some() || array.device() != CPU;
                Ok(if is_placed { Given::Array(array) } else { Given::Loose(array) })
            }
        }
    }

    #[inline(always)]
    pub fn number(&self) -> Option<T> {
        if let Given::Number(number) = self { Some(*number) } else { None }
    }

    pub fn array(&self) -> Option<&Array> {
        if let Given::Array(array) | Given::Loose(array) = self { Some(array) } else { None }
    }

    pub fn shape(&self) -> &[usize] {
        self.array().map_or(&[], |array| array.shape())
    }
}

impl Real {
    pub fn arg(&self) -> Arg<'_> {
        match self {
            Given::Number(value) => Arg::Scalar(Scalar::new(*value)),
            Given::Array(array) | Given::Loose(array) => Arg::Array(array),
        }
    }
}

impl Whole {
    pub fn limit(&self) -> Limit<'_> {
        match self {
            Given::Number(value) => Limit::Same(*value),
            Given::Array(array) | Given::Loose(array) => Limit::Each(array),
        }
    }
}

/// The device of the first array, or else the generator's `own`. Whatever is loose is moved there.
pub fn place<T>(py: Python<'_>, own: Device, given: &mut [Given<T>]) -> Result<Device> {
    let first = given
        .iter()
        .find_map(|given| if let Given::Array(array) = given { Some(array.device()) } else { None });
    let device = first.unwrap_or(own);
    for given in given {
        if let Given::Loose(array) = given {
            **array = exchange::moved(py, (**array).clone(), device)?;
        }
    }
    Ok(device)
}

/// The `size` that was asked for, or else the shape that the parameters broadcast to.
pub fn shape_of<T: Copy>(
    op: &'static str,
    size: Option<&Integers>,
    given: &[Given<T>],
) -> Result<PerAxis<usize>> {
    match size {
        Some(size) => size.sizes(op),
        None => Ok(broadcast_shapes(op, &given.iter().map(Given::shape).collect::<Vec<_>>())?),
    }
}
