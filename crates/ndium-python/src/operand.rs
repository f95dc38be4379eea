//! What can stand beside an array, and the type in which several are combined.

use ndium_core::{DType, Kind, Scalar, promotion};
use ndium_ops::mixed;
use ndium_runtime::{Formula, transfer};
use pyo3::prelude::*;

use crate::array::Array;
use crate::dtype::Type;
use crate::errors::{Result, element_error, value_error};
use crate::exchange;
use crate::lists::List;
use crate::literal::Literal;
use crate::scalar::{self, Value};
use crate::tracer::Tracer;

pub enum Operand<'a> {
    Array(&'a Array),
    /// A list, or another library's array.
    Converted(Box<Array>),
    Traced(Formula<'static>),
    /// A scalar from the host, ours or NumPy's, which has a type but no device.
    Scalar(Scalar),
    Literal(Literal),
}

impl<'a> Operand<'a> {
    /// `object`, if it is a number or like an array.
    #[inline]
    pub fn find(object: &'a Bound<'_, PyAny>) -> Result<Option<Operand<'a>>> {
        Operand::find_or(object, Operand::foreign)
    }

    /// `object` if it is ours or one of Python's numbers, and otherwise what `foreign` makes of it.
    #[inline]
    pub fn find_or(
        object: &'a Bound<'_, PyAny>,
        foreign: impl FnOnce(&Bound<'_, PyAny>) -> Result<Option<Operand<'a>>>,
    ) -> Result<Option<Operand<'a>>> {
        if let Some(array) = Array::of(object) {
            Ok(Some(Operand::Array(array)))
        } else if let Some(literal) = Literal::exact(object)? {
            Ok(Some(Operand::Literal(literal)))
        } else if let Some(value) = scalar::find(object) {
            Ok(Some(match value {
                Value::Host(value) => Operand::Scalar(value),
                Value::Device(array) => Operand::Array(array),
            }))
        } else if let Ok(tracer) = object.cast_exact::<Tracer>() {
            Ok(Some(Operand::Traced(tracer.get().formula())))
        } else if let Some(value) = scalar::host::of_numpy(object.as_borrowed()) {
            Ok(Some(Operand::Scalar(value)))
        } else {
            foreign(object)
        }
    }

    /// A list, or another library's array or number.
    pub fn foreign(object: &Bound<'_, PyAny>) -> Result<Option<Operand<'a>>> {
        Ok(match exchange::import(object, None)? {
            Some((array, _)) if array.shape().is_empty() && array.device() == ndium_runtime::devices::CPU => {
                Some(Operand::Scalar(transfer::item(&array)?))
            }
            Some((array, _)) => Some(Operand::Converted(Box::new(array))),
            None => Literal::inherited(object)?.map(Operand::Literal),
        })
    }

    /// `object`, or an error that names `op`.
    #[inline]
    pub fn new(op: &str, object: &'a Bound<'_, PyAny>) -> Result<Operand<'a>> {
        match Operand::find(object)? {
            Some(operand) => Ok(operand),
            None => element_error(format!(
                "{op}: expected an array or a number, not {}",
                object.get_type().name()?
            )),
        }
    }

    #[inline]
    pub fn array(&self) -> Option<&Array> {
        match self {
            Operand::Array(array) => Some(array),
            Operand::Converted(array) => Some(array),
            _ => None,
        }
    }

    /// The element type, unless this is a literal.
    #[inline]
    pub fn dtype(&self) -> Option<DType> {
        match self {
            Operand::Traced(formula) => Some(formula.dtype()),
            Operand::Scalar(value) => Some(value.dtype()),
            _ => self.array().map(|array| array.dtype()),
        }
    }

    /// The value, if this is a single number that belongs to no device.
    #[inline]
    pub fn number(&self) -> Option<Literal> {
        match *self {
            Operand::Scalar(value) => Some(Literal::of(value)),
            Operand::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    pub fn is_traced(&self) -> bool {
        matches!(self, Operand::Traced(_))
    }

    /// The elements in their own type. A literal has none, and takes `dtype`.
    pub fn typed(&self, dtype: DType) -> Result<Formula<'static>> {
        Ok(match self {
            Operand::Literal(literal) => literal.to_scalar(dtype)?.into(),
            Operand::Scalar(value) => (*value).into(),
            Operand::Traced(formula) => formula.clone(),
            Operand::Array(array) => array.shared().into(),
            Operand::Converted(array) => array.shared().into(),
        })
    }

    /// The elements as a `dtype`.
    pub fn formula(&self, dtype: DType) -> Result<Formula<'static>> {
        Ok(mixed::converted(self.typed(dtype)?, dtype)?)
    }

    #[inline]
    fn literal_kind(&self) -> Option<Kind> {
        if let Operand::Literal(literal) = self { Some(literal.kind()) } else { None }
    }
}

/// The type in which the operands are combined.
#[inline]
pub fn common<const N: usize>(operands: [&Operand<'_>; N]) -> DType {
    promotion::common(
        operands.iter().filter_map(|x| x.dtype()),
        operands.iter().filter_map(|x| x.literal_kind()),
    )
}

/// The type in which arrays, types and Python numbers are combined.
#[pyfunction]
pub fn result_type(items: List<Bound<'_, PyAny>>) -> Result<Type> {
    if items.0.is_empty() {
        return value_error("result_type: there must be an array or a dtype");
    }
    let List(found) = List::collect(items.0.iter().map(|item| match Operand::find(item)? {
        Some(operand) => Ok((operand.dtype(), operand.literal_kind())),
        None => Ok((Some(item.extract::<Type>()?.0), None)),
    }))?;
    Ok(Type(promotion::common(
        found.iter().filter_map(|item| item.0),
        found.iter().filter_map(|item| item.1),
    )))
}
