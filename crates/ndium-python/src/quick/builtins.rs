//! Built-in functions and methods that make an [attempt](super::calls), and otherwise call one that is written in Python.

use std::cell::Cell;
use std::ffi::CString;
use std::{ptr, slice};

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple, PyType};

use super::{Given, answer, calls, given, guarded};
use crate::Object;
use crate::class::Raw;
use crate::errors::{Result, value_error};

/// The arguments of a call, as Python's fast convention passes them.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub py: Python<'a>,
    /// The array whose method this is.
    receiver: Option<Given<'a>>,
    /// The named arguments follow these.
    positional: &'a [Raw],
    names: Option<Given<'a>>,
}

impl<'a> Call<'a> {
    /// Whether this is a method's.
    pub fn has_receiver(self) -> bool {
        self.receiver.is_some()
    }

    /// The arguments that are given by position.
    #[inline(always)]
    pub fn unnamed(self) -> impl Iterator<Item = Given<'a>> {
        // SAFETY: they are arguments of the call that is running.
        self.receiver.into_iter().chain(self.positional.iter().map(|&argument| unsafe { given(argument) }))
    }

    pub fn has_names(self) -> bool {
        self.names.is_some()
    }

    #[inline(always)]
    fn named(self) -> impl Iterator<Item = (Given<'a>, Given<'a>)> {
        // SAFETY: the names are a tuple, and an argument for each follows the positional ones.
        unsafe {
            let (names, values) = (
                self.names.map_or(ptr::null_mut(), |names| names.as_ptr()),
                self.positional.as_ptr_range().end,
            );
            let count = if names.is_null() { 0 } else { ffi::Py_SIZE(names) };
            (0..count).map(move |i| (given(ffi::PyTuple_GetItem(names, i)), given(values.offset(i).read())))
        }
    }

    /// The first `N` arguments, if there are no others. The first `by_position` can be given so, and those with a name by that.
    /// One that is None counts as absent.
    #[inline(always)]
    pub fn bind<const N: usize>(
        self,
        by_position: usize,
        parameters: [&str; N],
    ) -> Option<[Option<Given<'a>>; N]> {
        let (mut bound, first) = ([None; N], usize::from(self.receiver.is_some()));
        if first + self.positional.len() > by_position {
            return None;
        }
        for (i, slot) in bound.iter_mut().enumerate() {
            *slot = if i < first {
                self.receiver
            } else {
                // SAFETY: it is an argument of the call that is running.
                self.positional.get(i - first).map(|&argument| unsafe { given(argument) })
            };
        }
        for (name, value) in self.named() {
            let name = name.cast_exact::<PyString>().ok()?;
            let name = name.to_str().ok().filter(|name| !name.is_empty())?;
            let slot = &mut bound[parameters.iter().position(|&parameter| parameter == name)?];
            if slot.replace(value).is_some() {
                return None;
            }
        }
        Some(bound.map(|argument| argument.filter(|argument| !argument.is_none())))
    }

    #[inline(never)]
    fn pass_to(self, general: Given<'a>) -> PyResult<Object<'a>> {
        let named = self.names.map(|_| PyDict::new(self.py));
        for (named, (name, value)) in named.iter().cycle().zip(self.named()) {
            named.set_item(name, value)?;
        }
        general.call(PyTuple::new(self.py, self.unnamed().collect::<Vec<_>>())?, named.as_ref())
    }
}

/// What answers a call at once, if it can.
pub trait Attempt {
    fn attempt(call: Call<'_>) -> Option<Object<'_>>;

    /// The general function, and the general method.
    fn general() -> &'static General;
}

pub struct General([Cell<Raw>; 2]);

// SAFETY: only the thread that holds the GIL uses it.
unsafe impl Sync for General {}

impl General {
    pub const fn unset() -> General {
        General([const { Cell::new(ptr::null_mut()) }; 2])
    }
}

unsafe extern "C" fn enter<A: Attempt, const IS_METHOD: bool>(
    receiver: Raw,
    arguments: *const Raw,
    count: isize,
    names: Raw,
) -> Raw {
    // SAFETY: these are the arguments of the fast convention, which runs with the GIL. The general function was set before this
    // one could be reached, and is never freed.
    unsafe {
        let (py, arguments) =
            (Python::assume_attached(), if arguments.is_null() { ptr::dangling() } else { arguments });
        let (positional, names) =
            (slice::from_raw_parts(arguments, count as usize), Borrowed::from_ptr_or_opt(py, names));
        let call = Call { py, receiver: IS_METHOD.then(|| given(receiver)), positional, names };
        if let Some(result) = guarded(|| A::attempt(call)) {
            return result.into_ptr();
        }
        answer(py, call.pass_to(given(A::general().0[usize::from(IS_METHOD)].get())))
    }
}

/// Makes `general` that of `A`, and gives the function in front of it.
pub fn entry<A: Attempt>(general: &Object<'_>, is_method: bool) -> ffi::PyCFunctionFastWithKeywords {
    A::general().0[usize::from(is_method)].set(general.clone().into_ptr());
    if is_method { enter::<A, true> } else { enter::<A, false> }
}

/// A built-in function that stands for `general`, or a method of the class `owner`. It has the attempt for that name.
#[pyfunction]
#[pyo3(pass_module)]
pub fn quickened<'py>(
    module: &Bound<'py, PyModule>,
    general: &Object<'py>,
    doc: &str,
    owner: Option<&Bound<'py, PyType>>,
) -> Result<Object<'py>> {
    let name: String = general.getattr("__name__")?.extract()?;
    let Some(function) = calls::find(&name, general, owner.is_some()) else {
        return value_error(format!("there is no attempt for {name}"));
    };
    let text = |text: &str| CString::new(text).map(CString::into_raw).map_err(PyErr::from);
    let definition = Box::leak(Box::new(ffi::PyMethodDef {
        ml_name: text(&name)?,
        ml_meth: ffi::PyMethodDefPointer { PyCFunctionFastWithKeywords: function },
        ml_flags: ffi::METH_FASTCALL | ffi::METH_KEYWORDS,
        ml_doc: text(doc)?,
    }));
    let home = general.getattr("__module__")?;
    // SAFETY: the definition is never freed, and each call gives a new reference or an error.
    unsafe {
        let made = match owner {
            Some(owner) => ffi::PyDescr_NewMethod(owner.as_type_ptr(), definition),
            None => ffi::PyCFunction_NewEx(definition, module.as_ptr(), home.as_ptr()),
        };
        Ok(Bound::from_owned_ptr_or_err(module.py(), made)?)
    }
}
