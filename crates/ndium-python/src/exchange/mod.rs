//! Arrays from, and for, the rest of Python.

pub mod arrow;
pub mod buffer;
pub mod dlpack;
mod dlpack_abi;
pub mod interface;
mod loans;
pub mod memory;
pub mod nested;
mod owner;

use ndium_core::{DType, Device};
use ndium_runtime::transfer;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyRange, PySequence, PyString, PyTuple, PyType};

use crate::array::{Array, AsArray, Operators};
use crate::device::PyDevice;
use crate::dtype::{Type, expect_castable};
use crate::errors::{Raised, Result, element_error, value_error};
use crate::gil::{self, compute};
use crate::literal::Literal;
use crate::tracer::{self, Tracer};
use crate::{Object, pending, scalar};

/// Whether an array has memory of its own, or that of the object which it was made from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Shared,
    Copied,
}

pub fn is_list(object: &Object<'_>) -> bool {
    object.is_instance_of::<PyList>()
        || object.is_instance_of::<PyTuple>()
        || object.is_instance_of::<PyRange>()
}

/// Whether `object` takes part in NumPy's dispatch but has no memory to lend, like a Dask array or a pandas series.
///
/// Converting such an object would compute all of it in this process, or drop its labels or units.
#[pyfunction]
pub fn wraps_arrays(object: &Object<'_>) -> Result<bool> {
    let py = object.py();
    Ok(!buffer::is_offered(object)
        && !object.is_instance_of::<Operators>()
        && !object.is_instance_of::<PyType>()
        && !is_list(object)
        && Literal::exact(object)?.is_none()
        && object.hasattr(intern!(py, "__array_ufunc__"))?
        && (object.hasattr(intern!(py, "__array_priority__"))?
            || !object.hasattr(intern!(py, "__array__"))?)
        && !object.hasattr(intern!(py, "__dlpack__"))?)
}

/// `object` as an array, if it is a list or some library's array. Only a list is read as `dtype`.
pub fn import(object: &Object<'_>, dtype: Option<DType>) -> Result<Option<(Array, Origin)>> {
    let py = object.py();
    if let Some(own) = Array::of(object) {
        Ok(Some((own.clone(), Origin::Shared)))
    } else if is_list(object) {
        Ok(Some((nested::from_lists(object, dtype)?, Origin::Copied)))
    } else if let Some(value) = scalar::find(object) {
        Ok(Some((value.to_array(py)?, Origin::Copied)))
    } else {
        let found = import_foreign(object, dtype)?;
        if matches!(found, Some((_, Origin::Shared))) {
            pending::unseal();
        }
        Ok(found)
    }
}

fn import_foreign(object: &Object<'_>, dtype: Option<DType>) -> Result<Option<(Array, Origin)>> {
    let py = object.py();
    if buffer::is_offered(object) {
        expect_unmasked(object)?;
        let (x, origin) = from_buffer(object, dtype)?;
        // One of NumPy's scalars is a value, like a Python number, and not memory to share.
        let is_value =
            x.shape().is_empty() && !x.is_writable() && !object.hasattr(intern!(py, "__setitem__"))?;
        Ok(Some(if is_value { (x.copied(py)?, Origin::Copied) } else { (x, origin) }))
    } else if object.is_exact_instance_of::<Tracer>() {
        tracer::refuse_reading()
    } else if object.is_instance_of::<PyType>() {
        Ok(None)
    } else if object.hasattr(intern!(py, "__dlpack__"))? {
        match dlpack::import(object, None, None) {
            // DLPack cannot describe Arrow's gaps or its packed truth values, which Arrow converts on request.
            Err(_)
                if object.hasattr(intern!(py, "__arrow_c_array__"))?
                    && object.hasattr(intern!(py, "__array__"))? =>
            {
                from_buffer(&object.call_method0(intern!(py, "__array__"))?, dtype).map(Some)
            }
            lent => lent.map(Some),
        }
    } else if let Some(interface) = object.getattr_opt(intern!(py, "__cuda_array_interface__"))? {
        interface::import(object, &interface, true).map(Some)
    } else if object.hasattr(intern!(py, "__array__"))? {
        from_buffer(&object.call_method0(intern!(py, "__array__"))?, dtype).map(Some)
    } else if let Some(interface) = object.getattr_opt(intern!(py, "__array_interface__"))? {
        interface::import(object, &interface, false).map(Some)
    } else if let Some(items) =
        object.cast::<PySequence>().ok().filter(|_| !object.is_instance_of::<PyString>())
    {
        Ok(Some((nested::from_lists(items.to_list()?.as_any(), dtype)?, Origin::Copied)))
    } else {
        Ok(None)
    }
}

