//! A GPU as a [`Backend`].

use ndium_core::plan::Plan;
use ndium_core::primitive::{Fused, Scan, Sparse, SparseProduct};
use ndium_core::{
    Address, Backend, Buffer, Call, Device, Error, Kernel, Operand, Primitive, Program, Report, Result,
};

use crate::{Gpu, blas, fourier, primitives, solvers};

// SAFETY: each method queues work that completes its call, on the stream that orders all the GPU's work.
unsafe impl Backend for Gpu {
    fn name(&self) -> &str {
        self.label()
    }

    fn transfers(&self) -> Result<usize> {
        self.statistics().map(|now| now.uploads + now.downloads + now.peer_copies)
    }

    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        self.take(bytes)
    }

    unsafe fn release(&self, start: Address, bytes: usize) {
        // SAFETY: the memory came from `take`, and is no longer used.
        unsafe { self.give_back(start, bytes) }
    }

    unsafe fn upload(&self, from: *const u8, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: both have that many bytes.
        unsafe { self.copy_in(from, to, bytes) }
    }

    unsafe fn download(&self, from: Address, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: both have that many bytes.
        unsafe { self.copy_out(from, to, bytes) }
    }

    unsafe fn copy_from(&self, source: Device, from: Address, to: Address, bytes: usize) -> Result<bool> {
        Gpu::of(source).map_or(Ok(false), |source| {
            // SAFETY: both have that many bytes.
            unsafe { self.copy_from_peer(source, from, to, bytes) }.map(|()| true)
        })
    }

    fn synchronize(&self) -> Result<()> {
        self.watch()?;
        self.wait()
    }

    fn prepare(&'static self, program: Program, plan: Plan) -> Box<dyn Kernel> {
        Box::new(Prepared { gpu: self, program, plan })
    }

    fn accepts(&self, fused: &Fused<'_>, inputs: &[&Operand]) -> bool {
        match (fused, inputs) {
            (Fused::Fourier(grid), [x]) => fourier::accepts(grid, x),
            _ => primitives::fused::accepts(self, fused, inputs),
        }
    }

    unsafe fn run(&self, call: &Call<'_>) -> Result<Report> {
        let Call { inputs, outputs, .. } = *call;
        // SAFETY: the call is valid, which is the condition of each of these.
        unsafe {
            match *call.primitive {
                Primitive::Gather(indexing) => return primitives::gather(self, indexing.rule(), call),
                Primitive::Scatter(indexing) => return primitives::scatter(self, indexing.rule(), call),
                Primitive::Compress => return primitives::compress(self, inputs[0], inputs.get(1).copied()),
                Primitive::Blas(routine) => return blas::run(self, routine, call),
                Primitive::Solver(solver, batch) => return solvers::run(self, solver, batch, call),
                Primitive::Generate(sequence) => primitives::generate(self, sequence, inputs, outputs[0]),
                Primitive::Sort(sort) => primitives::sort(self, sort, inputs[0], outputs[0].address),
                Primitive::Search(answer) => {
                    primitives::search(self, answer, [inputs[0], inputs[1], outputs[0]])
                }
                Primitive::Scan(reduction, axis) => primitives::scan(
                    self,
                    &Scan::new(reduction, axis, inputs, outputs[0]).expect("it was checked"),
                ),
                Primitive::Fourier(transform) => {
                    fourier::run(self, &transform, inputs.first().unwrap_or(&outputs[0]), outputs[0])
                }
                Primitive::Fused(Fused::Fourier(grid)) => {
                    fourier::run_on_grids(self, &grid, inputs[0], outputs[0])
                }
                Primitive::Fused(fused) => primitives::fused::run(self, fused, call),
                Primitive::Sparse(Sparse::Product(scalars, conjugated), pattern) => {
                    primitives::sparse_product(self, &SparseProduct::new(scalars, conjugated, pattern, call))
                }
                _ => Err(self.lacks(call.op)),
            }
        }
        .map(|()| Report::Done)
    }
}

impl Gpu {
    /// The error for a primitive that only the host has.
    pub(crate) fn lacks(&self, op: &'static str) -> Error {
        Error::unsupported(op, self.device(), "copy the operands to the CPU with `to_device`")
    }
}

/// Which form of a kernel runs depends on how the operands are aligned, so that is chosen at each launch.
struct Prepared {
    gpu: &'static Gpu,
    program: Program,
    plan: Plan,
}

impl Kernel for Prepared {
    unsafe fn run(&self, call: &Call<'_>) -> Result<()> {
        let starts = self.plan.starts(call.inputs, call.outputs);
        // SAFETY: the call is valid, and is of this program and plan.
        unsafe { primitives::run(self.gpu, &self.program, call.primitive.scalars(), &self.plan, &starts) }
    }
}
