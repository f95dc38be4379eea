//! One step on operands that are contiguous, in a few rows or vectors, which needs neither a program nor a plan.
//!
//! This is the engine's own loop, called at once. It keeps a small `a + b` near the cost of its
//! allocation, and gives the same bits as the long way.

mod lanes;
mod reduce;
mod rows;

use std::array;

use ndium_core::primitive::Map;
use ndium_core::{Address, DType, Op, Operand, Scalar};
use ndium_host::threads;
use once_cell::race::OnceBox;

pub use self::lanes::Lanes;
pub use self::reduce::{Lines, reduce};
pub use self::rows::Rows;
use super::streaming;
use crate::kernels::{self, ByRows, Kernel, Spaced};

/// A map that is one call of one loop.
#[derive(Clone, Copy)]
pub struct Direct {
    single: &'static Loop,
    arguments: [Address; 2],
    /// Bit `i` is set if argument `i` is one value for all the elements.
    repeated: u8,
}

impl Direct {
    /// `map` as such a call, if it is one and its inputs are contiguous just as `model` is.
    #[inline(always)]
    pub fn find(map: Map<'_>, inputs: &[&Operand], model: &Operand) -> Option<Direct> {
        if inputs.is_empty() && !model.layout.is_flat() {
            return None;
        }
        let (single, arguments, repeated) = Loop::of(
            map,
            inputs,
            #[inline(always)]
            |x| {
                let is_alike = if std::ptr::eq(x, model) {
                    x.layout.is_flat()
                } else {
                    x.layout.is_flat_like(&model.layout)
                };
                is_alike.then_some(x.address)
            },
            |value| value,
        )?;
        Some(Direct { single, arguments, repeated })
    }

    /// The type of the results.
    #[inline(always)]
    pub fn dtype(self) -> DType {
        self.single.result
    }

    /// The size of `len` of them.
    #[inline(always)]
    pub fn bytes(self, len: usize) -> usize {
        len * usize::from(self.single.sizes[1])
    }

    /// Writes the results.
    ///
    /// # Safety
    /// The inputs are valid host arrays of `len` elements, and the map's scalar is still there. `out` has room for as many
    /// results, which nothing else uses, and overlaps an input only if it is that input.
    #[inline(always)]
    pub unsafe fn run(self, out: Address, len: usize) {
        let Direct { single, arguments: [a, b], repeated } = self;
        // SAFETY: those are the conditions of a kernel.
        unsafe {
            if len < single.grain as usize {
                (single.kernel)(out.0, a.0, b.0, b.0, len, repeated);
            } else {
                single.run_shared(out, a, b, len, repeated);
            }
        }
    }
}

/// The loop of one operation on one type.
struct Loop {
    kernel: Kernel,
    /// The same for several rows, if there is such a loop.
    by_rows: Option<ByRows>,
    /// The same for vectors with gaps.
    spaced: Option<Spaced>,
    /// The type of the results.
    result: DType,
    /// The size of an argument and of a result.
    sizes: [u8; 2],
    grain: u32,
}

impl Loop {
    /// The loop of `map`, with its two arguments as `array` and `value` describe them, and a bit for each that is a value.
    #[inline(always)]
    fn of<A: Copy>(
        map: Map<'_>,
        inputs: &[&Operand],
        array: impl Fn(&Operand) -> Option<A>,
        value: impl Fn(Address) -> A,
    ) -> Option<(&'static Loop, [A; 2], u8)> {
        let value = |scalar: &Scalar| value(Address(scalar.as_ptr().cast_mut()));
        let apply = |op: Op, a: DType, b: DType| Loop::find(op as usize, a).filter(|_| a == b);
        let cast = |from: DType, to: DType| Loop::find(Op::ALL.len() + to as usize, from);
        Some(match (map, inputs) {
            (Map::Cast(dtype), [x]) => (cast(x.dtype, dtype)?, [array(x)?; 2], 0),
            (Map::Fill(scalar), []) => (cast(scalar.dtype(), scalar.dtype())?, [value(scalar); 2], 3),
            (Map::Apply(op), [x]) => (apply(op, x.dtype, x.dtype)?, [array(x)?; 2], 0),
            (Map::Apply(op), [x, y]) => (apply(op, x.dtype, y.dtype)?, [array(x)?, array(y)?], 0),
            (Map::WithScalar(op, y, false), [x]) => {
                (apply(op, x.dtype, y.dtype())?, [array(x)?, value(y)], 2)
            }
            (Map::WithScalar(op, y, true), [x]) => (apply(op, x.dtype, y.dtype())?, [value(y), array(x)?], 1),
            _ => return None,
        })
    }

    /// The loop of a step on `dtype`. The steps are the ops, and then the conversions to each type.
    ///
    /// There is none if an op is undefined for `dtype` or has three arguments, or if it takes more than one step, as on
    /// half precision.
    #[inline(always)]
    fn find(step: usize, dtype: DType) -> Option<&'static Loop> {
        type Table = [[Option<Loop>; DType::ALL.len()]; Op::ALL.len() + DType::ALL.len()];
        // Threads that race each make one. A lock could be left held by a fork.
        static TABLE: OnceBox<Table> = OnceBox::new();
        #[cold]
        fn table() -> Box<Table> {
            let steps = (0..Op::ALL.len() + DType::ALL.len())
                .map(|step| array::from_fn(|dtype| Loop::new(step, DType::ALL[dtype])));
            steps.collect::<Box<[_]>>().try_into().ok().expect("there is a row for each step")
        }
        TABLE.get_or_init(table)[step][dtype as usize].as_ref()
    }

    fn new(step: usize, dtype: DType) -> Option<Loop> {
        let op = Op::ALL.get(step).copied();
        let result = op.map_or_else(|| Some(DType::ALL[step - Op::ALL.len()]), |op| op.result(dtype))?;
        let is_cast = op.is_none() && result != dtype;
        let kernel = match op {
            Some(op) => kernels::op(op, dtype).filter(|_| op.arity() < 3)?,
            None if !is_cast => kernels::copy(dtype),
            None => kernels::cast(dtype, result)
                .filter(|_| dtype == dtype.working() && result == result.working())?,
        };
        Some(Loop {
            kernel,
            by_rows: kernels::by_rows(op, dtype).filter(|_| !is_cast),
            spaced: kernels::spaced(op, dtype).filter(|_| !is_cast),
            result,
            sizes: [dtype, result].map(|dtype| dtype.size() as u8),
            grain: super::grain(op.map_or(1, Op::cost), dtype.size().max(result.size())) as u32,
        })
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
