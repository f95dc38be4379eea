//! Planning a program and handing it to a back end.
//!
//! The conditions of [`ndium_core::backend`] are met here. Operands are valid by the invariants of
//! [`DynRef`]. An output is new or a [`Target`], which overlaps an input only by being that input.

use ndium_core::backend::Sequence;
use ndium_core::layout::{AxisSet, broadcasts_to};
use ndium_core::plan::{Operand, Plan};
use ndium_core::{
    Address, DType, Device, Error, Layout, Op, Order, Program, Reduction, Result, Scalar, Step,
};
use ndium_cpu::CPU;
use ndium_cpu::direct::{self, Loop, Source};
use ndium_fused::Precision;
use ndium_host::interrupt;
use smallvec::SmallVec;

use crate::{Arg, DynArray, DynRef, Target, devices};

/// A finished program, and the arrays that it reads.
pub(crate) struct Work<'a> {
    pub op: &'static str,
    pub program: &'a Program,
    pub inputs: &'a [&'a DynRef],
}

impl Work<'_> {
    /// The inputs, checked to be on `device` and to broadcast to `shape`.
    #[inline]
    fn operands(&self, device: Device, shape: &[usize]) -> Result<SmallVec<[Operand<'_>; 4]>> {
        for &(step, dtype) in self.program.steps() {
            if let Step::Input(index) = step {
                assert_eq!(self.inputs[usize::from(index)].dtype(), dtype, "the program is for these inputs");
            }
        }
        for input in self.inputs {
            devices::expect_same(self.op, device, input.device())?;
            expect_broadcast(self.op, input.shape(), shape)?;
        }
        Ok(self.inputs.iter().map(|input| input.operand()).collect())
    }

    /// The device of the inputs, or the current one if there are none.
    #[inline]
    pub fn device(&self) -> Device {
        self.inputs.first().map_or_else(devices::current, |input| input.device())
    }

    #[inline]
    fn layout(&self, shape: &[usize], reduced: AxisSet) -> Layout {
        Layout::for_result(shape, reduced, self.inputs.iter().map(|input| input.layout()))
    }

    /// The results over `shape`, in a new array that is laid out like the inputs.
    #[inline]
    pub fn evaluate(&self, shape: &[usize]) -> Result<DynArray> {
        self.evaluate_as(self.device(), self.layout(shape, AxisSet::default()))
    }

    /// The results in a new array with the dense `layout`.
    #[inline]
    pub fn evaluate_as(&self, device: Device, layout: Layout) -> Result<DynArray> {
        // SAFETY: a map writes every element, and on failure the array is dropped.
        let mut output = unsafe { DynArray::uninit(device, self.program.result(), layout)? };
        self.store(output.target())?;
        Ok(output)
    }

    /// Writes the results over the elements of `target`.
    pub fn store(&self, target: Target<'_>) -> Result<()> {
        if self.program.result() != target.dtype() {
            return Err(Error::wrong_type(self.op, target.dtype(), self.program.result()));
        }
        // An operation may be a great many programs, each too small for a checkpoint of its own.
        interrupt::checkpoint();
        if let Some(source) = self.plain_source(&target) {
            // SAFETY: see the module.
            unsafe { Loop::copy(target.dtype()).run(target.address(), [source; 2], target.layout().len()) };
            return Ok(());
        }
        let inputs = self.operands(target.device(), target.shape())?;
        if target.layout().is_empty() {
            return Ok(());
        }
        // SAFETY: see the module.
        unsafe { target.device().map(self.program, &Plan::map(&inputs, target.operand())) }
    }

    /// What the program copies, if that is all it does and it needs no plan to fill `target`.
    #[inline]
    fn plain_source(&self, target: &DynRef) -> Option<Source> {
        match (self.program.steps(), self.inputs) {
            _ if !devices::is_direct(target.device()) => None,
            ([(Step::Scalar(0), _)], []) => repeated(&self.program.scalars()[0], target),
            ([(Step::Input(0), _)], [input]) => consecutive(input, target),
            _ => None,
        }
    }

    /// Combines the results over some axes of the non-empty `shape`, which are left with extent 1.
    pub fn reduce(&self, reduction: Reduction, shape: &[usize], axes: AxisSet) -> Result<DynArray> {
        let (device, dtype) = (self.device(), reduction.result(self.program.result()));
        let inputs = self.operands(device, shape)?;
        // SAFETY: see the module. A reduction writes every element.
        unsafe {
            let output = DynArray::uninit(device, dtype, self.layout(shape, axes))?;
            let plan = Plan::reduce(&inputs, output.operand(), shape, axes, reduction.is_positional());
            device.reduce(reduction, self.program, &plan)?;
            Ok(output)
        }
    }
}

/// Checks that an operand of shape `own` can be repeated to fill an output of `shape`.
#[inline]
pub(crate) fn expect_broadcast(op: &'static str, own: &[usize], shape: &[usize]) -> Result<()> {
    if broadcasts_to(own, shape) {
        return Ok(());
    }
    Err(Error::shape(op, "the second operand does not broadcast to the shape of the first", &[shape, own]))
}

