//! The tracers that `fuse` hands to a function in place of arrays, which gather its steps into a formula.

use std::sync::Arc;

use ndium_core::{Error, Function, Kind, Op};
use ndium_ops::mixed;
use ndium_runtime::Formula;
use pyo3::prelude::*;

use crate::Object;
use crate::array::{Array, AsArray, Operators};
use crate::dtype::expect_to_fit;
use crate::errors::{Result, type_error};
use crate::gil::compute_formula;
use crate::pending::{Steps, refuse_writing};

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
        Tracer { steps: Steps::following(x.shared()), role: Role::Argument(x) }.into_object(py)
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
                return Tracer::argument(py, x.part(imaginary)?);
            }
            Role::Result(token) if is_complex => token.clone(),
            _ => Arc::default(),
        };
        let formula = mixed::unary(
            Function::of(if imaginary { Op::ImagPart } else { Op::RealPart }),
            this.get().formula(),
        )?;
        Tracer { steps: Steps::taken(py, formula)?, role: Role::Part(token) }.into_object(py)
    }

    /// Replaces the elements with what `change` makes of them, as the in-place operator `name` does.
    pub fn replace(
        &self,
        py: Python<'_>,
        name: &'static str,
        change: impl FnOnce(Formula<'static>) -> Result<Formula<'static>>,
    ) -> Result<()> {
        if !matches!(&self.role, Role::Result(token) if Arc::strong_count(token) == 1) {
            return refuse_writing();
        }
        let (old, new) = (self.formula(), change(self.formula())?);
        expect_to_fit(name, new.dtype(), old.dtype())?;
        if new.shape() != old.shape() {
            let problem = "the result in place must keep the shape of the first operand";
            return Err(Error::shape(name, problem, &[old.shape(), new.shape()]).into());
        }
        self.steps.replace(py, new.cast(old.dtype())?)
    }
}

pub fn evaluated(py: Python<'_>, formula: Formula<'static>) -> Result<Array> {
    compute_formula(py, formula, Formula::evaluate).map(Array::from)
}

/// The result of `formula`: a tracer if it comes from one, and otherwise an array or a scalar.
pub fn finish<'py>(py: Python<'py>, formula: Formula<'static>, is_traced: bool) -> Result<Object<'py>> {
    if is_traced && !formula.shape().is_empty() {
        return Tracer { steps: Steps::taken(py, formula)?, role: Role::Result(Arc::default()) }
            .into_object(py);
    }
    Ok(evaluated(py, formula)?.into_pyobject(py)?)
}

/// The error for anything that needs the elements of a tracer.
pub fn refuse_reading<T>() -> Result<T> {
    type_error(
        "a function under `fuse` can use only element-wise functions and reductions on its arrays; \
         do the rest before or after it",
    )
}

/// A tracer for `x` if that is an array with axes, and otherwise `x`.
#[pyfunction]
pub fn trace<'py>(x: &Object<'py>) -> Result<Object<'py>> {
    let is_array = Array::of(x).is_some()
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

/// The elements of `x` if that is a tracer, and otherwise `x`.
#[pyfunction]
pub fn evaluate<'py>(x: &Object<'py>) -> Result<Object<'py>> {
    match x.cast_exact::<Tracer>().map(Bound::get) {
        Ok(Tracer { role: Role::Argument(array), .. }) => AsArray(array.clone()).into_object(x.py()),
        Ok(tracer) => finish(x.py(), tracer.formula(), false),
        Err(_) => Ok(x.clone()),
    }
}
