//! The one way from a primitive to a device.
//!
//! [`dispatch`] is safe because it makes each [`Call`] valid. The primitive checks its operands, and those are live by the
//! invariants of [`DynRef`]. An output is new, or is a [`Target`], which nothing else can reach meanwhile. Only this
//! crate can make a target an input too, and does so in maps alone.

mod algebra;
pub(crate) mod direct;
mod observed;
mod outputs;
mod plans;
pub mod small;

use ndium_core::primitive::Blas;
use ndium_core::{
    Call, Device, Error, HostRoutine, Layout, MAX_OUTPUTS, Operand, Order, Primitive, Report, Result, Scalar,
};
use ndium_host::interrupt;
pub use observed::opaque;
pub use outputs::{New, Outputs, Several, Value};

use crate::{DynArray, DynRef, Target, diagnostics};

/// The arguments of [`dispatch`].
#[derive(Clone, Copy)]
pub struct Request<'a> {
    op: &'static str,
    primitive: Primitive<'a>,
    inputs: &'a [&'a Operand],
    targets: &'a [&'a Operand],
    /// Whether the one result is for the host, which an observed call needs to know to take the same route.
    wants_value: bool,
    on_host: Option<HostRoutine>,
}

/// A [`Primitive`], or a routine of the [`Blas`] as one.
///
/// The fast path of the BLAS is large, so the type says whether it can apply. Left to the optimiser, it would be inlined at
/// every use of `dispatch` before it was dropped, if it ever was. That slows every build, and links unused kernels.
pub trait Work<'a>: Copy {
    /// Whether it is known to be of the BLAS.
    const IS_BLAS: bool;

    /// The primitive.
    fn primitive(self) -> Primitive<'a>;
}

impl<'a> Work<'a> for Primitive<'a> {
    const IS_BLAS: bool = false;

    #[inline(always)]
    fn primitive(self) -> Primitive<'a> {
        self
    }
}

impl Work<'static> for Blas {
    const IS_BLAS: bool = true;

    #[inline(always)]
    fn primitive(self) -> Primitive<'static> {
        Primitive::Blas(self)
    }
}

/// What the functions under [`dispatch`] return. It fits a register, whereas moving a report or an error up through each
/// of them would take a third of a small call.
type Outcome = Result<(), Box<Error>>;

/// Runs `work` on the device of its operands. `op` is the operation that the user called.
///
/// It is inlined, so that at each use the compiler keeps only the direct path of that primitive, and one call.
///
/// # Panics
/// If the primitive makes more arrays than `outputs` has room for.
#[inline(always)]
pub fn dispatch<'a, W: Work<'a>, O: Outputs>(
    op: &'static str,
    work: W,
    inputs: &[&DynRef],
    outputs: O,
) -> Result<O::Made> {
    let primitive = work.primitive();
    let (inputs, targets, on_host) =
        (DynRef::operands(inputs), outputs.targets(), ndium_cpu::routine(&primitive));
    let request = Request { op, primitive, inputs, targets, wants_value: O::IS_VALUE, on_host };
    if !diagnostics::is_on()
        && direct::suits(request)
        && let Some(made) =
            if W::IS_BLAS { Some(O::of_blas(algebra::blas(request)?)) } else { O::direct(request) }
    {
        return Ok(made);
    }
    O::general(&{ request })
}

/// Every path but the fast one. It fills the empty `arrays` from the first, and changes the `report` unless that is to be
/// [`Report::Done`]. After an error or a panic, the arrays may only be dropped.
#[inline(never)]
fn general(request: &Request<'_>, arrays: &mut [Option<DynArray>], report: &mut Report) -> Outcome {
    let first = request.targets.first().or(request.inputs.first());
    let device = first.ok_or_else(|| Error::argument(request.op, "there is no array"))?.device;
    if let Some(other) = request.inputs.iter().chain(request.targets).find(|x| x.device != device) {
        return Err(Error::mixed_devices(request.op, device, other.device).into());
    }
    if matches!(&request.primitive, Primitive::Fused(fused) if !device.accepts(fused, request.inputs)) {
        *report = Report::Declined;
        return Ok(());
    }
    // An operation may be a great many calls, each too small for a checkpoint of its own.
    interrupt::checkpoint();
    if diagnostics::is_on() {
        observed::run(request, device, arrays, report)
    } else {
        run(request, device, arrays, report)
    }
}

