//! The scalar classes: what a reduction or a full index gives.
//!
//! A scalar cannot change, so it can be hashed and shared, and `+=` rebinds its name. One from the host holds its
//! value and belongs to no device. One from a GPU holds an array with no axes, and waits only when it is read.

mod derived;

use ndium_core::{DType, Kind, Scalar};
use ndium_ops::create;
use ndium_runtime::devices::CPU;
use pyo3::ffi;
use pyo3::prelude::*;

use crate::array::{Array, AsArray, Operators};
use crate::errors::Result;
use crate::{Object, cushion};

/// A number with an element type, as a reduction or `x[i, j]` gives it.
///
/// It is immutable and hashable, and has the attributes and methods of an array with no axes.
/// From the CPU, one of `float64` is a `float`, and once NumPy is imported the others are its scalars too.
#[pyclass(name = "Scalar", module = "ndium", extends = Operators, subclass, frozen, mapping)]
pub struct PyScalar;

/// The scalars whose class derives from no other kind of number.
#[pyclass(module = "ndium._core", extends = PyScalar, subclass, frozen)]
pub struct Stored(Value<Box<Array>>);

/// What a scalar holds.
pub enum Value<A> {
    Host(Scalar),
    /// Nothing else reaches its element, and nothing may write it.
    Device(A),
}

/// Each kind has a class, for the sake of Python's `numbers` and of `__index__`.
macro_rules! kinds {
    ($($class:ident $name:literal: $kinds:pat,)+) => {
        $(
            #[doc = concat!("A `Scalar` of the kind `", $name, "`.")]
            #[pyclass(name = $name, module = "ndium._core", extends = Stored, frozen)]
            pub struct $class;
        )+

        fn stored(py: Python<'_>, dtype: DType, value: Value<Box<Array>>) -> PyResult<Object<'_>> {
            let base = PyClassInitializer::from(Operators).add_subclass(PyScalar).add_subclass(Stored(value));
            match dtype.kind() {
                $($kinds => Bound::new(py, base.add_subclass($class)).map(Bound::into_any),)+
            }
        }

        pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
            module.add_class::<PyScalar>()?;
            $(module.add_class::<$class>()?;)+
            derived::register(module)
        }
    };
}

kinds! {
    BoolScalar "Bool": Kind::Bool,
    IntegerScalar "Integer": Kind::Signed | Kind::Unsigned,
    FloatScalar "Floating": Kind::Float,
    ComplexScalar "Complex": _,
}

/// The scalar with this value.
#[inline]
pub fn new(py: Python<'_>, value: Scalar) -> PyResult<Object<'_>> {
    derived::new(py, value)?.map_or_else(|| stored(py, value.dtype(), Value::Host(value)), Ok)
}

/// The element of `x`, which has no axes. On a GPU, the scalar shares it.
fn of(py: Python<'_>, x: Array) -> PyResult<Object<'_>> {
    let dtype = x.dtype();
    assert!(x.shape().is_empty());
    if x.device() != CPU {
        cushion::expect_whole(py)?;
        return stored(py, dtype, Value::Device(Box::new(Array::read_only(x.shared()))));
    }
    // SAFETY: the checks above leave an array with no axes on the host, whose address is that of its one element.
    new(py, Scalar::from_bytes(dtype, unsafe { std::slice::from_raw_parts(x.address().0, dtype.size()) }))
}

/// What `object` holds, if it is a scalar.
#[inline]
pub fn find<'a>(object: &'a Object<'_>) -> Option<Value<&'a Array>> {
    if let Some(value) = derived::find(object) {
        return Some(Value::Host(value));
    } else if !object.is_instance_of::<Stored>() {
        return None;
    }
    Some(match &object.cast::<Stored>().ok()?.get().0 {
        Value::Host(value) => Value::Host(*value),
        Value::Device(array) => Value::Device(array),
    })
}

/// Whether `object` is a scalar of integers.
#[inline]
pub fn is_integer(object: &Object<'_>) -> bool {
    object.is_exact_instance_of::<IntegerScalar>() || derived::dtype_of(object).is_some_and(DType::is_integer)
}

/// Whether `object * n` repeats it, as for a list. Such a class has no product of numbers.
pub fn repeats(object: &Object<'_>) -> bool {
    // SAFETY: the class must be alive, and the object keeps it so. Both numbers are slots of the stable ABI.
    let has = |slot| unsafe { !ffi::PyType_GetSlot(object.get_type_ptr(), slot).is_null() };
    has(ffi::Py_sq_repeat) && !has(ffi::Py_nb_multiply)
}

impl Value<&Array> {
    /// A new array with no axes.
    pub fn to_array(&self, py: Python<'_>) -> Result<Array> {
        match self {
            Value::Host(value) => Ok(create::scalar(*value)?.into()),
            Value::Device(array) => array.copied(py),
        }
    }
}

/// A result that has been computed. With no axes, it is a scalar.
impl<'py> IntoPyObject<'py> for Array {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    #[inline]
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if self.shape().is_empty() { of(py, self) } else { Ok(AsArray(self).into_object(py)?) }
    }
}
