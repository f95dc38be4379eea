//! The stand-ins for arrays that `fuse` hands to a function, which gather its steps into a formula.

#[allow(unsafe_code)]
mod pending;

use std::sync::Arc;

use ndium_core::Kind;
use ndium_ops::Formula;
use pending::{Steps, guarded};
pub use pending::{expect_unread, lend, unseal};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::array::{Array, AsArray, length_of, tuple_text};
use crate::device::PyDevice;
use crate::dtype::{Type, name_of};
use crate::elementwise::{self as functions, Function};
use crate::errors::{Result, type_error};
use crate::gil::{self, compute};
use crate::operand::Operand;
use crate::operators::Operators;

crate::export!(trace, evaluate, guarded);

type Object<'py> = Bound<'py, PyAny>;

/// An array inside `fuse`, whose elements are not computed yet. It has at least one axis.
#[pyclass(module = "ndium._core", extends = Operators, frozen)]
pub struct Tracer {
    steps: Arc<Steps>,
    role: Role,
}

enum Role {
    /// It stands for an array of the caller's.
    Argument(Array),
    /// It stands for a new array. Each of its parts holds the token.
    Result(Arc<()>),
    /// It stands for a view of the real or imaginary parts of a result, but a write to either would miss the other.
    Part(#[expect(dead_code, reason = "it is held only to be counted")] Arc<()>),
}

impl Tracer {
    fn into_object(self, py: Python<'_>) -> Result<Object<'_>> {
        Ok(Bound::new(py, PyClassInitializer::from(Operators).add_subclass(self))?.into_any())
    }

    fn argument(py: Python<'_>, x: Array) -> Result<Object<'_>> {
        Tracer { steps: Steps::following(&x), role: Role::Argument(x) }.into_object(py)
    }

    pub fn formula(&self) -> Formula<'static> {
        self.steps.formula()
    }

    /// The real parts, or with `imaginary` the others.
    pub fn part<'py>(this: &Bound<'py, Tracer>, imaginary: bool) -> Result<Object<'py>> {
        let (py, is_complex) = (this.py(), this.get().formula().dtype().kind() == Kind::Complex);
        let token = match &this.get().role {
            _ if !is_complex && !imaginary => return Ok(this.clone().into_any()),
            Role::Argument(x) if is_complex => {
                return Tracer::argument(py, x.rearranged(|x| x.part(imaginary))?);
            }
            Role::Result(token) if is_complex => token.clone(),
            _ => Arc::default(),
        };
        let function = if imaginary { &functions::IMAG } else { &functions::REAL };
        let formula = functions::of_one(function, &Operand::Traced(this.get().formula()))?;
        Tracer { steps: Steps::taken(py, formula)?, role: Role::Part(token) }.into_object(py)
    }

    fn update(&self, function: &Function, other: &Object<'_>) -> Result<()> {
        if !matches!(&self.role, Role::Result(token) if Arc::strong_count(token) == 1) {
            return refuse_writing();
        }
        let old = self.formula();
        let new = functions::combined(
            function,
            &Operand::Traced(old.clone()),
            &Operand::new(function.name, other)?,
        )?;
        functions::expect_to_fit(function.name, new.dtype(), old.dtype())?;
        if new.shape() != old.shape() {
            let problem = "the result in place must keep the shape of the first operand";
            return Err(ndium_core::Error::shape(function.name, problem, &[old.shape(), new.shape()]).into());
        }
        self.steps.replace(other.py(), new.cast(old.dtype())?)
    }
}

pub fn evaluated(py: Python<'_>, formula: Formula<'static>) -> Result<Array> {
    let size = gil::size_on(formula.device(), formula.shape().iter().product());
    compute(py, size, || formula.evaluate()).map(Array::from)
}

/// The result of `formula`: a stand-in if it comes from one, and otherwise an array or a scalar.
pub fn finish<'py>(py: Python<'py>, formula: Formula<'static>, is_traced: bool) -> Result<Object<'py>> {
    if is_traced && !formula.shape().is_empty() {
        return Tracer { steps: Steps::taken(py, formula)?, role: Role::Result(Arc::default()) }
            .into_object(py);
    }
    Ok(evaluated(py, formula)?.into_pyobject(py)?)
}

