//! A GPU as a [`Backend`].

use ndium_core::backend::{
    Blas, Compress, Fourier, Gather, Scan, Search, Sequence, Solvers, Sort, SparseProduct,
};
use ndium_core::plan::Plan;
use ndium_core::{Address, Backend, Buffer, DType, Program, Reduction, Result};

use crate::{Gpu, primitives};

// SAFETY: each method queues work that completes its job, on the stream that orders all the GPU's work.
unsafe impl Backend for Gpu {
    fn name(&self) -> &str {
        self.label()
    }

    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        self.take(bytes)
    }

    unsafe fn release(&self, start: Address, bytes: usize) {
        // SAFETY: the caller's conditions.
        unsafe { self.give_back(start, bytes) }
    }

    unsafe fn upload(&self, from: *const u8, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe { self.copy_in(from, to, bytes) }
    }

    unsafe fn download(&self, from: Address, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe { self.copy_out(from, to, bytes) }
    }

    fn synchronize(&self) -> Result<()> {
        self.watch()?;
        self.wait()
    }

    unsafe fn map(&self, program: &Program, plan: &Plan) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe { primitives::map(self, program, plan) }
    }

    unsafe fn reduce(&self, reduction: Reduction, program: &Program, plan: &Plan) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe { primitives::reduce(self, reduction, program, plan) }
    }

    unsafe fn gather(&self, job: &Gather<'_>) -> Result<Option<i64>> {
        // SAFETY: the caller's conditions.
        unsafe { primitives::gather(self, job) }
    }

    unsafe fn scatter(&self, job: &Gather<'_>) -> Result<Option<i64>> {
        // SAFETY: the caller's conditions.
        unsafe { primitives::scatter(self, job) }
    }

    unsafe fn generate(&self, sequence: Sequence, dtype: DType, to: Address, len: usize) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe { primitives::generate(self, sequence, dtype, to, len) }
    }

    unsafe fn sort(&self, job: &Sort<'_>) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe { primitives::sort(self, job) }
    }

    unsafe fn search(&self, job: &Search) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe { primitives::search(self, job) }
    }

    unsafe fn scan(&self, job: &Scan) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe { primitives::scan(self, job) }
    }

    unsafe fn compress(&self, job: &Compress) -> Result<(Buffer, usize)> {
        // SAFETY: the caller's conditions.
        unsafe { primitives::compress(self, job) }
    }

    unsafe fn sparse_product(&self, job: &SparseProduct) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe { primitives::sparse_product(self, job) }
    }

    fn blas(&self) -> &dyn Blas {
        self
    }

    fn solvers(&self) -> &dyn Solvers {
        self
    }

    fn fourier(&self) -> &dyn Fourier {
        self
    }
}
