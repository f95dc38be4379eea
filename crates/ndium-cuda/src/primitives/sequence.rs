//! Counting and random sequences.

use ndium_core::primitive::{Parameter, Sequence, Stream};
use ndium_core::{Operand, Result};

use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;

pub unsafe fn generate(gpu: &Gpu, sequence: Sequence, inputs: &[&Operand], output: &Operand) -> Result<()> {
    let (dtype, to, len) = (output.dtype, output.address, output.layout.len());
    let (types, constants) = ([("T", dtype)], [("NORMAL", matches!(sequence, Sequence::Normal(_)).into())]);
    let file = concat!(include_str!("../kernels/philox.cuh"), include_str!("../kernels/sequence.cu"));
    let kernel = |name| Kernel { name, file, types: &types, constants: &constants, program: None };
    let arguments = Arguments::default().address(to).size(len);
    // SAFETY: the caller's conditions.
    unsafe {
        match sequence {
            Sequence::Ramp => gpu.launch(&kernel("ramp"), len, arguments),
            Sequence::Sampled(stream, sampler, parameters) => {
                let constants =
                    [("SAMPLER", sampler as usize), ("ATTEMPTS", Stream::BLOCKS_PER_SAMPLE as usize)];
                let file =
                    concat!(include_str!("../kernels/philox.cuh"), include_str!("../kernels/sample.cu"));
                let kernel =
                    Kernel { name: "sample", file, types: &types, constants: &constants, program: None };
                let arguments = arguments.structure([stream.key, stream.id, stream.block]);
                let add = |arguments: Arguments, parameter| match parameter {
                    Parameter::Same(bits) => arguments.structure([0, bits]),
                    Parameter::Input(index) => {
                        arguments.structure([inputs[index].address.0.addr() as u64, 0])
                    }
                };
                gpu.launch(&kernel, len, parameters.into_iter().fold(arguments, add))
            }
            Sequence::Bits(stream) | Sequence::Uniform(stream) | Sequence::Normal(stream) => {
                let blocks = (len * dtype.size()).div_ceil(Stream::BLOCK_BYTES);
                gpu.launch(
                    &kernel("random"),
                    blocks,
                    arguments.structure([stream.key, stream.id, stream.block]),
                )
            }
        }
    }
}
