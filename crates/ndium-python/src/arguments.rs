//! Shapes, axes and flags as arguments.

use ndium_core::layout::{AxisSet, INFER, MAX_RANK, PerAxis};
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList, PyTuple};

use crate::errors::{Raised, Result, value_error};

/// One integer, or a sequence of them with no more than an array has axes.
pub struct Integers(pub PerAxis<i128>);

impl<'py> FromPyObject<'_, 'py> for Integers {
    type Error = Raised;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<Integers> {
        if let Ok(tuple) = object.cast_exact::<PyTuple>()
            && tuple.len() <= MAX_RANK
        {
            let mut integers = PerAxis::new();
            for item in tuple.iter_borrowed() {
                integers.push(item.extract::<Integer>()?.0);
            }
            return Ok(Integers(integers));
        }
        let is_list = || object.is_instance_of::<PyTuple>() || object.is_instance_of::<PyList>();
        if object.is_exact_instance_of::<PyInt>() || !is_list() && object.len().is_err() {
            return Ok(Integers(PerAxis::from_elem(object.extract::<Integer>()?.0, 1)));
        }
        let mut integers = PerAxis::new();
        for item in object.try_iter()? {
            if integers.len() == MAX_RANK {
                return value_error(format!("an array has at most {MAX_RANK} axes"));
            }
            integers.push(item?.extract::<Integer>()?.0);
        }
        Ok(Integers(integers))
    }
}

impl Integers {
    /// The arguments of a method that takes a shape as one tuple or as several numbers.
    #[inline]
    pub fn spread(arguments: &Bound<'_, PyTuple>) -> Result<Integers> {
        if arguments.len() == 1 { arguments.get_borrowed_item(0)?.extract() } else { arguments.extract() }
    }

    /// The integers as extents or counts.
    pub fn sizes(&self, op: &str) -> Result<PerAxis<usize>> {
        self.0.iter().map(|&size| Integer(size).size(op)).collect()
    }

    /// The integers as the shape of a reshape, where -1 stands for the extent that follows from the rest.
    pub fn inferred(&self) -> Result<PerAxis<usize>> {
        self.0
            .iter()
            .map(|&size| if size == -1 { Ok(INFER) } else { Integer(size).size("reshape") })
            .collect()
    }
}

/// The named axes of `shape`, or with none named, all of them.
pub fn axes(op: &'static str, named: &Option<Integers>, shape: &[usize]) -> ndium_core::Result<AxisSet> {
    named.as_ref().map_or(Ok(AxisSet::ALL), |named| AxisSet::resolve(op, named.0.iter().copied(), shape))
}

/// Anything with `__index__`.
#[derive(Clone, Copy)]
pub struct Integer(pub i128);

impl<'py> FromPyObject<'_, 'py> for Integer {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Integer> {
        // The stable ABI reads 128 bits in several calls.
        object.extract::<i64>().map(i128::from).or_else(|_| object.extract()).map(Integer)
    }
}

impl Integer {
    /// The integer as an extent or a count.
    pub fn size(self, op: &str) -> Result<usize> {
        match isize::try_from(self.0) {
            Ok(size @ 0..) => Ok(size as usize),
            _ if self.0 < 0 => value_error(format!("{op}: a size cannot be negative, but one is {}", self.0)),
            _ => value_error(format!("{op}: a size of {} is too large to address", self.0)),
        }
    }
}

/// A flag, which as in NumPy is any object that is true or false.
#[derive(Clone, Copy)]
pub struct Truth(pub bool);

impl<'py> FromPyObject<'_, 'py> for Truth {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Truth> {
        object.is_truthy().map(Truth)
    }
}
