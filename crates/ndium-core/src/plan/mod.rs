//! The loop planner: from operands of any layout to the fewest, best-ordered loops.
//!
//! A plan drops axes of extent 1, sorts the rest so that the innermost moves least in memory, and
//! merges neighbours that every operand walks as one. [`Tiling`] then cuts the loops into blocks.
//! Neither holds an address, so both serve every later call with the same layouts.

mod cursor;
mod tiling;

pub use cursor::{Cursor, Tile};
pub use tiling::{TiledAxis, Tiling};

use std::cmp::Reverse;
use std::ops::Range;

use smallvec::SmallVec;

use crate::layout::AxisSet;
use crate::{Address, MAX_INPUTS, MAX_OUTPUTS, Operand};

/// One value for each operand: the inputs in order, and then the outputs.
pub type PerOperand<T> = SmallVec<[T; 4]>;

/// An address for each operand, and then unused ones.
pub type Addresses = [Address; MAX_INPUTS + MAX_OUTPUTS];

/// One loop.
#[derive(Clone, Debug)]
pub struct Axis {
    /// How many times it runs.
    pub extent: usize,
    /// How many bytes each operand moves in one iteration.
    pub strides: PerOperand<isize>,
}

/// Nested loops over some inputs and outputs.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The number of inputs, which is also the number of the first output among the operands.
    pub inputs: usize,
    /// The size of each operand's elements, in bytes.
    pub sizes: PerOperand<u8>,
    /// How many bytes from its first element each operand starts, since some axes are walked backwards.
    offsets: PerOperand<isize>,
    /// The loops, outermost first: those along which every output moves, then those that are reduced.
    pub axes: SmallVec<[Axis; 2]>,
    /// How many of the loops are not reduced.
    pub kept: usize,
    /// Whether the main input's fastest axis is a kept one, so that a reduction should combine rows
    /// of neighbouring elements rather than run along each output's own.
    pub kept_is_fastest: bool,
}

impl Plan {
    /// Loops over the elements of `outputs`, which have one shape that is not empty and to which `inputs` broadcast.
    pub fn map(inputs: &[&Operand], outputs: &[&Operand]) -> Plan {
        let (mut plan, operands) = Plan::unordered(inputs, outputs);
        plan.add_group(&operands, outputs[0].shape(), |_| true, Some(inputs.len()), true);
        plan.kept = plan.axes.len();
        plan
    }

    /// Loops over the non-empty `shape`. The `reduced` axes have extent 1 in each output that is reduced.
    ///
    /// With `in_order`, the reduced loops count through their axes in logical C order.
    pub fn reduce(
        inputs: &[&Operand],
        outputs: &[&Operand],
        shape: &[usize],
        reduced: AxisSet,
        in_order: bool,
    ) -> Plan {
        let main = inputs.iter().position(|input| input.layout.spans(shape)).unwrap_or(0);
        let (mut plan, operands) = Plan::unordered(inputs, outputs);
        plan.add_group(&operands, shape, |axis| !reduced.contains(axis), Some(main), false);
        plan.kept = plan.axes.len();
        plan.add_group(&operands, shape, |axis| reduced.contains(axis), (!in_order).then_some(main), true);

        let pace = |axes: &[Axis]| {
            let strides = axes.iter().map(|axis| axis.strides[main].unsigned_abs());
            strides.filter(|&stride| stride != 0).min().unwrap_or(usize::MAX)
        };
        plan.kept_is_fastest = pace(&plan.axes[..plan.kept]) < pace(&plan.axes[plan.kept..]);
        plan
    }