/// The array over a buffer. NumPy's arrays of objects or strings are read as their lists are, since they may hold numbers.
fn from_buffer(object: &Object<'_>, dtype: Option<DType>) -> Result<(Array, Origin)> {
    buffer::import(object).or_else(|refusal| {
        let kind = object.getattr("dtype").and_then(|dtype| dtype.getattr("kind")?.extract::<char>());
        match kind {
            Ok('O' | 'U') if refusal.is_about_elements(object.py()) => {
                Ok((nested::from_lists(&object.call_method0("tolist")?, dtype)?, Origin::Copied))
            }
            Ok('M' | 'm' | 'T') => {
                element_error(format!("ndium has no element type for {}", object.getattr("dtype")?))
            }
            _ => Err(refusal),
        }
    })
}

/// The buffer of one of NumPy's masked arrays shows the elements that it hides.
fn expect_unmasked(object: &Object<'_>) -> Result<()> {
    let py = object.py();
    match object.getattr_opt(intern!(py, "recordmask"))? {
        Some(mask) if mask.call_method0(intern!(py, "any"))?.is_truthy()? => {
            value_error("the array's mask would be lost; give the masked elements a value with `filled`")
        }
        _ => Ok(()),
    }
}

/// [`import`], which takes a number too, and fails on anything else.
pub fn convert(object: &Object<'_>, dtype: Option<DType>) -> Result<(Array, Origin)> {
    match import(object, dtype)? {
        Some(found) => Ok(found),
        None if Literal::inherited(object)?.is_some() || dtype.is_some() => {
            Ok((nested::from_lists(object, dtype)?, Origin::Copied))
        }
        None => element_error(format!("an array cannot be made of a {}", object.get_type().name()?)),
    }
}

/// `x` on `device`, copied only if it is elsewhere.
pub fn moved(py: Python<'_>, x: Array, device: Device) -> Result<Array> {
    if x.device() == device {
        Ok(x)
    } else {
        compute(py, gil::UNKNOWN, || transfer::to_device(&x, device)).map(Array::from)
    }
}

#[pyfunction]
pub fn asarray<'py>(
    object: &Object<'py>,
    dtype: Option<Type>,
    device: Option<PyDevice>,
    copy: Option<bool>,
) -> Result<Object<'py>> {
    let (py, dtype) = (object.py(), dtype.map(|dtype| dtype.0));
    if let Ok(tracer) = object.cast_exact::<Tracer>() {
        let formula = tracer.get().formula();
        let dtype = dtype.unwrap_or(formula.dtype());
        expect_castable(formula.dtype(), dtype)?;
        return match device {
            Some(PyDevice(device)) if device != formula.device() => tracer::refuse_reading(),
            // As with an array, a later update in place must reach both names.
            _ if dtype == formula.dtype() && copy != Some(true) => Ok(object.clone()),
            _ => tracer::finish(py, formula.cast(dtype)?, true),
        };
    }
    let (x, origin) = convert(object, dtype)?;
    let (dtype, device) = (dtype.unwrap_or(x.dtype()), device.map_or(x.device(), |device| device.0));
    expect_castable(x.dtype(), dtype)?;
    let is_shared = origin == Origin::Shared && (dtype, device) == (x.dtype(), x.device());
    let result = match copy {
        Some(false) if !is_shared => return value_error("asarray: a copy is needed, but copy=False"),
        Some(true) if is_shared => x.copied(py)?,
        _ if is_shared && Array::of(object).is_some() => return Ok(object.clone()),
        _ => moved(py, x.converted(py, dtype)?, device)?,
    };
    AsArray(result).into_object(py)
}

/// An argument that is an array, or that `asarray` makes one of.
impl<'py> FromPyObject<'_, 'py> for Array {
    type Error = Raised;

    #[inline]
    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<Array> {
        match Array::at(object) {
            Some(own) => Ok(own.clone()),
            None => Ok(convert(&object, None)?.0),
        }
    }
}
