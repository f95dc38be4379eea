//! The ways that a formula ends.

use ndium_core::layout::{AxisSet, expect_broadcast};
use ndium_core::primitive::{Fused, Map, Over};
use ndium_core::{DType, Layout, MAX_INPUTS, Op, Primitive, Program, Reduction, Result, Scalar};

use super::Formula;
use super::parts::{Node, Parts};
use crate::{Blank, DynArray, DynRef, Several, Target, dispatch, evaluate, measure, offer, store};

impl Parts {
    /// Shows `run` the inputs as [`dispatch`] takes them.
    #[inline(always)]
    fn with_inputs<R>(&self, run: impl FnOnce(&[&DynRef]) -> R) -> R {
        let mut inputs = [const { std::mem::MaybeUninit::uninit() }; MAX_INPUTS];
        for (slot, input) in inputs[..self.inputs.len()].iter_mut().zip(&self.inputs) {
            slot.write(&**input);
        }
        // SAFETY: so many were written just above.
        run(unsafe { std::slice::from_raw_parts(inputs.as_ptr().cast(), self.inputs.len()) })
    }
}

impl<'a> Formula<'a> {
    /// Shows `run` the primitive that converts the result to `dtype` and stores or reduces it, and that primitive's inputs.
    #[inline(always)]
    fn finish<R>(
        &mut self,
        op: &'static str,
        dtype: DType,
        reduction: Option<(Reduction, Over)>,
        mut run: impl FnMut(Primitive<'_>, &[&DynRef]) -> Result<R>,
    ) -> Result<R> {
        if let Node::Array(input) = &self.0 {
            let reduce = |(reduction, over)| Primitive::Reduce(reduction, dtype, over);
            return run(reduction.map_or(Primitive::Map(Map::Cast(dtype)), reduce), &[input]);
        }
        let mut parts = self.take_parts(op)?;
        let value = parts.value;
        parts.program.output(value, dtype, reduction.map(|(reduction, _)| reduction));
        let over = reduction.map_or_else(Over::default, |(_, over)| over);
        parts.with_inputs(
            #[inline(always)]
            |inputs| run(Primitive::Program(&parts.program, over), inputs),
        )
    }

    /// This formula with at least one input, which gives it a device.
    #[inline(always)]
    fn placed(&mut self, op: &'static str) -> Result<&mut Self> {
        #[cold]
        fn store(op: &'static str, numbers: &mut Formula<'_>) -> Result<()> {
            let fill = |blank: Blank<'_>| blank.store(op, numbers.clone()).map(drop);
            *numbers = DynArray::build(numbers.device(), numbers.dtype(), Layout::SCALAR, fill)?.into();
            Ok(())
        }
        if self.inputs().is_empty() {
            store(op, self)?;
        }
        Ok(self)
    }

    /// The result, in a new array.
    pub fn evaluate(mut self) -> Result<DynArray> {
        const OP: &str = "eval";
        let dtype = self.dtype();
        self.placed(OP)?.finish(
            OP,
            dtype,
            None,
            #[inline(always)]
            |primitive, inputs| evaluate(OP, primitive, inputs),
        )
    }

    /// Writes the result into `target`, broadcasting it.
    pub fn store(mut self, op: &'static str, mut target: Target<'_>) -> Result<()> {
        expect_broadcast(op, self.shape(), target.shape())?;
        let dtype = self.dtype();
        self.finish(
            op,
            dtype,
            None,
            #[inline(always)]
            |primitive, inputs| store(op, primitive, inputs, target.reborrow()).map(drop),
        )
    }

    /// Replaces `target` with `op(target, self)`.
    pub fn update(self, op: Op, target: Target<'a>) -> Result<()> {
        expect_broadcast(op.name(), self.shape(), target.shape())?;
        target.formula().binary(op, self)?.store(op.name(), target)
    }

    /// Reduces the result, which is not empty, once it is converted to `dtype`.
    #[inline]
    pub fn reduce(
        mut self,
        op: &'static str,
        reduction: Reduction,
        dtype: DType,
        over: Over,
    ) -> Result<DynArray> {
        self.placed(op)?.finish(
            op,
            dtype,
            Some((reduction, over)),
            #[inline(always)]
            |primitive, inputs| evaluate(op, primitive, inputs),
        )
    }

    /// [`reduce`](Self::reduce) over all the elements, to a value on the host.
    pub fn reduce_whole(mut self, op: &'static str, reduction: Reduction, dtype: DType) -> Result<Scalar> {
        let over = Over { axes: AxisSet::ALL, keep: false };
        self.placed(op)?.finish(
            op,
            dtype,
            Some((reduction, over)),
            #[inline(always)]
            |primitive, inputs| measure(op, primitive, inputs),
        )
    }

    /// Two formulas in one pass, once they are broadcast together. Each is stored, or reduced in its working type.
    pub fn evaluate_pair(
        op: &'static str,
        pair: [(Self, Option<Reduction>); 2],
        over: Over,
    ) -> Result<[DynArray; 2]> {
        let [(mut first, how_first), (mut second, how_second)] = pair;
        let (mut parts, [second]) = first.placed(op)?.join(op, [&mut second])?;
        for (value, reduction) in [(parts.value, how_first), (second, how_second)] {
            parts.program.output(
                value,
                reduction.map_or(value.dtype(), |_| value.dtype().working()),
                reduction,
            );
        }
        let (arrays, _) = parts
            .with_inputs(|inputs| dispatch(op, Primitive::Program(&parts.program, over), inputs, Several))?;
        Ok(arrays.map(|array| array.expect("each formula gives an array")))
    }

    /// The result of a fused primitive that takes this formula as a program, unless the back end declines it.
    pub fn offer(
        &self,
        op: &'static str,
        fused: impl FnOnce(&Program) -> Fused<'_>,
    ) -> Result<Option<DynArray>> {
        let mut parts = self.clone().placed(op)?.take_parts(op)?;
        let value = parts.value;
        parts.program.output(value, value.dtype(), Some(Reduction::Sum));
        parts.with_inputs(|inputs| offer(op, Primitive::Fused(fused(&parts.program)), inputs))
    }
}
