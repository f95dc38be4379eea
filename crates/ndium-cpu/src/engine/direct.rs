//! One operation on contiguous operands, which needs neither a program nor a plan.
//!
//! This is the engine's own loop, called at once. It keeps a small `a + b` near the cost of its
//! allocation, and gives the same bits as the long way.

use std::array;

use ndium_core::{Address, DType, Op, Reduction, Scalar};
use ndium_host::threads;
use once_cell::race::OnceBox;

use super::{TILE_BYTES, streaming};
use crate::kernels::fold::Matrix;
use crate::kernels::{self, Kernel, with_word};

/// An argument: consecutive elements, or one that is repeated.
#[derive(Clone, Copy)]
pub struct Source {
    /// Where the first element is.
    pub address: Address,
    /// Whether it is the only one.
    pub repeated: bool,
}

/// The loop of one operation on one type.
pub struct Loop {
    kernel: Kernel,
    /// The type of the results.
    pub result: DType,
    /// The size of an argument and of a result.
    pub sizes: [u8; 2],
    grain: u32,
}

impl Loop {
    /// The loop, unless `op` is undefined for `dtype`, has three arguments, or takes more than one step, as on
    /// half precision.
    #[inline]
    pub fn find(op: Op, dtype: DType) -> Option<&'static Loop> {
        type Table = [[Option<Loop>; DType::ALL.len()]; Op::ALL.len()];
        // Threads that race each make one. A lock could be left held by a fork.
        static TABLE: OnceBox<Table> = OnceBox::new();
        #[cold]
        fn table() -> Box<Table> {
            Box::new(array::from_fn(|op| array::from_fn(|dtype| Loop::new(Op::ALL[op], DType::ALL[dtype]))))
        }
        TABLE.get_or_init(table)[op as usize][dtype as usize].as_ref()
    }

    /// The loop that copies its first argument.
    #[inline]
    pub fn copy(dtype: DType) -> Loop {
        let size = dtype.size();
        Loop {
            kernel: kernels::copy(dtype),
            result: dtype,
            sizes: [size as u8; 2],
            grain: super::grain(1, size) as u32,
        }
    }

    fn new(op: Op, dtype: DType) -> Option<Loop> {
        let (kernel, result) = (kernels::op(op, dtype).filter(|_| op.arity() < 3)?, op.result(dtype)?);
        let grain = super::grain(op.cost(), dtype.size()) as u32;
        Some(Loop { kernel, result, sizes: [dtype, result].map(|dtype| dtype.size() as u8), grain })
    }

    /// Writes `len` results. An operation of one argument ignores the second.
    ///
    /// # Safety
    /// The conditions of `Backend::map`, for host memory, except that `len` may be zero.
    #[inline(always)]
    pub unsafe fn run(&self, out: Address, [a, b]: [Source; 2], len: usize) {
        let repeated = u8::from(a.repeated) | u8::from(b.repeated) << 1;
        // SAFETY: the caller's conditions.
        unsafe {
            if len < self.grain as usize {
                (self.kernel)(out.0, a.address.0, b.address.0, b.address.0, len, repeated);
            } else {
                self.run_shared(out, a.address, b.address, len, repeated);
            }
        }
    }

    unsafe fn run_shared(&self, out: Address, a: Address, b: Address, len: usize, repeated: u8) {
        let [size, written] = self.sizes.map(usize::from);
        let read = size * (usize::from(repeated & 1 == 0) + usize::from(repeated & 2 == 0 && a != b));
        let is_streamed = streaming::suits(len, [read, written]) && a != out && b != out;
        let place = |at: usize| out.offset((at * written) as isize).0;
        let fill = |first: usize, count: usize, flag: u8| {
            let [a, b] = [(a, 1), (b, 2)].map(|(start, bit)| {
                start.offset(if repeated & bit != 0 { 0 } else { (first * size) as isize }).0
            });
            // SAFETY: the parts divide the operands between them, and each task finishes its own stores.
            unsafe { (self.kernel)(place(first), a, b, b, count, repeated | flag) };
        };
        threads::for_each_range(len, self.grain as usize, &|task| {
            if !is_streamed {
                return fill(task.start, task.len(), 0);
            }
            for (part, flag) in streaming::parts(place(task.start), task.len(), written) {
                fill(task.start + part.start, part.len(), flag);
            }
            streaming::finish();
        });
    }
}

/// Reduces `len` consecutive elements, unless they are more than one block, must first be widened, or need a rescue.
///
/// # Safety
/// `from` is host memory that holds `len` elements of `dtype`.
#[inline]
pub unsafe fn reduce(reduction: Reduction, dtype: DType, from: Address, len: usize) -> Option<Scalar> {
    if len == 0 || len * dtype.size() > TILE_BYTES {
        return None;
    }
    let folder = kernels::folder(reduction, dtype)?;
    let (mut partial, mut result) = ([0u64; 2], Scalar::zero(reduction.result(dtype)));
    let partial = partial.as_mut_ptr().cast();
    // SAFETY: no partial is larger than two words, and each starts with the result.
    unsafe {
        (folder.along)(partial, &Matrix::dense(from.0, 1, len, dtype.size()), 0, true);
        if folder.rescue.is_some_and(|rescue| (rescue.is_needed)(partial, 1)) {
            return None;
        }
        with_word!(result.dtype().size(), T => result.as_mut_ptr().cast::<T>().write(partial.cast::<T>().read()));
    }
    Some(result)
}
