//! The CUDA C++ sources, and how one is specialised.
//!
//! A kernel's source is the headers (`*.cuh`), its types and constants, its program if it runs one, and
//! its own file. Sizes, strides and scalars are arguments. They only choose among a few forms of a kernel.

mod program;

use std::fmt::Write;

use ndium_core::{DType, Kind, Output, Program, Step};
use smallvec::SmallVec;

/// The most threads in a block of a `KERNEL`, which sizes its shared memory by it.
pub const MOST_THREADS: usize = 256;
/// The threads that run in step.
pub const WARP: usize = 32;

/// A `__global__` function in one of its forms.
#[derive(Clone, Copy, Default)]
pub struct Kernel<'a> {
    /// Its name, which no other file uses.
    pub name: &'static str,
    /// The text of its file.
    pub file: &'static str,
    /// Names that the file uses for element types. Each kernel always gives the same names, in one order.
    pub types: &'a [(&'static str, DType)],
    /// Likewise for integer constants.
    pub constants: &'a [(&'static str, usize)],
    /// What `evaluate` computes.
    pub program: Option<&'a Program>,
}

/// What tells kernels apart, and is cheaper to make than their source.
#[derive(PartialEq, Eq, Hash)]
pub struct Key(&'static str, SmallVec<[usize; 12]>, SmallVec<[Step; 12]>, SmallVec<[Output; 4]>);

impl Kernel<'_> {
    pub fn key(&self) -> Key {
        let types = self.types.iter().map(|&(_, dtype)| dtype as usize);
        let (steps, outputs) = self
            .program
            .map(|program| (program.steps().into(), program.outputs().into()))
            .unwrap_or_default();
        Key(
            self.name,
            types.chain(self.constants.iter().map(|constant| constant.1)).collect(),
            steps,
            outputs,
        )
    }

    pub fn source(&self) -> String {
        let steps = self.program.map_or(&[][..], Program::steps);
        let mut dtypes = self.types.iter().map(|named| named.1).chain(steps.iter().map(|step| step.dtype()));
        let mut source = format!("constexpr int MOST_THREADS = {MOST_THREADS};\n");
        source.extend([
            include_str!("types.cuh"),
            include_str!("real.cuh"),
            include_str!("loops.cuh"),
            include_str!("warp.cuh"),
        ]);
        if dtypes.any(|dtype| dtype.kind() == Kind::Complex) {
            source.push_str(include_str!("complex.cuh"));
        }
        for (name, dtype) in self.types {
            let _ = writeln!(source, "using {name} = {dtype};");
        }
        for (name, value) in self.constants {
            let _ = writeln!(source, "#define {name} {value}");
        }
        source.extend(self.program.map(program::source));
        source + self.file
    }
}

/// A type whose elements have `size` bytes and need no more alignment than any other of that size. Kernels
/// that only move elements use it, and so are compiled once for each size.
pub fn plain(size: usize) -> DType {
    match size {
        1 => DType::U8,
        2 => DType::U16,
        4 => DType::U32,
        8 => DType::ComplexF32,
        _ => DType::ComplexF64,
    }
}