/// Allocates the results, and has the device's back end fill them.
#[inline(always)]
fn run(
    request: &Request<'_>,
    device: Device,
    arrays: &mut [Option<DynArray>],
    report: &mut Report,
) -> Outcome {
    match &request.primitive.signature() {
        Some(signature) => plans::run(request, signature, device, arrays),
        None => run_unplanned(request, device, arrays, report),
    }
}

#[inline(never)]
fn run_unplanned(
    request: &Request<'_>,
    device: Device,
    arrays: &mut [Option<DynArray>],
    report: &mut Report,
) -> Outcome {
    let mut slots = arrays.iter_mut();
    request.primitive.infer(request.op, request.inputs, request.targets, |dtype, layout| {
        // SAFETY: the array is filled below, or is dropped.
        fill(slots.next().expect("there is room for each result"), unsafe {
            DynArray::uninit(device, dtype, layout)?
        });
        Ok(())
    })?;
    with_call(request, arrays, |call| {
        // SAFETY: the operands are checked, the primitive is accepted, and the outputs are not all empty.
        *report = unsafe { device.run(call)? };
        Ok(())
    })?;
    if !report.is_complete() {
        arrays.fill_with(|| None);
    }
    if let Report::Made(vectors) = report {
        for (slot, (buffer, dtype, len)) in arrays.iter_mut().zip(std::mem::take(vectors)) {
            let layout = Layout::dense(request.op, &[len], Order::C)?;
            // SAFETY: the back end has filled the buffer with so many elements.
            *slot = Some(unsafe { DynArray::from_buffer(buffer, device, dtype, layout) });
        }
        *report = Report::Done;
    }
    Ok(())
}

/// Puts an array in an empty slot. Assigning would build it elsewhere first, in case an old one had to be dropped.
#[inline(always)]
fn fill(slot: &mut Option<DynArray>, array: DynArray) {
    std::mem::forget(slot.replace(array));
}

/// Shows `run` the call whose outputs are the request's targets or else the new `arrays`, unless they are all empty.
#[inline(always)]
fn with_call(
    request: &Request<'_>,
    arrays: &[Option<DynArray>],
    run: impl FnOnce(&Call<'_>) -> Outcome,
) -> Outcome {
    let Request { op, ref primitive, inputs, targets, on_host, .. } = *request;
    let mut new: [&Operand; MAX_OUTPUTS];
    let outputs = match arrays {
        [Some(first), others @ ..] => {
            let mut count = 1;
            new = [first.operand(); _];
            for array in others.iter().flatten() {
                new[count] = array.operand();
                count += 1;
            }
            &new[..count]
        }
        _ => targets,
    };
    let has_work = outputs.is_empty() || outputs.iter().any(|output| !output.layout.is_empty());
    if has_work { run(&Call { op, primitive, inputs, outputs, on_host }) } else { Ok(()) }
}

/// The one array that `work` makes.
#[inline(always)]
pub fn evaluate<'a>(op: &'static str, work: impl Work<'a>, inputs: &[&DynRef]) -> Result<DynArray> {
    Ok(offer(op, work, inputs)?.expect("the primitive makes an array"))
}

/// [`evaluate`] for a fused primitive, or `None` if the back end leaves it to its decomposition.
#[inline(always)]
pub fn offer<'a>(op: &'static str, work: impl Work<'a>, inputs: &[&DynRef]) -> Result<Option<DynArray>> {
    dispatch(op, work, inputs, New)
}

/// Runs `work` into one target.
#[inline(always)]
pub fn store<'a>(
    op: &'static str,
    work: impl Work<'a>,
    inputs: &[&DynRef],
    target: Target<'_>,
) -> Result<Report> {
    dispatch(op, work, inputs, [target])
}

/// The one value that `work` gives.
#[inline(always)]
pub fn measure<'a>(op: &'static str, work: impl Work<'a>, inputs: &[&DynRef]) -> Result<Scalar> {
    dispatch(op, work, inputs, Value)
}
