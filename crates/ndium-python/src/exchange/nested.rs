//! Nested lists, both ways.

use ndium_core::layout::{Index, MAX_RANK, PerAxis};
use ndium_core::{DType, Device, Error, Kind, Native, Scalar, promotion, with_type};
use ndium_ops::create;
use ndium_runtime::{Arg, DynArray, devices, diagnostics, elementwise, transfer};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyFloat, PyInt, PyString};

use super::{import, is_list};
use crate::Object;
use crate::array::Array;
use crate::dtype::expect_castable;
use crate::errors::{Raised, Result, element_error, value_error};
use crate::gil::{self, compute};
use crate::literal::Literal;
use crate::scalar::{self, Value, host};

const OP: &str = "asarray";

/// These loops hold the GIL, so they run Python's signal handlers themselves, after so many items.
const PER_SIGNAL_CHECK: usize = 1 << 10;

/// What lists hold at their deepest.
enum Leaf {
    Number(Literal),
    Scalar(Scalar),
    Array(Array),
}

impl Leaf {
    #[inline]
    fn new(object: &Object<'_>, wanted: Option<DType>) -> Result<Leaf> {
        if let Some(number) = Literal::exact(object)? {
            Ok(Leaf::Number(number))
        } else if let Some(value) = scalar::find(object) {
            Ok(match value {
                Value::Host(value) => Leaf::Scalar(value),
                Value::Device(array) => {
                    Leaf::Scalar(compute(object.py(), gil::UNKNOWN, || transfer::item(array))?)
                }
            })
        } else if let Some((array, _)) = import(object, wanted)? {
            Ok(Leaf::Array(array))
        } else if let Some(number) = Literal::inherited(object)? {
            Ok(Leaf::Number(number))
        } else if let Some(number) = wanted.map(|dtype| spelled(object, dtype)).transpose()?.flatten() {
            Ok(Leaf::Number(number))
        } else {
            element_error(format!("{OP}: an element cannot be a {}", object.get_type().name()?))
        }
    }

    #[inline]
    fn dtype(&self) -> DType {
        match self {
            Leaf::Number(Literal::Int(whole)) if *whole > i64::MAX.into() => DType::U64,
            Leaf::Number(number) => promotion::default_for(number.kind()),
            Leaf::Scalar(value) => value.dtype(),
            Leaf::Array(array) => array.dtype(),
        }
    }
}

/// What Python's own number of that kind makes of a string, a `Decimal` and the like. None is NaN.
fn spelled(object: &Object<'_>, dtype: DType) -> Result<Option<Literal>> {
    let py = object.py();
    let class = match dtype.kind() {
        Kind::Float | Kind::Complex if object.is_none() => return Ok(Some(Literal::Float(f64::NAN))),
        _ if !object.is_instance_of::<PyString>() && !object.hasattr("__float__")? => return Ok(None),
        Kind::Bool => return Ok(None),
        Kind::Float => py.get_type::<PyFloat>(),
        Kind::Complex => py.get_type::<PyComplex>(),
        _ => py.get_type::<PyInt>(),
    };
    Ok(Literal::exact(&class.call1((object,))?)?)
}

/// Writes the leading items of a list or a tuple, for as long as they are plain numbers of `T`, and tells how many.
///
/// # Safety
/// `out` has room for `len` elements.
#[inline(always)]
pub unsafe fn read_numbers<T: Native>(list: Borrowed<'_, '_, PyAny>, out: *mut T, len: usize) -> usize {
    let get = match list.get_type_ptr() {
        class if class == &raw mut ffi::PyList_Type => ffi::PyList_GetItem,
        class if class == &raw mut ffi::PyTuple_Type => ffi::PyTuple_GetItem,
        _ => return 0,
    };
    // SAFETY: no Python code runs meanwhile, so the list keeps its length and its items.
    unsafe {
        let item =
            |i: usize| host::number::<T>(Borrowed::from_ptr(list.py(), get(list.as_ptr(), i as isize)));
        let len = len.min(ffi::Py_SIZE(list.as_ptr()) as usize);
        (0..len).position(|i| item(i).map(|value| out.add(i).write(value)).is_none()).unwrap_or(len)
    }
}

/// Why a pass over the lists ended early.
enum Stop {
    /// An element needs this wider type.
    Widen(DType),
    Failed(Raised),
}

impl<E: Into<Raised>> From<E> for Stop {
    fn from(error: E) -> Stop {
        Stop::Failed(error.into())
    }
}

