//! What a device must provide.
//!
//! A back end runs finished jobs. Broadcasting, type rules and argument checks are behind it, so
//! each `unsafe` method has these conditions:
//!
//! 1. Every element that the job describes lies in a live allocation of this device, aligned.
//! 2. No job is empty, and its types are ones that the method is defined for.
//! 3. An output overlaps neither itself nor an input. Only in a map, a scan or a Fourier transform may it
//!    be, element for element, one of the inputs.
//! 4. Nothing else writes the operands, or reads the output, until the method returns.
//!
//! An output may be uninitialised unless the job reads it.
//!
//! The host never dereferences an [`Address`], so a device's memory need not be visible to it. Work
//! may still be running when a method returns, provided that it is ordered before all later jobs,
//! transfers and releases on that device. Only what returns a value to the host has to wait.

mod blas;
mod fourier;
mod ordering;
mod sequence;
mod solvers;
mod sparse;

pub use blas::{Blas, Diagonal, Factor, Matrices, Routine, Side, Storage, Structured, Triangle, Vector};
pub use fourier::{Direction, Fourier, Transform};
pub use ordering::{Answer, Blocks, Compress, Scan, Search, Sort};
pub use sequence::{Law, Parameter, Sequence, Stream};
pub use solvers::{Breakdown, Doubt, Form, Outcome, Solvers, Triangular};
pub use sparse::{Compressed, SparseProduct};

use crate::plan::Plan;
use crate::{Address, Buffer, DType, Program, Reduction, Result};

/// A device: its memory, and the primitives from which every operation is composed.
///
/// # Safety
/// Arrays rely on each method doing all that it says: giving the memory asked for, and writing every
/// element of an output.
#[allow(clippy::missing_safety_doc, reason = "the module states the conditions once")]
pub unsafe trait Backend: Send + Sync + std::panic::RefUnwindSafe + 'static {
    /// The name that selects the device, such as `cpu` or `cuda:0`.
    fn name(&self) -> &str;

    /// Uninitialised memory, aligned for every element type.
    fn allocate(&self, bytes: usize) -> Result<Buffer>;

    /// Takes back what was given to [`Buffer::from_device`].
    unsafe fn release(&self, start: Address, bytes: usize);

    /// Copies from the host. It has finished with `from` when it returns.
    unsafe fn upload(&self, from: *const u8, to: Address, bytes: usize) -> Result<()>;

    /// Copies to the host, after all earlier work. It has filled `to` when it returns.
    unsafe fn download(&self, from: Address, to: *mut u8, bytes: usize) -> Result<()>;

    /// Waits for all earlier work, and reports a fault in it.
    fn synchronize(&self) -> Result<()>;

    /// Stores the result of `program` in each element of the plan's output.
    unsafe fn map(&self, program: &Program, plan: &Plan) -> Result<()>;

    /// Combines the results of `program` over the plan's reduced loops.
    ///
    /// The order of combining may depend on the plan, but not on timing or the number of threads.
    unsafe fn reduce(&self, reduction: Reduction, program: &Program, plan: &Plan) -> Result<()>;

    /// Copies elements that indices choose. It returns the least index out of range, if any is.
    unsafe fn gather(&self, job: &Gather<'_>) -> Result<Option<i64>>;

    /// [`gather`](Self::gather) with the indices choosing places in the output.
    ///
    /// Where several choose one place, the last in the order of the plan's loops is stored.
    unsafe fn scatter(&self, job: &Gather<'_>) -> Result<Option<i64>>;

    /// Writes `len` consecutive values of a sequence.
    unsafe fn generate(&self, sequence: Sequence, dtype: DType, to: Address, len: usize) -> Result<()>;

    /// Sorts rows, or finds the places that sort them.
    unsafe fn sort(&self, job: &Sort<'_>) -> Result<()>;

    /// Looks values up in a sorted row.
    unsafe fn search(&self, job: &Search) -> Result<()>;

    /// Combines each element with those before it.
    unsafe fn scan(&self, job: &Scan) -> Result<()>;

    /// Copies what a mask chooses into a new buffer, and returns that with the number of elements.
    unsafe fn compress(&self, job: &Compress) -> Result<(Buffer, usize)>;

    /// Multiplies a dense matrix by a sparse one.
    unsafe fn sparse_product(&self, job: &SparseProduct) -> Result<()>;

    /// The device's products.
    fn blas(&self) -> &dyn Blas;

    /// The device's decompositions.
    fn solvers(&self) -> &dyn Solvers;

    /// The device's Fourier transforms.
    fn fourier(&self) -> &dyn Fourier;
}

/// A copy in which each output element comes from `index * stride` bytes beyond its place in the source.
#[derive(Clone, Copy, Debug)]
pub struct Gather<'a> {
    /// A map whose input 0 is the source at index 0, and whose input 1 holds the indices as `i64`.
    pub plan: &'a Plan,
    /// The number of valid indices.
    pub extent: usize,
    /// The distance between the source's elements at consecutive indices, in bytes.
    pub stride: isize,
    /// Whether a negative index counts from the end, rather than being out of range.
    pub wraps: bool,
    /// Whether no place is written twice, so that the order of the copies is free. It is so in any gather.
    pub distinct: bool,
}
