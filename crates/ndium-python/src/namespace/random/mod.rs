//! The native bases of the random generators.
//!
//! The methods that programs call in their inner loops are here whole. The others are Python's, and call `_sample`.

mod bases;
mod parameters;
mod stream;

use std::sync::OnceLock;

use ndium_core::{DType, Device};
use ndium_ops::probabilities;
use ndium_ops::random::{CovarianceRoot, Distribution, Generator, Request, Single};
use ndium_runtime::DynArray;
use ndium_runtime::devices::CPU;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyTuple};

pub use self::bases::{LegacySource, ModernSource};
use self::parameters::{Family, Given, Real, Whole, family, place, shape_of};
pub use self::stream::Stream;
use crate::Object;
use crate::arguments::{Integer, Integers};
use crate::array::{Array, AsArray};
use crate::device::PyDevice;
use crate::dtype::Type;
use crate::errors::{Result, type_error, value_error};
use crate::gil::{UNKNOWN, compute, size_of, size_on};

const F64: Type = Type(DType::F64);
const I64: Type = Type(DType::I64);

/// A stream and a device, with the draws that `Generator` and `RandomState` have in common.
#[pyclass(module = "ndium._core", subclass, frozen)]
pub struct Source(OnceLock<(Py<Stream>, Device)>);

