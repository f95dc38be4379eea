//! The CPU as a [`Backend`].

use std::ptr;

use ndium_core::plan::Plan;
use ndium_core::primitive::{Fused, Scan};
use ndium_core::{
    Address, Backend, Buffer, Call, Device, Error, HostRoutine, Kernel, Operand, Primitive, Program, Report,
    Result,
};
use ndium_host::processor::Processor;
use ndium_host::tuning;

use crate::{blas, engine, fused, gather, memory, ordering, scan, sequence};

static BACKEND: &dyn Backend = &Cpu;

/// The host's processor and memory.
pub const CPU: Device = Device::new(&BACKEND);

struct Cpu;

// SAFETY: each method hands its call to a module that completes it.
unsafe impl Backend for Cpu {
    fn name(&self) -> &str {
        "cpu"
    }

    fn is_synchronous(&self) -> bool {
        true
    }

    fn block_bytes(&self) -> usize {
        tuning::fused::block_bytes(Processor::active())
    }

    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        memory::allocate(bytes)
    }

    unsafe fn release(&self, start: Address, bytes: usize) {
        // SAFETY: the buffer came from `allocate`, and is no longer used.
        unsafe { memory::release(start, bytes) }
    }

    unsafe fn upload(&self, from: *const u8, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: both are so many bytes of host memory, and nothing else uses the second.
        unsafe { ptr::copy_nonoverlapping(from, to.0, bytes) };
        Ok(())
    }

    unsafe fn download(&self, from: Address, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the conditions are the same in both directions.
        unsafe { self.upload(from.0, Address(to), bytes) }
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    fn prepare(&'static self, program: Program, plan: Plan) -> Box<dyn Kernel> {
        engine::prepare(&program, plan)
    }

    fn accepts(&self, fused: &Fused<'_>, inputs: &[&Operand]) -> bool {
        fused::accepts(fused, inputs)
    }

    unsafe fn run(&self, call: &Call<'_>) -> Result<Report> {
        let missing = || Error::unsupported(call.op, CPU, "ndium was built without its feature");
        // SAFETY: the call is valid, so the routine is that of its primitive.
        unsafe { call.on_host.ok_or_else(missing)?(call) }
    }
}

/// The code for a primitive, to go in its [`Call`]. Where the variant is known, the linker can drop that of the others.
#[inline(always)]
pub fn routine(primitive: &Primitive<'_>) -> Option<HostRoutine> {
    macro_rules! routines {
        ($call:ident; $($(#[$feature:meta])? $pattern:pat => $body:expr,)+) => {
            match *primitive {
                $($(#[$feature])? #[allow(unused_variables)] $pattern => {
                    #[inline(never)]
                    unsafe fn run($call: &Call<'_>) -> Result<Report> {
                        let $pattern = *$call.primitive else { unreachable!("the routine is of another primitive") };
                        // SAFETY: the call is valid, which is the condition of each of these.
                        unsafe { $body }
                    }
                    Some(run)
                })+
                _ => None,
            }
        };
    }
    routines! { call;
        Primitive::Gather(indexing) => Ok(gather::run::<false>(indexing.rule(), call)),
        Primitive::Scatter(indexing) => Ok(gather::run::<true>(indexing.rule(), call)),
        Primitive::Compress => ordering::compress(call.inputs[0], call.inputs.get(1).copied()),
        Primitive::Blas(routine) => blas(routine, call.inputs, call.outputs).map(|value| value.map_or(Report::Done, Report::Value)),
        Primitive::Fused(primitive) => fused::run(primitive, call),
        #[cfg(feature = "linalg")]
        Primitive::Solver(solver, batch) => crate::solvers::run(solver, batch, call).map(Report::Solved),
        #[cfg(feature = "sparse")]
        Primitive::Sparse(sparse, pattern) => crate::sparse::run(sparse, pattern, call),
        #[cfg(feature = "fft")]
        Primitive::Fourier(transform) => {
            let output = call.outputs[0];
            crate::fourier::run(transform, call.inputs.first().unwrap_or(&output), output).map(|()| Report::Done)
        },
        Primitive::Generate(sequence) => {
            sequence::generate(sequence, call);
            Ok(Report::Done)
        },
        Primitive::Sort(sort) => ordering::sort(sort, call.inputs[0], call.outputs[0].address).map(|()| Report::Done),
        Primitive::Search(answer) => {
            ordering::search(answer, call.inputs[0], call.inputs[1], call.outputs[0].address);
            Ok(Report::Done)
        },
        Primitive::Scan(reduction, axis) => {
            scan::run(&Scan::new(reduction, axis, call.inputs, call.outputs[0]).expect("it was checked"));
            Ok(Report::Done)
        },
    }
}