pub fn refuse_writing<T>() -> Result<T> {
    type_error("a function under `fuse` cannot write to an array; return the new value instead")
}

/// The error for anything that needs the elements of a stand-in.
pub fn refuse_reading<T>() -> Result<T> {
    type_error(
        "a function under `fuse` can use only element-wise functions and reductions on its arrays; \
         do the rest before or after it",
    )
}

fn refuse_branching<T>() -> Result<T> {
    type_error(
        "a function under `fuse` cannot branch on an array's data or turn it into a number; use `where`",
    )
}

macro_rules! methods {
    ([$($method:ident $function:ident),+] $($others:tt)+) => {
        #[pymethods]
        impl Tracer {
            $(fn $method(&self, other: &Object<'_>) -> Result<()> {
                self.update(&functions::$function, other)
            })+
            $($others)+
        }
    };
}

methods! {
    [
        __iadd__ ADD, __isub__ SUBTRACT, __imul__ MULTIPLY, __itruediv__ DIVIDE, __ifloordiv__ FLOOR_DIVIDE,
        __imod__ REMAINDER, __iand__ AND, __ior__ OR, __ixor__ XOR, __ilshift__ SHIFT_LEFT, __irshift__ SHIFT_RIGHT
    ]

    fn __ipow__(&self, other: &Object<'_>, _modulus: Option<&Object<'_>>) -> Result<()> {
        self.update(&functions::POW, other)
    }

    #[getter]
    fn dtype(&self) -> Type {
        Type(self.formula().dtype())
    }

    #[getter]
    fn device(&self) -> PyDevice {
        PyDevice(self.formula().device())
    }

    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.formula().shape())
    }

    #[getter]
    fn ndim(&self) -> usize {
        self.formula().shape().len()
    }

    #[getter]
    fn size(&self) -> usize {
        self.formula().shape().iter().product()
    }

    fn __len__(&self) -> Result<usize> {
        length_of(self.formula().shape())
    }

    fn __repr__(&self) -> String {
        let formula = self.formula();
        let (shape, dtype) = (tuple_text(formula.shape()), name_of(formula.dtype()));
        format!("<stand-in from `fuse`, shape={shape}, dtype={dtype}>")
    }

    fn __getitem__(&self, _key: &Object<'_>) -> Result<()> {
        refuse_reading()
    }

    fn __setitem__(&self, _key: &Object<'_>, _value: &Object<'_>) -> Result<()> {
        refuse_writing()
    }

    #[pyo3(signature = (*_arguments, **_options))]
    fn __array__(&self, _arguments: &Object<'_>, _options: Option<&Object<'_>>) -> Result<()> {
        refuse_reading()
    }

    fn __bool__(&self) -> Result<bool> {
        refuse_branching()
    }

    fn __index__(&self) -> Result<i64> {
        refuse_branching()
    }
}

/// A stand-in for `x` if that is an array with axes, and otherwise `x`.
#[pyfunction]
fn trace<'py>(x: &Object<'py>) -> Result<Object<'py>> {
    let is_array = x.is_exact_instance_of::<Array>()
        || !x.is_instance_of::<Operators>()
            && x.hasattr(pyo3::intern!(x.py(), "__dlpack__"))?
            && !x.is_callable();
    if !is_array {
        return Ok(x.clone());
    }
    let array = x.extract::<Array>()?;
    if array.shape().is_empty() {
        AsArray(array).into_object(x.py())
    } else {
        Tracer::argument(x.py(), array)
    }
}

/// The elements of `x` if that is a stand-in, and otherwise `x`.
#[pyfunction]
fn evaluate<'py>(x: &Object<'py>) -> Result<Object<'py>> {
    match x.cast_exact::<Tracer>().map(Bound::get) {
        Ok(Tracer { role: Role::Argument(array), .. }) => AsArray(array.clone()).into_object(x.py()),
        Ok(tracer) => finish(x.py(), tracer.formula(), false),
        Err(_) => Ok(x.clone()),
    }
}