/// Fills a new array on the CPU, in C order.
struct Filler {
    array: DynArray,
    index: PerAxis<Index>,
    /// The number of elements so far.
    written: usize,
    may_widen: bool,
    /// That of the arrays in the lists, to which the result goes.
    device: Option<Device>,
}

impl Filler {
    /// Python code may change the lists meanwhile, so their lengths are checked as they are read.
    fn fill(&mut self, object: &Object<'_>) -> Result<(), Stop> {
        let depth = self.index.len();
        if !is_list(object) {
            return self.store(Leaf::new(object, (!self.may_widen).then(|| self.array.dtype()))?);
        }
        let Some(&extent) = self.array.shape().get(depth) else { return self.ragged() };
        let dtype = self.array.dtype();
        // Python's numbers would widen any other type.
        let is_settled = !self.may_widen || dtype == promotion::default_for(dtype.kind());
        if depth + 1 == self.array.shape().len()
            && is_settled
            && !diagnostics::is_on()
            && object.len()? == extent
        {
            // SAFETY: the array is new, dense and on the host, and this row is within its shape.
            let count = with_type!(dtype, T => unsafe { read_numbers(object.as_borrowed(), self.array.address().at::<T>(self.written), extent) });
            if count == extent {
                self.written += count;
                return Ok(object.py().check_signals()?);
            }
        }
        let mut items = object.try_iter()?;
        for position in 0..extent {
            let Some(item) = items.next() else { return self.ragged() };
            if self.written.is_multiple_of(PER_SIGNAL_CHECK) {
                object.py().check_signals()?;
            }
            self.index.push(Index::At(position as i128));
            self.fill(&item?)?;
            self.index.pop();
        }
        if items.next().is_some() { self.ragged() } else { Ok(()) }
    }

    #[inline]
    fn store(&mut self, leaf: Leaf) -> Result<(), Stop> {
        let (dtype, rest) = (self.array.dtype(), &self.array.shape()[self.index.len()..]);
        let wider = match (dtype, &leaf) {
            // Whole numbers stay whole where they can.
            (DType::I64 | DType::U64, Leaf::Number(Literal::Int(whole @ 0..)))
                if dtype == DType::U64 || *whole > i64::MAX.into() =>
            {
                DType::U64
            }
            _ => promotion::promote(dtype, leaf.dtype()),
        };
        if self.may_widen && wider != dtype {
            return Err(Stop::Widen(wider));
        }
        let leaf = match leaf {
            Leaf::Number(number) if rest.is_empty() => Leaf::Scalar(number.to_scalar(dtype)?),
            Leaf::Scalar(value) if value.dtype() != dtype => Leaf::Array(create::scalar(value)?.into()),
            other => other,
        };
        match leaf {
            Leaf::Scalar(value) if rest.is_empty() => {
                let size = dtype.size();
                // SAFETY: the array is new, dense and on the host, and the index is within its shape.
                unsafe {
                    self.array
                        .address()
                        .0
                        .add(self.written * size)
                        .copy_from_nonoverlapping(value.as_ptr(), size)
                };
                self.written += 1;
            }
            Leaf::Array(part) if part.shape() == rest => {
                expect_castable(part.dtype(), dtype)?;
                if !rest.is_empty() {
                    self.device.get_or_insert(part.device()).expect(OP, part.device())?;
                }
                let part = if part.device() == devices::CPU {
                    part
                } else {
                    transfer::to_device(&part, devices::CPU)?.into()
                };
                let mut region = self.array.view_mut().slice(&self.index)?;
                elementwise::assign_cast(region.target(), Arg::Array(&part))
                    .map_err(|error| error.during(OP))?;
                self.written += part.layout().len();
            }
            _ => return self.ragged(),
        }
        Ok(())
    }

    fn ragged(&self) -> Result<(), Stop> {
        let index: String = self
            .index
            .iter()
            .filter_map(|index| if let Index::At(i) = index { Some(format!("[{i}]")) } else { None })
            .collect();
        let shape = &self.array.shape()[self.index.len()..];
        Ok(value_error(format!("{OP}: the lists are ragged: item {index} should have the shape {shape:?}"))?)
    }
}

