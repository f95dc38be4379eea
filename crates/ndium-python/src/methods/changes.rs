//! Changes to an array object itself, and not to its elements.

use ndium_core::layout::{Index, PerAxis};
use ndium_core::{Layout, Order};
use ndium_ops::create;
use ndium_runtime::{Arg, elementwise};
use pyo3::exceptions::PyAttributeError;

use crate::Object;
use crate::arguments::Integers;
use crate::array::{Array, object};
use crate::errors::{Result, value_error};
use crate::gil::{self, compute};

/// `this.shape = shape`, where `x` is what `this` holds.
pub fn set_shape(this: &Object<'_>, x: &Array, shape: Integers) -> Result<()> {
    let shape = x.layout().infer_shape("shape", &shape.inferred()?)?;
    if x.layout().reshape(&shape).is_none() {
        return Err(PyAttributeError::new_err("that shape needs a copy; use `reshape`").into());
    }
    object::change(this, x.reshape(&shape)?);
    Ok(())
}

pub fn set_writable(this: &Object<'_>, x: &Array, writable: bool) -> Result<()> {
    let base = object::base(this);
    let Some(changed) = x.with_writable(writable, base.as_ref().and_then(Array::of)) else {
        return value_error("setflags: the array's memory is read-only, or some of its elements coincide");
    };
    object::change(this, changed);
    Ok(())
}

/// With `checked`, the size cannot change while something else refers to the array.
pub fn resize(this: &Object<'_>, shape: Integers, checked: bool) -> Result<()> {
    const OP: &str = "resize";
    let (Some(x), shape) = (Array::of(this).cloned(), shape.sizes(OP)?) else { return Ok(()) };
    // The elements keep their order in memory.
    let is_reversed = !x.layout().is_contiguous(Order::C);
    let turned = |x: Array| if is_reversed { x.reversed_axes() } else { x };
    let shape: PerAxis<_> = if is_reversed { shape.into_iter().rev().collect() } else { shape };
    let len = Layout::dense(OP, &shape, Order::C)?.len();
    if !x.layout().is_flat() {
        return value_error("resize: the array is not contiguous");
    } else if len == x.layout().len() {
        object::change(this, turned(turned(x).reshape(&shape)?));
        return Ok(());
    } else if !x.is_own() || object::base(this).is_some() || !x.is_writable() {
        return value_error("resize: the array is read-only, or does not own its memory; use `ndium.resize`");
    } else if checked && object::is_shared(this) {
        return value_error(
            "resize: something else refers to the array; use `ndium.resize`, or refcheck=False",
        );
    }
    let (old, kept) = (turned(x.clone()), [Index::between(0, len.min(x.layout().len()))]);
    let old = old.reshape(&[x.layout().len()])?.slice(&kept)?;
    let new = compute(this.py(), gil::size_on(x.device(), len), || {
        let mut new = create::zeros(OP, x.device(), &[len], x.dtype())?;
        elementwise::assign(new.view_mut().slice(&kept)?.target(), Arg::Array(&old))?;
        new.reshape(&shape)
    })?;
    if object::is_shared(this) {
        object::change(this, turned(new.into()));
    } else {
        // SAFETY: it has no base. A call that had borrowed what it holds would have a reference to it.
        unsafe { object::replace(this, turned(new.into())) };
    }
    Ok(())
}
