//! The steps that a fused function has taken, whose inputs must stay as they were when it took them.
//!
//! A write by ndium to such an input is refused. A write by another library cannot be seen, so a step reads memory
//! that one could reach at once, unless the function is *sealed*: it has no way to call such a library on it.

use std::cell::RefCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use ndium_runtime::{DynRef, DynView, Formula, Loan};
use pyo3::prelude::*;

use crate::errors::{Result, type_error};
use crate::gil::compute_formula;

/// The steps of one tracer. They are locked only to be read or swapped, which runs no Python code.
pub struct Steps(Mutex<Formula<'static>>);

// SAFETY: a formula keeps to one thread only lest its inputs be written meanwhile, and the inputs of
// these are Python's arrays, which any thread may write at any time.
unsafe impl Send for Steps {}
// SAFETY: the formula is reached only under the lock, so sharing `Steps` needs no more than sending it does.
unsafe impl Sync for Steps {}

/// One call of a fused function.
struct Call {
    steps: Vec<Weak<Steps>>,
    /// Whether the function is sealed, or the Python function that tells. Most calls never need to know.
    is_sealed: Result<bool, Py<PyAny>>,
}

thread_local! {
    static CALL: RefCell<Option<Call>> = const { RefCell::new(None) };
}

/// How many threads are in a fused function. It is quicker to read than `CALL`.
static CALLS: AtomicUsize = AtomicUsize::new(0);

/// Whether no thread is in a fused function.
#[inline(always)]
pub fn is_idle() -> bool {
    CALLS.load(Relaxed) == 0
}

impl Steps {
    /// The elements of `x` as they are when each later step reads them.
    pub fn following(x: DynView<'static>) -> Arc<Steps> {
        Arc::new(Steps(Mutex::new(x.into())))
    }

    /// The result of `formula` as it is now.
    pub fn taken(py: Python<'_>, formula: Formula<'static>) -> Result<Arc<Steps>> {
        let steps = Arc::new(Steps(Mutex::new(secured(py, formula)?)));
        CALL.with_borrow_mut(|call| call.iter_mut().for_each(|call| call.steps.push(Arc::downgrade(&steps))));
        Ok(steps)
    }

    pub fn formula(&self) -> Formula<'static> {
        self.lock().clone()
    }

    pub fn replace(&self, py: Python<'_>, formula: Formula<'static>) -> Result<()> {
        let new = secured(py, formula)?;
        // The old one outlives the lock, so no foreign array is released under it.
        let _old = std::mem::replace(&mut *self.lock(), new);
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Formula<'static>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `formula`, or its result if another library could change that.
fn secured(py: Python<'_>, formula: Formula<'static>) -> Result<Formula<'static>> {
    if !formula.is_exposed() || is_sealed(py)? {
        Ok(formula)
    } else {
        Ok(compute_formula(py, formula, Formula::evaluate)?.into())
    }
}

fn is_sealed(py: Python<'_>) -> PyResult<bool> {
    let is_sealed = match set_sealed(false) {
        Some(Ok(known)) => known,
        Some(Err(inspect)) => inspect.bind(py).call0()?.is_truthy()?,
        None => false,
    };
    set_sealed(is_sealed);
    Ok(is_sealed)
}

/// Returns what was known before, if this thread is in a fused function.
fn set_sealed(is_sealed: bool) -> Option<Result<bool, Py<PyAny>>> {
    CALL.with_borrow_mut(|call| {
        call.as_mut().map(|call| std::mem::replace(&mut call.is_sealed, Ok(is_sealed)))
    })
}

/// Notes that the function has got hold of another library's array after all.
pub fn unseal() {
    set_sealed(false);
}

/// The steps that have yet to read `x`.
#[inline]
fn readers(x: &DynRef) -> Vec<Arc<Steps>> {
    CALL.with_borrow(|call| {
        let alive = call.iter().flat_map(|call| &call.steps).filter_map(Weak::upgrade);
        alive.filter(|steps| steps.lock().may_read(x)).collect()
    })
}

/// Refuses a write to `x` if a step has yet to read it, and would see the new values.
#[inline]
pub fn expect_unread(x: &DynRef) -> Result<()> {
    if is_idle() || readers(x).is_empty() { Ok(()) } else { refuse_writing() }
}

pub fn refuse_writing<T>() -> Result<T> {
    type_error("a function under `fuse` cannot write to an array; return the new value instead")
}

/// Lends `x` to another library, once the steps that have yet to read it have done so.
pub fn lend(py: Python<'_>, x: &DynView<'static>) -> Result<Loan> {
    let loan = x.clone().lend();
    unseal();
    readers(x).into_iter().try_for_each(|steps| steps.replace(py, steps.formula()))?;
    Ok(loan)
}

/// Calls `body` as a fused function. `inspect` tells whether it is sealed.
#[pyfunction]
pub fn guarded<'py>(body: &Bound<'py, PyAny>, inspect: Py<PyAny>) -> PyResult<Bound<'py, PyAny>> {
    // The inspection of a function covers those that it calls.
    if CALL.with_borrow(Option::is_some) {
        return body.call0();
    }
    CALL.set(Some(Call { steps: Vec::new(), is_sealed: Err(inspect) }));
    CALLS.fetch_add(1, Relaxed);
    let result = body.call0();
    CALLS.fetch_sub(1, Relaxed);
    drop(CALL.take());
    result
}