/// The shape that the first item at each depth implies, and the type of the first element.
fn first_elements(object: &Object<'_>, wanted: Option<DType>) -> Result<(PerAxis<usize>, DType)> {
    let (mut shape, mut item) = (PerAxis::new(), object.clone());
    while is_list(&item) {
        if shape.len() == MAX_RANK {
            return Err(Error::too_many_axes(OP, &shape).into());
        }
        shape.push(item.len()?);
        if shape.last() == Some(&0) {
            return Ok((shape, DType::F64));
        }
        item = item.get_item(0)?;
    }
    let leaf = Leaf::new(&item, wanted)?;
    if let Leaf::Array(array) = &leaf {
        shape.extend_from_slice(array.shape());
    }
    Ok((shape, leaf.dtype()))
}

/// An array of a number, or of nested lists of numbers and arrays.
///
/// Without a `dtype` it starts with the first element's, and starts again whenever one needs a wider type.
pub fn from_lists(object: &Object<'_>, dtype: Option<DType>) -> Result<Array> {
    let (shape, first) = first_elements(object, dtype)?;
    let (may_widen, mut dtype) = (dtype.is_none(), dtype.unwrap_or(first));
    loop {
        let array = create::zeros(OP, devices::CPU, &shape, dtype)?;
        let mut filler = Filler { array, index: PerAxis::new(), written: 0, may_widen, device: None };
        match filler.fill(object) {
            Ok(()) => {
                return super::moved(object.py(), filler.array.into(), filler.device.unwrap_or(devices::CPU));
            }
            Err(Stop::Widen(wider)) => dtype = wider,
            Err(Stop::Failed(error)) => return Err(error),
        }
    }
}

/// The elements as nested lists of Python's numbers.
pub fn to_lists<'py>(py: Python<'py>, x: &Array) -> Result<Object<'py>> {
    // The copy of an array that repeats elements fails at once if the lists could never fit.
    let copy = (x.device() != devices::CPU || !x.layout().is_nested())
        .then(|| super::moved(py, x.copied(py)?, devices::CPU))
        .transpose()?;
    let x = copy.as_ref().unwrap_or(x);
    // SAFETY: those are the elements of a host array. A foreign `bool` may be any byte, so it is read as one.
    unsafe {
        Ok(match x.dtype() {
            DType::Bool => listed(py, x.shape(), x.layout().strides(), x.address().at::<u8>(0), |byte| {
                Literal::Bool(byte != 0)
            }),
            dtype => {
                with_type!(dtype, T => listed(py, x.shape(), x.layout().strides(), x.address().at::<T>(0), |value| Literal::of(Scalar::new(value))))
            }
        }?)
    }
}

/// # Safety
/// The layout is that of elements from `first` on.
unsafe fn listed<'py, T: Copy>(
    py: Python<'py>,
    shape: &[usize],
    strides: &[isize],
    first: *const T,
    literal: impl Fn(T) -> Literal + Copy,
) -> PyResult<Object<'py>> {
    // SAFETY: each position is within the layout. `PyList_New` gives a new list or an error, where PyO3's own constructor would
    // panic if memory ran out, and the list takes over each reference.
    unsafe {
        let (&[extent, ref shape @ ..], &[stride, ref strides @ ..]) = (shape, strides) else {
            return number(py, literal(first.read()));
        };
        let list = Bound::from_owned_ptr_or_err(py, ffi::PyList_New(extent as isize))?;
        for i in 0..extent {
            if !shape.is_empty() || (i + 1).is_multiple_of(PER_SIGNAL_CHECK) {
                py.check_signals()?;
            }
            let start = first.wrapping_offset(i as isize * stride);
            let item = if shape.is_empty() {
                number(py, literal(start.read()))
            } else {
                listed(py, shape, strides, start, literal)
            };
            ffi::PyList_SetItem(list.as_ptr(), i as isize, item?.into_ptr());
        }
        Ok(list)
    }
}

/// PyO3's own conversions would panic where memory runs out.
#[inline(always)]
fn number(py: Python<'_>, value: Literal) -> PyResult<Object<'_>> {
    // SAFETY: each function takes any value, and returns a new reference or an error.
    unsafe {
        let object = match value {
            Literal::Bool(truth) => ffi::PyBool_FromLong(truth.into()),
            Literal::Int(value @ ..0) => ffi::PyLong_FromLongLong(value as i64),
            Literal::Int(value) => ffi::PyLong_FromUnsignedLongLong(value as u64),
            Literal::Huge(value) | Literal::Float(value) => ffi::PyFloat_FromDouble(value),
            Literal::Complex(z) => ffi::PyComplex_FromDoubles(z.re, z.im),
        };
        Bound::from_owned_ptr_or_err(py, object)
    }
}
