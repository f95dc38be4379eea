//! Python's own numbers, which have a kind but no precision.

use ndium_core::{Complex, DType, Kind, Scalar, with_type};
use ndium_ops::Real;
use ndium_runtime::diagnostics;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyFloat, PyInt};

use crate::errors::{Result, type_error, value_error};
use crate::type_names::name_of;

#[derive(Clone, Copy, PartialEq)]
pub enum Literal {
    Bool(bool),
    Int(i128),
    /// An integer that no element type holds exactly.
    Huge(f64),
    Float(f64),
    Complex(Complex<f64>),
}

impl Literal {
    /// `object`, if its type is exactly one of Python's numbers.
    #[inline]
    pub fn exact(object: &Bound<'_, PyAny>) -> PyResult<Option<Literal>> {
        if let Ok(float) = object.cast_exact::<PyFloat>() {
            return Ok(Some(Literal::Float(float.value())));
        }
        let is_number = object.is_exact_instance_of::<PyInt>()
            || object.is_exact_instance_of::<PyBool>()
            || object.is_exact_instance_of::<PyComplex>();
        if is_number { Literal::inherited(object) } else { Ok(None) }
    }

    /// `object`, if it is one of Python's numbers or of a subclass.
    pub fn inherited(object: &Bound<'_, PyAny>) -> PyResult<Option<Literal>> {
        Ok(Some(if let Ok(truth) = object.cast::<PyBool>() {
            Literal::Bool(truth.is_true())
        } else if object.is_instance_of::<PyInt>() {
            match object.extract::<i64>().map(i128::from).or_else(|_| object.extract::<u64>().map(i128::from))
            {
                Ok(value) => Literal::Int(value),
                Err(_) => Literal::Huge(object.extract()?),
            }
        } else if let Ok(float) = object.cast::<PyFloat>() {
            Literal::Float(float.value())
        } else if let Ok(z) = object.cast::<PyComplex>() {
            Literal::Complex(Complex::new(z.real(), z.imag()))
        } else {
            return Ok(None);
        }))
    }

    /// The value of an element, which loses nothing.
    #[inline(always)]
    pub fn of(value: Scalar) -> Literal {
        match value.dtype().kind() {
            Kind::Bool => Literal::Bool(value.get()),
            Kind::Float => Literal::Float(value.to_complex().re),
            _ => with_type!(integer, value.dtype(), T => Literal::Int(value.get::<T>().into()))
                .unwrap_or_else(|| Literal::Complex(value.to_complex())),
        }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Literal::Bool(_) => Kind::Bool,
            Literal::Int(_) | Literal::Huge(_) => Kind::Signed,
            Literal::Float(_) => Kind::Float,
            Literal::Complex(_) => Kind::Complex,
        }
    }

    #[inline]
    pub fn to_complex(self) -> Complex<f64> {
        match self {
            Literal::Bool(truth) => f64::from(u8::from(truth)).into(),
            Literal::Int(value) => (value as f64).into(),
            Literal::Huge(value) | Literal::Float(value) => value.into(),
            Literal::Complex(z) => z,
        }
    }

    /// The real and the imaginary part.
    pub fn parts(self) -> [Real; 2] {
        let z = self.to_complex();
        match self {
            Literal::Bool(truth) => [truth.into(), 0].map(Real::Whole),
            Literal::Int(value) => [value, 0].map(Real::Whole),
            _ => [z.re, z.im].map(Real::Float),
        }
    }

    /// The infinity of the same sign, which lies beyond every integer, as one that is out of their range does.
    pub fn to_infinity(self) -> Scalar {
        Scalar::new(f64::INFINITY.copysign(self.to_complex().re))
    }

    /// The value as a `dtype`. A float is rounded or truncated to it, but must be within its range if
    /// that is an integer type.
    #[inline]
    pub fn to_scalar(self, dtype: DType) -> Result<Scalar> {
        let whole = match (self, dtype.kind()) {
            (_, Kind::Bool) => return Ok(Scalar::new(self.to_complex() != Complex::ZERO)),
            (Literal::Complex(_), Kind::Signed | Kind::Unsigned | Kind::Float) => {
                return type_error(format!("a complex number cannot be converted to {}", name_of(dtype)));
            }
            (_, Kind::Float | Kind::Complex) => return Ok(diagnostics::rounded(self.to_complex(), dtype)?),
            (Literal::Int(value), _) => value,
            (Literal::Huge(_), _) => i128::MAX,
            (Literal::Float(value), _) if value.is_nan() => {
                return value_error(format!("NaN cannot be converted to {}", name_of(dtype)));
            }
            _ => self.to_complex().re as i128,
        };
        let fitted = with_type!(integer, dtype, T => T::try_from(whole).ok().map(Scalar::new)).flatten();
        fitted.ok_or_else(|| {
            let value = if let Literal::Int(value) = self {
                value.to_string()
            } else {
                format!("{:?}", self.to_complex().re)
            };
            PyOverflowError::new_err(format!("{value} is out of range for {}", name_of(dtype))).into()
        })
    }
}

impl<'py> IntoPyObject<'py> for Literal {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self {
            Literal::Bool(truth) => truth.into_bound_py_any(py),
            Literal::Int(value @ ..0) => (value as i64).into_bound_py_any(py),
            Literal::Int(value) => (value as u64).into_bound_py_any(py),
            Literal::Huge(value) | Literal::Float(value) => value.into_bound_py_any(py),
            Literal::Complex(z) => Ok(PyComplex::from_doubles(py, z.re, z.im).into_any()),
        }
    }
}
