//! The host's memory: what arrays hold, and the cache of freed buffers.
//!
//! Getting fresh pages from the system costs more than computing into them, so ndium keeps the
//! memory of freed arrays of 32 KiB and more, and gives it to the next array of about that size. What lies
//! unused for three seconds goes back to the system.
//!
//! ```
//! use ndium::{Array, memory};
//!
//! drop(Array::<u8>::zeros(1 << 20));
//! assert!(memory::cached_bytes() >= 1 << 20);
//! assert!(memory::statistics().peak_bytes >= 1 << 20);
//! memory::set_cache_limit(0);
//! assert_eq!(memory::cached_bytes(), 0);
//! ```

pub use ndium_runtime::memory::{
    Statistics, cache_limit, cached_bytes, clear_cache, reset_peak, set_cache_limit, statistics,
};