    fn unordered<'a>(inputs: &[&'a Operand], outputs: &[&'a Operand]) -> (Plan, PerOperand<&'a Operand>) {
        let operands: PerOperand<_> = inputs.iter().chain(outputs).copied().collect();
        let sizes = operands.iter().map(|operand| operand.dtype.size() as u8).collect();
        let (offsets, axes) = (SmallVec::from_elem(0, operands.len()), SmallVec::new());
        (Plan { inputs: inputs.len(), sizes, offsets, axes, kept: 0, kept_is_fastest: true }, operands)
    }

    /// Appends the `chosen` axes as loops, in the memory order of operand `guide` if there is one.
    /// With `forwards`, an axis along which the guide runs backwards is walked from its other end.
    fn add_group(
        &mut self,
        operands: &[&Operand],
        shape: &[usize],
        chosen: impl Fn(usize) -> bool,
        guide: Option<usize>,
        forwards: bool,
    ) {
        let stride = |operand: &Operand, axis| {
            operand.layout.broadcast_stride(axis, shape.len()) * operand.dtype.size() as isize
        };
        let mut order: SmallVec<[usize; 8]> =
            (0..shape.len()).filter(|&i| shape[i] != 1 && chosen(i)).collect();
        if let Some(guide) = guide {
            // An axis that the guide only repeats along goes outside, like the slowest.
            order.sort_by_key(|&axis| Reverse(stride(operands[guide], axis).unsigned_abs().wrapping_sub(1)));
        }
        let first = self.axes.len();
        for index in order {
            let extent = shape[index];
            let mut strides: PerOperand<_> = operands.iter().map(|operand| stride(operand, index)).collect();
            if forwards && guide.is_some_and(|guide| strides[guide] < 0) {
                for (offset, stride) in self.offsets.iter_mut().zip(&mut strides) {
                    *offset += *stride * (extent - 1) as isize;
                    *stride = -*stride;
                }
            }
            let continues = |(own, &outer): (&isize, &isize)| own.checked_mul(extent as isize) == Some(outer);
            match self.axes[first..].last_mut() {
                Some(outer) if strides.iter().zip(&outer.strides).all(continues) => {
                    *outer = Axis { extent: outer.extent * extent, strides };
                }
                _ => self.axes.push(Axis { extent, strides }),
            }
        }
    }

    /// The plan that finishes a reduction from partial results, which are its one input. Those of consecutive outputs are
    /// `stride` bytes apart, and each output has `count` of them that are `spacing` apart.
    pub fn over_partials(&self, mut stride: usize, (count, spacing): (usize, usize)) -> Plan {
        let operands = |first: isize, of: &[isize]| {
            [first].into_iter().chain(of[self.inputs..].iter().copied()).collect()
        };
        let (still, mut axes) = (PerOperand::from_elem(0, self.sizes.len()), SmallVec::new());
        for axis in self.axes[..self.kept].iter().rev() {
            axes.insert(0, Axis { extent: axis.extent, strides: operands(stride as isize, &axis.strides) });
            stride *= axis.extent;
        }
        axes.push(Axis { extent: count, strides: operands(spacing as isize, &still) });
        let sizes = [0].into_iter().chain(self.sizes[self.inputs..].iter().copied()).collect();
        Plan { inputs: 1, sizes, offsets: operands(0, &still), axes, ..*self }
    }

    /// Where the loops start in operands that have the planned layouts.
    #[inline(always)]
    pub fn starts(&self, inputs: &[&Operand], outputs: &[&Operand]) -> Addresses {
        let mut starts = [Address::NOWHERE; _];
        self.locate(inputs, outputs, &mut starts);
        starts
    }

    /// [`starts`](Self::starts), written in place for a call that is too short to copy them.
    #[inline(always)]
    pub fn locate(&self, inputs: &[&Operand], outputs: &[&Operand], starts: &mut Addresses) {
        let offsets = &self.offsets[..inputs.len() + outputs.len()];
        for (index, (start, &offset)) in starts.iter_mut().zip(offsets).enumerate() {
            let operand = inputs.get(index).unwrap_or_else(|| &outputs[index - inputs.len()]);
            *start = operand.address.offset(offset);
        }
    }

    /// The numbers of the outputs among the operands.
    #[inline]
    pub fn outputs(&self) -> Range<usize> {
        self.inputs..self.sizes.len()
    }

    /// How many times the innermost loop's body runs.
    #[inline]
    pub fn iterations(&self) -> usize {
        self.axes.iter().map(|axis| axis.extent).product()
    }
}
