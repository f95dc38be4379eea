//! Finding where the time goes, and where NaN comes from. [`memory`](crate::memory) has the host's statistics.
//!
//! Both tools see the jobs that this thread hands to any device, so an operation that is composed of several shows
//! as those. They nest, and cost nothing measurable while they are off.

use ndium_runtime::diagnostics::Scope;
pub use ndium_runtime::diagnostics::{Entry, Profile, Trap};

/// Runs `work`, and returns its result with the calls, time, bytes and transfers of each kind of job.
///
/// The host waits for a GPU after each job, so that the time is that job's own.
///
/// ```
/// use ndium::{Array, diagnostics};
///
/// let a = Array::<f32>::ones([100, 100]);
/// let (_, profile) = diagnostics::profile(|| a.matmul(&a).matmul(&a).exp());
/// println!("{profile}");
/// let gemm = profile.entries().iter().find(|entry| entry.name == "gemm").unwrap();
/// assert_eq!((gemm.calls, gemm.bytes), (2, 2 * 3 * 40_000));
/// ```
pub fn profile<R>(work: impl FnOnce() -> R) -> (R, Profile) {
    let scope = Scope::profile();
    (work(), scope.recorded())
}

/// Runs `work`, and stops it at the first job that produces NaN or infinity.
///
/// That operation fails as it does on any mistake: it panics at the caller's line, or returns
/// [`Error::Trapped`](crate::Error::Trapped) if it is fallible. One that works in place has by then written its result.
///
/// ```
/// use ndium::array;
/// use ndium::diagnostics::{Trap, trap};
///
/// let x = array![1.0, -1.0f64];
/// let error = trap(Trap::default(), || x.lazy().log().try_eval()).unwrap_err();
/// assert_eq!(error.to_string(), "log produced NaN, in a result of 2 f64 on cpu");
/// assert!(trap(Trap::default().infinity(false), || &x / 0.0).is_infinite().all());
/// ```
pub fn trap<R>(trap: Trap, work: impl FnOnce() -> R) -> R {
    let _scope = Scope::trap(trap);
    work()
}
