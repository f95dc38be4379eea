//! Showing calls to this thread's profiles and trap. They run just as they do unobserved.

use ndium_core::primitive::{Blas, Direction, Fused, Sequence, Solver, Sparse};
use ndium_core::{Action, Device, Operand, Primitive, Program, Reduction, Report, Result, Scalar};
use ndium_cpu::CPU;

use super::{Outcome, Request, direct};
use crate::diagnostics::{self, Observer};
use crate::{DynArray, DynRef};

#[cold]
pub(super) fn run(
    request: &Request<'_>,
    device: Device,
    arrays: &mut [Option<DynArray>],
    report: &mut Report,
) -> Outcome {
    let Request { primitive, inputs, targets, .. } = *request;
    let read = [inputs, if primitive.reads_outputs(inputs) { targets } else { &[] }].concat();
    // SAFETY: what a primitive computes from is borrowed arrays.
    let observer =
        Observer::start(device, computes(&primitive).then(|| unsafe { views(&read) }), primitive.scalars())?;
    if !direct::suits(*request) || run_direct(*request, arrays, report).is_none() {
        super::run(request, device, arrays, report)?;
    }
    let written = targets.iter().copied().chain(arrays.iter().flatten().map(|array| array.operand()));
    let written: Vec<_> = written.filter(|_| report.is_complete()).collect();
    let bytes = match primitive {
        // The indexed operand has the shape of what is copied, but not its strides.
        Primitive::Gather(_) | Primitive::Scatter(_) => {
            2 * inputs[1].layout.len() * inputs[0].dtype.size() + size(&inputs[1..])
        }
        Primitive::Sparse(_, pattern) => size(&read) + size(&written) + size(&pattern.operands()),
        _ => size(&read).saturating_add(size(&written)),
    };
    let value = if let Report::Value(value) = *report { Some(value) } else { None };
    // SAFETY: the outputs of a complete call hold values.
    let written = if computes(&primitive) { unsafe { views(&written) } } else { Vec::new() };
    Ok(observer.finish(|| name(request), bytes, &written, value)?)
}

/// The fast path, but for the BLAS: the general path has the same kernels, and links them only if they are used.
fn run_direct(request: Request<'_>, arrays: &mut [Option<DynArray>], report: &mut Report) -> Option<()> {
    match request.targets {
        [] if request.wants_value => *report = Report::Value(direct::value(request)?),
        [] => arrays[0] = Some(direct::map(request)?),
        _ => direct::map_into(request)?,
    }
    Some(())
}

/// Runs `work`, which no primitive describes, so that diagnostics see it as one call and nothing within it.
///
/// It is for transfers, sparse factorisations, and operations that make their calls from several threads. `output` gives
/// the array that it has computed, if a trap should look at one.
#[inline]
pub fn opaque<R>(
    name: &str,
    device: Device,
    inputs: &[&DynRef],
    work: impl FnOnce() -> Result<R>,
    output: Option<fn(&R) -> &DynRef>,
) -> Result<R> {
    if !diagnostics::is_on() {
        return work();
    }
    let observer = Observer::start(device, output.map(|_| inputs.to_vec()), &[])?;
    let result = work()?;
    let written = output.map(|output| output(&result));
    let bytes = size(DynRef::operands(inputs)) + size(DynRef::operands(written.as_slice()));
    observer.finish(|| name.into(), bytes, written.as_slice(), None).map(|()| result)
}

/// Runs one of the [`small`](super::small) attempts, so that a profile sees it as a call if it succeeds.
///
/// Its results are then finite, which leaves nothing for a trap.
#[inline(always)]
pub fn watched<R: Written>(name: &str, inputs: &[&DynRef], attempt: impl FnOnce() -> Option<R>) -> Option<R> {
    // On the host, and with no outputs to check, observing cannot fail.
    let observer = if diagnostics::is_on() { Some(Observer::start(CPU, None, &[]).ok()?) } else { None };
    let result = attempt()?;
    if let Some(observer) = observer {
        observer.finish(|| name.into(), size(DynRef::operands(inputs)) + result.bytes(), &[], None).ok()?;
    }
    Some(result)
}

/// The results of an attempt.
pub trait Written {
    /// The size of the arrays among them.
    fn bytes(&self) -> usize;
}

impl Written for Scalar {
    fn bytes(&self) -> usize {
        0
    }
}

