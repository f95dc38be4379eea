//! The native methods in which `Generator` and `RandomState` differ.

use ndium_core::Scalar;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use super::parameters::{self, Family, Given, Whole};
use super::{F64, I64, Source, finished};
use crate::arguments::Integers;
use crate::array::AsArray;
use crate::dtype::Type;
use crate::errors::Result;
use crate::{Object, scalar};

/// The base of `Generator`.
#[pyclass(module = "ndium._core", extends = Source, subclass, frozen)]
pub struct ModernSource;

#[pymethods]
impl ModernSource {
    #[new]
    #[pyo3(signature = (*arguments, **options), text_signature = None)]
    fn new(arguments: &Bound<'_, PyTuple>, options: Option<&Bound<'_, PyDict>>) -> PyClassInitializer<Self> {
        PyClassInitializer::from(Source::new(arguments, options)).add_subclass(ModernSource)
    }

    /// Integers from `low` up to `high`, which comes only with `endpoint`. A single limit is the upper one.
    #[pyo3(
        signature = (low, high = None, size = None, dtype = I64, endpoint = None),
        text_signature = "($self, low, high=None, size=None, dtype='int64', endpoint=False)"
    )]
    fn integers<'py>(
        slf: &Bound<'py, Self>,
        low: Whole,
        high: Option<Whole>,
        size: Option<Integers>,
        dtype: Type,
        endpoint: Option<Object<'py>>,
    ) -> Result<Object<'py>> {
        let (py, endpoint) = (slf.py(), endpoint.map_or(Ok(false), |given| given.is_truthy())?);
        match slf.as_super().get().integers(py, ("integers", low, high, endpoint), size.as_ref(), dtype)? {
            Ok(value) => Ok(scalar::new(py, Scalar::new(value))?),
            Err(values) if size.is_some() => AsArray(values).into_object(py),
            Err(values) => Ok(values.into_bound_py_any(py)?),
        }
    }
}

/// The base of `RandomState`.
#[pyclass(module = "ndium._core", extends = Source, subclass, frozen)]
pub struct LegacySource;

impl LegacySource {
    #[inline(always)]
    fn with_extents<'py>(
        slf: &Bound<'py, Self>,
        family: &Family,
        extents: &Bound<'py, PyTuple>,
    ) -> Result<Object<'py>> {
        let size = if extents.is_empty() { None } else { Some(extents.extract()?) };
        slf.as_super().get().sample(
            slf.py(),
            family,
            &mut [Given::Number(0.0), Given::Number(1.0)],
            size,
            F64,
        )
    }
}

#[pymethods]
impl LegacySource {
    #[new]
    #[pyo3(signature = (*arguments, **options), text_signature = None)]
    fn new(arguments: &Bound<'_, PyTuple>, options: Option<&Bound<'_, PyDict>>) -> PyClassInitializer<Self> {
        PyClassInitializer::from(Source::new(arguments, options)).add_subclass(LegacySource)
    }

    /// Uniformly distributed values in `[0, 1)`, in an array with these extents.
    #[pyo3(signature = (*args))]
    fn rand<'py>(slf: &Bound<'py, Self>, args: &Bound<'py, PyTuple>) -> Result<Object<'py>> {
        LegacySource::with_extents(slf, &parameters::RANDOM, args)
    }

    /// Standard normal values, in an array with these extents.
    #[pyo3(signature = (*args))]
    fn randn<'py>(slf: &Bound<'py, Self>, args: &Bound<'py, PyTuple>) -> Result<Object<'py>> {
        LegacySource::with_extents(slf, &parameters::STANDARD_NORMAL, args)
    }

    /// Integers from `low` up to but not including `high`. A single limit is the upper one.
    #[pyo3(
        signature = (low, high = None, size = None, dtype = I64),
        text_signature = "($self, low, high=None, size=None, dtype='int64')"
    )]
    fn randint<'py>(
        slf: &Bound<'py, Self>,
        low: Whole,
        high: Option<Whole>,
        size: Option<Integers>,
        dtype: Type,
    ) -> Result<Object<'py>> {
        let py = slf.py();
        match slf.as_super().get().integers(py, ("randint", low, high, false), size.as_ref(), dtype)? {
            Ok(value) => Ok(value.into_bound_py_any(py)?),
            Err(values) if size.is_some() || dtype.0 == I64.0 => finished(py, values, size.is_some()),
            Err(values) => Ok(values.into_bound_py_any(py)?),
        }
    }
}
