//! Letting other Python threads run while an operation does, and Python's signal handlers too.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use ndium_core::Device;
use ndium_host::{interrupt, shortage};
use ndium_runtime::devices::CPU;
use ndium_runtime::{DynRef, Formula};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::errors::Result;

/// From this many elements, the GIL is released. Getting it back can take milliseconds if another
/// thread is busy, which a few microseconds of work would not repay.
pub const LARGE: usize = 1 << 14;

/// The size of work that may be large whatever its operands are.
pub const UNKNOWN: usize = usize::MAX;

thread_local! {
    /// Whether Python runs its signal handlers on this thread, once that is known.
    static IS_MAIN: Cell<Option<bool>> = const { Cell::new(None) };
    /// What a handler has raised, until the work has stopped.
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// The size of work on `len` elements. Another device can make the host wait for any of it.
#[inline]
pub fn size_on(device: Device, len: usize) -> usize {
    if device == CPU { len } else { UNKNOWN }
}

/// The size of one pass over `x`.
#[inline]
pub fn size_of(x: &DynRef) -> usize {
    size_on(x.device(), x.layout().len())
}

/// The size of work on each pair of elements.
pub fn size_of_pairs(a: &DynRef, b: &DynRef) -> usize {
    size_of(a).saturating_mul(b.layout().len())
}

/// Runs `work`. If its `size` is large, it runs without the GIL, and stops when a signal handler raises an exception,
/// as that of Ctrl-C does.
///
/// No work changes threads. As in [`Python::detach`], `Send` is what keeps Python's objects out of it.
#[inline]
pub fn compute<R>(
    py: Python<'_>,
    size: usize,
    work: impl FnOnce() -> ndium_core::Result<R> + Send,
) -> Result<R> {
    // SAFETY: `Python` and `Bound` are not `Send`, so `work` holds neither.
    unsafe { run(py, size, work) }
}

/// [`compute`] for one pass that overwrites an array. It always ends, so no array is left half old and half new.
#[inline]
pub fn overwrite<R>(
    py: Python<'_>,
    size: usize,
    work: impl FnOnce() -> ndium_core::Result<R> + Send,
) -> Result<R> {
    compute(py, size, || interrupt::uninterrupted(work))
}

/// [`compute`] for work on a formula, which is not `Send`, with the size of one pass over it.
#[inline]
pub fn compute_formula<'a, R>(
    py: Python<'_>,
    formula: Formula<'a>,
    work: impl FnOnce(Formula<'a>) -> ndium_core::Result<R> + Send,
) -> Result<R> {
    let len = formula.shape().iter().fold(1, |len, &extent| extent.max(1).saturating_mul(len));
    compute_formula_sized(py, size_on(formula.device(), len), formula, work)
}

/// [`compute_formula`] for work of another `size`.
#[inline]
pub fn compute_formula_sized<'a, R>(
    py: Python<'_>,
    size: usize,
    formula: Formula<'a>,
    work: impl FnOnce(Formula<'a>) -> ndium_core::Result<R> + Send,
) -> Result<R> {
    // SAFETY: `work` is `Send`, and so is all that a formula holds: steps, numbers and the owners of arrays.
    unsafe { run(py, size, || work(formula)) }
}

/// # Safety
/// `work` holds nothing that needs the GIL: no `Python` and no `Bound`.
#[inline]
unsafe fn run<R>(py: Python<'_>, size: usize, work: impl FnOnce() -> ndium_core::Result<R>) -> Result<R> {
    if size < LARGE {
        return Ok(work()?);
    }
    let (mut work, mut outcome) = (Some(work), None);
    // SAFETY: the closure holds only `work`, which the caller vouches needs no GIL, and room for its result.
    unsafe { detached(py, &mut || outcome = work.take().map(|work| work())) }?;
    Ok(outcome.expect("the work has ended")?)
}

/// # Safety
/// `work` holds nothing that needs the GIL.
unsafe fn detached(py: Python<'_>, work: &mut dyn FnMut()) -> PyResult<()> {
    struct SameThread<T>(T);

    // SAFETY: its one value goes into `detach`, which runs its closure on the calling thread.
    unsafe impl<T> Send for SameThread<T> {}

    impl<T> SameThread<T> {
        fn get(self) -> T {
            self.0
        }
    }

    let (is_main, work) = (is_main_thread(py)?, SameThread(work));
    let run = move || {
        let work = work.get();
        if is_main {
            return interrupt::listen(handler_raises, work);
        }
        work();
        Ok(())
    };
    match py.detach(|| panic::catch_unwind(AssertUnwindSafe(run))) {
        Ok(Ok(())) => Ok(()),
        Ok(Err(interrupt::Interrupted)) => Err(RAISED.take().expect("only an exception stops the work")),
        Err(payload) => match shortage::message_of(&*payload) {
            Some(message) => Err(PyMemoryError::new_err(message.clone())),
            None => panic::resume_unwind(payload),
        },
    }
}

fn handler_raises() -> bool {
    let raised = Python::try_attach(|py| py.check_signals().err()).flatten();
    raised.map(|error| RAISED.set(Some(error))).is_some()
}

fn is_main_thread(py: Python<'_>) -> PyResult<bool> {
    if let Some(is_main) = IS_MAIN.get() {
        return Ok(is_main);
    }
    let threading = py.import("threading")?;
    let is_main =
        threading.call_method0("main_thread")?.getattr("ident")?.eq(threading.call_method0("get_ident")?)?;
    IS_MAIN.set(Some(is_main));
    Ok(is_main)
}

/// The thread that forked is the child's main one.
#[pyfunction]
fn forked() {
    IS_MAIN.set(Some(true));
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    // A process may have given up the right to read it by the time `is_main_thread` needs it.
    py.import("threading")?;
    // Windows has no forks.
    if let Some(register) = py.import("os")?.getattr_opt("register_at_fork")? {
        register.call((), Some(&[("after_in_child", wrap_pyfunction!(forked, py)?)].into_py_dict(py)?))?;
    }
    Ok(())
}
