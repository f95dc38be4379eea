//! The scalar classes: what a reduction or a full index gives.
//!
//! A scalar cannot change, so it can be hashed and shared, and `+=` rebinds its name. One from the host holds its
//! value and belongs to no device. One from a GPU holds an array with no axes, and waits only when it is read.

pub mod host;

use ndium_core::{DType, Kind, Scalar, with_type};
use ndium_ops::create;
use ndium_runtime::devices::CPU;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::array::{Array, AsArray, Operators};
use crate::errors::Result;
use crate::{Object, class, cushion};

/// A number with an element type, as a reduction or `x[i, j]` gives it.
///
/// It is immutable and hashable, and has the attributes and methods of an array with no axes.
/// From the CPU, one of `float64` is a `float`, and once NumPy is imported the others are its scalars too.
#[pyclass(name = "Scalar", module = "ndium", extends = Operators, subclass, frozen, mapping)]
pub struct PyScalar;

/// What a scalar holds.
pub enum Value<A> {
    Host(Scalar),
    /// Nothing else reaches its element, and nothing may write it.
    Device(A),
}

/// Each kind has a class, for the sake of Python's `numbers` and of `__index__`, and under that one for a GPU's scalars.
macro_rules! kinds {
    ($($class:ident $name:literal, $on_gpu:ident: $kinds:pat,)+) => {
        $(
            #[doc = concat!("A `Scalar` of the kind `", $name, "`.")]
            #[pyclass(name = $name, module = "ndium._core", extends = PyScalar, subclass, frozen, mapping)]
            pub struct $class;

            /// A `Scalar` that is on a GPU.
            #[pyclass(module = "ndium._core", extends = $class, frozen)]
            struct $on_gpu(Array);
        )+

        /// The class of the kind of `dtype`.
        pub fn kind_class(py: Python<'_>, dtype: DType) -> Bound<'_, PyType> {
            match dtype.kind() {
                $($kinds => py.get_type::<$class>(),)+
            }
        }

        fn on_gpu(py: Python<'_>, x: Array) -> PyResult<Object<'_>> {
            let base = PyClassInitializer::from(Operators).add_subclass(PyScalar);
            match x.dtype().kind() {
                $($kinds => Bound::new(py, base.add_subclass($class).add_subclass($on_gpu(x))).map(Bound::into_any),)+
            }
        }

        #[inline]
        fn find_on_gpu<'a>(object: &'a Object<'_>) -> Option<&'a Array> {
            $(if let Ok(scalar) = object.cast_exact::<$on_gpu>() {
                return Some(&scalar.get().0);
            })+
            None
        }

        pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
            $(module.add_class::<$class>()?;)+
            module.add_class::<PyScalar>()
        }
    };
}

kinds! {
    BoolScalar "Bool", GpuBool: Kind::Bool,
    IntegerScalar "Integer", GpuInteger: Kind::Signed | Kind::Unsigned,
    FloatScalar "Floating", GpuFloating: Kind::Float,
    ComplexScalar "Complex", GpuComplex: _,
}

/// The scalar with this value.
#[inline]
pub fn new(py: Python<'_>, value: Scalar) -> PyResult<Object<'_>> {
    class::made(with_type!(value.dtype(), T => host::new(py, value.get::<T>())))
}

/// The element of `x`, which has no axes. On a GPU, the scalar shares it.
fn of(py: Python<'_>, x: Array) -> PyResult<Object<'_>> {
    assert!(x.shape().is_empty());
    if x.device() != CPU {
        cushion::expect_whole(py)?;
        return on_gpu(py, Array::read_only(x.shared()));
    }
    // SAFETY: the checks above leave an array with no axes on the host, whose address is that of its one element.
    class::made(unsafe { host::read(py, x.dtype(), x.address().0) })
}

/// What `object` holds, if it is a scalar.
#[inline]
pub fn find<'a>(object: &'a Object<'_>) -> Option<Value<&'a Array>> {
    host::find(object.as_borrowed()).map(Value::Host).or_else(|| find_on_gpu(object).map(Value::Device))
}

/// Whether `object` is a scalar of integers.
#[inline]
pub fn is_integer(object: &Object<'_>) -> bool {
    object.is_exact_instance_of::<GpuInteger>()
        || host::dtype_of(object.as_borrowed()).is_some_and(DType::is_integer)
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