impl Written for DynArray {
    fn bytes(&self) -> usize {
        size(&[self.operand()])
    }
}

impl Written for (DynArray, Option<DynArray>) {
    fn bytes(&self) -> usize {
        self.0.bytes() + self.1.as_ref().map_or(0, Written::bytes)
    }
}

impl<const N: usize> Written for [DynArray; N] {
    fn bytes(&self) -> usize {
        self.iter().map(Written::bytes).sum()
    }
}

/// # Safety
/// The operands uphold the invariants of a [`DynRef`].
unsafe fn views<'a>(operands: &[&'a Operand]) -> Vec<&'a DynRef> {
    // SAFETY: that is the caller's condition.
    operands.iter().map(|x| unsafe { DynRef::of(x) }).collect()
}

/// The bytes in some operands, with each element once however often it is repeated.
fn size(operands: &[&Operand]) -> usize {
    let len = |x: &Operand| {
        x.layout
            .axes()
            .filter(|&(extent, stride)| extent == 0 || stride != 0)
            .map(|axis| axis.0)
            .product::<usize>()
    };
    operands.iter().fold(0, |bytes, x| bytes.saturating_add(len(x) * x.dtype.size()))
}

/// Whether it can make NaN or infinity. The others only move values, or refuse such results themselves.
fn computes(primitive: &Primitive<'_>) -> bool {
    match primitive {
        Primitive::Gather(_) | Primitive::Scatter(_) | Primitive::Generate(_) | Primitive::Compress => false,
        Primitive::Sort(_)
        | Primitive::Fused(Fused::Top { .. })
        | Primitive::Search(_)
        | Primitive::Blas(Blas::Copy | Blas::Swap | Blas::Extreme(_)) => false,
        // An extreme is one of the values, or the infinity that stands for an empty group.
        Primitive::Fused(Fused::Groups { reduction, .. }) => {
            matches!(reduction, Reduction::Sum | Reduction::Product)
        }
        Primitive::Solver(solver, _) => matches!(solver, Solver::Det { .. }),
        _ => true,
    }
}

/// What the request is called in a profile.
fn name(request: &Request<'_>) -> String {
    let name = match request.primitive {
        Primitive::Program(..) | Primitive::Map(_) | Primitive::Reduce(..) => {
            return request
                .primitive
                .program(request.op, request.inputs)
                .map_or_else(|_| request.op.into(), |found| name_of(&found.0));
        }
        Primitive::Scan(reduction, _) => return format!("cumulative_{}", reduction.name()),
        Primitive::Gather(_) => "gather",
        Primitive::Scatter(_) => "scatter",
        Primitive::Generate(Sequence::Ramp) => "arange",
        Primitive::Generate(_) => "random",
        Primitive::Sort(sort) => {
            if sort.indices {
                "argsort"
            } else {
                "sort"
            }
        }
        Primitive::Search(_) => "search",
        Primitive::Compress => "compress",
        Primitive::Fourier(transform) => match transform.direction {
            Direction::Forward => "fft",
            Direction::Inverse => "ifft",
            Direction::FromReal => "rfft",
            Direction::ToReal => "irfft",
        },
        Primitive::Blas(blas) => blas.name(),
        Primitive::Solver(solver, _) => solver.name(),
        Primitive::Sparse(Sparse::Product(..), _) => "sparse_product",
        Primitive::Sparse(Sparse::Substitute(_), _) => "sparse_substitute",
        Primitive::Fused(_) => request.op,
    };
    name.into()
}

/// A program by its operations, such as `add`, `fused(multiply, add)` or `sum(square)`.
fn name_of(program: &Program) -> String {
    let mut names = Vec::new();
    for step in program.steps() {
        let name = match step.action() {
            Action::Select => Some("select"),
            Action::Apply(op) => Some(op.name()),
            _ => None,
        };
        names.extend(name.filter(|name| !names.contains(name)));
    }
    match (program.outputs().iter().find_map(|output| output.reduction), &names[..]) {
        (Some(reduction), []) => reduction.name().into(),
        (Some(reduction), _) => format!("{}({})", reduction.name(), names.join(", ")),
        (None, []) if program.inputs().count() == 0 => "fill".into(),
        (None, []) if program.steps().iter().any(|step| step.action() == Action::Cast) => "cast".into(),
        (None, []) => "copy".into(),
        (None, [only]) => (*only).into(),
        (None, _) => format!("fused({})", names.join(", ")),
    }
}
