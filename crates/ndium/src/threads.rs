//! How many threads an operation uses.

use ndium_host::threads;

use crate::{Error, OrPanic};

/// Sets the most threads that one operation on the CPU uses, from now on and for the whole process. Zero goes back to the
/// default: `NDIUM_NUM_THREADS`, or else `OMP_NUM_THREADS`, `RAYON_NUM_THREADS` or the number of cores.
///
/// Inside a rayon pool, an operation stays in that pool and uses no more threads than it has. Elsewhere ndium uses a pool of
/// its own, so rayon's global pool is yours to configure at any time.
///
/// ```
/// ndium::set_num_threads(1);
/// assert_eq!(ndium::num_threads(), 1);
/// ```
///
/// # Panics
/// Beyond 4,096.
#[track_caller]
pub fn set_num_threads(count: usize) {
    threads::set_limit(count).map_err(|problem| Error::argument("set_num_threads", problem)).or_panic()
}

/// The most threads that an operation started here would use, the calling one included.
#[doc(alias = "get_num_threads")]
pub fn num_threads() -> usize {
    threads::count()
}
