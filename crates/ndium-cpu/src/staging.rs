//! Temporary arrays, for kernels that need an operand in another layout or type.

use ndium_core::primitive::Map;
use ndium_core::{Buffer, Call, DType, Layout, Operand, Order, Primitive, Result};

use crate::{CPU, engine, memory};

/// An operand, and the memory that holds it if that is its own.
pub struct Staged {
    pub operand: Operand,
    _buffer: Buffer,
}

impl Staged {
    /// An uninitialised array in C order.
    pub fn new(dtype: DType, shape: &[usize]) -> Result<Staged> {
        let layout = Layout::dense("stage", shape, Order::C)?;
        let buffer = memory::allocate(layout.len() * dtype.size())?;
        Ok(Staged {
            operand: Operand { address: buffer.start(), device: CPU, layout, dtype },
            _buffer: buffer,
        })
    }

    /// `x` as a `dtype`, copied into C order unless it is one and `suits` as it lies.
    ///
    /// # Safety
    /// `x` is a valid host array that is not empty, and outlives the result.
    pub unsafe fn unless(suits: bool, x: &Operand, dtype: DType) -> Result<Staged> {
        if suits && x.dtype == dtype {
            return Ok(Staged { operand: x.clone(), _buffer: Buffer::EMPTY });
        }
        let copy = Staged::new(dtype, x.shape())?;
        // SAFETY: the copy is new.
        unsafe { run(Primitive::Map(Map::Cast(dtype)), &[x], &copy.operand)? };
        Ok(copy)
    }

    /// [`unless`](Self::unless) it is in C order and in its working type.
    pub unsafe fn dense(x: &Operand) -> Result<Staged> {
        // SAFETY: the conditions are the same.
        unsafe { Staged::unless(x.layout.is_contiguous(Order::C), x, x.dtype.working()) }
    }
}

/// Runs an element-wise primitive into `output`, which for a reduction is laid out as its result would be.
///
/// # Safety
/// The inputs are valid host arrays, and nothing else uses the output.
pub unsafe fn run(primitive: Primitive<'_>, inputs: &[&Operand], output: &Operand) -> Result<()> {
    let call = Call { op: "stage", primitive: &primitive, inputs, outputs: &[output], on_host: None };
    let targets = if matches!(primitive, Primitive::Reduce(..)) { &[] } else { call.outputs };
    let work = primitive.plan(call.op, inputs, targets)?.work;
    // SAFETY: the primitive has just checked the operands, and was prepared for them.
    work.map_or(Ok(()), |(program, plan)| unsafe { engine::prepare(&program, plan).run(&call) })
}
