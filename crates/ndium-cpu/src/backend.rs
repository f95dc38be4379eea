//! The CPU as a [`Backend`].

use std::ptr;

use ndium_core::plan::Plan;
use ndium_core::primitive::{Fused, Scan};
use ndium_core::{
    Address, Backend, Buffer, Call, Device, Error, Kernel, Operand, Primitive, Program, Report, Result,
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
        let Call { inputs, outputs, .. } = *call;
        // SAFETY: the call is valid, which is the condition of each of these.
        unsafe {
            match call.primitive {
                Primitive::Gather(indexing) => return Ok(gather::run::<false>(indexing.rule(), call)),
                Primitive::Scatter(indexing) => return Ok(gather::run::<true>(indexing.rule(), call)),
                Primitive::Compress => return ordering::compress(inputs[0], inputs.get(1).copied()),
                Primitive::Blas(routine) => return blas(routine, call),
                Primitive::Fused(primitive) => return fused::run(primitive, call),
                #[cfg(feature = "linalg")]
                Primitive::Solver(solver, batch) => {
                    return crate::solvers::run(solver, batch, call).map(Report::Solved);
                }
                #[cfg(feature = "sparse")]
                Primitive::Sparse(sparse, pattern) => return crate::sparse::run(sparse, pattern, call),
                #[cfg(feature = "fft")]
                Primitive::Fourier(transform) => {
                    crate::fourier::run(transform, inputs.first().unwrap_or(&outputs[0]), outputs[0])?
                }
                Primitive::Generate(sequence) => sequence::generate(sequence, call),
                Primitive::Sort(sort) => ordering::sort(sort, inputs[0], outputs[0].address)?,
                Primitive::Search(answer) => {
                    ordering::search(answer, inputs[0], inputs[1], outputs[0].address)
                }
                Primitive::Scan(reduction, axis) => {
                    scan::run(&Scan::new(reduction, axis, inputs, outputs[0]).expect("it was checked"))
                }
                _ => return Err(Error::unsupported(call.op, CPU, "ndium was built without its feature")),
            }
        }
        Ok(Report::Done)
    }
}
