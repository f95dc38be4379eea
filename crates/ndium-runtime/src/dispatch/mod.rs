//! The one way from a primitive to a device.
//!
//! [`dispatch`] is safe because it makes each [`Call`] valid. The primitive checks its operands, and those are live by the
//! invariants of [`DynRef`]. An output is new, or is a [`Target`], which nothing else can reach meanwhile. Only this
//! crate can make a target an input too, and does so in maps alone.

mod direct;
mod observed;
mod plans;

use ndium_core::{
    Call, Device, Error, HostRoutine, Layout, MAX_OUTPUTS, Operand, Order, Primitive, Report, Result, Scalar,
};
use ndium_host::interrupt;
pub use observed::opaque;

use crate::{DynArray, DynRef, Target, diagnostics, transfer};

/// Where a primitive's results go.
pub enum Outputs<'a, 't> {
    /// Into new arrays.
    New,
    /// Into existing ones.
    Into(&'a mut [Target<'t>]),
    /// To the host, as a [`Report::Value`]. There must be a single element.
    Value,
}

/// What a primitive gave.
pub struct Results<const N: usize> {
    /// The new arrays, and then `None`. There are none unless the report is complete.
    pub arrays: [Option<DynArray>; N],
    /// What the back end said.
    pub report: Report,
}

/// The arguments of [`dispatch`].
#[derive(Clone, Copy)]
struct Request<'a> {
    op: &'static str,
    primitive: Primitive<'a>,
    inputs: &'a [&'a Operand],
    targets: &'a [&'a Operand],
    wants_value: bool,
    on_host: Option<HostRoutine>,
}

/// Runs `primitive` on the device of its operands. `op` is the operation that the user called.
///
/// It is inlined, so that at each use the compiler keeps only the direct path of that primitive, and one call.
///
/// # Panics
/// If the primitive makes more than `N` arrays.
#[inline(always)]
pub fn dispatch<const N: usize>(
    op: &'static str,
    primitive: Primitive<'_>,
    inputs: &[&DynRef],
    outputs: Outputs<'_, '_>,
) -> Result<Results<N>> {
    let (targets, wants_value) = match &outputs {
        Outputs::Into(targets) => (Target::operands(targets), false),
        outputs => (&[][..], matches!(outputs, Outputs::Value)),
    };
    let on_host = ndium_cpu::routine(&primitive);
    let request = Request { op, primitive, inputs: DynRef::operands(inputs), targets, wants_value, on_host };
    if !diagnostics::is_on()
        && let Some((mut array, report)) = direct::run(request)?
    {
        return Ok(Results { arrays: std::array::from_fn(|_| array.take()), report });
    }
    let mut arrays = [const { None }; N];
    let report = general(&{ request }, &mut arrays)?;
    Ok(Results { arrays, report })
}

#[inline(never)]
fn general(request: &Request<'_>, arrays: &mut [Option<DynArray>]) -> Result<Report> {
    let mut devices = request.inputs.iter().chain(request.targets).map(|operand| operand.device);
    let first = request.targets.first().or(request.inputs.first());
    let device = first.ok_or_else(|| Error::argument(request.op, "there is no array"))?.device;
    devices.try_for_each(|other| device.expect(request.op, other))?;
    if matches!(&request.primitive, Primitive::Fused(fused) if !device.accepts(fused, request.inputs)) {
        return Ok(Report::Declined);
    }
    // An operation may be a great many calls, each too small for a checkpoint of its own.
    interrupt::checkpoint();
    let report = if diagnostics::is_on() {
        observed::run(request, device, arrays)
    } else {
        run(request, device, arrays)
    }?;
    match arrays {
        [Some(array), ..] if request.wants_value => transfer::item(array).map(Report::Value),
        _ => Ok(report),
    }
}

/// Allocates the results, and has the device's back end fill them.
#[inline]
fn run(request: &Request<'_>, device: Device, arrays: &mut [Option<DynArray>]) -> Result<Report> {
    match request.primitive.signature() {
        Some(signature) => plans::run(request, signature, device, arrays).map(|()| Report::Done),
        None => run_unplanned(request, device, arrays),
    }
}

fn run_unplanned(request: &Request<'_>, device: Device, arrays: &mut [Option<DynArray>]) -> Result<Report> {
    let mut slots = arrays.iter_mut();
    request.primitive.infer(request.op, request.inputs, request.targets, |dtype, layout| {
        // SAFETY: the array is filled below, or is dropped.
        *slots.next().expect("there is room for each result") =
            Some(unsafe { DynArray::uninit(device, dtype, layout)? });
        Ok(())
    })?;
    // SAFETY: the operands are checked, the primitive is accepted, and the outputs are not all empty.
    let report =
        with_call(request, arrays, |call| unsafe { device.run(call) }).unwrap_or(Ok(Report::Done))?;
    let Report::Made(vectors) = report else {
        if !report.is_complete() {
            arrays.fill_with(|| None);
        }
        return Ok(report);
    };
    for (slot, (buffer, dtype, len)) in arrays.iter_mut().zip(vectors) {
        // SAFETY: the back end has filled the buffer with so many elements.
        *slot = Some(unsafe {
            DynArray::from_buffer(buffer, device, dtype, Layout::dense(request.op, &[len], Order::C)?)
        });
    }
    Ok(Report::Done)
}

/// Shows `run` the call whose outputs are the request's targets or else the new `arrays`, unless they are all empty.
#[inline(always)]
fn with_call<R>(
    request: &Request<'_>,
    arrays: &[Option<DynArray>],
    run: impl FnOnce(&Call<'_>) -> R,
) -> Option<R> {
    let Request { op, primitive, inputs, targets, on_host, .. } = *request;
    let new: [&Operand; MAX_OUTPUTS];
    let outputs = match arrays {
        [Some(first), ..] => {
            new = std::array::from_fn(|i| arrays.get(i).and_then(Option::as_ref).unwrap_or(first).operand());
            &new[..arrays.iter().flatten().count()]
        }
        _ => targets,
    };
    let has_work = outputs.is_empty() || outputs.iter().any(|output| !output.layout.is_empty());
    has_work.then(|| run(&Call { op, primitive, inputs, outputs, on_host }))
}

/// The one array that `primitive` makes.
#[inline(always)]
pub fn evaluate(op: &'static str, primitive: Primitive<'_>, inputs: &[&DynRef]) -> Result<DynArray> {
    Ok(offer(op, primitive, inputs)?.expect("the primitive makes an array"))
}

/// [`evaluate`] for a fused primitive, or `None` if the back end leaves it to its decomposition.
#[inline(always)]
pub fn offer(op: &'static str, primitive: Primitive<'_>, inputs: &[&DynRef]) -> Result<Option<DynArray>> {
    let Results { arrays: [array], .. } = dispatch(op, primitive, inputs, Outputs::New)?;
    Ok(array)
}

/// Runs `primitive` into one target.
#[inline(always)]
pub fn store(
    op: &'static str,
    primitive: Primitive<'_>,
    inputs: &[&DynRef],
    target: Target<'_>,
) -> Result<Report> {
    Ok(dispatch::<0>(op, primitive, inputs, Outputs::Into(&mut [target]))?.report)
}

/// The one value that `primitive` gives.
#[inline(always)]
pub fn measure(op: &'static str, primitive: Primitive<'_>, inputs: &[&DynRef]) -> Result<Scalar> {
    match dispatch::<1>(op, primitive, inputs, Outputs::Value)?.report {
        Report::Value(value) => Ok(value),
        _ => unreachable!("the primitive gives a value"),
    }
}
