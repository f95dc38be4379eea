//! Profiles, traps, and the host's memory and threads.

use std::cell::RefCell;

use ndium_host::threads;
use ndium_runtime::diagnostics::{Scope, Trap};
use ndium_runtime::memory;
use pyo3::prelude::*;

use crate::arguments::Integer;
use crate::errors::{Result, value_error};

thread_local! {
    /// The scopes that this thread is in, each under the number that its `with` block knows it by.
    static SCOPES: RefCell<Vec<(usize, Scope)>> = const { RefCell::new(Vec::new()) };
}

/// The fields of an `Entry`, in order.
type Fields = (String, String, usize, f64, usize, usize);

#[pyfunction]
pub fn start_profile(number: usize) {
    SCOPES.with_borrow_mut(|scopes| scopes.push((number, Scope::profile())));
}

#[pyfunction]
pub fn start_trap(number: usize, nan: bool, infinity: bool, inherited: bool) {
    let trap = Trap::default().nan(nan).infinity(infinity).inherited(inherited);
    SCOPES.with_borrow_mut(|scopes| scopes.push((number, Scope::trap(trap))));
}

/// Ends a scope, and returns what it recorded, as entries and as a table.
#[pyfunction]
pub fn stop_watching(number: usize) -> Result<(Vec<Fields>, String)> {
    let take = |scopes: &mut Vec<(usize, Scope)>| {
        scopes.iter().rposition(|own| own.0 == number).map(|i| scopes.remove(i))
    };
    let Some((_, scope)) = SCOPES.with_borrow_mut(take) else {
        return value_error("a profile or a trap must end on the thread that started it");
    };
    let profile = scope.recorded();
    let entries = profile.entries().iter().cloned();
    let fields = entries.map(|e| (e.name, e.device, e.calls, e.time.as_secs_f64(), e.bytes, e.transfers));
    Ok((fields.collect(), profile.to_string()))
}

#[pyfunction]
pub fn memory_statistics() -> [(&'static str, usize); 5] {
    let now = memory::statistics();
    [
        ("used_bytes", now.used_bytes),
        ("peak_bytes", now.peak_bytes),
        ("cached_bytes", now.cached_bytes),
        ("allocations", now.allocations),
        ("reuses", now.reuses),
    ]
}

#[pyfunction]
pub fn reset_peak() {
    memory::reset_peak();
}

#[pyfunction]
pub fn cache_limit() -> usize {
    memory::cache_limit()
}

#[pyfunction]
pub fn set_cache_limit(bytes: Integer) -> Result<()> {
    bytes.size("set_cache_limit").map(memory::set_cache_limit)
}

#[pyfunction]
pub fn clear_cache() {
    memory::clear_cache();
}

#[pyfunction]
pub fn num_threads() -> usize {
    threads::count()
}

#[pyfunction]
pub fn set_num_threads(count: Integer) -> Result<()> {
    const OP: &str = "set_num_threads";
    Ok(threads::set_limit(count.size(OP)?).map_err(|problem| ndium_core::Error::argument(OP, problem))?)
}