/// A new array in C order, filled with a sequence that is defined for `dtype`.
pub(crate) fn generate(
    op: &'static str,
    sequence: Sequence,
    dtype: DType,
    shape: &[usize],
    device: Device,
) -> Result<DynArray> {
    // SAFETY: the sequence fills the array.
    unsafe {
        let output = DynArray::uninit(device, dtype, Layout::dense(op, shape, Order::C)?)?;
        if !output.layout().is_empty() {
            device.generate(sequence, dtype, output.address(), output.layout().len())?;
        }
        Ok(output)
    }
}

/// A host array with no axes, which holds `value`.
#[inline]
pub fn scalar(value: Scalar) -> Result<DynArray> {
    // SAFETY: the array has room for one element, which the value starts with.
    unsafe {
        let output = DynArray::uninit(CPU, value.dtype(), Layout::SCALAR)?;
        output.address().0.copy_from_nonoverlapping(value.as_ptr(), value.dtype().size());
        Ok(output)
    }
}

/// `op` on single values of one type, with the bits that arrays get, unless that takes a program.
///
/// An operation of one argument ignores the second.
#[inline]
pub fn of_values(op: Op, arguments: [Scalar; 2]) -> Option<Scalar> {
    let are_alike = arguments[0].dtype() == arguments[1].dtype();
    let kernel = Loop::find(op, arguments[0].dtype()).filter(|_| are_alike && devices::is_direct(CPU))?;
    let sources = arguments
        .each_ref()
        .map(|value| Source { address: Address(value.as_ptr().cast_mut()), repeated: false });
    let mut result = Scalar::zero(kernel.result);
    // SAFETY: each of the three has room for one element of the loop's types.
    unsafe { kernel.run(Address(result.as_mut_ptr()), sources, 1) };
    Some(result)
}

/// `x` as an argument of a loop over `model`, if it is on the host and contiguous in the same way.
#[inline(always)]
fn consecutive(x: &DynRef, model: &DynRef) -> Option<Source> {
    let alike = x.dtype() == model.dtype() && x.device() == CPU && x.layout().is_flat_like(model.layout());
    alike.then_some(Source { address: x.address(), repeated: false })
}

/// `value` as an argument of a loop over `model`, if that is contiguous.
#[inline(always)]
fn repeated(value: &Scalar, model: &DynRef) -> Option<Source> {
    let alike = value.dtype() == model.dtype() && model.layout().is_flat();
    alike.then_some(Source { address: Address(value.as_ptr().cast_mut()), repeated: true })
}

/// One operation on host arrays that are contiguous alike, which can skip the program and the plan.
pub(crate) struct Shortcut<'a> {
    kernel: &'static Loop,
    sources: [Source; 2],
    model: &'a DynRef,
}

impl<'a> Shortcut<'a> {
    /// The shortcut for `op` on `model` and, if it takes a second argument, on `other`.
    /// With `reversed`, `other` comes first.
    #[inline(always)]
    pub fn find(op: Op, model: &'a DynRef, other: &'a Arg<'a>, reversed: bool) -> Option<Shortcut<'a>> {
        let dtype = model.dtype();
        let other = match other {
            Arg::Array(other) => consecutive(other, model)?,
            Arg::Scalar(value) => repeated(value, model)?,
        };
        let own = Source { address: model.address(), repeated: false };
        let sources = if reversed { [other, own] } else { [own, other] };
        let kernel = Loop::find(op, dtype).filter(|_| devices::is_direct(model.device()))?;
        Some(Shortcut { kernel, sources, model })
    }

    /// The results in a new array, laid out as the operands are. `None` if there is no memory for it.
    #[inline(always)]
    pub fn evaluate(self) -> Option<DynArray> {
        let layout = self.model.layout();
        let buffer = ndium_cpu::memory::try_allocate(layout.len() * usize::from(self.kernel.sizes[1]))?;
        // SAFETY: see the module. The loop fills the buffer, and the layout is dense.
        unsafe {
            self.kernel.run(buffer.start(), self.sources, layout.len());
            Some(DynArray::from_buffer(buffer, CPU, self.kernel.result, layout.clone()))
        }
    }

    /// Applies `op` to `target` and `other` in place, if there is a shortcut, and tells whether it did.
    #[inline(always)]
    pub fn update(op: Op, target: &Target<'_>, other: &Arg<'_>, reversed: bool) -> bool {
        let shortcut =
            Shortcut::find(op, target, other, reversed).filter(|found| found.kernel.result == target.dtype());
        // SAFETY: see the module.
        shortcut
            .map(|found| unsafe { found.kernel.run(target.address(), found.sources, target.layout().len()) })
            .is_some()
    }
}

/// The reduction of a small contiguous host array, which can skip the program and the plan.
#[inline]
pub(crate) fn reduce_shortcut(reduction: Reduction, x: &DynRef) -> Option<Scalar> {
    let layout = x.layout();
    let in_order = if reduction.is_positional() { layout.is_contiguous(Order::C) } else { layout.is_flat() };
    if !devices::is_direct(x.device()) || !in_order {
        return None;
    }
    // SAFETY: the elements are consecutive, on the host.
    unsafe { direct::reduce(reduction, x.dtype(), x.address(), layout.len()) }
}

/// `dtype` as the fused kernels know it, if they do.
pub(crate) fn precision(dtype: DType) -> Option<Precision> {
    match dtype {
        DType::F32 => Some(Precision::Single),
        DType::F64 => Some(Precision::Double),
        _ => None,
    }
}
