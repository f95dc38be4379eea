//! Nested lists, both ways.

use ndium_core::layout::{Index, MAX_RANK, PerAxis};
use ndium_core::{DType, Error, Order, Scalar, promotion};
use ndium_ops::create;
use ndium_runtime::{Arg, DynArray, devices, elementwise, transfer};
use pyo3::ffi;
use pyo3::prelude::*;

use super::{import, is_list};
use crate::Object;
use crate::array::Array;
use crate::dtype::expect_castable;
use crate::errors::{Raised, Result, type_error, value_error};
use crate::gil::{self, compute};
use crate::literal::Literal;
use crate::scalar::{self, Value};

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
    fn new(object: &Object<'_>) -> Result<Leaf> {
        if let Some(number) = Literal::exact(object)? {
            Ok(Leaf::Number(number))
        } else if let Some(value) = scalar::find(object) {
            Ok(match value {
                Value::Host(value) => Leaf::Scalar(value),
                Value::Device(array) => {
                    Leaf::Scalar(compute(object.py(), gil::UNKNOWN, || transfer::item(array))?)
                }
            })
        } else if let Some((array, _)) = import(object, None)? {
            Ok(Leaf::Array(array))
        } else if let Some(number) = Literal::inherited(object)? {
            Ok(Leaf::Number(number))
        } else {
            type_error(format!("{OP}: an element cannot be a {}", object.get_type().name()?))
        }
    }

    #[inline]
    fn dtype(&self) -> DType {
        match self {
            Leaf::Number(number) => promotion::default_for(number.kind()),
            Leaf::Scalar(value) => value.dtype(),
            Leaf::Array(array) => array.dtype(),
        }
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
}

impl Filler {
    /// Python code may change the lists meanwhile, so their lengths are checked as they are read.
    fn fill(&mut self, object: &Object<'_>) -> Result<(), Stop> {
        let depth = self.index.len();
        if !is_list(object) {
            return self.store(Leaf::new(object)?);
        }
        let Some(&extent) = self.array.shape().get(depth) else { return self.ragged() };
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
        let wider = promotion::promote(dtype, leaf.dtype());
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
fn first_elements(object: &Object<'_>) -> Result<(PerAxis<usize>, DType)> {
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
    let leaf = Leaf::new(&item)?;
    if let Leaf::Array(array) = &leaf {
        shape.extend_from_slice(array.shape());
    }
    Ok((shape, leaf.dtype()))
}

/// An array of a number, or of nested lists of numbers and arrays.
///
/// Without a `dtype` it starts with the first element's, and starts again whenever one needs a wider type.
pub fn from_lists(object: &Object<'_>, dtype: Option<DType>) -> Result<Array> {
    let (shape, first) = first_elements(object)?;
    let (may_widen, mut dtype) = (dtype.is_none(), dtype.unwrap_or(first));
    loop {
        let array = create::zeros(OP, devices::CPU, &shape, dtype)?;
        let mut filler = Filler { array, index: PerAxis::new(), written: 0, may_widen };
        match filler.fill(object) {
            Ok(()) => return Ok(filler.array.into()),
            Err(Stop::Widen(wider)) => dtype = wider,
            Err(Stop::Failed(error)) => return Err(error),
        }
    }
}

/// The elements as nested lists of Python's numbers.
pub fn to_lists<'py>(py: Python<'py>, x: &Array) -> Result<Object<'py>> {
    let packed = compute(py, gil::size_of(x), || {
        elementwise::to_order(x, Order::C).and_then(|packed| transfer::into_device(packed, devices::CPU))
    })?;
    let size = x.dtype().size();
    // SAFETY: the bytes must be initialised and unchanging, and they are those of a dense host copy that is ours alone.
    let bytes = unsafe { std::slice::from_raw_parts(packed.address().0, x.layout().len() * size) };
    Ok(listed(py, x.shape(), x.dtype(), bytes)?)
}

fn listed<'py>(py: Python<'py>, shape: &[usize], dtype: DType, bytes: &[u8]) -> PyResult<Object<'py>> {
    let Some((&extent, rest)) = shape.split_first() else {
        return number(py, Literal::of(Scalar::from_bytes(dtype, bytes)));
    };
    // SAFETY: it returns a new list or an error. PyO3's own constructor would panic where memory runs out.
    let list = unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyList_New(extent as isize))? };
    let each = bytes.len() / extent.max(1);
    for i in 0..extent {
        if i.is_multiple_of(PER_SIGNAL_CHECK) {
            py.check_signals()?;
        }
        let item = listed(py, rest, dtype, &bytes[i * each..][..each])?;
        // SAFETY: `i` is within the list that was just made, which takes over the reference.
        unsafe { ffi::PyList_SetItem(list.as_ptr(), i as isize, item.into_ptr()) };
    }
    Ok(list)
}

/// PyO3's own conversions would panic where memory runs out.
#[inline]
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
