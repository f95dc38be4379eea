//! What a device must provide.

use crate::plan::Plan;
use crate::primitive::{Doubt, Fused, Outcome};
use crate::{Address, Buffer, DType, Device, Operand, Primitive, Program, Result, Scalar};

/// A primitive with its operands, ready to run.
///
/// A call is *valid* for a device if these hold, as `dispatch` sees to:
///
/// 1. The primitive has [checked](Primitive::infer) the operands, and an output is not empty unless there is none.
/// 2. Every element of every operand lies, aligned, in a live allocation of that device.
/// 3. An output overlaps neither itself nor another operand, except that the only output of a map may be, element
///    for element, one of its inputs.
/// 4. Nothing else writes an operand, or reads an output, until the call returns.
/// 5. [`on_host`](Self::on_host), if there is one, is the CPU back end's routine for the primitive.
///
/// An output may be uninitialised unless the primitive [reads](Primitive::reads_outputs) it.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// The operation that the user called, for messages.
    pub op: &'static str,
    /// What is to be done.
    pub primitive: &'a Primitive<'a>,
    /// What is read.
    pub inputs: &'a [&'a Operand],
    /// What is written.
    pub outputs: &'a [&'a Operand],
    /// The CPU's code for the primitive, if it has been built. Other back ends ignore it.
    ///
    /// The caller names it, rather than the back end, so that a program links only the kernels that it can reach.
    pub on_host: Option<HostRoutine>,
}

/// Runs a call of one kind of primitive, which is valid for the CPU.
pub type HostRoutine = unsafe fn(&Call<'_>) -> Result<Report>;

/// What a back end says of a call that the device itself did not fail on.
#[derive(Debug)]
pub enum Report {
    /// The outputs are written.
    Done,
    /// The one value that the primitive gives to the host.
    Value(Scalar),
    /// The vectors whose lengths depend on the data, each with its type and length.
    Made(Vec<(Buffer, DType, usize)>),
    /// What a solver found. Its outputs are written unless it broke down.
    Solved(Outcome<Doubt>),
    /// The least index that was out of range.
    OutOfRange(i64),
    /// The back end leaves this fused primitive to its decomposition.
    Declined,
}

impl Report {
    /// Whether the outputs are written.
    #[inline(always)]
    pub fn is_complete(&self) -> bool {
        !matches!(self, Report::Solved(Err(_)) | Report::OutOfRange(_) | Report::Declined)
    }
}

/// A device: its memory, and a way to run each [`Primitive`].
///
/// The host never dereferences an [`Address`], so a device's memory need not be visible to it. Work may still be
/// running when a method returns, provided that it is ordered before all later calls, transfers and releases on that
/// device. Only what returns a value to the host has to wait.
///
/// # Safety
/// Arrays rely on each method doing all that it says: giving the memory asked for, and writing every
/// element of every output of a call that it reports complete.
pub unsafe trait Backend: Send + Sync + std::panic::RefUnwindSafe + 'static {
    /// The name that selects the device, such as `cpu` or `cuda:0`.
    fn name(&self) -> &str;

    /// Whether each call has finished when it returns, so that looking at its results stalls nothing. An operation
    /// may then try a fast method first and check it, and may make calls from several threads at once.
    fn is_synchronous(&self) -> bool {
        false
    }

    /// How many bytes an operation that goes block by block should give each block.
    fn block_bytes(&self) -> usize {
        1 << 27
    }

    /// How many copies to and from the device there have been.
    fn transfers(&self) -> Result<usize> {
        Ok(0)
    }

    /// Uninitialised memory, aligned for every element type.
    fn allocate(&self, bytes: usize) -> Result<Buffer>;

    /// Takes back memory.
    ///
    /// # Safety
    /// These were given to [`Buffer::from_device`], and the memory is no longer used.
    unsafe fn release(&self, start: Address, bytes: usize);

    /// Copies from the host. It has finished with `from` when it returns.
    ///
    /// # Safety
    /// Both have `bytes`, and nothing else uses `to`.
    unsafe fn upload(&self, from: *const u8, to: Address, bytes: usize) -> Result<()>;

    /// Copies to the host, after all earlier work. It has filled `to` when it returns.
    ///
    /// # Safety
    /// Both have `bytes`, and nothing else uses `to`.
    unsafe fn download(&self, from: Address, to: *mut u8, bytes: usize) -> Result<()>;

    /// Copies from another device without passing through the host, or returns false if it cannot.
    ///
    /// # Safety
    /// Both have `bytes`, and nothing else uses `to`.
    unsafe fn copy_from(&self, _source: Device, _from: Address, _to: Address, _bytes: usize) -> Result<bool> {
        Ok(false)
    }

    /// Waits for all earlier work, and reports a fault in it.
    fn synchronize(&self) -> Result<()>;

    /// Readies a program to run in the loops of `plan`, at any addresses and with any scalars.
    fn prepare(&'static self, program: Program, plan: Plan) -> Box<dyn Kernel>;

    /// Whether it has a kernel for `fused` on such inputs. It may still decline once it has seen their values.
    fn accepts(&self, _fused: &Fused<'_>, _inputs: &[&Operand]) -> bool {
        false
    }

    /// Runs any primitive but a program.
    ///
    /// # Safety
    /// The call is [valid](Call) for this device, which has accepted the primitive if that is fused.
    unsafe fn run(&self, call: &Call<'_>) -> Result<Report>;
}

/// A program that is ready to run on one device, for operands of given layouts.
///
/// The order in which it combines elements may depend on the plan, but not on timing or the number of threads.
pub trait Kernel: Send + Sync {
    /// Runs the program with the call's operands and scalars.
    ///
    /// # Safety
    /// The call is [valid](Call) for the device, and is of the program and the layouts that were prepared.
    unsafe fn run(&self, call: &Call<'_>) -> Result<()>;
}