/// As in NumPy, a draw that was given a size is an array, and a single value is Python's own number.
fn finished(py: Python<'_>, values: Array, has_size: bool) -> Result<Object<'_>> {
    if has_size {
        return AsArray(values).into_object(py);
    } else if !values.shape().is_empty() || values.device() != CPU {
        return Ok(values.into_bound_py_any(py)?);
    }
    Ok(values.into_bound_py_any(py)?.call_method0("item")?)
}

impl Source {
    #[inline(always)]
    fn parts(&self) -> Result<(&Stream, Device)> {
        match self.0.get() {
            Some((stream, device)) => Ok((stream.get(), *device)),
            None => type_error("the generator has no stream, since its `__init__` was not called"),
        }
    }

    /// The result of a quick attempt at one value, if this generator is for the host.
    #[inline(always)]
    fn single<R>(&self, py: Python<'_>, attempt: impl FnOnce(&mut Generator) -> Option<R>) -> Option<R> {
        self.0.get().filter(|parts| parts.1 == CPU)?.0.get().if_idle(py, attempt)
    }

    #[inline(always)]
    fn single_of<'py>(
        &self,
        py: Python<'py>,
        distribution: Distribution,
        given: &[Real],
    ) -> Option<Object<'py>> {
        let mut numbers = [0.0; 2];
        let numbers = numbers.get_mut(..given.len())?;
        for (number, given) in numbers.iter_mut().zip(given) {
            *number = given.number()?;
        }
        match self.single(py, |rng| rng.single(distribution, numbers))? {
            Single::Real(value) => Some(PyFloat::new(py, value).into_any()),
            Single::Count(count) => count.into_bound_py_any(py).ok(),
        }
    }

    #[inline(always)]
    fn sample<'py>(
        &self,
        py: Python<'py>,
        family: &Family,
        given: &mut [Real],
        size: Option<Integers>,
        Type(dtype): Type,
    ) -> Result<Object<'py>> {
        if size.is_none()
            && dtype == DType::F64
            && let Some(value) = self.single_of(py, family.distribution, given)
        {
            return Ok(value);
        }
        self.sample_array(py, family, given, size, dtype)
    }

    #[inline(never)]
    fn sample_array<'py>(
        &self,
        py: Python<'py>,
        &Family { op, distribution, names }: &Family,
        given: &mut [Real],
        size: Option<Integers>,
        dtype: DType,
    ) -> Result<Object<'py>> {
        let (stream, own) = self.parts()?;
        let (device, shape) = (place(py, own, given)?, shape_of(op, size.as_ref(), given)?);
        let parameters: Vec<_> = names.iter().copied().zip(given.iter().map(Given::arg)).collect();
        let values = stream.fill(py, Request { op, device, shape: &shape }, |rng, request| {
            rng.sample(request, distribution, &parameters, dtype)
        })?;
        finished(py, values, size.is_some())
    }

    /// Values of a distribution's standard form, whose parameters are 0 and 1.
    #[inline(always)]
    fn standard<'py>(
        slf: &Bound<'py, Self>,
        family: &Family,
        size: Option<Integers>,
        dtype: Type,
        out: Option<Object<'py>>,
    ) -> Result<Object<'py>> {
        let given = &mut [Given::Number(0.0), Given::Number(1.0)];
        let Some(out) = out else { return slf.get().sample(slf.py(), family, given, size, dtype) };
        Ok(slf.call_method1("_fill", (family.op, size.map(|size| size.0.to_vec()), dtype, out, 0.0, 1.0))?)
    }

    /// Integers as an array, or as one of `i64` if that could be found quickly.
    #[inline(always)]
    fn integers(
        &self,
        py: Python<'_>,
        (op, low, high, endpoint): (&'static str, Whole, Option<Whole>, bool),
        size: Option<&Integers>,
        Type(dtype): Type,
    ) -> Result<std::result::Result<i64, Array>> {
        let mut limits = match high {
            Some(high) => [low, high],
            None => [Given::Number(0), low],
        };
        if let ([Given::Number(low), Given::Number(high)], None, DType::I64) = (&limits, size, dtype)
            && let (Ok(first), Ok(last)) =
                ((*low).try_into(), high.saturating_sub((!endpoint).into()).try_into())
            && let Some(value) = self.single(py, |rng| rng.single_integer(first, last))
        {
            return Ok(Ok(value));
        }
        let (stream, own) = self.parts()?;
        let (device, shape) = (place(py, own, &mut limits)?, shape_of(op, size, &limits)?);
        let limits = limits.each_ref().map(Given::limit);
        let request = Request { op, device, shape: &shape };
        stream.fill(py, request, |rng, request| rng.integers(request, limits, endpoint, dtype)).map(Err)
    }

    /// Runs a draw whose cost its shape does not tell.
    fn draw(
        &self,
        py: Python<'_>,
        (op, device, size): (&'static str, Device, Option<Integers>),
        work: impl FnOnce(&mut Generator, Request<'_>) -> ndium_core::Result<DynArray> + Send,
    ) -> Result<AsArray> {
        let shape = size.map(|size| size.sizes(op)).transpose()?.unwrap_or_default();
        let values =
            self.parts()?.0.with(py, UNKNOWN, |rng| work(rng, Request { op, device, shape: &shape }))?;
        Ok(AsArray(values.into()))
    }
}

#[pymethods]
impl Source {
    #[new]
    #[pyo3(signature = (*_arguments, **_options), text_signature = None)]
    fn new(_arguments: &Bound<'_, PyTuple>, _options: Option<&Bound<'_, PyDict>>) -> Source {
        Source(OnceLock::new())
    }

    fn _attach(&self, stream: Py<Stream>, device: PyDevice) -> Result<()> {
        self.0.set((stream, device.0)).or_else(|_| value_error("the generator already has a stream"))
    }

    /// Where the results are, unless an argument is an array that is elsewhere.
    #[getter]
    fn device(&self) -> Result<PyDevice> {
        Ok(PyDevice(self.parts()?.1))
    }

    /// Uniformly distributed values in `[0, 1)`.
    #[pyo3(signature = (size = None, dtype = F64, out = None), text_signature = "($self, size=None, dtype='float64', out=None)")]
    fn random<'py>(
        slf: &Bound<'py, Self>,
        size: Option<Integers>,
        dtype: Type,
        out: Option<Object<'py>>,
    ) -> Result<Object<'py>> {
        Source::standard(slf, &parameters::RANDOM, size, dtype, out)
    }

    /// Normal values with mean 0 and standard deviation 1.
    #[pyo3(signature = (size = None, dtype = F64, out = None), text_signature = "($self, size=None, dtype='float64', out=None)")]
    fn standard_normal<'py>(
        slf: &Bound<'py, Self>,
        size: Option<Integers>,
        dtype: Type,
        out: Option<Object<'py>>,
    ) -> Result<Object<'py>> {
        Source::standard(slf, &parameters::STANDARD_NORMAL, size, dtype, out)
    }

    /// Uniform values from `low` up to `high`, which even rounding never gives unless they are equal.
    #[pyo3(
        signature = (low = Given::Number(0.0), high = Given::Number(1.0), size = None, *, dtype = F64),
        text_signature = "($self, low=0.0, high=1.0, size=None, *, dtype='float64')"
    )]
    fn uniform<'py>(
        &self,
        py: Python<'py>,
        low: Real,
        high: Real,
        size: Option<Integers>,
        dtype: Type,
    ) -> Result<Object<'py>> {
        self.sample(py, &parameters::UNIFORM, &mut [low, high], size, dtype)
    }

    /// Normal values with mean `loc` and standard deviation `scale`.
    #[pyo3(
        signature = (loc = Given::Number(0.0), scale = Given::Number(1.0), size = None, *, dtype = F64),
        text_signature = "($self, loc=0.0, scale=1.0, size=None, *, dtype='float64')"
    )]
    fn normal<'py>(
        &self,
        py: Python<'py>,
        loc: Real,
        scale: Real,
        size: Option<Integers>,
        dtype: Type,
    ) -> Result<Object<'py>> {
        self.sample(py, &parameters::NORMAL, &mut [loc, scale], size, dtype)
    }

    /// Exponentially distributed values with mean `scale`.
    #[pyo3(
        signature = (scale = Given::Number(1.0), size = None, *, dtype = F64),
        text_signature = "($self, scale=1.0, size=None, *, dtype='float64')"
    )]
    fn exponential<'py>(
        &self,
        py: Python<'py>,
        scale: Real,
        size: Option<Integers>,
        dtype: Type,
    ) -> Result<Object<'py>> {
        self.sample(py, &parameters::EXPONENTIAL, &mut [scale], size, dtype)
    }

    #[pyo3(signature = (name, size, dtype, *parameters))]
    fn _sample<'py>(
        &self,
        name: &str,
        size: Option<Integers>,
        dtype: Type,
        parameters: &Bound<'py, PyTuple>,
    ) -> Result<Object<'py>> {
        let mut given = parameters.iter().map(|given| given.extract()).collect::<Result<Vec<Real>>>()?;
        self.sample(parameters.py(), family(name)?, &mut given, size, dtype)
    }

    fn _multinomial(
        &self,
        py: Python<'_>,
        trials: Real,
        weights: Real,
        size: Option<Integers>,
    ) -> Result<Array> {
        const OP: &str = "multinomial";
        let ((stream, own), mut given) = (self.parts()?, [trials, weights]);
        let (device, [trials, weights]) = (place(py, own, &mut given)?, &given);
        let Some(weights) = weights.array() else {
            return value_error("multinomial: pvals must have an axis of outcomes");
        };
        let weights = compute(py, size_of(weights), || probabilities::with_remainder_last(OP, weights))?;
        let shape = match size {
            Some(size) => size.sizes(OP)?,
            None => ndium_core::layout::broadcast_shapes(
                OP,
                &[trials.shape(), &weights.shape()[..weights.layout().rank() - 1]],
            )?,
        };
        let request = Request { op: OP, device, shape: &shape };
        stream
            .with(py, UNKNOWN, |rng| rng.multinomial(request, ("n", trials.arg()), ("pvals", &weights)))
            .map(Array::from)
    }

    fn _dirichlet(&self, py: Python<'_>, alpha: Array, size: Option<Integers>) -> Result<AsArray> {
        self.draw(py, ("dirichlet", alpha.device(), size), |rng, request| {
            rng.dirichlet(request, ("alpha", &alpha), DType::F64)
        })
    }

    fn _multivariate_hypergeometric(
        &self,
        py: Python<'_>,
        colors: Array,
        sample: Integer,
        size: Option<Integers>,
    ) -> Result<AsArray> {
        const OP: &str = "multivariate_hypergeometric";
        let sample = ("nsample", sample.size(OP)? as u64);
        self.draw(py, (OP, colors.device(), size), |rng, request| {
            rng.multivariate_hypergeometric(request, ("colors", &colors), sample)
        })
    }

    /// `complain` is called before the draw, if `covariance` is none within `tolerance`.
    fn _multivariate_normal(
        &self,
        moments: [Array; 2],
        size: Option<Integers>,
        method: (bool, f64),
        complain: &Object<'_>,
    ) -> Result<AsArray> {
        const OP: &str = "multivariate_normal";
        let ([mean, covariance], (triangular, tolerance)) = (moments, method);
        let root =
            compute(complain.py(), UNKNOWN, || CovarianceRoot::new(OP, &covariance, triangular, tolerance))?;
        if !root.is_valid {
            complain.call0()?;
        }
        self.draw(complain.py(), (OP, mean.device(), size), |rng, request| {
            rng.multivariate_normal(request, &mean, &root, DType::F64)
        })
    }

    fn _choice<'py>(
        &self,
        py: Python<'py>,
        len: Integer,
        weights: Option<Array>,
        replace: bool,
        size: Option<Integers>,
        device: PyDevice,
    ) -> Result<Object<'py>> {
        const OP: &str = "choice";
        let (len, has_size) = (len.size(OP)?, size.is_some());
        if let Some(p) = &weights {
            compute(py, size_of(p), || probabilities::expect_total_of_one(OP, p))?;
        } else if !has_size
            && device.0 == CPU
            && let Some(position) = self.single(py, |rng| rng.single_integer(0, len as i64 - 1))
        {
            return Ok(position.into_bound_py_any(py)?);
        }
        let weights = weights.as_deref().map(|weights| ("p", weights));
        finished(
            py,
            self.draw(py, (OP, device.0, size), |rng, request| rng.choice(request, len, weights, replace))?.0,
            has_size,
        )
    }

    fn _permutation(&self, py: Python<'_>, len: Integer, device: PyDevice) -> Result<Array> {
        let len = len.size("permutation")?;
        self.parts()?
            .0
            .with(py, size_on(device.0, len), |rng| rng.permutation(device.0, len))
            .map(Array::from)
    }

    fn _permuted(&self, py: Python<'_>, x: Array, axis: Integer) -> Result<Array> {
        let request = Request { op: "permuted", device: x.device(), shape: x.shape() };
        self.parts()?.0.fill(py, request, |rng, _| rng.permuted(&x, axis.0))
    }

    fn _dropout(&self, py: Python<'_>, x: Array, rate: f64) -> Result<Array> {
        let request = Request { op: "dropout", device: x.device(), shape: x.shape() };
        self.parts()?.0.fill(py, request, |rng, _| ndium_ops::nn::dropout(&x, rate, rng))
    }

    fn _shuffle(&self, py: Python<'_>, arrays: Vec<Array>, axis: Integer) -> Result<()> {
        // SAFETY: `shuffle` makes a shuffled copy of every array first, and the calls that write read only those.
        let targets = arrays.iter().map(|array| unsafe { array.target("shuffle") }).collect::<Result<_>>()?;
        self.parts()?.0.with(py, UNKNOWN, |rng| rng.shuffle(targets, axis.0))
    }
}
