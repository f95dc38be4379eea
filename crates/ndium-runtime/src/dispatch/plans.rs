//! The cache of plans.
//!
//! Checking a program, planning its loops and choosing its kernels takes several times as long as running it on a few
//! hundred elements. None of that depends on addresses or on the values of scalars, so each thread keeps its recent ones.

use std::cell::Cell;

use ndium_core::primitive::Signature;
use ndium_core::{DType, Device, Kernel, Layout, Operand, Output, Result, Step};
use ndium_cpu::CPU;
use ndium_host::tuning::memory::PLAN_SETS;

use super::{Outcome, Request, direct, fill, with_call};
use crate::DynArray;

/// An element-wise primitive, prepared for operands of some types and layouts on one device.
struct Prepared {
    hash: u64,
    device: Device,
    word: u64,
    steps: Box<[Step]>,
    outputs: Box<[Output]>,
    inputs: Box<[(DType, Layout)]>,
    targets: Box<[(DType, Layout)]>,
    results: Box<[(DType, Layout)]>,
    /// None, if the outputs are empty.
    kernel: Option<Box<dyn Kernel>>,
}

/// The entries whose hashes end alike, the newer first. One that is running is taken out, since a signal handler may
/// come back here meanwhile.
type Set = [Cell<Option<Box<Prepared>>>; 2];

thread_local! {
    static PLANS: [Set; PLAN_SETS] = const { [const { [const { Cell::new(None) }; _] }; _] };
}

/// Runs an element-wise request whose operands are on `device`, and leaves any new results in `arrays`.
#[inline(always)]
pub(super) fn run(
    request: &Request<'_>,
    signature: &Signature<'_>,
    device: Device,
    arrays: &mut [Option<DynArray>],
) -> Outcome {
    if device == CPU && signature.steps.is_empty() && direct::small(request, arrays).is_some() {
        return Ok(());
    }
    let mix = |hash: u64, word: u64| hash.rotate_left(29) ^ word.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let steps = signature.steps.iter().fold(0, |hash: u64, step| hash.wrapping_add(step.word()));
    let mut hash = mix(mix(0, signature.word), steps);
    for operands in [request.inputs, request.targets] {
        hash =
            operands.iter().fold(hash, |hash, x| mix(hash, x.layout.fingerprint() ^ (x.dtype as u64) << 24));
    }
    // A thread that is exiting has no cache.
    let Ok(set) =
        PLANS.try_with(|plans| &raw const plans[(hash >> (u64::BITS - PLAN_SETS.ilog2())) as usize])
    else {
        return run_once(request, signature, device, arrays);
    };
    // SAFETY: the thread's cache was alive just now, and is dropped only between the destructors of its locals.
    let set = unsafe { &*set };
    let (way, prepared) =
        match find(set, |known| known.hash == hash && known.suits(request, signature, device)) {
            Some(found) => found,
            None => {
                let prepared = Prepared::new(request, signature, device, hash)?;
                set[1].set(set[0].take().or_else(|| set[1].take()));
                (0, prepared)
            }
        };
    let outcome = prepared.run(request, arrays);
    set[way].set(Some(prepared));
    outcome
}

#[cold]
fn run_once(
    request: &Request<'_>,
    signature: &Signature<'_>,
    device: Device,
    arrays: &mut [Option<DynArray>],
) -> Outcome {
    Prepared::new(request, signature, device, 0)?.run(request, arrays)
}

#[inline(always)]
fn are_same(known: &[(DType, Layout)], given: &[&Operand]) -> bool {
    known.len() == given.len()
        && known.iter().zip(given).all(|(known, x)| known.0 == x.dtype && known.1 == x.layout)
}

/// Takes out the entry that `suits`, with its number in the set.
#[inline(always)]
fn find(set: &Set, suits: impl Fn(&Prepared) -> bool) -> Option<(usize, Box<Prepared>)> {
    for (way, slot) in set.iter().enumerate() {
        match slot.take() {
            Some(known) if suits(&known) => return Some((way, known)),
            other => slot.set(other),
        }
    }
    None
}

impl Prepared {
    #[cold]
    fn new(
        request: &Request<'_>,
        signature: &Signature<'_>,
        device: Device,
        hash: u64,
    ) -> Result<Box<Prepared>> {
        let planned = request.primitive.plan(request.op, request.inputs, request.targets)?;
        let describe = |operands: &[&Operand]| operands.iter().map(|x| (x.dtype, x.layout.clone())).collect();
        Ok(Box::new(Prepared {
            hash,
            device,
            word: signature.word,
            steps: signature.steps.into(),
            outputs: signature.outputs.into(),
            inputs: describe(request.inputs),
            targets: describe(request.targets),
            results: planned.results.into_boxed_slice(),
            kernel: planned.work.map(|(program, plan)| device.backend().prepare(program, plan)),
        }))
    }

    #[inline(always)]
    fn suits(&self, request: &Request<'_>, signature: &Signature<'_>, device: Device) -> bool {
        self.device == device
            && *signature == Signature { word: self.word, steps: &self.steps, outputs: &self.outputs }
            && are_same(&self.inputs, request.inputs)
            && are_same(&self.targets, request.targets)
    }

    #[inline(always)]
    fn run(&self, request: &Request<'_>, arrays: &mut [Option<DynArray>]) -> Outcome {
        for (slot, (dtype, layout)) in arrays[..self.results.len()].iter_mut().zip(&self.results) {
            let buffer = DynArray::allocate(self.device, layout.len() * dtype.size())?;
            // SAFETY: the kernel fills the array unless that is empty, and on failure it is dropped.
            fill(slot, unsafe { DynArray::from_buffer(buffer, self.device, *dtype, layout.clone()) });
        }
        let Some(kernel) = &self.kernel else { return Ok(()) };
        // SAFETY: the operands have the types and layouts that were checked and prepared for.
        with_call(request, arrays, |call| unsafe { kernel.run(call) }.map_err(Box::new))
    }
}
