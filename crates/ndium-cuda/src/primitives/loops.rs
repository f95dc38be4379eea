//! A plan's loops in the form of `Loops` and `Pointers` in `loops.cuh`.

use ndium_core::plan::{Addresses, Axis, Plan};
use ndium_core::{MAX_INPUTS, MAX_OUTPUTS, Program};
use smallvec::SmallVec;

/// The operands that a kernel sees, as their numbers in a plan's tables.
pub struct Operands(pub SmallVec<[usize; MAX_INPUTS + MAX_OUTPUTS]>);

impl Operands {
    /// The inputs that `program` reads, and then the outputs.
    pub fn of(program: &Program, plan: &Plan) -> Operands {
        Operands(program.inputs().map(|input| input.0).chain(plan.outputs()).collect())
    }

    pub fn pointers(&self, starts: &Addresses) -> impl Iterator<Item = u64> {
        self.0.iter().map(|&operand| starts[operand].0.addr() as u64)
    }

    pub fn strides(&self, axis: &Axis) -> impl Iterator<Item = u64> {
        self.0.iter().map(|&operand| axis.strides[operand] as u64)
    }

    /// Whether an iteration of the loops, or a distance within an operand, needs more than 31 bits.
    pub fn are_wide(&self, axes: &[Axis]) -> bool {
        let span = |operand: usize| {
            axes.iter()
                .map(|axis| axis.extent.saturating_mul(axis.strides[operand].unsigned_abs()))
                .fold(0, usize::saturating_add)
        };
        self.0
            .iter()
            .map(|&operand| span(operand))
            .chain([iterations(axes)])
            .any(|size| size > i32::MAX as usize)
    }

    /// The loops, which are given outermost first, with their number made up to [`rank`].
    pub fn loops(&self, axes: &[Axis]) -> SmallVec<[u64; 32]> {
        let once = || divisor(1).into_iter().chain(self.0.iter().map(|_| 0));
        let words = |axis: &Axis| {
            divisor(axis.extent).into_iter().chain(self.strides(axis)).collect::<SmallVec<[_; 8]>>()
        };
        axes.iter().rev().flat_map(words).chain((axes.len()..rank(axes)).flat_map(|_| once())).collect()
    }
}

/// A loop that changes nothing.
pub fn once(plan: &Plan) -> Axis {
    Axis { extent: 1, strides: plan.sizes.iter().map(|_| 0).collect() }
}

/// The loop that takes `step` iterations of `axis` at a time.
pub fn in_steps(axis: &Axis, step: usize) -> Axis {
    Axis {
        extent: axis.extent.div_ceil(step),
        strides: axis.strides.iter().map(|stride| stride.wrapping_mul(step as isize)).collect(),
    }
}

pub fn iterations(axes: &[Axis]) -> usize {
    axes.iter().map(|axis| axis.extent).product()
}

/// The number of loops that a kernel is compiled for. Rounding it up keeps the kernels few.
pub fn rank(axes: &[Axis]) -> usize {
    if axes.len() <= 4 { axes.len().next_power_of_two() } else { axes.len().next_multiple_of(4) }
}

/// Granlund and Montgomery's multiplier and shift, from "Division by invariant integers using
/// multiplication" (1994). Wide loops ignore them.
pub fn divisor(whole: usize) -> [u64; 2] {
    let extent = (whole as u64).min(1 << 31);
    let shift = u64::from(extent.next_power_of_two().ilog2());
    [whole as u64, (((1 << shift) - extent) << 32) / extent + 1 + (shift << 32)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiplying_divides() {
        let greatest = i32::MAX as u64;
        for extent in [1, 2, 3, 7, 641, 65_537, (1 << 30) + 1, greatest] {
            let packed = divisor(extent as usize)[1];
            for n in [0, 1, extent - 1, extent, greatest / extent * extent - 1, greatest] {
                let high = (n * (packed & 0xffff_ffff)) >> 32;
                assert_eq!((high + n) >> (packed >> 32), n / extent);
            }
        }
    }
}
